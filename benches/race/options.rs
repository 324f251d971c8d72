//! The benchmark runner's command line.

use crate::support::{self, programs::Size};

pub const USAGE: &str = "\
Usage: cargo bench --bench race -- [NAME...] [--jit] [--small] [--runs N]

  NAME      run only the programs and parts whose name holds this; benches/README.md lists the parts
  --jit     time `cogc run`, compiling included, instead of a built executable
  --small   use small sizes: a quick check of outputs, useless as a timing
  --runs N  keep the best of N runs (default: 3)";

pub struct Options {
    names: Vec<String>,
    pub jit: bool,
    pub small: bool,
    pub runs: u32,
}

impl Options {
    pub fn parse(words: &[String]) -> Result<Options, String> {
        let mut options = Options { names: Vec::new(), jit: false, small: false, runs: 3 };
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "--jit" => options.jit = true,
                "--small" => options.small = true,
                "--runs" => {
                    let runs = words.next().and_then(|text| text.parse().ok()).filter(|&runs| runs > 0);
                    options.runs = runs.ok_or("--runs needs a whole number, 1 or more")?;
                }
                flag if flag.starts_with('-') => return Err(format!("unknown flag {flag}")),
                name => options.names.push(name.to_owned()),
            }
        }
        Ok(options)
    }

    pub fn selects(&self, name: &str) -> bool {
        support::is_selected(&self.names, name)
    }

    pub fn size(&self) -> Size {
        if self.small { Size::Small } else { Size::Full }
    }
}

//! `cogc completions`.

use super::{CommandLine, Failure, output};
use clap::{Args, CommandFactory};
use clap_complete::Shell;

#[derive(Args)]
pub struct Completions {
    /// The shell to write a script for
    shell: Shell,
}

impl Completions {
    pub(super) fn perform(self) -> Result<u8, Failure> {
        // The generator panics if a write fails, as one to a closed pipe would.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut CommandLine::command(), "cogc", &mut script);
        Ok(output::print(&String::from_utf8_lossy(&script)).map(|()| 0)?)
    }
}

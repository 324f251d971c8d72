//! The arguments that name a script and say how to compile it, which several commands share.

use super::{Failure, read_host, reports, shell};
use crate::plan::{Plan, Setting};
use crate::predict::Prediction;
use clap::Args;
use cog_runtime::abi::TestMode;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Script {
    /// The entry script
    pub file: PathBuf,
    /// Include developer blocks
    #[arg(long)]
    pub developer: bool,
    /// Let the script use the files under this folder. For `build`, the executable's default
    #[arg(long, value_name = "DIR")]
    pub root: Vec<PathBuf>,
    /// For the compiler's own tests
    #[arg(long, hide = true, default_value = "off", value_parser = parse_test_mode)]
    pub test_mode: TestMode,
}

fn parse_test_mode(text: &str) -> Result<TestMode, String> {
    TestMode::ALL
        .iter()
        .find(|(_, name)| *name == text)
        .map(|(mode, _)| *mode)
        .ok_or_else(|| "there is no such mode".to_owned())
}

impl Script {
    pub(super) fn plan(&self, declarations: Option<&Path>, is_hosted: bool) -> Result<(Plan, Prediction), Failure> {
        let mut program = reports::Shown::default().compile(&self.file, self.developer, &read_host(declarations)?)?;
        program.tables.shell = shell::defaults(&self.file, &self.root)?;
        Ok(Plan::new(program, Setting { mode: self.test_mode, is_hosted, ..Setting::default() })?)
    }
}

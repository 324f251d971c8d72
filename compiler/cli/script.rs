//! The arguments that name a script and say how to compile it, which several commands share.

use super::gsc::GscFlags;
use super::{Failure, read_host, reports, shell};
use crate::gsc::Purpose;
use crate::ir::Program;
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
    /// Let the script use the files under this folder. For `build`, the executable's default. For GSC, look for scripts there
    #[arg(long, value_name = "DIR")]
    pub root: Vec<PathBuf>,
    /// For the compiler's own tests
    #[arg(long, hide = true, default_value = "off", value_parser = parse_test_mode)]
    pub test_mode: TestMode,
    #[command(flatten)]
    pub gsc: GscFlags,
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
        #[cfg(feature = "player")]
        if super::game::folder_of(&self.file).is_some() {
            let advice = "give the game's folder to 'cogc play DIR' or 'cogc build DIR -o GAME'";
            return Err(format!("{} is not a script; {advice}", self.file.display()).into());
        }
        let mut shown = reports::Shown::default();
        shown.gsc = self.gsc.settings(&self.file, &self.root, if is_hosted { Purpose::Host } else { Purpose::Run })?;
        let is_gsc = self.gsc.suit(&self.file)?;
        let program = shown.compile(&self.file, self.developer, &read_host(declarations)?)?;
        Ok(self.plan_compiled(program, is_gsc, is_hosted)?)
    }

    pub(super) fn plan_compiled(
        &self,
        mut program: Program,
        is_gsc: bool,
        is_hosted: bool,
    ) -> Result<(Plan, Prediction), String> {
        program.tables.shell = shell::defaults(&self.file, if is_gsc { &[] } else { &self.root })?;
        Plan::new(program, Setting { mode: self.test_mode, is_hosted, ..Setting::default() })
    }
}

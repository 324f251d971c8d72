//! What the integration tests share: running `cogc`, and judging a script that carries its own answers.
//!
//! Start at [`check_script`]; `script.rs` describes the markers.

// Each test crate compiles this module anew, and none uses all of it.
#![allow(dead_code)]

pub mod dap;
mod judge;
pub mod parallel;
mod ported;
pub mod process;
mod reports;
mod script;

use process::{Outcome, cogc, execute};
pub use script::comment_opener;
use script::{Kind, Script};
use std::path::Path;
use std::process::Command;

/// A way to run a script. Every mode must give the same answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// `cogc run`, as a user runs it.
    Jit,
    /// `cogc build`, then the executable.
    Aot,
    /// Specialises everything at the first chance.
    Eager,
    /// Never specialises.
    Generic,
    /// Takes every exit from specialised code.
    Exits,
    /// Pauses at every call and loop turn.
    Suspend,
    /// Collects garbage at every chance.
    Collect,
    /// Goes on from a save of the world after every frame.
    Save,
    /// Reloads the unchanged source before every frame.
    Reload,
    /// As `Aot`, for another target and under an emulator; see `ported.rs`.
    Ported,
}

impl Mode {
    /// The flags that select this mode in `cogc run`.
    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Mode::Jit | Mode::Aot | Mode::Ported => &[],
            Mode::Eager => &["--test-mode", "eager"],
            Mode::Generic => &["--test-mode", "generic"],
            Mode::Exits => &["--test-mode", "exits"],
            Mode::Suspend => &["--test-mode", "suspend"],
            Mode::Collect => &["--test-mode", "collect"],
            Mode::Save => &["--test-mode", "save"],
            Mode::Reload => &["--test-mode", "reload"],
        }
    }
}

/// Runs the script at `path` and compares what happens with its markers. An error tells the first difference.
pub fn check_script(path: &Path, mode: Mode) -> Result<(), String> {
    let script = Script::read(path)?;
    if matches!(mode, Mode::Aot | Mode::Ported) {
        return check_built(&script, path, mode == Mode::Ported);
    }
    let outcome =
        execute(cogc().arg("run").arg(path).args(mode.flags()).args(&script.build_flags).args(&script.run_flags))?;
    judge::check_ending(&script, &outcome)?;
    judge::check_reports(&script, &outcome, Kind::Warning)
}

/// For a script without markers: another target must do just what this machine does.
pub fn compare_with_ported(path: &Path) -> Result<(), String> {
    let folder = tempfile::tempdir().map_err(|error| format!("cannot make a folder: {error}"))?;
    let (program, script) = (folder.path().join("case.exe"), Script::read(path)?);
    judge::check_status(&execute(cogc().arg("build").arg(path).arg("-o").arg(&program).args(ported::flags()))?, 0)?;
    let (here, there) = (execute(cogc().arg("run").arg(path))?, execute(&mut ported::runner(&program))?);
    if (there.status, &there.stdout) != (here.status, &here.stdout) {
        return Err(format!("there it gave {there:?}, and here {here:?}"));
    }
    ported::compare_saves(&script, path, &program)
}

fn check_built(script: &Script, path: &Path, is_ported: bool) -> Result<(), String> {
    let folder = tempfile::tempdir().map_err(|error| format!("cannot make a folder: {error}"))?;
    let program = folder.path().join("case.exe");
    let mut build = cogc();
    build.arg("build").arg(path).arg("-o").arg(&program).args(&script.build_flags);
    let built: Outcome = execute(build.args(is_ported.then(ported::flags).into_iter().flatten()))?;
    if script.loads() {
        judge::check_reports(script, &built, Kind::LoadError)?;
        judge::check_status(&built, 0)?;
        let mut command = if is_ported { ported::runner(&program) } else { Command::new(&program) };
        judge::check_ending(script, &execute(command.args(&script.run_flags))?)?;
        if is_ported {
            ported::compare_saves(script, path, &program)?;
        }
    } else {
        judge::check_ending(script, &built)?;
    }
    judge::check_reports(script, &built, Kind::Warning)
}

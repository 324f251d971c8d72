//! What the race and the instruction counts share.

// Each of them compiles this module anew, and neither uses all of it.
#![allow(dead_code)]

pub mod measure;
pub mod programs;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

pub fn cogc(action: &str, source: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cogc"));
    command.arg(action).arg(source);
    command
}

/// With every prediction wrong, a script runs as these flags make it.
pub const UNSPECIALISED: [&str; 2] = ["--test-mode", "generic"];

pub fn bench_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches").join(name)
}

/// `work` is given the command line, and gives what went wrong.
pub fn main(usage: &str, work: impl FnOnce(&[String]) -> Result<Vec<String>, String>) -> ExitCode {
    let (marks, words): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|word| word == "--bench");
    // `cargo test --all-targets` runs these programs too, and only `cargo bench` passes that flag.
    if marks.is_empty() {
        return ExitCode::SUCCESS;
    }
    if words.iter().any(|word| word == "--help" || word == "-h") {
        println!("{usage}");
        return ExitCode::SUCCESS;
    }
    let failures = work(&words).unwrap_or_else(|failure| vec![failure]);
    for failure in &failures {
        eprintln!("error: {failure}");
    }
    if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Whether a benchmark is among those that the command line names. With no names, all are.
pub fn is_selected(names: &[String], name: &str) -> bool {
    names.is_empty() || names.iter().any(|part| name.contains(part))
}

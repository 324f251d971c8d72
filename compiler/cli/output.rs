//! Writes what `build` made, all of it or nothing.

use crate::front_end::Language;
use std::io::{ErrorKind, Write};
use std::path::Path;

pub fn print(listing: &str) -> Result<(), String> {
    match std::io::stdout().write_all(listing.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot write to standard output: {error}")),
        _ => Ok(()),
    }
}

pub fn refuse_sources(output: &Path, sources: &[String]) -> Result<(), String> {
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    if sources.iter().any(|source| Path::new(source).canonicalize().is_ok_and(|source| source == existing)) {
        return Err(format!("{} is one of the program's files, so it cannot be the output", output.display()));
    }
    // As when a shell's pattern comes straight after the flag.
    if Language::of(&existing).is_some() {
        return Err(format!("{} is a script, so it cannot be the output", output.display()));
    }
    Ok(())
}

pub fn write(output: &Path, bytes: &[u8]) -> Result<(), String> {
    replace(output, |staged| std::fs::write(staged, bytes).map_err(|error| cannot_write(output, &error)))
}

/// `make` writes a file beside the output, which takes the output's place only if it succeeds.
pub fn replace(output: &Path, make: impl FnOnce(&Path) -> Result<(), String>) -> Result<(), String> {
    if output.is_dir() {
        return Err(format!("{} is a folder; name the file to write", output.display()));
    }
    // A device or a pipe is written to, never replaced.
    let is_special = output.metadata().is_ok_and(|metadata| !metadata.is_file());
    let beside = if is_special { std::env::temp_dir() } else { Path::new(".").join(output).with_file_name("") };
    let folder =
        tempfile::Builder::new().prefix(".cogc-").tempdir_in(beside).map_err(|error| cannot_write(output, &error))?;
    let staged = folder.path().join("output");
    make(&staged)?;
    let moved = if is_special {
        std::fs::read(&staged).and_then(|bytes| std::fs::write(output, bytes))
    } else {
        std::fs::rename(&staged, output)
    };
    moved.map_err(|error| cannot_write(output, &error))
}

fn cannot_write(output: &Path, error: &std::io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => format!("cannot write {}: its folder does not exist", output.display()),
        kind => format!("cannot write {}: {kind}", output.display()),
    }
}

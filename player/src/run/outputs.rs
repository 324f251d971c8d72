//! The files that a run writes. They are checked before it starts, so that nobody plays for an hour to lose the result.

use super::Options;
use crate::project::Project;
use crate::project::files::{SCRIPT_EXTENSIONS, has_extension};
use std::path::{Path, PathBuf};

/// With links followed. Gives none if not even its folder exists.
fn real(path: &Path) -> Option<PathBuf> {
    let to_be = || Some(Path::new(".").join(path).parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(to_be)
}

pub fn check(options: &Options, project: &Project) -> Result<(), String> {
    let sources = project.sources().into_iter().map(|path| (PathBuf::from(path), "one of the game's files"));
    let mut taken: Vec<_> = sources.collect();
    taken.extend(options.input.clone().map(|path| (path, "the input file")));
    taken.extend(std::env::current_exe().ok().map(|path| (path, "this program")));
    for (flag, path) in [("--record", &options.record), ("--screenshot", &options.screenshot)] {
        // Anything can be written to a device or a pipe.
        let is_special = |path: &Path| path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
        let Some(path) = path.as_deref().filter(|path| !is_special(path)) else { continue };
        let refuse = |why: &str| Err(format!("{flag} cannot write {}: {why}", path.display()));
        let Some(output) = real(path) else { return refuse("its folder does not exist") };
        if output.is_dir() {
            return refuse("it is a folder");
        }
        if output.exists() && has_extension(&output.to_string_lossy(), SCRIPT_EXTENSIONS) {
            return refuse("it is a script");
        }
        if let Some((_, what)) = taken.iter().find(|(other, _)| real(other).as_ref() == Some(&output)) {
            return refuse(&format!("it is {what}"));
        }
        taken.push((output, "the recording"));
    }
    Ok(())
}

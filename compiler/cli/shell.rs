//! The shell host's side of the command line: what `--root` grants, whose storage a script uses, and `cogc libs`.

use crate::project::Project;
use cog_runtime::builtins::libraries::{Hosts, LIBRARIES};
use cog_runtime::guess::did_you_mean;
use cog_runtime::runner::ShellDefaults;
use std::path::{Path, PathBuf};

pub fn defaults(script: &Path, roots: &[PathBuf]) -> Result<ShellDefaults, String> {
    let root = match roots {
        [] => None,
        [root] => Some(root.to_str().ok_or("the path after --root must be Unicode text")?.to_owned()),
        _ => return Err("--root grants one folder, so it can be given only once".to_owned()),
    };
    Ok(ShellDefaults { root, game: game_name(script)? })
}

/// A project is one game. A lone script is named with its folder too, since so many are called `main`.
fn game_name(script: &Path) -> Result<String, String> {
    let name_of = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    let project = Project::of(script)?;
    let folder = name_of(project.root.join(".").canonicalize().unwrap_or_default().file_name());
    Ok(match project.file {
        Some(_) => project.name.unwrap_or(folder),
        None => format!("{folder}-{}", name_of(script.file_stem())),
    })
}

/// One line for each symbol, so that it can be searched. `only` is a library or a symbol.
pub fn libraries(only: Option<&str>) -> Result<String, String> {
    let all =
        || LIBRARIES.iter().flat_map(|library| library.symbols().map(|(symbol, hosts)| (library.name, symbol, hosts)));
    let is_wanted = |library: &str, symbol: &str| {
        only.is_none_or(|only| [library, symbol, symbol.trim_end_matches('!')].contains(&only))
    };
    let line = |library: &str, symbol: &str, hosts: &str| format!("{library:<14}{symbol:<24}{hosts}\n");
    let lines = all().filter(|(library, symbol, _)| is_wanted(library, symbol)).map(|(library, symbol, hosts)| {
        let hosts = match hosts {
            Hosts::Shell => "shell",
            Hosts::Player => "player",
            Hosts::Both => "shell, player",
        };
        line(library, symbol, hosts)
    });
    match (lines.collect::<String>(), only) {
        (lines, Some(only)) if lines.is_empty() => {
            let guess = did_you_mean(only, all().flat_map(|(library, symbol, _)| [library, symbol]));
            Err(format!("'{only}' is not a standard library or symbol{guess}"))
        }
        (lines, _) => Ok(line("LIBRARY", "SYMBOL", "HOSTS") + &lines),
    }
}

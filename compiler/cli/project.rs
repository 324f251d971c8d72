//! Finds a script's project, reads the files that the front end asks for, and shows its reports.

use super::Failure;
use crate::cog::{self, Request};
use crate::diagnostic;
use crate::ir::Program;
use cog_runtime::guess::did_you_mean;
use rustc_hash::FxHashSet;
use std::io::{ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use toml::de::{DeTable, DeValue};

const PROJECT_FILE: &str = "cog.toml";
const EXTENSION: &str = ".cog";

/// The reports shown so far. Scripts that use the same module would otherwise each repeat its mistakes.
#[derive(Default)]
pub struct Shown(FxHashSet<(String, String)>);

pub fn entity_name(script: &Path) -> String {
    let name = script.file_name().unwrap_or_default().to_string_lossy();
    name.strip_suffix(EXTENSION).unwrap_or(&name).to_owned()
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => format!("there is no file {}", path.display()),
        _ if path.is_dir() => format!("{} is a folder, not a script", path.display()),
        _ => format!("cannot read {}: {error}", path.display()),
    })
}

struct Project {
    /// Spelled from the script's own path, so that reports show paths as the user wrote them.
    root: PathBuf,
    /// The entry script's name, as `use` spells it.
    entry_name: String,
    listed_scripts: Vec<String>,
}

impl Project {
    fn of(script: &Path) -> Result<Project, String> {
        let folder = script.parent().unwrap_or(Path::new(""));
        let absolute = folder.join(".").canonicalize().unwrap_or_default();
        let Some(levels) = absolute.ancestors().position(|ancestor| ancestor.join(PROJECT_FILE).is_file()) else {
            return Ok(Project {
                root: folder.to_owned(),
                entry_name: entity_name(script),
                listed_scripts: Vec::new(),
            });
        };
        let found = absolute.ancestors().nth(levels);
        let shortened =
            folder.ancestors().nth(levels).filter(|root| root.join(".").canonicalize().ok().as_deref() == found);
        let root =
            shortened.map_or_else(|| (0..levels).fold(folder.to_owned(), |root, _| root.join("..")), Path::to_owned);
        let mut names: Vec<String> =
            absolute.iter().rev().take(levels).map(|name| name.to_string_lossy().into_owned()).collect();
        names.reverse();
        names.push(entity_name(script));
        Ok(Project { listed_scripts: listed_scripts(&root.join(PROJECT_FILE))?, root, entry_name: names.join(".") })
    }

    fn load(&self, name: &str) -> Result<(String, Vec<u8>), String> {
        let path = self.root.join(name.replace('.', "/") + EXTENSION);
        Ok((path.display().to_string(), read(&path)?))
    }
}

fn listed_scripts(path: &Path) -> Result<Vec<String>, String> {
    let text = crate::source::decode(&read(path)?)
        .map_err(|bad| format!("{}:{}: {}", path.display(), bad.readable.split('\n').count(), bad.reason))?;
    let mistake = |offset: usize, message: &str| {
        format!("{}:{}: {message}", path.display(), text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1)
    };
    let table =
        DeTable::parse(&text).map_err(|error| mistake(error.span().map_or(0, |span| span.start), error.message()))?;
    let mut scripts = Vec::new();
    for (key, value) in table.get_ref() {
        let wrong_type =
            |offset: usize| mistake(offset, "'scripts' must be a list of names, such as [\"enemies.slime\"]");
        match (&**key.get_ref(), value.get_ref()) {
            ("scripts", DeValue::Array(names)) => {
                for name in names {
                    scripts.push(name.get_ref().as_str().ok_or_else(|| wrong_type(name.span().start))?.to_owned());
                }
            }
            ("scripts", _) => return Err(wrong_type(value.span().start)),
            (other, _) => {
                let message = format!("'{other}' is not a setting, and is ignored{}", did_you_mean(other, ["scripts"]));
                let _ = writeln!(std::io::stderr(), "warning: {}", mistake(key.span().start, &message));
            }
        }
    }
    Ok(scripts)
}

/// Shows the script's warnings and mistakes.
pub fn load(script: &Path, developer: bool, shown: &mut Shown) -> Result<Program, Failure> {
    let (bytes, project) = (read(script)?, Project::of(script)?);
    let mut outcome = cog::compile(Request {
        entry_path: &script.display().to_string(),
        entry_name: &project.entry_name,
        entry_bytes: &bytes,
        listed_scripts: &project.listed_scripts,
        developer,
        host: &Default::default(),
        load: &mut |name| project.load(name),
    });
    let place =
        |report: &diagnostic::Diagnostic| report.place.map(|(file, span)| (outcome.sources[file].path.clone(), span));
    outcome.diagnostics.retain(|report| shown.0.insert((format!("{:?}", place(report)), report.message.clone())));
    let has_colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let _ =
        std::io::stderr().write_all(diagnostic::render(&outcome.sources, &outcome.diagnostics, has_colour).as_bytes());
    outcome.program.ok_or(Failure::Mistakes)
}

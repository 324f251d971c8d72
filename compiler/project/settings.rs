//! Finds a script's project, and reads its `cog.toml`.

use super::{GscTable, entity_name, read_text};
use cog_runtime::guess::did_you_mean;
use std::path::{Path, PathBuf};
use toml::de::{DeTable, DeValue};

const PROJECT_FILE: &str = "cog.toml";
/// Windows and macOS would find these. To pass one over in silence would run the project with other settings.
const MISNAMED: [&str; 5] = ["Cog.toml", "COG.toml", "cog.TOML", "Cog.TOML", "COG.TOML"];

/// A path that the project file gives, with either slash.
pub(super) fn beside(project_file: &Path, path: &str) -> PathBuf {
    project_file.with_file_name(if cfg!(windows) { path.to_owned() } else { path.replace('\\', "/") })
}

#[derive(Default)]
pub struct Project {
    /// Spelled from the script's own path, so that reports show paths as the user wrote them.
    pub root: PathBuf,
    /// The entry script's name, as `use` spells it.
    pub entry_name: String,
    pub name: Option<String>,
    pub listed_scripts: Vec<String>,
    /// The file of what its host declares, for the tools.
    pub declarations: Option<PathBuf>,
    pub gsc: Option<GscTable>,
    pub warnings: Vec<String>,
    pub file: Option<PathBuf>,
}

impl Project {
    pub fn of(script: &Path) -> Result<Project, String> {
        let folder = script.parent().unwrap_or(Path::new(""));
        let absolute = folder.join(".").canonicalize().unwrap_or_default();
        let levels = absolute.ancestors().position(|ancestor| ancestor.join(PROJECT_FILE).is_file());
        let mut nearer = absolute.ancestors().take(levels.unwrap_or(usize::MAX));
        if let Some(file) =
            nearer.find_map(|folder| MISNAMED.iter().map(|name| folder.join(name)).find(|file| file.is_file()))
        {
            return Err(format!("{} must be named {PROJECT_FILE}, in small letters", file.display()));
        }
        let Some(levels) = levels else {
            return Ok(Project { root: folder.to_owned(), entry_name: entity_name(script), ..Project::default() });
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
        let (file, entry_name) = (root.join(PROJECT_FILE), names.join("."));
        let mut project = Project { root, entry_name, file: Some(file.clone()), ..Project::default() };
        read_settings(&file, &mut project).map(|()| project)
    }
}

fn read_settings(path: &Path, project: &mut Project) -> Result<(), String> {
    let text = read_text(path)?;
    let line_of = |offset: usize| text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
    let mistake = |offset: usize, message: &str| format!("{}:{}: {message}", path.display(), line_of(offset));
    let table = DeTable::parse(&text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text.split('\n').nth(line_of(offset) - 1).unwrap_or_default();
        let advice = if line.contains('\\') { "; in a path, write / for \\" } else { "" };
        mistake(offset, &format!("{}{advice}", error.message()))
    })?;
    let Project { name, listed_scripts: scripts, declarations, gsc, warnings, .. } = project;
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
            ("declarations", DeValue::String(file)) => *declarations = Some(beside(path, file)),
            ("declarations", _) => {
                return Err(mistake(value.span().start, "'declarations' must be a file's path, such as \"host.cogd\""));
            }
            ("gsc", _) => *gsc = Some(GscTable::read(value, path).map_err(|(offset, why)| mistake(offset, &why))?),
            // The player reads it.
            ("game", DeValue::Table(_)) => {}
            ("name", DeValue::String(given)) => *name = Some(given.to_string()),
            ("name", _) => return Err(mistake(value.span().start, "'name' must be text in quotes")),
            (other, _) => {
                let message = format!(
                    "'{other}' is not a setting, and is ignored{}",
                    did_you_mean(other, ["scripts", "declarations", "name", "game", "gsc"])
                );
                warnings.push(mistake(key.span().start, &message));
            }
        }
    }
    Ok(())
}

//! Finds a script's project, and reads the files that the front end asks for.

mod gsc;
mod gsc_table;

#[cfg(feature = "cli")]
pub use gsc::ModFolder;
pub use gsc_table::GscTable;

use crate::cog::{self, Request};
use crate::diagnostic::{Diagnostic, Severity};
use crate::front_end::{Language, Outcome};
use cog_runtime::abi::Source;
use cog_runtime::declarations::Declarations;
use cog_runtime::encoding::LARGEST_FILE;
use cog_runtime::guess::did_you_mean;
use rustc_hash::FxHashMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use toml::de::{DeTable, DeValue};

const PROJECT_FILE: &str = "cog.toml";
const EXTENSION: &str = ".cog";

/// Compiles scripts that end up in one program. A file that several of them use is read once, so it is one module.
#[derive(Clone, Default)]
pub struct Files {
    /// By real path: the path as it was first spelled, and the bytes.
    used: FxHashMap<PathBuf, (String, Vec<u8>)>,
    /// Every file that was read, for a build script to watch.
    pub read: Vec<PathBuf>,
    /// An editor's texts, which stand in for the files at these paths.
    pub unsaved: FxHashMap<PathBuf, String>,
    pub gsc: crate::gsc::Settings,
}

fn entity_name(script: &Path) -> String {
    let name = script.file_name().unwrap_or_default().to_string_lossy();
    name.strip_suffix(EXTENSION).unwrap_or(&name).to_owned()
}

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    // One byte over the limit is enough to refuse it, and a device such as /dev/zero has no end.
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| match error.kind() {
        ErrorKind::NotFound => format!("there is no file {}", path.display()),
        _ if path.is_dir() => format!("{} is a folder, not a file", path.display()),
        _ => format!("cannot read {}: {error}", path.display()),
    })
}

#[derive(Default)]
pub struct Project {
    /// Spelled from the script's own path, so that reports show paths as the user wrote them.
    pub root: PathBuf,
    /// The entry script's name, as `use` spells it.
    pub entry_name: String,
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
        let Some(levels) = absolute.ancestors().position(|ancestor| ancestor.join(PROJECT_FILE).is_file()) else {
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

pub fn read_text(path: &Path) -> Result<String, String> {
    crate::source::decode(&read(path)?).map_err(|bad| format!("{}:{}: {}", path.display(), bad.line(), bad.reason))
}

pub fn read_declarations(path: &Path) -> Result<Declarations, String> {
    Declarations::parse(&read_text(path)?)
        .map_err(|mistake| format!("{}:{}: {}", path.display(), mistake.line, mistake.message))
}

fn read_settings(path: &Path, project: &mut Project) -> Result<(), String> {
    let text = read_text(path)?;
    let mistake = |offset: usize, message: &str| {
        format!("{}:{}: {message}", path.display(), text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1)
    };
    let table =
        DeTable::parse(&text).map_err(|error| mistake(error.span().map_or(0, |span| span.start), error.message()))?;
    let Project { listed_scripts: scripts, declarations, gsc, warnings, .. } = project;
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
            ("declarations", DeValue::String(file)) => *declarations = Some(path.with_file_name(&**file)),
            ("declarations", _) => {
                return Err(mistake(value.span().start, "'declarations' must be a file's path, such as \"host.cogd\""));
            }
            ("gsc", _) => *gsc = Some(GscTable::read(value, path).map_err(|(offset, why)| mistake(offset, &why))?),
            // The shell host and the player read these themselves.
            ("name", DeValue::String(_)) | ("game", DeValue::Table(_)) => {}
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

impl Files {
    /// Makes the next compilation read the file at this real path again.
    pub fn forget(&mut self, real: &Path) {
        self.used.remove(real);
    }

    /// Reads a source file, and notes that it was read.
    pub fn bytes_of(&mut self, path: &Path) -> Result<Vec<u8>, String> {
        self.read.push(path.to_owned());
        let real = (!self.unsaved.is_empty()).then(|| path.canonicalize().ok()).flatten();
        let is_same = |other: &Path| other == path || real.is_some() && other.canonicalize().ok() == real;
        match self.unsaved.iter().find(|(other, _)| is_same(other)) {
            Some((_, text)) => Ok(text.as_bytes().to_vec()),
            None => read(path),
        }
    }

    /// The error is about the entry script's file or the project's. Mistakes in scripts are in the outcome.
    pub fn compile(&mut self, source: Source, developer: bool, host: &Declarations) -> Result<Outcome, String> {
        let (script, bytes) = match source {
            Source::File(path) => (path, self.bytes_of(path)?),
            Source::Text { name, text } => (Path::new(name), text.as_bytes().to_vec()),
        };
        match Language::of(script).unwrap_or(Language::Cog) {
            Language::Cog => self.compile_cog(script, &bytes, Project::of(script)?, developer, host),
            Language::Gsc => self.compile_gsc(
                vec![(script.to_owned(), Some(bytes))],
                vec![script.with_file_name("")],
                developer,
                host,
            ),
            Language::Q0 => Ok(crate::q0::compile(&script.display().to_string(), &entity_name(script), &bytes, host)),
        }
    }

    pub fn compile_cog(
        &mut self,
        script: &Path,
        bytes: &[u8],
        project: Project,
        developer: bool,
        host: &Declarations,
    ) -> Result<Outcome, String> {
        self.read.extend(project.file.clone());
        let mut first_read = Vec::new();
        let mut outcome = cog::compile(Request {
            entry_path: &script.display().to_string(),
            entry_name: &project.entry_name,
            entry_bytes: bytes,
            listed_scripts: &project.listed_scripts,
            developer,
            host,
            load: &mut |name| {
                let path = project.root.join(name.replace('.', "/") + EXTENSION);
                let real = path.canonicalize().unwrap_or_else(|_| path.clone());
                if let Some(known) = self.used.get(&real) {
                    self.read.push(path);
                    return Ok(known.clone());
                }
                Ok(first_read.push_mut((real, (path.display().to_string(), self.bytes_of(&path)?))).1.clone())
            },
        });
        // A module with a mistake is read again next time, in case it has been mended.
        self.used.extend(first_read.into_iter().filter(|_| outcome.program.is_some()));
        let warning = |message: String| Diagnostic { severity: Severity::Warning, message, place: None, help: None };
        outcome.diagnostics.splice(0..0, project.warnings.into_iter().map(warning));
        Ok(outcome)
    }
}

//! Runs a script's front end, and gives it the files that it asks for.

mod gsc;
mod gsc_table;
mod reading;
mod settings;

#[cfg(feature = "cli")]
pub use gsc::ModFolder;
pub use gsc_table::GscTable;
pub use reading::{read, read_declarations, read_text};
pub use settings::Project;

use crate::cog::{self, Request};
use crate::diagnostic::{Diagnostic, Severity};
use crate::front_end::{Language, Outcome};
use cog_runtime::abi::Source;
use cog_runtime::declarations::Declarations;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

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

//! The source languages, and what the front end of each gives. `Files::compile` chooses among them.

use crate::diagnostic::Diagnostic;
use crate::ir;
use crate::source::{Source, SourceId, Sources, Span};
use cog_runtime::EncodingError;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Cog,
    Gsc,
    Q0,
}

const EXTENSIONS: &[(&str, Language)] =
    &[("cog", Language::Cog), ("gsc", Language::Gsc), ("q0l", Language::Q0), ("q0lang", Language::Q0)];

impl Language {
    /// By the file's extension, in any letter case.
    pub fn of(path: &Path) -> Option<Language> {
        let extension = path.extension()?;
        EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, language)| *language)
    }
}

pub struct Outcome {
    pub sources: Sources,
    /// In the order of their places.
    pub diagnostics: Vec<Diagnostic>,
    /// Present unless one of the diagnostics is an error.
    pub program: Option<ir::Program>,
}

/// Adds as much of a file as could be read, and gives the mistake at the end of that.
pub fn add_undecodable(sources: &mut Sources, path: String, bad: EncodingError) -> (SourceId, Diagnostic) {
    let text = format!("{}{}", bad.readable, char::REPLACEMENT_CHARACTER);
    let span = Span::new(bad.readable.len(), text.len());
    let id = sources.add(Source::new(path, text));
    (id, Diagnostic::error(id, span, bad.reason))
}

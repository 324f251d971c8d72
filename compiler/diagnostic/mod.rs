//! Mistakes found at load, as data. The terminal, an editor and a host all show these same facts.

mod render;

pub use render::render;

use crate::source::{SourceId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The script does not load.
    Error,
    Warning,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// Absent for a mistake that is in no source, such as a listed script that does not exist.
    pub place: Option<(SourceId, Span)>,
    /// The next step, where the message does not make it plain.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(source: SourceId, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Error, message: message.into(), place: Some((source, span)), help: None }
    }

    pub fn warning(source: SourceId, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(source, span, message) }
    }

    pub fn help(&mut self, help: impl Into<String>) {
        self.help = Some(help.into());
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

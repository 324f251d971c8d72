//! The front end for GSC, the scripting language of Call of Duty: from bytes to IR.
//!
//! `load` reads and parses files as `check` comes to their names, and `lower` turns what passed
//! into IR. None of them does any I/O. The rules that hold at run time are in `cog_runtime::builtins::gsc`.

mod check;
mod load;
mod lower;
mod syntax;

use crate::diagnostic::Diagnostic;
use crate::front_end::Outcome;
use crate::source::{SourceId, Span};
use cog_runtime::builtins::gsc::GscOptions;
use cog_runtime::declarations::Declarations;
use std::path::PathBuf;

/// What the program is for, which says how much of it is needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// A host may call any function. `main` runs if there is one.
    #[default]
    Host,
    /// There must be a `main`, and only what it leads to is needed.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    Run,
    /// Only the mistakes are wanted.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    Check,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub options: GscOptions,
    pub purpose: Purpose,
}

pub struct Located {
    /// As reports show it.
    pub path: PathBuf,
    /// The same for every way of naming the file.
    pub identity: PathBuf,
}

pub trait Disk {
    /// Finds `a\b\c`, which is in lower case. The error is the nearest name that exists, if one is near.
    fn locate(&mut self, name: &str) -> Result<Located, Option<String>>;
    fn read(&mut self, file: &Located) -> Result<Vec<u8>, String>;
}

pub struct Request<'a> {
    /// With their bytes, if those have been read. The first is the entry script.
    pub files: Vec<(Located, Option<Vec<u8>>)>,
    pub options: &'a GscOptions,
    pub purpose: Purpose,
    pub developer: bool,
    pub host: &'a Declarations,
    pub disk: Box<dyn Disk + 'a>,
}

/// Where the mistakes of one file go.
struct Reports<'d> {
    source: SourceId,
    all: &'d mut Vec<Diagnostic>,
}

impl Reports<'_> {
    fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.all.push_mut(Diagnostic::error(self.source, span, message))
    }

    fn warning(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.all.push_mut(Diagnostic::warning(self.source, span, message))
    }

    fn count(&self) -> usize {
        self.all.len()
    }
}

pub fn compile(request: Request) -> Outcome {
    let mut scripts = load::Mod::new(request);
    check::check(&mut scripts);
    let program = (!scripts.diagnostics.iter().any(Diagnostic::is_error)).then(|| lower::lower(&scripts));
    scripts.diagnostics.sort_by_key(|diagnostic| diagnostic.place);
    Outcome { sources: scripts.sources, diagnostics: scripts.diagnostics, program }
}

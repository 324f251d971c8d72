//! The front end for Cog: from the bytes of a script, and of the files that it names, to IR.
//!
//! `load` reads files through `lex` and `syntax`; `check` looks every name up and finds the
//! mistakes; `lower` turns what passed into IR. None of them does any I/O.
//!
//! Each stage recurses only as deep as the text is nested, which the lexer limits. The deepest
//! text needs more stack than a thread has by default.

pub(crate) mod check;
pub mod lex;
pub(crate) mod load;
pub(crate) mod lower;
pub mod syntax;
#[cfg(test)]
pub(crate) mod tests;

/// What the other front ends build their IR with.
pub(crate) mod building {
    pub(crate) use super::check::tree::Literal;
    pub(crate) use super::lower::emitter::{Emitter, Label};
    pub(crate) use super::lower::interner::Interner;
}

use crate::diagnostic::Diagnostic;
pub use crate::front_end::Outcome;
use cog_runtime::declarations::Declarations;

/// Given a name as `use` spells it, gives the file's path for reports and its bytes, or why there are none.
pub type Load<'a> = dyn FnMut(&str) -> Result<(String, Vec<u8>), String> + 'a;

pub struct Request<'a> {
    /// As reports show it.
    pub entry_path: &'a str,
    /// As `use` spells it.
    pub entry_name: &'a str,
    pub entry_bytes: &'a [u8],
    /// Scripts to include although no `Scene.spawn` names them with a literal.
    pub listed_scripts: &'a [String],
    /// Whether developer blocks are part of the program. They are checked either way.
    pub developer: bool,
    /// What the host gives scripts beyond the built-ins.
    pub host: &'a Declarations,
    /// Called at most once for each name.
    pub load: &'a mut Load<'a>,
}

pub fn compile(request: Request) -> Outcome {
    let Request { developer, host, .. } = request;
    let mut diagnostics = Vec::new();
    let project = load::load(request, &mut diagnostics);
    let checked = check::check(&project, host, developer, &mut diagnostics);
    let program =
        (!diagnostics.iter().any(Diagnostic::is_error)).then(|| lower::lower(&project, host, developer, &checked));
    diagnostics.sort_by_key(|diagnostic| diagnostic.place);
    Outcome { sources: project.sources, diagnostics, program }
}

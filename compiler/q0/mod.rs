//! The front end for q0lang: from the bytes of one script to IR. It does no I/O.
//!
//! `parse` reads the text line by line through `lex` and `grammar/q0.lalrpop`; `check` writes into
//! the tree what each name means; `lower` turns that into IR, on top of the runtime's `q0lang` module.
//! Each recurses only as deep as the text is nested, which `lex` and `parse` limit.

mod check;
mod lex;
mod lower;
mod parse;
mod tree;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/q0.rs"
);

use crate::diagnostic::Diagnostic;
use crate::front_end::Outcome;
use crate::source::{self, Source, Sources};
use cog_runtime::declarations::Declarations;

/// As for Cog. Blocks and the expression inside them count together.
const DEEPEST: usize = 256;

/// `path` is as reports show it, and `name` is the script's in its program.
pub fn compile(path: &str, name: &str, bytes: &[u8], host: &Declarations) -> Outcome {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let text = match source::decode(bytes) {
        Ok(text) => text,
        Err(bad) => {
            diagnostics.push(crate::front_end::add_undecodable(&mut sources, path.to_owned(), bad).1);
            return Outcome { sources, diagnostics, program: None };
        }
    };
    let id = sources.add(Source::new(path.to_owned(), text));
    let mut statements = parse::parse(id, &sources[id].text, &mut diagnostics);
    let summary = check::check(id, &mut statements, host, &mut diagnostics);
    let program = (!diagnostics.iter().any(Diagnostic::is_error))
        .then(|| lower::lower(&sources[id], name, &statements, &summary, host));
    diagnostics.sort_by_key(|diagnostic| diagnostic.place);
    Outcome { sources, diagnostics, program }
}

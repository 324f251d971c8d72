//! Parses a source into a syntax tree, by the grammar in `grammar/cog.lalrpop`.
//!
//! There is always a tree. A statement with a mistake becomes `Broken`, and parsing goes on.

mod advice;
mod builder;
pub mod tree;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/cog.rs"
);

use super::lex::{Hopeless, Mistakes, lex};
use crate::diagnostic::Diagnostic;
use crate::source::{Source, SourceId, Span};
use builder::Builder;
use tree::File;

pub fn parse(id: SourceId, source: &Source, diagnostics: &mut Vec<Diagnostic>) -> File {
    let mut mistakes = Mistakes::new(id, source);
    match parse_tokens(&mut mistakes) {
        Ok(file) => {
            diagnostics.append(&mut mistakes.found);
            file
        }
        Err(Hopeless { span, message }) => {
            diagnostics.push(Diagnostic::error(id, span, message));
            File { is_hopeless: true, ..File::default() }
        }
    }
}

fn parse_tokens(mistakes: &mut Mistakes) -> Result<File, Hopeless> {
    let lexed = lex(mistakes)?;
    let mut builder = Builder::new(&lexed, mistakes);
    // The grammar's locations count tokens, so that advice can look at an error's neighbours.
    let tokens = lexed.lexemes.iter().enumerate().map(|(index, lexeme)| (index, lexeme.token, index + 1));
    let statements = grammar::FileParser::new().parse(&mut builder, tokens).map_err(|_| Hopeless {
        span: lexed.lexemes.last().map_or(Span::default(), |last| last.span),
        message: "the file ends in the middle of a statement".to_owned(),
    })?;
    let spawned_scripts = builder.spawned_scripts;
    Ok(File { statements, spawned_scripts, lexemes: lexed.lexemes, comments: lexed.comments, is_hopeless: false })
}

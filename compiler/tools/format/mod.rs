//! The formatter. It changes only white space, `;` and the commas that a list may leave out.
//!
//! `pieces` reads the lexer's tokens and comments, `breaks` decides where lines end, and `print`
//! spaces and indents them. A line that ends in a comment is never split, which is what keeps the
//! comment beside its statement.

mod breaks;
mod pieces;
mod print;
#[cfg(test)]
mod tests;

use crate::cog::syntax;
use crate::source::{Source, SourceId};

const WIDTH: usize = 120;
const INDENT: usize = 4;
/// Moving a brace can change which line a comment ends, and so what the next pass may split.
const MOST_PASSES: usize = 4;

#[derive(Debug, PartialEq)]
pub enum Refusal {
    SyntaxError,
    /// The result would not have been the same tokens and comments, which is a fault of ours.
    WouldChangeMeaning,
}

/// Takes text whose lines end in LF.
pub fn format(text: &str) -> Result<String, Refusal> {
    let (original, mut mistakes) = (Source::new(String::new(), text.to_owned()), Vec::new());
    let parsed = syntax::parse(SourceId(0), &original, &mut mistakes);
    if !mistakes.is_empty() {
        return Err(Refusal::SyntaxError);
    }
    let wanted = pieces::of(&original, &parsed.lexemes, &parsed.comments);
    let (mut before, mut after) = (text.to_owned(), breaks::lay_out(wanted.clone()));
    for _ in 0..MOST_PASSES {
        if after == before {
            return Ok(after);
        }
        let source = Source::new(String::new(), after);
        let pieces = pieces::read(&source).filter(|pieces| pieces::say_the_same(&wanted, pieces));
        after = breaks::lay_out(pieces.ok_or(Refusal::WouldChangeMeaning)?);
        before = source.text;
    }
    Ok(before)
}

/// Gives `formatted` the byte order mark and the line ends that `original` has.
pub fn saved_like(original: &str, formatted: &str) -> String {
    let line_end = match original.find(['\r', '\n']).map(|offset| &original.as_bytes()[offset..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    };
    let mark = if original.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    format!("{mark}{}", formatted.replace('\n', line_end))
}

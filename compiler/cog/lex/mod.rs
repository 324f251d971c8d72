//! Turns text into tokens that the grammar can take without looking back or far ahead.
//!
//! 1. `scan` cuts the text into words, numbers, strings and symbols.
//! 2. `brackets` pairs the brackets, and repairs those without a partner.
//! 3. `layout` decides what depends on context: where statements end, which `{` opens a map,
//!    which keywords are names. It also refuses deep nesting, so later stages may recurse.
//!
//! Whatever the input, the blocks in the result are balanced and every statement has its `End`.
//! The parser's recovery relies on both.

mod brackets;
mod layout;
mod number;
mod scan;
mod string;
mod token;

pub use token::{Format, Lexeme, Token};

use crate::diagnostic::Diagnostic;
use crate::source::{Source, SourceId, Span};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Lexed {
    pub lexemes: Vec<Lexeme>,
    /// What each `Token::Text` stands for, with its escapes resolved.
    pub texts: Vec<String>,
    pub comments: Vec<Span>,
}

/// A mistake after which nothing else that could be said about the file is worth reading.
pub struct Hopeless {
    pub span: Span,
    pub message: String,
}

pub fn lex(mistakes: &mut Mistakes) -> Result<Lexed, Hopeless> {
    let (mut lexed, lost_brackets) = scan::scan(mistakes)?;
    let balanced = brackets::balance(&lexed.lexemes, lost_brackets, mistakes);
    lexed.lexemes = layout::lay_out(&balanced, mistakes)?;
    Ok(lexed)
}

/// The syntax errors of one source.
pub struct Mistakes<'a> {
    pub source: &'a Source,
    id: SourceId,
    pub found: Vec<Diagnostic>,
    lines: FxHashSet<u32>,
}

impl<'a> Mistakes<'a> {
    pub fn new(id: SourceId, source: &'a Source) -> Mistakes<'a> {
        Mistakes { source, id, found: Vec::new(), lines: FxHashSet::default() }
    }

    pub fn report(&mut self, span: Span, message: impl Into<String>) {
        self.lines.insert(self.source.line_of(span.start));
        self.found.push(Diagnostic::error(self.id, span, message));
    }

    /// For a mistake that may be no more than the echo of another on its line.
    pub fn report_if_first(&mut self, span: Span, message: impl Into<String>) {
        if !self.lines.contains(&self.source.line_of(span.start)) {
            self.report(span, message);
        }
    }
}

//! The one script that stands for a session: the declarations that are in force, and a function for the statement to run.
//!
//! It is put together from parts of the transcript, each on the line where it was typed, so a run-time error's
//! line needs no mapping. Only the places of mistakes do.

use crate::cog::syntax::{self, tree};
use crate::diagnostic::Diagnostic;
use crate::source::{Source, Sources, Span};

pub const NAME: &str = "<repl>";

#[derive(Clone)]
pub enum Part {
    /// Of the transcript.
    Typed(Span),
    Added(String),
}

/// A top-level statement of the script.
#[derive(Clone)]
pub struct Item {
    /// A later item of this name takes its place.
    pub name: String,
    /// Where its statement starts in the transcript.
    pub start: u32,
    pub parts: Vec<Part>,
}

pub struct Script {
    pub text: String,
    /// Where each part starts in `text`, and what it stands for in the transcript.
    origins: Vec<(u32, Span)>,
}

impl Script {
    pub fn new(items: &[Item], transcript: &Source) -> Script {
        let (mut text, mut origins, mut line) = (String::new(), Vec::new(), 1);
        for item in items {
            let mut origin = Span { start: item.start, end: item.start };
            for part in &item.parts {
                let written;
                (origin, written) = match part {
                    Part::Typed(span) => (*span, transcript.slice(*span)),
                    Part::Added(added) => (Span { start: origin.end, ..origin }, added.as_str()),
                };
                let missing = transcript.line_of(origin.start).saturating_sub(line);
                text.extend((0..missing).map(|_| '\n'));
                origins.push((text.len() as u32, origin));
                text += written;
                line += missing + written.matches('\n').count() as u32;
            }
            text.push(';');
        }
        Script { text, origins }
    }

    pub fn place_in_transcript(&self, span: Span) -> Span {
        let find = |offset: u32| {
            let part = self.origins[..self.origins.partition_point(|(start, _)| *start <= offset)].last();
            part.map_or(0, |(start, origin)| origin.end.min(origin.start + offset - start))
        };
        Span { start: find(span.start), end: find(span.end).max(find(span.start)) }
    }
}

pub fn parse(text: String) -> (tree::Block, Vec<Diagnostic>) {
    let (mut sources, mut mistakes) = (Sources::default(), Vec::new());
    let id = sources.add(Source::new(NAME.to_owned(), text));
    (syntax::parse(id, &sources[id], &mut mistakes).statements, mistakes)
}

/// At the start of a statement a brace opens a block, but here a map is the likelier meaning.
pub fn is_map(input: &str) -> bool {
    input.trim_start().starts_with('{') && parse(format!("({input}\n)")).1.is_empty()
}

/// Whether more lines could mend it.
pub fn is_unfinished(input: &str) -> bool {
    let mistakes = parse(input.to_owned()).1;
    let has = |words: &str| mistakes.iter().any(|mistake| mistake.message.contains(words));
    if mistakes.is_empty() || has("has nothing to close") || is_map(input) {
        return false;
    }
    let is_mended_by = |more: &str| parse(format!("{input}\n{more}")).1.is_empty();
    has("' is never closed") || has("comment is never closed") || ["x", "{}", "catch {}"].into_iter().any(is_mended_by)
}

/// Whether an `else`, a `catch` or a `finally` could follow.
pub fn may_go_on(input: &str) -> bool {
    input.trim_end().ends_with('}')
        && ["else", "finally"].iter().any(|word| parse(format!("{input}\n{word} {{}}")).1.is_empty())
}

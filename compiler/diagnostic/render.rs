//! Lays diagnostics out for a terminal.
//!
//! A report starts in column 1 with `error:` or `warning:`, its first `FILE:LINE:COLUMN` is its
//! place, and its other lines are indented or have a gutter. Tools rely on all three.

use super::Diagnostic;
use crate::source::{Source, Sources, Span};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::ops::Range;

const MOST_REPORTS: usize = 100;
/// How many characters of a long line are shown before the place, and from the place on.
const CONTEXT: usize = 100;
/// A message quotes names, and a generated name can be any length.
const LONGEST_MESSAGE: usize = 400;

/// Every report ends in a line end. When there are too many, errors are shown in preference to warnings.
pub fn render(sources: &Sources, diagnostics: &[Diagnostic], color: bool) -> String {
    let renderer = if color { Renderer::styled() } else { Renderer::plain() }.term_width(3 * CONTEXT);
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let mut room_for_warnings = MOST_REPORTS.saturating_sub(errors);
    let shown = diagnostics.iter().filter(|diagnostic| {
        let fits = diagnostic.is_error() || room_for_warnings > 0;
        room_for_warnings -= usize::from(fits && !diagnostic.is_error());
        fits
    });
    let mut reports: Vec<String> =
        shown.take(MOST_REPORTS).map(|diagnostic| report(&renderer, sources, diagnostic)).collect();
    if diagnostics.len() > reports.len() {
        reports.push(format!("  ... and {} more\n", diagnostics.len() - reports.len()));
    }
    reports.join("\n")
}

fn report(renderer: &Renderer, sources: &Sources, diagnostic: &Diagnostic) -> String {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let title = Group::with_title(level.primary_title(shortened(&diagnostic.message)));
    let help = diagnostic.help.iter().map(|help| Level::HELP.message(shortened(help)));
    let Some((source, span)) = diagnostic.place else { return renderer.render(&[title.elements(help)]) + "\n" };
    let source = &sources[source];
    let (line, (text, marked)) = (source.line_of(span.start), excerpt(source, span));
    let place = |column: usize| format!(":{line}:{column}\n");
    let shown_place = place(text[..marked.start].chars().count() + 1);
    let snippet = Snippet::source(text).path(source.path.as_str()).line_start(line as usize);
    let rendered =
        renderer.render(&[title.element(snippet.annotation(AnnotationKind::Primary.span(marked))).elements(help)]);
    // The renderer counts columns in the excerpt, which may have lost the start of its line.
    rendered.replacen(&shown_place, &place(source.column_of(span.start)), 1) + "\n"
}

fn shortened(message: &str) -> String {
    let mut characters = message.chars().map(printable);
    let kept: String = characters.by_ref().take(LONGEST_MESSAGE).collect();
    if characters.next().is_some() { kept + "..." } else { kept }
}

/// The first line of the span, clipped, and the part of that to mark.
fn excerpt(source: &Source, span: Span) -> (String, Range<usize>) {
    let line = source.line_span(source.line_of(span.start));
    let before = source.slice(Span { start: line.start, end: span.start });
    let rest = source.slice(Span { start: span.start, end: line.end });
    let from = before.char_indices().nth_back(CONTEXT).map_or(0, |(offset, _)| offset);
    let to = rest.char_indices().nth(CONTEXT).map_or(rest.len(), |(offset, _)| offset);
    let (marked, after) = rest[..to].split_at(span.range().len().min(to));

    let mut text = String::from(if from > 0 { "..." } else { "" });
    text.extend(before[from..].chars().map(printable));
    let start = text.len();
    text.extend(marked.chars().map(printable));
    let end = text.len();
    text.extend(after.chars().map(printable));
    text.push_str(if to < rest.len() { "..." } else { "" });
    (text, start..end)
}

/// A script's text must not steer the terminal, or start a line of its own.
fn printable(character: char) -> char {
    let is_unsafe = (character.is_control() && character != '\t') || matches!(character, '\u{2028}' | '\u{2029}');
    if is_unsafe { char::REPLACEMENT_CHARACTER } else { character }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_clipped_and_keeps_its_true_column() {
        let mut sources = Sources::default();
        let source = sources.add(Source::new("a.cog".into(), format!("\n{0}here{0}", "é".repeat(5000))));
        let text = render(&sources, &[Diagnostic::error(source, Span::new(10_001, 10_005), "wrong")], false);
        assert!(text.starts_with("error: wrong\n --> a.cog:2:5001\n"), "{text}");
        assert!(text.contains("^^^^") && text.len() < 1000, "{text}");
    }

    #[test]
    fn a_flood_of_warnings_does_not_hide_an_error() {
        let mut sources = Sources::default();
        let source = sources.add(Source::new("a.cog".into(), String::new()));
        let mut diagnostics = vec![Diagnostic::warning(source, Span::default(), "odd"); 150];
        diagnostics.push(Diagnostic::error(source, Span::default(), "wrong"));
        let text = render(&sources, &diagnostics, false);
        assert_eq!((text.matches("warning:").count(), text.matches("error:").count()), (99, 1));
        assert!(text.ends_with("and 51 more\n"));
    }
}

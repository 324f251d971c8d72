//! Parses each line by itself, and pairs each header with its `}`.
//!
//! There is always a tree. A line with a mistake is left out, but still opens and closes the blocks that it seems to.

use super::grammar::LineParser;
use super::lex::{Lexeme, Mistake, Token, check_nesting, lex, mistake};
use super::tree::*;
use crate::diagnostic::Diagnostic;
use crate::source::{SourceId, Span};
use cog_runtime::guess::closest;
use lalrpop_util::ParseError;

#[derive(Default)]
struct Blocks<'s> {
    /// The headers that are open, each with the statements before it.
    open: Vec<(Statement<'s>, Block<'s>)>,
    current: Block<'s>,
}

pub fn parse<'s>(source: SourceId, text: &'s str, diagnostics: &mut Vec<Diagnostic>) -> Block<'s> {
    let (parser, mut blocks, mut lexemes, mut start) = (LineParser::new(), Blocks::default(), Vec::new(), 0);
    let mut report = |Mistake { span, message }| diagnostics.push(Diagnostic::error(source, span, message));
    for line in text.split('\n') {
        lexemes.clear();
        let lexed = lex(line, start, &mut lexemes);
        let opens = match lexed {
            Ok(()) => matches!(lexemes.last(), Some((_, Token::Fixed("{"), _))),
            Err(_) => line.split('#').next().is_some_and(|code| code.trim_end().ends_with('{')),
        };
        let closes = matches!(lexemes.first(), Some((_, Token::Fixed("}"), _)));
        let span =
            Span::new(lexemes.first().map_or(start, |first| first.0), lexemes.last().map_or(start, |last| last.2));
        start += line.len() + 1;
        // Nothing after this could be trusted, and a tree that deep could not even be dropped.
        let depth = blocks.open.len().saturating_sub(closes.into());
        if let Err(too_deep) = check_nesting(&lexemes, depth).and_then(|()| check_broken_header(opens, depth, span)) {
            report(too_deep);
            return Block::new();
        }
        let parsed = match lexed {
            Ok(()) if lexemes.is_empty() => continue,
            Ok(()) => parser.parse(text, lexemes.iter().cloned()).or_else(|error| explain(error, &lexemes, text)),
            Err(mistake) => Err(mistake),
        };
        let line = parsed.unwrap_or_else(|mistake| {
            report(mistake);
            if closes {
                let _ = blocks.close(span);
            }
            if opens { Line::Opens(StatementKind::Broken) } else { Line::Whole(StatementKind::Do(Block::new())) }
        });
        blocks.take(line, span).unwrap_or_else(&mut report);
    }
    while let Some(&(Statement { span, .. }, _)) = blocks.open.last() {
        report(Mistake { span, message: "this block has no '}' on a line of its own".to_owned() });
        let _ = blocks.close(span);
    }
    blocks.current
}

/// The lexer may have stopped before a line's `{`.
fn check_broken_header(opens: bool, depth: usize, span: Span) -> Result<(), Mistake> {
    if opens { check_nesting(&[(span.start as usize, Token::Fixed("{"), span.end as usize)], depth) } else { Ok(()) }
}

impl<'s> Blocks<'s> {
    fn take(&mut self, line: Line<'s>, span: Span) -> Result<(), Mistake> {
        match line {
            Line::Whole(kind) => self.current.push(Statement { kind, span }),
            Line::Opens(kind) => self.begin(Statement { kind, span }),
            Line::Closes => self.close(span)?,
            Line::Else { closes } => {
                let closed = if closes { self.close(span) } else { Ok(()) };
                let takes_else = |last: &mut Statement| {
                    matches!(last.kind, StatementKind::If { otherwise: None, .. } | StatementKind::Broken)
                };
                let Some(mut header) = self.current.pop_if(takes_else) else {
                    self.begin(Statement { kind: StatementKind::Broken, span });
                    return closed.and(Err(Mistake { span, message: "this 'else' follows no 'if' block".to_owned() }));
                };
                if let StatementKind::If { otherwise, .. } = &mut header.kind {
                    *otherwise = Some(Block::new());
                }
                self.begin(header);
            }
        }
        Ok(())
    }

    fn begin(&mut self, header: Statement<'s>) {
        self.open.push((header, std::mem::take(&mut self.current)));
    }

    fn close(&mut self, span: Span) -> Result<(), Mistake> {
        let (mut header, outer) =
            self.open.pop().ok_or_else(|| Mistake { span, message: "this '}' closes no block".to_owned() })?;
        let block = std::mem::replace(&mut self.current, outer);
        match &mut header.kind {
            StatementKind::Function(function) => function.body = block,
            StatementKind::If { otherwise: Some(body), .. }
            | StatementKind::If { then: body, .. }
            | StatementKind::Do(body)
            | StatementKind::While(_, body)
            | StatementKind::For { body, .. } => *body = block,
            _ => {}
        }
        self.current.push(header);
        Ok(())
    }
}

fn explain<T, E>(error: ParseError<usize, Token, E>, lexemes: &[Lexeme], text: &str) -> Result<T, Mistake> {
    let last = &lexemes[lexemes.len() - 1];
    let (found, expected) = match error {
        ParseError::UnrecognizedToken { token, expected } => (Some(token), expected),
        ParseError::ExtraToken { token } => (Some(token), Vec::new()),
        ParseError::UnrecognizedEof { expected, .. } => (None, expected),
        _ => (None, Vec::new()),
    };
    let (start, end) = found.as_ref().map_or((last.0, last.2), |found| (found.0, found.2));
    let words: Vec<&str> = lexemes.iter().take(3).map(|(start, _, end)| &text[*start..*end]).collect();
    if let Some(advice) = advice(&words, lexemes, found.as_ref()) {
        return mistake(start, end, advice);
    }
    let expects = |terminal: &str| expected.iter().any(|it| it.trim_matches('"') == terminal);
    let count = |sign| lexemes.iter().filter(|it| it.0 <= start && it.1 == Token::Fixed(sign)).count();
    let wanted = match () {
        () if start == lexemes[0].0 && found.is_some() => "a statement",
        () if expects("number") => "a value",
        () if expects("name") => "a name",
        () if expects("func") => "'func'",
        () if expects("in") => "'in'",
        () if expects("range") => "'range', which is all that 'for' can walk",
        () if expects("=") => "'=' or '('",
        () if count("(") > count(")") && expects(")") => "')'",
        () if matches!(words[0], "if" | "while" | "for" | "do!" | "else") || words[..] == ["}", "else"] => "'{'",
        () if lexemes[0].1 == Token::Command => "',' or the end of the line",
        () => "the end of the line",
    };
    let found = found.map_or("the end of the line".to_owned(), |_| {
        format!("'{}'", text[start..end].chars().take(40).collect::<String>())
    });
    mistake(start, end, format!("expected {wanted}, found {found}"))
}

/// For what another language would have accepted.
fn advice(words: &[&str], lexemes: &[Lexeme], found: Option<&Lexeme>) -> Option<String> {
    let follows_brace = lexemes.windows(2).any(|pair| pair[0].1 == Token::Fixed("{") && Some(&pair[1]) == found);
    let advice = match (words, found.map(|found| &found.1)) {
        (["}", "else", "if"] | ["else", "if", ..] | ["}", "elif", ..] | ["elif", ..], _) => {
            "q0lang has no 'else if': put the 'if' inside an 'else' block"
        }
        (["func" | "fn" | "function" | "def", _, ..], Some(Token::Name)) => {
            "a function starts with 'pb func' or 'pr func'"
        }
        (["var" | "let" | "const" | "local", _, ..], Some(Token::Name | Token::Dotted)) => {
            "q0lang has no declarations: assigning a name makes it"
        }
        (["pb" | "pr", "func", _], Some(Token::Fixed("(" | ","))) => {
            "parameters are parted by blanks, with no brackets or commas: 'pb func add a b {'"
        }
        (["import", ..], Some(Token::Text(_))) => "'import' takes a library's name, without quotes",
        (["if" | "while", ..], Some(Token::Fixed("="))) => "'=' assigns; to compare, write '=='",
        (["{", ..], _) => "a '{' belongs at the end of its header's line",
        (["do", ..], Some(Token::Fixed("{"))) => "a block by itself starts with 'do!'",
        _ if follows_brace => "a '{' must end its line: q0lang has no one-line blocks",
        ([_, _, ..], Some(Token::Fixed("}"))) => "a '}' must stand on a line of its own",
        ([first, _, ..], Some(Token::Name | Token::Dotted | Token::Number(_) | Token::Text(_)))
            if matches!(lexemes[0].1, Token::Name | Token::Dotted) && found == lexemes.get(1) =>
        {
            let keyword = closest(first, ["import", "listen", "xlisten", "while", "return", "for", "if"]);
            let shown: String = first.chars().take(40).collect();
            let guess = keyword.map_or_else(|| format!("the command '{shown}!'"), |keyword| format!("'{keyword}'"));
            return Some(format!("expected '=' or '(' after '{shown}', did you mean {guess}?"));
        }
        _ => return None,
    };
    Some(advice.to_owned())
}

//! Splits a source into tokens. A mistake is reported, and the nearest thing that is right stands in for it.

use super::DEEPEST;
use super::token::{Token, keyword, punctuation};
use crate::gsc::Reports;
use crate::source::Span;
use cog_runtime::builtins::gsc::GscDialect;

/// A file that has more is no script at all.
const MOST_STRAY_CHARACTERS: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub token: Token,
    pub span: Span,
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn count(text: &[u8], is_wanted: impl Fn(&u8) -> bool) -> usize {
    text.iter().take_while(|byte| is_wanted(byte)).count()
}

/// Gives none if there is no point in parsing the file.
pub fn lex(text: &str, dialect: GscDialect, reports: &mut Reports) -> Option<Vec<Lexeme>> {
    let (mut lexemes, mut at, mut strays, mut depth) = (Vec::new(), 0, 0, 0u16);
    while at < text.len() {
        let (rest, bytes) = (&text[at..], &text.as_bytes()[at..]);
        let mut mistake = |length: usize, message: String| _ = reports.error(Span::new(at, at + length), message);
        let (token, length) = match bytes {
            [b' ' | b'\t' | b'\n' | b'\r', ..] => (None, 1),
            [b'/', b'/', ..] => (None, rest.find('\n').unwrap_or(rest.len())),
            [b'/', b'*', ..] => (None, rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
            [b'"', ..] => (Some(Token::String), string(rest, 1, &mut mistake)),
            [b'&', b'"', ..] => (Some(Token::Literal), string(rest, 2, &mut mistake)),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(rest, &mut mistake),
            [b'.', b's', b'i', b'z', b'e', after @ ..] if !after.first().is_some_and(is_in_name) => {
                (Some(Token::Size), 5)
            }
            [first, ..] if is_in_name(first) => word(rest, dialect),
            [b'#', first, ..] if is_in_name(first) => {
                let length = 1 + count(&bytes[1..], is_in_name);
                (directive(&rest[..length], &mut mistake), length)
            }
            _ if let Some((token, length)) = punctuation(bytes) => (Some(token), length),
            _ => {
                let stray = rest.chars().next().unwrap_or_default();
                let length =
                    rest.len() - rest.trim_start_matches(|other: char| other == stray || !other.is_ascii()).len();
                mistake(length, stray_message(stray));
                strays += 1;
                (None, length)
            }
        };
        let span = Span::new(at, at + length);
        match token {
            Some(Token::OpenBrace | Token::OpenParen | Token::OpenBracket) => depth += 1,
            Some(Token::CloseBrace | Token::CloseParen | Token::CloseBracket) => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > DEEPEST {
            reports.error(span, super::too_deep());
        }
        if depth > DEEPEST || strays > MOST_STRAY_CHARACTERS {
            return None;
        }
        lexemes.extend(token.map(|token| Lexeme { token, span }));
        at += length;
    }
    settle_do(&mut lexemes, dialect);
    Some(joined(&lexemes, text, dialect))
}

fn stray_message(stray: char) -> String {
    match stray {
        '\'' => "bad syntax: a string is written between double quotes".to_owned(),
        '\\' => "bad syntax: each part of a path must be a name, with no blanks around the '\\'".to_owned(),
        _ if stray.is_control() || stray.is_whitespace() => {
            format!("bad syntax: the character U+{:04X} can only be in a string or a comment", u32::from(stray))
        }
        _ => format!("bad syntax: '{stray}' can only be in a string or a comment"),
    }
}

fn string(text: &str, opener: usize, mistake: &mut impl FnMut(usize, String)) -> usize {
    let (bytes, mut at) = (text.as_bytes(), opener);
    loop {
        match bytes[at..] {
            [b'"', ..] => return at + 1,
            [] | [b'\n', ..] => {
                mistake(at, "bad syntax: this string is not closed on its line".to_owned());
                return at;
            }
            [b'\\', escaped, ..] if escaped != b'\n' => at += 2,
            _ => at += 1,
        }
    }
}

fn number(text: &str, mistake: &mut impl FnMut(usize, String)) -> (Option<Token>, usize) {
    let bytes = text.as_bytes();
    let digits_from = |at: usize| at + count(&bytes[at..], u8::is_ascii_digit);
    let mut end = digits_from(0);
    if let [b'.', b'0'..=b'9', ..] = bytes[end..] {
        end = digits_from(end + 1);
    }
    end = match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits_from(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_from(end + 2),
        _ => end,
    };
    match end + count(&bytes[end..], is_in_name) {
        all if all > end => {
            let message =
                "is neither a number nor a name: a name cannot start with a digit, and a number is plain decimal";
            mistake(all, format!("bad syntax: '{}' {message}", &text[..all]));
            (Some(Token::Name), all)
        }
        _ if matches!(bytes[end..], [b'.', next, ..] if !is_in_name(&next)) => {
            mistake(end + 1, "bad syntax: a float needs a digit after its point".to_owned());
            (Some(Token::Literal), end + 1)
        }
        _ => (Some(Token::Literal), end),
    }
}

fn word(text: &str, dialect: GscDialect) -> (Option<Token>, usize) {
    let bytes = text.as_bytes();
    let (first, mut end) = (count(bytes, is_in_name), count(bytes, is_in_name));
    while let [b'\\', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] = bytes[end..] {
        end += 1 + count(&bytes[end + 1..], is_in_name);
    }
    (Some(if end > first { Token::Path } else { keyword(&text[..end], dialect).unwrap_or(Token::Name) }), end)
}

fn directive(word: &str, mistake: &mut impl FnMut(usize, String)) -> Option<Token> {
    let known =
        [("#include", Token::Include), ("#using_animtree", Token::UsingAnimTree), ("#animtree", Token::AnimTree)];
    let guess = cog_runtime::guess::closest(word, known.map(|row| row.0));
    if known.iter().all(|row| row.0 != word) {
        let guess = guess.map_or_else(String::new, |guess| format!(", did you mean '{guess}'?"));
        mistake(word.len(), format!("bad syntax: there is no directive '{word}'{guess}"));
    }
    known.iter().find(|row| row.0 == word).or(known.iter().find(|row| Some(row.0) == guess)).map(|row| row.1)
}

/// After CoD1 `do` is a name. It starts a loop all the same, unless the file shows that it means the name.
fn settle_do(lexemes: &mut [Lexeme], dialect: GscDialect) {
    use Token::{Assign, CloseParen, Comma, Do, Dot, DoubleColon, OpenBrace, OpenBracket, OpenParen, Semicolon};
    let is_name = lexemes.windows(2).any(|pair| {
        matches!(
            (pair[0].token, pair[1].token),
            (Do, Assign | OpenParen | OpenBracket | Comma | CloseParen | Semicolon | DoubleColon)
                | (Dot | DoubleColon | Token::Percent, Do)
        )
    });
    for index in (0..lexemes.len()).filter(|_| is_name && dialect != GscDialect::Cod1) {
        if lexemes[index].token == Do && lexemes.get(index + 1).is_none_or(|next| next.token != OpenBrace) {
            lexemes[index].token = Token::Name;
        }
    }
}

/// Makes one token of each cast, of each `[[` that starts a call, and of CoD1's `(,`.
fn joined(mut rest: &[Lexeme], text: &str, dialect: GscDialect) -> Vec<Lexeme> {
    let mut all: Vec<Lexeme> = Vec::with_capacity(rest.len());
    while let Some(first) = rest.first() {
        let token_at = |index: usize| rest.get(index).map(|lexeme| lexeme.token);
        let (token, length) = match first.token {
            // In `a[[[f]]()]` the first is an index. Brackets pair up from the last, unless that starts `[]`.
            Token::OpenBracket => {
                let run = rest.iter().take_while(|lexeme| lexeme.token == Token::OpenBracket).count();
                let run = run - usize::from(token_at(run) == Some(Token::CloseBracket));
                if run > 0 && run % 2 == 0 { (Token::OpenPointer, 2) } else { (first.token, 1) }
            }
            Token::OpenParen if dialect == GscDialect::Cod1 && is_cast(all.last(), rest, text) => (Token::Cast, 3),
            // CoD1 lets a list start with a comma, and its own scripts have some.
            Token::OpenParen if dialect == GscDialect::Cod1 && token_at(1) == Some(Token::Comma) => (first.token, 2),
            token => (token, 1),
        };
        all.push(Lexeme { token, span: first.span.to(rest[length - 1].span) });
        rest = &rest[length..];
    }
    all
}

/// The four words are names anywhere else.
fn is_cast(before: Option<&Lexeme>, rest: &[Lexeme], text: &str) -> bool {
    use Token::*;
    let [_, word, close, next, ..] = rest else { return false };
    matches!(&text[word.span.range()], "int" | "float" | "bool" | "string")
        && close.token == CloseParen
        && !before.is_some_and(|before| matches!(before.token, Name | If | While | Switch | CloseBracket))
        && matches!(
            next.token,
            Name | Path
                | Literal
                | String
                | Receiver
                | Level
                | Game
                | Anim
                | OpenParen
                | OpenBracket
                | Minus
                | Not
                | Tilde
                | Thread
        )
}

//! Scans strings. An insertion hands control back to the main loop, so strings nest without recursion.

use super::scan::Scanner;
use super::{Format, Token};
use crate::source::Span;

const WIDEST: u16 = 10_000;
const MOST_DECIMALS: u8 = 100;

pub(super) struct OpenString {
    /// The index of its `OpenQuote`.
    first_lexeme: usize,
    /// How many braces, and how many other brackets, are open in its current insertion.
    braces: u32,
    brackets: u32,
}

impl Scanner<'_, '_> {
    pub(super) fn open_string(&mut self) {
        self.strings.push(OpenString { first_lexeme: self.lexed.lexemes.len(), braces: 0, brackets: 0 });
        self.push_symbol(Token::OpenQuote);
        self.string_text();
    }

    fn push_symbol(&mut self, token: Token) {
        self.position += 1;
        self.push(token, self.position - 1);
    }

    /// Scans as far as the next insertion, the closing quote or the end of the line.
    fn string_text(&mut self) {
        let start = self.position;
        let mut text = String::new();
        loop {
            text.push_str(self.eat_while(|character| !matches!(character, '"' | '\\' | '{' | '}' | '\n')));
            if self.eat("{{") {
                text.push('{');
            } else if self.eat("}}") || self.eat("}") {
                text.push('}');
            } else if self.eat("\\") {
                text.extend(self.escape());
            } else {
                break;
            }
        }
        if !text.is_empty() {
            self.push(Token::Text(self.lexed.texts.len() as u32), start);
            self.lexed.texts.push(text);
        }
        match self.peek() {
            Some('"') => {
                self.push_symbol(Token::CloseQuote);
                self.strings.pop();
            }
            Some('{') => self.push_symbol(Token::OpenInsertion),
            _ => {}
        }
    }

    fn escape(&mut self) -> Option<char> {
        let start = self.position - 1;
        let letter = self.peek().filter(|letter| *letter != '\n')?;
        self.position += letter.len_utf8();
        let advice = match letter {
            'n' => return Some('\n'),
            't' => return Some('\t'),
            'r' => return Some('\r'),
            '0' => return Some('\0'),
            '\\' | '"' => return Some(letter),
            'u' => match self.code_point() {
                Some(character) => return Some(character),
                None => "give a character's number in hex between braces, as in \\u{1F600}",
            },
            '{' | '}' => "write '{{' or '}}' for a brace",
            '\'' => "a single quote needs no backslash",
            _ => "write '\\\\' for a backslash",
        };
        self.report(start, format!("'{}' is not an escape: {advice}", &self.text[start..self.position]));
        None
    }

    fn code_point(&mut self) -> Option<char> {
        if !self.eat("{") {
            return None;
        }
        let digits = self.eat_while(|digit| digit.is_ascii_hexdigit());
        self.eat("}").then(|| char::from_u32(u32::from_str_radix(digits, 16).ok()?))?
    }

    pub(super) fn count_bracket_in_insertion(&mut self, token: Token) {
        let Some(string) = self.strings.last_mut() else { return };
        match token {
            Token::OpenBrace => string.braces += 1,
            Token::CloseBrace => string.braces = string.braces.saturating_sub(1),
            Token::OpenParen | Token::OpenBracket => string.brackets += 1,
            Token::CloseParen | Token::CloseBracket => string.brackets = string.brackets.saturating_sub(1),
            _ => {}
        }
    }

    pub(super) fn ends_insertion(&self, next: char) -> bool {
        let ends = |string: &OpenString| string.braces == 0 && (next == '}' || (next == ':' && string.brackets == 0));
        self.strings.last().is_some_and(ends)
    }

    pub(super) fn close_insertion(&mut self) {
        let start = self.position;
        if self.eat(":") {
            let written = self.eat_while(|character| !matches!(character, '}' | '"' | '\n'));
            if self.peek() != Some('}') {
                self.eat_while(|character| character != '\n');
                return;
            }
            let token = parse_format(written.trim()).map_or_else(
                |message| {
                    self.report(start, message);
                    Token::Invalid
                },
                Token::Format,
            );
            self.push(token, start);
        }
        self.push_symbol(Token::CloseInsertion);
        if let Some(string) = self.strings.last_mut() {
            string.brackets = 0;
        }
        self.string_text();
    }

    /// At the end of a line, puts one `Invalid` in the place of the strings that are still open.
    pub(super) fn abandon_strings(&mut self) {
        let Some(first) = self.strings.first().map(|string| string.first_lexeme) else { return };
        let lexemes = &mut self.lexed.lexemes;
        let count = |token: Token| lexemes[first..].iter().filter(|lexeme| lexeme.token == token).count();
        let message = if count(Token::OpenInsertion) > count(Token::CloseInsertion) {
            "a '{' in this string is never closed: it needs a '}', or write '{{' for a brace"
        } else {
            "this string is never closed: it needs a '\"' before the end of its line"
        };
        lexemes.truncate(first + 1);
        lexemes[first].token = Token::Invalid;
        lexemes[first].span.end = self.position as u32;
        let span = lexemes[first].span;
        self.mistakes.report_if_first(span, message);
        self.strings.clear();
        self.note_swallowed(span.start as usize);
    }

    pub(super) fn string_in_other_quotes(&mut self, quote: char) {
        let start = self.position;
        let (kind, closers): (&str, &[char]) = match quote {
            '\'' => ("single quotes", &['\'']),
            '`' => ("backticks", &['`']),
            '‘' | '’' => ("curly quotes", &['‘', '’', '\'']),
            _ => ("curly quotes", &['“', '”', '"']),
        };
        self.position += quote.len_utf8();
        self.eat_while(|character| character != '\n' && !closers.contains(&character));
        match self.peek().filter(|closer| *closer != '\n') {
            Some(closer) => self.position += closer.len_utf8(),
            None => self.note_swallowed(start),
        }
        let message = format!("a string takes straight double quotes, as in \"text\", not {kind}");
        self.mistakes.report(Span::new(start, self.position), message);
        self.push(Token::Invalid, start);
    }
}

fn parse_format(written: &str) -> Result<Format, String> {
    let (width, decimals) = written.split_once('.').map_or((written, None), |(width, rest)| (width, Some(rest)));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if written.is_empty() || !is_digits(width) || decimals.is_some_and(|digits| digits.is_empty() || !is_digits(digits))
    {
        return Err(
            "this is not a format: write one like {x:.2}, {n:5}, {n:05} or {x:8.2}, or '{{' for a brace".to_owned()
        );
    }
    let mut format = Format { zeros: width.starts_with('0'), ..Format::default() };
    if !width.is_empty() {
        let width = width.parse().ok().filter(|width| *width <= WIDEST);
        format.width = width.ok_or_else(|| format!("a format's width is at most {WIDEST}"))?;
    }
    if let Some(decimals) = decimals {
        let decimals = decimals.parse().ok().filter(|decimals| *decimals <= MOST_DECIMALS);
        format.decimals = Some(decimals.ok_or_else(|| format!("a format has at most {MOST_DECIMALS} decimals"))?);
    }
    Ok(format)
}

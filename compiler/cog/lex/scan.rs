//! Cuts text into tokens, knowing nothing of their context but whether it is a string.

use super::string::OpenString;
use super::{Hopeless, Lexed, Lexeme, Mistakes, Token};
use crate::source::Span;
use cog_runtime::operator::{Arithmetic, Comparison};

/// Of two symbols that start alike, the longer comes first.
#[rustfmt::skip]
const SYMBOLS: &[(&str, Token)] = {
    use {Arithmetic::*, Comparison::*};
    &[
        ("(", Token::OpenParen), (")", Token::CloseParen), ("[", Token::OpenBracket), ("]", Token::CloseBracket),
        ("{", Token::OpenBrace), ("}", Token::CloseBrace), ("/#", Token::OpenDeveloper), ("#/", Token::CloseDeveloper),
        (",", Token::Comma), (".", Token::Dot), (":", Token::Colon), (";", Token::Semicolon), ("~", Token::Tilde),
        ("?.", Token::OptionalDot), ("?", Token::Question), ("->", Token::Arrow), ("=>", Token::FatArrow),
        ("==", Token::Comparison(Equal)), ("=", Token::Assign),
        ("!=", Token::Comparison(NotEqual)), ("!", Token::Bang),
        ("++", Token::Step(Add)), ("+=", Token::CompoundAssign(Add)), ("+", Token::Arithmetic(Add)),
        ("--", Token::Step(Subtract)), ("-=", Token::CompoundAssign(Subtract)), ("-", Token::Arithmetic(Subtract)),
        ("*=", Token::CompoundAssign(Multiply)), ("*", Token::Arithmetic(Multiply)),
        ("/=", Token::CompoundAssign(Divide)), ("/", Token::Arithmetic(Divide)),
        ("%=", Token::CompoundAssign(Remainder)), ("%", Token::Arithmetic(Remainder)),
        ("&=", Token::CompoundAssign(BitAnd)), ("&", Token::Arithmetic(BitAnd)),
        ("|=", Token::CompoundAssign(BitOr)), ("|", Token::Arithmetic(BitOr)),
        ("^=", Token::CompoundAssign(BitXor)), ("^", Token::Arithmetic(BitXor)),
        ("<<=", Token::CompoundAssign(ShiftLeft)), ("<<", Token::Arithmetic(ShiftLeft)),
        (">>=", Token::CompoundAssign(ShiftRight)), (">>", Token::Arithmetic(ShiftRight)),
        ("<=", Token::Comparison(LessOrEqual)), ("<", Token::Comparison(Less)),
        (">=", Token::Comparison(GreaterOrEqual)), (">", Token::Comparison(Greater)),
    ]
};

/// Other languages' symbols. Each is reported, then read as what it meant, so that checking goes on.
const HABITS: &[(&str, Token, &str)] = &[
    ("&&", Token::And, "Cog spells '&&' as 'and'"),
    ("||", Token::Or, "Cog spells '||' as 'or'"),
    ("===", Token::Comparison(Comparison::Equal), "Cog spells '===' as '==', which never converts"),
    ("!==", Token::Comparison(Comparison::NotEqual), "Cog spells '!==' as '!=', which never converts"),
    ("??", Token::Or, "Cog has no '??': 'a or b' gives b when a is null or false"),
    ("**", Token::Arithmetic(Arithmetic::Multiply), "Cog has no '**': write math.pow(a, b)"),
    ("...", Token::Invalid, "Cog has no '...': join arrays with +, and count with range(start, end)"),
    ("..", Token::Invalid, "Cog has no '..': count with range(start, end), and join text with +"),
];

pub(super) struct Scanner<'a, 'm> {
    pub text: &'a str,
    pub position: usize,
    pub lexed: Lexed,
    pub mistakes: &'m mut Mistakes<'a>,
    /// The strings that the position is inside, outermost first.
    pub strings: Vec<OpenString>,
    pub starts_line: bool,
    /// An unclosed string or comment swallowed brackets that others were meant to pair with.
    pub lost_brackets: bool,
}

/// Also gives `Scanner::lost_brackets`.
pub fn scan(mistakes: &mut Mistakes) -> Result<(Lexed, bool), Hopeless> {
    let source = mistakes.source;
    let mut scanner = Scanner {
        text: &source.text,
        position: 0,
        lexed: Lexed::default(),
        mistakes,
        strings: Vec::new(),
        starts_line: true,
        lost_brackets: false,
    };
    if scanner.text.starts_with("#!") {
        scanner.line_comment();
    }
    while let Some(character) = scanner.peek() {
        scanner.next_token(character)?;
    }
    scanner.abandon_strings();
    Ok((scanner.lexed, scanner.lost_brackets))
}

pub(super) fn continues_name(character: char) -> bool {
    unicode_ident::is_xid_continue(character)
}

impl<'a> Scanner<'a, '_> {
    pub fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        let is_there = self.rest().starts_with(prefix);
        self.position += if is_there { prefix.len() } else { 0 };
        is_there
    }

    pub fn eat_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|character| !wanted(character)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.position)
    }

    pub fn push(&mut self, token: Token, start: usize) {
        let starts_line = std::mem::take(&mut self.starts_line);
        self.lexed.lexemes.push(Lexeme { token, span: self.span_from(start), starts_line });
    }

    pub fn report(&mut self, start: usize, message: impl Into<String>) {
        self.mistakes.report(self.span_from(start), message);
    }

    pub fn note_swallowed(&mut self, start: usize) {
        self.lost_brackets |= self.text[start..self.position].contains(['(', ')', '[', ']', '{', '}', '#']);
    }

    fn next_token(&mut self, first: char) -> Result<(), Hopeless> {
        let start = self.position;
        let second = self.rest()[first.len_utf8()..].chars().next();
        match (first, second) {
            ('\n', _) => {
                self.abandon_strings();
                self.position += 1;
                self.starts_line = true;
            }
            ('\0', _) => {
                let message =
                    "this file is not UTF-8 text: it holds a zero byte, so it is binary or has another encoding";
                return Err(Hopeless { span: Span::new(start, start + 1), message: message.to_owned() });
            }
            _ if first.is_whitespace() => self.position += first.len_utf8(),
            ('/', Some('/')) => self.line_comment(),
            ('/', Some('*')) => self.block_comment(),
            ('"', _) => self.open_string(),
            ('\'' | '`' | '‘' | '’' | '“' | '”' | '„', _) => self.string_in_other_quotes(first),
            ('0'..='9', _) => self.number(),
            ('.', Some('0'..='9')) => self.number(),
            _ if first == '_' || unicode_ident::is_xid_start(first) => {
                let word = self.eat_while(continues_name);
                self.push(Token::keyword(word).unwrap_or(Token::Name), start);
            }
            _ if self.ends_insertion(first) => self.close_insertion(),
            _ => self.symbol(first),
        }
        Ok(())
    }

    fn symbol(&mut self, first: char) {
        let start = self.position;
        if let Some(&(_, token, advice)) = HABITS.iter().find(|habit| self.eat(habit.0)) {
            self.report(start, advice);
            self.push(token, start);
        } else if let Some(&(_, token)) =
            SYMBOLS.iter().find(|symbol| symbol.0.starts_with(first) && self.eat(symbol.0))
        {
            self.count_bracket_in_insertion(token);
            self.push(token, start);
        } else if first == '\\' && !self.strings.is_empty() {
            self.position += 1;
            let message =
                "a '{' in a string starts an inserted value, where '\\' has no meaning: write '{{' for a brace";
            self.mistakes.report_if_first(self.span_from(start), message);
            self.push(Token::Invalid, start);
        } else if first == '#' {
            self.mistakes.report(Span::new(start, start + 1), "a comment starts with '//' in Cog, not with '#'");
            self.line_comment();
        } else {
            self.position += first.len_utf8();
            let shown = match first {
                _ if first.is_ascii_graphic() => format!("'{first}'"),
                _ => format!("the character U+{:04X}", u32::from(first)),
            };
            self.mistakes.report_if_first(self.span_from(start), format!("{shown} has no meaning outside a string"));
            self.push(Token::Invalid, start);
        }
    }

    fn line_comment(&mut self) {
        let start = self.position;
        self.eat_while(|character| character != '\n');
        self.lexed.comments.push(self.span_from(start));
    }

    fn block_comment(&mut self) {
        let start = self.position;
        self.position += 2;
        loop {
            self.eat_while(|character| character != '*' && character != '\n');
            match self.peek() {
                _ if self.eat("*/") => break,
                // The string around the comment ends on its line, and is the mistake to report.
                Some('\n') | None if !self.strings.is_empty() => break,
                Some(character) => {
                    self.starts_line |= character == '\n';
                    self.position += 1;
                }
                None => {
                    self.mistakes.report(Span::new(start, start + 2), "this comment is never closed: it needs a '*/'");
                    self.note_swallowed(start);
                    break;
                }
            }
        }
        self.lexed.comments.push(self.span_from(start));
    }
}

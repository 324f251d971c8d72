//! The tokens, and the classes of them that decide where a statement ends.

use crate::source::Span;
use cog_runtime::operator::{Arithmetic, Comparison};

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub token: Token,
    /// Empty for a token that the text only implies.
    pub span: Span,
    /// A line end lies between it and the token before.
    pub starts_line: bool,
}

impl Lexeme {
    pub fn implied(token: Token, offset: u32) -> Lexeme {
        Lexeme { token, span: Span { start: offset, end: offset }, starts_line: false }
    }
}

/// What follows the colon in `{x:08.2}`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Format {
    pub width: u16,
    pub decimals: Option<u8>,
    pub zeros: bool,
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    Name,
    Int(i64),
    Float(f64),
    /// The whole of `q0shell.print!`.
    Command,

    // A string is its two quotes, with texts and insertions between them.
    OpenQuote, CloseQuote, OpenInsertion, CloseInsertion,
    /// An index into `Lexed::texts`.
    Text(u32),
    Format(Format),

    And, Async, Await, Break, Breakpoint, Case, Catch, Class, Const, Continue, Else, False, Finally, Fn, For, If, In,
    Is, Not, Null, Or, Return, SelfValue, Switch, Thread, Throw, True, Try, Var, While,
    // Keywords only in their own places.
    As, Behavior, Default, Enum, Import, Use, With,

    OpenParen, CloseParen, OpenBracket, CloseBracket, OpenBrace, CloseBrace, OpenDeveloper, CloseDeveloper,
    /// The `(` of `(a, b) => ...`.
    OpenParameters,
    /// The `{` of a `switch`.
    OpenCases,
    /// The braces of a map or an enum, which hold a list and no statements.
    OpenList, CloseList,

    Arithmetic(Arithmetic),
    Comparison(Comparison),
    CompoundAssign(Arithmetic),
    Assign, Tilde, Comma, Colon, Dot, OptionalDot, Question, Arrow, FatArrow,

    /// The end of a statement.
    End,
    /// A `;` that is inside brackets, and so ends nothing.
    Semicolon,
    Bang,
    /// `++` or `--`, which Cog does not have.
    Step(Arithmetic),
    /// Stands for a mistake that has been reported.
    Invalid,
}

impl Token {
    pub fn keyword(word: &str) -> Option<Token> {
        Some(match word {
            "and" => Token::And,
            "async" => Token::Async,
            "await" => Token::Await,
            "break" => Token::Break,
            "breakpoint" => Token::Breakpoint,
            "case" => Token::Case,
            "catch" => Token::Catch,
            "class" => Token::Class,
            "const" => Token::Const,
            "continue" => Token::Continue,
            "else" => Token::Else,
            "false" => Token::False,
            "finally" => Token::Finally,
            "fn" => Token::Fn,
            "for" => Token::For,
            "if" => Token::If,
            "in" => Token::In,
            "is" => Token::Is,
            "not" => Token::Not,
            "null" => Token::Null,
            "or" => Token::Or,
            "return" => Token::Return,
            "self" => Token::SelfValue,
            "switch" => Token::Switch,
            "thread" => Token::Thread,
            "throw" => Token::Throw,
            "true" => Token::True,
            "try" => Token::Try,
            "var" => Token::Var,
            "while" => Token::While,
            _ => return None,
        })
    }

    /// Whether an operator, rather than a value, would come next.
    pub fn ends_value(self) -> bool {
        use Token::*;
        matches!(self, Name | Int(_) | Float(_) | True | False | Null | SelfValue | Question | Step(_) | Invalid)
            || matches!(self, CloseQuote | CloseParen | CloseBracket | CloseBrace | CloseList)
    }

    /// Whether this is the first token of a name or a literal.
    pub fn starts_operand(self) -> bool {
        use Token::*;
        matches!(self, Name | Int(_) | Float(_) | True | False | Null | SelfValue | OpenQuote)
    }

    /// Whether a statement goes on past a line end that follows this.
    pub fn continues_onto_next_line(self) -> bool {
        use Token::*;
        matches!(self, Arithmetic(_) | Comparison(_) | And | Or | Is | Comma | Assign | CompoundAssign(_) | FatArrow)
    }

    /// Whether a line that starts with this belongs to the statement above.
    pub fn continues_previous_line(self) -> bool {
        use Token::*;
        matches!(self, Dot | OptionalDot | And | Or | Else | Catch | Finally)
    }
}

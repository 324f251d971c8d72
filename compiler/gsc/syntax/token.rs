//! GSC's tokens, and how the fixed ones are spelled.

use cog_runtime::builtins::gsc::GscDialect;
use cog_runtime::guess::slips;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Name,
    Path,
    /// A number, a localized string, `true`, `false` or `undefined`.
    Literal,
    String,
    /// `(int)` and its kin, in CoD1.
    Cast,
    /// `+=` and its kin.
    Compound,
    /// `prof_begin` or `prof_end`.
    Prof,
    /// What the games' lexer knows and no script may use: `?`, `$` and `breakon`.
    Reserved,
    Anim,
    Break,
    Breakpoint,
    Case,
    Continue,
    Default,
    Do,
    Else,
    EndOn,
    For,
    Game,
    If,
    Level,
    Notify,
    Return,
    Receiver,
    Switch,
    Thread,
    Wait,
    WaitTill,
    WaitTillFrameEnd,
    WaitTillMatch,
    While,
    Include,
    UsingAnimTree,
    AnimTree,
    OpenDeveloper,
    CloseDeveloper,
    Size,
    OpenPointer,
    OpenBrace,
    CloseBrace,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    Comma,
    Dot,
    Colon,
    DoubleColon,
    Semicolon,
    Assign,
    Increment,
    Decrement,
    Or,
    And,
    Bar,
    Caret,
    Ampersand,
    Equal,
    NotEqual,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    ShiftLeft,
    ShiftRight,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Not,
    Tilde,
}

pub fn keyword(word: &str, dialect: GscDialect) -> Option<Token> {
    let is_later = dialect != GscDialect::Cod1;
    Some(match word {
        "anim" => Token::Anim,
        "break" => Token::Break,
        "case" => Token::Case,
        "continue" => Token::Continue,
        "default" => Token::Default,
        "do" => Token::Do,
        "else" => Token::Else,
        "endon" => Token::EndOn,
        "for" => Token::For,
        "game" => Token::Game,
        "if" => Token::If,
        "level" => Token::Level,
        "notify" => Token::Notify,
        "return" => Token::Return,
        "self" => Token::Receiver,
        "switch" => Token::Switch,
        "thread" => Token::Thread,
        "wait" => Token::Wait,
        "waittill" => Token::WaitTill,
        "waittillmatch" => Token::WaitTillMatch,
        "while" => Token::While,
        "true" | "false" | "undefined" => Token::Literal,
        "breakpoint" if is_later => Token::Breakpoint,
        "waittillframeend" if is_later => Token::WaitTillFrameEnd,
        "prof_begin" | "prof_end" if is_later => Token::Prof,
        "breakon" if is_later => Token::Reserved,
        _ => return None,
    })
}

/// The keyword of a statement that this name is, but for its case or one slip.
pub fn meant_keyword(name: &str) -> Option<&'static str> {
    // Too many real names are a slip away from these.
    let short = ["if", "for", "case", "else", "wait"].into_iter().find(|keyword| name.eq_ignore_ascii_case(keyword));
    let long = "break continue default endon notify return switch thread waittill waittillframeend waittillmatch while";
    let is_near = |keyword: &&str| name.len().abs_diff(keyword.len()) <= 1 && slips(name, keyword) <= 1;
    short.or_else(|| long.split(' ').find(is_near)).filter(|keyword| *keyword != name)
}

/// The longest that the text starts with, and its length.
pub fn punctuation(text: &[u8]) -> Option<(Token, usize)> {
    Some(match text {
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (Token::Compound, 3),
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..] => (Token::Compound, 2),
        [b'/', b'#', ..] => (Token::OpenDeveloper, 2),
        [b'#', b'/', ..] => (Token::CloseDeveloper, 2),
        [b':', b':', ..] => (Token::DoubleColon, 2),
        [b'+', b'+', ..] => (Token::Increment, 2),
        [b'-', b'-', ..] => (Token::Decrement, 2),
        [b'|', b'|', ..] => (Token::Or, 2),
        [b'&', b'&', ..] => (Token::And, 2),
        [b'=', b'=', ..] => (Token::Equal, 2),
        [b'!', b'=', ..] => (Token::NotEqual, 2),
        [b'<', b'=', ..] => (Token::LessOrEqual, 2),
        [b'>', b'=', ..] => (Token::GreaterOrEqual, 2),
        [b'<', b'<', ..] => (Token::ShiftLeft, 2),
        [b'>', b'>', ..] => (Token::ShiftRight, 2),
        [b'{', ..] => (Token::OpenBrace, 1),
        [b'}', ..] => (Token::CloseBrace, 1),
        [b'(', ..] => (Token::OpenParen, 1),
        [b')', ..] => (Token::CloseParen, 1),
        [b'[', ..] => (Token::OpenBracket, 1),
        [b']', ..] => (Token::CloseBracket, 1),
        [b',', ..] => (Token::Comma, 1),
        [b'.', ..] => (Token::Dot, 1),
        [b':', ..] => (Token::Colon, 1),
        [b';', ..] => (Token::Semicolon, 1),
        [b'=', ..] => (Token::Assign, 1),
        [b'|', ..] => (Token::Bar, 1),
        [b'^', ..] => (Token::Caret, 1),
        [b'&', ..] => (Token::Ampersand, 1),
        [b'<', ..] => (Token::Less, 1),
        [b'>', ..] => (Token::Greater, 1),
        [b'+', ..] => (Token::Plus, 1),
        [b'-', ..] => (Token::Minus, 1),
        [b'*', ..] => (Token::Star, 1),
        [b'/', ..] => (Token::Slash, 1),
        [b'%', ..] => (Token::Percent, 1),
        [b'!', ..] => (Token::Not, 1),
        [b'~', ..] => (Token::Tilde, 1),
        [b'?' | b'$', ..] => (Token::Reserved, 1),
        _ => return None,
    })
}

//! The tokens of one line.
//!
//! Only `true`, `false`, `null`, `and`, `or` and `not` are reserved. A line's first word decides its
//! kind, and the other keywords are such only in their own places, so `range = 3` is an assignment.

use super::DEEPEST;
use crate::source::Span;
use cog_runtime::operator::{Arithmetic, Comparison};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Name,
    Dotted,
    /// With its `!`.
    Command,
    Number(f64),
    Text(String),
    Bool(bool),
    Equality(Comparison),
    Ordering(Comparison),
    Product(Arithmetic),
    /// A keyword or a sign, as the grammar spells it.
    Fixed(&'static str),
}

/// With its start and its end in the file.
pub type Lexeme = (usize, Token, usize);

pub struct Mistake {
    pub span: Span,
    pub message: String,
}

pub fn mistake<T>(start: usize, end: usize, message: impl Into<String>) -> Result<T, Mistake> {
    Err(Mistake { span: Span::new(start, end), message: message.into() })
}

const STARTERS: &[&str] =
    &["import", "listen", "xlisten", "pb", "pr", "if", "else", "while", "for", "break", "continue", "return"];

/// Longer ones first.
#[rustfmt::skip]
const SIGNS: &[(&str, Token)] = &[
    ("==", Token::Equality(Comparison::Equal)), ("!=", Token::Equality(Comparison::NotEqual)),
    ("<=", Token::Ordering(Comparison::LessOrEqual)), (">=", Token::Ordering(Comparison::GreaterOrEqual)),
    ("<", Token::Ordering(Comparison::Less)), (">", Token::Ordering(Comparison::Greater)),
    ("*", Token::Product(Arithmetic::Multiply)), ("/", Token::Product(Arithmetic::Divide)),
    ("%", Token::Product(Arithmetic::Remainder)),
    ("&&", Token::Fixed("and")), ("||", Token::Fixed("or")), ("!", Token::Fixed("not")),
    ("+", Token::Fixed("+")), ("-", Token::Fixed("-")), ("^", Token::Fixed("^")), ("=", Token::Fixed("=")),
    (",", Token::Fixed(",")), ("(", Token::Fixed("(")), (")", Token::Fixed(")")),
    ("{", Token::Fixed("{")), ("}", Token::Fixed("}")),
];

/// What other languages write, and what to write instead.
const HABITS: &[(&[&str], &str)] = &[
    (&["//", "/*"], "a comment starts with '#'"),
    (&[";"], "q0lang has no ';': write one statement to a line"),
    (&["+=", "-=", "*=", "/=", "%=", "++"], "q0lang has no such operator: write the assignment out, as in 'n = n + 1'"),
    (&["**"], "a power is written with '^'"),
    (&["[", "]"], "q0lang has no arrays"),
    (&["“", "”", "‘", "’"], "a string takes straight quotes"),
];

fn starts_name(character: char) -> bool {
    character.is_ascii_alphabetic() || character == '_'
}

fn length_of_word(text: &str) -> usize {
    text.find(|next: char| !next.is_ascii_alphanumeric() && !matches!(next, '_' | '.')).unwrap_or(text.len())
}

/// `start` is where the line starts in its file. After a mistake, `lexemes` has those before it.
pub fn lex(line: &str, start: usize, lexemes: &mut Vec<Lexeme>) -> Result<(), Mistake> {
    let mut rest = line.trim_start();
    while let Some(first) = rest.chars().next().filter(|first| *first != '#') {
        let at = start + line.len() - rest.len();
        let (token, length) = match first {
            '"' | '\'' => string(rest, at)?,
            '0'..='9' => number(rest, at)?,
            _ if starts_name(first) => word(rest, at, lexemes)?,
            _ => sign(rest, at, first)?,
        };
        lexemes.push((at, token, at + length));
        rest = rest[length..].trim_start();
    }
    Ok(())
}

fn string(rest: &str, at: usize) -> Result<(Token, usize), Mistake> {
    let (quote, mut text, mut characters) = (rest.as_bytes()[0] as char, String::new(), rest.char_indices().skip(1));
    while let Some((offset, character)) = characters.next() {
        match character {
            _ if character == quote => return Ok((Token::Text(text), offset + 1)),
            '\\' => text.extend(characters.next().map(|(_, escaped)| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            })),
            _ => text.push(character),
        }
    }
    mistake(at, at + rest.len(), format!("this string has no closing {quote} on its line"))
}

fn number(rest: &str, at: usize) -> Result<(Token, usize), Mistake> {
    let written = &rest[..length_of_word(rest)];
    match written.parse() {
        Ok(number) if !written.contains(starts_name) => Ok((Token::Number(number), written.len())),
        _ => mistake(at, at + written.len(), "a number is digits with at most one '.': no exponent, hex or '_'"),
    }
}

fn word(rest: &str, at: usize, before: &[Lexeme]) -> Result<(Token, usize), Mistake> {
    let (word, after) = rest.split_at(length_of_word(rest));
    let (end, is_blank) = (at + word.len(), |next: char| next.is_whitespace() || next == '#');
    if !word.split('.').all(|part| part.starts_with(starts_name)) {
        return mistake(at, end, "a name must follow each '.'");
    }
    let keyword = match before {
        [] => STARTERS.iter().copied().find(|starter| *starter == word),
        [(_, Token::Fixed("}"), _)] => Some("else"),
        [(_, Token::Fixed("pb" | "pr"), _)] => Some("func"),
        [(_, Token::Fixed("for"), _), _] => Some("in"),
        [_, _, (_, Token::Fixed("in"), _)] => Some("range"),
        _ => None,
    };
    let token = match (word, keyword.filter(|keyword| *keyword == word)) {
        (_, Some(keyword)) if before.is_empty() && keyword != "else" && after.starts_with(|next| !is_blank(next)) => {
            return mistake(at, end, format!("put a blank after '{keyword}': a line's first word decides its kind"));
        }
        (_, Some(keyword)) => Token::Fixed(keyword),
        _ if let Some(arguments) = after.strip_prefix('!').filter(|after| !after.starts_with('='))
            && word != "not" =>
        {
            return match word {
                "and" | "or" => Ok((Token::Fixed(if word == "or" { "or" } else { "and" }), word.len())),
                _ if !before.is_empty() => mistake(at, end + 1, "a command has no value, so it must start its line"),
                _ if arguments.starts_with(|next| !is_blank(next)) => {
                    mistake(at, end + 1, "put a blank after the '!', and no brackets round a command's arguments")
                }
                _ => Ok((if word == "do" { Token::Fixed("do!") } else { Token::Command }, word.len() + 1)),
            };
        }
        ("true" | "false", _) => Token::Bool(word == "true"),
        _ if let Some(reserved) = ["null", "and", "or", "not"].into_iter().find(|it| *it == word) => {
            Token::Fixed(reserved)
        }
        _ if word.contains('.') => Token::Dotted,
        _ => Token::Name,
    };
    Ok((token, word.len()))
}

fn sign(rest: &str, at: usize, first: char) -> Result<(Token, usize), Mistake> {
    for (habits, advice) in HABITS {
        if let Some(habit) = habits.iter().find(|habit| rest.starts_with(**habit)) {
            return mistake(at, at + habit.len(), *advice);
        }
    }
    let end = at + first.len_utf8();
    match SIGNS.iter().find(|(sign, _)| rest.starts_with(sign)) {
        Some((sign, token)) => Ok((token.clone(), sign.len())),
        None if first == '.' && rest[1..].starts_with(|next: char| next.is_ascii_digit()) => {
            mistake(at, end, "a number begins with a digit, as in 0.5")
        }
        None if first.is_alphabetic() => mistake(at, end, format!("{first:?} cannot be in a name: names are ASCII")),
        None => mistake(at, end, format!("{first:?} has no meaning in q0lang")),
    }
}

/// A bracket, a prefix operator and a `^` are each a level, on top of the `blocks` around the line.
pub fn check_nesting(lexemes: &[Lexeme], blocks: usize) -> Result<(), Mistake> {
    // For each open bracket: the depth just inside it, and the depth that its powers had reached.
    let (mut brackets, mut floor, mut powers, mut depth) = (Vec::new(), blocks, blocks, blocks);
    let mut follows_operand = false;
    for (start, token, end) in lexemes {
        match token {
            Token::Fixed("(") => {
                brackets.push((floor, powers));
                depth += 1;
                (floor, powers) = (depth, depth);
            }
            Token::Fixed(")") => (floor, powers) = brackets.pop().unwrap_or((floor, powers)),
            Token::Fixed("^") => (powers, depth) = (powers + 1, powers + 1),
            Token::Fixed("not") => depth += 1,
            Token::Fixed("-") if !follows_operand => depth += 1,
            Token::Fixed("{") => depth = blocks + 1,
            _ if follows_operand => (powers, depth) = (floor, floor),
            _ => {}
        }
        if depth > DEEPEST {
            return mistake(*start, *end, format!("this is nested too deeply: the limit is {DEEPEST} levels"));
        }
        follows_operand = matches!(
            token,
            Token::Name
                | Token::Dotted
                | Token::Number(_)
                | Token::Text(_)
                | Token::Bool(_)
                | Token::Fixed("null" | ")")
        );
    }
    Ok(())
}

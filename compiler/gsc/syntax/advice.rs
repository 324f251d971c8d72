//! Turns the parser's complaint into what the author probably did wrong.

use super::builder::Builder;
use super::token::{Token, meant_keyword};
use lalrpop_util::ParseError;
use std::convert::Infallible;
use std::ops::Range;

const CLOSERS: [&str; 6] = [";", ")", "]", ":", "(", "{"];
/// In tokens. A bracket that stays open for longer is not going to be closed.
const LONGEST_HEADER: usize = 64;

pub fn explain(builder: &mut Builder, error: &ParseError<usize, Token, Infallible>) {
    let (at, message, help) = match error {
        ParseError::UnrecognizedToken { token: (at, ..), expected } => {
            let (at, message, help) = unexpected(builder, *at, expected);
            (at, format!("bad syntax: {message}"), help)
        }
        _ => unfinished(builder),
    };
    let report = builder.reports.error(builder.lexemes[at].span, message);
    report.help = help.map(str::to_owned);
}

fn unfinished(builder: &Builder) -> (usize, String, Option<&'static str>) {
    let mut open = Vec::new();
    for (at, lexeme) in builder.lexemes.iter().enumerate() {
        match lexeme.token {
            Token::OpenBrace => open.push(at),
            Token::CloseBrace => _ = open.pop(),
            _ => {}
        }
    }
    match open.last() {
        Some(at) => (*at, "unexpected end of file found: this '{' has no matching '}'".to_owned(), None),
        None => (builder.lexemes.len() - 1, "unexpected end of file found after this".to_owned(), None),
    }
}

fn ends_an_operand(token: Token) -> bool {
    use Token::*;
    matches!(
        token,
        Name | Literal
            | String
            | CloseParen
            | CloseBracket
            | Size
            | Receiver
            | Level
            | Game
            | Anim
            | Increment
            | Decrement
            | Break
            | Continue
            | WaitTillFrameEnd
    )
}

/// Where the statement that holds this token starts, as far as the tokens before it show.
fn statement_start(builder: &Builder, at: usize) -> usize {
    use Token::*;
    let is_boundary =
        |token| matches!(token, Semicolon | Colon | OpenBrace | CloseBrace | OpenDeveloper | CloseDeveloper | Else);
    builder.lexemes[..at].iter().rposition(|lexeme| is_boundary(lexeme.token)).map_or(0, |before| before + 1)
}

/// The tokens from a mistake to the end of the brackets that it is in. A loop's have a `;` that parsing would go on after.
pub fn spoiled_by(builder: &Builder, at: usize) -> Range<usize> {
    let mut depth = 0;
    for (index, lexeme) in builder.lexemes.iter().enumerate().skip(statement_start(builder, at)) {
        match lexeme.token {
            _ if index >= at && depth <= 0 => return at..index,
            Token::OpenParen => depth += 1,
            Token::CloseParen => depth -= 1,
            Token::OpenBrace | Token::CloseBrace => break,
            Token::Semicolon if index > at + LONGEST_HEADER => break,
            _ => {}
        }
    }
    at..at
}

/// A name that starts the statement or comes just before the mistake, and the keyword that it was meant to be.
fn misspelt_keyword(builder: &Builder, at: usize) -> Option<(usize, &'static str)> {
    use Token::*;
    [statement_start(builder, at), at.checked_sub(1)?].into_iter().find_map(|index| {
        let [name, next] = builder.lexemes.get(index..index + 2).filter(|_| index < at)? else { return None };
        let is_variable = matches!(next.token, Assign | Compound | Increment | Decrement | Dot | OpenBracket | Size);
        let keyword = match builder.text(index) {
            _ if name.token != Name || is_variable => None,
            "foreach" => Some("foreach"),
            name => meant_keyword(name),
        };
        Some((index, keyword?))
    })
}

/// Gives the token to point at, the message and any help.
fn unexpected(builder: &Builder, at: usize, expected: &[String]) -> (usize, String, Option<&'static str>) {
    let expects = |terminal: &str| expected.iter().any(|other| other.trim_matches('"') == terminal);
    let token = |index: usize| builder.lexemes.get(index).map(|lexeme| lexeme.token);
    let line = |index: usize| builder.source.line_of(builder.lexemes[index].span.start);
    let follows_a_line =
        |index: usize| index > 0 && line(index) > line(index - 1) && token(index - 1).is_some_and(ends_an_operand);
    let (found, before, earlier) = (builder.text(at), token(at.wrapping_sub(1)), token(at.wrapping_sub(2)));
    let is_keyword =
        builder.lexemes[at].token != Token::Name && found.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let is_outside = expects("#include");
    let says = |message: &str, help: Option<&'static str>| (at, message.to_owned(), help);
    let missing_semicolon = |after: usize| (after, "a ';' is missing after this".to_owned(), None);
    match builder.lexemes[at].token {
        _ if let Some((at, keyword)) = misspelt_keyword(builder, at).filter(|_| !is_outside) => match keyword {
            "foreach" => {
                (at, "'foreach' came with later games".to_owned(), Some("write for (i = 0; i < list.size; i++)"))
            }
            _ => (at, format!("'{}' is no keyword, did you mean '{keyword}'?", builder.text(at)), None),
        },
        _ if follows_a_line(at) && expects(";") => missing_semicolon(at - 1),
        // The name that starts the next line was taken for a method.
        _ if before == Some(Token::Name) && follows_a_line(at - 1) && expects("(") && !expects("=") && at > 2 => {
            missing_semicolon(at - 2)
        }
        Token::Reserved if found == "?" => says("there is no '?:'", Some("use 'if' and 'else'")),
        Token::Reserved => (at, format!("'{found}' belongs to the game's debugger"), None),
        Token::CloseBrace if is_outside => says("this '}' has no matching '{'", None),
        Token::Semicolon if is_outside => says("a ';' cannot stand outside a function", None),
        _ if is_outside || at == 1 && !expects("name") => {
            says("only functions, #include and #using_animtree can stand outside a function", None)
        }
        Token::OpenDeveloper | Token::CloseDeveloper | Token::CloseBrace
            if expects("#/") != (found == "#/") && expects("if") =>
        {
            says(if found == "#/" { "#/ has no matching /#" } else { "/# has no matching #/ before this" }, None)
        }
        Token::WaitTill | Token::WaitTillMatch | Token::Notify | Token::EndOn if expects("if") => {
            (at, format!("'{found}' needs an object before it"), Some("write 'self' or 'level' first"))
        }
        Token::Else if expects("if") => says("this 'else' has no 'if'", None),
        _ if is_keyword && expects("name") && !expects("(") => {
            (at, format!("'{found}' is a keyword, so it cannot be a name"), None)
        }
        Token::Assign | Token::Compound
            if let Some(keyword @ (Token::Wait | Token::Thread | Token::Default | Token::Case)) = before =>
        {
            (at - 1, format!("'{}' is a keyword, so it cannot be a name", format!("{keyword:?}").to_lowercase()), None)
        }
        Token::OpenParen if earlier == Some(Token::Dot) => {
            says("a field cannot be called", Some("call a pointer as [[object.field]](), or a method as object name()"))
        }
        Token::OpenParen if before == Some(Token::WaitTillFrameEnd) => {
            says("'waittillframeend' takes no brackets", None)
        }
        Token::Increment | Token::Decrement => {
            (at, format!("'{found}' is a statement of its own, and follows its variable"), None)
        }
        Token::Assign if expects(")") && expects("==") => {
            says("an assignment is not an expression", Some("to compare, write '=='"))
        }
        Token::Assign if expects(",") => says("a parameter cannot have a default", None),
        Token::Comma if expects("]") => says("the only array literal is '[]'", Some("assign the elements one by one")),
        Token::CloseParen if before == Some(Token::Comma) => (at - 1, "a list cannot end in a ','".to_owned(), None),
        _ if before == Some(Token::OpenBracket) && expects("]") && !expects("name") => {
            says("the only array literal is '[]'", Some("assign the elements one by one"))
        }
        _ if before == Some(Token::Name) && earlier.is_some_and(ends_an_operand) && !expects("=") && expects("(") => {
            (at - 1, format!("expected an operator, a ',' or a ';' before '{}'", builder.text(at - 1)), None)
        }
        _ => {
            let wanted = match CLOSERS.into_iter().find(|closer| expects(closer)) {
                _ if expects("if") => "a statement".to_owned(),
                _ if expects("literal") => "a value".to_owned(),
                Some(closer) => format!("'{closer}'"),
                None if expects("name") => "a name".to_owned(),
                None if expects("string") => "a string".to_owned(),
                None => format!("'{}'", expected.first().map_or("", |only| only.trim_matches('"'))),
            };
            (at, format!("expected {wanted}, found '{found}'"), None)
        }
    }
}

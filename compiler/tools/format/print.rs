//! Spaces and indents pieces whose line ends have been decided.

use super::INDENT;
use super::pieces::{Comma, Holds, Piece};
use crate::cog::lex::Token;
use cog_runtime::operator::Arithmetic;
use std::ops::Range;

pub struct Printed {
    pub text: String,
    /// Where each piece stands on its line, with its comma, in characters.
    pub columns: Vec<Range<usize>>,
}

struct Level {
    holds: Holds,
    /// The indentation of the lines inside it. Its closer has one step less.
    indent: usize,
    /// The indentation of the lines that began the headers which still lack their block.
    headers: Vec<usize>,
}

pub fn print(pieces: &[Piece]) -> Printed {
    let mut printed = Printed { text: String::new(), columns: Vec::with_capacity(pieces.len()) };
    let mut levels = vec![Level { holds: Holds::Statements, indent: 0, headers: Vec::new() }];
    let (mut indent, mut column) = (0, 0);
    // The last token, whether that is a sign, and whether the next starts an item of a list.
    let (mut previous, mut is_after_sign, mut starts_item) = (Token::End, false, false);
    let (mut is_after_opener, mut next_token) = (true, 0);
    for (index, piece) in pieces.iter().enumerate() {
        let find_token = |from: usize| (from..pieces.len()).find(|at| !pieces[*at].is_comment());
        if next_token <= index {
            next_token = find_token(index + 1).unwrap_or(pieces.len());
        }
        let level = levels.last_mut().expect("the file's level is never closed");
        let gap = if index == 0 {
            0
        } else if piece.line_ends > 0 {
            let is_blank = piece.line_ends > 1 && !is_after_opener && !piece.is_closer();
            printed.text.push_str(if is_blank { "\n\n" } else { "\n" });
            let token = if piece.is_comment() { pieces.get(next_token) } else { Some(piece) };
            let is_continued = token.is_some_and(|token| match level.holds {
                _ if token.is_closer() || token.opens_body() || token.goes_on_from_block() => false,
                Holds::Statements => !token.starts_statement,
                Holds::List => !starts_item,
                Holds::Value => false,
            });
            (indent, column) = (level.indent + usize::from(is_continued) - usize::from(piece.is_closer()), 0);
            is_after_opener = false;
            indent * INDENT
        } else {
            spaces(&pieces[index - 1], piece, previous, is_after_sign)
        };
        printed.text.extend(std::iter::repeat_n(' ', gap));
        printed.text.push_str(piece.text);
        let separator = separator(pieces, index, next_token);
        printed.text.push_str(separator);
        let start = column + gap;
        column = start + piece.text.chars().count() + separator.len();
        printed.columns.push(start..column);

        if let Some(token) = piece.token {
            use Token::*;
            if token == If && previous == Else {
                level.headers.pop();
            }
            if matches!(token, Fn | If | Else | While | For | Class | Behavior | Try | Catch | Finally)
                || matches!(token, Switch | Case | Default)
            {
                level.headers.push(indent);
            }
            if let Some((holds, _)) = piece.opens {
                let header = level.headers.pop_if(|_| piece.opens_body() && previous != FatArrow);
                levels.push(Level { holds, indent: header.unwrap_or(indent) + 1, headers: Vec::new() });
            } else if piece.is_closer() {
                levels.pop();
            }
            let follows_value = previous.ends_value() && !piece.starts_statement && !starts_item;
            is_after_sign = token == Tilde || token == Arithmetic(self::Arithmetic::Subtract) && !follows_value;
            (previous, is_after_opener, starts_item) = (token, piece.opens.is_some(), piece.opens.is_some());
        }
        starts_item |= piece.comma == Comma::Yes;
    }
    printed.text.push_str(if pieces.is_empty() { "" } else { "\n" });
    printed
}

/// The `,` or `;` after a piece. `next` is the next token's index.
fn separator(pieces: &[Piece], index: usize, next: usize) -> &'static str {
    let (piece, Some(token)) = (&pieces[index], pieces.get(next)) else { return "" };
    let shares_line = || pieces[index + 1..=next].iter().all(|piece| piece.line_ends == 0);
    let needs_end = || {
        token.starts_statement
            && !matches!(token.token, Some(Token::Case | Token::Default | Token::OpenDeveloper))
            && piece.token.is_some_and(|token| token != Token::CloseDeveloper)
            && piece.opens.is_none()
    };
    match piece.comma {
        Comma::Yes => ",",
        Comma::Trailing if !shares_line() => ",",
        Comma::No if needs_end() && shares_line() => ";",
        _ => "",
    }
}

/// Between two pieces on one line. `previous` is the last token, which is `left` unless that is a comment.
fn spaces(left: &Piece, right: &Piece, previous: Token, is_after_sign: bool) -> usize {
    use Token::*;
    let is_tight = match (left.token, right.token) {
        _ if right.is_line_comment() => return 2,
        _ if left.comma == self::Comma::Yes || right.starts_statement => false,
        (Some(OpenList), Some(CloseList)) | (Some(OpenParen | OpenParameters | OpenBracket), _) => true,
        (_, Some(CloseParen | CloseBracket | Colon | Question)) => true,
        (None, _) | (_, None) => false,
        // `--` is another token.
        _ if is_after_sign => left.text != "-" || right.text != "-",
        (Some(Dot | OptionalDot), _) | (_, Some(Dot | OptionalDot)) => true,
        (_, Some(OpenParen | OpenBracket)) => previous.ends_value(),
        _ => false,
    };
    usize::from(!is_tight)
}

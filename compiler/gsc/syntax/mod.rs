//! Parses a source by the grammar in `grammar/gsc.lalrpop`.
//!
//! Each function is parsed by itself, so that a brace too few spoils only that one. Inside it, a
//! statement with a mistake becomes `Broken`, and parsing goes on after the next `;` or block.

mod advice;
mod builder;
mod lex;
mod token;
pub mod tree;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/gsc.rs"
);

use super::Reports;
use crate::source::Source;
use builder::Builder;
use cog_runtime::builtins::gsc::GscDialect;
use lex::Lexeme;
use token::Token;
pub use token::meant_keyword;
use tree::{Item, Statement, StatementKind};

const DEEPEST: u16 = 256;

fn too_deep() -> String {
    format!("this is nested too deeply: the limit is {DEEPEST} levels")
}

/// Gives none if nothing can be said about what the file defines.
pub fn parse(source: &Source, is_utf8: bool, dialect: GscDialect, reports: &mut Reports) -> Option<Vec<Item>> {
    let all = lex::lex(&source.text, dialect, reports)?;
    let mut starts: Vec<usize> = (0..all.len()).filter(|at| *at == 0 || starts_a_function(&all, *at, source)).collect();
    starts.push(all.len());
    let (mut items, parser) = (Vec::new(), grammar::ItemsParser::new());
    for lexemes in starts.windows(2).map(|pair| &all[pair[0]..pair[1]]) {
        let mut builder =
            Builder { source, is_utf8, lexemes, reports, is_too_deep: false, depth_of_choice: 0, spoiled: 0..0 };
        let tokens = lexemes.iter().enumerate().map(|(index, lexeme)| (index, lexeme.token, index + 1));
        let reported = builder.reports.count();
        match parser.parse(&mut builder, tokens) {
            _ if builder.is_too_deep => return None,
            Ok(parsed) => items.extend(parsed),
            Err(error) => {
                if builder.reports.count() == reported {
                    advice::explain(&mut builder, &error);
                }
                if !starts_a_function(lexemes, 0, source) {
                    return None;
                }
                // Its callers are not to blame, and the brackets around it still count.
                let body = Statement { kind: StatementKind::Broken, span: lexemes[0].span, depth: 0 };
                items.push(Item::Function(builder.name(0), Vec::new(), vec![body]));
                let after = lexemes.rsplit(|lexeme| lexeme.token == Token::CloseBrace).next().unwrap_or_default();
                items.extend(after.iter().filter_map(|lexeme| match lexeme.token {
                    Token::OpenDeveloper => Some(Item::OpenDeveloper(lexeme.span)),
                    Token::CloseDeveloper => Some(Item::CloseDeveloper(lexeme.span)),
                    _ => None,
                }));
            }
        }
    }
    Some(items)
}

/// No statement has the form `name(a, b) {`. One that starts its line further in is more likely a misspelt `if`.
fn starts_a_function(lexemes: &[Lexeme], at: usize, source: &Source) -> bool {
    let [Lexeme { token: Token::Name, span }, Lexeme { token: Token::OpenParen, .. }, rest @ ..] = &lexemes[at..]
    else {
        return false;
    };
    let mut after =
        rest.iter().map(|lexeme| lexeme.token).skip_while(|token| matches!(token, Token::Name | Token::Comma));
    (after.next(), after.next()) == (Some(Token::CloseParen), Some(Token::OpenBrace))
        && (at == 0 || source.text[..span.start as usize].ends_with('\n'))
}

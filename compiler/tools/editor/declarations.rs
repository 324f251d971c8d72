//! Finds what a file declares, and where each local can be named.
//!
//! This reads tokens, since the parser drops a statement that has a mistake, and that is the one
//! being typed. A test holds it to what the checker finds in whole scripts.

use super::File;
use crate::cog::lex::Token;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Declares {
    Variable,
    Constant,
    Parameter,
    Function,
    Class,
    Behavior,
    Enum,
    EnumMember,
}

pub struct Declaration {
    /// Its name.
    pub token: usize,
    pub kind: Declares,
    /// The name of its class, behavior or enum.
    pub container: Option<usize>,
    /// For a local, the tokens that can name it.
    pub scope: Option<RangeInclusive<usize>>,
}

pub fn find(file: &File) -> Vec<Declaration> {
    let names = (0..file.lexemes.len()).filter(|index| file.token(*index) == Token::Name);
    names.filter_map(|name| declared_by_keyword(file, name).or_else(|| declared_in_header(file, name))).collect()
}

fn declared_by_keyword(file: &File, token: usize) -> Option<Declaration> {
    let kind = match file.before(token) {
        Token::Var => Declares::Variable,
        Token::Const => Declares::Constant,
        Token::Fn => Declares::Function,
        Token::Class => Declares::Class,
        Token::Behavior => Declares::Behavior,
        Token::Enum => Declares::Enum,
        _ => return None,
    };
    // A developer block is no scope.
    let mut brackets = std::iter::successors(file.parent(token), |opener| file.parent(*opener));
    let block = brackets.find(|opener| file.token(*opener) != Token::OpenDeveloper);
    let container = block.and_then(|block| file.class_of_body(block));
    let scope = block.filter(|_| container.is_none()).map(|block| {
        let start = if kind == Declares::Function { token } else { file.statement_end(token) + 1 };
        start..=file.closer(block)
    });
    Some(Declaration { token, kind, container, scope })
}

fn declared_in_header(file: &File, token: usize) -> Option<Declaration> {
    let local = |kind, start, end| Some(Declaration { token, kind, container: None, scope: Some(start..=end) });
    let next_block = |from: usize| file.onward(from).find(|index| file.token(*index) == Token::OpenBrace);
    let is_second_of_for = file.before(token) == Token::Comma && file.token(token.wrapping_sub(3)) == Token::For;
    match file.before(token) {
        Token::Dot | Token::OptionalDot => return None,
        _ if file.token(token + 1) == Token::FatArrow => {
            return local(Declares::Parameter, token + 1, file.item_end(token));
        }
        before if before == Token::For || is_second_of_for => {
            let body = file.onward(token).filter(|index| file.token(*index) == Token::OpenBrace).last()?;
            return local(Declares::Variable, body, file.closer(body));
        }
        Token::Catch => return next_block(token).and_then(|body| local(Declares::Variable, body, file.closer(body))),
        _ => {}
    }
    let opener = file.parent(token).filter(|opener| opener + 1 == token || file.before(token) == Token::Comma)?;
    let keyword = file.token(opener.wrapping_sub(2));
    match file.token(opener) {
        Token::OpenParameters => local(Declares::Parameter, file.item_end(token), file.item_end(opener)),
        Token::OpenParen if keyword == Token::Fn && file.before(opener) == Token::Name => {
            let end = next_block(opener).map_or_else(|| file.closer(opener), |body| file.closer(body));
            local(Declares::Parameter, file.item_end(token), end)
        }
        Token::OpenParen if file.before(opener) == Token::Catch => {
            next_block(opener).and_then(|body| local(Declares::Variable, body, file.closer(body)))
        }
        Token::OpenList if keyword == Token::Enum => {
            Some(Declaration { token, kind: Declares::EnumMember, container: Some(opener - 1), scope: None })
        }
        _ => None,
    }
}

//! The call that a cursor is in.

use super::file::is_closer;
use super::values::Holder;
use super::{Analysis, Description, Place, Symbol};
use crate::cog::lex::Token;

impl Analysis {
    /// What may be being called, and how many arguments come before the cursor.
    pub fn signatures(&self, offset: u32) -> Option<(Vec<Description>, usize)> {
        let (callee, argument) = self.call_around(offset)?;
        let describe = |symbol: Symbol| match self.namespace(symbol) {
            Some(Holder::Container(class)) => {
                let init = self.init_of(class).map(|init| self.describe(init, false));
                let (parameters, doc) =
                    init.map_or_else(Default::default, |init| (init.parameters.unwrap_or_default(), init.doc));
                let code = format!("{}({})", self.text(callee), parameters.join(", "));
                let class = self.describe(symbol, false);
                let doc = if doc.is_empty() { class.doc.clone() } else { doc };
                Description { code, parameters: Some(parameters), doc, ..class }
            }
            _ => self.describe(symbol, false),
        };
        let found = self.meaning(callee).symbols.into_iter().map(describe);
        Some((found.filter(|callable| callable.parameters.is_some()).collect(), argument))
    }

    fn call_around(&self, offset: u32) -> Option<(Place, usize)> {
        let file = self.file(Self::ENTRY);
        // A parenthesis that is never closed is an `Invalid`, and a line end after it ends the statement.
        let (mut index, mut commas) = (file.index_at(offset), 0);
        loop {
            index = index.checked_sub(1)?;
            match (file.token(index), file.text(index)) {
                (Token::Command, _) => return Some((Place { source: Self::ENTRY, token: index }, commas)),
                (Token::Comma, _) => commas += 1,
                (token, _) if is_closer(token) => index = file.parent(index)?,
                (Token::End, _) if file.text(index.wrapping_sub(1)) == "(" => {}
                (Token::End | Token::OpenBrace | Token::OpenCases | Token::OpenDeveloper, _) => return None,
                (Token::OpenParen | Token::Invalid, "(") if file.before(index) == Token::Name => {
                    let is_call = file.before(index - 1) != Token::Fn;
                    return is_call.then_some((Place { source: Self::ENTRY, token: index - 1 }, commas));
                }
                (Token::Text(_), _) => {}
                (_, "(" | "[" | "{") => commas = 0,
                _ => {}
            }
        }
    }
}

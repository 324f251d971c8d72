//! What the grammar's actions call. Positions here count tokens, not bytes.

use super::advice::{self, SyntaxError};
use super::tree::*;
use crate::cog::lex::{Lexed, Mistakes, Token};
use crate::source::Span;
use lalrpop_util::{ErrorRecovery, ParseError};
use std::convert::Infallible;
use std::rc::Rc;

pub type Recovery = ErrorRecovery<usize, Token, Infallible>;

pub struct Builder<'a, 'm> {
    lexed: &'m Lexed,
    mistakes: &'m mut Mistakes<'a>,
    pub spawned_scripts: Vec<Rc<str>>,
    /// The lines after a `case 1:` are all part of that one mistake.
    is_after_broken_case: bool,
}

impl<'a, 'm> Builder<'a, 'm> {
    pub fn new(lexed: &'m Lexed, mistakes: &'m mut Mistakes<'a>) -> Self {
        Builder { lexed, mistakes, spawned_scripts: Vec::new(), is_after_broken_case: false }
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        self.lexed.lexemes[start].span.to(self.lexed.lexemes[end.max(start + 1) - 1].span)
    }

    pub fn name(&self, position: usize) -> Name {
        let span = self.lexed.lexemes[position].span;
        Name { text: self.mistakes.source.slice(span).trim_end_matches('!').into(), span }
    }

    pub fn text(&self, index: u32) -> Rc<str> {
        self.lexed.texts[index as usize].as_str().into()
    }

    pub fn chain(&mut self, head: Expression, links: Vec<Link>) -> ExpressionKind {
        if let (ExpressionKind::Name(library), [member, call, ..]) = (&head.kind, &links[..])
            && let (LinkKind::Member { name, .. }, LinkKind::Call(arguments)) = (&member.kind, &call.kind)
            && (&*library.text, &*name.text) == ("Scene", "spawn")
        {
            self.spawned_scripts.extend(spawned_script(arguments).map(|(script, _)| script.clone()));
        }
        ExpressionKind::Chain(Box::new(head), links)
    }

    pub fn broken_statement(&mut self, start: usize, recovery: Recovery) -> StatementKind {
        self.report(start, recovery);
        let declared = advice::declared_name(&self.lexed.lexemes[start..], self.mistakes.source);
        StatementKind::Broken { declares: declared.map(|offset| self.name(start + offset)) }
    }

    pub fn broken_case(&mut self, start: usize, recovery: Recovery) {
        if !std::mem::replace(&mut self.is_after_broken_case, true) {
            self.report(start, recovery);
        }
    }

    pub fn end_cases(&mut self) {
        self.is_after_broken_case = false;
    }

    fn report(&mut self, start: usize, recovery: Recovery) {
        // Every statement has an `End`, so it is always a token that the parser stops at.
        if let ParseError::UnrecognizedToken { token: (position, found, _), expected } = recovery.error
            && found != Token::Invalid
        {
            let lexemes = &self.lexed.lexemes[start.min(position)..];
            let error = SyntaxError {
                source: self.mistakes.source,
                lexemes,
                position: position.saturating_sub(start),
                expected,
            };
            let (span, message) = error.explain();
            self.mistakes.report_if_first(span, message);
        }
    }
}

pub fn string(pieces: Vec<Piece>) -> ExpressionKind {
    match &pieces[..] {
        [] => ExpressionKind::Text("".into()),
        [Piece::Text(text)] => ExpressionKind::Text(text.clone()),
        _ => ExpressionKind::Interpolation(pieces),
    }
}

pub fn lambda(parameters: Vec<Parameter>, body: Body) -> ExpressionKind {
    ExpressionKind::Lambda(Box::new(Function { parameters, body }))
}

pub fn prepend<T>(first: T, mut rest: Vec<T>) -> Vec<T> {
    rest.insert(0, first);
    rest
}

pub fn append<T>(mut list: Vec<T>, last: impl IntoIterator<Item = T>) -> Vec<T> {
    list.extend(last);
    list
}

//! What the grammar's actions call. Its locations are positions in the list of tokens.

use super::lex::Lexeme;
use super::token::Token;
use super::tree::*;
use super::{DEEPEST, advice};
use crate::gsc::Reports;
use crate::ir::Arithmetic;
use crate::source::{Source, Span};
use cog_runtime::builtins::gsc::operators::STRING_LIMIT;
use cog_runtime::builtins::gsc::text;
use lalrpop_util::{ErrorRecovery, ParseError};
use std::collections::VecDeque;
use std::convert::Infallible;
use std::ops::Range;

pub struct Builder<'a, 'b> {
    pub source: &'a Source,
    /// The source was read as UTF-8, so a character of it may be several bytes of a string.
    pub is_utf8: bool,
    pub lexemes: &'a [Lexeme],
    pub reports: &'a mut Reports<'b>,
    pub is_too_deep: bool,
    /// That of the `if` that was built last.
    pub depth_of_choice: u16,
    /// The tokens that the last mistake has made meaningless.
    pub spoiled: Range<usize>,
}

impl<'a> Builder<'a, '_> {
    pub fn span(&self, start: usize, end: usize) -> Span {
        self.lexemes[start].span.to(self.lexemes[end.max(start + 1) - 1].span)
    }

    pub fn text(&self, at: usize) -> &'a str {
        self.source.slice(self.lexemes[at].span)
    }

    pub fn name(&self, at: usize) -> Name {
        Name { text: self.text(at).to_ascii_lowercase().into(), span: self.lexemes[at].span }
    }

    pub fn string(&mut self, at: usize) -> String {
        let mut characters = self.text(at).trim_start_matches('&').chars().skip(1);
        let mut string = String::new();
        while let Some(character) = characters.next().filter(|character| *character != '"') {
            string.push(match (character == '\\').then(|| characters.next()).flatten() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                escaped => escaped.unwrap_or(character),
            });
        }
        if self.is_utf8 && !string.is_ascii() {
            string = text::from_bytes(string.as_bytes());
        }
        if string.contains('\0') {
            self.reports.error(self.lexemes[at].span, "bad syntax: a string cannot hold a zero byte");
        } else if string.len() >= STRING_LIMIT && string.chars().count() >= STRING_LIMIT {
            self.reports
                .error(self.lexemes[at].span, format!("max string length exceeded ({} bytes)", STRING_LIMIT - 1));
        }
        string
    }

    pub fn literal(&mut self, at: usize) -> ExpressionKind {
        ExpressionKind::Literal(match self.text(at) {
            "true" => Literal::Int(1),
            "false" => Literal::Int(0),
            "undefined" => Literal::Undefined,
            text if text.starts_with('&') => return ExpressionKind::Localized(self.string(at)),
            text if text.starts_with('"') => Literal::Text(self.string(at).into()),
            digits if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                if !digits.parse::<u32>().is_ok_and(|int| int <= 1 << 31) {
                    self.reports.warning(self.lexemes[at].span, "this is too large for an int of 32 bits, so it wraps");
                }
                Literal::Int(text::leading_int(digits))
            }
            float => Literal::Float(float.parse().unwrap_or(0.0)),
        })
    }

    pub fn compound(&self, at: usize) -> Arithmetic {
        let symbol = self.text(at).trim_end_matches('=');
        Arithmetic::ALL.into_iter().find(|op| op.symbol() == symbol).unwrap_or(Arithmetic::Add)
    }

    pub fn cast(&self, at: usize) -> Prefix {
        let casts = [("int", Prefix::ToInt), ("float", Prefix::ToFloat), ("bool", Prefix::ToBool)];
        casts.into_iter().find(|cast| self.text(at).contains(cast.0)).map_or(Prefix::ToString, |cast| cast.1)
    }

    /// Gives whether something of this depth may stay.
    fn admits(&mut self, depth: u16, span: Span) -> bool {
        if depth > DEEPEST && !std::mem::replace(&mut self.is_too_deep, true) {
            self.reports.error(span, super::too_deep());
        }
        depth <= DEEPEST
    }

    fn limited(&mut self, expression: Expression) -> Expression {
        match self.admits(expression.depth, expression.span) {
            true => expression,
            false => Expression { kind: ExpressionKind::Broken, span: expression.span, depth: 0 },
        }
    }

    fn measured(&mut self, kind: ExpressionKind, span: Span) -> Expression {
        let (expression, mut depth) = (Expression { kind, span, depth: 0 }, 0);
        expression.for_each_part(|part| depth = depth.max(part.depth + 1));
        self.limited(Expression { depth, ..expression })
    }

    pub fn expression(&mut self, kind: ExpressionKind, start: usize, end: usize) -> Expression {
        self.measured(kind, self.span(start, end))
    }

    pub fn prefixed(&mut self, op: Prefix, operand: Expression, start: usize, end: usize) -> Expression {
        let kind = match (op, operand.as_literal()) {
            (Prefix::Negate, Some(Literal::Int(int))) => ExpressionKind::Literal(Literal::Int(int.wrapping_neg())),
            (Prefix::Negate, Some(Literal::Float(float))) => ExpressionKind::Literal(Literal::Float(-float)),
            _ => ExpressionKind::Prefixed(op, Box::new(operand)),
        };
        self.expression(kind, start, end)
    }

    pub fn vector(&self, first: Expression, mut rest: Vec<Expression>) -> ExpressionKind {
        rest.insert(0, first);
        ExpressionKind::Vector(rest)
    }

    pub fn binary(&mut self, mut left: Expression, op: Operator, at: usize, right: Expression) -> Expression {
        let (span, depth) = (left.span.to(right.span), right.depth + 1);
        let step = Step { op, span: self.lexemes[at].span, right };
        let ExpressionKind::Chain(_, steps) = &mut left.kind else {
            return self.measured(ExpressionKind::Chain(Box::new(left), vec![step]), span);
        };
        steps.push(step);
        self.limited(Expression { span, depth: depth.max(left.depth), ..left })
    }

    pub fn logic(&mut self, op: Logic, mut left: Expression, right: Expression) -> Expression {
        let (span, depth) = (left.span.to(right.span), right.depth + 1);
        match &mut left.kind {
            ExpressionKind::Logic(own, all) if *own == op => all.push(right),
            _ => return self.measured(ExpressionKind::Logic(op, vec![left, right]), span),
        }
        self.limited(Expression { span, depth: depth.max(left.depth), ..left })
    }

    pub fn statement(&mut self, kind: StatementKind, start: usize, end: usize) -> Statement {
        let kind = if self.spoiled.contains(&start) { StatementKind::Broken } else { kind };
        let (statement, mut depth) = (Statement { kind, span: self.span(start, end), depth: 0 }, 0);
        match &statement.kind {
            // Measuring a whole chain again for each `else if` would be quadratic.
            StatementKind::If(..) => depth = self.depth_of_choice,
            _ => statement.for_each_statement(|inner| depth = depth.max(inner.depth + 1)),
        }
        match self.admits(depth, statement.span) {
            true => Statement { depth, ..statement },
            false => Statement { kind: StatementKind::Broken, span: statement.span, depth: 0 },
        }
    }

    pub fn choice(&mut self, condition: Expression, then: Statement, last: Option<Statement>) -> StatementKind {
        let as_body = |body: &Statement| body.depth + u16::from(!matches!(body.kind, StatementKind::Block(_)));
        let (depth, mut choices, last) = match last {
            Some(Statement { kind: StatementKind::If(choices, last), depth, .. }) => (depth, choices, last),
            last => (last.as_ref().map_or(0, as_body), VecDeque::new(), last.map(Statement::into_block)),
        };
        self.depth_of_choice = depth.max(as_body(&then));
        choices.push_front((condition, then.into_block()));
        StatementKind::If(choices, last)
    }

    pub fn recover(&mut self, recovery: ErrorRecovery<usize, Token, Infallible>) -> StatementKind {
        if let ParseError::UnrecognizedToken { token: (at, ..), .. } = recovery.error {
            if self.spoiled.contains(&at) {
                return StatementKind::Broken;
            }
            self.spoiled = advice::spoiled_by(self, at);
        }
        advice::explain(self, &recovery.error);
        StatementKind::Broken
    }
}

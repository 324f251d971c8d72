//! Expressions, as values, as conditions and as statements.

use super::Checker;
use super::constants::negated;
use super::functions::SELF;
use super::statements::Wanted;
use super::tree::*;
use crate::cog::syntax::tree::{self as syntax, ExpressionKind as Syntax};
use crate::source::Span;
use cog_runtime::image::Constant;
use cog_runtime::operator::{Arithmetic, Comparison, Unary};
use cog_runtime::tag::{Tag, Tags};

impl Checker<'_> {
    /// An expression that has no effects.
    pub(super) fn plain(&self, kind: ExpressionKind, span: Span) -> Expression {
        Expression { kind, line: self.line(span), assigns_locals: false, has_effects: false }
    }

    /// Takes the place of an expression with a mistake. Nothing is known about its value.
    pub(super) fn stand_in(&self, span: Span) -> Expression {
        self.plain(Self::UNKNOWN, span)
    }

    pub(super) const UNKNOWN: ExpressionKind = ExpressionKind::BuiltinConstant(Constant::Unset);

    /// Makes an expression of what `check` gives, marked with the effects that it met.
    pub(super) fn marked(&mut self, span: Span, check: impl FnOnce(&mut Self) -> ExpressionKind) -> Expression {
        let (local_stores, effects) = (self.frame().local_stores, self.frame().effects);
        let kind = check(self);
        let (assigns_locals, has_effects) = (self.frame().local_stores > local_stores, self.frame().effects > effects);
        Expression { kind, line: self.line(span), assigns_locals, has_effects }
    }

    pub(super) fn expression(&mut self, written: &syntax::Expression) -> Expression {
        let written = written.without_parentheses();
        self.marked(written.span, |checker| checker.expression_kind(written))
    }

    pub(super) fn expressions(&mut self, written: &[syntax::Expression]) -> Vec<Expression> {
        written.iter().map(|written| self.expression(written)).collect()
    }

    fn boxed(&mut self, written: &syntax::Expression) -> Box<Expression> {
        Box::new(self.expression(written))
    }

    fn expression_kind(&mut self, written: &syntax::Expression) -> ExpressionKind {
        let scalar = |constant| ExpressionKind::Literal(Literal::Scalar(constant));
        match &written.kind {
            Syntax::Null => scalar(Constant::Null),
            Syntax::Bool(value) => scalar(Constant::Bool(*value)),
            Syntax::Int(value) => scalar(Constant::Int(*value)),
            Syntax::Float(value) => scalar(Constant::Float(*value)),
            Syntax::Text(text) => ExpressionKind::Literal(Literal::Text(text.clone())),
            Syntax::Interpolation(pieces) => self.interpolation(pieces, written.span),
            Syntax::Name(_) => self.chain(written, &[]),
            Syntax::Chain(head, links) => self.chain(head, links),
            Syntax::SelfValue => self.self_value(),
            Syntax::Array(items) => ExpressionKind::Array(self.expressions(items)),
            Syntax::Map(entries) => self.map(entries),
            Syntax::Lambda(function) => {
                ExpressionKind::Closure(None, Box::new(self.function(function, written.span, None)))
            }
            Syntax::Parenthesized(inner) => self.expression_kind(inner),
            Syntax::Unary(operator, operand) => self.unary(*operator, operand),
            Syntax::Arithmetic(first, terms) => self.arithmetic(first, terms),
            Syntax::Comparison(operator, sides) => ExpressionKind::Comparison(
                *operator,
                Box::new([self.expression(&sides[0]), self.expression(&sides[1])]),
            ),
            Syntax::Is(value, tested) => ExpressionKind::Is(self.boxed(value), self.resolve_type(tested)),
            Syntax::Logic(logic, operands) => ExpressionKind::Logic(*logic, self.expressions(operands)),
            Syntax::Launch(launch, call) => self.launch(*launch, call),
            Syntax::Await(thread) => {
                self.refuse_waiting_in_developer_block("await", written.span);
                self.note_call(true);
                ExpressionKind::Await(self.boxed(thread))
            }
            Syntax::If { branches, otherwise } => {
                if otherwise.is_none() {
                    self.error(
                        Span { end: written.span.start + 2, ..written.span },
                        "an 'if' that is used as a value needs an 'else'",
                    );
                }
                self.if_expression(branches, otherwise.as_deref(), Wanted::Value)
            }
            Syntax::Switch(subject, cases) => self.switch(subject, cases, Wanted::Value),
        }
    }

    fn self_value(&mut self) -> ExpressionKind {
        let Some(receiver) = self.scopes.find(SELF) else {
            self.note_use_of_state();
            return ExpressionKind::GameObject;
        };
        self.frames[receiver.frame].mentions_self |= self.is_live();
        ExpressionKind::Local(self.reach(receiver))
    }

    fn interpolation(&mut self, pieces: &[syntax::Piece], span: Span) -> ExpressionKind {
        let check = |piece: &syntax::Piece| match piece {
            syntax::Piece::Text(text) => (self.plain(ExpressionKind::Literal(Literal::Text(text.clone())), span), None),
            syntax::Piece::Insertion(value, format) => (self.expression(value), *format),
        };
        ExpressionKind::Interpolation(pieces.iter().map(check).collect())
    }

    fn map(&mut self, entries: &[(syntax::Expression, syntax::Expression)]) -> ExpressionKind {
        let check = |(key, value): &(syntax::Expression, syntax::Expression)| {
            // `[null]` is left to fail when it runs, as any computed key does.
            let before = self.text(Span { start: 0, end: key.span.start });
            if matches!(key.kind, Syntax::Null) && !before.trim_end().ends_with('[') {
                self.error(key.span, "null cannot be the key of a map").help("for the word, write \"null\" in quotes");
            }
            (self.expression(key), self.expression(value))
        };
        ExpressionKind::Map(entries.iter().map(check).collect())
    }

    fn unary(&mut self, operator: Unary, operand: &syntax::Expression) -> ExpressionKind {
        let operand = self.boxed(operand);
        if let (Unary::Negate, ExpressionKind::Literal(Literal::Scalar(number))) = (operator, &operand.kind)
            && let Some(negative) = negated(*number)
        {
            return ExpressionKind::Literal(Literal::Scalar(negative));
        }
        ExpressionKind::Unary(operator, operand)
    }

    fn arithmetic(&mut self, first: &syntax::Expression, terms: &[syntax::Term]) -> ExpressionKind {
        let first = self.boxed(first);
        let check = |term: &syntax::Term| Term {
            operator: term.operator,
            line: self.line(term.operator_span),
            operand: self.expression(&term.operand),
        };
        ExpressionKind::Arithmetic(first, terms.iter().map(check).collect())
    }

    fn launch(&mut self, launch: Launch, call: &syntax::Expression) -> ExpressionKind {
        if !ends_in_call(call) {
            let keyword = if launch == Launch::Thread { "thread" } else { "async" };
            self.error(call.span, format!("'{keyword}' must be followed by a call, as in '{keyword} patrol(guard)'"));
        }
        ExpressionKind::Launch(launch, self.boxed(call))
    }

    fn if_expression(
        &mut self,
        branches: &[(syntax::Expression, syntax::Block)],
        otherwise: Option<&[syntax::Statement]>,
        wanted: Wanted,
    ) -> ExpressionKind {
        let branches =
            branches.iter().map(|(condition, body)| (self.condition(condition), self.block(body, wanted))).collect();
        ExpressionKind::If { branches, otherwise: otherwise.map(|body| self.block(body, wanted)) }
    }

    fn switch(&mut self, subject: &syntax::Expression, written: &[syntax::Case], wanted: Wanted) -> ExpressionKind {
        let subject = self.boxed(subject);
        let (mut cases, mut default) = (Vec::new(), None);
        for case in written {
            let (values, body) = (self.expressions(&case.values), self.block(&case.body, wanted));
            if !values.is_empty() {
                cases.push((values, body));
            } else if default.replace(body).is_some() {
                self.error(case.keyword_span, "a 'switch' can have only one 'default'");
            }
        }
        ExpressionKind::Switch { subject, cases, default }
    }

    /// The expression that ends a block whose value is wanted. An `if` without an `else` is a statement here, and gives null.
    pub(super) fn value_of_block(&mut self, written: &syntax::Expression) -> Expression {
        match written.kind {
            Syntax::If { otherwise: None, .. } => self.effect(written, Wanted::Effect),
            _ => self.expression(written),
        }
    }

    /// An expression used as a statement.
    pub(super) fn effect(&mut self, written: &syntax::Expression, wanted: Wanted) -> Expression {
        let written = written.without_parentheses();
        self.marked(written.span, |checker| match &written.kind {
            Syntax::If { branches, otherwise } => checker.if_expression(branches, otherwise.as_deref(), wanted),
            Syntax::Switch(subject, cases) => checker.switch(subject, cases, wanted),
            Syntax::Logic(logic, operands) => {
                let (conditions, last) = operands.split_at(operands.len() - 1);
                let mut operands = checker.expressions(conditions);
                operands.push(checker.effect(&last[0], wanted));
                ExpressionKind::Logic(*logic, operands)
            }
            _ => {
                let reports = checker.diagnostics.len();
                let kind = checker.expression_kind(written);
                let acts = ends_in_call(written)
                    || matches!(written.kind, Syntax::Launch(Launch::Thread, _) | Syntax::Await(_));
                if !acts && checker.diagnostics.len() == reports {
                    checker.refuse_dropped_value(written, wanted);
                }
                kind
            }
        })
    }

    fn refuse_dropped_value(&mut self, written: &syntax::Expression, wanted: Wanted) {
        let likely_cause = match &written.kind {
            Syntax::Launch(..) => Some("'async' makes a thread without starting it; 'thread' starts one"),
            Syntax::Comparison(Comparison::Equal, _) => Some("'==' compares; '=' assigns"),
            Syntax::Name(_) | Syntax::Chain(..) => Some("a call needs its parentheses"),
            _ if self.text(written.span).starts_with('-') => {
                Some("to continue a line, put the operator at the end of it")
            }
            _ => None,
        };
        let advice = if wanted == Wanted::LastEffect { "; to give it back, put 'return' before it" } else { "" };
        let error = self.error(written.span, format!("this value is computed and never used{advice}"));
        error.help = likely_cause.map(str::to_owned);
    }

    pub(super) fn condition(&mut self, written: &syntax::Expression) -> Expression {
        let condition = self.expression(written);
        if let Some((kind, comparison)) = self.always_true_part(&condition) {
            self.warning(written.span, format!("{kind} always counts as true: only false and null are false"))
                .help(format!("compare it, as in 'x != {comparison}'"));
        }
        condition
    }

    fn always_true_part(&self, condition: &Expression) -> Option<(&'static str, &'static str)> {
        let tags = match &condition.kind {
            ExpressionKind::Unary(Unary::Not, operand) => return self.always_true_part(operand),
            ExpressionKind::Logic(_, operands) => {
                return operands.iter().find_map(|operand| self.always_true_part(operand));
            }
            ExpressionKind::Interpolation(_) => Tag::Text.into(),
            ExpressionKind::Unary(Unary::BitNot, _) => Tags::NUMBER,
            ExpressionKind::Arithmetic(_, terms)
                if terms
                    .last()
                    .is_some_and(|last| last.operator.is_bitwise() || last.operator == Arithmetic::Remainder) =>
            {
                Tags::NUMBER
            }
            _ => match self.program.constant_value(condition) {
                Some(literal) => literal.tag().into(),
                None => self.program.declared_type_of(condition)?.tags,
            },
        };
        match tags {
            _ if tags.within(Tags::NUMBER) => Some(("a number", "0")),
            _ if tags.within(Tag::Text) => Some(("a string", "\"\"")),
            _ => None,
        }
    }
}

fn ends_in_call(written: &syntax::Expression) -> bool {
    let Syntax::Chain(_, links) = &written.without_parentheses().kind else { return false };
    matches!(links.last(), Some(syntax::Link { kind: syntax::LinkKind::Call(_), .. }))
}

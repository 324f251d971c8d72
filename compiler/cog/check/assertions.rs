//! Under `cogc test`, an `assert` says what it compared.
//!
//! `assert(a == b, message)` becomes ordinary code that keeps both sides, and throws a text made of them.
//! Everything is still evaluated once, and in the same order.

use super::Checker;
use super::names::LocalKind;
use super::tree::*;
use crate::cog::syntax::tree::{self as syntax, ExpressionKind as Syntax, Name};
use crate::source::Span;
use cog_runtime::image::Constant;

impl Checker<'_> {
    pub(super) fn explained_assert(
        &mut self,
        condition: &syntax::Expression,
        message: Option<&syntax::Expression>,
    ) -> ExpressionKind {
        let span = condition.span;
        self.note_call(false);
        self.scopes.open();
        let mut statements = Vec::new();
        let failure = self.failure_of(condition);
        let failure = self.keep("<failure>", failure, span, &mut statements);
        let opening =
            message.map(|message| self.expression(message)).unwrap_or_else(|| self.words("assertion failed", span));
        let opening = self.keep("<message>", opening, span, &mut statements);
        self.scopes.close();
        let text = self.joined(vec![self.read(opening, span), self.words(": ", span), self.read(failure, span)], span);
        let throw = Block {
            statements: vec![Statement { kind: StatementKind::Throw(text), line: self.line(span) }],
            value: None,
        };
        let throws = ExpressionKind::If { branches: vec![(self.read(failure, span), throw)], otherwise: None };
        statements.push(Statement { kind: StatementKind::Discard(self.plain(throws, span)), line: self.line(span) });
        self.block_value(Block { statements, value: None }, span)
    }

    /// Gives null if the condition holds, and else a text that says which part did not.
    fn failure_of(&mut self, condition: &syntax::Expression) -> Expression {
        let (condition, span) = (condition.without_parentheses(), condition.without_parentheses().span);
        self.marked(span, |checker| {
            let mut statements = Vec::new();
            let mut text =
                vec![checker.words(&checker.text(span).lines().map(str::trim).collect::<Vec<_>>().join(" "), span)];
            let holds = match &condition.kind {
                Syntax::Logic(Logic::And, operands) => {
                    return ExpressionKind::Logic(
                        Logic::Or,
                        operands.iter().map(|operand| checker.failure_of(operand)).collect(),
                    );
                }
                Syntax::Comparison(operator, sides) => {
                    checker.scopes.open();
                    let sides = [("<left>", "\n left: ", &sides[0]), ("<right>", "\nright: ", &sides[1])].map(
                        |(name, label, side)| {
                            let value = checker.expression(side);
                            let kept = checker.keep(name, value, span, &mut statements);
                            text.extend([checker.words(label, span), checker.quoted(kept, span)]);
                            checker.read(kept, span)
                        },
                    );
                    checker.scopes.close();
                    checker.plain(ExpressionKind::Comparison(*operator, Box::new(sides)), span)
                }
                _ => checker.expression(condition),
            };
            let otherwise = Some(Block { statements: Vec::new(), value: Some(Box::new(checker.joined(text, span))) });
            let (assigns_locals, has_effects) = (holds.assigns_locals, holds.has_effects);
            let choice =
                checker.plain(ExpressionKind::If { branches: vec![(holds, Block::default())], otherwise }, span);
            checker.block_value(
                Block { statements, value: Some(Box::new(Expression { assigns_locals, has_effects, ..choice })) },
                span,
            )
        })
    }

    fn keep(&mut self, name: &str, value: Expression, span: Span, statements: &mut Vec<Statement>) -> VariableId {
        let id = self.declare_local(&Name { text: name.into(), span }, LocalKind::Constant, None);
        statements.push(Statement { kind: StatementKind::DeclareLocal(id, value), line: self.line(span) });
        id
    }

    fn read(&self, id: VariableId, span: Span) -> Expression {
        self.plain(ExpressionKind::Local(id), span)
    }

    fn words(&self, text: &str, span: Span) -> Expression {
        self.plain(ExpressionKind::Literal(Literal::Text(text.into())), span)
    }

    fn scalar(&self, constant: Constant, span: Span) -> Expression {
        self.plain(ExpressionKind::Literal(Literal::Scalar(constant)), span)
    }

    fn joined(&self, pieces: Vec<Expression>, span: Span) -> Expression {
        self.plain(ExpressionKind::Interpolation(pieces.into_iter().map(|piece| (piece, None)).collect()), span)
    }

    /// `"{[value]}".slice(1, -1)`: a value as it prints inside an array, where a string has its quotes.
    fn quoted(&self, id: VariableId, span: Span) -> Expression {
        let printed = self.joined(vec![self.plain(ExpressionKind::Array(vec![self.read(id, span)]), span)], span);
        let arguments = [1, -1].map(|bound| self.scalar(Constant::Int(bound), span)).into();
        let slice = Link {
            kind: LinkKind::Method { name: "slice".into(), is_optional: false, arguments },
            line: self.line(span),
        };
        self.plain(ExpressionKind::Chain(Box::new(printed), vec![slice]), span)
    }

    /// Only an `if` lets an expression hold a block.
    fn block_value(&self, block: Block, span: Span) -> ExpressionKind {
        let branches = vec![(self.scalar(Constant::Bool(true), span), block)];
        ExpressionKind::If { branches, otherwise: Some(Block::default()) }
    }
}

//! Conditions as jumps, and the expressions that choose: `and`, `or`, `if` and `switch`.

use super::emitter::Label;
use super::functions::Body;
use crate::cog::check::tree::{Block, Expression, ExpressionKind, Logic, TypeKind};
use crate::ir::{Comparison, Constant, Op, Operand, Reg, Tag, Test, Unary};

impl Body<'_, '_> {
    /// Jumps if the truth of the condition is `when`.
    pub(super) fn branch(&mut self, condition: &Expression, when: bool, to: Label) {
        let mark = self.code.mark();
        let op = match &condition.kind {
            ExpressionKind::Unary(Unary::Not, operand) => return self.branch(operand, !when, to),
            ExpressionKind::Logic(logic, operands) => return self.branch_on_logic(*logic, operands, when, to),
            ExpressionKind::Comparison(comparison, sides) => {
                let (left, right) = self.sides(sides);
                self.comparison(*comparison, left, right, when, to)
            }
            ExpressionKind::Is(value, tested) if tested.kind == TypeKind::Plain => {
                Op::Branch { test: Test::Tagged(self.value(value), tested.tags), when, to }
            }
            _ => {
                let value = self.value(condition);
                match self.known_value(value).map(|known| !matches!(known, Constant::Null | Constant::Bool(false))) {
                    Some(truth) if truth == when => Op::Jump { to },
                    Some(_) => return,
                    None => Op::Branch { test: Test::Truthy(value), when, to },
                }
            }
        };
        self.at(condition.line);
        self.code.emit(op);
        self.code.release(mark);
    }

    fn comparison(&self, comparison: Comparison, left: Operand, right: Operand, when: bool, to: Label) -> Op {
        let other_than_null = match (self.known_value(left), self.known_value(right)) {
            (_, Some(Constant::Null)) => Some(left),
            (Some(Constant::Null), _) => Some(right),
            _ => None,
        };
        match other_than_null.filter(|_| comparison.is_equality()) {
            Some(value) => Op::Branch {
                test: Test::Tagged(value, Tag::Null.into()),
                when: when == (comparison == Comparison::Equal),
                to,
            },
            None => Op::Branch { test: Test::Compare(comparison, left, right), when, to },
        }
    }

    fn branch_on_logic(&mut self, logic: Logic, operands: &[Expression], when: bool, to: Label) {
        let Some((last, earlier)) = operands.split_last() else { return };
        let (decisive, past) = (logic == Logic::Or, self.code.new_label());
        for operand in earlier {
            self.branch(operand, decisive, if decisive == when { to } else { past });
        }
        self.branch(last, when, to);
        self.code.place_label(past);
    }

    /// Takes no destination: that could be a local which a later operand reads.
    pub(super) fn logic(&mut self, logic: Logic, operands: &[Expression]) -> Operand {
        let (result, decided) = (self.fresh(&operands[0]), self.code.new_label());
        for operand in &operands[1..] {
            self.code.emit(Op::Branch {
                test: Test::Truthy(Operand::Reg(result)),
                when: logic == Logic::Or,
                to: decided,
            });
            self.value_into(operand, result);
        }
        self.code.place_label(decided);
        Operand::Reg(result)
    }

    /// Evaluates an expression whose value nobody wants.
    pub(super) fn effect(&mut self, expression: &Expression) {
        let mark = self.code.mark();
        match &expression.kind {
            ExpressionKind::If { .. } | ExpressionKind::Switch { .. } => self.choice(expression, None),
            ExpressionKind::Logic(logic, operands) => {
                let Some((last, earlier)) = operands.split_last() else { return };
                let decided = self.code.new_label();
                earlier.iter().for_each(|operand| self.branch(operand, *logic == Logic::Or, decided));
                self.effect(last);
                self.code.place_label(decided);
            }
            _ => drop(self.value(expression)),
        }
        self.code.release(mark);
    }

    /// An `if` or a `switch`.
    pub(super) fn choice(&mut self, expression: &Expression, dst: Option<Reg>) {
        let (mark, end) = (self.code.mark(), self.code.new_label());
        let otherwise = match &expression.kind {
            ExpressionKind::If { branches, otherwise } => {
                for (index, (condition, body)) in branches.iter().enumerate() {
                    let next = self.code.new_label();
                    self.branch(condition, false, next);
                    let is_last = index + 1 == branches.len() && otherwise.is_none() && dst.is_none();
                    self.arm(body, dst, (!is_last).then_some(end), next);
                }
                otherwise
            }
            ExpressionKind::Switch { subject, cases, default } => {
                let is_at_risk = cases.iter().flat_map(|(values, _)| values).any(|value| value.assigns_locals);
                let subject = self.operand(subject, is_at_risk);
                for (values, body) in cases {
                    let next = self.code.new_label();
                    self.unless_one_matches(subject, values, next);
                    self.arm(body, dst, Some(end), next);
                }
                default
            }
            _ => &None,
        };
        self.code.release(mark);
        self.block(otherwise.as_ref().unwrap_or(&Block::default()), dst);
        self.code.place_label(end);
    }

    fn arm(&mut self, body: &Block, dst: Option<Reg>, end: Option<Label>, next: Label) {
        self.block(body, dst);
        if let Some(to) = end {
            self.code.emit(Op::Jump { to });
        }
        self.code.place_label(next);
    }

    fn unless_one_matches(&mut self, subject: Operand, values: &[Expression], to: Label) {
        let (mark, matched) = (self.code.mark(), self.code.new_label());
        for (index, value) in values.iter().enumerate() {
            let (candidate, is_last) = (self.value(value), index + 1 == values.len());
            self.at(value.line);
            self.code.emit(self.comparison(
                Comparison::Equal,
                subject,
                candidate,
                !is_last,
                if is_last { to } else { matched },
            ));
            self.code.release(mark);
        }
        self.code.place_label(matched);
    }
}

//! Conditions. Each test is told which way to go if it fails in a lenient world.

use super::body::Body;
use crate::cog::building::Label;
use crate::gsc::syntax::tree::*;
use crate::ir::{Constant, Op, Operand, Reg, Test};

impl Body<'_, '_> {
    /// The truth of an expression, as a bool. A failure gives `stand_in`, or null without one.
    pub fn answer(&mut self, expression: &Expression, stand_in: Option<bool>) -> Operand {
        let (end, stand_in) =
            ((self.code.mark(), None), self.constant(stand_in.map_or(Constant::Null, Constant::Bool)));
        if let Some([value]) = expression.as_builtin_call("isdefined") {
            let value = self.expression(value, None, true);
            return self.row(end, "is_defined", &[value]);
        }
        if let ExpressionKind::Chain(first, steps) = &expression.kind
            && let Some((Step { op: Operator::Comparison(op), span, right }, before)) = steps.split_last()
        {
            let operands = [self.chain(first, before, None), self.look(right), stand_in];
            self.at(*span);
            return self.row(end, op.symbol(), &operands);
        }
        let value = self.look(expression);
        self.at(expression.span);
        self.row(end, "truth", &[value, stand_in])
    }

    /// Jumps if the truth of the condition is `when`.
    pub fn branch(&mut self, condition: &Expression, (when, to): (bool, Label), stand_in: bool) {
        match &condition.kind {
            ExpressionKind::Literal(literal) if let Some(number) = literal.as_number() => {
                if (number != 0.0) == when {
                    self.code.emit(Op::Jump { to });
                }
            }
            ExpressionKind::Prefixed(Prefix::Not, operand) => self.branch(operand, (!when, to), !stand_in),
            ExpressionKind::Logic(op, operands) if let Some((last, before)) = operands.split_last() => {
                let (deciding, past) = (*op == Logic::Or, self.code.new_label());
                let decided = if deciding == when { to } else { past };
                before.iter().for_each(|operand| self.branch(operand, (deciding, decided), !deciding));
                self.branch(last, (when, to), stand_in);
                self.code.place_label(past);
            }
            _ => {
                let mark = self.code.mark();
                let answer = self.answer(condition, Some(stand_in));
                self.code.emit(Op::Branch { test: Test::Truthy(answer), when, to });
                self.code.release(mark);
            }
        }
    }

    /// `&&` or `||` as a value.
    pub fn logic(&mut self, op: Logic, operands: &[Expression], dst: Option<Reg>) -> Operand {
        let (mark, deciding, done) = (self.code.mark(), op == Logic::Or, self.code.new_label());
        let value = self.int(deciding);
        let result = self.code.temporary(|dst| Op::Move { dst, value });
        if let Some((last, before)) = operands.split_last() {
            before.iter().for_each(|operand| self.branch(operand, (deciding, done), !deciding));
            let start = self.code.mark();
            let answer = self.answer(last, None);
            self.row((start, Some(result)), "flag", &[answer]);
        }
        self.code.place_label(done);
        self.give((mark, dst), Operand::Reg(result))
    }
}

//! Expressions as values, and the order in which operands are read.

use super::functions::Body;
use super::internal;
use crate::cog::check::tree::{Expression, ExpressionKind, Term};
use crate::ir::{Op, Operand, Reg};

impl Body<'_, '_> {
    /// Gives where the value is, which need not be `dst`: a local or a constant is not copied.
    pub(super) fn expression(&mut self, expression: &Expression, dst: Option<Reg>) -> Operand {
        let (mark, line) = (self.code.mark(), expression.line);
        self.at(line);
        match &expression.kind {
            ExpressionKind::Literal(literal) | ExpressionKind::HostConstant(literal) => self.literal(literal),
            ExpressionKind::BuiltinConstant(constant) => self.constant(*constant),
            ExpressionKind::Local(variable) => self.read_local(*variable, dst),
            ExpressionKind::ScriptVariable(item) => match self.checked.named_constant(expression) {
                Some(folded) => self.literal(&folded),
                None => self.read_script_variable(*item, dst),
            },
            ExpressionKind::GameObject => self.read_game_object(dst),
            ExpressionKind::Callable(item) => {
                let (function, context) = (self.output.home(*item, self.unit).function, self.context_of(*item));
                self.code.result(mark, dst, |dst| Op::NewFunction { dst, function, context })
            }
            ExpressionKind::BuiltinFunction(builtin) => {
                let function = self.wrapper(*builtin);
                self.code.result(mark, dst, |dst| Op::NewFunction { dst, function, context: None })
            }
            ExpressionKind::HostFunction(function) => {
                let function = self.host_wrapper(*function);
                self.code.result(mark, dst, |dst| Op::NewFunction { dst, function, context: None })
            }
            ExpressionKind::Interpolation(pieces) => self.interpolation(pieces, line, dst),
            ExpressionKind::Array(items) => self.array(items, line, dst),
            ExpressionKind::Map(entries) => self.map(entries, line, dst),
            ExpressionKind::Closure(name, function) => self.closure(name.as_deref(), function, dst),
            ExpressionKind::Unary(op, operand) => {
                let value = self.value(operand);
                self.result(line, mark, dst, |dst| Op::Unary { dst, op: *op, value })
            }
            ExpressionKind::Arithmetic(first, terms) => self.arithmetic(first, terms, dst),
            ExpressionKind::Comparison(op, sides) => {
                let (left, right) = self.sides(sides);
                self.result(line, mark, dst, |dst| Op::Compare { dst, op: *op, left, right })
            }
            ExpressionKind::Is(value, tested) => {
                let (value, rule) = (self.value(value), self.output.rule(tested, self.unit));
                self.result(line, mark, dst, |dst| Op::Is { dst, value, rule })
            }
            ExpressionKind::Logic(logic, operands) => self.logic(*logic, operands),
            ExpressionKind::Call(..) | ExpressionKind::Chain(..) => self.call_or_chain(expression, None, dst),
            ExpressionKind::Launch(launch, call) => self.call_or_chain(call, Some(*launch), dst),
            ExpressionKind::Await(thread) => {
                let (arguments, builtin) = (vec![self.value(thread)], internal("await"));
                self.result(line, mark, dst, |dst| Op::Builtin { dst, builtin, arguments })
            }
            ExpressionKind::If { .. } | ExpressionKind::Switch { .. } => {
                let dst = dst.unwrap_or_else(|| self.code.allocate());
                self.choice(expression, Some(dst));
                Operand::Reg(dst)
            }
        }
    }

    /// As `Emitter::result`. The operands have moved the place on, so this puts it back.
    pub(super) fn result(&mut self, line: u32, mark: Reg, dst: Option<Reg>, op: impl FnOnce(Reg) -> Op) -> Operand {
        self.at(line);
        self.code.result(mark, dst, op)
    }

    pub(super) fn value(&mut self, expression: &Expression) -> Operand {
        self.expression(expression, None)
    }

    pub(super) fn value_into(&mut self, expression: &Expression, dst: Reg) {
        let mark = self.code.mark();
        let value = self.expression(expression, Some(dst));
        self.code.copy(dst, value);
        self.code.release(mark);
    }

    /// Evaluates into a register that nothing else uses.
    pub(super) fn fresh(&mut self, expression: &Expression) -> Reg {
        let mark = self.code.mark();
        let value = self.value(expression);
        self.settle(value, mark);
        mark
    }

    /// Sees to it that the value of an expression which began at `mark` is in that register.
    pub(super) fn settle(&mut self, value: Operand, mark: Reg) {
        if value != Operand::Reg(mark) {
            self.code.result(mark, None, |dst| Op::Move { dst, value });
        }
    }

    pub(super) fn copied(&mut self, value: Operand) -> Reg {
        self.code.temporary(|dst| Op::Move { dst, value })
    }

    /// A value that is used only after other operands. If one of those may assign a local, it `is_at_risk`.
    pub(super) fn operand(&mut self, expression: &Expression, is_at_risk: bool) -> Operand {
        let mark = self.code.mark();
        let value = self.value(expression);
        self.protect(value, mark, is_at_risk)
    }

    pub(super) fn protect(&mut self, value: Operand, mark: Reg, is_at_risk: bool) -> Operand {
        match value {
            Operand::Reg(local) if is_at_risk && local < mark => Operand::Reg(self.copied(value)),
            _ => value,
        }
    }

    pub(super) fn operands<'e>(&mut self, expressions: impl Iterator<Item = &'e Expression> + Clone) -> Vec<Operand> {
        let mut assigners_left = expressions.clone().filter(|expression| expression.assigns_locals).count();
        let evaluate = |expression: &Expression| {
            assigners_left -= usize::from(expression.assigns_locals);
            self.operand(expression, assigners_left > 0)
        };
        expressions.map(evaluate).collect()
    }

    pub(super) fn sides(&mut self, [left, right]: &[Expression; 2]) -> (Operand, Operand) {
        (self.operand(left, right.assigns_locals), self.value(right))
    }

    fn arithmetic(&mut self, first: &Expression, terms: &[Term], dst: Option<Reg>) -> Operand {
        let mark = self.code.mark();
        let mut left = self.operand(first, terms.first().is_some_and(|term| term.operand.assigns_locals));
        for (index, term) in terms.iter().enumerate() {
            let (right, dst) = (self.value(&term.operand), dst.filter(|_| index + 1 == terms.len()));
            left = self.result(term.line, mark, dst, |dst| Op::Arithmetic { dst, op: term.operator, left, right });
        }
        left
    }
}

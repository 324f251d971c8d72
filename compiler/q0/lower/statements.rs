//! Statements and loops.

use super::super::tree::*;
use super::Body;
use crate::cog::building::Label;
use crate::ir::{Arithmetic, Comparison, Constant, FunctionId, Op, Operand, Reg, Test};
use cog_runtime::declarations::HostKind;
use cog_runtime::q0lang::{function_key, listener_key};

impl<'a> Body<'_, 'a> {
    pub(super) fn block(&mut self, block: &Block<'a>) {
        for statement in block {
            let mark = self.code.mark();
            self.code.place.line = self.output.source.line_of(statement.span.start);
            self.statement(&statement.kind);
            self.code.release(mark);
        }
    }

    fn statement(&mut self, statement: &StatementKind<'a>) {
        let line = self.code.place.line;
        match statement {
            StatementKind::Import(_) | StatementKind::Broken => {}
            StatementKind::Assign(target, value) => {
                let value = if self.takes_a_bool(target) { self.truth(value) } else { self.value(value) };
                self.assign(target, value.operand);
            }
            StatementKind::Call(call) | StatementKind::Command(call) => _ = self.call(call),
            &StatementKind::Listen { event, handler, is_on } => {
                let key = listener_key(handler.text);
                if is_on {
                    let listener = self.output.listener(handler.text, line);
                    self.define(&key, listener);
                }
                let arguments = vec![self.text(event.text), self.text(&key), self.constant(Constant::Bool(is_on))];
                self.q0_builtin(self.code.mark(), "subscribe", arguments);
            }
            StatementKind::Function(function) => {
                let id = self.output.function(function, line);
                self.define(&function_key(function.name.text), id);
            }
            StatementKind::Do(body) => self.block(body),
            StatementKind::If { condition, then, otherwise } => {
                let (not_so, end) = (self.code.new_label(), self.code.new_label());
                self.branch(condition, false, not_so);
                self.block(then);
                if otherwise.is_some() {
                    self.code.emit(Op::Jump { to: end });
                }
                self.code.place_label(not_so);
                otherwise.iter().for_each(|body| self.block(body));
                self.code.place_label(end);
            }
            StatementKind::While(condition, body) => {
                self.repeat(|this, done| this.branch(condition, false, done), body, |_| ())
            }
            StatementKind::For { counter, bounds, body } => self.count(counter, bounds, body),
            StatementKind::Continue | StatementKind::Break => {
                let (next_turn, done) = *self.loops.last().expect("the checker saw a loop");
                self.code
                    .emit(Op::Jump { to: if matches!(statement, StatementKind::Break) { done } else { next_turn } });
            }
            StatementKind::Return(value) => {
                let value = self.value(value.as_ref().unwrap_or(&Expression::Null)).operand;
                self.code.emit(Op::Return { value });
            }
        }
    }

    fn define(&mut self, key: &str, function: FunctionId) {
        let value = self.code.temporary(|dst| Op::NewFunction { dst, function, context: Some(Operand::Reg(Reg(0))) });
        self.set_shared(key, Operand::Reg(value));
    }

    /// So that `self.playing = 0` stops it.
    fn takes_a_bool(&self, target: &Variable) -> bool {
        let (Meaning::Given(Given::Field { name, .. }), host) = (target.meaning, self.output.host) else {
            return false;
        };
        let getter = host.find(HostKind::Getter, Some("Entity"), name);
        getter.is_some_and(|getter| host.functions[getter.index()].result.as_deref() == Some("bool"))
    }

    fn assign(&mut self, target: &Variable, value: Operand) {
        match target.meaning {
            Meaning::Local { index, .. } => self.code.copy(Reg(index + 1), value),
            Meaning::Given(Given::Field { object, name, .. }) => {
                let value = self.for_host(value);
                let (object, name) = (self.entity(object), self.output.interner.text(name));
                self.code.emit(Op::SetField { object, name, value });
            }
            _ => self.set_shared(target.name.text, value),
        }
    }

    /// `begin_turn` leaves for the label when the loop is over.
    fn repeat(
        &mut self,
        begin_turn: impl FnOnce(&mut Self, Label),
        body: &Block<'a>,
        end_turn: impl FnOnce(&mut Self),
    ) {
        let (header, next_turn, done) = (self.code.new_label(), self.code.new_label(), self.code.new_label());
        let (mark, place) = (self.code.mark(), self.code.place);
        self.code.place_label(header);
        self.code.emit(Op::Loop { end: done });
        begin_turn(self, done);
        self.code.release(mark);
        self.loops.push((next_turn, done));
        self.block(body);
        self.loops.pop();
        self.code.place_label(next_turn);
        self.code.place = place;
        end_turn(self);
        self.code.release(mark);
        self.code.emit(Op::Repeat { header });
        self.code.place_label(done);
    }

    /// The loop has a counter of its own, so that assigning the variable does not steer it.
    fn count(&mut self, variable: &Variable, bounds: &[Expression], body: &Block<'a>) {
        let (zero, one) = (&Expression::Number(0.0), &Expression::Number(1.0));
        let written = match bounds {
            [end] => [zero, end, one],
            _ => [&bounds[0], &bounds[1], bounds.get(2).unwrap_or(one)],
        };
        let counter = self.in_own_register(written[0]);
        let [end, step] = [written[1], written[2]].map(|bound| match bound {
            Expression::Number(_) => self.value(bound).operand,
            _ => Operand::Reg(self.in_own_register(bound)),
        });
        for (bound, role) in [(Operand::Reg(counter), "counter"), (end, "end"), (step, "step")] {
            if let Operand::Reg(register) = bound {
                self.code.declare(register, &format!("<{role} {}>", variable.name.text), false);
            }
        }
        let (mark, current, zero) = (self.code.mark(), Operand::Reg(counter), self.constant(Constant::Float(0.0)));
        self.q0_builtin(mark, "range", vec![current, end, step]);
        self.code.release(mark);

        let begin_turn = |this: &mut Self, done| {
            let leave_unless = |this: &mut Self, order| {
                this.code.emit(Op::Branch { test: Test::Compare(order, current, end), when: false, to: done })
            };
            for (sign, order) in [(Comparison::Greater, Comparison::Less), (Comparison::Less, Comparison::Greater)] {
                match written[2] {
                    Expression::Number(step) if (*step > 0.0) != (sign == Comparison::Greater) => {}
                    Expression::Number(_) => leave_unless(this, order),
                    _ => this.when(Test::Compare(sign, step, zero), true, |this| leave_unless(this, order)),
                }
            }
            this.assign(variable, current);
        };
        self.repeat(begin_turn, body, |this| {
            let next =
                this.code.temporary(|dst| Op::Arithmetic { dst, op: Arithmetic::Add, left: current, right: step });
            let is_stuck = Test::Compare(Comparison::Equal, Operand::Reg(next), current);
            this.when(is_stuck, true, |this| this.fail("the step of this range is too small to move its counter"));
            this.code.copy(counter, Operand::Reg(next));
        });
    }
}

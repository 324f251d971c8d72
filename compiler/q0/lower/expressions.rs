//! Values and conditions. An expression leaves its value in a constant, a local, or the first register that was free.

use super::super::tree::*;
use super::Body;
use crate::cog::building::{Label, Literal};
use crate::ir::{Arithmetic, Comparison, Constant, HostId, Op, Operand, Reg, Tag, Tags, Test, Unary};
use cog_runtime::builtins::{self, Owner};
use cog_runtime::q0lang::SELF;

#[derive(Clone, Copy)]
pub struct Value {
    pub operand: Operand,
    /// What the text alone proves, which saves tests.
    pub tags: Tags,
}

impl Value {
    pub fn of(operand: Operand, tags: impl Into<Tags>) -> Value {
        Value { operand, tags: tags.into() }
    }
}

impl Body<'_, '_> {
    pub(super) fn value(&mut self, expression: &Expression) -> Value {
        let mark = self.code.mark();
        match expression {
            Expression::Null => Value::of(self.constant(Constant::Null), Tag::Null),
            Expression::Bool(truth) => Value::of(self.constant(Constant::Bool(*truth)), Tag::Bool),
            Expression::Number(number) => Value::of(self.constant(Constant::Float(*number)), Tag::Float),
            Expression::Text(text) => Value::of(self.text(text), Tag::Text),
            Expression::Variable(variable) => Value::of(self.variable(variable), Tags::ANY),
            Expression::Call(call) => self.call(call),
            Expression::Negate(operand) => {
                let value = self.value(operand).operand;
                Value::of(self.code.result(mark, None, |dst| Op::Unary { dst, op: Unary::Negate, value }), Tag::Float)
            }
            Expression::Power(operands) => {
                let arguments = operands.iter().map(|operand| self.value(operand).operand).collect();
                Value::of(self.q0_builtin(mark, "^", arguments), Tag::Float)
            }
            Expression::Chain(first, rest) if !matches!(rest[0].0, Operator::And | Operator::Or) => {
                self.fold(first, rest)
            }
            Expression::Not(_) | Expression::Chain(..) => self.truth(expression),
        }
    }

    pub(super) fn truth(&mut self, expression: &Expression) -> Value {
        let (dst, end) = (self.code.allocate(), self.code.new_label());
        let [no, yes] = [false, true].map(|truth| self.constant(Constant::Bool(truth)));
        self.code.copy(dst, no);
        self.branch(expression, false, end);
        self.code.copy(dst, yes);
        self.code.place_label(end);
        Value::of(Operand::Reg(dst), Tag::Bool)
    }

    pub(super) fn in_own_register(&mut self, expression: &Expression) -> Reg {
        let (mark, value) = (self.code.mark(), self.value(expression).operand);
        if value != Operand::Reg(mark) {
            self.code.result(mark, None, |dst| Op::Move { dst, value });
        }
        mark
    }

    fn fold(&mut self, first: &Expression, rest: &[(Operator, Expression)]) -> Value {
        let (mark, first) = (self.code.mark(), self.value(first));
        rest.iter().fold(first, |so_far, (operator, operand)| {
            let next = self.value(operand);
            let (left, right) = (so_far.operand, next.operand);
            match *operator {
                Operator::Arithmetic(Arithmetic::Add) => self.add(mark, so_far, next),
                Operator::Arithmetic(op) => {
                    Value::of(self.code.result(mark, None, |dst| Op::Arithmetic { dst, op, left, right }), Tag::Float)
                }
                Operator::Compare(op) => {
                    Value::of(self.code.result(mark, None, |dst| Op::Compare { dst, op, left, right }), Tag::Bool)
                }
                Operator::And | Operator::Or => unreachable!("a chain has operators of one precedence"),
            }
        })
    }

    /// Cog's `+` joins too, but would write a number in its own way.
    fn add(&mut self, mark: Reg, a: Value, b: Value) -> Value {
        let (left, right) = (a.operand, b.operand);
        if [a, b].iter().any(|side| side.tags == Tag::Text.into()) {
            return Value::of(self.q0_builtin(mark, "join", vec![left, right]), Tag::Text);
        }
        let (joins, end, mut tags) = (self.code.new_label(), self.code.new_label(), Tags::from(Tag::Float));
        for side in [a, b].iter().filter(|side| side.tags.has(Tag::Text)) {
            self.code.emit(Op::Branch { test: Test::Tagged(side.operand, Tag::Text.into()), when: true, to: joins });
            tags = tags | Tag::Text;
        }
        let operands_end = self.code.mark();
        let sum = self.code.result(mark, None, |dst| Op::Arithmetic { dst, op: Arithmetic::Add, left, right });
        if tags.has(Tag::Text) {
            self.code.emit(Op::Jump { to: end });
            self.code.release(operands_end);
            self.code.place_label(joins);
            self.q0_builtin(mark, "join", vec![left, right]);
            self.code.place_label(end);
        }
        Value::of(sum, tags)
    }

    /// Jumps if the expression's truth is `when`.
    pub(super) fn branch(&mut self, expression: &Expression, when: bool, to: Label) {
        let mark = self.code.mark();
        match expression {
            Expression::Not(operand) => self.branch(operand, !when, to),
            Expression::Chain(first, rest) if matches!(rest[0].0, Operator::And | Operator::Or) => {
                let (decisive, after) = (rest[0].0 == Operator::Or, self.code.new_label());
                let mut operand = &**first;
                for (_, next) in rest {
                    self.branch(
                        std::mem::replace(&mut operand, next),
                        decisive,
                        if decisive == when { to } else { after },
                    );
                }
                self.branch(operand, when, to);
                self.code.place_label(after);
            }
            Expression::Chain(first, rest) if let [before @ .., (Operator::Compare(op), last)] = &rest[..] => {
                let (left, right) = (self.fold(first, before).operand, self.value(last).operand);
                self.code.emit(Op::Branch { test: Test::Compare(*op, left, right), when, to });
            }
            _ => {
                let value = self.value(expression);
                self.branch_on_truth(value, when, to);
            }
        }
        self.code.release(mark);
    }

    /// Besides what Cog counts as false, there are 0, NaN and `""`.
    fn branch_on_truth(&mut self, Value { operand, tags }: Value, when: bool, to: Label) {
        let (after, zero, empty) = (self.code.new_label(), self.constant(Constant::Float(0.0)), self.text(""));
        let (if_true, if_false) = if when { (to, after) } else { (after, to) };
        let true_if = [
            (Tag::Float, &[Comparison::Greater, Comparison::Less][..], zero),
            (Tag::Text, &[Comparison::NotEqual], empty),
        ];
        for (tag, comparisons, other) in true_if.into_iter().filter(|(tag, ..)| tags.has(*tag)) {
            self.if_tagged(operand, tag.into(), |this| {
                for op in comparisons {
                    this.code.emit(Op::Branch { test: Test::Compare(*op, operand, other), when: true, to: if_true });
                }
                this.code.emit(Op::Jump { to: if_false });
            });
        }
        self.code.emit(Op::Branch { test: Test::Truthy(operand), when, to });
        self.code.place_label(after);
    }

    fn variable(&mut self, Variable { name, meaning }: &Variable) -> Operand {
        match *meaning {
            Meaning::Shared => Operand::Reg(self.shared(name.text)),
            Meaning::Given(given) => self.given(given),
            Meaning::Local { index, may_be_unset } => {
                let local = Operand::Reg(Reg(index + 1));
                if may_be_unset {
                    let message = format!(
                        "'{}' is read before it is set: a name that a function assigns is local in all of it",
                        name.text
                    );
                    self.if_tagged(local, Tag::Unset.into(), |this| this.fail(&message));
                }
                local
            }
        }
    }

    pub(super) fn given(&mut self, given: Given) -> Operand {
        let mark = self.code.mark();
        match given {
            Given::Builtin(builtin) => _ = self.code.temporary(|dst| Op::Builtin { dst, builtin, arguments: vec![] }),
            Given::Property(property) => _ = self.call_host(mark, property, Vec::new()),
            Given::Constant(index) => {
                let literal = Literal::from(&self.output.host.constants[index].value);
                let value = Operand::Constant(self.output.interner.constant(&literal));
                self.code.temporary(|dst| Op::Move { dst, value });
            }
            Given::Field { object, name, .. } => {
                let (object, name) = (self.entity(object), self.output.interner.text(name));
                self.code.result(mark, None, |dst| Op::GetField { dst, object, name });
            }
        }
        self.make_float(mark)
    }

    /// For what a host gave, which may be an int.
    pub(super) fn make_float(&mut self, dst: Reg) -> Operand {
        let (builtin, value) = (builtins::find(Owner::Global, "float").expect("it is in the table"), Operand::Reg(dst));
        self.if_tagged(value, Tag::Int.into(), |this| {
            this.code.emit(Op::Builtin { dst, builtin, arguments: vec![value] })
        });
        value
    }

    /// A named object, or else `self`.
    pub(super) fn entity(&mut self, named: Option<HostId>) -> Operand {
        match named {
            Some(property) => self.call_host(self.code.mark(), property, Vec::new()),
            None => Operand::Reg(self.shared(SELF)),
        }
    }
}

//! Expressions. Binary operands go from left to right, and nearly everything else backward.

use super::Form;
use super::body::{Body, LastUses, RECEIVER, register_of};
use crate::gsc::syntax::tree::*;
use crate::ir::{Arithmetic, Constant, LayoutKind, Op, Operand, Reg, Unary};
use cog_runtime::builtins::gsc::{ANIMATION, LOCALIZED};

/// The same for a tree in every file and every run.
fn tree_number(name: &str) -> i32 {
    (name.bytes().fold(0x811C_9DC5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)) >> 1) as i32
}

impl Body<'_, '_> {
    pub fn literal(&mut self, literal: &Literal) -> Operand {
        match literal {
            Literal::Int(int) => self.int(*int),
            Literal::Float(float) => self.constant(Constant::Float((*float).into())),
            Literal::Vector(parts) => self.constant(Constant::Vec3(*parts)),
            Literal::Text(text) => self.text(text),
            Literal::Undefined | Literal::Other(_) => self.null(),
        }
    }

    /// A value to look at. If it is an array, another place may hold it and it is not marked so.
    pub fn look(&mut self, expression: &Expression) -> Operand {
        self.expression(expression, None, false)
    }

    /// As `look`, from the last to the first. The operands are in the order of the expressions.
    pub fn backward(
        &mut self,
        all: &[Expression],
        mut each: impl FnMut(&mut Self, usize, &Expression) -> Operand,
    ) -> Vec<Operand> {
        let mut operands: Vec<Operand> = all.iter().enumerate().rev().map(|(at, one)| each(self, at, one)).collect();
        operands.reverse();
        operands
    }

    /// A value to keep. `dst` is a local.
    pub fn take(&mut self, expression: &Expression, dst: Option<Reg>) -> Operand {
        let is_tested = dst.is_some_and(|local| self.survey().locals[local.index() - 1].is_tested);
        if let Some(local) = expression.as_local() {
            return self.take_local(local, dst);
        }
        let value = self.expression(expression, dst, is_tested);
        if matches!(expression.kind, ExpressionKind::Field(..) | ExpressionKind::Index(..)) {
            self.perform("share", &[value]);
        }
        value
    }

    /// Marks an array that the local, or the caller that lent it, may still need.
    fn take_local(&mut self, local: usize, dst: Option<Reg>) -> Operand {
        let (facts, mark, value) = (self.survey().locals[local], self.code.mark(), Operand::Reg(register_of(local)));
        let is_lent = local < self.function().parameters.len() && !facts.is_changed;
        let is_needed = match &mut self.last_uses {
            _ if !facts.may_be_array || is_lent => facts.may_be_array,
            LastUses::Known(are_last) => are_last.next() != Some(true),
            LastUses::Probing => {
                let probe = self.code.temporary(|dst| Op::Unary { dst, op: Unary::Not, value });
                return self.give((mark, dst), Operand::Reg(probe));
            }
        };
        if is_needed {
            self.perform("share", &[value]);
        }
        self.give((mark, dst), value)
    }

    /// `may_be_missing` only says what to expect of an element or a field.
    pub fn expression(&mut self, expression: &Expression, dst: Option<Reg>, may_be_missing: bool) -> Operand {
        let end = (self.code.mark(), dst);
        let (row, operands) = match &expression.kind {
            ExpressionKind::Broken => unreachable!("the checker has passed it"),
            ExpressionKind::Literal(literal) => {
                let value = self.literal(literal);
                return self.give(end, value);
            }
            ExpressionKind::Localized(key) => return self.named(end, LOCALIZED, [key, ""]),
            ExpressionKind::Animation(name) => return self.named(end, ANIMATION, [&name.text, self.animation_tree()]),
            ExpressionKind::AnimTree => {
                let number = self.int(tree_number(self.animation_tree()));
                return self.give(end, number);
            }
            ExpressionKind::Local(_, local) => return self.give(end, self.local(*local)),
            ExpressionKind::Receiver => return self.give(end, RECEIVER),
            ExpressionKind::Level => ("level", Vec::new()),
            ExpressionKind::Game => ("game_value", Vec::new()),
            ExpressionKind::Anim => ("anim", Vec::new()),
            ExpressionKind::EmptyArray => {
                return self.code.result(end.0, dst, |dst| Op::NewArray { dst, items: Vec::new() });
            }
            ExpressionKind::Vector(parts) => ("vector", self.backward(parts, |this, _, part| this.look(part))),
            ExpressionKind::Pointer(reference) => return self.pointer(reference, dst),
            ExpressionKind::Size(container) => ("size", vec![self.container(container)]),
            ExpressionKind::Field(object, name) => {
                let operands = vec![self.look(object), self.field_name(name)];
                self.at(name.span);
                return self.row(end, if may_be_missing { "field_or_undefined" } else { "field" }, &operands);
            }
            ExpressionKind::Index(container, key) => {
                let key = self.look(key);
                (if may_be_missing { "element_or_undefined" } else { "element" }, vec![self.container(container), key])
            }
            ExpressionKind::Call(call) => return self.call(expression, call, dst),
            ExpressionKind::Prefixed(Prefix::Not, operand) => {
                let answer = self.answer(operand, None);
                ("^", vec![self.computed("flag", &[answer]), self.int(1)])
            }
            ExpressionKind::Prefixed(Prefix::ToBool, operand) => ("flag", vec![self.answer(operand, None)]),
            ExpressionKind::Prefixed(Prefix::Complement, operand) => ("~", vec![self.look(operand), self.int(-1)]),
            ExpressionKind::Prefixed(Prefix::Negate, operand) => ("*", vec![self.look(operand), self.int(-1)]),
            ExpressionKind::Prefixed(Prefix::ToInt, operand) => ("(int)", vec![self.look(operand)]),
            ExpressionKind::Prefixed(Prefix::ToFloat, operand) => ("(float)", vec![self.look(operand)]),
            ExpressionKind::Prefixed(Prefix::ToString, operand) => ("(string)", vec![self.look(operand)]),
            ExpressionKind::Chain(first, steps) => return self.chain(first, steps, dst),
            ExpressionKind::Logic(op, operands) => return self.logic(*op, operands, dst),
        };
        self.at(expression.span);
        self.row(end, row, &operands)
    }

    fn local(&self, local: u32) -> Operand {
        Operand::Reg(register_of(local as usize))
    }

    /// What is indexed or measured. That needs no copy of `game`.
    pub fn container(&mut self, container: &Expression) -> Operand {
        if matches!(container.kind, ExpressionKind::Game) { self.computed("game", &[]) } else { self.look(container) }
    }

    pub fn field_spelling(&self, name: &str) -> String {
        self.output.host_fields.get(name).copied().unwrap_or(name).to_owned()
    }

    pub fn field_name(&mut self, name: &Name) -> Operand {
        self.text(&self.field_spelling(&name.text))
    }

    /// A localized string or an animation.
    fn named(&mut self, (mark, dst): (Reg, Option<Reg>), kind: &'static str, names: [&str; 2]) -> Operand {
        let (values, interner) = (names.map(|name| self.text(name)).to_vec(), &mut self.output.interner);
        let layout = *self.output.named_layouts.entry(kind).or_insert_with(|| {
            let fields = ["name", "tree"].map(|field| interner.text(field));
            interner.new_layout(kind, LayoutKind::Instance, fields)
        });
        self.code.result(mark, dst, |dst| Op::NewObject { dst, layout, values })
    }

    pub fn pointer(&mut self, reference: &Reference, dst: Option<Reg>) -> Operand {
        let function = match &reference.target {
            Target::Script(index) => self.output.function(*index, Form::Pointed),
            Target::Missing(message) => self.stand_in(message, reference.name.span),
            _ => unreachable!("a built-in cannot be pointed to"),
        };
        self.code.result(self.code.mark(), dst, |dst| Op::NewFunction { dst, function, context: None })
    }

    pub fn operator_row(&self, op: Arithmetic) -> &'static str {
        if op == Arithmetic::Divide && self.is_cod1() { "quotient" } else { op.symbol() }
    }

    pub fn chain(&mut self, first: &Expression, steps: &[Step], dst: Option<Reg>) -> Operand {
        let mark = self.code.mark();
        let mut left = self.look(first);
        for (index, step) in steps.iter().enumerate() {
            let (right, end) = (self.look(&step.right), (mark, dst.filter(|_| index + 1 == steps.len())));
            self.at(step.span);
            left = match step.op {
                Operator::Arithmetic(op) => self.row(end, self.operator_row(op), &[left, right]),
                Operator::Comparison(op) => {
                    let null = self.null();
                    let answer = self.computed(op.symbol(), &[left, right, null]);
                    self.row(end, "flag", &[answer])
                }
            };
        }
        left
    }
}

impl<'m> Body<'_, 'm> {
    fn animation_tree(&self) -> &'m str {
        self.function().animation_tree.as_deref().unwrap_or_default()
    }
}

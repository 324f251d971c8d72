//! The operators that compute a value.

use super::values::Val;
use super::{Flow, Pass};
use crate::ir::{self, Arithmetic, Operand, Tag, Tags, Test};
use crate::predict::{Ty, arithmetic_result};
use crate::ssa::{Binary, IntCC, Type, Unary, V};
use cog_runtime::abi::Helper;

impl Pass<'_> {
    pub(super) fn unary(&mut self, op: ir::Unary, operand: Operand) -> Flow {
        let value = self.get(operand);
        match op {
            ir::Unary::Not => {
                let is_truthy = self.condition(Test::Truthy(operand))?;
                let answer = self.builder.not(is_truthy);
                self.give_a(Tag::Bool, answer)
            }
            ir::Unary::BitNot => {
                let int = self.require(value, Tag::Int)?.payload;
                let flipped = self.builder.with_int(Binary::Xor, int, -1);
                self.give_a(Tag::Int, flipped)
            }
            ir::Unary::Negate => {
                let valid = Tags::NUMBER | Tags::VECTOR;
                let negate = |this: &mut Self, value: Val, tag: Tag| {
                    let part = this.parts(value, super::Form::Unboxed(tag))[0];
                    let negated = this.builder.unary(Unary::Negate, this.builder.ty(part), part);
                    this.give_a(tag, negated)
                };
                self.by_tag(value, (valid, valid), negate, &|this| Err(this.exit()))
            }
        }
    }

    pub(super) fn arithmetic(&mut self, op: Arithmetic, left: Operand, right: Operand) -> Flow {
        let (a, b) = (self.get(left), self.get(right));
        let keep = |tags: Tags, is_valid: &dyn Fn(Tags) -> Tags| {
            tags.iter().filter(|tag| !is_valid((*tag).into()).is_empty()).fold(Tags::NONE, |tags, tag| tags | tag)
        };
        // The expected tags with which the operation would not fail.
        let mut for_a = keep(a.expected(), &|tag| arithmetic_result(op, tag, b.expected()));
        let mut for_b = keep(b.expected(), &|tag| arithmetic_result(op, a.expected(), tag));
        if for_a.is_empty() {
            (for_a, for_b) = (a.tags, b.tags);
        }
        let is_one_kind =
            |tags: Tags| tags.within(Tags::NUMBER) || tags.only().is_some_and(|tag| Tags::VECTOR.has(tag));
        if is_one_kind(for_a) && is_one_kind(for_b) && !arithmetic_result(op, for_a, for_b).is_empty() {
            let (a, b) = (self.require(a, for_a)?, self.require(b, for_b)?);
            return if (a.tags | b.tags).within(Tags::NUMBER) {
                self.on_numbers(op, a, b)
            } else {
                self.on_vectors(op, a, b)
            };
        }
        if op == Arithmetic::Add && for_a == Tag::Text.into() && for_b == for_a {
            let texts = [self.require(a, Tag::Text)?.payload, self.require(b, Tag::Text)?.payload];
            let joined = self.run_helper(Helper::Concatenate, &[], &texts);
            let has_room = self.is_nonzero(joined);
            self.guard(has_room)?;
            return self.give_a(Tag::Text, joined);
        }

        let origin = self.origin();
        let ty = self.shared.prediction.arithmetic(op, Ty::of(for_a), Ty::of(for_b), origin);
        let slow = |this: &mut Self| {
            let tags = Some(arithmetic_result(op, a.tags, b.tags)).filter(|tags| !tags.is_empty()).unwrap_or(Tags::ANY);
            let result = this.compute(Helper::Arithmetic, &[op as usize], &[a, b], tags, ty)?;
            this.give(result)
        };
        let numbers = if op.is_bitwise() { Tag::Int.into() } else { Tags::NUMBER };
        if !for_a.meets(numbers) || !for_b.meets(numbers) {
            return slow(self);
        }
        let are_numbers = self.all_have_tags(&[(a, for_a & numbers), (b, for_b & numbers)]);
        let fast = |this: &mut Self| {
            let (a, b) = (this.narrow(a, for_a & numbers), this.narrow(b, for_b & numbers));
            this.on_numbers(op, a, b)
        };
        self.either(are_numbers, fast, slow)
    }

    pub(super) fn all_have_tags(&mut self, wanted: &[(Val, Tags)]) -> V {
        wanted.iter().fold(self.builder.boolean(true), |all, (val, tags)| {
            let has_tags = self.has_tags(*val, *tags);
            self.builder.binary(Binary::And, all, has_tags)
        })
    }

    /// Works on the payloads if the numbers are all ints, and else on them all as floats.
    pub(super) fn ints_or_floats(
        &mut self,
        numbers: &[Val],
        on_ints: impl FnOnce(&mut Self, &[V]) -> Flow<Val>,
        on_floats: impl FnOnce(&mut Self, &[V]) -> Flow<Val>,
    ) -> Flow<Val> {
        let are_ints = self.all_have_tags(&numbers.iter().map(|number| (*number, Tag::Int.into())).collect::<Vec<_>>());
        let ints: Vec<V> = numbers.iter().map(|number| number.payload).collect();
        let floats = |this: &mut Self| {
            let floats: Vec<V> = numbers.iter().map(|number| this.as_number(*number, Type::F64)).collect();
            on_floats(this, &floats)
        };
        self.either_value(are_ints, |this| on_ints(this, &ints), floats)
    }

    fn on_numbers(&mut self, op: Arithmetic, a: Val, b: Val) -> Flow {
        let on_floats = |this: &mut Self, floats: &[V]| {
            let result = match op {
                Arithmetic::Remainder => this.float_helper(Helper::FloatRemainder, &[], floats[0], floats[1]),
                _ if op.is_bitwise() => return Err(this.exit()),
                _ => this.builder.binary(op.into(), floats[0], floats[1]),
            };
            Ok(this.tagged(Tag::Float, result))
        };
        let on_ints = |this: &mut Self, ints: &[V]| {
            if op == Arithmetic::Remainder {
                let can_divide = this.builder.compare_int(IntCC::NotEqual, ints[1], 0);
                this.guard(can_divide)?;
            }
            let result = this.builder.binary(op.into(), ints[0], ints[1]);
            Ok(this.tagged(Tag::Int, result))
        };
        let result = if op == Arithmetic::Divide {
            let floats = [a, b].map(|number| self.as_number(number, Type::F64));
            on_floats(self, &floats)?
        } else {
            self.ints_or_floats(&[a, b], on_ints, on_floats)?
        };
        self.give(result)
    }

    /// These helpers neither fail nor touch the heap.
    pub(super) fn float_helper(&mut self, helper: Helper, numbers: &[V], a: V, b: V) -> V {
        let bits = [a, b].map(|float| self.builder.reinterpret(Type::Int, float));
        let result = self.builder.helper(helper, &[numbers, &bits].concat());
        self.builder.reinterpret(Type::F64, result)
    }
}

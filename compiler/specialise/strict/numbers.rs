//! Numbers of 32 bits, held in 64. Each step gives the bits that the row does.

use super::super::values::Val;
use super::super::{Flow, Pass};
use super::{Call, usual};
use crate::ir::{Arithmetic, Comparison, Tag, Tags};
use crate::ssa::{Binary, FloatCC, IntCC, Type, Unary, V};
use cog_runtime::builtins::Strict;

impl Pass<'_> {
    fn wrapped(&mut self, int: V) -> Val {
        let raised = self.builder.with_int(Binary::ShiftLeft, int, 32);
        let wrapped = self.builder.with_int(Binary::ShiftRight, raised, 32);
        self.tagged(Tag::Int, wrapped)
    }

    /// A host or a Cog script can store a wider int where this code finds it. The rows narrow that.
    pub(super) fn leave_if_wide(&mut self, numbers: &[Val]) -> Flow {
        let is_hosted = self.plan.is_hosted;
        for number in numbers.iter().filter(|number| is_hosted && number.tags.has(Tag::Int)) {
            let (word, is_other) = (self.payload_word(*number), self.has_tags(*number, Tags::ANY - Tag::Int));
            let wrapped = self.wrapped(word).payload;
            let fits = self.builder.compare(IntCC::Equal, word, wrapped);
            let is_narrow = self.builder.binary(Binary::Or, is_other, fits);
            self.guard(is_narrow)?;
        }
        Ok(())
    }

    fn rounded(&mut self, float: V) -> Val {
        let narrow = self.builder.convert(Type::F32, float);
        let wide = self.builder.convert(Type::F64, narrow);
        self.tagged(Tag::Float, wide)
    }

    /// Works on the payloads of two ints, and on anything else as 32-bit floats.
    fn as_ints_or_floats(
        &mut self,
        numbers: &[Val],
        on_ints: impl FnOnce(&mut Self, V, V) -> Flow<Val>,
        on_floats: impl FnOnce(&mut Self, V, V) -> Flow<Val>,
    ) -> Flow<Val> {
        let (a, b) = (numbers[0], numbers[1]);
        let are_ints = self.all_have_tags(&[(a, Tag::Int.into()), (b, Tag::Int.into())]);
        let floats = |this: &mut Self| {
            let (a, b) = (this.as_number(a, Type::F32), this.as_number(b, Type::F32));
            on_floats(this, a, b)
        };
        self.either_value(are_ints, |this| on_ints(this, a.payload, b.payload), floats)
    }

    pub(super) fn strict_arithmetic(&mut self, call: Call, a: Val, b: Val) -> Flow<Val> {
        let op = match call.op {
            Strict::Arithmetic(op) => op,
            Strict::Step => Arithmetic::Add,
            _ => Arithmetic::Divide,
        };
        if matches!(call.op, Strict::Arithmetic(Arithmetic::Add | Arithmetic::Subtract))
            && usual(a) | usual(b) == Tag::Vec3.into()
        {
            let (a, b) = (self.require(a, Tag::Vec3)?, self.require(b, Tag::Vec3)?);
            let (a, b) = (self.as_vector(a), self.as_vector(b));
            let result = self.builder.binary(op.into(), a, b);
            return Ok(self.tagged(Tag::Vec3, result));
        }
        let wraps = matches!(op, Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply);
        if !(wraps && a.is(Tag::Int) && b.is(Tag::Int)) {
            self.leave_if_wide(&[a, b])?;
        }
        let takes_floats = !op.is_bitwise() && op != Arithmetic::Remainder && call.op != Strict::Step;
        let on_floats = |this: &mut Self, a: V, b: V| {
            if op == Arithmetic::Divide {
                let zero = this.builder.constant(Type::F32, 0);
                let can_divide = this.builder.compare_floats(FloatCC::NotEqual, b, zero);
                this.guard(can_divide)?;
            }
            let result = this.builder.binary(op.into(), a, b);
            Ok(this.rounded(result))
        };
        let on_ints = |this: &mut Self, a: V, b: V| match call.op {
            Strict::Arithmetic(Arithmetic::Divide) => {
                let (a, b) = (this.builder.convert(Type::F32, a), this.builder.convert(Type::F32, b));
                on_floats(this, a, b)
            }
            _ => this.on_narrow_ints(op, a, b),
        };
        let tags = if takes_floats { Tags::NUMBER } else { Tag::Int.into() };
        self.on_numbers_or_by_row(call, &[a, b], tags, |this, numbers| {
            this.as_ints_or_floats(numbers, on_ints, on_floats)
        })
    }

    fn on_narrow_ints(&mut self, op: Arithmetic, a: V, mut b: V) -> Flow<Val> {
        match op {
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight => b = self.builder.with_int(Binary::And, b, 31),
            Arithmetic::Remainder => {
                let can_divide = self.is_nonzero(b);
                self.guard(can_divide)?;
            }
            Arithmetic::Divide => return self.divide(a, b).map(|quotient| self.tagged(Tag::Int, quotient)),
            _ => {}
        }
        let result = self.builder.binary(op.into(), a, b);
        let may_overflow =
            matches!(op, Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply | Arithmetic::ShiftLeft);
        Ok(if may_overflow { self.wrapped(result) } else { self.tagged(Tag::Int, result) })
    }

    pub(super) fn strict_comparison(&mut self, call: Call, op: Comparison, a: Val, b: Val) -> Flow<Val> {
        let answer = |this: &mut Self, holds: V, is_negated: bool| {
            let answer = if is_negated { this.builder.not(holds) } else { holds };
            Ok(this.tagged(Tag::Bool, answer))
        };
        if op.is_equality() && !(usual(a).meets(Tags::NUMBER) && usual(b).meets(Tags::NUMBER)) {
            return self.on_numbers_or_by_row(call, &[a, b], Tag::Text.into(), |this, texts| {
                let are_equal = this.texts_are_equal(texts[0], texts[1])?;
                let are_equal = this.as_bool(are_equal);
                answer(this, are_equal, op == Comparison::NotEqual)
            });
        }
        self.leave_if_wide(&[a, b])?;
        let on_ints = |this: &mut Self, a: V, b: V| {
            let holds = this.builder.compare_numbers(op, a, b);
            answer(this, holds, false)
        };
        let on_floats = |this: &mut Self, a: V, b: V| {
            let code = match op {
                Comparison::Less | Comparison::GreaterOrEqual => FloatCC::LessThan,
                _ => FloatCC::GreaterThan,
            };
            let holds = this.builder.compare_floats(code, a, b);
            answer(this, holds, matches!(op, Comparison::LessOrEqual | Comparison::GreaterOrEqual))
        };
        let tags = if op.is_equality() { Tag::Int.into() } else { Tags::NUMBER };
        self.on_numbers_or_by_row(call, &[a, b], tags, |this, numbers| {
            this.as_ints_or_floats(numbers, on_ints, on_floats)
        })
    }

    pub(super) fn strict_conversion(&mut self, call: Call, number: Val) -> Flow<Val> {
        self.leave_if_wide(&[number])?;
        let is_test = call.op == Strict::IsNonzero;
        let on_int = |this: &mut Self, ints: &[V]| {
            let (tag, payload) = if is_test { (Tag::Bool, this.is_nonzero(ints[0])) } else { (Tag::Int, ints[0]) };
            Ok(this.tagged(tag, payload))
        };
        let on_float = |this: &mut Self, floats: &[V]| {
            let float = this.rounded(floats[0]).payload;
            if is_test {
                let zero = this.builder.float(0.0);
                let answer = this.builder.compare_floats(FloatCC::NotEqual, float, zero);
                return Ok(this.tagged(Tag::Bool, answer));
            }
            let (size, limit) =
                (this.builder.unary(Unary::Abs, Type::F64, float), this.builder.float(-f64::from(i32::MIN)));
            let fits = this.builder.compare_floats(FloatCC::LessThan, size, limit);
            this.guard(fits)?;
            let int = this.builder.convert(Type::Int, float);
            Ok(this.tagged(Tag::Int, int))
        };
        self.in_place_or_by_row(call, number, Tags::NUMBER, |this, number| {
            this.ints_or_floats(&[number], on_int, on_float)
        })
    }

    pub(super) fn float_function(&mut self, op: Strict, numbers: &[Val]) -> Val {
        let [a, b] = [numbers[0], numbers[numbers.len() - 1]].map(|number| {
            let narrow = self.as_number(number, Type::F32);
            self.builder.convert(Type::F64, narrow)
        });
        let result = match op {
            Strict::Abs => self.builder.unary(Unary::Abs, Type::F64, a),
            Strict::Floor => self.builder.unary(Unary::Floor, Type::F64, a),
            Strict::Ceil => self.builder.unary(Unary::Ceil, Type::F64, a),
            Strict::Sqrt => self.builder.unary(Unary::Sqrt, Type::F64, a),
            _ => {
                let code = if op == Strict::Min { FloatCC::GreaterThan } else { FloatCC::LessThan };
                let takes_second = self.builder.compare_floats(code, a, b);
                self.builder.select(takes_second, b, a)
            }
        };
        self.rounded(result)
    }
}

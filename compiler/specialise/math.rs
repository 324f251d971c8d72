//! The built-ins that take numbers and give one. Each gives the bits that the runtime's version does.

use super::values::Val;
use super::{Flow, Pass};
use crate::ir::{Comparison, Tag, Tags};
use crate::ssa::{Binary, IntCC, Node, Op, Type, Unary, V};
use cog_runtime::abi::Helper;
use cog_runtime::builtins::{BuiltinId, Intrinsic};

/// Below this, rounding the quotient of two ints to a float never carries it up to the next whole number.
const EXACT_QUOTIENTS: i64 = 1 << 52;

impl Pass<'_> {
    /// Guards that each is one of the kinds of number that it is expected to be.
    pub(super) fn require_numbers(&mut self, arguments: &[Val]) -> Flow<Vec<Val>> {
        let mut require = |argument: &Val| {
            let expected = self.refined(*argument).expected() & Tags::NUMBER;
            self.require(*argument, if expected.is_empty() { Tags::NUMBER } else { expected })
        };
        arguments.iter().map(&mut require).collect()
    }

    pub(super) fn inline_math(
        &mut self,
        builtin: BuiltinId,
        intrinsic: Intrinsic,
        arguments: &[Val],
    ) -> Flow<Option<Val>> {
        use Intrinsic::{
            Abs, Ceil, Clamp, Div, Floor, IsNan, Lerp, Math, Max, Min, Mod, Round, Sign, Sqrt, ToFloat, ToInt,
        };
        let applies = match intrinsic {
            Math(_) | Sqrt | Lerp | Abs | Min | Max | Clamp | Floor | Ceil | Round | Div | Sign | IsNan => true,
            ToInt | ToFloat => arguments[0].expected().within(Tags::NUMBER),
            Mod => arguments.iter().all(|argument| argument.expected() == Tag::Int.into()),
            _ => false,
        };
        if !applies {
            return Ok(None);
        }
        let numbers = self.require_numbers(arguments)?;
        let same_for_both = |this: &mut Self, operands: &[V]| {
            let result = this.pick_among(intrinsic, operands)?;
            Ok(this.tagged(if this.builder.ty(result) == Type::Int { Tag::Int } else { Tag::Float }, result))
        };
        Ok(Some(match intrinsic {
            Abs | Min | Max | Clamp => self.ints_or_floats(&numbers, same_for_both, same_for_both)?,
            Floor | Ceil | Round | ToInt => {
                let rounded = |this: &mut Self, floats: &[V]| {
                    if let Some(quotient) =
                        this.quotient_of_ints(floats[0]).filter(|_| matches!(intrinsic, Floor | ToInt))
                    {
                        return this.divide_down(intrinsic, floats[0], quotient);
                    }
                    this.round(intrinsic, floats[0]).map(|int| this.tagged(Tag::Int, int))
                };
                self.ints_or_floats(&numbers, |this, ints| Ok(this.tagged(Tag::Int, ints[0])), rounded)?
            }
            Sign => {
                self.ints_or_floats(&numbers, |this, ints| this.sign(ints[0]), |this, floats| this.sign(floats[0]))?
            }
            IsNan => {
                let float = self.as_number(numbers[0], Type::F64);
                let answer = self.builder.compare_numbers(Comparison::NotEqual, float, float);
                self.tagged(Tag::Bool, answer)
            }
            Div | Mod => {
                let (a, b) = (self.as_whole(numbers[0])?, self.as_whole(numbers[1])?);
                let result = if matches!(intrinsic, Div) { self.divide(a, b)? } else { self.modulo(a, b)? };
                self.tagged(Tag::Int, result)
            }
            _ => {
                let floats: Vec<V> = numbers.iter().map(|number| self.as_number(*number, Type::F64)).collect();
                let result = match (intrinsic, &floats[..]) {
                    (Sqrt, [x]) => self.builder.unary(Unary::Sqrt, Type::F64, *x),
                    (Lerp, [a, b, t]) => self.lerp(*a, *b, *t),
                    (Math(_), _) => {
                        let builtin = self.builder.size(builtin.index());
                        self.float_helper(Helper::Math, &[builtin], floats[0], floats[floats.len() - 1])
                    }
                    _ => floats[0],
                };
                self.tagged(Tag::Float, result)
            }
        }))
    }

    /// On floats or vectors.
    pub(super) fn lerp(&mut self, a: V, b: V, t: V) -> V {
        let span = self.builder.binary(Binary::Subtract, b, a);
        let share = self.builder.binary(Binary::Multiply, span, t);
        self.builder.binary(Binary::Add, a, share)
    }

    /// The operands are all ints or all floats.
    fn pick_among(&mut self, intrinsic: Intrinsic, operands: &[V]) -> Flow<V> {
        Ok(match (intrinsic, operands) {
            (Intrinsic::Min, [a, b]) => self.builder.binary(Binary::Min, *a, *b),
            (Intrinsic::Max, [a, b]) => self.builder.binary(Binary::Max, *a, *b),
            (Intrinsic::Clamp, [x, low, high]) => {
                let is_in_order = self.builder.compare_numbers(Comparison::LessOrEqual, *low, *high);
                self.guard(is_in_order)?;
                let raised = self.builder.binary(Binary::Max, *x, *low);
                self.builder.binary(Binary::Min, raised, *high)
            }
            _ => self.builder.unary(Unary::Abs, self.builder.ty(operands[0]), operands[0]),
        })
    }

    fn round(&mut self, intrinsic: Intrinsic, float: V) -> Flow<V> {
        let rounded = match intrinsic {
            Intrinsic::Floor => self.builder.unary(Unary::Floor, Type::F64, float),
            Intrinsic::Ceil => self.builder.unary(Unary::Ceil, Type::F64, float),
            Intrinsic::Round => {
                // With the float just below a half, only a half or more carries over. Converting cuts the rest off.
                let nearly_half = self.builder.float(0.5f64.next_down());
                let away = self.builder.binary(Binary::CopySign, nearly_half, float);
                self.builder.binary(Binary::Add, float, away)
            }
            _ => float,
        };
        self.whole_float_to_int(rounded)
    }

    fn sign(&mut self, number: V) -> Flow<Val> {
        let is_a_number = self.builder.compare_numbers(Comparison::Equal, number, number);
        self.guard(is_a_number)?;
        let zero = self.builder.constant(self.builder.ty(number), 0);
        let [above, below] = [Comparison::Greater, Comparison::Less].map(|op| {
            let holds = self.builder.compare_numbers(op, number, zero);
            self.builder.convert(Type::Int, holds)
        });
        let sign = self.builder.binary(Binary::Subtract, above, below);
        Ok(self.tagged(Tag::Int, sign))
    }

    /// The int and the whole constant, 2 or more, that a float is the quotient of.
    fn quotient_of_ints(&self, float: V) -> Option<(V, i64)> {
        let Node { op, operands: [dividend, constant, _], .. } = self.builder.body.node(float);
        let constant = matches!(op, Op::Binary(_)).then(|| self.builder.bits(constant))??;
        let divisor = match (op, f64::from_bits(constant as u64)) {
            (Op::Binary(Binary::Divide), divisor) => divisor,
            // Only the inverse of a power of two is exact.
            (Op::Binary(Binary::Multiply), factor) if factor.to_bits() << 12 == 0 => factor.recip(),
            _ => return None,
        };
        let Node { op: Op::Unary(Unary::Convert), operands: [int, ..], .. } = self.builder.body.node(dividend) else {
            return None;
        };
        let is_whole = divisor.fract() == 0.0 && (2.0..EXACT_QUOTIENTS as f64).contains(&divisor);
        (is_whole && self.builder.ty(int) == Type::Int).then_some((int, divisor as i64))
    }

    /// `floor(a / b)` or `int(a / b)`, without a float where that gives the same.
    fn divide_down(&mut self, intrinsic: Intrinsic, float: V, (int, divisor): (V, i64)) -> Flow<Val> {
        let is_exact = self.builder.compare_int(IntCC::UnsignedLessThan, int, EXACT_QUOTIENTS);
        let on_ints = |this: &mut Self| {
            let quotient = match divisor.count_ones() {
                1 => this.builder.with_int(Binary::ShiftRight, int, divisor.ilog2().into()),
                _ => this.builder.with_int(Binary::Divide, int, divisor),
            };
            Ok(this.tagged(Tag::Int, quotient))
        };
        self.either_value(is_exact, on_ints, |this| {
            let [dividend, constant, _] = this.builder.body.node(float).operands;
            let dividend = this.builder.again(dividend, &[int]);
            let mut quotient = this.builder.again(float, &[dividend, constant]);
            if matches!(intrinsic, Intrinsic::Floor) {
                quotient = this.builder.unary(Unary::Floor, Type::F64, quotient);
            }
            let quotient = this.builder.convert(Type::Int, quotient);
            Ok(this.tagged(Tag::Int, quotient))
        })
    }

    /// Generic code divides by 0, which fails, and by -1, which can overflow.
    pub(super) fn divide(&mut self, a: V, b: V) -> Flow<V> {
        let shifted = self.builder.with_int(Binary::Add, b, 1);
        let is_safe = self.builder.compare_int(IntCC::UnsignedGreaterThan, shifted, 1);
        self.guard(is_safe)?;
        Ok(self.builder.binary(Binary::Divide, a, b))
    }

    fn modulo(&mut self, a: V, b: V) -> Flow<V> {
        let can_divide = self.is_nonzero(b);
        self.guard(can_divide)?;
        let rest = self.builder.binary(Binary::Remainder, a, b);
        let signs = self.builder.binary(Binary::Xor, rest, b);
        let (differ, is_rest) = (self.builder.compare_int(IntCC::SignedLessThan, signs, 0), self.is_nonzero(rest));
        let (wraps, wrapped) =
            (self.builder.binary(Binary::And, differ, is_rest), self.builder.binary(Binary::Add, rest, b));
        Ok(self.builder.select(wraps, wrapped, rest))
    }
}

//! The built-ins that take numbers and give one. Each gives the bits that the runtime's version does.

use super::values::Val;
use super::{Flow, Pass};
use crate::ir::{Comparison, Tag, Tags};
use crate::ssa::{Binary, IntCC, Type, Unary, V};
use cog_runtime::abi::Helper;
use cog_runtime::builtins::{BuiltinId, Intrinsic};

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
        use Intrinsic::{Abs, Ceil, Clamp, Div, Floor, Lerp, Math, Max, Min, Mod, Round, Sqrt, ToFloat, ToInt};
        let applies = match intrinsic {
            Math(_) | Sqrt | Lerp | Abs | Min | Max | Clamp | Floor | Ceil | Round | Div => true,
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
                    this.round(intrinsic, floats[0]).map(|int| this.tagged(Tag::Int, int))
                };
                self.ints_or_floats(&numbers, |this, ints| Ok(this.tagged(Tag::Int, ints[0])), rounded)?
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

    /// Generic code divides by 0, which fails, and by -1, which can overflow.
    fn divide(&mut self, a: V, b: V) -> Flow<V> {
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

//! The unary and binary operators that compute a value.

use crate::heap::{Value, View};
use crate::operator::{Arithmetic, Unary};
use crate::world::{Outcome, World, fail};

impl World {
    pub(crate) fn unary(&self, op: Unary, value: Value) -> Outcome {
        Ok(match (op, value.view()) {
            (Unary::Not, _) => (!value.is_truthy()).into(),
            (Unary::BitNot, View::Int(int)) => (!int).into(),
            (Unary::Negate, View::Int(int)) => int.wrapping_neg().into(),
            (Unary::Negate, View::Float(float)) => (-float).into(),
            (Unary::Negate, View::Vec2(parts)) => parts.map(|part| -part).into(),
            (Unary::Negate, View::Vec3(parts)) => parts.map(|part| -part).into(),
            _ => return fail!("cannot use '{}' on {}", op.symbol(), self.type_name(value)),
        })
    }

    #[inline]
    pub(crate) fn arithmetic(&mut self, op: Arithmetic, left: Value, right: Value) -> Outcome {
        if let (Some(a), Some(b)) = (left.as_int(), right.as_int())
            && op != Arithmetic::Divide
        {
            return op.on_ints(a, b).map_or_else(|| fail!("cannot take an int '%' 0"), |int| Ok(int.into()));
        }
        if let (Some(a), Some(b)) = (left.as_number(), right.as_number())
            && let Some(float) = op.on_floats(a, b)
        {
            return Ok(float.into());
        }
        self.arithmetic_on_others(op, left, right)
    }

    fn arithmetic_on_others(&mut self, op: Arithmetic, left: Value, right: Value) -> Outcome {
        let adds = op == Arithmetic::Add;
        let scales = matches!(op, Arithmetic::Multiply | Arithmetic::Divide);
        let result = match (left.view(), right.view()) {
            (View::Text(start), View::Text(end)) if adds => Some(self.heap.concatenate(start, end)?.into()),
            (View::Text(_), _) | (_, View::Text(_)) if adds => Some(self.join_texts(&[left, right])?),
            (View::Array(a), View::Array(b)) if adds => Some(self.heap.array_of(a.iter().chain(b.iter()))?.into()),
            (View::Vec2(a), View::Vec2(b)) if op != Arithmetic::Divide => by_part(op, a, b),
            (View::Vec3(a), View::Vec3(b)) if op != Arithmetic::Divide => by_part(op, a, b),
            (View::Vec2(a), _) if scales => right.as_part().and_then(|b| by_part(op, a, [b; 2])),
            (View::Vec3(a), _) if scales => right.as_part().and_then(|b| by_part(op, a, [b; 3])),
            (_, View::Vec2(b)) if op == Arithmetic::Multiply => left.as_part().and_then(|a| by_part(op, [a; 2], b)),
            (_, View::Vec3(b)) if op == Arithmetic::Multiply => left.as_part().and_then(|a| by_part(op, [a; 3], b)),
            _ => None,
        };
        result.map_or_else(|| self.mismatch(op.symbol(), left, right), Ok)
    }

    /// The `str` of each part, one after the other.
    #[inline]
    pub(crate) fn join_texts(&mut self, parts: &[Value]) -> Outcome {
        // A long first part is appended to in place, so that `s = "{s}x"` is as cheap as `s += "x"`.
        let start = parts.first().and_then(|first| first.as_text()).filter(|text| text.len() >= 64);
        let rest = &parts[usize::from(start.is_some())..];
        self.with_written(
            |world, out| rest.iter().try_for_each(|part| world.write_str(out, *part)),
            |world, written| match start {
                Some(start) => Ok(world.heap.append(start, written, written.chars().count())?.into()),
                None => Ok(world.heap.new_text(written)?.into()),
            },
        )
    }

    pub(super) fn mismatch<T>(&self, symbol: &str, left: Value, right: Value) -> Outcome<T> {
        let unset = self.ident_name(left).or(self.ident_name(right));
        let cause = unset.map_or_else(String::new, |name| format!(": '{}' was never set", name.as_str()));
        fail!("cannot use '{symbol}' on {} and {}{cause}", self.type_name(left), self.type_name(right))
    }
}

fn by_part<const N: usize>(op: Arithmetic, a: [f32; N], b: [f32; N]) -> Option<Value>
where
    [f32; N]: Into<Value>,
{
    let apply: fn(f32, f32) -> f32 = match op {
        Arithmetic::Add => |a, b| a + b,
        Arithmetic::Subtract => |a, b| a - b,
        Arithmetic::Multiply => |a, b| a * b,
        Arithmetic::Divide => |a, b| a / b,
        _ => return None,
    };
    Some(std::array::from_fn::<f32, N, _>(|part| apply(a[part], b[part])).into())
}

//! Rewrites that make a node simpler as it is built.

use super::{Binary, Builder, FloatCC, IntCC, Op, Type, Unary, V, Width};
use cranelift_codegen::ir::condcodes::CondCode;

impl Builder {
    pub(super) fn fold(&mut self, op: Op, ty: Type, operands: &[V]) -> Option<V> {
        match (op, operands) {
            (Op::Unary(unary), &[value]) => self.fold_unary(unary, ty, value),
            (Op::Binary(binary), &[a, b]) => match ty {
                Type::Int => self.fold_ints(binary, a, b),
                Type::Bool => self.fold_conditions(binary, a, b),
                Type::F64 => self.fold_floats(binary, a, b),
                _ => None,
            },
            (Op::Compare(code), &[a, b]) => self.fold_compare(code, a, b),
            (Op::Select, &[_, a, b]) if a == b => Some(a),
            (Op::Select, &[condition, a, b]) => self.as_bool(condition).map(|truth| if truth { a } else { b }),
            (Op::WithLane(lane), &[vector, part]) => {
                let (lanes, part, shift) = (self.bits(vector)?, self.bits(part)?, lane * 32);
                Some(self.constant(ty, lanes & !(u128::from(u32::MAX) << shift) | part << shift))
            }
            _ => None,
        }
    }

    fn as_float(&self, value: V) -> Option<f64> {
        self.bits(value).filter(|_| self.ty(value) == Type::F64).map(|bits| f64::from_bits(bits as u64))
    }

    fn fold_unary(&mut self, op: Unary, ty: Type, value: V) -> Option<V> {
        let inner = self.body.node(value);
        let Some(bits) = self.bits(value) else {
            let source = inner.operands[0];
            return match (op, inner.op) {
                (Unary::Reinterpret, Op::Unary(Unary::Reinterpret)) => Some(source),
                // Every 32-bit float is exactly a 64-bit one.
                (Unary::Convert, Op::Unary(Unary::Convert))
                    if ty == Type::F32 && self.ty(source) == ty && inner.ty == Type::F64 =>
                {
                    Some(source)
                }
                (Unary::Lane(wanted), Op::WithLane(lane)) if lane == wanted => Some(inner.operands[1]),
                (Unary::Lane(_), Op::WithLane(_)) => Some(self.unary(op, ty, source)),
                (Unary::Half(half), Op::Pack) => Some(inner.operands[usize::from(half)]),
                _ => None,
            };
        };
        let (int, float) = (bits as i64, f64::from_bits(bits as u64));
        let folded: u128 = match (op, inner.ty, ty) {
            (Unary::Reinterpret, ..) | (Unary::Convert, Type::Bool, Type::Int) => bits,
            (Unary::Convert, Type::Int, Type::F64) => (int as f64).to_bits().into(),
            (Unary::Convert, Type::Int, Type::F32) => (int as f32).to_bits().into(),
            (Unary::Convert, Type::F64, Type::F32) => (float as f32).to_bits().into(),
            (Unary::Convert, Type::F32, Type::F64) => f64::from(f32::from_bits(bits as u32)).to_bits().into(),
            (Unary::Negate, Type::Int, _) => (int.wrapping_neg() as u64).into(),
            (Unary::Negate, Type::F64, _) => (-float).to_bits().into(),
            (Unary::Splat, ..) => bits * (1 | 1 << 32 | 1 << 64 | 1 << 96),
            (Unary::Lane(lane), ..) => ((bits >> (lane * 32)) as u32).into(),
            (Unary::Half(half), ..) => ((bits >> (half * 64)) as u64).into(),
            _ => return None,
        };
        Some(self.constant(ty, folded))
    }

    fn fold_ints(&mut self, op: Binary, a: V, b: V) -> Option<V> {
        let commutes = matches!(op, Binary::Add | Binary::Multiply | Binary::And | Binary::Or | Binary::Xor);
        let inner = self.body.node(a);
        match (op, self.as_int(a), self.as_int(b)) {
            (_, Some(a), Some(b)) => Some(self.int(on_ints(op, a, b)?)),
            (_, Some(_), None) if commutes => Some(self.binary(op, b, a)),
            (Binary::Add | Binary::Or | Binary::Xor | Binary::ShiftLeft | Binary::ShiftRight, _, Some(0)) => Some(a),
            (Binary::Multiply | Binary::Divide, _, Some(1)) => Some(a),
            (Binary::Subtract, _, Some(b)) => Some(self.with_int(Binary::Add, a, b.wrapping_neg())),
            (Binary::Subtract | Binary::Xor, ..) if a == b => Some(self.int(0)),
            (Binary::Subtract, ..) if inner.op == Op::Binary(Binary::Add) && inner.operands[0] == b => {
                Some(inner.operands[1])
            }
            (Binary::And, _, Some(0xFF)) if matches!(inner.op, Op::Load(Width::U8, _)) => Some(a),
            (Binary::Add, _, Some(b)) if inner.op == Op::Binary(Binary::Add) => {
                let earlier = self.as_int(inner.operands[1])?;
                Some(self.with_int(Binary::Add, inner.operands[0], earlier.wrapping_add(b)))
            }
            _ => None,
        }
    }

    fn fold_conditions(&mut self, op: Binary, a: V, b: V) -> Option<V> {
        let inner = self.body.node(a);
        let [left, right, _] = inner.operands;
        match (op, self.as_bool(a), self.as_bool(b)) {
            (Binary::Xor, Some(a), Some(b)) => Some(self.boolean(a != b)),
            (_, Some(_), None) => Some(self.binary(op, b, a)),
            (Binary::And, _, Some(true)) | (Binary::Or | Binary::Xor, _, Some(false)) => Some(a),
            (Binary::And, _, Some(false)) | (Binary::Or, _, Some(true)) => Some(b),
            (Binary::Xor, _, Some(true)) => match inner.op {
                Op::Compare(code) => Some(self.compare(code.complement(), left, right)),
                Op::CompareFloats(code) if code != FloatCC::OrderedNotEqual => {
                    Some(self.compare_floats(code.complement(), left, right))
                }
                Op::Binary(Binary::Xor) if right == b => Some(left),
                _ => None,
            },
            _ => None,
        }
    }

    fn fold_floats(&mut self, op: Binary, a: V, b: V) -> Option<V> {
        let is_power_of_two = |float: f64| float.is_normal() && float.to_bits() << 12 == 0;
        match (op, self.as_float(a), self.as_float(b)) {
            (Binary::Add, Some(a), Some(b)) => Some(self.float(a + b)),
            (Binary::Subtract, Some(a), Some(b)) => Some(self.float(a - b)),
            (Binary::Multiply, Some(a), Some(b)) => Some(self.float(a * b)),
            (Binary::Divide, Some(a), Some(b)) => Some(self.float(a / b)),
            (Binary::Divide, _, Some(b)) if is_power_of_two(b) && is_power_of_two(1.0 / b) => {
                let reciprocal = self.float(1.0 / b);
                Some(self.binary(Binary::Multiply, a, reciprocal))
            }
            _ => None,
        }
    }

    fn fold_compare(&mut self, code: IntCC, a: V, b: V) -> Option<V> {
        let inner = self.body.node(a);
        match (self.as_int(a), self.as_int(b)) {
            (Some(a), Some(b)) => Some(self.boolean(holds(code, a, b))),
            _ if a == b => Some(self.boolean(holds(code, 0, 0))),
            (Some(_), None) => Some(self.compare(code.swap_args(), b, a)),
            (None, Some(0)) if inner.op == Op::Unary(Unary::Convert) && self.ty(inner.operands[0]) == Type::Bool => {
                match code {
                    IntCC::NotEqual => Some(inner.operands[0]),
                    IntCC::Equal => Some(self.not(inner.operands[0])),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

fn on_ints(op: Binary, a: i64, b: i64) -> Option<i64> {
    Some(match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Subtract => a.wrapping_sub(b),
        Binary::Multiply => a.wrapping_mul(b),
        Binary::Divide => a.checked_div(b)?,
        Binary::Remainder => a.checked_rem(b)?,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::ShiftLeft => a.wrapping_shl(b as u32),
        Binary::ShiftRight => a.wrapping_shr(b as u32),
        Binary::ShiftRightUnsigned => (a as u64).wrapping_shr(b as u32) as i64,
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
        Binary::CopySign => return None,
    })
}

fn holds(code: IntCC, a: i64, b: i64) -> bool {
    let order = if code.unsigned() == code { (a as u64).cmp(&(b as u64)) } else { a.cmp(&b) };
    match code {
        IntCC::Equal => order.is_eq(),
        IntCC::NotEqual => order.is_ne(),
        IntCC::SignedLessThan | IntCC::UnsignedLessThan => order.is_lt(),
        IntCC::SignedLessThanOrEqual | IntCC::UnsignedLessThanOrEqual => order.is_le(),
        IntCC::SignedGreaterThan | IntCC::UnsignedGreaterThan => order.is_gt(),
        IntCC::SignedGreaterThanOrEqual | IntCC::UnsignedGreaterThanOrEqual => order.is_ge(),
    }
}

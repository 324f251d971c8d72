//! Script values as the two words that they are in memory. Generic and specialised code share these.

use super::{Binary, Body, Builder, FloatCC, IntCC, Type, V, Width};
use crate::ir::{Arithmetic, Comparison, Constant, ConstantId, FunctionId, Program, Tag, Tags, UnitId};
use cog_runtime::abi;

/// A head and a payload, both `Int`.
pub type Words = [V; 2];

impl Builder {
    pub fn tag(&mut self, tag: Tag) -> V {
        self.int(tag as i64)
    }

    pub fn load_words(&mut self, base: V, offset: usize) -> Words {
        [self.load(base, offset), self.load(base, offset + abi::PAYLOAD)]
    }

    /// A payload may also be an `F64`.
    pub fn store_words(&mut self, base: V, offset: usize, [head, payload]: Words) {
        self.store(base, offset, head);
        self.store(base, offset + abi::PAYLOAD, payload);
    }

    /// The payload of the value at `index` in the array that the world points to at `table`.
    fn fixed_payload(&mut self, table: usize, index: usize) -> V {
        let values = self.world_word(table);
        self.load_fixed(Type::Int, Width::Whole, values, index * abi::VALUE_SIZE + abi::PAYLOAD)
    }

    pub fn module_state(&mut self, unit: UnitId) -> V {
        self.fixed_payload(abi::MODULE_STATES, unit.index())
    }

    pub fn constant_address(&mut self, id: ConstantId) -> V {
        let constants = self.world_word(abi::CONSTANTS);
        self.offset(constants, id.index() * abi::VALUE_SIZE)
    }

    pub fn constant_words(&mut self, program: &Program, id: ConstantId) -> Words {
        let constant = program.tables.constants[id.index()];
        let pair = |low: f32, high: f32| i64::from(low.to_bits()) | i64::from(high.to_bits()) << 32;
        let (upper, payload) = match constant {
            Constant::Null | Constant::Unset => (0, 0),
            Constant::Bool(truth) => (0, truth.into()),
            Constant::Int(int) => (0, int),
            Constant::Float(float) => (0, float.to_bits() as i64),
            Constant::Vec2([x, y]) => (0, pair(x, y)),
            Constant::Vec3([x, y, z]) => (pair(0.0, z), pair(x, y)),
            Constant::Text(_) => return [self.tag(Tag::Text), self.fixed_payload(abi::CONSTANTS, id.index())],
        };
        [self.int(upper | constant.tag() as i64), self.int(payload)]
    }

    pub fn function_head(&mut self, program: &Program, function: FunctionId) -> V {
        self.int(i64::from(function.0) << 32 | program.callable_tag(function) as i64)
    }

    /// Whether a head, which is known to have one of the tags in `among`, has one of `wanted`.
    pub fn has_tags(&mut self, head: V, among: Tags, wanted: Tags) -> V {
        let (inside, outside) = (among & wanted, among - wanted);
        if inside.is_empty() || outside.is_empty() {
            return self.boolean(outside.is_empty());
        }
        // Only a wide value has more than its tag in its head.
        for (side, code) in [(inside, IntCC::Equal), (outside, IntCC::NotEqual)] {
            if let Some(only) = side.only() {
                let tag = if only.is_wide() { self.with_int(Binary::And, head, 0xFF) } else { head };
                return self.compare_int(code, tag, only as i64);
            }
        }
        let tag = if among.meets(Tags::WIDE) { self.with_int(Binary::And, head, 0xFF) } else { head };
        let (lowest, highest) = (i64::from(inside.0.trailing_zeros()), i64::from(inside.0.ilog2()));
        if outside.iter().all(|other| !(lowest..=highest).contains(&(other as i64))) {
            let above_lowest = self.with_int(Binary::Subtract, tag, lowest);
            return self.compare_int(IntCC::UnsignedLessThanOrEqual, above_lowest, highest - lowest);
        }
        let set = self.int(inside.0.into());
        let shifted = self.binary(Binary::ShiftRightUnsigned, set, tag);
        let bit = self.with_int(Binary::And, shifted, 1);
        self.compare_int(IntCC::NotEqual, bit, 0)
    }

    pub fn is_truthy(&mut self, [head, payload]: Words) -> V {
        let beyond_bool = self.with_int(Binary::And, head, !(Tag::Bool as i64));
        let either = self.binary(Binary::Or, beyond_bool, payload);
        self.compare_int(IntCC::NotEqual, either, 0)
    }

    /// Calls a function's generic body on a frame, and gives the status.
    pub fn call_generic(&mut self, function: FunctionId, frame: V) -> V {
        let entries = self.world_word(abi::ENTRIES);
        let code = self.load(entries, function.index() * abi::ENTRY_SIZE + abi::ENTRY_CODE);
        let resume = self.int(i64::from(function.0) << 32);
        self.call(super::Callee::Address, vec![code, frame, resume], &[Type::Int])[0]
    }

    pub fn has_native_stack(&mut self) -> V {
        let (pointer, limit) = (self.stack_pointer(), self.load(Body::WORLD, abi::NATIVE_STACK_LIMIT));
        self.compare(IntCC::UnsignedGreaterThan, pointer, limit)
    }

    /// Both operands are `Int`, or both are `F64`.
    pub fn compare_numbers(&mut self, op: Comparison, a: V, b: V) -> V {
        let (on_ints, on_floats) = match op {
            Comparison::Equal => (IntCC::Equal, FloatCC::Equal),
            Comparison::NotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
            Comparison::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Comparison::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Comparison::Greater => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            Comparison::GreaterOrEqual => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        };
        if self.ty(a) == Type::Int { self.compare(on_ints, a, b) } else { self.compare_floats(on_floats, a, b) }
    }
}

impl From<Arithmetic> for Binary {
    fn from(op: Arithmetic) -> Binary {
        match op {
            Arithmetic::Add => Binary::Add,
            Arithmetic::Subtract => Binary::Subtract,
            Arithmetic::Multiply => Binary::Multiply,
            Arithmetic::Divide => Binary::Divide,
            Arithmetic::Remainder => Binary::Remainder,
            Arithmetic::BitAnd => Binary::And,
            Arithmetic::BitOr => Binary::Or,
            Arithmetic::BitXor => Binary::Xor,
            Arithmetic::ShiftLeft => Binary::ShiftLeft,
            Arithmetic::ShiftRight => Binary::ShiftRight,
        }
    }
}

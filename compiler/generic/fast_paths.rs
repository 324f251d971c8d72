//! The commonest cases of a few operations, done in place before their helper is called.

use super::Emitter;
use crate::ir::{Arithmetic, Comparison, Op, Operand, Tag};
use crate::ssa::{Binary, Block, Builder, IntCC, Type, V, Width, Words};
use cog_runtime::abi;

/// The blocks in which one fast path has given up, and those in which some path has finished.
#[derive(Default)]
struct Paths {
    missed: Vec<Block>,
    finished: Vec<(Block, Option<V>)>,
}

impl Paths {
    fn require(&mut self, builder: &mut Builder, condition: V) {
        if builder.as_bool(condition) != Some(true) {
            self.missed.push(builder.branch(condition));
        }
    }

    fn require_tag(&mut self, builder: &mut Builder, [head, _]: Words, tag: Tag) {
        let has_tag = builder.compare_int(IntCC::Equal, head, tag as i64);
        self.require(builder, has_tag);
    }

    /// Ends a path, and goes on where it missed. Gives false if it cannot miss.
    fn finish(&mut self, builder: &mut Builder, answer: Option<V>) -> bool {
        self.finished.push((builder.current, answer));
        let missed: Vec<_> = self.missed.drain(..).map(|block| (block, None)).collect();
        if !missed.is_empty() {
            meet(builder, &missed);
        }
        !missed.is_empty()
    }
}

fn meet(builder: &mut Builder, from: &[(Block, Option<V>)]) -> Option<V> {
    if let [(only, answer)] = from {
        builder.current = *only;
        return *answer;
    }
    let meeting = builder.meeting_block(&from.iter().map(|(block, _)| *block).collect::<Vec<_>>());
    for (block, answer) in from {
        builder.current = *block;
        builder.jump(meeting, answer.iter().copied().collect());
    }
    builder.current = meeting;
    from[0].1.map(|_| builder.parameter(meeting, Type::Bool))
}

impl Emitter<'_> {
    /// Runs `each` on the payloads for two ints and for two floats, as far as constants allow.
    /// Gives false if one of the paths cannot miss.
    fn on_numbers(
        &mut self,
        paths: &mut Paths,
        tags: &[Tag],
        operands: [Operand; 2],
        mut each: impl FnMut(&mut Self, &mut Paths, Tag, V, V) -> Option<V>,
    ) -> bool {
        for tag in tags.iter().copied().filter(|_| self.is_tuned).collect::<Vec<_>>() {
            let mut words = operands.map(|operand| self.read(operand));
            for [head, payload] in &mut words {
                // A small int constant does as well as a float.
                let is_small = self.builder.as_int(*payload).is_some_and(|int| int.unsigned_abs() < 1 << 53);
                if tag == Tag::Float && is_small && self.builder.as_int(*head) == Some(Tag::Int as i64) {
                    (*head, *payload) = (self.builder.tag(tag), self.builder.convert(Type::F64, *payload));
                }
            }
            if words.iter().any(|[head, _]| self.builder.as_int(*head).is_some_and(|head| head != tag as i64)) {
                continue;
            }
            words.iter().for_each(|words| paths.require_tag(&mut self.builder, *words, tag));
            let ty = if tag == Tag::Int { Type::Int } else { Type::F64 };
            let [a, b] = words.map(|[_, payload]| self.builder.reinterpret(ty, payload));
            let answer = each(self, paths, tag, a, b);
            if !paths.finish(&mut self.builder, answer) {
                return false;
            }
        }
        true
    }

    pub(super) fn compare(
        &mut self,
        op: Comparison,
        left: Operand,
        right: Operand,
        slow: impl FnOnce(&mut Self) -> V,
    ) -> V {
        let mut paths = Paths::default();
        let fast = |this: &mut Self, _: &mut Paths, _, a, b| Some(this.builder.compare_numbers(op, a, b));
        if self.on_numbers(&mut paths, &[Tag::Int, Tag::Float], [left, right], fast) {
            let answer = slow(self);
            paths.finish(&mut self.builder, Some(answer));
        }
        meet(&mut self.builder, &paths.finished).expect("every path has an answer")
    }

    pub(super) fn with_fast_paths(&mut self, op: &Op, slow: impl FnOnce(&mut Self)) {
        let mut paths = Paths::default();
        if !self.is_tuned || self.fast_paths(op, &mut paths) {
            slow(self);
            paths.finish(&mut self.builder, None);
        }
        meet(&mut self.builder, &paths.finished);
    }

    /// Gives whether the helper is still needed.
    fn fast_paths(&mut self, op: &Op, paths: &mut Paths) -> bool {
        match *op {
            Op::Arithmetic { dst, op, left, right } => {
                let tags: &[Tag] = match (op, left, right) {
                    (_, Operand::Constant(_), Operand::Constant(_)) => &[],
                    (Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply, ..) => &[Tag::Int, Tag::Float],
                    (Arithmetic::Divide, ..) => &[Tag::Float],
                    _ => &[Tag::Int],
                };
                self.on_numbers(paths, tags, [left, right], |this, paths, tag, a, b| {
                    if op == Arithmetic::Remainder {
                        let is_positive = this.builder.compare_int(IntCC::SignedGreaterThan, b, 0);
                        paths.require(&mut this.builder, is_positive);
                    }
                    let words = [this.builder.tag(tag), this.builder.binary(op.into(), a, b)];
                    this.write(dst, words);
                    None
                })
            }
            Op::GetSlot { dst, object, layout, slot }
                if !self.plan.shapes[layout.index()].slots[slot as usize].is_wide =>
            {
                let (slot, [_, object]) =
                    (self.plan.shapes[layout.index()].slots[slot as usize], self.read(Operand::Reg(object)));
                let (base, offset) = self.displaced(object, slot.tag as usize);
                let tag = self.builder.load_as(Type::Int, Width::U8, base, offset);
                let is_plain = self.builder.compare_int(IntCC::UnsignedLessThan, tag, Tag::Boxed as i64);
                paths.require(&mut self.builder, is_plain);
                let (base, offset) = self.displaced(object, slot.payload as usize);
                let payload = self.builder.load(base, offset);
                self.write(dst, [tag, payload]);
                paths.finish(&mut self.builder, None)
            }
            Op::GetIndex { dst, object, index } => {
                let (address, kind) = self.packed_item(paths, object, index);
                let is_packed = self.builder.compare_int(IntCC::NotEqual, kind, abi::MIXED.into());
                paths.require(&mut self.builder, is_packed);
                let payload = self.builder.load(address, 0);
                self.write(dst, [kind, payload]);
                paths.finish(&mut self.builder, None)
            }
            Op::SetIndex { object, index, value } => {
                let (address, kind) = self.packed_item(paths, object, index);
                let [head, payload] = self.read(value);
                let fits = self.builder.compare(IntCC::Equal, head, kind);
                paths.require(&mut self.builder, fits);
                let needs_no_barrier = self.builder.compare_int(IntCC::UnsignedLessThan, kind, Tag::Function as i64);
                paths.require(&mut self.builder, needs_no_barrier);
                self.builder.store(address, 0, payload);
                paths.finish(&mut self.builder, None)
            }
            _ => true,
        }
    }

    /// Where an array's item is if the array is packed, and the array's kind.
    fn packed_item(&mut self, paths: &mut Paths, array: Operand, index: Operand) -> (V, V) {
        let (array, index, builder) = (self.read(array), self.read(index), &mut self.builder);
        paths.require_tag(builder, array, Tag::Array);
        paths.require_tag(builder, index, Tag::Int);
        let length = builder.load(array[1], abi::ARRAY_LENGTH);
        let is_inside = builder.compare(IntCC::UnsignedLessThan, index[1], length);
        paths.require(builder, is_inside);
        let (data, offset) =
            (builder.load(array[1], abi::ARRAY_DATA), builder.with_int(Binary::ShiftLeft, index[1], 3));
        (builder.binary(Binary::Add, data, offset), builder.load_as(Type::Int, Width::U8, array[1], abi::DETAIL))
    }
}

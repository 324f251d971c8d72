//! `container[index]` and the turns of a `for` loop, on an array, a map or a string.

use super::values::Val;
use super::{Flow, Pass};
use crate::ir::{Constant, Operand, Pc, Reg, Tag, Tags};
use crate::predict::Ty;
use crate::ssa::{Body, IntCC, V};
use cog_runtime::abi::{self, Helper};

const INDEXED: Tags = Tags::of(&[Tag::Array, Tag::Map, Tag::Text]);

impl Pass<'_> {
    pub(super) fn get_index(&mut self, container: Operand, key: Operand) -> Flow {
        let name = match key {
            Operand::Constant(id) if let Constant::Text(name) = self.program.tables.constants[id.index()] => Some(name),
            _ => None,
        };
        let (container, index) = (self.get(container), self.get(key));
        let ty = self.shared.prediction.element(self.program, container.ty, name);
        let slow = |this: &mut Self| this.compute(Helper::GetIndex, &[], &[container, index], Tags::ANY, ty);
        let each = |this: &mut Self, container: Val, tag: Tag| {
            let item = match tag {
                Tag::Array => {
                    let length = this.array_length(container.payload);
                    let index = this.checked_index(index, length)?;
                    this.load_item(container, index)?
                }
                Tag::Map => this.map_get((container, index), ty, &|this| Ok(this.null()))?,
                _ => this.ascii_at(container, index, |this, code| Ok(this.character(code)), slow)?,
            };
            this.give(item)
        };
        let handled = if index.expected().meets(Tags::NUMBER) { INDEXED } else { Tag::Map.into() };
        self.by_tag(container, (handled, INDEXED), each, &|this| slow(this).and_then(|item| this.give(item)))
    }

    pub(super) fn set_index(&mut self, container: Operand, index: Operand, value: Operand) -> Flow {
        let (container, index, value) = (self.get(container), self.get(index), self.get(value));
        let store = |this: &mut Self| this.ask(Helper::SetIndex, &[], &[container, index, value]).map(drop);
        let each = |this: &mut Self, container: Val, tag: Tag| {
            if tag == Tag::Map {
                return this.map_set(container, index, value);
            }
            let length = this.array_length(container.payload);
            let (position, value) = (this.checked_index(index, length)?, this.settled(value)?);
            this.replace_item(container, position, value, &store)
        };
        let handled = if index.expected().meets(Tags::NUMBER) { INDEXED - Tag::Text } else { Tag::Map.into() };
        self.by_tag(container, (handled, INDEXED - Tag::Text), each, &|this| {
            store(this)?;
            this.forget_arrays();
            this.forget_maps();
            this.note_effect();
            Ok(())
        })
    }

    pub(super) fn next_turn(&mut self, walk: Reg, key: Option<Reg>, item: Reg, done: Pc) -> Flow {
        let [collection, position, mark] = [0, 1, 2].map(|offset| self.get(Operand::Reg(Reg(walk.0 + offset))));
        let (position, mark) = (self.require(position, Tag::Int)?, self.require(mark, Tag::Int)?);
        let (key_ty, item_ty) = self.shared.prediction.turn(collection.ty, key.is_some());
        let assign = move |this: &mut Self, turn: [Val; 4]| {
            let registers = [Some(Reg(walk.0 + 1)), Some(Reg(walk.0 + 2)), key, Some(item)];
            for (register, value) in registers.into_iter().zip(turn) {
                register.into_iter().for_each(|register| this.env.registers[register.index()] = value);
            }
            Ok(())
        };
        let slow = |this: &mut Self| {
            let null = this.null();
            let places = this.spill(&[collection, position, mark, null, null]);
            let key_place = if key.is_some() { places[3] } else { this.builder.int(0) };
            let status = this.run_helper(Helper::Next, &[], &[places[0], key_place, places[4]]);
            this.require_success(status);
            let has_turn = this.is_nonzero(status);
            let [turn, over] = this.split(has_turn);
            this.fork(over, done, turn)?;
            let (int, any) = ((Tag::Int.into(), Ty::of(Tag::Int)), Tags::ANY);
            let mut offsets = (1..).map(|index| abi::ARGUMENTS + index * abi::VALUE_SIZE);
            let turn = [int, int, (any, key_ty), (any, item_ty)]
                .map(|(tags, ty)| this.load_value(Body::WORLD, offsets.next().unwrap_or(0), tags, ty));
            assign(this, turn)
        };
        let each = |this: &mut Self, collection: Val, tag: Tag| {
            let is_array = tag == Tag::Array;
            let length =
                if is_array { this.array_length(collection.payload) } else { this.text_length(collection.payload) };
            if is_array {
                let has_not_shrunk = this.builder.compare(IntCC::UnsignedGreaterThanOrEqual, length, mark.payload);
                this.guard(has_not_shrunk)?;
            }
            let has_turn = this.builder.compare(IntCC::UnsignedLessThan, position.payload, length);
            let [turn, over] = this.split(has_turn);
            this.fork(over, done, turn)?;
            let next = this.builder.offset(position.payload, 1);
            let (next, length) = (this.tagged(Tag::Int, next), this.tagged(Tag::Int, length));
            if is_array {
                let item = this.load_item(collection, position.payload)?;
                return assign(this, [next, length, position, item]);
            }
            let on_ascii = |this: &mut Self, code: V| {
                let character = this.character(code);
                assign(this, [next, next, position, character]).map(|()| character)
            };
            this.ascii_at(collection, position, on_ascii, |this| slow(this).map(|()| this.null())).map(drop)
        };
        let handled = if collection.is_predicted() { INDEXED - Tag::Map } else { Tag::Array.into() };
        self.by_tag(collection, (handled, INDEXED), each, &slow)
    }
}

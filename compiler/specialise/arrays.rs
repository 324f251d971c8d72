//! Arrays: making them, and their lengths and items.

use super::memory::{Class, Place};
use super::values::Val;
use super::{Flow, Pass};
use crate::ir::{ConstantId, Operand, Tag, Tags};
use crate::plan::explain::Subject;
use crate::predict::Site;
use crate::ssa::{Binary, Body, IntCC, Type, V, Width};
use cog_runtime::abi::{self, Helper};

const LONGEST_MADE_IN_PLACE: usize = 16;

/// The tag that an array of such items is packed with.
fn packed_tag(tags: Tags) -> Option<Tag> {
    tags.only().filter(|tag| !tag.is_wide())
}

impl Pass<'_> {
    pub(super) fn array_length(&mut self, array: V) -> V {
        if let Some(items) = self.unmade_items(array) {
            return self.builder.size(items.len());
        }
        self.load_known(Class::Length, array, Width::Whole, abi::ARRAY_LENGTH)
    }

    fn has_kind(&mut self, array: V, kind: V) -> V {
        let actual = self.load_known(Class::Kind, array, Width::U8, abi::DETAIL);
        self.builder.compare(IntCC::Equal, actual, kind)
    }

    fn is_mixed(&mut self, array: V) -> V {
        let mixed = self.builder.int(abi::MIXED.into());
        self.has_kind(array, mixed)
    }

    /// Items take `1 << shift` bytes.
    fn item_address(&mut self, array: V, index: V, shift: V) -> V {
        let data = self.load_known(Class::Data, array, Width::Whole, abi::ARRAY_DATA);
        let offset = self.builder.binary(Binary::ShiftLeft, index, shift);
        self.builder.binary(Binary::Add, data, offset)
    }

    /// The address of an item of a packed array, as a base and an offset.
    fn packed_address(&mut self, array: V, index: V) -> (V, usize) {
        match self.builder.as_int(index) {
            Some(small @ 0..0x1000) => {
                (self.load_known(Class::Data, array, Width::Whole, abi::ARRAY_DATA), small as usize * 8)
            }
            _ => {
                let shift = self.builder.int(3);
                (self.item_address(array, index, shift), 0)
            }
        }
    }

    fn array_value(&mut self, array: V) -> Val {
        let ty = self.shared.prediction.types.site(Site::Array(self.origin()));
        Val { ty, ..self.tagged(Tag::Array, array) }
    }

    pub(super) fn new_array(&mut self, operands: &[Operand]) -> Flow {
        let items = self.get_all(operands);
        if items.len() > LONGEST_MADE_IN_PLACE {
            let first = self.spill(&items)[0];
            return self.copy_into_new_array(first, items.len());
        }
        let items = items.into_iter().map(|item| self.settled(item)).collect::<Flow<Vec<Val>>>()?;
        if let Some(array) = self.unmade_array(&items) {
            let array = self.array_value(array);
            return self.give(array);
        }
        // The array starts with the kind that it is expected to keep.
        let own = self.array_value(V::NONE).ty;
        let expected = self.shared.prediction.items(own).tags;
        let proven = items.iter().fold(Tags::NONE, |tags, item| tags | item.tags);
        let packed = packed_tag(expected | proven);
        if packed.is_none() && packed_tag(expected).is_some() {
            let first = self.spill(&items)[0];
            return self.copy_into_new_array(first, items.len());
        }
        let kind = packed.map_or(abi::MIXED, |tag| tag as u8);
        let item_bytes = if packed.is_some() { abi::PAYLOAD } else { abi::VALUE_SIZE };
        // An array that starts empty and is expected to get items has room for a few.
        let capacity = if items.is_empty() && !expected.is_empty() { 4 } else { items.len() };
        let data = match abi::size_class(capacity * item_bytes).filter(|_| capacity > 0) {
            Some(class) => self.allocate(class)?,
            None => self.builder.size(abi::PAYLOAD),
        };
        for (index, item) in items.iter().enumerate() {
            match self.stored_words(*item) {
                [_, payload] if packed.is_some() => self.builder.store(data, index * item_bytes, payload),
                words => self.builder.store_words(data, index * item_bytes, words),
            }
        }
        let array = self.allocate(abi::size_class(abi::ARRAY_SIZE).expect("an array's record is small"))?;
        let first_word = self.array_header(kind.into(), capacity);
        let [length, capacity, kind] = [items.len(), capacity, kind.into()].map(|number| self.builder.size(number));
        self.builder.store(array, 0, first_word);
        self.builder.store(array, abi::ARRAY_LENGTH, length);
        self.builder.store(array, abi::ARRAY_DATA, data);
        for (class, value) in
            [(Class::Length, length), (Class::Capacity, capacity), (Class::Kind, kind), (Class::Data, data)]
        {
            self.remember_int(Place::new(class, array), value);
        }
        let array = self.array_value(array);
        self.give(array)
    }

    pub(super) fn constant_array(&mut self, first: ConstantId, count: u32) -> Flow {
        let first = self.builder.constant_address(first);
        self.copy_into_new_array(first, count as usize)
    }

    fn copy_into_new_array(&mut self, first: V, count: usize) -> Flow {
        let dst = self.result_address();
        let status = self.run_helper(Helper::NewArray, &[count], &[dst, first]);
        self.require_success(status);
        let array = self.builder.load(Body::WORLD, abi::RESULT + abi::PAYLOAD);
        let array = self.array_value(array);
        self.give(array)
    }

    /// The index as an int below the length.
    pub(super) fn checked_index(&mut self, index: Val, length: V) -> Flow<V> {
        let index = self.as_whole(index)?;
        let is_inside = self.builder.compare(IntCC::UnsignedLessThan, index, length);
        self.guard(is_inside).map(|()| index)
    }

    /// The index is below the length.
    pub(super) fn load_item(&mut self, array: Val, index: V) -> Flow<Val> {
        let (ty, base) = (self.shared.prediction.items(array.ty), array.payload);
        if let Some((items, index)) = self.unmade_items(base).zip(self.builder.as_int(index)) {
            return Ok(items[index as usize]);
        }
        let kind = self.load_known(Class::Kind, base, Width::U8, abi::DETAIL);
        let known =
            self.builder.as_int(kind).map(|kind| (kind != i64::from(abi::MIXED)).then(|| Tag::ALL[kind as usize]));
        if let Some(tag) = known.unwrap_or(packed_tag(ty.tags)) {
            let is_packed = self.builder.compare_int(IntCC::Equal, kind, tag as i64);
            self.tally_tag(Subject::Items, tag.into(), kind);
            self.guard(is_packed)?;
            let place = Place { class: Class::Items(tag), base, index };
            if let Some(item) = self.env.recall(place).and_then(|known| known.value) {
                return Ok(item);
            }
            let (address, offset) = self.packed_address(base, index);
            let payload = self.builder.load_as(
                if tag == Tag::Float { Type::F64 } else { Type::Int },
                Width::Whole,
                address,
                offset,
            );
            let item = Val { ty, ..self.tagged(tag, payload) };
            self.remember(place, item);
            return Ok(item);
        }
        let is_mixed = self.is_mixed(base);
        if ty.tags.within(Tags::WIDE) && !ty.tags.is_empty() {
            self.guard(is_mixed)?;
        }
        // An array that may hold several types may hold only one so far. Both kinds are read without a branch.
        let extra = self.builder.convert(Type::Int, is_mixed);
        let shift = self.builder.with_int(Binary::Add, extra, 3);
        let address = self.item_address(base, index, shift);
        let (first_word, skipped) = (self.builder.load(address, 0), self.builder.with_int(Binary::ShiftLeft, extra, 3));
        let address = self.builder.binary(Binary::Add, address, skipped);
        Ok(Val {
            head: self.builder.select(is_mixed, first_word, kind),
            payload: self.builder.load(address, 0),
            tags: Tags::ANY,
            ty,
        })
    }

    /// Writes an item, if the array's kind takes it and `has_room` holds. If not, `slow` must do it.
    fn store_item(&mut self, array: Val, index: V, value: Val, has_room: V, slow: &dyn Fn(&mut Self) -> Flow) -> Flow {
        let (base, expected) = (array.payload, self.shared.prediction.items(array.ty).tags);
        let forget_items =
            |this: &mut Self| this.forget(|class| matches!(class, Class::Items(tag) if value.tags.has(tag)));
        let store_packed = |this: &mut Self| {
            let ((address, offset), [_, payload]) = (this.packed_address(base, index), this.stored_words(value));
            this.builder.store(address, offset, payload);
            match packed_tag(value.tags) {
                Some(tag) => this.note_store(Place { class: Class::Items(tag), base, index }, value),
                None => forget_items(this),
            }
            Ok(())
        };
        let reshape = |this: &mut Self| {
            this.builder.make_cold();
            slow(this)?;
            this.forget(|class| matches!(class, Class::Kind | Class::Capacity | Class::Data | Class::Fuel));
            forget_items(this);
            Ok(())
        };
        let with_room = |this: &mut Self| {
            let [head, _] = this.words(value);
            let is_same_kind =
                if value.tags.within(Tags::WIDE) { this.builder.boolean(false) } else { this.has_kind(base, head) };
            if packed_tag(expected | value.tags).is_some() {
                return this.either(is_same_kind, store_packed, reshape);
            }
            let store_mixed = |this: &mut Self| {
                let (shift, words) = (this.builder.int(4), this.stored_words(value));
                let address = this.item_address(base, index, shift);
                this.builder.store_words(address, 0, words);
                Ok(())
            };
            let is_mixed = this.is_mixed(base);
            this.either(is_mixed, store_mixed, |this| this.either(is_same_kind, store_packed, reshape))
        };
        self.either(has_room, with_room, reshape)?;
        self.note_effect();
        self.barrier(base, value)
    }

    /// The position is below the length.
    pub(super) fn replace_item(
        &mut self,
        array: Val,
        position: V,
        value: Val,
        slow: &dyn Fn(&mut Self) -> Flow,
    ) -> Flow {
        if let Some(tag) = packed_tag(self.shared.prediction.items(array.ty).tags | value.tags) {
            let kind = self.builder.tag(tag);
            let is_packed = self.has_kind(array.payload, kind);
            self.guard(is_packed)?;
        }
        let always = self.builder.boolean(true);
        self.store_item(array, position, value, always, slow)
    }

    pub(super) fn push(&mut self, array: Val, value: Val) -> Flow {
        let (base, value) = (array.payload, self.settled(value)?);
        let length = self.array_length(base);
        let capacity = self.load_known(Class::Capacity, base, Width::U32, abi::ARRAY_CAPACITY);
        let has_room = self.builder.compare(IntCC::UnsignedLessThan, length, capacity);
        self.store_item(array, length, value, has_room, &|this| {
            let address = this.spill(&[value])[0];
            let status = this.builder.rare_helper(Helper::Push, &[base, address]);
            this.require_success(status);
            Ok(())
        })?;
        let longer = self.builder.offset(length, 1);
        self.set_length(base, longer);
        Ok(())
    }

    pub(super) fn set_length(&mut self, array: V, length: V) {
        self.builder.store(array, abi::ARRAY_LENGTH, length);
        let length = self.tagged(Tag::Int, length);
        self.note_store(Place::new(Class::Length, array), length);
    }
}

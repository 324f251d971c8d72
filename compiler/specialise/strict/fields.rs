//! The fields of a map that stands for a struct: one that is missing is null.

use super::super::fields::MOST_FIELD_TESTS;
use super::super::memory::{Class, Known, Place};
use super::super::values::Val;
use super::super::{Flow, Pass};
use super::Call;
use crate::ir::{LayoutId, Tag, Tags, TextId};
use cog_runtime::builtins::Strict;

impl Pass<'_> {
    pub(super) fn strict_field(&mut self, call: Call, object: Val) -> Flow<Val> {
        let Some(name) = call.name else { return self.by_row(call) };
        let stored = call.arguments.get(2).copied();
        self.in_place_or_by_row(call, object, Tag::Map.into(), |this, map| {
            let expected = this.layouts_of(map).unwrap_or_default();
            if expected == [LayoutId::EMPTY_MAP] && !stored.is_some_and(|value| value.expected().has(Tag::Null)) {
                return this.in_table(call, map, name);
            }
            let slot_in =
                |layout: &LayoutId| Some((*layout, this.program.tables.layout(*layout).slot_of(name)? as u32));
            let mut slots: Vec<(LayoutId, u32)> = expected.iter().filter_map(slot_in).collect();
            if slots.len() > MOST_FIELD_TESTS {
                slots.clear();
            }
            let in_slot = |this: &mut Self, (layout, slot): (LayoutId, u32)| match stored {
                Some(value) => this.store_field(map, (layout, slot), value, false).map(|()| this.null()),
                None => this.load_field(map, layout, slot),
            };
            let has_layout = |this: &mut Self, (layout, _): (LayoutId, u32)| this.has_layout(map, layout);
            if let ([only], [_]) = (&slots[..], &expected[..]) {
                let is_expected = has_layout(this, *only);
                this.guard(is_expected)?;
                return in_slot(this, *only);
            }
            let are_all = !slots.is_empty() && slots.len() == expected.len();
            let rest = |this: &mut Self| if are_all { Err(this.exit()) } else { this.by_name(call, map, name) };
            this.dispatch_value(&slots, has_layout, in_slot, &rest)
        })
    }

    /// For a map that has no fields, such as one that is global. What it holds is remembered as a field's value is.
    fn in_table(&mut self, call: Call, map: Val, name: TextId) -> Flow<Val> {
        let is_plain = self.has_layout(map, LayoutId::EMPTY_MAP);
        self.guard(is_plain)?;
        let (key, index) = (self.name_value(name), self.builder.size(name.index()));
        let place = Place { class: Class::NAMED_VALUE, base: map.payload, index };
        if let Some(&value) = call.arguments.get(2) {
            let value = self.require(value, Tags::ANY - Tag::Null)?;
            let is_other = |known: &&Known| known.place.class == place.class && known.place.index != index;
            let others: Vec<Known> = self.env.memory.iter().filter(is_other).copied().collect();
            self.map_set(map, key, value)?;
            self.env.memory.extend(others);
            self.remember(place, value);
            return Ok(self.null());
        }
        if let Some(value) = self.env.recall(place).and_then(|known| known.value) {
            return Ok(value);
        }
        let missing = |this: &mut Self| if call.op == Strict::Field { Err(this.exit()) } else { Ok(this.null()) };
        let value = self.map_get((map, key), call.ty, &missing)?;
        self.remember(place, value);
        Ok(value)
    }

    fn by_name(&mut self, call: Call, map: Val, name: TextId) -> Flow<Val> {
        let is_array = self.has_layout(map, LayoutId::KEYED_ARRAY);
        let is_struct = self.builder.not(is_array);
        self.guard(is_struct)?;
        let key = self.name_value(name);
        let Some(&value) = call.arguments.get(2) else {
            return self.map_get((map, key), call.ty, &|this| Ok(this.null()));
        };
        // Storing null removes the key.
        let is_present = self.has_tags(value, Tags::ANY - Tag::Null);
        let store = |this: &mut Self| {
            let value = this.narrow(value, Tags::ANY - Tag::Null);
            this.write_member(map, name, value, &|this| this.map_set(map, key, value)).map(|()| this.null())
        };
        self.either_value(is_present, store, |this| this.by_row(call).map(|_| this.null()))
    }
}

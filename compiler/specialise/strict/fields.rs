//! The fields of a map that stands for a struct: one that is missing is null.

use super::super::values::Val;
use super::super::{Flow, Pass};
use super::Call;
use crate::ir::{LayoutId, Tag, Tags, TextId};

/// With more layouts than this, the table of members finds a field sooner than a test for each.
const MOST_TESTS: usize = 3;

impl Pass<'_> {
    pub(super) fn strict_field(&mut self, call: Call, object: Val) -> Flow<Val> {
        let Some(name) = call.name else { return self.by_row(call) };
        let stored = call.arguments.get(2).copied();
        self.in_place_or_by_row(call, object, Tag::Map.into(), |this, map| {
            let expected = this.layouts_of(map).unwrap_or_default();
            let slot_in =
                |layout: &LayoutId| Some((*layout, this.program.tables.layout(*layout).slot_of(name)? as u32));
            let mut slots: Vec<(LayoutId, u32)> = expected.iter().filter_map(slot_in).collect();
            if slots.len() > MOST_TESTS {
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

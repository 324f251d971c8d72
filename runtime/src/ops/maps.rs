//! Maps. The keys of a literal are fields of its layout, and all others are in its table.
//!
//! A removed field is unset for good. If its key comes back it goes to the table, which keeps the
//! order of insertion right: the fields, then the table.

use crate::heap::{Object, OutOfMemory, Value, View};
use crate::image::LayoutId;
use crate::world::{Outcome, World, fail};

/// The one value that stands for all that equal `key`. Null and anything that is not equal to itself have none.
#[inline(always)]
pub fn normal_form(key: Value) -> Option<Value> {
    // Adding zero turns a negative zero into the other one.
    match key.view() {
        View::Null => None,
        View::Float(float) => (!float.is_nan()).then(|| key.as_whole().map_or(key, Value::from)),
        View::Vec2(parts) => (!parts.iter().any(|part| part.is_nan())).then(|| parts.map(|part| part + 0.0).into()),
        View::Vec3(parts) => (!parts.iter().any(|part| part.is_nan())).then(|| parts.map(|part| part + 0.0).into()),
        _ => Some(key),
    }
}

impl World {
    pub(crate) fn new_map(&mut self) -> Result<Object, OutOfMemory> {
        self.heap.new_object(LayoutId::EMPTY_MAP, &[])
    }

    #[inline(always)]
    fn slot_of_key(&self, map: Object, key: Value) -> Option<usize> {
        if map.layout() == LayoutId::EMPTY_MAP {
            return None;
        }
        let slot = self.members.slot_of_key(map.layout(), key.as_text()?)?;
        (!map.get(&self.heap, slot).is_unset()).then_some(slot)
    }

    #[inline(always)]
    pub(crate) fn map_get(&self, map: Object, key: Value) -> Option<Value> {
        match self.slot_of_key(map, key) {
            Some(slot) => Some(map.get(&self.heap, slot)),
            None => map.table()?.lookup(normal_form(key)?),
        }
    }

    #[inline(always)]
    pub(crate) fn map_set(&mut self, map: Object, key: Value, value: Value) -> Outcome<()> {
        match (self.slot_of_key(map, key), normal_form(key)) {
            (Some(slot), _) => map.set(&mut self.heap, slot, value),
            (None, Some(key)) => map.table_or_new(&mut self.heap).insert(&mut self.heap, key, value)?,
            (None, None) => return fail!("{} cannot be a key of a map", self.quoted(key)),
        }
        Ok(())
    }

    pub(crate) fn map_remove(&mut self, map: Object, key: Value) -> bool {
        match self.slot_of_key(map, key) {
            Some(slot) => {
                map.set(&mut self.heap, slot, Value::UNSET);
                true
            }
            None => map.table().zip(normal_form(key)).is_some_and(|(table, key)| table.remove(key).is_some()),
        }
    }

    fn field_count(&self, map: Object) -> usize {
        self.image.tables.layout(map.layout()).fields.len()
    }

    pub(crate) fn map_count(&self, map: Object) -> usize {
        let fields = (0..self.field_count(map)).filter(|slot| !map.get(&self.heap, *slot).is_unset());
        fields.count() + map.table().map_or(0, |table| table.count())
    }

    pub(crate) fn map_clear(&mut self, map: Object) {
        (0..self.field_count(map)).for_each(|slot| map.set(&mut self.heap, slot, Value::UNSET));
        if let Some(table) = map.table() {
            table.clear(&mut self.heap);
        }
    }

    pub(crate) fn map_copy(&mut self, map: Object) -> Result<Object, OutOfMemory> {
        let copy = self.heap.copy_fields(map)?;
        if let Some(table) = map.table() {
            let table = self.heap.copy_table(table)?;
            copy.set_table(&mut self.heap, table);
        }
        Ok(copy)
    }

    /// The first visible field or key from `cursor` on, and the cursor after it. Instances can be walked too.
    #[inline]
    pub(crate) fn next_entry(&self, object: Object, cursor: u64) -> Option<(Value, Value, u64)> {
        let tables = &self.image.tables;
        let fields = &tables.layout(object.layout()).fields;
        let is_map = Value::from(object).as_map().is_some();
        for (slot, field) in fields.iter().enumerate().skip(cursor as usize) {
            let value = object.get(&self.heap, slot);
            if !value.is_unset() && (is_map || !tables.is_hidden(field)) {
                return Some((self.text(field.name).into(), value, slot as u64 + 1));
            }
        }
        let skipped = fields.len() as u64;
        let (key, value, next) = object.table()?.next(cursor.saturating_sub(skipped))?;
        Some((key, value, next + skipped))
    }

    pub(crate) fn map_entries(&self, map: Object) -> impl Iterator<Item = (Value, Value)> {
        std::iter::successors(self.next_entry(map, 0), move |last| self.next_entry(map, last.2))
            .map(|(key, value, _)| (key, value))
    }
}

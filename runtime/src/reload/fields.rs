//! Fills a carried object: its fields go by name, and those without a value are owed their first one.

use super::carry::Carrier;
use super::matching::STATE;
use crate::heap::{Object, OutOfMemory, Value};
use crate::image::{FieldOutline, FirstValue, LayoutId, LayoutKind, UnitId, entity_slot};

/// A script variable or a field that is to get its first value.
pub struct Owed {
    pub object: Object,
    pub slot: usize,
    /// The context of the function that computes it.
    pub state: Value,
    /// It was there before, and unset. It is only owed if the top level has been moved past its declaration.
    pub was_awaited: bool,
}

impl Carrier<'_> {
    pub(super) fn fill_object(&mut self, position: usize, before: Object, after: Object) -> Result<(), OutOfMemory> {
        let layout = self.new.layout(after.layout());
        match (layout.kind, self.census.seen[position].layout) {
            (LayoutKind::Captures, _) => self.fill_captures(Some(position), after, layout.unit)?,
            (LayoutKind::State | LayoutKind::Instance, Some(old)) => self.fill_by_name(position, old, after)?,
            (LayoutKind::Map, Some(old)) if before != after && after.layout() == LayoutId::EMPTY_MAP => {
                return self.fill_plain_map(position, old, before, after);
            }
            _ => {
                for slot in 0..layout.fields.len() {
                    let value = self.value(self.census.fields(position).get(slot).copied().into())?;
                    let is_lost = after.layout() == LayoutId::ENTITY && slot == entity_slot::STATE;
                    let is_lost = is_lost && value.as_map().is_some();
                    after.set(&mut self.world.heap, slot, if is_lost { Value::NULL } else { value });
                }
            }
        }
        if let Some(table) = before.table() {
            let entries = table.entries().map(|(key, value)| Ok((self.value(key)?, self.value(value)?)));
            let entries: Vec<_> = entries.collect::<Result<_, OutOfMemory>>()?;
            table.replace_entries(&mut self.world.heap, &entries)?;
            after.set_table(&mut self.world.heap, table);
        }
        self.carry_waiters(before, after)
    }

    fn carry_waiters(&mut self, before: Object, after: Object) -> Result<(), OutOfMemory> {
        for (event, list) in self.world.heap.waiters(before).into_iter().flat_map(|lists| lists.entries()) {
            let list = self.value(list)?;
            self.world.heap.waiters_or_new(after).insert(&mut self.world.heap, event, list)?;
        }
        Ok(())
    }

    /// Each entry keeps its cursor, so a loop over the map goes on where it was.
    fn fill_plain_map(&mut self, at: usize, old: LayoutId, before: Object, after: Object) -> Result<(), OutOfMemory> {
        let (table, fields) = (after.table_or_new(&mut self.world.heap), &self.matching.old.layout(old).fields);
        let mut entries = Vec::new();
        for (slot, field) in fields.iter().enumerate().filter(|(_, field)| !field.name.starts_with('<')) {
            entries.push((self.world.heap.new_text(&field.name)?.into(), self.census.fields(at)[slot], slot as u64));
        }
        if let Some(own) = before.table() {
            let all = std::iter::successors(own.next(0), |last| own.next(last.2));
            entries.extend(all.map(|(key, value, next)| (key, value, next - 1 + fields.len() as u64)));
        }
        for (key, value, cursor) in entries.into_iter().filter(|(_, value, _)| !value.is_unset()) {
            let (key, value) = (self.value(key)?, self.value(value)?);
            table.skip_to(cursor);
            table.insert(&mut self.world.heap, key, value)?;
        }
        self.carry_waiters(before, after)
    }

    /// The old slot of a new field. One that was removed, and kept for old code, is not taken for a new one of its name.
    fn old_slot(&mut self, old: LayoutId, new: LayoutId, slot: usize) -> Option<usize> {
        let (ours, theirs) = (&self.matching.old.layout(old).fields, &self.new.layout(new).fields);
        let find = |(slot, field): (usize, &FieldOutline)| {
            let is_it = |other: &FieldOutline| other.name == field.name || other.name == field.spelling();
            if ours.get(slot).is_some_and(is_it) { Some(slot) } else { ours.iter().position(is_it) }
        };
        self.slots.entry((old, new)).or_insert_with(|| theirs.iter().enumerate().map(find).collect())[slot]
    }

    /// The matching has seen to it that there is a value for each.
    pub(super) fn fill_captures(
        &mut self,
        position: Option<usize>,
        captures: Object,
        unit: Option<UnitId>,
    ) -> Result<(), OutOfMemory> {
        let seen = position.map(|position| self.census.seen[position]);
        for (slot, field) in self.new.layout(captures.layout()).fields.iter().enumerate() {
            let from = seen.and_then(|seen| self.old_slot(seen.layout?, captures.layout(), slot));
            let value = match (position.zip(from), field.first, unit) {
                (Some((position, from)), ..) => self.held_as(self.census.fields(position)[from], field.cell, unit)?,
                (None, _, Some(unit)) if field.name == STATE => {
                    self.state_for(unit, seen.and_then(|seen| seen.home))?
                }
                (None, Some(first), _) => {
                    let value = self.world.plain_first_value(first)?.into();
                    self.in_cell(value, field.cell)?
                }
                (None, None, _) => Value::UNSET,
            };
            captures.set(&mut self.world.heap, slot, value);
        }
        Ok(())
    }

    fn fill_by_name(&mut self, position: usize, old: LayoutId, object: Object) -> Result<(), OutOfMemory> {
        let (id, home) = (object.layout(), self.census.seen[position].home);
        let (before, layout) = (self.matching.old.layout(old), self.new.layout(id));
        for (slot, field) in layout.fields.iter().enumerate() {
            let from = self.old_slot(old, id, slot);
            let mut value = match (from, layout.unit) {
                (Some(from), _) => self.value(self.census.fields(position)[from])?,
                (None, Some(unit)) if field.name == STATE => self.state_for(unit, home)?,
                (None, _) => Value::UNSET,
            };
            let was = from.map(|from| &before.fields[from]);
            let is_edited = was.is_none_or(|was| field.is_edited_from(was));
            let mut is_owed = is_edited && (field.is_constant || value.is_unset());
            let declared = &self.world.image.tables.layout(id).fields[slot];
            if let Some(rule) = declared.rule.filter(|_| !value.is_unset()) {
                let fitted = self.world.coerce(value, rule, declared.name).ok();
                if fitted.is_none() && !is_owed {
                    self.note_misfit(id, slot, rule);
                }
                (value, is_owed) = (fitted.unwrap_or(Value::UNSET), is_owed || fitted.is_none());
            }
            let is_state = layout.kind == LayoutKind::State;
            let mut state = Value::from(object);
            match field.first.filter(|_| is_owed || is_state && value.is_unset()) {
                None => {}
                Some(first) if !is_state && let Some(plain) = self.world.plain_first_value(first)? => value = plain,
                Some(first) => {
                    if let (FirstValue::Computed { function, .. }, Some(unit), false) = (first, layout.unit, is_state) {
                        let is_needed = self.new.function(function).reads_context;
                        state = if is_needed { self.state_for(unit, home)? } else { Value::NULL };
                    }
                    self.carried.owed.push(Owed { object, slot, state, was_awaited: !is_owed });
                }
            }
            object.set(&mut self.world.heap, slot, value);
        }
        Ok(())
    }
}

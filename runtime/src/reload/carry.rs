//! Writes the heap back under the new program's ids.
//!
//! Arrays, threads and the objects that still fit their cells stay where they are. The rest are made
//! anew, and since every reference is rewritten too, a script cannot tell. Nothing is collected meanwhile.
//!
//! Generated code trusts a function's context, a cell and captures to have the layout that it expects.
//! So those are not carried for what they are, but made for the place that will hold them.

use super::census::{Census, Seen};
use super::fields::Owed;
use super::report::ReloadReport;
use super::{Kept, Matching};
use crate::heap::{Cell, Object, OutOfMemory, Thread, Value, View};
use crate::image::{FirstValue, FunctionId, FunctionKind, LayoutId, LayoutKind, Outline, Pc, UnitId};
use crate::scene::is_of_scene;
use crate::tag::Tag;
use crate::wire::{Form, Refusal};
use crate::world::World;
use rustc_hash::FxHashMap;

/// What is left to do once the world's roots are in place.
#[derive(Default)]
pub struct Carried {
    pub(super) report: ReloadReport,
    pub(super) owed: Vec<Owed>,
    /// The states whose top level is still under way, and where it stands.
    pub(super) top_levels: FxHashMap<Cell, Pc>,
    pub(super) stopped: Vec<Thread>,
    /// Those that wait inside a `try` that has gained a `finally`.
    pub(super) observed: Vec<Thread>,
}

pub(super) struct Carrier<'c> {
    pub world: &'c mut World,
    pub census: Census,
    pub matching: &'c Matching<'c>,
    pub kept: &'c Kept,
    /// The world's, which has the kept code too.
    pub new: &'c Outline,
    /// Each is a position in the census, what it was, and what it has become, whose contents are still to be written.
    unfilled: Vec<(usize, Value, Value)>,
    /// The cells and captures that were made, by the position of the old one and the new layout.
    made: FxHashMap<(usize, u32), Object>,
    /// For an old layout and a new one, the old slot of each new field.
    pub slots: FxHashMap<(LayoutId, LayoutId), Vec<Option<usize>>>,
    /// For each new unit, the state that is taken where no better is known.
    first_states: Vec<Option<Object>>,
    pub carried: Carried,
}

impl World {
    /// Lets the heap hold objects of an old program, until `carry_over`. Gives what to add to the ids of their layouts.
    pub(crate) fn admit_layouts(&mut self, old: &Outline) -> Result<u32, Refusal> {
        let base = self.heap.add_foreign_shapes(old.layouts.iter().map(|layout| (layout.kind, layout.fields.len())));
        base.ok_or_else(|| Refusal::Other("the old scripts and the new have too many layouts between them".into()))
    }

    /// How a decoder makes an object with one of those layouts.
    pub(crate) fn form_in(&self, old: &Outline, id: LayoutId, base: u32) -> Form {
        let (layout, saved) = match id == LayoutId::EMPTY_MAP || id == LayoutId::KEYED_ARRAY || is_of_scene(id) {
            true => return Form { layout: id, kind: self.image.tables.layout(id).kind, fields: 0, keys: Vec::new() },
            false => (LayoutId(base + id.0), old.layout(id)),
        };
        Form { layout, kind: saved.kind, fields: saved.fields.len(), keys: Vec::new() }
    }

    /// The world has the new program. Rewrites `roots`, and all that they reach.
    pub(crate) fn carry_over(
        &mut self,
        census: Census,
        matching: &Matching,
        kept: &Kept,
        roots: &mut [Value],
    ) -> Result<Carried, OutOfMemory> {
        self.heap.replace_shapes(&self.image.tables.layouts);
        let new = std::sync::Arc::clone(&self.image.outline);
        let mut first_states = vec![None; new.units.len()];
        for state in census.states.iter().rev() {
            let layout = census.position(state.cell()).and_then(|position| census.seen[position].layout);
            let unit = layout.and_then(|layout| matching.unit(matching.old.layout(layout).unit?));
            unit.into_iter().for_each(|unit| first_states[unit.index()] = Some(*state));
        }
        for state in census.current_states.iter().rev() {
            self.unit_of_state(*state).into_iter().for_each(|unit| first_states[unit.index()] = Some(*state));
        }
        let (unfilled, made, slots, carried) = Default::default();
        let mut carrier =
            Carrier { world: self, census, matching, kept, new: &new, unfilled, made, slots, first_states, carried };
        for root in roots {
            *root = carrier.value(*root)?;
        }
        // In the order they were met, so that first values are given oldest entity first.
        while !carrier.unfilled.is_empty() {
            for (position, before, after) in std::mem::take(&mut carrier.unfilled) {
                carrier.fill(position, before, after)?;
            }
        }
        Ok(carrier.carried)
    }
}

impl Carrier<'_> {
    pub(super) fn seen(&self, value: Value) -> Option<(usize, Seen)> {
        let position = self.census.position(value.cell()?)?;
        Some((position, self.census.seen[position]))
    }

    fn old_kind(&self, seen: Seen) -> Option<LayoutKind> {
        seen.layout.map(|layout| self.matching.old.layout(layout).kind)
    }

    pub(super) fn value(&mut self, value: Value) -> Result<Value, OutOfMemory> {
        if let Some((function, context)) = value.as_callable() {
            return self.function_value(value.tag(), function, context);
        }
        let Some((position, seen)) = self.seen(value) else { return Ok(value) };
        let carried = match (value.as_object(), seen.carried) {
            (None, Some(_)) => return Ok(value),
            (Some(_), Some(cell)) => return Ok(cell.to_value()),
            // Only a register that is finished with holds one of these with nothing to say what for.
            _ if matches!(self.old_kind(seen), Some(LayoutKind::Cell | LayoutKind::Captures)) => {
                return Ok(Value::NULL);
            }
            (Some(object), None) => self.reshaped(object, seen)?.into(),
            (None, None) => value,
        };
        // Where arrays are values, the old code may have lent one to a function that now changes it.
        carried.share();
        self.census.seen[position].carried = carried.cell();
        self.unfilled.push((position, value, carried));
        Ok(carried)
    }

    /// One whose layout is gone becomes a plain map.
    fn reshaped(&mut self, object: Object, seen: Seen) -> Result<Object, OutOfMemory> {
        let Some(old) = seen.layout else { return Ok(object) };
        let layout = self.matching.layout(old).or_else(|| self.kept.layouts.get(&old).copied());
        if self.matching.layout(old).is_none() {
            self.note_lost_layout(old, layout.is_some());
        }
        let layout = layout.unwrap_or(LayoutId::EMPTY_MAP);
        let heap = &mut self.world.heap;
        if object.take_layout(heap, self.census.shape_bytes[old.index()], layout) {
            return Ok(object);
        }
        heap.new_object(layout, &[])
    }

    fn function_value(&mut self, mut tag: Tag, old: FunctionId, context: Value) -> Result<Value, OutOfMemory> {
        let before = self.matching.old.function(old);
        let moved = self.method_now(old, context).or_else(|| self.matching.function(old));
        let function = moved.or_else(|| self.kept.functions.get(&old).copied());
        if moved.is_none() {
            self.note_lost_function(old, function.is_some());
        }
        let (function, context) = match function {
            Some(function) => (function, self.context(before.reads_context, function, context)?),
            None => {
                // Its context means nothing now, but keeps two such functions apart.
                let position = self.seen(context).map_or(0, |(position, _)| position);
                tag = Tag::Function;
                let gone = self.new.gone.expect("every program has it");
                (gone, self.made_once(position, !old.0, LayoutId::EMPTY_MAP)?.0.into())
            }
        };
        Ok(Value::function(tag, function, context.as_object().unwrap_or(self.world.machine.no_context)))
    }

    /// A bound method is whatever its instance now has under that name, which may have come from a behavior.
    fn method_now(&self, old: FunctionId, context: Value) -> Option<FunctionId> {
        let (_, seen) = self.seen(context).filter(|(_, seen)| self.old_kind(*seen) == Some(LayoutKind::Instance))?;
        let name = self.world.members.text_id(self.matching.old.function(old).name.rsplit('.').next()?)?;
        self.world.image.tables.layout(self.matching.layout(seen.layout?)?).method(name)
    }

    /// What a function of the new program needs in its first register, in place of `old`.
    pub(super) fn context(&mut self, was_read: bool, id: FunctionId, old: Value) -> Result<Value, OutOfMemory> {
        // It is null where specialised code has dropped it.
        let (function, has_state) = (self.new.function(id), was_read && !old.is_null());
        match function.unit.filter(|unit| !self.new.units[unit.index()].is_module) {
            _ if function.captures.is_some() && !old.is_null() => self.held_as(old, function.captures, function.unit),
            Some(unit) if function.kind == FunctionKind::Constructor && function.reads_context != has_state => {
                let home = self.seen(old).and_then(|(_, seen)| seen.home);
                if has_state { Ok(Value::NULL) } else { self.state_for(unit, home) }
            }
            _ => self.value(old),
        }
    }

    /// A value for a place that is certain to hold a cell or captures with this layout, or else a plain value.
    pub(super) fn held_as(
        &mut self,
        value: Value,
        layout: Option<LayoutId>,
        unit: Option<UnitId>,
    ) -> Result<Value, OutOfMemory> {
        let seen = self.seen(value).filter(|_| value.tag() == Tag::Object);
        let kind = seen.and_then(|(_, seen)| self.old_kind(seen));
        match (seen, layout) {
            (Some((position, _)), Some(layout)) if kind == Some(self.new.layout(layout).kind) => {
                let (made, is_new) = self.made_once(position, layout.0, layout)?;
                self.unfilled.extend(is_new.then_some((position, value, made.into())));
                Ok(made.into())
            }
            // The variable is no longer shared.
            (Some((position, _)), None) if kind == Some(LayoutKind::Cell) => {
                self.value(self.census.fields(position).first().copied().into())
            }
            (_, Some(layout)) if self.new.layout(layout).kind == LayoutKind::Cell => {
                let content = self.value(value)?;
                self.in_cell(content, Some(layout))
            }
            // The function had no captures before.
            (_, Some(layout)) => {
                let made = self.world.heap.new_object(layout, &[])?;
                self.fill_captures(None, made, unit).map(|()| made.into())
            }
            (_, None) => self.value(value),
        }
    }

    pub(super) fn in_cell(&mut self, value: Value, cell: Option<LayoutId>) -> Result<Value, OutOfMemory> {
        cell.map_or(Ok(value), |cell| Ok(self.world.heap.new_object(cell, &[value])?.into()))
    }

    fn made_once(&mut self, position: usize, key: u32, layout: LayoutId) -> Result<(Object, bool), OutOfMemory> {
        if let Some(made) = self.made.get(&(position, key)) {
            return Ok((*made, false));
        }
        let made = self.world.heap.new_object(layout, &[])?;
        self.made.insert((position, key), made);
        Ok((made, true))
    }

    /// The state for something that did not need one before. With none to be had, its variables are not declared.
    pub(super) fn state_for(&mut self, unit: UnitId, home: Option<Object>) -> Result<Value, OutOfMemory> {
        let layout = self.new.units[unit.index()].state;
        let is_own = |state: &Object| {
            let old = self.seen((*state).into()).and_then(|(_, seen)| seen.layout);
            old.and_then(|old| self.matching.layout(old).or_else(|| self.kept.layouts.get(&old).copied()))
                == Some(layout)
        };
        match home.filter(is_own).or(self.first_states[unit.index()]) {
            Some(state) => self.value(state.into()),
            None => Ok(self.world.heap.new_object(layout, &[Value::NULL])?.into()),
        }
    }

    fn fill(&mut self, position: usize, before: Value, after: Value) -> Result<(), OutOfMemory> {
        match (before.as_object(), after.view()) {
            (Some(before), View::Map(after) | View::Object(after)) => self.fill_object(position, before, after),
            (_, View::Thread(thread)) => self.fill_thread(thread),
            (_, View::Array(array)) => (0..array.len()).try_for_each(|index| match array.at(index) {
                item if item.cell().is_none() => Ok(()),
                item => self.value(item).and_then(|item| array.set(&mut self.world.heap, index, item)),
            }),
            _ => Ok(()),
        }
    }
}

impl World {
    /// Gives none for one that only script code can work out.
    pub(super) fn plain_first_value(&mut self, first: FirstValue) -> Result<Option<Value>, OutOfMemory> {
        Ok(Some(match first {
            FirstValue::Constant(id) => self.constant(id),
            FirstValue::EmptyArray => self.heap.new_array().into(),
            FirstValue::EmptyMap => self.new_map()?.into(),
            FirstValue::Computed { .. } => return Ok(None),
        }))
    }
}

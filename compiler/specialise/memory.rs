//! What is known about the heap on a path, so that nothing is loaded or checked twice.
//!
//! Knowledge comes from `remember`, and is forgotten by class: a store forgets what it may
//! alias, and a call that can run script code forgets everything that can change. No knowledge
//! survives a resume, because a body that suspends is never entered again in the middle.

use super::Pass;
use super::paths::{Env, Meeting};
use super::values::Val;
use crate::ir::{LayoutId, LayoutKind, Tag, Tags, TextId};
use crate::ssa::{Type, V, Width};

/// More would only be values kept in registers, or spilled, for too long.
const MOST_KNOWN: usize = 48;

/// Places of different classes are never the same memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Field(LayoutId, u32),
    /// A field of an object that is not in the heap, by where the object comes from. Only a store to it changes it.
    Unmade(u64, u32),
    /// Where a map's table has a key with this tag, until any table gains or loses one. A name is told by its number.
    Entry(Tags, bool),
    /// The items of arrays that are packed with this tag.
    Items(Tag),
    Length,
    /// These three change together, when an array grows or changes its kind.
    Kind,
    Capacity,
    Data,
    /// That an array is not marked as shared.
    Shared,
    Fuel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub class: Class,
    pub base: V,
    pub index: V,
}

impl Class {
    /// What a map without fields holds under a name. It is an `Entry`, so that it is forgotten with those.
    pub const NAMED_VALUE: Class = Class::Entry(Tags::NONE, true);

    fn is_unmade(self) -> bool {
        matches!(self, Class::Unmade(..))
    }
}

impl Place {
    pub fn new(class: Class, base: V) -> Place {
        Place { class, base, index: V::NONE }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Known {
    pub place: Place,
    /// The tag outlives the value when a store of the same tag may have hit the place.
    pub tag: Option<Tag>,
    pub value: Option<Val>,
}

impl Env {
    pub fn recall(&self, place: Place) -> Option<Known> {
        self.memory.iter().find(|known| known.place == place).copied()
    }
}

impl Pass<'_> {
    pub(super) fn remember(&mut self, place: Place, value: Val) {
        let known = Known { place, tag: self.refined(value).tags.only(), value: Some(value) };
        self.env.memory.retain(|known| known.place != place);
        let is_rival = |known: &Known| known.place.class.is_unmade() == place.class.is_unmade();
        if self.env.memory.iter().filter(|known| is_rival(known)).count() == MOST_KNOWN
            && let Some(oldest) = self.env.memory.iter().position(is_rival)
        {
            self.env.memory.remove(oldest);
        }
        self.env.memory.push(known);
    }

    pub(super) fn known_tag(&mut self, place: Place) -> Option<Tag> {
        let known = self.env.recall(place)?;
        known.tag.or_else(|| self.refined(known.value?).tags.only())
    }

    /// An int that is loaded only if it is not known already.
    pub(super) fn load_known(&mut self, class: Class, base: V, width: Width, offset: usize) -> V {
        let place = Place::new(class, base);
        if let Some(val) = self.env.recall(place).and_then(|known| known.value) {
            return self.builder.resolve(val.payload);
        }
        let loaded = self.builder.load_as(Type::Int, width, base, offset);
        self.remember_int(place, loaded);
        loaded
    }

    pub(super) fn remember_int(&mut self, place: Place, int: V) {
        let val = self.tagged(Tag::Int, int);
        self.remember(place, val);
    }

    fn may_alias(&self, a: Place, b: Place) -> bool {
        // A value that existed before an allocation cannot be its result.
        let is_newer = |object: V, other: V| self.fresh.contains(&object) && other < object;
        let constant = |index: V| (index != V::NONE).then(|| self.builder.as_int(index)).flatten();
        let indexes = constant(a.index).zip(constant(b.index));
        a.class == b.class
            && !is_newer(a.base, b.base)
            && !is_newer(b.base, a.base)
            && indexes.is_none_or(|(a, b)| a == b)
    }

    /// Notes a store that has been emitted.
    pub(super) fn note_store(&mut self, place: Place, value: Val) {
        let tag = self.refined(value).tags.only();
        let mut memory = std::mem::take(&mut self.env.memory);
        memory.retain_mut(|known| {
            if self.may_alias(known.place, place) {
                known.tag =
                    known.tag.or_else(|| self.refined(known.value?).tags.only()).filter(|held| Some(*held) == tag);
                known.value = None;
            }
            known.value.is_some() || known.tag.is_some() && matches!(known.place.class, Class::Field(..))
        });
        self.env.memory = memory;
        self.remember(place, value);
        if place.class != Class::Fuel {
            self.note_effect();
        }
    }

    pub(super) fn forget(&mut self, is_changed: impl Fn(Class) -> bool) {
        self.env.memory.retain(|known| known.place.class.is_unmade() || !is_changed(known.place.class));
    }

    pub(super) fn forget_arrays(&mut self) {
        self.forget(|class| !matches!(class, Class::Field(..) | Class::Entry(..)));
    }

    pub(super) fn forget_maps(&mut self) {
        let tables = &self.program.tables;
        self.forget(|class| match class {
            Class::Field(layout, _) => tables.layout(layout).kind == LayoutKind::Map,
            class => matches!(class, Class::Entry(..)),
        });
    }

    pub(super) fn forget_fields_named(&mut self, name: TextId) {
        let tables = &self.program.tables;
        self.forget(|class| matches!(class, Class::Field(layout, slot) if tables.layout(layout).fields[slot as usize].name == name));
    }

    /// After a call of code that we know nothing about. It cannot change a constant or a capture:
    /// only the driver does that, to an entity that is destroyed, and then this body has been left.
    pub(super) fn forget_all(&mut self) {
        let tables = &self.program.tables;
        // Reloading what cannot change is no dearer than keeping it on the stack across the call, but checking it again is.
        self.env.memory.retain_mut(|known| {
            let Class::Field(layout, slot) = known.place.class else { return known.place.class.is_unmade() };
            let layout = tables.layout(layout);
            known.value = None;
            known.tag.is_some_and(|tag| tag != Tag::Unset)
                && (layout.kind == LayoutKind::Captures || layout.fields[slot as usize].constant)
        });
        self.note_effect();
        self.opaque_calls += 1;
    }

    /// What still holds of one place when paths meet, each knowing something of it.
    pub(super) fn meet_known(&mut self, meeting: &mut Meeting, all: &[Known]) -> Option<Known> {
        let tag = all[0].tag.filter(|_| all.iter().all(|known| known.tag == all[0].tag));
        let values: Option<Vec<Val>> = all.iter().map(|known| known.value).collect();
        let is_useful = |value: &Val| !value.tags.has(Tag::Unset) || all[0].place.class.is_unmade();
        let value = values.map(|values| self.meet(meeting, &values)).filter(is_useful);
        (tag.is_some() || value.is_some()).then_some(Known { place: all[0].place, tag, value })
    }
}

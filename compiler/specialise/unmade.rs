//! Objects and short arrays that are never allocated, because nothing outside the body sees them.
//!
//! Each allocation is first assumed not to escape. Its address is then a placeholder, and its fields
//! are only remembered. If the finished body needs the placeholder for anything, the allocation is
//! marked in the hints and the body is built again. An exit describes the objects that it holds,
//! and the runtime makes them then.

use super::Pass;
use super::loops::nested_context;
use super::memory::{Class, Place};
use super::values::Val;
use crate::ir::LayoutId;
use crate::ssa::{self, V};

const MOST_FIELDS: usize = 16;
const MOST_ITEMS: usize = 4;

enum Contents {
    /// Their values are known on each path.
    Fields(LayoutId),
    /// Changing one makes the array escape.
    Items(Vec<Val>),
}

pub struct Unmade {
    /// Is the same in every pass, and in every copy of a loop.
    site: u64,
    contents: Contents,
    /// The payloads of all that it ever held.
    held: Vec<V>,
}

impl Pass<'_> {
    fn leave_unmade(&mut self, contents: Contents, values: &[Val]) -> Option<V> {
        let calls = self.callers.iter().map(|caller| (caller.function, caller.pc));
        let site = calls.chain([(self.frame.id, self.frame.pc)]).fold(0, nested_context);
        (!self.hints.escaping.contains(&site)).then(|| {
            let (address, held) = (self.builder.placeholder(), values.iter().map(|value| value.payload).collect());
            self.unmade.insert(address, Unmade { site, contents, held });
            address
        })
    }

    pub(super) fn unmade_object(&mut self, layout: LayoutId, values: &[Val]) -> Option<V> {
        let object = (values.len() <= MOST_FIELDS).then(|| self.leave_unmade(Contents::Fields(layout), values))??;
        for (index, value) in (0..).zip(values) {
            self.remember(self.field_place(object, layout, index), *value);
        }
        Some(object)
    }

    pub(super) fn unmade_array(&mut self, items: &[Val]) -> Option<V> {
        (1..=MOST_ITEMS).contains(&items.len()).then(|| self.leave_unmade(Contents::Items(items.to_vec()), items))?
    }

    pub(super) fn unmade_items(&self, array: V) -> Option<&[Val]> {
        match &self.unmade.get(&array)?.contents {
            Contents::Items(items) => Some(items),
            Contents::Fields(_) => None,
        }
    }

    pub(super) fn field_place(&self, object: V, layout: LayoutId, index: u32) -> Place {
        let class =
            self.unmade.get(&object).map_or(Class::Field(layout, index), |unmade| Class::Unmade(unmade.site, index));
        Place::new(class, object)
    }

    /// Gives whether the object is unmade, and so whether the store is done.
    pub(super) fn store_unmade(&mut self, place: Place, value: Val) -> bool {
        let Some(unmade) = self.unmade.get_mut(&place.base) else { return false };
        unmade.held.push(value.payload);
        self.remember(place, value);
        true
    }

    /// What an unmade object holds now, if all of that is known. An array has no layout.
    pub(super) fn unmade_contents(&self, object: V) -> Option<(Option<LayoutId>, Vec<Val>)> {
        match self.unmade.get(&object)?.contents {
            Contents::Items(ref items) => Some((None, items.clone())),
            Contents::Fields(layout) => {
                let count = self.program.tables.layout(layout).fields.len() as u32;
                let values = (0..count).map(|index| self.env.recall(self.field_place(object, layout, index))?.value);
                Some((Some(layout), values.collect::<Option<_>>()?))
            }
        }
    }

    /// Marks the allocations that the finished body cannot do without.
    pub(super) fn find_escapes(&mut self) {
        if self.unmade.is_empty() {
            return;
        }
        let usage = ssa::usage(&self.builder.body);
        let is_escaping = |address: &V| usage.is_needed(*address) || self.exits.is_too_large;
        let mut escaping: Vec<V> = self.unmade.keys().copied().filter(is_escaping).collect();
        while let Some(address) = escaping.pop() {
            if let Some(unmade) = self.unmade.remove(&address) {
                self.hints.note_escape(unmade.site);
                escaping.extend(unmade.held);
            }
        }
    }
}

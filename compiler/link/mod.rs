//! Merges a separately compiled program into one that is already running.
//!
//! Frames, objects and machine code hold the world's ids, so nothing in the world moves or changes,
//! with one exception: the type of a behavior comes to list the new classes that have it.
//!
//! `matching` finds the units that the world already has. The others are appended, and each thing
//! that they name is given its id in the world when it is first met, so what only the shared units
//! reach is left behind. Functions and layouts wait in queues, since they can name each other in
//! chains of any length.

mod code;
mod left_over;
mod matching;
mod tables;
#[cfg(test)]
mod tests;
mod units;

pub use left_over::keep_left_over;

use crate::ir::{FileId, Function, FunctionId, Interned, LayoutId, Program, TypeId, UnitId};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// Gives the unit of `new`'s entry script.
///
/// `new` must have been checked against the world's declarations, or against ones that only add to
/// them at the end. A `HostId` therefore means the same in both.
pub fn link(world: &mut Program, new: Program) -> UnitId {
    let same_units = matching::same_units(world, &new);
    let mut linker = Linker::new(world, &new);
    linker.link_files();
    linker.share_host();
    linker.share_wrappers();
    linker.link_units(&same_units);
    linker.append_queued();
    linker.record_keys();
    linker.units[0]
}

/// A method named after a kind of id takes one of `new`, and gives the world's.
struct Linker<'l> {
    world: &'l mut Program,
    new: &'l Program,

    // From the ids of `new` to those of the world, as far as they have been met.
    files: Vec<FileId>,
    units: Vec<UnitId>,
    functions: FxHashMap<FunctionId, FunctionId>,
    layouts: FxHashMap<LayoutId, LayoutId>,
    rules: FxHashMap<TypeId, TypeId>,

    // The world's, by content.
    interned: Interned,
    /// By name, and without those of behaviors, which may be equal to another type now and yet grow later.
    fixed_rules: FxHashMap<String, Vec<TypeId>>,

    // Those of `new` that have an id in the world, but are not there yet. In the order of those ids.
    queued_functions: VecDeque<FunctionId>,
    queued_layouts: VecDeque<LayoutId>,
    /// The types of `new` that mean a behavior: its unit in `new`, and which of that unit's it is.
    behavior_of: FxHashMap<TypeId, (usize, usize)>,
}

impl<'l> Linker<'l> {
    fn new(world: &'l mut Program, new: &'l Program) -> Linker<'l> {
        let (tables, growing) = (&world.tables, behaviors_by_rule(world));
        let mut fixed_rules: FxHashMap<String, Vec<TypeId>> = FxHashMap::default();
        for (rule, id) in tables.types.iter().zip((0..).map(TypeId)).filter(|(_, id)| !growing.contains_key(id)) {
            fixed_rules.entry(rule.name.clone()).or_default().push(id);
        }
        Linker {
            files: Vec::new(),
            units: Vec::new(),
            functions: FxHashMap::default(),
            layouts: FxHashMap::default(),
            rules: FxHashMap::default(),
            interned: Interned::of(tables),
            fixed_rules,
            queued_functions: VecDeque::new(),
            queued_layouts: VecDeque::new(),
            behavior_of: behaviors_by_rule(new),
            world,
            new,
        }
    }

    fn append_queued(&mut self) {
        while let Some(id) = self.next_queued_function() {
            let function = self.renumbered_function(id);
            self.append_queued_function(function);
        }
    }

    /// Appends the queued layouts first. Each item stays in its queue until it is in the world, since the next free id
    /// counts both.
    fn next_queued_function(&mut self) -> Option<FunctionId> {
        while let Some(&id) = self.queued_layouts.front() {
            let layout = self.renumbered_layout(id);
            self.world.tables.layouts.push(layout);
            self.queued_layouts.pop_front();
        }
        self.queued_functions.front().copied()
    }

    fn append_queued_function(&mut self, function: Function) {
        self.world.functions.push(function);
        self.queued_functions.pop_front();
    }
}

fn behaviors_by_rule(program: &Program) -> FxHashMap<TypeId, (usize, usize)> {
    let mut found = FxHashMap::default();
    for (unit, key) in program.keys.units.iter().enumerate() {
        for (index, behavior) in key.behaviors.iter().enumerate() {
            found.extend(behavior.rules.iter().map(|rule| (*rule, (unit, index))));
        }
    }
    found
}

//! Finds the units of a new program that the world already has.
//!
//! The same text is not enough. A unit's layouts and code depend on the modules that it uses, for
//! their behaviors and constants, so those must be the same too.

use crate::ir::{Program, Unit, UnitId};
use rustc_hash::FxHashMap;

/// For each unit of `new`, the world's unit that it is, if any.
pub fn same_units(world: &Program, new: &Program) -> Vec<Option<UnitId>> {
    let mut by_identity: FxHashMap<Identity, Vec<UnitId>> = FxHashMap::default();
    for (identity, id) in identities(world).zip((0..).map(UnitId)) {
        by_identity.entry(identity).or_default().push(id);
    }
    let mut candidates: Vec<Vec<UnitId>> =
        identities(new).map(|identity| by_identity.get(&identity).cloned().unwrap_or_default()).collect();
    candidates.resize(new.tables.units.len(), Vec::new());

    // Modules may use each other in a circle, so a candidate stands until one of its modules falls.
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (index, unit) in new.tables.units.iter().enumerate().rev() {
            let uses_the_same = |candidate: &UnitId| {
                let theirs = &world.tables.units[candidate.index()].uses;
                theirs.len() == unit.uses.len()
                    && unit.uses.iter().zip(theirs).all(|(ours, theirs)| candidates[ours.index()].contains(theirs))
            };
            let standing: Vec<UnitId> = candidates[index].iter().copied().filter(uses_the_same).collect();
            has_changed |= standing.len() < candidates[index].len();
            candidates[index] = standing;
        }
    }
    candidates.iter().map(|standing| standing.first().copied()).collect()
}

#[derive(PartialEq, Eq, Hash)]
struct Identity<'p> {
    path: &'p str,
    /// Absent for a module. A script is spawned by its name, so it must be there under each that it has.
    script_name: Option<&'p str>,
    source: &'p str,
    has_developer_blocks: bool,
}

fn identities(program: &Program) -> impl Iterator<Item = Identity<'_>> {
    program.tables.units.iter().zip(&program.keys.units).map(|(Unit { name, is_module, file, .. }, key)| Identity {
        path: &program.tables.files[file.index()],
        script_name: (!is_module).then_some(name),
        source: &key.source,
        has_developer_blocks: key.has_developer_blocks,
    })
}

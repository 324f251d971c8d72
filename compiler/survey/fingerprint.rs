//! Fingerprints: a digest of a unit's source, and of the modules and scripts that it leads to.
//!
//! Nothing goes in that differs between two machines with the same code: no path, no number that
//! depends on the order of loading, and not the name of the script itself. Line ends and encodings
//! were made alike when the source was read.

use crate::ir::Program;
use blake3::Hasher;
use cog_runtime::declarations::HostConstant;
use rustc_hash::FxHashSet;
use std::cell::LazyCell;

pub fn of_units(program: &Program) -> Vec<[u8; 32]> {
    let units = &program.tables.units;
    let own: Vec<[u8; 32]> = (0..units.len()).map(|unit| own_digest(program, unit)).collect();
    let named: Vec<Vec<usize>> = (0..units.len()).map(|unit| units_named_by(program, unit)).collect();
    let of_unit = |first: usize| {
        let (mut hasher, mut reached, mut is_reached) = (Hasher::new(), vec![first], vec![false; units.len()]);
        is_reached[first] = true;
        let mut next = 0;
        while let Some(&unit) = reached.get(next) {
            hasher.update(&own[unit]);
            reached.extend(named[unit].iter().filter(|other| !std::mem::replace(&mut is_reached[**other], true)));
            next += 1;
        }
        hasher.finalize().into()
    };
    (0..units.len()).map(of_unit).collect()
}

fn own_digest(program: &Program, index: usize) -> [u8; 32] {
    let (unit, key, mut hasher) = (&program.tables.units[index], &program.keys.units[index], Hasher::new());
    let mut add = |text: &str| _ = hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
    add(if unit.is_module { &unit.name } else { "" });
    add(&key.source);
    add(if key.has_developer_blocks && key.source.contains("/#") { "developer" } else { "" });
    // A host's constants become part of the code that names them.
    let is_apart = |character: char| !character.is_alphanumeric() && character != '_';
    let words = LazyCell::new(|| key.source.split(is_apart).collect::<FxHashSet<&str>>());
    let mut constants = Vec::new();
    for HostConstant { library, name, value, .. } in &program.tables.host.constants {
        let parts = library.iter().flat_map(|library| library.split('.')).chain([name.as_str()]);
        if parts.clone().all(|part| words.contains(part)) {
            constants.push(format!("{} {value}", parts.collect::<Vec<_>>().join(".")));
        }
    }
    constants.sort_unstable();
    constants.iter().for_each(|constant| add(constant));
    hasher.finalize().into()
}

/// Its modules, and then the scripts that it may spawn, by name.
fn units_named_by(program: &Program, index: usize) -> Vec<usize> {
    let (units, mut names) = (&program.tables.units, program.keys.units[index].spawns.clone());
    names.sort_unstable();
    // Of two scripts with one name, a spawn takes the later.
    let spawned = names.iter().filter_map(|name| units.iter().rposition(|unit| !unit.is_module && unit.name == *name));
    units[index].uses.iter().map(|module| module.index()).chain(spawned).collect()
}

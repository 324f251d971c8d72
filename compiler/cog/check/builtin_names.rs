//! The runtime's table of built-ins, arranged by how a script names them.

use super::names::Meaning;
use cog_runtime::builtins::{self, Owner};
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// Ordered, so that a guess between two equally near names is always the same.
pub type Names = BTreeMap<&'static str, Meaning>;

#[derive(Default)]
pub struct BuiltinNames {
    /// `Vec3` is here as a function, although it is a library too.
    pub globals: Names,
    pub libraries: BTreeMap<&'static str, Names>,
    pub commands: Names,
    pub internals: Names,
}

pub static BUILTINS: LazyLock<BuiltinNames> = LazyLock::new(|| {
    let mut names = BuiltinNames::default();
    for (id, row) in builtins::all() {
        let table = match row.owner {
            Owner::Global => &mut names.globals,
            Owner::Library(library) => names.libraries.entry(library).or_default(),
            Owner::Command => &mut names.commands,
            Owner::Internal => &mut names.internals,
            Owner::Method(_) | Owner::Native(_) => continue,
        };
        table.insert(row.name, Meaning::Builtin(id));
        names.globals.extend(row.is_bare.then_some((row.name, Meaning::Builtin(id))));
    }
    for constant in builtins::CONSTANTS {
        let meaning = Meaning::Constant(constant.value);
        names.libraries.entry(constant.library).or_default().insert(constant.name, meaning);
        names.globals.extend(constant.is_bare.then_some((constant.name, meaning)));
    }
    for library in names.libraries.keys() {
        names.globals.entry(library).or_insert(Meaning::Library(library));
    }
    names
});

//! The names that a script has without declaring them: the runtime's built-ins, and over those the host's.

use super::names::Meaning;
use cog_runtime::builtins::{self, Owner};
use cog_runtime::declarations::{Declarations, HostId, HostKind};
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// Ordered, so that a guess between two equally near names is always the same.
pub type Names = BTreeMap<Box<str>, Meaning>;

#[derive(Default)]
pub struct GivenNames {
    /// `Vec3` is here as a function, although it is a library too.
    pub globals: Names,
    pub libraries: BTreeMap<Box<str>, Names>,
    /// Each with its library, and without its `!`.
    pub commands: Names,
}

pub fn spellings(names: &Names) -> impl Iterator<Item = &str> {
    names.keys().map(|name| &**name)
}

/// What the prelude sees. It must mean the same for every host.
pub static PRELUDE_NAMES: LazyLock<GivenNames> = LazyLock::new(|| {
    let mut names = GivenNames::new(&Declarations::default());
    for (id, row) in builtins::all().filter(|(_, row)| row.owner == Owner::Internal) {
        names.globals.entry(row.name.into()).or_insert(Meaning::Builtin(id));
    }
    names
});

impl GivenNames {
    pub fn new(host: &Declarations) -> GivenNames {
        let mut names = GivenNames::default();
        names.add_builtins();
        names.add_host(host);
        names
    }

    fn add_builtins(&mut self) {
        for (id, row) in builtins::all() {
            let meaning = Meaning::Builtin(id);
            match row.owner {
                Owner::Global => self.add(None, row.name, meaning),
                Owner::Library(library) => self.add(Some(library), row.name, meaning),
                Owner::Command => drop(self.commands.insert(row.name.into(), meaning)),
                Owner::Internal | Owner::Method(_) | Owner::Native(_) => continue,
            }
            self.globals.extend(row.is_bare.then(|| (row.name.into(), meaning)));
        }
        for constant in builtins::CONSTANTS {
            let meaning = Meaning::Constant(constant.value);
            self.add(Some(constant.library), constant.name, meaning);
            self.globals.extend(constant.is_bare.then(|| (constant.name.into(), meaning)));
        }
    }

    fn add_host(&mut self, host: &Declarations) {
        for (index, function) in host.functions.iter().enumerate() {
            let meaning = Meaning::HostFunction(HostId::new(index));
            match function.kind {
                HostKind::Function => self.add(function.owner.as_deref(), &function.name, meaning),
                HostKind::Property => {
                    self.add(function.owner.as_deref(), &function.name, Meaning::HostProperty(HostId::new(index)))
                }
                HostKind::Command => {
                    self.commands.insert(function.full_name().trim_end_matches('!').into(), meaning);
                }
                HostKind::Method | HostKind::Getter | HostKind::Setter => {}
            }
        }
        for (index, constant) in host.constants.iter().enumerate() {
            self.add(constant.library.as_deref(), &constant.name, Meaning::HostConstant(index));
        }
    }

    /// Replaces what had the name before.
    fn add(&mut self, library: Option<&str>, name: &str, meaning: Meaning) {
        let Some(library) = library else {
            self.globals.insert(name.into(), meaning);
            return;
        };
        self.libraries.entry(library.into()).or_default().insert(name.into(), meaning);
        // A function has no members, so it can share its name with a library.
        if !self.globals.get(library).is_some_and(|global| global.is_given_function()) {
            self.globals.insert(library.into(), Meaning::Library);
        }
    }
}

//! Groups of built-ins that an executable links only if its program calls one of them.
//!
//! The table would keep every built-in's code alive. So for these groups it holds stand-ins, which
//! are the same rows but for their code. Only a group's `cog_link_…` function names the real ones,
//! and an executable's `main` calls just those that it needs. Methods cannot be in such a group,
//! since they are found by name as the program runs.

use super::{Arguments, Builtin};
use crate::world::{Outcome, World};
use std::sync::OnceLock;

macro_rules! optional_groups {
    ($($name:ident: $symbol:ident = $rows:path $(=> $also:path)?,)*) => {
        #[allow(clippy::upper_case_acronyms)]
        enum Group { $($name),* }
        const SYMBOLS: &[&str] = &[$(stringify!($symbol)),*];

        $(#[allow(dead_code)] pub(super) const $name: &[Builtin] = &stand_ins::<{ $rows.len() }>(Group::$name, $rows);

        #[unsafe(no_mangle)]
        extern "C" fn $symbol() {
            LINKED[Group::$name as usize].get_or_init(|| $rows);
            $($also();)?
        })*

        /// For whatever can run any program: a JIT, or an engine.
        pub fn link_all() {
            $($symbol();)*
        }
    };
}

optional_groups! {
    FILES: cog_link_files = super::files::ROWS,
    STORAGE: cog_link_storage = super::storage::ROWS,
    PARALLEL: cog_link_parallel = super::parallel::ROWS => crate::threads::link_jobs,
    Q0: cog_link_q0 = super::q0::ROWS,
    GSC: cog_link_gsc = super::gsc::ROWS,
}

static LINKED: [OnceLock<&[Builtin]>; SYMBOLS.len()] = [const { OnceLock::new() }; SYMBOLS.len()];

const fn stand_ins<const COUNT: usize>(group: Group, rows: &[Builtin]) -> [Builtin; COUNT] {
    let (mut made, mut index, group) = ([Builtin { run, ..rows[0] }; COUNT], 0, group as u8);
    while index < COUNT {
        made[index] = Builtin { run, stands_for: Some((group, index as u16)), ..rows[index] };
        index += 1;
    }
    made
}

fn run(world: &mut World, arguments: &Arguments) -> Outcome {
    let real = arguments.row.stands_for.and_then(|(group, index)| LINKED[group as usize].get()?.get(index as usize));
    (real.expect("the program's groups were linked before it ran").run)(world, arguments)
}

/// No Cog script can name one of GSC's rows, so the table has not even stand-ins for them.
pub(super) fn gsc_row(index: usize) -> &'static Builtin {
    &LINKED[Group::GSC as usize].get().expect("GSC's rows are linked before it is compiled or run")[index]
}

impl Builtin {
    /// For the row that every GSC program calls.
    pub(crate) const fn links_gsc(self) -> Builtin {
        Builtin { stands_for: Some((Group::GSC as u8, 0)), ..self }
    }

    /// The function that must be called before this one can run, if there is one.
    pub fn link_symbol(&self) -> Option<&'static str> {
        self.stands_for.map(|(group, _)| SYMBOLS[group as usize])
    }
}

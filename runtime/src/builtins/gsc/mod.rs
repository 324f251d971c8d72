//! The runtime of GSC: its operators, containers, events and library, as built-in rows.
//!
//! Only `builtins::optional` refers to the rows, so the linker leaves this module out of an
//! executable that has no GSC in it.
//!
//! | GSC | here |
//! |---|---|
//! | int, float | an int or a float that 32 bits can hold |
//! | string | a string with one character for each byte: see `text` |
//! | array | see `builtins::strict` |
//! | struct | any other map |
//! | localized string, animation | an object whose layout has that name |
//! | entity | any other object |

mod arrays;
mod errors;
mod events;
mod library;
mod objects;
mod operations;
pub mod operators;
mod options;
pub mod text;
mod vectors;

pub use options::{GscDialect, GscOptions};

use crate::builtins::{Builtin, BuiltinId};
use crate::image::Place;
use crate::threads::LoopGuard;
use rustc_hash::{FxHashMap, FxHashSet};

/// The names of the layouts of the two kinds of value that only name something.
pub const LOCALIZED: &str = "localized string";
pub const ANIMATION: &str = "animation";

const GROUPS: &[(&[Builtin], &[GscDialect])] = {
    use GscDialect::{Cod1, Cod2, Cod4};
    &[
        (operations::ROWS, &[]),
        (arrays::ROWS, &[]),
        (objects::ROWS, &[]),
        (events::ROWS, &[]),
        (library::ROWS, &[Cod1, Cod2, Cod4]),
        (vectors::ROWS, &[Cod1, Cod2, Cod4]),
        (library::CVAR_ROWS, &[Cod1, Cod2]),
        (library::COD2_ROWS, &[Cod2, Cod4]),
        (library::COD4_ROWS, &[Cod4]),
        (vectors::COD4_ROWS, &[Cod4]),
    ]
};

const COUNT: usize = {
    let (mut count, mut group) = (0, 0);
    while group < GROUPS.len() {
        count += GROUPS[group].0.len();
        group += 1;
    }
    count
};

pub(crate) const ROWS: &[Builtin] = &{
    let mut rows = [GROUPS[0].0[0]; COUNT];
    let (mut filled, mut group, mut index) = (0, 0, 0);
    while filled < COUNT {
        rows[filled] = GROUPS[group].0[index];
        filled += 1;
        (group, index) = if index + 1 < GROUPS[group].0.len() { (group, index + 1) } else { (group + 1, 0) };
    }
    rows
};

/// Every row, with the dialects in which a script can name it.
pub fn rows() -> impl Iterator<Item = (BuiltinId, &'static Builtin, &'static [GscDialect])> {
    crate::builtins::link_all();
    let dialects = GROUPS.iter().flat_map(|(rows, dialects)| std::iter::repeat_n(*dialects, rows.len()));
    (0..).map(BuiltinId::of_gsc).zip(dialects).map(|(id, dialects)| (id, id.row(), dialects))
}

/// What a world keeps for GSC outside its heap.
#[derive(Default)]
pub struct State {
    pub dialect: GscDialect,
    pub is_lenient: bool,
    /// The operation that is being done over has had its warning.
    is_excused: bool,
    excuses: u32,
    pub warned: FxHashSet<Option<Place>>,
    /// By their names in lower case.
    pub cvars: FxHashMap<String, String>,
    /// What has been printed since the last line end, for a console that takes whole lines.
    pub open_line: Vec<u8>,
    pub guard: LoopGuard,
    /// The step and the GSC frame of the sleeper that woke last, and where that frame's list starts.
    pub last_woken: (i64, i64, usize),
}

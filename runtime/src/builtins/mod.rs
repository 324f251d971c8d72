//! The one table of built-ins. The checker, prediction, the optimiser and the manual all read it.

mod arguments;
mod array;
mod canvas;
mod commands;
mod files;
mod global;
pub mod gsc;
mod internal;
mod json;
pub mod libraries;
mod listening;
mod map;
mod math;
mod optional;
mod parallel;
pub mod q0;
mod row;
mod scene;
mod sort;
mod storage;
mod strict;
mod text;
mod threads;
mod vector;

pub use libraries::LIBRARIES;
pub use listening::known_events;
pub(crate) use math::Random;
pub use optional::link_all;

pub(crate) use canvas::{canvas_elements, canvas_properties};
pub use row::{Builtin, Effect, Gives, Intrinsic, Owner, Passes};
pub use strict::{INT_KEYS, Strict};

use crate::heap::Value;
use crate::image::Constant;
use crate::world::{Outcome, World};
use arguments::Arguments;

crate::index_type!(BuiltinId);

const GROUPS: &[&[Builtin]] = &[
    global::ROWS,
    json::ROWS,
    math::ROWS,
    text::ROWS,
    array::ROWS,
    map::ROWS,
    vector::ROWS,
    threads::ROWS,
    optional::PARALLEL,
    scene::ROWS,
    canvas::ROWS,
    listening::ROWS,
    optional::STORAGE,
    commands::ROWS,
    optional::FILES,
    internal::ROWS,
    optional::Q0,
];

const COUNT: usize = {
    let (mut count, mut group) = (0, 0);
    while group < GROUPS.len() {
        count += GROUPS[group].len();
        group += 1;
    }
    count
};

static ROWS: [&Builtin; COUNT] = {
    let mut rows = [&GROUPS[0][0]; COUNT];
    let (mut filled, mut group, mut index) = (0, 0, 0);
    while filled < COUNT {
        rows[filled] = &GROUPS[group][index];
        filled += 1;
        (group, index) = if index + 1 < GROUPS[group].len() { (group, index + 1) } else { (group + 1, 0) };
    }
    rows
};

pub fn all() -> impl Iterator<Item = (BuiltinId, &'static Builtin)> {
    ROWS.iter().enumerate().map(|(index, row)| (BuiltinId::new(index), *row))
}

pub fn find(owner: Owner, name: &str) -> Option<BuiltinId> {
    all().find(|(_, row)| row.name == name && row.owner == owner).map(|(id, _)| id)
}

impl BuiltinId {
    #[inline]
    pub fn row(self) -> &'static Builtin {
        ROWS.get(self.index()).copied().unwrap_or_else(|| optional::gsc_row(self.index() - COUNT))
    }

    /// GSC's rows are numbered after the table's.
    pub(crate) fn of_gsc(index: usize) -> BuiltinId {
        BuiltinId::new(COUNT + index)
    }

    /// A method's receiver is its first argument. The count has been checked.
    #[inline]
    pub(crate) fn run(self, world: &mut World, values: &[Value]) -> Outcome {
        let row = self.row();
        // Nearly every built-in reads the strings that it is given. A method pays for its receiver if it reads all of that.
        if !matches!(row.owner, Owner::Internal) {
            let given = values.iter().skip(row.is_method().into());
            world.heap.fuel.charge_for(given.map(|value| value.text_bytes()).sum());
        }
        let outcome = (row.run)(world, &Arguments { row, values });
        #[cfg(debug_assertions)]
        if let (Ok(result), Gives::Tags(tags)) = (&outcome, row.gives) {
            assert!(tags.has(result.tag()), "{} broke the promise of its row, which specialised code trusts", row.name);
        }
        outcome
    }
}

pub struct BuiltinConstant {
    pub library: &'static str,
    pub name: &'static str,
    /// Can also be named without its library, as `pi` can.
    pub is_bare: bool,
    pub value: Constant,
}

const fn constant(library: &'static str, name: &'static str, value: Constant) -> BuiltinConstant {
    BuiltinConstant { library, name, is_bare: false, value }
}

pub const CONSTANTS: &[BuiltinConstant] = &[
    BuiltinConstant { is_bare: true, ..constant("math", "pi", Constant::Float(std::f64::consts::PI)) },
    BuiltinConstant { is_bare: true, ..constant("math", "tau", Constant::Float(std::f64::consts::TAU)) },
    constant("math", "inf", Constant::Float(f64::INFINITY)),
    constant("math", "nan", Constant::Float(f64::NAN)),
    constant("Vec2", "zero", Constant::Vec2([0.0, 0.0])),
    constant("Vec2", "one", Constant::Vec2([1.0, 1.0])),
    constant("Vec2", "up", Constant::Vec2([0.0, 1.0])),
    constant("Vec2", "down", Constant::Vec2([0.0, -1.0])),
    constant("Vec2", "left", Constant::Vec2([-1.0, 0.0])),
    constant("Vec2", "right", Constant::Vec2([1.0, 0.0])),
    constant("Vec3", "zero", Constant::Vec3([0.0, 0.0, 0.0])),
    constant("Vec3", "one", Constant::Vec3([1.0, 1.0, 1.0])),
    constant("Vec3", "up", Constant::Vec3([0.0, 1.0, 0.0])),
    constant("Vec3", "down", Constant::Vec3([0.0, -1.0, 0.0])),
    constant("Vec3", "left", Constant::Vec3([-1.0, 0.0, 0.0])),
    constant("Vec3", "right", Constant::Vec3([1.0, 0.0, 0.0])),
    constant("Vec3", "forward", Constant::Vec3([0.0, 0.0, -1.0])),
    constant("Vec3", "back", Constant::Vec3([0.0, 0.0, 1.0])),
];

/// The functions of a script that the scene calls.
pub const HOOKS: &[&str] = &["start", "update", "on_destroy"];

//! A program image: the tables that travel with a program's code.

mod exit;
mod function;
mod outline;
mod survey;
mod tables;

pub use exit::*;
pub use function::*;
pub use outline::*;
pub use survey::*;
pub use tables::*;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Image {
    pub tables: Tables,
    pub functions: Vec<FunctionInfo>,
    /// The function that each gate is in.
    pub gates: Vec<FunctionId>,
    /// A JIT adds to these as it compiles.
    pub exits: Vec<Exit>,
    /// The most values that any function writes from the start of its frame on.
    pub largest_frame: u32,
    pub updates: Option<Updates>,
    /// A JIT leaves it out, and works it out when it is asked.
    pub survey: Option<Survey>,
    pub outline: std::sync::Arc<Outline>,
}

/// The compiled loop that calls `update` on every entity.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Updates {
    /// Takes an array of hooks and nulls, the position to start at, the one to end at, and `dt`.
    pub run: FunctionId,
    /// For each unit that has an `update`, a function that takes exactly `dt` and calls it.
    pub hooks: Vec<Option<FunctionId>>,
}

impl Updates {
    /// The register of `run` that holds the position after the hook being called.
    pub const NEXT: Reg = Reg(2);
}

impl Image {
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("an image has only plain data")
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Image> {
        postcard::from_bytes(bytes).ok()
    }

    #[inline]
    pub fn function(&self, id: FunctionId) -> &FunctionInfo {
        &self.functions[id.index()]
    }
}

/// Both slashes part a path, since the scripts may have been built on another system.
pub(crate) fn is_same_path(a: &str, b: &str) -> bool {
    fn parts(path: &str) -> impl Iterator<Item = &str> {
        let all = path.split(['/', '\\']).enumerate();
        all.filter(|(index, part)| *part != "." && (*index == 0 || !part.is_empty())).map(|(_, part)| part)
    }
    parts(a).eq(parts(b))
}

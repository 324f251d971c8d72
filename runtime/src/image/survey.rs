//! What the wire, `parallel` and saves must know of a program's code, which only the compiler can see.

use super::{FunctionId, LayoutId, Pc, Reg, TextId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    /// For each unit, a digest of its source and of all that it names.
    pub fingerprints: Vec<[u8; 32]>,
    /// For each function.
    pub facts: Vec<Vec<Fact>>,
    /// For each layout, its slots that code trusts.
    pub slots: Vec<Vec<(u32, Trust)>>,
}

/// What generated code takes for granted about a value. One that comes from outside must be checked for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Trust {
    Object,
    Layout(LayoutId),
    /// An instance whose field of this name, if it has one, holds an object: of this layout, or of any.
    Holder(TextId, Option<LayoutId>),
    /// Something that cannot be checked, so no value from outside will do.
    Unknown,
}

/// Where a fact has two positions, it holds for the frames that wait in a call from the first to the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Fact {
    Context(Trust),
    Register(Reg, Trust, Pc, Pc),
    /// A parameter that was left out may not have its default yet.
    MayBeUnset(Reg, Pc, Pc),
    /// Generic code can be entered after this call.
    Resumes(Pc),
    /// It calls this, or makes a value of it.
    Names(FunctionId),
    Makes(LayoutId),
    /// It asks some value for a member that is a method in some class.
    Member(TextId),
    /// It reads or assigns this slot of a state.
    Variable(LayoutId, u32),
    /// It uses a built-in that reaches into the world, by its number.
    Shared(u32),
}

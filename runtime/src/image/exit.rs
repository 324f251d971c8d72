//! How to turn the words that specialised code dumps at an exit back into frames.

use super::{FunctionId, LayoutId, Pc, Reg};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExitKind {
    /// A prediction was wrong, or the operation fails. Generic code does it over.
    Guard,
    /// Fuel or stack ran out, or the body's part of the function is over. Generic code goes on.
    Planned,
    /// The innermost frame's call is unwinding, or gave a result of an unpredicted type.
    Call,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exit {
    pub kind: ExitKind,
    /// The body was entered through a gate, so the first frame exists and only its changes are listed.
    pub in_place: bool,
    /// Outermost first. All but the last are at a call that was inlined.
    pub frames: Vec<ExitFrame>,
    pub objects: Vec<UnmadeObject>,
}

/// An object or an array that specialised code kept in registers, and that generic code needs in the heap.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnmadeObject {
    /// Where in the dump its address goes.
    pub position: u32,
    /// An array has none.
    pub layout: Option<LayoutId>,
    /// The head and payload of each field or item.
    pub values: Vec<(Word, Word)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExitFrame {
    pub function: FunctionId,
    pub pc: Pc,
    /// A register with its head and its payload. Those not listed are not read again.
    pub registers: Vec<(Reg, Word, Word)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Word {
    Known(u64),
    Dumped(u32),
}

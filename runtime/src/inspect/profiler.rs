//! What a profiler cannot learn from generated code alone.

use crate::image::{FunctionId, Pc};

pub trait Profiler: Send + Sync {
    /// The frames in the heap beneath the one that is about to run, innermost first.
    fn set_callers(&self, callers: &mut dyn Iterator<Item = (FunctionId, Pc)>);
    fn set_collecting(&self, is_collecting: bool);
    /// The running code needs one of `available` cells. Gives how many it is charged for, which can then be taken unseen.
    fn allocate(&self, cell_bytes: usize, available: usize) -> usize;
}

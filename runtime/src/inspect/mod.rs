//! What a debugger and a profiler see of a world.
//!
//! A world only knows them by trait, so a program without one links next to none of this.

mod assigning;
mod debugger;
mod operations;
mod profiler;
mod stacks;
mod traps;
mod values;

pub(crate) use debugger::Debugging;
pub use debugger::{Debugger, Event, Inspector};
pub use operations::Given;
pub use profiler::Profiler;
pub use stacks::{StackFrame, ThreadNumber};
pub use traps::{Trap, Traps};
pub use values::{Held, Variable};

//! `parallel`: an `async` call that runs on another core, in a world of its own.
//!
//! The call crosses as bytes, with the script variables that its code can reach, and its result
//! comes back the same way. So the two worlds share nothing. To the script it is a timer
//! (`threads/jobs.rs`), which is why the frame that brings its result does not depend on timing.

mod packing;
mod reach;
mod result;
mod worker;
mod workers;

pub use worker::{Ending, Line, Outcome};
pub use workers::{Order, Workers};

//! Moves a world from one version of its program onto another, for a reload and for an old save.
//!
//! Every id changes. `matching` lays the old outline over the new one, and `routes` does the same for
//! one frame; neither touches the heap. `census` reads the whole heap while it has the old shapes, and
//! `carry` writes it back under the new ones. `take_up` leaves the tasks that need script code to run.
//!
//! What has no counterpart runs on as old code, if a compiler is there to keep it (`Kept`), and
//! otherwise is gone. Either way the report says so.

mod align;
mod carry;
mod census;
mod fields;
mod matching;
mod report;
mod routes;
mod swap;
mod take_up;
mod threads;

pub use matching::{Kept, Matching};
pub use report::{ReloadNote, ReloadReport};
pub use routes::NewLocal;

pub(crate) use {carry::Carried, census::Census};

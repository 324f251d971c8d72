//! The host API: engines, worlds, scripts and the values that they share with a game.
//!
//! Everything here reaches the inside of a world (`Core`) through its `Home`, which holds the lock.
//! A host's closures never run while a `&mut Core` is in use: the lock is released around them,
//! or, for a leaf, the core is lent back to the home first.

mod callbacks;
mod debugging;
mod engine;
mod entity;
mod grants;
mod home;
mod host_type;
mod link;
#[allow(missing_docs, reason = "only the hidden modules export from it")]
mod loader;
mod lock;
mod log;
mod reloading;
mod running;
mod saves;
mod scene;
mod script;
mod thread;
mod values;
mod wire;
mod world;

pub use link::HostLink;
pub use loader::{Completed, Edit, JitFactory, Loaded, Loader, Revision, Source};
pub use log::LogLevel;

use crate::heap::Value as Raw;
use crate::world::World as Core;

pub mod public {
    pub use super::callbacks::{Call, HostResult, Reply, TypedCallback};
    pub use super::engine::Engine;
    pub use super::entity::{Entity, EntityType};
    pub use super::host_type::HostType;
    pub use super::log::{LogLevel, LogLine};
    pub use super::scene::{CanvasElement, CompiledScript};
    pub use super::script::{Script, TypedFunction};
    pub use super::thread::{Status, Thread};
    pub use super::values::public::*;
    pub use super::wire::Fingerprint;
    pub use super::world::{HeapStats, Interrupter, World};
}

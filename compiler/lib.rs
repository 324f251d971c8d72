//! The compiler of the Cog scripting language, for a game to embed.
//!
//! This crate has everything of [`cog_runtime`], and linking it gives [`Engine::new`] a JIT.
//! [`Build`] compiles scripts ahead of time, for a game that ships without this crate.
//! Turn off the default feature `cli` to leave out the `cogc` command.

#![warn(missing_docs)]
#![cfg_attr(not(test), warn(clippy::print_stderr, clippy::print_stdout))] // They panic if the stream is closed.

pub use cog_runtime::*;
#[cfg(feature = "debugger")]
pub use debugger::DebugServer;
pub use embed::{Build, keep_jit_linked};

// The stages, in the order that a script passes through them. None of them reads or writes a file.

mod source;

mod diagnostic;

mod front_end;

mod cog;

mod gsc;

mod q0;

mod ir;

mod link;

mod outline;

mod predict;

mod plan;

mod survey;

mod ssa;

mod generic;

mod specialise;

mod codegen;

#[cfg(feature = "cli")]
mod tools;

mod xml;

// What drives the stages.

mod project;

mod embed;

#[cfg(feature = "debugger")]
mod debugger;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/hosting-a-scene.md")]
struct HostingPage;

#[cfg(all(doctest, feature = "debugger"))]
#[doc = include_str!("../docs/tools.md")]
struct ToolsPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/wire.md")]
struct WirePage;

#[cfg(doctest)]
#[doc = include_str!("../docs/saves.md")]
struct SavesPage;

/// The front end and the specialiser recurse as deep as a script is nested.
const STACK_BYTES: usize = 64 << 20;

/// A panic in the work is a fault of ours, which a host is better told of than killed by.
fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::result::Result<T, String> {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let worker = worker.map_err(|error| format!("cannot start a thread to compile on: {error}"))?;
        worker.join().map_err(|_| "internal compiler error: it panicked".to_owned())
    })
}

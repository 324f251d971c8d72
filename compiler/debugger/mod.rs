//! The debugger, which speaks the Debug Adapter Protocol for `cogc dap` and for a host.
//!
//! One OS thread only reads requests. They are answered by whichever thread has the world, so nothing here races
//! with a script: the reader arms every trap, and the script's own thread comes to the `Session` at its next line.

mod breakpoints;
mod client;
mod evaluate;
mod names;
mod server;
mod session;
mod stopped;

#[cfg(feature = "cli")]
pub use client::Client;
pub use server::DebugServer;
#[cfg(feature = "cli")]
pub use session::{Role, Session, Shared};

//! The runtime of the Cog scripting language, and the API that a game embeds it through.
//!
//! Start at [`Engine`]. A game that ships compiled scripts depends on this crate alone. During
//! development it depends on `cogc`, which has the same items and adds the JIT.
//!
//! The hidden modules are what the compiler of the same version shares with this crate.

#![warn(missing_docs)]
#![cfg_attr(not(test), warn(clippy::print_stderr, clippy::print_stdout))] // They panic if the stream is closed.

pub use builtins::gsc::{GscDialect, GscOptions};
pub use encoding::{EncodingError, decode_text};
pub use error::{Error, ErrorKind, Place, Result, TraceEntry};
pub use guess::did_you_mean;
pub use host::public::*;
pub use native::LinkedScripts;
pub use reload::{ReloadNote, ReloadReport};
pub use shell::Storage;

#[doc(hidden)]
pub mod abi;
#[doc(hidden)]
pub mod builtins;
#[doc(hidden)]
pub mod declarations;
#[doc(hidden)]
pub mod encoding;
#[doc(hidden)]
pub mod guess;
#[doc(hidden)]
pub mod image;
#[doc(hidden)]
pub mod inspect;
#[doc(hidden)]
pub mod operator;
#[doc(hidden)]
pub mod q0lang;
#[doc(hidden)]
pub mod runner;
#[doc(hidden)]
pub mod tag;

mod error;
mod fuel;
#[allow(missing_docs, reason = "only the hidden modules export from it")]
mod heap;
mod host;
#[allow(missing_docs, reason = "only the hidden modules export what has none")]
mod native;
mod number;
#[allow(missing_docs, reason = "only the hidden modules export from it")]
mod ops;
mod parallel;
#[allow(missing_docs, reason = "only the hidden modules export what has none")]
mod reload;
mod saves;
mod scene;
#[allow(missing_docs, reason = "only the hidden modules export what has none")]
mod shell;
mod threads;
mod watchdog;
mod wire;
mod world;

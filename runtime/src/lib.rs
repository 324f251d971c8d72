//! The runtime of the Cog scripting language: values, the heap, threads and the scene.
//!
//! Scripts are run with the `cogc` command, and this crate has no public interface. The hidden
//! modules are what the compiler of the same version shares with it.

#[doc(hidden)]
pub mod abi;
#[doc(hidden)]
pub mod builtins;
#[doc(hidden)]
pub mod declarations;
#[doc(hidden)]
pub mod guess;
#[doc(hidden)]
pub mod image;
#[doc(hidden)]
pub mod operator;
#[doc(hidden)]
pub mod runner;
#[doc(hidden)]
pub mod tag;

mod fuel;
mod heap;
mod native;
mod number;
mod ops;
mod scene;
mod threads;
mod world;

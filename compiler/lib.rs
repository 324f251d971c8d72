//! The compiler of the Cog scripting language.
//!
//! Its interface is the `cogc` command; nothing in this library is stable. The modules are its
//! stages, in the order that a script passes through them. Only `cli` does any I/O.

mod source;

mod diagnostic;

#[doc(hidden)]
pub mod cog;

mod ir;

mod link;

mod predict;

mod plan;

mod ssa;

mod generic;

mod specialise;

mod codegen;

#[doc(hidden)]
pub mod cli;

//! The Cog compiler.

#[doc(hidden)]
pub mod cog;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod source;

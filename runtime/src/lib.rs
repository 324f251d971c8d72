//! The runtime of the Cog scripting language.

#[doc(hidden)]
pub mod guess;
#[doc(hidden)]
pub mod image;
#[doc(hidden)]
pub mod operator;
#[doc(hidden)]
pub mod tag;
#[doc(hidden)]
pub mod builtins;

//! The Cog compiler.

mod ir;

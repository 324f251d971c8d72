//! A program image: the tables that travel with a program's code.

mod function;
mod tables;

pub use function::*;
pub use tables::*;

//! What the scripter's tools know about source text. Like the stages, these do no I/O: `cli` does it for them.

#[cfg(test)]
mod corpus;
pub mod editor;
pub mod format;
pub mod reference;

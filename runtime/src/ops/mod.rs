//! What each operation of the IR means, for any operands.
//!
//! Generated code does the common cases in place and calls these for the rest. An operation that
//! fails has changed nothing, so specialised code can leave the error to generic code.

mod arithmetic;
mod compare;
mod display;
mod fields;
mod index;
mod maps;
mod member_table;
mod members;
mod missing_member;
mod types;

pub use compare::{are_equal, order};
pub use display::{clipped, is_name, write_quoted, write_vector};
pub use fields::Callee;
pub use maps::normal_form;
pub use member_table::{Name, offsets as member_offsets};
pub use members::{Member, Members};

//! The sizes beyond which specialising would cost more compile time than it could win, or a program cannot run.

use crate::ir::Program;
use cog_runtime::abi::FIRST_RESERVED_LAYOUT;

/// A function with a larger frame stays generic: every branch of the specialiser copies the frame.
pub const MOST_REGISTERS: u32 = 300;
/// The longest function or loop, in operations, that is specialised.
pub const LONGEST_REGION: usize = 2000;
/// A program with more operations than this, about 4,000 lines, is built thriftily.
pub const LARGEST_BUILT_IN_FULL: usize = 12_000;
/// Each gate after a call repeats the rest of its loop or function, so a function gets only so many.
pub const MOST_GATES_AFTER_CALLS: usize = 12;
/// A gate with fewer operations than this left to run is not worth passing.
pub const SHORTEST_REGION: usize = 6;

/// No line is to blame, so the error names only the entry script.
pub fn check_size(program: &Program) -> Result<(), String> {
    let (count, entry) = (program.tables.layouts.len(), program.tables.files.first().map_or("", String::as_str));
    if count <= FIRST_RESERVED_LAYOUT.into() {
        return Ok(());
    }
    Err(format!(
        "{entry}: this program has {count} scripts, classes, closures and kinds of map literal, counting Cog's own, \
         and the limit is {FIRST_RESERVED_LAYOUT}"
    ))
}

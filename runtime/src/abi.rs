//! Where generated code and the runtime meet: statuses, offsets and helpers.
//!
//! Generated code names no symbol of the runtime's. It is given a pointer to the world, and finds
//! everything, the helpers included, at the offsets here.
//!
//! A generic body is `extern "C" fn(world, frame, resume) -> status`. The low half of `resume` is
//! the operation to start at, and the high half is the function's own number. The arguments are in
//! the frame, and the result is left in its first register. A gate's body is
//! `extern "C" fn(world, frame) -> status`.

use crate::heap::Value;
use crate::native::{Entry, Machine};
use crate::world::{Clock, World};
use std::mem::offset_of;

pub use crate::heap::offsets::*;
pub use crate::heap::{MIXED, Shape, Slot, size_class};
pub use crate::host::{Completed, Edit, JitFactory, Loaded, Loader, Revision, Source};
pub use crate::native::{Code, Compiler, Cpu, Helper};
pub use crate::number::{portable_bits, portable_part_bits};
pub use crate::ops::member_offsets::*;
pub use crate::reload::{Kept, Matching, NewLocal};

pub const RETURNED: u64 = 0;
/// Only from a specialised function: the result has an unpredicted type, and is at `RESULT`.
pub const RETURNED_OTHER: u64 = 1;
/// Every frame so far has been saved. The caller must save its own and say the same.
pub const UNWINDING: u64 = 2;
/// Only from a gate: generic code goes on at the operation whose position is added to this.
pub const CONTINUE: u64 = 3;
/// Only from a gate, to the runtime: the call whose position is added to this is unwinding, and
/// the gate's frame is up to date but not saved. It is how a waiting loop leaves without an exit.
pub const SUSPENDED: u64 = 1 << 32;

pub const VALUE_SIZE: usize = size_of::<Value>();
pub const PAYLOAD: usize = 8;

/// How many values fit at `ARGUMENTS`, and beyond the end of any frame.
pub const MAX_ARGUMENTS: usize = 256;
/// How many values lie between the first frame and `LAST_FRAME`.
pub const STACK_VALUES: usize = 64 << 10;
/// How many words fit at `DUMP`.
pub const MAX_DUMPED: usize = 1024;

const HEAP: usize = offset_of!(World, heap);
const MACHINE: usize = offset_of!(World, machine);

pub const FUEL: usize = HEAP + HEAP_FUEL;
pub const COLOUR: usize = HEAP + HEAP_COLOUR;
pub const CHARACTERS: usize = HEAP + HEAP_CHARACTERS;
pub const RUNS: usize = HEAP + HEAP_RUNS;
pub const NATIVE_STACK_LIMIT: usize = MACHINE + offset_of!(Machine, native_stack_limit);
pub const LAST_FRAME: usize = MACHINE + offset_of!(Machine, last_frame);
pub const FREE_FRAME: usize = MACHINE + offset_of!(Machine, free_frame);
pub const CONSTANTS: usize = MACHINE + offset_of!(Machine, constants);
pub const MODULE_STATES: usize = MACHINE + offset_of!(Machine, module_states);
pub const NAMES: usize = MACHINE + offset_of!(Machine, names);
pub const ENTRIES: usize = MACHINE + offset_of!(Machine, entries);
pub const COUNTDOWNS: usize = MACHINE + offset_of!(Machine, countdowns);
pub const NO_CONTEXT: usize = MACHINE + offset_of!(Machine, no_context);
pub const RESULT: usize = MACHINE + offset_of!(Machine, result);
pub const HELPERS: usize = MACHINE + offset_of!(Machine, helpers);
pub const ARGUMENTS: usize = MACHINE + offset_of!(Machine, arguments);
pub const DUMP: usize = MACHINE + offset_of!(Machine, dump);
pub const DT: usize = offset_of!(World, clock) + offset_of!(Clock, dt);
pub const NOW: usize = offset_of!(World, clock) + offset_of!(Clock, now);
pub const FRAME: usize = offset_of!(World, clock) + offset_of!(Clock, frame);

pub const ENTRY_SIZE: usize = size_of::<Entry>();
pub const ENTRY_CODE: usize = offset_of!(Entry, code);

/// The function that a built executable's `main` calls, with `argc`, `argv` and a `BuiltProgram`.
pub const EXECUTABLE_ENTRY: &str = "cog_run_built_program";

/// The name of an object file's `BuiltProgram`.
pub const PROGRAM_SYMBOL: &str = "cog_program";

pub const VERSION_BYTES: usize = 64;

/// The runtime's version and a digest of its source, padded with zeros. Generated code fits no other runtime.
pub fn version_mark() -> [u8; VERSION_BYTES] {
    // The source fixes every offset but this, which rests on Rust's layout of the heap's private fields.
    let text = format!("{} (build {}-{MACHINE})", env!("CARGO_PKG_VERSION"), env!("COG_RUNTIME_DIGEST"));
    std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0))
}

/// What an object file holds. The addresses of the generic bodies follow it, and then those of the
/// gates' bodies, with null for a gate that has none.
#[repr(C)]
pub struct BuiltProgram {
    /// `version_mark()` of the compiler that made it. It comes first in every version.
    pub version: [u8; VERSION_BYTES],
    pub image: *const u8,
    pub image_bytes: u64,
    /// A `TestMode`, by number.
    pub test_mode: u64,
    pub cpu: Cpu,
}

/// Makes rare events happen at every chance, so that tests meet them. Results must not change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TestMode {
    #[default]
    Off,
    /// A JIT specialises at the first chance, as if the code were built ahead of time.
    Eager,
    /// Nothing is specialised.
    Generic,
    /// Every exit is taken the first, second, fourth, eighth ... time that it could be.
    Exits,
    /// Threads pause at every call and loop turn.
    Suspend,
    /// As `Suspend`, with a collection at every pause that follows an allocation.
    Collect,
    /// After every frame, the world is replaced with a save of itself.
    Save,
    /// The unchanged source is reloaded before every frame.
    Reload,
}

impl TestMode {
    pub const ALL: [(TestMode, &str); 8] = [
        (TestMode::Off, "off"),
        (TestMode::Eager, "eager"),
        (TestMode::Generic, "generic"),
        (TestMode::Exits, "exits"),
        (TestMode::Suspend, "suspend"),
        (TestMode::Collect, "collect"),
        (TestMode::Save, "save"),
        (TestMode::Reload, "reload"),
    ];
}

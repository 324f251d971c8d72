//! The edge of generated code: entering it, the helpers that it calls, and its exits.
//!
//! Generic code keeps its registers on a stack of values. That stack is empty between two tasks,
//! so the collector never reads it. The SAFETY notes here rely on *the calling contract*: code
//! that came through `Code::new` passes pointers to set values that last for the call, and frames
//! that lie on that stack no higher than `last_frame`, beyond which any frame has room.

mod calls;
mod cpu;
mod executable;
mod exits;
mod gates;
mod helpers;
mod linked;
mod signals;
mod trapping;

pub use cpu::Cpu;
pub use helpers::Helper;
pub use linked::LinkedScripts;
pub(crate) use signals::{catch_requests_to_end, is_asked_to_end};

use crate::abi::{MAX_ARGUMENTS, MAX_DUMPED, RETURNED, STACK_VALUES, SUSPENDED, TestMode, UNWINDING};
use crate::heap::{Marker, Object, Text, Value};
use crate::image::{Exit, FileId, FunctionId, GateId, Image, Pc, UnitId};
use crate::inspect::{Debugging, Traps};
use crate::ops::Name;
use crate::threads::Frame;
use crate::world::World;
use gates::Gate;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

/// How much of the host's stack script code uses before its frames move to the heap.
const NATIVE_STACK_BYTES: usize = 128 << 10;

/// The address of a compiled body.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Code(NonNull<u8>);

// SAFETY: code never changes, and belongs to no thread.
unsafe impl Send for Code {}
// SAFETY: as for `Send`.
unsafe impl Sync for Code {}

impl Code {
    /// # Safety
    /// `address` is code that `cogc` generated for the image it is used with, for the function or
    /// gate that it is given as, and it outlives the world.
    pub unsafe fn new(address: NonNull<u8>) -> Code {
        Code(address)
    }
}

/// Gives a world its code, each piece when it is first needed.
pub trait Compiler: Send {
    fn generic_body(&mut self, function: FunctionId) -> Result<Code, String>;
    /// Adds the body's exits to `exits`. A gate may have no body.
    fn gate_body(&mut self, gate: GateId, exits: &mut Vec<Exit>) -> Option<Code>;
    /// How often a gate is passed before its body is worth asking for.
    fn gate_threshold(&self) -> i32;
    /// Another, that gives the same program's code to another world.
    fn fork(&self) -> Option<Box<dyn Compiler>>;
    /// For an image that has none.
    fn survey(&self) -> Option<crate::image::Survey> {
        None
    }
    /// As `generic_body`, with traps in place of gates. The code is only run while the traps last.
    fn trapping_body(&mut self, _function: FunctionId, _traps: &Traps) -> Result<Code, String> {
        Err("this code cannot be debugged".to_owned())
    }
    /// The lines of a file that have a trap.
    fn trap_lines(&self, _file: FileId) -> Vec<u32> {
        Vec::new()
    }
}

type GenericBody = unsafe extern "C" fn(*mut World, *mut Value, u64) -> u64;

#[repr(C)]
pub struct Entry {
    pub code: GenericBody,
    /// The number of arguments that needs no adjusting, or `u64::MAX` if there is none.
    pub parameters: u64,
}

/// An array that generated code points into.
#[repr(C)]
pub struct Shared<T> {
    first: NonNull<T>,
    length: usize,
}

impl<T> Shared<T> {
    fn new(items: impl Into<Box<[T]>>) -> Shared<T> {
        let items = NonNull::from(Box::leak(items.into()));
        Shared { first: items.cast(), length: items.len() }
    }

    #[inline(always)]
    fn items(&self) -> &[T] {
        // SAFETY: it owns that many items, and generated code does not run while they are borrowed.
        unsafe { NonNull::slice_from_raw_parts(self.first, self.length).as_ref() }
    }

    #[inline(always)]
    fn items_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `items`.
        unsafe { NonNull::slice_from_raw_parts(self.first, self.length).as_mut() }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        // SAFETY: this is the box that `new` leaked.
        drop(unsafe { Box::from_raw(NonNull::slice_from_raw_parts(self.first, self.length).as_ptr()) });
    }
}

/// Generated code reads the fields up to `dump`, as `abi` describes.
#[repr(C)]
pub struct Machine {
    pub(crate) native_stack_limit: usize,
    /// The highest place on the stack of values where a frame may start.
    pub(crate) last_frame: *mut Value,
    /// Where specialised code puts the frame of a generic function that it calls.
    pub(crate) free_frame: *mut Value,
    pub(crate) constants: Shared<Value>,
    /// Null for a unit that is not a module.
    pub(crate) module_states: Shared<Value>,
    /// Points into the world's `Members`.
    pub(crate) names: *const Name,
    pub(crate) entries: Shared<Entry>,
    /// Generic code counts one down at each gate, and tries the gate when it is zero.
    pub(crate) countdowns: Shared<i32>,
    /// The context of the functions that need none.
    pub(crate) no_context: Object,
    pub(crate) result: Value,
    pub(crate) helpers: [*const (); Helper::COUNT],
    pub(crate) arguments: [Value; MAX_ARGUMENTS],
    pub(crate) dump: [u64; MAX_DUMPED],
    /// The strings of one ASCII character.
    characters: Vec<Text>,
    stack: Shared<MaybeUninit<Value>>,
    first_frame_length: usize,
    gates: Vec<Gate>,
    pacing: gates::Pacing,
    /// Whether the last body to leave its gate did so by a failed guard.
    guard_failed: bool,
    /// How often each exit has been passed, when exits are forced.
    exit_chances: Vec<u32>,
    /// How many guards have failed, which benchmarks report.
    pub(crate) failed_guards: u64,
    compiler: Box<dyn Compiler>,
    pub(crate) mode: TestMode,
    pub(crate) debugging: Option<Box<Debugging>>,
}

impl Machine {
    pub fn new(characters: Vec<Text>, no_context: Object, mode: TestMode) -> Machine {
        Machine {
            native_stack_limit: 0,
            last_frame: std::ptr::null_mut(),
            free_frame: std::ptr::null_mut(),
            constants: Shared::new([]),
            module_states: Shared::new([]),
            names: std::ptr::null(),
            characters,
            entries: Shared::new([]),
            countdowns: Shared::new([]),
            no_context,
            result: Value::NULL,
            helpers: Helper::addresses(),
            arguments: [Value::NULL; MAX_ARGUMENTS],
            dump: [0; MAX_DUMPED],
            stack: Shared::new([]),
            first_frame_length: 0,
            gates: Vec::new(),
            pacing: gates::Pacing::default(),
            guard_failed: false,
            exit_chances: Vec::new(),
            failed_guards: 0,
            compiler: Box::new(linked::LinkedCode::NONE),
            mode,
            debugging: None,
        }
    }

    /// Drops all the code of the program before, none of which is running.
    pub fn install(
        &mut self,
        image: &Image,
        compiler: Box<dyn Compiler>,
        constants: Vec<Value>,
        module_states: Vec<Value>,
    ) {
        let entries = image.functions.iter().map(|function| Entry {
            code: calls::compile_and_run,
            parameters: if function.signature.variadic { u64::MAX } else { function.signature.parameters.into() },
        });
        let threshold = self.first_countdown(&*compiler);
        // Its breakpoints must be placed again before the new code passes one.
        self.debugging.iter().for_each(|debugging| debugging.traps.ask_for_attention());
        self.entries = Shared::new(entries.collect::<Vec<_>>());
        self.countdowns = Shared::new(vec![threshold; image.gates.len()]);
        self.gates = image.gates.iter().map(|function| Gate::new(image.function(*function).registers)).collect();
        self.stack = Shared::new(Box::new_uninit_slice(STACK_VALUES + image.largest_frame as usize + MAX_ARGUMENTS));
        self.free_frame = self.stack.first.as_ptr().cast();
        self.last_frame = self.free_frame.wrapping_add(STACK_VALUES);
        (self.constants, self.module_states) = (Shared::new(constants), Shared::new(module_states));
        (self.compiler, self.first_frame_length) = (compiler, 0);
    }

    fn first_countdown(&self, compiler: &dyn Compiler) -> i32 {
        match self.mode {
            // Code with traps has no gates, but the driver tries them too.
            _ if self.debugging.is_some() => i32::MAX,
            TestMode::Off | TestMode::Reload => compiler.gate_threshold(),
            _ => 0,
        }
    }

    /// How much fuel script code gets at a time, if the one who drives it would give `usual`.
    #[inline]
    pub fn slice(&self, usual: i64) -> i64 {
        if matches!(self.mode, TestMode::Suspend | TestMode::Collect) { 1 } else { usual }
    }

    /// The registers of the frame that was last run, until another one is.
    #[inline(always)]
    pub fn first_frame(&self) -> &[Value] {
        // SAFETY: `run_frame` set that many values, and generated code only replaces them with others.
        unsafe { self.stack.items()[..self.first_frame_length].assume_init_ref() }
    }

    pub fn compiler(&self) -> &dyn Compiler {
        &*self.compiler
    }

    pub fn module_state(&self, unit: UnitId) -> Value {
        self.module_states.items()[unit.index()]
    }

    /// The caller notes it as a root.
    pub fn set_module_state(&mut self, unit: UnitId, state: Value) {
        self.module_states.items_mut()[unit.index()] = state;
    }

    pub fn trace(&self, marker: &mut Marker) {
        self.module_states.items().iter().for_each(|state| marker.visit(*state));
        self.characters.iter().for_each(|character| marker.visit(*character));
        marker.visit(self.no_context);
    }
}

/// How a frame left native code.
pub enum Ran {
    Returned(Value),
    /// Its frames are in `Threads::unwound`.
    Unwound,
    /// It alone unwound, in the call at this position. Its registers are still `Machine::first_frame`.
    Suspended(Pc),
}

impl World {
    /// Runs one frame, whose saved registers `register` gives, until it returns or unwinds.
    /// If it was in a call, `result` is what the call gave.
    #[inline(always)]
    pub(crate) fn run_frame(&mut self, frame: Frame, register: impl Fn(usize) -> Value, result: Value) -> Ran {
        let function = self.image.function(frame.function);
        let registers = &mut self.machine.stack.items_mut()[..function.registers as usize];
        let (saved, rest) = registers.split_at_mut(frame.depth as usize);
        saved.iter_mut().enumerate().for_each(|(index, slot)| _ = slot.write(register(index)));
        if !rest.is_empty() {
            rest.fill(MaybeUninit::new(Value::NULL));
        }
        self.machine.first_frame_length = registers.len();
        match frame.in_call {
            true => self.continue_first_frame(frame.function, frame.pc, result),
            false => self.run_first_frame(frame.function, frame.pc, None),
        }
    }

    /// As `run_frame`, for the frame that was last run, and was then `Suspended` at `pc`.
    #[inline(always)]
    pub(crate) fn continue_first_frame(&mut self, function: FunctionId, pc: Pc, result: Value) -> Ran {
        let op = &self.image.function(function).ops[pc.index()];
        let Some(dst) = op.result else { return self.run_first_frame(function, pc, None) };
        self.machine.stack.items_mut()[dst.index()].write(result);
        self.run_first_frame(function, Pc(pc.0 + 1), op.gate)
    }

    #[inline(always)]
    fn run_first_frame(&mut self, function: FunctionId, pc: Pc, gate: Option<GateId>) -> Ran {
        self.machine.native_stack_limit = (&raw const gate as usize).saturating_sub(NATIVE_STACK_BYTES);
        let base = self.machine.stack.first.as_ptr().cast::<Value>();
        // SAFETY: the frame is set, at the bottom of the stack, and `pc` is where one like it was saved.
        unsafe {
            let status = match gate.and_then(|gate| self.count_and_try_gate(base, gate)) {
                Some(status @ (RETURNED | UNWINDING)) => status,
                Some(status @ SUSPENDED..) => return Ran::Suspended(Pc(status as u32)),
                Some(status) => self.run_generic(function, base, gates::continuation(status)),
                None => self.run_generic(function, base, pc),
            };
            if status == RETURNED { Ran::Returned(base.read()) } else { Ran::Unwound }
        }
    }

    /// # Safety
    /// `frame` meets the calling contract, and holds the function's registers as they are at `pc`.
    #[inline(always)]
    unsafe fn run_generic(&mut self, function: FunctionId, frame: *mut Value, pc: Pc) -> u64 {
        let code = self.machine.entries.items()[function.index()].code;
        // SAFETY: the caller's promise, and that of `Code::new`.
        unsafe { code(self, frame, u64::from(function.0) << 32 | u64::from(pc.0)) }
    }
}

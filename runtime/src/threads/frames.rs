//! Heap frames: a thread's calls, while it is not in native code.
//!
//! A thread's slots hold its frames, outermost first. Each is the registers in use, and then a
//! trailer that says where it stands.

use crate::heap::{OutOfMemory, Thread, Value};
use crate::image::{FunctionId, HandlerKind, Pc};
use crate::world::World;

#[derive(Clone, Copy)]
pub struct Frame {
    pub function: FunctionId,
    pub pc: Pc,
    /// How many registers it holds.
    pub depth: u32,
    /// The operation at `pc` is a call that has begun. Otherwise it is the next to run.
    pub in_call: bool,
    /// This frame or one beneath it is in the body of a `finally`.
    pub in_cleanup: bool,
    /// This frame or one beneath it has a `finally` to run.
    pub has_finally: bool,
}

impl Frame {
    #[inline(always)]
    pub fn new(function: FunctionId, pc: Pc, in_call: bool, depth: usize) -> Frame {
        Frame { function, pc, depth: depth as u32, in_call, in_cleanup: false, has_finally: false }
    }

    #[inline(always)]
    pub(super) fn to_trailer(self) -> Value {
        let flags = u32::from(self.in_call) | u32::from(self.in_cleanup) << 1 | u32::from(self.has_finally) << 2;
        Value::opaque(self.depth << 3 | flags, u64::from(self.function.0) << 32 | u64::from(self.pc.0))
    }

    #[inline(always)]
    fn from_trailer(trailer: Value) -> Frame {
        let (small, big) = trailer.opaque_parts();
        Frame {
            function: FunctionId((big >> 32) as u32),
            pc: Pc(big as u32),
            depth: small >> 3,
            in_call: small & 1 != 0,
            in_cleanup: small & 2 != 0,
            has_finally: small & 4 != 0,
        }
    }
}

impl Thread {
    /// The frame that ends at slot `end`, and the slot that it starts at.
    #[inline(always)]
    fn frame_ending_at(self, end: usize) -> Option<(Frame, usize)> {
        let frame = Frame::from_trailer(self.slot(end.checked_sub(1)?));
        Some((frame, end - 1 - frame.depth as usize))
    }

    #[inline(always)]
    pub(crate) fn top_frame(self) -> Option<(Frame, usize)> {
        self.frame_ending_at(self.slot_count())
    }

    /// Innermost first.
    pub(crate) fn frames(self) -> impl Iterator<Item = (Frame, usize)> {
        std::iter::successors(self.top_frame(), move |(_, start)| self.frame_ending_at(*start))
    }

    /// It has as many registers as the one that it replaces.
    pub(crate) fn replace_top_frame(self, heap: &mut crate::heap::Heap, frame: Frame) {
        self.set_slot(heap, self.slot_count() - 1, frame.to_trailer());
    }

    /// `start` is that of the top frame.
    #[inline(always)]
    pub(super) fn pop_frame(self, start: usize) {
        self.truncate_slots(start);
        self.set_frame_count(self.frame_count() - 1);
    }
}

/// The frames that native code has saved on its way out, innermost first.
#[derive(Default)]
pub struct Unwound {
    frames: Vec<Frame>,
    registers: Vec<Value>,
}

impl Unwound {
    /// Gives the new frame's registers, all null.
    #[inline(always)]
    pub fn push(&mut self, function: FunctionId, pc: Pc, in_call: bool, depth: usize) -> &mut [Value] {
        self.frames.push(Frame::new(function, pc, in_call, depth));
        let start = self.registers.len();
        self.registers.extend(std::iter::repeat_n(Value::NULL, depth));
        &mut self.registers[start..]
    }

    pub(super) fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// Drops the outermost frame, and gives one of its registers.
    pub(super) fn take_outermost(&mut self, register: usize) -> Option<Value> {
        let start = self.registers.len() - self.frames.pop()?.depth as usize;
        self.registers.drain(start..).nth(register)
    }
}

impl World {
    /// Moves what native code saved onto the thread.
    pub(super) fn store_unwound(&mut self, thread: Thread) -> Result<(), OutOfMemory> {
        let unwound = &mut self.threads.unwound;
        let room = thread.reserve_slots(&mut self.heap, unwound.frames.len() + unwound.registers.len());
        let mut end = unwound.registers.len();
        while let Some(frame) = self.threads.unwound.frames.pop() {
            if room.is_ok() {
                let (below, start) = (thread.top_frame(), end - frame.depth as usize);
                thread.push_slots(&mut self.heap, &self.threads.unwound.registers[start..end]);
                self.close_frame(thread, frame, below.map(|(frame, _)| frame));
                end = start;
            }
        }
        self.threads.unwound.registers.clear();
        room
    }

    pub(super) fn push_frame(&mut self, thread: Thread, frame: Frame, registers: &[Value]) -> Result<(), OutOfMemory> {
        let below = thread.top_frame().map(|(frame, _)| frame);
        thread.reserve_slots(&mut self.heap, frame.depth as usize + 1)?;
        for index in 0..frame.depth as usize {
            thread.push_slot(&mut self.heap, registers.get(index).copied().unwrap_or(Value::NULL));
        }
        self.close_frame(thread, frame, below);
        Ok(())
    }

    /// Stores the frame that was just run, and is now in the call at `pc`.
    #[inline(always)]
    pub(super) fn store_suspended(&mut self, thread: Thread, function: FunctionId, pc: Pc) -> Result<(), OutOfMemory> {
        let (depth, below) = (self.image.function(function).ops[pc.index()].depth as usize, thread.top_frame());
        thread.reserve_slots(&mut self.heap, depth + 1)?;
        thread.push_slots(&mut self.heap, &self.machine.first_frame()[..depth]);
        self.close_frame(thread, Frame::new(function, pc, true, depth), below.map(|(frame, _)| frame));
        Ok(())
    }

    #[inline(always)]
    fn close_frame(&mut self, thread: Thread, mut frame: Frame, below: Option<Frame>) {
        if let Some(below) = below {
            (frame.in_cleanup, frame.has_finally) = (below.in_cleanup, below.has_finally);
        }
        for handler in self.image.function(frame.function).handlers_at(frame.pc) {
            frame.in_cleanup |= handler.kind == HandlerKind::Cleanup;
            frame.has_finally |= matches!(handler.kind, HandlerKind::Finally(_));
        }
        thread.push_slot(&mut self.heap, frame.to_trailer());
        thread.set_frame_count(thread.frame_count() + 1);
    }
}

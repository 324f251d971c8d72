//! Leaving specialised code: rebuilding its frames, then finishing or saving them.
//!
//! The calls that were inlined finish in generic code before `leave` returns, so the specialised
//! code that called this body stays where it is.

use crate::abi::{CONTINUE, RETURNED, RETURNED_OTHER, UNWINDING};
use crate::heap::{Value, View};
use crate::image::{ExitFrame, ExitId, ExitKind, Pc, Word};
use crate::tag::Tag;
use crate::world::World;
use std::slice;

/// # Safety
/// `dump` holds what specialised code dumped for the exit that the words are part of.
#[inline(always)]
unsafe fn value_of(dump: &[u64], head: Word, payload: Word) -> Value {
    let read = |word: Word| match word {
        Word::Known(bits) => bits,
        Word::Dumped(index) => dump[index as usize],
    };
    // SAFETY: they are the words of a value that the code held, and nothing was collected since.
    unsafe { Value::from_words(read(head), read(payload)) }
}

/// # Safety
/// As for `value_of`.
#[inline(always)]
unsafe fn restore(frame: &ExitFrame, dump: &[u64], registers: &mut [Value]) {
    for (register, head, payload) in &frame.registers {
        // SAFETY: the caller's promise.
        registers[register.index()] = unsafe { value_of(dump, *head, *payload) };
    }
}

impl World {
    /// Gives the status that the body must return.
    ///
    /// # Safety
    /// The body has just dumped for this exit. `gate_frame` is the frame that it was entered with,
    /// if the exit is in place. `call_status` is the status of the call, if it is a `Call` exit.
    #[inline]
    pub(super) unsafe fn leave(&mut self, id: ExitId, gate_frame: *mut Value, call_status: u64) -> u64 {
        let exit = &self.image.exits[id.index()];
        let callers = &exit.frames[usize::from(exit.in_place).min(exit.frames.len() - 1)..exit.frames.len() - 1];
        let below: usize = callers.iter().map(|frame| self.image.function(frame.function).registers as usize).sum();
        let is_alone = exit.in_place && exit.frames.len() == 1;
        let innermost = if is_alone { gate_frame } else { self.machine.free_frame.wrapping_add(below) };
        let is_unwinding = exit.kind == ExitKind::Call && call_status == UNWINDING;
        // SAFETY: the caller's promise; and the frames are only rebuilt on the stack if they fit.
        unsafe {
            if !exit.objects.is_empty() {
                self.make_objects(id);
            }
            if is_unwinding || innermost > self.machine.last_frame {
                self.save_dumped(id, gate_frame, call_status)
            } else {
                self.finish_dumped(id, gate_frame, innermost)
            }
        }
    }

    /// All are made before any is filled, since they may hold each other.
    ///
    /// # Safety
    /// As for `leave`.
    unsafe fn make_objects(&mut self, id: ExitId) {
        const SMALL: &str = "only what fits a size class is left unmade, and that always finds room";
        let (objects, heap, dump) = (&self.image.exits[id.index()].objects, &mut self.heap, &mut self.machine.dump);
        for object in objects {
            let cell = match object.layout {
                Some(layout) => heap.new_object(layout, &[]).expect(SMALL).cell(),
                None => heap.new_array().cell(),
            };
            dump[object.position as usize] = cell.address() as u64;
        }
        for object in objects {
            let tag = if object.layout.is_some() { Tag::Object } else { Tag::Array };
            // SAFETY: the caller's promise, and every address is in the dump now.
            let (made, values) = unsafe {
                let made = value_of(dump, Word::Known(tag as u64), Word::Dumped(object.position));
                (made, object.values.iter().map(|(head, payload)| value_of(dump, *head, *payload)))
            };
            for (index, value) in values.enumerate() {
                match made.view() {
                    View::Object(object) => object.set(heap, index, value),
                    View::Array(array) => array.push(heap, value).expect(SMALL),
                    _ => {}
                }
            }
        }
    }

    /// # Safety
    /// As for `leave`.
    #[inline]
    unsafe fn save_dumped(&mut self, id: ExitId, gate_frame: *mut Value, call_status: u64) -> u64 {
        if call_status != UNWINDING {
            self.threads.forget_request();
        }
        self.threads.forbid_retry();
        let exit = &self.image.exits[id.index()];
        for (level, frame) in exit.frames.iter().enumerate().rev() {
            let function = self.image.function(frame.function);
            let is_innermost = level + 1 == exit.frames.len();
            let in_call = !is_innermost || exit.kind == ExitKind::Call && call_status == UNWINDING;
            let has_result = is_innermost && exit.kind == ExitKind::Call && !in_call;
            let result = function.ops[frame.pc.index()].result.filter(|_| has_result);
            let pc = Pc(frame.pc.0 + u32::from(has_result));
            let depth = function.ops[frame.pc.index()].depth as usize;
            let registers = self.threads.unwound.push(frame.function, pc, in_call, depth);
            // SAFETY: the caller's promise; a frame is at least as long as any of its depths.
            unsafe {
                if exit.in_place && level == 0 {
                    registers.iter_mut().enumerate().for_each(|(index, value)| *value = gate_frame.add(index).read());
                }
                restore(frame, &self.machine.dump, registers);
            }
            if let Some(result) = result {
                registers[result.index()] = self.machine.result;
            }
        }
        UNWINDING
    }

    /// # Safety
    /// As for `leave`; and the frames fit on the stack with the innermost at `innermost`.
    unsafe fn finish_dumped(&mut self, id: ExitId, gate_frame: *mut Value, innermost: *mut Value) -> u64 {
        let exit = &self.image.exits[id.index()];
        let (kind, in_place, count) = (exit.kind, exit.in_place, exit.frames.len());
        // A helper that failed left its error. Generic code will meet it again.
        self.threads.forget_request();
        self.machine.failed_guards += u64::from(kind != ExitKind::Planned);
        // The frame at `level`, given where the one inside it starts.
        let locate = |world: &World, level: usize, inner: *mut Value| {
            let frame = &world.image.exits[id.index()].frames[level];
            let registers = world.image.function(frame.function).registers as usize;
            let start = match level {
                0 if in_place => gate_frame,
                _ if level + 1 == count => innermost,
                _ => inner.wrapping_sub(registers),
            };
            (frame.function, frame.pc, start, registers)
        };

        let mut inner = innermost;
        for level in (0..count).rev() {
            let (_, _, start, registers) = locate(self, level, inner);
            // SAFETY: the frame fits there, and is set before it is borrowed.
            unsafe {
                if start != gate_frame {
                    (0..registers).for_each(|index| start.add(index).write(Value::NULL));
                }
                restore(&exit.frames[level], &self.machine.dump, slice::from_raw_parts_mut(start, registers));
            }
            inner = start;
        }

        let mut result = (kind == ExitKind::Call).then_some(self.machine.result);
        let mut status = RETURNED;
        for level in (0..count).rev() {
            let (function, mut pc, start, _) = locate(self, level, inner);
            inner = start;
            // SAFETY: the frame holds the function's registers at `pc`, and those inside it have ended.
            unsafe {
                if status == UNWINDING {
                    self.save_frame(function, start, pc);
                    continue;
                }
                if let Some((value, dst)) = result.zip(self.image.function(function).ops[pc.index()].result) {
                    start.add(dst.index()).write(value);
                    pc.0 += 1;
                }
                if in_place && level == 0 {
                    self.machine.guard_failed = kind != ExitKind::Planned;
                    return CONTINUE + u64::from(pc.0);
                }
                status = self.run_generic(function, start, pc);
                result = Some(start.read());
            }
        }
        self.machine.result = result.into();
        if status == UNWINDING { UNWINDING } else { RETURNED_OTHER }
    }

    /// Whether to take an exit that no guard asks for.
    pub(super) fn forces_exit(&mut self, chance: usize) -> bool {
        let chances = &mut self.machine.exit_chances;
        chances.resize(chances.len().max(chance + 1), 0);
        chances[chance] = chances[chance].wrapping_add(1);
        chances[chance].is_power_of_two()
    }
}

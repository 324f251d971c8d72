//! Errors, stops and `endon`s on their way down a thread's frames.

use super::events::Guard;
use super::{Frame, Task};
use crate::heap::{Array, Heap, OutOfMemory, Thread, ThreadFlag, Value};
use crate::image::{FunctionId, FunctionKind, Handler, HandlerKind, Pc, Reg};
use crate::world::{Outcome, Unwind, World};

/// The calls that were under way when an error was thrown, innermost first.
#[derive(Default)]
pub struct Trace {
    pub calls: Vec<(FunctionId, Pc)>,
    /// Whether there were more.
    pub is_cut: bool,
}

impl Trace {
    const LONGEST: usize = 12;

    pub fn extend(&mut self, outer: &Trace) {
        if !self.is_cut {
            self.calls.extend(&outer.calls);
            self.is_cut = outer.is_cut || self.calls.len() > Trace::LONGEST;
            self.calls.truncate(Trace::LONGEST);
        }
    }
}

pub enum Reason {
    Error(Value, Trace),
    Stop,
    EndOn(Guard),
}

impl Reason {
    /// The form in which a `finally` or a failed thread keeps it.
    pub(super) fn to_record(&self, heap: &mut Heap) -> Result<Array, OutOfMemory> {
        match self {
            Reason::Stop => heap.array_of([]),
            Reason::EndOn(guard) => heap.array_of([guard.0.into()]),
            Reason::Error(error, trace) => {
                let calls = trace.calls.iter().map(|(function, pc)| Value::opaque(function.0, pc.0.into()));
                heap.array_of([*error, trace.is_cut.into()].into_iter().chain(calls))
            }
        }
    }

    pub(super) fn from_record(record: Array) -> Reason {
        match (record.len(), record.at(0).as_array()) {
            (0, _) => Reason::Stop,
            (1, Some(guard)) => Reason::EndOn(Guard(guard)),
            _ => {
                let calls = record.iter().skip(2).map(Value::opaque_parts);
                let calls = calls.map(|(function, pc)| (FunctionId(function), Pc(pc as u32))).collect();
                Reason::Error(record.at(0), Trace { calls, is_cut: record.at(1).is_truthy() })
            }
        }
    }
}

impl World {
    pub(crate) fn trace_of(&self, thread: Thread) -> Trace {
        if thread.has(ThreadFlag::Timer) {
            return self.trace_of_job(thread);
        }
        let is_shown = |level: usize, frame: &Frame| match self.image.function(frame.function).signature.kind {
            FunctionKind::Builtin => level == 0 && thread.frame_count() == 1,
            FunctionKind::ThreadStart => level == 0,
            _ => true,
        };
        let shown = thread.frames().enumerate().filter(|(level, (frame, _))| is_shown(*level, frame));
        let mut calls: Vec<_> =
            shown.map(|(_, (frame, _))| (frame.function, frame.pc)).take(Trace::LONGEST + 1).collect();
        if calls.is_empty() {
            calls.extend(thread.frames().last().map(|(frame, _)| (frame.function, frame.pc)));
        }
        let is_cut = calls.len() > Trace::LONGEST;
        calls.truncate(Trace::LONGEST);
        Trace { calls, is_cut }
    }

    #[inline]
    pub(super) fn fail_on_error(&mut self, thread: Thread, outcome: Outcome<()>) {
        if let Err(unwind) = outcome {
            self.fail(thread, unwind);
        }
    }

    #[cold]
    fn fail(&mut self, thread: Thread, unwind: Unwind) {
        self.activate(thread);
        let message = self.heap.new_text(&unwind.into_message().unwrap_or_default());
        // Only a long message can fail to fit.
        let message = message.or_else(|_| self.heap.new_text(Unwind::OUT_OF_MEMORY));
        self.throw(thread, message.ok().into());
    }

    pub(super) fn throw(&mut self, thread: Thread, error: Value) {
        if let Some(show) = self.machine.debugging.as_ref().map(|debugging| debugging.on_throw) {
            show(self, thread, error);
        }
        self.unwind(thread, Reason::Error(error, self.trace_of(thread)));
    }

    /// A stop comes before an `endon`, and an outer `endon` before an inner one.
    pub(super) fn take_interruption(&mut self, thread: Thread) -> Option<Reason> {
        self.threads.is_interrupted = false;
        thread.set(ThreadFlag::EndOnPending, false);
        if thread.has(ThreadFlag::StopPending) {
            thread.set(ThreadFlag::StopPending, false);
            thread.set(ThreadFlag::Stopping, true);
            return Some(Reason::Stop);
        }
        let guards = thread.frames().filter_map(|(frame, start)| {
            let register = self.end_on_register(frame).filter(|register| register.0 < frame.depth)?;
            thread.slot(start + register.index()).as_array().map(Guard)
        });
        guards.filter(|guard| guard.is_tripped()).last().map(Reason::EndOn)
    }

    pub(super) fn end_on_register(&self, frame: Frame) -> Option<Reg> {
        let mut handlers = self.image.function(frame.function).handlers_at(frame.pc);
        handlers.find(|handler| matches!(handler.kind, HandlerKind::EndOn(_))).map(|handler| handler.register)
    }

    /// Drops frames until one has a handler for the reason, and leaves a task to go on there.
    pub(super) fn unwind(&mut self, thread: Thread, mut reason: Reason) {
        while let Some((frame, start)) = thread.top_frame() {
            let mut next = self.image.function(frame.function).ops[frame.pc.index()].handler;
            while let Some(id) = next {
                let Handler { kind, register, parent } = self.image.function(frame.function).handlers[id.index()];
                next = parent;
                let held =
                    (register.0 < frame.depth).then(|| thread.slot(start + register.index()).as_array()).flatten();
                let landing = match (kind, &reason) {
                    (HandlerKind::Catch(target), Reason::Error(error, _)) => Some((target, *error)),
                    (HandlerKind::Finally(target), _) => {
                        reason.to_record(&mut self.heap).ok().map(|r| (target, r.into()))
                    }
                    (HandlerKind::Cleanup, Reason::Error(error, trace)) => {
                        if let Some(under_way @ (Reason::Stop | Reason::EndOn(_))) = held.map(Reason::from_record) {
                            self.report_thrown(*error, trace);
                            reason = under_way;
                        }
                        None
                    }
                    (HandlerKind::EndOn(target), _) => held.map(Guard).and_then(|guard| {
                        guard.release();
                        matches!(reason, Reason::EndOn(hit) if hit.0 == guard.0).then_some((target, Value::NULL))
                    }),
                    _ => None,
                };
                if let Some((target, value)) = landing {
                    return self.land(thread, frame, start, target, (register, value));
                }
            }
            thread.pop_frame(start);
        }
        match reason {
            Reason::Error(error, trace) => self.finish_with_error(thread, error, trace),
            Reason::Stop | Reason::EndOn(_) => self.finish(thread, Value::NULL),
        }
    }

    fn land(&mut self, thread: Thread, frame: Frame, start: usize, target: Pc, (register, value): (Reg, Value)) {
        let depth = (self.image.function(frame.function).ops[target.index()].depth as usize).max(register.index() + 1);
        let mut registers: Vec<Value> = (0..frame.depth as usize).map(|index| thread.slot(start + index)).collect();
        registers.resize(depth, Value::NULL);
        registers[register.index()] = value;
        thread.pop_frame(start);
        match self.push_frame(thread, Frame::new(frame.function, target, false, depth), &registers) {
            Ok(()) => self.threads.push(Task::Resume(thread, Value::NULL)),
            Err(no_room) => self.fail(thread, no_room.into()),
        }
    }
}

//! GSC's order of threads, and its guard against endless loops.
//!
//! The games keep a list of threads for each frame, and take from its front. Here the list of the
//! current frame is the queue of those who wait for the frame's end, and later frames are timers.
//! Timers fire in the order they were set and each joins at the front, so the last in is the first out.

use super::events::{Guard, is_waiting};
use super::unwind::Reason;
use super::{Frame, RunId, Task};
use crate::builtins::gsc::GscDialect;
use crate::error::ErrorKind;
use crate::heap::{Array, Object, Text, Thread, ThreadFlag, ThreadState, Ticket, Value};
use crate::operator::Comparison;
use crate::world::{Outcome, Unwind, World, fail};
use std::time::{Duration, Instant};

pub const GSC_FRAMES_PER_SECOND: f64 = 20.0;
/// The fuel between two looks at the clock, where no host is slicing it.
const GUARDED_SLICE: i64 = 1_000_000;
const ENDLESS_LOOP: &str = "potential infinite loop in script - killing thread.";

#[derive(Default)]
pub struct LoopGuard {
    /// Is asked about each thread that pauses, and gives whether it has ended the thread.
    pub check: Option<fn(&mut World, Thread) -> bool>,
    pub(super) limit: Duration,
    /// The frame and the run that scripts have been busy in, and since when.
    busy: Option<((i64, RunId), Instant)>,
}

impl LoopGuard {
    /// The most fuel that scripts may be given at once.
    pub fn slice(&self) -> i64 {
        if self.check.is_some() { GUARDED_SLICE } else { i64::MAX / 2 }
    }

    #[inline]
    pub fn restart(&mut self) {
        self.busy = None;
    }
}

fn parts_of(request: Value) -> Outcome<(Object, Text, Array)> {
    let parts = request.as_array().and_then(|all| Some((all.at(0).as_object()?, all.at(1).as_text()?, all)));
    parts.map_or_else(|| fail!("internal error: an event has no object or no name"), Ok)
}

impl World {
    pub(crate) fn gsc_frame(&self) -> i64 {
        // A clock that is a sum of steps may fall just short.
        (self.clock.now * GSC_FRAMES_PER_SECOND + 1e-6) as i64
    }

    pub(crate) fn gsc_start(&mut self, starter: Thread, call: Value) -> Outcome<()> {
        let call: Vec<Value> = call.as_array().into_iter().flat_map(Array::iter).collect();
        let Some((function, context)) = call[0].as_callable() else { return fail!("not a function pointer") };
        let thread = self.heap.new_thread(ThreadState::Running, starter.owner());
        self.hold_back(Task::Reply(starter, thread))?;
        self.call_in(thread, function, context, &call[1..]);
        Ok(())
    }

    fn refuse_developer_wait(&self, thread: Thread) -> Outcome<()> {
        match thread.top_frame() {
            Some((Frame { in_cleanup: true, .. }, _)) => {
                fail!("wait not allowed in /# ... #/ comment (call as a thread to fix)")
            }
            _ => Ok(()),
        }
    }

    /// Ends any wait that the thread is in, and puts it at this position of the frame's list.
    fn queue_at(&mut self, position: usize, thread: Thread) {
        self.activate(thread);
        thread.set(ThreadFlag::Queues, false);
        thread.set_state(ThreadState::AtFrameEnd);
        self.heap.note_root(thread.into());
        let list = &mut self.threads.at_frame_end;
        list.insert(position.min(list.len()), thread.ticket());
    }

    pub(crate) fn gsc_wait(&mut self, thread: Thread, frames: Value) -> Outcome<()> {
        self.refuse_developer_wait(thread)?;
        let Some(frames @ 1..) = frames.as_int() else {
            return self.begin_wait(thread, ThreadState::AtFrameEnd).map(|()| self.queue_at(0, thread));
        };
        let due = self.gsc_frame() + frames;
        self.begin_wait(thread, ThreadState::Sleeping)?;
        thread.set(ThreadFlag::Queues, true);
        thread.set_result(&mut self.heap, due.into());
        self.set_timer(thread, due as f64 / GSC_FRAMES_PER_SECOND);
        self.threads.gsc.guard.restart();
        Ok(())
    }

    /// A long step covers several frames, and then each one's list goes behind the last.
    #[inline(never)]
    pub(super) fn queue_sleeper(&mut self, thread: Thread) {
        let (step, due) = (self.clock.frame, thread.result().as_int().unwrap_or(0));
        if (self.threads.gsc.last_woken.0, self.threads.gsc.last_woken.1) != (step, due) {
            self.threads.gsc.last_woken = (step, due, self.threads.at_frame_end.len());
        }
        self.queue_at(self.threads.gsc.last_woken.2, thread);
    }

    /// While it waits, the thread's result is its array of values.
    pub(crate) fn gsc_wait_till(&mut self, thread: Thread, request: Value) -> Outcome<()> {
        let (object, event, all) = parts_of(request)?;
        self.refuse_developer_wait(thread)?;
        thread.set_result(&mut self.heap, all.at(2));
        self.wait_till(thread, object, event)
    }

    /// In CoD1 no frame holds the guard.
    pub(crate) fn gsc_end_thread_on(&mut self, thread: Thread, request: Value) -> Outcome<()> {
        let (object, event, _) = parts_of(request)?;
        let last = self.waiting_list(object, event).and_then(|list| list.at(list.len() - 1).as_array());
        if last.is_none_or(|guard| Guard(guard).thread() != Some(thread)) {
            let guard = self.heap.array_of([thread.into()])?;
            self.join_list(object, event, guard.into())?;
        }
        self.threads.push(Task::Resume(thread, Value::NULL));
        Ok(())
    }

    pub(crate) fn gsc_notify(&mut self, sender: Thread, request: Value) -> Outcome<()> {
        let (object, event, all) = parts_of(request)?;
        let sent: Vec<Value> = all.iter().skip(2).inspect(|value| value.share()).collect();
        if let Some(list) = self.waiting_list(object, event) {
            let mut items: Vec<Value> = list.iter().collect();
            self.heap.fuel.charge_for(items.len() * 16);
            if self.threads.gsc.dialect == GscDialect::Cod1 {
                items.reverse();
            }
            let served = items.into_iter().try_for_each(|item| self.serve_one(item, &sent));
            let has_tripped = |item: Value| item.as_array().is_some_and(|guard| Guard(guard).is_tripped());
            list.retain(&mut self.heap, |item| is_waiting(item) && !has_tripped(item));
            served?;
        }
        self.threads.push(Task::Resume(sender, Value::NULL));
        Ok(())
    }

    fn serve_one(&mut self, item: Value, sent: &[Value]) -> Outcome<()> {
        if let Some(waiter) = Ticket::from_value(item).and_then(Ticket::holder) {
            if let Some(values) = waiter.result().as_array() {
                if !self.matches(waiter, values, sent) {
                    return Ok(());
                }
                values.truncate(0);
                sent.iter().try_for_each(|value| values.push(&mut self.heap, *value))?;
            }
            self.queue_at(0, waiter);
        } else if let Some(guard) = item.as_array().map(Guard).filter(|guard| !guard.is_tripped())
            && let Some(thread) = guard.thread()
        {
            guard.0.push(&mut self.heap, true.into())?;
            match (self.threads.gsc.dialect, thread.state()) {
                (GscDialect::Cod1, ThreadState::Running) => {}
                (GscDialect::Cod1, _) => {
                    self.activate(thread);
                    self.finish(thread, Value::NULL);
                }
                (_, state) => {
                    thread.set(ThreadFlag::EndOnPending, true);
                    if state != ThreadState::Running {
                        self.queue_at(0, thread);
                    }
                }
            }
        }
        Ok(())
    }

    fn matches(&mut self, waiter: Thread, wanted: Array, sent: &[Value]) -> bool {
        wanted.iter().enumerate().all(|(index, wanted)| {
            match sent.get(index).map(|sent| self.gsc_compare(Comparison::Equal, *sent, wanted)) {
                Some(Err(Unwind::Error(message))) => {
                    self.report_gsc_error(waiter, &message);
                    false
                }
                answer => matches!(answer, Some(Ok(true))),
            }
        })
    }

    fn report_gsc_error(&mut self, thread: Thread, message: &str) {
        let trace = self.trace_of(thread);
        if self.threads.gsc.is_lenient {
            self.warn_at(thread, message);
        } else if self.is_first_at(&trace) {
            self.console.report(self.error_at(ErrorKind::Script, message.to_owned(), &trace));
        }
    }

    /// Once for each place.
    pub(crate) fn warn_at(&mut self, thread: Thread, message: &str) {
        let trace = self.trace_of(thread);
        let place = trace.calls.first().map(|(function, pc)| self.image.function(*function).ops[pc.index()].place);
        // A loop is often endless because its condition fails, and that has had its warning.
        if self.threads.gsc.warned.insert(place) || message == ENDLESS_LOOP {
            self.console.warn(self.error_at(ErrorKind::Script, message.to_owned(), &trace));
        }
    }

    /// Makes the thread do the call that it is in over again.
    pub(crate) fn step_back(&mut self, thread: Thread) {
        if let Some((frame, _)) = thread.top_frame() {
            thread.replace_top_frame(&mut self.heap, Frame { in_call: false, ..frame });
        }
    }

    pub(crate) fn guard_loops(&mut self, limit: Duration) {
        self.threads.gsc.guard = LoopGuard { check: Some(World::end_endless_loop), limit, busy: None };
        // Without a host, fuel has been all but endless until now.
        if self.heap.fuel.remaining() > GUARDED_SLICE {
            self.heap.fuel.set(GUARDED_SLICE);
        }
    }

    fn end_endless_loop(&mut self, thread: Thread) -> bool {
        let (guard, stretch) = (&mut self.threads.gsc.guard, (self.clock.frame, self.threads.active_run));
        let Some((_, since)) = guard.busy.filter(|busy| busy.0 == stretch) else {
            guard.busy = Some((stretch, Instant::now()));
            return false;
        };
        let is_gsc = |frame: Frame| {
            let file = &self.image.tables.files[self.image.function(frame.function).ops[0].place.file.index()];
            std::path::Path::new(file).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gsc"))
        };
        if since.elapsed() < guard.limit || !thread.top_frame().is_some_and(|(frame, _)| is_gsc(frame)) {
            return false;
        }
        guard.restart();
        if self.threads.gsc.is_lenient {
            self.warn_at(thread, ENDLESS_LOOP);
            self.unwind(thread, Reason::Stop);
        } else {
            self.fail_on_error(thread, fail!("{ENDLESS_LOOP}"));
        }
        true
    }
}

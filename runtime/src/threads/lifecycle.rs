//! A thread's life: starting, waiting, being stopped and ending.
//!
//! An entity lists only those of its threads that must be stopped the moment it is destroyed: the
//! ones with a timer, a `finally` or someone else's `await`. The rest find out when they are next
//! touched. That way a thread that nothing can wake is not kept alive by its owner.

use super::lists::Lapsing;
use super::unwind::{Reason, Trace};
use super::{Frame, Stop, Task};
use crate::heap::{Array, Object, OutOfMemory, Thread, ThreadFlag, ThreadState, Ticket, Value};
use crate::image::{FunctionId, Pc, entity_slot};
use crate::world::{Outcome, World, fail};

impl World {
    #[inline]
    fn is_orphaned(&self, thread: Thread) -> bool {
        thread.owner().is_some_and(|owner| self.is_gone(owner))
    }

    pub(crate) fn is_done(&self, thread: Thread) -> bool {
        match thread.state() {
            ThreadState::Finished | ThreadState::Failed => true,
            ThreadState::Waiting => !thread.has(ThreadFlag::Listed) && self.is_orphaned(thread),
            _ => false,
        }
    }

    /// Whether a stop or an `endon` is pending.
    #[inline(always)]
    pub(super) fn is_interrupted(&self, thread: Thread) -> bool {
        if self.is_orphaned(thread) && !thread.has(ThreadFlag::Stopping) {
            thread.set(ThreadFlag::StopPending, true);
        }
        thread.has(ThreadFlag::StopPending) || thread.has(ThreadFlag::EndOnPending)
    }

    pub(super) fn start(&mut self, thread: Thread, owner: Option<Object>) {
        thread.set_state(ThreadState::Running);
        thread.set_owner(&mut self.heap, owner);
        self.call_value_in(thread, thread.result());
    }

    pub(super) fn call_value_in(&mut self, thread: Thread, callee: Value) {
        match callee.as_callable() {
            Some((function, context)) => self.call_in(thread, function, context, &[]),
            None => self.finish(thread, Value::NULL),
        }
    }

    /// Makes a new thread call a function as a hook: it may take fewer arguments than are given.
    pub(crate) fn call_in(&mut self, thread: Thread, function: FunctionId, context: Value, arguments: &[Value]) {
        let outcome = self.push_call(thread, function, context, arguments);
        if outcome.is_ok() {
            self.threads.push(Task::Resume(thread, Value::NULL));
        }
        self.fail_on_error(thread, outcome);
    }

    /// `registers` are the function's context and one value for each parameter.
    pub(crate) fn start_prepared(&mut self, thread: Thread, function: FunctionId, registers: &[Value]) {
        match self.push_frame(thread, Frame::new(function, Pc(0), false, registers.len()), registers) {
            Ok(()) => self.threads.push(Task::Resume(thread, Value::NULL)),
            Err(no_room) => self.fail_on_error(thread, Err(no_room.into())),
        }
    }

    fn push_call(&mut self, thread: Thread, function: FunctionId, context: Value, arguments: &[Value]) -> Outcome<()> {
        let signature = &self.image.function(function).signature;
        let (parameters, is_variadic) = (signature.parameters as usize, signature.variadic);
        let count = signature.check_count(if is_variadic { arguments.len() } else { arguments.len().min(parameters) });
        let all = is_variadic.then(|| self.heap.array_of(arguments.iter().copied())).transpose()?;
        self.push_frame(thread, Frame::new(function, Pc(0), false, parameters + 1), &[context])?;
        for index in 0..parameters {
            let argument = all.map(Value::from).or(arguments.get(index).copied());
            thread.set_slot(&mut self.heap, index + 1, argument.unwrap_or(Value::UNSET));
        }
        count
    }

    #[inline(always)]
    pub(super) fn begin_wait(&mut self, thread: Thread, state: ThreadState) -> Outcome<()> {
        if let Some((frame, _)) = thread.top_frame() {
            if frame.in_cleanup {
                return fail!("cannot wait inside 'finally'");
            }
            if frame.has_finally {
                thread.set(ThreadFlag::Observed, true);
            }
        }
        if state != ThreadState::Waiting || thread.has(ThreadFlag::Observed) {
            self.list_with_owner(thread)?;
        }
        thread.set_state(state);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn list_with_owner(&mut self, thread: Thread) -> Result<(), OutOfMemory> {
        match thread.owner() {
            Some(owner) if !thread.has(ThreadFlag::Listed) => self.add_to_owner(thread, owner),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn add_to_owner(&mut self, thread: Thread, owner: Object) -> Result<(), OutOfMemory> {
        let list = owner.get(&self.heap, entity_slot::THREADS).as_array().unwrap_or_else(|| self.heap.new_array());
        owner.set(&mut self.heap, entity_slot::THREADS, list.into());
        self.push_pruning(list, thread.into(), Lapsing::Often, |listed| {
            listed.as_thread().is_some_and(|listed| {
                let is_needed = match listed.state() {
                    ThreadState::Finished | ThreadState::Failed => false,
                    ThreadState::Waiting => listed.has(ThreadFlag::Observed),
                    _ => true,
                };
                listed.set(ThreadFlag::Listed, is_needed);
                is_needed
            })
        })?;
        thread.set(ThreadFlag::Listed, true);
        Ok(())
    }

    /// Ends a thread's wait, cancelling its ticket.
    #[inline(always)]
    pub(super) fn activate(&mut self, thread: Thread) {
        if thread.state() == ThreadState::Sleeping {
            self.threads.timers.count_woken();
        }
        thread.set_state(ThreadState::Running);
    }

    pub(super) fn await_thread(&mut self, thread: Thread, awaited: Thread) -> Outcome<()> {
        let is_put_off = thread.top_frame().is_some_and(|(frame, _)| frame.in_cleanup);
        if self.is_done(awaited) || self.is_interrupted(thread) && !is_put_off {
            self.pass_outcome(thread, awaited);
            return Ok(());
        }
        if awaited.owner() != thread.owner() {
            awaited.set(ThreadFlag::Observed, true);
            self.list_with_owner(awaited)?;
        }
        self.begin_wait(thread, ThreadState::Waiting)?;
        let awaiters = awaited.awaiters().unwrap_or_else(|| self.heap.new_array());
        awaited.set_awaiters(&mut self.heap, Some(awaiters));
        Ok(self.push_pruning(awaiters, thread.ticket().to_value(), Lapsing::Seldom, super::events::is_waiting)?)
    }

    /// Completes the `await` that `thread` is in.
    pub(super) fn pass_outcome(&mut self, thread: Thread, ended: Thread) {
        match (ended.state(), ended.result().as_array().filter(|_| ended.state() == ThreadState::Failed)) {
            (_, Some(record)) => {
                let mut reason = Reason::from_record(record);
                if let Reason::Error(_, trace) = &mut reason {
                    trace.extend(&self.trace_of(thread));
                }
                self.unwind(thread, reason);
            }
            (ThreadState::Finished, _) => self.threads.push(Task::Resume(thread, ended.result())),
            _ => self.threads.push(Task::Resume(thread, Value::NULL)),
        }
    }

    pub(super) fn stop(&mut self, thread: Thread) {
        match thread.state() {
            ThreadState::Finished | ThreadState::Failed => {}
            state if state == ThreadState::Unstarted || thread.has(ThreadFlag::Timer) => {
                self.activate(thread);
                self.finish(thread, Value::NULL);
            }
            _ if thread.has(ThreadFlag::Stopping) => {}
            _ => self.interrupt(thread, ThreadFlag::StopPending),
        }
    }

    /// A thread that is waiting takes it at once, and one that is running when control comes back to it.
    pub(super) fn interrupt(&mut self, thread: Thread, flag: ThreadFlag) {
        thread.set(flag, true);
        if thread.state() != ThreadState::Running {
            self.activate(thread);
            self.threads.push(Task::Resume(thread, Value::NULL));
        }
    }

    pub(super) fn finish(&mut self, thread: Thread, result: Value) {
        self.end(thread, ThreadState::Finished, result);
    }

    pub(super) fn finish_with_error(&mut self, thread: Thread, error: Value, trace: Trace) {
        let mut awaiters = thread.awaiters().into_iter().flat_map(Array::iter);
        let is_awaited = thread.has(ThreadFlag::Claimed)
            || awaiters
                .any(|ticket| Ticket::from_value(ticket).and_then(Ticket::holder).is_some_and(|t| !self.is_done(t)));
        if thread.has(ThreadFlag::Vital) {
            self.threads.stop = Some(Stop::Failed(self.error_from(error, &trace)));
        } else if !is_awaited {
            self.report_thrown(error, &trace);
        }
        let record = Reason::Error(error, trace).to_record(&mut self.heap);
        self.end(thread, ThreadState::Failed, record.ok().into());
    }

    fn end(&mut self, thread: Thread, state: ThreadState, result: Value) {
        thread.set_state(state);
        thread.set_result(&mut self.heap, result);
        thread.release_slots();
        self.threads.jobs.forget(thread);
        if let Some(entity) = thread.owner().filter(|_| thread.has(ThreadFlag::Update)) {
            self.allow_updates(entity);
        }
        if let Some(awaiters) = thread.awaiters() {
            thread.set_awaiters(&mut self.heap, None);
            for ticket in awaiters.iter().rev().filter_map(Ticket::from_value) {
                self.threads.push(Task::Join(ticket, thread));
            }
        }
    }
}

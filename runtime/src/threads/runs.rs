//! Runs: each call from outside has a stack of tasks of its own.
//!
//! One run is active. Another can take its place while it is paused or in a call of the host,
//! which is how a host function calls back into the world.

use super::unwind::Trace;
use super::{Request, Task, Threads};
use crate::declarations::HostId;
use crate::error::{Error, ErrorKind};
use crate::heap::{Thread, ThreadFlag, ThreadState, Ticket, Value};
use crate::image::FunctionId;
use crate::native::Ran;
use crate::world::{Outcome, Unwind, World};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RunId(u64);

/// Why `World::drive` came back.
pub enum Stop {
    /// The run has no tasks left.
    Idle,
    OutOfFuel,
    /// The top task's thread calls this. One of the `…_host_call` methods must come next for the run.
    HostCall(HostId),
    Quit(u8),
    /// The top level of a script that was loaded from outside has failed.
    Failed(Error),
    /// The running thread went on allocating after it was told that there was no memory.
    OverMemory,
    /// The running thread has given up a built-in half way, so it must be ended.
    Overdue,
}

impl Task {
    /// The thread that is in the middle of a call, and goes on with this task.
    pub(super) fn running_thread(self) -> Option<Thread> {
        if let Task::Resume(thread, _) | Task::Collect(thread) = self { Some(thread) } else { self.caller() }
    }
}

impl Threads {
    /// If the frame's end is being served, leaves those still waiting for it to the next frame. They could keep it going for ever.
    pub fn cut_frame_end_short(&mut self) {
        if !self.tasks.iter().any(|task| matches!(task, Task::Timers | Task::Updates { .. })) {
            self.tasks.retain(|task| !matches!(task, Task::EndFrame));
            self.traced_tasks = 0;
        }
    }

    /// Skips the frame's remaining `update` hooks, and leaves what is due to the next frame. Gives whether a frame was under way.
    pub fn cut_frame_short(&mut self) -> bool {
        let before = self.tasks.len();
        self.tasks.retain(|task| !matches!(task, Task::Timers | Task::Updates { .. } | Task::EndFrame));
        self.traced_tasks = 0;
        self.tasks.len() < before
    }

    /// The thread that is calling the host in that run.
    pub fn running_in(&self, run: RunId) -> Option<Thread> {
        let tasks = if run == self.active_run { &self.tasks } else { self.parked.get(&run)? };
        tasks.last()?.running_thread()
    }

    #[inline]
    pub fn new_run(&mut self) -> RunId {
        self.last_run.0 += 1;
        self.last_run
    }
}

impl World {
    #[inline(always)]
    pub(crate) fn activate_run(&mut self, run: RunId) {
        let before = std::mem::replace(&mut self.threads.active_run, run);
        if before != run && !(self.threads.tasks.is_empty() && self.threads.parked.is_empty()) {
            self.swap_tasks(before, run);
        }
    }

    fn swap_tasks(&mut self, before: RunId, run: RunId) {
        self.store_caller_of_host();
        let threads = &mut self.threads;
        if !threads.tasks.is_empty() {
            threads.tasks.iter().flat_map(|task| task.values()).for_each(|value| self.heap.note_root(value));
            threads.parked.insert(before, std::mem::take(&mut threads.tasks));
        }
        if let Some(tasks) = threads.parked.remove(&run) {
            threads.tasks = tasks;
        }
        threads.nesting = threads.tasks.iter().filter_map(|task| task.caller()).count();
        threads.traced_tasks = 0;
    }

    pub(super) fn stop_if_out_of_fuel(&mut self) {
        if self.heap.fuel.remaining() <= 0 {
            self.threads.stop = Some(Stop::OutOfFuel);
        }
    }

    #[inline(always)]
    pub(super) fn stop_for_host(&mut self, thread: Thread, function: HostId) {
        self.threads.push(Task::Resume(thread, Value::NULL));
        self.threads.stop = Some(Stop::HostCall(function));
    }

    /// The frame that called the host stays on the stack of values, unless the world is needed for something else meanwhile.
    pub(crate) fn store_caller_of_host(&mut self) {
        if let Some((thread, function, pc)) = self.threads.unstored.take() {
            self.store_suspended(thread, function, pc).expect("room was reserved when the call began");
        }
    }

    fn take_caller_of_host(&mut self) -> Thread {
        self.store_caller_of_host();
        self.threads.pop().and_then(Task::running_thread).expect("the caller's task stays on top of its run")
    }

    /// If the same frame goes straight on to call the host again, gives that function.
    #[inline(always)]
    pub(crate) fn finish_host_call(&mut self, result: Value) -> Option<HostId> {
        let Some((thread, function, pc)) = self.threads.unstored else {
            let thread = self.take_caller_of_host();
            self.threads.push(Task::Resume(thread, result));
            return None;
        };
        let ran = self.continue_first_frame(function, pc, result);
        if let (&Ran::Suspended(next), &Some(Request::Host(called))) = (&ran, &self.threads.request) {
            self.threads.request = None;
            self.threads.unstored = Some((thread, function, next));
            return Some(called);
        }
        self.settle_caller_of_host(thread, function, ran);
        None
    }

    #[inline(never)]
    fn settle_caller_of_host(&mut self, thread: Thread, function: FunctionId, ran: Ran) {
        self.threads.unstored = None;
        self.take_caller_of_host();
        let stored = match ran {
            Ran::Returned(result) => return self.threads.push(Task::Resume(thread, result)),
            Ran::Unwound => self.store_unwound(thread),
            Ran::Suspended(pc) => self.store_suspended(thread, function, pc),
        };
        self.take_up_request(thread, stored);
    }

    pub(crate) fn fail_host_call(&mut self, unwind: Unwind) {
        let thread = self.take_caller_of_host();
        self.answer_thread(thread, Err(unwind));
    }

    #[inline]
    fn answer_thread(&mut self, thread: Thread, outcome: Outcome) {
        match outcome {
            Ok(value) => self.threads.push(Task::Resume(thread, value)),
            Err(unwind) => self.fail_on_error(thread, Err(unwind)),
        }
    }

    /// Makes the caller wait. Gives the ticket that `answer_ticket` takes, unless it cannot wait.
    pub(crate) fn postpone_host_call(&mut self) -> Option<Ticket> {
        let thread = self.take_caller_of_host();
        let is_in_cleanup = thread.top_frame().is_some_and(|(frame, _)| frame.in_cleanup);
        let waiting = match self.is_interrupted(thread) && !is_in_cleanup {
            true => Err(Ok(Value::NULL)),
            false => self.begin_wait(thread, ThreadState::Waiting).map_err(Err),
        };
        waiting.map(|()| thread.ticket()).map_err(|outcome| self.answer_thread(thread, outcome)).ok()
    }

    pub(crate) fn answer_ticket(&mut self, ticket: Ticket, outcome: Outcome) {
        let task = match outcome {
            Ok(value) => Task::Wake(ticket, value),
            Err(unwind) => {
                Task::Refuse(ticket, self.heap.new_text(&unwind.into_message().unwrap_or_default()).ok().into())
            }
        };
        self.threads.push(task);
    }

    pub(super) fn refuse(&mut self, ticket: Ticket, error: Value) {
        if let Some(thread) = ticket.holder() {
            self.activate(thread);
            if self.is_interrupted(thread) { self.resume(thread, Value::NULL) } else { self.throw(thread, error) }
        }
    }

    /// An error at the place where the active run stands.
    pub(crate) fn error_at_running(&self, kind: ErrorKind, message: String) -> Error {
        self.error_at(kind, message, &self.running_trace())
    }

    pub(crate) fn report_at_running(&mut self, kind: ErrorKind, message: String) {
        if self.is_first_at(&self.running_trace()) {
            self.console.report(self.error_at_running(kind, message));
        }
    }

    fn running_trace(&self) -> Trace {
        let running = self.threads.tasks.iter().rev().find_map(|task| task.running_thread());
        running.map_or_else(Trace::default, |thread| self.trace_of(thread))
    }

    /// Ends the running thread and those that set it off, and gives whether one was a vital top
    /// level. Their `finally` blocks do not run, as those could go on for ever too.
    pub(crate) fn abandon_running(&mut self) -> bool {
        let running: Vec<Thread> = self.threads.tasks.iter().filter_map(|task| task.running_thread()).collect();
        self.threads.tasks.retain(|task| task.running_thread().is_none());
        (self.threads.nesting, self.threads.traced_tasks) = (0, 0);
        running.iter().for_each(|thread| self.finish(*thread, Value::NULL));
        running.iter().any(|thread| thread.has(ThreadFlag::Vital))
    }

    /// Drops the tasks that would begin a script whose load has failed.
    pub(crate) fn cancel_loading(&mut self) {
        for task in std::mem::take(&mut self.threads.tasks) {
            match task {
                Task::TopLevel { unit, is_vital: true, .. } | Task::EndLoad(unit) => self.scene.forget_loaded(unit),
                Task::Load { is_vital: true, .. } | Task::Begin { is_vital: true, .. } => {}
                _ => self.threads.tasks.push(task),
            }
        }
        self.threads.traced_tasks = 0;
    }

    /// Ends the threads of a run that will never go on. The rest of its tasks join the active run.
    pub(crate) fn adopt_run(&mut self, abandoned: RunId) {
        let active = self.threads.active_run;
        self.activate_run(abandoned);
        self.abandon_running();
        let rest = std::mem::take(&mut self.threads.tasks);
        self.activate_run(active);
        rest.into_iter().for_each(|task| self.threads.push(task));
    }
}

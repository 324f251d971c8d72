//! Script threads, and the driver that runs them.
//!
//! Native code never switches threads. It leaves a `Request`, unwinds into heap frames and returns
//! to the driver, which keeps what is left to do on a stack of `Task`s. So threads that set each
//! other off use no native stack, and between two tasks every value is somewhere the collector looks.

mod driver;
mod events;
mod frames;
mod gsc;
mod inspecting;
mod jobs;
mod lifecycle;
mod lists;
mod moving;
mod report;
mod requests;
mod runs;
mod saving;
mod timers;
mod unwind;

pub use frames::Frame;
pub use gsc::{GSC_FRAMES_PER_SECOND, LoopGuard};
pub use jobs::link_jobs;
pub use runs::{RunId, Stop};
pub use saving::SavedThreads;
pub use unwind::Trace;

use crate::declarations::HostId;
use crate::heap::{Array, Marker, Object, Text, Thread, Ticket, Value};
use crate::image::{FunctionId, Pc, Place, UnitId};
use crate::world::{Outcome, Unwind, World};
use frames::Unwound;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use timers::Timers;

/// What a thread asks of the driver as it unwinds. With none, it has only paused.
pub enum Request {
    Throw(Value),
    /// A run-time error.
    Fail(Box<str>),
    /// The operation found no room. It has changed nothing, and its frame has all that it needs to be done over.
    Retry,
    Overdue,
    /// The end of a `finally`, with the record of what was under way, if anything was.
    Rethrow(Option<Array>),
    Quit(u8),
    Sleep(f64),
    AwaitFrameEnd,
    WaitTill(Object, Text),
    Notify(Array, Value),
    EndOn(Object, Text),
    Start(Thread),
    Await(Thread),
    Stop(Thread),
    /// Without an owner, it is that of the thread that asks.
    Timer {
        seconds: f64,
        function: Value,
        repeats: bool,
        owner: Option<Object>,
    },
    Send {
        entity: Object,
        function: FunctionId,
        context: Object,
        arguments: Array,
    },
    /// For the entity of the thread that asks.
    Listen {
        event: Value,
        listener: Value,
        is_on: bool,
    },
    Spawn {
        entity: Object,
        unit: UnitId,
        overrides: Option<Object>,
    },
    Destroy(Object),
    /// A thread that has not started, and the seconds until its result is due.
    Parallel(Thread, f64),
    /// The driver calls the function with the thread and the value. It must see that the thread goes on.
    Custom(fn(&mut World, Thread, Value) -> Outcome<()>, Value),
    /// A host function that is not a leaf. Its arguments are in `HostLink::arguments`.
    Host(HostId),
}

#[derive(Clone, Copy)]
pub enum Task {
    /// A running thread goes on. If it is in a call, the call gives the value.
    Resume(Thread, Value),
    /// As `Resume`, for a thread that set off the tasks above it.
    Return(Thread, Value),
    /// The first thread started the second, and now awaits it.
    Await(Thread, Thread),
    /// The first thread sent the message that the second ran.
    Reply(Thread, Thread),
    /// A wait is over, with this value.
    Wake(Ticket, Value),
    /// The host call that the ticket's holder waits for throws this.
    Refuse(Ticket, Value),
    /// The thread that the ticket's holder awaits has ended.
    Join(Ticket, Thread),
    /// The event of an `endon` has come.
    Trip(Array),
    Stop(Thread),
    /// The call that `after` made is under way or over.
    EndTimer(Thread),
    /// The result of a parallel call is due, and has not come yet.
    Collect(Thread),
    /// Runs a module's top level, after those of the modules it uses, unless that has begun.
    Load {
        unit: UnitId,
        is_vital: bool,
    },
    TopLevel {
        unit: UnitId,
        state: Object,
        is_vital: bool,
    },
    /// Lies under a vital top level while it runs, so that a module that fails there can be loaded again.
    EndLoad(UnitId),
    /// An entity's top level has run, so its hooks can.
    Begin {
        entity: Object,
        unit: UnitId,
        overrides: Option<Object>,
        is_vital: bool,
    },
    /// Wakes the next timer that is due, and comes again until none is.
    Timers,
    Updates {
        next: u32,
        end: u32,
    },
    /// Likewise for the threads that wait for the end of the frame.
    EndFrame,
    /// An entity's `on_destroy` has run.
    Die(Object),
    /// Its `"destroyed"` event has been sent.
    StopThreadsOf(Object),
}

impl Task {
    /// The thread that it holds back.
    #[inline]
    fn caller(self) -> Option<Thread> {
        match self {
            Task::Return(thread, _) | Task::Await(thread, _) | Task::Reply(thread, _) => Some(thread),
            _ => None,
        }
    }

    fn values(self) -> [Value; 2] {
        match self {
            Task::Resume(thread, value) | Task::Return(thread, value) => [thread.into(), value],
            Task::Await(first, second) | Task::Reply(first, second) => [first.into(), second.into()],
            Task::Wake(ticket, value) | Task::Refuse(ticket, value) => [ticket.to_value(), value],
            Task::Join(ticket, thread) => [ticket.to_value(), thread.into()],
            Task::Trip(guard) => [guard.into(), Value::NULL],
            Task::Stop(thread) | Task::EndTimer(thread) | Task::Collect(thread) => [thread.into(), Value::NULL],
            Task::Begin { entity, overrides, .. } => [entity.into(), overrides.into()],
            Task::TopLevel { state: object, .. } | Task::Die(object) | Task::StopThreadsOf(object) => {
                [object.into(), Value::NULL]
            }
            Task::Load { .. } | Task::EndLoad(_) | Task::Timers | Task::Updates { .. } | Task::EndFrame => {
                [Value::NULL; 2]
            }
        }
    }
}

#[derive(Default)]
pub struct Threads {
    /// Those of the active run.
    tasks: Vec<Task>,
    active_run: RunId,
    last_run: RunId,
    /// The tasks of the runs that are paused, or in a call of the host.
    parked: FxHashMap<RunId, Vec<Task>>,
    stop: Option<Stop>,
    /// The thread that is calling the host, while its top frame is still `Machine::first_frame`.
    unstored: Option<(Thread, FunctionId, Pc)>,
    /// How many of the tasks a collection has seen already.
    traced_tasks: usize,
    /// How many of the tasks hold back a thread.
    nesting: usize,
    request: Option<Request>,
    pub unwound: Unwound,
    /// Whether the running thread has a stop or an `endon` that a `finally` is holding off.
    pub is_interrupted: bool,
    pub timers: Timers,
    /// The list that a thread last began to wait in, since crowds wait for one event. A collection forgets it.
    last_joined: Option<(Object, Text, Array)>,
    at_frame_end: VecDeque<Ticket>,
    /// Counts the hooks and timers that have begun, so that a long one can be told from many short ones.
    pub hooks_begun: u64,
    /// The last collection left the heap over its limit, and the next thread to go on will hear of it.
    pub is_out_of_memory: bool,
    /// The last request was a `Retry`.
    is_retrying: bool,
    reported: FxHashSet<Option<Place>>,
    /// An error has gone uncaught in this process. A save may have brought places that were reported in another.
    has_failed: bool,
    jobs: jobs::Jobs,
    pub gsc: crate::builtins::gsc::State,
}

impl Threads {
    #[inline(always)]
    pub fn push(&mut self, task: Task) {
        self.nesting += usize::from(task.caller().is_some());
        self.tasks.push(task);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Task> {
        let task = self.tasks.pop()?;
        self.nesting -= usize::from(task.caller().is_some());
        self.traced_tasks = self.traced_tasks.min(self.tasks.len());
        Some(task)
    }

    /// An exit keeps only what is needed after its call, so the call cannot be done over.
    pub fn forbid_retry(&mut self) {
        if let Some(request @ Request::Retry) = &mut self.request.as_mut().filter(|_| self.unwound.is_empty()) {
            **request = Request::Fail(Unwind::OUT_OF_MEMORY.into());
        }
    }

    pub fn forget_request(&mut self) {
        self.request = None;
    }

    pub fn has_reported(&self) -> bool {
        self.has_failed
    }

    pub fn trace_tasks(&mut self, marker: &mut Marker) {
        self.last_joined = None;
        let from = std::mem::replace(&mut self.traced_tasks, self.tasks.len());
        self.tasks[from..].iter().flat_map(|task| task.values()).for_each(|value| marker.visit(value));
    }

    /// Also makes the next `trace_tasks` start from the bottom.
    pub fn trace_waiting(&mut self, marker: &mut Marker) {
        self.traced_tasks = 0;
        self.timers.begin_tracing(marker);
        self.parked.values().flatten().flat_map(|task| task.values()).for_each(|value| marker.visit(value));
        self.at_frame_end.iter().for_each(|ticket| marker.visit_later(ticket.to_value()));
    }
}

impl World {
    /// Makes the running thread unwind, and the driver take up the request.
    #[inline(always)]
    pub(crate) fn request<T>(&mut self, request: Request) -> Outcome<T> {
        self.threads.request = Some(request);
        Err(Unwind::Requested)
    }

    #[inline(always)]
    pub(crate) fn begin_unwinding(&mut self, unwind: Unwind) {
        if !matches!(unwind, Unwind::Requested) {
            self.request_failure(unwind);
        }
    }

    #[cold]
    fn request_failure(&mut self, unwind: Unwind) {
        match unwind {
            Unwind::Requested => {}
            Unwind::OutOfMemory => self.threads.request = Some(Request::Retry),
            Unwind::Overdue => self.threads.request = Some(Request::Overdue),
            Unwind::Error(message) => self.threads.request = Some(Request::Fail(message)),
        }
    }
}

impl Unwind {
    pub(crate) const OUT_OF_MEMORY: &str = "out of memory";
    pub(crate) const INTERRUPTED: &str = "the script was interrupted";

    #[inline]
    pub(crate) fn into_message(self) -> Option<Box<str>> {
        match self {
            Unwind::Error(message) => Some(message),
            Unwind::OutOfMemory => Some(Unwind::OUT_OF_MEMORY.into()),
            Unwind::Overdue => Some(Unwind::INTERRUPTED.into()),
            Unwind::Requested => None,
        }
    }
}

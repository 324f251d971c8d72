//! What the driver does for a debugger and a profiler.

use super::{Stop, Task, Threads};
use crate::heap::{Object, Thread, ThreadFlag, ThreadState, Value};
use crate::image::FunctionId;
use crate::world::{Unwind, World};

/// Some tenths of a second in generic code.
const FUEL_FOR_A_CALL: i64 = 20_000_000;

impl Threads {
    /// The thread that started this one in order to await it.
    pub(crate) fn about_to_await(&self, awaited: Thread) -> Option<Thread> {
        self.tasks.iter().rev().find_map(|task| match *task {
            Task::Await(thread, started) if started == awaited => Some(thread),
            _ => None,
        })
    }
}

impl World {
    /// The thread's top frame is about to run. Without one, what runs next has no callers.
    #[cold]
    pub(super) fn profile_callers(&self, thread: Option<Thread>) {
        let frames = thread.into_iter().flat_map(|thread| thread.frames().skip(1));
        let mut callers = frames.map(|(frame, _)| (frame.function, frame.pc));
        self.heap.profiler.iter().for_each(|profiler| profiler.set_callers(&mut callers));
    }

    /// Calls a function on a run of its own, and leaves the active run as it was.
    pub(crate) fn call_aside(
        &mut self,
        (function, context): (FunctionId, Value),
        arguments: &[Value],
        owner: Option<Object>,
    ) -> Result<Value, String> {
        let threads = &mut self.threads;
        let (outer, own, stop) = (threads.active_run, threads.new_run(), threads.stop.take());
        let (was_interrupted, hooks_begun, fuel) =
            (threads.is_interrupted, threads.hooks_begun, self.heap.fuel.remaining());
        self.activate_run(own);
        self.heap.fuel.set(FUEL_FOR_A_CALL);
        let thread = self.heap.new_thread(ThreadState::Running, owner);
        thread.set(ThreadFlag::Claimed, true);
        let root = self.host.roots.add(thread.into());
        self.call_in(thread, function, context, arguments);
        let cut_short = self.drive_aside();
        thread.set(ThreadFlag::Claimed, false);
        self.host.roots.remove(root);
        self.activate_run(outer);
        (self.threads.stop, self.threads.is_interrupted, self.threads.hooks_begun) =
            (stop, was_interrupted, hooks_begun);
        self.heap.fuel.set(fuel);
        match cut_short.or_else(|| Some(self.failure_of(thread)?.message().to_owned())) {
            Some(why) => Err(why),
            None if thread.state() == ThreadState::Finished => Ok(thread.result()),
            None => Err("the call waits, so it will go on as a thread when the script does".to_owned()),
        }
    }

    /// Gives why something had to be ended.
    fn drive_aside(&mut self) -> Option<String> {
        let mut first_reason = None;
        loop {
            let reason = match self.drive() {
                Stop::Idle => return first_reason,
                Stop::HostCall(function) => {
                    let name = self.image.tables.host.functions[function.index()].full_name();
                    self.fail_host_call(Unwind::Error(
                        format!("{name} cannot be called while the script is stopped").into(),
                    ));
                    continue;
                }
                Stop::OutOfFuel | Stop::Overdue => "the call took too long, so it was ended".to_owned(),
                Stop::OverMemory => Unwind::OUT_OF_MEMORY.to_owned(),
                Stop::Quit(_) => "quit cannot be called while the script is stopped".to_owned(),
                Stop::Failed(error) => error.message().to_owned(),
            };
            self.abandon_running();
            self.heap.fuel.set(FUEL_FOR_A_CALL);
            first_reason.get_or_insert(reason);
        }
    }
}

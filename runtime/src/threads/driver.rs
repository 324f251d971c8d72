//! The loop that takes tasks, runs threads and answers their requests.

use super::unwind::Reason;
use super::{Frame, Request, Task};
use crate::abi::TestMode;
use crate::heap::{OutOfMemory, Thread, ThreadFlag, ThreadState, Value};
use crate::image::{Pc, Updates};
use crate::native::Ran;
use crate::world::{Outcome, Unwind, World, fail};
use std::time::Instant;

/// The depth of calls, or of threads that set each other off, at which a thread is out of stack.
const DEEPEST: usize = 100_000;
/// The fuel between two looks at the clock.
const SLICE: i64 = 50_000;

impl World {
    /// Runs a task and all that it sets off.
    #[inline(always)]
    pub(crate) fn run_task(&mut self, task: Task) {
        self.threads.slow_since = None;
        self.run_within_hook(task);
    }

    pub(crate) fn run_queued(&mut self) {
        if let Some(task) = self.threads.pop() {
            self.run_task(task);
        }
    }

    /// As `run_task`, on the clock of the hook that is already being timed.
    #[inline(always)]
    pub(super) fn run_within_hook(&mut self, mut task: Task) {
        while self.threads.exit_status.is_none() {
            self.perform_task(task);
            if self.heap.wants_collection() {
                self.collect_between_tasks();
            }
            match self.threads.pop() {
                Some(next) => task = next,
                None => break,
            }
        }
    }

    #[cold]
    fn collect_between_tasks(&mut self) {
        self.collect(false);
        if self.heap.is_over_limit() {
            self.collect(true);
            self.threads.is_out_of_memory = self.heap.is_over_limit();
        }
    }

    #[inline(always)]
    fn perform_task(&mut self, task: Task) {
        match task {
            Task::Resume(thread, value) | Task::Return(thread, value) => self.resume(thread, value),
            Task::Wake(ticket, value) => match ticket.holder().inspect(|thread| self.activate(*thread)) {
                Some(timer) if timer.has(ThreadFlag::Timer) => self.fire_timer(timer),
                Some(thread) => self.resume(thread, value),
                None => {}
            },
            _ => self.perform_rarer_task(task),
        }
    }

    #[inline(never)]
    fn perform_rarer_task(&mut self, task: Task) {
        match task {
            Task::Resume(..) | Task::Return(..) | Task::Wake(..) => self.perform_task(task),
            Task::Await(thread, awaited) => {
                awaited.set(ThreadFlag::Claimed, false);
                let outcome = self.await_thread(thread, awaited);
                self.fail_on_error(thread, outcome);
            }
            Task::Reply(sender, hook) => {
                self.resume(sender, if hook.state() == ThreadState::Finished { hook.result() } else { Value::NULL });
            }
            Task::Join(ticket, ended) => {
                if let Some(thread) = ticket.holder() {
                    self.activate(thread);
                    self.pass_outcome(thread, ended);
                }
            }
            Task::Trip(guard) => self.trip(guard),
            Task::Stop(thread) => self.stop(thread),
            Task::EndTimer(timer) => self.stop(timer),
            Task::Load { unit, is_vital } => self.load_module(unit, is_vital),
            Task::TopLevel { unit, state, is_vital } => self.run_top_level(unit, state, is_vital),
            Task::Begin { entity, unit, overrides } => self.begin_entity(entity, unit, overrides),
            Task::Updates { next, end } => self.run_updates(next, end),
            Task::Die(entity) => self.die(entity),
            Task::StopThreadsOf(entity) => self.stop_threads_of(entity),
        }
    }

    /// Gives false if the hook has run out of time.
    #[inline(always)]
    fn refuel(&mut self) -> bool {
        !self.heap.fuel.is_spent() || self.start_slice()
    }

    #[cold]
    fn start_slice(&mut self) -> bool {
        let remaining = self.heap.fuel.remaining();
        let pauses_always = matches!(self.settings.test_mode, TestMode::Suspend | TestMode::Collect);
        self.heap.fuel.set(match self.settings.timeout {
            _ if remaining > 0 => remaining,
            _ if pauses_always => 1,
            Some(_) => SLICE,
            None => i64::MAX / 2,
        });
        let mut elapsed = || self.threads.slow_since.get_or_insert_with(Instant::now).elapsed();
        remaining > 0 || self.settings.timeout.is_none_or(|timeout| elapsed() < timeout)
    }

    /// Runs a thread until it ends or unwinds.
    #[inline(never)]
    pub(super) fn resume(&mut self, thread: Thread, mut value: Value) {
        if !self.refuel() {
            return self.time_out(thread);
        }
        if std::mem::take(&mut self.threads.is_out_of_memory) {
            return self.fail_on_error(thread, Err(Unwind::OutOfMemory));
        }
        self.threads.is_interrupted = self.is_interrupted(thread);
        while let Some((frame, start)) = thread.top_frame() {
            if self.threads.is_interrupted
                && !frame.in_cleanup
                && let Some(reason) = self.take_interruption(thread)
            {
                return self.unwind(thread, reason);
            }
            let result = self.run_frame(frame, |register| thread.slot(start + register), value);
            thread.pop_frame(start);
            let stored = match result {
                Ran::Returned(result) => {
                    value = result;
                    continue;
                }
                Ran::Unwound => self.store_unwound(thread),
                Ran::Suspended(pc) => self.store_suspended(thread, frame.function, pc),
            };
            return self.take_up_request(thread, stored);
        }
        self.finish(thread, value);
    }

    /// Calls the entities' `update` hooks from one compiled loop. A hook gets a thread only if it unwinds.
    fn run_updates(&mut self, next: u32, end: u32) {
        let Some(run) = self.image.updates.as_ref().map(|updates| updates.run) else { return };
        self.threads.slow_since = None;
        self.threads.is_interrupted = false;
        self.refuel();
        let [from, to] = [next, end].map(|position| Value::from(position as usize));
        let registers = [Value::NULL, self.scene.update_hooks().into(), from, to, self.clock.dt.into()];
        let frame = Frame::new(run, Pc(0), false, registers.len());
        if let Ran::Returned(_) = self.run_frame(frame, |register| registers[register], Value::NULL) {
            return;
        }
        let reached = self.threads.unwound.take_outermost(Updates::NEXT.index()).and_then(Value::as_int);
        let next = reached.map_or(end, |position| position as u32);
        self.threads.push(Task::Updates { next, end });
        if !self.threads.unwound.is_empty() {
            let entity = self.suspend_updates(next as usize - 1);
            let thread = self.heap.new_thread(ThreadState::Running, entity);
            thread.set(ThreadFlag::Update, true);
            let stored = self.store_unwound(thread);
            self.take_up_request(thread, stored);
        }
    }

    #[inline(always)]
    fn take_up_request(&mut self, thread: Thread, stored: Result<(), OutOfMemory>) {
        // The two common waits are kept apart from the rest, whose code is large.
        let outcome = match self.threads.request.take() {
            _ if stored.is_err() => Err(Unwind::OutOfMemory),
            Some(Request::Sleep(seconds)) => self.sleep(thread, seconds),
            Some(Request::WaitTill(object, event)) => self.wait_till(thread, object, event),
            request => self.answer(thread, request),
        };
        self.fail_on_error(thread, outcome);
    }

    #[inline(never)]
    fn answer(&mut self, thread: Thread, request: Option<Request>) -> Outcome<()> {
        match request {
            None => return self.pause(thread),
            Some(Request::Throw(value)) => self.throw(thread, value),
            Some(Request::Fail(message)) => return Err(Unwind::Error(message)),
            Some(Request::Rethrow(Some(record))) => self.unwind(thread, Reason::from_record(record)),
            Some(Request::Rethrow(None)) => self.threads.push(Task::Resume(thread, Value::NULL)),
            Some(Request::Quit(status)) => self.threads.exit_status = Some(status),
            Some(Request::Sleep(seconds)) => self.sleep(thread, seconds)?,
            Some(Request::AwaitFrameEnd) => {
                self.begin_wait(thread, ThreadState::AtFrameEnd)?;
                self.heap.note_root(thread.into());
                self.threads.at_frame_end.push(thread.ticket());
            }
            Some(Request::WaitTill(object, event)) => self.wait_till(thread, object, event)?,
            Some(Request::EndOn(object, event)) => self.end_on(thread, object, event)?,
            Some(Request::Notify(waiters, value)) => {
                self.hold_back(Task::Return(thread, Value::NULL))?;
                self.serve(waiters, value);
            }
            Some(Request::Start(started)) => {
                self.hold_back(Task::Return(thread, started.into()))?;
                self.start(started, thread.owner());
            }
            Some(Request::Await(awaited)) if awaited.state() == ThreadState::Unstarted => {
                self.hold_back(Task::Await(thread, awaited))?;
                awaited.set(ThreadFlag::Claimed, true);
                self.start(awaited, thread.owner());
            }
            Some(Request::Await(awaited)) => self.await_thread(thread, awaited)?,
            Some(Request::Stop(stopped)) => {
                self.hold_back(Task::Return(thread, Value::NULL))?;
                self.threads.push(Task::Stop(stopped));
            }
            Some(Request::Timer { seconds, function, repeats, owner }) => {
                let timer = self.new_timer(seconds, function, repeats, owner.or(thread.owner()))?;
                self.threads.push(Task::Resume(thread, timer.into()));
            }
            Some(Request::Send { entity, function, arguments }) => {
                let hook = self.heap.new_thread(ThreadState::Running, Some(entity));
                self.hold_back(Task::Reply(thread, hook))?;
                let state = self.script_state(entity).into();
                self.call_in(hook, function, state, &arguments.iter().collect::<Vec<_>>());
            }
            Some(Request::Spawn { entity, unit, overrides }) => {
                self.hold_back(Task::Return(thread, entity.into()))?;
                self.attach_script(entity, unit, overrides, false)?;
            }
            Some(Request::Destroy(entity)) => {
                self.hold_back(Task::Return(thread, Value::NULL))?;
                self.destroy(entity);
            }
        }
        Ok(())
    }

    fn pause(&mut self, thread: Thread) -> Outcome<()> {
        if thread.frame_count() <= DEEPEST {
            self.threads.push(Task::Resume(thread, Value::NULL));
            return Ok(());
        }
        // A call that has not begun is the caller's error.
        if let Some((Frame { pc: Pc(0), .. }, start)) = thread.top_frame() {
            thread.pop_frame(start);
        }
        fail!("out of stack: calls are nested more than {DEEPEST} deep")
    }

    #[inline]
    fn hold_back(&mut self, task: Task) -> Outcome<()> {
        if self.threads.nesting >= DEEPEST {
            return fail!("out of stack: threads have set each other off more than {DEEPEST} deep");
        }
        self.threads.push(task);
        Ok(())
    }

    /// Ends the thread and those that set it off. Their `finally` blocks do not run, as they could go on for ever too.
    #[cold]
    fn time_out(&mut self, thread: Thread) {
        let seconds = self.settings.timeout.unwrap_or_default().as_secs_f64();
        let trace = self.trace_of(thread);
        self.report(&format!("timeout: still running after {seconds} s, so it was ended here"), &trace);
        // A hook that runs every frame would otherwise make the run endless.
        if std::mem::replace(&mut self.threads.timed_out_before, true) {
            self.threads.exit_status = Some(1);
        }
        let callers: Vec<Thread> = self.threads.tasks.iter().filter_map(|task| task.caller()).collect();
        self.threads.tasks.retain(|task| task.caller().is_none());
        (self.threads.nesting, self.threads.traced_tasks, self.threads.slow_since) = (0, 0, None);
        for ended in callers.into_iter().chain([thread]) {
            if ended.has(ThreadFlag::Vital) {
                self.threads.exit_status = Some(1);
            }
            self.finish(ended, Value::NULL);
        }
    }

    /// Runs the threads that wait for the end of the frame, until none does.
    pub(crate) fn end_frame(&mut self) {
        self.threads.slow_since = None;
        while !self.threads.at_frame_end.is_empty() {
            std::mem::swap(&mut self.threads.at_frame_end, &mut self.threads.ending_frame);
            for index in 0..self.threads.ending_frame.len() {
                self.run_within_hook(Task::Wake(self.threads.ending_frame[index], Value::NULL));
            }
            self.threads.ending_frame.clear();
        }
    }
}

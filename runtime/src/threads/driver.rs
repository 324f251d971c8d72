//! The loop that takes tasks, runs threads and answers their requests.

use super::requests::DEEPEST;
use super::{Frame, Request, Stop, Task};
use crate::heap::{Object, OutOfMemory, Thread, ThreadFlag, ThreadState, Value};
use crate::image::{FunctionId, Pc, Updates};
use crate::native::Ran;
use crate::world::{Unwind, World};

impl World {
    /// Runs the active run's tasks until there are none, or until whoever drives the world must act.
    pub(crate) fn drive(&mut self) -> Stop {
        loop {
            // Nothing keeps a host call's arguments alive until the host has them.
            if self.heap.wants_collection() && !matches!(self.threads.stop, Some(Stop::HostCall(_))) {
                self.collect_between_tasks();
            }
            if self.threads.stop.is_some() {
                return self.threads.stop.take().unwrap_or(Stop::Idle);
            }
            // These two stay on the stack until they run dry.
            let task = match self.threads.tasks.last() {
                Some(Task::Timers) => self.next_due_timer().inspect(|_| self.threads.hooks_begun += 1),
                Some(Task::EndFrame) => self.threads.at_frame_end.pop_front(),
                Some(_) => None,
                None => return Stop::Idle,
            };
            match task {
                Some(ticket) => self.perform_task(Task::Wake(ticket, Value::NULL)),
                None => self.threads.pop().into_iter().for_each(|task| self.perform_task(task)),
            }
        }
    }

    /// No script code is running, and the only handles in Rust's hands are the world's roots.
    #[cold]
    pub(crate) fn collect_between_tasks(&mut self) {
        self.heap.profiler.iter().for_each(|profiler| profiler.set_collecting(true));
        self.collect_with(crate::heap::Heap::collect);
        if self.heap.is_over_limit() {
            self.collect_all();
            self.threads.is_out_of_memory = self.heap.is_over_limit();
        }
        self.heap.fuel.give_back();
        self.heap.profiler.iter().for_each(|profiler| profiler.set_collecting(false));
    }

    #[inline(always)]
    fn perform_task(&mut self, task: Task) {
        match task {
            Task::Resume(thread, value) | Task::Return(thread, value) => self.resume(thread, value),
            Task::Wake(ticket, value) => match ticket.holder().inspect(|thread| self.activate(*thread)) {
                Some(timer) if timer.has(ThreadFlag::Timer) => self.fire_timer(timer),
                Some(thread) if thread.has(ThreadFlag::Queues) => self.queue_sleeper(thread),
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
            Task::Refuse(ticket, error) => self.refuse(ticket, error),
            Task::Trip(guard) => self.trip(guard),
            Task::Stop(thread) => self.stop(thread),
            Task::EndTimer(timer) => self.stop(timer),
            Task::Collect(job) => self.collect_job(job),
            Task::Load { unit, is_vital } => self.load_module(unit, is_vital),
            Task::TopLevel { unit, state, is_vital } => self.run_top_level(unit, state, is_vital),
            Task::EndLoad(_) => {}
            Task::Begin { entity, unit, overrides, .. } => self.begin_entity(entity, unit, overrides),
            Task::Timers | Task::EndFrame => self.threads.hooks_begun += 1,
            Task::Updates { next, end } => self.run_updates(next, end),
            Task::Die(entity) => self.die(entity),
            Task::StopThreadsOf(entity) => self.stop_threads_of(entity),
        }
    }

    /// Runs a thread until it ends or unwinds.
    #[inline(never)]
    pub(super) fn resume(&mut self, thread: Thread, mut value: Value) {
        if self.threads.is_out_of_memory {
            return self.run_out_of_memory(thread);
        }
        if thread.frame_count() >= DEEPEST {
            self.watch_depth(thread);
        }
        self.threads.is_interrupted = self.is_interrupted(thread);
        while let Some((frame, start)) = thread.top_frame() {
            if self.threads.is_interrupted
                && !frame.in_cleanup
                && let Some(reason) = self.take_interruption(thread)
            {
                return self.unwind(thread, reason);
            }
            if self.heap.profiler.is_some() {
                self.profile_callers(Some(thread));
            }
            let result = self.run_frame(frame, |register| thread.slot(start + register), value);
            thread.pop_frame(start);
            let stored = match result {
                Ran::Returned(result) => {
                    value = result;
                    continue;
                }
                Ran::Unwound => self.store_unwound(thread),
                Ran::Suspended(pc) if let Some(Request::Host(_)) = self.threads.request => {
                    let room = thread.reserve_slots(&mut self.heap, self.machine.first_frame().len() + 1);
                    room.map(|()| self.threads.unstored = Some((thread, frame.function, pc)))
                }
                Ran::Suspended(pc) => self.store_suspended(thread, frame.function, pc),
            };
            return self.take_up_request(thread, stored);
        }
        self.finish(thread, value);
    }

    /// Native code does not count frames, so it is made to pause at its next call or loop turn. A thread
    /// that has just paused gets the fuel to pass that one, or it would stand there for ever.
    #[cold]
    fn watch_depth(&mut self, thread: Thread) {
        self.heap.fuel.withhold_all_but(thread.has(ThreadFlag::PausedDeep).into());
        thread.set(ThreadFlag::PausedDeep, false);
    }

    /// A new call from outside is not to blame for what an earlier one left, unless there is no room for anything.
    #[cold]
    pub(crate) fn reconsider_memory(&mut self) {
        if self.heap.is_hopelessly_over_limit() {
            self.collect_all();
        }
        self.threads.is_out_of_memory = self.heap.is_hopelessly_over_limit();
    }

    /// A script can catch the error. One that then goes on filling the heap is ended.
    #[cold]
    fn run_out_of_memory(&mut self, thread: Thread) {
        self.threads.is_out_of_memory = self.heap.is_hopelessly_over_limit();
        if self.heap.is_far_over_limit() {
            self.threads.push(Task::Resume(thread, Value::NULL));
            self.threads.stop = Some(Stop::OverMemory);
        } else {
            self.fail_on_error(thread, Err(Unwind::OutOfMemory));
        }
    }

    /// Calls a function for the host. It gets a thread only if it unwinds, and then the error is that thread.
    /// `registers` are its context and one value for each parameter.
    #[inline(always)]
    pub(crate) fn call_at_once(
        &mut self,
        function: FunctionId,
        registers: &[Value],
        owner: Option<Object>,
    ) -> Result<Value, Thread> {
        self.threads.is_interrupted = false;
        if self.threads.is_out_of_memory {
            self.heap.fuel.withhold();
        }
        let frame = Frame::new(function, Pc(0), false, registers.len());
        if let Ran::Returned(result) = self.run_frame(frame, |register| registers[register], Value::NULL) {
            return Ok(result);
        }
        Err(self.make_thread_of_unwound(owner))
    }

    fn make_thread_of_unwound(&mut self, owner: Option<Object>) -> Thread {
        let thread = self.heap.new_thread(ThreadState::Running, owner);
        thread.set(ThreadFlag::Claimed, true);
        let stored = self.store_unwound(thread);
        self.take_up_request(thread, stored);
        thread
    }

    /// Calls the entities' `update` hooks from one compiled loop. A hook gets a thread only if it unwinds.
    fn run_updates(&mut self, next: u32, end: u32) {
        let Some(run) = self.image.updates.as_ref().map(|updates| updates.run) else { return };
        self.threads.hooks_begun += 1;
        if self.threads.is_out_of_memory {
            return self.run_one_update(next, end);
        }
        self.threads.is_interrupted = false;
        if self.heap.profiler.is_some() {
            self.profile_callers(None);
        }
        let [from, to] = [next, end].map(|position| Value::from(position as usize));
        let registers = [Value::NULL, self.scene.update_hooks().into(), from, to, self.clock.dt.into()];
        let frame = Frame::new(run, Pc(0), false, registers.len());
        if let Ran::Returned(_) = self.run_frame(frame, |register| registers[register], Value::NULL) {
            return;
        }
        let reached = self.threads.unwound.take_outermost(Updates::NEXT.index()).and_then(Value::as_int);
        let next = reached.map_or(end, |position| position as u32);
        self.threads.push(Task::Updates { next, end });
        if self.threads.unwound.is_empty() {
            self.stop_if_out_of_fuel();
        } else {
            let thread = self.new_update_thread(next as usize - 1);
            let stored = self.store_unwound(thread);
            self.take_up_request(thread, stored);
        }
    }

    /// On a thread of its own, which an error can be thrown in before it begins.
    #[cold]
    fn run_one_update(&mut self, next: u32, end: u32) {
        let hooks = self.scene.update_hooks();
        let due = (next..end).find_map(|position| Some((position, hooks.at(position as usize).as_callable()?)));
        let Some((position, (function, state))) = due else { return };
        self.threads.push(Task::Updates { next: position + 1, end });
        let thread = self.new_update_thread(position as usize);
        self.call_in(thread, function, state, &[self.clock.dt.into()]);
    }

    fn new_update_thread(&mut self, position: usize) -> Thread {
        let entity = self.suspend_updates(position);
        let thread = self.heap.new_thread(ThreadState::Running, entity);
        thread.set(ThreadFlag::Update, true);
        thread
    }

    #[inline(always)]
    pub(super) fn take_up_request(&mut self, thread: Thread, stored: Result<(), OutOfMemory>) {
        // The commonest requests are kept apart from the rest, whose code is large.
        let outcome = match self.threads.request.take() {
            _ if stored.is_err() => Err(Unwind::OutOfMemory),
            Some(Request::Sleep(seconds)) => self.sleep(thread, seconds),
            Some(Request::WaitTill(object, event)) => self.wait_till(thread, object, event),
            Some(Request::Host(function)) => return self.stop_for_host(thread, function),
            request => self.answer(thread, request),
        };
        self.fail_on_error(thread, outcome);
    }
}

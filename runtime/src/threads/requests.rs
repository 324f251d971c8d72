//! What the driver does for each request that a thread can make.

use super::unwind::Reason;
use super::{Frame, Request, Stop, Task};
use crate::heap::{Thread, ThreadFlag, ThreadState, Value};
use crate::image::Pc;
use crate::world::{Outcome, Unwind, World, fail};

/// The depth of calls, or of threads that set each other off, at which a thread is out of stack.
pub(super) const DEEPEST: usize = 100_000;

impl World {
    #[inline(never)]
    pub(super) fn answer(&mut self, thread: Thread, request: Option<Request>) -> Outcome<()> {
        let has_retried = std::mem::take(&mut self.threads.is_retrying);
        match request {
            Some(Request::Retry) if has_retried => return Err(Unwind::OutOfMemory),
            Some(Request::Retry) => return self.retry(thread),
            None if self.machine.debugging.as_ref().map(|it| it.on_pause).is_some_and(|takes| takes(self, thread)) => {
                self.threads.is_retrying = has_retried;
            }
            None => return self.pause(thread),
            Some(Request::Custom(answer, value)) => answer(self, thread, value)?,
            Some(Request::Throw(value)) => self.throw(thread, value),
            Some(Request::Fail(message)) => return Err(Unwind::Error(message)),
            Some(Request::Rethrow(Some(record))) => self.unwind(thread, Reason::from_record(record)),
            Some(Request::Rethrow(None)) => self.threads.push(Task::Resume(thread, Value::NULL)),
            Some(Request::Quit(status)) => {
                self.threads.push(Task::Resume(thread, Value::NULL));
                self.threads.stop = Some(Stop::Quit(status));
            }
            Some(Request::Overdue) => {
                self.threads.push(Task::Resume(thread, Value::NULL));
                self.threads.stop = Some(Stop::Overdue);
            }
            Some(Request::Host(function)) => self.stop_for_host(thread, function),
            Some(Request::Sleep(seconds)) => self.sleep(thread, seconds)?,
            Some(Request::AwaitFrameEnd) => {
                self.begin_wait(thread, ThreadState::AtFrameEnd)?;
                self.heap.note_root(thread.into());
                self.threads.at_frame_end.push_back(thread.ticket());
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
            Some(Request::Send { entity, function, context, arguments }) => {
                let hook = self.heap.new_thread(ThreadState::Running, Some(entity));
                self.hold_back(Task::Reply(thread, hook))?;
                self.call_in(hook, function, context.into(), &arguments.iter().collect::<Vec<_>>());
            }
            Some(Request::Listen { event, listener, is_on }) => {
                self.set_listening(thread.owner(), event, listener, is_on)?;
                self.threads.push(Task::Resume(thread, Value::NULL));
            }
            Some(Request::Spawn { entity, unit, overrides }) => {
                self.hold_back(Task::Return(thread, entity.into()))?;
                self.attach_script(entity, unit, overrides, false)?;
            }
            Some(Request::Parallel(call, seconds)) => {
                let code = super::jobs::JOB_CODE.get().expect("it is linked with the built-in");
                (code.start)(self, call, seconds, thread.owner())?;
                self.threads.push(Task::Resume(thread, call.into()));
            }
            Some(Request::Destroy(entity)) => {
                self.hold_back(Task::Return(thread, Value::NULL))?;
                self.destroy(entity);
            }
        }
        Ok(())
    }

    /// Garbage may be what is in the way. Generic code can be entered at a call, but not at every operation.
    fn retry(&mut self, thread: Thread) -> Outcome<()> {
        let Some((frame @ Frame { in_call: true, .. }, _)) = thread.top_frame() else {
            return Err(Unwind::OutOfMemory);
        };
        if !self.image.function(frame.function).ops[frame.pc.index()].can_be_done_over {
            return Err(Unwind::OutOfMemory);
        }
        thread.replace_top_frame(&mut self.heap, Frame { in_call: false, ..frame });
        self.threads.push(Task::Resume(thread, Value::NULL));
        self.threads.is_retrying = true;
        self.collect_all();
        Ok(())
    }

    fn pause(&mut self, thread: Thread) -> Outcome<()> {
        if !self.heap.wants_collection() {
            self.heap.fuel.give_back();
        }
        // The call that has not begun is its caller's error.
        if let Some((Frame { pc: Pc(0), .. }, start)) = thread.top_frame().filter(|_| thread.frame_count() > DEEPEST) {
            thread.pop_frame(start);
            return fail!("out of stack: calls are nested more than {DEEPEST} deep");
        }
        if self.threads.gsc.guard.check.is_some_and(|ends| ends(self, thread)) {
            return Ok(());
        }
        thread.set(ThreadFlag::PausedDeep, thread.frame_count() >= DEEPEST);
        self.threads.push(Task::Resume(thread, Value::NULL));
        self.stop_if_out_of_fuel();
        Ok(())
    }

    #[inline]
    pub(super) fn hold_back(&mut self, task: Task) -> Outcome<()> {
        if self.threads.nesting >= DEEPEST {
            return fail!("out of stack: threads have set each other off more than {DEEPEST} deep");
        }
        self.threads.push(task);
        Ok(())
    }
}

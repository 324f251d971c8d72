//! The thread that `parallel` gives: a timer without a function, which ends with its job's result.

use super::Task;
use super::unwind::{Reason, Trace};
use crate::heap::{Array, Object, Thread, ThreadFlag, ThreadState, Value};
use crate::image::{FunctionId, Outline, Pc};
use crate::parallel::{Ending, Line, Order, Outcome, Workers};
use crate::world::{self, Unwind, World};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// The thread's slot that lists the states which its job has copies of. The one before it is null.
pub(super) const STATES: usize = 1;
/// How long the driver waits for a result before it lets a timeout or an interrupt have its turn.
const PATIENCE: Duration = Duration::from_millis(2);

struct Job {
    order: Arc<Order>,
    /// The function that makes the call, if it is known. It and the job's errors are numbered as in the workers' program.
    function: Option<FunctionId>,
    workers: Arc<Workers>,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.order.cancel();
    }
}

#[derive(Default)]
pub struct Jobs {
    /// By the address of the thread. It is a root until it ends, since it has a timer or a task.
    under_way: FxHashMap<usize, Job>,
    /// Those that took the last job.
    workers: Option<Arc<Workers>>,
}

impl Jobs {
    pub(super) fn forget(&mut self, thread: Thread) {
        if !self.under_way.is_empty() {
            self.under_way.remove(&thread.cell().address());
        }
    }

    pub(super) fn forget_all(&mut self) {
        self.under_way.clear();
    }

    pub(super) fn input_of(&self, thread: Thread) -> &[u8] {
        self.under_way.get(&thread.cell().address()).map_or(&[], |job| &job.order.input)
    }
}

/// All that the rest of the runtime calls of `parallel`. Nothing else names it, so the linker can leave it out.
pub(super) struct JobCode {
    pub start: fn(&mut World, Thread, f64, Option<Object>) -> world::Outcome<()>,
    /// For one from a save. Gives false if its code has been edited since.
    pub restart: fn(&mut World, Thread, Vec<u8>, f64) -> bool,
    collect: fn(&mut World, Thread),
}

pub(super) static JOB_CODE: OnceLock<JobCode> = OnceLock::new();

pub fn link_jobs() {
    JOB_CODE.get_or_init(|| JobCode {
        start: World::start_job,
        restart: World::restart_job,
        collect: World::wait_for_job,
    });
}

impl World {
    /// `thread` has not started.
    fn start_job(&mut self, thread: Thread, seconds: f64, owner: Option<Object>) -> world::Outcome<()> {
        let callee = thread.result();
        let (input, states) = self.pack_job(callee).map_err(|refusal| refusal.into_unwind("call"))?;
        self.heap.fuel.charge_for(input.len());
        let states = self.heap.array_of(states.into_iter().map(Value::from))?;
        thread.reserve_slots(&mut self.heap, STATES + 1)?;
        thread.set_owner(&mut self.heap, owner);
        self.list_with_owner(thread)?;
        thread.push_slots(&mut self.heap, &[Value::NULL, states.into()]);
        thread.set_result(&mut self.heap, Value::NULL);
        thread.set(ThreadFlag::Timer, true);
        thread.set_state(ThreadState::Sleeping);
        self.set_timer(thread, self.clock.now + seconds);
        self.order_job(thread, input, self.clock.now + seconds, callee.as_callable().map(|callee| callee.0));
        if self.is_interrupted(thread) {
            self.stop(thread);
        }
        Ok(())
    }

    fn restart_job(&mut self, thread: Thread, input: Vec<u8>, due: f64) -> bool {
        self.can_unpack_job(&input).then(|| self.order_job(thread, input, due, None)).is_some()
    }

    fn order_job(&mut self, thread: Thread, input: Vec<u8>, due: f64, function: Option<FunctionId>) {
        let order = Order::new(input, due, self.heap.limit());
        let is_current = |workers: &Arc<Workers>| Arc::ptr_eq(workers.outline(), &self.image.outline);
        let current = self.threads.jobs.workers.take().filter(is_current);
        let workers = current.unwrap_or_else(|| Arc::new(Workers::new(self)));
        workers.add(&order);
        self.threads.jobs.workers = Some(Arc::clone(&workers));
        self.threads.jobs.under_way.insert(thread.cell().address(), Job { order, function, workers });
    }

    /// Its time has come, so the world goes no further until its result has.
    pub(super) fn collect_job(&mut self, thread: Thread) {
        match JOB_CODE.get().filter(|_| self.threads.jobs.under_way.contains_key(&thread.cell().address())) {
            Some(code) => (code.collect)(self, thread),
            // It was stopped, or is from a save and could not be started again.
            None => self.stop(thread),
        }
    }

    fn wait_for_job(&mut self, thread: Thread) {
        let Job { order, workers, .. } = &self.threads.jobs.under_way[&thread.cell().address()];
        if let Some(outcome) = order.wait(PATIENCE) {
            return self.deliver(thread, &Arc::clone(workers.outline()), outcome);
        }
        workers.hurry(order);
        self.threads.push(Task::Collect(thread));
        self.heap.fuel.set(0);
        self.stop_if_out_of_fuel();
    }

    fn deliver(&mut self, thread: Thread, program: &Arc<Outline>, Outcome { lines, ending, trace }: Outcome) {
        for line in lines {
            match line {
                Line::Printed(level, text) => _ = self.console.write_line(level, &text),
                Line::Reported(error) => {
                    self.threads.has_failed = true;
                    self.console.report(error);
                }
            }
        }
        let states = thread.slot(STATES).as_array().into_iter().flat_map(Array::iter).filter_map(Value::as_object);
        let states: Vec<Object> = states.collect();
        let unpacked = match &ending {
            Ending::Returned(packed) | Ending::Threw(packed) => {
                self.unpack_result(packed, program, &states).map_err(|refusal| refusal.into_unwind("result"))
            }
            Ending::Failed(why) => Err(Unwind::Error(why.clone())),
        };
        let has_returned = unpacked.is_ok() && matches!(ending, Ending::Returned(_));
        let (value, carried) = unpacked.unwrap_or_else(|unwind| {
            (self.heap.new_text(&unwind.into_message().unwrap_or_default()).ok().into(), None)
        });
        if has_returned {
            self.finish(thread, value);
        } else {
            let is_known = !trace.calls.is_empty() && self.job_in_this_program(thread).is_some();
            self.finish_with_error(thread, value, if is_known { trace } else { self.trace_of_job(thread) });
        }
        // On top of those who await it. Without room for them, its new fields stay unset.
        carried.into_iter().for_each(|carried| _ = self.queue_first_values(carried));
    }

    fn job_in_this_program(&self, thread: Thread) -> Option<&Job> {
        let is_same = |job: &&Job| *job.workers.outline() == self.image.outline;
        self.threads.jobs.under_way.get(&thread.cell().address()).filter(is_same)
    }

    /// Where its `async` was written.
    pub(super) fn trace_of_job(&self, thread: Thread) -> Trace {
        let function = self.job_in_this_program(thread).and_then(|job| job.function);
        Trace { calls: function.map(|function| (function, Pc(0))).into_iter().collect(), is_cut: false }
    }

    /// What ended a thread that has failed, and where it was thrown.
    pub(crate) fn error_of(&self, thread: Thread) -> Option<(Value, Trace)> {
        match thread.result().as_array().filter(|_| thread.state() == ThreadState::Failed).map(Reason::from_record) {
            Some(Reason::Error(error, trace)) => Some((error, trace)),
            _ => None,
        }
    }
}

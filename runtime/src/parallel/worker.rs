//! One job, from its bytes to those of its result, in the world that a worker keeps for all of its jobs.

use super::Order;
use super::result::Packed;
use crate::error::Error;
use crate::heap::{Object, Thread, ThreadFlag, ThreadState, Value};
use crate::host::LogLevel;
use crate::threads::{Stop, Threads, Trace};
use crate::wire::Refusal;
use crate::world::{Console, Unwind, World};
use std::sync::{Arc, Mutex, PoisonError};

/// The fuel between two looks at whether the job is still wanted.
const SLICE: i64 = 200_000;
/// What a job prints waits in memory until its result arrives.
const MOST_PRINTED: usize = 64 << 20;

pub enum Line {
    Printed(LogLevel, String),
    Reported(Error),
}

pub enum Ending {
    Returned(Packed),
    Threw(Packed),
    Failed(Box<str>),
}

pub struct Outcome {
    pub lines: Vec<Line>,
    pub ending: Ending,
    /// Where it stood, unless it returned.
    pub trace: Trace,
}

impl Outcome {
    pub fn failed(why: &str) -> Outcome {
        Outcome { lines: Vec::new(), ending: Ending::Failed(why.into()), trace: Trace::default() }
    }
}

/// The lines so far, and about how many bytes they take.
#[derive(Clone, Default)]
pub struct Transcript(Arc<Mutex<(Vec<Line>, usize)>>);

impl Transcript {
    fn add(&self, line: Line, bytes: usize) -> bool {
        let (lines, size) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        lines.push(line);
        *size += bytes + size_of::<Line>();
        *size <= MOST_PRINTED
    }
}

impl Console for Transcript {
    fn write_line(&mut self, level: LogLevel, line: &str) -> bool {
        self.add(Line::Printed(level, line.to_owned()), line.len())
    }

    fn report(&mut self, error: Error) {
        self.add(Line::Reported(error), 0);
    }

    fn flush(&mut self) -> bool {
        true
    }
}

fn failure(refusal: Refusal) -> Ending {
    Ending::Failed(refusal.into_unwind("parallel call").into_message().unwrap_or_default())
}

impl World {
    /// `transcript` is this world's console.
    pub(super) fn perform_job(&mut self, order: &Order, transcript: &Transcript) -> Outcome {
        self.heap.set_limit(order.memory_limit);
        if self.heap.wants_collection() {
            self.collect_between_tasks();
        }
        self.threads = Threads::default();
        (self.watchdog.interrupts, self.watchdog.interrupts_before) = (Arc::clone(&order.cancellations), Some(0));
        let mut trace = Trace::default();
        let ending = self.unpack_job(&order.input).and_then(|(callee, states)| {
            let thread = self.heap.new_thread(ThreadState::Running, None);
            thread.set(ThreadFlag::Claimed, true);
            let held = self.heap.array_of(states.iter().copied().map(Value::from).chain([thread.into()]))?;
            let root = self.host.roots.add(held.into());
            let ending = self.run_job(order, (thread, callee), &states, &mut trace);
            self.host.roots.remove(root);
            ending
        });
        let (lines, _) = std::mem::take(&mut *transcript.0.lock().unwrap_or_else(PoisonError::into_inner));
        Outcome { lines, ending: ending.unwrap_or_else(failure), trace }
    }

    fn run_job(
        &mut self,
        order: &Order,
        (thread, callee): (Thread, Value),
        states: &[Object],
        trace: &mut Trace,
    ) -> Result<Ending, Refusal> {
        let (function, context) = callee.as_callable().ok_or(Refusal::Corrupt("it has no function"))?;
        self.call_in(thread, function, context, &[]);
        let why = loop {
            self.heap.fuel.set(self.machine.slice(SLICE));
            match self.drive() {
                Stop::OutOfFuel if !order.is_cancelled() => {}
                Stop::Idle => break "a parallel call cannot wait",
                Stop::OverMemory => break Unwind::OUT_OF_MEMORY,
                _ => break "a parallel call cannot quit, nor print more than 64 MB",
            }
        };
        let (value, is_error) = match (thread.state(), self.error_of(thread)) {
            (ThreadState::Finished, _) => (thread.result(), false),
            (_, Some((error, thrown_at))) => {
                *trace = thrown_at;
                (error, true)
            }
            _ => {
                *trace = self.trace_of(thread);
                return Ok(Ending::Failed(why.into()));
            }
        };
        match is_error {
            true => self.pack_result(value, "the error", states).map(Ending::Threw),
            false => self.pack_result(value, "the result", states).map(Ending::Returned),
        }
    }
}

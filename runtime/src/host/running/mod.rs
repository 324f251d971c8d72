//! Drives a world for its host: slices of fuel, budgets and interrupts.

mod host_calls;

use super::Core;
use super::callbacks::{Fault, contained};
use super::home::Lock;
use super::log::LogLine;
use super::world::World;
use crate::error::{Error, ErrorKind, Result};
use crate::threads::{RunId, Stop};
use crate::watchdog::{FRAME_GRACE, GRACE};
use crate::world::Unwind;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// The fuel between two offers of the lock to other OS threads: some tens of microseconds.
const SLICE: i64 = 20_000;
/// How deep host and script may call each other. Each level takes a little of the host's stack.
const DEEPEST: usize = 64;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// The address of the home that this OS thread is running scripts in, and that run's `interrupts_before`.
    static INNERMOST: Cell<(usize, u64)> = const { Cell::new((0, 0)) };
}

/// The right to run scripts in a world, with its lock.
pub(super) struct Running<'world> {
    world: &'world World,
    lock: Lock<'world>,
    run: RunId,
    /// The fuel that is left besides the current slice's. Without a budget it never runs out.
    budget: u64,
    /// The first thing that ended a script from outside, or that failed a load.
    pub failure: Option<Error>,
    pub is_loading: bool,
    /// How many interrupts had been sent when it began, or when the run that called the host did.
    pub interrupts_before: u64,
    /// What `INNERMOST` was before.
    outer: (usize, u64),
}

#[cold]
fn refusal_to_run() -> Error {
    Error::refused(match DEPTH.get() {
        DEEPEST.. => format!("out of stack: host and script have called each other more than {DEEPEST} deep"),
        _ => "a script cannot run while this thread holds a read or write guard on its world, or is in a leaf function"
            .to_owned(),
    })
}

/// Starts the clock if it is not running yet.
fn is_past(since: &mut Option<Instant>, limit: Duration) -> bool {
    since.get_or_insert_with(Instant::now).elapsed() > limit
}

/// Script threads never switch because fuel ran out, so a run between two slices keeps its turn.
#[inline(always)]
fn wait_for_turn(lock: &mut Lock) {
    #[cold]
    fn step_aside(lock: &mut Lock) {
        Lock::unlocked_fair(lock, || std::thread::sleep(Duration::from_micros(200)));
    }
    while lock.is_between_slices.get() {
        step_aside(lock);
    }
}

impl World {
    /// Waits for the world, and makes `run`, or a new run, the active one.
    #[inline(always)]
    pub(super) fn begin_running(&self, run: Option<RunId>, budget: u64) -> Result<Running<'_>> {
        let home = self.home();
        // A run lets go of the lock around every call of the host, so only a guard or a leaf can be holding it.
        if home.lock.is_owned_by_current_thread() || DEPTH.get() >= DEEPEST {
            return Err(refusal_to_run());
        }
        let mut lock = home.lock.lock();
        DEPTH.set(DEPTH.get() + 1);
        let (address, outer) = (Arc::as_ptr(home).addr(), INNERMOST.get());
        let interrupts_before = if outer.0 == address { outer.1 } else { home.interrupts.load(Ordering::Relaxed) };
        wait_for_turn(&mut lock);
        let (run, fuel) = lock.with(|core| {
            if core.threads.is_out_of_memory {
                core.reconsider_memory();
            }
            // A thread that goes on with a new budget has not been running meanwhile.
            run.inspect(|_| core.threads.gsc.guard.restart());
            let run = run.unwrap_or_else(|| core.threads.new_run());
            core.activate_run(run);
            (run, core.start_slice(budget))
        });
        Ok(Running {
            world: self,
            lock,
            run,
            budget: budget - fuel,
            failure: None,
            is_loading: false,
            interrupts_before,
            outer,
        })
    }

    pub(super) fn deliver_lines(&self) {
        let sink = Arc::clone(&self.host().sink.lock());
        for line in self.home().lines.take() {
            // A sink that panics loses its line, and no more.
            let _ = contained(|| {
                sink(&line);
                Ok::<_, Fault>(())
            });
        }
    }
}

impl Running<'_> {
    #[inline(always)]
    pub fn with<T>(&self, work: impl FnOnce(&mut Core) -> T) -> T {
        self.lock.with(work)
    }

    pub fn run(&self) -> RunId {
        self.run
    }

    /// Runs the host's code without the lock. Meanwhile anything may happen to the world, other runs included.
    #[inline(always)]
    fn unlocked<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (fuel, world) = (self.with(|core| core.heap.fuel.remaining()), self.world);
        INNERMOST.set((Arc::as_ptr(world.home()).addr(), self.interrupts_before));
        let result = Lock::unlocked(&mut self.lock, || {
            if !world.home().lines.is_empty() {
                world.deliver_lines();
            }
            work()
        });
        wait_for_turn(&mut self.lock);
        // A loop around a slow host function would take too long to spend its fuel.
        let is_interrupted = self.is_interrupted() && self.failure.is_none();
        self.with(|core| {
            core.activate_run(self.run);
            core.watchdog.interrupts_before = Some(self.interrupts_before);
            core.heap.fuel.set(if is_interrupted { 0 } else { fuel });
        });
        result
    }

    pub fn take_abandoned(&mut self) {
        self.world.home().abandoned.take().into_iter().for_each(|run| self.with(|core| core.adopt_run(run)));
    }

    #[inline(always)]
    fn is_interrupted(&self) -> bool {
        self.world.home().interrupts.load(Ordering::Relaxed) != self.interrupts_before
    }

    fn interrupt(&mut self) {
        self.end_running(ErrorKind::Interrupted, Unwind::INTERRUPTED.to_owned());
        self.with(|core| {
            core.watchdog.forget_suspect();
            core.host.interrupts_served = self.world.home().interrupts.load(Ordering::Relaxed);
            core.threads.cut_frame_end_short();
        });
    }

    /// A frame may have a million hooks, each too short to be ended alone. Gives whether any were left.
    #[cold]
    fn cut_overdue_frame_short(&self, interrupted_since: &mut Option<Instant>) -> bool {
        is_past(interrupted_since, FRAME_GRACE) && self.with(|core| core.threads.cut_frame_short())
    }

    /// Gives false if the budget ran out first.
    pub fn drive(&mut self) -> bool {
        self.with(|core| core.watchdog.interrupts_before = Some(self.interrupts_before));
        let (mut last_hook, mut suspected_since) = (self.with(|core| core.threads.hooks_begun), None);
        let mut interrupted_since = None;
        loop {
            match self.with(Core::drive) {
                Stop::Idle => return true,
                Stop::HostCall(function) => {
                    self.call_host(function);
                    // If it has ended a script that the host function ran, this one must not get to catch that.
                    if self.is_interrupted()
                        && self.failure.is_none()
                        && self.with(|core| core.host.interrupts_served) > self.interrupts_before
                    {
                        self.interrupt();
                    }
                }
                Stop::Failed(error) => self.fail_top_level(error),
                Stop::OverMemory => {
                    self.end_running(ErrorKind::OutOfMemory, "out of memory: the world is over its limit".to_owned())
                }
                Stop::Overdue => {
                    self.cut_overdue_frame_short(&mut interrupted_since);
                    self.interrupt();
                }
                Stop::Quit(status) => {
                    self.with(|core| core.host.quit_status = Some(status));
                    self.end_running(ErrorKind::Quit, format!("the script called quit({status})"));
                }
                Stop::OutOfFuel => {
                    // A hook that only began in this slice is not the one that an interrupt is meant for.
                    let hook = self.with(|core| core.threads.hooks_begun);
                    let is_new = std::mem::replace(&mut last_hook, hook) != hook;
                    suspected_since.take_if(|_| is_new);
                    if self.is_interrupted()
                        && (self.cut_overdue_frame_short(&mut interrupted_since)
                            || !is_new && (self.failure.is_none() || is_past(&mut suspected_since, GRACE)))
                    {
                        self.interrupt();
                    }
                    if self.budget == 0 {
                        return false;
                    }
                    self.offer_lock();
                    let overdrawn = self.with(|core| core.heap.fuel.remaining().min(0).unsigned_abs());
                    self.budget = self.budget.saturating_sub(overdrawn);
                    self.budget -= self.with(|core| core.start_slice(self.budget));
                }
            }
        }
    }

    fn offer_lock(&mut self) {
        if !self.world.home().lines.is_empty() {
            return self.unlocked(|| ());
        }
        self.lock.is_between_slices.set(true);
        Lock::bump(&mut self.lock);
        self.lock.is_between_slices.set(false);
    }

    fn end_running(&mut self, kind: ErrorKind, message: String) {
        let (error, was_top_level) = self.with(|core| (core.error_at_running(kind, message), core.abandon_running()));
        if was_top_level && self.is_loading {
            self.with(Core::cancel_loading);
        }
        self.record(error);
    }

    /// The caller is given the first failure, and the log any others.
    fn record(&mut self, error: Error) {
        match self.failure {
            None => self.failure = Some(error),
            Some(_) => self.world.home().lines.put(LogLine::report(error)),
        }
    }

    pub fn log_failure(&mut self) {
        self.failure.take().into_iter().for_each(|error| self.world.home().lines.put(LogLine::report(error)));
    }

    fn fail_top_level(&mut self, error: Error) {
        if self.is_loading {
            self.with(Core::cancel_loading);
            self.record(error);
        } else {
            self.world.home().lines.put(LogLine::report(error));
        }
    }

    #[cold]
    fn tidy_up(&mut self) {
        self.with(|core| {
            if core.heap.wants_collection() {
                core.collect_between_tasks();
            }
        });
        if !self.world.home().lines.is_empty() {
            let world = self.world;
            Lock::unlocked(&mut self.lock, || world.deliver_lines());
        }
    }
}

impl Core {
    /// Gives the fuel that it took from the budget.
    #[inline(always)]
    fn start_slice(&mut self, budget: u64) -> u64 {
        let fuel = budget.min(self.machine.slice(SLICE) as u64);
        self.heap.fuel.set(fuel as i64);
        fuel
    }
}

impl Drop for Running<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.with(|core| core.heap.wants_collection()) || !self.world.home().lines.is_empty() {
            self.tidy_up();
        }
        // Last, because a log sink can run scripts too.
        DEPTH.set(DEPTH.get() - 1);
        INNERMOST.set(self.outer);
    }
}

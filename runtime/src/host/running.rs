//! Drives a world for its host: slices of fuel, budgets, interrupts, and calls of host functions.

use super::Core;
use super::callbacks::{Call, Callback, Fault, contained};
use super::home::{Lock, Mail};
use super::log::LogLine;
use super::values::Value;
use super::world::World;
use crate::declarations::HostId;
use crate::error::{Error, ErrorKind, Result};
use crate::heap::Ticket;
use crate::threads::{RunId, Stop};
use crate::world::Unwind;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// The fuel between two offers of the lock to other OS threads: some tens of microseconds.
const SLICE: i64 = 20_000;
/// How deep host and script may call each other. Each level takes a little of the host's stack.
const DEEPEST: usize = 64;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// The right to run scripts in a world, with its lock.
pub(super) struct Running<'world> {
    world: &'world World,
    lock: Lock<'world>,
    run: RunId,
    /// The fuel that is left besides the current slice's. Without a budget it never runs out.
    budget: u64,
    /// Kept for its capacity.
    arguments: Vec<Value>,
    /// The first thing that ended a script from outside, or that failed a load.
    pub failure: Option<Error>,
    pub is_loading: bool,
}

impl World {
    /// Waits for the world, and makes `run`, or a new run, the active one.
    #[inline]
    pub(super) fn begin_running(&self, run: Option<RunId>, budget: u64) -> Result<Running<'_>> {
        let home = self.home();
        if home.lock.is_owned_by_current_thread() {
            return Err(Error::refused(
                "a script cannot run while this thread holds a read or write guard on its world, or is in a leaf function",
            ));
        }
        if DEPTH.get() >= DEEPEST {
            return Err(Error::refused(format!(
                "out of stack: host and script have called each other more than {DEEPEST} deep"
            )));
        }
        DEPTH.set(DEPTH.get() + 1);
        let (lock, arguments) = (home.lock.lock(), Vec::new());
        let mut running =
            Running { world: self, lock, run: RunId::default(), budget, arguments, failure: None, is_loading: false };
        running.wait_for_turn();
        running.run = running.lock.with(|core| {
            if core.host.open_runs == 0 {
                // An interrupt is meant for what was running when it was sent.
                home.is_interrupted.store(false, Ordering::Relaxed);
            }
            core.host.open_runs += 1;
            let run = run.unwrap_or_else(|| core.threads.new_run());
            core.activate_run(run);
            run
        });
        running.start_slice();
        Ok(running)
    }

    pub(super) fn deliver_lines(&self) {
        let sink = Arc::clone(&self.host().sink.lock());
        for line in self.home().lines.take() {
            // A sink that panics loses its line, and no more.
            let _ = contained(|| Ok::<_, Fault>(sink(&line)));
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

    /// Script threads never switch because fuel ran out, so a run between two slices keeps its turn.
    #[inline]
    fn wait_for_turn(&mut self) {
        while self.lock.is_between_slices.get() {
            Lock::unlocked_fair(&mut self.lock, std::thread::yield_now);
        }
    }

    #[inline]
    fn start_slice(&mut self) {
        let fuel = self.lock.with(|core| {
            let fuel = self.budget.min(core.machine.slice(SLICE) as u64);
            core.heap.fuel.set(fuel as i64);
            fuel
        });
        self.budget -= fuel;
    }

    /// Runs the host's code without the lock. Meanwhile anything may happen to the world, other runs included.
    #[inline(always)]
    fn unlocked<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (fuel, world) = (self.with(|core| core.heap.fuel.remaining()), self.world);
        let result = Lock::unlocked(&mut self.lock, || {
            if !world.home().lines.is_empty() {
                world.deliver_lines();
            }
            work()
        });
        self.wait_for_turn();
        self.with(|core| {
            core.activate_run(self.run);
            core.heap.fuel.set(fuel);
        });
        result
    }

    /// Queues what was asked for without the lock, to run first and in the order it was asked.
    pub fn take_mail(&mut self) {
        let tray = &self.world.home().mail;
        for mail in tray.take().into_iter().rev() {
            match mail {
                // The host function that will make the thread wait has not returned yet.
                Mail::Reply(call, _) if self.with(|core| core.host.open_calls.contains(&call)) => tray.put(mail),
                Mail::Abandoned(run) => self.with(|core| core.adopt_run(run)),
                Mail::Reply(call, result) => self.with(|core| core.deliver_reply(call, result)),
            }
        }
    }

    /// Gives false if the budget ran out first.
    pub fn drive(&mut self) -> bool {
        let mut last_hook = None;
        loop {
            match self.with(Core::drive) {
                Stop::Idle => return true,
                Stop::HostCall(function) => self.call_host(function),
                Stop::Failed(error) => self.fail_top_level(error),
                Stop::OverMemory => {
                    self.end_running(ErrorKind::OutOfMemory, "out of memory: the world is over its limit".to_owned())
                }
                Stop::Quit(status) => {
                    self.with(|core| core.host.quit_status = Some(status));
                    self.end_running(ErrorKind::Quit, format!("the script called quit({status})"));
                }
                Stop::OutOfFuel => {
                    // A hook that only began in this slice is not the one that an interrupt is meant for.
                    let hook = Some(self.with(|core| core.threads.hooks_begun));
                    if std::mem::replace(&mut last_hook, hook) == hook
                        && self.world.home().is_interrupted.load(Ordering::Relaxed)
                    {
                        self.end_running(ErrorKind::Interrupted, "the script was interrupted".to_owned());
                    }
                    if self.budget == 0 {
                        return false;
                    }
                    self.offer_lock();
                    let overdrawn = self.with(|core| core.heap.fuel.remaining().min(0).unsigned_abs());
                    self.budget = self.budget.saturating_sub(overdrawn);
                    self.start_slice();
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
        self.failure.get_or_insert(error);
    }

    fn fail_top_level(&mut self, error: Error) {
        if self.is_loading {
            self.with(Core::cancel_loading);
            self.failure.get_or_insert(error);
        } else {
            self.world.home().lines.put(LogLine::report(error));
        }
    }

    #[inline]
    fn call_host(&mut self, function: HostId) {
        let mut args = std::mem::take(&mut self.arguments);
        let (callback, number) = self.with(|core| {
            args.extend((0..core.host.arguments.len()).map(|index| core.export(core.host.arguments[index])));
            core.host.last_call += 1;
            core.host.open_calls.push(core.host.last_call);
            (Arc::as_ptr(&core.host.callbacks[function.index()]), core.host.last_call)
        });
        let mut call = Call { args, world: self.world, number, waits: false };
        // SAFETY: the engine's registry never lets go of a callback, and this world keeps the registry alive.
        let Callback::General(callback) = (unsafe { &*callback }) else { unreachable!("a leaf is called directly") };
        let result = self.unlocked(|| contained(|| callback(&mut call)));
        call.args.clear();
        self.with(|core| {
            core.host.open_calls.retain(|open| *open != number);
            if call.waits && result.is_ok() {
                return core.postpone(number);
            }
            let outcome = core.result_for_script(function, result);
            core.finish_host_call(outcome);
        });
        self.arguments = call.args;
    }
}

impl Core {
    fn postpone(&mut self, call: u64) {
        if let Some(ticket) = self.postpone_host_call() {
            let root = self.host.roots.add(ticket.to_value());
            self.host.postponed.insert(call, root);
        }
    }

    fn deliver_reply(&mut self, call: u64, result: Result<Value, String>) {
        if let Some(ticket) =
            self.host.postponed.remove(&call).and_then(|root| Ticket::from_value(self.host.roots.remove(root)))
        {
            let outcome = result
                .map_err(|message| Unwind::Error(message.into()))
                .and_then(|value| self.import_for_script(&value));
            self.answer_ticket(ticket, outcome);
        }
    }
}

impl Drop for Running<'_> {
    #[inline]
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
        self.with(|core| {
            core.host.open_runs -= 1;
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

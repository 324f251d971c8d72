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
    /// The first thing that ended a script from outside, or that failed a load.
    pub failure: Option<Error>,
    pub is_loading: bool,
}

#[cold]
fn refusal_to_run() -> Error {
    Error::refused(match DEPTH.get() {
        DEEPEST.. => format!("out of stack: host and script have called each other more than {DEEPEST} deep"),
        _ => "a script cannot run while this thread holds a read or write guard on its world, or is in a leaf function"
            .to_owned(),
    })
}

/// Script threads never switch because fuel ran out, so a run between two slices keeps its turn.
#[inline(always)]
fn wait_for_turn(lock: &mut Lock) {
    #[cold]
    fn step_aside(lock: &mut Lock) {
        Lock::unlocked_fair(lock, std::thread::yield_now);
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
        wait_for_turn(&mut lock);
        let (run, fuel) = lock.with(|core| {
            if core.host.open_runs == 0 {
                // An interrupt is meant for what was running when it was sent.
                home.is_interrupted.store(false, Ordering::Relaxed);
            }
            core.host.open_runs += 1;
            let run = run.unwrap_or_else(|| core.threads.new_run());
            core.activate_run(run);
            (run, core.start_slice(budget))
        });
        Ok(Running { world: self, lock, run, budget: budget - fuel, failure: None, is_loading: false })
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
        wait_for_turn(&mut self.lock);
        // A loop around a slow host function would take too long to spend its fuel.
        let is_interrupted = world.home().is_interrupted.load(Ordering::Relaxed) && self.failure.is_none();
        self.with(|core| {
            core.activate_run(self.run);
            core.heap.fuel.set(if is_interrupted { 0 } else { fuel });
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

    /// Without this, a host that never steps would keep every paused call that it has dropped.
    pub fn end_abandoned_runs(&mut self) {
        for mail in self.world.home().mail.take_where(|mail| matches!(mail, Mail::Abandoned(_))) {
            if let Mail::Abandoned(run) = mail {
                self.with(|core| core.adopt_run(run));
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

    /// Goes on for as long as the script does nothing but call the host.
    #[inline(never)]
    fn call_host(&mut self, first: HostId) {
        let number = self.with(|core| {
            core.host.last_call += 1;
            *core.host.open_calls.push_mut(core.host.last_call)
        });
        let args = self.with(|core| std::mem::take(&mut core.host.spare_values));
        let (mut call, mut next) = (Call { args, world: self.world, number, waits: false, unusual: None }, Some(first));
        while let Some(function) = next {
            let callback = self.with(|core| {
                (0..core.host.arguments.len())
                    .for_each(|index| core.export_onto(core.host.arguments[index], &mut call.args));
                Arc::as_ptr(&core.host.callbacks[function.index()])
            });
            // SAFETY: the engine's registry never lets go of a callback, and this world keeps the registry alive.
            let Callback::General(callback) = (unsafe { &*callback }) else {
                unreachable!("a leaf is called directly")
            };
            let plain = self.unlocked(|| callback(&mut call));
            if call.args.iter().all(|argument| argument.to_plain().is_some()) {
                call.args.drain(..).for_each(std::mem::forget);
            } else {
                call.args.clear();
            }
            next = self.with(|core| match (call.waits, &call.unusual) {
                (false, None) => core.finish_host_call(plain),
                _ => core.finish_unusual_call(function, &mut call),
            });
        }
        self.with(|core| {
            core.host.open_calls.retain(|open| *open != number);
            core.host.spare_values = call.args;
        });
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

    /// A call that waits is the last under its number.
    fn finish_unusual_call(&mut self, function: HostId, call: &mut Call) -> Option<HostId> {
        match call.unusual.take().unwrap_or(Ok(Value::Null)) {
            Ok(_) if call.waits => self.postpone(call.number),
            result => match self.result_for_script(function, result) {
                Ok(value) => return self.finish_host_call(value),
                Err(unwind) => self.fail_host_call(unwind),
            },
        }
        None
    }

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

impl Running<'_> {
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

impl Drop for Running<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
        let wants_collection = self.with(|core| {
            core.host.open_runs -= 1;
            core.heap.wants_collection()
        });
        if wants_collection || !self.world.home().lines.is_empty() {
            self.tidy_up();
        }
    }
}

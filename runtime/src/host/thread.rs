//! Calls from the host into a script: at once, or as a thread with a budget.

use super::running::Running;
use super::script::Script;
use super::values::{Function, Plain, Root, Value};
use super::world::World;
use super::{Core, Raw};
use crate::error::{Error, Result};
use crate::heap::{self, ThreadFlag, ThreadState};
use crate::image::Pc;
use crate::threads::{Frame, RunId, Task};

/// Where a [`Thread`] stands when [`run`](Thread::run) comes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The function has returned, or was stopped. [`Thread::result`] has what it gave.
    Finished,
    /// The budget ran out. The next `run` goes on from there, and the script cannot tell.
    Paused,
    /// It is in a `wait`, a `waittill` or the like. It goes on by itself, as the world is stepped.
    Waiting,
}

/// A call of a script's function, which the host runs a budget at a time.
///
/// Dropping it while it is paused ends the call where it stands, without its `finally` blocks.
/// Dropping it while it waits changes nothing.
pub struct Thread {
    world: World,
    thread: Root,
    /// Until the first `run` it has its frame, but no task.
    has_begun: bool,
    /// While it is paused.
    run: Option<RunId>,
    /// How many interrupts had been sent when it last began to run.
    interrupts_before: u64,
    failure: Option<Error>,
}

impl std::fmt::Debug for Thread {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Thread").finish_non_exhaustive()
    }
}

impl Core {
    #[inline(always)]
    fn owner_for(&self, script: Option<&Script>) -> Result<Option<heap::Object>> {
        match script.map(|script| script.raw_entity(self)) {
            Some(entity) if !self.is_alive(entity) => Err(Error::refused("the script's entity was destroyed")),
            owner => Ok(owner),
        }
    }

    /// The host hears of an error while it runs the thread. Once the thread waits, the log does.
    fn status_of(&self, thread: heap::Thread) -> Result<Status> {
        thread.set(ThreadFlag::Claimed, false);
        self.failure_of(thread).map_or(Ok(if self.is_done(thread) { Status::Finished } else { Status::Waiting }), Err)
    }

    fn result_of(&mut self, thread: heap::Thread) -> Option<Value> {
        (thread.state() == ThreadState::Finished).then(|| self.export(thread.result()))
    }
}

impl Thread {
    pub(super) fn new(script: &Script, function: &Function, args: &[Value]) -> Result<Thread> {
        script.world().home().access(|core| {
            let owner = core.owner_for(Some(script))?;
            let thread = core.with_room(|core| {
                let mut registers = Vec::new();
                let frame = Frame::new(function.prepare(core, args, &mut registers)?, Pc(0), false, registers.len());
                let thread = core.heap.new_thread(ThreadState::Running, owner);
                Ok(core.add_frame(thread, frame, &registers).map(|()| thread)?)
            })?;
            thread.set(ThreadFlag::Claimed, true);
            let thread = Root::new(core, thread.into());
            Ok(Thread {
                world: script.world().clone(),
                thread,
                has_begun: false,
                run: None,
                interrupts_before: 0,
                failure: None,
            })
        })
    }

    fn raw(&self, core: &Core) -> heap::Thread {
        self.thread.get(core).as_thread().expect("the root holds a thread")
    }

    /// Runs it, and whatever it sets off, for about `budget` units of fuel.
    ///
    /// A loop turn or a call is one unit, and a long built-in pays by its size. The budget can be
    /// passed by the rest of a turn, or by one built-in. What a host function calls back into the world is not
    /// on this budget. After an error, every `run` gives that error.
    pub fn run(&mut self, budget: u64) -> Result<Status> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let mut running = self.world.begin_running(self.run, budget)?;

        if self.run.is_some() {
            // One that came while it was paused is meant for it, unless it has ended another script.
            running.interrupts_before = self.interrupts_before.max(running.with(|core| core.host.interrupts_served));
        }
        self.interrupts_before = running.interrupts_before;
        running.take_abandoned();
        if !std::mem::replace(&mut self.has_begun, true) {
            running.with(|core| core.threads.push(Task::Resume(self.raw(core), Raw::NULL)));
        } else if self.run.is_none() {
            running.take_mail();
        }
        self.run = (!running.drive()).then(|| running.run());
        let status = match running.failure.take() {
            Some(failure) => Err(failure),
            None if self.run.is_some() => Ok(Status::Paused),
            None => running.with(|core| core.status_of(self.raw(core))),
        };
        status.inspect_err(|failure| self.failure = Some(failure.clone()))
    }

    /// Ends the call. One that waits is stopped as by a script's `stop()`, so its `finally` blocks run; any other is only dropped.
    pub fn stop(self) -> Result<()> {
        if !self.has_begun || self.run.is_some() {
            return Ok(());
        }
        let mut running = self.world.begin_running(None, u64::MAX)?;
        running.with(|core| core.threads.push(Task::Stop(self.raw(core))));
        running.drive();
        running.failure.take().map_or(Ok(()), Err)
    }

    /// What the function gave, once it has finished.
    pub fn result(&self) -> Option<Value> {
        self.world.home().access(|core| core.result_of(self.raw(core))).filter(|_| self.failure.is_none())
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        if let Some(run) = self.run {
            self.world.home().abandoned.put(run);
        }
    }
}

impl World {
    pub(super) fn invoke_for(&self, script: Option<&Script>, function: &Function, args: &[Value]) -> Result<Value> {
        self.invoke_as(script, function, args, |_| None, |result| Ok(result.unwrap_or_default()))
    }

    /// The result comes from `plain` if that gives one, and from `other` if not. That is given none if the function waits.
    #[inline(always)]
    pub(super) fn invoke_as<R>(
        &self,
        script: Option<&Script>,
        function: &Function,
        args: &[Value],
        plain: impl FnOnce(Plain) -> Option<R>,
        other: impl FnOnce(Option<Value>) -> Result<R>,
    ) -> Result<R> {
        let mut running = self.begin_running(None, u64::MAX)?;
        let begun = running.with(|core| {
            core.with_room(
                #[inline(always)]
                |core| core.begin_call(script, function, args),
            )
        })?;
        if let Ok(result) = begun
            && let Some(typed) = plain(Plain(result))
        {
            return Ok(typed);
        }
        let value = running.finish_call(begun)?;
        drop(running);
        other(value)
    }
}

impl Core {
    /// Gives the result, or the thread that the call has become.
    #[inline(always)]
    fn begin_call(
        &mut self,
        script: Option<&Script>,
        function: &Function,
        args: &[Value],
    ) -> Result<Result<Raw, heap::Thread>> {
        const USUAL: usize = 9;
        let owner = self.owner_for(script)?;
        if let Some((callee, context)) = function.taking_exactly(self, args.len()).filter(|_| args.len() < USUAL) {
            let mut registers = [context; USUAL];
            for (register, argument) in registers[1..].iter_mut().zip(args) {
                *register = self.import(argument)?;
            }
            return Ok(self.call_at_once(callee, &registers[..=args.len()], owner));
        }
        self.begin_adjusted_call(function, args, owner)
    }

    fn begin_adjusted_call(
        &mut self,
        function: &Function,
        args: &[Value],
        owner: Option<heap::Object>,
    ) -> Result<Result<Raw, heap::Thread>> {
        let mut registers = Vec::new();
        let callee = function.prepare(self, args, &mut registers)?;
        Ok(self.call_at_once(callee, &registers, owner))
    }
}

impl Running<'_> {
    /// Nothing has been collected since the call began.
    fn finish_call(&mut self, begun: Result<Raw, heap::Thread>) -> Result<Option<Value>> {
        let root = match begun {
            Ok(result) => return Ok(Some(self.with(|core| core.export(result)))),
            Err(thread) => self.with(|core| Root::new(core, thread.into())),
        };
        self.drive();
        self.failure.take().map_or(Ok(()), Err)?;
        self.with(|core| {
            let thread = root.get(core).as_thread().expect("the root holds a thread");
            core.status_of(thread).map(|_| core.result_of(thread))
        })
    }
}

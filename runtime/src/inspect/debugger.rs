//! Attaching a debugger, and the moments at which the driver calls it.
//!
//! It is called between two tasks, and the world stands still until it returns. So every thread is
//! plain data that can be read and written, and the debugger may even run script code of its own.

use super::stacks::Numbers;
use super::values::Slot;
use super::{Held, Trap, Traps};
use crate::heap::{Array, Thread, Ticket, Value};
use crate::image::{HandlerKind, Image, Pc};
use crate::threads::Task;
use crate::world::World;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

/// What passing a trap costs the code that a debugger runs, so that an endless loop with a breakpoint in it is ended as soon as any.
const WORK_OF_A_TRAP: usize = 1000;

pub enum Event {
    /// No thread is at a trap: the debugger was just attached, or has asked to be called.
    Idle,
    Trap(Trap),
    /// The running thread is about to unwind.
    Error {
        thrown: Held,
        is_caught: bool,
    },
}

pub trait Debugger: Send {
    fn traps(&self) -> Arc<Traps>;
    fn notice(&mut self, world: &mut Inspector, event: Event);
}

pub struct Debugging {
    pub traps: Arc<Traps>,
    /// Absent while it is being called.
    debugger: Option<(Box<dyn Debugger>, Numbers)>,
    /// It was asked for while the debugger ran script code, which would otherwise have met every trap.
    is_attention_owed: bool,
    // By address, so that only a program that attaches a debugger links them.
    pub on_pause: fn(&mut World, Thread) -> bool,
    pub on_throw: fn(&mut World, Thread, Value),
}

/// A world that stands still.
pub struct Inspector<'w> {
    pub(super) world: &'w mut World,
    pub(super) numbers: &'w mut Numbers,
    pub(super) running: Option<Thread>,
    /// Keeps alive what each `Held` stands for.
    pub(super) held: Array,
    /// Where each was read from.
    pub(super) origins: FxHashMap<Held, Slot>,
}

impl Inspector<'_> {
    pub fn image(&self) -> &Image {
        &self.world.image
    }

    /// The lines of a file at which a thread can stop.
    pub fn trap_lines(&self, file: crate::image::FileId) -> Vec<u32> {
        self.world.machine.trap_lines(file)
    }
}

impl World {
    /// No script code is running. From here on all code is generic, and has traps.
    pub(crate) fn attach_debugger(&mut self, debugger: Box<dyn Debugger>) -> Result<(), String> {
        if self.machine.debugging.is_some() {
            return Err("another debugger is attached to this world".to_owned());
        }
        self.machine.set_debugging(Some(Box::new(Debugging {
            traps: debugger.traps(),
            debugger: Some((debugger, Numbers::default())),
            is_attention_owed: false,
            on_pause: World::take_up_trap,
            on_throw: World::show_error,
        })));
        self.call_idle_debugger();
        Ok(())
    }

    /// The driver is not running, and so no frame stands at a trap, where other code could not be entered.
    pub(crate) fn detach_debugger(&mut self) {
        if let Some((_, numbers)) = self.machine.set_debugging(None).and_then(|debugging| debugging.debugger) {
            numbers.release(self);
        }
    }

    pub(crate) fn call_idle_debugger(&mut self) {
        self.call_debugger(None, |_| Event::Idle);
    }

    /// Gives false if it is being called already.
    fn call_debugger(&mut self, running: Option<Thread>, event: impl FnOnce(&mut Inspector) -> Event) -> bool {
        let Some(debugging) = &mut self.machine.debugging else { return false };
        let wants_attention = debugging.traps.take_attention();
        let Some((mut debugger, mut numbers)) = debugging.debugger.take() else {
            debugging.is_attention_owed |= wants_attention;
            self.heap.fuel.charge_for(WORK_OF_A_TRAP);
            return false;
        };
        self.store_caller_of_host();
        let held = self.heap.new_array();
        let roots = [held.into(), running.into()].map(|value| self.host.roots.add(value));
        let mut inspector =
            Inspector { world: self, numbers: &mut numbers, running, held, origins: FxHashMap::default() };
        let event = event(&mut inspector);
        debugger.notice(&mut inspector, event);
        // The time that a script stands still is no sign of an endless loop.
        self.threads.gsc.guard.restart();
        roots.into_iter().for_each(|root| _ = self.host.roots.remove(root));
        if let Some(debugging) = &mut self.machine.debugging {
            debugging.debugger = Some((debugger, numbers));
            if std::mem::take(&mut debugging.is_attention_owed) {
                debugging.traps.ask_for_attention();
            }
        }
        true
    }

    /// Gives false if the thread has paused for another reason.
    fn take_up_trap(&mut self, thread: Thread) -> bool {
        let Some(traps) = self.machine.debugging.as_ref().map(|debugging| Arc::clone(&debugging.traps)) else {
            return false;
        };
        let Some((trap, (mut frame, _))) = traps.take_hit().zip(thread.top_frame()) else { return false };
        // A frame that is saved at a call is taken to be in it.
        frame.in_call = false;
        thread.replace_top_frame(&mut self.heap, frame);
        self.threads.push(Task::Resume(thread, Value::NULL));
        let was_called = self.call_debugger(Some(thread), |_| Event::Trap(trap));
        let place = self.image.function(frame.function).ops[frame.pc.index()].place;
        let is_armed = !was_called || traps.stays_armed(trap, &self.image.tables.files[place.file.index()], place.line);
        traps.passed.store(if is_armed { Traps::site(frame.function, frame.pc) } else { 0 }, SeqCst);
        true
    }

    fn show_error(&mut self, thread: Thread, error: Value) {
        // A call that fails before it begins may be one of several that are being queued, with values in hand.
        if thread.top_frame().is_some_and(|(frame, _)| frame.pc != Pc(0)) {
            let is_caught = self.will_be_caught(thread);
            self.call_debugger(Some(thread), |world| Event::Error { thrown: world.hold(error), is_caught });
        }
    }

    /// By the thread, or by one that awaits it.
    fn will_be_caught(&self, thread: Thread) -> bool {
        let (mut pending, mut seen) = (vec![thread], FxHashSet::default());
        while let Some(thread) = pending.pop() {
            let handlers = |frame: crate::threads::Frame| self.image.function(frame.function).handlers_at(frame.pc);
            if thread.frames().flat_map(|(frame, _)| handlers(frame)).any(|it| matches!(it.kind, HandlerKind::Catch(_)))
            {
                return true;
            }
            let tickets = thread.awaiters().into_iter().flat_map(Array::iter).filter_map(Ticket::from_value);
            let awaiters = tickets.filter_map(Ticket::holder).chain(self.threads.about_to_await(thread));
            pending.extend(awaiters.filter(|awaiter| seen.insert(Value::from(*awaiter).cell())));
        }
        false
    }
}

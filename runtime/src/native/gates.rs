//! Gates: where generic code tries specialised code, and backs off when that keeps failing.

use super::Code;
use crate::abi::CONTINUE;
use crate::heap::Value;
use crate::image::{GateId, Pc};
use crate::world::World;
use std::time::{Duration, Instant};

/// A body that fails a guard after less fuel than this cost more than it saved.
const WORTHWHILE_FUEL: i64 = 4;
const MOST_DOUBLINGS: u8 = 12;
/// Once specialising has taken this long in a frame, the rest waits for the next.
const SPECIALISING_PER_FRAME: Duration = Duration::from_millis(4);
/// A gate that has counted down this often meanwhile is too hot to wait.
const MOST_POSTPONEMENTS: u8 = 50;

/// Spreads specialising over frames, so that a game whose code all gets hot at once does not stall.
#[derive(Default)]
pub(super) struct Pacing {
    frame: i64,
    spent: Duration,
}

pub(super) struct Gate {
    body: Option<Code>,
    /// The size of its function's frame.
    registers: u32,
    was_asked_for: bool,
    postponements: u8,
    /// How many tries in a row were not worthwhile.
    failures: u8,
}

impl Gate {
    pub fn new(registers: u32) -> Gate {
        Gate { body: None, registers, was_asked_for: false, postponements: 0, failures: 0 }
    }
}

pub(super) fn continuation(status: u64) -> Pc {
    Pc((status - CONTINUE) as u32)
}

impl World {
    /// The first frame after an edit is to show it soon.
    pub(crate) fn put_off_specialising(&mut self) {
        self.machine.pacing = Pacing { frame: self.clock.frame.saturating_add(1), spent: SPECIALISING_PER_FRAME };
    }

    /// # Safety
    /// As for `try_gate`.
    #[inline(always)]
    pub(super) unsafe fn count_and_try_gate(&mut self, frame: *mut Value, gate: GateId) -> Option<u64> {
        let countdown = &mut self.machine.countdowns.items_mut()[gate.index()];
        if *countdown > 0 {
            *countdown -= 1;
            return None;
        }
        // SAFETY: the caller's promise.
        unsafe { self.try_gate(frame, gate) }
    }

    /// Gives the body's status, if the gate has a body.
    ///
    /// # Safety
    /// `frame` meets the calling contract, and holds the registers of the gate's function as they are at the gate.
    #[inline(always)]
    pub(super) unsafe fn try_gate(&mut self, frame: *mut Value, id: GateId) -> Option<u64> {
        type GateBody = unsafe extern "C" fn(*mut World, *mut Value) -> u64;
        let Gate { body, registers, failures, .. } = self.machine.gates[id.index()];
        let body = body.or_else(|| self.ask_for_body(id))?;
        let outer_free_frame = std::mem::replace(&mut self.machine.free_frame, frame.wrapping_add(registers as usize));
        let fuel = self.heap.fuel.remaining();
        // SAFETY: the caller's promise; and `Code::new` promises that this is the gate's body.
        let status = unsafe { std::mem::transmute::<*mut u8, GateBody>(body.0.as_ptr())(self, frame) };
        self.machine.free_frame = outer_free_frame;
        if self.machine.guard_failed || failures > 0 {
            self.back_off(id, fuel - self.heap.fuel.remaining());
        }
        Some(status)
    }

    #[cold]
    fn ask_for_body(&mut self, id: GateId) -> Option<Code> {
        let (countdown, frame) = (self.machine.first_countdown(&*self.machine.compiler), self.clock.frame);
        let (gate, pacing) = (&mut self.machine.gates[id.index()], &mut self.machine.pacing);
        if !(0..=1).contains(&pacing.frame.wrapping_sub(frame)) {
            *pacing = Pacing { frame, spent: Duration::ZERO };
        }
        if countdown > 0 && pacing.spent >= SPECIALISING_PER_FRAME && gate.postponements < MOST_POSTPONEMENTS {
            gate.postponements += 1;
            self.machine.countdowns.items_mut()[id.index()] = countdown;
            return None;
        }
        if !std::mem::replace(&mut gate.was_asked_for, true) {
            // A script that has no frames is better served by its speed at once.
            let began = (countdown > 0 && frame > 0).then(Instant::now);
            gate.body = self.machine.compiler.gate_body(id, &mut self.image.exits);
            pacing.spent += began.map_or(Duration::ZERO, |began| began.elapsed());
        }
        if gate.body.is_none() {
            self.machine.countdowns.items_mut()[id.index()] = i32::MAX;
        }
        gate.body
    }

    #[cold]
    fn back_off(&mut self, id: GateId, fuel_spent: i64) {
        let was_wasted = std::mem::take(&mut self.machine.guard_failed) && fuel_spent < WORTHWHILE_FUEL;
        let gate = &mut self.machine.gates[id.index()];
        gate.failures = if was_wasted { MOST_DOUBLINGS.min(gate.failures + 1) } else { 0 };
        self.machine.countdowns.items_mut()[id.index()] = (1 << gate.failures) / 4;
    }
}

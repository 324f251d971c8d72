//! Gates: where generic code tries specialised code, and backs off when that keeps failing.

use super::Code;
use crate::abi::CONTINUE;
use crate::heap::Value;
use crate::image::{GateId, Pc};
use crate::world::World;

/// A body that fails a guard after less fuel than this cost more than it saved.
const WORTHWHILE_FUEL: i64 = 4;
const MOST_DOUBLINGS: u8 = 12;

#[derive(Clone, Copy, Default)]
pub(super) struct Gate {
    was_asked_for: bool,
    body: Option<Code>,
    /// How many tries in a row were not worthwhile.
    failures: u8,
}

pub(super) fn continuation(status: u64) -> Pc {
    Pc((status - CONTINUE) as u32)
}

impl World {
    /// # Safety
    /// As for `try_gate`.
    #[inline]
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
    #[inline]
    pub(super) unsafe fn try_gate(&mut self, frame: *mut Value, id: GateId) -> Option<u64> {
        let machine = &mut self.machine;
        let gate = &mut machine.gates[id.index()];
        if !std::mem::replace(&mut gate.was_asked_for, true) {
            gate.body = machine.compiler.gate_body(id, &mut self.image.exits);
        }
        machine.countdowns.items_mut()[id.index()] = if gate.body.is_some() { 0 } else { i32::MAX };
        let body = gate.body?;

        let registers = self.image.function(self.image.gates[id.index()]).registers as usize;
        let outer_free_frame = std::mem::replace(&mut machine.free_frame, frame.wrapping_add(registers));
        let fuel = self.heap.fuel.remaining();
        // SAFETY: the caller's promise; and `Code::new` promises that this is the gate's body.
        let status = unsafe {
            std::mem::transmute::<*mut u8, unsafe extern "C" fn(*mut World, *mut Value) -> u64>(body.0.as_ptr())(
                self, frame,
            )
        };
        let machine = &mut self.machine;
        machine.free_frame = outer_free_frame;

        let gate = &mut machine.gates[id.index()];
        if std::mem::take(&mut machine.guard_failed) && fuel - self.heap.fuel.remaining() < WORTHWHILE_FUEL {
            gate.failures = MOST_DOUBLINGS.min(gate.failures + 1);
            machine.countdowns.items_mut()[id.index()] = (1 << gate.failures) / 4;
        } else {
            gate.failures = 0;
        }
        Some(status)
    }
}

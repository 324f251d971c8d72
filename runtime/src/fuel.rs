//! Fuel: the count of loop turns, calls and built-in work that script code may do before it pauses.

/// Generated code reads and writes `left`, and pauses at a call or a loop turn when none is left.
#[derive(Default)]
#[repr(C)]
pub struct Fuel {
    left: i64,
    /// What was taken away to make script code pause early.
    withheld: i64,
}

impl Fuel {
    /// How many items or bytes a built-in handles for one unit.
    const WORK_PER_UNIT: usize = 16;

    #[inline]
    pub fn remaining(&self) -> i64 {
        self.left + self.withheld
    }

    #[inline]
    pub fn set(&mut self, units: i64) {
        *self = Fuel { left: units, withheld: 0 };
    }

    /// Makes script code pause at its next chance.
    pub fn withhold(&mut self) {
        self.withhold_all_but(0);
    }

    pub fn withhold_all_but(&mut self, units: i64) {
        let left = self.remaining().clamp(0, units);
        *self = Fuel { left, withheld: self.remaining() - left };
    }

    pub fn give_back(&mut self) {
        self.set(self.remaining());
    }

    #[inline]
    pub fn charge_for(&mut self, work: usize) {
        self.left -= (work / Self::WORK_PER_UNIT) as i64;
    }
}

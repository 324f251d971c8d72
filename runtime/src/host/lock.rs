//! The mutex inside a world's lock.
//!
//! The lock is released and taken again around every call of a host function, and a general mutex
//! spends an atomic instruction on each: more than half the cost of such a call. This one unlocks
//! with a plain store. That can miss a thread which has only just begun to wait, so waiting
//! threads also wake by themselves.

use parking_lot::lock_api::{RawMutex, RawMutexFair};
use parking_lot::{Condvar, Mutex};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

/// The longest that a missed waiter sleeps. It doubles up to `LONGEST_NAP`, since only the first sleep can be missed.
const FIRST_NAP: Duration = Duration::from_micros(100);
const LONGEST_NAP: Duration = Duration::from_millis(10);
const SPINS: usize = 40;

pub struct WorldMutex {
    is_locked: AtomicBool,
    waiters: AtomicU32,
    /// Counts the times that a waiter has got the lock.
    handovers: AtomicU32,
    bed: Mutex<()>,
    alarm: Condvar,
}

impl WorldMutex {
    #[cold]
    fn wait(&self) {
        self.waiters.fetch_add(1, Relaxed);
        let mut nap = FIRST_NAP;
        while !(0..SPINS).any(|_| self.try_after_a_pause()) {
            let mut bed = self.bed.lock();
            if self.is_locked.load(Relaxed) {
                self.alarm.wait_for(&mut bed, nap);
            }
            nap = LONGEST_NAP.min(nap * 2);
        }
        self.waiters.fetch_sub(1, Relaxed);
        self.handovers.fetch_add(1, Relaxed);
    }

    fn try_after_a_pause(&self) -> bool {
        std::hint::spin_loop();
        !self.is_locked.load(Relaxed) && self.try_lock().is_some()
    }

    #[cold]
    fn wake_one(&self) {
        let _bed = self.bed.lock();
        self.alarm.notify_one();
    }
}

// SAFETY: only the swap from false to true takes it, and acquiring pairs with the release in `unlock`.
unsafe impl RawMutex for WorldMutex {
    type Guard = ();

    const INIT: WorldMutex = WorldMutex {
        is_locked: AtomicBool::new(false),
        waiters: AtomicU32::new(0),
        handovers: AtomicU32::new(0),
        bed: Mutex::new(()),
        alarm: Condvar::new(),
    };

    #[inline(always)]
    fn lock(&self) {
        if self.try_lock().is_none() {
            self.wait();
        }
    }

    #[inline(always)]
    fn try_lock(&self) -> Option<()> {
        (!self.is_locked.swap(true, Acquire)).then_some(())
    }

    fn is_locked(&self) -> bool {
        self.is_locked.load(Relaxed)
    }

    #[inline(always)]
    unsafe fn unlock(&self, (): ()) {
        self.is_locked.store(false, Release);
        if self.waiters.load(Relaxed) > 0 {
            self.wake_one();
        }
    }
}

// SAFETY: these only unlock and lock as above, and differ in when they come back.
unsafe impl RawMutexFair for WorldMutex {
    unsafe fn unlock_fair(&self, (): ()) {
        let before = self.handovers.load(Relaxed);
        // SAFETY: the caller holds it.
        unsafe { self.unlock(()) };
        while self.waiters.load(Relaxed) > 0 && self.handovers.load(Relaxed) == before && !self.is_locked.load(Relaxed)
        {
            std::thread::yield_now();
        }
    }

    unsafe fn bump(&self, (): &mut ()) {
        if self.waiters.load(Relaxed) > 0 {
            // SAFETY: the caller holds it.
            unsafe { self.unlock_fair(()) };
            self.lock();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Counter = parking_lot::lock_api::Mutex<WorldMutex, u64>;

    #[test]
    fn no_increment_is_lost() {
        let counter = Counter::new(0);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..20_000).for_each(|_| *counter.lock() += 1));
            }
        });
        assert_eq!(*counter.lock(), 80_000);
    }

    #[test]
    fn a_holder_that_only_bumps_lets_a_waiter_in() {
        let counter = Counter::new(0);
        let mut held = counter.lock();
        std::thread::scope(|scope| {
            scope.spawn(|| *counter.lock() += 1);
            while *held == 0 {
                parking_lot::lock_api::MutexGuard::bump(&mut held);
            }
        });
        assert_eq!(*held, 1);
    }
}

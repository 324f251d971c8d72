//! Lets a timeout or an interrupt end a built-in, where fuel only pauses a script between two of them.
//!
//! Most built-ins take time in proportion to the memory that they touch. Those that can go over the same memory again and
//! again (`str` of an array that holds another a million times, say) call `keep_watch` as they go.

use crate::world::{Outcome, Unwind, World};
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// After an interrupt has ended one hook of a step, a later one gets this long. The step must come back
/// even if every hook is endless, and a hook that is only busy should not be ended with the guilty one.
pub const GRACE: Duration = Duration::from_millis(100);
/// After an interrupt, all the hooks of a step together get this long.
pub const FRAME_GRACE: Duration = Duration::from_secs(1);
/// Comparing strings of more bytes than this, item by item, has to be watched.
pub const LONG_TEXT: usize = 256;
/// In items, or in `BYTES_PER_STEP` bytes.
const STEPS_BETWEEN_LOOKS: usize = 1 << 16;
const BYTES_PER_STEP: usize = 16;

#[derive(Default)]
pub struct Watchdog {
    /// How many interrupts other OS threads have sent.
    pub interrupts: Arc<AtomicU64>,
    /// How many had been sent when the run began, if it can be interrupted.
    pub interrupts_before: Option<u64>,
    pub timeout: Option<Duration>,
    steps: Cell<usize>,
    /// The hook that was under way at the last look, and when it was first seen.
    suspect: Cell<Option<(u64, Instant)>>,
}

impl Watchdog {
    /// Whether the hook with this number was already under way `limit` ago.
    pub fn has_run_for(&self, hook: u64, limit: Duration) -> bool {
        let suspect = self.suspect.get().filter(|suspect| suspect.0 == hook).unwrap_or_else(|| (hook, Instant::now()));
        self.suspect.set(Some(suspect));
        suspect.1.elapsed() >= limit
    }

    pub fn forget_suspect(&self) {
        self.suspect.set(None);
    }

    #[cold]
    fn look(&self, hook: u64) -> Outcome<()> {
        self.steps.set(0);
        let is_interrupted = self.interrupts_before.is_some_and(|sent| sent != self.interrupts.load(Ordering::Relaxed));
        match self.timeout.or(is_interrupted.then_some(GRACE)) {
            Some(limit) if self.has_run_for(hook, limit) => Err(Unwind::Overdue),
            _ => Ok(()),
        }
    }
}

impl World {
    /// Counts one item, for which this many bytes are read or written.
    #[inline]
    pub(crate) fn keep_watch(&self, bytes: usize) -> Outcome<()> {
        let steps = self.watchdog.steps.get() + 1 + bytes / BYTES_PER_STEP;
        self.watchdog.steps.set(steps);
        if steps < STEPS_BETWEEN_LOOKS { Ok(()) } else { self.watchdog.look(self.threads.hooks_begun) }
    }
}

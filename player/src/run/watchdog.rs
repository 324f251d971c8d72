//! Ends a script that keeps a tick from finishing, so that an endless loop cannot hang the game.

use cog_runtime::Interrupter;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::{Duration, Instant};

const GLANCE: Duration = Duration::from_millis(50);

/// Holds when the work under way began. Its OS thread ends soon after it is dropped.
pub struct Watchdog(Arc<Mutex<Option<Instant>>>);

impl Watchdog {
    pub fn start(interrupter: Interrupter, timeout: Duration) -> Result<Watchdog, String> {
        let began = Arc::new(Mutex::new(None));
        let watched = Arc::downgrade(&began);
        let watch = move || {
            while let Some(began) = watched.upgrade() {
                if began.lock().is_some_and(|began: Instant| began.elapsed() > timeout) {
                    interrupter.interrupt();
                }
                std::thread::sleep(GLANCE);
            }
        };
        std::thread::Builder::new().spawn(watch).map_err(|error| format!("cannot start a thread: {error}"))?;
        Ok(Watchdog(began))
    }

    pub fn watch(&self, work: impl FnOnce()) {
        *self.0.lock() = Some(Instant::now());
        work();
        *self.0.lock() = None;
    }
}

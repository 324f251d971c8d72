//! Checks many items on every core and reports all the failures, not just the first.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// One batch at a time: tests that each fill every core would only starve one another toward the time limit.
static TURN: Mutex<()> = Mutex::new(());

/// Panics with the list of failures, or if there is nothing to check.
pub fn check_all<T: Sync>(items: &[T], check: impl Fn(&T) -> Result<(), String> + Sync) {
    assert!(!items.is_empty(), "found nothing to check");
    let (next, failures) = (AtomicUsize::new(0), Mutex::new(Vec::<String>::new()));
    let turn = TURN.lock();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
                    if let Err(failure) = check(item) {
                        failures.lock().unwrap().push(failure);
                    }
                }
            });
        }
    });
    drop(turn);
    let mut failures = failures.into_inner().unwrap();
    failures.sort();
    assert!(failures.is_empty(), "{} of {} failed:\n{}", failures.len(), items.len(), failures.join("\n"));
}

//! Ctrl-C, for a run that must be saved before it ends.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_ASKED_TO_END: AtomicBool = AtomicBool::new(false);

pub fn is_asked_to_end() -> bool {
    IS_ASKED_TO_END.load(Ordering::Relaxed)
}

/// Ctrl-C then ends the run after the frame, so that it is saved. A second one ends it at once.
pub fn catch_requests_to_end() {
    /// The numbers of `SIGINT` and `SIGTERM`, on Windows too.
    const SIGNALS: [i32; 2] = [2, 15];
    unsafe extern "C" {
        fn signal(number: i32, handler: Option<extern "C" fn(i32)>) -> usize;
    }
    extern "C" fn note(number: i32) {
        IS_ASKED_TO_END.store(true, Ordering::Relaxed);
        // SAFETY: a handler may call `signal` for its own signal, and null is `SIG_DFL`.
        unsafe { signal(number, None) };
    }
    for number in SIGNALS {
        // SAFETY: `note` does only what a signal handler may.
        unsafe { signal(number, Some(note)) };
    }
    #[cfg(windows)]
    catch_closing_of_console();
}

/// Windows sends no `SIGTERM`.
#[cfg(windows)]
fn catch_closing_of_console() {
    const CTRL_CLOSE_EVENT: u32 = 2;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetConsoleCtrlHandler(handler: extern "system" fn(event: u32) -> i32, add: i32) -> i32;
    }
    extern "system" fn note(event: u32) -> i32 {
        if event == CTRL_CLOSE_EVENT {
            IS_ASKED_TO_END.store(true, Ordering::Relaxed);
            // It has a thread of its own, and the process is ended when it returns.
            std::thread::sleep(std::time::Duration::from_secs(5));
        }
        0
    }
    // SAFETY: `note` has the signature of a `HandlerRoutine`, and lasts as long as the process.
    unsafe { SetConsoleCtrlHandler(note, 1) };
}

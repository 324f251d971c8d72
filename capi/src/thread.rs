//! Calls that the host runs a budget at a time.

use crate::boundary::{Outcome, produce, quietly, required};
use crate::error::{CogError, refused};
use crate::script::CogScript;
use crate::value::{CogValue, copy_all};
use cog_runtime::{Status, Thread};
use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard};

/// A call of a script's function, which the host runs a budget at a time. Using one while it runs is refused.
pub struct CogThread(Mutex<Thread>);

/// Where a thread stands after `cog_thread_run`. Later versions may add values.
pub type CogStatus = u32;
/// The function has returned, was stopped, or failed.
pub const COG_STATUS_FINISHED: CogStatus = 0;
/// The budget ran out. The next run goes on from there, and the script cannot tell.
pub const COG_STATUS_PAUSED: CogStatus = 1;
/// It is in a `wait` or the like. It goes on by itself, as the engine is stepped.
pub const COG_STATUS_WAITING: CogStatus = 2;

/// It never waits, since the holder may be a run further up this same stack.
fn exclusive(thread: Option<&CogThread>) -> Outcome<MutexGuard<'_, Thread>> {
    required(thread, "thread")?.0.try_lock().map_err(|_| refused("the thread is running already"))
}

/// Makes a thread that will call a function. It and `count` arguments are borrowed, and the caller owns the
/// thread. Nothing runs yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cog_thread_new(
    script: Option<&CogScript>,
    function: CogValue,
    args: *const CogValue,
    count: usize,
    out: Option<&mut MaybeUninit<Option<Box<CogThread>>>>,
) -> Option<Box<CogError>> {
    produce(out, || {
        // SAFETY: the header asks for `count` values at `args`.
        let args = unsafe { copy_all(args, count, "args") }?;
        Ok(Box::new(CogThread(Mutex::new(required(script, "script")?.0.call(function.function()?, args)?))))
    })
}

/// Runs it for about `budget` units of fuel: a loop turn or a call is one. After an error, every run gives that error.
#[unsafe(no_mangle)]
pub extern "C" fn cog_thread_run(
    thread: Option<&CogThread>,
    budget: u64,
    out: Option<&mut MaybeUninit<CogStatus>>,
) -> Option<Box<CogError>> {
    produce(out, || {
        Ok(match exclusive(thread)?.run(budget)? {
            Status::Finished => COG_STATUS_FINISHED,
            Status::Paused => COG_STATUS_PAUSED,
            _ => COG_STATUS_WAITING,
        })
    })
}

/// What the function returned, which the caller owns. It is refused if the function has not returned.
#[unsafe(no_mangle)]
pub extern "C" fn cog_thread_result(
    thread: Option<&CogThread>,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    produce(out, || exclusive(thread)?.result().ok_or_else(|| refused("the thread's function has not returned")))
}

/// Frees a thread that the caller owns. A paused call ends where it stands, and a waiting one goes on.
#[unsafe(no_mangle)]
pub extern "C" fn cog_thread_free(thread: Option<Box<CogThread>>) {
    quietly(|| drop(thread));
}

//! The host's code, as the library calls it: host functions, the log sink, and work under the lock.

use crate::boundary::{attempt, required};
use crate::engine::CogEngine;
use crate::error::CogError;
use crate::text::{CogCString, CogText};
use crate::value::CogValue;
use cog_runtime::{LogLevel, Value};
use std::ffi::c_void;

/// A host function. `args` has a value for each parameter, borrowed until it returns: clone one to keep or return it.
///
/// `*result` starts as null, and the library takes ownership of what is left there. To fail, return an
/// error, which the library also takes. The script can catch its message.
pub type CogHostFunction = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        args: *const CogValue,
        count: usize,
        result: *mut CogValue,
    ) -> Option<Box<CogError>>,
>;

/// Frees user data. It may be null. It is called once, on any OS thread: when the engine and all its scripts
/// and threads have been freed, when a sink is replaced, or at once if the call that was given it fails.
pub type CogDestructor = Option<unsafe extern "C" fn(user: *mut c_void)>;

/// One of `COG_LOG_*`. Later versions may add levels.
pub type CogLogLevel = u32;
/// `print` or `log.info`.
pub const COG_LOG_INFO: CogLogLevel = 0;
/// `log.warn`, or a warning about a script that was loaded.
pub const COG_LOG_WARNING: CogLogLevel = 1;
/// `log.error`, or an error that nothing caught.
pub const COG_LOG_ERROR: CogLogLevel = 2;

/// Receives text without a line end. `error` is null unless the text is the report of one. Both are borrowed
/// until it returns.
pub type CogLogSink =
    Option<unsafe extern "C" fn(user: *mut c_void, level: CogLogLevel, text: CogText, error: Option<&CogError>)>;

/// The work of `cog_engine_with_lock`. It returns null, or an error that it owns.
pub type CogLockedWork = Option<unsafe extern "C" fn(user: *mut c_void) -> Option<Box<CogError>>>;

struct UserData {
    pointer: *mut c_void,
    destroy: CogDestructor,
}

// SAFETY: the header says that callbacks and destructors run on whichever OS threads use the engine.
unsafe impl Send for UserData {}
// SAFETY: as for `Send`. This crate only passes the pointer on.
unsafe impl Sync for UserData {}

impl UserData {
    /// A closure that named the field would capture it alone, and the destructor would run early.
    fn pointer(&self) -> *mut c_void {
        self.pointer
    }
}

impl Drop for UserData {
    fn drop(&mut self) {
        if let Some(destroy) = self.destroy {
            // SAFETY: C gave this destructor for this pointer, and the only closure that used it is gone.
            unsafe { destroy(self.pointer) }
        }
    }
}

/// Most calls have no more arguments than this, and so allocate nothing here.
const FEW: usize = 8;

fn host_function(
    function: CogHostFunction,
    user: UserData,
) -> Result<impl Fn(&[Value]) -> Result<Value, String> + Send + Sync, Box<CogError>> {
    let function = required(function, "function")?;
    Ok(move |args: &[Value]| {
        let (few, many): ([CogValue; FEW], Vec<CogValue>);
        let lent = if args.len() <= FEW {
            few = std::array::from_fn(|index| args.get(index).map(CogValue::lend).unwrap_or_default());
            few.as_ptr()
        } else {
            many = args.iter().map(CogValue::lend).collect();
            many.as_ptr()
        };
        let mut result = CogValue::default();
        // SAFETY: `lent` has a value for each of `args`, which outlive the call, and `user` is not yet destroyed.
        let error = unsafe { function(user.pointer(), lent, args.len(), &raw mut result) };
        // SAFETY: the header asks the function to leave a value that it owns, and to give it up.
        let result = unsafe { result.take() };
        error.map_or(result, Err).map_err(|error| error.message())
    })
}

/// Declares a function, such as "fn track(position)" or "fn audio.play(name, volume = 1)". Doc comment lines
/// may come first. It runs without the engine's lock, so it may block, and may call scripts. The engine takes
/// ownership of `user`.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_function(
    engine: Option<&CogEngine>,
    declaration: CogCString,
    function: CogHostFunction,
    user: *mut c_void,
    destroy: CogDestructor,
) -> Option<Box<CogError>> {
    attempt(|| {
        let function = host_function(function, UserData { pointer: user, destroy })?;
        let engine = &required(engine, "engine")?.0;
        Ok(engine.function(declaration.read("declaration")?, move |call| function(&call.args))?)
    })
}

/// As `cog_engine_function`, but quicker to call. It runs under the engine's lock: it can use values, but cannot run
/// scripts, and must not wait for a lock held by anyone who uses the engine. The engine takes ownership of `user`.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_leaf(
    engine: Option<&CogEngine>,
    declaration: CogCString,
    function: CogHostFunction,
    user: *mut c_void,
    destroy: CogDestructor,
) -> Option<Box<CogError>> {
    attempt(|| {
        let function = host_function(function, UserData { pointer: user, destroy })?;
        Ok(required(engine, "engine")?.0.leaf(declaration.read("declaration")?, function)?)
    })
}

/// Sends what scripts print, and the errors that nothing catches, to `sink` in place of the standard
/// streams. It runs without the engine's lock. The engine takes ownership of `user`.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_on_log(
    engine: Option<&CogEngine>,
    sink: CogLogSink,
    user: *mut c_void,
    destroy: CogDestructor,
) -> Option<Box<CogError>> {
    attempt(|| {
        let user = UserData { pointer: user, destroy };
        let sink = required(sink, "sink")?;
        required(engine, "engine")?.0.on_log(move |line| {
            let level = match line.level {
                LogLevel::Warning => COG_LOG_WARNING,
                LogLevel::Error => COG_LOG_ERROR,
                _ => COG_LOG_INFO,
            };
            let error = line.error.clone().map(Box::<CogError>::from);
            // SAFETY: the text and the error outlive the call, and `user` is not yet destroyed.
            unsafe { sink(user.pointer(), level, line.text.as_str().into(), error.as_deref()) }
        });
        Ok(())
    })
}

/// Calls `work` under the engine's lock, so that no script sees only some of its reads and writes. `work` must not run
/// scripts. `user` is borrowed. An error from `work` is returned to the caller, and undoes nothing.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_with_lock(
    engine: Option<&CogEngine>,
    work: CogLockedWork,
    user: *mut c_void,
) -> Option<Box<CogError>> {
    attempt(|| {
        let work = required(work, "work")?;
        // The guard of any container locks its whole world, and every world has this one.
        let level = required(engine, "engine")?.0.world().level();
        let _guard = level.read()?;
        // SAFETY: C gave this function for this pointer, and is still in the call that gave them.
        unsafe { work(user) }.map_or(Ok(()), Err)
    })
}

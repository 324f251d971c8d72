//! Loading scripts, and reaching their variables and functions.

use crate::boundary::{Outcome, attempt, produce, quietly, required};
use crate::engine::CogEngine;
use crate::error::{CogError, refused};
use crate::text::{CogCString, counted};
use crate::value::{CogValue, copy_all};
use cog_runtime::{Function, Script, Value};
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// One instance of a script, with its own variables.
pub struct CogScript(pub(crate) Script);

impl CogValue {
    pub(crate) fn function(&self) -> Outcome<&Function> {
        self.expect("a function", |value| if let Value::Function(function) = value { Some(function) } else { None })
    }
}

/// Loads a script, and runs its top level and `start()`. The caller owns it. A linked engine finds it
/// by the path that it was built with.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_load(
    engine: Option<&CogEngine>,
    path: CogCString,
    out: Option<&mut MaybeUninit<Option<Box<CogScript>>>>,
) -> Option<Box<CogError>> {
    produce(out, || Ok(Box::new(CogScript(required(engine, "engine")?.0.load(path.read("path")?)?))))
}

/// As `cog_engine_load`, from `length` bytes of borrowed text that reports call `name`. It needs the JIT. The
/// caller owns the script.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cog_engine_load_source(
    engine: Option<&CogEngine>,
    name: CogCString,
    text: *const c_char,
    length: usize,
    out: Option<&mut MaybeUninit<Option<Box<CogScript>>>>,
) -> Option<Box<CogError>> {
    produce(out, || {
        // SAFETY: the header asks for `length` bytes at `text`, borrowed for the call.
        let text = unsafe { counted(text, length) }?;
        Ok(Box::new(CogScript(required(engine, "engine")?.0.load_source(name.read("name")?, text)?)))
    })
}

/// Stops a script: `on_destroy` runs, and its threads and timers end. The caller still owns the handle.
#[unsafe(no_mangle)]
pub extern "C" fn cog_script_unload(script: Option<&CogScript>) -> Option<Box<CogError>> {
    attempt(|| Ok(required(script, "script")?.0.unload()?))
}

/// Frees a handle that the caller owns. Unless it was unloaded, the script goes on running in its engine.
#[unsafe(no_mangle)]
pub extern "C" fn cog_script_free(script: Option<Box<CogScript>>) {
    quietly(|| drop(script));
}

/// A top-level variable by its full name: "score", "army.recruits". The caller owns the value. An unknown
/// name is refused.
#[unsafe(no_mangle)]
pub extern "C" fn cog_script_global(
    script: Option<&CogScript>,
    name: CogCString,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    produce(out, || {
        let name = name.read("name")?;
        required(script, "script")?
            .0
            .global(name)
            .ok_or_else(|| refused(format!("the script has no variable '{name}'")))
    })
}

/// Assigns a borrowed value to a top-level variable. A typed one checks it, and a constant is refused.
#[unsafe(no_mangle)]
pub extern "C" fn cog_script_set_global(
    script: Option<&CogScript>,
    name: CogCString,
    value: CogValue,
) -> Option<Box<CogError>> {
    attempt(|| Ok(required(script, "script")?.0.set_global(name.read("name")?, value.copy()?)?))
}

/// Finds a function by its full name: "update", "army.recruit", a class such as "Unit", or a method such as
/// "Unit::hit", whose first argument is the instance. The caller owns the value. An unknown name is refused.
#[unsafe(no_mangle)]
pub extern "C" fn cog_script_function(
    script: Option<&CogScript>,
    name: CogCString,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    produce(out, || {
        let name = name.read("name")?;
        let function = required(script, "script")?.0.function(name);
        function.map(Value::Function).ok_or_else(|| refused(format!("the script has no function '{name}'")))
    })
}

/// Calls a function to its end, with no budget. It and `count` arguments are borrowed, and the caller owns
/// the result. If the function waits, the result is null and it goes on in later steps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cog_script_invoke(
    script: Option<&CogScript>,
    function: CogValue,
    args: *const CogValue,
    count: usize,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    produce(out, || {
        // SAFETY: the header asks for `count` values at `args`.
        let args = unsafe { copy_all(args, count, "args") }?;
        // A callback may drop the function that is running.
        let function = function.function()?.clone();
        Ok(required(script, "script")?.0.invoke(&function, &args)?)
    })
}

/// As `cog_script_invoke`, on behalf of no script: for a function that a script handed over. The caller owns
/// the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cog_engine_invoke(
    engine: Option<&CogEngine>,
    function: CogValue,
    args: *const CogValue,
    count: usize,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    produce(out, || {
        // SAFETY: the header asks for `count` values at `args`.
        let args = unsafe { copy_all(args, count, "args") }?;
        // A callback may drop the function that is running.
        let function = function.function()?.clone();
        Ok(required(engine, "engine")?.0.world().invoke(&function, &args)?)
    })
}

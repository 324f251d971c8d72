//! Engines: making one, its declarations, its frames and its limits. In C, an engine has one world.

use crate::boundary::{attempt, produce, quietly, required, slice};
use crate::error::{CogError, refused};
use crate::text::CogCString;
use crate::value::CogValue;
use cog_runtime::{Engine, GscDialect, GscOptions, LinkedScripts, Value};
use std::mem::MaybeUninit;

/// What a game declares, with the heap, clock and scene that its scripts share. Engines run in parallel.
pub struct CogEngine(pub(crate) Engine);

/// The scripts in an object file that `cogc build --emit obj` wrote.
pub struct CogProgram;

/// Makes an engine that compiles scripts as they are loaded. The caller owns it. A library built
/// without the JIT refuses.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_new(out: Option<&mut MaybeUninit<Option<Box<CogEngine>>>>) -> Option<Box<CogError>> {
    #[cfg(feature = "jit")]
    let make = || Ok(crate::jit::engine());
    #[cfg(not(feature = "jit"))]
    let make = || Err(refused("this library was built without the JIT; use cog_engine_new_linked"));
    produce(out, || make().map(|engine| Box::new(CogEngine(engine))))
}

/// Makes an engine that finds its scripts in `&cog_program`, and never compiles. The caller owns it.
/// The program must stay loaded until the process ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cog_engine_new_linked(
    program: *const CogProgram,
    out: Option<&mut MaybeUninit<Option<Box<CogEngine>>>>,
) -> Option<Box<CogError>> {
    produce(out, || {
        required((!program.is_null()).then_some(()), "program")?;
        // SAFETY: the header asks for the address of `cog_program`, and that it stay loaded.
        Ok(Box::new(CogEngine(Engine::linked(unsafe { LinkedScripts::from_address(program.cast()) }))))
    })
}

/// Frees an engine that the caller owns. Its scripts, threads and values stay usable, and are freed separately.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_free(engine: Option<Box<CogEngine>>) {
    quietly(|| drop(engine));
}

/// Declares a constant, such as "GRAVITY" or "physics.GRAVITY". The value is borrowed: null, a bool, a
/// number, a string or a vector.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_constant(
    engine: Option<&CogEngine>,
    name: CogCString,
    value: CogValue,
) -> Option<Box<CogError>> {
    attempt(|| Ok(required(engine, "engine")?.0.constant(name.read("name")?, value.copy()?)?))
}

/// Declares something that needs no callback: "const GRAVITY = 9.8", "library game.audio" or "hook on_hit".
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_declare(engine: Option<&CogEngine>, declaration: CogCString) -> Option<Box<CogError>> {
    attempt(|| Ok(required(engine, "engine")?.0.declare(declaration.read("declaration")?)?))
}

/// Everything declared so far, as the text of a file for `cogc build --declarations`. The caller owns the string.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_declarations(
    engine: Option<&CogEngine>,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    produce(out, || Ok(Value::string(required(engine, "engine")?.0.declarations())))
}

/// Whether developer blocks are part of the scripts that are compiled from now on. They are not, to begin with.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_set_developer(engine: Option<&CogEngine>, developer: bool) {
    quietly(|| engine.map(|engine| engine.0.set_developer(developer)));
}

/// How `.gsc` files are compiled from now on. `game` is 1, 2 or 4, and the rest are as `--lenient`,
/// `--externs late` and `--root`. It starts as 2, with none of those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cog_engine_set_gsc_options(
    engine: Option<&CogEngine>,
    game: u32,
    lenient: bool,
    late_externs: bool,
    roots: *const CogCString,
    count: usize,
) -> Option<Box<CogError>> {
    attempt(|| {
        let mut options = GscOptions::default();
        options.dialect = match game {
            1 => GscDialect::Cod1,
            2 => GscDialect::Cod2,
            4 => GscDialect::Cod4,
            _ => return Err(refused(format!("'game' must be 1, 2 or 4, not {game}"))),
        };
        // SAFETY: the header asks that a pointer with a count point to that many items.
        for root in unsafe { slice(roots, count, "roots") }? {
            options.roots.push(root.read("roots")?.into());
        }
        (options.lenient, options.late_externs) = (lenient, late_externs);
        required(engine, "engine")?.0.set_gsc_options(options);
        Ok(())
    })
}

/// Runs the next frame, `dt` seconds after the last: timers, each `update(dt)`, and the threads that
/// wake. A script's error goes to the log. An interrupt, the memory limit or `quit` is returned.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_step(engine: Option<&CogEngine>, dt: f64) -> Option<Box<CogError>> {
    attempt(|| Ok(required(engine, "engine")?.0.world().step(dt)?))
}

/// Caps the heap. A script that needs more gets an error that it can catch, and is ended if it goes on.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_set_memory_limit(engine: Option<&CogEngine>, bytes: usize) {
    quietly(|| engine.map(|engine| engine.0.world().set_memory_limit(bytes)));
}

/// The size of the heap in bytes, with the garbage that has not been collected yet.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_memory_used(engine: Option<&CogEngine>) -> usize {
    quietly(|| engine.map_or(0, |engine| engine.0.world().memory_used()))
}

/// Makes the call, load or step that is under way give `COG_ERROR_INTERRUPTED` soon. The script cannot
/// catch it. It never waits, and does nothing if nothing is running.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_interrupt(engine: Option<&CogEngine>) {
    quietly(|| engine.map(|engine| engine.0.world().interrupter().interrupt()));
}

/// The code that a script last gave to `quit`, or -1.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_quit_status(engine: Option<&CogEngine>) -> i32 {
    quietly(|| engine?.0.world().quit_status()).map_or(-1, i32::from)
}

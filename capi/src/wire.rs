//! The wire and saves.

use crate::boundary::{attempt, produce, quietly, required, slice};
use crate::engine::CogEngine;
use crate::error::{CogError, refused};
use crate::script::CogScript;
use crate::text::CogCString;
use crate::value::CogValue;
use cog_runtime::Value;
use std::mem::MaybeUninit;

/// Bytes that the library made. Leave its fields as they are, and release it with `cog_bytes_drop`.
#[repr(C)]
pub struct CogBytes {
    data: *mut u8,
    length: usize,
}

/// A digest of a script's code. Compare two with `memcmp`.
#[derive(Default)]
#[repr(C)]
pub struct CogFingerprint {
    bytes: [u8; 32],
}

impl Default for CogBytes {
    fn default() -> CogBytes {
        CogBytes { data: std::ptr::null_mut(), length: 0 }
    }
}

impl From<Vec<u8>> for CogBytes {
    fn from(bytes: Vec<u8>) -> CogBytes {
        CogBytes { length: bytes.len(), data: Box::into_raw(bytes.into_boxed_slice()).cast() }
    }
}

/// Releases bytes that the caller owns, and leaves them empty. Empty ones are left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cog_bytes_drop(bytes: Option<&mut CogBytes>) {
    if let Some(CogBytes { data, length }) = bytes.map(std::mem::take).filter(|bytes| !bytes.data.is_null()) {
        // SAFETY: the header asks that the fields be those that `from` gave.
        quietly(|| drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(data, length)) }));
    }
}

/// A digest that is equal on two machines just when both have loaded the same code.
#[unsafe(no_mangle)]
pub extern "C" fn cog_script_fingerprint(
    script: Option<&CogScript>,
    out: Option<&mut MaybeUninit<CogFingerprint>>,
) -> Option<Box<CogError>> {
    produce(out, || Ok(CogFingerprint { bytes: required(script, "script")?.0.fingerprint().to_bytes() }))
}

/// A copy of a borrowed value and all that it holds, as bytes that the caller owns. What cannot cross is refused,
/// with the path to it.
#[unsafe(no_mangle)]
pub extern "C" fn cog_script_to_wire(
    script: Option<&CogScript>,
    value: CogValue,
    out: Option<&mut MaybeUninit<CogBytes>>,
) -> Option<Box<CogError>> {
    produce(out, || Ok(required(script, "script")?.0.to_wire(&value.copy()?)?))
}

/// The value that `cog_script_to_wire` gave `length` borrowed bytes for. The caller owns it. Bytes that are
/// damaged, or hold code from a script with another fingerprint, are refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cog_script_from_wire(
    script: Option<&CogScript>,
    bytes: *const u8,
    length: usize,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    // SAFETY: the header asks for `length` bytes at `bytes`, borrowed for the call.
    produce(out, || Ok(required(script, "script")?.0.from_wire(unsafe { slice(bytes, length, "bytes") }?)?))
}

/// Makes a script part of the engine's program and runs nothing, so that a save can be restored.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_compile(engine: Option<&CogEngine>, path: CogCString) -> Option<Box<CogError>> {
    attempt(|| Ok(required(engine, "engine")?.0.world().compile(path.read("path")?).map(drop)?))
}

/// All that is in the engine's world, as bytes that the caller owns.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_snapshot(
    engine: Option<&CogEngine>,
    out: Option<&mut MaybeUninit<CogBytes>>,
) -> Option<Box<CogError>> {
    produce(out, || Ok(required(engine, "engine")?.0.world().snapshot()?))
}

/// Replaces all that is in the engine's world with `length` borrowed bytes of a snapshot. Load or compile its scripts
/// first. The caller owns the report: a string with a line for each thing that an edit has cost the save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cog_engine_restore(
    engine: Option<&CogEngine>,
    bytes: *const u8,
    length: usize,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    produce(out, || {
        // SAFETY: the header asks for `length` bytes at `bytes`, borrowed for the call.
        let bytes = unsafe { slice(bytes, length, "bytes") }?;
        Ok(Value::string(required(engine, "engine")?.0.world().restore(bytes)?.to_string()))
    })
}

/// The script on the oldest live entity of this name, such as one that a restore has brought back. A loaded script's
/// entity is named as its file, without the extension. The caller owns the handle. An unknown name is refused.
#[unsafe(no_mangle)]
pub extern "C" fn cog_engine_find_script(
    engine: Option<&CogEngine>,
    name: CogCString,
    out: Option<&mut MaybeUninit<Option<Box<CogScript>>>>,
) -> Option<Box<CogError>> {
    produce(out, || {
        let (world, name) = (required(engine, "engine")?.0.world(), name.read("name")?);
        let found = world.entities().iter().filter(|entity| entity.name() == name).find_map(|own| world.script_of(own));
        Ok(Box::new(CogScript(found.ok_or_else(|| refused(format!("no entity '{name}' has a script")))?)))
    })
}

//! Arrays, maps and objects, which the host and scripts share.

use crate::boundary::{Outcome, attempt, produce};
use crate::error::{CogError, refused};
use crate::text::CogCString;
use crate::value::{CogValue, copy_all};
use cog_runtime::{Array, Map, Object, Value};
use std::mem::MaybeUninit;

impl CogValue {
    fn array(&self) -> Outcome<&Array> {
        self.expect("an array", |value| if let Value::Array(array) = value { Some(array) } else { None })
    }

    fn map(&self) -> Outcome<&Map> {
        self.expect("a map", |value| if let Value::Map(map) = value { Some(map) } else { None })
    }

    fn object(&self) -> Outcome<&Object> {
        self.expect("an object", |value| if let Value::Object(object) = value { Some(object) } else { None })
    }
}

/// Makes an array of `count` borrowed items. The caller owns it. It belongs to the first engine that it enters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cog_array_new(
    items: *const CogValue,
    count: usize,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    // SAFETY: the header asks for `count` values at `items`.
    produce(out, || unsafe { copy_all(items, count, "items") }.map(Value::array))
}

/// How many items a borrowed array has.
#[unsafe(no_mangle)]
pub extern "C" fn cog_array_length(array: CogValue, out: Option<&mut MaybeUninit<usize>>) -> Option<Box<CogError>> {
    produce(out, || Ok(array.array()?.len()))
}

/// The item at `index`, which the caller owns. An index past the end is refused.
#[unsafe(no_mangle)]
pub extern "C" fn cog_array_get(
    array: CogValue,
    index: usize,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    produce(out, || array.array()?.get(index).ok_or_else(|| refused(format!("index {index} is out of range"))))
}

/// Replaces the item at `index` with a borrowed value of any type.
#[unsafe(no_mangle)]
pub extern "C" fn cog_array_set(array: CogValue, index: usize, value: CogValue) -> Option<Box<CogError>> {
    attempt(|| Ok(array.array()?.set(index, value.copy()?)?))
}

/// Adds a borrowed value at the end.
#[unsafe(no_mangle)]
pub extern "C" fn cog_array_push(array: CogValue, value: CogValue) -> Option<Box<CogError>> {
    attempt(|| Ok(array.array()?.push(value.copy()?)?))
}

/// Removes the last item, which the caller then owns. An empty array is refused.
#[unsafe(no_mangle)]
pub extern "C" fn cog_array_pop(array: CogValue, out: Option<&mut MaybeUninit<CogValue>>) -> Option<Box<CogError>> {
    produce(out, || array.array()?.pop().ok_or_else(|| refused("the array is empty")))
}

/// Makes an empty map. The caller owns it. It belongs to the first engine that it enters.
#[unsafe(no_mangle)]
pub extern "C" fn cog_map_new(out: Option<&mut MaybeUninit<CogValue>>) -> Option<Box<CogError>> {
    produce(out, || Ok(Value::map::<Value>([])))
}

/// How many keys a borrowed map has.
#[unsafe(no_mangle)]
pub extern "C" fn cog_map_length(map: CogValue, out: Option<&mut MaybeUninit<usize>>) -> Option<Box<CogError>> {
    produce(out, || Ok(map.map()?.len()))
}

/// The value of a borrowed key, or null if the map does not have it. The caller owns it.
#[unsafe(no_mangle)]
pub extern "C" fn cog_map_get(
    map: CogValue,
    key: CogValue,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    produce(out, || Ok(map.map()?.get(key.copy()?).unwrap_or_default()))
}

/// Gives a key a value. Both are borrowed. Null and `nan` cannot be keys.
#[unsafe(no_mangle)]
pub extern "C" fn cog_map_set(map: CogValue, key: CogValue, value: CogValue) -> Option<Box<CogError>> {
    attempt(|| Ok(map.map()?.set(key.copy()?, value.copy()?)?))
}

/// Removes a borrowed key, if the map has it.
#[unsafe(no_mangle)]
pub extern "C" fn cog_map_remove(map: CogValue, key: CogValue) -> Option<Box<CogError>> {
    attempt(|| {
        map.map()?.remove(key.copy()?);
        Ok(())
    })
}

/// A new array of the keys, in insertion order. The caller owns it.
#[unsafe(no_mangle)]
pub extern "C" fn cog_map_keys(map: CogValue, out: Option<&mut MaybeUninit<CogValue>>) -> Option<Box<CogError>> {
    produce(out, || Ok(Value::array(map.map()?.entries().into_iter().map(|(key, _)| key))))
}

/// A field, or a method bound to the instance. The caller owns it. A name that it does not have is refused.
#[unsafe(no_mangle)]
pub extern "C" fn cog_object_get(
    object: CogValue,
    name: CogCString,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    produce(out, || {
        let (object, name) = (object.object()?, name.read("name")?);
        object.get(name).ok_or_else(|| refused(format!("{} has no field '{name}'", object.class_name())))
    })
}

/// Assigns a borrowed value to a field. A typed field checks it, and a constant is refused.
#[unsafe(no_mangle)]
pub extern "C" fn cog_object_set(object: CogValue, name: CogCString, value: CogValue) -> Option<Box<CogError>> {
    attempt(|| Ok(object.object()?.set(name.read("name")?, value.copy()?)?))
}

/// A new array of the names of the fields that are set, in the order of their declarations. The caller owns it.
#[unsafe(no_mangle)]
pub extern "C" fn cog_object_keys(object: CogValue, out: Option<&mut MaybeUninit<CogValue>>) -> Option<Box<CogError>> {
    produce(out, || Ok(Value::array(object.object()?.fields().into_iter().map(|(name, _)| name.into()))))
}

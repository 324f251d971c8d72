//! The tagged struct that C holds a value in.
//!
//! A handle points to a Rust `Value`: a boxed one if C owns it, or a callback's argument where it lies.

use crate::boundary::{Outcome, produce, quietly, slice};
use crate::error::{CogError, refused};
use crate::text::{CogText, counted};
use cog_runtime::Value;
use std::borrow::Cow;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

/// The type of a value. From `COG_TYPE_STRING` on, a value holds a handle. Later versions may add such types.
pub type CogType = u32;
pub const COG_TYPE_NULL: CogType = 0;
pub const COG_TYPE_BOOL: CogType = 1;
pub const COG_TYPE_INT: CogType = 2;
pub const COG_TYPE_FLOAT: CogType = 3;
pub const COG_TYPE_VEC2: CogType = 4;
pub const COG_TYPE_VEC3: CogType = 5;
pub const COG_TYPE_STRING: CogType = 6;
pub const COG_TYPE_ARRAY: CogType = 7;
pub const COG_TYPE_MAP: CogType = 8;
/// An instance of a class, an entity or a canvas.
pub const COG_TYPE_OBJECT: CogType = 9;
/// A function or a class.
pub const COG_TYPE_FUNCTION: CogType = 10;
/// Something that the host can only hold and hand back, such as a script's thread.
pub const COG_TYPE_OTHER: CogType = 11;

/// What a value holds. Its `type` says which member.
#[repr(C)]
#[derive(Clone, Copy)]
pub union CogPayload {
    boolean: bool,
    integer: i64,
    number: f64,
    /// x, y, and for `COG_TYPE_VEC3`, z.
    vector: [f32; 3],
    /// Private to the library.
    handle: *const c_void,
}

/// Anything that a script can hold. All zero is null. Copying the struct borrows it; `cog_value_clone` makes
/// another owner.
#[repr(C)]
pub struct CogValue {
    r#type: CogType,
    r#as: CogPayload,
}

impl Default for CogValue {
    fn default() -> CogValue {
        CogValue { r#type: COG_TYPE_NULL, r#as: CogPayload { integer: 0 } }
    }
}

impl From<Value> for CogValue {
    fn from(value: Value) -> CogValue {
        let mut owned = CogValue::lend(&value);
        if owned.has_handle() {
            owned.r#as.handle = Box::into_raw(Box::new(value)).cast();
        }
        owned
    }
}

impl CogValue {
    /// C may use the result for as long as `value` stays where it is.
    pub(crate) fn lend(value: &Value) -> CogValue {
        let handle = CogPayload { handle: std::ptr::from_ref(value).cast() };
        let (r#type, r#as) = match *value {
            Value::Null => return CogValue::default(),
            Value::Bool(boolean) => (COG_TYPE_BOOL, CogPayload { boolean }),
            Value::Integer(integer) => (COG_TYPE_INT, CogPayload { integer }),
            Value::Float(number) => (COG_TYPE_FLOAT, CogPayload { number }),
            Value::Vec2([x, y]) => (COG_TYPE_VEC2, CogPayload { vector: [x, y, 0.0] }),
            Value::Vec3(vector) => (COG_TYPE_VEC3, CogPayload { vector }),
            Value::String(_) => (COG_TYPE_STRING, handle),
            Value::Array(_) => (COG_TYPE_ARRAY, handle),
            Value::Map(_) => (COG_TYPE_MAP, handle),
            Value::Object(_) => (COG_TYPE_OBJECT, handle),
            Value::Function(_) => (COG_TYPE_FUNCTION, handle),
            _ => (COG_TYPE_OTHER, handle),
        };
        CogValue { r#type, r#as }
    }

    fn has_handle(&self) -> bool {
        (COG_TYPE_STRING..=COG_TYPE_OTHER).contains(&self.r#type)
    }

    fn handle(&self) -> Option<&Value> {
        // SAFETY: the type says that the member is `handle`. Only `lend` and `from` make handles,
        // and the header forbids using one after its drop or its callback.
        self.has_handle().then(|| unsafe { self.r#as.handle.cast::<Value>().as_ref() })?
    }

    pub(crate) fn read(&self) -> Outcome<Cow<'_, Value>> {
        // SAFETY: each arm reads only the member that the header assigns to its type.
        let plain = unsafe {
            match self.r#type {
                COG_TYPE_NULL => Value::Null,
                COG_TYPE_BOOL => Value::Bool(self.r#as.boolean),
                COG_TYPE_INT => Value::Integer(self.r#as.integer),
                COG_TYPE_FLOAT => Value::Float(self.r#as.number),
                COG_TYPE_VEC2 => Value::Vec2([self.r#as.vector[0], self.r#as.vector[1]]),
                COG_TYPE_VEC3 => Value::Vec3(self.r#as.vector),
                other => {
                    let invalid = || refused(format!("this is not a valid value: its type is {other}"));
                    return self.handle().map(Cow::Borrowed).ok_or_else(invalid);
                }
            }
        };
        Ok(Cow::Owned(plain))
    }

    pub(crate) fn copy(&self) -> Outcome<Value> {
        self.read().map(Cow::into_owned)
    }

    /// What is behind its handle, if `pick` accepts it.
    pub(crate) fn expect<T>(&self, wanted: &str, pick: impl FnOnce(&Value) -> Option<&T>) -> Outcome<&T> {
        match self.handle().and_then(pick) {
            Some(inner) => Ok(inner),
            None => Err(refused(format!("expected {wanted}, got {}", self.read()?.type_name()))),
        }
    }

    /// # Safety
    /// It is owned, not lent, and C does not use its handle again.
    pub(crate) unsafe fn take(self) -> Outcome<Value> {
        if self.handle().is_none() {
            return self.copy();
        }
        // SAFETY: it has a handle that is not null, and an owned one is the box that `from` made.
        Ok(*unsafe { Box::from_raw(self.r#as.handle.cast::<Value>().cast_mut()) })
    }
}

/// # Safety
/// `start` is null, or points to `count` values.
pub(crate) unsafe fn copy_all(start: *const CogValue, count: usize, name: &str) -> Outcome<Vec<Value>> {
    // SAFETY: the caller vouches for the values, and none of C's code runs while they are copied.
    unsafe { slice(start, count, name) }?.iter().map(CogValue::copy).collect()
}

/// `null`. It owns nothing.
#[unsafe(no_mangle)]
pub extern "C" fn cog_null() -> CogValue {
    CogValue::default()
}

/// A bool. It owns nothing.
#[unsafe(no_mangle)]
pub extern "C" fn cog_bool(boolean: bool) -> CogValue {
    Value::Bool(boolean).into()
}

/// An int. It owns nothing.
#[unsafe(no_mangle)]
pub extern "C" fn cog_int(integer: i64) -> CogValue {
    Value::Integer(integer).into()
}

/// A float. It owns nothing.
#[unsafe(no_mangle)]
pub extern "C" fn cog_float(number: f64) -> CogValue {
    Value::Float(number).into()
}

/// A Vec2. It owns nothing.
#[unsafe(no_mangle)]
pub extern "C" fn cog_vec2(x: f32, y: f32) -> CogValue {
    Value::Vec2([x, y]).into()
}

/// A Vec3. It owns nothing.
#[unsafe(no_mangle)]
pub extern "C" fn cog_vec3(x: f32, y: f32, z: f32) -> CogValue {
    Value::Vec3([x, y, z]).into()
}

/// Copies `length` bytes into a string, which the caller owns. Bytes that are not UTF-8 are refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cog_string_new(
    text: *const c_char,
    length: usize,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    // SAFETY: the header asks for `length` bytes at `text`.
    produce(out, || unsafe { counted(text, length) }.map(Value::string))
}

/// A string's text, borrowed until that value is dropped. It is empty for any other type.
#[unsafe(no_mangle)]
pub extern "C" fn cog_string_text(string: CogValue) -> CogText {
    string.handle().and_then(Value::as_str).unwrap_or_default().into()
}

/// The same value, owned by the caller. An array, a map or an object is shared, not copied.
#[unsafe(no_mangle)]
pub extern "C" fn cog_value_clone(value: CogValue) -> CogValue {
    value.copy().unwrap_or_default().into()
}

/// Lets go of a value that the caller owns, and sets it to null. It is harmless on a value without a handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cog_value_drop(value: Option<&mut CogValue>) {
    // SAFETY: the header asks that the value be owned, and C's copy of it is now null.
    quietly(|| drop(value.map(|value| unsafe { std::mem::take(value).take() })));
}

/// What `a == b` gives in a script. Both are borrowed.
#[unsafe(no_mangle)]
pub extern "C" fn cog_value_equal(a: CogValue, b: CogValue) -> bool {
    quietly(|| a.read().is_ok_and(|a| b.read().is_ok_and(|b| a == b)))
}

/// What `print` would show, as a string that the caller owns.
#[unsafe(no_mangle)]
pub extern "C" fn cog_value_to_string(
    value: CogValue,
    out: Option<&mut MaybeUninit<CogValue>>,
) -> Option<Box<CogError>> {
    produce(out, || Ok(Value::string(value.read()?.to_string())))
}

/// Words for a message: "an array", "a string". They last for good.
#[unsafe(no_mangle)]
pub extern "C" fn cog_value_type_name(value: CogValue) -> CogText {
    value.read().map_or("an invalid value", |value| value.type_name()).into()
}

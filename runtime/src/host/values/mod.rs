//! The values that a host holds. They are not the heap's: numbers and text are copies, and the rest are handles.

mod array;
mod convert;
mod display;
mod exchange;
#[cfg(feature = "glam")]
mod glam;
mod handle;
mod map;
mod object;
#[cfg(feature = "serde")]
mod serde;

pub use convert::Plain;
pub use exchange::discard;
pub use handle::Root;
pub use object::Target;
pub use public::*;

use crate::declarations::Literal;
use std::sync::Arc;

pub mod public {
    pub use super::Value;
    pub use super::array::{Array, ArrayGuard, ArrayWriteGuard};
    pub use super::convert::{Arguments, FromValue};
    pub use super::map::{Map, MapGuard, MapWriteGuard};
    pub use super::object::{Function, HostObject, Object, ScriptThread};
}

/// Anything that a script can hold.
///
/// Numbers, text and vectors are copied when they cross. The rest are shared: the host and the
/// script hold the same thing, and a handle keeps it alive. Values can go to any OS thread.
/// `==` is the script's, and printing one gives what `print` shows.
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum Value {
    /// `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// An `int`.
    Integer(i64),
    /// A `float`.
    Float(f64),
    /// A `string`.
    String(Arc<str>),
    /// A `Vec2`.
    Vec2([f32; 2]),
    /// A `Vec3`.
    Vec3([f32; 3]),
    /// An `array`.
    Array(Array),
    /// A `map`, as `{}` makes.
    Map(Map),
    /// An instance of a class, an entity or a canvas.
    Object(Object),
    /// A function or a class.
    Function(Function),
    /// What `thread` or `async` gave.
    Thread(ScriptThread),
    /// One of the host's own objects.
    Host(HostObject),
}

impl Value {
    /// A string.
    pub fn string(text: impl AsRef<str>) -> Value {
        Value::String(text.as_ref().into())
    }

    /// A new array. It belongs to no world until it first enters one, and to that world from then on.
    pub fn array(items: impl IntoIterator<Item = Value>) -> Value {
        Value::Array(Array::new(items))
    }

    /// A new map, which belongs to a world as an [`array`](Value::array) does. Entries whose key is null or `nan` are left out.
    pub fn map<K: Into<Value>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
        Value::Map(Map::new(entries))
    }

    /// A handle to an object of a declared [`HostType`](crate::HostType). It does not keep the object alive.
    pub fn host<T: Send + Sync + 'static>(object: &Arc<T>) -> Value {
        Value::Host(HostObject::new(object))
    }

    /// Words for a message: "an array", "a string".
    #[inline]
    pub fn type_name(&self) -> &'static str {
        match self {
            Value::Null => "null",
            Value::Bool(_) => "a bool",
            Value::Integer(_) => "an int",
            Value::Float(_) => "a float",
            Value::String(_) => "a string",
            Value::Vec2(_) => "a Vec2",
            Value::Vec3(_) => "a Vec3",
            Value::Array(_) => "an array",
            Value::Map(_) => "a map",
            Value::Object(_) => "an object",
            Value::Function(_) => "a function",
            Value::Thread(_) => "a thread",
            Value::Host(object) if object.is_stale() => "a stale host object",
            Value::Host(_) => "a host object",
        }
    }

    /// The value as a Rust type, if it is one: `value.to::<f64>()`.
    pub fn to<T: FromValue>(&self) -> Option<T> {
        T::from_value(self.clone())
    }

    /// The text, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }

    pub(super) fn to_literal(&self) -> Option<Literal> {
        Some(match self {
            Value::Null => Literal::Null,
            Value::Bool(truth) => Literal::Bool(*truth),
            Value::Integer(int) => Literal::Int(*int),
            Value::Float(float) => Literal::Float(*float),
            Value::String(text) => Literal::Text(text.to_string()),
            Value::Vec2(parts) => Literal::Vec2(*parts),
            Value::Vec3(parts) => Literal::Vec3(*parts),
            _ => return None,
        })
    }

    pub(super) fn from_literal(literal: Literal) -> Value {
        match literal {
            Literal::Null => Value::Null,
            Literal::Bool(truth) => truth.into(),
            Literal::Int(int) => int.into(),
            Literal::Float(float) => float.into(),
            Literal::Text(text) => text.into(),
            Literal::Vec2(parts) => parts.into(),
            Literal::Vec3(parts) => parts.into(),
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::String(a), Value::String(b)) => a == b,
            (Value::Array(a), Value::Array(b)) => a == b,
            (Value::Map(a), Value::Map(b)) => a == b,
            (Value::Object(a), Value::Object(b)) => a == b,
            (Value::Function(a), Value::Function(b)) => a == b,
            (Value::Thread(a), Value::Thread(b)) => a == b,
            (Value::Host(a), Value::Host(b)) => a == b,
            _ => self.to_plain().zip(other.to_plain()).is_some_and(|(a, b)| crate::ops::are_equal(a, b)),
        }
    }
}

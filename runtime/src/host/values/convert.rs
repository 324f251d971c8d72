//! Rust types to and from values. Going to a value is `Into<Value>`.

use super::{Array, Function, HostObject, Map, Object, ScriptThread, Value};
use crate::heap::View;
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

/// A Rust type that can be made from a script's value.
///
/// Numbers convert as in a typed variable: an int will do for a float, and a float with a whole
/// value for an int. A `Vec` or a `HashMap` is a copy; take an [`Array`] or a [`Map`] to share.
pub trait FromValue: Sized {
    /// Gives none if the value is not of this type.
    fn from_value(value: Value) -> Option<Self>;

    /// The type in a message's words, such as "a number".
    fn wanted() -> String;

    /// A short cut for what needs no handle, which gives none whenever `from_value` must decide.
    #[doc(hidden)]
    #[inline(always)]
    fn from_plain(_: Plain) -> Option<Self> {
        None
    }
}

/// A value in the heap's form. It passes in two registers, where moving a `Value` would cost more than the rest of a call.
#[derive(Clone, Copy)]
pub struct Plain(pub(in crate::host) crate::host::Raw);

impl Plain {
    #[inline(always)]
    fn convert<T: FromValue>(self) -> Option<T> {
        T::from_value(match self.0.view() {
            View::Bool(truth) => Value::Bool(truth),
            View::Vec2(parts) => Value::Vec2(parts),
            View::Vec3(parts) => Value::Vec3(parts),
            _ => return None,
        })
    }
}

macro_rules! conversions {
    ($($type:ty, $wanted:literal, $variant:ident;)*) => {
        $(impl From<$type> for Value {
            #[inline]
            fn from(inner: $type) -> Value {
                Value::$variant(inner)
            }
        }

        impl FromValue for $type {
            #[inline]
            fn from_value(value: Value) -> Option<$type> {
                if let Value::$variant(inner) = value { Some(inner) } else { None }
            }

            #[inline(always)]
            fn from_plain(plain: Plain) -> Option<$type> {
                plain.convert()
            }

            fn wanted() -> String {
                $wanted.to_owned()
            }
        })*
    };
}

conversions! {
    bool, "a bool", Bool;
    Arc<str>, "a string", String;
    [f32; 2], "a Vec2", Vec2;
    [f32; 3], "a Vec3", Vec3;
    Array, "an array", Array;
    Map, "a map", Map;
    Object, "an instance", Object;
    Function, "a function", Function;
    ScriptThread, "a thread", Thread;
    HostObject, "a host object", Host;
}

macro_rules! ints {
    ($($type:ty),*) => {
        $(impl From<$type> for Value {
            /// One too large for an int becomes the nearest float.
            #[inline]
            fn from(int: $type) -> Value {
                i64::try_from(int as i128).map_or_else(|_| Value::Float(int as f64), Value::Integer)
            }
        }

        impl FromValue for $type {
            #[inline]
            fn from_value(value: Value) -> Option<$type> {
                Self::from_plain(Plain(value.to_plain()?))
            }

            #[inline(always)]
            fn from_plain(plain: Plain) -> Option<$type> {
                i128::from(plain.0.as_whole()?).try_into().ok()
            }

            fn wanted() -> String {
                match (<$type>::MIN, <$type>::BITS) {
                    (0, 64) => "a whole number, 0 or more,".to_owned(),
                    (_, 64) => "a whole number".to_owned(),
                    _ => format!("a whole number from {} to {}", <$type>::MIN, <$type>::MAX),
                }
            }
        })*
    };
}

ints!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

macro_rules! from {
    ($($type:ty => |$name:ident| $value:expr,)*) => {
        $(impl From<$type> for Value {
            #[inline]
            fn from($name: $type) -> Value {
                $value
            }
        })*
    };
}

from! {
    () => |_nothing| Value::Null,
    f64 => |float| Value::Float(float),
    f32 => |float| Value::Float(float.into()),
    &str => |text| Value::string(text),
    String => |text| Value::string(text),
    &String => |text| Value::string(text),
    &Value => |value| value.clone(),
}

macro_rules! from_value {
    ($($type:ty, $wanted:literal => |$name:ident| $converted:expr, |$plain:ident| $short_cut:expr,)*) => {
        $(impl FromValue for $type {
            #[inline]
            fn from_value($name: Value) -> Option<$type> {
                $converted
            }

            fn wanted() -> String {
                $wanted.to_owned()
            }

            #[inline(always)]
            fn from_plain(Plain($plain): Plain) -> Option<$type> {
                $short_cut
            }
        })*
    };
}

from_value! {
    Value, "a value" => |value| Some(value), |_raw| None,
    (), "anything" => |_ignored| Some(()), |_raw| Some(()),
    f64, "a number" => |value| value.to_plain()?.as_number(), |raw| raw.as_number(),
    f32, "a number" => |value| value.to_plain()?.as_part(), |raw| raw.as_part(),
    String, "a string" => |value| value.as_str().map(str::to_owned), |raw| raw.as_text().map(|text| text.as_str().to_owned()),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline]
    fn from(option: Option<T>) -> Value {
        option.map(Into::into).unwrap_or_default()
    }
}

impl<T: FromValue> FromValue for Option<T> {
    #[inline]
    fn from_value(value: Value) -> Option<Option<T>> {
        if let Value::Null = value { Some(None) } else { T::from_value(value).map(Some) }
    }

    fn wanted() -> String {
        format!("{} or null", T::wanted())
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Value {
        Value::array(items.into_iter().map(Into::into))
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: Value) -> Option<Vec<T>> {
        Array::from_value(value)?.to_vec().into_iter().map(T::from_value).collect()
    }

    fn wanted() -> String {
        format!("an array in which each item is {}", T::wanted())
    }
}

/// A `HashMap` has no such conversion, because its order would differ from run to run.
impl<K: Into<Value>, V: Into<Value>> From<BTreeMap<K, V>> for Value {
    fn from(map: BTreeMap<K, V>) -> Value {
        Value::map(map.into_iter().map(|(key, value)| (key, value.into())))
    }
}

impl<K: FromValue + Eq + Hash, V: FromValue, S: BuildHasher + Default> FromValue for HashMap<K, V, S> {
    fn from_value(value: Value) -> Option<Self> {
        Map::from_value(value)?
            .entries()
            .into_iter()
            .map(|(key, value)| K::from_value(key).zip(V::from_value(value)))
            .collect()
    }

    fn wanted() -> String {
        format!("a map from {} to {}", K::wanted(), V::wanted())
    }
}

/// An object of a declared [`HostType`](crate::HostType).
impl<T: Send + Sync + 'static> FromValue for Arc<T> {
    fn from_value(value: Value) -> Option<Arc<T>> {
        HostObject::from_value(value)?.get()
    }

    fn wanted() -> String {
        let path = std::any::type_name::<T>().split('<').next().unwrap_or_default();
        format!("a live {}", path.rsplit("::").next().unwrap_or(path))
    }
}

/// The arguments of a [`TypedFunction`](crate::TypedFunction): a tuple of up to eight things that are `Into<Value>`.
pub trait Arguments: sealed::Tuple {
    #[doc(hidden)]
    const COUNT: usize;

    #[doc(hidden)]
    fn into_values(self) -> impl AsRef<[Value]>;
}

mod sealed {
    pub trait Tuple {}
}

macro_rules! tuples {
    ($($count:literal: ($($index:tt $type:ident),*);)*) => {
        $(impl<$($type),*> sealed::Tuple for ($($type,)*) {})*

        $(impl<$($type: Into<Value>),*> Arguments for ($($type,)*) {
            const COUNT: usize = $count;

            #[inline]
            fn into_values(self) -> impl AsRef<[Value]> {
                let values: [Value; $count] = [$(self.$index.into()),*];
                values
            }
        })*
    };
}

tuples! {
    0: ();
    1: (0 A);
    2: (0 A, 1 B);
    3: (0 A, 1 B, 2 C);
    4: (0 A, 1 B, 2 C, 3 D);
    5: (0 A, 1 B, 2 C, 3 D, 4 E);
    6: (0 A, 1 B, 2 C, 3 D, 4 E, 5 F);
    7: (0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G);
    8: (0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G, 7 H);
}

//! Values to and from the types that serde knows, laid out as `serde_json` would lay them out.
//!
//! Each of the four directions recurses, so each carries a [`Depth`]. A cycle is found as a value that is too deep.

mod deserialize;
mod deserializer;
mod serialize;
mod serializer;

use super::Value;
use crate::error::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::{self, Display, Formatter};

const DEEPEST: u8 = 128;

impl Value {
    /// Copies a Rust value into a new script value.
    ///
    /// Structs and maps become maps, sequences and tuples arrays, and `None` and `()` null. An enum's
    /// variant becomes its name, or with data, a map from its name to that data. An integer too large
    /// for an int becomes the nearest float. Nesting deeper than 128 is [`Refused`](crate::ErrorKind::Refused).
    ///
    /// ```
    /// # use cog_runtime::Value;
    /// assert_eq!(Value::from_serde(&(1, [true]))?.to_string(), "[1, [true]]");
    /// # Ok::<(), cog_runtime::Error>(())
    /// ```
    pub fn from_serde(value: &(impl Serialize + ?Sized)) -> Result<Value> {
        value.serialize(serializer::Serializer::default()).map_err(|Refusal(why)| Error::refused(why))
    }

    /// Copies a script value into a Rust type, the reverse of [`from_serde`](Value::from_serde).
    ///
    /// An instance reads as a map of its fields, and a vector as an array of floats. A float with a
    /// whole value will do for an integer. A value that does not fit `T`, contains itself, is nested
    /// deeper than 128, or is a function, a thread or a host object, is [`Refused`](crate::ErrorKind::Refused),
    /// unless it is in a field that `T` ignores.
    ///
    /// Each container is read in one step, but a script on another OS thread can run between two containers.
    pub fn to_serde<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(deserializer::Deserializer::new(self.clone())).map_err(|Refusal(why)| Error::refused(why))
    }
}

/// How many containers are around a value.
#[derive(Clone, Copy, Default)]
struct Depth(u8);

impl Depth {
    fn inside(self) -> Result<Depth, Refusal> {
        if self.0 == DEEPEST {
            return Err(Refusal(format!("the value contains itself, or is nested more than {DEEPEST} deep")));
        }
        Ok(Depth(self.0 + 1))
    }
}

/// Keeps serde's error traits off the public [`Error`].
#[derive(Debug)]
struct Refusal(String);

impl Refusal {
    fn not_data(value: &Value) -> Refusal {
        Refusal(format!("{} cannot be converted to data", value.type_name()))
    }
}

impl Display for Refusal {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

impl serde::ser::Error for Refusal {
    fn custom<T: Display>(message: T) -> Refusal {
        Refusal(message.to_string())
    }
}

impl serde::de::Error for Refusal {
    fn custom<T: Display>(message: T) -> Refusal {
        Refusal(message.to_string())
    }
}

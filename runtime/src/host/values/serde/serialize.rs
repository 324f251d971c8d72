//! Writes a value in any serde format.

use super::{Depth, Refusal, Value};
use serde::ser::{Error, Serialize, Serializer};

/// An instance is written as a map of its fields, and a vector as an array of floats. A function, a
/// thread, a host object, a cycle and nesting deeper than 128 are errors.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Nested(self.clone(), Depth::default()).serialize(out)
    }
}

struct Nested(Value, Depth);

impl Serialize for Nested {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let inside = || self.1.inside().map_err(S::Error::custom);
        match &self.0 {
            Value::Null => out.serialize_unit(),
            Value::Bool(truth) => out.serialize_bool(*truth),
            Value::Integer(int) => out.serialize_i64(*int),
            Value::Float(float) => out.serialize_f64(*float),
            Value::String(text) => out.serialize_str(text),
            Value::Vec2(parts) => out.collect_seq(parts),
            Value::Vec3(parts) => out.collect_seq(parts),
            Value::Array(array) => {
                let depth = inside()?;
                out.collect_seq(array.to_vec().into_iter().map(|item| Nested(item, depth)))
            }
            Value::Map(map) => {
                let (depth, entries) = (inside()?, map.entries().into_iter());
                out.collect_map(entries.map(|(key, value)| (Nested(key, depth), Nested(value, depth))))
            }
            Value::Object(object) => {
                let depth = inside()?;
                out.collect_map(object.fields().into_iter().map(|(name, value)| (name, Nested(value, depth))))
            }
            Value::Function(_) | Value::Thread(_) | Value::Host(_) => Err(S::Error::custom(Refusal::not_data(&self.0))),
        }
    }
}

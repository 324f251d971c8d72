//! Makes a Rust type from a value.

use super::{Depth, Refusal, Value};
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, IntoDeserializer, Visitor};

type Result<T> = std::result::Result<T, Refusal>;

pub(super) struct Deserializer {
    value: Value,
    depth: Depth,
    /// Options and newtypes since the last container. They use up none of the value, but can recurse.
    wrappers: Depth,
}

impl Deserializer {
    pub(super) fn new(value: Value) -> Deserializer {
        Deserializer::at(value, Depth::default())
    }

    fn at(value: Value, depth: Depth) -> Deserializer {
        Deserializer { value, depth, wrappers: Depth::default() }
    }

    fn unwrapping(self) -> Result<Deserializer> {
        Ok(Deserializer { wrappers: self.wrappers.inside()?, ..self })
    }

    fn entries<'de>(
        &self,
        entries: impl IntoIterator<Item = (impl Into<Value>, Value)>,
    ) -> Result<MapDeserializer<'de, impl Iterator<Item = (Deserializer, Deserializer)>, Refusal>> {
        let depth = self.depth.inside()?;
        let nested = move |value| Deserializer::at(value, depth);
        Ok(MapDeserializer::new(entries.into_iter().map(move |(key, value)| (nested(key.into()), nested(value)))))
    }

    fn visit_integer<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        // Not `as_whole`, because a `u64` too large for an int became a float on its way in.
        match self.value {
            Value::Float(float) if float.fract() == 0.0 && float.abs() < i128::MAX as f64 => {
                let whole = float as i128;
                match (i64::try_from(whole), u64::try_from(whole)) {
                    (Ok(int), _) => visitor.visit_i64(int),
                    (_, Ok(int)) => visitor.visit_u64(int),
                    _ => visitor.visit_i128(whole),
                }
            }
            _ => de::Deserializer::deserialize_any(self, visitor),
        }
    }
}

impl IntoDeserializer<'_, Refusal> for Deserializer {
    type Deserializer = Deserializer;

    fn into_deserializer(self) -> Deserializer {
        self
    }
}

macro_rules! integers {
    ($($method:ident)*) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.visit_integer(visitor)
        })*
    };
}

impl<'de> de::Deserializer<'de> for Deserializer {
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match &self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(truth) => visitor.visit_bool(*truth),
            Value::Integer(int) => visitor.visit_i64(*int),
            Value::Float(float) => visitor.visit_f64(*float),
            Value::String(text) => visitor.visit_str(text),
            Value::Vec2(parts) => SeqDeserializer::new(parts.iter().copied()).deserialize_any(visitor),
            Value::Vec3(parts) => SeqDeserializer::new(parts.iter().copied()).deserialize_any(visitor),
            Value::Array(array) => {
                let (depth, items) = (self.depth.inside()?, array.to_vec().into_iter());
                SeqDeserializer::new(items.map(|item| Deserializer::at(item, depth))).deserialize_any(visitor)
            }
            Value::Map(map) => self.entries(map.entries())?.deserialize_any(visitor),
            Value::Object(object) => self.entries(object.fields())?.deserialize_any(visitor),
            Value::Function(_) | Value::Thread(_) | Value::Host(_) => Err(Refusal::not_data(&self.value)),
        }
    }

    integers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if let Value::Null = self.value { visitor.visit_none() } else { visitor.visit_some(self.unwrapping()?) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self.unwrapping()?)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, name: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        let entries = match &self.value {
            Value::String(variant) => return visitor.visit_enum(variant.as_ref().into_deserializer()),
            Value::Map(map) => map.entries(),
            _ => Vec::new(),
        };
        if entries.len() != 1 {
            return Err(Refusal(format!("{name} needs a string or a map of one key, got {}", self.value.type_name())));
        }
        visitor.visit_enum(MapAccessDeserializer::new(self.entries(entries)?))
    }

    /// Not looking lets an instance have callbacks and back references in the fields that a struct leaves out.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier
    }
}

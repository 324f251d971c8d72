//! Reads a value from any serde format that describes itself.

use super::{Depth, Value};
use crate::Map;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use std::fmt::{self, Formatter};

/// Gives new arrays and maps, which belong to no world yet. Nesting deeper than 128 is an error.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Value, D::Error> {
        Reader(Depth::default()).deserialize(input)
    }
}

#[derive(Clone, Copy)]
struct Reader(Depth);

impl Reader {
    fn inside<E: Error>(self) -> Result<Reader, E> {
        self.0.inside().map(Reader).map_err(E::custom)
    }
}

impl<'de> DeserializeSeed<'de> for Reader {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        input.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E: Error>(self, scalar: $type) -> Result<Value, E> {
            Ok(scalar.into())
        })*
    };
}

impl<'de> Visitor<'de> for Reader {
    type Value = Value;

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("a value that a script can hold")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_i128<E: Error>(self, int: i128) -> Result<Value, E> {
        Ok(i64::try_from(int).map_or(Value::Float(int as f64), Value::Integer))
    }

    fn visit_u128<E: Error>(self, int: u128) -> Result<Value, E> {
        Ok(i64::try_from(int).map_or(Value::Float(int as f64), Value::Integer))
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Value, E> {
        Ok(bytes.to_vec().into())
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        self.inside()?.deserialize(input)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        self.inside()?.deserialize(input)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let (inside, mut items) = (self.inside()?, Vec::new());
        while let Some(item) = input.next_element_seed(inside)? {
            items.push(item);
        }
        Ok(Value::array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let (inside, map) = (self.inside()?, Map::new::<Value>([]));
        while let Some((key, value)) = input.next_entry_seed(inside, inside)? {
            map.set(key, value).map_err(A::Error::custom)?;
        }
        Ok(Value::Map(map))
    }
}

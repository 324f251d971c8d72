//! Makes a value from a Rust type.

use super::{Depth, Refusal, Value};
use crate::Map;
use serde::ser::{self, Serialize};

type Result<T = Value> = std::result::Result<T, Refusal>;

#[derive(Clone, Copy, Default)]
pub(super) struct Serializer {
    depth: Depth,
    /// Options and newtypes since the last container. They add no nesting to the value, but can recurse.
    wrappers: Depth,
}

impl Serializer {
    fn inside(self) -> Result<Serializer> {
        Ok(Serializer { depth: self.depth.inside()?, wrappers: Depth::default() })
    }

    fn unwrapping(self) -> Result<Serializer> {
        Ok(Serializer { wrappers: self.wrappers.inside()?, ..self })
    }
}

fn tagged(variant: Option<&str>, data: Value) -> Value {
    match variant {
        Some(name) => Value::map([(name, data)]),
        None => data,
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty,)*) => {
        $(fn $method(self, scalar: $type) -> Result {
            Ok(scalar.into())
        })*
    };
}

impl ser::Serializer for Serializer {
    type Ok = Value;
    type Error = Refusal;
    type SerializeSeq = Items;
    type SerializeTuple = Items;
    type SerializeTupleStruct = Items;
    type SerializeTupleVariant = Items;
    type SerializeMap = Entries;
    type SerializeStruct = Entries;
    type SerializeStructVariant = Entries;

    scalars! {
        serialize_bool: bool, serialize_str: &str, serialize_f32: f32, serialize_f64: f64,
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64,
    }

    fn serialize_i128(self, int: i128) -> Result {
        Ok(i64::try_from(int).map_or(Value::Float(int as f64), Value::Integer))
    }

    fn serialize_u128(self, int: u128) -> Result {
        Ok(i64::try_from(int).map_or(Value::Float(int as f64), Value::Integer))
    }

    fn serialize_char(self, character: char) -> Result {
        Ok(character.to_string().into())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Result {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self.unwrapping()?)
    }

    fn serialize_unit(self) -> Result {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &str) -> Result {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result {
        value.serialize(self.unwrapping()?)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, variant: &str, value: &T) -> Result {
        Ok(tagged(Some(variant), value.serialize(self.inside()?)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Items> {
        Ok(Items { inside: self.inside()?, variant: None, items: Vec::new() })
    }

    fn serialize_tuple(self, _: usize) -> Result<Items> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Items> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Items> {
        Ok(Items { variant: Some(variant), ..self.inside()?.serialize_seq(None)? })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Entries> {
        Ok(Entries { inside: self.inside()?, variant: None, map: Map::new::<Value>([]), key: Value::Null })
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Entries> {
        self.serialize_map(None)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Entries> {
        Ok(Entries { variant: Some(variant), ..self.inside()?.serialize_map(None)? })
    }
}

pub(super) struct Items {
    inside: Serializer,
    variant: Option<&'static str>,
    items: Vec<Value>,
}

macro_rules! sequences {
    ($($trait:ident::$method:ident,)*) => {
        $(impl ser::$trait for Items {
            type Ok = Value;
            type Error = Refusal;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
                item.serialize(self.inside).map(|item| self.items.push(item))
            }

            fn end(self) -> Result {
                Ok(tagged(self.variant, Value::array(self.items)))
            }
        })*
    };
}

sequences! {
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field,
}

pub(super) struct Entries {
    inside: Serializer,
    variant: Option<&'static str>,
    map: Map,
    /// The key whose value comes next.
    key: Value,
}

impl ser::SerializeMap for Entries {
    type Ok = Value;
    type Error = Refusal;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        key.serialize(self.inside).map(|key| self.key = key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.map.set(std::mem::take(&mut self.key), value.serialize(self.inside)?).map_err(ser::Error::custom)
    }

    fn end(self) -> Result {
        Ok(tagged(self.variant, Value::Map(self.map)))
    }
}

macro_rules! structs {
    ($($trait:ident),*) => {
        $(impl ser::$trait for Entries {
            type Ok = Value;
            type Error = Refusal;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
                ser::SerializeMap::serialize_entry(self, name, value)
            }

            fn end(self) -> Result {
                ser::SerializeMap::end(self)
            }
        })*
    };
}

structs!(SerializeStruct, SerializeStructVariant);

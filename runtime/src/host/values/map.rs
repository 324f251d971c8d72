//! Shared maps, and their guards.

use super::Value;
use super::handle::{Container, Contents, Hold};
use crate::error::{Error, Result};
use crate::heap;
use crate::host::{Core, Raw};
use indexmap::IndexMap;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

/// A map that the host and scripts share, in insertion order. Each method is one step, safe from any OS thread.
#[derive(Clone)]
pub struct Map(pub(super) Arc<Container<Entries>>);

/// Is equal to itself, and a float with a whole value is an int.
#[derive(Clone, PartialEq)]
pub struct Key(Value);
type Entries = IndexMap<Key, Value>;

impl Key {
    fn new(value: &Value) -> Option<Key> {
        let normal = value.to_plain().and_then(Raw::as_whole).map_or_else(|| value.clone(), Value::Integer);
        (!matches!(normal, Value::Null) && normal == *value).then_some(Key(normal))
    }
}

impl Eq for Key {}

impl Hash for Key {
    /// A container's identity changes form when it enters a world, so it cannot be hashed.
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match &self.0 {
            Value::String(text) => text.hash(hasher),
            Value::Integer(int) => int.hash(hasher),
            Value::Float(float) => float.to_bits().hash(hasher),
            Value::Vec2([x, y]) | Value::Vec3([x, y, _]) => [x, y].map(|part| (part + 0.0).to_bits()).hash(hasher),
            _ => {}
        }
    }
}

impl Contents for Entries {
    fn into_values(self) -> Vec<Value> {
        self.into_iter().flat_map(|(key, value)| [key.0, value]).collect()
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Map) -> bool {
        self.0.is_same(&other.0)
    }
}

fn map_in(root: Raw) -> heap::Object {
    root.as_map().expect("a map's root holds a map")
}

impl Map {
    /// See [`Value::map`].
    pub fn new<K: Into<Value>>(entries: impl IntoIterator<Item = (K, Value)>) -> Map {
        Map(Container::detached(
            entries.into_iter().filter_map(|(key, value)| Some((Key::new(&key.into())?, value))).collect(),
        ))
    }

    pub(in crate::host) fn of(core: &mut Core, map: heap::Object) -> Map {
        Map(Container::attached(core, map.into()))
    }

    /// How many keys it has.
    pub fn len(&self) -> usize {
        self.0.access(|core, map| core.map_count(map_in(map)), |entries| entries.len())
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The key's value.
    pub fn get(&self, key: impl Into<Value>) -> Option<Value> {
        let key = key.into();
        self.0.access(
            |core, map| {
                core.import_key(&key).and_then(|key| core.map_get(map_in(map), key)).map(|value| core.export(value))
            },
            |entries| entries.get(&Key::new(&key)?).cloned(),
        )
    }

    /// Gives a key a value of any type. Null and `nan` cannot be keys.
    pub fn set(&self, key: impl Into<Value>, value: impl Into<Value>) -> Result<()> {
        let (key, value) = (key.into(), value.into());
        let key = Key::new(&key).ok_or_else(|| Error::refused(format!("{key} cannot be a key of a map")))?;
        self.0.access(
            |core, map| {
                let (key, value) = core.with_room(|core| Ok((core.import(&key.0)?, core.import(&value)?)))?;
                Ok(core.map_set(map_in(map), key, value)?)
            },
            |entries| {
                entries.insert(key.clone(), value.clone());
                Ok(())
            },
        )
    }

    /// Removes a key, and gives the value that it had.
    pub fn remove(&self, key: impl Into<Value>) -> Option<Value> {
        let key = key.into();
        self.0.access(
            |core, map| {
                let key = core.import_key(&key)?;
                let value = core.map_get(map_in(map), key)?;
                core.map_remove(map_in(map), key);
                Some(core.export(value))
            },
            |entries| entries.shift_remove(&Key::new(&key)?),
        )
    }

    /// The keys and values as they are now.
    pub fn entries(&self) -> Vec<(Value, Value)> {
        self.0.access(
            |core, map| core.export_entries(map_in(map)),
            |entries| entries.iter().map(|(key, value)| (key.0.clone(), value.clone())).collect(),
        )
    }

    /// Locks the map's world, so that several reads are one step. No script of that world runs until the guard is dropped.
    pub fn read(&self) -> Result<MapGuard<'_>> {
        Ok(MapGuard { map: self, _hold: self.0.hold() })
    }

    /// As [`read`](Map::read), for writing too.
    pub fn write(&self) -> Result<MapWriteGuard<'_>> {
        self.read().map(MapWriteGuard)
    }
}

impl Core {
    pub(super) fn export_entries(&mut self, object: heap::Object) -> Vec<(Value, Value)> {
        let entries: Vec<(Raw, Raw)> = self.map_entries(object).collect();
        entries.into_iter().map(|(key, value)| (self.export(key), self.export(value))).collect()
    }
}

/// A map, locked for reading.
pub struct MapGuard<'map> {
    map: &'map Map,
    _hold: Hold<'map, Entries>,
}

/// A map, locked for writing. It has the methods of [`Map`].
pub struct MapWriteGuard<'map>(MapGuard<'map>);

impl MapWriteGuard<'_> {
    /// As [`Map::set`], giving the value that the key had.
    pub fn insert(&mut self, key: impl Into<Value>, value: impl Into<Value>) -> Result<Option<Value>> {
        let key = key.into();
        let before = self.get(key.clone());
        self.set(key, value).map(|()| before)
    }
}

impl MapGuard<'_> {
    /// As [`Map::len`].
    pub fn len(&self) -> usize {
        self.map.len()
    }

    /// As [`Map::is_empty`].
    pub fn is_empty(&self) -> bool {
        self.map.is_empty()
    }

    /// As [`Map::get`].
    pub fn get(&self, key: impl Into<Value>) -> Option<Value> {
        self.map.get(key)
    }

    /// As [`Map::entries`].
    pub fn entries(&self) -> Vec<(Value, Value)> {
        self.map.entries()
    }
}

impl Deref for MapWriteGuard<'_> {
    type Target = Map;

    fn deref(&self) -> &Map {
        self.0.map
    }
}

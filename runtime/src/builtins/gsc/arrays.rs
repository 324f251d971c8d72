//! Arrays as values, and whatever else has an index or a size. `builtins::strict` has the scheme.
//!
//! `game` is the map that the host and Cog know. It is changed in place, and is copied when it is used as a value.

use super::errors::gsc_row;
use super::operations::admitted;
use super::operators::Operand;
use crate::builtins::{Arguments, Builtin, Effect, INT_KEYS, Strict};
use crate::heap::{Array, Object, Value, View};
use crate::image::LayoutId;
use crate::tag::Tags;
use crate::world::{Outcome, World, fail};

pub(super) const ROWS: &[Builtin] = &[
    gsc_row!("size", "x", "", size).strict(Strict::Size),
    gsc_row!("element", "container, key", "", element).strict(Strict::Element),
    gsc_row!("element_or_undefined", "container, key", "", element).strict(Strict::ElementOrNull),
    gsc_row!("element_to_change", "array, key", "", element_to_change).strict(Strict::ElementToChange),
    gsc_row!("store", "array, key, value", "", store).strict(Strict::Store).effect(Effect::ChangesArray),
    gsc_row!("remove", "array, key", "", remove).strict(Strict::Remove).effect(Effect::ChangesArray),
    gsc_row!("share", "x", "", |_, arguments| {
        arguments.at(0).share();
        Ok(Value::NULL)
    })
    .strict(Strict::Share),
    gsc_row!("game_value", "", "A copy of `game`.", |world, _| Ok(world.keyed_copy(world.globals.game.into())?.into()))
        .strict(Strict::Likely(Tags::ANY)),
];

impl World {
    pub(super) fn is_keyed_array(&self, map: Object) -> bool {
        map.layout() == LayoutId::KEYED_ARRAY || map == self.globals.game
    }

    /// In the order they were added.
    pub(super) fn array_entries(&self, array: Value) -> Vec<(Value, Value)> {
        match array.view() {
            View::Array(array) => (0usize..).map(Value::from).zip(array.iter()).collect(),
            View::Map(map) => self.map_entries(map).collect(),
            _ => Vec::new(),
        }
    }

    fn keyed_copy(&mut self, array: Value) -> Outcome<Object> {
        let (copy, entries) = (self.heap.new_object(LayoutId::KEYED_ARRAY, &[])?, self.array_entries(array));
        let is_held_twice = array.is_shared() || array.as_map().is_some();
        self.heap.fuel.charge_for(entries.len() * 4);
        for (key, value) in entries {
            if is_held_twice {
                value.share();
            }
            self.map_set(copy, key, value)?;
        }
        Ok(copy)
    }

    fn array_key(&self, key: Value) -> Outcome {
        match admitted(key).view() {
            View::Int(int) if !INT_KEYS.contains(&int) => fail!("array index {int} out of range"),
            View::Int(_) | View::Text(_) => Ok(admitted(key)),
            _ => fail!("{} is not an array index", self.operand(key).type_name()),
        }
    }

    /// None if it is no array.
    fn look_up(&self, array: Value, key: Value) -> Option<Outcome<Option<Value>>> {
        match array.view() {
            View::Array(array) => Some(self.array_key(key).map(|key| array.item(key.as_int()? as usize))),
            View::Map(map) if self.is_keyed_array(map) => Some(self.array_key(key).map(|key| self.map_get(map, key))),
            _ => None,
        }
    }

    fn look_up_to_change(&self, array: Value, key: Value) -> Outcome<Option<Value>> {
        self.look_up(array, key).unwrap_or_else(|| match self.operand(array) {
            Operand::Undefined => self.array_key(key).map(|_| None),
            Operand::Text(_) => fail!("string characters cannot be individually changed"),
            Operand::Vector(_) => fail!("vector components cannot be individually changed"),
            other => fail!("{} is not an array", other.type_name()),
        })
    }

    /// An array of either kind that nothing else holds.
    pub(crate) fn own_array(&mut self, array: Value) -> Outcome {
        match array.as_array() {
            Some(list) => self.own_list(list).map(Value::from),
            None => self.own_keyed(array).map(Value::from),
        }
    }

    fn own_list(&mut self, list: Array) -> Outcome<Array> {
        Ok(if Value::from(list).is_shared() { self.heap.unshared(list)? } else { list })
    }

    fn own_keyed(&mut self, array: Value) -> Outcome<Object> {
        match array.as_map() {
            Some(map) if !array.is_shared() || map == self.globals.game => Ok(map),
            _ => self.keyed_copy(array),
        }
    }
}

fn size(world: &mut World, arguments: &Arguments) -> Outcome {
    match (arguments.at(0).view(), world.operand(arguments.at(0)).type_name()) {
        (View::Array(array), _) => Ok(array.len().into()),
        (View::Text(text), _) => Ok(text.len().into()),
        (View::Map(map), "array") => Ok(world.map_count(map).into()),
        (_, "struct" | "entity") => Ok(1i64.into()),
        (_, other) => fail!("size cannot be applied to {other}"),
    }
}

fn element(world: &mut World, arguments: &Arguments) -> Outcome {
    let (container, key) = (arguments.at(0), arguments.at(1));
    if let Some(found) = world.look_up(container, key) {
        return found.map(Value::from);
    }
    let position = |kind: &str, length: usize| match world.operand(key) {
        Operand::Int(int) if (int as usize) < length => Ok(int as usize),
        Operand::Int(int) => fail!("{kind} index {int} out of range"),
        other => fail!("{} is not a {kind} index", other.type_name()),
    };
    match admitted(container).view() {
        View::Vec3(parts) => Ok(parts[position("vector", 3)?].into()),
        View::Text(text) => {
            let position = position("string", text.len())?;
            world.get_index(container, position.into())
        }
        _ => fail!("{} is not an array, string, or vector", world.operand(container).type_name()),
    }
}

fn element_to_change(world: &mut World, arguments: &Arguments) -> Outcome {
    let element: Value = world.look_up_to_change(arguments.at(0), arguments.at(1))?.into();
    if arguments.at(0).is_shared() {
        element.share();
    }
    Ok(element)
}

fn store(world: &mut World, arguments: &Arguments) -> Outcome {
    let (array, key, value) = (arguments.at(0), admitted(arguments.at(1)), arguments.at(2));
    let is_there = world.look_up_to_change(array, key)?.is_some();
    match (array.view(), key.as_int()) {
        (View::Null, Some(0)) => Ok(world.heap.array_of([value])?.into()),
        (View::Array(list), Some(index)) if is_there || index as usize == list.len() => {
            let list = world.own_list(list)?;
            if is_there {
                list.set(&mut world.heap, index as usize, value)
            } else {
                list.push(&mut world.heap, value)
            }?;
            Ok(list.into())
        }
        _ => {
            let map = world.own_keyed(array)?;
            world.map_set(map, key, value).map(|()| map.into())
        }
    }
}

fn remove(world: &mut World, arguments: &Arguments) -> Outcome {
    let (array, key) = (arguments.at(0), admitted(arguments.at(1)));
    match (array.view(), world.look_up_to_change(array, key)?) {
        (View::Null, _) => fail!("undefined is not an array"),
        (_, None) => Ok(array),
        (View::Array(list), _) if key.as_int() == Some(list.len() as i64 - 1) => {
            let list = world.own_list(list)?;
            list.pop();
            Ok(list.into())
        }
        _ => {
            let map = world.own_keyed(array)?;
            world.map_remove(map, key);
            Ok(map.into())
        }
    }
}

//! The methods of maps.

use super::row::row;
use super::{Arguments, Builtin, Effect, Gives, Intrinsic, Owner};
use crate::heap::Value;
use crate::tag::{Tag, Tags};
use crate::world::{Outcome, World};

const MAP: Owner = Owner::Method(Tags::of(&[Tag::Map]));

pub(super) const ROWS: &[Builtin] = &[
    row(MAP, "keys", "", "A new array of the keys, in the order they were added.", |world, arguments| {
        list(world, arguments, |key, _| key)
    })
    .gives(Gives::Keys),
    row(MAP, "values", "", "A new array of the values, in the same order.", |world, arguments| {
        list(world, arguments, |_, value| value)
    })
    .gives(Gives::Values),
    row(MAP, "has", "key", "Whether the key is there.", |world, arguments| {
        Ok(world.map_get(arguments.object(world, 0)?, arguments.at(1)).is_some().into())
    })
    .gives_a(Tag::Bool)
    .inline(Intrinsic::MapHas),
    row(MAP, "get", "key, fallback?", "The key's value, or `fallback` if the key is not there.", |world, arguments| {
        Ok(world.map_get(arguments.object(world, 0)?, arguments.at(1)).unwrap_or(arguments.at(2)))
    })
    .gives(Gives::ValueOrLast)
    .inline(Intrinsic::MapGet),
    row(MAP, "count", "", "How many keys it has.", |world, arguments| {
        Ok(world.map_count(arguments.object(world, 0)?).into())
    })
    .gives_a(Tag::Int),
    row(MAP, "remove", "key", "Removes the key, and gives whether it was there.", |world, arguments| {
        Ok(world.map_remove(arguments.object(world, 0)?, arguments.at(1)).into())
    })
    .gives_a(Tag::Bool)
    .effect(Effect::ChangesMap),
    row(MAP, "clear", "", "Removes every key.", |world, arguments| {
        world.map_clear(arguments.object(world, 0)?);
        Ok(Value::NULL)
    })
    .effect(Effect::ChangesMap),
    row(MAP, "copy", "", "A new map of the same keys and values.", |world, arguments| {
        Ok(world.map_copy(arguments.object(world, 0)?)?.into())
    })
    .gives(Gives::First),
];

fn list(world: &mut World, arguments: &Arguments, pick: fn(Value, Value) -> Value) -> Outcome {
    let (map, list, mut cursor) = (arguments.object(world, 0)?, world.heap.new_array(), 0);
    while let Some((key, value, next)) = world.next_entry(map, cursor) {
        list.push(&mut world.heap, pick(key, value))?;
        cursor = next;
    }
    world.heap.fuel.charge_for(list.len());
    Ok(list.into())
}

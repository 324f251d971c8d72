//! The methods of arrays that call no function. The rest are in the compiler's prelude.

use super::row::row;
use super::{Arguments, Builtin, Effect, Gives, Intrinsic, Owner, Passes};
use crate::heap::{Array, Value};
use crate::ops::are_equal;
use crate::tag::{Tag, Tags};
use crate::watchdog::LONG_TEXT;
use crate::world::{Outcome, World, fail};

const ARRAY: Owner = Owner::Method(Tags::of(&[Tag::Array]));

pub(super) const ROWS: &[Builtin] = &[
    row(ARRAY, "push", "value", "Adds `value` at the end.", |world, arguments| {
        Ok(arguments.array(world, 0)?.push(&mut world.heap, arguments.at(1))?.into())
    })
    .effect(Effect::ChangesArray)
    .passes(Passes::Item)
    .inline(Intrinsic::Push),
    row(ARRAY, "pop", "", "Removes the last item and gives it. An error if there is none.", |world, arguments| {
        arguments.array(world, 0)?.pop().map_or_else(|| fail!("cannot pop from an empty array"), Ok)
    })
    .gives(Gives::Item)
    .effect(Effect::ChangesArray)
    .inline(Intrinsic::Pop),
    row(ARRAY, "last", "", "The last item. An error if there is none.", |world, arguments| {
        arguments.array(world, 0)?.iter().next_back().map_or_else(|| fail!("an empty array has no last item"), Ok)
    })
    .gives(Gives::Item)
    .inline(Intrinsic::Last),
    row(ARRAY, "insert", "index, value", "Puts `value` at `index`, which may be the length.", |world, arguments| {
        let array = arguments.array(world, 0)?;
        let position = world.position(array.into(), arguments.at(1), array.len() + 1)?;
        Ok(array.insert(&mut world.heap, position, arguments.at(2))?.into())
    })
    .effect(Effect::ChangesArray)
    .passes(Passes::Item),
    row(
        ARRAY,
        "remove",
        "value",
        "Removes the first equal item, and gives whether there was one.",
        |world, arguments| {
            let array = arguments.array(world, 0)?;
            Ok(search(world, arguments)?.and_then(|position| array.remove(&mut world.heap, position)).is_some().into())
        },
    )
    .gives_a(Tag::Bool)
    .effect(Effect::ChangesArray),
    row(ARRAY, "remove_at", "index", "Removes the item at `index` and gives it.", |world, arguments| {
        let array = arguments.array(world, 0)?;
        let position = world.position(array.into(), arguments.at(1), array.len())?;
        Ok(array.remove(&mut world.heap, position).into())
    })
    .gives(Gives::Item)
    .effect(Effect::ChangesArray),
    row(ARRAY, "clear", "", "Removes every item.", |world, arguments| {
        arguments.array(world, 0)?.truncate(0);
        Ok(Value::NULL)
    })
    .effect(Effect::ChangesArray)
    .inline(Intrinsic::Clear),
    row(ARRAY, "contains", "value", "Whether an item equals `value`.", |world, arguments| {
        Ok(search(world, arguments)?.is_some().into())
    })
    .gives_a(Tag::Bool),
    row(ARRAY, "index_of", "value", "Where the first equal item is, or -1.", |world, arguments| {
        Ok(search(world, arguments)?.map_or(-1, |position| position as i64).into())
    })
    .gives_a(Tag::Int),
    row(ARRAY, "copy", "", "A new array of the same items.", |world, arguments| {
        let array = arguments.array(world, 0)?;
        Ok(world.heap.array_slice(array, 0..array.len())?.into())
    })
    .gives(Gives::First),
    row(
        ARRAY,
        "slice",
        "start, end?",
        "The items from `start` up to `end`. Negative positions count from the end.",
        slice,
    )
    .gives(Gives::First),
    row(ARRAY, "join", "separator?", "The `str` of the items, with `separator` (or `\",\"`) between them.", join)
        .gives_a(Tag::Text),
    row(ARRAY, "reverse", "", "Turns the order around, in place, and gives the array.", |world, arguments| {
        arguments.array(world, 0)?.reverse(&mut world.heap);
        Ok(arguments.at(0))
    })
    .gives(Gives::First)
    .effect(Effect::ChangesArray),
];

fn search(world: &mut World, arguments: &Arguments) -> Outcome<Option<usize>> {
    let (array, wanted) = (arguments.array(world, 0)?, arguments.at(1));
    let bytes = wanted.text_bytes();
    let position = match wanted.tag() {
        Tag::Text if bytes > LONG_TEXT => search_watched(world, array, wanted, bytes)?,
        Tag::Int | Tag::Float | Tag::Vec2 | Tag::Vec3 | Tag::Text => {
            array.iter().position(|item| are_equal(item, wanted))
        }
        _ => array.iter().position(|item| Value::is_identical(item, wanted)),
    };
    let each = 1 + bytes / 16;
    world.heap.fuel.charge_for(position.map_or(array.len(), |position| position + 1).saturating_mul(each));
    Ok(position)
}

#[cold]
fn search_watched(world: &World, array: Array, wanted: Value, bytes: usize) -> Outcome<Option<usize>> {
    for (position, item) in array.iter().enumerate() {
        world.keep_watch(bytes)?;
        if are_equal(item, wanted) {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

fn slice(world: &mut World, arguments: &Arguments) -> Outcome {
    let array = arguments.array(world, 0)?;
    Ok(world.heap.array_slice(array, arguments.slice_bounds(world, array.len())?)?.into())
}

fn join(world: &mut World, arguments: &Arguments) -> Outcome {
    let array = arguments.array(world, 0)?;
    let separator = if arguments.given(1).is_some() { arguments.str(world, 1)? } else { "," };
    world.heap.fuel.charge_for(array.len());
    world.build_text(|world, out| {
        array.iter().enumerate().try_for_each(|(index, item)| {
            world.write_checked(out, if index == 0 { "" } else { separator })?;
            world.write_str(out, item)
        })
    })
}

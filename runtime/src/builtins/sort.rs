//! Sorts an array of numbers or strings, which needs no script to compare them.

use super::Arguments;
use crate::heap::{Array, Value};
use crate::operator::Comparison;
use crate::ops::order;
use crate::watchdog::LONG_TEXT;
use crate::world::{Outcome, World};

pub(super) fn sort_plain(world: &mut World, arguments: &Arguments) -> Outcome {
    let array = arguments.array(world, 0)?;
    world.heap.fuel.charge_for(array.len() * 16);
    if array.len() < 2 || array.sort_ints() {
        return Ok(array.into());
    }
    let mut doubtful = array.iter().skip(1).filter(|item| item.as_text().and(array.at(0).as_text()).is_none());
    doubtful.try_for_each(|item| world.compare(Comparison::Less, array.at(0), item).map(drop))?;
    // `nan` has no place in the order, so it goes last.
    let is_nan = |value: &Value| value.as_number().is_some_and(f64::is_nan);
    let mut items: Vec<Value> = array.iter().collect();
    if items.iter().any(|item| item.text_bytes() > LONG_TEXT) {
        items = sort_watched(world, items)?;
    } else {
        items.sort_by(|a, b| order(*a, *b).flatten().unwrap_or_else(|| is_nan(a).cmp(&is_nan(b))));
    }
    overwrite(world, array, items.into_iter())
}

/// A merge sort of strings that can be given up half way, which the standard library's cannot.
fn sort_watched(world: &mut World, mut items: Vec<Value>) -> Outcome<Vec<Value>> {
    if items.len() < 2 {
        return Ok(items);
    }
    let later = sort_watched(world, items.split_off(items.len() / 2))?;
    let earlier = sort_watched(world, items)?;
    let mut merged = Vec::with_capacity(earlier.len() + later.len());
    let (mut earlier, mut later) = (&earlier[..], &later[..]);
    while let ([a, ..], [b, ..]) = (earlier, later) {
        let bytes = a.text_bytes().min(b.text_bytes());
        world.heap.fuel.charge_for(bytes);
        world.keep_watch(bytes)?;
        let least = if world.compare(Comparison::Less, *b, *a)? { &mut later } else { &mut earlier };
        merged.extend(least.split_off_first());
    }
    merged.extend(earlier.iter().chain(later));
    Ok(merged)
}

pub(super) fn overwrite(world: &mut World, array: Array, mut items: impl ExactSizeIterator<Item = Value>) -> Outcome {
    world.heap.fuel.charge_for(items.len());
    array.truncate(items.len());
    for (index, item) in items.by_ref().take(array.len()).enumerate() {
        array.set(&mut world.heap, index, item)?;
    }
    items.try_for_each(|item| array.push(&mut world.heap, item))?;
    Ok(array.into())
}

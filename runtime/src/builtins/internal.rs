//! The built-ins that only lowered code and the prelude call.

use super::global::{range_bound, range_count};
use super::row::row;
use super::sort::{overwrite, sort_plain};
use super::vector::Vector;
use super::{Arguments, Builtin, BuiltinId, Effect, Gives, Intrinsic, Owner, Passes};
use crate::heap::{ThreadState, Value, View};
use crate::tag::Tag;
use crate::threads::Request;
use crate::world::{Outcome, World, fail};
use std::fmt::Write;

const INTERNAL: Owner = Owner::Internal;

pub(super) const ROWS: &[Builtin] = &[
    row(INTERNAL, "range_bound", "x", "A bound of a `range`, as an int.", |world, arguments| {
        Ok(range_bound(world, arguments.at(0))?.into())
    })
    .gives_a(Tag::Int)
    .inline(Intrinsic::RangeBound),
    row(
        INTERNAL,
        "range_count",
        "start, end, step",
        "How many turns a loop over a `range` takes.",
        |world, arguments| {
            let [start, end, step] = [0, 1, 2].map(|index| range_bound(world, arguments.at(index)));
            Ok(range_count(start?, end?, step?)?.into())
        },
    )
    .gives_a(Tag::Int)
    .inline(Intrinsic::RangeCount),
    row(INTERNAL, "with_part", "vector, part, number", "The vector with one part replaced.", with_part)
        .gives(Gives::First)
        .inline(Intrinsic::WithPart),
    row(
        INTERNAL,
        "end_finally",
        "pending",
        "Goes on with what a `finally` held up.",
        |world, arguments| match arguments.at(0).as_array() {
            None if !world.threads.is_interrupted => Ok(Value::NULL),
            record => world.request(Request::Rethrow(record)),
        },
    )
    .effect(Effect::MayUnwind),
    row(INTERNAL, "release_endon", "guard", "Cancels the `endon`s of a function that returns.", |world, arguments| {
        Ok(arguments.at(0).as_array().map(|guard| world.release_guard(guard)).into())
    })
    .effect(Effect::Outside),
    row(INTERNAL, "async", "function", "A thread that has not started.", |world, arguments| {
        let thread = world.heap.new_thread(ThreadState::Unstarted, None);
        thread.set_result(&mut world.heap, arguments.at(0));
        Ok(thread.into())
    })
    .gives_a(Tag::Thread)
    .passes(Passes::Callback),
    row(INTERNAL, "start", "thread", "Starts a thread, and gives it.", super::threads::start)
        .gives_a(Tag::Thread)
        .effect(Effect::MayUnwind),
    row(INTERNAL, "await", "thread", "Waits for a thread to end.", |world, arguments| match arguments.at(0).view() {
        View::Thread(thread) if thread.state() == ThreadState::Finished => Ok(thread.result()),
        View::Thread(thread) => world.request(Request::Await(thread)),
        _ => fail!(
            "await needs a thread, got {}; to run a call as one, write 'await async f()'",
            world.describe(arguments.at(0))
        ),
    })
    .gives(Gives::ThreadResult)
    .effect(Effect::MayUnwind),
    row(
        INTERNAL,
        "spread",
        "builtin, arguments",
        "Calls a built-in with the items of an array.",
        |world, arguments| {
            let values: Vec<Value> = arguments.array(world, 1)?.iter().collect();
            BuiltinId::new(arguments.count(world, 0)?).run(world, &values)
        },
    )
    .gives(Gives::Anything)
    .effect(Effect::MayUnwind),
    row(INTERNAL, "concat", "parts...", "The parts of an interpolated string, joined.", |world, arguments| {
        world.join_texts(arguments.values)
    })
    .gives_a(Tag::Text),
    row(
        INTERNAL,
        "format",
        "value, width, decimals, zeros",
        "A part with a format. -1 decimals means as many as `str` gives.",
        format,
    )
    .gives_a(Tag::Text),
    row(INTERNAL, "sort_plain", "array", "Sorts numbers or strings, and gives the array.", sort_plain)
        .gives(Gives::First)
        .effect(Effect::ChangesArray),
    row(
        INTERNAL,
        "overwrite",
        "array, items",
        "Gives the first array the items of the second, and gives it.",
        |world, arguments| {
            let items = arguments.array(world, 1)?.iter();
            overwrite(world, arguments.array(world, 0)?, items)
        },
    )
    .gives(Gives::First)
    .effect(Effect::ChangesArray),
];

fn with_part(world: &mut World, arguments: &Arguments) -> Outcome {
    let (mut vector, part) = (arguments.read(world, 0, "a vector", Vector::of)?, arguments.count(world, 1)?);
    match arguments.at(2).as_part() {
        _ if part >= vector.count => return fail!("Vec2 has no field 'z'"),
        Some(number) => vector.parts[part] = number,
        None => return fail!("a part of a vector must be a number, got {}", world.describe(arguments.at(2))),
    }
    Ok(vector.into())
}

fn format(world: &mut World, arguments: &Arguments) -> Outcome {
    let (value, width) = (arguments.at(0), arguments.count(world, 1)?);
    let decimals = usize::try_from(arguments.whole(world, 2)?).ok();
    world.build_text(|world, out| {
        let _ = match (value.view(), decimals) {
            (View::Int(int), Some(decimals @ 1..)) => write!(out, "{int}.{:0<decimals$}", ""),
            // Adding zero turns a negative zero into the other one.
            (View::Float(float), Some(decimals)) if float.is_finite() => write!(out, "{:.decimals$}", float + 0.0),
            (View::Int(_) | View::Float(_), _) | (_, None) => Ok(world.write_str(out, value)?),
            (_, Some(_)) => return fail!("a format with decimals needs a number, got {}", world.describe(value)),
        };
        let missing = width.saturating_sub(out.chars().count());
        match value.as_number() {
            Some(number) if number.is_finite() && arguments.at(3).is_truthy() => {
                out.insert_str(usize::from(out.starts_with('-')), &"0".repeat(missing));
            }
            Some(_) => out.insert_str(0, &" ".repeat(missing)),
            None => out.push_str(&" ".repeat(missing)),
        }
        Ok(())
    })
}

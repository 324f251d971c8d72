//! The rows for threads, waits and events. They check their arguments, and `threads::gsc` does the rest.

use super::GscDialect;
use super::errors::{failure, gsc_row};
use super::operations::admitted;
use super::operators::Operand;
use crate::builtins::{Arguments, Builtin, Effect, Strict};
use crate::heap::{Object, Text, Thread, Value};
use crate::threads::{GSC_FRAMES_PER_SECOND, Request};
use crate::world::{Outcome, World, fail};

const MOST_FRAMES: f32 = 16_777_214.0;

pub(super) const ROWS: &[Builtin] = &[
    gsc_row!("thread", "pointer, self, arguments...", "", |world, arguments| {
        ask(world, World::gsc_start, arguments.values)
    })
    .strict(Strict::Spawn)
    .effect(Effect::Unwinds),
    gsc_row!("wait", "seconds", "", |world, arguments| {
        let frames = frames_of(&world.operand(arguments.at(0)), world.threads.gsc.dialect)?;
        world.request(Request::Custom(World::gsc_wait, frames.into()))
    })
    .effect(Effect::Unwinds),
    gsc_row!("waittillframeend", "", "", |world, _| world.request(Request::AwaitFrameEnd)).effect(Effect::Unwinds),
    // The array holds the values to match, and afterwards the values that were sent.
    gsc_row!("waittill", "object, event, array", "", |world, arguments| {
        event(world, arguments.values)?;
        ask(world, World::gsc_wait_till, arguments.values)
    })
    .strict(Strict::Receive)
    .effect(Effect::Unwinds),
    gsc_row!("notify", "object, event, values...", "", |world, arguments| notify(world, arguments.values))
        .strict(Strict::Send)
        .effect(Effect::MayUnwind),
    gsc_row!("notify_for_host", "arguments", "", notify_for_host).effect(Effect::MayUnwind),
    gsc_row!("endon", "object, event", "", |world, arguments| match event(world, arguments.values)? {
        _ if world.threads.gsc.dialect == GscDialect::Cod1 => ask(world, World::gsc_end_thread_on, arguments.values),
        (object, event) => world.request(Request::EndOn(object, event)),
    })
    .effect(Effect::Unwinds),
];

/// The driver calls `answer` with an array of the values.
fn ask(world: &mut World, answer: fn(&mut World, Thread, Value) -> Outcome<()>, values: &[Value]) -> Outcome {
    let values = world.heap.array_of(values.iter().map(Value::word_by_word))?;
    world.request(Request::Custom(answer, values.into()))
}

fn event(world: &World, values: &[Value]) -> Outcome<(Object, Text)> {
    let [object, name] = [0, 1].map(|index| values.get(index).copied().unwrap_or(Value::NULL));
    match (world.gsc_object(object)?, name.as_text()) {
        (object, Some(name)) => Ok((object, name)),
        _ => fail!("the name of an event must be a string, not {}", world.operand(name).type_name()),
    }
}

fn notify(world: &mut World, values: &[Value]) -> Outcome {
    let (object, event) = event(world, values)?;
    if world.waiting_list(object, event).is_some() { ask(world, World::gsc_notify, values) } else { Ok(Value::NULL) }
}

fn notify_for_host(world: &mut World, arguments: &Arguments) -> Outcome {
    let values: Vec<Value> = arguments.array(world, 0)?.iter().map(admitted).collect();
    notify(world, &values)
}

fn frames_of(time: &Operand, dialect: GscDialect) -> Outcome<i64> {
    let (seconds, rate) = (time.to_float(dialect).map_err(failure)?, GSC_FRAMES_PER_SECOND as f32);
    let frames = match dialect {
        // It counts milliseconds, and wakes in the first frame that is late enough.
        GscDialect::Cod1 => ((seconds * 1000.0 + 0.5).floor() * rate / 1000.0).ceil(),
        _ => (seconds * rate + 0.5).floor(),
    };
    match frames {
        _ if seconds < 0.0 => fail!("negative wait is not allowed"),
        ..=MOST_FRAMES => Ok((frames as i64).max((seconds != 0.0).into())),
        _ => fail!("wait is too long"),
    }
}

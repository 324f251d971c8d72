//! Waiting, events, timers and the methods of threads. They check their arguments, and the driver does the rest.

use super::row::row;
use super::{Arguments, Builtin, Effect, Gives, Owner, Passes};
use crate::heap::{Object, ThreadState, Value};
use crate::image::LayoutId;
use crate::tag::{Tag, Tags};
use crate::threads::Request;
use crate::world::{Outcome, World};

const ENTITY: Owner = Owner::Native(LayoutId::ENTITY);
const EVENTS: Owner = Owner::Method(Tags::WITH_LAYOUT);
const THREAD: Owner = Owner::Method(Tags::of(&[Tag::Thread]));

const fn timer(
    owner: Owner,
    name: &'static str,
    doc: &'static str,
    run: fn(&mut World, &Arguments) -> Outcome,
) -> Builtin {
    row(owner, name, "seconds, function", doc, run)
        .gives_a(Tag::Thread)
        .effect(Effect::Unwinds)
        .passes(Passes::Callback)
}

pub(super) const ROWS: &[Builtin] = &[
    row(
        Owner::Global,
        "wait",
        "seconds",
        "Goes on in the first later frame that is at least this much later.",
        |world, arguments| {
            let seconds = seconds(world, arguments, 0)?;
            world.request(Request::Sleep(seconds))
        },
    )
    .effect(Effect::Unwinds),
    row(Owner::Global, "waittillframeend", "", "Goes on at the end of this frame.", |world, _| {
        world.request(Request::AwaitFrameEnd)
    })
    .effect(Effect::Unwinds),
    timer(Owner::Global, "after", "Calls `function` later. Gives a thread whose `stop()` cancels that.", after),
    timer(Owner::Global, "every", "Calls `function` again and again. Gives a thread whose `stop()` ends that.", every),
    timer(ENTITY, "after", "As `after`, but the timer stops with this entity.", after),
    timer(ENTITY, "every", "As `every`, but the timer stops with this entity.", every),
    row(EVENTS, "waittill", "event", "Waits for the event, and gives the value sent with it.", |world, arguments| {
        let request = Request::WaitTill(living(world, arguments)?, arguments.text(world, 1)?);
        world.request(request)
    })
    .gives(Gives::EventValue)
    .effect(Effect::Unwinds),
    row(EVENTS, "notify", "event, value?", "Runs those now waiting for the event.", |world, arguments| {
        match world.waiting_list(living(world, arguments)?, arguments.text(world, 1)?) {
            Some(list) => world.request(Request::Notify(list, arguments.at(2))),
            None => Ok(Value::NULL),
        }
    })
    .effect(Effect::MayUnwind)
    .passes(Passes::EventValue),
    row(
        EVENTS,
        "endon",
        "event",
        "Until the calling function returns, the event makes it return null.",
        |world, arguments| {
            let request = Request::EndOn(living(world, arguments)?, arguments.text(world, 1)?);
            world.request(request)
        },
    )
    .effect(Effect::Unwinds),
    row(THREAD, "start", "", "Starts the thread unless it has started, and gives it.", start)
        .gives_a(Tag::Thread)
        .effect(Effect::MayUnwind),
    row(THREAD, "stop", "", "Ends the thread where it stands, running its `finally` blocks.", |world, arguments| {
        let thread = arguments.thread(world, 0)?;
        if world.is_done(thread) { Ok(Value::NULL) } else { world.request(Request::Stop(thread)) }
    })
    .effect(Effect::MayUnwind),
];

/// The receiver, unless it is an entity that was destroyed.
#[inline]
pub(super) fn living(world: &World, arguments: &Arguments) -> Outcome<Object> {
    let object = arguments.object(world, 0)?;
    let is_destroyed = object.layout() == LayoutId::ENTITY && !world.is_alive(object);
    if is_destroyed { world.destroyed(object, arguments.row.name) } else { Ok(object) }
}

/// A time in the past counts as none.
#[inline]
pub(super) fn seconds(world: &World, arguments: &Arguments, index: usize) -> Outcome<f64> {
    let seconds =
        arguments.read(world, index, "a number", |value| value.as_number().filter(|number| !number.is_nan()))?;
    Ok(if seconds > 0.0 { seconds } else { 0.0 })
}

fn after(world: &mut World, arguments: &Arguments) -> Outcome {
    set_timer(world, arguments, false)
}

fn every(world: &mut World, arguments: &Arguments) -> Outcome {
    set_timer(world, arguments, true)
}

fn set_timer(world: &mut World, arguments: &Arguments, repeats: bool) -> Outcome {
    let owner = arguments.row.is_method().then(|| living(world, arguments)).transpose()?;
    let first = usize::from(owner.is_some());
    let seconds = seconds(world, arguments, first)?;
    let (callee, _) = arguments.read(world, first + 1, "a function", Value::as_callable)?;
    world.image.function(callee).signature.check_count(0)?;
    world.request(Request::Timer { seconds, function: arguments.at(first + 1), repeats, owner })
}

pub(super) fn start(world: &mut World, arguments: &Arguments) -> Outcome {
    let thread = arguments.thread(world, 0)?;
    if thread.state() == ThreadState::Unstarted { world.request(Request::Start(thread)) } else { Ok(thread.into()) }
}

//! `listen` and `xlisten`. An event is its name, and a host declares one as a constant that holds that.

use super::libraries::{EVENTS, Hosts};
use super::row::row;
use super::{Arguments, Builtin, Effect, Owner};
use crate::declarations::Declarations;
use crate::guess::did_you_mean;
use crate::heap::Value;
use crate::host::LogLevel;
use crate::threads::Request;
use crate::world::{Outcome, World, fail};

pub(super) const ROWS: &[Builtin] = &[
    row(
        Owner::Global,
        "listen",
        "event, function",
        "Calls `function` at each such event that the host sends to this entity.",
        |world, arguments| listen(world, arguments, true),
    )
    .effect(Effect::Unwinds),
    row(Owner::Global, "xlisten", "event, function", "Undoes a `listen`, if there was one.", |world, arguments| {
        listen(world, arguments, false)
    })
    .effect(Effect::Unwinds),
];

/// The host's events, then the standard ones.
pub fn known_events(host: &Declarations) -> impl Iterator<Item = &str> + Clone {
    host.events().chain(EVENTS.split(' '))
}

fn listen(world: &mut World, arguments: &Arguments, is_on: bool) -> Outcome {
    arguments.read(world, 0, "an event, such as mouse.click,", Value::as_text)?;
    arguments.read(world, 1, "a function", Value::as_callable)?;
    subscribe(world, arguments, is_on)
}

pub(super) fn subscribe(world: &mut World, arguments: &Arguments, is_on: bool) -> Outcome {
    let (event, host) = (arguments.str(world, 0)?, &world.image.tables.host);
    if !known_events(host).any(|known| known == event) {
        return fail!(
            "{} is not a known event{}",
            world.quoted(arguments.at(0)),
            did_you_mean(event, known_events(host))
        );
    }
    // Subscribing is harmless, and the script may well do its work without the event.
    if is_on && !host.events().any(|known| known == event) && !world.host.missed_events.iter().any(|told| told == event)
    {
        world.host.missed_events.push(event.to_owned());
        let warning = format!("{event} never happens in this host: {}", Hosts::Player.advice());
        world.console.write_line(LogLevel::Warning, &warning);
    }
    world.request(Request::Listen { event: arguments.at(0), listener: arguments.at(1), is_on })
}

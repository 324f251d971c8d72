//! `parallel`. It is a group of its own, so that only the executables which call it carry its workers.

use super::row::row;
use super::threads::seconds;
use super::{Arguments, Builtin, Effect, Owner};
use crate::heap::ThreadState;
use crate::tag::Tag;
use crate::threads::Request;
use crate::world::{Outcome, World, fail};

pub(super) const ROWS: &[Builtin] = &[row(
    Owner::Global,
    "parallel",
    "call, seconds?",
    "Starts an `async` call on another core, on copies of what it uses. Gives its thread, which ends when `wait(seconds)` would.",
    parallel,
)
.gives_a(Tag::Thread)
.effect(Effect::Unwinds)];

fn parallel(world: &mut World, arguments: &Arguments) -> Outcome {
    let Some(call) = arguments.at(0).as_thread().filter(|call| call.state() == ThreadState::Unstarted) else {
        let got = world.describe(arguments.at(0));
        return fail!("parallel needs a call that has not started, as in parallel(async f(x)); got {got}");
    };
    let seconds = if arguments.at(1).is_null() { 0.0 } else { seconds(world, arguments, 1)? };
    world.request(Request::Parallel(call, seconds))
}

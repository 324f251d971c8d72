//! How a row is declared, how it reads its arguments, and what its error does.
//!
//! A lenient world warns, and goes on with a stand-in for the result. Only the driver knows where
//! a thread stands, so the row unwinds to have the warning given, and is then done over.

use super::operators::{DIVIDE_BY_ZERO, Operand};
use crate::builtins::{Arguments, Builtin, Effect, Gives, Intrinsic, Strict};
use crate::heap::{Thread, Value};
use crate::tag::{Tag, Tags};
use crate::threads::{Request, Task};
use crate::world::{Outcome, Unwind, World, fail};
use std::borrow::Cow;

/// After this many errors a lenient world stops warning, which is much quicker.
const MOST_EXCUSES: u32 = 10_000;

/// As `builtins::row`, without an owner.
macro_rules! gsc_row {
    ($name:expr, $parameters:expr, $doc:expr, $run:expr $(,)?) => {
        $crate::builtins::row::row($crate::builtins::Owner::Internal, $name, $parameters, $doc, |world, arguments| {
            let run: fn(&mut $crate::world::World, &$crate::builtins::Arguments) -> $crate::world::Outcome = $run;
            run(world, arguments).or_else(|unwind| $crate::builtins::gsc::errors::excuse(world, arguments, unwind))
        })
    };
}
pub(super) use gsc_row;

impl Builtin {
    /// It promises nothing about its result, which in a lenient world may be a stand-in.
    pub(super) const fn strict(self, strict: Strict) -> Builtin {
        self.gives(Gives::Anything).inline(Intrinsic::Strict(strict))
    }

    pub(super) const fn likely(self, tag: Tag) -> Builtin {
        self.strict(Strict::Likely(Tags::of(&[tag])))
    }
}

#[cold]
#[inline(never)]
pub(super) fn excuse(world: &mut World, arguments: &Arguments, unwind: Unwind) -> Outcome {
    let (Unwind::Error(message), true) = (&unwind, world.threads.gsc.is_lenient) else { return Err(unwind) };
    let can_be_resumed = matches!(arguments.row.effect, Effect::MayUnwind | Effect::Unwinds);
    if can_be_resumed || !std::mem::take(&mut world.threads.gsc.is_excused) && world.threads.gsc.excuses < MOST_EXCUSES
    {
        let message = world.heap.new_text(message)?.into();
        return world.request(Request::Custom(if can_be_resumed { warn_and_go_on } else { warn_and_do_over }, message));
    }
    Ok(match arguments.row.intrinsic {
        _ if **message == *DIVIDE_BY_ZERO => 0i64.into(),
        // The last argument says which way the condition goes.
        Some(Intrinsic::Strict(Strict::Compare(_) | Strict::IsNonzero)) => arguments.at(arguments.values.len() - 1),
        Some(Intrinsic::Strict(Strict::Step | Strict::Store | Strict::Remove)) => arguments.at(0),
        _ => Value::NULL,
    })
}

pub(super) fn warn_and_go_on(world: &mut World, thread: Thread, message: Value) -> Outcome<()> {
    world.warn_at(thread, message.as_text().map_or("", |message| message.as_str()));
    world.threads.push(Task::Resume(thread, Value::NULL));
    Ok(())
}

fn warn_and_do_over(world: &mut World, thread: Thread, message: Value) -> Outcome<()> {
    warn_and_go_on(world, thread, message)?;
    world.step_back(thread);
    (world.threads.gsc.is_excused, world.threads.gsc.excuses) = (true, world.threads.gsc.excuses + 1);
    Ok(())
}

impl Arguments<'_> {
    /// Reads an argument of a function that scripts name.
    pub(super) fn parameter<T>(
        &self,
        world: &World,
        index: usize,
        wanted: &str,
        read: impl FnOnce(Operand<'static>) -> Option<T>,
    ) -> Outcome<T> {
        let (name, number) = (self.row.name, index + 1);
        let Some(value) = self.given(index) else { return fail!("{name}: parameter {number} does not exist") };
        match read(world.operand(value)) {
            Some(read) => Ok(read),
            None => fail!("{name}: parameter {number}: type {} is not {wanted}", world.operand(value).type_name()),
        }
    }

    #[inline(never)]
    pub(super) fn float(&self, world: &World, index: usize) -> Outcome<f32> {
        self.parameter(world, index, "a float", |operand| operand.to_float(world.threads.gsc.dialect).ok())
    }

    #[inline(never)]
    pub(super) fn int(&self, world: &World, index: usize) -> Outcome<i32> {
        self.parameter(world, index, "an int", |operand| operand.to_int(world.threads.gsc.dialect).ok())
    }

    #[inline(never)]
    pub(super) fn string(&self, world: &World, index: usize) -> Outcome<Cow<'static, str>> {
        self.parameter(world, index, "a string", |operand| match operand {
            Operand::Text(text) => Some(text),
            other => other.to_text().map(|text| text.into_owned().into()),
        })
    }

    #[inline(never)]
    pub(super) fn vector(&self, world: &World, index: usize) -> Outcome<[f32; 3]> {
        self.parameter(world, index, "a vector", |operand| match operand {
            Operand::Vector(parts) => Some(parts),
            _ => None,
        })
    }
}

/// For the errors of `operators`.
pub(super) fn failure(message: String) -> Unwind {
    Unwind::Error(message.into())
}

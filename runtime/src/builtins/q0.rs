//! The built-ins that lowered q0lang calls, where its rules are not Cog's.

use super::row::row;
use super::{Arguments, Builtin, BuiltinId, Effect, Gives, Intrinsic, Owner};
use crate::heap::Value;
use crate::tag::Tag;
use crate::world::{Outcome, World, fail};

const INTERNAL: Owner = Owner::Internal;

/// Among these rows only, so their names need differ from no other language's.
pub fn find(name: &str) -> Option<BuiltinId> {
    let own = ROWS.iter().find(|row| row.name == name)?;
    super::all().find(|(_, row)| row.owner == INTERNAL && (row.name, row.doc) == (name, own.doc)).map(|(id, _)| id)
}

const fn on_floats(
    name: &'static str,
    parameters: &'static str,
    doc: &'static str,
    function: fn(f64, f64) -> f64,
) -> Builtin {
    let mut row = super::math::on_floats(name, parameters, doc, function);
    row.owner = INTERNAL;
    row
}

pub(super) const ROWS: &[Builtin] = &[
    on_floats("floor", "x", "As Cog's, but gives a float.", |x, _| libm::floor(x)),
    on_floats("ceil", "x", "As Cog's, but gives a float.", |x, _| libm::ceil(x)),
    on_floats("round", "x", "As Cog's, but gives a float.", |x, _| libm::round(x)),
    on_floats("min", "a, b", "The smaller number. It ignores a NaN.", libm::fmin),
    on_floats("max", "a, b", "The larger number. It ignores a NaN.", libm::fmax),
    on_floats("^", "base, exponent", "The power.", libm::pow),
    row(INTERNAL, "range", "start, end, step", "Checks the bounds of a `for`.", range),
    row(INTERNAL, "text", "value", "The value as q0lang writes it.", |world, arguments| text(world, arguments.at(0)))
        .gives_a(Tag::Text)
        .inline(Intrinsic::ToText),
    row(INTERNAL, "join", "left, right", "`+`, with a string on either side.", |world, arguments| {
        let (left, right) = (text(world, arguments.at(0))?, text(world, arguments.at(1))?);
        world.arithmetic(crate::operator::Arithmetic::Add, left, right)
    })
    .gives_a(Tag::Text),
    row(INTERNAL, "to_host", "value", "The value as a host is given it.", |world, arguments| {
        Ok(world.q0_to_host(arguments.at(0)))
    })
    .gives(Gives::Anything),
    row(INTERNAL, "from_host", "value", "What a host gave, as q0lang holds it.", |world, arguments| {
        Ok(world.q0_from_host(arguments.at(0)))
    })
    .gives(Gives::Anything),
    row(INTERNAL, "variables", "offered, ident", "The map of an entity's shared variables.", |world, arguments| {
        Ok(world.take_q0_variables(arguments.object(world, 0)?, arguments.at(1))?.into())
    })
    .gives(Gives::First)
    .effect(Effect::Outside),
    row(INTERNAL, "subscribe", "event, listener, is_on", "`listen` or `xlisten`.", |world, arguments| {
        super::listening::subscribe(world, arguments, arguments.at(2).is_truthy())
    })
    .effect(Effect::Unwinds),
];

fn text(world: &mut World, value: Value) -> Outcome {
    if value.tag() == Tag::Text { Ok(value) } else { world.build_text(|world, out| world.write_q0_text(out, value)) }
}

fn range(world: &mut World, arguments: &Arguments) -> Outcome {
    let finite =
        |index| arguments.read(world, index, "a finite number", |it| it.as_number().filter(|it| it.is_finite()));
    match (finite(0)?, finite(1)?, finite(2)?) {
        (_, _, 0.0) => fail!("the step of a range cannot be 0"),
        _ => Ok(Value::NULL),
    }
}

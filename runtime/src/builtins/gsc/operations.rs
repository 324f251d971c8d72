//! The rows that GSC's operators, conditions, casts and calls are lowered to.

use super::errors::{failure, gsc_row, warn_and_go_on};
use super::operators::{self, Operand, STRING_LIMIT};
use super::{ANIMATION, GscDialect, LOCALIZED};
use crate::builtins::{Arguments, Builtin, Effect, Intrinsic, Strict};
use crate::heap::{Value, View};
use crate::image::LayoutKind;
use crate::operator::{Arithmetic, Comparison};
use crate::tag::{Tag, Tags};
use crate::threads::Request;
use crate::world::{Outcome, World, fail};
use std::time::Duration;

const fn operator(name: &'static str, strict: Strict) -> Builtin {
    gsc_row!(name, "a, b", "", arithmetic).strict(strict)
}

const fn comparison(name: &'static str, op: Comparison) -> Builtin {
    gsc_row!(name, "a, b, stand_in", "", |world, arguments| {
        let Some(Intrinsic::Strict(Strict::Compare(op))) = arguments.row.intrinsic else { return Ok(Value::NULL) };
        world.gsc_compare(op, arguments.at(0), arguments.at(1)).map(Value::from)
    })
    .strict(Strict::Compare(op))
}

pub(super) const ROWS: &[Builtin] = &[
    operator("+", Strict::Arithmetic(Arithmetic::Add)),
    operator("-", Strict::Arithmetic(Arithmetic::Subtract)),
    operator("*", Strict::Arithmetic(Arithmetic::Multiply)),
    operator("/", Strict::Arithmetic(Arithmetic::Divide)),
    operator("%", Strict::Arithmetic(Arithmetic::Remainder)),
    operator("&", Strict::Arithmetic(Arithmetic::BitAnd)),
    operator("|", Strict::Arithmetic(Arithmetic::BitOr)),
    operator("^", Strict::Arithmetic(Arithmetic::BitXor)),
    operator("<<", Strict::Arithmetic(Arithmetic::ShiftLeft)),
    operator(">>", Strict::Arithmetic(Arithmetic::ShiftRight)),
    operator("quotient", Strict::Quotient),
    comparison("==", Comparison::Equal),
    comparison("!=", Comparison::NotEqual),
    comparison("<", Comparison::Less),
    comparison("<=", Comparison::LessOrEqual),
    comparison(">", Comparison::Greater),
    comparison(">=", Comparison::GreaterOrEqual),
    gsc_row!("~", "x, minus_one", "", |world, arguments| match world.operand(arguments.at(0)) {
        Operand::Int(int) => Ok(i64::from(!int).into()),
        other => fail!("~ cannot be applied to \"{}\"", other.type_name()),
    })
    .strict(Strict::Arithmetic(Arithmetic::BitXor)),
    gsc_row!("step", "x, by", "`++` and `--`.", |world, arguments| {
        match (world.operand(arguments.at(0)), arguments.int(world, 1)?) {
            (Operand::Int(int), by) => Ok(i64::from(int.wrapping_add(by)).into()),
            (other, by) => {
                fail!(
                    "{} must be applied to an int (applied to {})",
                    if by > 0 { "++" } else { "--" },
                    other.type_name()
                )
            }
        }
    })
    .strict(Strict::Step),
    gsc_row!("truth", "x, stand_in", "A condition, as a bool.", |world, arguments| {
        world.operand(arguments.at(0)).to_truth(world.threads.gsc.dialect).map(Value::from).map_err(failure)
    })
    .strict(Strict::IsNonzero),
    gsc_row!("flag", "answer", "A bool as an int.", |_, arguments| Ok(admitted(arguments.at(0))))
        .strict(Strict::BoolToInt),
    gsc_row!("vector", "x, y, z", "", |world, arguments| {
        let part =
            |index: usize| world.operand(arguments.at(index)).to_float(world.threads.gsc.dialect).map_err(failure);
        Ok([part(0)?, part(1)?, part(2)?].into())
    })
    .strict(Strict::Vector),
    gsc_row!("(int)", "x", "", |world, arguments| {
        Ok(i64::from(world.operand(arguments.at(0)).to_int(GscDialect::Cod1).map_err(failure)?).into())
    })
    .strict(Strict::ToInt),
    gsc_row!("(float)", "x", "", |world, arguments| {
        Ok(world.operand(arguments.at(0)).to_float(GscDialect::Cod1).map_err(failure)?.into())
    })
    .likely(Tag::Float),
    gsc_row!("(string)", "x", "", |world, arguments| {
        let operand = world.operand(arguments.at(0));
        match operand.to_text() {
            Some(text) => Ok(world.heap.new_text(&text)?.into()),
            None => fail!("cannot cast {} to string", operand.type_name()),
        }
    })
    .likely(Tag::Text),
    gsc_row!("switch", "x", "The value of a `switch`.", |world, arguments| match world.operand(arguments.at(0)) {
        Operand::Int(_) | Operand::Text(_) => Ok(admitted(arguments.at(0))),
        other => fail!("cannot switch on {}", other.type_name()),
    })
    .strict(Strict::Admits(Tags::of(&[Tag::Int, Tag::Text]))),
    gsc_row!("receiver", "x", "What a script function is called on.", |world, arguments| {
        match world.operand(arguments.at(0)) {
            Operand::Other("array" | "struct" | "entity" | "removed entity") => Ok(arguments.at(0)),
            other => fail!("{} is not an object", other.type_name()),
        }
    })
    .strict(Strict::Admits(Tags::of(&[Tag::Map, Tag::Array]))),
    gsc_row!(
        "callable",
        "pointer, count",
        "Checks a call through a pointer, and gives how many arguments to pass.",
        callable
    )
    .likely(Tag::Int),
    gsc_row!("takes", "pointer", "How many arguments a function takes.", |world, arguments| {
        Ok(parameters_of(world, arguments.at(0)).into())
    })
    .likely(Tag::Int),
    gsc_row!("admit", "x", "A value from the host, as GSC holds it.", |_, arguments| {
        arguments.at(0).share();
        Ok(admitted(arguments.at(0)))
    })
    .strict(Strict::Alike),
    gsc_row!("fail", "message", "", |world, arguments| fail!("{}", arguments.string(world, 0)?)),
    gsc_row!("warn", "error", "For an error that a lenient call has caught.", |world, arguments| {
        world.request(Request::Custom(warn_and_go_on, arguments.at(0)))
    })
    .effect(Effect::Unwinds),
    gsc_row!("begin", "dialect, lenient, loop_limit", "Makes the world run by a script's switches.", begin)
        .effect(Effect::Outside)
        .links_gsc(),
];

/// A host or a Cog script may give a bool, or a number of 64 bits.
pub(super) fn admitted(value: Value) -> Value {
    match value.view() {
        View::Null => Value::NULL,
        View::Bool(truth) => i64::from(truth).into(),
        View::Int(int) => i64::from(int as i32).into(),
        View::Float(float) => (float as f32).into(),
        View::Vec2([x, y]) => [x, y, 0.0].into(),
        _ => value,
    }
}

impl World {
    /// Good until the next collection.
    #[inline(never)]
    pub(super) fn operand(&self, value: Value) -> Operand<'static> {
        match admitted(value).view() {
            View::Int(int) => Operand::Int(int as i32),
            View::Float(float) => Operand::Float(float as f32),
            View::Vec3(parts) => Operand::Vector(parts),
            View::Text(text) => Operand::Text(text.as_str().into()),
            View::Function(_) | View::Class(_) => Operand::Other("function"),
            View::Thread(_) => Operand::Other("thread"),
            View::Array(_) => Operand::Other("array"),
            View::Map(map) => Operand::Other(if self.is_keyed_array(map) { "array" } else { "struct" }),
            View::Object(object) => {
                let layout = self.image.tables.layout(object.layout());
                let named = [LOCALIZED, ANIMATION].into_iter().find(|name| layout.name == *name);
                let entity = if self.is_removed(object) { "removed entity" } else { "entity" };
                Operand::Other(named.filter(|_| layout.kind == LayoutKind::Instance).unwrap_or(entity))
            }
            View::Null | View::Bool(_) | View::Vec2(_) => Operand::Undefined,
        }
    }

    pub(crate) fn gsc_compare(&self, op: Comparison, left: Value, right: Value) -> Outcome<bool> {
        if let Some((a, b)) = left.as_int().zip(right.as_int()) {
            return Ok(op.holds((a as i32).partial_cmp(&(b as i32))));
        }
        let (a, b) = (self.operand(left), self.operand(right));
        let is_object = |name: &str| matches!(name, "struct" | "entity" | "removed entity");
        let are_equal = match (&a, &b, left.as_object().zip(right.as_object())) {
            _ if !op.is_equality() => None,
            (Operand::Other(a), Operand::Other(b), _) if is_object(a) && is_object(b) => Some(left.is_identical(right)),
            (Operand::Other("function"), Operand::Other("function"), _)
                if self.threads.gsc.dialect != GscDialect::Cod1 =>
            {
                Some(left.as_callable().map(|callable| callable.0) == right.as_callable().map(|callable| callable.0))
            }
            (Operand::Other(LOCALIZED | ANIMATION), _, Some((first, second))) if a == b => {
                let names =
                    |object| (0..2).map(move |slot| self.operand(crate::heap::Object::get(object, &self.heap, slot)));
                Some(names(first).eq(names(second)))
            }
            _ => None,
        };
        match are_equal {
            Some(are_equal) => Ok(are_equal == (op == Comparison::Equal)),
            None => operators::compare(op, &a, &b, self.threads.gsc.dialect).map_err(failure),
        }
    }
}

fn arithmetic(world: &mut World, arguments: &Arguments) -> Outcome {
    let op = match arguments.row.intrinsic {
        Some(Intrinsic::Strict(Strict::Arithmetic(op))) => op,
        _ => Arithmetic::Divide,
    };
    let (left, right) = (arguments.at(0), arguments.at(1));
    match (left.view(), right.view()) {
        (View::Int(a), View::Int(b)) if let Some(int) = operators::on_ints(op, a as i32, b as i32) => {
            return Ok(i64::from(int).into());
        }
        (View::Text(a), View::Text(b)) if op == Arithmetic::Add && a.len() + b.len() < STRING_LIMIT => {
            return Ok(world.heap.concatenate(a, b)?.into());
        }
        _ => {}
    }
    let result = operators::arithmetic(op, &world.operand(left), &world.operand(right), world.threads.gsc.dialect);
    Ok(match result.map_err(failure)? {
        Operand::Int(int) => i64::from(int).into(),
        Operand::Float(float) => float.into(),
        Operand::Vector(parts) => parts.into(),
        Operand::Text(text) => world.heap.new_text(&text)?.into(),
        Operand::Undefined | Operand::Other(_) => Value::NULL,
    })
}

/// A pointer's function takes `self` first.
fn parameters_of(world: &World, pointer: Value) -> Option<usize> {
    let (function, _) = pointer.as_callable()?;
    (world.image.function(function).signature.parameters as usize).checked_sub(1)
}

fn callable(world: &mut World, arguments: &Arguments) -> Outcome {
    match parameters_of(world, arguments.at(0)) {
        None => fail!("{} is not a function pointer", world.operand(arguments.at(0)).type_name()),
        Some(most) if arguments.count(world, 1)? > most => fail!("function called with too many parameters"),
        Some(_) => Ok(arguments.at(1)),
    }
}

fn begin(world: &mut World, arguments: &Arguments) -> Outcome {
    let dialects = [GscDialect::Cod1, GscDialect::Cod2, GscDialect::Cod4];
    world.threads.gsc.dialect = dialects.get(arguments.count(world, 0)?).copied().unwrap_or_default();
    world.threads.gsc.is_lenient = arguments.at(1).is_truthy();
    world.guard_loops(Duration::try_from_secs_f64(arguments.number(world, 2)?).unwrap_or(Duration::MAX));
    let words: Vec<&str> = world.globals.arguments.iter().filter_map(|word| Some(word.as_text()?.as_str())).collect();
    for setting in words.windows(3).filter(|setting| setting[0] == "+set") {
        world.threads.gsc.cvars.insert(setting[1].to_ascii_lowercase(), super::text::from_bytes(setting[2].as_bytes()));
    }
    Ok(Value::NULL)
}

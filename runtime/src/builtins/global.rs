//! The global functions, `log` and `time`.

use super::row::row;
use super::{Arguments, Builtin, Effect, Gives, Intrinsic, Owner};
use crate::abi;
use crate::heap::{Value, View};
use crate::host::LogLevel;
use crate::number::truncated;
use crate::tag::Tag;
use crate::threads::Request;
use crate::world::{Outcome, World, fail};

const GLOBAL: Owner = Owner::Global;
const LOG: Owner = Owner::Library("log");
const TIME: Owner = Owner::Library("time");

pub(super) const ROWS: &[Builtin] = &[
    row(GLOBAL, "int", "x", "A number cut toward zero, the whole number in a string, or 0 or 1 for a bool.", to_int)
        .gives_a(Tag::Int)
        .inline(Intrinsic::ToInt),
    row(GLOBAL, "float", "x", "A number as a float, the number in a string, or 0 or 1 for a bool.", to_float)
        .gives_a(Tag::Float)
        .inline(Intrinsic::ToFloat),
    row(GLOBAL, "str", "x", "Any value as text, the way `print` shows it.", |world, arguments| match arguments.at(0) {
        text if text.tag() == Tag::Text => Ok(text),
        other => world.join_texts(&[other]),
    })
    .gives_a(Tag::Text)
    .inline(Intrinsic::ToText),
    row(GLOBAL, "type_of", "x", "The name of a value's type.", |world, arguments| {
        world.build_text(|world, out| world.write_checked(out, world.type_name(arguments.at(0))))
    })
    .gives_a(Tag::Text)
    .inline(Intrinsic::TypeOf),
    row(GLOBAL, "char", "code", "The string of one code point.", |world, arguments| {
        let character =
            arguments.read(world, 0, "a code point", |code| char::from_u32(code.as_whole()?.try_into().ok()?))?;
        Ok(world.character(character)?.into())
    })
    .gives_a(Tag::Text)
    .inline(Intrinsic::Character),
    row(GLOBAL, "array", "count, value", "A new array that holds `value` `count` times.", |world, arguments| {
        Ok(world.heap.filled_array(arguments.count(world, 0)?, arguments.at(1))?.into())
    })
    .gives(Gives::Filled),
    row(
        GLOBAL,
        "range",
        "start, end?, step?",
        "The ints from `start` up to `end`, without it. `range(n)` starts at 0.",
        range,
    )
    .gives(Gives::ArrayOf(Tag::Int)),
    row(GLOBAL, "print", "values...", "The same as `log.info`.", print).effect(Effect::Outside),
    row(GLOBAL, "assert", "ok, message?", "Throws `message` unless `ok` is true.", |world, arguments| {
        match (arguments.at(0).is_truthy(), arguments.given(1)) {
            (true, _) => Ok(Value::NULL),
            (false, None) => fail!("assertion failed"),
            (false, Some(message)) => {
                world.with_written(|world, out| world.write_str(out, message), |_, text| fail!("{text}"))
            }
        }
    })
    .inline(Intrinsic::Assert),
    row(GLOBAL, "quit", "code?", "Ends the run at once, with an exit status from 0 to 255.", |world, arguments| {
        let read = |code: Value| code.as_whole()?.try_into().ok();
        let status =
            if arguments.at(0).is_null() { 0 } else { arguments.read(world, 0, "an int from 0 to 255", read)? };
        world.request(Request::Quit(status))
    })
    .effect(Effect::Unwinds),
    row(GLOBAL, "args", "", "The strings after `--` on the command line.", |world, _| {
        Ok(world.globals.arguments.into())
    })
    .gives(Gives::ArrayOf(Tag::Text))
    .property(),
    row(GLOBAL, "level", "", "A map that all scripts share, for the current scene.", |world, _| {
        Ok(world.globals.level.into())
    })
    .gives(Gives::SharedMap)
    .property(),
    row(GLOBAL, "game", "", "A map that all scripts share, for the whole game.", |world, _| {
        Ok(world.globals.game.into())
    })
    .gives(Gives::SharedMap)
    .property(),
    row(LOG, "info", "values...", "Writes the values to standard output, joined by spaces.", print)
        .effect(Effect::Outside),
    row(LOG, "warn", "values...", "Writes the values to standard error, after `[warn]`.", |world, arguments| {
        log(world, arguments, LogLevel::Warning)
    })
    .effect(Effect::Outside),
    row(LOG, "error", "values...", "Writes the values to standard error, after `[error]`.", |world, arguments| {
        log(world, arguments, LogLevel::Error)
    })
    .effect(Effect::Outside),
    row(TIME, "dt", "", "The length of a frame, in seconds.", |world, _| Ok(world.clock.dt.into()))
        .gives_a(Tag::Float)
        .inline(Intrinsic::ReadWorld(abi::DT, Tag::Float))
        .property(),
    row(TIME, "now", "", "The game's time, in seconds.", |world, _| Ok(world.clock.now.into()))
        .gives_a(Tag::Float)
        .inline(Intrinsic::ReadWorld(abi::NOW, Tag::Float))
        .property(),
    row(TIME, "frame", "", "The number of this frame. The first is 0.", |world, _| Ok(world.clock.frame.into()))
        .gives_a(Tag::Int)
        .inline(Intrinsic::ReadWorld(abi::FRAME, Tag::Int))
        .property(),
    row(TIME, "clock", "", "Real seconds since the run began.", |world, _| {
        Ok(world.created.elapsed().as_secs_f64().into())
    })
    .gives_a(Tag::Float),
];

/// Whether it is digits with an optional sign, point and exponent, as opposed to `inf` or `nan`.
fn is_decimal(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte))
}

fn to_int(world: &mut World, arguments: &Arguments) -> Outcome {
    let int = match arguments.at(0).view() {
        View::Int(int) => Some(int),
        View::Float(float) => truncated(float),
        View::Bool(truth) => Some(truth.into()),
        View::Text(text) => text.as_str().trim().parse().ok(),
        _ => None,
    };
    int.map_or_else(|| fail!("cannot make an int of {}", world.describe(arguments.at(0))), |int| Ok(int.into()))
}

fn to_float(world: &mut World, arguments: &Arguments) -> Outcome {
    let float = match arguments.at(0).view() {
        View::Bool(truth) => Some(f64::from(u8::from(truth))),
        View::Text(text) => match text.as_str().trim() {
            text if is_decimal(text) || matches!(text, "inf" | "-inf" | "nan") => text.parse().ok(),
            _ => None,
        },
        _ => arguments.at(0).as_number(),
    };
    float.map_or_else(|| fail!("cannot make a float of {}", world.describe(arguments.at(0))), |float| Ok(float.into()))
}

pub(super) fn range_bound(world: &World, bound: Value) -> Outcome<i64> {
    bound.as_whole().map_or_else(|| fail!("range needs whole numbers, got {}", world.describe(bound)), Ok)
}

/// A count beyond the ints stands at the largest, which no loop reaches.
pub(super) fn range_count(start: i64, end: i64, step: i64) -> Outcome<i64> {
    match step {
        0 => fail!("the step of a range cannot be 0"),
        _ if start == end || (start < end) != (step > 0) => Ok(0),
        _ => Ok(end.abs_diff(start).div_ceil(step.unsigned_abs()).try_into().unwrap_or(i64::MAX)),
    }
}

fn range(world: &mut World, arguments: &Arguments) -> Outcome {
    let bound = |index: usize| arguments.given(index).map(|bound| range_bound(world, bound)).transpose();
    let (first, second, step) = (bound(0)?.unwrap_or(0), bound(1)?, bound(2)?.unwrap_or(1));
    let (start, end) = second.map_or((0, first), |end| (first, end));
    let ints = (0..range_count(start, end, step)?).map(|turn| start.wrapping_add(turn.wrapping_mul(step)).into());
    Ok(world.heap.array_of(ints)?.into())
}

pub(super) fn print(world: &mut World, arguments: &Arguments) -> Outcome {
    log(world, arguments, LogLevel::Info)
}

fn log(world: &mut World, arguments: &Arguments, level: LogLevel) -> Outcome {
    let write = |world: &World, out: &mut String| {
        arguments.values.iter().enumerate().try_for_each(|(index, value)| {
            out.push_str(if index == 0 { "" } else { " " });
            world.write_str(out, *value)
        })
    };
    world.with_written(write, |world, line| write_line(world, level, line))
}

pub(super) fn print_line(world: &mut World, line: &str) -> Outcome {
    write_line(world, LogLevel::Info, line)
}

fn write_line(world: &mut World, level: LogLevel, line: &str) -> Outcome {
    world.heap.fuel.charge_for(line.len());
    if world.console.write_line(level, line) { Ok(Value::NULL) } else { world.request(Request::Quit(1)) }
}

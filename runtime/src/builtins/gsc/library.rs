//! The built-in functions that need no game, but for those on vectors.

use super::errors::gsc_row;
use super::operators::{Operand, truncated};
use super::text;
use crate::builtins::{Arguments, Builtin, Effect, Strict};
use crate::heap::Value;
use crate::host::LogLevel;
use crate::image::LayoutId;
use crate::tag::{Tag, Tags};
use crate::threads::{GSC_FRAMES_PER_SECOND, Request};
use crate::world::{Outcome, World, fail};

/// A string that one of these functions makes has fewer bytes.
const PIECE_LIMIT: usize = 1024;

/// A function of floats that gives one.
macro_rules! on_floats {
    ($name:literal, $parameters:literal, $doc:literal, |$($x:ident: $index:literal),*| $result:expr) => {
        gsc_row!($name, $parameters, $doc, |world, arguments| {
            $(let $x = arguments.float(world, $index)?;)*
            let result: f32 = $result;
            Ok(result.into())
        })
        .likely(Tag::Float)
    };
}

/// The games spell these in two ways.
macro_rules! cvar_row {
    (get $name:literal) => {
        gsc_row!($name, "name", "The variable's text. It is empty until it is set.", |world, arguments| {
            let value = cvar(world, arguments)?.to_owned();
            Ok(world.heap.new_text(&value)?.into())
        })
        .likely(Tag::Text)
    };
    (int $name:literal) => {
        gsc_row!($name, "name", "The int that its text starts with, or 0.", |world, arguments| {
            Ok(int(text::leading_int(cvar(world, arguments)?)))
        })
        .likely(Tag::Int)
    };
    (float $name:literal) => {
        gsc_row!($name, "name", "The float that its text starts with, or 0.", |world, arguments| {
            Ok(text::leading_float(cvar(world, arguments)?).into())
        })
        .likely(Tag::Float)
    };
    (set $name:literal) => {
        gsc_row!($name, "name, value, more...", "Sets a variable. The case of its name does not matter.", set_cvar)
            .effect(Effect::Outside)
    };
}

const fn printing(name: &'static str, doc: &'static str) -> Builtin {
    gsc_row!(name, "values...", doc, print).effect(Effect::MayUnwind)
}

pub(super) const ROWS: &[Builtin] = &[
    gsc_row!("isdefined", "x", "0 for `undefined` and for a removed entity, else 1.", |world, arguments| {
        arguments.parameter(world, 0, "", |_| Some(int(world.is_defined(arguments.at(0)))))
    })
    .likely(Tag::Int),
    gsc_row!("isstring", "x", "Whether it is a plain string.", |world, arguments| {
        arguments.parameter(world, 0, "", |operand| Some(int(matches!(operand, Operand::Text(_)))))
    })
    .likely(Tag::Int),
    gsc_row!("isalive", "x", "Whether it is an entity whose `health` is above 0.", |world, arguments| {
        if arguments.parameter(world, 0, "", |operand| Some(operand.type_name()))? != "entity" {
            return Ok(int(false));
        }
        let name = world.heap.new_text("health")?.into();
        Ok(int(world.gsc_field(arguments.at(0), name)?.as_number().is_some_and(|health| health > 0.0)))
    })
    .likely(Tag::Int),
    gsc_row!("spawnstruct", "", "A new struct.", |world, _| Ok(world
        .heap
        .new_object(LayoutId::EMPTY_MAP, &[])?
        .into()))
    .strict(Strict::Likely(Tags::ANY)),
    gsc_row!("getsubstr", "s, from, to?", "The bytes from `from` up to `to`, or to the end.", get_substring)
        .likely(Tag::Text),
    gsc_row!("issubstr", "s, part", "Whether `part` is in `s`.", |world, arguments| {
        Ok(int(arguments.string(world, 0)?.contains(&*arguments.string(world, 1)?)))
    })
    .likely(Tag::Int),
    gsc_row!("tolower", "s", "With A to Z in lower case.", |world, arguments| {
        let lower = arguments.string(world, 0)?.to_ascii_lowercase();
        piece(world, arguments, &lower)
    })
    .likely(Tag::Text),
    on_floats!("sin", "degrees", "The sine.", |x: 0| libm::sin(f64::from(x).to_radians()) as f32),
    on_floats!("cos", "degrees", "The cosine.", |x: 0| libm::cos(f64::from(x).to_radians()) as f32),
    on_floats!("tan", "degrees", "The tangent.", |x: 0| libm::tan(f64::from(x).to_radians()) as f32),
    on_floats!("asin", "x", "In degrees. An error outside -1 to 1.", |x: 0| degrees(libm::asin(within_one(x)?))),
    on_floats!("acos", "x", "In degrees. An error outside -1 to 1.", |x: 0| degrees(libm::acos(within_one(x)?))),
    on_floats!("atan", "x", "In degrees.", |x: 0| degrees(libm::atan(x.into()))),
    gsc_row!("randomint", "n", "An int from 0 to `n` - 1.", |world, arguments| {
        let top = arguments.int(world, 0)?;
        random_int(world, 0, top)
    })
    .likely(Tag::Int)
    .effect(Effect::Outside),
    gsc_row!("randomintrange", "a, b", "An int from `a` to `b` - 1.", |world, arguments| {
        let (low, top) = (arguments.int(world, 0)?, arguments.int(world, 1)?);
        random_int(world, low, top)
    })
    .likely(Tag::Int)
    .effect(Effect::Outside),
    gsc_row!("randomfloat", "n", "A float from 0 up to `n`.", |world, arguments| {
        let top = arguments.float(world, 0)?;
        Ok(random_float(world, 0.0, top))
    })
    .likely(Tag::Float)
    .effect(Effect::Outside),
    gsc_row!("randomfloatrange", "a, b", "A float from `a` up to `b`.", |world, arguments| {
        let (low, top) = (arguments.float(world, 0)?, arguments.float(world, 1)?);
        if low > top || low == top && world.threads.gsc.dialect == super::GscDialect::Cod4 {
            return fail!("randomfloatrange: the range must be positive");
        }
        Ok(random_float(world, low, top))
    })
    .likely(Tag::Float)
    .effect(Effect::Outside),
    gsc_row!("gettime", "", "The level's time in milliseconds.", |world, _| {
        Ok(int((world.gsc_frame() * (1000 / GSC_FRAMES_PER_SECOND as i64)) as i32))
    })
    .likely(Tag::Int),
    gsc_row!("resettimeout", "", "Restarts the endless-loop guard.", |world, _| {
        world.threads.gsc.guard.restart();
        Ok(Value::NULL)
    }),
    printing("print", "Prints the values with nothing between them."),
    printing("println", "As `print`, and ends the line."),
    printing("iprintln", "As `println`."),
    printing("iprintlnbold", "As `println`."),
    printing("logprint", "As `print`."),
    gsc_row!("assert", "ok", "An error if the int is 0. Only with `--developer`.", |world, arguments| {
        if arguments.int(world, 0)? == 0 { fail!("assert fail") } else { Ok(Value::NULL) }
    }),
    gsc_row!("assertex", "ok, message", "As `assert`, with a message.", |world, arguments| {
        if arguments.int(world, 0)? == 0 {
            fail!("assert fail: {}", arguments.string(world, 1)?)
        } else {
            Ok(Value::NULL)
        }
    }),
    gsc_row!("assertmsg", "message", "An `assertex` that always fails.", |world, arguments| {
        fail!("assert fail: {}", arguments.string(world, 0)?)
    }),
    gsc_row!("print3d", "values...", "Draws nothing, unless a host supplies it.", |_, _| Ok(Value::NULL)),
    gsc_row!("line", "values...", "Draws nothing, unless a host supplies it.", |_, _| Ok(Value::NULL)),
];

pub(super) const CVAR_ROWS: &[Builtin] =
    &[cvar_row!(get "getcvar"), cvar_row!(int "getcvarint"), cvar_row!(float "getcvarfloat"), cvar_row!(set "setcvar")];

pub(super) const COD2_ROWS: &[Builtin] = &[
    gsc_row!(
        "int",
        "x",
        "Cuts a float toward zero, or reads the int that a string starts with.",
        |world, arguments| {
            arguments.parameter(world, 0, "an int, a float or a string", |operand| match operand {
                Operand::Int(whole) => Some(int(whole)),
                Operand::Float(float) => Some(int(truncated(float))),
                Operand::Text(text) => Some(int(text::leading_int(&text))),
                _ => None,
            })
        }
    )
    .strict(Strict::ToInt),
    gsc_row!("strtok", "s, separators", "Splits at any one of the bytes, and drops empty pieces.", split)
        .strict(Strict::ArrayOf(Tags::of(&[Tag::Text]))),
];

pub(super) const COD4_ROWS: &[Builtin] = &[
    on_floats!("abs", "x", "Without its sign, as a float.", |x: 0| x.abs()).strict(Strict::Abs),
    on_floats!("min", "a, b", "The smaller, as a float.", |a: 0, b: 1| if b < a { b } else { a }).strict(Strict::Min),
    on_floats!("max", "a, b", "The larger, as a float.", |a: 0, b: 1| if a < b { b } else { a }).strict(Strict::Max),
    on_floats!("floor", "x", "Rounded down, as a float.", |x: 0| x.floor()).strict(Strict::Floor),
    on_floats!("ceil", "x", "Rounded up, as a float.", |x: 0| x.ceil()).strict(Strict::Ceil),
    on_floats!("sqrt", "x", "The square root.", |x: 0| x.sqrt()).strict(Strict::Sqrt),
    gsc_row!("getarraykeys", "array", "The keys, newest first.", |world, arguments| {
        arguments.parameter(world, 0, "an array", |operand| (operand.type_name() == "array").then_some(()))?;
        let entries = world.array_entries(arguments.at(0));
        Ok(world.heap.array_of(entries.into_iter().rev().map(|(key, _)| key))?.into())
    })
    .strict(Strict::ArrayOf(Tags::of(&[Tag::Int, Tag::Text]))),
    cvar_row!(get "getdvar"),
    cvar_row!(int "getdvarint"),
    cvar_row!(float "getdvarfloat"),
    cvar_row!(set "setdvar"),
];

pub(super) fn int(int: impl Into<i64>) -> Value {
    int.into().into()
}

fn degrees(radians: f64) -> f32 {
    radians.to_degrees() as f32
}

fn within_one(x: f32) -> Outcome<f64> {
    if (-1.0..=1.0).contains(&x) { Ok(x.into()) } else { fail!("{} out of range", Operand::Float(x).shown()) }
}

fn random_int(world: &mut World, low: i32, top: i32) -> Outcome {
    if top <= low {
        return fail!("a random int needs a range that is not empty, got {low} up to {top}");
    }
    Ok(int(i64::from(low) + world.random.up_to(u64::from(top.abs_diff(low)) - 1) as i64))
}

fn random_float(world: &mut World, low: f32, top: f32) -> Value {
    let share = world.random.up_to((1 << 24) - 1) as f32 / (1 << 24) as f32;
    let float = low + (top - low) * share;
    // Rounding must not reach the top.
    (if float == top { low } else { float }).into()
}

fn piece(world: &mut World, arguments: &Arguments, text: &str) -> Outcome {
    match world.heap.new_text(text)? {
        text if text.len() >= PIECE_LIMIT => fail!("{}: string too long", arguments.row.name),
        text => Ok(text.into()),
    }
}

fn get_substring(world: &mut World, arguments: &Arguments) -> Outcome {
    let (whole, from) = (arguments.string(world, 0)?, arguments.int(world, 1)?);
    let to = if arguments.values.len() > 2 { arguments.int(world, 2)? } else { i32::MAX };
    let count = if from < 0 { 0 } else { to.saturating_sub(from).max(0) };
    let part: String = whole.chars().skip(from as usize).take(count as usize).collect();
    piece(world, arguments, &part)
}

fn split(world: &mut World, arguments: &Arguments) -> Outcome {
    let (whole, separators) = (arguments.string(world, 0)?, arguments.string(world, 1)?);
    let pieces = whole.split(|character| separators.contains(character)).filter(|text| !text.is_empty());
    let pieces = pieces.map(|text| piece(world, arguments, text)).collect::<Outcome<Vec<Value>>>()?;
    Ok(world.heap.array_of(pieces)?.into())
}

fn cvar<'w>(world: &'w World, arguments: &Arguments) -> Outcome<&'w str> {
    Ok(world.threads.gsc.cvars.get(&arguments.string(world, 0)?.to_ascii_lowercase()).map_or("", String::as_str))
}

fn set_cvar(world: &mut World, arguments: &Arguments) -> Outcome {
    // They are outside the heap, whose limit would not stop a script that makes them without end.
    const MOST_CVARS: usize = 16_384;
    let name = arguments.string(world, 0)?.to_ascii_lowercase();
    let value = match world.operand(arguments.at(1)).type_name() {
        super::LOCALIZED => arguments.values[1..].iter().map(|value| printed(world, *value)).collect(),
        _ => arguments.string(world, 1)?.into_owned(),
    };
    if world.threads.gsc.cvars.len() >= MOST_CVARS && !world.threads.gsc.cvars.contains_key(&name) {
        return fail!("cannot create '{name}': {MOST_CVARS} variables already exist");
    }
    world.threads.gsc.cvars.insert(name, value);
    Ok(Value::NULL)
}

fn printed(world: &World, value: Value) -> String {
    match (world.operand(value), value.as_object()) {
        (Operand::Other(super::LOCALIZED | super::ANIMATION), Some(named)) => printed(world, named.get(&world.heap, 0)),
        (operand, _) => operand.shown().into_owned(),
    }
}

fn print(world: &mut World, arguments: &Arguments) -> Outcome {
    let mut bytes: Vec<u8> =
        arguments.values.iter().flat_map(|value| text::to_bytes(&printed(world, *value))).collect();
    bytes.extend(arguments.row.name.contains("println").then_some(b'\n'));
    world.heap.fuel.charge_for(bytes.len());
    let is_open = world.console.write_bytes(&bytes).unwrap_or_else(|| write_lines(world, &bytes));
    if is_open { Ok(Value::NULL) } else { world.request(Request::Quit(1)) }
}

/// For a console that takes lines of text. A line is read as UTF-8 if it can be.
fn write_lines(world: &mut World, bytes: &[u8]) -> bool {
    const LONGEST_LINE: usize = 1 << 16;
    bytes.split_inclusive(|byte| *byte == b'\n').all(|part| {
        world.threads.gsc.open_line.extend(part.strip_suffix(b"\n").unwrap_or(part));
        if !part.ends_with(b"\n") && world.threads.gsc.open_line.len() < LONGEST_LINE {
            return true;
        }
        let line = String::from_utf8(std::mem::take(&mut world.threads.gsc.open_line));
        world.console.write_line(LogLevel::Info, &line.unwrap_or_else(|bad| text::from_bytes(bad.as_bytes())))
    })
}

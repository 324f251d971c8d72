//! The methods of strings.

use super::row::row;
use super::{Arguments, Builtin, Gives, Intrinsic, Owner};
use crate::heap::Text;
use crate::tag::{Tag, Tags};
use crate::world::{Outcome, World, fail};

const TEXT: Owner = Owner::Method(Tags::of(&[Tag::Text]));

pub(super) const ROWS: &[Builtin] = &[
    row(TEXT, "upper", "", "The string in capitals.", |world, arguments| {
        change_case(world, arguments.text(world, 0)?, str::make_ascii_uppercase, str::to_uppercase)
    })
    .gives_a(Tag::Text),
    row(TEXT, "lower", "", "The string in small letters.", |world, arguments| {
        change_case(world, arguments.text(world, 0)?, str::make_ascii_lowercase, str::to_lowercase)
    })
    .gives_a(Tag::Text),
    row(TEXT, "trim", "", "The string without white space at its ends.", |world, arguments| {
        let text = arguments.text(world, 0)?;
        world.heap.fuel.charge_for(text.len());
        Ok(world.heap.new_substring(text, text.as_str().trim())?.into())
    })
    .gives_a(Tag::Text),
    row(TEXT, "starts_with", "part", "Whether it starts with `part`.", |world, arguments| {
        Ok(arguments.str(world, 0)?.starts_with(arguments.str(world, 1)?).into())
    })
    .gives_a(Tag::Bool),
    row(TEXT, "ends_with", "part", "Whether it ends with `part`.", |world, arguments| {
        Ok(arguments.str(world, 0)?.ends_with(arguments.str(world, 1)?).into())
    })
    .gives_a(Tag::Bool),
    row(TEXT, "contains", "part", "Whether `part` is in it.", |world, arguments| {
        Ok(search(world, arguments)?.is_some().into())
    })
    .gives_a(Tag::Bool)
    .inline(Intrinsic::TextContains),
    row(TEXT, "index_of", "part", "Where `part` first starts, or -1.", |world, arguments| {
        let text = arguments.text(world, 0)?;
        let position = |offset: usize| if text.is_ascii() { offset } else { text.as_str()[..offset].chars().count() };
        Ok(search(world, arguments)?.map_or(-1, |offset| position(offset) as i64).into())
    })
    .gives_a(Tag::Int),
    row(TEXT, "replace", "old, new", "The string with every `old` replaced.", replace).gives_a(Tag::Text),
    row(TEXT, "split", "separator", "The parts between the separators. With `\"\"`, the characters.", split)
        .gives(Gives::ArrayOf(Tag::Text)),
    row(
        TEXT,
        "slice",
        "start, end?",
        "The part from `start` up to `end`. Negative positions count from the end.",
        slice,
    )
    .gives_a(Tag::Text),
    row(TEXT, "repeat", "count", "The string `count` times over.", |world, arguments| {
        let (text, count) = (arguments.str(world, 0)?, arguments.count(world, 1)?);
        world.heap.check_text_room(text.len().saturating_mul(count))?;
        Ok(world.heap.new_text(&text.repeat(count))?.into())
    })
    .gives_a(Tag::Text),
    row(
        TEXT,
        "pad_left",
        "width, fill?",
        "The string, after enough `fill` (or spaces) to reach `width`.",
        |world, arguments| {
            let padded = padding(world, arguments)? + arguments.str(world, 0)?;
            Ok(world.heap.new_text(&padded)?.into())
        },
    )
    .gives_a(Tag::Text),
    row(
        TEXT,
        "pad_right",
        "width, fill?",
        "The string, then enough `fill` (or spaces) to reach `width`.",
        |world, arguments| {
            let (text, padding) = (arguments.text(world, 0)?, padding(world, arguments)?);
            Ok(world.heap.append(text, &padding, padding.chars().count())?.into())
        },
    )
    .gives_a(Tag::Text),
    row(TEXT, "code_at", "index", "The code point at `index`.", |world, arguments| {
        let text = arguments.text(world, 0)?;
        let position = world.position(text.into(), arguments.at(1), text.len())?;
        let offset = world.heap.byte_offset(text, position);
        Ok(text.as_str()[offset..].chars().next().map(|character| character as i64).into())
    })
    .gives_a(Tag::Int)
    .inline(Intrinsic::CodeAt),
];

fn change_case(world: &mut World, text: Text, in_place: fn(&mut str), copying: fn(&str) -> String) -> Outcome {
    world.build_text(|world, out| {
        if text.is_ascii() {
            world.write_checked(out, text.as_str()).map(|()| in_place(out))
        } else {
            world.write_checked(out, &copying(text.as_str()))
        }
    })
}

/// The byte offset of the second argument in the first.
fn search(world: &mut World, arguments: &Arguments) -> Outcome<Option<usize>> {
    let (text, part) = (arguments.str(world, 0)?, arguments.str(world, 1)?);
    let offset = match part.as_bytes() {
        [byte] => text.find(char::from(*byte)),
        _ => text.find(part),
    };
    world.heap.fuel.charge_for(offset.unwrap_or(text.len()));
    Ok(offset)
}

fn replace(world: &mut World, arguments: &Arguments) -> Outcome {
    let (text, old, new) = (arguments.str(world, 0)?, arguments.str(world, 1)?, arguments.str(world, 2)?);
    world.heap.fuel.charge_for(text.len());
    world.build_text(|world, out| {
        text.split(old).enumerate().try_for_each(|(index, part)| {
            world.write_checked(out, if index == 0 { "" } else { new })?;
            world.write_checked(out, part)
        })
    })
}

fn split(world: &mut World, arguments: &Arguments) -> Outcome {
    let (text, separator) = (arguments.text(world, 0)?, arguments.str(world, 1)?);
    let (all, parts) = (text.as_str(), world.heap.new_array());
    world.heap.fuel.charge_for(all.len());
    let mut add = |part: &str| -> Outcome<()> {
        let part = world.heap.new_substring(text, part)?;
        Ok(parts.push(&mut world.heap, part.into())?)
    };
    match separator.as_bytes() {
        [] => all.split_inclusive(|_| true).try_for_each(add)?,
        // Most parts are short, and a plain scan beats setting up a search for each.
        [separator] => {
            let mut start = 0;
            for (end, _) in all.bytes().enumerate().filter(|(_, byte)| byte == separator) {
                add(&all[start..end])?;
                start = end + 1;
            }
            add(&all[start..])?;
        }
        _ => all.split(separator).try_for_each(add)?,
    }
    Ok(parts.into())
}

fn slice(world: &mut World, arguments: &Arguments) -> Outcome {
    let text = arguments.text(world, 0)?;
    let bounds = arguments.slice_bounds(world, text.len())?;
    let [start, end] = [bounds.start, bounds.end].map(|position| world.heap.byte_offset(text, position));
    Ok(world.heap.new_substring(text, &text.as_str()[start..end])?.into())
}

fn padding(world: &World, arguments: &Arguments) -> Outcome<String> {
    let missing =
        usize::try_from(arguments.whole(world, 1)?).unwrap_or(0).saturating_sub(arguments.text(world, 0)?.len());
    let fill = if arguments.at(2).is_null() { " " } else { arguments.str(world, 2)? };
    if fill.is_empty() {
        return fail!("{} cannot fill with an empty string", arguments.row.name);
    }
    let characters = arguments.at(2).as_text().map_or(1, |fill| fill.len());
    let (times, rest) = (missing / characters, fill.chars().take(missing % characters).collect::<String>());
    let others = rest.len() + arguments.str(world, 0)?.len();
    world.heap.check_text_room(times.saturating_mul(fill.len()).saturating_add(others))?;
    Ok(fill.repeat(times) + &rest)
}

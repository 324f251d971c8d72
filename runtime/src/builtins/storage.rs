//! `storage`: a game's settings, as one JSON document: `{ "version": 1, "values": { ... } }`.
//!
//! It is read at every call, so that two copies of a game see each other's values. One that cannot
//! be read is never written over.

use super::row::row;
use super::{Arguments, Builtin, Effect, Gives, Owner};
use crate::heap::{Object, Value};
use crate::shell::Storage;
use crate::world::{Outcome, Unwind, World, fail};

const STORAGE: Owner = Owner::Library("storage");
const VERSION: i64 = 1;
const EMPTY: &str = r#"{ "version": 1, "values": {} }"#;
/// What using the disk costs, as a count of bytes for `charge_for`.
const CALL_COST: usize = 1 << 16;

pub(super) const ROWS: &[Builtin] = &[
    row(
        STORAGE,
        "get",
        "key, fallback?",
        "The value that was stored, in this run or an earlier one, or `fallback`.",
        get,
    )
    .gives(Gives::Anything)
    .effect(Effect::Outside),
    row(STORAGE, "set", "key, value", "Stores anything that `json.encode` can write. Null removes the key.", set)
        .effect(Effect::Outside),
];

fn on_storage<T>(
    world: &mut World,
    arguments: &Arguments,
    work: impl FnOnce(&mut Storage) -> std::io::Result<T>,
) -> Outcome<T> {
    world.heap.fuel.charge_for(CALL_COST);
    let Some(storage) = &mut world.host.grants.storage else {
        return fail!(
            "{} is not available in this host: the shell host and the player have it",
            arguments.row.full_name()
        );
    };
    match work(storage) {
        Ok(result) => Ok(result),
        Err(error) => fail!("{} cannot use {}: {error}", arguments.row.full_name(), storage.describe()),
    }
}

fn json(world: &mut World, function: &str, values: &[Value]) -> Outcome {
    super::find(Owner::Library("json"), function).expect("it is in the table").run(world, values)
}

/// Gives the document and its map of values.
fn parse(world: &mut World, arguments: &Arguments, text: Option<&str>) -> Outcome<(Value, Object)> {
    let (text, version, values) = (text.unwrap_or(EMPTY), "version", "values");
    let (text, version, values) =
        (world.heap.new_text(text)?, world.heap.new_text(version)?, world.heap.new_text(values)?);
    let reason = match json(world, "decode", &[text.into()]) {
        Ok(document) => {
            let part = |key| world.map_get(document.as_map()?, Value::from(key));
            match (part(version).and_then(Value::as_int), part(values).and_then(Value::as_map)) {
                (Some(VERSION), Some(values)) => return Ok((document, values)),
                (Some(2..), _) => "a newer version of Cog wrote it".to_owned(),
                _ => "it does not hold a game's settings; mend it or delete it".to_owned(),
            }
        }
        Err(Unwind::Error(message)) => format!("it is damaged ({message}); mend it or delete it"),
        Err(other) => return Err(other),
    };
    on_storage(world, arguments, |_| Err(std::io::Error::other(reason)))
}

fn get(world: &mut World, arguments: &Arguments) -> Outcome {
    let key = arguments.text(world, 0)?;
    let text = on_storage(world, arguments, |storage| storage.read())?;
    let (_, values) = parse(world, arguments, text.as_deref())?;
    Ok(world.map_get(values, key.into()).unwrap_or(arguments.at(1)))
}

fn set(world: &mut World, arguments: &Arguments) -> Outcome {
    let (key, value) = (arguments.text(world, 0)?, arguments.at(1));
    let (_lock, before) = on_storage(world, arguments, |storage| Ok((storage.lock()?, storage.read()?)))?;
    let (document, values) = parse(world, arguments, before.as_deref())?;
    match value.is_null() {
        true => _ = world.map_remove(values, key.into()),
        false => world.map_set(values, key.into(), value)?,
    }
    let after = match json(world, "encode", &[document, 2_i64.into()]) {
        Err(Unwind::Error(message)) => return fail!("storage.set cannot store this value: {message}"),
        encoded => encoded?.as_text().map_or("", |text| text.as_str()),
    };
    // A game that stores the same value in every frame should not wait for the disk in each.
    if before.as_deref() != Some(after) {
        on_storage(world, arguments, |storage| storage.replace(after))?;
    }
    Ok(Value::NULL)
}

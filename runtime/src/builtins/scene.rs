//! `Scene`, and the methods of entities.

use super::canvas::canvas;
use super::row::row;
use super::threads::living;
use super::vector::Vector;
use super::{Arguments, Builtin, Effect, Gives, Owner, Passes};
use crate::guess::did_you_mean;
use crate::heap::{Object, Text, Value, View};
use crate::image::{LayoutId, UnitId, entity_slot};
use crate::ops::Member;
use crate::tag::Tag;
use crate::threads::Request;
use crate::world::{Outcome, World, fail};

const SCENE: Owner = Owner::Library("Scene");
const ENTITY: Owner = Owner::Native(LayoutId::ENTITY);

pub(super) const ROWS: &[Builtin] = &[
    row(SCENE, "find", "name", "The first live entity of that name, or null.", |world, arguments| {
        Ok(world.scene.directory.find(arguments.str(world, 0)?).into())
    })
    .gives(Gives::EntityOrNull),
    row(
        SCENE,
        "with_tag",
        "tag",
        "A new array of the live entities with that tag, oldest first.",
        |world, arguments| {
            let tagged = world.scene.directory.with_tag(arguments.str(world, 0)?);
            Ok(world.heap.array_of(tagged.map(Value::from))?.into())
        },
    )
    .gives(Gives::Entities),
    row(
        SCENE,
        "near",
        "position, radius, tag?",
        "A new array of the live entities within `radius`, oldest first.",
        near,
    )
    .gives(Gives::Entities),
    row(
        SCENE,
        "spawn",
        "name, options?",
        "Makes an entity. The options are `script`, `position`, `tags` and `state`.",
        spawn,
    )
    .gives(Gives::Entity)
    .effect(Effect::MayUnwind)
    .passes(Passes::State),
    row(SCENE, "canvas", "name", "The set of HUD elements of that name.", canvas).gives(Gives::Canvas),
    row(ENTITY, "has_tag", "tag", "Whether it has the tag.", |world, arguments| {
        let id = world.entity_id(living(world, arguments)?);
        Ok(world.scene.directory.has_tag(id, arguments.str(world, 1)?).into())
    })
    .gives_a(Tag::Bool),
    row(ENTITY, "add_tag", "tag", "Gives it the tag.", |world, arguments| {
        let (id, tag) = (world.entity_id(living(world, arguments)?), arguments.str(world, 1)?);
        world.scene.directory.add_tag(id, tag);
        Ok(Value::NULL)
    })
    .effect(Effect::Outside),
    row(ENTITY, "remove_tag", "tag", "Takes the tag away, if it has it.", |world, arguments| {
        let (id, tag) = (world.entity_id(living(world, arguments)?), arguments.str(world, 1)?);
        world.scene.directory.remove_tag(id, tag);
        Ok(Value::NULL)
    })
    .effect(Effect::Outside),
    row(
        ENTITY,
        "send",
        "name, values...",
        "Calls that function of its script as a hook, and gives the result or null.",
        send,
    )
    .gives(Gives::Reply)
    .effect(Effect::MayUnwind)
    .passes(Passes::Message),
    row(
        ENTITY,
        "destroy",
        "",
        "Calls `on_destroy`, takes it out of the scene and stops its threads.",
        |world, arguments| {
            let entity = arguments.object(world, 0)?;
            world.request(Request::Destroy(entity))
        },
    )
    .effect(Effect::Unwinds),
];

fn near(world: &mut World, arguments: &Arguments) -> Outcome {
    let centre = arguments.read(world, 0, "a Vec3", |value| Vector::of(value).filter(|vector| vector.count == 3))?;
    let radius = arguments.number(world, 1)?;
    let directory = &world.scene.directory;
    let candidates: Vec<Object> = match arguments.at(2).is_null() {
        true => directory.all().collect(),
        false => directory.with_tag(arguments.str(world, 2)?).collect(),
    };
    world.heap.fuel.charge_for(candidates.len());
    let found = world.heap.new_array();
    for entity in candidates {
        let position = Vector::of(entity.get(&world.heap, entity_slot::POSITION));
        if position.is_some_and(|position| f64::from(position.zip(centre, |a, b| a - b).length()) <= radius) {
            found.push(&mut world.heap, entity.into())?;
        }
    }
    Ok(found.into())
}

#[derive(Default)]
struct SpawnOptions {
    script: Option<UnitId>,
    position: [f32; 3],
    tags: Vec<Text>,
    state: Option<Object>,
}

fn spawn_options(world: &World, map: Object) -> Outcome<SpawnOptions> {
    let mut options = SpawnOptions::default();
    for (key, value) in world.map_entries(map) {
        let name = key.as_text().map_or("", Text::as_str);
        let wrong = |wanted: &str| fail!("Scene.spawn needs {wanted} for '{name}', got {}", world.describe(value));
        match (name, value.view()) {
            ("script" | "position" | "tags" | "state", View::Null) => {}
            ("script", View::Text(path)) => options.script = Some(script_named(world, path.as_str())?),
            ("script", _) => return wrong("a string"),
            ("position", View::Vec3(position)) => options.position = position,
            ("position", _) => return wrong("a Vec3"),
            ("tags", View::Array(tags)) if tags.iter().all(|tag| tag.tag() == Tag::Text) => {
                options.tags = tags.iter().filter_map(Value::as_text).collect();
            }
            ("tags", _) => return wrong("an array of strings"),
            ("state", View::Map(state)) => options.state = Some(state),
            ("state", _) => return wrong("a map"),
            _ => {
                let guess = did_you_mean(name, ["script", "position", "tags", "state"]);
                return fail!("Scene.spawn has no option {}{guess}", world.quoted(key));
            }
        }
    }
    Ok(options)
}

fn script_named(world: &World, path: &str) -> Outcome<UnitId> {
    let scripts = || world.image.tables.units.iter().enumerate().filter(|(_, unit)| !unit.is_module);
    if let Some((index, _)) = scripts().rfind(|(_, unit)| unit.name == path) {
        return Ok(UnitId::new(index));
    }
    let guess = did_you_mean(path, scripts().map(|(_, unit)| unit.name.as_str()));
    fail!(
        "there is no script '{}' in this program{guess}\na script is taken in when a Scene.spawn names it with a literal, or 'scripts' in cog.toml lists it",
        crate::ops::clipped(path, 100)
    )
}

/// A copy of the `state` option, with each value as its variable will hold it.
fn checked_state(world: &mut World, unit: UnitId, state: Object) -> Outcome<Object> {
    let (copy, layout, mut cursor) = (world.new_map()?, world.image.tables.units[unit.index()].state, 0);
    while let Some((key, value, next)) = world.next_entry(state, cursor) {
        let name = key.as_text().map_or("", Text::as_str);
        let Some(Member::Field(slot)) = world.members.spelled(layout, name) else {
            let tables = &world.image.tables;
            let guess =
                did_you_mean(name, tables.layout(layout).fields.iter().skip(1).map(|field| tables.text(field.name)));
            return fail!(
                "the script '{}' has no variable {}{guess}",
                tables.units[unit.index()].name,
                world.quoted(key)
            );
        };
        let value = world.checked_for_field(layout, slot as usize, value)?;
        world.map_set(copy, key, value)?;
        cursor = next;
    }
    Ok(copy)
}

fn spawn(world: &mut World, arguments: &Arguments) -> Outcome {
    let name = arguments.text(world, 0)?;
    let options = match arguments.at(1).is_null() {
        true => SpawnOptions::default(),
        false => spawn_options(world, arguments.read(world, 1, "a map", Value::as_map)?)?,
    };
    let overrides = match (options.script, options.state) {
        (Some(unit), Some(state)) => Some(checked_state(world, unit, state)?),
        (None, Some(state)) if world.map_count(state) > 0 => {
            return fail!("Scene.spawn has a 'state' but no 'script' to give it to");
        }
        _ => None,
    };
    let entity = world.new_entity(name, options.position)?;
    let id = world.entity_id(entity);
    options.tags.iter().for_each(|tag| world.scene.directory.add_tag(id, tag.as_str()));
    match options.script {
        Some(unit) => world.request(Request::Spawn { entity, unit, overrides }),
        None => Ok(entity.into()),
    }
}

fn send(world: &mut World, arguments: &Arguments) -> Outcome {
    let (entity, name) = (arguments.object(world, 0)?, arguments.text(world, 1)?.as_str());
    let Some((function, context)) = world.hook_named(entity, name) else { return Ok(Value::NULL) };
    let arguments = world.heap.array_of(arguments.values[2..].iter().copied())?;
    world.request(Request::Send { entity, function, context, arguments })
}

//! `Scene`, and the methods of entities and canvases.

use super::row::row;
use super::threads::living;
use super::vector::Vector;
use super::{Arguments, Builtin, Effect, Gives, Owner, Passes};
use crate::guess::did_you_mean;
use crate::heap::{Array, Object, Text, Value, View};
use crate::image::{LayoutId, UnitId, entity_slot};
use crate::ops::Member;
use crate::tag::{Tag, Tags};
use crate::threads::Request;
use crate::world::{Outcome, World, fail};

const SCENE: Owner = Owner::Library("Scene");
const ENTITY: Owner = Owner::Native(LayoutId::ENTITY);
const CANVAS: Owner = Owner::Native(LayoutId::CANVAS);

/// A canvas has a map from an element's id to an array of these.
const CANVAS_ELEMENTS: usize = 1;
const TEXT: usize = 0;
const VISIBLE: usize = 1;
const VALUE: usize = 2;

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
    row(CANVAS, "set_text", "id, text", "Sets an element's text to the `str` of `text`.", |world, arguments| {
        let text = world.join_texts(&[arguments.at(2)])?;
        set_element(world, arguments, TEXT, text)
    })
    .effect(Effect::Outside),
    row(CANVAS, "set_visible", "id, visible", "Shows or hides an element.", |world, arguments| {
        let visible = arguments.read(world, 2, "a bool", |value| (value.tag() == Tag::Bool).then_some(value))?;
        set_element(world, arguments, VISIBLE, visible)
    })
    .effect(Effect::Outside),
    row(CANVAS, "set_value", "id, value", "Sets an element's number.", |world, arguments| {
        arguments.number(world, 2)?;
        set_element(world, arguments, VALUE, arguments.at(2))
    })
    .effect(Effect::Outside),
    row(CANVAS, "text", "id", "An element's text, or null until it is set.", |world, arguments| {
        element(world, arguments, TEXT)
    })
    .gives(Gives::Tags(Tags::of(&[Tag::Null, Tag::Text]))),
    row(CANVAS, "visible", "id", "Whether an element is shown, or null until that is set.", |world, arguments| {
        element(world, arguments, VISIBLE)
    })
    .gives(Gives::Tags(Tags::of(&[Tag::Null, Tag::Bool]))),
    row(CANVAS, "value", "id", "An element's number, or null until it is set.", |world, arguments| {
        element(world, arguments, VALUE)
    })
    .gives(Gives::Tags(Tags::of(&[Tag::Null, Tag::Int, Tag::Float]))),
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

fn canvas(world: &mut World, arguments: &Arguments) -> Outcome {
    let name = arguments.text(world, 0)?.into();
    if let Some(canvas) = world.map_get(world.scene.canvases, name) {
        return Ok(canvas);
    }
    let elements = world.new_map()?;
    let canvas = world.heap.new_object(LayoutId::CANVAS, &[name, elements.into()])?.into();
    world.map_set(world.scene.canvases, name, canvas).map(|()| canvas)
}

/// Each canvas's name, with its map of elements.
pub(crate) fn canvas_elements(world: &World) -> Vec<(Value, Object)> {
    let elements = |canvas: Value| canvas.as_object()?.get(&world.heap, CANVAS_ELEMENTS).as_map();
    world.map_entries(world.scene.canvases).filter_map(|(name, canvas)| Some((name, elements(canvas)?))).collect()
}

/// An element's text, whether it is visible, and its value.
pub(crate) fn canvas_properties(element: Array) -> [Value; 3] {
    [TEXT, VISIBLE, VALUE].map(|property| element.at(property))
}

/// The canvas's map of elements, and the id.
fn element_key(world: &World, arguments: &Arguments) -> Outcome<(Option<Object>, Value)> {
    Ok((arguments.object(world, 0)?.get(&world.heap, CANVAS_ELEMENTS).as_map(), arguments.text(world, 1)?.into()))
}

fn element(world: &mut World, arguments: &Arguments, property: usize) -> Outcome {
    let (elements, id) = element_key(world, arguments)?;
    Ok(elements.and_then(|elements| world.map_get(elements, id)?.as_array()?.item(property)).into())
}

fn set_element(world: &mut World, arguments: &Arguments, property: usize, value: Value) -> Outcome {
    let (Some(elements), id) = element_key(world, arguments)? else { return Ok(Value::NULL) };
    let known = world.map_get(elements, id).and_then(Value::as_array);
    let properties = known.map_or_else(|| world.heap.filled_array(VALUE + 1, Value::NULL), Ok)?;
    properties.set(&mut world.heap, property, value)?;
    Ok(world.map_set(elements, id, properties.into())?.into())
}

//! Canvases: the HUD elements that scripts set and a host draws.

use super::row::row;
use super::{Arguments, Builtin, Effect, Gives, Owner};
use crate::heap::{Array, Object, Value};
use crate::image::LayoutId;
use crate::tag::{Tag, Tags};
use crate::world::{Outcome, World};

const CANVAS: Owner = Owner::Native(LayoutId::CANVAS);

/// A canvas has a map from an element's id to an array of these.
const CANVAS_ELEMENTS: usize = 1;
const TEXT: usize = 0;
const VISIBLE: usize = 1;
const VALUE: usize = 2;

pub(super) const ROWS: &[Builtin] = &[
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

pub(super) fn canvas(world: &mut World, arguments: &Arguments) -> Outcome {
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

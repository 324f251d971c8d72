//! Structs, entities and their fields.
//!
//! An entity's layout has only what its host declared, so the fields that scripts add are in a
//! map beside it. Those maps and `anim` hang in `level` under names that no script can spell, and
//! so last as long as the level does.

use super::errors::gsc_row;
use super::operations::admitted;
use super::operators::Operand;
use crate::builtins::{Arguments, Builtin, Effect, Strict};
use crate::heap::{Object, Value};
use crate::image::{LayoutId, LayoutKind, TextId};
use crate::ops::Member;
use crate::tag::{Tag, Tags};
use crate::world::{Outcome, World, fail};
use std::mem::offset_of;

const ANIM: &str = "<anim>";
const ENTITY_FIELDS: &str = "<entity fields>";

pub(super) const ROWS: &[Builtin] = &[
    gsc_row!("level", "", "", |world, _| Ok(world.globals.level.into()))
        .strict(Strict::Global(offset_of!(World, globals.level))),
    gsc_row!("game", "", "", |world, _| Ok(world.globals.game.into()))
        .strict(Strict::Global(offset_of!(World, globals.game))),
    gsc_row!("anim", "", "", |world, _| Ok(world.hidden_map(ANIM)?.into())).strict(Strict::Likely(Tags::ANY)),
    gsc_row!("field", "object, name", "", |world, arguments| world.gsc_field(arguments.at(0), arguments.at(1)))
        .strict(Strict::Field),
    gsc_row!("field_or_undefined", "object, name", "", |world, arguments| world
        .gsc_field(arguments.at(0), arguments.at(1)))
    .strict(Strict::FieldOrNull),
    gsc_row!("set_field", "object, name, value", "", set_field).strict(Strict::SetField).effect(Effect::Outside),
    gsc_row!("is_defined", "x", "`isdefined`, as a bool.", |world, arguments| {
        Ok(world.is_defined(arguments.at(0)).into())
    })
    .strict(Strict::IsPresent),
    gsc_row!("entity", "x, method", "What a built-in method is called on.", |world, arguments| {
        match world.operand(arguments.at(0)).type_name() {
            "entity" => Ok(arguments.at(0)),
            other => fail!("{}: {other} is not an entity", arguments.string(world, 1)?),
        }
    })
    .strict(Strict::Likely(Tags::of(&[Tag::Object]))),
];

impl World {
    pub(super) fn is_removed(&self, object: Object) -> bool {
        match self.image.tables.layout(object.layout()).kind {
            LayoutKind::Host => self.host_object(object).strong_count() == 0,
            _ => object.layout() == LayoutId::ENTITY && !self.is_alive(object),
        }
    }

    pub(super) fn is_defined(&self, value: Value) -> bool {
        !value.is_null() && !value.as_object().is_some_and(|object| self.is_removed(object))
    }

    /// A struct or an entity.
    pub(super) fn gsc_object(&self, value: Value) -> Outcome<Object> {
        match (value.as_object(), self.operand(value)) {
            (Some(object), Operand::Other("struct" | "entity")) => Ok(object),
            (_, other) => fail!("{} is not an object", other.type_name()),
        }
    }

    fn map_under(&mut self, holder: Object, key: Value) -> Outcome<Object> {
        if let Some(map) = self.map_get(holder, key).and_then(Value::as_map) {
            return Ok(map);
        }
        let map = self.new_map()?;
        self.map_set(holder, key, map.into()).map(|()| map)
    }

    fn hidden_map(&mut self, name: &str) -> Outcome<Object> {
        let key = self.heap.new_text(name)?;
        self.map_under(self.globals.level, key.into())
    }

    /// The map of the fields that scripts have added to an object.
    fn added_fields(&mut self, object: Object) -> Outcome<Object> {
        let all = self.hidden_map(ENTITY_FIELDS)?;
        if self.map_get(all, object.into()).is_none() && all.table().is_some_and(|table| table.is_full()) {
            let owners = self.map_entries(all).map(|(owner, _)| owner);
            for removed in owners.filter(|owner| !self.is_defined(*owner)).collect::<Vec<_>>() {
                self.map_remove(all, removed);
            }
        }
        self.map_under(all, object.into())
    }

    /// The name, if an entity's own type has such a field.
    fn own_field(&self, object: Object, name: Value) -> Option<TextId> {
        let name = self.members.text_id(name.as_text()?.as_str())?;
        let is_field = matches!(self.members.of(object.layout(), name)?, Member::Field(_) | Member::HostField { .. });
        is_field.then_some(name)
    }

    fn field_holder(&self, value: Value, name: Value) -> Outcome<Object> {
        self.gsc_object(value).or_else(|_| {
            let (kind, name) = (self.operand(value).type_name(), self.operand(name));
            fail!("{kind} is not a field object, so it has no '{}'", name.shown())
        })
    }

    pub(super) fn gsc_field(&mut self, value: Value, name: Value) -> Outcome {
        let mut holder = self.field_holder(value, name)?;
        if value.tag() == Tag::Object {
            if let Some(name) = self.own_field(holder, name) {
                return self.get_field(value, name).map(admitted).inspect(|field| field.share());
            }
            holder = self.added_fields(holder)?;
        }
        Ok(self.map_get(holder, name).into())
    }
}

fn set_field(world: &mut World, arguments: &Arguments) -> Outcome {
    let (target, name, value) = (arguments.at(0), arguments.at(1), arguments.at(2));
    let mut holder = world.field_holder(target, name)?;
    if target.tag() == Tag::Object {
        if let Some(name) = world.own_field(holder, name) {
            value.share();
            return world.set_field(target, name, value).map(Value::from);
        }
        holder = world.added_fields(holder)?;
    }
    match name.as_text().and_then(|name| world.members.slot_of_key(holder.layout(), name)) {
        Some(slot) => holder.set(&mut world.heap, slot, value),
        None if value.is_null() => _ = world.map_remove(holder, name),
        None => world.map_set(holder, name, value)?,
    }
    Ok(Value::NULL)
}

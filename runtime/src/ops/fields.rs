//! `object.name`: reading it, assigning it, and finding what a call of it runs.

use super::Member;
use crate::builtins::BuiltinId;
use crate::declarations::HostId;
use crate::heap::{Object, Value, View};
use crate::image::{FunctionId, LayoutId, LayoutKind, TextId, entity_slot};
use crate::tag::{Tag, Tags};
use crate::world::{Outcome, World, fail};

/// What `receiver.name(...)` runs.
pub enum Callee {
    Method(FunctionId),
    Builtin(BuiltinId),
    Host(HostId),
    /// What a field or a key holds.
    Value(Value),
}

impl World {
    #[inline]
    pub(crate) fn get_field(&mut self, value: Value, name: TextId) -> Outcome {
        let found = match (value.view(), name) {
            (View::Object(object), _) => match self.member(object, name) {
                Some((holder, Member::Field(slot))) => return self.get_slot(holder, slot as usize),
                Some((_, Member::Method(method))) => Some(Value::function(Tag::Function, method, object)),
                Some((_, Member::HostField { getter: Some(getter), .. })) => return self.call_host(getter, &[value]),
                _ => None,
            },
            (View::Map(map), _) => match self.map_field(map, name) {
                None => self.unset_q0_variable(map, self.text(name))?,
                found => found,
            },
            (View::Array(array), TextId::LENGTH) => Some(array.len().into()),
            (View::Text(text), TextId::LENGTH) => Some(text.len().into()),
            (View::Vec2([x, _]) | View::Vec3([x, _, _]), TextId::X) => Some(x.into()),
            (View::Vec2([_, y]) | View::Vec3([_, y, _]), TextId::Y) => Some(y.into()),
            (View::Vec3([_, _, z]), TextId::Z) => Some(z.into()),
            (View::Thread(thread), TextId::DONE) => Some(self.is_done(thread).into()),
            _ => None,
        };
        found.map_or_else(|| self.no_member(value, name, false), Ok)
    }

    /// A member, and the object that has it: an entity passes on to its script's variables.
    #[inline]
    fn member(&self, object: Object, name: TextId) -> Option<(Object, Member)> {
        if let Some(member) = self.members.of(object.layout(), name) {
            return Some((object, member));
        }
        let state = self.script_state(object)?;
        self.members.of(state.layout(), name).filter(|m| matches!(m, Member::Field(_))).map(|member| (state, member))
    }

    pub(crate) fn script_state(&self, object: Object) -> Option<Object> {
        (object.layout() == LayoutId::ENTITY).then(|| object.get(&self.heap, entity_slot::STATE).as_object())?
    }

    #[inline]
    fn map_field(&self, map: Object, name: TextId) -> Option<Value> {
        if let Some(Member::Field(slot)) = self.members.of(map.layout(), name)
            && let value = map.get(&self.heap, slot as usize)
            && !value.is_unset()
        {
            return Some(value);
        }
        map.table()?.lookup(self.text(name).into())
    }

    #[inline]
    pub(crate) fn get_slot(&self, object: Object, slot: usize) -> Outcome {
        let value = object.get(&self.heap, slot);
        if value.is_unset() { self.unset_slot(object, slot) } else { Ok(value) }
    }

    #[cold]
    fn unset_slot<T>(&self, object: Object, slot: usize) -> Outcome<T> {
        let layout = self.image.tables.layout(object.layout());
        let name = self.image.tables.text(layout.fields[slot].name);
        match layout.kind {
            LayoutKind::Instance => fail!("the field '{name}' of {} has not been set", layout.name),
            LayoutKind::Native => self.destroyed(object, name),
            _ => fail!("'{name}' is used before its declaration has run"),
        }
    }

    /// Unless it is the `first` store, the variable must have been declared.
    #[inline]
    pub(crate) fn set_slot(&mut self, object: Object, slot: usize, value: Value, first: bool) -> Outcome<()> {
        if !first {
            self.get_slot(object, slot)?;
        }
        object.set(&mut self.heap, slot, value);
        Ok(())
    }

    #[inline]
    pub(crate) fn set_field(&mut self, target: Value, name: TextId, value: Value) -> Outcome<()> {
        let spelling = self.text(name);
        match target.view() {
            View::Map(map) => match self.members.of(map.layout(), name) {
                Some(Member::Field(slot)) if !map.get(&self.heap, slot as usize).is_unset() => {
                    self.set_slot(map, slot as usize, value, true)
                }
                _ => Ok(map.table_or_new(&mut self.heap).insert(&mut self.heap, spelling.into(), value)?),
            },
            View::Object(object) => match self.member(object, name) {
                Some((holder, Member::Field(slot))) => {
                    let value = self.checked_for_field(holder.layout(), slot as usize, value)?;
                    let is_instance = self.image.tables.layout(holder.layout()).kind == LayoutKind::Instance;
                    self.set_slot(holder, slot as usize, value, is_instance)
                }
                Some((_, Member::HostField { setter, .. })) => match setter {
                    Some(setter) => self.call_host(setter, &[target, value]).map(drop),
                    None => fail!("'{}' of {} can only be read", spelling.as_str(), self.type_name(target)),
                },
                Some(_) => fail!("cannot assign to the method '{}' of {}", spelling.as_str(), self.type_name(target)),
                None => self.no_member(target, name, false),
            },
            _ if Tags::VECTOR.has(target.tag()) && self.get_field(target, name).is_ok() => {
                fail!("cannot assign a part of this vector: it is a copy, held by no variable, field or element")
            }
            _ => fail!("cannot assign '{}' of {}", spelling.as_str(), self.describe(target)),
        }
    }

    /// The value as a store that finds the field by name would keep it.
    #[inline]
    pub(crate) fn checked_for_field(&self, layout: LayoutId, slot: usize, value: Value) -> Outcome {
        let field = &self.image.tables.layout(layout).fields[slot];
        match field.rule {
            _ if field.constant => fail!("cannot assign to the constant '{}'", self.text(field.name).as_str()),
            Some(rule) => self.coerce(value, rule, field.name),
            None => Ok(value),
        }
    }

    /// Whether `?.` gives up.
    pub(crate) fn lacks(&self, value: Value, name: TextId, call: bool) -> bool {
        match value.view() {
            View::Null => true,
            View::Map(map) => {
                self.map_field(map, name).is_none() && !(call && self.members.builtin(value, name).is_some())
            }
            _ => false,
        }
    }

    #[inline]
    pub(crate) fn callee(&self, receiver: Value, name: TextId) -> Outcome<Callee> {
        let builtin = || self.members.builtin(receiver, name).map(Callee::Builtin);
        let found = match receiver.view() {
            View::Object(object) => match self.member(object, name) {
                Some((_, Member::Method(method))) => Some(Callee::Method(method)),
                // An entity's own methods come before its script's variables.
                Some((holder, _)) if holder != object && builtin().is_some() => builtin(),
                Some((holder, Member::Field(slot))) => Some(Callee::Value(self.get_slot(holder, slot as usize)?)),
                Some((_, Member::HostMethod(method))) => Some(Callee::Host(method)),
                Some((_, Member::HostField { .. })) | None => builtin(),
            },
            View::Map(map) => match self.map_field(map, name) {
                Some(entry) if entry.as_callable().is_some() => Some(Callee::Value(entry)),
                entry => builtin().or(entry.map(Callee::Value)),
            },
            _ => builtin(),
        };
        found.map_or_else(|| self.no_member(receiver, name, true), Ok)
    }
}

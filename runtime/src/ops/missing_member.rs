//! Words the error for a field or a method that is not there, with a guess at what was meant.

use crate::builtins::{self, Owner};
use crate::declarations::HostKind;
use crate::guess::did_you_mean;
use crate::heap::{Object, Value, View};
use crate::image::{LayoutId, TextId, entity_slot};
use crate::world::{Outcome, World, fail};

impl World {
    pub(crate) fn destroyed<T>(&self, entity: Object, member: &str) -> Outcome<T> {
        let name = self.quoted(entity.get(&self.heap, entity_slot::NAME));
        fail!("cannot use '{member}': the entity {name} was destroyed")
    }

    #[cold]
    pub(super) fn no_member<T>(&self, value: Value, id: TextId, is_call: bool) -> Outcome<T> {
        let tables = &self.image.tables;
        let (name, owner) = (tables.text(id), self.type_name(value));
        let (fields, methods) = (self.field_names(value), self.method_names(value));
        let guess = did_you_mean(name, fields.iter().chain(&methods).copied());
        let entity = value.as_object().filter(|object| object.layout() == LayoutId::ENTITY);
        let state = entity.and_then(|entity| self.script_state(entity));
        match value.view() {
            View::Null if is_call => fail!("cannot call '{name}' on null"),
            View::Null => fail!("cannot read '{name}' of null"),
            View::Object(object) if entity.is_some() && !self.is_alive(object) => self.destroyed(object, name),
            _ if state.is_some_and(|state| tables.layout(state.layout()).method(id).is_some()) => {
                fail!("'{name}' is a function of the entity's script, call it with send(\"{name}\")")
            }
            _ if is_call && fields.contains(&name) => fail!("'{name}' of {owner} is not a method, leave out the ()"),
            _ if is_call => fail!("{owner} has no method '{name}'{guess}"),
            View::Map(_) if methods.contains(&name) => fail!("map has no key '{name}', did you mean '{name}()'?"),
            View::Map(_) => fail!("map has no key '{name}'{}", did_you_mean(name, fields)),
            _ if methods.contains(&name) => {
                fail!("'{name}' of {owner} is a method that cannot be taken as a value, call it as {name}()")
            }
            _ if entity.is_some()
                && let Some(hosts) = builtins::libraries::hosts_of(&format!("self.{name}")) =>
            {
                fail!(
                    "{owner} has no field '{name}'{guess}\nthe standard field of that name is not available in this host: {}",
                    hosts.advice()
                )
            }
            _ => fail!("{owner} has no field '{name}'{guess}"),
        }
    }

    pub(crate) fn field_names(&self, value: Value) -> Vec<&str> {
        // A guess among more keys than this would be slow, and seldom right.
        const MOST_KEYS: usize = 200;
        let tables = &self.image.tables;
        match value.view() {
            View::Map(map) => {
                self.map_entries(map).take(MOST_KEYS).filter_map(|(key, _)| Some(key.as_text()?.as_str())).collect()
            }
            View::Object(object) => {
                let holders = [Some(object), self.script_state(object)].into_iter().flatten();
                let fields = holders.flat_map(|holder| &tables.layout(holder.layout()).fields);
                let declared = fields.filter(|field| !tables.is_hidden(field)).map(|field| tables.text(field.name));
                declared.chain(self.host_members(value, HostKind::Getter)).collect()
            }
            View::Array(_) | View::Text(_) => vec!["length"],
            View::Vec2(_) => vec!["x", "y"],
            View::Vec3(_) => vec!["x", "y", "z"],
            View::Thread(_) => vec!["done"],
            _ => Vec::new(),
        }
    }

    pub(super) fn host_members(&self, value: Value, kind: HostKind) -> impl Iterator<Item = &str> {
        let tables = &self.image.tables;
        let owner = value.as_object().and_then(|object| tables.host_type(object.layout()));
        let members =
            tables.host.functions.iter().filter(move |member| member.kind == kind && member.owner.as_deref() == owner);
        members.map(|member| member.name.as_str())
    }

    fn method_names(&self, value: Value) -> Vec<&str> {
        let tables = &self.image.tables;
        let layout = value.as_object().map(Object::layout);
        let mut names: Vec<&str> = match value.view() {
            View::Object(object) => tables.layout(object.layout()).methods.iter().map(|m| tables.text(m.0)).collect(),
            View::Array(_) => tables.prelude_methods.iter().map(|name| tables.text(*name)).collect(),
            _ => Vec::new(),
        };
        let applies = |owner: Owner| match owner {
            Owner::Method(tags) => tags.has(value.tag()),
            Owner::Native(native) => layout == Some(native),
            _ => false,
        };
        names.extend(builtins::all().filter(|(_, row)| applies(row.owner)).map(|(_, row)| row.name));
        names.extend(self.host_members(value, HostKind::Method));
        names
    }
}

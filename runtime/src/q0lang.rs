//! What q0lang needs of the runtime: the variables that an entity's scripts share, and idents.
//!
//! The variables are one map for each entity, among its attachments. Functions and listeners are in it
//! too, under keys that no script can spell. A name that is not in it reads as its *ident*: an object
//! that holds the name. There is one for each name and map, so idents are equal just when their names are.

use crate::heap::{Object, Text, Value, View};
use crate::image::{FunctionId, LayoutId, LayoutKind, entity_slot};
use crate::world::{Outcome, World};
use std::fmt::Write;

/// The name of an ident's layout.
pub const IDENT: &str = "ident";
/// The field of a script's state that holds its variables.
pub const VARIABLES: &str = "<variables>";
/// The key of the entity that has them.
pub const SELF: &str = "<self>";
/// The key of a map from name to ident. Under `true` it has one whose layout the others take.
const IDENTS: &str = "<idents>";

pub fn function_key(name: &str) -> String {
    format!("{name}()")
}

pub fn listener_key(handler: &str) -> String {
    format!("listen {handler}")
}

/// Among an entity's attachments.
fn variables_key() -> Value {
    true.into()
}

impl World {
    fn entry(&mut self, map: Object, key: &str) -> Option<Value> {
        let key = self.heap.new_text(key).ok()?;
        self.map_get(map, key.into())
    }

    fn set_entry(&mut self, map: Object, key: &str, value: Value) -> Outcome<()> {
        let key = self.heap.new_text(key)?;
        self.map_set(map, key.into(), value)
    }

    fn q0_variables(&self, entity: Option<Object>) -> Option<Object> {
        self.attachment(entity, variables_key())?.as_map()
    }

    /// Gives the entity's variables. If it has none yet, they are a copy of `offered` with nothing set.
    pub(crate) fn take_q0_variables(&mut self, offered: Object, sample_ident: Value) -> Outcome<Object> {
        let entity = offered.get(&self.heap, 0).as_object();
        if let Some(known) = self.q0_variables(entity) {
            return Ok(known);
        }
        let (variables, idents) = (self.heap.copy_fields(offered)?, self.new_map()?);
        self.map_set(idents, true.into(), sample_ident)?;
        self.set_entry(variables, IDENTS, idents.into())?;
        for slot in 1..self.image.tables.layout(offered.layout()).fields.len() {
            let name = self.text(self.image.tables.layout(offered.layout()).fields[slot].name);
            let value = self.unset_q0_variable(variables, name)?;
            variables.set(&mut self.heap, slot, value.into());
        }
        self.set_attachment(entity, variables_key(), variables.into()).map(|()| variables)
    }

    /// What a name that was never set reads as. Gives none for any other map than q0lang's variables, and changes neither.
    #[cold]
    pub(crate) fn unset_q0_variable(&mut self, variables: Object, name: Text) -> Outcome<Option<Value>> {
        let Some(idents) = self.entry(variables, IDENTS).and_then(Value::as_map) else { return Ok(None) };
        let sample = self.map_get(idents, true.into()).filter(|sample| self.ident_name(*sample).is_some());
        let Some(sample) = sample.and_then(Value::as_object) else { return Ok(None) };
        Ok(Some(match (name.as_str(), self.map_get(idents, name.into())) {
            ("pi", _) => std::f64::consts::PI.into(),
            ("tau", _) => std::f64::consts::TAU.into(),
            (_, Some(known)) => known,
            (_, None) => {
                let ident = self.heap.new_object(sample.layout(), &[name.into()])?.into();
                self.map_set(idents, name.into(), ident).map(|()| ident)?
            }
        }))
    }

    pub(crate) fn ident_name(&self, value: Value) -> Option<Text> {
        let View::Object(object) = value.view() else { return None };
        let layout = self.image.tables.layout(object.layout());
        (layout.kind == LayoutKind::Native && layout.name == IDENT).then(|| object.get(&self.heap, 0).as_text())?
    }

    /// An ident as its text, and anything else as it is.
    pub(crate) fn q0_to_host(&self, value: Value) -> Value {
        self.ident_name(value).map_or(value, Value::from)
    }

    /// q0lang has one kind of number, and knows objects by their names.
    pub(crate) fn q0_from_host(&self, value: Value) -> Value {
        match value.view() {
            View::Int(int) => (int as f64).into(),
            View::Object(entity) if entity.layout() == LayoutId::ENTITY => entity.get(&self.heap, entity_slot::NAME),
            _ => value,
        }
    }

    /// A number is written as Rust's `Display` does: never with an exponent, and with `NaN` and `-0`.
    pub(crate) fn write_q0_text(&self, out: &mut String, value: Value) -> Outcome<()> {
        match value.view() {
            View::Float(float) => Ok(_ = write!(out, "{float}")),
            _ => self.write_str(out, self.q0_to_host(value)),
        }
    }

    /// What the entity's q0lang scripts have under a listener's key.
    pub(crate) fn q0_listener(&mut self, entity: Option<Object>, key: &str) -> Option<Value> {
        self.entry(self.q0_variables(entity)?, key).filter(|held| held.as_callable().is_some())
    }

    /// The function of that name, and its context.
    pub(crate) fn q0_hook(&mut self, entity: Object, name: &str) -> Option<(FunctionId, Object)> {
        let (function, context) = self.entry(self.q0_variables(Some(entity))?, &function_key(name))?.as_callable()?;
        Some((function, context.as_object()?))
    }

    pub(crate) fn hand_over_q0_variables(&mut self, entity: Object, successor: Object) -> Outcome<()> {
        let Some(variables) = self.q0_variables(Some(entity)) else { return Ok(()) };
        self.set_attachment(Some(successor), variables_key(), variables.into())?;
        self.set_entry(variables, SELF, successor.into())
    }

    /// Gives none unless the state is a q0lang script's.
    pub(crate) fn q0_variables_of_state(&self, state: Object) -> Option<Object> {
        let slot = self.image.tables.layout(state.layout()).slot_of(self.members.text_id(VARIABLES)?)?;
        state.get(&self.heap, slot).as_map()
    }

    /// For a host. Gives none for what was never set.
    pub(crate) fn q0_variable(&mut self, variables: Object, key: &str) -> Option<Value> {
        let value = self.entry(variables, key).filter(|_| !key.starts_with('<'))?;
        self.ident_name(value).is_none_or(|name| name.as_str() != key).then(|| self.q0_to_host(value))
    }

    pub(crate) fn set_q0_variable(&mut self, variables: Object, name: &str, value: Value) -> Outcome<()> {
        if !name.split('.').all(crate::ops::is_name) {
            return crate::world::fail!("'{name}' is not a name that a q0lang variable can have");
        }
        self.set_entry(variables, name, self.q0_from_host(value))
    }
}

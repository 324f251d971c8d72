//! Values as a debugger shows them: a line of text, and parts that can be opened.

use super::{Inspector, StackFrame};
use crate::heap::{Object, Value, View};
use crate::image::{LayoutId, LayoutKind, TextId};
use crate::ops::{clipped, is_name, write_quoted};
use crate::world::Unwind;
use std::ops::Range;

/// In bytes: a container's line takes no more parts after this.
const LONGEST_LINE: usize = 100;
/// In characters.
const LONGEST_TEXT: usize = 10_000;

/// A value, for as long as its `Inspector` lasts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Held(pub(super) usize);

#[derive(Clone, Copy)]
pub(super) enum Slot {
    Constant,
    Register(StackFrame, usize),
    Field(Held, usize),
    Member(Held, TextId),
    /// A container and a key.
    Index(Held, Held),
}

/// Each with its key, unless they are an array's.
type Parts<'a> = Box<dyn Iterator<Item = (Option<Value>, Value)> + 'a>;

pub struct Variable {
    pub name: String,
    pub value: Held,
    pub(super) slot: Slot,
}

impl Inspector<'_> {
    pub(super) fn hold(&mut self, value: Value) -> Held {
        // A world at its limit is the one most in need of a debugger.
        let limit = self.world.heap.limit();
        self.world.heap.set_limit(usize::MAX);
        let pushed = self.held.push(&mut self.world.heap, if value.is_unset() { Value::NULL } else { value });
        self.world.heap.set_limit(limit);
        Held(pushed.map_or(usize::MAX, |()| self.held.len() - 1))
    }

    pub(super) fn raw(&self, held: Held) -> Value {
        self.held.item(held.0).unwrap_or(Value::NULL)
    }

    /// For storing it. GSC copies an array when it is changed, if it may have another holder.
    pub(super) fn shared(&self, held: Held) -> Value {
        self.raw(held).share();
        self.raw(held)
    }

    pub(super) fn variable(&mut self, name: &str, value: Value, slot: Slot) -> Variable {
        let value = self.hold(value);
        self.origins.insert(value, slot);
        Variable { name: name.to_owned(), value, slot }
    }

    pub(super) fn explain(&mut self, unwind: Unwind) -> String {
        self.world.threads.forget_request();
        unwind.into_message().map_or_else(|| "that cannot be done while the script is stopped".to_owned(), String::from)
    }

    pub fn type_name(&self, value: Held) -> &str {
        self.world.type_name(self.raw(value))
    }

    /// As `print` would show it.
    pub fn text(&self, value: Held) -> String {
        self.raw(value).as_text().map_or_else(|| self.summary(value), |text| text.as_str().to_owned())
    }

    /// One line, however large the value is.
    pub fn summary(&self, value: Held) -> String {
        let mut out = String::new();
        match self.raw(value).as_text() {
            Some(text) => write_quoted(&mut out, &clipped(text.as_str(), LONGEST_TEXT)),
            None => self.summarise(&mut out, self.raw(value), 2),
        }
        out
    }

    fn summarise(&self, out: &mut String, value: Value, levels: usize) {
        let (world, kind) = (&*self.world, |object: Object| self.world.image.tables.layout(object.layout()).kind);
        let (parts, [opener, closer]): (Parts, _) = match value.view() {
            View::Array(array) => (Box::new(array.iter().map(|item| (None, item))), ["[", "]"]),
            View::Map(object) | View::Object(object)
                if matches!(kind(object), LayoutKind::Map | LayoutKind::Instance) =>
            {
                out.extend(
                    (kind(object) == LayoutKind::Instance).then(|| [world.type_name(value), " "]).into_iter().flatten(),
                );
                let mut entries = world.map_entries(object).map(|(key, held)| (Some(key), held)).peekable();
                let brackets = if entries.peek().is_some() { ["{ ", " }"] } else { ["{", "}"] };
                (Box::new(entries), brackets)
            }
            _ => return out.push_str(&world.quoted(value)),
        };
        out.push_str(opener);
        for (index, (key, part)) in parts.enumerate() {
            out.push_str(if index == 0 { "" } else { ", " });
            if levels == 0 || out.len() > LONGEST_LINE {
                out.push_str("...");
                break;
            }
            out.extend(key.map(|key| self.key_name(key) + ": "));
            self.summarise(out, part, levels - 1);
        }
        out.push_str(closer);
    }

    fn key_name(&self, key: Value) -> String {
        match key.as_text() {
            Some(text) if is_name(text.as_str()) => text.as_str().to_owned(),
            Some(text) => {
                let mut out = String::new();
                write_quoted(&mut out, text.as_str());
                out
            }
            None => self.world.quoted(key),
        }
    }

    /// How many parts an array or a map has.
    pub fn length(&self, value: Held) -> Option<usize> {
        let value = self.raw(value);
        value.as_array().map(|array| array.len()).or_else(|| Some(self.world.map_count(value.as_map()?)))
    }

    pub fn is_array(&self, value: Held) -> bool {
        self.raw(value).as_array().is_some()
    }

    pub fn has_parts(&self, value: Held) -> bool {
        let is_host = |object: Object| self.world.image.tables.layout(object.layout()).kind == LayoutKind::Host;
        self.length(value)
            .map_or_else(|| self.raw(value).as_object().is_some_and(|it| !is_host(it)), |length| length > 0)
    }

    /// Items, entries or fields, by their positions.
    pub fn parts(&mut self, value: Held, wanted: Range<usize>) -> Vec<Variable> {
        let entries: Vec<(Value, Value)> = match self.raw(value).view() {
            View::Array(array) => {
                (wanted.start..wanted.end.min(array.len())).map(|it| (it.into(), array.at(it))).collect()
            }
            View::Map(map) => self.world.map_entries(map).take(wanted.end).skip(wanted.start).collect(),
            View::Object(object) => {
                return self.fields(object).into_iter().take(wanted.end).skip(wanted.start).collect();
            }
            _ => Vec::new(),
        };
        let part = |(key, part): (Value, Value)| {
            let slot = Slot::Index(value, self.hold(key));
            self.variable(&self.key_name(key), part, slot)
        };
        entries.into_iter().map(part).collect()
    }

    fn fields(&mut self, object: Object) -> Vec<Variable> {
        let (holder, mut fields) = (self.hold(object.into()), Vec::new());
        for (slot, field) in self.world.image.tables.layout(object.layout()).fields.clone().iter().enumerate() {
            let (name, value) = (self.world.text(field.name), object.get(&self.world.heap, slot));
            if !name.as_str().starts_with('<') && !value.is_unset() {
                fields.push(self.variable(name.as_str(), value, Slot::Field(holder, slot)));
            }
        }
        if let Some(state) = self.world.script_state(object).filter(|_| object.layout() == LayoutId::ENTITY) {
            fields.extend(self.fields(state));
        } else if let Some(map) = self.world.q0_variables_of_state(object) {
            let holder = self.hold(map.into());
            for (key, value) in self.world.map_entries(map).collect::<Vec<_>>() {
                // A name that was never set holds itself.
                let is_set = |name: &str| self.world.ident_name(value).is_none_or(|ident| ident.as_str() != name);
                if let Some(name) =
                    key.as_text().filter(|it| it.as_str().split('.').all(is_name) && is_set(it.as_str()))
                {
                    let slot = Slot::Index(holder, self.hold(key));
                    fields.push(self.variable(name.as_str(), value, slot));
                }
            }
        }
        fields
    }
}

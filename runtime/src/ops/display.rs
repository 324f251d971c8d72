//! `str`: values as text. Containers are walked with a stack of our own, so any depth is safe.

use crate::heap::{Value, View};
use crate::image::{FunctionKind, LayoutId, LayoutKind, entity_slot};
use crate::number::{write_float, write_int};
use crate::world::{Outcome, World};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

/// The start of a text that may be too long for a message.
pub fn clipped(text: &str, most_characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most_characters) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}

pub fn write_quoted(out: &mut String, text: &str) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            '\r' => out.push_str("\\r"),
            _ => out.push(character),
        }
    }
    out.push('"');
}

pub fn write_vector(out: &mut String, parts: &[f32]) {
    for (index, part) in parts.iter().enumerate() {
        out.push_str(if index == 0 { "(" } else { ", " });
        write_float(out, *part);
    }
    out.push(')');
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|character| character.is_alphanumeric() || character == '_')
        && !matches!(text, "true" | "false" | "null")
}

enum Step {
    Write(Value),
    Punctuate(&'static str),
    /// Goes on through a container from a cursor.
    Continue(Value, u64),
}

impl World {
    #[inline]
    pub(crate) fn write_str(&self, out: &mut String, value: Value) -> Outcome<()> {
        match value.view() {
            View::Text(text) => self.write_checked(out, text.as_str())?,
            View::Int(int) => write_int(out, int),
            View::Array(_) | View::Map(_) | View::Object(_) => self.write_container(out, value)?,
            _ => self.write_leaf(out, value),
        }
        Ok(())
    }

    /// Refuses to let `out` grow past what a string could hold.
    #[inline]
    pub(crate) fn write_checked(&self, out: &mut String, text: &str) -> Outcome<()> {
        if out.capacity() - out.len() < text.len() {
            self.heap.check_text_room(out.len() + text.len())?;
            self.keep_watch(out.len())?;
        }
        out.push_str(text);
        Ok(())
    }

    /// A short value as it would appear inside a container, for a message.
    pub(crate) fn quoted(&self, value: Value) -> String {
        let mut out = String::new();
        match value.view() {
            View::Text(text) => write_quoted(&mut out, &clipped(text.as_str(), 40)),
            _ => self.write_leaf(&mut out, value),
        }
        out
    }

    fn write_leaf(&self, out: &mut String, value: Value) {
        match value.view() {
            View::Bool(truth) => out.push_str(if truth { "true" } else { "false" }),
            View::Int(int) => write_int(out, int),
            View::Float(float) => write_float(out, float),
            View::Vec2(parts) => write_vector(out, &parts),
            View::Vec3(parts) => write_vector(out, &parts),
            View::Text(text) => write_quoted(out, text.as_str()),
            View::Function(function) | View::Class(function) => {
                let signature = &self.image.function(function).signature;
                match signature.kind {
                    FunctionKind::Lambda | FunctionKind::ThreadStart => out.push_str("<fn>"),
                    FunctionKind::Constructor => out.extend(["<class ", &signature.name, ">"]),
                    _ => out.extend(["<fn ", &signature.name, ">"]),
                }
            }
            View::Thread(_) => out.push_str("<thread>"),
            View::Object(object) if matches!(object.layout(), LayoutId::ENTITY | LayoutId::CANVAS) => {
                let slot = if object.layout() == LayoutId::ENTITY { entity_slot::NAME } else { 0 };
                let name = object.get(&self.heap, slot).as_text().map_or("", |name| name.as_str());
                out.extend(["<", self.type_name(value), " ", name, ">"]);
            }
            View::Object(_) => out.extend(["<", self.type_name(value), ">"]),
            View::Null | View::Array(_) | View::Map(_) => out.push_str(self.type_name(value)),
        }
    }

    fn write_container(&self, out: &mut String, root: Value) -> Outcome<()> {
        let (mut steps, mut open) = (vec![Step::Write(root)], FxHashSet::default());
        let mut written = out.len();
        while let Some(step) = steps.pop() {
            self.heap.check_text_room(out.len())?;
            self.keep_watch(out.len() - std::mem::replace(&mut written, out.len()))?;
            match step {
                Step::Punctuate(text) => out.push_str(text),
                Step::Write(value) => {
                    let (opener, cycle) = match value.view() {
                        View::Array(_) => ("[", "...]"),
                        View::Map(_) => ("{", "...}"),
                        View::Object(object)
                            if self.image.tables.layout(object.layout()).kind == LayoutKind::Instance =>
                        {
                            out.push_str(self.type_name(value));
                            (" {", "...}")
                        }
                        _ => {
                            self.write_leaf(out, value);
                            continue;
                        }
                    };
                    out.push_str(opener);
                    if open.insert(value.cell()) { steps.push(Step::Continue(value, 0)) } else { out.push_str(cycle) }
                }
                Step::Continue(container, cursor) => {
                    if !self.write_next_item(out, container, cursor, &mut steps) {
                        open.remove(&container.cell());
                    }
                }
            }
        }
        Ok(())
    }

    /// Gives false, having closed the container, if there is none.
    fn write_next_item(&self, out: &mut String, container: Value, cursor: u64, steps: &mut Vec<Step>) -> bool {
        if let Some(array) = container.as_array() {
            let Some(item) = array.item(cursor as usize) else {
                out.push(']');
                return false;
            };
            out.push_str(if cursor == 0 { "" } else { ", " });
            steps.extend([Step::Continue(container, cursor + 1), Step::Write(item)]);
            return true;
        }
        let Some((key, value, next)) = container.as_object().and_then(|object| self.next_entry(object, cursor)) else {
            out.push_str(if cursor == 0 { "}" } else { " }" });
            return false;
        };
        out.push_str(if cursor == 0 { " " } else { ", " });
        steps.extend([Step::Continue(container, next), Step::Write(value), Step::Punctuate(": ")]);
        match key.as_text().map(|text| text.as_str()).filter(|text| is_name(text)) {
            Some(name) => out.push_str(name),
            None => steps.push(Step::Write(key)),
        }
        true
    }
}

//! Writes JSON, laid out as JavaScript's `JSON.stringify` does it.

use crate::builtins::Arguments;
use crate::heap::{Value, View};
use crate::image::LayoutKind;
use crate::number::write_float;
use crate::world::{Outcome, World, fail};
use rustc_hash::FxHashSet;
use std::fmt::Write;

const WIDEST_INDENT: usize = 10;

pub(super) fn encode(world: &mut World, arguments: &Arguments) -> Outcome {
    let indent = match arguments.at(1).view() {
        View::Null => String::new(),
        View::Text(text) => text.as_str().chars().take(WIDEST_INDENT).collect(),
        _ => " ".repeat(arguments.count(world, 1)?.min(WIDEST_INDENT)),
    };
    world.build_text(|world, out| Encoder { world, out, indent: &indent }.write(arguments.at(0)))
}

struct Encoder<'a> {
    world: &'a World,
    out: &'a mut String,
    indent: &'a str,
}

impl Encoder<'_> {
    fn write(&mut self, root: Value) -> Outcome<()> {
        // The containers that are open, each with its cursor.
        let (mut open, mut seen): (Vec<(Value, u64)>, _) = (Vec::new(), FxHashSet::default());
        let (mut next, mut written) = (Some(root), 0);
        loop {
            self.world.heap.check_text_room(self.out.len())?;
            self.world.keep_watch(self.out.len() - std::mem::replace(&mut written, self.out.len()))?;
            if let Some(value) = next.take()
                && let Some(opener) = self.write_leaf(value, open.len())?
            {
                if !seen.insert(value.cell()) {
                    return fail!("json.encode cannot write {} that is inside itself", self.world.describe(value));
                }
                self.out.push(opener);
                open.push((value, 0));
            }
            let Some((container, cursor)) = open.pop() else { return Ok(()) };
            let entry = match container.view() {
                View::Array(array) => array.item(cursor as usize).map(|item| (None, item, cursor + 1)),
                _ => {
                    container.as_object().and_then(|o| self.world.next_entry(o, cursor)).map(|e| (Some(e.0), e.1, e.2))
                }
            };
            let Some((key, item, after)) = entry else {
                if cursor > 0 {
                    self.new_line(open.len());
                }
                self.out.push(if container.as_array().is_some() { ']' } else { '}' });
                seen.remove(&container.cell());
                continue;
            };
            self.out.push_str(if cursor > 0 { "," } else { "" });
            open.push((container, after));
            self.new_line(open.len());
            if let Some(key) = key {
                let mut name = String::new();
                self.world.write_str(&mut name, key)?;
                self.write_text(&name);
                self.out.push_str(if self.indent.is_empty() { ":" } else { ": " });
            }
            next = Some(item);
        }
    }

    fn new_line(&mut self, depth: usize) {
        if !self.indent.is_empty() {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n(self.indent, depth));
        }
    }

    /// Gives the opening bracket instead, if the value is a container.
    fn write_leaf(&mut self, value: Value, depth: usize) -> Outcome<Option<char>> {
        match value.view() {
            View::Array(_) => return Ok(Some('[')),
            View::Map(_) => return Ok(Some('{')),
            View::Object(object) if self.world.image.tables.layout(object.layout()).kind == LayoutKind::Instance => {
                return Ok(Some('{'));
            }
            View::Null | View::Bool(_) | View::Int(_) => self.world.write_str(self.out, value)?,
            View::Float(float) if float.is_finite() => write_float(self.out, float),
            View::Text(text) => self.write_text(text.as_str()),
            View::Vec2(parts) if parts.iter().all(|part| part.is_finite()) => self.write_vector(&parts, depth),
            View::Vec3(parts) if parts.iter().all(|part| part.is_finite()) => self.write_vector(&parts, depth),
            View::Float(_) | View::Vec2(_) | View::Vec3(_) => {
                return fail!("json.encode cannot write {}", self.world.quoted(value));
            }
            _ => return fail!("json.encode cannot write {}", self.world.describe(value)),
        }
        Ok(None)
    }

    fn write_vector(&mut self, parts: &[f32], depth: usize) {
        for (index, part) in parts.iter().enumerate() {
            self.out.push(if index == 0 { '[' } else { ',' });
            self.new_line(depth + 1);
            write_float(self.out, *part);
        }
        self.new_line(depth);
        self.out.push(']');
    }

    fn write_text(&mut self, text: &str) {
        self.out.push('"');
        for character in text.chars() {
            match character {
                '"' | '\\' => self.out.extend(['\\', character]),
                '\n' => self.out.push_str("\\n"),
                '\t' => self.out.push_str("\\t"),
                '\r' => self.out.push_str("\\r"),
                '\u{8}' => self.out.push_str("\\b"),
                '\u{C}' => self.out.push_str("\\f"),
                ..' ' => drop(write!(self.out, "\\u{:04x}", u32::from(character))),
                _ => self.out.push(character),
            }
        }
        self.out.push('"');
    }
}

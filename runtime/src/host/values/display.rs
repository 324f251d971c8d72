//! A host's values as text, the way `print` shows them.

use super::handle::Root;
use super::{Array, Function, HostObject, Map, Object, ScriptThread, Value};
use crate::number::{write_float, write_int};
use crate::ops::{is_name, write_quoted, write_vector};
use std::fmt::{Debug, Display, Formatter, Result};
use std::sync::Arc;

enum Step {
    Write(Value),
    Key(Value),
    Punctuate(&'static str),
    /// The container at this address is over.
    Close(usize),
}

fn write_rooted(out: &mut String, root: &Root) {
    let mut written = String::new();
    root.access(|core, value| {
        // This is the host's own work, which an interrupt is not meant for.
        let watched = core.watchdog.interrupts_before.take();
        if core.write_str(&mut written, value).is_err() {
            written = core.describe(value);
        }
        core.watchdog.interrupts_before = watched;
    });
    out.push_str(&written);
}

/// Strings are quoted. Containers that have no world are walked here, and the rest by their world.
fn write_item(out: &mut String, value: &Value) {
    let (mut steps, mut open) = (vec![Step::Write(value.clone())], rustc_hash::FxHashSet::default());
    while let Some(step) = steps.pop() {
        let mut inside = Vec::new();
        match step {
            Step::Punctuate(text) => out.push_str(text),
            Step::Close(address) => _ = open.remove(&address),
            Step::Write(Value::Array(array)) => match (array.0.root.get(), Arc::as_ptr(&array.0).addr()) {
                (Some(root), _) => write_rooted(out, root),
                (None, address) if !open.insert(address) => out.push_str("[...]"),
                (None, address) => {
                    out.push('[');
                    inside.extend(
                        array.to_vec().into_iter().flat_map(|item| [Step::Punctuate(", "), Step::Write(item)]).skip(1),
                    );
                    inside.extend([Step::Punctuate("]"), Step::Close(address)]);
                }
            },
            Step::Write(Value::Map(map)) => match (map.0.root.get(), Arc::as_ptr(&map.0).addr()) {
                (Some(root), _) => write_rooted(out, root),
                (None, address) if !open.insert(address) => out.push_str("{...}"),
                (None, address) => {
                    out.push('{');
                    for (key, value) in map.entries() {
                        let separator = Step::Punctuate(if inside.is_empty() { " " } else { ", " });
                        inside.extend([separator, Step::Key(key), Step::Punctuate(": "), Step::Write(value)]);
                    }
                    inside.extend([Step::Punctuate(if inside.is_empty() { "}" } else { " }" }), Step::Close(address)]);
                }
            },
            Step::Key(Value::String(name)) if is_name(&name) => out.push_str(&name),
            Step::Key(other) => inside.push(Step::Write(other)),
            Step::Write(Value::Null) => out.push_str("null"),
            Step::Write(Value::Bool(truth)) => out.push_str(if truth { "true" } else { "false" }),
            Step::Write(Value::Integer(int)) => write_int(out, int),
            Step::Write(Value::Float(float)) => write_float(out, float),
            Step::Write(Value::String(text)) => write_quoted(out, &text),
            Step::Write(Value::Vec2(parts)) => write_vector(out, &parts),
            Step::Write(Value::Vec3(parts)) => write_vector(out, &parts),
            Step::Write(
                Value::Object(Object(root))
                | Value::Thread(ScriptThread(root))
                | Value::Function(Function { root, .. }),
            ) => {
                write_rooted(out, &root);
            }
            Step::Write(Value::Host(_)) => out.push_str("<host object>"),
        }
        steps.extend(inside.into_iter().rev());
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Value::String(text) => out.pad(text),
            _ => Debug::fmt(self, out),
        }
    }
}

/// As `Display`, with a string in quotes.
impl Debug for Value {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let mut text = String::new();
        write_item(&mut text, self);
        out.pad(&text)
    }
}

macro_rules! debug_as_value {
    ($($handle:ty),*) => {
        $(impl Debug for $handle {
            fn fmt(&self, out: &mut Formatter) -> Result {
                Debug::fmt(&Value::from(self.clone()), out)
            }
        })*
    };
}

debug_as_value!(Array, Map, Object, Function, ScriptThread, HostObject);

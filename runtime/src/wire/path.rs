//! Names the way to a value that cannot cross, as in `value.crew[2].ship`.

use super::Encoder;
use super::encode::ROOT;
use crate::heap::{Object, Value, View};
use crate::image::{LayoutId, LayoutKind, entity_slot};
use crate::ops::{clipped, is_name};

/// How many steps are shown at each end of a long path.
const SHOWN: usize = 12;

impl Encoder<'_> {
    /// `end` is part of the contents being written.
    pub(super) fn path_to(&self, end: Value) -> String {
        let (mut chain, mut next) = (vec![end], self.current);
        while next != ROOT {
            let (node, parent) = self.nodes[next as usize];
            chain.push(node);
            next = parent;
        }
        chain.reverse();
        // An entity or a module says more about where to look than whatever led to it.
        let named = (0..chain.len() - 1).rev().find_map(|start| Some((start, self.own_name(chain[start])?)));
        let (start, mut path) = named.unwrap_or_else(|| (0, self.root_name.to_string()));
        let steps = chain.len() - 1 - start;
        for (index, pair) in chain[start..].windows(2).enumerate() {
            if index < SHOWN || index + SHOWN >= steps {
                path += &self.step(pair[0], pair[1]);
            } else if index == SHOWN {
                path += " ... ";
            }
        }
        path
    }

    fn own_name(&self, value: Value) -> Option<String> {
        let (world, object) = (&*self.world, value.as_object()?);
        if object.layout() == LayoutId::ENTITY {
            return Some(format!("Scene.find({})", world.quoted(object.get(&world.heap, entity_slot::NAME))));
        }
        let module = world.image.tables.units.iter().find(|unit| unit.is_module && unit.state == object.layout());
        module.map(|module| module.name.clone())
    }

    fn step(&self, from: Value, to: Value) -> String {
        let is_it = |value: Value| value.cell() == to.cell();
        match from.view() {
            View::Array(array) => format!("[{}]", array.iter().position(is_it).unwrap_or(0)),
            View::Map(map) => match self.world.map_entries(map).find(|(_, value)| is_it(*value)) {
                Some((key, _)) => match key.as_text().filter(|text| is_name(text.as_str())) {
                    Some(name) => format!(".{}", clipped(name.as_str(), 60)),
                    None => format!("[{}]", self.world.quoted(key)),
                },
                None => ".<a key>".to_owned(),
            },
            View::Object(object) => self.step_to_field(object, &is_it),
            View::Thread(thread) if !is_it(thread.result()) => ".<a variable of the thread>".to_owned(),
            _ => String::new(),
        }
    }

    fn step_to_field(&self, object: Object, is_it: &dyn Fn(Value) -> bool) -> String {
        let tables = &self.world.image.tables;
        let layout = tables.layout(object.layout());
        let slot = (0..layout.fields.len()).find(|slot| is_it(object.get(&self.world.heap, *slot)));
        match (layout.kind, slot.map(|slot| tables.text(layout.fields[slot].name))) {
            (_, None) => ".<a thread that waits on it>".to_owned(),
            (_, Some("<threads>")) => ".<its threads>".to_owned(),
            (_, Some(name)) if name.starts_with("<operand") => ".<an argument>".to_owned(),
            (kind, Some(name)) if kind == LayoutKind::Cell || name.starts_with('<') => String::new(),
            (LayoutKind::Captures, Some(name)) => format!(".<captured {name}>"),
            (_, Some(name)) => format!(".{name}"),
        }
    }
}

//! Writes a graph of values.

use super::names::Mentions;
use super::{Codecs, Numbering, Purpose, Refusal, Writer, code};
use crate::heap::{Cell, Object, Table, Thread, ThreadState, Value, View};
use crate::image::{LayoutId, LayoutKind};
use crate::number::portable_part_bits;
use crate::scene::is_of_scene;
use crate::world::World;
use rustc_hash::FxHashSet;
use std::borrow::Cow;

/// The parent of a value that no other led to.
pub(super) const ROOT: u32 = u32::MAX;

pub struct Encoder<'w> {
    pub world: &'w mut World,
    pub out: Writer,
    purpose: Purpose,
    codecs: &'w dyn Codecs,
    numbering: Numbering,
    /// By number, each with the one that first led to it.
    pub(super) nodes: Vec<(Value, u32)>,
    /// How many of them have their contents written.
    written: usize,
    /// The one whose contents are being written.
    pub(super) current: u32,
    pub mentions: Mentions,
    /// The states that can be named.
    pub states: Vec<Object>,
    /// What an error calls the root that is being written.
    pub root_name: Cow<'static, str>,
    /// The threads that a save ends.
    pub paused: FxHashSet<Cell>,
}

impl<'w> Encoder<'w> {
    pub fn new(world: &'w mut World, purpose: Purpose, codecs: &'w dyn Codecs, states: &[Object]) -> Encoder<'w> {
        let mut numbering = Numbering::new();
        states.iter().zip(1..).for_each(|(state, number)| *numbering.place_of(state.cell()) = number);
        Encoder {
            paused: FxHashSet::default(),
            out: Writer::default(),
            nodes: Vec::new(),
            written: 0,
            current: ROOT,
            mentions: Mentions::default(),
            states: states.to_vec(),
            root_name: "value".into(),
            world,
            purpose,
            codecs,
            numbering,
        }
    }

    /// Writes a value, and then the contents of all that it leads to.
    pub fn root(&mut self, value: Value) -> Result<(), Refusal> {
        self.value(value).and_then(|()| self.write_contents())
    }

    pub fn write_contents(&mut self) -> Result<(), Refusal> {
        while let Some(&(node, _)) = self.nodes.get(self.written) {
            self.current = self.written as u32;
            self.written += 1;
            match node.view() {
                View::Array(array) => {
                    self.out.count(array.len());
                    array.iter().try_for_each(|item| self.value(item))?;
                }
                View::Map(object) | View::Object(object) => self.fields(object)?,
                View::Thread(thread) if self.purpose == Purpose::Save => self.thread_contents(thread)?,
                View::Thread(thread) => self.value(thread.result())?,
                _ => {}
            }
        }
        self.current = ROOT;
        Ok(())
    }

    pub fn value(&mut self, value: Value) -> Result<(), Refusal> {
        match value.view() {
            View::Null => self.out.byte(if value.is_unset() { code::UNSET } else { code::NULL }),
            View::Bool(truth) => self.out.byte(if truth { code::TRUE } else { code::FALSE }),
            View::Int(int) => {
                self.out.byte(code::INT);
                self.out.int(int);
            }
            View::Float(float) => {
                self.out.byte(code::FLOAT);
                self.out.float(float);
            }
            View::Vec2(parts) => self.vector(code::VEC2, &parts),
            View::Vec3(parts) => self.vector(code::VEC3, &parts),
            View::Text(text) if self.is_new(value, text.cell(), code::TEXT) => self.out.text(text.as_str()),
            View::Array(array) if self.purpose == Purpose::Save && array == self.world.globals.arguments => {
                self.out.byte(code::ARGUMENTS);
            }
            View::Array(array) => _ = self.is_new(value, array.cell(), code::ARRAY),
            View::Map(object) | View::Object(object) => return self.object(value, object),
            View::Function(_) | View::Class(_) => return self.function(value),
            View::Thread(thread) if self.is_new(thread.into(), thread.cell(), code::THREAD) => {
                return self.thread(thread);
            }
            View::Text(_) | View::Thread(_) => {}
        }
        Ok(())
    }

    fn vector(&mut self, code: u8, parts: &[f32]) {
        self.out.byte(code);
        parts.iter().for_each(|part| self.out.0.extend_from_slice(&portable_part_bits(*part).to_le_bytes()));
    }

    #[inline(always)]
    fn seen(&mut self, number: u32) {
        self.out.byte(code::SEEN);
        self.out.number(number.into());
    }

    /// Writes its number if it has one, and otherwise gives it one and writes the code.
    fn is_new(&mut self, value: Value, cell: Cell, code: u8) -> bool {
        let place = self.numbering.place_of(cell);
        if let Some(number) = place.checked_sub(1) {
            self.seen(number);
            return false;
        }
        self.nodes.push((value, self.current));
        *place = self.nodes.len() as u32;
        self.out.byte(code);
        true
    }

    /// Gives the next number to a new object that the reader will make by itself.
    pub fn number(&mut self, object: Object) {
        self.nodes.push((object.into(), ROOT));
        *self.numbering.place_of(object.cell()) = self.nodes.len() as u32;
    }

    fn function(&mut self, value: Value) -> Result<(), Refusal> {
        let Some((function, context)) = value.as_callable() else { return Ok(()) };
        let number = match self.purpose {
            Purpose::Save => function.index(),
            _ if self.world.image.outline.functions[function.index()].is_left_over => {
                return Err(self.cannot_cross(value, "its code is from before a reload"));
            }
            _ => self.mentions.functions.number(function.index()),
        };
        self.out.byte(code::FUNCTION);
        self.out.count(number);
        context.as_object().map_or(Ok(()), |object| self.object(object.into(), object))
    }

    fn thread(&mut self, thread: Thread) -> Result<(), Refusal> {
        match self.purpose {
            Purpose::Save => self.thread_header(thread),
            _ if thread.state() == ThreadState::Unstarted => {}
            _ => {
                return Err(self
                    .cannot_cross(thread.into(), "it has started, and only an async call that has not can be copied"));
            }
        }
        Ok(())
    }

    fn object(&mut self, value: Value, object: Object) -> Result<(), Refusal> {
        let is_save = self.purpose == Purpose::Save;
        // Reading the object itself would miss the cache.
        if is_save && let Some(number) = self.numbering.place_of(object.cell()).checked_sub(1) {
            self.seen(number);
            return Ok(());
        }
        let layout = object.layout();
        let kind = self.world.image.tables.layout(layout).kind;
        match kind {
            _ if object == self.world.machine.no_context => self.out.byte(code::NO_CONTEXT),
            LayoutKind::Host if self.is_new(value, object.cell(), code::HOST) => return self.host_object(object),
            LayoutKind::Host => {}
            LayoutKind::State if !is_save => return self.state(object),
            _ if is_of_scene(layout) && !is_save => {
                return Err(self.cannot_cross(value, "it is part of its world's scene"));
            }
            _ if self.is_new(value, object.cell(), code::OBJECT) => return self.layout(value, layout),
            _ => {}
        }
        Ok(())
    }

    fn layout(&mut self, of: Value, layout: LayoutId) -> Result<(), Refusal> {
        let number = match self.purpose {
            Purpose::Save => layout.index(),
            _ if of.as_map().is_none() && self.world.image.outline.layouts[layout.index()].is_left_over => {
                return Err(self.cannot_cross(of, "its code is from before a reload"));
            }
            _ => self.mentions.layouts.number(layout.index()),
        };
        self.out.count(number);
        Ok(())
    }

    fn state(&mut self, state: Object) -> Result<(), Refusal> {
        self.out.byte(code::STATE);
        self.mentions.has_state = true;
        let place = self.numbering.place_of(state.cell());
        if let Some(number) = place.checked_sub(1) {
            self.out.number(number.into());
            return Ok(());
        }
        if self.purpose == Purpose::Message {
            // Another instance of the same script will do as well as the one that is sending.
            let same = self.states.iter().position(|own| own.layout() == state.layout());
            let why = "only the sending script's own variables have a counterpart on the other side";
            return same.map(|number| self.out.count(number)).ok_or_else(|| self.cannot_cross(state.into(), why));
        }
        self.states.push(state);
        *place = self.states.len() as u32;
        self.out.count(self.states.len() - 1);
        self.layout(state.into(), state.layout())
    }

    #[cold]
    fn host_object(&mut self, object: Object) -> Result<(), Refusal> {
        let bytes = self.codecs.encode(self.world, object).map_err(|why| self.cannot_cross(object.into(), &why))?;
        if bytes.is_none() && self.purpose != Purpose::Save {
            return Err(self.cannot_cross(object.into(), "it no longer exists, so its handle is stale"));
        }
        self.out.text(self.world.type_name(object.into()));
        self.out.byte(bytes.is_some().into());
        bytes.inspect(|bytes| self.out.bytes(bytes));
        Ok(())
    }

    fn fields(&mut self, object: Object) -> Result<(), Refusal> {
        let layout = self.world.image.tables.layout(object.layout());
        let (kind, count) = (layout.kind, layout.fields.len());
        match kind {
            LayoutKind::Host => {}
            _ if is_of_scene(object.layout()) => self.scene_object(object)?,
            _ => (0..count).try_for_each(|slot| self.value(object.get(&self.world.heap, slot)))?,
        }
        if kind == LayoutKind::Map {
            object.table().map(|table| self.entries(table)).transpose()?.unwrap_or_else(|| self.out.count(0));
        }
        if self.purpose == Purpose::Save { self.waiters(object) } else { Ok(()) }
    }

    /// A loop over a map knows its place by a serial number, so a save keeps the gaps that removed keys left.
    fn entries(&mut self, table: Table) -> Result<(), Refusal> {
        let has_gaps = self.purpose == Purpose::Save && table.next_serial() != table.count() as u64;
        self.out.count(table.count() << 1 | usize::from(has_gaps));
        let mut serial = 0;
        while let Some((key, value, after)) = table.next(serial) {
            if has_gaps {
                self.out.number(after - 1 - serial);
            }
            self.value(key)?;
            self.value(value)?;
            serial = after;
        }
        if has_gaps {
            self.out.number(table.next_serial() - serial);
        }
        Ok(())
    }

    #[cold]
    fn cannot_cross(&self, value: Value, why: &str) -> Refusal {
        let verb = match self.purpose {
            Purpose::Message => "send",
            Purpose::Job => "copy",
            Purpose::Save => "save",
        };
        let layout = value.as_object().map(|object| self.world.image.tables.layout(object.layout()));
        let what = match layout.map(|layout| (layout.kind, &layout.name)) {
            Some((LayoutKind::State, name)) => format!("bound to the script '{name}'"),
            Some((LayoutKind::Captures | LayoutKind::Cell, _)) => "a function".to_owned(),
            _ => self.world.describe(value),
        };
        Refusal::of(format_args!("cannot {verb} {}, which is {what}: {why}", self.path_to(value)))
    }
}

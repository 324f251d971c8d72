//! Checks a graph that came from outside for all that the runtime and generated code take for granted.

use super::{Catalogue, Numbering, Refusal, ensure};
use crate::heap::{Object, Thread, Value, View};
use crate::image::{Fact, FunctionId, FunctionKind, LayoutId, LayoutKind, Trust};
use crate::tag::Tag;
use crate::world::World;
use std::sync::Arc;

/// Whose an object is. The runtime trusts what it keeps in arrays and maps of its own, so no script may get hold of one.
#[derive(Clone, Copy)]
pub enum Mark {
    Script = 1,
    Guard,
    Record,
    Canvases,
    Elements,
    Properties,
}

pub struct Audit<'w> {
    pub world: &'w World,
    pub catalogue: Arc<Catalogue>,
    marks: Numbering,
    open: Vec<Value>,
    /// The slots of threads that are unset, and must not be.
    pub blanks: Vec<(Thread, usize)>,
}

impl<'w> Audit<'w> {
    /// `own` are objects that the world had before, which are not looked into.
    pub fn new(world: &'w mut World, own: &[Object]) -> Audit<'w> {
        let (catalogue, mut marks) = (world.catalogue(), Numbering::new());
        own.iter().for_each(|object| *marks.place_of(object.cell()) = Mark::Script as u32);
        Audit { world, catalogue, marks, open: Vec::new(), blanks: Vec::new() }
    }

    /// Gives whether it is met for the first time.
    pub fn claim(&mut self, value: Value, owner: Mark) -> Result<bool, Refusal> {
        let mark =
            self.marks.place_of(value.cell().ok_or(Refusal::Corrupt("one of the runtime's records is missing"))?);
        let before = std::mem::replace(mark, owner as u32);
        ensure(before == 0 || before == owner as u32, "one of the runtime's records is shared").map(|()| before == 0)
    }

    pub fn check(&mut self, roots: &[Value]) -> Result<(), Refusal> {
        roots.iter().try_for_each(|root| self.visit(*root))?;
        while let Some(value) = self.open.pop() {
            match value.view() {
                View::Array(array) => array.iter().try_for_each(|item| self.visit(item))?,
                View::Map(object) | View::Object(object) => self.object(object)?,
                View::Thread(thread) => self.thread(thread)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// A value that a script may come to hold.
    pub fn visit(&mut self, mut value: Value) -> Result<(), Refusal> {
        ensure(!value.is_unset(), "a value is missing")?;
        if let Some((function, context)) = value.as_callable() {
            self.function(function, value.tag(), context)?;
            value = context;
        }
        if value.cell().is_some() && value.tag() != Tag::Text && self.claim(value, Mark::Script)? {
            self.open.push(value);
        }
        Ok(())
    }

    fn function(&self, function: FunctionId, tag: Tag, context: Value) -> Result<(), Refusal> {
        let kind = self.world.image.functions.get(function.index()).map(|function| function.signature.kind);
        let is_sound = kind.is_some_and(|kind| (kind == FunctionKind::Constructor) == (tag == Tag::Class))
            && self.is_context_of(function, context);
        ensure(is_sound, "a function is bound to something that its code does not expect")
    }

    pub fn is_context_of(&self, function: FunctionId, context: Value) -> bool {
        let trust = |fact: &Fact| if let Fact::Context(trust) = *fact { Some(trust) } else { None };
        self.facts(function).iter().map_while(trust).all(|trust| self.holds(trust, context))
    }

    /// In order.
    pub fn facts(&self, function: FunctionId) -> &[Fact] {
        &self.catalogue.survey.facts[function.index()]
    }

    pub fn holds(&self, trust: Trust, value: Value) -> bool {
        let Some(object) = value.as_object() else { return false };
        match trust {
            Trust::Object => true,
            Trust::Layout(layout) => object.layout() == layout,
            Trust::Holder(name, held) => {
                let Some(layout) = self.world.image.tables.layouts.get(object.layout().index()) else { return false };
                // The slot itself is checked with the rest of its object.
                let slots = &self.catalogue.survey.slots[object.layout().index()];
                let is_checked =
                    |slot: usize| slots.contains(&(slot as u32, held.map_or(Trust::Object, Trust::Layout)));
                layout.kind == LayoutKind::Instance && layout.slot_of(name).is_none_or(is_checked)
            }
            Trust::Unknown => false,
        }
    }

    fn object(&mut self, object: Object) -> Result<(), Refusal> {
        let (world, id) = (self.world, object.layout());
        let layout = world.image.tables.layouts.get(id.index()).ok_or(Refusal::Corrupt("an object has no layout"))?;
        if id == LayoutId::CANVAS {
            self.canvas(object)?;
        }
        for (slot, field) in layout.fields.iter().enumerate().filter(|_| id != LayoutId::CANVAS) {
            let value = object.get(&world.heap, slot);
            // Every read of a field checks that it is set.
            if !value.is_unset() {
                ensure(field.rule.is_none_or(|rule| world.is(value, rule)), "a typed field holds another type")?;
                self.visit(value)?;
            }
        }
        for &(slot, trust) in &self.catalogue.survey.slots[id.index()] {
            let value = object.get(&world.heap, slot as usize);
            ensure(
                value.is_unset() || self.holds(trust, value),
                "an object holds something that its code does not expect",
            )?;
        }
        for (key, value) in object.table().into_iter().flat_map(|table| table.entries()) {
            self.visit(key)?;
            self.visit(value)?;
        }
        ensure(world.fits_scene(object, layout.kind), "an entity or a script's state is malformed")?;
        self.waiters(object)
    }
}

//! Objects with a layout: making them, and reading and writing a slot of a known layout.

use super::memory::{Class, Place};
use super::values::{Form, Val};
use super::{Flow, Pass};
use crate::ir::{FunctionId, LayoutId, Operand, Tag, Tags};
use crate::plan::explain::Subject;
use crate::predict::{Site, Ty};
use crate::ssa::{Binary, IntCC, Type, V, Width};
use cog_runtime::abi::{self, Slot};

/// A call gets a path for each of this many layouts.
pub const MOST_LAYOUTS: usize = 64;

impl Pass<'_> {
    pub(super) fn new_object(&mut self, layout: LayoutId, operands: &[Operand]) -> Flow {
        let (shape, tag) = (&self.plan.shapes[layout.index()], self.program.tables.layout(layout).tag());
        let Some(class) = abi::size_class(shape.bytes as usize) else { return self.leave_for(self.frame.pc) };
        let mut values = self.get_all(operands);
        for (value, slot) in values.iter_mut().zip(&shape.slots) {
            *value = self.fit_for(*slot, *value)?;
        }
        let object = match self.unmade_object(layout, &values) {
            Some(object) => object,
            None => self.make_object(class, layout, &values)?,
        };
        let number = self.builder.size(layout.index());
        self.builder.know_fixed(Width::U16, object, abi::LAYOUT, number);
        let ty = self.shared.prediction.types.site(Site::of_new(self.program, layout, self.origin()));
        let object = Val { ty, ..self.tagged(tag, object) };
        self.give(object)
    }

    fn make_object(&mut self, class: (usize, usize), layout: LayoutId, values: &[Val]) -> Flow<V> {
        let (shape, tag) = (&self.plan.shapes[layout.index()], self.program.tables.layout(layout).tag());
        let object = self.allocate(class)?;

        // The header, the tags that are known and a map's missing table go in whole words.
        let first_slot =
            shape.slots.first().map(|slot| slot.payload - if slot.is_wide { abi::PAYLOAD as u32 } else { 0 });
        let mut prefix = vec![0; first_slot.unwrap_or(shape.bytes) as usize];
        prefix[abi::DETAIL] = tag as u8;
        prefix[abi::LAYOUT..][..2].copy_from_slice(&(layout.0 as u16).to_le_bytes());
        values
            .iter()
            .zip(&shape.slots)
            .for_each(|(value, slot)| prefix[slot.tag as usize] = value.tags.only().map_or(0, |tag| tag as u8));
        for (index, word) in prefix.as_chunks().0.iter().enumerate() {
            let word = self.builder.int(i64::from_le_bytes(*word));
            self.builder.store(object, index * 8, word);
        }
        for (index, (value, slot)) in (0..).zip(values.iter().zip(&shape.slots)) {
            self.write_slot(object, *slot, *value, value.tags.only());
            self.remember(Place::new(Class::Field(layout, index), object), *value);
        }
        Ok(object)
    }

    /// Leaves the boxing of a wide value to generic code.
    fn fit_for(&mut self, slot: Slot, value: Val) -> Flow<Val> {
        let value = self.settled(value)?;
        if slot.is_wide { Ok(value) } else { self.require(value, value.tags - Tags::WIDE) }
    }

    /// `held` is the tag that the slot is known to have already.
    fn write_slot(&mut self, object: V, slot: Slot, value: Val, held: Option<Tag>) {
        let (tag, payload) = (value.tags.only(), slot.payload as usize);
        if tag.is_none() || tag != held {
            let byte = tag.map_or(value.head, |tag| self.builder.tag(tag));
            self.builder.store_as(Width::U8, object, slot.tag as usize, byte);
        }
        if value.is(Tag::Vec3) {
            let vector = self.as_vector(value);
            return self.builder.store(object, payload - abi::PAYLOAD, vector);
        }
        if slot.is_wide {
            let upper = self.upper_half(value);
            self.builder.store(object, payload - abi::PAYLOAD, upper);
        }
        let [_, word] = self.stored_words(value);
        self.builder.store(object, payload, word);
    }

    /// The object is certain to have the layout. An unset field is left to generic code.
    pub(super) fn load_field(&mut self, object: Val, layout: LayoutId, index: u32) -> Flow<Val> {
        let ty = self.shared.prediction.field_of_layout(self.program, object.ty, layout, index);
        self.load_field_as(object, (layout, index), ty)
    }

    pub(super) fn load_field_as(&mut self, object: Val, (layout, index): (LayoutId, u32), ty: Ty) -> Flow<Val> {
        let (place, slot) =
            (self.field_place(object.payload, layout, index), self.plan.shapes[layout.index()].slots[index as usize]);
        if let Some(value) = self.env.recall(place).and_then(|known| known.value) {
            return self.require(value, Tags::ANY);
        }
        let (head, tags) = match self.known_tag(place).filter(|tag| *tag != Tag::Unset) {
            Some(tag) => (self.builder.tag(tag), tag.into()),
            None => {
                let storable = if slot.is_wide { Tags::ANY } else { Tags::ANY - Tags::WIDE };
                let tags = if ty.tags.meets(storable) { ty.tags & storable } else { storable };
                let head = self.builder.load_as(Type::Int, Width::U8, object.payload, slot.tag as usize);
                let is_expected = self.builder.has_tags(head, storable | Tag::Boxed | Tag::Unset, tags);
                self.tally_tag(Subject::Field, tags, head);
                self.guard(is_expected)?;
                (head, tags)
            }
        };
        let payload = slot.payload as usize;
        let value = match Form::of(tags).types() {
            [Type::F64] => {
                Val { head, payload: self.builder.load_as(Type::F64, Width::Whole, object.payload, payload), tags, ty }
            }
            _ if tags == Tag::Vec3.into() => {
                let vector = self.builder.load_as(Type::Vector, Width::Whole, object.payload, payload - abi::PAYLOAD);
                self.tagged(Tag::Vec3, vector)
            }
            _ if tags.meets(Tags::WIDE) => {
                let upper = self.builder.load_as(Type::Int, Width::U32, object.payload, payload - size_of::<u32>());
                let upper = self.builder.with_int(Binary::ShiftLeft, upper, 32);
                Val {
                    head: self.builder.binary(Binary::Or, upper, head),
                    payload: self.builder.load(object.payload, payload),
                    tags,
                    ty,
                }
            }
            _ => Val { head, payload: self.builder.load(object.payload, payload), tags, ty },
        };
        let value = self.refined(value);
        self.remember(place, value);
        Ok(value)
    }

    pub(super) fn store_field(
        &mut self,
        object: Val,
        (layout, index): (LayoutId, u32),
        value: Val,
        must_be_set: bool,
    ) -> Flow {
        let (place, slot) =
            (self.field_place(object.payload, layout, index), self.plan.shapes[layout.index()].slots[index as usize]);
        let value = self.fit_for(slot, value)?;
        let held = self.known_tag(place);
        let known =
            self.env.recall(place).and_then(|known| known.value).map(|known| known.tags).or(held.map(Tags::from));
        if must_be_set && known.is_none_or(|tags| tags.has(Tag::Unset)) {
            let tag = self.builder.load_as(Type::Int, Width::U8, object.payload, slot.tag as usize);
            let is_set = self.builder.compare_int(IntCC::NotEqual, tag, Tag::Unset as i64);
            self.guard(is_set)?;
        }
        if self.store_unmade(place, value) {
            return Ok(());
        }
        self.write_slot(object.payload, slot, value, held);
        self.note_store(place, value);
        self.barrier(object.payload, value)
    }

    /// The value is a map or an object.
    pub(super) fn layout_number(&mut self, object: Val) -> V {
        self.builder.load_fixed(Type::Int, Width::U16, object.payload, abi::LAYOUT)
    }

    pub(super) fn has_layout(&mut self, object: Val, layout: LayoutId) -> V {
        let actual = self.layout_number(object);
        self.builder.compare_int(IntCC::Equal, actual, layout.0.into())
    }

    /// The layouts that a map or an object is expected to have, unless they are unknown or too many.
    pub(super) fn layouts_of(&mut self, object: Val) -> Option<Vec<LayoutId>> {
        let actual = self.layout_number(object);
        if let Some(known) = self.builder.as_int(actual) {
            return Some(vec![LayoutId(known as u32)]);
        }
        let sites = self.shared.prediction.types.sites(object.ty).filter(|site| object.tags.has(site.tag()));
        let mut layouts: Vec<LayoutId> = sites.filter_map(Site::layout).collect();
        layouts.sort();
        layouts.dedup();
        (1..=MOST_LAYOUTS).contains(&layouts.len()).then_some(layouts)
    }

    pub(super) fn function_value(&mut self, function: FunctionId, context: Option<V>) -> Val {
        let payload = context.unwrap_or_else(|| self.builder.world_word(abi::NO_CONTEXT));
        let ty = self.shared.prediction.callable(self.program, function);
        Val {
            head: self.builder.function_head(self.program, function),
            payload,
            tags: self.program.callable_tag(function).into(),
            ty,
        }
    }
}

//! Objects with a layout: making them, and reading and writing their fields.

use super::memory::{Class, Place};
use super::values::{Form, LANES, Val};
use super::{Flow, Pass};
use crate::ir::{FunctionId, LayoutId, LayoutKind, Operand, Tag, Tags, TextId};
use crate::plan::explain::Subject;
use crate::predict::{Site, Ty};
use crate::ssa::{Binary, Body, IntCC, Type, Unary, V, Width};
use cog_runtime::abi::{self, Helper, Slot};
use cog_runtime::declarations::HostKind;
use cog_runtime::image::entity_slot;

/// A call gets a path for each of this many layouts.
pub const MOST_LAYOUTS: usize = 64;
/// With more layouts than this, the table of members finds a field sooner than a test for each.
const MOST_FIELD_TESTS: usize = 3;
/// For what that table does not do in place.
const MOST_CHECKED_LAYOUTS: usize = 12;

/// Does an access to a field of a known layout.
type Access<'a, 'p> = &'a dyn Fn(&mut Pass<'p>, Val, LayoutId, u32) -> Flow;

impl<'p> Pass<'p> {
    /// A cell of a size class, not initialised.
    pub(super) fn allocate(&mut self, (class, bytes): (usize, usize)) -> Flow<V> {
        let run = abi::RUNS + class * 2 * size_of::<usize>();
        let [cursor, limit] = self.builder.load_words(Body::WORLD, run);
        let has_room = self.builder.compare(IntCC::NotEqual, cursor, limit);
        let bump = |this: &mut Self| {
            let next = this.builder.offset(cursor, bytes);
            this.builder.store(Body::WORLD, run, next);
            Ok(this.tagged(Tag::Int, cursor))
        };
        let cell = self.either_value(has_room, bump, |this| {
            this.builder.make_cold();
            this.forget(|class| class == Class::Fuel);
            let class = this.builder.size(class);
            let cell = this.builder.rare_helper(Helper::Refill, &[class]);
            Ok(this.tagged(Tag::Int, cell))
        })?;
        self.fresh.insert(cell.payload);
        Ok(cell.payload)
    }

    /// The write barrier, after a value was stored in `owner`.
    pub(super) fn barrier(&mut self, owner: V, value: Val) -> Flow {
        if self.fresh.contains(&owner) || !value.tags.meets(Tags::REFERENCE) {
            return Ok(());
        }
        let flags = self.builder.load_as(Type::Int, Width::U8, owner, abi::FLAGS);
        let watched = self.builder.with_int(Binary::And, flags, abi::WATCHED.into());
        let is_watched = self.is_nonzero(watched);
        let check_colour = |this: &mut Self| {
            let flags = this.builder.load_as(Type::Int, Width::U8, value.payload, abi::FLAGS);
            let colour = this.builder.with_int(Binary::And, flags, abi::COLOUR_MASK.into());
            let current = this.builder.load_as(Type::Int, Width::U8, Body::WORLD, abi::COLOUR);
            let is_reached = this.builder.compare(IntCC::Equal, colour, current);
            this.unless(is_reached, |this| {
                Ok(_ = this.builder.rare_helper(Helper::NoteReference, &[owner, value.payload]))
            })
        };
        let if_reference = |this: &mut Self| {
            let is_reference = this.has_tags(value, Tags::REFERENCE);
            this.either(is_reference, check_colour, |_| Ok(()))
        };
        self.either(is_watched, if_reference, |_| Ok(()))
    }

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

    fn load_field_as(&mut self, object: Val, (layout, index): (LayoutId, u32), ty: Ty) -> Flow<Val> {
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

    /// Finds the field in each layout that the object is expected to have. `by_name` does it for any layout.
    fn with_field(
        &mut self,
        (object, name): (Val, TextId),
        is_store: bool,
        access: Access<'_, 'p>,
        by_name: &dyn Fn(&mut Self) -> Flow,
    ) -> Flow {
        let tables = &self.program.tables;
        let Some(expected) = self.layouts_of(object) else { return by_name(self) };
        let is_hosts = |layout: LayoutId| {
            let kinds = [HostKind::Getter, HostKind::Setter, HostKind::Method];
            kinds.into_iter().any(|kind| self.program.host_member(layout, kind, name).is_some())
        };
        let is_variable = |layout: LayoutId| {
            layout == LayoutId::ENTITY && !is_hosts(layout) && self.program.script_variables(name).next().is_some()
        };
        let (found, missing): (Vec<LayoutId>, Vec<LayoutId>) = expected
            .iter()
            .partition(|layout| tables.layout(**layout).slot_of(name).is_some() || is_variable(**layout));
        let needs_own_path = |id: &LayoutId| match tables.layout(*id).slot_of(name) {
            Some(slot) => {
                is_store && (tables.layout(*id).fields[slot].wide || tables.layout(*id).fields[slot].rule.is_some())
            }
            None => true,
        };
        if found.len() > if found.iter().any(needs_own_path) { MOST_CHECKED_LAYOUTS } else { MOST_FIELD_TESTS } {
            return by_name(self);
        }
        // It may be a map's key added later, a class's method or a host's field. Anywhere else it is an error.
        let may_succeed = |id: &LayoutId| {
            tables.layout(*id).kind == LayoutKind::Map || is_hosts(*id) || tables.layout(*id).method(name).is_some()
        };
        let rest = (found.is_empty() || missing.iter().any(may_succeed)).then_some(by_name);
        let each = |this: &mut Self, layout: LayoutId| match tables.layout(layout).slot_of(name) {
            Some(slot) if this.shared.prediction.losing_keys.contains(&layout) => {
                // A key that was removed and came back is in the map's table.
                let offset = this.plan.shapes[layout.index()].slots[slot].tag as usize;
                let tag = this.builder.load_as(Type::Int, Width::U8, object.payload, offset);
                let is_there = this.builder.compare_int(IntCC::NotEqual, tag, Tag::Unset as i64);
                this.either(is_there, |this| access(this, object, layout, slot as u32), by_name)
            }
            Some(slot) => access(this, object, layout, slot as u32),
            None => {
                let state = this.load_field_as(object, (layout, entity_slot::STATE as u32), Ty::of(Tag::Object))?;
                let state = this.require(state, Tag::Object)?;
                let variables: Vec<(LayoutId, u32)> =
                    this.program.script_variables(name).take(MOST_CHECKED_LAYOUTS).collect();
                let rest = (variables.len() == MOST_CHECKED_LAYOUTS).then_some(by_name);
                let each = |this: &mut Self, (layout, slot)| access(this, state, layout, slot);
                this.dispatch(&variables, |this, (layout, _)| this.has_layout(state, layout), each, rest)
            }
        };
        self.dispatch(&found, |this, layout| this.has_layout(object, layout), each, rest)
    }

    /// After a lookup by name. Gives whether that may have run a host's getter or setter.
    fn allow_for_host_accessor(&mut self, name: TextId) -> bool {
        let tables = &self.program.tables;
        let may_have_run =
            tables.host.functions.iter().any(|member| member.has_receiver() && member.name == tables.text(name));
        if may_have_run {
            self.forget_all();
        }
        may_have_run
    }

    pub(super) fn get_field(&mut self, object: Operand, name: TextId) -> Flow {
        let object = self.get(object);
        let ty = self.shared.prediction.field(self.program, object.ty, name);
        let slow = move |this: &mut Self| {
            let value = this.compute(Helper::GetField, &[name.index()], &[object], Tags::ANY, ty)?;
            // A guard that failed here would have generic code run the getter again.
            if this.allow_for_host_accessor(name) { Ok(value) } else { this.settled(value) }
        };
        let by_name = move |this: &mut Self| {
            let object = this.refined(object);
            let value = if object.is(Tag::Map) {
                // A missing key is an error.
                let key = this.name_value(name);
                this.map_get((object, key), ty, &|this| Err(this.exit()))?
            } else {
                this.read_member(object, name, ty, &slow)?
            };
            this.give(value)
        };
        let properties = match name {
            TextId::LENGTH => Tags::of(&[Tag::Array, Tag::Text]),
            TextId::X | TextId::Y => Tags::VECTOR,
            TextId::Z => Tag::Vec3.into(),
            _ => Tags::NONE,
        };
        let handled = properties | Tags::WITH_LAYOUT;
        let valid = if name == TextId::DONE { handled | Tag::Thread } else { handled };
        let each = |this: &mut Self, object: Val, tag: Tag| match tag {
            Tag::Array => {
                let length = this.array_length(object.payload);
                this.give_a(Tag::Int, length)
            }
            Tag::Text => {
                let length = this.text_length(object.payload);
                this.give_a(Tag::Int, length)
            }
            Tag::Vec2 | Tag::Vec3 => {
                let lane = LANES[[TextId::X, TextId::Y].iter().position(|part| *part == name).unwrap_or(2)];
                let vector = this.as_vector(object);
                let part = this.builder.unary(Unary::Lane(lane), Type::F32, vector);
                this.give_f32(part)
            }
            _ => {
                let read = |this: &mut Self, holder: Val, layout: LayoutId, slot: u32| {
                    let value = this.load_field(holder, layout, slot)?;
                    this.give(value)
                };
                this.with_field((object, name), false, &read, &by_name)
            }
        };
        self.by_tag(object, (handled, valid), each, &|this| slow(this).and_then(|value| this.give(value)))
    }

    pub(super) fn set_field(&mut self, object: Operand, name: TextId, value: Operand) -> Flow {
        let (object, value) = (self.get(object), self.get(value));
        let slow = move |this: &mut Self| {
            this.ask(Helper::SetField, &[name.index()], &[object, value])?;
            this.allow_for_host_accessor(name);
            this.forget_fields_named(name);
            this.forget(|class| matches!(class, Class::Entry(..)));
            this.note_effect();
            Ok(())
        };
        let write = move |this: &mut Self, holder: Val, id: LayoutId, slot: u32| {
            let layout = this.program.tables.layout(id);
            let value = match &layout.fields[slot as usize] {
                field if field.constant => return Err(this.exit()),
                field => field.rule.map_or(Ok(value), |rule| this.coerce(value, rule, name))?,
            };
            this.store_field(holder, (id, slot), value, layout.kind != LayoutKind::Instance)
        };
        let each = |this: &mut Self, object: Val, tag: Tag| {
            let in_table = |this: &mut Self| {
                let key = this.name_value(name);
                this.map_set(object, key, value)
            };
            let by_name = |this: &mut Self| {
                this.write_member(object, name, value, if tag == Tag::Map { &in_table } else { &slow })
            };
            this.with_field((object, name), true, &write, &by_name)
        };
        self.by_tag(object, (Tags::WITH_LAYOUT, Tags::WITH_LAYOUT), each, &slow)
    }

    pub(super) fn function_value(&mut self, function: FunctionId, context: Option<V>) -> Val {
        let payload = context.unwrap_or_else(|| self.builder.world_word(abi::NO_CONTEXT));
        let ty = self.shared.prediction.callable(self.program, function);
        Val { head: self.builder.function_head(self.program, function), payload, tags: ty.tags, ty }
    }
}

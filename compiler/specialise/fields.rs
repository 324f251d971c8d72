//! `object.name`: a path for each layout that is expected, and a lookup by name for the rest.

use super::memory::Class;
use super::values::{LANES, Val};
use super::{Flow, Pass};
use crate::ir::{LayoutId, LayoutKind, Operand, Tag, Tags, TextId};
use crate::predict::Ty;
use crate::ssa::{IntCC, Type, Width};
use cog_runtime::abi::Helper;
use cog_runtime::declarations::HostKind;
use cog_runtime::image::entity_slot;

/// With more layouts than this, the table of members finds a field sooner than a test for each.
pub const MOST_FIELD_TESTS: usize = 3;
/// For what that table does not do in place.
const MOST_CHECKED_LAYOUTS: usize = 12;

/// Does an access to a field of a known layout.
type Access<'a, 'p> = &'a dyn Fn(&mut Pass<'p>, Val, LayoutId, u32) -> Flow;

impl<'p> Pass<'p> {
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
                let part = this.part(vector, lane);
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
}

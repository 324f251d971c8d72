//! Fields of objects whose layouts are unknown or many, found through the world's table of members.
//!
//! The table has a place for each name and layout, so this costs the same for any number of layouts.

use super::values::Val;
use super::{Flow, Pass};
use crate::ir::{Tag, Tags, TextId};
use crate::predict::Ty;
use crate::ssa::{Binary, IntCC, Type, V, Width};
use cog_runtime::abi;

/// What the table says of a name in one layout. The addresses mean something only if it is a field.
struct Member {
    place: V,
    key: V,
    is_field: V,
    tag: V,
    payload: V,
}

impl Pass<'_> {
    fn member(&mut self, object: Val, name: TextId) -> Member {
        let (names, offset) = (self.builder.world_word(abi::NAMES), name.index() * abi::NAME_SIZE + abi::NAME_ROW);
        let (row, layout) =
            (self.builder.load_fixed(Type::Int, Width::Whole, names, offset), self.layout_number(object));
        let place = self.builder.scaled(row, layout, abi::MEMBER_SIZE);
        let key = self.builder.load_fixed(Type::Int, Width::U32, place, abi::MEMBER_KEY);
        let [tag, payload] = [abi::MEMBER_TAG, abi::MEMBER_PAYLOAD].map(|part| {
            let offset = self.builder.load_fixed(Type::Int, Width::U16, place, part);
            self.builder.binary(Binary::Add, object.payload, offset)
        });
        Member { place, key, is_field: self.builder.compare_int(IntCC::Equal, key, name.0.into()), tag, payload }
    }

    /// Whether the object's layout has nothing of this name.
    pub(super) fn lacks_member(&mut self, object: Val, name: TextId) -> V {
        let layout = self.layout_number(object);
        if let Some(known) = self.builder.as_int(layout) {
            let layout = &self.program.tables.layouts[known as usize];
            return self.builder.boolean(layout.slot_of(name).is_none() && layout.method(name).is_none());
        }
        let key = self.member(object, name).key;
        let owner = self.builder.with_int(Binary::And, key, abi::MEMBER_NAME_MASK.into());
        self.builder.compare_int(IntCC::NotEqual, owner, name.0.into())
    }

    /// May answer no for a field that is too far into its object.
    pub(super) fn has_set_field(&mut self, object: Val, name: TextId) -> Flow<V> {
        let member = self.member(object, name);
        self.both_hold(member.is_field, |this| this.is_set(&member))
    }

    fn is_set(&mut self, field: &Member) -> V {
        let tag = self.builder.load_as(Type::Int, Width::U8, field.tag, 0);
        self.builder.compare_int(IntCC::NotEqual, tag, Tag::Unset as i64)
    }

    /// `slow` is for all but a field that holds what is expected.
    pub(super) fn read_member(
        &mut self,
        object: Val,
        name: TextId,
        ty: Ty,
        slow: &dyn Fn(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        let (member, tags) =
            (self.member(object, name), if ty.tags.meets(Tags::ANY) { ty.tags & Tags::ANY } else { Tags::ANY });
        let mut head = V::NONE;
        let paths = self.split_on_both(member.is_field, |this| {
            head = this.builder.load_as(Type::Int, Width::U8, member.tag, 0);
            this.builder.has_tags(head, Tags::ANY | Tag::Boxed | Tag::Unset, tags)
        });
        let read = |this: &mut Self| {
            if tags.meets(Tags::WIDE) {
                // Only a wide slot holds a wide tag, and its upper half comes just before the payload.
                let address = this.builder.with_int(Binary::Subtract, member.payload, size_of::<u32>() as i64);
                let upper = this.builder.load_as(Type::Int, Width::U32, address, 0);
                let upper = this.builder.with_int(Binary::ShiftLeft, upper, 32);
                let (whole, is_wide) =
                    (this.builder.binary(Binary::Or, upper, head), this.builder.has_tags(head, tags, Tags::WIDE));
                head = this.builder.select(is_wide, whole, head);
            }
            let payload = this.builder.load(member.payload, 0);
            Ok(this.refined(Val { head, payload, tags, ty }))
        };
        self.values_along(paths, read, slow)
    }

    /// `slow` is for all but a field that is set, and takes the value as it is.
    pub(super) fn write_member(
        &mut self,
        object: Val,
        name: TextId,
        value: Val,
        slow: &dyn Fn(&mut Self) -> Flow,
    ) -> Flow {
        let (member, value) = (self.member(object, name), self.settled(value)?);
        let paths = self.split_on_both(member.is_field, |this| {
            let takes = this.builder.load_fixed(Type::Int, Width::U16, member.place, abi::MEMBER_TAKES);
            let shifted = this.builder.binary(Binary::ShiftRightUnsigned, takes, value.head);
            let bit = this.builder.with_int(Binary::And, shifted, 1);
            let (is_taken, is_set) = (this.is_nonzero(bit), this.is_set(&member));
            this.builder.binary(Binary::And, is_taken, is_set)
        });
        let store = |this: &mut Self| {
            let [head, payload] = this.stored_words(value);
            this.builder.store_as(Width::U8, member.tag, 0, head);
            this.builder.store(member.payload, 0, payload);
            this.forget_fields_named(name);
            this.note_effect();
            this.barrier(object.payload, value)
        };
        self.along_each(paths, store, slow)
    }
}

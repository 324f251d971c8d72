//! What every container needs of the heap: a cell, and the write barrier.

use super::memory::Class;
use super::values::Val;
use super::{Flow, Pass};
use crate::ir::{Tag, Tags};
use crate::ssa::{Binary, Body, IntCC, Type, V, Width};
use cog_runtime::abi::{self, Helper};

impl Pass<'_> {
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

    /// An array's first word.
    pub(super) fn array_header(&mut self, kind: i64, capacity: usize) -> V {
        let header = kind << (abi::DETAIL * 8) | i64::from(abi::ARRAY_LAYOUT) << (abi::LAYOUT * 8);
        self.builder.int(header | (capacity as i64) << (abi::ARRAY_CAPACITY * 8))
    }
}

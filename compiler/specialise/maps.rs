//! Maps under computed keys, and under names that are not in their layouts.
//!
//! A key that is an int, a reference or a string is searched for in place, the way the runtime's
//! table does it. The entry's address is remembered, so `m[k] = m.get(k, 0) + 1` searches once.

use super::memory::{Class, Place};
use super::values::Val;
use super::{Flow, Pass};
use crate::ir::{LayoutId, Tag, Tags};
use crate::predict::Ty;
use crate::ssa::{Binary, Block, Body, IntCC, Type, V, Width};
use cog_runtime::abi::{self, Helper};

/// Each is its own normal form.
const PLAIN_KEYS: Tags = Tags::of(&[Tag::Int, Tag::Text, Tag::Array, Tag::Map, Tag::Object]);

impl Pass<'_> {
    fn key_hash(&mut self, key: Val) -> V {
        if let Some(constant) = self.constant_text(key) {
            return self.builder.int(abi::text_hash(constant).into());
        } else if key.is(Tag::Text) {
            return self.builder.load_as(Type::Int, Width::U32, key.payload, abi::TEXT_HASH);
        }
        let upper = self.builder.with_int(Binary::ShiftRightUnsigned, key.payload, 32);
        let folded = self.builder.binary(Binary::Xor, key.payload, upper);
        let product = self.builder.with_int(Binary::Multiply, folded, abi::WORD_HASH_FACTOR as i64);
        self.builder.with_int(Binary::ShiftRightUnsigned, product, 32)
    }

    /// Goes on where the condition holds. Where it does not, the block joins `others`.
    fn go_on_if(&mut self, condition: V, others: &mut Vec<Block>) {
        others.push(self.builder.branch(condition));
    }

    /// Compares only the keys' words. Goes on where it found the entry, and gives its address with the blocks
    /// where the key is missing, and where only the text of two strings can tell.
    fn search(&mut self, table: V, key: Val) -> (V, Vec<Block>, Vec<Block>) {
        let (mut missing, mut unsure, mut others) = (Vec::new(), Vec::new(), Vec::new());
        let has_table = self.is_nonzero(table);
        self.go_on_if(has_table, &mut missing);
        let capacity = self.builder.load_as(Type::Int, Width::U32, table, abi::TABLE_CAPACITY);
        let has_room = self.is_nonzero(capacity);
        self.go_on_if(has_room, &mut missing);
        let hash = self.key_hash(key);
        if key.is(Tag::Text) && self.constant_text(key).is_none() {
            let is_computed = self.is_nonzero(hash);
            self.go_on_if(is_computed, &mut unsure);
        }
        let entries = self.builder.load(table, abi::TABLE_BUFFER);
        let index = self.builder.scaled(entries, capacity, abi::TABLE_ENTRY_SIZE);
        let words = self.builder.binary(Binary::Add, capacity, capacity);
        let mask = self.builder.with_int(Binary::Subtract, words, 1);

        let header = self.builder.meeting_block(&[self.builder.current]);
        let probe = self.builder.parameter(header, Type::Int);
        self.builder.jump(header, vec![hash]);
        self.builder.current = header;
        let position = self.builder.binary(Binary::And, probe, mask);
        let address = self.builder.scaled(index, position, size_of::<u32>());
        let word = self.builder.load_as(Type::Int, Width::U32, address, 0);
        let is_used = self.is_nonzero(word);
        self.go_on_if(is_used, &mut missing);
        let difference = self.builder.binary(Binary::Xor, word, hash);
        let has_same_hash = self.builder.compare(IntCC::UnsignedLessThanOrEqual, difference, mask);
        self.go_on_if(has_same_hash, &mut others);
        let number = self.builder.binary(Binary::And, word, mask);
        let after_entry = self.builder.scaled(entries, number, abi::TABLE_ENTRY_SIZE);
        let entry = self.builder.with_int(Binary::Subtract, after_entry, abi::TABLE_ENTRY_SIZE as i64);
        for (offset, wanted) in [(abi::PAYLOAD, key.payload), (0, key.head)] {
            let held = self.builder.load(entry, offset);
            let is_same = self.builder.compare(IntCC::Equal, held, wanted);
            self.go_on_if(is_same, if key.is(Tag::Text) { &mut unsure } else { &mut others });
        }

        let found = self.builder.current;
        for block in others {
            self.builder.current = block;
            let next = self.builder.offset(probe, 1);
            self.builder.jump(header, vec![next]);
        }
        self.builder.current = found;
        (entry, missing, unsure)
    }

    /// The address of the key's entry in the map's table, or zero. The key has one of the plain tags.
    fn entry_of(&mut self, map: Val, key: Val) -> V {
        let name = self.constant_texts.get(&key.payload).map(|name| self.builder.size(name.index()));
        let class = Class::Entry(key.tags, name.is_some());
        let place = Place { class, base: map.payload, index: name.unwrap_or(key.payload) };
        if let Some(known) = self.env.recall(place).and_then(|known| known.value) {
            return known.payload;
        }
        let table = self.builder.load(map.payload, abi::MAP_TABLE);
        let (entry, missing, unsure) = self.search(table, key);
        let zero = self.builder.int(0);
        let mut ends: Vec<(Block, V)> = missing.into_iter().map(|block| (block, zero)).collect();
        ends.push((self.builder.current, entry));
        if !unsure.is_empty() {
            let meeting = self.meeting(unsure);
            self.close(meeting);
            // The helper puts a constant in the place of an equal key, so it is seldom asked twice.
            let entry = if name.is_some() {
                self.builder.make_cold();
                self.builder.rare_helper(Helper::FindText, &[table, key.payload])
            } else {
                self.run_helper(Helper::FindText, &[], &[table, key.payload])
            };
            ends.push((self.builder.current, entry));
        }
        let mut meeting = self.meeting(ends.iter().map(|(block, _)| *block).collect());
        let entries: Vec<Val> = ends.iter().map(|(_, entry)| self.tagged(Tag::Int, *entry)).collect();
        let entry = self.phi(&mut meeting, &entries, Tag::Int.into(), Ty::of(Tag::Int));
        self.close(meeting);
        self.remember(place, entry);
        entry.payload
    }

    /// Does the work by the key's entry where the key cannot be one of the map's fields, and else the slow way.
    fn by_entry(
        &mut self,
        (map, key): (Val, Val),
        work: &dyn Fn(&mut Self, V) -> Flow<Val>,
        slow: &dyn Fn(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        let key = self.settled(key)?;
        let in_table = |this: &mut Self| {
            let entry = this.entry_of(map, key);
            work(this, entry)
        };
        match key.tags.only().filter(|tag| PLAIN_KEYS.has(*tag)) {
            None => slow(self),
            Some(Tag::Text) => match self.layouts_of(map).as_deref() {
                Some([LayoutId::EMPTY_MAP]) => {
                    let is_plain = self.has_layout(map, LayoutId::EMPTY_MAP);
                    self.guard(is_plain)?;
                    in_table(self)
                }
                Some(layouts) if !layouts.contains(&LayoutId::EMPTY_MAP) && self.constant_text(key).is_none() => {
                    slow(self)
                }
                _ => {
                    let has_no_field = match self.constant_texts.get(&key.payload) {
                        Some(name) => self.lacks_member(map, *name),
                        None => self.has_layout(map, LayoutId::EMPTY_MAP),
                    };
                    self.either_value(has_no_field, in_table, slow)
                }
            },
            Some(_) => in_table(self),
        }
    }

    /// Whether the key is there. If it is, its value is the helper's result.
    fn ask_for_key(&mut self, map: Val, key: Val) -> V {
        let key = self.refined(key);
        let ([head, payload], dst) = (self.words(key), self.result_address());
        let answer = self.run_helper(Helper::MapGet, &[], &[map.payload, head, payload, dst]);
        self.is_nonzero(answer)
    }

    pub(super) fn map_has(&mut self, map: Val, key: Val) -> Flow<Val> {
        let by_entry = |this: &mut Self, entry: V| {
            let answer = this.is_nonzero(entry);
            Ok(this.tagged(Tag::Bool, answer))
        };
        self.by_entry((map, key), &by_entry, &|this| {
            let ask = |this: &mut Self| {
                let answer = this.ask_for_key(map, key);
                Ok(this.tagged(Tag::Bool, answer))
            };
            let Some(name) = this.constant_texts.get(&key.payload).copied() else { return ask(this) };
            let is_set = this.has_set_field(map, name)?;
            this.either_value(is_set, |this| Ok(this.tagged(Tag::Bool, is_set)), ask)
        })
    }

    pub(super) fn map_get(
        &mut self,
        (map, key): (Val, Val),
        ty: Ty,
        missing: &dyn Fn(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        let stored = self.shared.prediction.values(map.ty).tags;
        let ty = if stored.meets(ty.tags) { self.shared.prediction.types.narrow(ty, stored) } else { ty };
        let read_if = |this: &mut Self, is_there: V, base: V, offset: usize| {
            let read = |this: &mut Self| {
                let value = this.load_value(base, offset, Tags::ANY, ty);
                this.settled(value)
            };
            this.either_value(is_there, read, missing)
        };
        let by_entry = |this: &mut Self, entry: V| {
            let is_there = this.is_nonzero(entry);
            read_if(this, is_there, entry, abi::TABLE_ENTRY_VALUE)
        };
        let ask = |this: &mut Self| {
            let is_there = this.ask_for_key(map, key);
            read_if(this, is_there, Body::WORLD, abi::RESULT)
        };
        self.by_entry((map, key), &by_entry, &|this| match this.constant_texts.get(&key.payload) {
            Some(name) => this.read_member(map, *name, ty, &ask),
            None => ask(this),
        })
    }

    pub(super) fn map_set(&mut self, map: Val, key: Val, value: Val) -> Flow {
        let value = self.settled(value)?;
        let slow = |this: &mut Self| {
            let key = this.refined(key);
            let words = [&[map.payload][..], &this.words(key), &this.words(value)].concat();
            let status = this.run_helper(Helper::MapSet, &[], &words);
            this.require_success(status);
            if key.tags.has(Tag::Text) {
                this.forget_maps();
            }
            this.forget(|class| matches!(class, Class::Entry(..)));
            Ok(this.null())
        };
        let by_entry = |this: &mut Self, entry: V| {
            // The runtime notes a table that holds a function.
            let (is_there, is_plain) = (this.is_nonzero(entry), this.has_tags(value, Tags::ANY - Tags::CALLABLE));
            let can_store = this.builder.binary(Binary::And, is_there, is_plain);
            let store = |this: &mut Self| {
                this.store_all(entry, abi::TABLE_ENTRY_VALUE, &[value]);
                let table = this.builder.load(map.payload, abi::MAP_TABLE);
                this.barrier(table, value).map(|()| this.null())
            };
            this.either_value(can_store, store, slow)
        };
        self.by_entry((map, key), &by_entry, &slow)?;
        self.forget(|class| class == Class::NAMED_VALUE);
        self.note_effect();
        Ok(())
    }
}

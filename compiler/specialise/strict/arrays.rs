//! Arrays that are values. A list is expected to stay one, so a key that leaves a gap is an exit.

use super::super::memory::{Class, Place};
use super::super::values::{LANES, Val};
use super::super::{Flow, Pass};
use super::{Call, usual};
use crate::ir::{LayoutId, Tag, Tags};
use crate::predict::Site;
use crate::ssa::{Binary, Body, IntCC, Type, V, Width};
use cog_runtime::abi::{self, Helper};
use cog_runtime::builtins::{INT_KEYS, Strict};

/// A list that fits one of these is copied in place.
const SHORT_CAPACITIES: [usize; 2] = [4, 16];

impl Pass<'_> {
    fn flags_of(&mut self, container: V) -> V {
        self.builder.load_as(Type::Int, Width::U8, container, abi::FLAGS)
    }

    fn is_unshared(&mut self, container: V) -> V {
        if self.env.recall(Place::new(Class::Shared, container)).is_some() {
            return self.builder.boolean(true);
        }
        let flags = self.flags_of(container);
        let shared = self.builder.with_int(Binary::And, flags, abi::SHARED.into());
        self.builder.compare_int(IntCC::Equal, shared, 0)
    }

    fn note_unshared(&mut self, container: V) {
        let zero = self.builder.int(0);
        self.remember_int(Place::new(Class::Shared, container), zero);
    }

    /// Whether the maps that it may be are all expected to be keyed arrays, and whether any is.
    fn expects_keyed(&self, value: Val) -> (bool, bool) {
        let maps = || self.shared.prediction.types.sites(value.ty).filter(|site| site.tag() == Tag::Map);
        let is_keyed = |site: Site| site.layout() == Some(LayoutId::KEYED_ARRAY);
        if maps().next().is_none() { (false, true) } else { (maps().all(is_keyed), maps().any(is_keyed)) }
    }

    pub(super) fn share(&mut self, value: Val) -> Flow {
        let mark = |this: &mut Self| {
            let flags = this.flags_of(value.payload);
            let flags = this.builder.with_int(Binary::Or, flags, abi::SHARED.into());
            this.builder.store_as(Width::U8, value.payload, abi::FLAGS, flags);
            this.forget(|class| class == Class::Shared);
            Ok(())
        };
        let on_map = |this: &mut Self| {
            let is_keyed = this.has_layout(value, LayoutId::KEYED_ARRAY);
            if this.expects_keyed(value).1 {
                return this.either(is_keyed, mark, |_| Ok(()));
            }
            let is_other = this.builder.not(is_keyed);
            this.guard(is_other)
        };
        let unexpected = Tags::of(&[Tag::Array, Tag::Map]) - value.expected();
        let value = self.require(value, value.tags - unexpected)?;
        let is_list = self.has_tags(value, Tag::Array);
        self.either(is_list, mark, |this| {
            let is_map = this.has_tags(value, Tag::Map);
            this.either(is_map, on_map, |_| Ok(()))
        })
    }

    pub(super) fn strict_size(&mut self, call: Call, container: Val) -> Flow<Val> {
        let tag = if usual(container).has(Tag::Array) { Tag::Array } else { Tag::Text };
        self.in_place_or_by_row(call, container, tag.into(), |this, container| {
            let size = if tag == Tag::Array {
                this.array_length(container.payload)
            } else {
                this.text_length(container.payload)
            };
            Ok(this.tagged(Tag::Int, size))
        })
    }

    /// Checks that an int is one that an array can have as a key.
    fn require_key(&mut self, key: V) -> Flow {
        let above_lowest = self.builder.with_int(Binary::Subtract, key, *INT_KEYS.start());
        let fits =
            self.builder.compare_int(IntCC::UnsignedLessThanOrEqual, above_lowest, INT_KEYS.end() - INT_KEYS.start());
        self.guard(fits)
    }

    /// The kind of container to work on in place, with the tag that the key must have.
    fn usual_container(&self, container: Val, key: Val) -> Option<(Tag, Tag)> {
        let (containers, key) = (usual(container), usual(key));
        match key.only() {
            Some(tag @ (Tag::Int | Tag::Text)) if self.expects_keyed(container).0 && containers.has(Tag::Map) => {
                Some((Tag::Map, tag))
            }
            _ if key.has(Tag::Int) => [Tag::Array, Tag::Text, Tag::Vec3]
                .into_iter()
                .find(|tag| containers.has(*tag))
                .map(|tag| (tag, Tag::Int)),
            _ => None,
        }
    }

    /// Does the work where the container and the key have these tags.
    fn on_container(
        &mut self,
        call: Call,
        [(container, tag), (key, key_tag)]: [(Val, Tag); 2],
        work: impl FnOnce(&mut Self, Val, Val) -> Flow<Val>,
    ) -> Flow<Val> {
        let in_place = |this: &mut Self| {
            let (container, key) = (this.narrow(container, tag.into()), this.narrow(key, key_tag.into()));
            if tag == Tag::Map {
                let is_keyed = this.has_layout(container, LayoutId::KEYED_ARRAY);
                this.guard(is_keyed)?;
                if key_tag == Tag::Int {
                    this.require_key(key.payload)?;
                }
            }
            work(this, container, key)
        };
        // A store makes an array out of null, and a way to a store passes through it.
        let makes = matches!(call.op, Strict::Store | Strict::ElementToChange);
        let containers = if makes { container.expected() } else { usual(container) };
        let have_tags = self.all_have_tags(&[(container, tag.into()), (key, key_tag.into())]);
        if containers == tag.into() && usual(key) == key_tag.into() {
            self.guard(have_tags)?;
            return in_place(self);
        }
        self.either_value(have_tags, in_place, |this| this.by_row(call))
    }

    pub(super) fn strict_element(&mut self, call: Call, container: Val, key: Val) -> Flow<Val> {
        let is_to_change = call.op == Strict::ElementToChange;
        let usual = self.usual_container(container, key);
        let Some((tag, key_tag)) = usual.filter(|usual| !is_to_change || matches!(usual.0, Tag::Array | Tag::Map))
        else {
            return self.by_row(call);
        };
        let read = |this: &mut Self, container: Val, key: Val| match tag {
            Tag::Array => this.list_item(call, container, key),
            Tag::Map => this.map_get((container, key), call.ty, &|this| Ok(this.null())),
            Tag::Text => this.ascii_at(container, key, |this, code| Ok(this.character(code)), |this| this.by_row(call)),
            _ => match this.builder.as_int(key.payload).and_then(|part| LANES.get(part as usize)) {
                Some(lane) => {
                    let vector = this.as_vector(container);
                    let part = this.part(vector, *lane);
                    let part = this.builder.convert(Type::F64, part);
                    Ok(this.tagged(Tag::Float, part))
                }
                None => this.by_row(call),
            },
        };
        self.on_container(call, [(container, tag), (key, key_tag)], |this, container, key| {
            let element = read(this, container, key)?;
            if is_to_change {
                let is_unshared = this.is_unshared(container.payload);
                this.unless(is_unshared, |this| this.share(element))?;
            }
            Ok(element)
        })
    }

    fn list_item(&mut self, call: Call, list: Val, key: Val) -> Flow<Val> {
        let length = self.array_length(list.payload);
        let is_inside = self.builder.compare(IntCC::UnsignedLessThan, key.payload, length);
        if call.op == Strict::Element {
            self.guard(is_inside)?;
            return self.load_item(list, key.payload);
        }
        let missing = |this: &mut Self| this.require_key(key.payload).map(|()| this.null());
        self.either_value(is_inside, |this| this.load_item(list, key.payload), missing)
    }

    /// The list itself, or a copy if it is shared. Making the copy is nothing that a script can see.
    fn own_list(&mut self, list: Val) -> Flow<Val> {
        let is_unshared = self.is_unshared(list.payload);
        if self.builder.as_bool(is_unshared) == Some(true) {
            return Ok(list);
        }
        let recall = |this: &Self, class, base| this.env.recall(Place::new(class, base)).and_then(|known| known.value);
        let known = [Class::Length, Class::Kind].map(|class| (class, recall(self, class, list.payload)));
        let kind = known[1].1.and_then(|kind| self.builder.as_int(self.builder.resolve(kind.payload)));
        let has_fuel = recall(self, Class::Fuel, Body::WORLD).is_some();
        // Copying marks the items, unless they cannot be arrays.
        let flat_kind = kind.filter(|kind| Tags::REFERENCE.0 >> kind & 1 == 0);
        let by_helper = |this: &mut Self| {
            this.builder.make_cold();
            this.forget(|class| class == Class::Fuel || class == Class::Shared && flat_kind.is_none());
            let copy = this.builder.rare_helper(Helper::Unshare, &[list.payload]);
            let has_room = this.is_nonzero(copy);
            this.guard(has_room).map(|()| Val { payload: copy, ..list })
        };
        let copy = |this: &mut Self| {
            this.builder.make_cold();
            let copy = match flat_kind {
                Some(kind) => {
                    let length = this.array_length(list.payload);
                    let last = this.builder.with_int(Binary::Subtract, length, 1);
                    let is_short = this.builder.compare_int(IntCC::UnsignedLessThan, last, SHORT_CAPACITIES[1] as i64);
                    this.either_value(is_short, |this| this.short_copy(list, length, kind), by_helper)?
                }
                None => by_helper(this)?,
            };
            // Loaded here, the fuel stays in a register on the usual path.
            if has_fuel {
                this.load_known(Class::Fuel, Body::WORLD, Width::Whole, abi::FUEL);
            }
            Ok(copy)
        };
        let own = self.either_value(is_unshared, |_| Ok(list), copy)?;
        for (class, value) in known.into_iter().filter_map(|(class, value)| Some((class, value?))) {
            self.remember(Place::new(class, own.payload), value);
        }
        self.note_unshared(own.payload);
        Ok(own)
    }

    /// The list is packed with this kind, and is neither empty nor longer than the last of `SHORT_CAPACITIES`.
    fn short_copy(&mut self, list: Val, length: V, kind: i64) -> Flow<Val> {
        let cell_of = |bytes: usize| {
            move |this: &mut Self| {
                let cell = this.allocate(abi::size_class(bytes).expect("it is small"))?;
                Ok(this.tagged(Tag::Int, cell))
            }
        };
        let [few, more] = SHORT_CAPACITIES;
        let has_few = self.builder.compare_int(IntCC::UnsignedLessThanOrEqual, length, few as i64);
        let data = self.either_value(has_few, cell_of(few * abi::PAYLOAD), cell_of(more * abi::PAYLOAD))?.payload;
        let record = cell_of(abi::ARRAY_SIZE)(self)?.payload;
        let [few, more] = [few, more].map(|capacity| self.array_header(kind, capacity));
        let first_word = self.builder.select(has_few, few, more);
        for (offset, word) in [(0, first_word), (abi::ARRAY_LENGTH, length), (abi::ARRAY_DATA, data)] {
            self.builder.store(record, offset, word);
        }
        let (source, zero) = (self.builder.load(list.payload, abi::ARRAY_DATA), self.builder.int(0));
        let turn = self.builder.meeting_block(&[self.builder.current]);
        let index = self.builder.parameter(turn, Type::Int);
        self.builder.jump(turn, vec![zero]);
        self.builder.current = turn;
        let [from, to] = [source, data].map(|base| self.builder.scaled(base, index, abi::PAYLOAD));
        let (item, next) = (self.builder.load(from, 0), self.builder.offset(index, 1));
        self.builder.store(to, 0, item);
        let goes_on = self.builder.compare(IntCC::UnsignedLessThan, next, length);
        let done = self.builder.branch(goes_on);
        self.builder.jump(turn, vec![next]);
        self.builder.current = done;
        Ok(Val { payload: record, ..list })
    }

    pub(super) fn strict_store(&mut self, call: Call, array: Val, key: Val, value: Val) -> Flow<Val> {
        let Some((tag @ (Tag::Array | Tag::Map), key_tag)) = self.usual_container(array, key) else {
            return self.by_row(call);
        };
        let value = self.settled(value)?;
        self.on_container(call, [(array, tag), (key, key_tag)], |this, array, key| {
            if tag == Tag::Map {
                let is_unshared = this.is_unshared(array.payload);
                let store = |this: &mut Self| this.map_set(array, key, value).map(|()| array);
                return this.either_value(is_unshared, store, |this| this.by_row(call));
            }
            let length = this.array_length(array.payload);
            let list = this.own_list(array)?;
            let is_inside = this.builder.compare(IntCC::UnsignedLessThan, key.payload, length);
            let append = |this: &mut Self| {
                let is_next = this.builder.compare(IntCC::Equal, key.payload, length);
                this.guard(is_next)?;
                this.require_key(key.payload)?;
                this.push(list, value)
            };
            let replace = |this: &mut Self| {
                this.replace_item(list, key.payload, value, &|this| {
                    this.ask(Helper::SetIndex, &[], &[list, key, value]).map(drop)
                })
            };
            this.either(is_inside, replace, append).map(|()| list)
        })
    }

    /// Only the last item can go without leaving a gap.
    pub(super) fn strict_remove(&mut self, call: Call, array: Val, key: Val) -> Flow<Val> {
        if self.usual_container(array, key) != Some((Tag::Array, Tag::Int)) {
            return self.by_row(call);
        }
        self.on_container(call, [(array, Tag::Array), (key, Tag::Int)], |this, array, key| {
            let length = this.array_length(array.payload);
            let (last, has_items) = (this.builder.with_int(Binary::Subtract, length, 1), this.is_nonzero(length));
            let is_last = this.builder.compare(IntCC::Equal, key.payload, last);
            let can_pop = this.builder.binary(Binary::And, is_last, has_items);
            this.guard(can_pop)?;
            let list = this.own_list(array)?;
            this.set_length(list.payload, last);
            Ok(list)
        })
    }
}

//! What the operations of `builtins::strict` store and give.

use super::{Origin, Prediction, Site, Store, Ty, arithmetic_result};
use crate::ir::{Arithmetic, LayoutId, Program, Tag, Tags, TextId};
use cog_runtime::builtins::Strict;

impl Prediction {
    /// Says where the arguments go. `name` is the second, if that is a string constant.
    pub(super) fn perform_strict(
        &mut self,
        program: &Program,
        (op, origin): (Strict, Origin),
        arguments: &[Ty],
        name: Option<TextId>,
    ) -> Ty {
        let result = self.strict_result(program, (op, origin), arguments, name);
        match (op, arguments, name) {
            (Strict::Store, &[array, key, value], _) => {
                // A list that becomes a keyed array takes its items along.
                let items = if result.tags.has(Tag::Map) { self.items(array) } else { Ty::NOTHING };
                let value = self.types.join(value, items);
                self.store_element(program, result, key, value);
            }
            (Strict::SetField, &[object, _, value], Some(name)) => self.store_field(program, object, name, value),
            (Strict::ArrayOf(tags), ..) => _ = self.new_array(origin, &[Ty::of(tags)]),
            (Strict::Send, ..) => arguments[2..].iter().for_each(|value| self.add(Store::EventValue, *value)),
            (Strict::Receive, ..) => {
                let sent = self.read(Store::EventValue);
                self.store_element(program, arguments[2], Ty::of(Tag::Int), sent);
            }
            (Strict::Spawn, ..) => {
                for function in self.types.sites(arguments[0]).filter_map(Site::function) {
                    self.call_back(program, function, Ty::NOTHING, &arguments[1..]);
                }
            }
            _ => {}
        }
        result
    }

    pub fn strict_result(
        &mut self,
        program: &Program,
        (op, origin): (Strict, Origin),
        arguments: &[Ty],
        name: Option<TextId>,
    ) -> Ty {
        let [first, second] = [0, 1].map(|index| arguments.get(index).copied().unwrap_or_default());
        let tags: Tags = match op {
            Strict::Arithmetic(op) => arithmetic_tags(op, first.tags, second.tags),
            Strict::Quotient => arithmetic_tags(Arithmetic::Multiply, first.tags, second.tags),
            Strict::Compare(_) | Strict::IsNonzero | Strict::IsPresent => Tag::Bool.into(),
            Strict::Step | Strict::BoolToInt | Strict::ToInt | Strict::Size => Tag::Int.into(),
            Strict::Abs | Strict::Min | Strict::Max | Strict::Floor | Strict::Ceil | Strict::Sqrt => Tag::Float.into(),
            Strict::Vector => Tag::Vec3.into(),
            Strict::Share | Strict::SetField | Strict::Send | Strict::Receive => Tag::Null.into(),
            Strict::Likely(tags) => return self.types.narrow(Ty::UNKNOWN, tags),
            Strict::Spawn => return Ty::UNKNOWN,
            Strict::Alike => return self.types.narrow(first, Tags::ANY),
            Strict::Admits(_) | Strict::Remove => return self.types.narrow(first, Tags::ANY - Tag::Null),
            Strict::ArrayOf(_) => return self.types.site(Site::Array(origin)),
            // No built-in has so high a number.
            Strict::Global(offset) => {
                return self.types.site(Site::Map(LayoutId::EMPTY_MAP, Origin::Builtin(u32::MAX - offset as u32)));
            }
            Strict::Element | Strict::ElementOrNull | Strict::ElementToChange => {
                let element = self.element(program, first, None);
                let part = if first.tags.has(Tag::Vec3) { Tag::Float.into() } else { Tags::NONE };
                return self.with_tags(element, if op == Strict::Element { part } else { part | Tag::Null });
            }
            Strict::Store => return self.after_store(first, second.tags, origin),
            Strict::Field | Strict::FieldOrNull => {
                return name.map_or(Ty::UNKNOWN, |name| self.field_or_null(program, first, name));
            }
        };
        Ty::of(tags)
    }

    /// Int keys are expected to keep a list a list.
    fn after_store(&mut self, array: Ty, keys: Tags, origin: Origin) -> Ty {
        let mut arrays = self.types.narrow(array, Tags::of(&[Tag::Array, Tag::Map]));
        if arrays.tags.is_empty() && array.tags.has(Tag::Null) {
            arrays = self.types.site(Site::Array(origin));
        }
        let keys = if Tags::ANY.within(keys) { Tags::of(&[Tag::Int, Tag::Text]) } else { keys };
        self.over_sites(arrays, |this, site| match site {
            Site::Array(origin) if keys.has(Tag::Text) => {
                let keyed = this.types.site(Site::Map(LayoutId::KEYED_ARRAY, origin));
                let list = if keys.has(Tag::Int) { this.types.site(site) } else { Ty::NOTHING };
                this.types.join(keyed, list)
            }
            _ => this.types.site(site),
        })
    }

    fn field_or_null(&mut self, program: &Program, object: Ty, name: TextId) -> Ty {
        if object.tags.has(Tag::Object) {
            return Ty::UNKNOWN;
        }
        let maps = self.types.narrow(object, Tag::Map.into());
        self.over_sites(maps, |this, site| {
            let held = this.field_at(program, site, name);
            let has_slot = site.layout().is_some_and(|layout| program.tables.layout(layout).slot_of(name).is_some());
            if has_slot { held } else { this.with_tags(held, Tag::Null) }
        })
    }
}

fn arithmetic_tags(op: Arithmetic, left: Tags, right: Tags) -> Tags {
    let vector = if op.is_bitwise() || op == Arithmetic::Add { Tags::NONE } else { (left | right) & Tag::Vec3 };
    arithmetic_result(op, left - Tag::Array, right) | vector
}

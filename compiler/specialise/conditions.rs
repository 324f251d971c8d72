//! Tests: truth, comparisons, `is`, and the checks on typed variables.

use super::objects::MOST_LAYOUTS;
use super::values::{LANES, Val};
use super::{Flow, Pass};
use crate::ir::{Comparison, Tag, Tags, Test, TextId, TypeId};
use crate::ssa::{Binary, FloatCC, IntCC, Type, V};
use cog_runtime::abi::Helper;

/// The values that equal others by content rather than by their bits.
const BY_CONTENT: Tags = Tags::of(&[Tag::Int, Tag::Float, Tag::Vec2, Tag::Vec3, Tag::Text]);
/// Up to this size, every int is exactly a float.
const EXACT_INTS: i64 = 1 << 53;

impl Pass<'_> {
    pub(super) fn condition(&mut self, test: Test) -> Flow<V> {
        match test {
            Test::Tagged(value, tags) => {
                let value = self.get(value);
                Ok(self.has_tags(value, tags))
            }
            Test::Truthy(value) => {
                let value = self.get(value);
                Ok(self.is_truthy(value))
            }
            Test::Compare(Comparison::NotEqual, left, right) => {
                let are_equal = self.condition(Test::Compare(Comparison::Equal, left, right))?;
                Ok(self.builder.not(are_equal))
            }
            Test::Compare(op, left, right) => {
                let (a, b) = (self.get(left), self.get(right));
                if op == Comparison::Equal { self.are_equal(a, b) } else { self.in_order(op, a, b) }
            }
            Test::Lacks { object, name, call } => {
                let object = self.get(object);
                self.lacks(object, name, call)
            }
        }
    }

    /// Notes what the answer to a test shows.
    pub(super) fn learn(&mut self, test: Test, answer: bool) {
        let Some((operand, tags)) = test.shows(answer) else { return };
        let value = self.get(operand);
        self.narrow(value, tags);
    }

    pub(super) fn is_truthy(&mut self, value: Val) -> V {
        if value.is(Tag::Bool) {
            self.as_bool(value)
        } else if value.tags.has(Tag::Bool) {
            self.builder.is_truthy([value.head, value.payload])
        } else {
            self.has_tags(value, value.tags - Tag::Null)
        }
    }

    fn lacks(&mut self, object: Val, name: TextId, call: bool) -> Flow<V> {
        let has_key = |site: crate::predict::Site| {
            site.layout().is_some_and(|id| self.program.tables.layout(id).slot_of(name).is_some())
        };
        let maps: Vec<_> =
            self.shared.prediction.types.sites(object.ty).filter(|site| site.tag() == Tag::Map).collect();
        if object.expected().has(Tag::Map)
            && (object.ty.is_open()
                || !(1..=MOST_LAYOUTS).contains(&maps.len())
                || !maps.iter().all(|site| has_key(*site)))
        {
            if call {
                let answer = self.ask(Helper::Lacks, &[name.index(), call.into()], &[object])?;
                return Ok(self.is_nonzero(answer));
            }
            let look = |this: &mut Self| {
                let (map, key) = (this.narrow(object, Tag::Map.into()), this.name_value(name));
                this.map_has(map, key)
            };
            let is_map = self.has_tags(object, Tag::Map);
            let has = self.either_value(is_map, look, |this| {
                let answer = this.has_tags(object, Tags::ANY - Tag::Null);
                Ok(this.tagged(Tag::Bool, answer))
            })?;
            let has = self.as_bool(has);
            return Ok(self.builder.not(has));
        }
        // Every map that is expected has the key, and reading it checks that this one does.
        let is_map = self.has_tags(object, Tag::Map);
        self.either(
            is_map,
            |this| {
                let map = this.narrow(object, Tag::Map.into());
                let layouts = this.layouts_of(map).unwrap_or_default();
                let read = |this: &mut Self, layout| match this.program.tables.layout(layout).slot_of(name) {
                    Some(slot) => this.load_field(map, layout, slot as u32).map(drop),
                    None => Err(this.exit()),
                };
                this.dispatch(&layouts, |this, layout| this.has_layout(map, layout), read, None)
            },
            |_| Ok(()),
        )?;
        Ok(self.has_tags(object, Tag::Null))
    }

    fn slow_comparison(&mut self, op: Comparison, a: Val, b: Val) -> Flow<Val> {
        let answer = self.ask(Helper::Compare, &[op as usize], &[a, b])?;
        let answer = self.is_nonzero(answer);
        Ok(self.tagged(Tag::Bool, answer))
    }

    fn in_order(&mut self, op: Comparison, a: Val, b: Val) -> Flow<V> {
        let numbers = [a, b].map(|val| (val, val.expected() & Tags::NUMBER));
        let answer = if numbers.iter().any(|(_, tags)| tags.is_empty()) {
            let (a, b) = (self.require(a, Tag::Text)?, self.require(b, Tag::Text)?);
            self.texts_in_order(op, a, b)?
        } else if (a.expected() & b.expected()).has(Tag::Text) {
            self.numbers_or_slow(op, numbers)?
        } else {
            let (a, b) = (self.require(a, numbers[0].1)?, self.require(b, numbers[1].1)?);
            self.compare_numbers(op, a, b)?
        };
        Ok(self.as_bool(answer))
    }

    fn numbers_or_slow(&mut self, op: Comparison, numbers: [(Val, Tags); 2]) -> Flow<Val> {
        let are_numbers = self.all_have_tags(&numbers);
        let fast = |this: &mut Self| {
            let [a, b] = numbers.map(|(val, tags)| this.narrow(val, tags));
            this.compare_numbers(op, a, b)
        };
        self.either_value(are_numbers, fast, |this| this.slow_comparison(op, numbers[0].0, numbers[1].0))
    }

    fn compare_numbers(&mut self, op: Comparison, a: Val, b: Val) -> Flow<Val> {
        let compare = |this: &mut Self, operands: &[V]| {
            let answer = this.builder.compare_numbers(op, operands[0], operands[1]);
            Ok(this.tagged(Tag::Bool, answer))
        };
        let as_floats = |this: &mut Self, floats: &[V]| {
            // Generic code compares the ints that converting would round.
            for number in
                [a, b].map(|number| this.refined(number)).into_iter().filter(|number| number.tags.has(Tag::Int))
            {
                let shifted = this.builder.with_int(Binary::Add, number.payload, EXACT_INTS);
                let is_small = this.builder.compare_int(IntCC::UnsignedLessThanOrEqual, shifted, 2 * EXACT_INTS);
                let is_float = this.has_tags(number, Tag::Float);
                let is_exact = this.builder.binary(Binary::Or, is_small, is_float);
                this.guard(is_exact)?;
            }
            compare(this, floats)
        };
        self.ints_or_floats(&[a, b], compare, as_floats)
    }

    fn are_equal(&mut self, a: Val, b: Val) -> Flow<V> {
        let are_both = |tags: Tags| a.tags.meets(tags) && b.tags.meets(tags);
        if !a.tags.meets(b.tags) && !are_both(Tags::NUMBER) {
            return Ok(self.builder.boolean(false));
        }
        if !are_both(Tags::NUMBER) && !(a.tags & b.tags).meets(BY_CONTENT) {
            return Ok(self.are_identical(a, b));
        }
        let (expected_a, expected_b) = (a.expected(), b.expected());
        let shared = expected_a & expected_b & BY_CONTENT;
        let answer = if (expected_a | expected_b).within(Tags::NUMBER) {
            let (a, b) = (self.require(a, expected_a)?, self.require(b, expected_b)?);
            self.compare_numbers(Comparison::Equal, a, b)?
        } else if expected_a.meets(Tags::NUMBER) && expected_b.meets(Tags::NUMBER) {
            if (expected_a | expected_b) & BY_CONTENT == Tag::Int.into() {
                return self.identical_if_as_expected(a, b);
            }
            self.numbers_or_slow(Comparison::Equal, [(a, expected_a & Tags::NUMBER), (b, expected_b & Tags::NUMBER)])?
        } else if let Some(tag) = shared.only() {
            let (a, b) = (self.require(a, expected_a)?, self.require(b, expected_b)?);
            let are_alike = self.all_have_tags(&[(a, shared), (b, shared)]);
            let by_content = |this: &mut Self| {
                let (a, b) = (this.narrow(a, shared), this.narrow(b, shared));
                if tag == Tag::Text { this.texts_are_equal(a, b) } else { Ok(this.vectors_are_equal(a, b)) }
            };
            self.either_value(are_alike, by_content, |this| {
                let answer = this.are_identical(a, b);
                Ok(this.tagged(Tag::Bool, answer))
            })?
        } else if shared.is_empty() {
            return self.identical_if_as_expected(a, b);
        } else {
            self.slow_comparison(Comparison::Equal, a, b)?
        };
        Ok(self.as_bool(answer))
    }

    fn identical_if_as_expected(&mut self, a: Val, b: Val) -> Flow<V> {
        let (a, b) = (self.require(a, a.expected())?, self.require(b, b.expected())?);
        Ok(self.are_identical(a, b))
    }

    fn are_identical(&mut self, a: Val, b: Val) -> V {
        let (a, b) = (self.words(a), self.words(b));
        let [heads, payloads] = [0, 1].map(|word| self.builder.compare(IntCC::Equal, a[word], b[word]));
        self.builder.binary(Binary::And, heads, payloads)
    }

    fn vectors_are_equal(&mut self, a: Val, b: Val) -> Val {
        let vectors = [a, b].map(|val| self.as_vector(val));
        let answer =
            LANES[..if a.is(Tag::Vec2) { 2 } else { 3 }].iter().fold(self.builder.boolean(true), |all, lane| {
                let [a, b] = vectors.map(|vector| self.part(vector, *lane));
                let are_equal = self.builder.compare_floats(FloatCC::Equal, a, b);
                self.builder.binary(Binary::And, all, are_equal)
            });
        self.tagged(Tag::Bool, answer)
    }

    pub(super) fn is(&mut self, value: Val, id: TypeId) -> Flow<V> {
        let rule = &self.program.tables.types[id.index()];
        if rule.members.is_some() && value.tags.has(Tag::Text) {
            let answer = self.ask(Helper::Is, &[id.index()], &[value])?;
            return Ok(self.is_nonzero(answer));
        }
        let Some(layouts) = &rule.layouts else { return Ok(self.has_tags(value, rule.tags)) };
        let is_object = self.has_tags(value, rule.tags & Tag::Object);
        let by_layout = |this: &mut Self| {
            let answer = layouts.iter().fold(this.builder.boolean(false), |any, layout| {
                let has_layout = this.has_layout(value, *layout);
                this.builder.binary(Binary::Or, any, has_layout)
            });
            Ok(this.tagged(Tag::Bool, answer))
        };
        let answer = self.either_value(is_object, by_layout, |this| {
            let answer = this.has_tags(value, rule.tags - Tag::Object);
            Ok(this.tagged(Tag::Bool, answer))
        })?;
        Ok(self.as_bool(answer))
    }

    /// The value as the typed variable `name` stores it.
    pub(super) fn coerce(&mut self, value: Val, id: TypeId, name: TextId) -> Flow<Val> {
        let (value, rule) = (self.refined(value), &self.program.tables.types[id.index()]);
        let ty = self.shared.prediction.coerced(self.program, value.ty, id);
        let converts = rule.tags.meets(Tags::NUMBER) && value.expected().meets(Tags::NUMBER - rule.tags);
        if !converts {
            let value = self.expect(value, value.expected() & rule.tags)?;
            let is_admitted = self.is(value, id)?;
            self.guard(is_admitted)?;
            return Ok(Val { ty, ..self.narrow(value, rule.tags) });
        }
        if value.expected().meets(rule.tags - Tags::NUMBER) {
            return self.compute(Helper::Coerce, &[id.index(), name.index()], &[value], rule.tags, ty);
        }
        let number = self.require(value, value.expected() & Tags::NUMBER)?;
        if rule.tags.has(Tag::Float) {
            let float = self.as_number(number, Type::F64);
            Ok(self.tagged(Tag::Float, float))
        } else {
            let int = self.as_whole(number)?;
            Ok(self.tagged(Tag::Int, int))
        }
    }
}

//! Strings: their characters, comparing them, and the built-ins on them that are done in place.
//!
//! The runtime pads a string's first word with zeros, and has one string for each ASCII character.
//! So most comparisons are of one word, or of an address.

use super::values::Val;
use super::{Flow, Pass};
use crate::ir::{Comparison, Tag, Tags, TextId};
use crate::ssa::{Binary, IntCC, Type, V, Width};
use cog_runtime::abi::{self, Helper};

const WORD: usize = size_of::<u64>();
const LONGEST_COMPARED_IN_PLACE: usize = 4 * WORD;
const CHARACTER_SHIFT: i64 = abi::CHARACTER_SIZE.ilog2() as i64;

impl<'p> Pass<'p> {
    pub(super) fn text_length(&mut self, text: V) -> V {
        self.builder.load_fixed(Type::Int, Width::U32, text, abi::TEXT_CHARACTERS)
    }

    fn text_bytes(&mut self, text: Val) -> V {
        match self.constant_text(text) {
            Some(constant) => self.builder.size(constant.len()),
            None => self.builder.load_fixed(Type::Int, Width::U32, text.payload, abi::TEXT_BYTES),
        }
    }

    /// The offset is zero, or the string has a whole word there.
    pub(super) fn text_word(&mut self, text: Val, offset: usize) -> V {
        if let Some(constant) = self.constant_text(text) {
            return self.builder.int(abi::padded_word(&constant.as_bytes()[offset..]) as i64);
        }
        let data = self.builder.load_fixed(Type::Int, Width::Whole, text.payload, abi::TEXT_DATA);
        self.builder.load_fixed(Type::Int, Width::Whole, data, offset)
    }

    pub(super) fn constant_text(&self, text: Val) -> Option<&'p str> {
        self.constant_texts.get(&text.payload).map(|id| self.program.tables.text(*id))
    }

    /// The program's own string for a name.
    pub(super) fn name_value(&mut self, name: TextId) -> Val {
        let (names, offset) = (self.builder.world_word(abi::NAMES), name.index() * abi::NAME_SIZE + abi::NAME_TEXT);
        let text = self.builder.load_fixed(Type::Int, Width::Whole, names, offset);
        self.constant_texts.insert(text, name);
        self.tagged(Tag::Text, text)
    }

    /// The code is that of an ASCII character.
    pub(super) fn character(&mut self, code: V) -> Val {
        let (first, offset) =
            (self.builder.world_word(abi::CHARACTERS), self.builder.with_int(Binary::ShiftLeft, code, CHARACTER_SHIFT));
        let text = self.builder.binary(Binary::Add, first, offset);
        self.tagged(Tag::Text, text)
    }

    /// How far a string lies from the first character. Characters are in the order of their codes.
    fn character_offset(&mut self, text: Val) -> V {
        if let Some(&[code]) = self.constant_text(text).map(str::as_bytes) {
            return self.builder.size(usize::from(code) * abi::CHARACTER_SIZE);
        }
        let first = self.builder.world_word(abi::CHARACTERS);
        self.builder.binary(Binary::Subtract, text.payload, first)
    }

    /// The code of an ASCII character, and a larger number for any other string.
    pub(super) fn character_code(&mut self, text: Val) -> V {
        let offset = self.character_offset(text);
        self.builder.with_int(Binary::ShiftRightUnsigned, offset, CHARACTER_SHIFT)
    }

    fn is_character(&mut self, text: Val) -> V {
        let offset = self.character_offset(text);
        self.builder.compare_int(IntCC::UnsignedLessThan, offset, (abi::CHARACTER_COUNT * abi::CHARACTER_SIZE) as i64)
    }

    fn has_constant_character(&self, texts: [Val; 2]) -> bool {
        texts.iter().any(|text| self.constant_text(*text).is_some_and(|constant| constant.len() == 1))
    }

    /// Gives `fast` the byte at an index of a string that is all ASCII.
    pub(super) fn ascii_at(
        &mut self,
        text: Val,
        index: Val,
        fast: impl FnOnce(&mut Self, V) -> Flow<Val>,
        slow: impl FnOnce(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        let length = self.text_length(text.payload);
        let index = self.checked_index(index, length)?;
        let bytes = self.text_bytes(text);
        let data = self.builder.load_fixed(Type::Int, Width::Whole, text.payload, abi::TEXT_DATA);
        let is_ascii = self.builder.compare(IntCC::Equal, bytes, length);
        let read = |this: &mut Self| {
            let address = this.builder.binary(Binary::Add, data, index);
            let code = this.builder.load_fixed(Type::Int, Width::U8, address, 0);
            fast(this, code)
        };
        self.either_value(is_ascii, read, |this| slow(this).and_then(|result| this.settled(result)))
    }

    pub(super) fn texts_are_equal(&mut self, a: Val, b: Val) -> Flow<Val> {
        if self.has_constant_character([a, b]) {
            let offsets = [a, b].map(|text| self.character_offset(text));
            let answer = self.builder.compare(IntCC::Equal, offsets[0], offsets[1]);
            return Ok(self.tagged(Tag::Bool, answer));
        }
        let differences = [(self.text_word(a, 0), self.text_word(b, 0)), (self.text_bytes(a), self.text_bytes(b))];
        let start_alike = self.are_all_equal(&differences);
        let length = self.constant_text(a).or(self.constant_text(b)).map(str::len);
        let compare_rest = |this: &mut Self| match length {
            Some(length @ ..=LONGEST_COMPARED_IN_PLACE) => {
                let offsets = (WORD..length).step_by(WORD).map(|offset| offset.min(length - WORD));
                let words: Vec<(V, V)> = offsets.map(|at| (this.text_word(a, at), this.text_word(b, at))).collect();
                let answer = this.are_all_equal(&words);
                Ok(this.tagged(Tag::Bool, answer))
            }
            _ => this.rests_are_equal(a, b),
        };
        if length.is_some_and(|length| length <= WORD) {
            return Ok(self.tagged(Tag::Bool, start_alike));
        }
        self.either_value(start_alike, compare_rest, |this| Ok(this.tagged(Tag::Bool, start_alike)))
    }

    /// One test for all the pairs, and so one branch.
    fn are_all_equal(&mut self, pairs: &[(V, V)]) -> V {
        let differences = pairs.iter().fold(self.builder.int(0), |all, (a, b)| {
            let difference = self.builder.binary(Binary::Xor, *a, *b);
            self.builder.binary(Binary::Or, all, difference)
        });
        self.builder.compare_int(IntCC::Equal, differences, 0)
    }

    /// For two strings of one length, whose first words are equal.
    fn rests_are_equal(&mut self, a: Val, b: Val) -> Flow<Val> {
        let bytes = self.text_bytes(a);
        let is_short = self.builder.compare_int(IntCC::UnsignedLessThanOrEqual, bytes, WORD as i64);
        let are_one = self.builder.compare(IntCC::Equal, a.payload, b.payload);
        let is_settled = self.builder.binary(Binary::Or, is_short, are_one);
        self.either_value(
            is_settled,
            |this| Ok(this.tagged(Tag::Bool, is_settled)),
            |this| {
                let answer = this.run_helper(Helper::TextsEqual, &[], &[a.payload, b.payload]);
                let answer = this.is_nonzero(answer);
                Ok(this.tagged(Tag::Bool, answer))
            },
        )
    }

    pub(super) fn texts_in_order(&mut self, op: Comparison, a: Val, b: Val) -> Flow<Val> {
        let answer = |this: &mut Self, a: V, b: V| {
            let answer = this.builder.compare_numbers(op, a, b);
            Ok(this.tagged(Tag::Bool, answer))
        };
        if !self.has_constant_character([a, b]) {
            let (order, zero) = (self.run_helper(Helper::TextOrder, &[], &[a.payload, b.payload]), self.builder.int(0));
            return answer(self, order, zero);
        }
        // UTF-8 is in the order of its bytes. The length tells a character from what goes on with zeros.
        let [a, b] = [a, b].map(|text| {
            let (word, bytes) = (self.text_word(text, 0), self.text_bytes(text));
            let first = self.builder.with_int(Binary::And, word, 0xFF);
            let first = self.builder.with_int(Binary::ShiftLeft, first, 32);
            self.builder.binary(Binary::Or, first, bytes)
        });
        answer(self, a, b)
    }

    /// Tests a character against a constant as against a set. Gives none for any other use.
    pub(super) fn contains_character(
        &mut self,
        [text, part]: [Val; 2],
        slow: impl FnOnce(&mut Self) -> Flow<Val>,
    ) -> Flow<Option<Val>> {
        let Some(text) = self.constant_text(text).filter(|_| part.expected().has(Tag::Text)) else { return Ok(None) };
        let set = text.bytes().filter(u8::is_ascii).fold(0u128, |set, code| set | 1 << code);
        let part = self.require(part, Tag::Text)?;
        let is_character = self.is_character(part);
        let look_up = |this: &mut Self| {
            let code = this.character_code(part);
            let is_low = this.builder.compare_int(IntCC::UnsignedLessThan, code, 64);
            let [low, high] = [set, set >> 64].map(|half| this.builder.int(half as i64));
            let half = this.builder.select(is_low, low, high);
            let shifted = this.builder.binary(Binary::ShiftRightUnsigned, half, code);
            let bit = this.builder.with_int(Binary::And, shifted, 1);
            let answer = this.is_nonzero(bit);
            Ok(this.tagged(Tag::Bool, answer))
        };
        self.either_value(is_character, look_up, slow).map(Some)
    }

    /// A script that asks for a type's name mostly compares it with a constant, so the program has that string.
    pub(super) fn type_of(&mut self, value: Val, slow: &dyn Fn(&mut Self) -> Flow<Val>) -> Flow<Val> {
        let texts = &self.program.tables.texts;
        let name_of = |tag: Tag| Some((tag, TextId::new(texts.iter().position(|text| text == tag.name())?)));
        let named: Vec<(Tag, TextId)> =
            (self.refined(value).expected() & (Tags::ANY - Tag::Object)).iter().filter_map(name_of).collect();
        let each = |this: &mut Self, (_, name): (Tag, TextId)| Ok(this.name_value(name));
        self.dispatch_value(&named, |this, (tag, _)| this.has_tags(value, tag), each, slow)
    }
}

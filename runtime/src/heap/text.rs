//! Strings: immutable UTF-8 that knows its length in code points and caches its hash.
//!
//! A short string has its bytes right after its record. A long one is the start of a buffer that
//! may have room to spare. Appending to the string that ends where the buffer's used part ends
//! writes in place and makes a longer string over the same buffer, so `s += x` is amortised O(1).
//!
//! Generated code relies on two invariants. Every string has a whole first word, with zeros after
//! its last byte. A string of one byte is one of the heap's 128 characters, which lie side by side.

use super::cell::{self, Header, record_handle};
use super::{Heap, Marker, OutOfMemory, size_class};
use crate::fuel::Fuel;
use std::cmp::Ordering;
use std::mem::offset_of;
use std::ptr::NonNull;

pub const TEXT_BYTES: usize = offset_of!(Record, bytes);
pub const TEXT_CHARACTERS: usize = offset_of!(Record, characters);
pub const TEXT_DATA: usize = offset_of!(Record, data);
pub const TEXT_HASH: usize = offset_of!(Record, hash);
/// How far apart the characters lie.
pub const CHARACTER_SIZE: usize = size_of::<Record>() + WORD;
pub const CHARACTER_COUNT: usize = 128;

/// It is the program's own copy of a name or a constant.
const INTERNED: u8 = 1;
const IN_BUFFER: u8 = 2;

const WORD: usize = size_of::<u64>();
const LONGEST_INLINE: usize = 232;
const LONGEST: usize = i32::MAX as usize;
/// A string that is not ASCII finds a code point from the nearest multiple of this.
const INDEX_STRIDE: usize = 32;

/// Invariant: `data` points to `bytes` bytes of UTF-8 that never change.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Record {
    header: Header,
    /// Zero until it is needed.
    hash: u32,
    bytes: u32,
    characters: u32,
    data: NonNull<u8>,
}

/// Comes before the bytes of a buffer.
#[repr(C)]
struct Prefix {
    used: u32,
    capacity: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Text(pub(super) NonNull<Record>);
record_handle!(Text, Record);

#[inline(always)]
pub(super) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// Copies bytes, without a call for the short pieces that most strings are made of.
///
/// # Safety
/// `to` has room for `from`, and lies apart from it.
#[inline(always)]
unsafe fn copy_bytes(from: &[u8], to: NonNull<u8>) {
    #[inline(always)]
    unsafe fn both_ends<const N: usize>(from: &[u8], to: NonNull<u8>) {
        let last = from.len() - N;
        // SAFETY: `from` has at least N bytes, and `to` has room for as many as it has.
        unsafe {
            to.as_ptr().copy_from_nonoverlapping(from.as_ptr(), N);
            to.as_ptr().add(last).copy_from_nonoverlapping(from.as_ptr().add(last), N);
        }
    }
    // SAFETY: the caller's promise, and each arm's lower bound.
    unsafe {
        match from.len() {
            0 => {}
            1 => both_ends::<1>(from, to),
            2..4 => both_ends::<2>(from, to),
            4..8 => both_ends::<4>(from, to),
            8..=16 => both_ends::<8>(from, to),
            length => to.as_ptr().copy_from_nonoverlapping(from.as_ptr(), length),
        }
    }
}

impl Heap {
    #[inline]
    pub fn new_text(&mut self, text: &str) -> Result<Text, OutOfMemory> {
        let characters = if text.is_ascii() { text.len() } else { text.chars().count() };
        self.text_from(text, "", characters, 0)
    }

    /// Refuses a string of this size before it is put together, which takes room of its own.
    #[inline]
    pub fn check_text_room(&self, bytes: usize) -> Result<(), OutOfMemory> {
        match bytes {
            0..=0xFFFF => Ok(()),
            0x1_0000..=LONGEST => self.check_room(bytes.saturating_mul(3)),
            _ => Err(OutOfMemory),
        }
    }

    /// A part of `whole`.
    #[inline]
    pub fn new_substring(&mut self, whole: Text, part: &str) -> Result<Text, OutOfMemory> {
        if whole.is_ascii() { self.text_from(part, "", part.len(), 0) } else { self.new_text(part) }
    }

    /// The caller makes one for each text at most.
    pub fn new_interned_text(&mut self, text: &str) -> Result<Text, OutOfMemory> {
        let text = self.new_text(text)?;
        text.update(|record| record.header.detail |= INTERNED);
        Ok(text)
    }

    /// The first thing that a heap allocates. The caller keeps them alive for as long as the heap.
    pub fn new_characters(&mut self) -> Vec<Text> {
        let characters: Vec<Text> = (0..CHARACTER_COUNT as u64).map(|code| self.place_word(code, 1, 1)).collect();
        for (code, character) in characters.iter().enumerate() {
            assert_eq!(character.cell().address(), characters[0].cell().address() + code * CHARACTER_SIZE);
            character.update(|record| record.header.detail |= INTERNED);
        }
        self.first_character = Some(characters[0]);
        characters
    }

    #[inline(always)]
    pub fn ascii_character(&self, code: u8) -> Option<Text> {
        let first = self.first_character.filter(|_| code.is_ascii())?;
        // SAFETY: `new_characters` checked that this is where that character lies.
        Some(Text(unsafe { first.0.byte_add(usize::from(code) * CHARACTER_SIZE) }))
    }

    /// `word` is that many bytes of UTF-8, and then zeros.
    #[inline(always)]
    fn text_of_word(&mut self, word: u64, bytes: usize, characters: usize) -> Text {
        match self.ascii_character(word as u8) {
            Some(character) if bytes == 1 => character,
            _ => self.place_word(word, bytes, characters),
        }
    }

    #[inline(always)]
    fn place_word(&mut self, word: u64, bytes: usize, characters: usize) -> Text {
        #[repr(C)]
        struct Short(Record, [u8; WORD]);
        let record = Record::new(0, bytes, characters, NonNull::dangling());
        let text = Text(self.place(Short(record, word.to_le_bytes())).cast());
        // SAFETY: the cell has a word after the record.
        text.update(|record| record.data = unsafe { text.0.add(1).cast() });
        text
    }

    #[inline(always)]
    fn text_from(&mut self, start: &str, end: &str, characters: usize, spare: usize) -> Result<Text, OutOfMemory> {
        let bytes = start.len() + end.len();
        if bytes <= WORD {
            let word =
                padded_word(start.as_bytes()) | padded_word(end.as_bytes()).unbounded_shl(8 * start.len() as u32);
            return Ok(self.text_of_word(word, bytes, characters));
        }
        let (text, data) = if bytes <= LONGEST_INLINE && spare == 0 {
            let record = self.allocate(size_of::<Record>() + bytes)?.cast::<Record>();
            // SAFETY: the memory is new, with room for the record and the bytes after it.
            unsafe {
                let data = record.add(1).cast();
                record.write(Record::new(0, bytes, characters, data));
                (Text(record), data)
            }
        } else {
            let data = self.new_text_buffer(bytes, spare)?;
            (Text(self.place(Record::new(IN_BUFFER, bytes, characters, data))), data)
        };
        // SAFETY: `data` is new and has room for both parts.
        unsafe {
            copy_bytes(start.as_bytes(), data);
            copy_bytes(end.as_bytes(), data.add(start.len()));
        }
        Ok(text)
    }

    fn new_text_buffer(&mut self, used: usize, spare: usize) -> Result<NonNull<u8>, OutOfMemory> {
        if used > LONGEST {
            return Err(OutOfMemory);
        }
        let wanted = size_of::<Prefix>() + LONGEST.min(used + spare);
        let bytes = size_class(wanted).map_or(wanted, |(_, cell_bytes)| cell_bytes);
        let prefix = self.allocate(bytes)?.cast::<Prefix>();
        self.fuel.charge_for(used);
        // SAFETY: the memory is new and starts with room for a prefix.
        unsafe {
            prefix.write(Prefix { used: used as u32, capacity: (bytes - size_of::<Prefix>()) as u32 });
            Ok(prefix.add(1).cast())
        }
    }

    #[inline]
    pub fn concatenate(&mut self, start: Text, end: Text) -> Result<Text, OutOfMemory> {
        let (length, bytes) = (start.get().bytes, start.as_str().len() + end.as_str().len());
        if bytes <= WORD {
            let word = start.first_word() | end.first_word().unbounded_shl(8 * length);
            return Ok(self.text_of_word(word, bytes, start.len() + end.len()));
        }
        self.append(start, end.as_str(), end.len())
    }

    /// `characters` is the length of `end`.
    #[inline(always)]
    pub fn append(&mut self, start: Text, end: &str, characters: usize) -> Result<Text, OutOfMemory> {
        let record = start.get();
        let (length, characters) = (record.bytes as usize, record.characters as usize + characters);
        let bytes = length + end.len();
        let mut spare = if length >= 64 && end.len() < length { length / 2 } else { 0 };
        if let Some(mut prefix) = record.prefix() {
            // SAFETY: the buffer is live while `start` is, and references to prefixes are never kept.
            let prefix = unsafe { prefix.as_mut() };
            if prefix.used == record.bytes && bytes <= prefix.capacity as usize {
                prefix.used = bytes as u32;
                // SAFETY: the bytes past `used` belong to no string, and there are enough of them.
                unsafe { copy_bytes(end.as_bytes(), record.data.add(length)) };
                return Ok(Text(self.place(Record::new(IN_BUFFER, bytes, characters, record.data))));
            }
            spare = if prefix.used == record.bytes { bytes } else { 0 };
        }
        self.text_from(start.as_str(), end, characters, spare)
    }

    /// The offset in bytes of a code point. `index` is at most the length.
    #[inline]
    pub fn byte_offset(&mut self, text: Text, index: usize) -> usize {
        if text.is_ascii() { index } else { self.character_indexes.byte_offset(text, index, &mut self.fuel) }
    }
}

impl Record {
    #[inline(always)]
    fn new(detail: u8, bytes: usize, characters: usize, data: NonNull<u8>) -> Record {
        let header = Header::young(cell::TEXT, detail);
        Record { header, hash: 0, bytes: bytes as u32, characters: characters as u32, data }
    }

    #[inline(always)]
    fn prefix(&self) -> Option<NonNull<Prefix>> {
        // SAFETY: a string in a buffer starts right after the buffer's prefix.
        (self.header.detail & IN_BUFFER != 0).then(|| unsafe { self.data.cast::<Prefix>().sub(1) })
    }
}

impl Text {
    /// Good until the next collection, as the handle is.
    #[inline(always)]
    pub fn as_str<'heap>(self) -> &'heap str {
        let record = self.get();
        // SAFETY: the record's invariant.
        unsafe { str::from_utf8_unchecked(NonNull::slice_from_raw_parts(record.data, record.bytes as usize).as_ref()) }
    }

    /// In code points.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.get().characters as usize
    }

    #[inline(always)]
    pub fn is_ascii(self) -> bool {
        self.get().bytes == self.get().characters
    }

    #[inline(always)]
    pub fn is_interned(self) -> bool {
        self.get().header.detail & INTERNED != 0
    }

    #[inline(always)]
    fn first_word(self) -> u64 {
        // SAFETY: every string has a whole first word.
        u64::from_le_bytes(unsafe { self.get().data.cast().read() })
    }

    #[inline(always)]
    pub fn equals(self, other: Text) -> bool {
        let (a, b) = (self.as_str().as_bytes(), other.as_str().as_bytes());
        a.len() == b.len()
            && self.first_word() == other.first_word()
            && match a.len() {
                0..=WORD => true,
                9..=16 => a.last_chunk::<WORD>() == b.last_chunk(),
                _ => a == b,
            }
    }

    /// By code point.
    #[inline]
    pub fn order(self, other: Text) -> Ordering {
        // The order of UTF-8 bytes is that of code points.
        let [a, b] = [self, other].map(|text| text.first_word().swap_bytes());
        a.cmp(&b).then_with(|| self.as_str().cmp(other.as_str()))
    }

    #[inline(always)]
    pub fn hash(self) -> u32 {
        match self.get().hash {
            0 => self.compute_hash(),
            hash => hash,
        }
    }

    #[inline]
    fn compute_hash(self) -> u32 {
        let hash = hash_with_word(self.first_word(), self.as_str().as_bytes());
        self.update(|record| record.hash = hash);
        hash
    }

    #[inline]
    pub(super) fn trace(self, marker: &mut Marker) {
        let record = self.get();
        // SAFETY: these are the sizes that the record and its buffer were allocated with.
        unsafe {
            match record.prefix() {
                Some(prefix) => {
                    marker.keep(self.0.cast(), size_of::<Record>());
                    marker.keep(prefix.cast(), size_of::<Prefix>() + prefix.as_ref().capacity as usize);
                }
                None => marker.keep(self.0.cast(), size_of::<Record>() + WORD.max(record.bytes as usize)),
            }
        }
    }
}

/// The first eight bytes, with zeros for those that are missing.
#[inline(always)]
pub fn padded_word(bytes: &[u8]) -> u64 {
    if let Some(word) = bytes.first_chunk() {
        u64::from_le_bytes(*word)
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << (8 * (bytes.len() - 4))
    } else if bytes.is_empty() {
        0
    } else {
        [0, bytes.len() / 2, bytes.len() - 1].iter().fold(0, |word, at| word | u64::from(bytes[*at]) << (8 * at))
    }
}

/// What a string with this text hashes to. It is never zero.
pub fn text_hash(text: &str) -> u32 {
    hash_with_word(padded_word(text.as_bytes()), text.as_bytes())
}

#[inline(always)]
fn hash_with_word(first_word: u64, bytes: &[u8]) -> u32 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let mut state = mix(first_word ^ 0x243F_6A88_85A3_08D3, ODD ^ (bytes.len() as u64) << 8);
    if let Some(last) = bytes.last_chunk().filter(|_| bytes.len() > WORD) {
        for word in bytes[WORD..bytes.len() - 1].as_chunks().0.iter().chain([last]) {
            state = mix(state ^ u64::from_le_bytes(*word), ODD);
        }
    }
    ((state ^ state >> 32) as u32).max(1)
}

/// The byte offset of every `INDEX_STRIDE`th code point, for the strings that were last indexed.
#[derive(Default)]
pub(super) struct CharacterIndexes(Vec<(Text, Vec<u32>)>);

impl CharacterIndexes {
    const KEPT: usize = 8;

    fn byte_offset(&mut self, text: Text, index: usize, fuel: &mut Fuel) -> usize {
        let all = text.as_str();
        if index >= text.len() {
            return all.len();
        }
        let start = if index < INDEX_STRIDE { 0 } else { self.offsets(text, fuel)[index / INDEX_STRIDE] as usize };
        all[start..].char_indices().nth(index % INDEX_STRIDE).map_or(all.len(), |(offset, _)| start + offset)
    }

    fn offsets(&mut self, text: Text, fuel: &mut Fuel) -> &[u32] {
        let known = self.0.iter().position(|(indexed, _)| *indexed == text);
        let position = known.unwrap_or_else(|| {
            let offsets = text.as_str().char_indices().step_by(INDEX_STRIDE).map(|(offset, _)| offset as u32);
            fuel.charge_for(text.as_str().len());
            self.0.truncate(Self::KEPT - 1);
            self.0.push((text, offsets.collect()));
            self.0.len() - 1
        });
        self.0[..=position].rotate_right(1);
        &self.0[0].1
    }

    /// The cell of a string that did not survive may be given to another.
    pub(super) fn forget_young(&mut self) {
        self.0.retain(|(text, _)| !text.cell().is_young());
    }
}

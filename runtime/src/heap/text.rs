//! Strings: immutable UTF-8 that knows its length in code points and caches its hash.
//!
//! A short string has its bytes right after its record. A long one is the start of a buffer that
//! may have room to spare. Appending to the string that ends where the buffer's used part ends
//! writes in place and makes a longer string over the same buffer, so `s += x` is amortised O(1).

use super::cell::{self, Header, record_handle};
use super::{Heap, Marker, OutOfMemory, size_class};
use std::mem::offset_of;
use std::ptr::NonNull;

pub const TEXT_BYTES: usize = offset_of!(Record, bytes);
pub const TEXT_CHARACTERS: usize = offset_of!(Record, characters);
pub const TEXT_DATA: usize = offset_of!(Record, data);
/// No other interned string has the same text.
pub const TEXT_INTERNED: u8 = 1;
const IN_BUFFER: u8 = 2;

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
        text.update(|record| record.header.detail |= TEXT_INTERNED);
        Ok(text)
    }

    #[inline(always)]
    fn text_from(&mut self, start: &str, end: &str, characters: usize, spare: usize) -> Result<Text, OutOfMemory> {
        let bytes = start.len() + end.len();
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
        if text.is_ascii() { index } else { self.character_indexes.byte_offset(text, index) }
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
    pub fn equals(self, other: Text) -> bool {
        let (a, b) = (self.as_str().as_bytes(), other.as_str().as_bytes());
        match a.len() {
            length if length != b.len() => false,
            0..=16 => short_words(a) == short_words(b),
            _ => a == b,
        }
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
        let mut bytes = self.as_str().as_bytes();
        let mut state = 0x243F_6A88_85A3_08D3 ^ (bytes.len() as u64) << 40;
        loop {
            let (block, rest) = bytes.split_at(bytes.len().min(16));
            let (low, high) = short_words(block);
            state = mix(low ^ state, high ^ 0x9E37_79B9_7F4A_7C15);
            if rest.is_empty() {
                break;
            }
            bytes = rest;
        }
        let hash = ((state ^ state >> 32) as u32).max(1);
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
                None => marker.keep(self.0.cast(), size_of::<Record>() + record.bytes as usize),
            }
        }
    }
}

/// Two words that, with the length, tell apart any two texts of up to 16 bytes.
#[inline(always)]
fn short_words(bytes: &[u8]) -> (u64, u64) {
    if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from_le_bytes(*first), u64::from_le_bytes(*last))
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into())
    } else if let (Some(first), Some(last)) = (bytes.first(), bytes.last()) {
        (u64::from(*first) | u64::from(bytes[bytes.len() / 2]) << 8, (*last).into())
    } else {
        (0, 0)
    }
}

/// The byte offset of every `INDEX_STRIDE`th code point, for the strings that were last indexed.
#[derive(Default)]
pub(super) struct CharacterIndexes(Vec<(Text, Vec<u32>)>);

impl CharacterIndexes {
    const KEPT: usize = 8;

    fn byte_offset(&mut self, text: Text, index: usize) -> usize {
        let all = text.as_str();
        if index >= text.len() {
            return all.len();
        }
        let start = if index < INDEX_STRIDE { 0 } else { self.offsets(text)[index / INDEX_STRIDE] as usize };
        all[start..].char_indices().nth(index % INDEX_STRIDE).map_or(all.len(), |(offset, _)| start + offset)
    }

    fn offsets(&mut self, text: Text) -> &[u32] {
        let known = self.0.iter().position(|(indexed, _)| *indexed == text);
        let position = known.unwrap_or_else(|| {
            let offsets = text.as_str().char_indices().step_by(INDEX_STRIDE).map(|(offset, _)| offset as u32);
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

//! A hash table that keeps its keys in the order they were added.
//!
//! Entries lie in that order, and an open-addressed index points into them. A removed entry stays
//! as a gap until the table is rebuilt. Each entry has a serial number, so that a loop can find
//! its place again after a rebuild.
//!
//! Keys arrive in normal form (see `ops::maps`), so two are the same if their bits or their texts are.

use super::cell::{self, Header, record_handle};
use super::{Heap, Marker, OutOfMemory, Value, View};
use std::ops::Range;
use std::ptr::NonNull;

#[derive(Clone, Copy)]
#[repr(C)]
struct Entry {
    /// Unset in a gap.
    key: Value,
    value: Value,
    serial: u64,
}

/// Invariant: the buffer holds `capacity` entries, the first `used` of them set, and then an index
/// of twice as many words. A word is zero, or an entry's position plus one below the high bits of its hash.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Record {
    /// Its detail byte is zero until a value is a function, which could hide a built-in method.
    header: Header,
    /// Zero or a power of two.
    capacity: u32,
    used: u32,
    count: u32,
    /// No entry before this one is live.
    first: u32,
    /// Where the last step of a loop ended.
    hint: u32,
    next_serial: u64,
    buffer: NonNull<Entry>,
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Table(pub(super) NonNull<Record>);
record_handle!(Table, Record);

/// What generated code needs to search a table as `find` does.
pub mod offsets {
    use super::{Entry, Record};
    use std::mem::offset_of;

    pub const TABLE_CAPACITY: usize = offset_of!(Record, capacity);
    pub const TABLE_BUFFER: usize = offset_of!(Record, buffer);
    pub const TABLE_ENTRY_SIZE: usize = size_of::<Entry>();
    pub const TABLE_ENTRY_VALUE: usize = offset_of!(Entry, value);
    /// The hash of an int or an address is the upper half of `(word ^ word >> 32) * WORD_HASH_FACTOR`.
    pub const WORD_HASH_FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;
}

const SMALLEST_CAPACITY: usize = 2;
const BYTES_PER_ENTRY: usize = size_of::<Entry>() + 2 * size_of::<u32>();

#[inline(always)]
fn hash_of(key: Value) -> u32 {
    match key.view() {
        View::Text(text) => text.hash(),
        View::Int(_) | View::Array(_) | View::Map(_) | View::Object(_) => {
            ((key.payload ^ key.payload >> 32).wrapping_mul(offsets::WORD_HASH_FACTOR) >> 32) as u32
        }
        _ => super::text::mix(key.payload ^ 0x243F_6A88_85A3_08D3, key.head ^ 0x9E37_79B9_7F4A_7C15) as u32,
    }
}

#[inline(always)]
fn is_same_key(a: Value, b: Value) -> bool {
    a.is_identical(b) || a.as_text().zip(b.as_text()).is_some_and(|(a, b)| a.equals(b))
}

impl Heap {
    pub fn new_table(&mut self) -> Table {
        let (header, buffer) = (Header::young(cell::TABLE, 0), NonNull::dangling());
        Table(self.place(Record { header, capacity: 0, used: 0, count: 0, first: 0, hint: 0, next_serial: 0, buffer }))
    }

    /// A table that takes this many keys without growing.
    pub fn new_table_for(&mut self, count: usize) -> Result<Table, OutOfMemory> {
        let table = self.new_table();
        table.rebuild_with(self, count.next_power_of_two().max(SMALLEST_CAPACITY))?;
        Ok(table)
    }

    pub fn copy_table(&mut self, source: Table) -> Result<Table, OutOfMemory> {
        let (record, copy) = (source.get(), self.new_table());
        if record.count > 0 {
            let buffer = self.allocate_buffer(copy.cell(), record.capacity as usize * BYTES_PER_ENTRY)?.cast();
            let new = Record { header: Header::young(cell::TABLE, record.header.detail), buffer, ..record };
            // SAFETY: both buffers have that capacity, which is not zero, and they lie apart.
            unsafe {
                buffer.copy_from_nonoverlapping(record.buffer, record.used as usize);
                new.index_word(0).copy_from_nonoverlapping(record.index_word(0), 2 * record.capacity as usize);
            }
            copy.update(|record| *record = new);
            self.fuel.charge_for(record.used as usize);
        }
        Ok(copy)
    }
}

impl Record {
    #[inline(always)]
    fn mask(&self) -> u32 {
        (self.capacity * 2).wrapping_sub(1)
    }

    #[inline(always)]
    fn entry(&self, position: usize) -> Entry {
        assert!(position < self.used as usize);
        // SAFETY: the first `used` entries are set.
        unsafe { self.buffer.add(position).read() }
    }

    #[inline(always)]
    fn write(&self, position: usize, entry: Entry) {
        assert!(position < self.capacity as usize);
        // SAFETY: the buffer has `capacity` entries.
        unsafe { self.buffer.add(position).write(entry) }
    }

    /// # Safety
    /// The capacity is not zero.
    #[inline(always)]
    unsafe fn index_word(&self, probe: u32) -> NonNull<u32> {
        // SAFETY: the index follows the entries, and the mask keeps the probe inside it.
        unsafe { self.buffer.add(self.capacity as usize).cast::<u32>().add((probe & self.mask()) as usize) }
    }

    #[inline(always)]
    fn find(&self, key: Value, hash: u32) -> Option<usize> {
        if self.count == 0 {
            return None;
        }
        let mut probe = hash;
        loop {
            // SAFETY: a table with keys has a capacity. At most half the words are in use, so the search ends.
            let word = unsafe { self.index_word(probe).read() };
            if word == 0 {
                return None;
            }
            let position = (word & self.mask()).wrapping_sub(1) as usize;
            if (word ^ hash) & !self.mask() == 0 && is_same_key(self.entry(position).key, key) {
                return Some(position);
            }
            probe = probe.wrapping_add(1);
        }
    }

    /// Adds an entry to a table that has room for it.
    #[inline]
    fn append(&mut self, entry: Entry, hash: u32) {
        self.write(self.used as usize, entry);
        self.used += 1;
        self.count += 1;
        let mut probe = hash;
        // SAFETY: `write` checked that there is a capacity, and at most half the words are in use.
        unsafe {
            // A word that points to a gap is taken over, or a key that comes and goes would lengthen its own chain.
            loop {
                let word = self.index_word(probe).read();
                if word == 0 || (word ^ hash) & !self.mask() == 0 && self.is_gap(word) {
                    break;
                }
                probe = probe.wrapping_add(1);
            }
            self.index_word(probe).write(hash & !self.mask() | self.used);
        }
    }

    fn is_gap(&self, word: u32) -> bool {
        self.entry((word & self.mask()) as usize - 1).key.is_unset()
    }
}

impl Table {
    #[inline]
    pub fn count(self) -> usize {
        self.get().count as usize
    }

    /// Whether the next new key would rebuild the table.
    pub fn is_full(self) -> bool {
        self.get().used == self.get().capacity
    }

    pub(super) fn used(self) -> usize {
        self.get().used as usize
    }

    #[inline(always)]
    pub fn lookup(self, key: Value) -> Option<Value> {
        let record = self.get();
        record.find(key, hash_of(key)).map(|position| record.entry(position).value)
    }

    /// Where the key's entry lies, until a key is added or removed. Zero if it has none.
    #[inline(always)]
    pub fn entry_address(self, heap: &mut Heap, key: Value) -> usize {
        let record = self.get();
        let Some(position) = record.find(key, hash_of(key)) else { return 0 };
        // Generated code compares addresses, and will come again with the same constant.
        if key.as_text().is_some_and(|text| text.is_interned()) {
            record.write(position, Entry { key, ..record.entry(position) });
            heap.note_store(self.cell(), key);
        }
        record.buffer.as_ptr().wrapping_add(position).expose_provenance()
    }

    #[inline(always)]
    pub fn insert(self, heap: &mut Heap, key: Value, value: Value) -> Result<(), OutOfMemory> {
        if value.as_callable().is_some() {
            self.update(|record| record.header.detail = 1);
        }
        let (record, hash) = (self.get(), hash_of(key));
        match record.find(key, hash) {
            Some(position) => record.write(position, Entry { value, ..record.entry(position) }),
            None => self.add(heap, key, value, hash)?,
        }
        heap.note_store(self.cell(), value);
        Ok(())
    }

    #[inline(never)]
    fn add(self, heap: &mut Heap, key: Value, value: Value, hash: u32) -> Result<(), OutOfMemory> {
        if self.is_full() {
            self.rebuild(heap)?;
        }
        self.update(|record| {
            record.append(Entry { key, value, serial: record.next_serial }, hash);
            record.next_serial += 1;
        });
        heap.note_store(self.cell(), key);
        Ok(())
    }

    /// Closes the gaps, leaving room for at least half as many keys again.
    fn rebuild(self, heap: &mut Heap) -> Result<(), OutOfMemory> {
        let count = self.count();
        // Most tables stay small, and growing is dearer than the room.
        let wanted = if count == SMALLEST_CAPACITY { 8 } else { count + count / 2 + 1 };
        self.rebuild_with(heap, wanted.next_power_of_two().max(SMALLEST_CAPACITY))
    }

    /// The capacity is a power of two, and at least the count.
    fn rebuild_with(self, heap: &mut Heap, capacity: usize) -> Result<(), OutOfMemory> {
        let old = self.get();
        let count = old.count as usize;
        if capacity > 1 << 30 {
            return Err(OutOfMemory);
        }
        heap.marker.before_moving_items(self.cell());
        let (old_bytes, bytes) = (old.capacity as usize * BYTES_PER_ENTRY, capacity * BYTES_PER_ENTRY);
        let (buffer, source) = if bytes > old_bytes {
            // SAFETY: the buffer is this table's alone, and is replaced below.
            let grown = unsafe { heap.grow_buffer(self.cell(), old.buffer.cast(), old_bytes, bytes) }?.cast();
            (grown, Record { buffer: grown, ..old })
        } else if bytes < old_bytes {
            (heap.allocate_buffer(self.cell(), bytes)?.cast(), old)
        } else {
            (old.buffer, old)
        };
        let mut new = Record { capacity: capacity as u32, used: 0, count: 0, first: 0, hint: 0, buffer, ..self.get() };
        // SAFETY: the capacity is not zero, and the index has twice that many words.
        unsafe { new.index_word(0).write_bytes(0, capacity * 2) };
        // An entry only ever moves down, so the source and the target can be one buffer.
        for position in old.first..old.used {
            let entry = source.entry(position as usize);
            if !entry.key.is_unset() {
                new.append(entry, hash_of(entry.key));
            }
        }
        self.update(|record| *record = new);
        heap.fuel.charge_for(count);
        Ok(())
    }

    #[inline]
    pub fn remove(self, key: Value) -> Option<Value> {
        let record = self.get();
        let position = record.find(key, hash_of(key))?;
        let entry = record.entry(position);
        record.write(position, Entry { key: Value::UNSET, value: Value::NULL, ..entry });
        self.update(|record| {
            record.count -= 1;
            while record.first < record.used && record.entry(record.first as usize).key.is_unset() {
                record.first += 1;
            }
        });
        Some(entry.value)
    }

    pub fn clear(self, heap: &mut Heap) {
        heap.marker.before_moving_items(self.cell());
        let buffer = NonNull::dangling();
        self.update(|record| *record = Record { capacity: 0, used: 0, count: 0, first: 0, hint: 0, buffer, ..*record });
    }

    /// Gives each entry, in order, another key and value. A loop over the table keeps its place.
    pub fn replace_entries(self, heap: &mut Heap, entries: &[(Value, Value)]) -> Result<(), OutOfMemory> {
        let (record, mut has_moved) = (self.get(), false);
        let live = (0..record.used as usize).filter(|position| !record.entry(*position).key.is_unset());
        for (position, &(key, value)) in live.zip(entries) {
            let entry = record.entry(position);
            has_moved |= !entry.key.is_identical(key);
            record.write(position, Entry { key, value, ..entry });
            [key, value].into_iter().for_each(|stored| heap.note_store(self.cell(), stored));
        }
        if has_moved { self.rebuild_with(heap, record.capacity as usize) } else { Ok(()) }
    }

    pub fn next_serial(self) -> u64 {
        self.get().next_serial
    }

    /// How many words of the index a search for a new key would pass.
    pub fn probes_for(self, key: Value) -> usize {
        let (record, hash) = (self.get(), hash_of(key));
        // SAFETY: a table with keys has a capacity. At most half the words are in use, so the search ends.
        let is_used =
            |step: &u32| record.count > 0 && unsafe { record.index_word(hash.wrapping_add(*step)).read() } != 0;
        (0..).take_while(is_used).count()
    }

    /// The next new key gets this serial number, unless a higher one is due.
    pub fn skip_to(self, serial: u64) {
        self.update(|record| record.next_serial = record.next_serial.max(serial));
    }

    /// The first entry whose serial number is at least `serial`, and the number after its own.
    #[inline]
    pub fn next(self, serial: u64) -> Option<(Value, Value, u64)> {
        let record = self.get();
        let (mut low, mut high) = (record.first as usize, record.used as usize);
        let hint = record.hint as usize;
        if hint < high && record.entry(hint).serial + 1 == serial {
            low = hint + 1;
        } else if serial > 0 {
            while low < high {
                let middle = low.midpoint(high);
                if record.entry(middle).serial < serial { low = middle + 1 } else { high = middle }
            }
        }
        let position = (low..record.used as usize).find(|position| !record.entry(*position).key.is_unset())?;
        self.update(|record| record.hint = position as u32);
        let entry = record.entry(position);
        Some((entry.key, entry.value, entry.serial + 1))
    }

    pub fn entries(self) -> impl Iterator<Item = (Value, Value)> {
        std::iter::successors(self.next(0), move |last| self.next(last.2)).map(|(key, value, _)| (key, value))
    }

    pub(super) fn trace(self, marker: &mut Marker) -> usize {
        let record = self.get();
        // SAFETY: these are the sizes that the record and its buffer were allocated with.
        unsafe {
            marker.keep(self.0.cast(), size_of::<Record>());
            marker.keep(record.buffer.cast(), record.capacity as usize * BYTES_PER_ENTRY);
        }
        record.used as usize
    }

    pub(super) fn trace_entries(self, positions: Range<usize>, marker: &mut Marker) {
        let record = self.get();
        for entry in positions.map(|position| record.entry(position)) {
            marker.visit(entry.key);
            marker.visit(entry.value);
        }
    }
}

//! Arrays. While all items have one tag, only their payloads are stored.

use super::cell::{self, Header, record_handle};
use super::{Heap, Marker, OutOfMemory, Value, size_class};
use crate::tag::{Tag, Tags};
use std::mem::offset_of;
use std::ptr::NonNull;

/// The kind of an array that stores whole values. Any other kind is the tag of every item.
pub const MIXED: u8 = Tag::Boxed as u8;

pub const ARRAY_LAYOUT: u16 = cell::ARRAY;
pub const ARRAY_SIZE: usize = size_of::<Record>();
pub const ARRAY_CAPACITY: usize = offset_of!(Record, capacity);
pub const ARRAY_LENGTH: usize = offset_of!(Record, length);
pub const ARRAY_DATA: usize = offset_of!(Record, data);

/// Invariant: `data` has room for `capacity` items of the header's kind, and the first `length` are set.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Record {
    header: Header,
    capacity: u32,
    length: usize,
    data: NonNull<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Array(pub(super) NonNull<Record>);
record_handle!(Array, Record);

#[inline(always)]
fn kind_for(value: Value) -> u8 {
    if value.head > 0xFF || value.tag().is_wide() { MIXED } else { value.tag() as u8 }
}

#[inline(always)]
fn item_bytes(kind: u8) -> usize {
    if kind == MIXED { 16 } else { 8 }
}

impl Heap {
    #[inline]
    pub fn new_array(&mut self) -> Array {
        let header = Header::young(cell::ARRAY, Tag::Null as u8);
        Array(self.place(Record { header, capacity: 0, length: 0, data: NonNull::<u64>::dangling().cast() }))
    }

    pub fn array_of(&mut self, items: impl IntoIterator<Item = Value>) -> Result<Array, OutOfMemory> {
        let (array, mut items) = (self.new_array(), items.into_iter());
        if let Some(first) = items.next() {
            array.prepare(self, kind_for(first), items.size_hint().0.saturating_add(1))?;
            array.push(self, first)?;
            items.try_for_each(|item| array.push(self, item))?;
        }
        self.fuel.charge_for(array.len());
        Ok(array)
    }

    /// `range` is within the array.
    #[inline]
    pub fn array_slice(&mut self, source: Array, range: std::ops::Range<usize>) -> Result<Array, OutOfMemory> {
        assert!(range.start <= range.end && range.end <= source.len());
        let kind = source.get().kind();
        let copy = match size_class((range.len() * item_bytes(kind)).next_multiple_of(16)).filter(|_| !range.is_empty())
        {
            Some((class, bytes)) if bytes.is_multiple_of(16) => {
                let (header, capacity) = (Header::young(cell::ARRAY, kind), (bytes / item_bytes(kind)) as u32);
                let data = self.allocate_in(class);
                Array(self.place(Record { header, capacity, length: 0, data }))
            }
            _ => {
                let copy = self.new_array();
                copy.prepare(self, kind, range.len()).map(|()| copy)?
            }
        };
        // SAFETY: the range's items are set, and the copy has a new buffer with room for them in the same form.
        unsafe {
            let start = source.get().data.add(range.start * item_bytes(kind));
            copy.get().data.copy_from_nonoverlapping(start, range.len() * item_bytes(kind));
        }
        copy.update(|record| record.length = range.len());
        self.fuel.charge_for(range.len());
        Ok(copy)
    }

    pub fn filled_array(&mut self, count: usize, item: Value) -> Result<Array, OutOfMemory> {
        let array = self.new_array();
        array.prepare(self, kind_for(item), count)?;
        let record = array.get();
        // SAFETY: `prepare` made room for `count` items of this kind.
        (0..count).for_each(|index| unsafe { record.write(index, item) });
        array.update(|record| record.length = count);
        self.fuel.charge_for(count);
        Ok(array)
    }
}

impl Record {
    #[inline(always)]
    fn kind(&self) -> u8 {
        self.header.detail
    }

    #[inline(always)]
    fn accepts(&self, value: Value) -> bool {
        self.kind() == MIXED || value.head == u64::from(self.kind())
    }

    /// # Safety
    /// `index` is below the capacity, and the array accepts `value`.
    #[inline(always)]
    unsafe fn write(&self, index: usize, value: Value) {
        // SAFETY: the caller's promise and the record's invariant.
        unsafe {
            match self.kind() {
                MIXED => self.data.cast::<Value>().add(index).write(value),
                _ => self.data.cast::<u64>().add(index).write(value.payload),
            }
        }
    }
}

impl Array {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.get().length
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn item(self, index: usize) -> Option<Value> {
        let record = self.get();
        // SAFETY: the items below the length are set, in the form that the kind says.
        (index < record.length).then(|| unsafe {
            match record.kind() {
                MIXED => record.data.cast::<Value>().add(index).read(),
                tag => Value { head: tag.into(), payload: record.data.cast::<u64>().add(index).read() },
            }
        })
    }

    /// Null past the end.
    #[inline(always)]
    pub fn at(self, index: usize) -> Value {
        self.item(index).unwrap_or(Value::NULL)
    }

    /// The positions that exist now, each read when its turn comes.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |index| self.at(index))
    }

    /// `index` is below the length.
    #[inline]
    pub fn set(self, heap: &mut Heap, index: usize, value: Value) -> Result<(), OutOfMemory> {
        assert!(index < self.len());
        if !self.get().accepts(value) {
            self.prepare(heap, MIXED, self.len())?;
        }
        // SAFETY: both conditions were just checked or made true.
        unsafe { self.get().write(index, value) };
        heap.note_store(self.cell(), value);
        Ok(())
    }

    #[inline(always)]
    pub fn push(self, heap: &mut Heap, value: Value) -> Result<(), OutOfMemory> {
        let record = self.get();
        if record.length == record.capacity as usize || !record.accepts(value) {
            self.make_room_for(heap, value)?;
        }
        // SAFETY: there is room for one more, of a kind that accepts the value.
        unsafe { self.get().write(record.length, value) };
        self.update(|record| record.length += 1);
        heap.note_store(self.cell(), value);
        Ok(())
    }

    #[inline(never)]
    fn make_room_for(self, heap: &mut Heap, value: Value) -> Result<(), OutOfMemory> {
        let record = self.get();
        let kind = match record.length {
            0 => kind_for(value),
            _ if record.accepts(value) => record.kind(),
            _ => MIXED,
        };
        let is_full = record.length == record.capacity as usize;
        self.prepare(
            heap,
            kind,
            if is_full { (record.length * 2).max(32 / item_bytes(kind)) } else { record.length + 1 },
        )
    }

    /// Gives the array this kind, which is its own or `MIXED` unless it is empty, and at least this capacity.
    fn prepare(self, heap: &mut Heap, kind: u8, capacity: usize) -> Result<(), OutOfMemory> {
        let old = self.get();
        let old_bytes = old.capacity as usize * item_bytes(old.kind());
        let wanted = capacity.checked_mul(item_bytes(kind)).filter(|_| capacity <= i32::MAX as usize);
        let wanted = wanted.ok_or(OutOfMemory)?;
        // Whole mixed items, so that the size stays the same when an empty array changes its kind.
        let wanted = wanted.next_multiple_of(16);
        let (data, bytes) = if wanted <= old_bytes && old_bytes.is_multiple_of(item_bytes(kind)) {
            (old.data, old_bytes)
        } else {
            let wanted = wanted.max(old_bytes.next_multiple_of(16));
            let bytes = size_class(wanted).map_or(wanted, |(_, cell_bytes)| cell_bytes / 16 * 16);
            // SAFETY: the buffer is this array's alone, and is replaced below.
            (unsafe { heap.grow_buffer(self.cell(), old.data, old_bytes, bytes) }?, bytes)
        };
        if kind != old.kind() {
            // Backward, so that no payload is overwritten before it is read.
            for index in (0..old.length).rev() {
                // SAFETY: the buffer starts with the payloads, and has room for as many whole values.
                unsafe {
                    let payload = data.cast::<u64>().add(index).read();
                    data.cast::<Value>().add(index).write(Value { head: old.kind().into(), payload });
                }
            }
        }
        self.update(|record| {
            record.header.detail = kind;
            record.capacity = (bytes / item_bytes(kind)) as u32;
            record.data = data;
        });
        Ok(())
    }

    #[inline]
    pub fn pop(self) -> Option<Value> {
        let last = self.item(self.len().wrapping_sub(1))?;
        self.update(|record| record.length -= 1);
        Some(last)
    }

    #[inline]
    pub fn truncate(self, length: usize) {
        self.update(|record| record.length = record.length.min(length));
    }

    /// Lends the items to `packed` or `mixed`, to be put in another order. The caller tells the marker.
    fn reorder(self, packed: impl FnOnce(&mut [u64]), mixed: impl FnOnce(&mut [Value])) {
        let Record { data, length, .. } = self.get();
        // SAFETY: that many items are set, and the callers' closures do not reach the array another way.
        unsafe {
            match self.get().kind() {
                MIXED => mixed(NonNull::slice_from_raw_parts(data.cast(), length).as_mut()),
                _ => packed(NonNull::slice_from_raw_parts(data.cast(), length).as_mut()),
            }
        }
    }

    /// `index` is at most the length.
    pub fn insert(self, heap: &mut Heap, index: usize, value: Value) -> Result<(), OutOfMemory> {
        self.push(heap, value)?;
        heap.fuel.charge_for(self.len() - index);
        // The marker need not know: the new item passed the barrier, and the others move away from the start.
        self.reorder(|items| items[index..].rotate_right(1), |items| items[index..].rotate_right(1));
        Ok(())
    }

    pub fn remove(self, heap: &mut Heap, index: usize) -> Option<Value> {
        let item = self.item(index)?;
        heap.fuel.charge_for(self.len() - index);
        heap.marker.step_back_in(self.cell());
        self.reorder(|items| items.copy_within(index + 1.., index), |items| items.copy_within(index + 1.., index));
        self.pop();
        Some(item)
    }

    pub fn reverse(self, heap: &mut Heap) {
        heap.fuel.charge_for(self.len());
        heap.marker.before_moving_items(self.cell());
        self.reorder(<[u64]>::reverse, <[Value]>::reverse);
    }

    /// Sorts an array of ints, and gives whether it was one.
    pub fn sort_ints(self) -> bool {
        let is_ints = self.get().kind() == Tag::Int as u8;
        if is_ints {
            self.reorder(|items| items.sort_unstable_by_key(|item| *item as i64), |_| ());
        }
        is_ints
    }

    pub fn retain(self, heap: &mut Heap, mut keep: impl FnMut(Value) -> bool) {
        heap.marker.before_moving_items(self.cell());
        let mut kept = 0;
        for item in self.iter().filter(|item| keep(*item)) {
            let record = self.get();
            assert!(kept < record.length && record.accepts(item));
            // SAFETY: just checked.
            unsafe { record.write(kept, item) };
            kept += 1;
        }
        self.truncate(kept);
    }

    pub fn capacity(self) -> usize {
        self.get().capacity as usize
    }

    /// Whether the next push would grow the buffer.
    pub fn is_full(self) -> bool {
        self.len() == self.get().capacity as usize
    }

    pub fn reserve(self, heap: &mut Heap, capacity: usize) -> Result<(), OutOfMemory> {
        self.prepare(heap, self.get().kind(), capacity)
    }

    /// Gives how many items the marker must look at.
    #[inline]
    pub(super) fn trace(self, marker: &mut Marker) -> usize {
        let record = self.get();
        // SAFETY: these are the sizes that the record and its buffer were allocated with.
        unsafe {
            marker.keep(self.0.cast(), ARRAY_SIZE);
            marker.keep(record.data, record.capacity as usize * item_bytes(record.kind()));
        }
        if Tags::REFERENCE.0 >> record.kind() & 1 != 0 { record.length } else { 0 }
    }
}

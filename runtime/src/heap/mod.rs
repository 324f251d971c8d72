//! One world's heap: values, the objects they point to, and the collector.
//!
//! Nothing moves. Small cells come from size-class pages, and the rest from the system allocator.
//!
//! The handles here (`Value`, `Text`, `Array` and their kin) are plain pointers with safe methods.
//! They rest on one invariant, which the SAFETY notes call *handles are live*: allocating never
//! collects. Only the driver collects, between two tasks, when every script frame is in a thread
//! and the only handles in Rust's hands are the roots that it passes to `collect`.

mod array;
mod cell;
mod collect;
mod large;
mod marker;
mod object;
mod pages;
mod reshape;
mod sharing;
mod system;
mod table;
mod text;
mod thread;
mod value;

pub use array::{Array, MIXED};
pub use cell::Cell;
pub use collect::Roots;
pub use marker::{Marker, Reach};
pub use object::{Object, Shape, Slot};
pub use pages::size_class;
pub use system::installed_bytes;
pub use table::Table;
pub use text::Text;
pub use thread::{Thread, ThreadFlag, ThreadState, Ticket};
pub use value::{Value, View};

use crate::fuel::Fuel;
use crate::inspect::Profiler;
use large::LargeBlocks;
use pages::{CLASS_COUNT, Pages, Run};
use std::ptr::NonNull;
use std::sync::Arc;

/// Where generated code finds the parts of heap objects, in bytes.
pub mod offsets {
    pub use super::array::{ARRAY_CAPACITY, ARRAY_DATA, ARRAY_LAYOUT, ARRAY_LENGTH, ARRAY_SIZE};
    pub use super::cell::{COLOUR_MASK, DETAIL, FIRST_RESERVED_LAYOUT, FLAGS, LAYOUT, WATCHED};
    pub use super::object::MAP_TABLE;
    pub use super::sharing::SHARED;
    pub use super::table::offsets::*;
    pub use super::text::{CHARACTER_COUNT, CHARACTER_SIZE, padded_word, text_hash};
    pub use super::text::{TEXT_BYTES, TEXT_CHARACTERS, TEXT_DATA, TEXT_HASH};
    use std::mem::offset_of;

    pub const HEAP_FUEL: usize = offset_of!(super::Heap, fuel);
    pub const HEAP_COLOUR: usize = offset_of!(super::Heap, colour);
    pub const HEAP_CHARACTERS: usize = offset_of!(super::Heap, first_character);
    /// A cursor and a limit for each size class.
    pub const HEAP_RUNS: usize = offset_of!(super::Heap, runs);
}

/// How much is allocated between two minor collections. It fits a core's second-level cache.
const NURSERY_BYTES: isize = 512 << 10;

/// The heap's limit, or the system's, refused an allocation.
#[derive(Clone, Copy, Debug)]
pub struct OutOfMemory;

/// Generated code reads the fields up to `runs`.
#[repr(C)]
pub struct Heap {
    /// Kept here because allocation asks for a collection by withholding it.
    pub fuel: Fuel,
    /// A copy of the marker's colour.
    colour: u8,
    first_character: Option<Text>,
    runs: [Run; CLASS_COUNT],
    pages: Pages,
    large: LargeBlocks,
    marker: Marker,
    shapes: Vec<Shape>,
    /// Bytes that can still be allocated before a collection is due.
    allowance: isize,
    pub pacing: collect::Pacing,
    limit: usize,
    collects_eagerly: bool,
    /// For tests of builds with debug assertions: the request for memory that brings this to 0 is refused.
    pub requests_until_refusal: std::cell::Cell<u64>,
    character_indexes: text::CharacterIndexes,
    pub(crate) profiler: Option<Arc<dyn Profiler>>,
}

impl Heap {
    pub fn new(limit: usize, collects_eagerly: bool) -> Heap {
        let marker = Marker::new();
        Heap {
            fuel: Fuel::default(),
            colour: marker.colour(),
            first_character: None,
            runs: [Run::EMPTY; CLASS_COUNT],
            pages: Pages::new(),
            large: LargeBlocks::default(),
            marker,
            shapes: Vec::new(),
            allowance: if collects_eagerly { 0 } else { NURSERY_BYTES },
            pacing: collect::Pacing::default(),
            limit,
            collects_eagerly,
            requests_until_refusal: Default::default(),
            character_indexes: text::CharacterIndexes::default(),
            profiler: None,
        }
    }

    /// Takes on the layouts that it does not know yet. Those it knows never change.
    pub fn add_layouts(&mut self, all: &[crate::image::Layout]) {
        self.shapes.extend(all[self.shapes.len()..].iter().map(Shape::of));
    }

    /// The runs that have been begun are given up, or their cells would be taken unseen.
    pub fn set_profiler(&mut self, profiler: Arc<dyn Profiler>) {
        (self.profiler, self.runs) = (Some(profiler), [Run::EMPTY; CLASS_COUNT]);
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
        self.plan_next_major();
    }

    #[inline]
    pub fn wants_collection(&self) -> bool {
        self.allowance < 0
    }

    /// The bytes in pages that are in use, and in large blocks.
    pub fn size(&self) -> usize {
        self.pages.bytes_in_use() + self.large.bytes()
    }

    pub fn is_over_limit(&self) -> bool {
        self.size() > self.limit
    }

    /// The margin leaves a script that has caught the error room to clean up.
    pub fn is_far_over_limit(&self) -> bool {
        self.size().saturating_sub(self.limit) > 2 * NURSERY_BYTES as usize
    }

    /// Calls that each allocate a little and return can creep past the limit. Here they are stopped.
    pub fn is_hopelessly_over_limit(&self) -> bool {
        self.size().saturating_sub(self.limit) > 6 * NURSERY_BYTES as usize
    }

    /// Refuses a result of this size before any of it is built.
    pub fn check_room(&self, bytes: usize) -> Result<(), OutOfMemory> {
        self.count_request()?;
        if bytes <= self.limit.saturating_sub(self.size()) { Ok(()) } else { Err(OutOfMemory) }
    }

    #[inline(always)]
    fn count_request(&self) -> Result<(), OutOfMemory> {
        // Work that must not fail lifts the limit.
        if !cfg!(debug_assertions) || self.limit == usize::MAX {
            return Ok(());
        }
        let left = self.requests_until_refusal.get();
        self.requests_until_refusal.set(left.saturating_sub(1));
        if left == 1 { Err(OutOfMemory) } else { Ok(()) }
    }

    #[inline(always)]
    fn allocate_in(&mut self, class: usize) -> NonNull<u8> {
        match self.runs[class].take(pages::CLASS_SIZES[class] as usize) {
            Some(cell) => cell,
            None => self.refill(class),
        }
    }

    /// Finds a new run for a class whose run is spent, and takes its first cell.
    #[cold]
    pub fn refill(&mut self, class: usize) -> NonNull<u8> {
        let mut run = self.pages.next_run(class);
        if let Some(profiler) = &self.profiler {
            let cell_bytes = pages::CLASS_SIZES[class] as usize;
            let charged = profiler.allocate(cell_bytes, run.bytes() / cell_bytes) * cell_bytes;
            run = self.pages.shorten(class, run, charged);
        }
        self.spend(run.bytes());
        self.runs[class] = run;
        self.allocate_in(class)
    }

    fn spend(&mut self, bytes: usize) {
        self.allowance = self.allowance.saturating_sub_unsigned(bytes);
        if self.wants_collection() {
            self.fuel.withhold();
        }
    }

    fn spend_on_large(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        self.check_room(bytes)?;
        self.profiler.iter().for_each(|profiler| _ = profiler.allocate(bytes, 1));
        self.spend(bytes);
        Ok(())
    }

    /// Uninitialised memory, aligned to 8. `bytes` is not zero.
    #[inline]
    fn allocate(&mut self, bytes: usize) -> Result<NonNull<u8>, OutOfMemory> {
        match size_class(bytes) {
            Some((class, _)) => self.count_request().map(|()| self.allocate_in(class)),
            None => self.allocate_large(bytes),
        }
    }

    /// A cell for one of the heap's own fixed-size records.
    #[inline(always)]
    fn place<T>(&mut self, record: T) -> NonNull<T> {
        let class = const { size_class(size_of::<T>()).unwrap().0 };
        let cell = self.allocate_in(class).cast::<T>();
        // SAFETY: the cell is unused, at least as large as `T`, and aligned to 8, as every record here is.
        unsafe { cell.write(record) };
        cell
    }

    #[cold]
    fn allocate_large(&mut self, bytes: usize) -> Result<NonNull<u8>, OutOfMemory> {
        self.spend_on_large(bytes)?;
        self.large.allocate(bytes).ok_or(OutOfMemory)
    }

    /// A buffer, which has no header and lives as long as `owner` points to it.
    #[inline]
    fn allocate_buffer(&mut self, owner: Cell, bytes: usize) -> Result<NonNull<u8>, OutOfMemory> {
        let buffer = self.allocate(bytes)?;
        if !owner.is_young() {
            // A minor collection will not look at the owner.
            // SAFETY: the buffer was just allocated with this size.
            unsafe { self.marker.keep(buffer, bytes) };
        }
        Ok(buffer)
    }

    /// Replaces the buffer of `owner` with a larger one that starts with the same bytes.
    ///
    /// # Safety
    /// `old` is a buffer of `old_bytes` (which may be zero) that only `owner` points to, and is not used afterwards.
    unsafe fn grow_buffer(
        &mut self,
        owner: Cell,
        old: NonNull<u8>,
        old_bytes: usize,
        bytes: usize,
    ) -> Result<NonNull<u8>, OutOfMemory> {
        if size_class(old_bytes).is_some() {
            let buffer = self.allocate_buffer(owner, bytes)?;
            // SAFETY: `old` has `old_bytes`, and the new buffer is larger and apart from it.
            unsafe { buffer.copy_from_nonoverlapping(old, old_bytes) };
            return Ok(buffer);
        }
        self.spend_on_large(bytes - old_bytes)?;
        if !owner.is_young() {
            self.marker.count_old(bytes - old_bytes);
        }
        // SAFETY: a buffer of this size is a large block, and the caller gives it up.
        unsafe { self.large.resize(old, bytes) }.ok_or(OutOfMemory)
    }

    /// The write barrier: every store of a value into a heap object passes through it.
    #[inline(always)]
    fn note_store(&mut self, owner: Cell, value: Value) {
        if owner.is_watched()
            && let Some(cell) = value.cell()
        {
            self.note_reference(owner, cell);
        }
    }

    #[inline]
    pub fn note_reference(&mut self, owner: Cell, stored: Cell) {
        if owner.is_watched() && stored.colour() != self.colour {
            self.marker.log(owner, stored);
        }
    }

    /// For visiting roots as `note_root` does.
    pub fn marker(&mut self) -> &mut Marker {
        &mut self.marker
    }

    /// Keeps alive a value that was added to roots which only a major collection reads.
    #[inline]
    pub fn note_root(&mut self, value: Value) {
        self.marker.visit(value);
    }
}

//! Marking: generational by sticky marks, with major collections marked a step at a time.
//!
//! An object is young until a collection reaches it, and then has the current colour. A major
//! collection starts by changing which colour is current, which makes every old object unreached.
//!
//! Invariant: if an old object that has been scanned points to one without the current colour,
//! it is in the remembered set. The write barrier keeps that true, so it serves both the minor
//! collections and the major one that runs between them. A major collection is complete when a
//! minor one, which reads the roots, leaves it nothing to scan.

use super::cell::{self, COLOUR_MASK, HAS_WAITERS, WATCHED};

use super::{Array, Cell, Heap, Object, Shape, Table, Text, Thread, Value, large, pages, size_class};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::ptr::NonNull;

/// A store into a container longer than this keeps the value, rather than scan the container again.
const LONGEST_RESCAN: usize = 1024;

/// Which roots the marker is asking for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Those that change without `note_root`.
    Changing,
    All,
}

pub struct Marker {
    colour: u8,
    is_major: bool,
    /// Reached while young, and not scanned yet.
    promoted: Vec<Cell>,
    /// Old, reached by the major collection, and not scanned yet.
    grey: Vec<Cell>,
    /// Roots that the major collection has listed, and not looked at yet.
    listed: Vec<Cell>,
    /// A long container that the major collection is part of the way through.
    partial: Option<(Cell, usize)>,
    remembered: Vec<Cell>,
    old_bytes: usize,
    /// The event lists of the objects that threads wait on. An entry lives as long as its key.
    waiters: FxHashMap<Cell, Table>,
    young_waited_on: Vec<Cell>,
}

impl Marker {
    pub(super) fn new() -> Marker {
        Marker {
            colour: 1,
            is_major: false,
            promoted: Vec::new(),
            grey: Vec::new(),
            listed: Vec::new(),
            partial: None,
            remembered: Vec::new(),
            old_bytes: 0,
            waiters: FxHashMap::default(),
            young_waited_on: Vec::new(),
        }
    }

    pub(super) fn colour(&self) -> u8 {
        self.colour
    }

    #[inline(always)]
    pub fn visit(&mut self, value: impl Into<Value>) {
        if let Some(cell) = value.into().cell() {
            self.visit_cell(cell);
        }
    }

    /// As `visit`, for a long list of old roots: looking at each of them at once would be a pause.
    #[inline]
    pub fn visit_later(&mut self, value: impl Into<Value>) {
        self.listed.extend(value.into().cell());
    }

    #[inline(always)]
    pub fn visit_cell(&mut self, cell: Cell) {
        let flags = cell.header().flags;
        if flags & COLOUR_MASK != self.colour {
            cell.set_flags(flags & !COLOUR_MASK | self.colour | WATCHED);
            if flags & COLOUR_MASK == 0 { self.promoted.push(cell) } else { self.grey.push(cell) }
        }
    }

    /// Keeps the memory of an object or a buffer.
    ///
    /// # Safety
    /// `memory` is live, and was allocated with `bytes` or a size of the same class. Zero stands for no memory.
    #[inline(always)]
    pub(super) unsafe fn keep(&mut self, memory: NonNull<u8>, bytes: usize) {
        // SAFETY: the size says where the memory came from.
        let was_young = unsafe {
            match size_class(bytes) {
                _ if bytes == 0 => false,
                Some(_) => pages::mark(memory, self.is_major),
                None => large::mark(memory, self.is_major),
            }
        };
        self.count_old(if was_young { size_class(bytes).map_or(bytes, |(_, cell_bytes)| cell_bytes) } else { 0 });
    }

    #[inline(always)]
    pub(super) fn count_old(&mut self, bytes: usize) {
        self.old_bytes += bytes;
    }

    #[cold]
    pub(super) fn log(&mut self, owner: Cell, stored: Cell) {
        if item_count(owner) > LONGEST_RESCAN {
            self.visit_cell(stored);
        } else {
            owner.set_flags(owner.header().flags & !WATCHED);
            self.remembered.push(owner);
        }
    }

    /// Must come before items move within a container, or one could slip behind the scan.
    #[inline]
    pub(super) fn before_moving_items(&mut self, container: Cell) {
        if let Some((cell, from)) = self.partial.take_if(|partial| partial.0 == container) {
            self.scan_items(cell, from..item_count(cell));
        }
    }

    /// Keeps an object's memory, and visits what it holds besides its items. Gives how many items it has.
    #[inline(always)]
    fn scan_record(&mut self, shapes: &[Shape], cell: Cell) -> usize {
        let header = cell.header();
        if header.flags & HAS_WAITERS != 0 {
            self.visit_cell(self.waiters[&cell].cell());
        }
        match header.layout {
            layout if layout < cell::FIRST_RESERVED_LAYOUT => Object(cell.0).trace(&shapes[layout as usize], self),
            cell::TEXT => Text(cell.0.cast()).trace(self),
            cell::ARRAY => return Array(cell.0.cast()).trace(self),
            cell::TABLE => return Table(cell.0.cast()).trace(self),
            cell::THREAD => return Thread(cell.0.cast()).trace(self),
            _ => super::object::trace_box(cell, self),
        }
        0
    }

    fn scan_items(&mut self, cell: Cell, items: Range<usize>) {
        match cell.header().layout {
            cell::ARRAY => items.for_each(|index| self.visit(Array(cell.0.cast()).at(index))),
            cell::TABLE => Table(cell.0.cast()).trace_entries(items, self),
            _ => items.for_each(|index| self.visit(Thread(cell.0.cast()).slot(index))),
        }
    }

    #[inline(always)]
    fn scan(&mut self, shapes: &[Shape], cell: Cell) {
        let items = self.scan_record(shapes, cell);
        if items > 0 {
            self.scan_items(cell, 0..items);
        }
    }

    pub(super) fn is_major(&self) -> bool {
        self.is_major
    }

    pub(super) fn old_bytes(&self) -> usize {
        self.old_bytes
    }

    pub(super) fn set_old_bytes(&mut self, bytes: usize) {
        self.old_bytes = bytes;
    }

    /// Makes every old object unreached. None is young.
    pub(super) fn begin_major(&mut self) {
        self.colour ^= COLOUR_MASK;
        self.is_major = true;
    }

    pub(super) fn end_major(&mut self) {
        self.is_major = false;
        self.waiters.retain(|key, _| key.colour() == self.colour);
    }

    pub(super) fn mark_young(&mut self, shapes: &[Shape]) {
        while let Some(cell) = self.remembered.pop() {
            cell.set_flags(cell.header().flags | WATCHED);
            self.scan(shapes, cell);
        }
        while let Some(cell) = self.promoted.pop() {
            self.scan(shapes, cell);
        }
        for key in self.young_waited_on.drain(..).filter(|key| key.is_young()) {
            self.waiters.remove(&key);
        }
    }

    /// Gives whether the marking is complete.
    pub(super) fn mark_old(&mut self, shapes: &[Shape], mut work: usize) -> bool {
        while work > 0 {
            if let Some((cell, from)) = self.partial.take() {
                let count = item_count(cell);
                let end = count.min(from.saturating_add(work));
                self.scan_items(cell, from..end);
                work -= end.saturating_sub(from);
                self.partial = (end < count).then_some((cell, end));
            } else if let Some(cell) = self.grey.pop() {
                work -= 1;
                self.partial = (self.scan_record(shapes, cell) > 0).then_some((cell, 0));
            } else if let Some(root) = self.listed.pop() {
                work -= 1;
                self.visit_cell(root);
            } else {
                return true;
            }
        }
        false
    }
}

fn item_count(cell: Cell) -> usize {
    match cell.header().layout {
        cell::ARRAY => Array(cell.0.cast()).len(),
        cell::TABLE => Table(cell.0.cast()).used(),
        cell::THREAD => Thread(cell.0.cast()).slot_count(),
        _ => 0,
    }
}

impl Heap {
    /// The table from event name to waiting list that `object` has, if a thread ever waited on it.
    #[inline]
    pub fn waiters(&self, object: Object) -> Option<Table> {
        (object.cell().header().flags & HAS_WAITERS != 0).then(|| self.marker.waiters[&object.cell()])
    }

    pub fn waiters_or_new(&mut self, object: Object) -> Table {
        self.waiters(object).unwrap_or_else(|| {
            let (key, table) = (object.cell(), self.new_table());
            key.set_flags(key.header().flags | HAS_WAITERS);
            self.marker.waiters.insert(key, table);
            if key.is_young() {
                self.marker.young_waited_on.push(key);
            }
            self.note_reference(key, table.cell());
            table
        })
    }
}

//! Marking: generational by sticky marks, with major collections marked a step at a time.
//!
//! An object is young until a collection reaches it, and then has the current colour. A major
//! collection starts by changing which colour is current, which makes every old object unreached.
//!
//! Invariant: if an old object that has been scanned points to one without the current colour,
//! it is in the remembered set. The write barrier keeps that true, so it serves both the minor
//! collections and the major one that runs between them. A major collection is complete when a
//! minor one, which reads the roots, leaves it nothing to scan. Since an object is watched from the
//! moment it is reached, a minor collection can stop short too.

use super::cell::{self, COLOUR_MASK, HAS_WAITERS, WATCHED};

use super::{Array, Cell, Heap, Object, Roots, Shape, Table, Text, Thread, Value, large, pages, size_class};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::ptr::NonNull;

/// A container up to this long is always scanned again after a store.
const SHORT: usize = 16;
/// Each store into a longer one pays for scanning this many items.
const RESCANNED_PER_STORE: usize = 4;
/// A longer container is scanned this many items at a time, so that what they point to is still in the cache.
const SLICE: usize = 256;
/// A remembered object is seldom in the cache, so it counts as this many others.
const REMEMBERED_WORK: usize = 4;
const YOUNG: usize = 0;
const OLD: usize = 1;

/// Which roots the marker is asking for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Those that change without `note_root`.
    Changing,
    /// At the start of a major collection. Long lists of roots are only begun.
    All,
    /// The next part of those lists, given to `visit_later`. The lists are over when it gives nothing.
    More,
}

/// What has been reached, and is not scanned yet.
#[derive(Default)]
struct Worklist {
    cells: Vec<Cell>,
    /// Long containers, of which only the items are left.
    long: Vec<Cell>,
    /// The long container that the scan is part of the way through.
    partial: Option<(Cell, usize)>,
}

pub struct Marker {
    colour: u8,
    is_major: bool,
    /// For objects that were reached while young, and for old ones that the major collection reached.
    unscanned: [Worklist; 2],
    /// Roots that the major collection has listed, and not looked at yet.
    listed: Vec<Cell>,
    remembered: Vec<Cell>,
    /// How many items the stores since the last minor collection have paid for.
    rescan_credit: usize,
    old_bytes: usize,
    /// The event lists of the objects that threads wait on. An entry lives as long as its key.
    waiters: FxHashMap<Cell, Table>,
    /// The keys of `waiters`. Those from `old_keys` on came since the last minor collection.
    keys: Vec<Cell>,
    old_keys: usize,
    /// How many of the first keys the last major collection may have left dead.
    unpruned: usize,
}

impl Marker {
    /// How much of a long list to give for `Reach::More`.
    pub const ROOTS_AT_ONCE: usize = 256;

    pub(super) fn new() -> Marker {
        Marker {
            colour: 1,
            is_major: false,
            unscanned: Default::default(),
            listed: Vec::new(),
            remembered: Vec::new(),
            rescan_credit: 0,
            old_bytes: 0,
            waiters: FxHashMap::default(),
            keys: Vec::new(),
            old_keys: 0,
            unpruned: 0,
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
            self.unscanned[if flags & COLOUR_MASK == 0 { YOUNG } else { OLD }].cells.push(cell);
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

    /// Keeping the stored value promotes it, even if it is soon overwritten. Scanning the owner again
    /// costs its whole length. So a long container is scanned again only once stores have paid for that.
    #[cold]
    pub(super) fn log(&mut self, owner: Cell, stored: Cell) {
        let cost = item_count(owner).saturating_sub(SHORT);
        self.rescan_credit += RESCANNED_PER_STORE * usize::from(cost > 0);
        if cost > self.rescan_credit || cost > 0 && !stored.is_young() {
            self.visit_cell(stored);
        } else {
            self.rescan_credit -= cost;
            owner.set_flags(owner.header().flags & !WATCHED);
            self.remembered.push(owner);
        }
    }

    /// Must come before items move within a container, or one could slip behind the scan.
    #[inline]
    pub(super) fn before_moving_items(&mut self, container: Cell) {
        for age in [YOUNG, OLD] {
            if let Some((cell, from)) = self.unscanned[age].partial.take_if(|partial| partial.0 == container) {
                self.scan_items(cell, from..item_count(cell));
            }
        }
    }

    /// Does instead of `before_moving_items` when no item moves more than one place toward the start.
    #[inline]
    pub(super) fn step_back_in(&mut self, container: Cell) {
        for (_, from) in self.unscanned.iter_mut().flat_map(|list| &mut list.partial).filter(|at| at.0 == container) {
            *from = from.saturating_sub(1);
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

    /// Gives the work that is left. If any is, the list is empty.
    #[inline(always)]
    fn drain<const AGE: usize>(&mut self, shapes: &[Shape], mut work: usize) -> usize {
        while work > 0 {
            let list = &mut self.unscanned[AGE];
            let (cell, items) = if let Some(cell) = list.cells.pop() {
                match self.scan_record(shapes, cell) {
                    0 => {
                        work -= 1;
                        continue;
                    }
                    count @ ..=SLICE => (cell, 0..count),
                    _ => {
                        self.unscanned[AGE].long.push(cell);
                        continue;
                    }
                }
            } else if let Some((cell, from)) = list.partial.take().or_else(|| Some((list.long.pop()?, 0))) {
                let end = item_count(cell).min(from + SLICE);
                list.partial = (end < item_count(cell)).then_some((cell, end));
                (cell, from..end)
            } else {
                break;
            };
            work = work.saturating_sub(1 + items.len());
            self.scan_items(cell, items);
        }
        work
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

    /// Gives whether the marking is complete.
    pub(super) fn mark_young(&mut self, shapes: &[Shape], mut work: usize) -> bool {
        loop {
            work = self.drain::<YOUNG>(shapes, work);
            if work == 0 {
                return false;
            } else if self.remembered.is_empty() {
                break;
            }
            // A batch at a time, so that the processor fetches them side by side.
            for cell in self.remembered.drain(self.remembered.len().saturating_sub(SLICE)..) {
                cell.set_flags(cell.header().flags | WATCHED);
                self.unscanned[YOUNG].cells.push(cell);
                work = work.saturating_sub(REMEMBERED_WORK);
            }
        }
        self.rescan_credit = 0;
        self.drop_waiters(self.old_keys..self.keys.len(), |key, _| key.is_young());
        true
    }

    /// Gives whether the marking is complete.
    pub(super) fn mark_old(&mut self, shapes: &[Shape], roots: Roots, mut work: usize) -> bool {
        loop {
            work = self.drain::<OLD>(shapes, work);
            if work == 0 {
                return false;
            } else if self.listed.is_empty() {
                roots(self, Reach::More);
            }
            if self.listed.is_empty() {
                (self.is_major, self.unpruned) = (false, self.keys.len());
                return true;
            }
            for _ in 0..SLICE {
                let Some(root) = self.listed.pop() else { break };
                work = work.saturating_sub(1);
                self.visit_cell(root);
            }
        }
    }

    /// The roots that a major collection has just been given.
    pub(super) fn unscanned_roots(&self) -> impl Iterator<Item = &Cell> {
        self.unscanned[OLD].cells.iter().chain(&self.listed)
    }

    pub(super) fn is_pruned(&self) -> bool {
        self.unpruned == 0
    }

    /// Forgets the event lists of up to `count` objects that the major collection did not reach. No object is young.
    pub(super) fn prune_waiters(&mut self, count: usize) {
        let end = self.unpruned;
        self.unpruned = end.saturating_sub(count);
        self.drop_waiters(self.unpruned..end, |key, colour| key.colour() != colour);
    }

    /// The last keys take the places of the dead ones.
    fn drop_waiters(&mut self, keys: Range<usize>, is_dead: fn(Cell, u8) -> bool) {
        for index in keys.rev() {
            if is_dead(self.keys[index], self.colour) {
                self.waiters.remove(&self.keys.swap_remove(index));
            }
        }
        self.old_keys = self.keys.len();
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
            self.marker.keys.push(key);
            self.note_reference(key, table.cell());
            table
        })
    }
}

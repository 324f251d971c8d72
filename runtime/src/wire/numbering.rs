//! The number that each heap object has in what is being written.
//!
//! Objects that are met one after another mostly lie side by side, so a table for each stretch of
//! memory misses the cache far less often than one hash table of addresses would.

use crate::heap::Cell;
use rustc_hash::FxHashMap;

const STRETCH_BYTES: usize = 2048;
/// No two objects are nearer than this.
const GRANULE: usize = 8;
const PLACES: usize = STRETCH_BYTES / GRANULE;
const FEWEST_RECENT: usize = 64;

pub struct Numbering {
    /// For each stretch, where its places start.
    starts: FxHashMap<u64, usize>,
    /// Some of `starts`, by their lowest bits. No object lies in stretch zero. Its length is a power of two.
    recent: Vec<(usize, usize)>,
    places: Vec<u32>,
}

impl Numbering {
    pub fn new() -> Numbering {
        Numbering { starts: FxHashMap::default(), recent: vec![(0, 0); FEWEST_RECENT], places: Vec::new() }
    }

    /// Holds the object's number plus one, or zero.
    #[inline(always)]
    pub fn place_of(&mut self, cell: Cell) -> &mut u32 {
        let stretch = cell.address() / STRETCH_BYTES;
        let start = match self.recent[stretch & (self.recent.len() - 1)] {
            (known, start) if known == stretch => start,
            _ => self.start_of(stretch),
        };
        &mut self.places[start + cell.address() % STRETCH_BYTES / GRANULE]
    }

    #[inline(never)]
    fn start_of(&mut self, stretch: usize) -> usize {
        let start = *self.starts.entry(stretch as u64).or_insert(self.places.len());
        self.places.resize(self.places.len().max(start + PLACES), 0);
        if self.starts.len() > self.recent.len() {
            self.recent = vec![(0, 0); 4 * self.recent.len()];
        }
        let place = stretch & (self.recent.len() - 1);
        self.recent[place] = (stretch, start);
        start
    }
}

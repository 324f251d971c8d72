//! Lists of threads, tickets or guards, whose items lapse without being taken out.
//!
//! A full list drops its lapsed items before it grows. Looking at every item of a long one would be
//! a hitch, so each push looks at a few, and writes the item before over any that has lapsed. Filling
//! up then only merges neighbours. Whoever reads such a list must not mind meeting an item twice.

use crate::heap::{Array, OutOfMemory, Value};
use crate::world::World;

const LONGEST_PRUNED_AT_ONCE: usize = 1024;
const LOOKS_PER_PUSH: usize = 4;

/// How soon the items of a long list are looked at.
#[derive(Clone, Copy)]
pub(super) enum Lapsing {
    /// Most stand until the list is emptied, so one pass before it fills up will do.
    Seldom,
    /// The list would keep many of them in memory.
    Often,
}

impl World {
    #[inline(always)]
    pub(super) fn push_pruning(
        &mut self,
        list: Array,
        item: Value,
        lapsing: Lapsing,
        stands: fn(Value) -> bool,
    ) -> Result<(), OutOfMemory> {
        let is_in_last_pass = LOOKS_PER_PUSH * (list.capacity() - list.len()) < list.capacity();
        if list.capacity() > LONGEST_PRUNED_AT_ONCE && (is_in_last_pass || matches!(lapsing, Lapsing::Often)) {
            self.prune_a_little(list, stands)?;
        } else if list.is_full() && !list.is_empty() {
            list.retain(&mut self.heap, stands);
            list.reserve(&mut self.heap, list.len() * 2)?;
        }
        list.push(&mut self.heap, item)
    }

    #[inline(never)]
    fn prune_a_little(&mut self, list: Array, stands: fn(Value) -> bool) -> Result<(), OutOfMemory> {
        let first = LOOKS_PER_PUSH * list.len() % list.capacity();
        for index in (first.max(1)..list.len().min(first + LOOKS_PER_PUSH)).filter(|index| !stands(list.at(*index))) {
            list.set(&mut self.heap, index, list.at(index - 1))?;
        }
        if list.is_full() {
            let mut last = Value::NULL;
            list.retain(&mut self.heap, |item| !std::mem::replace(&mut last, item).is_identical(item));
            list.reserve(&mut self.heap, list.len() + list.len() / 2)?;
        }
        Ok(())
    }
}

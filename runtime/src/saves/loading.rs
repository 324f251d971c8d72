//! What a load keeps track of while it reads.

use crate::heap::{Array, Heap, Object, Thread, Value};

#[derive(Default)]
pub struct Loading {
    /// Stands for `args`, which belongs to the run and not to the save.
    pub arguments: Option<Array>,
    /// All that the save's parts lead to. They keep positions here, since a state or an instance may move.
    pub roots: Vec<Value>,
    /// How many threads must have a timer.
    pub sleepers: usize,
    /// Each parallel call that was under way, with its input.
    pub jobs: Vec<(Thread, Vec<u8>)>,
    /// The arrays that must have the room they had, once they are filled.
    pub capacities: Vec<(Array, usize)>,
    pub borrowed: Vec<Borrowed>,
}

/// An entity or a host's object that the world has already. It is filled anew, so that the host's handles to it stay good.
pub struct Borrowed {
    pub object: Object,
    pub fields: Vec<Value>,
    waiters: Vec<(Value, Value)>,
}

impl Loading {
    pub fn root(&mut self, value: Value) -> usize {
        self.roots.push(value);
        self.roots.len() - 1
    }

    pub fn borrow(&mut self, heap: &mut Heap, object: Object) {
        let waiters = heap.waiters(object).into_iter().flat_map(|lists| lists.entries()).collect();
        heap.waiters(object).inspect(|lists| lists.clear(heap));
        self.borrowed.push(Borrowed { object, fields: object.fields(heap).collect(), waiters });
    }

    /// Puts back what was borrowed, after a load has failed.
    pub fn give_back(&mut self, heap: &mut Heap) {
        for Borrowed { object, fields, waiters } in self.borrowed.drain(..).rev() {
            fields.into_iter().enumerate().for_each(|(slot, value)| object.set(heap, slot, value));
            heap.waiters(object).inspect(|lists| lists.clear(heap));
            // The caller has lifted the heap's limit.
            waiters.into_iter().for_each(|(event, list)| _ = heap.waiters_or_new(object).insert(heap, event, list));
        }
    }
}

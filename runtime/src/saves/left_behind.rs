//! Ends what a load leaves of the world before it.
//!
//! Most of that world is garbage. But a host may still hold some of it, and hand it to a restored
//! script, whose `notify` or `stop` would then run a thread from a past that no longer happened.

use crate::heap::{Object, ThreadState, Value, View};
use crate::wire::Numbering;
use crate::world::World;

impl World {
    /// Ends each thread that `held` leads to, where it stands. The old world meets the restored one only in `restored`.
    pub(crate) fn end_threads_left_behind(&mut self, held: Vec<Value>, restored: impl Iterator<Item = Object>) {
        let (mut open, mut is_met) = (held, Numbering::new());
        restored.for_each(|object| *is_met.place_of(object.cell()) = 1);
        while let Some(value) = open.pop() {
            let value = value.as_callable().map_or(value, |(_, context)| context);
            if value.cell().is_none_or(|cell| std::mem::replace(is_met.place_of(cell), 1) == 1) {
                continue;
            }
            match value.view() {
                View::Array(array) => open.extend(array.iter().filter(|item| item.cell().is_some())),
                View::Map(object) | View::Object(object) => {
                    open.extend(object.fields(&self.heap));
                    let tables = object.table().into_iter().chain(self.heap.waiters(object));
                    open.extend(tables.flat_map(|table| table.entries()).flat_map(|(key, value)| [key, value]));
                }
                View::Thread(thread) => match thread.state() {
                    ThreadState::Unstarted | ThreadState::Finished | ThreadState::Failed => open.push(thread.result()),
                    _ => {
                        thread.set_state(ThreadState::Finished);
                        thread.set_result(&mut self.heap, Value::NULL);
                        thread.set_awaiters(&mut self.heap, None);
                        thread.release_slots();
                    }
                },
                _ => {}
            }
        }
    }
}

//! Events: `waittill`, `endon` and `notify`.
//!
//! Each event of an object has a list of tickets and guards, in the order they were set.

use super::Task;
use super::lists::Lapsing;
use crate::heap::{Array, Object, OutOfMemory, Table, Text, Thread, ThreadFlag, ThreadState, Ticket, Value};
use crate::world::{Outcome, World, fail};

/// Stands for the `endon`s of one call. It holds the thread, then `true` once an event has
/// come, and nothing once the call is over.
#[derive(Clone, Copy)]
pub struct Guard(pub Array);

impl Guard {
    pub(super) fn is_tripped(self) -> bool {
        self.0.len() > 1
    }

    pub fn release(self) {
        self.0.truncate(0);
    }

    pub(super) fn thread(self) -> Option<Thread> {
        self.0.at(0).as_thread().filter(|thread| !matches!(thread.state(), ThreadState::Finished | ThreadState::Failed))
    }
}

/// Whether an item of a waiting list still stands.
pub(super) fn is_waiting(item: Value) -> bool {
    match Ticket::from_value(item) {
        Some(ticket) => ticket.holder().is_some(),
        None => item.as_array().is_some_and(|guard| Guard(guard).thread().is_some()),
    }
}

impl World {
    /// The event's list, unless it is empty.
    #[inline]
    pub(crate) fn waiting_list(&self, object: Object, event: Text) -> Option<Array> {
        self.heap.waiters(object)?.lookup(event.into())?.as_array().filter(|list| !list.is_empty())
    }

    #[inline(always)]
    pub(super) fn join_list(&mut self, object: Object, event: Text, item: Value) -> Result<(), OutOfMemory> {
        let list = match self.threads.last_joined {
            Some((known, name, list)) if known == object && name == event => list,
            _ => self.list_or_new(object, event)?,
        };
        self.push_pruning(list, item, Lapsing::Seldom, is_waiting)
    }

    fn list_or_new(&mut self, object: Object, event: Text) -> Result<Array, OutOfMemory> {
        let lists = self.heap.waiters_or_new(object);
        let list =
            lists.lookup(event.into()).and_then(Value::as_array).map_or_else(|| self.add_list(lists, event), Ok)?;
        self.threads.last_joined = Some((object, event, list));
        Ok(list)
    }

    fn add_list(&mut self, lists: Table, event: Text) -> Result<Array, OutOfMemory> {
        if lists.is_full() {
            let idle =
                lists.entries().filter(|(_, list)| !list.as_array().is_some_and(|list| list.iter().any(is_waiting)));
            for (event, _) in idle {
                lists.remove(event);
            }
        }
        let list = self.heap.new_array();
        lists.insert(&mut self.heap, event.into(), list.into()).map(|()| list)
    }

    #[inline]
    pub(super) fn wait_till(&mut self, thread: Thread, object: Object, event: Text) -> Outcome<()> {
        self.begin_wait(thread, ThreadState::Waiting)?;
        Ok(self.join_list(object, event, thread.ticket().to_value())?)
    }

    pub(super) fn end_on(&mut self, thread: Thread, object: Object, event: Text) -> Outcome<()> {
        let slot = thread.top_frame().and_then(|(frame, start)| Some(start + self.end_on_register(frame)?.index()));
        let Some(slot) = slot else { return fail!("endon must be called from the function that it ends") };
        let guard = thread.slot(slot).as_array().map_or_else(|| self.heap.array_of([thread.into()]), Ok)?;
        thread.set_slot(&mut self.heap, slot, guard.into());
        // An `endon` in a loop must not lengthen the list each turn.
        if self.waiting_list(object, event).is_none_or(|list| list.at(list.len() - 1).as_array() != Some(guard)) {
            self.join_list(object, event, guard.into())?;
        }
        self.threads.push(Task::Resume(thread, Value::NULL));
        Ok(())
    }

    /// Empties a list, leaving a task for each of its items.
    #[inline]
    pub(crate) fn serve(&mut self, list: Array, value: Value) {
        while let Some(item) = list.pop() {
            match (Ticket::from_value(item), item.as_array()) {
                (Some(ticket), _) => self.threads.push(Task::Wake(ticket, value)),
                (None, Some(guard)) => self.threads.push(Task::Trip(guard)),
                (None, None) => {}
            }
        }
    }

    pub(super) fn trip(&mut self, guard: Array) {
        let Some(thread) = Guard(guard).thread().filter(|_| !Guard(guard).is_tripped()) else { return };
        if guard.push(&mut self.heap, true.into()).is_ok() {
            self.interrupt(thread, ThreadFlag::EndOnPending);
        }
    }

    pub(crate) fn release_guard(&mut self, guard: Array) {
        Guard(guard).release();
    }

    /// Whether an event of the object could still wake or end a thread.
    pub(super) fn is_waited_on(&self, object: Object) -> bool {
        let lists = self.heap.waiters(object).into_iter().flat_map(|lists| lists.entries());
        let thread_of = |item: Value| match Ticket::from_value(item) {
            Some(ticket) => ticket.holder(),
            None => Guard(item.as_array()?).thread(),
        };
        let items = lists.filter_map(|(_, list)| list.as_array()).flat_map(Array::iter);
        items.filter_map(thread_of).any(|thread| !self.is_done(thread))
    }

    /// The threads in a `waittill` on the object.
    pub(crate) fn threads_waiting_on(&self, object: Object) -> Vec<Thread> {
        let lists = self.heap.waiters(object).into_iter().flat_map(|lists| lists.entries());
        let items = lists.filter_map(|(_, list)| list.as_array()).flat_map(Array::iter);
        items.filter_map(|item| Ticket::from_value(item)?.holder()).collect()
    }
}

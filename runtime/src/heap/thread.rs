//! The record of a script thread. `threads::frames` gives its slots their meaning.

use super::cell::{self, Header, record_handle};
use super::{Array, Heap, Marker, Object, OutOfMemory, Value, size_class};
use std::ptr::NonNull;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadState {
    /// Made by `async`. Its result is the function to call.
    Unstarted,
    /// On the driver's task stack: running, or beneath a thread that it set off.
    Running,
    /// Has a ticket in the timers.
    Sleeping,
    /// Has a ticket among the frame-end waiters.
    AtFrameEnd,
    /// Has a ticket in an event's list, or in that of another thread.
    Waiting,
    Finished,
    /// Its result is the record of the error.
    Failed,
}

#[derive(Clone, Copy)]
pub enum ThreadFlag {
    StopPending = 1,
    /// An `endon` of one of its frames has been hit.
    EndOnPending = 2,
    /// A stop has taken effect, so another changes nothing.
    Stopping = 4,
    /// It is in its owner's list.
    Listed = 8,
    /// Stopping it can be seen from outside even while it is `Waiting`.
    Observed = 16,
    /// The handle that `after` or `every` gave. Its slots are the timer's, not frames.
    Timer = 32,
    /// A call of its owner's `update`.
    Update = 64,
    /// An error that ends it ends the run.
    Vital = 128,
    /// The thread that is starting it will await it.
    Claimed = 256,
    /// It paused at the limit of its stack, and has not gone on since.
    PausedDeep = 512,
    /// When its sleep is over it joins the frame's list, as GSC has it, and does not run at once.
    Queues = 1024,
}

/// Invariant: `slots` has room for `capacity` values, and the first `length` are set.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Record {
    header: Header,
    /// Changes whenever a wait ends, which cancels the ticket for it.
    serial: u32,
    state: ThreadState,
    flags: u16,
    length: u32,
    capacity: u32,
    frame_count: u32,
    slots: NonNull<Value>,
    owner: Option<Object>,
    awaiters: Option<Array>,
    result: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Thread(pub(super) NonNull<Record>);
record_handle!(Thread, Record);

/// The right to wake a thread from one wait. Lists drop a cancelled ticket when they come to it.
#[derive(Clone, Copy)]
pub struct Ticket {
    thread: Thread,
    serial: u32,
}

impl Ticket {
    #[inline]
    pub fn from_value(value: Value) -> Option<Ticket> {
        value.as_thread().map(|thread| Ticket { thread, serial: value.upper() })
    }

    #[inline]
    pub fn to_value(self) -> Value {
        Value::from(self.thread).with_upper(self.serial)
    }

    /// The thread, if it is still in that wait.
    #[inline]
    pub fn holder(self) -> Option<Thread> {
        (self.thread.get().serial == self.serial).then_some(self.thread)
    }
}

impl Heap {
    #[inline]
    pub fn new_thread(&mut self, state: ThreadState, owner: Option<Object>) -> Thread {
        Thread(self.place(Record {
            header: Header::young(cell::THREAD, 0),
            serial: 1,
            state,
            flags: 0,
            length: 0,
            capacity: 0,
            frame_count: 0,
            slots: NonNull::dangling(),
            owner,
            awaiters: None,
            result: Value::NULL,
        }))
    }
}

impl Thread {
    pub fn is_under_way(self) -> bool {
        !matches!(self.state(), ThreadState::Unstarted | ThreadState::Finished | ThreadState::Failed)
    }

    /// One that is under way still holds the function that it began with, which nothing will call again.
    pub fn lasting_result(self) -> Value {
        if self.is_under_way() && self.result().as_callable().is_some() { Value::NULL } else { self.result() }
    }

    #[inline(always)]
    pub fn state(self) -> ThreadState {
        self.get().state
    }

    /// Cancels any ticket.
    #[inline(always)]
    pub fn set_state(self, state: ThreadState) {
        self.update(|record| {
            record.state = state;
            record.serial = record.serial.wrapping_add(1);
        });
    }

    #[inline(always)]
    pub fn ticket(self) -> Ticket {
        Ticket { thread: self, serial: self.get().serial }
    }

    #[inline(always)]
    pub fn has(self, flag: ThreadFlag) -> bool {
        self.get().flags & flag as u16 != 0
    }

    #[inline(always)]
    pub fn set(self, flag: ThreadFlag, on: bool) {
        self.update(|record| record.flags = record.flags & !(flag as u16) | if on { flag as u16 } else { 0 });
    }

    #[inline(always)]
    pub fn owner(self) -> Option<Object> {
        self.get().owner
    }

    pub fn set_owner(self, heap: &mut Heap, owner: Option<Object>) {
        self.update(|record| record.owner = owner);
        heap.note_store(self.cell(), owner.into());
    }

    #[inline]
    pub fn awaiters(self) -> Option<Array> {
        self.get().awaiters
    }

    pub fn set_awaiters(self, heap: &mut Heap, awaiters: Option<Array>) {
        self.update(|record| record.awaiters = awaiters);
        heap.note_store(self.cell(), awaiters.into());
    }

    #[inline]
    pub fn result(self) -> Value {
        self.get().result
    }

    #[inline]
    pub fn set_result(self, heap: &mut Heap, result: Value) {
        self.update(|record| record.result = result);
        heap.note_store(self.cell(), result);
    }

    #[inline(always)]
    pub fn frame_count(self) -> usize {
        self.get().frame_count as usize
    }

    #[inline(always)]
    pub fn set_frame_count(self, count: usize) {
        self.update(|record| record.frame_count = count as u32);
    }

    #[inline(always)]
    pub fn slot_count(self) -> usize {
        self.get().length as usize
    }

    #[inline(always)]
    pub fn slot(self, index: usize) -> Value {
        assert!(index < self.slot_count());
        // SAFETY: the slots below the length are set.
        unsafe { self.get().slots.add(index).read() }
    }

    #[inline(always)]
    pub fn set_slot(self, heap: &mut Heap, index: usize, value: Value) {
        assert!(index < self.slot_count());
        // SAFETY: the length is within the capacity.
        unsafe { self.get().slots.add(index).write(value) };
        heap.note_store(self.cell(), value);
    }

    #[inline(always)]
    pub fn truncate_slots(self, length: usize) {
        self.update(|record| record.length = record.length.min(length as u32));
    }

    /// Makes room for `more` slots.
    #[inline(always)]
    pub fn reserve_slots(self, heap: &mut Heap, more: usize) -> Result<(), OutOfMemory> {
        let needed = self.slot_count() + more;
        if needed <= self.get().capacity as usize { Ok(()) } else { self.grow(heap, needed) }
    }

    #[inline(never)]
    fn grow(self, heap: &mut Heap, needed: usize) -> Result<(), OutOfMemory> {
        const SLOT: usize = size_of::<Value>();
        let Record { slots, capacity, .. } = self.get();
        let wanted = needed.max(capacity as usize * 3 / 2) * SLOT;
        let bytes = size_class(wanted).map_or(wanted, |(_, cell_bytes)| cell_bytes / SLOT * SLOT);
        let grown_capacity = u32::try_from(bytes / SLOT).map_err(|_| OutOfMemory)?;
        // SAFETY: the buffer is this thread's alone, and is replaced below.
        let grown = unsafe { heap.grow_buffer(self.cell(), slots.cast(), capacity as usize * SLOT, bytes) }?;
        self.update(|record| (record.slots, record.capacity) = (grown.cast(), grown_capacity));
        Ok(())
    }

    /// Room was reserved.
    #[inline(always)]
    pub fn push_slot(self, heap: &mut Heap, value: Value) {
        let Record { length, capacity, slots, .. } = self.get();
        assert!(length < capacity);
        // SAFETY: just checked.
        unsafe { slots.add(length as usize).write(value) };
        self.update(|record| record.length += 1);
        heap.note_store(self.cell(), value);
    }

    /// Room was reserved.
    #[inline(always)]
    pub fn push_slots(self, heap: &mut Heap, values: &[Value]) {
        let Record { length, capacity, slots, .. } = self.get();
        assert!(length as usize + values.len() <= capacity as usize);
        self.update(|record| record.length += values.len() as u32);
        for (index, value) in (length as usize..).zip(values.iter().map(Value::word_by_word)) {
            // SAFETY: checked above.
            unsafe { slots.add(index).write(value) };
            heap.note_store(self.cell(), value);
        }
    }

    pub fn release_slots(self) {
        self.update(|record| (record.length, record.capacity, record.frame_count) = (0, 0, 0));
    }

    pub(super) fn trace(self, marker: &mut Marker) -> usize {
        let record = self.get();
        // SAFETY: these are the sizes that the record and its buffer were allocated with.
        unsafe {
            marker.keep(self.0.cast(), size_of::<Record>());
            marker.keep(record.slots.cast(), record.capacity as usize * size_of::<Value>());
        }
        marker.visit(record.owner);
        marker.visit(record.awaiters);
        marker.visit(record.result);
        record.length as usize
    }
}

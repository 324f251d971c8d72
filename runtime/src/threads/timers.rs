//! Time: sleeping threads, `after` and `every`.

use super::Task;
use crate::heap::{Marker, Object, OutOfMemory, Thread, ThreadFlag, ThreadState, Ticket, Value};
use crate::world::{Outcome, World};
use std::collections::{BTreeMap, VecDeque};

/// A wait is due this much early, so that rounding does not cost it a frame.
const TOLERANCE: f64 = 1e-9;

/// The slots of the thread that `after` or `every` gives.
const FUNCTION: usize = 0;
/// Null for `after`.
const PERIOD: usize = 1;
const STARTED_AT: usize = 2;
const LAST_CALL: usize = 3;

/// Tickets by the time they are due. Threads mostly sleep in crowds, so each time has a list.
#[derive(Default)]
pub struct Timers {
    /// The bits of floats that are not negative sort as the floats do.
    later: BTreeMap<u64, Vec<Ticket>>,
    /// The time that was last set, with the tickets that follow any that `later` has for it.
    open: (u64, Vec<Ticket>),
    due: VecDeque<Ticket>,
    /// How many tickets are held, and how many of those still stand.
    held: usize,
    standing: usize,
    /// The time in `later` from which the major collection has yet to list tickets.
    untraced: Option<u64>,
    /// Some of those have moved to `due`.
    is_due_untraced: bool,
}

impl Timers {
    /// A ticket that is added from here on is noted as a root.
    pub(super) fn begin_tracing(&mut self, marker: &mut Marker) {
        self.open.1.iter().for_each(|ticket| marker.visit_later(ticket.to_value()));
        (self.untraced, self.is_due_untraced) = (Some(0), true);
    }

    pub(crate) fn trace_more(&mut self, marker: &mut Marker) {
        let mut list = |ticket: &Ticket| marker.visit_later(ticket.to_value());
        if std::mem::take(&mut self.is_due_untraced) {
            self.due.iter().for_each(&mut list);
        }
        let Some(from) = self.untraced else { return };
        let mut lists = self.later.range(from..);
        lists.by_ref().take(Marker::ROOTS_AT_ONCE).flat_map(|(_, tickets)| tickets).for_each(list);
        self.untraced = lists.next().map(|(time, _)| *time);
    }

    #[inline(always)]
    fn add(&mut self, time: f64, ticket: Ticket) {
        if self.open.0 != time.to_bits() {
            self.close_open();
            self.open.0 = time.to_bits();
        }
        self.open.1.push(ticket);
        self.held += 1;
        self.standing += 1;
        if self.held > 2 * self.standing + 64 {
            self.drop_cancelled();
        }
    }

    /// Each ticket with its time, or with none if it is due in the frame that is under way. `add_saved` takes them back in this order.
    pub(super) fn in_order(&self) -> impl Iterator<Item = (Option<f64>, Ticket)> {
        let lists = self.later.iter().chain([(&self.open.0, &self.open.1)]);
        let later = lists.flat_map(|(time, list)| list.iter().map(|ticket| (Some(f64::from_bits(*time)), *ticket)));
        self.due.iter().map(|ticket| (None, *ticket)).chain(later)
    }

    pub(super) fn add_saved(&mut self, time: Option<f64>, ticket: Ticket) {
        let Some(time) = time else {
            (self.held, self.standing) = (self.held + 1, self.standing + 1);
            return self.due.push_back(ticket);
        };
        self.add(time, ticket);
    }

    #[inline(never)]
    fn close_open(&mut self) {
        if !self.open.1.is_empty() {
            let list = self.later.entry(self.open.0).or_insert_with(|| Vec::with_capacity(self.open.1.len()));
            list.append(&mut self.open.1);
        }
    }

    #[cold]
    fn drop_cancelled(&mut self) {
        self.close_open();
        self.due.retain(|ticket| ticket.holder().is_some());
        self.later.retain(|_, list| {
            list.retain(|ticket| ticket.holder().is_some());
            !list.is_empty()
        });
        self.held = self.standing;
    }

    #[inline]
    pub(super) fn count_woken(&mut self) {
        self.standing -= 1;
    }

    pub fn is_empty(&self) -> bool {
        self.standing == 0
    }

    /// No timer is due before this time.
    pub fn earliest(&self) -> f64 {
        // An interrupt has cut a frame short.
        if !self.due.is_empty() {
            return 0.0;
        }
        let open = (!self.open.1.is_empty()).then_some(self.open.0);
        self.later.keys().next().copied().into_iter().chain(open).min().map_or(f64::INFINITY, f64::from_bits)
            - TOLERANCE
    }

    fn gather_due(&mut self, now: f64) {
        let limit = (now + TOLERANCE).to_bits();
        let is_open_due = self.open.0 <= limit;
        while let Some(entry) = self.later.first_entry().filter(|entry| *entry.key() <= limit) {
            if *entry.key() > self.open.0 {
                self.due.extend(self.open.1.drain(..));
            }
            self.is_due_untraced |= self.untraced.is_some_and(|from| *entry.key() >= from);
            self.due.extend(entry.remove());
        }
        if is_open_due {
            self.due.extend(self.open.1.drain(..));
        }
    }
}

impl World {
    #[inline(always)]
    pub(super) fn sleep(&mut self, thread: Thread, seconds: f64) -> Outcome<()> {
        self.begin_wait(thread, ThreadState::Sleeping)?;
        self.set_timer(thread, self.clock.now + seconds);
        Ok(())
    }

    /// The thread is `Sleeping`.
    #[inline(always)]
    pub(super) fn set_timer(&mut self, thread: Thread, time: f64) {
        self.heap.note_root(thread.into());
        self.threads.timers.add(time, thread.ticket());
    }

    pub(crate) fn queue_due_timers(&mut self) {
        self.threads.timers.gather_due(self.clock.now);
        self.threads.push(Task::Timers);
    }

    #[inline(always)]
    pub(super) fn next_due_timer(&mut self) -> Option<Ticket> {
        self.threads.timers.due.pop_front().inspect(|_| self.threads.timers.held -= 1)
    }

    pub(super) fn new_timer(
        &mut self,
        seconds: f64,
        function: Value,
        repeats: bool,
        owner: Option<Object>,
    ) -> Result<Thread, OutOfMemory> {
        let timer = self.heap.new_thread(ThreadState::Sleeping, owner);
        timer.set(ThreadFlag::Timer, true);
        let slots = [function, repeats.then_some(seconds).into(), self.clock.now.into(), Value::NULL];
        let slots = &slots[..if repeats { slots.len() } else { STARTED_AT }];
        timer.reserve_slots(&mut self.heap, slots.len())?;
        slots.iter().for_each(|slot| timer.push_slot(&mut self.heap, *slot));
        self.list_with_owner(timer)?;
        self.set_timer(timer, self.clock.now + seconds);
        if self.is_interrupted(timer) {
            self.stop(timer);
        }
        Ok(timer)
    }

    /// Each call has a thread of its own, which stopping the timer leaves alone.
    pub(super) fn fire_timer(&mut self, timer: Thread) {
        let function = timer.slot(FUNCTION);
        if function.is_null() {
            return self.collect_job(timer);
        }
        let call = self.heap.new_thread(ThreadState::Running, timer.owner());
        match timer.slot(PERIOD).as_number() {
            None => self.threads.push(Task::EndTimer(timer)),
            Some(period) => {
                let (started_at, now) = (timer.slot(STARTED_AT).as_number().unwrap_or(0.0), self.clock.now);
                let next = started_at + period * (((now - started_at + TOLERANCE) / period).floor() + 1.0);
                timer.set_state(ThreadState::Sleeping);
                self.set_timer(timer, if next.is_finite() { next } else { now });
                if timer.slot(LAST_CALL).as_thread().is_some_and(|last| !self.is_done(last)) {
                    return;
                }
                timer.set_slot(&mut self.heap, LAST_CALL, call.into());
            }
        }
        self.call_value_in(call, function);
    }
}

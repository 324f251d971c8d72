//! One thread in a save, and the lists of those that wait on an object.

use super::super::events::is_waiting;
use super::super::jobs::STATES;
use super::super::{Frame, Threads};
use super::in_state;
use crate::heap::{Array, Cell, Object, Thread, ThreadFlag, ThreadState};
use crate::image::Pc;
use crate::wire::{Decoder, Encoder, Refusal, ensure};
use ThreadState::{AtFrameEnd, Failed, Finished, Running, Sleeping, Unstarted, Waiting};
use rustc_hash::FxHashSet;

/// By their numbers in a save.
const ALL_STATES: [ThreadState; 7] = [Unstarted, Running, Sleeping, AtFrameEnd, Waiting, Finished, Failed];
/// By their bits in a save.
const FLAGS: [ThreadFlag; 10] = {
    use ThreadFlag::*;
    [StopPending, EndOnPending, Stopping, Listed, Observed, Timer, Update, Vital, Claimed, Queues]
};

impl Threads {
    /// The calls that a budget has paused, with the threads that they had set off. They are the host's to go on with, and no
    /// handle to them will be there.
    pub fn paused(&self) -> FxHashSet<Cell> {
        let is_paused = |thread: Thread| {
            let has_not_begun = |frame: Frame| frame.pc == Pc(0) && thread.frame_count() == 1;
            !thread.has(ThreadFlag::Timer)
                && thread.top_frame().is_some_and(|(frame, _)| !frame.in_call && !has_not_begun(frame))
        };
        let runs =
            self.parked.values().chain([&self.tasks]).map(|run| run.iter().filter_map(|task| task.running_thread()));
        runs.filter(|run| run.clone().any(is_paused)).flatten().map(Thread::cell).collect()
    }
}

impl Encoder<'_> {
    pub fn thread_header(&mut self, thread: Thread) {
        self.out.count(ALL_STATES.iter().position(|state| *state == thread.state()).unwrap_or(0));
        self.out.count(FLAGS.iter().rev().fold(0, |bits, flag| bits << 1 | usize::from(thread.has(*flag))));
    }

    pub fn thread_contents(&mut self, thread: Thread) -> Result<(), Refusal> {
        self.value(thread.owner().into())?;
        self.waiting_list(thread.awaiters())?;
        self.value(thread.lasting_result())?;
        if !thread.is_under_way() {
            return Ok(());
        }
        if thread.has(ThreadFlag::Timer) {
            self.out.count(thread.slot_count());
            (0..thread.slot_count()).try_for_each(|slot| self.value(thread.slot(slot)))?;
            if thread.slot(0).is_null() {
                self.out.bytes(self.world.threads.jobs.input_of(thread));
            }
            return Ok(());
        }
        let is_paused = thread.state() == Running && self.paused.contains(&thread.cell());
        self.out.count(if is_paused { 0 } else { thread.frame_count() });
        for (frame, start) in thread.frames().filter(|_| !is_paused) {
            self.out.count(frame.function.index());
            self.out.count(frame.pc.index());
            self.out.byte(u8::from(frame.in_call) | u8::from(frame.in_cleanup) << 1 | u8::from(frame.has_finally) << 2);
            self.out.count(frame.depth as usize);
            (start..start + frame.depth as usize).try_for_each(|slot| self.value(thread.slot(slot)))?;
        }
        Ok(())
    }

    pub fn waiters(&mut self, object: Object) -> Result<(), Refusal> {
        let lists = self.world.heap.waiters(object);
        self.out.count(lists.map_or(0, |lists| lists.count()));
        lists.into_iter().flat_map(|lists| lists.entries()).try_for_each(|(event, list)| {
            self.value(event)?;
            self.waiting_list(list.as_array())
        })
    }

    fn waiting_list(&mut self, list: Option<Array>) -> Result<(), Refusal> {
        let mut standing = list.into_iter().flat_map(Array::iter).filter(|item| is_waiting(*item));
        self.out.count(standing.clone().count());
        standing.try_for_each(|item| self.value(item))
    }
}

impl Decoder<'_> {
    pub fn thread_header(&mut self) -> Result<Thread, Refusal> {
        let (state, bits) = (ALL_STATES[self.input.below(ALL_STATES.len())?], self.input.below(1 << FLAGS.len())?);
        let thread = self.world.heap.new_thread(state, None);
        FLAGS.iter().enumerate().for_each(|(bit, flag)| thread.set(*flag, bits >> bit & 1 != 0));
        self.loading.sleepers += usize::from(state == Sleeping);
        let is_sound = !thread.has(ThreadFlag::Timer) || !matches!(state, Unstarted | AtFrameEnd | Waiting);
        ensure(is_sound, "a timer waits for something else than time").map(|()| thread)
    }

    pub fn thread_contents(&mut self, thread: Thread) -> Result<(), Refusal> {
        let (owner, awaiters, result) = (self.entity_or_null()?, self.waiting_list()?, self.value()?);
        thread.set_result(&mut self.world.heap, result);
        thread.set_owner(&mut self.world.heap, owner);
        thread.set_awaiters(&mut self.world.heap, awaiters);
        match thread.state() {
            Unstarted | Finished | Failed => Ok(()),
            _ if thread.has(ThreadFlag::Timer) => self.timer(thread),
            _ => self.frames(thread),
        }
    }

    fn timer(&mut self, timer: Thread) -> Result<(), Refusal> {
        let count = self.input.below(5)?;
        timer.reserve_slots(&mut self.world.heap, count)?;
        for _ in 0..count {
            let value = self.value()?;
            timer.push_slot(&mut self.world.heap, value);
        }
        ensure(count > STATES, "a timer is malformed")?;
        ensure(timer.slot(1).as_number().is_none_or(|period| count == 4 && period >= 0.0), "a timer is malformed")?;
        if timer.slot(0).is_null() {
            self.loading.jobs.push((timer, self.input.bytes()?.to_vec()));
        }
        Ok(())
    }

    /// They come innermost first.
    fn frames(&mut self, thread: Thread) -> Result<(), Refusal> {
        let (count, mut slots) = (self.input.count()?, Vec::new());
        for _ in 0..count {
            let (function, _) = self.functions[self.input.below(self.functions.len())?];
            let (pc, flags, depth) = (self.input.below(u32::MAX as usize)?, self.input.below(8)?, self.input.count()?);
            ensure((1..1 << 28).contains(&depth), "a frame is malformed")?;
            let frame = Frame::new(function, Pc::new(pc), flags & 1 != 0, depth);
            slots.push(Frame { in_cleanup: flags & 2 != 0, has_finally: flags & 4 != 0, ..frame }.to_trailer());
            let start = slots.len();
            for _ in 0..depth {
                slots.push(self.value_or_unset()?);
            }
            slots[start..].reverse();
        }
        slots.reverse();
        thread.reserve_slots(&mut self.world.heap, slots.len())?;
        thread.push_slots(&mut self.world.heap, &slots);
        thread.set_frame_count(count);
        Ok(())
    }

    pub fn waiters(&mut self, object: Object) -> Result<(), Refusal> {
        for _ in 0..self.input.count()? {
            let (event, list) = (self.value()?, self.waiting_list()?);
            ensure(event.as_text().is_some(), "an event has no name")?;
            let (lists, list) =
                (self.world.heap.waiters_or_new(object), list.unwrap_or_else(|| self.world.heap.new_array()));
            self.add_entry(lists, event, list.into())?;
        }
        Ok(())
    }

    /// Of tickets and guards. Gives none for an empty one.
    fn waiting_list(&mut self) -> Result<Option<Array>, Refusal> {
        let count = self.input.count()?;
        let Some(list) = (count > 0).then(|| self.world.heap.new_array()) else { return Ok(None) };
        for _ in 0..count {
            let item = self.value()?;
            let item = if item.as_array().is_some() { item } else { in_state(item, Waiting)?.ticket().to_value() };
            list.push(&mut self.world.heap, item)?;
        }
        Ok(Some(list))
    }
}

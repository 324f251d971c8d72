//! The threads' part of a save: timers, the frame's end, and the tasks of a frame that was under way.
//!
//! A ticket is saved as its thread, and only while it stands. The reader makes it anew, after checking
//! that the thread is in that kind of wait.

mod audit;
mod gsc;
mod tasks;
mod thread;

use super::jobs::JOB_CODE;
use super::{Task, Threads};
use crate::heap::{Cell, Thread, ThreadState, Value};
use crate::image::{Place, Unit, UnitId};
use crate::saves::Units;
use crate::wire::{Decoder, Encoder, Numbering, Refusal, Writer, ensure};
use crate::world::World;
use rustc_hash::{FxHashMap, FxHashSet};
use tasks::SavedTask;

pub struct SavedThreads {
    /// Without a time, it is due in the frame that is under way.
    timers: Vec<(Option<f64>, Thread)>,
    at_frame_end: Vec<Thread>,
    unanswered: Vec<Thread>,
    tasks: Vec<SavedTask>,
    /// The unit and the line of each error that has been shown.
    reported: Vec<(usize, u32)>,
    /// Likewise for the warnings of lenient GSC.
    warned: Vec<(usize, u32)>,
    gsc: Option<crate::builtins::gsc::State>,
}

impl Encoder<'_> {
    pub fn threads(&mut self, unanswered: &[Thread]) -> Result<(), Refusal> {
        self.root_name = "a waiting thread".into();
        let threads = &self.world.threads;
        let timers: Vec<_> =
            threads.timers.in_order().filter_map(|(time, ticket)| Some((time, ticket.holder()?))).collect();
        let at_frame_end: Vec<Thread> = threads.at_frame_end.iter().filter_map(|ticket| ticket.holder()).collect();
        let groups = timers.chunk_by(|a, b| a.0 == b.0);
        self.out.count(groups.clone().count());
        for group in groups {
            self.out.byte(group[0].0.is_some().into());
            group[0].0.inspect(|time| self.out.float(*time));
            self.out.count(group.len());
            group.iter().try_for_each(|(_, thread)| self.root((*thread).into()))?;
        }
        for list in [&at_frame_end, unanswered] {
            self.out.count(list.len());
            list.iter().try_for_each(|thread| self.root((*thread).into()))?;
        }
        // The host can hand one of its objects to a script at any time, so no script need be holding it now.
        let world = &*self.world;
        let awaited: Vec<_> = world.host.live_objects().filter(|object| world.is_waited_on(*object)).collect();
        self.root_name = "an object that a thread waits on".into();
        self.out.count(awaited.len());
        awaited.into_iter().try_for_each(|object| self.root(object.into()))?;
        self.root_name = "a running thread".into();
        self.tasks()?;
        for places in [&self.world.threads.reported, &self.world.threads.gsc.warned] {
            write_places(&mut self.out, &self.world.image.tables.units, places);
        }
        gsc::write(&mut self.out, &self.world.threads.gsc);
        Ok(())
    }
}

fn write_places(out: &mut Writer, units: &[Unit], places: &FxHashSet<Option<Place>>) {
    let locate = |place: &Place| {
        Some((units.iter().position(|unit| unit.file == place.file)? as u64) << 32 | u64::from(place.line))
    };
    let mut places: Vec<u64> = places.iter().flatten().filter_map(locate).collect();
    places.sort_unstable();
    out.count(places.len());
    for place in places {
        out.number(place >> 32);
        out.number((place as u32).into());
    }
}

impl Decoder<'_> {
    pub fn threads(&mut self, units: usize) -> Result<SavedThreads, Refusal> {
        let (mut timers, mut has_timer) = (Vec::new(), Numbering::new());
        for _ in 0..self.input.count()? {
            let time = self.input.flag()?.then(|| self.input.seconds()).transpose()?;
            for thread in self.threads_in(ThreadState::Sleeping)? {
                ensure(std::mem::replace(has_timer.place_of(thread.cell()), 1) == 0, "a thread has two timers")?;
                timers.push((time, thread));
            }
        }
        let (at_frame_end, unanswered) =
            (self.threads_in(ThreadState::AtFrameEnd)?, self.threads_in(ThreadState::Waiting)?);
        for _ in 0..self.input.count()? {
            let awaited = self.root()?;
            self.loading.root(awaited);
        }
        let tasks = self.tasks(units)?;
        ensure(timers.len() == self.loading.sleepers, "a sleeping thread has no timer")?;
        let (reported, warned, gsc) = (self.places(units)?, self.places(units)?, gsc::read(&mut self.input)?);
        Ok(SavedThreads { timers, at_frame_end, unanswered, tasks, reported, warned, gsc })
    }

    fn places(&mut self, units: usize) -> Result<Vec<(usize, u32)>, Refusal> {
        (0..self.input.count()?).map(|_| Ok((self.input.below(units)?, self.input.number()? as u32))).collect()
    }

    fn threads_in(&mut self, state: ThreadState) -> Result<Vec<Thread>, Refusal> {
        let mut threads = Vec::new();
        for _ in 0..self.input.count()? {
            let thread = self.root()?;
            self.loading.root(thread);
            threads.push(in_state(thread, state)?);
        }
        Ok(threads)
    }
}

fn in_state(thread: Value, state: ThreadState) -> Result<Thread, Refusal> {
    thread
        .as_thread()
        .filter(|thread| thread.state() == state)
        .ok_or(Refusal::Corrupt("a thread is in the wrong kind of wait"))
}

impl World {
    /// The threads that the world had are never woken. `jobs` are the parallel calls to begin again.
    /// Gives how many of those cannot be, and are stopped when they are due.
    pub(crate) fn take_threads(
        &mut self,
        saved: SavedThreads,
        roots: &[Value],
        units: &Units,
        jobs: Vec<(Thread, Vec<u8>)>,
    ) -> usize {
        let mut old = std::mem::take(&mut self.threads);
        old.jobs.forget_all();
        let Threads { active_run, last_run, hooks_begun, has_failed, jobs: workers, .. } = old;
        self.threads = Threads { active_run, last_run, hooks_begun, has_failed, jobs: workers, ..Threads::default() };

        for (time, thread) in saved.timers.iter().copied() {
            self.heap.note_root(thread.into());
            self.threads.timers.add_saved(time, thread.ticket());
        }
        // One that has neither a timer nor a task is no root, so it is not among these.
        let mut inputs: FxHashMap<Cell, Vec<u8>> =
            jobs.into_iter().map(|(thread, input)| (thread.cell(), input)).collect();
        let collected = saved.tasks.iter().filter_map(|task| Some((None, task.collected(roots)?)));
        let mut lost_jobs = 0;
        for (due, thread) in collected.chain(saved.timers.iter().copied()) {
            let Some(input) = inputs.remove(&thread.cell()) else { continue };
            let is_restarted =
                JOB_CODE.get().is_some_and(|code| (code.restart)(self, thread, input, due.unwrap_or(0.0)));
            lost_jobs += usize::from(!is_restarted);
        }
        for thread in saved.at_frame_end {
            self.heap.note_root(thread.into());
            self.threads.at_frame_end.push_back(thread.ticket());
        }
        for task in saved.tasks {
            self.task_from(task, roots, units).into_iter().for_each(|task| self.threads.push(task));
        }
        for thread in saved.unanswered.into_iter().rev() {
            let error = self.heap.new_text("the host had not answered this call when the game was saved");
            self.threads.push(Task::Refuse(thread.ticket(), error.ok().into()));
        }
        saved.gsc.into_iter().for_each(|state| gsc::take(self, state));
        let file = |unit: UnitId| self.image.tables.units[unit.index()].file;
        let place = |(unit, line): (usize, u32)| {
            units[unit].filter(|unit| unit.1).map(|unit| Some(Place { file: file(unit.0), line }))
        };
        self.threads.reported = saved.reported.into_iter().filter_map(place).collect();
        self.threads.gsc.warned = saved.warned.into_iter().filter_map(place).collect();
        lost_jobs
    }
}

//! What the threads and their tasks let a reload do to them.

use super::{Frame, Task, Threads};
use crate::heap::{Object, OutOfMemory, Thread, ThreadFlag, Value};
use crate::image::{FileId, Place, UnitId};
use crate::world::World;

impl Thread {
    /// Each frame with its registers, outermost first.
    pub(crate) fn copy_frames(self) -> Vec<(Frame, Vec<Value>)> {
        let registers =
            |start: usize, depth: u32| (start..start + depth as usize).map(|slot| self.slot(slot)).collect();
        let mut frames: Vec<_> = self.frames().map(|(frame, start)| (frame, registers(start, frame.depth))).collect();
        frames.reverse();
        frames
    }

    pub(crate) fn clear_frames(self) {
        self.truncate_slots(0);
        self.set_frame_count(0);
    }

    pub(crate) fn has_finally(self) -> bool {
        self.top_frame().is_some_and(|(frame, _)| frame.has_finally)
    }
}

impl Threads {
    fn all_tasks(&self) -> impl Iterator<Item = &Task> {
        self.tasks.iter().chain(self.parked.values().flatten())
    }

    /// The values in tasks that may be functions, or objects that can move.
    pub(crate) fn each_task_value(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        self.traced_tasks = 0;
        for task in self.tasks.iter_mut().chain(self.parked.values_mut().flatten()) {
            match task {
                Task::Resume(_, value) | Task::Return(_, value) | Task::Wake(_, value) | Task::Refuse(_, value) => {
                    visit(value)
                }
                Task::TopLevel { state: object, .. } | Task::Begin { overrides: Some(object), .. } => {
                    let mut value = Value::from(*object);
                    visit(&mut value);
                    *object = value.as_object().unwrap_or(*object);
                }
                _ => {}
            }
        }
    }

    /// `units` has the new id of each old unit.
    pub(crate) fn renumber_units(&mut self, units: &[UnitId]) {
        for task in self.tasks.iter_mut().chain(self.parked.values_mut().flatten()) {
            if let Task::Load { unit, .. }
            | Task::TopLevel { unit, .. }
            | Task::EndLoad(unit)
            | Task::Begin { unit, .. } = task
            {
                *unit = units[unit.index()];
            }
        }
    }

    /// The places in a file that has no new id are forgotten, but not that there were errors.
    pub(crate) fn move_reported(&mut self, new_id: &dyn Fn(FileId) -> Option<FileId>) {
        let nowhere = Place { file: FileId(u32::MAX), line: 0 };
        let moved = |place: Place| new_id(place.file).map_or(nowhere, |file| Place { file, ..place });
        for places in [&mut self.reported, &mut self.gsc.warned] {
            *places = places.iter().map(|place| place.map(moved)).collect();
        }
    }

    /// The states whose top level is queued, and has not begun.
    pub(crate) fn states_to_begin(&self) -> impl Iterator<Item = Object> {
        self.all_tasks().filter_map(|task| if let Task::TopLevel { state, .. } = task { Some(*state) } else { None })
    }

    /// Whether a frame is part of the way through its `update` hooks, or has yet to begin them.
    pub(crate) fn has_updates_to_run(&self) -> bool {
        self.all_tasks().any(|task| matches!(task, Task::Updates { .. }))
    }
}

impl World {
    pub(crate) fn add_frame(&mut self, thread: Thread, frame: Frame, registers: &[Value]) -> Result<(), OutOfMemory> {
        self.push_frame(thread, frame, registers)
    }

    /// Sees to it that a waiting thread's `finally` runs the moment its owner is destroyed.
    pub(crate) fn observe(&mut self, thread: Thread) -> Result<(), OutOfMemory> {
        thread.set(ThreadFlag::Observed, true);
        self.list_with_owner(thread)
    }
}

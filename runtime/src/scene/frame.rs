//! One frame of the game, and the list of `update` hooks that it calls.

use crate::heap::{Object, OutOfMemory, Value};
use crate::image::{FunctionId, UnitId, entity_slot};
use crate::tag::Tag;
use crate::threads::Task;
use crate::world::{Clock, World};

impl World {
    /// Queues a script's frame 0, on a new entity. An error in its top level stops the run.
    pub(crate) fn queue_first_frame(&mut self, unit: UnitId, name: &str) -> Result<Object, OutOfMemory> {
        let name = self.heap.new_text(name)?;
        let entity = self.new_entity(name, [0.0; 3])?;
        self.threads.push(Task::EndFrame);
        self.attach_script(entity, unit, None, true).map(|()| entity)
    }

    /// The frame before it is over.
    pub(crate) fn queue_frame(&mut self, clock: Clock) {
        self.clock = clock;
        self.heap.note_frame();
        if self.scene.gaps * 2 > self.scene.updaters.len() {
            self.close_gaps();
        }
        self.threads.push(Task::EndFrame);
        // An entity that is spawned from here on gets its first update in the next frame.
        if let end @ 1.. = self.scene.updaters.len() as u32 {
            self.threads.push(Task::Updates { next: 0, end });
        }
        self.queue_due_timers();
    }

    fn close_gaps(&mut self) {
        let mut updaters = self.scene.updaters.iter();
        self.scene.hooks.retain(&mut self.heap, |_| updaters.next().is_some_and(Option::is_some));
        self.scene.updaters.retain(Option::is_some);
        self.scene.gaps = 0;
        for (position, entity) in self.scene.updaters.iter().flatten().enumerate() {
            entity.set(&mut self.heap, entity_slot::UPDATER, position.into());
        }
    }

    fn update_hook(&self, unit: UnitId) -> Option<FunctionId> {
        self.image.updates.as_ref()?.hooks[unit.index()]
    }

    /// Gives a new entity its place in the order of updates, if its script has the hook.
    pub(super) fn reserve_updates(&mut self, entity: Object, unit: UnitId) -> Result<(), OutOfMemory> {
        if let Some((function, state)) = self.update_hook(unit).zip(self.script_state(entity)) {
            let position = self.scene.updaters.len();
            self.scene.hooks.push(&mut self.heap, Value::NULL)?;
            self.scene.updaters.push(Some(entity));
            entity.set(&mut self.heap, entity_slot::UPDATER, position.into());
            entity.set(&mut self.heap, entity_slot::HOOK, Value::function(Tag::Function, function, state));
        }
        Ok(())
    }

    fn set_hook(&mut self, entity: Object, hook: Value) -> Option<usize> {
        let position = entity.get(&self.heap, entity_slot::UPDATER).as_int()? as usize;
        self.scene.hooks.set(&mut self.heap, position, hook).ok().map(|()| position)
    }

    pub(crate) fn allow_updates(&mut self, entity: Object) {
        self.set_hook(entity, entity.get(&self.heap, entity_slot::HOOK));
    }

    /// Holds off the hook at this position while a call of it is under way, and gives its entity.
    pub(crate) fn suspend_updates(&mut self, position: usize) -> Option<Object> {
        let entity = self.scene.updaters[position]?;
        self.set_hook(entity, Value::NULL);
        Some(entity)
    }

    pub(crate) fn end_updates(&mut self, entity: Object) {
        if let Some(position) = self.set_hook(entity, Value::NULL) {
            self.scene.updaters[position] = None;
            self.scene.gaps += 1;
            entity.set(&mut self.heap, entity_slot::UPDATER, Value::NULL);
            entity.set(&mut self.heap, entity_slot::HOOK, Value::NULL);
        }
    }
}

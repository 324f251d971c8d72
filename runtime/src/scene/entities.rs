//! An entity's life: being made, running its script, and being destroyed.

use crate::heap::{Object, OutOfMemory, Text, ThreadFlag, ThreadState, Value};
use crate::image::{FunctionId, LayoutId, TextId, UnitId, entity_slot};
use crate::ops::Member;
use crate::threads::Task;
use crate::world::World;

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Live,
    /// `on_destroy` is running, or the event is being sent.
    Dying,
    /// Its threads stop.
    Gone,
}

impl World {
    pub(crate) fn new_entity(&mut self, name: Text, position: [f32; 3]) -> Result<Object, OutOfMemory> {
        let id = self.scene.directory.next_id();
        let mut fields = [Value::NULL; entity_slot::STAGE + 1];
        fields[entity_slot::POSITION] = position.into();
        fields[entity_slot::NAME] = name.into();
        fields[entity_slot::ID] = id.into();
        fields[entity_slot::ALIVE] = true.into();
        fields[entity_slot::STAGE] = (Stage::Live as i64).into();
        let entity = self.heap.new_object(LayoutId::ENTITY, &fields)?;
        self.heap.note_root(entity.into());
        self.scene.directory.add(id, name.as_str(), entity);
        Ok(entity)
    }

    pub(crate) fn entity_id(&self, entity: Object) -> i64 {
        entity.get(&self.heap, entity_slot::ID).as_int().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn is_alive(&self, entity: Object) -> bool {
        entity.get(&self.heap, entity_slot::ALIVE).is_truthy()
    }

    #[inline]
    fn is_at(&self, entity: Object, stage: Stage) -> bool {
        entity.get(&self.heap, entity_slot::STAGE).as_int() == Some(stage as i64)
    }

    #[inline]
    pub(crate) fn is_gone(&self, entity: Object) -> bool {
        self.scene.has_destroyed && self.is_at(entity, Stage::Gone)
    }

    /// Leaves the tasks that run the modules the script uses, then its top level, then `start`.
    pub(crate) fn attach_script(
        &mut self,
        entity: Object,
        unit: UnitId,
        overrides: Option<Object>,
        is_vital: bool,
    ) -> Result<(), OutOfMemory> {
        let state = self.heap.new_object(self.image.tables.units[unit.index()].state, &[entity.into()])?;
        entity.set(&mut self.heap, entity_slot::STATE, state.into());
        self.reserve_updates(entity, unit)?;
        self.threads.push(Task::Begin { entity, unit, overrides, is_vital });
        self.queue_top_level(unit, state, is_vital);
        Ok(())
    }

    pub(super) fn queue_top_level(&mut self, unit: UnitId, state: Object, is_vital: bool) {
        self.threads.push(Task::TopLevel { unit, state, is_vital });
        for used in self.image.tables.units[unit.index()].uses.iter().rev() {
            self.threads.push(Task::Load { unit: *used, is_vital });
        }
    }

    pub(crate) fn load_module(&mut self, unit: UnitId, is_vital: bool) {
        if self.scene.loaded.insert(unit)
            && let Some(state) = self.machine.module_state(unit).as_object()
        {
            self.queue_top_level(unit, state, is_vital);
        }
    }

    pub(crate) fn run_top_level(&mut self, unit: UnitId, state: Object, is_vital: bool) {
        let owner = state.get(&self.heap, 0).as_object();
        let thread = self.heap.new_thread(ThreadState::Running, owner);
        thread.set(ThreadFlag::Vital, is_vital);
        if is_vital {
            self.threads.push(Task::EndLoad(unit));
        }
        self.call_in(thread, self.image.tables.units[unit.index()].top_level, state.into(), &[]);
    }

    /// `overrides` is a map of the script's variables, checked when the entity was spawned.
    pub(crate) fn begin_entity(&mut self, entity: Object, unit: UnitId, overrides: Option<Object>) {
        let Some(state) = self.script_state(entity) else { return };
        let layout = self.image.tables.units[unit.index()].state;
        for (name, value) in overrides.into_iter().flat_map(|map| self.map_entries(map)).collect::<Vec<_>>() {
            if let Some(Member::Field(slot)) =
                name.as_text().and_then(|name| self.members.spelled(layout, name.as_str()))
            {
                state.set(&mut self.heap, slot as usize, value);
            }
        }
        self.allow_updates(entity);
        self.call_hook(entity, TextId::START);
    }

    /// The function that `send` would call, and its context.
    pub(crate) fn hook_named(&mut self, entity: Object, name: &str) -> Option<(FunctionId, Object)> {
        if let Some(state) = self.script_state(entity)
            && let Some(Member::Method(function)) = self.members.spelled(state.layout(), name)
        {
            return Some((function, state));
        }
        self.q0_hook(entity, name)
    }

    fn call_hook(&mut self, entity: Object, name: TextId) {
        if let Some(state) = self.script_state(entity)
            && let Some(Member::Method(function)) = self.members.of(state.layout(), name)
        {
            let thread = self.heap.new_thread(ThreadState::Running, Some(entity));
            self.call_in(thread, function, state.into(), &[]);
        }
    }

    pub(crate) fn destroy(&mut self, entity: Object) {
        if self.is_at(entity, Stage::Live) {
            entity.set(&mut self.heap, entity_slot::STAGE, (Stage::Dying as i64).into());
            self.threads.push(Task::Die(entity));
            self.call_hook(entity, TextId::ON_DESTROY);
        }
    }

    pub(crate) fn die(&mut self, entity: Object) {
        self.end_updates(entity);
        self.map_remove(self.scene.attachments, entity.into());
        let name = entity.get(&self.heap, entity_slot::NAME).as_text().map_or("", Text::as_str);
        self.scene.directory.remove(self.entity_id(entity), name);
        entity.set(&mut self.heap, entity_slot::ALIVE, false.into());
        entity.set(&mut self.heap, entity_slot::POSITION, Value::UNSET);
        entity.set(&mut self.heap, entity_slot::STATE, Value::NULL);
        self.threads.push(Task::StopThreadsOf(entity));
        if let Some(list) = self.waiting_list(entity, self.text(TextId::DESTROYED)) {
            self.serve(list, Value::NULL);
        }
    }

    pub(crate) fn stop_threads_of(&mut self, entity: Object) {
        self.scene.has_destroyed = true;
        entity.set(&mut self.heap, entity_slot::STAGE, (Stage::Gone as i64).into());
        let own = entity.get(&self.heap, entity_slot::THREADS).as_array().into_iter().flat_map(|list| list.iter());
        entity.set(&mut self.heap, entity_slot::THREADS, Value::NULL);
        for thread in own.filter_map(Value::as_thread).chain(self.threads_waiting_on(entity)).rev() {
            self.threads.push(Task::Stop(thread));
        }
    }
}

//! What only some entities have, and so is kept beside them: listeners, and the state of frame scripts.
//!
//! `Scene::attachments` maps an entity to a map of its own. In that, an event's name has its
//! listeners, and a file's path, between `<` and `>`, has the state that the file runs with on this entity.
//! `true` has the variables of its q0lang scripts.

use crate::heap::{Object, ThreadState, Value};
use crate::image::{Unit, UnitId};
use crate::ops::are_equal;
use crate::world::{Outcome, World};

/// Modules belong to no entity, and null is not a key.
fn key_of(owner: Option<Object>) -> Value {
    owner.map_or(false.into(), Value::from)
}

impl World {
    pub(crate) fn attachment(&self, owner: Option<Object>, key: Value) -> Option<Value> {
        self.map_get(self.map_get(self.scene.attachments, key_of(owner))?.as_map()?, key)
    }

    pub(crate) fn set_attachment(&mut self, owner: Option<Object>, key: Value, value: Value) -> Outcome<()> {
        // Nothing would take it away again.
        if owner.is_some_and(|entity| !self.is_alive(entity)) {
            return Ok(());
        }
        let known = self.map_get(self.scene.attachments, key_of(owner)).and_then(Value::as_map);
        let own = known.map_or_else(|| self.new_map(), Ok)?;
        self.map_set(own, key, value)?;
        self.map_set(self.scene.attachments, key_of(owner), own.into())
    }

    pub(crate) fn listeners(&self, owner: Option<Object>, event: Value) -> Vec<Value> {
        self.attachment(owner, event).and_then(Value::as_array).into_iter().flat_map(|list| list.iter()).collect()
    }

    pub(crate) fn set_listening(
        &mut self,
        owner: Option<Object>,
        event: Value,
        listener: Value,
        is_on: bool,
    ) -> Outcome<()> {
        let mut listeners = self.listeners(owner, event);
        match (listeners.iter().position(|known| are_equal(*known, listener)), is_on) {
            (None, true) => listeners.push(listener),
            (Some(position), false) => _ = listeners.remove(position),
            _ => return Ok(()),
        }
        let list = self.heap.array_of(listeners)?;
        self.set_attachment(owner, event, list.into())
    }

    /// Leaves a task for each that is listening now, so that they run in the order they subscribed.
    pub(crate) fn queue_listeners(&mut self, owner: Option<Object>, event: Value, arguments: &[Value]) {
        for listener in self.listeners(owner, event).into_iter().rev() {
            self.queue_hook(owner, listener, arguments);
        }
    }

    fn queue_hook(&mut self, owner: Option<Object>, hook: Value, arguments: &[Value]) {
        // A q0lang script subscribes by name.
        let hook = hook.as_text().and_then(|key| self.q0_listener(owner, key.as_str())).unwrap_or(hook);
        if let Some((function, context)) = hook.as_callable() {
            let thread = self.heap.new_thread(ThreadState::Running, owner);
            self.call_in(thread, function, context, arguments);
        }
    }

    /// Gives the successor what outlives a script. Cog's functions do not: they belong to its state.
    pub(crate) fn hand_over(&mut self, entity: Object, successor: Object) -> Outcome<()> {
        let own = self.map_get(self.scene.attachments, entity.into()).and_then(Value::as_map);
        for (key, _) in own.into_iter().flat_map(|own| self.map_entries(own)).collect::<Vec<_>>() {
            for name in self.listeners(Some(entity), key).into_iter().filter(|held| held.as_text().is_some()) {
                self.set_listening(Some(successor), key, name, true)?;
            }
        }
        self.hand_over_q0_variables(entity, successor)
    }

    /// The state is the same at each run, so that the script's functions stay equal to themselves.
    pub(crate) fn queue_frame_script(&mut self, entity: Object, unit: UnitId) -> Outcome<()> {
        let Unit { file, state: layout, .. } = self.image.tables.units[unit.index()];
        let key = self.heap.new_text(&format!("<{}>", self.image.tables.files[file.index()]))?.into();
        let state = match self.attachment(Some(entity), key).and_then(Value::as_object) {
            Some(known) if known.layout() == layout => known,
            _ => self.heap.new_object(layout, &[entity.into()])?,
        };
        self.set_attachment(Some(entity), key, state.into())?;
        self.queue_top_level(unit, state, false);
        Ok(())
    }
}

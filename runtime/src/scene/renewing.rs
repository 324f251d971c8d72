//! Gives the entities their `update` hooks anew, after their scripts were edited.

use super::Scene;
use crate::heap::{Object, OutOfMemory, Value};
use crate::image::{UnitId, entity_slot};
use crate::tag::Tag;
use crate::world::World;

impl Scene {
    /// `units` has the new id of each old unit.
    pub fn renumber_units(&mut self, units: &[UnitId]) {
        self.loaded = self.loaded.iter().map(|unit| units[unit.index()]).collect();
    }

    pub fn is_loaded(&self, module: UnitId) -> bool {
        self.loaded.contains(&module)
    }
}

impl World {
    /// A hook that was held off, since a call of it is under way, stays so.
    pub(crate) fn renew_update_hooks(&mut self) -> Result<(), OutOfMemory> {
        let mut has_gained = false;
        for entity in self.scene.directory.all().collect::<Vec<_>>() {
            let state = self.script_state(entity);
            let unit = state.and_then(|state| self.unit_of_state(state));
            let hook = unit.and_then(|unit| self.image.updates.as_ref()?.hooks[unit.index()]);
            match (entity.get(&self.heap, entity_slot::UPDATER).as_int(), hook.zip(state), unit) {
                (Some(position), Some((function, state)), _) => {
                    entity.set(&mut self.heap, entity_slot::HOOK, Value::function(Tag::Function, function, state));
                    if !self.scene.hooks.at(position as usize).is_null() {
                        self.allow_updates(entity);
                    }
                }
                (None, Some(_), Some(unit)) => {
                    self.reserve_updates(entity, unit)?;
                    self.allow_updates(entity);
                    has_gained = true;
                }
                _ => self.end_updates(entity),
            }
        }
        if has_gained && !self.threads.has_updates_to_run() { self.put_updaters_in_order() } else { Ok(()) }
    }

    fn put_updaters_in_order(&mut self) -> Result<(), OutOfMemory> {
        let hook_of = |entity: Object| {
            Some((entity, self.scene.hooks.at(entity.get(&self.heap, entity_slot::UPDATER).as_int()? as usize)))
        };
        let updaters: Vec<(Object, Value)> = self.scene.directory.all().filter_map(hook_of).collect();
        self.scene.hooks.truncate(updaters.len());
        (self.scene.updaters, self.scene.gaps) = (updaters.iter().map(|(entity, _)| Some(*entity)).collect(), 0);
        updaters.into_iter().enumerate().try_for_each(|(position, (entity, hook))| {
            entity.set(&mut self.heap, entity_slot::UPDATER, position.into());
            self.scene.hooks.set(&mut self.heap, position, hook)
        })
    }
}

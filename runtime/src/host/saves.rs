//! Saves as a host uses them.

use super::entity::Entity;
use super::script::Script;
use super::world::World;
use super::{Core, Raw};
use crate::error::{Error, Result};
use crate::heap::{self, Ticket};
use crate::reload::ReloadReport;
use rustc_hash::FxHashMap;

impl Core {
    /// The threads that wait for a `Reply`, in the order of their calls.
    fn unanswered(&self) -> Vec<heap::Thread> {
        let mut calls: Vec<u64> = self.host.postponed.keys().copied().collect();
        calls.sort_unstable();
        let holder = |call: &u64| Ticket::from_value(self.host.roots.get(self.host.postponed[call]))?.holder();
        calls.iter().filter_map(holder).collect()
    }

    /// Makes the handles of scripts, and of their functions, mean the restored states.
    fn forward_handles(&mut self, states: &[(heap::Object, heap::Object)]) {
        let now: FxHashMap<heap::Cell, heap::Object> =
            states.iter().map(|(before, now)| (before.cell(), *now)).collect();
        for held in self.host.roots.all_mut() {
            if let Some(state) = held.cell().and_then(|cell| now.get(&cell)) {
                *held = held
                    .as_callable()
                    .map_or((*state).into(), |(function, _)| Raw::function(held.tag(), function, *state));
                self.heap.note_root(*held);
            }
        }
    }
}

impl World {
    /// All of the world as bytes: its scripts' state, scene, clock, random seed, timers and waiting threads.
    ///
    /// A host object that a script holds needs a [codec](crate::HostType::codec). Called from a host
    /// function, it includes the rest of the frame, and in the restored world that function gives null.
    pub fn snapshot(&self) -> Result<Vec<u8>> {
        let (codecs, running) = (self.codecs(), self.begin_running(None, 0)?);
        let saved = running.with(|core| core.write_save(&codecs, core.host.steady_time.since, &core.unanswered()));
        saved.map_err(|refusal| refusal.into_error("save"))
    }

    /// Replaces all that is in the world with a [`snapshot`](World::snapshot), which may be from another process.
    ///
    /// The world must have the scripts: [`compile`](World::compile) or [`load`](World::load) them first. If they were edited
    /// since, the save opens by the rules of a reload, and the report says what was lost. After an error nothing has changed.
    ///
    /// The handles of scripts, their functions and entities follow. Any other value keeps what it held.
    pub fn restore(&self, bytes: &[u8]) -> Result<ReloadReport> {
        let (codecs, mut running) = (self.codecs(), self.begin_running(None, u64::MAX)?);
        let report = running.with(|core| {
            if core.host.is_stepping || !core.host.open_calls.is_empty() {
                return Err(Error::refused(
                    "a world cannot be restored while it is in a step, or in a call of the host",
                ));
            }
            let loaded = core.read_save(&codecs, bytes).map_err(|refusal| refusal.into_error("save"))?;
            core.forward_handles(&loaded.states);
            let mut held: Vec<Raw> = core.host.live_objects().map(Raw::from).collect();
            held.extend_from_slice(core.host.roots.all_mut());
            core.end_threads_left_behind(held, loaded.states.iter().map(|(_, now)| *now).chain(loaded.refilled));
            for (_, root) in std::mem::take(&mut core.host.postponed) {
                core.host.roots.remove(root);
            }
            (core.host.steady_time.since, core.host.quit_status) = (loaded.since, None);
            Ok(loaded.report)
        })?;
        running.drive();
        // The restore has happened, whatever became of a first value or of the rest of the saved frame.
        running.log_failure();
        Ok(report)
    }

    /// The script that is attached to an entity, such as one that [`restore`](World::restore) has brought back.
    pub fn script_of(&self, entity: &Entity) -> Option<Script> {
        self.home().access(|core| {
            let entity = entity.0.raw_in(core)?;
            let unit = core.unit_of_state(core.script_state(entity)?)?;
            Some(Script::new(self.clone(), core, unit, entity))
        })
    }
}

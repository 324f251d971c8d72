//! Keeps the stage's objects and the world's entities in step, and runs the scripts that are due.

use super::Game;
use crate::stage::{Key, ROOT};
use cog_runtime::{Entity, ErrorKind};
use std::sync::Arc;

/// Scripts that keep spawning each other as they start get the rest of their turn later.
const MOST_ROUNDS: usize = 256;

impl Game {
    /// Does all that scripts and playheads have called for, and all that that calls for in turn.
    pub(super) fn settle(&self) {
        for _ in 0..MOST_ROUNDS {
            self.follow_entities();
            self.follow_timelines();
            let state = self.state.lock();
            let (count, is_leaving) = (state.stage.due.len() + state.stage.newcomers.len(), state.next_scene.is_some());
            drop(state);
            if count == 0 || is_leaving {
                return;
            }
            (0..count).take_while(|_| self.is_running()).for_each(|_| self.run_next());
        }
    }

    /// A frame's scripts come before those of the objects that appear in it.
    fn run_next(&self) {
        let mut state = self.state.lock();
        let stage = &mut state.stage;
        let is_ready = |(key, _): &mut (Key, u32)| !stage.newcomers.contains(key);
        if let Some((key, frame)) = stage.due.pop_front_if(is_ready) {
            drop(state);
            self.run_frame(key, frame);
        } else if let Some(key) = stage.newcomers.pop_front() {
            drop(state);
            self.start(key);
        }
    }

    fn declared_and_entity(&self, key: Key) -> Option<(Arc<crate::scene::Object>, Entity)> {
        self.state.lock().stage.objects.get(&key).map(|object| (Arc::clone(&object.declared), object.entity.clone()))
    }

    fn start(&self, key: Key) {
        let Some((declared, entity)) = self.declared_and_entity(key) else { return };
        if let Some((script, _)) = declared.script.as_ref().and_then(|name| self.scripts.get(name)) {
            let attached = self.world.attach(&entity, script);
            if attached.as_ref().is_err_and(|error| error.kind() != ErrorKind::Refused) {
                self.has_failed_start.set(true);
            }
            self.note(attached);
        }
        let stage = &mut self.state.lock().stage;
        // Frame 0 is passed over if the script has jumped.
        if !declared.timeline.scripts.is_empty() && !stage.due.iter().any(|(jumped, _)| *jumped == key) {
            stage.due.push_back((key, 0));
        }
    }

    fn run_frame(&self, key: Key, frame: u32) {
        let Some((declared, _)) = self.declared_and_entity(key) else { return };
        for (script, _) in declared.timeline.scripts_at(frame).filter_map(|name| self.scripts.get(name)) {
            self.follow_timelines();
            let Some((_, entity)) = self.declared_and_entity(key) else { return };
            self.state.lock().stage.is_in_frame_script = true;
            self.note(self.world.run(&entity, script));
            self.state.lock().stage.is_in_frame_script = false;
        }
    }

    /// Takes in what scripts have spawned, destroyed, or moved by `position`.
    fn follow_entities(&self) {
        let stage = &mut self.state.lock().stage;
        let dead = stage.objects.range(ROOT + 1..).filter(|(_, object)| !object.entity.is_alive());
        for key in dead.map(|(key, _)| *key).collect::<Vec<_>>() {
            let entity = stage.remove(key).filter(|_| key < stage.scene.objects.len());
            stage.destroyed.extend(entity.map(|entity| (key, entity)));
        }
        self.world.entities().iter().for_each(|entity| _ = stage.current(entity));
    }

    /// Puts on the stage the declared objects whose frames have come, and destroys those whose frames or parents have gone.
    pub(super) fn follow_timelines(&self) {
        if !std::mem::take(&mut self.state.lock().stage.needs_roll_call) {
            return;
        }
        let scene = Arc::clone(&self.state.lock().stage.scene);
        for (key, declared) in scene.objects.iter().enumerate().skip(ROOT + 1) {
            let mut state = self.state.lock();
            let stage = &mut state.stage;
            match (stage.is_called_for(key), stage.objects.get(&key).map(|object| object.entity.clone())) {
                (true, None) if !stage.destroyed.contains_key(&key) => {
                    let spawned = self.note(self.world.spawn(&declared.name));
                    spawned.into_iter().for_each(|entity| stage.appear(key, Arc::clone(declared), entity));
                }
                (true, _) => {}
                (false, None) => _ = stage.destroyed.remove(&key),
                (false, Some(entity)) => {
                    drop(state);
                    self.note(self.world.destroy(&entity));
                    self.state.lock().stage.remove(key);
                }
            }
        }
    }
}

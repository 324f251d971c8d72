//! Playheads: moving them, and what follows from where they are.

use super::{Key, ROOT, Stage};
use crate::geometry::Placement;
use crate::scene::Motion;

const LONGEST_CHAIN: u32 = 64;

impl Stage {
    /// The frame of the nearest timeline, from this object's up.
    fn frame_above(&self, key: Key) -> u32 {
        let keeper = self.lineage(key).find(|(_, object)| object.declared.keeps_time).map_or(ROOT, |(key, _)| key);
        self.objects.get(&keeper).map_or(0, |object| object.frame)
    }

    /// Whether the timelines have a declared object on the stage now.
    pub fn is_called_for(&self, key: Key) -> bool {
        let declared = &self.scene.objects[key];
        self.objects.contains_key(&declared.parent)
            && declared.frames.is_none_or(|[first, last]| (first..=last).contains(&self.frame_above(declared.parent)))
    }

    pub(super) fn follow_keys(&mut self, key: Key) {
        let (frame, has_physics) = (self.frame_above(key), self.physics.is_some());
        let object = self.object_mut(key);
        let declared = &object.declared;
        let is_falling = has_physics && declared.body.as_ref().is_some_and(|body| body.motion == Motion::Dynamic);
        let first = if is_falling { Placement::SCALE_X } else { Placement::X };
        for number in
            (first..Placement::NAMES.len()).filter(|number| declared.keys.moves(*number) && !object.is_held[*number])
        {
            object.placement.0[number] = declared.keys.value(number, frame, declared.rest.0[number]);
        }
        object.reconcile();
    }

    pub(super) fn follow_all_keys(&mut self) {
        self.objects.keys().copied().collect::<Vec<_>>().into_iter().for_each(|key| self.follow_keys(key));
    }

    /// One tick of every playhead. `is_restless` says whose frame scripts run even if the frame has not changed.
    pub fn advance(&mut self, is_restless: impl Fn(Key, &super::Object) -> bool) {
        for (key, object) in &mut self.objects {
            let (timeline, before) = (&object.declared.timeline, object.frame);
            object.chained_jumps = 0;
            if object.is_playing && (timeline.loops || before + 1 < timeline.length) {
                object.frame = (before + 1) % timeline.length;
            } else {
                object.is_playing = false;
            }
            if timeline.scripts_at(object.frame).next().is_some()
                && (object.frame != before || is_restless(*key, object))
            {
                self.due.push_back((*key, object.frame));
            }
        }
        self.needs_roll_call = true;
        self.follow_all_keys();
    }

    /// A frame loses its fraction and stops at the last. A negative one is no jump.
    pub fn jump(&mut self, key: Key, frame: f64) -> Result<(), String> {
        let is_chained = self.is_in_frame_script;
        let object = self.object_mut(key);
        object.chained_jumps += u32::from(is_chained);
        if object.chained_jumps > LONGEST_CHAIN {
            return Err(format!(
                "frame scripts have jumped {LONGEST_CHAIN} times in one tick\na jump runs its frame's scripts, even those of the frame that it is on"
            ));
        }
        if frame >= 0.0 {
            let frame = (frame as u32).min(object.declared.timeline.length - 1);
            object.frame = frame;
            self.due.push_back((key, frame));
            let mut moved = vec![key];
            while let Some(key) = moved.pop() {
                self.follow_keys(key);
                self.needs_roll_call |= self.is_parent(key);
                moved.extend(self.children(key));
            }
        }
        Ok(())
    }
}

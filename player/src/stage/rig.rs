//! What scripts have done to one copy of a rig, and where that puts its parts.

use super::{Key, Object, Stage};
use crate::geometry::{Placement, degrees_of};
use crate::scene::{Look, Rig};
use kurbo::{Affine, Point};
use std::sync::Arc;

#[derive(Default)]
pub struct Overrides {
    /// For each control, its position and its value.
    pub controls: Vec<(Option<Point>, Option<f64>)>,
    /// For each pose.
    pub weights: Vec<f64>,
}

impl Overrides {
    pub fn new(rig: &Rig) -> Overrides {
        Overrides { controls: vec![(None, None); rig.controls.len()], weights: vec![0.0; rig.poses.len()] }
    }

    /// Each pose adds its difference from the rest, by its weight. Controls come after, and win.
    fn placements(&self, rig: &Rig) -> Vec<Placement> {
        let mut placements: Vec<Placement> = rig.parts.iter().map(|part| part.rest).collect();
        for (pose, weight) in rig.poses.iter().zip(&self.weights) {
            for (part, posed) in &pose.parts {
                let rest = rig.parts[*part].rest;
                for (number, posed) in rest.with(*posed).0.into_iter().enumerate() {
                    placements[*part].0[number] += (posed - rest.0[number]) * weight;
                }
            }
        }
        for (control, (position, value)) in rig.controls.iter().zip(&self.controls) {
            let placement = &mut placements[control.part].0;
            if let Some(position) = position.filter(|_| !control.aims) {
                (placement[Placement::X], placement[Placement::Y]) = position.into();
            }
            if let Some(value) = *value {
                placement[control.property] =
                    control.range.map_or(value, |[low, high]| crate::geometry::lerp(low, high, value));
            }
        }
        placements
    }
}

impl Object {
    /// The looks of its rig from the back to the front, each with its transform in the object and its alpha.
    pub fn parts(&self) -> Vec<(&Arc<Look>, Affine, f64)> {
        let Some(rig) = &self.declared.rig else { return Vec::new() };
        let mut placed: Vec<(Affine, f64)> = Vec::with_capacity(rig.parts.len());
        for (index, mut placement) in self.rig.placements(rig).into_iter().enumerate() {
            let (outer, alpha) = rig.parts[index].parent.map_or((Affine::IDENTITY, 1.0), |parent| placed[parent]);
            let mut aimed = rig
                .controls
                .iter()
                .zip(&self.rig.controls)
                .filter(|(control, _)| control.aims && control.part == index);
            if let Some(target) = aimed.find_map(|(_, (position, _))| *position) {
                placement.0[Placement::ROTATION] = degrees_of(outer.inverse() * target - placement.position());
            }
            placed.push((outer * placement.transform(), alpha * placement.alpha()));
        }
        let drawn = |index: &usize| Some((rig.parts[*index].look.as_ref()?, placed[*index].0, placed[*index].1));
        rig.drawing_order.iter().filter_map(drawn).collect()
    }
}

impl Stage {
    /// The copies that a rig command means, each with the position of the control or pose among `names_in` its rig.
    ///
    /// `"hero.arm"` means that object's. A plain name means the caller's own, or without a rig of its own, every copy's.
    pub fn rig_targets(
        &self,
        caller: Key,
        kind: &str,
        name: &str,
        names_in: fn(&Rig) -> Vec<&str>,
    ) -> Result<Vec<(Key, usize)>, String> {
        let has_rig = self.objects.get(&caller).is_some_and(|object| object.declared.rig.is_some());
        let (only, name) = match name.split_once('.') {
            Some((object, name)) => (Some(self.key_named("object", object)?), name),
            None => (has_rig.then_some(caller), name),
        };
        let meant = self.objects.iter().filter(|(key, _)| only.is_none_or(|only| only == **key));
        let rigs: Vec<(Key, Vec<&str>)> =
            meant.filter_map(|(key, object)| Some((*key, names_in(object.declared.rig.as_ref()?)))).collect();
        crate::position_of(kind, name, rigs.iter().flat_map(|(_, names)| names.iter().copied()))?;
        Ok(rigs.iter().filter_map(|(key, names)| Some((*key, names.iter().position(|own| *own == name)?))).collect())
    }
}

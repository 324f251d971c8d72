//! A light, with what scripts have set over its keys.

use super::{Key, ROOT, Stage};
use crate::scene;
use kurbo::Point;

pub struct Light {
    pub is_on: bool,
    pub follows: Option<Key>,
    /// Indexed as `scene::Light::rest` is.
    pub overrides: [Option<f64>; 7],
}

impl Light {
    pub fn new(declared: &scene::Light) -> Light {
        Light { is_on: declared.is_on, follows: declared.follows, overrides: [None; 7] }
    }
}

impl Stage {
    /// The centre, the radius and the strength in each channel of each light that is on. A strength of 1 shows a colour as drawn.
    pub fn shining(&self) -> impl Iterator<Item = (Point, f64, [f64; 3])> {
        let frame = self.objects.get(&ROOT).map_or(0, |root| root.frame);
        self.lights.iter().zip(&self.scene.lights).filter(|(light, _)| light.is_on).filter_map(
            move |(light, declared)| {
                let value = |number: usize| {
                    light.overrides[number].unwrap_or_else(|| declared.keys.value(number, frame, declared.rest[number]))
                };
                let centre = self.locate(light.follows, Point::new(value(scene::Light::X), value(scene::Light::Y)))?;
                let strength = |channel| value(scene::Light::RED + channel) / 255.0 * value(scene::Light::BRIGHTNESS);
                Some((centre, value(scene::Light::RADIUS), [0, 1, 2].map(strength)))
            },
        )
    }
}

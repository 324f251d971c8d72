//! Emitters and lights.

use super::timeline::{Keys, Timeline};
use super::{Object, read_name};
use crate::geometry::{Color, FARTHEST};
use crate::project::reader::{Item, Table};
use kurbo::Point;
use std::sync::Arc;

/// The most particles that one emitter has at a time.
pub const MOST_PARTICLES: u32 = 20_000;
const LARGEST_PARTICLE: f64 = 256.0;

fn read_followed(table: &Table, objects: &[Arc<Object>]) -> Option<usize> {
    table.get("follow")?.one_of("object", objects.iter().map(|object| object.name.as_str()))
}

pub struct Emitter {
    pub name: String,
    /// In the coordinates of the object that it follows, if any.
    pub position: Point,
    pub follows: Option<usize>,
    pub area: [f64; 2],
    pub rate: f64,
    pub burst: u32,
    /// Each particle gets a number between the two.
    pub life: [f64; 2],
    pub speed: [f64; 2],
    pub direction: f64,
    pub spread: f64,
    pub gravity: Point,
    pub drag: f64,
    /// At birth and at death.
    pub size: [f64; 2],
    /// Evenly through a particle's life. There is at least one.
    pub colors: Vec<Color>,
    pub is_soft: bool,
    pub is_additive: bool,
    pub is_lit: bool,
    pub is_running: bool,
    pub layer: f64,
}

impl Emitter {
    pub fn read(table: &Table, earlier: &[Emitter], objects: &[Arc<Object>]) -> Emitter {
        let span =
            |key, most: f64, usual: f64| table.get(key).and_then(|item| item.span(0.0..=most)).unwrap_or([usual; 2]);
        let mut colors: Vec<Color> = table.list("colors").into_iter().filter_map(Item::color).collect();
        let color = table.color("color").unwrap_or(Color::WHITE);
        colors.extend(colors.is_empty().then_some(color));
        Emitter {
            name: read_name(table, "emitter", earlier.iter().map(|emitter| &emitter.name)),
            position: Point::new(table.number("x", 0.0), table.number("y", 0.0)),
            follows: read_followed(table, objects),
            area: span("area", FARTHEST, 0.0),
            rate: table.within("rate", 0.0..=FARTHEST, 30.0),
            burst: table.get("burst").and_then(|burst| burst.whole(0..=MOST_PARTICLES)).unwrap_or(0),
            life: span("life", FARTHEST, 1.0),
            speed: span("speed", FARTHEST, 100.0),
            direction: table.number("direction", -90.0),
            spread: table.within("spread", 0.0..=360.0, 360.0),
            gravity: table.point("gravity"),
            drag: table.within("drag", 0.0..=1000.0, 0.0),
            size: span("size", LARGEST_PARTICLE, 6.0),
            colors,
            is_soft: table.flag("soft", false),
            is_additive: table.choice("blend", &[("normal", false), ("add", true)]),
            is_lit: table.flag("lit", true),
            is_running: table.flag("running", false),
            layer: table.number("layer", 0.0),
        }
    }
}

pub struct Light {
    pub name: String,
    /// Indexed by the constants below.
    pub rest: [f64; 7],
    pub keys: Keys<7>,
    pub follows: Option<usize>,
    pub is_on: bool,
}

impl Light {
    pub const X: usize = 0;
    pub const Y: usize = 1;
    pub const RADIUS: usize = 2;
    pub const BRIGHTNESS: usize = 3;
    /// Green and blue follow it.
    pub const RED: usize = 4;
    pub const BRIGHTEST: f64 = 8.0;
    pub const LARGEST: f64 = 100_000.0;

    pub fn read(table: &Table, earlier: &[Light], objects: &[Arc<Object>], timeline: &Timeline) -> Light {
        const USUAL: [f64; 7] = [0.0, 0.0, 200.0, 1.0, 255.0, 255.0, 255.0];
        let given = Light::read_numbers(table);
        Light {
            name: read_name(table, "light", earlier.iter().map(|light| &light.name)),
            rest: std::array::from_fn(|number| given[number].unwrap_or(USUAL[number])),
            keys: Keys::read(table, timeline, Light::read_numbers),
            follows: read_followed(table, objects),
            is_on: table.flag("on", true),
        }
    }

    fn read_numbers(table: &Table) -> [Option<f64>; 7] {
        let [x, y] = ["x", "y"].map(|key| table.get(key)?.number());
        let [radius, brightness] = [("radius", Light::LARGEST), ("brightness", Light::BRIGHTEST)]
            .map(|(key, most)| table.get(key)?.within(0.0..=most));
        let color = table.color("color");
        let [red, green, blue] = [0, 1, 2].map(|channel| color.map(|color| color.0[channel].into()));
        [x, y, radius, brightness, red, green, blue]
    }
}

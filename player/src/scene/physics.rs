//! Bodies, and the links between them.

use super::{Object, read_name};
use crate::geometry::{Color, FARTHEST, Outline};
use crate::project::reader::{Item, Table};
use kurbo::{Point, Rect};
use std::sync::Arc;

pub struct Physics {
    pub gravity: Point,
    /// Whether it runs without waiting for `q0physics.start!`.
    pub is_running: bool,
}

impl Physics {
    pub const USUAL: Physics = Physics { gravity: Point::new(0.0, 980.0), is_running: false };

    pub fn read(item: Item) -> Option<Physics> {
        let table = item.table("[physics]")?;
        let gravity = table.get("gravity").and_then(Item::point).unwrap_or(Physics::USUAL.gravity);
        Some(Physics { gravity, is_running: table.flag("running", false) })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Dynamic,
    Fixed,
    /// Follows its object, and pushes what is in the way.
    Kinematic,
}

pub struct Body {
    pub motion: Motion,
    pub outline: Outline,
    pub density: f64,
    pub friction: f64,
    pub bounce: f64,
    pub damping: f64,
    pub spin_damping: f64,
    pub gravity_scale: f64,
    pub velocity: Point,
    pub rotates: bool,
    pub is_sensor: bool,
}

impl Body {
    /// `drawn` is the outline of the object's look.
    pub fn read(item: Item, drawn: Option<&Outline>) -> Option<Body> {
        const MOTIONS: &[(&str, Motion)] =
            &[("dynamic", Motion::Dynamic), ("fixed", Motion::Fixed), ("kinematic", Motion::Kinematic)];
        let table = item.table("a body")?;
        let centred = |width: f64, height: f64| Rect::from_center_size(Point::ZERO, (width, height));
        let size = table.get("size").and_then(|size| size.span(0.0..=FARTHEST));
        let radius = table.get("radius").and_then(|radius| radius.within(0.0..=FARTHEST));
        let outline = (size.map(|[width, height]| Outline::Box(centred(width, height))))
            .or(radius.map(|radius| Outline::Ellipse(centred(radius * 2.0, radius * 2.0))))
            .or(drawn.cloned())
            .or_else(|| table.report("a body needs a 'size' or a 'radius', since its object has no shape"));
        Some(Body {
            motion: table.choice("kind", MOTIONS),
            density: table.within("density", 0.001..=1000.0, 1.0),
            friction: table.within("friction", 0.0..=100.0, 0.5),
            bounce: table.within("bounce", 0.0..=2.0, 0.0),
            damping: table.within("damping", 0.0..=1000.0, 0.0),
            spin_damping: table.within("spin_damping", 0.0..=1000.0, 0.0),
            gravity_scale: table.within("gravity_scale", -100.0..=100.0, 1.0),
            velocity: table.point("velocity"),
            rotates: table.flag("rotates", true),
            is_sensor: table.flag("sensor", false),
            outline: outline.unwrap_or(Outline::Box(Rect::ZERO)),
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum LinkKind {
    Rope,
    Chain,
    Spring,
    Hinge,
    Weld,
}

/// A point in an object's own coordinates. The object is the stage, or has a body.
#[derive(Clone, Copy)]
pub struct End {
    pub object: usize,
    pub at: Point,
}

pub struct Link {
    pub name: String,
    pub kind: LinkKind,
    /// A hinge or a weld joins the two where the first end is.
    pub ends: [End; 2],
    /// Without one, it is as long as the ends are apart at the start.
    pub length: Option<f64>,
    pub stiffness: f64,
    pub damping: f64,
    pub color: Color,
    pub width: f64,
    pub layer: f64,
}

impl Link {
    pub fn read(table: &Table, earlier: &[Link], objects: &[Arc<Object>]) -> Link {
        const KINDS: &[(&str, LinkKind)] = &[
            ("rope", LinkKind::Rope),
            ("chain", LinkKind::Chain),
            ("spring", LinkKind::Spring),
            ("hinge", LinkKind::Hinge),
            ("weld", LinkKind::Weld),
        ];
        let body = |item: Item| {
            let index = item.one_of("object", objects.iter().map(|object| object.name.as_str()))?;
            let lacking = || item.report(format_args!("the object '{}' has no 'body'", objects[index].name));
            objects[index].body.as_ref().map(|_| index).or_else(lacking)
        };
        let kind = table.choice("kind", KINDS);
        let from = table.need("from").and_then(body);
        let to = if matches!(kind, LinkKind::Hinge | LinkKind::Weld) { table.get("to") } else { table.need("to") };
        let second = match to {
            Some(to) if to.is_text() => End { object: body(to).unwrap_or(0), at: table.point("to_point") },
            _ => End { object: 0, at: to.and_then(Item::point).unwrap_or_default() },
        };
        if from == Some(second.object) {
            table.report::<()>("a link cannot join a body to itself");
        }
        Link {
            name: read_name(table, "link", earlier.iter().map(|link| &link.name)),
            kind,
            ends: [End { object: from.unwrap_or(0), at: table.point("from_point") }, second],
            length: table.get("length").and_then(|length| length.within(0.0..=FARTHEST)),
            stiffness: table.within("stiffness", 0.0..=100_000.0, 40.0),
            damping: table.within("damping", 0.0..=1000.0, 1.0),
            color: table.color("color").unwrap_or(Color([200, 170, 120, 255])),
            width: table.within("width", 0.0..=100.0, 3.0),
            layer: table.number("layer", 0.0),
        }
    }
}

//! The standard commands and values. But for `q0shell.print!`, only a host with a stage can provide them.
//!
//! They are declared here so that a script is checked alike for any host. A host that has one
//! declares it through the public API, which takes this row's place. Using the row is an error.

use super::libraries::not_available;
use super::row::row;
use super::{Arguments, Builtin, Effect, Gives, Owner};
use crate::tag::Tag;
use crate::world::{Outcome, World, fail};

fn refuse(_: &mut World, arguments: &Arguments) -> Outcome {
    fail!("{}", not_available(&arguments.row.full_name()).unwrap_or_default())
}

const fn declared(name: &'static str, parameters: &'static str) -> Builtin {
    row(Owner::Command, name, parameters, "", refuse)
}

const fn value(library: &'static str, name: &'static str) -> Builtin {
    row(Owner::Library(library), name, "", "", refuse).gives(Gives::Anything).effect(Effect::Outside).property()
}

const fn event(name: &'static str) -> Builtin {
    let own_name =
        |world: &mut World, arguments: &Arguments| Ok(world.heap.new_text(&arguments.row.full_name())?.into());
    row(Owner::Library("mouse"), name, "", "", own_name).gives_a(Tag::Text).property()
}

pub(super) const ROWS: &[Builtin] = &[
    row(Owner::Command, "q0shell.print", "values...", "The same as `log.info`.", super::global::print)
        .effect(Effect::Outside),
    event("down"),
    event("up"),
    event("move"),
    event("click"),
    event("double"),
    event("wheel"),
    event("over"),
    event("out"),
    value("mouse", "x"),
    value("mouse", "y"),
    value("mouse", "inside"),
    value("mouse", "wheel_x"),
    value("mouse", "wheel_y"),
    value("input", "left"),
    value("input", "right"),
    value("input", "jump"),
    value("input", "jump_pressed"),
    value("stage", "width"),
    value("stage", "height"),
    declared("gorun", "target"),
    declared("gostop", "target"),
    declared("q0scene.switch", "alias"),
    declared("q0rig.position", "control, x, y"),
    declared("q0rig.value", "control, value"),
    declared("q0rig.reset", "control"),
    declared("q0rig.pose", "pose, weight"),
    declared("q0rig.pose_reset", "pose"),
    declared("q0physics.start", ""),
    declared("q0physics.pause", ""),
    declared("q0physics.reset", ""),
    declared("q0physics.push", "body, x, y"),
    declared("q0physics.velocity", "body, x, y"),
    declared("q0physics.spin", "body, degrees"),
    declared("q0physics.teleport", "body, x, y"),
    declared("q0physics.gravity", "x, y"),
    declared("q0physics.cut", "link"),
    declared("q0particles.start", "emitter"),
    declared("q0particles.stop", "emitter"),
    declared("q0particles.clear", "emitter"),
    declared("q0particles.burst", "emitter, count"),
    declared("q0particles.move", "emitter, x, y"),
    declared("q0light.on", "light"),
    declared("q0light.off", "light"),
    declared("q0light.move", "light, x, y"),
    declared("q0light.color", "light, red, green, blue"),
    declared("q0light.brightness", "light, value"),
    declared("q0light.size", "light, radius"),
    declared("q0light.darkness", "value"),
    declared("q0window.decorations", "shown"),
    declared("q0window.titlebar", "shown"),
    declared("q0window.icon", "bitmap"),
];

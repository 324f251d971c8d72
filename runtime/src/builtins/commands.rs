//! The libraries that `import` knows, and their commands.
//!
//! Every command is declared, so that a script is checked alike for any host. Running one that this
//! host does not provide is an error.

use super::row::row;
use super::{Builtin, Effect, Owner};
use crate::world::fail;

/// The names that `import` takes.
pub const LIBRARIES: &[&str] = &[
    "q0.core",
    "q0.math",
    "q0.timeline",
    "q0.object",
    "q0.mouse",
    "q0.input",
    "q0.scene",
    "q0.time",
    "q0.rig",
    "q0.physics",
    "q0.particles",
    "q0.light",
    "q0.window",
    "q0shell",
];

const fn declared(name: &'static str, parameters: &'static str) -> Builtin {
    row(Owner::Command, name, parameters, "", |_, arguments| {
        fail!("the command {} is not available in this host", arguments.row.full_name())
    })
}

pub(super) const ROWS: &[Builtin] = &[
    row(Owner::Command, "q0shell.print", "values...", "The same as `log.info`.", super::global::print)
        .effect(Effect::Outside),
    declared("q0shell.read", "path"),
    declared("q0shell.write", "path, text"),
    declared("q0shell.append", "path, text"),
    declared("q0shell.mkdir", "path"),
    declared("q0shell.list", "path?"),
    declared("q0shell.move", "from, to"),
    declared("q0shell.delete", "path"),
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

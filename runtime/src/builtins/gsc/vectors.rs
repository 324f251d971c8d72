//! The built-in functions on vectors and angles. Angles are (pitch, yaw, roll) in degrees; x is
//! forward, y left and z up, and a positive pitch looks down.

use super::errors::gsc_row;
use super::library::int;
use crate::builtins::Builtin;
use crate::heap::Value;
use crate::tag::Tag;
use crate::world::{Outcome, fail};
use std::array::from_fn;

type Vector = [f32; 3];

macro_rules! on_vectors {
    ($name:literal, $parameters:literal, $tag:ident, $doc:literal, |$($v:ident: $index:literal),*| $result:expr) => {
        gsc_row!($name, $parameters, $doc, |world, arguments| {
            $(let $v = arguments.vector(world, $index)?;)*
            Ok(Value::from($result))
        })
        .likely(Tag::$tag)
    };
}

pub(super) const ROWS: &[Builtin] = &[
    on_vectors!("length", "v", Float, "The length.", |v: 0| dot(v, v).sqrt()),
    on_vectors!("lengthsquared", "v", Float, "The length, squared.", |v: 0| dot(v, v)),
    on_vectors!("distance", "a, b", Float, "How far apart they are.", |a: 0, b: 1| apart(a, b).sqrt()),
    on_vectors!("distancesquared", "a, b", Float, "The distance, squared.", |a: 0, b: 1| apart(a, b)),
    on_vectors!("vectordot", "a, b", Float, "The dot product.", |a: 0, b: 1| dot(a, b)),
    on_vectors!("closer", "p, a, b", Int, "Whether `a` is nearer to `p` than `b` is.", |p: 0, a: 1, b: 2| {
        int(apart(p, a) < apart(p, b))
    }),
    on_vectors!("vectornormalize", "v", Vec3, "With length 1. Zero stays zero.", |v: 0| match dot(v, v).sqrt() {
        0.0 => v,
        length => v.map(|part| part / length),
    }),
    on_vectors!("vectortoangles", "v", Vec3, "The angles that look along it, from 0 up to 360.", |v: 0| angles_of(v)),
    on_vectors!("anglestoforward", "angles", Vec3, "The way that they look.", |angles: 0| axes(angles)[0]),
    on_vectors!("anglestoright", "angles", Vec3, "The way to their right.", |angles: 0| axes(angles)[1]),
    on_vectors!("anglestoup", "angles", Vec3, "The way above them.", |angles: 0| axes(angles)[2]),
];

pub(super) const COD4_ROWS: &[Builtin] = &[
    on_vectors!("distance2d", "a, b", Float, "The distance, without z.", |a: 0, b: 1| {
        apart([a[0], a[1], 0.0], [b[0], b[1], 0.0]).sqrt()
    }),
    gsc_row!("vectorlerp", "a, b, t", "`a + (b - a) * t`.", |world, arguments| {
        Ok(between(arguments.vector(world, 0)?, arguments.vector(world, 1)?, arguments.float(world, 2)?).into())
    })
    .likely(Tag::Vec3),
    on_vectors!("combineangles", "a, b", Vec3, "The rotation `b`, made in the frame of `a`.", |a: 0, b: 1| combined(a, b)),
    on_vectors!("pointonsegmentnearesttopoint", "a, b, p", Vec3, "The point from `a` to `b` that is nearest to `p`.", |a: 0, b: 1, p: 2| {
        match share_along(a, b, p)? {
            ..0.0 => a,
            share @ ..=1.0 => between(a, b, share),
            _ => b,
        }
    }),
    on_vectors!("vectorfromlinetopoint", "a, b, p", Vec3, "The perpendicular to `p` from the line through `a` and `b`.", |a: 0, b: 1, p: 2| {
        minus(p, between(a, b, share_along(a, b, p)?))
    }),
];

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn minus(a: Vector, b: Vector) -> Vector {
    from_fn(|part| a[part] - b[part])
}

/// The distance, squared.
fn apart(a: Vector, b: Vector) -> f32 {
    dot(minus(a, b), minus(a, b))
}

fn between(a: Vector, b: Vector, share: f32) -> Vector {
    from_fn(|part| a[part] + (b[part] - a[part]) * share)
}

/// How far from `a` to `b` the point that is nearest to `p` lies.
fn share_along(a: Vector, b: Vector, p: Vector) -> Outcome<f32> {
    match apart(a, b) {
        0.0 => fail!("the two points on the line must be different from each other"),
        squared => Ok(dot(minus(p, a), minus(b, a)) / squared),
    }
}

fn angle(y: f64, x: f64) -> f64 {
    libm::atan2(y, x).to_degrees()
}

fn angles_of(vector: Vector) -> Vector {
    let [x, y, z] = vector.map(f64::from);
    if x == 0.0 && y == 0.0 {
        return [if z > 0.0 { 270.0 } else { 90.0 }, 0.0, 0.0];
    }
    // Adding zero turns a negative zero into the other one.
    [-angle(z, libm::hypot(x, y)), angle(y, x), 0.0].map(|angle| (angle + if angle < 0.0 { 360.0 } else { 0.0 }) as f32)
}

/// Forward, right and up.
fn axes(angles: Vector) -> [Vector; 3] {
    let radians = angles.map(|angle| f64::from(angle).to_radians());
    let ([sp, sy, sr], [cp, cy, cr]) = (radians.map(libm::sin), radians.map(libm::cos));
    let forward = [cp * cy, cp * sy, -sp];
    let right = [cr * sy - sr * sp * cy, -cr * cy - sr * sp * sy, -sr * cp];
    let up = [cr * sp * cy + sr * sy, cr * sp * sy - sr * cy, cr * cp];
    [forward, right, up].map(|axis| axis.map(|part| part as f32 + 0.0))
}

fn combined(outer: Vector, inner: Vector) -> Vector {
    let [forward, right, up] = axes(outer);
    let turned = |v: Vector| from_fn(|part| forward[part] * v[0] - right[part] * v[1] + up[part] * v[2]);
    let [forward, right, _]: [Vector; 3] = axes(inner).map(turned);
    let [pitch, yaw, _] = angles_of(forward);
    let [_, level_right, level_up] = axes([pitch, yaw, 0.0]);
    [pitch, yaw, angle((-dot(right, level_up)).into(), dot(right, level_right).into()) as f32 + 0.0]
}

//! Making vectors, and their methods. Each step is one 32-bit operation, in the order written here.

use super::row::row;
use super::{Arguments, Builtin, Gives, Intrinsic, Owner};
use crate::heap::{Value, View};
use crate::tag::{Tag, Tags};
use crate::world::{Outcome, World};

const VECTOR: Owner = Owner::Method(Tags::VECTOR);

pub(super) const ROWS: &[Builtin] = &[
    row(Owner::Global, "Vec2", "x, y", "A vector of two 32-bit floats.", |world, arguments| {
        Ok([part(world, arguments, 0)?, part(world, arguments, 1)?].into())
    })
    .gives_a(Tag::Vec2)
    .inline(Intrinsic::NewVector(Tag::Vec2)),
    row(Owner::Global, "Vec3", "x, y, z", "A vector of three 32-bit floats.", |world, arguments| {
        Ok([part(world, arguments, 0)?, part(world, arguments, 1)?, part(world, arguments, 2)?].into())
    })
    .gives_a(Tag::Vec3)
    .inline(Intrinsic::NewVector(Tag::Vec3)),
    row(VECTOR, "length", "", "How long it is.", |world, arguments| {
        Ok(Vector::at(world, arguments, 0)?.length().into())
    })
    .gives_a(Tag::Float)
    .inline(Intrinsic::Length),
    row(VECTOR, "length_squared", "", "Its length times itself, without taking a root.", |world, arguments| {
        let vector = Vector::at(world, arguments, 0)?;
        Ok(vector.dot(vector).into())
    })
    .gives_a(Tag::Float)
    .inline(Intrinsic::LengthSquared),
    row(VECTOR, "distance", "other", "How far it is from `other`.", |world, arguments| {
        let (a, b) = (Vector::at(world, arguments, 0)?, Vector::at(world, arguments, 1)?);
        Ok(a.zip(b, |a, b| a - b).length().into())
    })
    .gives_a(Tag::Float)
    .inline(Intrinsic::Distance),
    row(VECTOR, "dot", "other", "The dot product, summed in the order x, y, z.", |world, arguments| {
        Ok(Vector::at(world, arguments, 0)?.dot(Vector::at(world, arguments, 1)?).into())
    })
    .gives_a(Tag::Float)
    .inline(Intrinsic::Dot),
    row(
        Owner::Method(Tags::of(&[Tag::Vec3])),
        "cross",
        "other",
        "The cross product of two `Vec3`.",
        |world, arguments| {
            let (a, b) = (Vector::at(world, arguments, 0)?.parts, Vector::at(world, arguments, 1)?.parts);
            Ok([(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).into())
        },
    )
    .gives_a(Tag::Vec3)
    .inline(Intrinsic::Cross),
    row(VECTOR, "normalized", "", "Each part divided by the length. Zero stays zero.", |world, arguments| {
        let vector = Vector::at(world, arguments, 0)?;
        let length = vector.length();
        Ok(if length == 0.0 { vector } else { vector.zip(vector, |part, _| part / length) }.into())
    })
    .gives(Gives::First)
    .inline(Intrinsic::Normalized),
    row(VECTOR, "lerp", "other, t", "The point a share `t` of the way to `other`.", |world, arguments| {
        let (a, b, t) =
            (Vector::at(world, arguments, 0)?, Vector::at(world, arguments, 1)?, part(world, arguments, 2)?);
        Ok(a.zip(b, |a, b| a + (b - a) * t).into())
    })
    .gives(Gives::First)
    .inline(Intrinsic::VectorLerp),
];

fn part(world: &World, arguments: &Arguments, index: usize) -> Outcome<f32> {
    arguments.read(world, index, "a number", Value::as_part)
}

#[derive(Clone, Copy)]
pub(super) struct Vector {
    pub parts: [f32; 3],
    pub count: usize,
}

impl Vector {
    pub fn of(value: Value) -> Option<Vector> {
        match value.view() {
            View::Vec2([x, y]) => Some(Vector { parts: [x, y, 0.0], count: 2 }),
            View::Vec3(parts) => Some(Vector { parts, count: 3 }),
            _ => None,
        }
    }

    /// An argument of the same kind as the receiver.
    fn at(world: &World, arguments: &Arguments, index: usize) -> Outcome<Vector> {
        let kind = arguments.at(0).tag();
        let wanted = if kind == Tag::Vec2 { "a Vec2" } else { "a Vec3" };
        arguments.read(world, index, wanted, |value| Vector::of(value).filter(|_| value.tag() == kind))
    }

    pub fn zip(self, other: Vector, combine: impl Fn(f32, f32) -> f32) -> Vector {
        Vector { parts: std::array::from_fn(|part| combine(self.parts[part], other.parts[part])), ..self }
    }

    fn dot(self, other: Vector) -> f32 {
        let [x, y, z] = self.zip(other, |a, b| a * b).parts;
        if self.count == 2 { x + y } else { x + y + z }
    }

    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }
}

impl From<Vector> for Value {
    fn from(Vector { parts: [x, y, z], count }: Vector) -> Value {
        if count == 2 { [x, y].into() } else { [x, y, z].into() }
    }
}

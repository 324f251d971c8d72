//! Vectors, in SIMD registers. Each step is the 32-bit operation that the runtime's version does.

use super::values::{LANES, Val};
use super::{Flow, Pass};
use crate::ir::{Arithmetic, Tag, Tags};
use crate::ssa::{Binary, FloatCC, Type, Unary, V};
use cog_runtime::builtins::Intrinsic;

fn lanes_of(tag: Tag) -> &'static [u8] {
    &LANES[..if tag == Tag::Vec2 { 2 } else { 3 }]
}

impl Pass<'_> {
    pub(super) fn give_f32(&mut self, part: V) -> Flow {
        let float = self.widened(part);
        self.give(float)
    }

    fn widened(&mut self, part: V) -> Val {
        let float = self.builder.convert(Type::F64, part);
        self.tagged(Tag::Float, float)
    }

    /// A vector, or a number in every lane.
    fn in_lanes(&mut self, val: Val) -> V {
        if val.tags.within(Tags::VECTOR) {
            return self.as_vector(val);
        }
        let part = self.as_number(val, Type::F32);
        self.builder.unary(Unary::Splat, Type::Vector, part)
    }

    /// One operand is a vector, and the operator takes the two.
    pub(super) fn on_vectors(&mut self, op: Arithmetic, a: Val, b: Val) -> Flow {
        let tag = if (a.tags | b.tags).has(Tag::Vec2) { Tag::Vec2 } else { Tag::Vec3 };
        let (a, b) = (self.in_lanes(a), self.in_lanes(b));
        let result = self.builder.binary(op.into(), a, b);
        self.give_a(tag, result)
    }

    fn vector_of(&mut self, tag: Tag, parts: &[V]) -> Val {
        let zero = self.builder.constant(Type::Vector, 0);
        let vector =
            LANES.iter().zip(parts).fold(zero, |vector, (lane, part)| self.builder.with_lane(vector, *lane, *part));
        self.tagged(tag, vector)
    }

    pub(super) fn part(&mut self, vector: V, lane: u8) -> V {
        self.builder.unary(Unary::Lane(lane), Type::F32, vector)
    }

    fn dot(&mut self, tag: Tag, a: V, b: V) -> V {
        let products = self.builder.binary(Binary::Multiply, a, b);
        lanes_of(tag)[1..].iter().fold(self.part(products, LANES[0]), |sum, lane| {
            let product = self.part(products, *lane);
            self.builder.binary(Binary::Add, sum, product)
        })
    }

    fn length(&mut self, tag: Tag, vector: V) -> V {
        let squared = self.dot(tag, vector, vector);
        self.builder.unary(Unary::Sqrt, Type::F32, squared)
    }

    pub(super) fn inline_vector(&mut self, intrinsic: Intrinsic, arguments: &[Val]) -> Flow<Option<Val>> {
        if let Intrinsic::NewVector(tag) = intrinsic {
            let numbers = self.require_numbers(arguments)?;
            let parts: Vec<V> = numbers.into_iter().map(|number| self.as_number(number, Type::F32)).collect();
            return Ok(Some(self.vector_of(tag, &parts)));
        }
        let receiver = arguments.first().map(|first| self.refined(*first));
        let Some((receiver, tag)) = receiver.and_then(|first| Some((first, (first.expected() & Tags::VECTOR).only()?)))
        else {
            return Ok(None);
        };
        let vector = |this: &mut Self, val: Val| this.require(val, tag).map(|val| this.as_vector(val));
        let result = match (intrinsic, &arguments[1..]) {
            (Intrinsic::Length, []) => vector(self, receiver).map(|own| self.length(tag, own))?,
            (Intrinsic::LengthSquared, []) => vector(self, receiver).map(|own| self.dot(tag, own, own))?,
            (Intrinsic::Dot, [other]) => {
                let (own, other) = (vector(self, receiver)?, vector(self, *other)?);
                self.dot(tag, own, other)
            }
            (Intrinsic::Distance, [other]) => {
                let (own, other) = (vector(self, receiver)?, vector(self, *other)?);
                let between = self.builder.binary(Binary::Subtract, own, other);
                self.length(tag, between)
            }
            (Intrinsic::Cross, [other]) => {
                let (own, other) = (vector(self, receiver)?, vector(self, *other)?);
                let parts = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| {
                    let [first, second] = [(i, j), (j, i)].map(|(i, j)| {
                        let (a, b) = (self.part(own, LANES[i]), self.part(other, LANES[j]));
                        self.builder.binary(Binary::Multiply, a, b)
                    });
                    self.builder.binary(Binary::Subtract, first, second)
                });
                return Ok(Some(self.vector_of(tag, &parts)));
            }
            (Intrinsic::Normalized, []) => {
                let own = vector(self, receiver)?;
                let (length, zero) = (self.length(tag, own), self.builder.constant(Type::F32, 0));
                let is_zero = self.builder.compare_floats(FloatCC::Equal, length, zero);
                let lengths = self.builder.unary(Unary::Splat, Type::Vector, length);
                let scaled = self.builder.binary(Binary::Divide, own, lengths);
                self.builder.select(is_zero, own, scaled)
            }
            (Intrinsic::VectorLerp, [other, t]) => {
                let (own, other, t) = (vector(self, receiver)?, vector(self, *other)?, self.require_numbers(&[*t])?[0]);
                let t = self.in_lanes(t);
                self.lerp(own, other, t)
            }
            (Intrinsic::WithPart, [part, number]) => {
                let Some(lane) = self.builder.as_int(part.payload).and_then(|part| lanes_of(tag).get(part as usize))
                else {
                    return Ok(None);
                };
                let (own, number) = (vector(self, receiver)?, self.require_numbers(&[*number])?[0]);
                let part = self.as_number(number, Type::F32);
                self.builder.with_lane(own, *lane, part)
            }
            _ => return Ok(None),
        };
        Ok(Some(if self.builder.ty(result) == Type::Vector { self.tagged(tag, result) } else { self.widened(result) }))
    }
}

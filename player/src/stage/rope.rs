//! How a rope or a chain hangs. This is only its look: one joint bears the load, since a row of light
//! bodies would stretch under a heavy one.

use crate::geometry::length;
use kurbo::{Point, Vec2};

const PIECE: f64 = 12.0;
const MOST_PIECES: usize = 64;
const PASSES: usize = 24;
/// The part of its speed that a point keeps through a step.
const KEPT_SPEED: f64 = 0.985;

pub struct Rope {
    /// One while it is whole, and two when it is cut. Each point has its position of a step ago.
    strands: Vec<Vec<(Point, Point)>>,
    piece: f64,
}

impl Rope {
    pub fn new([from, to]: [Point; 2], length: f64) -> Rope {
        let pieces = ((length / PIECE) as usize).clamp(2, MOST_PIECES) & !1;
        let points = (0..=pieces).map(|index| from.lerp(to, index as f64 / pieces as f64));
        Rope { strands: vec![points.map(|point| (point, point)).collect()], piece: length / pieces as f64 }
    }

    pub fn cut(&mut self) {
        if let [whole] = &self.strands[..] {
            let middle = whole.len() / 2;
            self.strands = vec![whole[..=middle].to_vec(), whole[middle..].to_vec()];
        }
    }

    pub fn strands(&self) -> impl Iterator<Item = Vec<Point>> {
        self.strands.iter().map(|strand| strand.iter().map(|(now, _)| *now).collect())
    }

    /// `fall` is what gravity adds to a step. An end whose body has gone hangs free.
    pub fn step(&mut self, [from, to]: [Option<Point>; 2], fall: Vec2) {
        for (now, before) in self.strands.iter_mut().flatten() {
            (*now, *before) = (*now + (*now - *before) * KEPT_SPEED + fall, *now);
        }
        let last_strand = self.strands.len() - 1;
        for (index, strand) in self.strands.iter_mut().enumerate() {
            let pins = [(0, from.filter(|_| index == 0)), (strand.len() - 1, to.filter(|_| index == last_strand))];
            for _ in 0..PASSES {
                for next in 1..strand.len() {
                    let gap = strand[next].0 - strand[next - 1].0;
                    let pull = gap * ((1.0 - self.piece / length(gap)).max(0.0) / 2.0);
                    strand[next - 1].0 += pull;
                    strand[next].0 -= pull;
                }
                for (end, pin) in pins {
                    strand[end].0 = pin.unwrap_or(strand[end].0);
                }
            }
        }
    }
}

//! Draws looks. Filling a path is slow and copying pixels is quick, so each look is filled into a sprite,
//! which serves for as long as the look only moves. A sprite's key and framing are all that its pixels depend on.

use super::pixels::{self, FULL, Pixel};
use crate::geometry::{FARTHEST, Outline, direction, length};
use crate::scene::{Fill, Look};
use kurbo::{Affine, Point, Rect, Vec2};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use tiny_skia::{
    FillRule, FilterQuality, GradientStop, LineCap, LineJoin, LinearGradient, Paint, Pattern, Pixmap, RadialGradient,
    Shader, SpreadMode, Stroke, Transform,
};

/// A shape of up to this many pixels moves in quarters of a pixel. Larger ones, text and bitmaps move in whole pixels.
const SMALL: f64 = 160.0 * 160.0;
/// A look that is more than this many times the frame's area is cut to the frame, and filled anew whenever it moves.
const LARGEST: f64 = 4.0;
/// The most pixels that a look's sprites have together, unless it has only one.
const MOST_KEPT: f64 = 16.0 * 128.0 * 128.0;

struct Run {
    row: i32,
    columns: Range<i32>,
    is_opaque: bool,
}

struct Sprite {
    /// Keeps its address, which is in the key, from being used again.
    _look: Arc<Look>,
    framing: Framing,
    pixmap: Pixmap,
    /// The stretches that are not clear.
    runs: Vec<Run>,
}

/// The look's address, and how it is turned and scaled.
type Key = (usize, [u64; 6]);
/// Where the look's origin is in the sprite, and the sprite's size.
type Framing = (Vec2, [u32; 2]);

/// A look that moves has a sprite for each part of a pixel that it has been on.
#[derive(Default)]
pub struct Sprites {
    of_this_frame: HashMap<Key, Vec<Sprite>>,
    of_last_frame: HashMap<Key, Vec<Sprite>>,
}

/// The transform without its translation, and without a turn that would not show, as that of a glow.
fn turn_of(look: &Look, transform: Affine) -> Affine {
    /// A scale that is worked out from a turn wavers in its last digits.
    const STEPS: f64 = 65536.0;
    let [a, b, c, d, ..] = transform.as_coeffs();
    let is_disc = matches!(look.outline, Outline::Ellipse(rect) if rect.center() == Point::ZERO && rect.x1 == rect.y1);
    let is_even = !matches!(look.fill, Some(Fill::Gradient(_, Some(_))));
    let stays_round = (a - d).abs() + (b + c).abs() < 1e-9 || (a + d).abs() + (b - c).abs() < 1e-9;
    match is_disc && is_even && stays_round {
        true => Affine::scale((length(Vec2::new(a, b)) * STEPS).round() / STEPS),
        false => transform.with_translation(Vec2::ZERO),
    }
}

pub fn to_transform(affine: Affine) -> Transform {
    let [a, b, c, d, e, f] = affine.as_coeffs().map(|number| number as f32);
    Transform::from_row(a, b, c, d, e, f)
}

pub fn round_stroke(width: f32) -> Stroke {
    Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() }
}

impl Sprites {
    pub fn end_frame(&mut self) {
        self.of_last_frame = std::mem::take(&mut self.of_this_frame);
    }

    /// Only `shown_part` of its width is drawn, from the left.
    pub fn draw(&mut self, frame: &mut Pixmap, look: &Arc<Look>, transform: Affine, alpha: f64, shown_part: f64) {
        let Some(path) = look.path.as_ref().filter(|_| alpha > 0.0) else { return };
        let (turned, screen) =
            (turn_of(look, transform), Rect::new(0.0, 0.0, frame.width().into(), frame.height().into()));
        let (bounds, edge) = (look.outline.bounds(turned), path.bounds());
        let margin =
            look.stroke.map_or(0.0, |(_, width)| width) + look.text.as_ref().map_or(0.0, |text| text.boldness());
        let inked = Rect::new(edge.left().into(), edge.top().into(), edge.right().into(), edge.bottom().into());
        let inked = turned.transform_rect_bbox(inked.inflate(margin.into(), margin.into()));

        // The corner of the bounds is what is snapped, so that a box's edges are sharp.
        let is_sharp = look.text.is_some() || matches!(look.fill, Some(Fill::Bitmap(_))) || bounds.area() > SMALL;
        let steps = if is_sharp { 1.0 } else { 4.0 };
        let corner = ((transform.translation() + bounds.origin().to_vec2()) * steps).round() / steps;
        let shift = corner - corner.floor() - bounds.origin().to_vec2();
        let mut area = (inked + shift).expand();
        if !(area + corner.floor()).overlaps(screen) || area.width().max(area.height()) > 4.0 * FARTHEST {
            return;
        }
        if area.area() > LARGEST * screen.area() {
            area = area.intersect(screen - corner.floor());
        }
        let (key, framing) = (
            (Arc::as_ptr(look).addr(), turned.as_coeffs().map(f64::to_bits)),
            (shift - area.origin().to_vec2(), [area.width() as u32, area.height() as u32]),
        );
        let known =
            self.of_this_frame.entry(key).or_insert_with(|| self.of_last_frame.remove(&key).unwrap_or_default());
        if !known.iter().any(|sprite| sprite.framing == framing) {
            known.truncate(((MOST_KEPT / area.area()) as usize).saturating_sub(1));
            known.extend(Sprite::new(look, turned, framing));
        }
        let Some(sprite) = known.iter().find(|sprite| sprite.framing == framing) else { return };
        let right =
            if shown_part < 1.0 { (corner.x + bounds.width() * shown_part.max(0.0)).round() } else { screen.x1 };
        sprite.copy(
            frame,
            area.origin() + corner.floor(),
            right as i32,
            (alpha * f64::from(FULL)) as u32,
            look.is_additive,
        );
    }
}

fn shader(fill: &Fill, bounds: Rect) -> Option<Shader<'_>> {
    // Gradients and bitmaps are laid out in a square of side 1.
    let square =
        Affine::translate(bounds.origin().to_vec2()) * Affine::scale_non_uniform(bounds.width(), bounds.height());
    let point = |offset: Vec2| tiny_skia::Point::from_xy(0.5 + offset.x as f32, 0.5 + offset.y as f32);
    match fill {
        Fill::Flat(color) => Some(Shader::SolidColor(color.to_skia())),
        Fill::Bitmap(bitmap) => {
            let shrunk = Affine::scale_non_uniform(1.0 / f64::from(bitmap.width()), 1.0 / f64::from(bitmap.height()));
            Some(Pattern::new(
                Pixmap::as_ref(bitmap),
                SpreadMode::Pad,
                FilterQuality::Bilinear,
                1.0,
                to_transform(square * shrunk),
            ))
        }
        Fill::Gradient(colors, angle) => {
            let stop = |(index, color): (usize, &crate::geometry::Color)| {
                GradientStop::new(index as f32 / (colors.len() - 1) as f32, color.to_skia())
            };
            let (stops, middle) = (colors.iter().enumerate().map(stop).collect(), point(Vec2::ZERO));
            match angle.map(|angle| direction(angle) / 2.0) {
                Some(way) => LinearGradient::new(point(-way), point(way), stops, SpreadMode::Pad, to_transform(square)),
                None => RadialGradient::new(middle, 0.0, middle, 0.5, stops, SpreadMode::Pad, to_transform(square)),
            }
        }
    }
}

impl Sprite {
    fn new(look: &Arc<Look>, turned: Affine, framing: Framing) -> Option<Sprite> {
        let (transform, [width, height]) = (turned.with_translation(framing.0), framing.1);
        let (mut pixmap, path, transform) = (Pixmap::new(width, height)?, look.path.as_ref()?, to_transform(transform));
        let paint = |shader| Paint { shader, ..Paint::default() };
        let stroke = |pixmap: &mut Pixmap, paint: &Paint, width| {
            pixmap.stroke_path(path, paint, &round_stroke(width), transform, None)
        };
        let outline = look
            .stroke
            .filter(|(_, width)| *width > 0.0)
            .map(|(color, width)| (paint(Shader::SolidColor(color.to_skia())), width));
        let boldness = look.text.as_ref().map(|text| text.boldness());
        // A line over thin letters would hide them, so that of text goes behind.
        if let (Some((paint, width)), Some(boldness)) = (&outline, boldness) {
            stroke(&mut pixmap, paint, width * 2.0 + boldness);
        }
        if let Some(paint) =
            look.fill.as_ref().and_then(|fill| shader(fill, look.outline.bounds(Affine::IDENTITY))).map(paint)
        {
            pixmap.fill_path(path, &paint, FillRule::Winding, transform, None);
            boldness
                .filter(|boldness| *boldness > 0.0)
                .into_iter()
                .for_each(|boldness| stroke(&mut pixmap, &paint, boldness));
        }
        if let (Some((paint, width)), None) = (&outline, boldness) {
            stroke(&mut pixmap, paint, *width);
        }

        let mut runs = Vec::new();
        for (pixels, row) in pixels::of(&mut pixmap).chunks(width as usize).zip(0..) {
            let mut start = 0;
            for run in pixels.chunk_by(|a, b| (a[3] == 0) == (b[3] == 0) && (a[3] == 255) == (b[3] == 255)) {
                let columns = start..start + run.len() as i32;
                start = columns.end;
                runs.extend((run[0][3] != 0).then_some(Run { row, columns, is_opaque: run[0][3] == 255 }));
            }
        }
        Some(Sprite { _look: Arc::clone(look), framing, pixmap, runs })
    }

    /// Nothing is drawn from the frame's column `right` on.
    fn copy(&self, frame: &mut Pixmap, at: Point, right: i32, strength: u32, is_additive: bool) {
        let (left, top, width, height) = (at.x as i32, at.y as i32, frame.width() as i32, frame.height() as i32);
        let (own, own_width): (&[Pixel], _) = (self.pixmap.data().as_chunks().0, self.pixmap.width() as usize);
        let frame = pixels::of(frame);
        for Run { row, columns, is_opaque } in self.runs.iter().filter(|run| (0..height).contains(&(top + run.row))) {
            let (from, to) = (columns.start.max(-left), columns.end.min(right.min(width) - left));
            if from >= to {
                continue;
            }
            let source = &own[*row as usize * own_width..][from as usize..to as usize];
            let target = &mut frame[((top + row) * width + left + from) as usize..][..source.len()];
            if is_additive {
                target.iter_mut().zip(source).for_each(|(behind, pixel)| pixels::add(behind, *pixel, strength));
            } else if *is_opaque && strength == FULL {
                target.copy_from_slice(source);
            } else {
                target.iter_mut().zip(source).for_each(|(behind, pixel)| pixels::cover(behind, *pixel, strength));
            }
        }
    }
}

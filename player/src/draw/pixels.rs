//! Blending. A pixel is red, green, blue and alpha, with the colours multiplied by the alpha.

use crate::geometry::Color;
use kurbo::Point;
use tiny_skia::Pixmap;

pub type Pixel = [u8; 4];
/// The strength that leaves a pixel as it is.
pub const FULL: u32 = 256;

pub fn of(pixmap: &mut Pixmap) -> &mut [Pixel] {
    pixmap.data_mut().as_chunks_mut().0
}

/// Two channels are multiplied at a time.
#[inline(always)]
fn scaled(pixel: u32, strength: u32) -> u32 {
    const EVEN: u32 = 0x00FF_00FF;
    ((pixel & EVEN).wrapping_mul(strength) >> 8 & EVEN) | ((pixel >> 8 & EVEN).wrapping_mul(strength) & !EVEN)
}

#[inline(always)]
pub fn cover(behind: &mut Pixel, pixel: Pixel, strength: u32) {
    let pixel = scaled(u32::from_le_bytes(pixel), strength);
    *behind = pixel.wrapping_add(scaled(u32::from_le_bytes(*behind), FULL.wrapping_sub(pixel >> 24))).to_le_bytes();
}

#[inline(always)]
pub fn add(behind: &mut Pixel, pixel: Pixel, strength: u32) {
    let [red, green, blue, _] = scaled(u32::from_le_bytes(pixel), strength).to_le_bytes();
    *behind =
        [behind[0].saturating_add(red), behind[1].saturating_add(green), behind[2].saturating_add(blue), behind[3]];
}

/// The whole numbers below `limit` that are within reach of the centre.
pub fn span(centre: f64, reach: f64, limit: usize) -> std::ops::Range<usize> {
    (centre - reach) as usize..((centre + reach + 1.0) as usize).min(limit)
}

pub struct Dot {
    pub centre: Point,
    pub radius: f64,
    pub color: Color,
    pub is_soft: bool,
    pub is_additive: bool,
}

impl Dot {
    pub fn draw(&self, frame: &mut Pixmap) {
        let (width, height, [red, green, blue, alpha]) =
            (frame.width() as usize, frame.height() as usize, self.color.0);
        // A dot that is smaller than a pixel gets fainter instead.
        let (radius, most) =
            (self.radius.max(1.0) as f32, f32::from(alpha) / 255.0 * self.radius.min(1.0) as f32 * FULL as f32);
        let (centre, columns) = (
            [self.centre.x as f32 - 0.5, self.centre.y as f32 - 0.5],
            span(self.centre.x, (radius + 0.5).into(), width),
        );
        for y in span(self.centre.y, (radius + 0.5).into(), height).filter(|_| !columns.is_empty()) {
            let (row, down) = (&mut of(frame)[y * width..][columns.clone()], y as f32 - centre[1]);
            for (behind, x) in row.iter_mut().zip(columns.start as i32..) {
                let across = x as f32 - centre[0];
                let square = across * across + down * down;
                let fading = (1.0 - square / (radius * radius)).max(0.0);
                let coverage =
                    if self.is_soft { fading * fading } else { (radius + 0.5 - square.sqrt()).clamp(0.0, 1.0) };
                let (pixel, strength) = ([red, green, blue, 255], (coverage * most) as u32);
                if self.is_additive { add(behind, pixel, strength) } else { cover(behind, pixel, strength) }
            }
        }
    }
}

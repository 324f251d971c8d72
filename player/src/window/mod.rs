//! The game's window. Each platform's `Window` has the same functions.

#[cfg_attr(any(windows, target_os = "macos"), path = "native.rs")]
#[cfg_attr(not(any(windows, target_os = "macos")), path = "x11.rs")]
mod platform;

pub use platform::Window;

use crate::geometry::direction;
use kurbo::{Point, Rect, Size};
use tiny_skia::{FillRule, FilterQuality, Paint, PathBuilder, Pixmap, PixmapPaint, Transform};

const ICON_SIZE: u32 = 64;

/// Where the stage goes in a window: as large as fits, in the middle, and in its own proportions.
#[derive(Clone, Copy)]
struct Fit {
    stage: [u32; 2],
    window: [u32; 2],
}

impl Fit {
    fn scale(self) -> f64 {
        let [across, down] = [0, 1].map(|axis| f64::from(self.window[axis].max(1)) / f64::from(self.stage[axis]));
        across.min(down)
    }

    fn to_stage(self, point: Point) -> Point {
        let [stage, window] = [self.stage, self.window].map(|[width, height]| Size::new(width.into(), height.into()));
        let shown = Rect::from_center_size(window.to_rect().center(), stage * self.scale());
        ((point - shown.origin()) / self.scale()).to_point()
    }

    /// Fills `pixels` with the window's contents, each as blue, green, red and a spare byte.
    fn fill(self, frame: &Pixmap, pixels: &mut Vec<[u8; 4]>) {
        let (source, swap) =
            (frame.data().as_chunks::<4>().0, |pixel: &[u8; 4]| (u32::from_be_bytes(*pixel) >> 8).to_le_bytes());
        pixels.clear();
        if self.stage == self.window {
            return pixels.extend(source.iter().map(swap));
        }
        let [columns, rows] = [0, 1].map(|axis| {
            let nearest = |at: u32| {
                let on_stage = self.to_stage(Point::new(f64::from(at) + 0.5, f64::from(at) + 0.5));
                let along = [on_stage.x, on_stage.y][axis];
                (0.0..self.stage[axis].into()).contains(&along).then_some(along as usize)
            };
            (0..self.window[axis]).map(nearest).collect::<Vec<_>>()
        });
        for row in rows {
            let pixel = |column: &Option<usize>| Some(swap(&source[row? * self.stage[0] as usize + (*column)?]));
            pixels.extend(columns.iter().map(|column| pixel(column).unwrap_or_default()));
        }
    }
}

/// The bitmap, made small enough for a window system, or without one, a cog wheel.
pub fn icon(bitmap: Option<&Pixmap>) -> Pixmap {
    const LARGEST: u32 = 256;
    let square = |side| Pixmap::new(side, side).expect("the side is not zero");
    match bitmap {
        Some(bitmap) if bitmap.width().max(bitmap.height()) <= LARGEST => bitmap.clone(),
        Some(bitmap) => {
            let (mut icon, scale) = (square(LARGEST), LARGEST as f32 / bitmap.width().max(bitmap.height()) as f32);
            let paint = PixmapPaint { quality: FilterQuality::Bilinear, ..PixmapPaint::default() };
            icon.draw_pixmap(0, 0, bitmap.as_ref(), &paint, Transform::from_scale(scale, scale), None);
            icon
        }
        None => {
            let (mut icon, mut wheel, mut paint) = (square(ICON_SIZE), PathBuilder::new(), Paint::default());
            for corner in 0..32 {
                let at = direction(f64::from(corner) * 11.25 + 5.625) * if corner % 4 < 2 { 30.0 } else { 22.0 };
                if corner == 0 {
                    wheel.move_to(at.x as f32, at.y as f32)
                } else {
                    wheel.line_to(at.x as f32, at.y as f32)
                }
            }
            wheel.close();
            wheel.push_circle(0.0, 0.0, 9.0);
            paint.set_color_rgba8(240, 160, 48, 255);
            let centred = Transform::from_translate(ICON_SIZE as f32 / 2.0, ICON_SIZE as f32 / 2.0);
            wheel
                .finish()
                .into_iter()
                .for_each(|wheel| icon.fill_path(&wheel, &paint, FillRule::EvenOdd, centred, None));
            icon
        }
    }
}

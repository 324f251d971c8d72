//! Colours, placements and outlines. Angles are degrees, clockwise, and y points down.
//!
//! Sines come from `libm`, so that a replay is the same on every platform.

use kurbo::{Affine, Point, Rect, Vec2};

/// No coordinate, size or speed is larger, which keeps the 32-bit physics and drawing finite.
pub const FARTHEST: f64 = 1e6;

/// Red, green, blue and alpha, not multiplied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub [u8; 4]);

impl Color {
    pub const WHITE: Color = Color([255; 4]);
    pub const WANTED: &str = "a colour such as \"#ff8800\"";

    /// `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`.
    pub fn parse(text: &str) -> Option<Color> {
        let digits: Vec<u8> =
            text.strip_prefix('#')?.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?;
        let width = match digits.len() {
            3 | 4 => 1,
            6 | 8 => 2,
            _ => return None,
        };
        let mut channels = digits.chunks(width).map(|pair| pair[0] * 16 + pair[width - 1]);
        Some(Color(std::array::from_fn(|_| channels.next().unwrap_or(255))))
    }

    pub fn to_skia(self) -> tiny_skia::Color {
        let [red, green, blue, alpha] = self.0;
        tiny_skia::Color::from_rgba8(red, green, blue, alpha)
    }
}

impl std::fmt::Display for Color {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let shown = if self.0[3] == 255 { &self.0[..3] } else { &self.0 };
        out.write_str("#")?;
        shown.iter().try_for_each(|channel| write!(out, "{channel:02x}"))
    }
}

/// The numbers that place an object or a part in its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement(pub [f64; 6]);

impl Placement {
    pub const NAMES: [&str; 6] = ["x", "y", "rotation", "scale_x", "scale_y", "alpha"];
    pub const X: usize = 0;
    pub const Y: usize = 1;
    pub const ROTATION: usize = 2;
    pub const SCALE_X: usize = 3;
    pub const SCALE_Y: usize = 4;
    pub const ALPHA: usize = 5;
    pub const PLAIN: Placement = Placement([0.0, 0.0, 0.0, 1.0, 1.0, 1.0]);

    pub fn with(self, given: [Option<f64>; 6]) -> Placement {
        Placement(std::array::from_fn(|number| given[number].unwrap_or(self.0[number])))
    }

    pub fn position(&self) -> Point {
        Point::new(self.0[Placement::X], self.0[Placement::Y])
    }

    pub fn alpha(&self) -> f64 {
        self.0[Placement::ALPHA].clamp(0.0, 1.0)
    }

    pub fn transform(&self) -> Affine {
        let [x, y, rotation, scale_x, scale_y, _] = self.0;
        let Vec2 { x: cos, y: sin } = direction(rotation);
        Affine::new([cos * scale_x, sin * scale_x, -sin * scale_y, cos * scale_y, x, y])
    }
}

/// Exact at right angles, so that a turned box keeps whole bounds.
pub fn direction(degrees: f64) -> Vec2 {
    let (sin, cos) = libm::sincos((degrees % 360.0).to_radians());
    if degrees % 90.0 == 0.0 { Vec2::new(cos.round(), sin.round()) } else { Vec2::new(cos, sin) }
}

pub fn degrees_of(vector: Vec2) -> f64 {
    libm::atan2(vector.y, vector.x).to_degrees()
}

pub fn length(vector: Vec2) -> f64 {
    vector.hypot2().sqrt()
}

pub fn lerp(from: f64, to: f64, part: f64) -> f64 {
    from + (to - from) * part
}

/// What a look covers, for its bounds and its collisions.
#[derive(Clone, Debug)]
pub enum Outline {
    Box(Rect),
    Ellipse(Rect),
    Polygon(Vec<Point>),
}

impl Outline {
    pub fn bounds(&self, transform: Affine) -> Rect {
        match self {
            Outline::Box(rect) => transform.transform_rect_bbox(*rect),
            Outline::Ellipse(rect) => {
                let ([a, b, c, d, ..], width, height) = (transform.as_coeffs(), rect.width(), rect.height());
                let size = (length(Vec2::new(a * width, c * height)), length(Vec2::new(b * width, d * height)));
                Rect::from_center_size(transform * rect.center(), size)
            }
            Outline::Polygon(points) => {
                let dots = points.iter().map(|point| Rect::from_origin_size(transform * *point, (0.0, 0.0)));
                dots.reduce(|all, dot| all.union(dot)).unwrap_or_default()
            }
        }
    }
}

//! What an object or a part looks like: a shape, a bitmap or text. A look never changes; a script's change makes another.

use super::assets::{Assets, Font, Text};
use crate::geometry::{Color, FARTHEST, Outline};
use crate::project::reader::{Item, Table};
use kurbo::{BezPath, PathEl, Point, Rect, Shape};
use std::sync::Arc;
use tiny_skia::{Path, PathBuilder, Pixmap};

/// How far, in pixels, a curve may be from its pieces.
const TOLERANCE: f64 = 0.05;

#[derive(Clone)]
pub struct Look {
    /// None for blank text.
    pub path: Option<Path>,
    pub outline: Outline,
    pub fill: Option<Fill>,
    pub stroke: Option<(Color, f32)>,
    /// Adds its colours to what is behind it.
    pub is_additive: bool,
    pub text: Option<Text>,
}

#[derive(Clone)]
pub enum Fill {
    Flat(Color),
    /// Across the bounds at an angle, or without one, outwards from their middle.
    Gradient(Vec<Color>, Option<f64>),
    Bitmap(Arc<Pixmap>),
}

#[derive(Clone, Copy)]
enum Kind {
    Rect,
    Circle,
    Ellipse,
    Polygon,
    Path,
}

const KINDS: &[(&str, Kind)] = &[
    ("rect", Kind::Rect),
    ("circle", Kind::Circle),
    ("ellipse", Kind::Ellipse),
    ("polygon", Kind::Polygon),
    ("path", Kind::Path),
];

impl Look {
    pub fn of_text(text: Text, color: Color) -> Look {
        let (path, rect) = text.outline();
        let fill = Some(Fill::Flat(color));
        Look { path, outline: Outline::Box(rect), fill, stroke: None, is_additive: false, text: Some(text) }
    }

    pub fn of_rect(rect: Rect, color: Color) -> Look {
        let (path, fill) = (to_skia(rect.path_elements(TOLERANCE)), Some(Fill::Flat(color)));
        Look { path, outline: Outline::Box(rect), fill, stroke: None, is_additive: false, text: None }
    }

    /// Gives none if it is not text.
    pub fn with_text(self: &Arc<Look>, words: &str) -> Option<Arc<Look>> {
        let old = self.text.as_ref()?;
        if old.text == words {
            return Some(Arc::clone(self));
        }
        let new = Look::of_text(Text { text: words.to_owned(), ..old.clone() }, Color::WHITE);
        Some(Arc::new(Look { fill: self.fill.clone(), stroke: self.stroke, is_additive: self.is_additive, ..new }))
    }

    pub fn read(table: &Table, assets: &Assets) -> Option<Arc<Look>> {
        let (shape, bitmap, text) = (table.get("shape"), table.get("bitmap"), table.get("text"));
        if let Some(second) = [shape, bitmap, text].into_iter().flatten().nth(1) {
            second.report::<()>("give only one of 'shape', 'bitmap' and 'text'");
        }
        let stroke = table.color("stroke").map(|color| (color, table.within("stroke_width", 0.0..=1000.0, 2.0) as f32));
        let unless_stroked = (stroke.is_none() || text.is_some()).then_some(Fill::Flat(Color::WHITE));
        let mut fill = read_fill(table).or(unless_stroked);
        let is_additive = table.choice("blend", &[("normal", false), ("add", true)]);
        let figure = if let Some(shape) = shape {
            shape.choice(KINDS).and_then(|kind| read_shape(table, kind))
        } else if let Some(bitmap) = bitmap {
            bitmap.one_of("bitmap", assets.bitmap_names()).map(|index| {
                let pixmap = &assets.bitmaps[index].1;
                fill = Some(Fill::Bitmap(Arc::clone(pixmap)));
                let rect = read_box(table, pixmap.width().into(), pixmap.height().into());
                (to_skia(rect.path_elements(TOLERANCE)), Outline::Box(rect))
            })
        } else if let Some(words) = text.and_then(Item::text) {
            let look = Look::of_text(read_text(table, words, assets), Color::WHITE);
            return Some(Arc::new(Look { fill, stroke, is_additive, ..look }));
        } else {
            None
        };
        if figure.is_none() {
            // These may be right for the figure that was meant, and one mistake earns one message.
            let keys = ["width", "height", "origin", "corner", "radius", "points", "path", "size", "font", "align"];
            let stray = keys.into_iter().filter_map(|key| table.get(key)).collect::<Vec<_>>();
            if let (Some(stray), None) = (stray.first(), shape.or(bitmap).or(text)) {
                stray.report::<()>(format_args!("'{}' needs a 'shape', a 'bitmap' or a 'text' beside it", stray.key));
            }
        }
        figure.map(|(path, outline)| Arc::new(Look { path, outline, fill, stroke, is_additive, text: None }))
    }
}

fn read_fill(table: &Table) -> Option<Fill> {
    let flat = table.color("color").map(Fill::Flat);
    let (gradient, angle) = match (table.get("gradient"), table.get("radial")) {
        (Some(gradient), _) => (gradient, Some(table.number("gradient_angle", 90.0))),
        (_, Some(radial)) => (radial, None),
        _ => return flat,
    };
    if !gradient.is_list() || gradient.list().len() < 2 {
        return gradient.needs("a list of two colours or more");
    }
    Some(Fill::Gradient(gradient.list().into_iter().filter_map(Item::color).collect(), angle))
}

fn read_box(table: &Table, width: f64, height: f64) -> Rect {
    let (width, height) =
        (table.within("width", 0.0..=FARTHEST, width), table.within("height", 0.0..=FARTHEST, height));
    let origin = table.get("origin").and_then(Item::point).unwrap_or(Point::new(0.5, 0.5));
    Rect::from_origin_size((-origin.x * width, -origin.y * height), (width, height))
}

fn read_shape(table: &Table, kind: Kind) -> Option<(Option<Path>, Outline)> {
    const USUAL_SIZE: f64 = 100.0;
    let ellipse = |rect: Rect| {
        let oval = tiny_skia::Rect::from_ltrb(rect.x0 as f32, rect.y0 as f32, rect.x1 as f32, rect.y1 as f32);
        (oval.and_then(PathBuilder::from_oval), Outline::Ellipse(rect))
    };
    Some(match kind {
        Kind::Rect => {
            let rect = read_box(table, USUAL_SIZE, USUAL_SIZE);
            let path = match table.within("corner", 0.0..=FARTHEST, 0.0) {
                0.0 => to_skia(rect.path_elements(TOLERANCE)),
                corner => to_skia(rect.to_rounded_rect(corner).path_elements(TOLERANCE)),
            };
            (path, Outline::Box(rect))
        }
        Kind::Circle => {
            let radius = table.within("radius", 0.0..=FARTHEST, USUAL_SIZE / 2.0);
            ellipse(Rect::new(-radius, -radius, radius, radius))
        }
        Kind::Ellipse => ellipse(read_box(table, USUAL_SIZE, USUAL_SIZE)),
        Kind::Polygon => {
            let listed = table.need("points")?;
            let points: Vec<Point> = listed.list().into_iter().map(Item::point).collect::<Option<_>>()?;
            if points.len() < 3 {
                return listed.needs("a list of three points or more");
            }
            let lines = points[1..].iter().copied().map(PathEl::LineTo).chain([PathEl::ClosePath]);
            (to_skia(std::iter::once(PathEl::MoveTo(points[0])).chain(lines)), Outline::Polygon(points))
        }
        Kind::Path => {
            let (path, mut points) = (read_path(table.need("path")?)?, Vec::new());
            kurbo::flatten(&path, 1.0, |piece| points.extend(piece.end_point()));
            (to_skia(&path), Outline::Polygon(points))
        }
    })
}

fn read_path(item: Item) -> Option<BezPath> {
    let text = item.text()?;
    // An arc is cut into more pieces the larger it is.
    let mut numbers = text.split(|letter: char| !(letter.is_ascii_digit() || ".eE+".contains(letter)));
    if numbers.any(|number| number.parse::<f64>().is_ok_and(|number| number > FARTHEST)) {
        return item.report(format_args!("the numbers of a path must be at most {FARTHEST}"));
    }
    match BezPath::from_svg(text) {
        Ok(path) if path.is_finite() && matches!(path.elements(), [PathEl::MoveTo(_), _, ..]) => Some(path),
        _ => item.needs("SVG path data, such as \"M 0 0 L 10 20 Z\""),
    }
}

fn read_text(table: &Table, words: &str, assets: &Assets) -> Text {
    let font =
        table.get("font").and_then(|font| font.one_of("font", assets.fonts.iter().map(|(name, _)| name.as_str())));
    Text {
        text: words.to_owned(),
        font: font.map_or(Font::Sans, |index| assets.fonts[index].1.clone()),
        size: table.within("size", 1.0..=2000.0, 24.0) as f32,
        align: table.choice("align", &[("center", 0.5), ("left", 0.0), ("right", 1.0)]),
        wrap: table.within("width", 0.0..=FARTHEST, FARTHEST) as f32,
        is_bold: table.flag("bold", false),
    }
}

pub fn to_skia(pieces: impl IntoIterator<Item = PathEl>) -> Option<Path> {
    let mut path = PathBuilder::new();
    for piece in pieces {
        match piece {
            PathEl::MoveTo(to) => path.move_to(to.x as f32, to.y as f32),
            PathEl::LineTo(to) => path.line_to(to.x as f32, to.y as f32),
            PathEl::QuadTo(a, to) => path.quad_to(a.x as f32, a.y as f32, to.x as f32, to.y as f32),
            PathEl::CurveTo(a, b, to) => {
                path.cubic_to(a.x as f32, a.y as f32, b.x as f32, b.y as f32, to.x as f32, to.y as f32);
            }
            PathEl::ClosePath => path.close(),
        }
    }
    path.finish()
}

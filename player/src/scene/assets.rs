//! A project's bitmaps and fonts, and the outlines of text.

use crate::project::files::{BITMAPS, FONTS, Files};
use kurbo::Rect;
use std::sync::Arc;
use tiny_skia::{Path, PathBuilder, Pixmap};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

const LINE_HEIGHT: f32 = 1.25;
/// More than this fills any stage.
const MOST_CHARACTERS: usize = 20_000;

pub struct Assets {
    /// In the order of their names. A bitmap's id is its position, counted from 1.
    pub bitmaps: Vec<(String, Arc<Pixmap>)>,
    /// The project's, then the player's own.
    pub fonts: Vec<(String, Font)>,
}

impl Assets {
    pub fn read(files: &Files) -> Result<Assets, Vec<String>> {
        let (mut bitmaps, mut fonts, mut mistakes) = (Vec::new(), Vec::new(), Vec::new());
        for (name, path, bytes) in files.under(BITMAPS) {
            match Pixmap::decode_png(bytes) {
                Ok(pixmap) => bitmaps.push((name.to_owned(), Arc::new(pixmap))),
                Err(error) => {
                    mistakes.push(format!("{} is not a PNG image that can be read: {error}", files.shown(path)))
                }
            }
        }
        for (name, path, bytes) in files.under(FONTS) {
            match Face::parse(bytes, 0) {
                Ok(_) => fonts.push((name.to_owned(), Font::Own(bytes.into()))),
                Err(error) => mistakes.push(format!("{} is not a font that can be read: {error}", files.shown(path))),
            }
        }
        fonts.extend([("sans".to_owned(), Font::Sans), ("mono".to_owned(), Font::Mono)]);
        if mistakes.is_empty() { Ok(Assets { bitmaps, fonts }) } else { Err(mistakes) }
    }

    pub fn bitmap_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.bitmaps.iter().map(|(name, _)| name.as_str())
    }
}

#[derive(Clone)]
pub enum Font {
    Sans,
    Mono,
    Own(Arc<[u8]>),
}

#[derive(Clone)]
pub struct Text {
    pub text: String,
    pub font: Font,
    pub size: f32,
    /// The part of each line that is left of the origin: 0, a half or 1.
    pub align: f32,
    /// The width at which lines are broken between words.
    pub wrap: f32,
    pub is_bold: bool,
}

impl Text {
    pub fn plain(text: &str, font: Font, size: f32) -> Text {
        Text { text: text.to_owned(), font, size, align: 0.0, wrap: f32::INFINITY, is_bold: false }
    }

    /// Bold letters are the plain ones with a line this wide around them.
    pub fn boldness(&self) -> f32 {
        if self.is_bold { self.size / 16.0 } else { 0.0 }
    }

    /// The letters, unless all are blank, and the box of the lines, whose middle is level with the origin.
    pub fn outline(&self) -> (Option<Path>, Rect) {
        let bytes = match &self.font {
            Font::Sans => epaint_default_fonts::UBUNTU_LIGHT,
            Font::Mono => epaint_default_fonts::HACK_REGULAR,
            Font::Own(bytes) => bytes,
        };
        let Ok(face) = Face::parse(bytes, 0) else { return (None, Rect::ZERO) };
        let scale = self.size / f32::from(face.units_per_em());
        let glyph = |letter: char| face.glyph_index(if letter == '\t' { ' ' } else { letter }).unwrap_or(GlyphId(0));
        let advance = |letter| f32::from(face.glyph_hor_advance(glyph(letter)).unwrap_or(0)) * scale + self.boldness();
        let width = |text: &str| text.chars().map(advance).sum::<f32>();

        let lines = self.lines(width);
        let (height, capitals) =
            (self.size * LINE_HEIGHT, face.capital_height().map_or(0.7 * self.size, |units| f32::from(units) * scale));
        let top = -height * lines.len() as f32 / 2.0;
        let mut pen = Pen { path: PathBuilder::new(), x: 0.0, y: top + (height + capitals) / 2.0, scale };
        for line in &lines {
            pen.x = self.boldness() / 2.0 - width(line) * self.align;
            for letter in line.chars() {
                face.outline_glyph(glyph(letter), &mut pen);
                pen.x += advance(letter);
            }
            pen.y += height;
        }
        let widest = lines.iter().map(|line| width(line)).fold(0.0, f32::max);
        let [left, right, top] = [-widest * self.align, widest * (1.0 - self.align), top].map(f64::from);
        (pen.path.finish(), Rect::new(left, top, right, -top))
    }

    fn lines(&self, width: impl Fn(&str) -> f32) -> Vec<&str> {
        let end = self.text.char_indices().nth(MOST_CHARACTERS).map_or(self.text.len(), |(index, _)| index);
        let mut lines = Vec::new();
        for paragraph in self.text[..end].lines() {
            let (mut start, mut end, mut used) = (0, 0, 0.0);
            for word in paragraph.split_inclusive(' ') {
                if end > start && used + width(word.trim_end()) > self.wrap {
                    lines.push(paragraph[start..end].trim_end());
                    (start, used) = (end, 0.0);
                }
                (end, used) = (end + word.len(), used + width(word));
            }
            lines.push(&paragraph[start..]);
        }
        lines
    }
}

struct Pen {
    path: PathBuilder,
    x: f32,
    y: f32,
    scale: f32,
}

impl Pen {
    fn at(&self, x: f32, y: f32) -> (f32, f32) {
        (self.x + x * self.scale, self.y - y * self.scale)
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.at(x, y);
        self.path.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.at(x, y);
        self.path.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let ((x1, y1), (x, y)) = (self.at(x1, y1), self.at(x, y));
        self.path.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let ((x1, y1), (x2, y2), (x, y)) = (self.at(x1, y1), self.at(x2, y2), self.at(x, y));
        self.path.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}

//! What the player lays out by itself: canvas elements that no object shows, and the console.

use super::Painter;
use crate::geometry::Color;
use crate::scene::{Font, Look, Text};
use cog_runtime::CanvasElement;
use kurbo::{Affine, Rect};
use std::sync::Arc;

const MARGIN: f64 = 12.0;
const BAR: Rect = Rect::new(0.0, 0.0, 160.0, 12.0);
const CONSOLE_LINES: usize = 10;
const CONSOLE_SIZE: f32 = 14.0;

impl Painter {
    /// Keeps a look for as long as it is asked for in every frame, so that its sprite is kept too.
    fn look(&mut self, key: String, make: impl FnOnce() -> Look) -> Arc<Look> {
        let look = self.last_looks.remove(&key).unwrap_or_else(|| Arc::new(make()));
        Arc::clone(self.looks.entry(key).or_insert(look))
    }

    /// Gives the y of its bottom.
    fn put(&mut self, look: &Arc<Look>, left: f64, top: f64, shown_part: f64) -> f64 {
        let bounds = look.outline.bounds(Affine::IDENTITY);
        self.sprites.draw(&mut self.frame, look, Affine::translate((left, top - bounds.y0)), 1.0, shown_part);
        top + bounds.height()
    }

    pub(super) fn draw_elements(&mut self, elements: &[CanvasElement]) {
        let mut top = MARGIN;
        for element in elements {
            if top > self.frame.height().into() {
                return;
            }
            if let Some(text) = &element.text {
                let look = self.look(format!("text {text}"), || {
                    let text = Text { is_bold: true, ..Text::plain(text, Font::Sans, 20.0) };
                    Look { stroke: Some((Color([0, 0, 0, 160]), 1.5)), ..Look::of_text(text, Color::WHITE) }
                });
                top = self.put(&look, MARGIN, top, 1.0);
            }
            if let Some(value) = element.value {
                let track = self.look("track".to_owned(), || Look::of_rect(BAR, Color([64, 64, 64, 200])));
                let bar = self.look("bar".to_owned(), || Look::of_rect(BAR, Color::WHITE));
                self.put(&track, MARGIN, top, 1.0);
                top = self.put(&bar, MARGIN, top, value) + MARGIN / 2.0;
            }
        }
    }

    pub(super) fn draw_console(&mut self, errors: &[String]) {
        if errors.is_empty() {
            return;
        }
        let (width, height) = (f64::from(self.frame.width()), f64::from(self.frame.height()));
        let heading = format!("{} error{} (F1 hides this)", errors.len(), if errors.len() == 1 { "" } else { "s" });
        // The newest, each from its beginning.
        let mut lines: Vec<&str> = Vec::new();
        for error in errors.iter().rev() {
            lines.splice(0..0, error.lines().take(CONSOLE_LINES - lines.len()));
        }
        let text = format!("{heading}\n{}", lines.join("\n"));
        let letters = self.look(format!("console {text}"), || {
            let text = Text { wrap: (width - 2.0 * MARGIN) as f32, ..Text::plain(&text, Font::Mono, CONSOLE_SIZE) };
            Look::of_text(text, Color([255, 215, 215, 255]))
        });
        let size = (width, (letters.outline.bounds(Affine::IDENTITY).height() + 2.0 * MARGIN).min(height).round());
        let panel = self.look(format!("panel {size:?}"), || {
            Look::of_rect(Rect::from_origin_size((0.0, 0.0), size), Color([70, 8, 16, 230]))
        });
        self.put(&panel, 0.0, height - size.1, 1.0);
        self.put(&letters, MARGIN, height - size.1 + MARGIN, 1.0);
    }
}

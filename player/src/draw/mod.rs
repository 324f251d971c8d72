//! Turns the stage into pixels: what is lit, then the light, then what glows, the canvases and the console.

mod lighting;
mod overlay;
mod pixels;
mod sprites;

use crate::game::Game;
use crate::geometry::{Color, FARTHEST, lerp};
use crate::scene::{self, LinkKind, Look};
use crate::stage::{Key, ROOT, Stage};
use kurbo::{Affine, PathEl, Point, Vec2};
use pixels::Dot;
use sprites::Sprites;
use std::collections::HashMap;
use std::sync::Arc;
use tiny_skia::{Paint, Pixmap, Shader, Stroke, StrokeDash};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pass {
    Lit,
    Glowing,
    Hud,
}

enum Item {
    Link(usize),
    Object(Key),
    Emitter(usize),
}

pub struct Painter {
    frame: Pixmap,
    sprites: Sprites,
    looks: HashMap<String, Arc<Look>>,
    last_looks: HashMap<String, Arc<Look>>,
}

fn blank(width: u32, height: u32) -> Pixmap {
    Pixmap::new(width, height).expect("a stage's size has been checked")
}

impl Default for Painter {
    fn default() -> Painter {
        Painter { frame: blank(1, 1), sprites: Sprites::default(), looks: HashMap::new(), last_looks: HashMap::new() }
    }
}

impl Painter {
    pub fn draw(&mut self, game: &Game) -> &Pixmap {
        let state = game.state.lock();
        let (stage, settings) = (&state.stage, &state.project.0.settings);
        if (self.frame.width(), self.frame.height()) != (settings.width, settings.height) {
            self.frame = blank(settings.width, settings.height);
        }
        let [red, green, blue, _] = stage.scene.background.0;
        pixels::of(&mut self.frame).fill([red, green, blue, 255]);

        let items = in_order(stage);
        let (lit, rest) = items.split_at(items.partition_point(|(pass, ..)| *pass == Pass::Lit));
        lit.iter().for_each(|(.., item)| self.draw_item(stage, item));
        lighting::apply(&mut self.frame, stage);
        rest.iter().for_each(|(.., item)| self.draw_item(stage, item));
        self.draw_elements(&game.loose_elements);
        self.draw_console(game.console.lock().shown());
        self.sprites.end_frame();
        self.last_looks = std::mem::take(&mut self.looks);
        &self.frame
    }

    fn draw_item(&mut self, stage: &Stage, item: &Item) {
        match *item {
            Item::Link(index) => self.draw_link(stage, index),
            Item::Emitter(index) => self.draw_particles(stage, index),
            Item::Object(key) => {
                let object = &stage.objects[&key];
                let transform = Affine::translate(stage.scroll(object.declared.is_hud)) * stage.transform(key);
                let alpha: f64 = stage.lineage(key).map(|(_, object)| object.placement.alpha()).product();
                if let Some(look) = &object.look {
                    self.sprites.draw(&mut self.frame, look, transform, alpha, object.shown_part);
                }
                for (look, inner, own_alpha) in object.parts() {
                    self.sprites.draw(&mut self.frame, look, transform * inner, alpha * own_alpha, 1.0);
                }
            }
        }
    }

    fn draw_particles(&mut self, stage: &Stage, index: usize) {
        let (scene::Emitter { colors, size, is_soft, is_additive, .. }, scroll) =
            (&stage.scene.emitters[index], stage.scroll(false));
        for particle in &stage.emitters[index].particles {
            let along = particle.age * (colors.len() - 1) as f64;
            let [from, to] = [0, 1].map(|ahead| colors[(along as usize + ahead).min(colors.len() - 1)].0);
            let color = Color(std::array::from_fn(|channel| {
                lerp(from[channel].into(), to[channel].into(), along.fract()) as u8
            }));
            let (centre, radius) = (particle.position + scroll, lerp(size[0], size[1], particle.age) / 2.0);
            Dot { centre, radius, color, is_soft: *is_soft, is_additive: *is_additive }.draw(&mut self.frame);
        }
    }

    fn draw_link(&mut self, stage: &Stage, index: usize) {
        let (declared, live) = (&stage.scene.links[index], stage.physics.as_ref().map(|physics| &physics.links[index]));
        let strands: Vec<Vec<Point>> =
            match (declared.kind, live.and_then(|link| link.rope.as_ref()), stage.ends_of(declared)) {
                (_, Some(rope), _) => rope.strands().collect(),
                _ if live.is_some_and(|link| link.is_cut) => return,
                (LinkKind::Rope | LinkKind::Chain, _, [Some(from), Some(to)]) => vec![vec![from, to]],
                (LinkKind::Spring, _, [Some(from), Some(to)]) if from != to => {
                    vec![coils(from, to, declared.width * 2.0)]
                }
                _ => return,
            };
        let pieces = strands.iter().flat_map(|strand| {
            strand
                .iter()
                .enumerate()
                .map(|(index, point)| if index == 0 { PathEl::MoveTo(*point) } else { PathEl::LineTo(*point) })
        });
        let is_near = strands.iter().flatten().all(|point| point.x.abs().max(point.y.abs()) < FARTHEST / 10.0);
        let Some(path) = scene::to_skia(pieces).filter(|_| declared.width > 0.0 && is_near) else { return };
        let (paint, width) =
            (Paint { shader: Shader::SolidColor(declared.color.to_skia()), ..Paint::default() }, declared.width as f32);
        let scroll = sprites::to_transform(Affine::translate(stage.scroll(false)));
        self.frame.stroke_path(&path, &paint, &sprites::round_stroke(width), scroll, None);
        if declared.kind == LinkKind::Chain {
            let dash = StrokeDash::new(vec![width.max(1.0) * 1.5, width.max(1.0) * 3.5], 0.0);
            self.frame.stroke_path(&path, &paint, &Stroke { dash, ..sprites::round_stroke(width * 2.2) }, scroll, None);
        }
    }
}

fn coils(from: Point, to: Point, reach: f64) -> Vec<Point> {
    const TURNS: u32 = 14;
    let aside: Vec2 = (to - from).turn_90() * (reach / crate::geometry::length(to - from));
    let side = |turn: u32| if turn.is_multiple_of(TURNS) { 0.0 } else { f64::from(turn % 2) * 2.0 - 1.0 };
    (0..=TURNS).map(|turn| from.lerp(to, f64::from(turn) / f64::from(TURNS)) + aside * side(turn)).collect()
}

/// From the back to the front. Within a layer, links come first and particles last.
fn in_order(stage: &Stage) -> Vec<(Pass, f64, Item)> {
    let pass = |is_lit| if is_lit { Pass::Lit } else { Pass::Glowing };
    let links = stage.scene.links.iter().enumerate().map(|(index, link)| (Pass::Lit, link.layer, Item::Link(index)));
    let objects = stage.objects.range(ROOT + 1..).filter(|(key, _)| stage.is_shown(**key)).map(|(key, object)| {
        let declared = &object.declared;
        (if declared.is_hud { Pass::Hud } else { pass(declared.is_lit) }, declared.layer, Item::Object(*key))
    });
    let emitters = stage.scene.emitters.iter().enumerate();
    let emitters = emitters.map(|(index, emitter)| (pass(emitter.is_lit), emitter.layer, Item::Emitter(index)));
    let mut items: Vec<_> = links.chain(objects).chain(emitters).collect();
    items.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    items
}

//! Turns the pointer's moves and presses into the eight mouse events, and sends each to those it is for.

use super::Game;
use crate::geometry::length;
use crate::input::{Event, Key};
use crate::scene::STAGE;
use crate::stage::{Object, ROOT};
use cog_runtime::{Entity, Value};
use kurbo::Point;

/// Two presses are a double click if they are no further apart than this, in seconds and in pixels.
const DOUBLE_TIME: f64 = 0.4;
const DOUBLE_REACH: f64 = 6.0;
const CONSOLE_KEY: &str = "F1";

#[derive(Default)]
pub struct Mouse {
    /// The frame and the place of a press that a second would make a double click.
    first_press: Option<(u64, Point)>,
    has_warned: bool,
}

impl Game {
    /// For while no tick can run. Of the events that wait, it keeps the last of each key, of the button
    /// and of the pointer, so that the game goes on with them as they then are.
    pub fn put_off(&self, events: &mut Vec<Event>) {
        let mut kept = Vec::new();
        for event in events.drain(..) {
            kept.retain(|earlier| !event.supersedes(*earlier));
            if !self.toggles_console(event) && !matches!(event, Event::Wheel(_)) {
                kept.push(event);
            }
        }
        *events = kept;
    }

    fn toggles_console(&self, event: Event) -> bool {
        let toggles = matches!(event, Event::Key(key, true) if Key::named(CONSOLE_KEY) == Ok(key));
        self.console.lock().is_hidden ^= toggles;
        toggles
    }

    pub(super) fn take_event(&mut self, event: Event) {
        let mut state = self.state.lock();
        let (settings, input) = (&state.project.0.settings, &state.input);
        let (width, height, fps) = (f64::from(settings.width), f64::from(settings.height), f64::from(settings.fps));
        match event {
            Event::Key(key, is_down) => {
                state.input.set_key(key, is_down);
                self.toggles_console(event);
            }
            Event::Move(to) => {
                state.input.pointer = to;
                state.input.is_inside = (0.0..=width).contains(&to.x) && (0.0..=height).contains(&to.y);
                drop(state);
                self.send_mouse("mouse.move", |_, _| true);
                self.send_crossings();
            }
            Event::Leave => {
                state.input.is_inside = false;
                drop(state);
                self.send_crossings();
            }
            Event::Wheel(by) => {
                state.input.wheel = by;
                drop(state);
                self.send_mouse("mouse.wheel", |_, is_under| is_under);
            }
            Event::Button(is_down) if is_down == input.is_button_held => {}
            Event::Button(true) => {
                let (now, at) = (self.world.frame(), input.pointer);
                let is_double = self.mouse.first_press.is_some_and(|(then, place)| {
                    (now - then) as f64 <= DOUBLE_TIME * fps && length(at - place) <= DOUBLE_REACH
                });
                self.mouse.first_press = (!is_double).then_some((now, at));
                state.input.is_button_held = true;
                drop(state);
                self.send_mouse("mouse.down", |object, is_under| {
                    object.was_pressed = is_under;
                    is_under
                });
                if is_double {
                    self.send_mouse("mouse.double", |_, is_under| is_under);
                }
            }
            Event::Button(false) => {
                state.input.is_button_held = false;
                drop(state);
                self.send_mouse("mouse.up", |object, is_under| is_under || object.was_pressed);
                self.send_mouse("mouse.click", |object, is_under| std::mem::take(&mut object.was_pressed) && is_under);
            }
        }
    }

    /// Objects move too, so this is also done in every tick.
    pub(super) fn send_crossings(&mut self) {
        for (event, has_entered) in [("mouse.out", false), ("mouse.over", true)] {
            self.send_mouse(event, |object, is_under| {
                let has_crossed = is_under == has_entered && object.was_hovered != is_under;
                object.was_hovered ^= has_crossed;
                has_crossed && object.declared.name != STAGE
            });
        }
    }

    /// `is_for` is asked of the stage and then of each object, with whether the pointer is on it.
    fn send_mouse(&mut self, event: &str, is_for: impl Fn(&mut Object, bool) -> bool) {
        let mut state = self.state.lock();
        let mut receivers: Vec<(bool, Entity)> = Vec::new();
        for key in state.stage.objects.keys().copied().collect::<Vec<_>>() {
            let is_under = state.is_hovered(key);
            let object = state.stage.object_mut(key);
            if is_for(object, is_under) {
                receivers.push((key == ROOT, object.entity.clone()));
            }
        }
        let stage = &state.stage;
        let mut objects = stage.objects.range(ROOT + 1..);
        let has_scripts = objects
            .any(|(key, object)| *key >= stage.scene.objects.len() || object.declared.scripts().next().is_some());
        drop(state);
        let flows = has_scripts || self.stage_imports.contains("q0.mouse");
        for (is_stage, entity) in receivers {
            if !flows {
                if entity.listens_to(event) && !std::mem::replace(&mut self.mouse.has_warned, true) {
                    super::say(&format!(
                        "warning: the scene's script listens to {event}, but gets no events until it has 'import q0.mouse'"
                    ));
                }
                continue;
            }
            let name = [Value::string(entity.name())];
            self.note(self.world.emit(Some(&entity), event, &name));
            if is_stage {
                self.note(self.world.emit(None, event, &name));
            }
        }
    }
}

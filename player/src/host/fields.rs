//! The fields that the player adds to every entity.

use super::{Host, Reading, State};
use crate::geometry::{Color, Placement};
use crate::scene::{Fill, Look};
use crate::stage::{Key, Object, ROOT};
use cog_runtime::{Entity, FromValue, Result, Value};
use kurbo::{Point, Rect, Vec2};
use std::sync::Arc;

type Outcome = Result<(), String>;

impl State {
    /// Those of the stage's own entity are the stage's.
    fn bounds(&self, key: Key) -> Rect {
        let settings = &self.project.0.settings;
        if key == ROOT {
            Rect::new(0.0, 0.0, settings.width.into(), settings.height.into())
        } else {
            self.stage.bounds(key)
        }
    }

    fn pointer_for(&self, key: Key) -> Point {
        self.input.pointer - self.stage.scroll(self.object(key).declared.is_hud)
    }

    pub fn is_hovered(&self, key: Key) -> bool {
        let is_within =
            |bounds: Rect, Point { x, y }| (bounds.x0..=bounds.x1).contains(&x) && (bounds.y0..=bounds.y1).contains(&y);
        self.input.is_inside
            && (key == ROOT || self.stage.is_shown(key) && is_within(self.bounds(key), self.pointer_for(key)))
    }

    fn object(&self, key: Key) -> &Object {
        &self.stage.objects[&key]
    }

    fn velocity(&self, key: Key) -> Vec2 {
        let at_first = || self.object(key).declared.body.as_ref().map_or(Vec2::ZERO, |body| body.velocity.to_vec2());
        self.stage.physics.as_ref().and_then(|physics| physics.velocity(key)).unwrap_or_else(at_first)
    }

    fn place(&mut self, key: Key, name: &str, numbers: &[usize], value: f64) -> Outcome {
        let (object, value) = (self.stage.object_mut(key), finite(name, value)?);
        numbers.iter().for_each(|number| object.set(*number, value));
        object.reconcile();
        Ok(())
    }
}

fn finite(name: &str, value: f64) -> Result<f64, String> {
    if value.is_finite() {
        Ok(value)
    } else {
        Err(format!("'{name}' must be a finite number, not {}", Value::Float(value)))
    }
}

impl Host<'_> {
    fn getter<R: Into<Value>>(
        self,
        declaration: &str,
        get: impl Fn(&State, Key) -> R + Send + Sync + 'static,
    ) -> Result<()> {
        let state = Arc::clone(self.state);
        let get: Box<dyn Fn(&Entity) -> Value + Send + Sync> = Box::new(move |entity| {
            let state = &mut *state.lock();
            let key = state.stage.current(entity);
            get(state, key).into()
        });
        self.engine.entity_type().getter(declaration, get).map(drop)
    }

    fn setter<V: FromValue>(
        self,
        name: &str,
        set: impl Fn(&mut State, Key, V) -> Outcome + Send + Sync + 'static,
    ) -> Result<()> {
        let state = Arc::clone(self.state);
        let set = move |entity: &Entity, value: V| {
            let state = &mut *state.lock();
            let key = state.stage.current(entity);
            set(state, key, value)
        };
        self.engine.entity_type().setter(name, set).map(drop)
    }

    pub(super) fn declare_fields(self) -> Result<()> {
        for (number, name) in Placement::NAMES.into_iter().enumerate() {
            self.getter(&format!("{name}: float"), move |state, key| state.object(key).placement.0[number])?;
            self.setter(name, move |state, key, value| state.place(key, name, &[number], value))?;
        }
        self.getter("scale: float", |state, key| state.object(key).placement.0[Placement::SCALE_X])?;
        self.setter("scale", |state, key, value| {
            state.place(key, "scale", &[Placement::SCALE_X, Placement::SCALE_Y], value)
        })?;

        let measures: [Reading<Rect, f64>; 6] = [
            ("left", Rect::min_x),
            ("right", Rect::max_x),
            ("top", Rect::min_y),
            ("bottom", Rect::max_y),
            ("width", Rect::width),
            ("height", Rect::height),
        ];
        for (name, measure) in measures {
            self.getter(&format!("/// Of its bounds on the stage.\n{name}: float"), move |state, key| {
                measure(&state.bounds(key))
            })?;
        }
        let pointer = |state: &State, key| state.stage.transform(key).inverse() * state.pointer_for(key);
        self.getter("/// The pointer, in its own coordinates.\nmouse_x: float", move |state, key| {
            pointer(state, key).x
        })?;
        self.getter("/// The pointer, in its own coordinates.\nmouse_y: float", move |state, key| {
            pointer(state, key).y
        })?;
        self.getter("/// Whether the pointer is within its bounds.\nhovered: bool", State::is_hovered)?;

        self.getter("frame: int", |state, key| state.object(key).frame)?;
        self.setter("frame", |state, key, target: Value| state.jump(key, &target, "'frame'"))?;
        self.getter("playing: bool", |state, key| state.object(key).is_playing)?;
        self.setter("playing", |state, key, is_playing| {
            state.stage.object_mut(key).is_playing = is_playing;
            Ok(())
        })?;
        self.declare_look()?;
        self.declare_body()
    }

    fn declare_look(self) -> Result<()> {
        self.getter("visible: bool", |state, key| state.object(key).is_visible)?;
        self.setter("visible", |state, key, is_visible| {
            state.stage.object_mut(key).is_visible = is_visible;
            Ok(())
        })?;
        self.getter("/// Null unless it is a text object.\ntext", |state, key| {
            let text = state.object(key).look.as_ref().and_then(|look| look.text.as_ref());
            text.map_or(Value::Null, |text| Value::string(&text.text))
        })?;
        self.setter("text", |state, key, text: Value| {
            let object = state.stage.object_mut(key);
            let changed = object.look.as_ref().and_then(|look| look.with_text(&text.to_string()));
            object.look = Some(changed.ok_or_else(|| format!("'{}' is not a text object", object.name()))?);
            Ok(())
        })?;
        self.getter("/// Null unless it has one flat colour.\ncolor", |state, key| {
            match state.object(key).look.as_deref() {
                Some(Look { fill: Some(Fill::Flat(color)), .. }) => Value::string(color.to_string()),
                _ => Value::Null,
            }
        })?;
        self.setter("color", |state, key, text: String| {
            let color =
                Color::parse(&text).ok_or_else(|| format!("'color' must be {}, not {text:?}", Color::WANTED))?;
            let object = state.stage.object_mut(key);
            match object.look.as_deref() {
                Some(Look { fill: Some(Fill::Flat(same)), .. }) if *same == color => {}
                None | Some(Look { fill: Some(Fill::Bitmap(_)), .. }) => {
                    return Err(format!("'{}' is neither a shape nor text, so it has no colour", object.name()));
                }
                Some(look) => object.look = Some(Arc::new(Look { fill: Some(Fill::Flat(color)), ..look.clone() })),
            }
            Ok(())
        })
    }

    fn declare_body(self) -> Result<()> {
        for (name, is_across) in [("velocity_x", true), ("velocity_y", false)] {
            self.getter(&format!("/// Of its body, in pixels a second.\n{name}: float"), move |state, key| {
                if is_across { state.velocity(key).x } else { state.velocity(key).y }
            })?;
            self.setter(name, move |state, key, speed| {
                let (Vec2 { x, y }, speed) = (state.velocity(key), finite(name, speed)?);
                state
                    .physics_for(key, true)?
                    .set_velocity(key, if is_across { Vec2::new(speed, y) } else { Vec2::new(x, speed) });
                Ok(())
            })?;
        }
        self.getter("/// Whether its body stands on another.\ngrounded: bool", |state, key| {
            state.stage.physics.as_ref().is_some_and(|physics| physics.is_grounded(key))
        })
    }
}

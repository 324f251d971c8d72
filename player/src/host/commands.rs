//! The player's commands.

use super::{Host, State};
use crate::geometry::{FARTHEST, Placement};
use crate::position_of;
use crate::scene::{Light, Motion, Rig};
use crate::stage::{self, Key, Overrides, Physics};
use cog_runtime::{Entity, Result, Value};
use kurbo::Point;
use std::sync::Arc;

type Outcome<T = ()> = Result<T, String>;

/// One use of a command.
struct Order<'a> {
    state: &'a mut State,
    caller: Key,
    /// As it is declared: `q0light.size!(light, radius)`.
    signature: &'static str,
    arguments: &'a [Value],
}

type Command = (&'static str, &'static str, fn(&mut Order) -> Outcome);

const COMMANDS: &[Command] = &[
    ("gorun!(target)", "Jumps to a frame or a label, and plays.", |order| order.go(true)),
    ("gostop!(target)", "Jumps to a frame or a label, and stops.", |order| order.go(false)),
    ("q0scene.switch!(alias)", "Changes to another scene.", |order| {
        let scenes = order.state.project.0.scenes.iter().map(|scene| scene.name.as_str());
        order.state.next_scene = Some(position_of("scene", order.name(0)?, scenes)?);
        Ok(())
    }),
    ("q0rig.position!(control, x, y)", "Moves a control's part, or aims it.", |order| {
        let point = order.point(1)?;
        order.control(|control| control.0 = Some(point))
    }),
    ("q0rig.value!(control, value)", "Sets the number that a control drives.", |order| {
        let value = order.number(1)?;
        order.control(|control| control.1 = Some(value))
    }),
    ("q0rig.reset!(control)", "Lets go of a control.", |order| order.control(|control| *control = (None, None))),
    ("q0rig.pose!(pose, weight)", "Blends a pose in, by a weight from 0 to 1.", |order| order.pose(order.number(1)?)),
    ("q0rig.pose_reset!(pose)", "Takes a pose out.", |order| order.pose(0.0)),
    ("q0physics.start!()", "Runs the physics, or resumes it.", |order| order.run_physics(true)),
    ("q0physics.pause!()", "Holds the physics.", |order| order.run_physics(false)),
    ("q0physics.reset!()", "Stops the physics, and puts the bodies back.", |order| {
        order.state.stage.live_physics()?;
        order.state.stage.reset_physics();
        Ok(())
    }),
    ("q0physics.push!(body, x, y)", "Adds to a body's velocity.", |order| {
        let (key, added) = (order.body()?, order.point(1)?.to_vec2());
        let physics = order.state.physics_for(key, true)?;
        physics.set_velocity(key, physics.velocity(key).unwrap_or_default() + added);
        Ok(())
    }),
    ("q0physics.velocity!(body, x, y)", "Sets a body's velocity.", |order| {
        let (key, velocity) = (order.body()?, order.point(1)?.to_vec2());
        order.state.physics_for(key, true).map(|physics| physics.set_velocity(key, velocity))
    }),
    ("q0physics.spin!(body, degrees)", "Sets how far a body turns in a second, clockwise.", |order| {
        let (key, degrees) = (order.body()?, order.number(1)?);
        order.state.physics_for(key, true).map(|physics| physics.set_spin(key, degrees))
    }),
    ("q0physics.teleport!(body, x, y)", "Places a body, which keeps its velocity.", |order| {
        let (key, to) = (order.body()?, order.point(1)?);
        order.state.physics_for(key, false)?;
        let stage = &mut order.state.stage;
        let object = stage.object_mut(key);
        object.set(Placement::X, to.x);
        object.set(Placement::Y, to.y);
        object.reconcile();
        stage.physics.iter_mut().for_each(|physics| physics.teleport(key, &stage.objects[&key]));
        Ok(())
    }),
    ("q0physics.gravity!(x, y)", "Sets gravity.", |order| {
        let gravity = order.point(0)?.to_vec2();
        order.state.stage.live_physics().map(|physics| physics.set_gravity(gravity))
    }),
    ("q0physics.cut!(link)", "Parts a rope or a chain in the middle, or undoes another link.", |order| {
        let index =
            position_of("link", order.name(0)?, order.state.stage.scene.links.iter().map(|link| link.name.as_str()))?;
        order.state.stage.live_physics().map(|physics| physics.cut(index))
    }),
    ("q0particles.start!(emitter)", "Emits the opening burst, and goes on emitting.", |order| {
        order.emitter_index().map(|index| order.state.stage.start_emitter(index))
    }),
    ("q0particles.stop!(emitter)", "Ends emission. The particles live out their time.", |order| {
        order.emitter().map(|emitter| emitter.is_running = false)
    }),
    ("q0particles.clear!(emitter)", "Ends emission, and removes the particles.", |order| {
        order.emitter().map(|emitter| (emitter.is_running, emitter.particles) = (false, Vec::new()))
    }),
    ("q0particles.burst!(emitter, count)", "Releases that many particles at once.", |order| {
        let (index, count) = (order.emitter_index()?, order.number(1)?);
        order.state.stage.burst(index, count);
        Ok(())
    }),
    ("q0particles.move!(emitter, x, y)", "Places an emitter, which stops following.", |order| {
        let to = order.point(1)?;
        order.emitter().map(|emitter| (emitter.position, emitter.follows) = (to, None))
    }),
    ("q0light.on!(light)", "Switches a light on.", |order| order.light().map(|light| light.is_on = true)),
    ("q0light.off!(light)", "Switches a light off.", |order| order.light().map(|light| light.is_on = false)),
    ("q0light.move!(light, x, y)", "Places a light, which stops following.", |order| {
        order.set_light(Light::X, |number| number)?;
        order.light().map(|light| light.follows = None)
    }),
    ("q0light.color!(light, red, green, blue)", "Sets a light's colour, each from 0 to 255.", |order| {
        order.set_light(Light::RED, |channel| channel.round().clamp(0.0, 255.0))
    }),
    ("q0light.brightness!(light, value)", "From 0 to 8. At 1 colours show as drawn.", |order| {
        order.set_light(Light::BRIGHTNESS, |value| value.clamp(0.0, Light::BRIGHTEST))
    }),
    ("q0light.size!(light, radius)", "Sets how far a light reaches.", |order| {
        order.set_light(Light::RADIUS, |radius| radius.clamp(0.0, Light::LARGEST))
    }),
    ("q0light.darkness!(value)", "From 0, which is day, to 1.", |order| {
        order.number(0).map(|value| order.state.stage.darkness = value.clamp(0.0, 1.0))
    }),
    ("q0window.decorations!(shown)", "Shows or hides the window's frame.", |order| order.decorate()),
    ("q0window.titlebar!(shown)", "The same as `q0window.decorations!`.", |order| order.decorate()),
    ("q0window.icon!(bitmap)", "Takes a bitmap's name or id, or null for the first icon.", |order| {
        let content = &order.state.project.0;
        let (names, count) = (content.assets.bitmap_names(), content.assets.bitmaps.len());
        order.state.icon = match &order.arguments[0] {
            Value::Null => content.settings.icon,
            Value::String(name) => Some(position_of("bitmap", name, names)?),
            other => match other.to::<f64>() {
                Some(id) if id.fract() == 0.0 && (1.0..=count as f64).contains(&id) => Some(id as usize - 1),
                Some(_) => {
                    return Err(format!(
                        "there is no bitmap with the id {other}: the project has {count}, counted from 1"
                    ));
                }
                None => return order.needs(0, "a bitmap's name or id, or null"),
            },
        };
        Ok(())
    }),
];

impl<'a> Order<'a> {
    fn command(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }

    fn needs<T>(&self, index: usize, wanted: &str) -> Outcome<T> {
        let parameter = self.signature.split(['(', ',', ')']).nth(index + 1).unwrap_or_default().trim();
        let got = match &self.arguments[index] {
            Value::Float(number) if !number.is_finite() => self.arguments[index].to_string(),
            other => other.type_name().to_owned(),
        };
        Err(format!("{} needs {wanted} for '{parameter}', got {got}", self.command()))
    }

    fn name(&self, index: usize) -> Outcome<&'a str> {
        self.arguments[index].as_str().map_or_else(|| self.needs(index, "a name"), Ok)
    }

    fn number(&self, index: usize) -> Outcome<f64> {
        let number = self.arguments[index].to::<f64>().filter(|number| number.is_finite());
        number.map_or_else(|| self.needs(index, "a finite number"), |number| Ok(number.clamp(-FARTHEST, FARTHEST)))
    }

    fn point(&self, index: usize) -> Outcome<Point> {
        Ok(Point::new(self.number(index)?, self.number(index + 1)?))
    }

    fn go(&mut self, plays: bool) -> Outcome {
        self.state.jump(self.caller, &self.arguments[0], self.command())?;
        self.state.stage.object_mut(self.caller).is_playing = plays;
        Ok(())
    }

    fn overrides(&mut self, key: Key) -> &mut Overrides {
        &mut self.state.stage.object_mut(key).rig
    }

    fn control(&mut self, change: impl Fn(&mut (Option<Point>, Option<f64>))) -> Outcome {
        let (stage, name) = (&self.state.stage, self.name(0)?);
        let names: fn(&Rig) -> Vec<&str> = |rig| rig.controls.iter().map(|control| control.name.as_str()).collect();
        let targets = stage.rig_targets(self.caller, "control", name, names)?;
        if targets
            .iter()
            .any(|(key, index)| stage.objects[key].declared.rig.iter().any(|rig| !rig.controls[*index].is_open))
        {
            return Err(format!("the control '{name}' is not open to scripts"));
        }
        targets.into_iter().for_each(|(key, index)| change(&mut self.overrides(key).controls[index]));
        Ok(())
    }

    fn pose(&mut self, weight: f64) -> Outcome {
        let names: fn(&Rig) -> Vec<&str> = |rig| rig.poses.iter().map(|pose| pose.name.as_str()).collect();
        for (key, index) in self.state.stage.rig_targets(self.caller, "pose", self.name(0)?, names)? {
            self.overrides(key).weights[index] = weight.clamp(0.0, 1.0);
        }
        Ok(())
    }

    fn run_physics(&mut self, is_running: bool) -> Outcome {
        let stage = &mut self.state.stage;
        if is_running || stage.physics.is_some() || stage.scene.physics.is_none() {
            stage.live_physics()?.is_running = is_running;
        }
        Ok(())
    }

    /// By its name, or as an entity, since spawned ones may share a name.
    fn body(&mut self) -> Outcome<Key> {
        let stage = &self.state.stage;
        let entity = match self.arguments[0].to::<Entity>() {
            Some(entity) => entity,
            None => stage.objects[&stage.key_named("body", self.name(0)?)?].entity.clone(),
        };
        match entity.is_alive() {
            true => Ok(self.state.stage.current(&entity)),
            false => Err(format!("the object '{}' was destroyed", entity.name())),
        }
    }

    fn emitter_index(&self) -> Outcome<usize> {
        position_of(
            "emitter",
            self.name(0)?,
            self.state.stage.scene.emitters.iter().map(|emitter| emitter.name.as_str()),
        )
    }

    fn emitter(&mut self) -> Outcome<&mut stage::Emitter> {
        self.emitter_index().map(|index| &mut self.state.stage.emitters[index])
    }

    fn light(&mut self) -> Outcome<&mut stage::Light> {
        let names = self.state.stage.scene.lights.iter().map(|light| light.name.as_str());
        position_of("light", self.name(0)?, names).map(|index| &mut self.state.stage.lights[index])
    }

    /// Sets the light's numbers from `first` on to the arguments after its name.
    fn set_light(&mut self, first: usize, limit: fn(f64) -> f64) -> Outcome {
        let numbers = (1..self.arguments.len()).map(|index| self.number(index)).collect::<Outcome<Vec<f64>>>()?;
        self.light()?.overrides[first..].iter_mut().zip(numbers).for_each(|(held, number)| *held = Some(limit(number)));
        Ok(())
    }

    fn decorate(&mut self) -> Outcome {
        let given = &self.arguments[0];
        let is_any = |spellings: [Value; 3]| spellings.contains(given);
        self.state.is_decorated = match () {
            () if is_any([true.into(), 1.into(), "on".into()]) => true,
            () if is_any([false.into(), 0.into(), "off".into()]) => false,
            () => return self.needs(0, "true, false, 1, 0, \"on\" or \"off\""),
        };
        Ok(())
    }
}

impl State {
    /// `who` is what was given the target, for a message.
    pub(super) fn jump(&mut self, key: Key, target: &Value, who: &str) -> Outcome {
        let frame = match (target.as_str(), target.to::<f64>()) {
            (Some(digits), _) if let Ok(frame) = digits.trim().parse::<i128>() => frame as f64,
            (Some(label), _) => self.stage.objects[&key].declared.timeline.frame_of(label)?.into(),
            (_, Some(frame)) if !frame.is_nan() => frame,
            (_, Some(_)) => return Err(format!("{who} needs a frame or a label, got nan")),
            _ => return Err(format!("{who} needs a frame or a label, got {}", target.type_name())),
        };
        self.stage.jump(key, frame)
    }

    /// The physics, if the object has a body in it.
    pub(super) fn physics_for(&mut self, key: Key, must_be_dynamic: bool) -> Outcome<&mut Physics> {
        let object = &self.stage.objects[&key];
        match &object.declared.body {
            None => Err(format!("the object '{}' has no body", object.name())),
            Some(body) if must_be_dynamic && body.motion != Motion::Dynamic => {
                Err(format!("the body of '{}' is not dynamic, so it has no velocity to change", object.name()))
            }
            Some(_) => self.stage.physics_with(key),
        }
    }
}

impl Host<'_> {
    pub(super) fn declare_commands(self) -> Result<()> {
        for &(signature, doc, perform) in COMMANDS {
            let state = Arc::clone(self.state);
            self.engine.function(&format!("/// {doc}\nfn {signature}"), move |call| {
                let (entity, state) = (call.entity(), &mut *state.lock());
                let caller = state.caller(entity.as_ref())?;
                perform(&mut Order { state, caller, signature, arguments: &call.args })
            })?;
        }
        Ok(())
    }
}

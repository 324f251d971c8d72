//! What the player declares to scripts, and the state that those functions share with the game.
//!
//! The state's lock is never held while a script runs, since any script may call one of these.

mod commands;
mod fields;

use crate::input::{Input, Key, Keys};
use crate::project::{Project, ProjectError};
use crate::scene::STAGE;
use crate::stage::{self, ROOT, Stage};
use cog_runtime::{Engine, Entity, HostResult, Result, Value};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;

pub const MOUSE_EVENTS: [&str; 8] = ["down", "up", "move", "click", "double", "wheel", "over", "out"];
pub const ON_COLLIDE: &str = "on_collide";
pub const ON_SEPARATE: &str = "on_separate";
const LIBRARIES: [&str; 10] =
    ["timeline", "object", "mouse", "input", "scene", "rig", "physics", "particles", "light", "window"];
/// Built-in names that no game can do without. An object may hide the others, such as `floor`.
const NEEDED_NAMES: [&str; 10] =
    ["Scene", "math", "time", "storage", "game", "level", "log", "print", "wait", "listen"];

/// A name, and how to read what it stands for.
type Reading<From, To> = (&'static str, fn(&From) -> To);

pub type Shared = Arc<Mutex<State>>;

pub struct State {
    pub project: Project,
    pub stage: Stage,
    pub input: Input,
    /// The scene to switch to, once the scripts that are running have come back.
    pub next_scene: Option<usize>,
    pub is_decorated: bool,
    /// A bitmap. Without one the window has the player's icon.
    pub icon: Option<usize>,
}

impl State {
    pub fn new(project: &Project) -> State {
        let settings = &project.0.settings;
        State {
            stage: Stage::new(Arc::clone(&project.0.scenes[settings.start])),
            input: Input::default(),
            next_scene: None,
            is_decorated: true,
            icon: settings.icon,
            project: project.clone(),
        }
    }

    /// A thread of a module, or of an entity that is gone, acts for the stage.
    fn caller(&mut self, entity: Option<&Entity>) -> Result<stage::Key, String> {
        let key = entity.filter(|entity| entity.is_alive()).map_or(ROOT, |entity| self.stage.current(entity));
        if self.stage.objects.contains_key(&key) { Ok(key) } else { Err("the scene has ended".to_owned()) }
    }

    fn object_named(&self, name: &str) -> Result<Entity, String> {
        let stage = &self.stage;
        match stage.scene.named.get(name) {
            Some(key) if let Some(destroyed) = stage.destroyed.get(key) => Ok(destroyed.clone()),
            Some(_) => stage.key_named("object", name).map(|key| stage.objects[&key].entity.clone()),
            None => Err(format!("the scene '{}' has no object '{name}'", stage.scene.name)),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub engine: &'a Engine,
    pub state: &'a Shared,
}

impl Host<'_> {
    fn property<R: HostResult>(
        self,
        declaration: &str,
        get: impl Fn(&State) -> R + Send + Sync + 'static,
    ) -> Result<()> {
        let state = Arc::clone(self.state);
        self.engine.property(declaration, move || get(&state.lock()))
    }

    /// All but the names of objects.
    pub fn declare(self) {
        let declared =
            self.declare_input().and(self.declare_stage()).and(self.declare_fields()).and(self.declare_commands());
        declared.expect("the player's own declarations are valid, and the engine is new");
    }

    fn declare_input(self) -> Result<()> {
        let jump = ["W", "Up", "Space"];
        let held = [
            ("left", &["A", "Left"][..]),
            ("right", &["D", "Right"]),
            ("up", &["W", "Up"]),
            ("down", &["S", "Down"]),
            ("jump", &jump),
        ];
        for (name, keys) in held {
            let (doc, keys) = (keys.join(" or "), Keys::of(keys));
            self.property(&format!("/// Whether {doc} is held.\ninput.{name}: bool"), move |state| {
                state.input.held().meets(keys)
            })?;
        }
        let jump = Keys::of(&jump);
        self.property("/// Whether a jump key went down in this tick.\ninput.jump_pressed: bool", move |state| {
            state.input.pressed.meets(jump)
        })?;
        let keys: [Reading<Input, Keys>; 2] = [
            ("/// Whether that key is held.\nfn input.key(name) -> bool", Input::held),
            ("/// Whether that key went down in this tick.\nfn input.pressed(name) -> bool", |input| input.pressed),
        ];
        for (declaration, keys) in keys {
            let state = Arc::clone(self.state);
            self.engine.typed_leaf(declaration, move |name: String| {
                Key::named(&name).map(|key| keys(&state.lock().input).meets(key.into()))
            })?;
        }

        MOUSE_EVENTS.iter().try_for_each(|event| self.engine.declare(&format!("event mouse.{event}")))?;
        let pointer = |state: &State| state.input.pointer - state.stage.scroll(false);
        self.property("/// The pointer, on the stage.\nmouse.x: float", move |state| pointer(state).x)?;
        self.property("/// The pointer, on the stage.\nmouse.y: float", move |state| pointer(state).y)?;
        self.property("/// Whether the pointer is in the window.\nmouse.inside: bool", |state| state.input.is_inside)?;
        self.property("/// Whether the button is held.\nmouse.held: bool", |state| state.input.is_button_held)?;
        self.property("/// Notches of the wheel, to the right.\nmouse.wheel_x: float", |state| state.input.wheel.x)?;
        self.property("/// Notches of the wheel, away from the user.\nmouse.wheel_y: float", |state| {
            state.input.wheel.y
        })
    }

    fn declare_stage(self) -> Result<()> {
        LIBRARIES.iter().try_for_each(|name| self.engine.declare(&format!("library q0.{name}")))?;
        [ON_COLLIDE, ON_SEPARATE].iter().try_for_each(|name| self.engine.declare(&format!("hook {name}")))?;
        self.property("/// In pixels.\nstage.width: int", |state| state.project.0.settings.width)?;
        self.property("/// In pixels.\nstage.height: int", |state| state.project.0.settings.height)?;
        self.property("/// The name of the scene that is playing.\nstage.scene: string", |state| {
            state.stage.scene.name.clone()
        })?;
        // The world's own is right only from its first step on.
        self.property("/// The length of a tick, in seconds.\ntime.dt: float", |state| {
            1.0 / f64::from(state.project.0.settings.fps)
        })?;
        let playheads: [Reading<stage::Object, Value>; 2] = [
            ("/// The frame that the caller's timeline is on.\nframe: int", |object| object.frame.into()),
            ("/// The last label at or before that frame, or null.\nlabel", |object| {
                object.declared.timeline.label_at(object.frame).map_or(Value::Null, Value::string)
            }),
        ];
        for (declaration, get) in playheads {
            let state = Arc::clone(self.state);
            self.engine.caller_property(declaration, move |entity| {
                let state = &mut *state.lock();
                state.caller(entity).map(|key| get(&state.stage.objects[&key]))
            })?;
        }
        Ok(())
    }

    /// Makes an object's name a global. A name that is not a word is only for commands and `Scene.find`.
    pub fn declare_object(self, name: &str) -> Result<(), String> {
        if name.starts_with(|first: char| first.is_numeric())
            || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        {
            return Ok(());
        }
        let own = name.to_owned();
        let declare = || {
            self.property(&format!("/// An object of a scene.\n{name}: Entity"), move |state| state.object_named(&own))
        };
        match NEEDED_NAMES.contains(&name) || declare().is_err() {
            true => Err(format!("an object cannot be named '{name}', since that already means something in scripts")),
            false => Ok(()),
        }
    }
}

/// The names of the objects of every scene, each with the file and line of one that has it.
pub fn object_names(project: &Project) -> BTreeMap<&str, &(String, usize)> {
    let objects = project.0.scenes.iter().flat_map(|scene| &scene.objects);
    let named = objects.filter(|object| !object.name.is_empty() && object.name != STAGE);
    named.map(|object| (object.name.as_str(), &object.place)).collect()
}

/// An engine with the project's declarations, which will run nothing.
fn dry_engine(project: &Project) -> (Engine, Result<(), ProjectError>) {
    let (engine, state) = (Engine::new(), Arc::new(Mutex::new(State::new(project))));
    let host = Host { engine: &engine, state: &state };
    host.declare();
    let refused = object_names(project).into_iter().filter_map(|(name, (file, line))| {
        host.declare_object(name).err().map(|message| (file.clone(), *line, message))
    });
    let verdict = ProjectError::check(refused.collect());
    (engine, verdict)
}

pub fn check_names(project: &Project) -> Result<(), ProjectError> {
    dry_engine(project).1
}

pub fn declarations(project: &Project) -> String {
    dry_engine(project).0.declarations()
}

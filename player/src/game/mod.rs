//! A game in progress: its ticks, its scenes, and every call into its scripts.

mod console;
mod mouse;
mod objects;

pub use console::{Console, say};

use crate::host::{self, Host, ON_COLLIDE, ON_SEPARATE, Shared, State};
use crate::input::Event;
use crate::project::Project;
use crate::scene::STAGE;
use crate::stage::{Contact, ROOT, Stage};
use cog_runtime::{CanvasElement, CompiledScript, Engine, Entity, ErrorKind, Value, World};
use parking_lot::Mutex;
use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// Scenes that switch to each other as they start go on doing so in later ticks.
const MOST_SWITCHES: usize = 8;

pub struct Game {
    engine: Engine,
    pub world: World,
    pub state: Shared,
    pub console: Arc<Mutex<Console>>,
    /// By path from the project's root, each with its imports.
    scripts: HashMap<String, (CompiledScript, Vec<String>)>,
    object_names: HashSet<String>,
    /// Those of the scenes' own scripts so far. They outlast a switch.
    stage_imports: HashSet<String>,
    mouse: mouse::Mouse,
    /// What scripts have set on canvases, and no object shows.
    pub loose_elements: Vec<CanvasElement>,
    /// A script has had to be interrupted, and would probably need it again in the next tick.
    pub is_stuck: Cell<bool>,
    /// An object has no script, since its top level failed.
    pub has_failed_start: Cell<bool>,
}

impl Game {
    /// Gives none if a script has mistakes, which have then been shown. Nothing has run yet.
    pub fn new(project: &Project, engine: Engine) -> Option<Game> {
        let (state, console) = (Arc::new(Mutex::new(State::new(project))), Arc::new(Mutex::new(Console::default())));
        Host { engine: &engine, state: &state }.declare();
        let sink = Arc::clone(&console);
        engine.on_log(move |line| sink.lock().log(line));
        let mut game = Game {
            world: engine.world().clone(),
            engine,
            state,
            console,
            scripts: HashMap::new(),
            object_names: HashSet::new(),
            stage_imports: HashSet::new(),
            mouse: mouse::Mouse::default(),
            loose_elements: Vec::new(),
            is_stuck: Cell::new(false),
            has_failed_start: Cell::new(false),
        };
        game.declare_objects(project);
        game.compile(project).then_some(game)
    }

    pub fn project(&self) -> Project {
        self.state.lock().project.clone()
    }

    /// Those that are not declared yet. Opening the project has checked them.
    pub fn declare_objects(&mut self, project: &Project) {
        for name in host::object_names(project).into_keys().filter(|name| self.object_names.insert((*name).to_owned()))
        {
            let declared = Host { engine: &self.engine, state: &self.state }.declare_object(name);
            declared.unwrap_or_else(|message| self.console.lock().report(&message));
        }
    }

    /// Compiles the scripts that are new, and notes the imports of all. Gives whether all loaded.
    pub fn compile(&mut self, project: &Project) -> bool {
        let mut is_whole = true;
        for (name, path) in project.0.script_names().into_iter().zip(project.scripts()) {
            let known = self.scripts.get(name).map(|(script, _)| script.clone());
            match known.or_else(|| self.note(self.world.compile(path))) {
                Some(script) => _ = self.scripts.insert(name.to_owned(), (script.clone(), script.imports())),
                None => is_whole = false,
            }
        }
        let scene = Arc::clone(&self.state.lock().stage.scene);
        self.take_imports(&scene);
        is_whole
    }

    fn take_imports(&mut self, scene: &crate::scene::Scene) {
        let imports = scene.objects.get(ROOT).into_iter().flat_map(|root| self.imports_of(root));
        let imports: Vec<String> = imports.map(str::to_owned).collect();
        self.stage_imports.extend(imports);
    }

    /// Shows a failure, and lets the game go on.
    pub fn note<T>(&self, outcome: cog_runtime::Result<T>) -> Option<T> {
        let show = |error: &cog_runtime::Error| match error.kind() {
            // The entity has gone meanwhile, or was spawned with a script of its own.
            ErrorKind::Quit | ErrorKind::Refused => {}
            ErrorKind::Interrupted => {
                self.is_stuck.set(true);
                let report = error.to_string().replacen(
                    error.message(),
                    "timeout: the tick was still running, so it was ended here",
                    1,
                );
                self.console.lock().report(&report);
            }
            _ => self.console.lock().report(&error.to_string()),
        };
        outcome.inspect_err(show).ok()
    }

    fn is_running(&self) -> bool {
        !self.is_stuck.get() && self.world.quit_status().is_none()
    }

    /// Frame 0 of the game, or of the scene that is playing when a scene file has been edited.
    pub fn begin(&mut self, project: &Project) {
        let mut state = self.state.lock();
        let same = project.0.scenes.iter().position(|scene| scene.name == state.stage.scene.name);
        // A bitmap's position may have changed with the edit.
        state.icon = project.0.settings.icon;
        (state.project, state.next_scene) = (project.clone(), Some(same.unwrap_or(project.0.settings.start)));
        drop(state);
        self.end_tick();
    }

    pub fn tick(&mut self, events: &[Event]) {
        if !events.is_empty() {
            events.iter().for_each(|event| self.take_event(*event));
            self.settle();
        }
        let dt = 1.0 / f64::from(self.project().0.settings.fps);

        let contacts = self.state.lock().stage.step_physics(dt);
        if !contacts.is_empty() {
            contacts.iter().for_each(|contact| self.send_contact(contact));
            self.settle();
        }
        self.state.lock().stage.step_particles(dt);

        self.state.lock().stage.advance(|key, object| match key {
            ROOT => self.stage_imports.contains("q0.input"),
            _ => self.imports_of(&object.declared).any(|name| matches!(name, "q0.object" | "q0.input" | "q0.mouse")),
        });
        self.settle();
        if self.is_running() {
            self.note(self.world.step(dt));
        }
        self.settle();
        self.send_crossings();
        self.state.lock().input.end_tick();
        self.end_tick();
    }

    fn imports_of<'a>(&'a self, object: &'a crate::scene::Object) -> impl Iterator<Item = &'a str> {
        object.scripts().filter_map(|name| self.scripts.get(name)).flat_map(|(_, imports)| imports).map(String::as_str)
    }

    fn end_tick(&mut self) {
        self.settle();
        for _ in 0..MOST_SWITCHES {
            let Some(next) = self.state.lock().next_scene.filter(|_| self.is_running()) else { break };
            self.enter(next);
        }
        self.show_canvases();
    }

    fn send_contact(&self, contact: &Contact) {
        let entity = |key| self.state.lock().stage.objects.get(&key).map(|object| object.entity.clone());
        let (Some(stage), Some(first), Some(second)) =
            (entity(ROOT), entity(contact.between.0), entity(contact.between.1))
        else {
            return;
        };
        let hook = if contact.has_begun { ON_COLLIDE } else { ON_SEPARATE };
        let calls: [(&Entity, &[&Entity]); 3] =
            [(&first, &[&second]), (&second, &[&first]), (&stage, &[&first, &second])];
        for (receiver, others) in calls {
            // A hook can count on the fields of what it is given.
            if first.is_alive() && second.is_alive() && self.is_running() {
                let others: Vec<Value> = others.iter().map(|other| (*other).clone().into()).collect();
                self.note(self.world.send(receiver, hook, &others));
            }
        }
    }

    fn enter(&mut self, index: usize) {
        let old = self.state.lock().stage.objects.get(&ROOT).map(|root| root.entity.clone());
        // The old scene is still there for the `on_destroy` hooks that this runs.
        let successor = old.and_then(|old| self.note(self.world.switch_scene(&old, &[])));
        let Some(entity) = successor.or_else(|| self.note(self.world.spawn(STAGE))) else { return };

        let scene = Arc::clone(&self.project().0.scenes[index]);
        self.take_imports(&scene);
        let mut state = self.state.lock();
        (state.stage, state.next_scene) = (Stage::new(Arc::clone(&scene)), None);
        state.stage.appear(ROOT, Arc::clone(&scene.objects[ROOT]), entity);
        drop(state);
        self.follow_timelines();

        let mut state = self.state.lock();
        let running = scene.emitters.iter().enumerate().filter(|(_, emitter)| emitter.is_running);
        running.for_each(|(index, _)| state.stage.start_emitter(index));
        if scene.physics.as_ref().is_some_and(|physics| physics.is_running)
            && let Ok(physics) = state.stage.live_physics()
        {
            physics.is_running = true;
        }
        drop(state);
        self.settle();
    }

    fn show_canvases(&mut self) {
        self.loose_elements = self.world.canvas_elements();
        let stage = &mut self.state.lock().stage;
        self.loose_elements.retain(|element| {
            let shows = |declared: &crate::scene::Object| {
                declared.element.as_ref().is_some_and(|(canvas, id)| *canvas == element.canvas && *id == element.id)
            };
            for object in stage.objects.values_mut().filter(|object| shows(&object.declared)) {
                object.is_visible = element.visible.unwrap_or(object.is_visible);
                let text = element.text.clone().or(element.value.map(|value| Value::Float(value).to_string()));
                match text.and_then(|text| object.look.as_ref()?.with_text(&text)) {
                    Some(look) => object.look = Some(look),
                    None => object.shown_part = element.value.unwrap_or(1.0),
                }
            }
            element.visible != Some(false) && !stage.scene.objects.iter().any(|declared| shows(declared))
        });
    }
}

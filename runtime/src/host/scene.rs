//! A world's scene as its host drives it: making entities, running scripts on them, and sending them events.

use super::entity::Entity;
use super::script::Script;
use super::values::{Root, Value};
use super::world::World;
use super::{Core, Raw};
use crate::builtins::canvas_elements;
use crate::error::{Error, Result};
use crate::heap::{self, ThreadState};
use crate::image::{UnitId, entity_slot};

/// A script file that is part of a world's program, ready to [attach](World::attach) or [run](World::run).
///
/// It stands for the newest version of that file that the world has.
#[derive(Clone, Debug)]
pub struct CompiledScript {
    pub(super) world: World,
    pub(super) unit: super::reloading::UnitHandle,
}

impl CompiledScript {
    fn newest(&self, core: &Core) -> UnitId {
        let (units, own) = (&core.image.tables.units, core.host.unit(self.unit));
        let file = units[own.index()].file;
        units.iter().rposition(|unit| unit.file == file && !unit.is_module).map_or(own, UnitId::new)
    }

    fn unit_in(&self, world: &World, core: &Core) -> Result<UnitId> {
        match std::sync::Arc::ptr_eq(self.world.home(), world.home()) {
            true => Ok(self.newest(core)),
            false => Err(Error::refused("a script that one world compiled cannot run in another")),
        }
    }

    /// The libraries that it names in `import` statements.
    pub fn imports(&self) -> Vec<String> {
        self.world.home().access(|core| core.image.tables.units[self.newest(core).index()].imports.clone())
    }
}

/// What scripts have set for one element of a canvas. What they have not set is none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CanvasElement {
    /// The name that `Scene.canvas` was given.
    pub canvas: String,
    /// The element's own name.
    pub id: String,
    /// From `set_text`.
    pub text: Option<String>,
    /// From `set_visible`.
    pub visible: Option<bool>,
    /// From `set_value`.
    pub value: Option<f64>,
}

impl Core {
    fn own_entity(&self, entity: &Entity) -> Result<heap::Object> {
        entity.0.raw_in(self).ok_or_else(|| Error::refused("an entity of one world cannot be used in another"))
    }

    fn living_entity(&self, entity: &Entity) -> Result<heap::Object> {
        Some(self.own_entity(entity)?)
            .filter(|entity| self.is_alive(*entity))
            .ok_or_else(|| Error::refused("the entity was destroyed"))
    }

    fn import_all(&mut self, values: &[Value]) -> Result<Vec<Raw>> {
        values.iter().map(|value| self.import(value)).collect()
    }
}

impl World {
    /// Runs the tasks that `queue` leaves. It may be called twice, and leaves none if it fails.
    fn run_queued<T>(&self, queue: impl Fn(&mut Core) -> Result<T>) -> Result<T> {
        let mut running = self.begin_running(None, u64::MAX)?;
        let result = running.with(|core| core.with_room(queue))?;
        running.drive();
        running.failure.take().map_or(Ok(result), Err)
    }

    /// Makes an entity that has no script.
    pub fn spawn(&self, name: &str) -> Result<Entity> {
        self.home().access(|core| {
            core.with_room(|core| {
                let name = core.heap.new_text(name)?;
                let entity = core.new_entity(name, [0.0; 3])?;
                Ok(Entity::of(core, entity))
            })
        })
    }

    /// The live entities, oldest first.
    pub fn entities(&self) -> Vec<Entity> {
        self.home().access(|core| {
            let all: Vec<heap::Object> = core.scene.directory.all().collect();
            all.into_iter().map(|entity| Entity::of(core, entity)).collect()
        })
    }

    /// Gives an entity its script, and runs the modules that it needs, its top level, then `start()`.
    ///
    /// An entity has one script. If the top level fails, the entity lives on without it.
    pub fn attach(&self, entity: &Entity, script: &CompiledScript) -> Result<Script> {
        let mut running = self.begin_running(None, u64::MAX)?;
        let attached = running.with(|core| {
            let (entity, unit) = (core.living_entity(entity)?, script.unit_in(self, core)?);
            if core.script_state(entity).is_some() {
                return Err(Error::refused("the entity has a script already"));
            }
            core.attach_script(entity, unit, None, true)?;
            Ok(Script::new(self.clone(), core, unit, entity))
        })?;
        running.is_loading = true;
        running.drive();
        let Some(failure) = running.failure.take() else { return Ok(attached) };
        running.with(|core| {
            let entity = attached.raw_entity(core);
            core.end_updates(entity);
            entity.set(&mut core.heap, entity_slot::STATE, Raw::NULL);
        });
        Err(failure)
    }

    /// Runs a script's top level with the entity as `self`, and none of its hooks, as for a frame
    /// of a timeline. The entity keeps its own script. A script's error goes to the log.
    pub fn run(&self, entity: &Entity, script: &CompiledScript) -> Result<()> {
        self.run_queued(|core| Ok(core.queue_frame_script(core.living_entity(entity)?, script.unit_in(self, core)?)?))
    }

    /// Calls a function of an entity's script as a hook, as `entity.send` does. Gives null if there
    /// is no such function, or it waits or fails. A script's error goes to the log.
    pub fn send(&self, entity: &Entity, name: &str, args: &[Value]) -> Result<Value> {
        let hook = self.run_queued(|core| {
            let entity = core.own_entity(entity)?;
            let Some((function, context)) = core.hook_named(entity, name) else { return Ok(None) };
            let (arguments, thread) =
                (core.import_all(args)?, core.heap.new_thread(ThreadState::Running, Some(entity)));
            core.call_in(thread, function, context.into(), &arguments);
            Ok(Some(Root::new(core, thread.into())))
        })?;
        Ok(self.home().access(|core| {
            let thread = hook.and_then(|hook| hook.get(core).as_thread());
            let finished = thread.filter(|thread| thread.state() == ThreadState::Finished);
            finished.map_or(Value::Null, |thread| core.export(thread.result()))
        }))
    }

    /// Calls the functions that an entity's threads gave to `listen` for this event, in that order.
    /// Without an entity, it calls those of modules. A script's error goes to the log.
    pub fn emit(&self, entity: Option<&Entity>, event: &str, args: &[Value]) -> Result<()> {
        self.run_queued(|core| {
            let owner = entity.map(|entity| core.own_entity(entity)).transpose()?;
            let (event, arguments) = (core.heap.new_text(event)?, core.import_all(args)?);
            core.queue_listeners(owner, event.into(), &arguments);
            Ok(())
        })
    }

    /// Destroys an entity, as `entity.destroy()` does.
    pub fn destroy(&self, entity: &Entity) -> Result<()> {
        self.run_queued(|core| core.own_entity(entity).map(|entity| core.destroy(entity)))
    }

    /// Ends a scene: destroys every entity but those to keep, then empties `level` and the canvases.
    ///
    /// `stage` is the entity that has the scene's own script. Gives the next scene's, which has the same name
    /// and no script, and takes over what q0lang scripts have set, defined and subscribed to.
    pub fn switch_scene(&self, stage: &Entity, keep: &[Entity]) -> Result<Entity> {
        let successor = self.spawn(&stage.name())?;
        let handed_over = self.home().access(|core| {
            core.with_room(|core| Ok(core.hand_over(core.own_entity(stage)?, core.own_entity(&successor)?)?))
        });
        let kept: Vec<Entity> = keep.iter().chain([&successor]).cloned().collect();
        let outcome = handed_over.and_then(|()| self.destroy(stage).and(self.clear_scene(&kept)));
        outcome.inspect_err(|_| _ = self.destroy(&successor)).map(|()| successor)
    }

    fn clear_scene(&self, keep: &[Entity]) -> Result<()> {
        // An `on_destroy` may spawn more, and one that always does must not hold the scene up for ever.
        const ROUNDS: usize = 8;
        let mut outcome = Ok(());
        for _ in 0..ROUNDS {
            for entity in self.entities().iter().filter(|entity| !keep.contains(entity)) {
                outcome = outcome.and(self.destroy(entity));
            }
        }
        self.home().access(|core| {
            core.map_clear(core.globals.level);
            canvas_elements(core).into_iter().for_each(|(_, elements)| core.map_clear(elements));
        });
        outcome
    }

    /// Every element of every canvas, in the order they were first set.
    pub fn canvas_elements(&self) -> Vec<CanvasElement> {
        let owned = |text: Raw| text.as_text().map(|text| text.as_str().to_owned());
        self.home().access(|core| {
            let mut all = Vec::new();
            for (canvas, elements) in canvas_elements(core) {
                all.extend(core.map_entries(elements).filter_map(|(id, properties)| {
                    let [text, visible, value] = crate::builtins::canvas_properties(properties.as_array()?);
                    let visible = (!visible.is_null()).then(|| visible.is_truthy());
                    let (canvas, id) = (owned(canvas)?, owned(id)?);
                    Some(CanvasElement { canvas, id, text: owned(text), visible, value: value.as_number() })
                }));
            }
            all
        })
    }
}

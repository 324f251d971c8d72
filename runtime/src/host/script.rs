//! A loaded script: its variables and functions, by name.

use super::entity::Entity;
use super::reloading::UnitHandle;
use super::thread::Thread;
use super::values::{Arguments, FromValue, Function, Root, Target, Value, discard};
use super::world::World;
use super::{Core, Raw};
use crate::error::{Error, ErrorKind, Result};
use crate::guess::did_you_mean;
use crate::heap;
use crate::image::{LayoutId, UnitId};
use crate::ops::Member;
use crate::tag::Tag;
use std::marker::PhantomData;
use std::sync::Arc;

/// One instance of a script, attached to an entity in a [`World`].
///
/// Clones are the same instance. Dropping it leaves the entity in the world; [`unload`](Script::unload) removes it.
#[derive(Clone)]
pub struct Script(Arc<Instance>);

struct Instance {
    world: World,
    unit: UnitHandle,
    entity: Root,
    state: Root,
}

impl std::fmt::Debug for Script {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Script").field(&self.entity()).finish()
    }
}

impl Script {
    pub(super) fn new(world: World, core: &mut Core, unit: UnitId, entity: heap::Object) -> Script {
        let state = Root::new(core, core.script_state(entity).into());
        Script(Arc::new(Instance {
            world,
            unit: core.host.handle_of(unit),
            entity: Root::new(core, entity.into()),
            state,
        }))
    }

    #[inline]
    pub(super) fn raw_entity(&self, core: &Core) -> heap::Object {
        self.0.entity.get(core).as_object().expect("the root holds an entity")
    }

    pub(super) fn unit(&self, core: &Core) -> UnitId {
        core.host.unit(self.0.unit)
    }

    pub(super) fn unit_and_state(&self, core: &Core) -> (UnitId, Option<heap::Object>) {
        (self.unit(core), self.0.state.get(core).as_object())
    }

    /// The world that it is in.
    #[inline]
    pub fn world(&self) -> &World {
        &self.0.world
    }

    /// The entity that it is attached to, which it knows as `self`.
    pub fn entity(&self) -> Entity {
        self.world().home().access(|core| Entity::of(core, self.raw_entity(core)))
    }

    /// The unit and the state that hold a name, and the name without its module's.
    fn locate<'name>(&self, core: &Core, name: &'name str) -> Option<(UnitId, heap::Object, &'name str)> {
        let Some((module, own)) = name.rsplit_once('.') else {
            return Some((self.unit(core), self.0.state.get(core).as_object()?, name));
        };
        let units = &core.image.tables.units;
        // The script's own modules come first, since another project's may have the same name.
        let candidates = units[self.unit(core).index()].uses.iter().copied().chain((0..units.len()).map(UnitId::new));
        let mut modules = candidates.filter(|unit| units[unit.index()].is_module);
        let is_named = |unit: &UnitId| units[unit.index()].name == module;
        let is_last_part = |unit: &UnitId| units[unit.index()].name.rsplit('.').next() == Some(module);
        let unit = modules.clone().find(is_named).or_else(|| modules.find(is_last_part))?;
        Some((unit, core.machine.module_state(unit).as_object()?, own))
    }

    /// A q0lang script keeps its variables and functions there, under flat names.
    fn q0_variables(&self, core: &Core) -> Option<heap::Object> {
        core.q0_variables_of_state(self.0.state.get(core).as_object()?)
    }

    fn variable(&self, core: &Core, name: &str) -> Option<(heap::Object, usize)> {
        let (_, state, name) = self.locate(core, name)?;
        let Member::Field(slot) = core.members.spelled(state.layout(), name)? else { return None };
        Some((state, slot as usize))
    }

    /// The value of a top-level variable or constant, by its full name: `score`, or `army.recruits`
    /// in a module. Gives none if there is no such variable, or its declaration has not run.
    pub fn global(&self, name: &str) -> Option<Value> {
        self.world().home().access(|core| {
            let value = match self.q0_variables(core) {
                Some(variables) => core.q0_variable(variables, name)?,
                None => self.variable(core, name).and_then(|(state, slot)| core.get_slot(state, slot).ok())?,
            };
            Some(core.export(value))
        })
    }

    /// Assigns a top-level variable. A typed one checks the value, and a constant is refused.
    pub fn set_global(&self, name: &str, value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        self.world().home().access(|core| {
            if let Some(variables) = self.q0_variables(core) {
                return core.with_room(|core| {
                    core.import_then(&value, |core, value| core.set_q0_variable(variables, name, value))
                });
            }
            let Some((state, slot)) = self.variable(core, name) else {
                let layout = self.locate(core, name).map_or(LayoutId::EMPTY_MAP, |(_, state, _)| state.layout());
                let known = core
                    .image
                    .tables
                    .layout(layout)
                    .fields
                    .iter()
                    .skip(1)
                    .map(|field| core.image.tables.text(field.name));
                let guess = did_you_mean(name.rsplit('.').next().unwrap_or(name), known);
                return Err(Error::refused(format!("the script has no variable '{name}'{guess}")));
            };
            core.with_room(|core| {
                core.import_then(&value, |core, value| {
                    let value = core.checked_for_field(state.layout(), slot, value)?;
                    core.set_slot(state, slot, value, false)
                })
            })
        })
    }

    /// Finds a function by its full name: `update`, `army.recruit`, a class such as `Unit`, or a
    /// method such as `Unit::hit`, whose first argument is the instance. A top-level variable that
    /// holds a function counts too.
    pub fn function(&self, name: &str) -> Option<Function> {
        let (path, method) = name.split_once("::").map_or((name, None), |(class, method)| (class, Some(method)));
        self.world().home().access(|core| {
            if let Some(variables) = self.q0_variables(core) {
                let function = core.q0_variable(variables, &crate::q0lang::function_key(name))?;
                return Some(Function::of(core, function, Target::Value));
            }
            let (unit, state, own) = self.locate(core, path)?;
            let tables = &core.image.tables;
            let class = tables.units[unit.index()]
                .classes
                .iter()
                .find(|(layout, _)| tables.layout(*layout).name == own)
                .copied();
            // The same value that the script has, so that the two are equal.
            let context = if tables.units[unit.index()].is_module { core.machine.no_context } else { state };
            let (value, target) = match (class, method) {
                (Some((layout, _)), Some(method)) => {
                    let Member::Method(function) = core.members.spelled(layout, method)? else { return None };
                    (Raw::function(Tag::Function, function, context), Target::MethodOf(own.into()))
                }
                (Some((_, constructor)), None) => (Raw::function(Tag::Class, constructor, context), Target::Value),
                (None, Some(_)) => return None,
                (None, None) => match core.members.spelled(state.layout(), own)? {
                    Member::Method(function) => (Raw::function(Tag::Function, function, context), Target::Value),
                    Member::Field(slot) => (
                        Some(state.get(&core.heap, slot as usize)).filter(|held| held.as_callable().is_some())?,
                        Target::Value,
                    ),
                    _ => return None,
                },
            };
            Some(Function::of(core, value, target))
        })
    }

    /// Finds a function as [`function`](Script::function) does, to be called with Rust types:
    /// `script.typed_function::<(i64, f64), bool>("hit")`.
    pub fn typed_function<A: Arguments, R: FromValue>(&self, name: &str) -> Result<TypedFunction<A, R>> {
        let Some(function) = self.function(name) else {
            return Err(self.world().home().access(|core| {
                let layout = self.locate(core, name).map_or(LayoutId::EMPTY_MAP, |(_, state, _)| state.layout());
                let known =
                    core.image.tables.layout(layout).methods.iter().map(|(name, _)| core.image.tables.text(*name));
                Error::refused(format!("the script has no function '{name}'{}", did_you_mean(name, known)))
            }));
        };
        self.world().home().access(|core| function.check_count(core, A::COUNT))?;
        Ok(TypedFunction { script: self.clone(), function, name: name.to_owned(), types: PhantomData })
    }

    /// Makes a script thread that will call the function. Nothing runs until [`Thread::run`].
    pub fn call(&self, function: &Function, args: Vec<Value>) -> Result<Thread> {
        Thread::new(self, function, &args)
    }

    /// Calls a function to its end, with no budget. If it waits, this gives null and the function goes on in later steps.
    pub fn invoke(&self, function: &Function, args: &[Value]) -> Result<Value> {
        self.world().invoke_for(Some(self), function, args)
    }

    /// Destroys its entity: `on_destroy` runs, and its threads and timers stop. Its variables can still be read.
    pub fn unload(&self) -> Result<()> {
        let mut running = self.world().begin_running(None, u64::MAX)?;
        running.with(|core| core.destroy(self.raw_entity(core)));
        running.drive();
        running.failure.take().map_or(Ok(()), Err)
    }
}

/// A script's function, with the Rust types of its arguments and its result. It is the quickest way to call one.
pub struct TypedFunction<A, R> {
    script: Script,
    function: Function,
    name: String,
    types: PhantomData<fn(A) -> R>,
}

impl<A, R> Clone for TypedFunction<A, R> {
    fn clone(&self) -> Self {
        TypedFunction {
            script: self.script.clone(),
            function: self.function.clone(),
            name: self.name.clone(),
            types: PhantomData,
        }
    }
}

impl<A, R> std::fmt::Debug for TypedFunction<A, R> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("TypedFunction").field(&self.name).finish()
    }
}

impl<A: Arguments, R: FromValue> TypedFunction<A, R> {
    /// Calls it as [`Script::invoke`] does. A result of another type is an error, unless `R` is `()`.
    #[inline]
    pub fn call(&self, args: A) -> Result<R> {
        let values = args.into_values();
        let result = self.script.world().invoke_as(
            Some(&self.script),
            &self.function,
            values.as_ref(),
            R::from_plain,
            |result| {
                let got = result.as_ref().map_or("nothing yet, since it is waiting", Value::type_name);
                R::from_value(result.unwrap_or_default()).ok_or_else(|| {
                    let message = format!("{} gave {got}, and the host expected {}", self.name, R::wanted());
                    Error::new(ErrorKind::WrongResult, message)
                })
            },
        );
        discard(values);
        result
    }
}

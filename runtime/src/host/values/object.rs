//! Handles to instances, functions, script threads and the host's own objects.

use super::Value;
use super::handle::Root;
use crate::error::{Error, Result};
use crate::heap;
use crate::host::link::AnyObject;
use crate::host::{Core, Raw};
use crate::image::FunctionId;
use std::sync::{Arc, Weak};

/// An instance of a script's class, an entity or a canvas. Each method is one step, safe from any OS thread.
#[derive(Clone, PartialEq)]
pub struct Object(pub(super) Arc<Root>);

impl Object {
    pub(in crate::host) fn of(core: &mut Core, object: heap::Object) -> Object {
        Object(Arc::new(Root::new(core, object.into())))
    }

    pub(in crate::host) fn access<T>(&self, work: impl FnOnce(&mut Core, heap::Object) -> T) -> T {
        self.0.access(|core, object| work(core, object.as_object().expect("the root holds an object")))
    }

    /// Gives none if it is another world's.
    pub(in crate::host) fn raw_in(&self, core: &Core) -> Option<heap::Object> {
        self.0.is_in(core).then(|| self.0.get(core).as_object())?
    }

    /// What `type_of` gives for it.
    pub fn class_name(&self) -> String {
        self.0.access(|core, object| core.type_name(object).to_owned())
    }

    /// What `object.name` gives in a script: a field, a method bound to the instance, or a variable
    /// of an entity's script. Gives none where that would be an error.
    pub fn get(&self, name: &str) -> Option<Value> {
        self.0.access(|core, object| {
            let name = core.members.text_id(name).filter(|_| !name.starts_with('<'))?;
            core.get_field(object, name).ok().map(|value| core.export(value))
        })
    }

    /// Assigns a field. A typed one checks the value; a constant, or a name that is not a field, is refused.
    pub fn set(&self, name: &str, value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        self.0.access(|core, object| {
            let Some(name) = core.members.text_id(name).filter(|_| !name.starts_with('<')) else {
                let guess = crate::guess::did_you_mean(name, core.field_names(object));
                return Err(Error::refused(format!("{} has no field '{name}'{guess}", core.type_name(object))));
            };
            core.with_room(|core| core.import_then(&value, |core, value| core.set_field(object, name, value)))
        })
    }

    /// The fields that are set, with their values, in the order of their declarations.
    pub fn fields(&self) -> Vec<(String, Value)> {
        let entries = self.0.access(|core, object| object.as_object().map(|object| core.export_entries(object)));
        entries.into_iter().flatten().map(|(name, value)| (name.to_string(), value)).collect()
    }
}

#[derive(Clone, PartialEq)]
pub enum Target {
    Value,
    /// A method of the class with this name, whose instance is the first argument.
    MethodOf(Arc<str>),
}

/// A script's function, closure, bound method or class, for [`Script::call`](crate::Script::call) and its kin.
#[derive(Clone, PartialEq)]
pub struct Function {
    pub(super) root: Arc<Root>,
    pub(super) target: Target,
}

impl Function {
    pub(in crate::host) fn of(core: &mut Core, value: Raw, target: Target) -> Function {
        Function { root: Arc::new(Root::new(core, value)), target }
    }

    #[inline]
    fn callee(&self, core: &Core) -> Result<(FunctionId, Raw)> {
        let callee = self.root.is_in(core).then(|| self.root.get(core).as_callable()).flatten();
        callee.ok_or_else(|| Error::refused("a function of one world cannot be called in another"))
    }

    /// The function and its context, if a call with this many arguments needs no adjusting.
    #[inline(always)]
    pub(in crate::host) fn taking_exactly(&self, core: &Core, count: usize) -> Option<(FunctionId, Raw)> {
        let callee =
            (self.target == Target::Value && self.root.is_in(core)).then(|| self.root.get(core).as_callable())??;
        let signature = &core.image.function(callee.0).signature;
        (count == signature.parameters as usize && !signature.variadic).then_some(callee)
    }

    pub(in crate::host) fn check_count(&self, core: &Core, count: usize) -> Result<()> {
        let signature = &core.image.function(self.callee(core)?.0).signature;
        let Some(count) = count.checked_sub((self.target != Target::Value).into()) else {
            return Err(Error::refused(format!(
                "the method {} needs an instance as its first argument",
                signature.name
            )));
        };
        Ok(signature.check_count(count)?)
    }

    /// Fills `registers` with the context and one value for each parameter.
    #[inline]
    pub(in crate::host) fn prepare(
        &self,
        core: &mut Core,
        args: &[Value],
        registers: &mut Vec<Raw>,
    ) -> Result<FunctionId> {
        let (function, context) = self.callee(core)?;
        registers.clear();
        registers.extend((self.target == Target::Value).then_some(context));
        for argument in args {
            registers.push(core.import(argument)?);
        }
        let signature = &core.image.function(function).signature;
        if self.target != Target::Value || signature.variadic || args.len() != signature.parameters as usize {
            self.adjust(core, function, args.len(), registers)?;
        }
        Ok(function)
    }

    fn adjust(&self, core: &mut Core, function: FunctionId, count: usize, registers: &mut Vec<Raw>) -> Result<()> {
        self.check_count(core, count)?;
        let signature = &core.image.function(function).signature;
        if let Target::MethodOf(class) = &self.target
            && !registers[0].as_object().map(|object| core.image.tables.layout(object.layout())).is_some_and(|layout| {
                layout.name == **class && layout.methods.iter().any(|(_, method)| *method == function)
            })
        {
            let got = core.describe(registers[0]);
            return Err(Error::refused(format!(
                "{class}::{} needs an instance of {class} as its first argument, got {got}",
                signature.name
            )));
        }
        if signature.variadic {
            let all = core.heap.array_of(registers.drain(1..))?;
            registers.push(all.into());
        } else {
            registers.resize(signature.parameters as usize + 1, Raw::UNSET);
        }
        Ok(())
    }
}

/// A thread that a script made. The host can hold it and hand it back.
#[derive(Clone, PartialEq)]
pub struct ScriptThread(pub(super) Arc<Root>);

impl ScriptThread {
    /// Whether it has ended.
    pub fn is_done(&self) -> bool {
        self.0.access(|core, thread| thread.as_thread().is_some_and(|thread| core.is_done(thread)))
    }
}

/// A handle to one of the host's own objects. See [`Value::host`].
#[derive(Clone)]
pub struct HostObject(pub(super) Weak<AnyObject>);

impl HostObject {
    pub(super) fn new<T: Send + Sync + 'static>(object: &Arc<T>) -> HostObject {
        HostObject(Arc::downgrade(object) as Weak<AnyObject>)
    }

    /// The object, if it still exists and is a `T`.
    pub fn get<T: Send + Sync + 'static>(&self) -> Option<Arc<T>> {
        self.0.upgrade()?.downcast().ok()
    }

    /// Whether the host has dropped the object.
    pub fn is_stale(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl PartialEq for HostObject {
    fn eq(&self, other: &HostObject) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

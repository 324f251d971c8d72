//! Values on their way into and out of a world.

use super::handle::{Container, Contents, Root};
use super::{Array, Function, HostObject, Map, Object, ScriptThread, Target, Value};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::{self, View};
use crate::host::{Core, Raw};
use crate::image::LayoutKind;
use crate::world::{Outcome, Unwind};
use parking_lot::ReentrantMutex;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

/// Another OS thread may hold a guard on a new container while it waits for the world that is adopting it.
const PATIENCE: Duration = Duration::from_secs(1);

impl From<Unwind> for Error {
    fn from(unwind: Unwind) -> Error {
        match unwind {
            Unwind::OutOfMemory => heap::OutOfMemory.into(),
            other => Error::refused(other.into_message().unwrap_or_default()),
        }
    }
}

#[cold]
fn refusal_in_script(error: Error) -> Unwind {
    match error.kind() {
        // Not `Unwind::OutOfMemory`, which would have the host called again.
        ErrorKind::OutOfMemory => Unwind::Error(Unwind::OUT_OF_MEMORY.into()),
        _ => Unwind::Error(error.message().into()),
    }
}

impl Value {
    /// The heap's form of a value that needs no heap.
    #[inline(always)]
    pub(in crate::host) fn to_plain(&self) -> Option<Raw> {
        Some(match *self {
            Value::Null => Raw::NULL,
            Value::Bool(truth) => truth.into(),
            Value::Integer(int) => int.into(),
            Value::Float(float) => float.into(),
            Value::Vec2(parts) => parts.into(),
            Value::Vec3(parts) => parts.into(),
            _ => return None,
        })
    }
}

/// Drops values, without a call for each when none holds anything.
#[inline(always)]
pub fn discard<T: AsRef<[Value]>>(values: T) {
    if values.as_ref().iter().all(|value| value.to_plain().is_some()) {
        std::mem::forget(values);
    }
}

/// A container that is being adopted. It stays locked until all that it holds is in the world too.
struct Newcomer {
    value: Value,
    raw: Raw,
    contents: Vec<Value>,
}

/// Either every new container that a value holds is adopted, or none is.
#[derive(Default)]
struct Adoption {
    newcomers: Vec<Newcomer>,
    by_address: FxHashMap<usize, Raw>,
}

fn unlock<T>(lock: &ReentrantMutex<RefCell<T>>) {
    // SAFETY: `Adoption::admit` locked it on this thread and forgot the guard, once for each call of this.
    unsafe { lock.force_unlock() }
}

impl Drop for Adoption {
    fn drop(&mut self) {
        for newcomer in &self.newcomers {
            match &newcomer.value {
                Value::Array(array) => unlock(&array.0.detached),
                Value::Map(map) => unlock(&map.0.detached),
                _ => {}
            }
        }
    }
}

impl Adoption {
    /// `value` is the array or the map whose inside is `container`.
    fn admit<T: Contents + Clone>(
        &mut self,
        core: &mut Core,
        value: &Value,
        container: &Arc<Container<T>>,
    ) -> Result<Raw> {
        if let Some(root) = container.root.get() {
            return core.own(root, value);
        }
        if let Some(raw) = self.by_address.get(&Arc::as_ptr(container).addr()) {
            return Ok(*raw);
        }
        let locked = container.detached.try_lock_for(PATIENCE);
        let locked = locked.ok_or_else(|| {
            Error::refused(format!(
                "{} cannot enter a world while another thread holds a guard on it",
                value.type_name()
            ))
        })?;
        if let Some(root) = container.root.get() {
            return core.own(root, value);
        }
        let raw = if let Value::Map(_) = value { core.new_map()?.into() } else { core.heap.new_array().into() };
        let contents = locked.borrow().clone().into_values();
        std::mem::forget(locked);
        self.newcomers.push(Newcomer { value: value.clone(), raw, contents });
        self.by_address.insert(Arc::as_ptr(container).addr(), raw);
        Ok(raw)
    }

    fn shallow(&mut self, core: &mut Core, value: &Value) -> Result<Raw> {
        match value {
            Value::String(text) => Ok(core.heap.new_text(text)?.into()),
            Value::Array(array) => self.admit(core, value, &array.0),
            Value::Map(map) => self.admit(core, value, &map.0),
            Value::Object(object) => core.own(&object.0, value),
            Value::Thread(thread) => core.own(&thread.0, value),
            Value::Function(function) if function.target == Target::Value => core.own(&function.root, value),
            Value::Function(_) => {
                Err(Error::refused("a method without its instance can be called, but is not a value"))
            }
            Value::Host(object) => {
                let object = object
                    .0
                    .upgrade()
                    .ok_or_else(|| Error::refused("the host object no longer exists, so its handle is stale"))?;
                let made = core.object_for(&object);
                // If that was the last `Arc`, the host's destructor runs now.
                let _ = core.lend(|| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(object))));
                Ok(made?
                    .ok_or_else(|| {
                        Error::refused("the host object's type was not declared before a script was loaded")
                    })?
                    .into())
            }
            _ => Ok(value.to_plain().unwrap_or(Raw::NULL)),
        }
    }

    fn fill(&mut self, core: &mut Core) -> Result<()> {
        let mut next = 0;
        while let Some(newcomer) = self.newcomers.get_mut(next) {
            let (raw, contents) = (newcomer.raw, std::mem::take(&mut newcomer.contents));
            let items = contents.iter().map(|item| self.shallow(core, item)).collect::<Result<Vec<Raw>>>()?;
            match raw.view() {
                View::Array(array) => items.into_iter().try_for_each(|item| array.push(&mut core.heap, item))?,
                _ => items.as_chunks().0.iter().try_for_each(|[key, value]| core.set_index(raw, *key, *value))?,
            }
            core.heap.check_room(0)?;
            next += 1;
        }
        Ok(())
    }

    fn settle(&self, core: &mut Core) {
        fn attach<T: Contents>(container: &Container<T>, root: Root) {
            container.root.get_or_init(|| root);
            drop(container.detached.lock().take());
        }
        for newcomer in &self.newcomers {
            match &newcomer.value {
                Value::Array(array) => attach(&array.0, Root::new(core, newcomer.raw)),
                Value::Map(map) => attach(&map.0, Root::new(core, newcomer.raw)),
                _ => {}
            }
        }
    }
}

impl Core {
    fn own(&self, root: &Root, value: &Value) -> Result<Raw> {
        match root.is_in(self) {
            true => Ok(root.get(self)),
            false => Err(Error::refused(format!("{} of one world cannot enter another", value.type_name()))),
        }
    }

    #[inline(always)]
    pub(in crate::host) fn import(&mut self, value: &Value) -> Result<Raw> {
        value.to_plain().map_or_else(|| self.adopt(value), Ok)
    }

    fn adopt(&mut self, value: &Value) -> Result<Raw> {
        self.import_then(value, |_, raw| Ok(raw))
    }

    /// As `import`, but if `then` refuses the value, its containers stay free to enter another world.
    pub(in crate::host) fn import_then<T>(
        &mut self,
        value: &Value,
        then: impl FnOnce(&mut Core, Raw) -> Outcome<T>,
    ) -> Result<T> {
        let mut adoption = Adoption::default();
        let raw = adoption.shallow(self, value)?;
        adoption.fill(self)?;
        let result = then(self, raw)?;
        adoption.settle(self);
        Ok(result)
    }

    /// As `import`, and may collect first, so every `Raw` that the caller has in hand is rooted.
    pub(in crate::host) fn import_with_room(&mut self, value: &Value) -> Result<Raw> {
        self.with_room(|core| core.import(value))
    }

    /// As `import`, where a refusal is an error in the script.
    #[inline(always)]
    pub(in crate::host) fn import_for_script(&mut self, value: &Value) -> Outcome {
        self.import(value).map_err(refusal_in_script)
    }

    /// As `import_for_script`, and may collect as `import_with_room` does.
    pub(in crate::host) fn import_answer(&mut self, value: &Value) -> Outcome {
        self.import_with_room(value).map_err(refusal_in_script)
    }

    /// A key to look up. One that is not in this world cannot be in its maps, and is not adopted.
    pub(super) fn import_key(&mut self, key: &Value) -> Option<Raw> {
        match key {
            Value::Array(Array(container)) if container.root.get().is_none() => None,
            Value::Map(Map(container)) if container.root.get().is_none() => None,
            _ => self.import(key).ok(),
        }
    }

    #[inline(always)]
    pub(in crate::host) fn export(&mut self, value: Raw) -> Value {
        match value.view() {
            View::Int(int) => Value::Integer(int),
            View::Float(float) => Value::Float(float),
            View::Null => Value::Null,
            _ => self.export_any(value),
        }
    }

    /// As `export`, into the place where the value will stay.
    #[inline(always)]
    pub(in crate::host) fn export_onto(&mut self, value: Raw, values: &mut Vec<Value>) {
        values.reserve(1);
        match value.view() {
            View::Int(int) if values.len() < values.capacity() => values.push(Value::Integer(int)),
            View::Float(float) if values.len() < values.capacity() => values.push(Value::Float(float)),
            _ => values.push(self.export_any(value)),
        }
    }

    fn export_any(&mut self, value: Raw) -> Value {
        match value.view() {
            View::Null => Value::Null,
            View::Bool(truth) => Value::Bool(truth),
            View::Int(int) => Value::Integer(int),
            View::Float(float) => Value::Float(float),
            View::Vec2(parts) => Value::Vec2(parts),
            View::Vec3(parts) => Value::Vec3(parts),
            View::Text(text) => Value::string(text.as_str()),
            View::Array(_) => Value::Array(Array(Container::attached(self, value))),
            View::Map(map) => Value::Map(Map::of(self, map)),
            View::Object(object) if self.image.tables.layout(object.layout()).kind == LayoutKind::Host => {
                Value::Host(HostObject(self.host_object(object)))
            }
            View::Object(object) => Value::Object(Object::of(self, object)),
            View::Function(_) | View::Class(_) => Value::Function(Function::of(self, value, Target::Value)),
            View::Thread(_) => Value::Thread(ScriptThread(Arc::new(Root::new(self, value)))),
        }
    }
}

//! What is inside a handle: a root in a world, or the contents of a container that has no world yet.

use super::Value;
use crate::host::home::{Home, Lock};
use crate::host::{Core, Raw};
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};
use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

/// Keeps one value of a world alive. Making one takes the world's lock, and dropping it does not.
pub struct Root {
    home: Arc<Home>,
    index: u32,
    /// The value's bits, as they were in that generation of the world's roots.
    identity: (u32, u64),
    generation: u32,
}

impl Root {
    pub(in crate::host) fn new(core: &mut Core, value: Raw) -> Root {
        let home = core.host.home.upgrade().expect("a core is only reached through its home");
        Root {
            home,
            index: core.host.roots.add(value),
            identity: value.opaque_parts(),
            generation: core.host.roots.generation,
        }
    }

    #[inline]
    pub(in crate::host) fn is_in(&self, core: &Core) -> bool {
        Arc::as_ptr(&self.home) == core.host.home.as_ptr()
    }

    /// It is in this world.
    #[inline]
    pub(in crate::host) fn get(&self, core: &Core) -> Raw {
        assert!(self.is_in(core));
        core.host.roots.get(self.index)
    }

    #[inline]
    pub(super) fn access<T>(&self, work: impl FnOnce(&mut Core, Raw) -> T) -> T {
        self.home.access_root(self.index, work)
    }

    pub(super) fn home(&self) -> &Home {
        &self.home
    }
}

impl PartialEq for Root {
    fn eq(&self, other: &Root) -> bool {
        if !Arc::ptr_eq(&self.home, &other.home) {
            false
        } else if self.generation == other.generation {
            self.identity == other.identity
        } else {
            self.home.lock.lock().with(|core| self.get(core).is_identical(other.get(core)))
        }
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        self.home.released.put(self.index);
    }
}

/// The contents of a container that the host made.
pub trait Contents: Default {
    fn into_values(self) -> Vec<Value>;
}

/// An array or a map. Once it has a root, its own contents are empty for good.
pub struct Container<T: Contents> {
    pub root: OnceLock<Root>,
    pub detached: ReentrantMutex<RefCell<T>>,
}

/// Keeps other OS threads from a container, for as long as a guard lasts.
pub struct Hold<'container, T> {
    _world: Option<Lock<'container>>,
    _detached: Option<ReentrantMutexGuard<'container, RefCell<T>>>,
}

impl<T: Contents> Container<T> {
    pub fn detached(contents: T) -> Arc<Self> {
        Arc::new(Container { root: OnceLock::new(), detached: ReentrantMutex::new(RefCell::new(contents)) })
    }

    pub fn attached(core: &mut Core, value: Raw) -> Arc<Self> {
        Arc::new(Container { root: Root::new(core, value).into(), detached: ReentrantMutex::default() })
    }

    /// One step on the container, wherever it is. `detached` must not use other handles.
    #[inline]
    pub fn access<R>(&self, attached: impl FnOnce(&mut Core, Raw) -> R, detached: impl FnOnce(&mut T) -> R) -> R {
        if self.root.get().is_none() {
            let contents = self.detached.lock();
            if self.root.get().is_none() {
                return detached(&mut contents.borrow_mut());
            }
        }
        self.root.get().expect("it was just seen").access(attached)
    }

    pub fn hold(&self) -> Hold<'_, T> {
        let detached = Some(self.detached.lock()).filter(|_| self.root.get().is_none());
        Hold {
            _world: self.root.get().filter(|_| detached.is_none()).map(|root| root.home().lock.lock()),
            _detached: detached,
        }
    }

    /// A guard that is dropped has no one to give its error to.
    pub fn log_refusal(&self, written: Result<(), crate::Error>) {
        if let Some((error, root)) = written.err().zip(self.root.get()) {
            root.home().lines.put(crate::host::log::LogLine::report(error));
        }
    }

    pub fn is_same(self: &Arc<Self>, other: &Arc<Self>) -> bool {
        Arc::ptr_eq(self, other) || self.root.get().is_some_and(|root| Some(root) == other.root.get())
    }

    /// The contents, if this is the last handle.
    fn into_values(self: Arc<Self>) -> Vec<Value> {
        Arc::into_inner(self).map_or_else(Vec::new, |mut last| last.detached.get_mut().take().into_values())
    }
}

/// Takes nested containers apart one by one, so that no depth overflows the stack.
impl<T: Contents> Drop for Container<T> {
    fn drop(&mut self) {
        let mut values = self.detached.get_mut().take().into_values();
        while let Some(value) = values.pop() {
            match value {
                Value::Array(array) => values.extend(array.0.into_values()),
                Value::Map(map) => values.extend(map.0.into_values()),
                _ => {}
            }
        }
    }
}

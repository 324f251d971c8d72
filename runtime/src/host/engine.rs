//! The engine: what a host declares, and the world that its scripts share.

use super::callbacks::{Call, Callback, Fault, HostResult, TypedCallback};
use super::host_type::HostType;
use super::log::LogLine;
use super::script::Script;
use super::values::Value;
use super::world::World;
use crate::abi::TestMode;
use crate::builtins::gsc::GscOptions;
use crate::declarations::{Declaration, Declarations, HostConstant, HostFunction, HostKind};
use crate::error::{Error, ErrorKind, Result};
use crate::native::LinkedScripts;
use parking_lot::Mutex;
use std::any::TypeId;
use std::path::Path;
use std::sync::Arc;

pub(super) type Sink = dyn Fn(&LogLine) + Send + Sync;

#[derive(Default)]
pub(super) struct Registry {
    pub declarations: Declarations,
    /// One for each of the declared functions.
    pub callbacks: Vec<Arc<Callback>>,
    pub types: Vec<(TypeId, String)>,
    pub codecs: Vec<Arc<super::wire::Codec>>,
    developer: bool,
    pub gsc_options: GscOptions,
}

impl Registry {
    pub fn settings_for_load(&self) -> (Declarations, bool) {
        (self.declarations.clone(), self.developer)
    }
}

/// What an engine's worlds have in common.
pub(super) struct Host {
    pub registry: Mutex<Registry>,
    pub sink: Mutex<Arc<Sink>>,
    pub linked: Option<LinkedScripts>,
    pub mode: TestMode,
}

/// Holds what a game declares to its scripts, and loads them.
///
/// Declare first, then load: a script is checked against what has been declared by then.
/// A closure that captures a [`Script`] or a [`World`] of its own engine keeps that world alive
/// for good; use [`Call::world`] instead.
pub struct Engine {
    host: Arc<Host>,
    world: World,
}

impl Default for Engine {
    fn default() -> Engine {
        Engine::new()
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Engine").finish_non_exhaustive()
    }
}

pub(super) fn bad_declaration(text: &str, why: impl std::fmt::Display) -> Error {
    let line = text.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or_default();
    Error::new(ErrorKind::Declaration, format!("cannot declare '{line}': {why}"))
}

pub(super) fn parse(text: &str) -> Result<Declaration> {
    Declaration::parse(text).map_err(|mistake| bad_declaration(text, mistake.message))
}

/// `count` is how many arguments the closure takes, if that is fixed.
pub(super) fn parse_function(text: &str, count: Option<usize>) -> Result<HostFunction> {
    match parse(text)? {
        Declaration::Function(function) => match count {
            Some(_) if function.is_variadic => {
                Err(bad_declaration(text, "a typed closure cannot take any number of arguments"))
            }
            Some(count) if count != function.parameters.len() => Err(bad_declaration(
                text,
                format_args!("it has {} parameters, and the closure has {count}", function.parameters.len()),
            )),
            _ => Ok(function),
        },
        _ => Err(bad_declaration(text, "a function is declared as 'fn name(parameters)'")),
    }
}

impl Engine {
    /// An engine that compiles scripts as they are loaded. That takes the `cogc` crate: in a
    /// program without it, every load is an error.
    pub fn new() -> Engine {
        Engine::in_test_mode(None, TestMode::Off)
    }

    /// An engine that finds scripts among those built into the executable, and never compiles.
    pub fn linked(scripts: LinkedScripts) -> Engine {
        Engine::in_test_mode(Some(scripts), TestMode::Off)
    }

    #[doc(hidden)]
    pub fn in_test_mode(linked: Option<LinkedScripts>, mode: TestMode) -> Engine {
        crate::builtins::link_all();
        let host =
            Arc::new(Host { registry: Mutex::default(), sink: Mutex::new(Arc::new(LogLine::print)), linked, mode });
        Engine { world: World::new(Arc::clone(&host)), host }
    }

    /// The world that [`load`](Engine::load) loads into.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Another world, with the same declarations and a heap, clock and scene of its own. Worlds run in parallel.
    pub fn new_world(&self) -> World {
        World::new(Arc::clone(&self.host))
    }

    /// Loads a script into the engine's world. See [`World::load`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Script> {
        self.world.load(path)
    }

    /// Loads a script from text into the engine's world. See [`World::load_source`].
    pub fn load_source(&self, name: impl AsRef<str>, text: impl AsRef<str>) -> Result<Script> {
        self.world.load_source(name, text)
    }

    /// Whether developer blocks are part of the scripts that are compiled from now on. They are not, to begin with.
    pub fn set_developer(&self, developer: bool) {
        self.host.registry.lock().developer = developer;
    }

    /// How `.gsc` files are compiled from now on. A script is reloaded with the options that it was
    /// loaded with, and one that was built ahead of time keeps those of its build.
    pub fn set_gsc_options(&self, options: GscOptions) {
        self.host.registry.lock().gsc_options = options;
    }

    /// Sends what scripts print, and the errors that nothing catches, to `sink` in place of the
    /// standard streams. It is called without the world's lock.
    pub fn on_log(&self, sink: impl Fn(&LogLine) + Send + Sync + 'static) {
        let before = std::mem::replace(&mut *self.host.sink.lock(), Arc::new(sink));
        drop(before);
    }

    /// Declares a function, such as `"/// Doc.\nfn track(position)"`, `"fn audio.play(name, volume = 1)"`
    /// in a library, or `"fn hud.flash!(colour)"` for a command.
    ///
    /// It is called without the world's lock, so it may block, and may call back into any world.
    pub fn function<R: HostResult>(
        &self,
        declaration: &str,
        function: impl Fn(&mut Call) -> R + Send + Sync + 'static,
    ) -> Result<()> {
        let callback = Callback::on_call(move |call| function(call).into_result().map_err(Fault::Error));
        self.add_free_function(declaration, None, callback)
    }

    /// As [`function`](Engine::function), for a closure with typed arguments such as
    /// `|name: String, volume: f64|`. An argument of another type is an error in the script.
    pub fn typed_function<A, F: TypedCallback<A>>(&self, declaration: &str, function: F) -> Result<()> {
        self.add_free_function(declaration, Some(F::COUNT), Callback::general(function))
    }

    /// As [`typed_function`](Engine::typed_function), but script code calls it directly, which is
    /// several times quicker. It runs under the world's lock: it can use values, but cannot run
    /// scripts, and must not wait for a lock that is held by anyone who uses the world.
    pub fn typed_leaf<A, F: TypedCallback<A>>(&self, declaration: &str, function: F) -> Result<()> {
        self.add_free_function(declaration, Some(F::COUNT), Callback::leaf(function))
    }

    /// As [`typed_leaf`](Engine::typed_leaf), for a closure that takes its arguments as they come.
    pub fn leaf<R: HostResult>(
        &self,
        declaration: &str,
        function: impl Fn(&[Value]) -> R + Send + Sync + 'static,
    ) -> Result<()> {
        let callback = Callback::leaf_on_slice(move |values| function(values).into_result().map_err(Fault::Error));
        self.add_free_function(declaration, None, callback)
    }

    fn add_free_function(&self, text: &str, count: Option<usize>, callback: Callback) -> Result<()> {
        match parse_function(text, count)? {
            function if function.has_receiver() => {
                Err(bad_declaration(text, "a type's members are declared through host_type"))
            }
            HostFunction { kind: HostKind::Property, .. } => {
                Err(bad_declaration(text, "a value without parentheses is declared through property"))
            }
            function => self.add_function(text, function, callback),
        }
    }

    pub(super) fn add_function(&self, text: &str, function: HostFunction, callback: Callback) -> Result<()> {
        let function = HostFunction { is_leaf: matches!(callback, Callback::Leaf(_)), ..function };
        let mut registry = self.host.registry.lock();
        registry.declarations.add(Declaration::Function(function)).map_err(|why| bad_declaration(text, why))?;
        registry.callbacks.push(Arc::new(callback));
        Ok(())
    }

    fn add(&self, text: &str, declaration: Declaration) -> Result<()> {
        self.host.registry.lock().declarations.add(declaration).map_err(|why| bad_declaration(text, why))
    }

    /// Declares a constant, such as `"GRAVITY"` or `"physics.GRAVITY"`: null, a bool, a number, a string or a vector.
    pub fn constant(&self, name: &str, value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        let value = value
            .to_literal()
            .ok_or_else(|| bad_declaration(name, format_args!("{} cannot be a constant", value.type_name())))?;
        let (library, own) =
            name.rsplit_once('.').map_or((None, name), |(library, own)| (Some(library.to_owned()), own));
        self.add(name, Declaration::Constant(HostConstant { library, name: own.to_owned(), value, doc: String::new() }))
    }

    /// Declares something that needs no closure: `"/// Doc.\nconst GRAVITY = 9.8"`, a name for
    /// `import` as in `"library game.audio"`, an event for `listen` as in `"event door.opened"`, or `"hook on_hit"` for a script function that the host
    /// calls, so that a misspelt one gets a warning.
    pub fn declare(&self, declaration: &str) -> Result<()> {
        match parse(declaration)? {
            Declaration::Function(_) => {
                Err(bad_declaration(declaration, "a function needs a closure; use function or leaf"))
            }
            Declaration::Type(_) => Err(bad_declaration(declaration, "a type needs a Rust type; use host_type")),
            other => self.add(declaration, other),
        }
    }

    /// Declares a Rust type to scripts, as in `"/// Doc.\ntype Ship"`. Its values cross as [`Value::host`].
    pub fn host_type<T: Send + Sync + 'static>(&self, declaration: &str) -> Result<HostType<'_, T>> {
        let Declaration::Type(declared) = parse(declaration)? else {
            return Err(bad_declaration(declaration, "a type is declared as 'type Name'"));
        };
        let (name, mut registry) = (declared.name.clone(), self.host.registry.lock());
        if let Some((_, other)) = registry.types.iter().find(|(id, _)| *id == TypeId::of::<T>()) {
            return Err(bad_declaration(declaration, format_args!("this Rust type is declared already, as {other}")));
        }
        registry.declarations.add(Declaration::Type(declared)).map_err(|why| bad_declaration(declaration, why))?;
        registry.types.push((TypeId::of::<T>(), name.clone()));
        Ok(HostType::new(self, name))
    }

    /// Everything declared so far, as the text of a declarations file for `cogc check` and `cogc build`.
    pub fn declarations(&self) -> String {
        self.host.registry.lock().declarations.to_string()
    }
}

//! A world as its host sees it: loading, stepping and limits.

use super::Core;
use super::engine::Host;
use super::home::{Home, Tray};
use super::loader::{Loaded, Loader, Source, new_loader};
use super::log::{LogLevel, LogLine};
use super::running::Running;
use super::scene::CompiledScript;
use super::script::Script;
use super::values::{Function, Map, Value};
use crate::abi::Compiler;
use crate::error::{Error, ErrorKind, Result};
use crate::heap::OutOfMemory;
use crate::image::{Image, UnitId};
use parking_lot::Mutex;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// A heap, a clock, a scene and the threads in it. One script thread runs in it at a time.
///
/// Clones are the same world, and can be used from any OS thread. It ends when its last clone and
/// its last [`Script`] are dropped; values from it stay readable.
#[derive(Clone)]
pub struct World(Arc<Owner>);

struct Owner {
    home: Arc<Home>,
    host: Arc<Host>,
    /// Whoever holds it goes on to wait for the world, so one who may have the world must never wait for it.
    loader: Mutex<Box<dyn Loader>>,
    /// As the loader last gave them.
    source_files: Mutex<Vec<PathBuf>>,
}

/// A world's loader, held.
pub(super) struct HeldLoader<'world> {
    pub loader: parking_lot::MutexGuard<'world, Box<dyn Loader>>,
    source_files: &'world Mutex<Vec<PathBuf>>,
}

impl Drop for HeldLoader<'_> {
    fn drop(&mut self) {
        *self.source_files.lock() = self.loader.source_files();
    }
}

impl Drop for Owner {
    /// The host's closures may hold values, which hold the home. Letting go of them breaks that circle.
    fn drop(&mut self) {
        let callbacks = self.home.access(|core| std::mem::take(&mut core.host.callbacks));
        self.home.is_closed.store(true, Ordering::SeqCst);
        drop((callbacks, self.home.mail.take()));
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("World").finish_non_exhaustive()
    }
}

/// What [`World::heap_stats`] gives.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HeapStats {
    /// As [`World::memory_used`].
    pub bytes: usize,
    /// How often a part of the heap has been collected: the young objects.
    pub minor_collections: u64,
    /// How often the whole heap has been, each time in many steps.
    pub major_collections: u64,
    /// The longest that a collection which the world began by itself has held it up, by the wall clock.
    pub longest_pause: Duration,
}

/// Ends the script code that is running in a world, from any OS thread.
#[derive(Clone, Debug)]
pub struct Interrupter(Weak<Home>);

impl Interrupter {
    /// Makes the call, load or step that is under way, or a paused [`Thread`](super::thread::Thread), give an [`ErrorKind::Interrupted`] error soon.
    ///
    /// The script cannot catch it, and its `finally` blocks do not run. It has no effect on a world
    /// in which nothing is running, nor on a script that ends by itself first.
    pub fn interrupt(&self) {
        if let Some(home) = self.0.upgrade() {
            home.interrupts.fetch_add(1, Ordering::Relaxed);
        }
    }
}

impl From<OutOfMemory> for Error {
    fn from(_: OutOfMemory) -> Error {
        Error::new(ErrorKind::OutOfMemory, "out of memory: the world is at its limit")
    }
}

impl World {
    pub(super) fn new(host: Arc<Host>) -> World {
        let lines = Arc::new(Tray::default());
        let core = Core::new(Box::new(Arc::clone(&lines)), crate::runner::memory::limit(), host.mode);
        let home = Home::new(core.expect("an empty world allocates only small cells"), lines);
        World(Arc::new(Owner {
            home,
            loader: Mutex::new(new_loader(host.linked)),
            source_files: Mutex::default(),
            host,
        }))
    }

    #[inline]
    pub(super) fn home(&self) -> &Arc<Home> {
        &self.0.home
    }

    pub(super) fn host(&self) -> &Host {
        &self.0.host
    }

    /// Loads a script onto a new entity, and runs its frame 0: the modules that it uses and the
    /// world does not have yet, its top level, then `start()`.
    ///
    /// Each load has its own state, even of the same file. An error in the top level fails the load.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Script> {
        self.load_from(Source::File(path.as_ref()))
    }

    /// As [`load`](World::load), from text. Reports call the script `name`, and its modules are
    /// looked for as if it were a file of that name.
    pub fn load_source(&self, name: impl AsRef<str>, text: impl AsRef<str>) -> Result<Script> {
        self.load_from(Source::Text { name: name.as_ref(), text: text.as_ref() })
    }

    /// Makes a script part of the world's program as [`load`](World::load) does, but makes no entity and runs nothing.
    pub fn compile(&self, path: impl AsRef<Path>) -> Result<CompiledScript> {
        self.compile_from(Source::File(path.as_ref()))
    }

    /// As [`compile`](World::compile), from text.
    pub fn compile_source(&self, name: impl AsRef<str>, text: impl AsRef<str>) -> Result<CompiledScript> {
        self.compile_from(Source::Text { name: name.as_ref(), text: text.as_ref() })
    }

    fn compile_from(&self, source: Source) -> Result<CompiledScript> {
        let (unit, running) = self.take_in(source)?;
        Ok(CompiledScript { world: self.clone(), unit: running.with(|core| core.host.handle_of(unit)) })
    }

    fn take_in(&self, source: Source) -> Result<(UnitId, Running<'_>)> {
        // Refused now, the load changes nothing.
        let interrupts_before = self.begin_running(None, 0)?.interrupts_before;
        // The world runs on while the script is compiled.
        let mut held = self.hold_loader();
        let (declarations, developer) = self.host().registry.lock().settings_for_load();
        held.loader.set_gsc_options(self.host().registry.lock().gsc_options.clone());
        let Loaded { unit, program, warnings } =
            held.loader.load(source, &declarations, developer, self.host().mode)?;
        self.log_warnings(&warnings);
        let mut running = self.begin_running(None, u64::MAX)?;
        let installed =
            program.map_or(Ok(()), |(image, compiler)| running.with(|core| self.install(core, image, compiler)));
        drop(held);
        running.interrupts_before = interrupts_before;
        Ok(installed.map(|()| (unit, running))?)
    }

    pub(super) fn hold_loader(&self) -> HeldLoader<'_> {
        HeldLoader { loader: self.0.loader.lock(), source_files: &self.0.source_files }
    }

    /// The files that the world's scripts were read from, for a host to watch. After a load or a reload
    /// with mistakes they include those that it looked for. It never waits for either.
    pub fn source_files(&self) -> Vec<PathBuf> {
        self.0.source_files.lock().clone()
    }

    pub(super) fn log_warnings(&self, warnings: &str) {
        if !warnings.is_empty() {
            let text = warnings.strip_prefix("warning: ").unwrap_or(warnings).trim_end();
            self.home().lines.put(LogLine::new(LogLevel::Warning, text.to_owned()));
        }
    }

    fn load_from(&self, source: Source) -> Result<Script> {
        let (unit, mut running) = self.take_in(source)?;
        let script = running.with(|core| {
            let name = core.image.tables.entity_name(unit).to_owned();
            core.queue_first_frame(unit, &name).map(|entity| Script::new(self.clone(), core, unit, entity))
        })?;
        running.is_loading = true;
        running.drive();
        let Some(failure) = running.failure.take() else { return Ok(script) };
        running.with(|core| core.die(script.raw_entity(core)));
        running.drive();
        Err(failure)
    }

    fn install(&self, core: &mut Core, image: Image, compiler: Box<dyn Compiler>) -> Result<(), OutOfMemory> {
        // The loader counts on this program being the world's from here on, so the limit cannot refuse it.
        let limit = core.heap.limit();
        core.heap.set_limit(usize::MAX);
        let installed = core.install(image, compiler);
        core.heap.set_limit(limit);
        self.link_host(core);
        installed
    }

    /// Finds the closures and types of the declarations that the world's program was checked against.
    pub(super) fn link_host(&self, core: &mut Core) {
        let (registry, tables) = (self.host().registry.lock(), &core.image.tables);
        let by_name = registry.declarations.functions.iter().zip(&registry.callbacks);
        let by_name: rustc_hash::FxHashMap<_, _> =
            by_name.map(|(declared, callback)| ((declared.kind, declared.full_name()), callback)).collect();
        core.host.callbacks = tables
            .host
            .functions
            .iter()
            .map(|wanted| Arc::clone(by_name[&(wanted.kind, wanted.full_name())]))
            .collect();
        core.host.types =
            registry.types.iter().filter_map(|(id, name)| Some((*id, tables.host_layout(name)?))).collect();
    }

    /// Runs the next frame, `dt` seconds after the last: the replies and timers that are due, each
    /// entity's `update(dt)`, then the threads that wait for the frame's end.
    ///
    /// An error in a hook goes to the log and is no error here. An interrupt, the memory limit or
    /// `quit` is one, and the rest of the frame has then still been run.
    pub fn step(&self, dt: f64) -> Result<()> {
        if !(dt >= 0.0 && dt.is_finite()) {
            return Err(Error::refused(format!("a frame cannot last {dt} seconds")));
        }
        let mut running = self.begin_running(None, u64::MAX)?;
        running.with(|core| {
            if std::mem::replace(&mut core.host.is_stepping, true) {
                return Err(Error::refused("the world is in the middle of a step already"));
            }
            let clock = core.host.steady_time.advance(core.clock, dt);
            core.queue_frame(clock);
            Ok(())
        })?;
        running.take_mail();
        running.drive();
        running.with(|core| core.host.is_stepping = false);
        running.failure.take().map_or(Ok(()), Err)
    }

    /// Calls a function value, such as a callback that a script handed over, to its end. If it
    /// waits, this gives null and the function goes on in later steps.
    pub fn invoke(&self, function: &Function, args: &[Value]) -> Result<Value> {
        self.invoke_for(None, function, args)
    }

    /// The map that scripts know as `level`.
    pub fn level(&self) -> Map {
        self.home().access(|core| Map::of(core, core.globals.level))
    }

    /// The map that scripts know as `game`.
    pub fn game(&self) -> Map {
        self.home().access(|core| Map::of(core, core.globals.game))
    }

    /// What scripts know as `time.frame`.
    pub fn frame(&self) -> u64 {
        self.home().access(|core| core.clock.frame as u64)
    }

    /// Whether a step could run anything: there is an `update` hook, a timer, a `wait`, or a host call that awaits its reply.
    pub fn has_work(&self) -> bool {
        self.home().access(|core| {
            core.scene.has_updates() || !core.threads.timers.is_empty() || !core.host.postponed.is_empty()
        })
    }

    /// The code that a script last gave to `quit`. What to do about it is the host's choice: the world can go on.
    pub fn quit_status(&self) -> Option<u8> {
        self.home().access(|core| core.host.quit_status)
    }

    /// Caps the heap. A script that needs more gets an "out of memory" error that it can catch; if
    /// it then goes on until the heap is a megabyte over, it is ended with [`ErrorKind::OutOfMemory`].
    ///
    /// While the heap is more than three megabytes over, no script runs at all.
    ///
    /// A world starts with a limit of half the machine's memory. Compiled code does not count.
    pub fn set_memory_limit(&self, bytes: usize) {
        self.home().access(|core| core.heap.set_limit(bytes));
    }

    /// For tests: refuses the `count`th request for memory from now, and gives what was left of the last count.
    #[cfg(debug_assertions)]
    #[doc(hidden)]
    pub fn refuse_allocation(&self, count: u64) -> u64 {
        self.home().access(|core| core.heap.requests_until_refusal.replace(count))
    }

    /// The size of the heap, in bytes. It includes garbage that has not been collected yet.
    pub fn memory_used(&self) -> usize {
        self.home().access(|core| core.heap.size())
    }

    /// Figures about the heap and its collections so far.
    pub fn heap_stats(&self) -> HeapStats {
        self.home().access(|core| {
            let pacing = &core.heap.pacing;
            HeapStats {
                bytes: core.heap.size(),
                minor_collections: pacing.minor_count,
                major_collections: pacing.major_count,
                longest_pause: pacing.longest_pause,
            }
        })
    }

    /// Works on collecting the whole heap for about this long, as in a frame's spare time. Gives
    /// whether it finished; if not, the next call goes on from there.
    pub fn collect_for(&self, time: Duration) -> Result<bool> {
        let running = self.begin_running(None, 0)?;
        let deadline = Instant::now() + time.min(Duration::from_secs(3600));
        Ok(running.with(|core| core.collect_with(|heap, roots| heap.collect_until(deadline, roots))))
    }

    /// Frees all garbage now. The world does this by itself, in small steps.
    pub fn collect_garbage(&self) -> Result<()> {
        let mut running = self.begin_running(None, u64::MAX)?;
        running.take_abandoned();
        running.drive();
        running.with(Core::collect_all);
        running.failure.take().map_or(Ok(()), Err)
    }

    /// A handle that can end this world's scripts. Take it before they run: it never waits for the world.
    pub fn interrupter(&self) -> Interrupter {
        Interrupter(Arc::downgrade(self.home()))
    }
}

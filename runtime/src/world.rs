//! The inside of a world: its program with its heap, clock, threads and scene.

use crate::abi::TestMode;
use crate::builtins::Random;
use crate::error::Error;
use crate::heap::{Array, Heap, Marker, Object, OutOfMemory, Reach, Roots, Text, Value};
use crate::host::{HostLink, LogLevel};
use crate::image::{Constant, ConstantId, Image, LayoutId, TextId, UnitId};
use crate::native::{Compiler, Machine};
use crate::ops::Members;
use crate::scene::Scene;
use crate::threads::Threads;
use crate::watchdog::Watchdog;
use std::time::Instant;

/// Why an operation gave no result.
#[derive(Debug)]
pub enum Unwind {
    /// A run-time error with this message.
    Error(Box<str>),
    OutOfMemory,
    /// A timeout or an interrupt came due in the middle of it.
    Overdue,
    /// It left a request for the driver.
    Requested,
}

pub type Outcome<T = Value> = Result<T, Unwind>;

impl From<OutOfMemory> for Unwind {
    fn from(_: OutOfMemory) -> Unwind {
        Unwind::OutOfMemory
    }
}

impl Unwind {
    #[cold]
    pub fn error(message: std::fmt::Arguments) -> Unwind {
        Unwind::Error(message.to_string().into())
    }
}

/// A run-time error, worded as by `format!`.
macro_rules! fail {
    ($($message:tt)*) => { Err($crate::world::Unwind::error(format_args!($($message)*))) };
}
pub(crate) use fail;

/// Where a world's text goes.
pub trait Console: Send {
    /// Gives false when nobody is reading any more, which ends the run.
    fn write_line(&mut self, level: LogLevel, line: &str) -> bool;
    /// As `write_line`, for bytes that need not be text or end a line. Gives none if it only takes lines.
    fn write_bytes(&mut self, _bytes: &[u8]) -> Option<bool> {
        None
    }
    /// An error that nothing caught.
    fn report(&mut self, error: Error);
    /// An error that the script goes on from.
    fn warn(&mut self, error: Error) {
        self.write_line(LogLevel::Warning, &error.to_string());
    }
    fn flush(&mut self) -> bool;
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Clock {
    pub dt: f64,
    pub now: f64,
    pub frame: i64,
}

impl Clock {
    pub const FRAMES_PER_SECOND: f64 = 60.0;

    /// A frame of a clock that runs at the usual rate.
    pub fn at_frame(frame: i64) -> Clock {
        Clock { dt: 1.0 / Clock::FRAMES_PER_SECOND, now: frame as f64 / Clock::FRAMES_PER_SECOND, frame }
    }
}

/// The values that every script can name.
#[repr(C)]
pub struct Globals {
    pub arguments: Array,
    pub level: Object,
    pub game: Object,
}

impl Globals {
    pub fn trace(&self, marker: &mut Marker) {
        marker.visit(self.arguments);
        marker.visit(self.level);
        marker.visit(self.game);
    }
}

/// Generated code reads the fields up to `machine`, so a world is boxed and stays where it is.
#[repr(C)]
pub struct World {
    pub(crate) clock: Clock,
    pub(crate) heap: Heap,
    pub(crate) globals: Globals,
    pub(crate) machine: Machine,
    pub(crate) image: Image,
    /// The interned string for each `TextId`.
    texts: Vec<Text>,
    pub(crate) members: Members,
    pub(crate) threads: Threads,
    pub(crate) scene: Scene,
    pub(crate) random: Random,
    pub(crate) watchdog: Watchdog,
    pub(crate) console: Box<dyn Console>,
    pub(crate) host: HostLink,
    /// Made when a value first crosses.
    pub(crate) catalogue: Option<std::sync::Arc<crate::wire::Catalogue>>,
    pub(crate) created: Instant,
    /// Where strings are put together. Kept for its capacity.
    pub(crate) scratch: String,
}

impl World {
    /// It has no program until one is installed.
    pub(crate) fn new(
        console: Box<dyn Console>,
        memory_limit: usize,
        mode: TestMode,
    ) -> Result<Box<World>, OutOfMemory> {
        let (image, mut heap) = (Image::default(), Heap::new(memory_limit, mode == TestMode::Collect));
        heap.add_layouts(&image.tables.layouts);
        let characters = heap.new_characters();
        let arguments = heap.new_array();
        let mut new_map = || heap.new_object(LayoutId::EMPTY_MAP, &[]);
        let (globals, no_context) = (Globals { arguments, level: new_map()?, game: new_map()? }, new_map()?);
        let mut world = Box::new(World {
            clock: Clock::at_frame(0),
            machine: Machine::new(characters, no_context, mode),
            scene: Scene::new(&mut heap)?,
            members: Members::new(&image.tables, &[]),
            threads: Threads::default(),
            host: HostLink::default(),
            random: Random::from_seed(0),
            watchdog: Watchdog::default(),
            catalogue: None,
            created: Instant::now(),
            scratch: String::new(),
            texts: Vec::new(),
            heap,
            image,
            globals,
            console,
        });
        // From here on they are old, and only major collections need to find them.
        world.machine.trace(world.heap.marker());
        world.globals.trace(world.heap.marker());
        world.scene.trace(world.heap.marker());
        Ok(world)
    }

    /// Takes on a program that has everything of the one before it, under the same numbers. No script code is running.
    pub(crate) fn install(&mut self, image: Image, compiler: Box<dyn Compiler>) -> Result<(), OutOfMemory> {
        let tables = &image.tables;
        let bytes = tables.texts[self.texts.len()..].iter().map(String::len).sum::<usize>();
        self.heap.check_room(2 * bytes)?;
        self.heap.add_layouts(&tables.layouts);
        for text in &tables.texts[self.texts.len()..] {
            let text = self.heap.new_interned_text(text)?;
            self.heap.note_root(text.into());
            self.texts.push(text);
        }
        let mut module_states = Vec::new();
        for (index, unit) in tables.units.iter().enumerate() {
            let state = match index < self.image.tables.units.len() {
                true => self.machine.module_state(UnitId::new(index)),
                false => unit.is_module.then(|| self.heap.new_object(unit.state, &[Value::NULL])).transpose()?.into(),
            };
            self.heap.note_root(state);
            module_states.push(state);
        }
        self.install_code(image, compiler, module_states);
        Ok(())
    }

    /// Takes on a program with numbers of its own, and no module states. The heap must be carried over to it next.
    pub(crate) fn replace_program(&mut self, image: Image, compiler: Box<dyn Compiler>) -> Result<(), OutOfMemory> {
        let mut texts = Vec::with_capacity(image.tables.texts.len());
        for text in &image.tables.texts {
            let known = self.members.text_id(text).map(|id| self.text(id));
            let text = known.map_or_else(|| self.heap.new_interned_text(text), Ok)?;
            self.heap.note_root(text.into());
            texts.push(text);
        }
        self.texts = texts;
        let module_states = vec![Value::NULL; image.tables.units.len()];
        self.install_code(image, compiler, module_states);
        Ok(())
    }

    fn install_code(&mut self, image: Image, compiler: Box<dyn Compiler>, module_states: Vec<Value>) {
        let tables = &image.tables;
        let constants = tables.constants.iter().map(|constant| self.value_of(*constant)).collect();
        self.machine.install(&image, compiler, constants, module_states);
        self.members = Members::new(tables, &self.texts);
        self.machine.names = self.members.names();
        self.image = image;
    }

    pub(crate) fn add_argument(&mut self, argument: &str) -> Result<(), OutOfMemory> {
        let text = self.heap.new_text(argument)?;
        self.globals.arguments.push(&mut self.heap, text.into())
    }

    #[inline]
    pub(crate) fn text(&self, id: TextId) -> Text {
        self.texts[id.index()]
    }

    pub(crate) fn constant(&self, id: ConstantId) -> Value {
        self.value_of(self.image.tables.constants[id.index()])
    }

    pub(crate) fn value_of(&self, constant: Constant) -> Value {
        match constant {
            Constant::Null => Value::NULL,
            Constant::Unset => Value::UNSET,
            Constant::Bool(truth) => truth.into(),
            Constant::Int(int) => int.into(),
            Constant::Float(float) => float.into(),
            Constant::Vec2(parts) => parts.into(),
            Constant::Vec3(parts) => parts.into(),
            Constant::Text(id) => self.text(id).into(),
        }
    }

    /// No script code is running, and the only handles that will be used again are the world's roots.
    pub(crate) fn collect_with<T>(&mut self, work: impl FnOnce(&mut Heap, Roots) -> T) -> T {
        self.store_caller_of_host();
        let World { heap, machine, texts, globals, threads, scene, host, .. } = self;
        host.roots.free_released();
        work(heap, &mut |marker: &mut Marker, reach: Reach| {
            if reach == Reach::More {
                scene.trace_more(marker);
                return threads.timers.trace_more(marker);
            } else if reach == Reach::All {
                texts.iter().for_each(|text| marker.visit_later(*text));
                machine.trace(marker);
                globals.trace(marker);
                scene.trace(marker);
                threads.trace_waiting(marker);
                host.trace_all(marker);
            }
            host.trace_changing(marker);
            threads.trace_tasks(marker);
        })
    }

    pub(crate) fn collect_all(&mut self) {
        self.collect_with(Heap::collect_all);
        // A script that keeps asking for more than there is must still use up its budget.
        self.heap.fuel.charge_for(self.heap.size());
    }

    /// Makes a string of what `write` writes.
    #[inline]
    pub(crate) fn build_text(&mut self, write: impl FnOnce(&World, &mut String) -> Outcome<()>) -> Outcome {
        self.with_written(write, |world, written| Ok(world.heap.new_text(written)?.into()))
    }

    #[inline]
    pub(crate) fn with_written<T>(
        &mut self,
        write: impl FnOnce(&World, &mut String) -> Outcome<()>,
        then: impl FnOnce(&mut World, &str) -> Outcome<T>,
    ) -> Outcome<T> {
        const LARGEST_KEPT: usize = 1 << 20;
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.clear();
        let outcome = write(self, &mut scratch).and_then(|()| then(self, &scratch));
        if outcome.is_err() {
            self.heap.fuel.charge_for(scratch.len());
        }
        if scratch.capacity() <= LARGEST_KEPT {
            self.scratch = scratch;
        }
        outcome
    }
}

//! A world: one loaded program with its heap, clock, threads and scene.

use crate::abi::{Shape, TestMode};
use crate::builtins::Random;
use crate::heap::{Array, Heap, Marker, Object, OutOfMemory, Reach, Text, Value};
use crate::image::{Constant, Image, LayoutId, TextId};
use crate::native::{Compiler, Machine};
use crate::ops::Members;
use crate::scene::Scene;
use crate::threads::Threads;
use std::time::{Duration, Instant};

/// Why an operation gave no result.
#[derive(Debug)]
pub enum Unwind {
    /// A run-time error with this message.
    Error(Box<str>),
    OutOfMemory,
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    Info,
    Warning,
    Error,
    /// An error that nothing caught.
    Report,
}

/// Where a world's text goes.
pub trait Console {
    /// Gives false when nobody is reading any more, which ends the run.
    fn write_line(&mut self, channel: Channel, line: &str) -> bool;
    fn flush(&mut self) -> bool;
}

pub struct Settings {
    pub arguments: Vec<String>,
    pub memory_limit: usize,
    /// How long a hook may run without waiting or returning.
    pub timeout: Option<Duration>,
    pub test_mode: TestMode,
}

#[derive(Default)]
#[repr(C)]
pub struct Clock {
    pub dt: f64,
    pub now: f64,
    pub frame: i64,
}

/// The values that every script can name.
pub struct Globals {
    pub arguments: Array,
    pub level: Object,
    pub game: Object,
}

/// Generated code reads the fields up to `machine`, so a world is boxed and stays where it is.
#[repr(C)]
pub struct World {
    pub(crate) clock: Clock,
    pub(crate) heap: Heap,
    pub(crate) machine: Machine,
    pub(crate) image: Image,
    /// The interned string for each `TextId`.
    texts: Vec<Text>,
    pub(crate) members: Members,
    pub(crate) globals: Globals,
    pub(crate) threads: Threads,
    pub(crate) scene: Scene,
    pub(crate) random: Random,
    pub(crate) console: Box<dyn Console>,
    pub(crate) settings: Settings,
    pub(crate) created: Instant,
    /// Where strings are put together. Kept for its capacity.
    pub(crate) scratch: String,
}

impl World {
    pub(crate) fn new(
        image: Image,
        compiler: Box<dyn Compiler>,
        console: Box<dyn Console>,
        settings: Settings,
    ) -> Result<Box<World>, OutOfMemory> {
        let tables = &image.tables;
        let shapes = tables.layouts.iter().map(Shape::of).collect();
        let mut heap = Heap::new(shapes, settings.memory_limit, settings.test_mode == TestMode::Collect);
        let texts = tables.texts.iter().map(|text| heap.new_interned_text(text)).collect::<Result<Vec<_>, _>>()?;
        let members = Members::new(tables);

        let mut characters = Vec::new();
        for character in (0..128).map(|code| char::from(code).to_string()) {
            let known = members.text_id(&character).map(|id| Ok(texts[id.index()]));
            characters.push(known.unwrap_or_else(|| heap.new_interned_text(&character))?.into());
        }
        let constants = tables.constants.iter().map(|constant| constant_value(*constant, &texts)).collect();
        let mut module_states = Vec::new();
        for unit in &tables.units {
            let state = unit.is_module.then(|| heap.new_object(unit.state, &[Value::NULL])).transpose()?;
            module_states.push(state.into());
        }
        let arguments = heap.new_array();
        for argument in &settings.arguments {
            let text = heap.new_text(argument)?;
            arguments.push(&mut heap, text.into())?;
        }
        let mut new_map = || heap.new_object(LayoutId::EMPTY_MAP, &[]);
        let globals = Globals { arguments, level: new_map()?, game: new_map()? };
        let values = crate::native::FixedValues { constants, module_states, characters, no_context: new_map()? };

        let mut world = Box::new(World {
            clock: Clock::default(),
            machine: Machine::new(&image, compiler, values, settings.test_mode),
            scene: Scene::new(&mut heap, tables.units.len())?,
            threads: Threads::default(),
            random: Random::from_seed(0),
            created: Instant::now(),
            scratch: String::new(),
            heap,
            image,
            texts,
            members,
            globals,
            console,
            settings,
        });
        world.collect(true);
        Ok(world)
    }

    #[inline]
    pub(crate) fn text(&self, id: TextId) -> Text {
        self.texts[id.index()]
    }

    /// Only the driver calls this, between tasks. A thorough collection reads every root and frees all that it can.
    pub(crate) fn collect(&mut self, thorough: bool) {
        let World { heap, machine, texts, globals, threads, scene, .. } = self;
        let mut roots = |marker: &mut Marker, reach: Reach| {
            if reach == Reach::All || thorough {
                texts.iter().for_each(|text| marker.visit(*text));
                machine.trace(marker);
                marker.visit(globals.arguments);
                marker.visit(globals.level);
                marker.visit(globals.game);
                scene.trace(marker);
                threads.trace_waiting(marker);
            }
            threads.trace_tasks(marker);
        };
        if thorough { heap.collect_all(&mut roots) } else { heap.collect(&mut roots) }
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
        if scratch.capacity() <= LARGEST_KEPT {
            self.scratch = scratch;
        }
        outcome
    }
}

fn constant_value(constant: Constant, texts: &[Text]) -> Value {
    match constant {
        Constant::Null => Value::NULL,
        Constant::Unset => Value::UNSET,
        Constant::Bool(truth) => truth.into(),
        Constant::Int(int) => int.into(),
        Constant::Float(float) => float.into(),
        Constant::Vec2(parts) => parts.into(),
        Constant::Vec3(parts) => parts.into(),
        Constant::Text(id) => texts[id.index()].into(),
    }
}

//! Predicts the types of registers, fields, items and results, for the whole program at once.
//!
//! Registers are followed through each function. Everything else is a `Store` that gathers all
//! that is ever put in it, and a function is looked at again when a store that it read grows.
//! No prediction is trusted: specialised code guards what it takes from a prediction, so a wrong
//! one costs time and never correctness. That is why the analysis may give up when it runs long.

mod calls;
mod flow;
mod heap;
mod host;
mod operators;
mod strict;
mod types;

pub use operators::arithmetic_result;
pub use types::{Origin, Site, Ty, Types};

use crate::ir::{FunctionId, LayoutId, Pc, Program, Reg, Tag, Tags, TextId};
use cog_runtime::image::{Updates, entity_slot};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// The analysis stops after this many steps for each operation in the program.
const STEPS_PER_OP: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Store {
    Field(Site, u32),
    /// An array's items, or the values put in a map under computed keys.
    Items(Site),
    /// The computed keys of a map.
    Keys(Site),
    /// A map's value for a name that its layout does not have.
    Named(Site, TextId),
    /// What is stored under this name in objects that could be any.
    Anywhere(TextId),
    /// Every value of a map.
    Values(Site),
    /// Register 0 is the context.
    Parameter(FunctionId, u32),
    Result(FunctionId),
    Thrown,
    EventValue,
    ThreadResult,
}

/// What the analysis found out about one function.
#[derive(Clone, Default)]
pub struct Summary {
    /// The registers at each loop header, and after each call that could get a gate.
    registers: FxHashMap<Pc, Vec<Ty>>,
    pub callees: FxHashSet<(Pc, FunctionId)>,
    /// The calls of built-ins that can hand the thread to the driver.
    pub unwinding_calls: FxHashSet<Pc>,
    /// The driver calls it: it is a hook, a timer's function, a thread's, or a message's.
    pub is_called_back: bool,
    is_reached: bool,
    is_queued: bool,
    is_active: bool,
}

#[derive(Clone, Default)]
pub struct Prediction {
    pub types: Types,
    pub summaries: Vec<Summary>,
    stores: FxHashMap<Store, (Ty, FxHashSet<FunctionId>)>,
    /// The layouts of the maps that may have keys removed.
    pub losing_keys: FxHashSet<LayoutId>,
    /// The functions being looked at, innermost last. Empty once the analysis is over.
    active: Vec<FunctionId>,
    queue: VecDeque<FunctionId>,
    steps_left: usize,
}

impl Prediction {
    pub fn of(program: &Program, updates: Option<&Updates>, is_hosted: bool) -> Prediction {
        let ops: usize = program.functions.iter().map(|function| function.code.len()).sum();
        let mut prediction = Prediction {
            summaries: program.functions.iter().map(|_| Summary::default()).collect(),
            steps_left: ops * STEPS_PER_OP,
            ..Prediction::default()
        };
        prediction.add_what_the_runtime_does(program, updates);
        prediction.settle(program);
        if is_hosted {
            prediction.add_what_a_host_may_call(program);
        }
        prediction
    }

    fn settle(&mut self, program: &Program) {
        while let Some(function) = self.queue.pop_front() {
            self.analyse_if_queued(program, function);
        }
    }

    fn add_what_the_runtime_does(&mut self, program: &Program, updates: Option<&Updates>) {
        let entity = Site::Object(LayoutId::ENTITY);
        let fields = [(entity_slot::POSITION, Tag::Vec3), (entity_slot::NAME, Tag::Text), (entity_slot::ID, Tag::Int)];
        for (slot, tag) in fields.into_iter().chain([(entity_slot::ALIVE, Tag::Bool)]) {
            self.add(Store::Field(entity, slot as u32), Ty::of(tag));
        }
        self.add(Store::Field(Site::Object(LayoutId::CANVAS), 0), Ty::of(Tag::Text));
        self.add(Store::Thrown, Ty::of(Tag::Text));

        let hooks = Site::Array(Origin::UpdateHooks);
        self.add(Store::Items(hooks), Ty::of(Tag::Null));
        for (index, unit) in program.tables.units.iter().enumerate() {
            let state = self.types.site(Site::Object(unit.state));
            let owner = if unit.is_module { Ty::of(Tag::Null) } else { self.types.site(entity) };
            self.add(Store::Field(Site::Object(unit.state), 0), owner);
            self.call(program, unit.top_level, state, &[]);
            if unit.is_module {
                continue;
            }
            let layout = program.tables.layout(unit.state);
            let hooks_of_unit = [TextId::START, TextId::ON_DESTROY].into_iter().filter_map(|name| layout.method(name));
            for hook in hooks_of_unit.chain([unit.top_level]) {
                self.call(program, hook, state, &[]);
                // Only a spawned script can be on many entities.
                self.summaries[hook.index()].is_called_back = index > 0;
            }
            if let Some(hook) = updates.and_then(|updates| updates.hooks[index]) {
                let function = self.function_value(program, hook, state);
                self.add(Store::Items(hooks), function);
            }
        }
        if let Some(updates) = updates {
            let arguments = [self.types.site(hooks), Ty::of(Tag::Int), Ty::of(Tag::Int), Ty::of(Tag::Float)];
            self.call(program, updates.run, Ty::of(Tag::Null), &arguments);
        }
    }

    fn read(&mut self, store: Store) -> Ty {
        let (ty, readers) = self.stores.entry(store).or_default();
        readers.extend(self.active.last());
        *ty
    }

    fn add(&mut self, store: Store, ty: Ty) {
        let (held, readers) = self.stores.entry(store).or_default();
        let joined = self.types.join(*held, ty);
        if std::mem::replace(held, joined) != joined {
            for reader in std::mem::take(readers) {
                self.enqueue(reader);
            }
        }
    }

    fn enqueue(&mut self, function: FunctionId) {
        if !std::mem::replace(&mut self.summaries[function.index()].is_queued, true) {
            self.queue.push_back(function);
        }
    }

    pub fn parameter(&mut self, function: FunctionId, register: Reg) -> Ty {
        self.read(Store::Parameter(function, register.0))
    }

    pub fn result(&mut self, function: FunctionId) -> Ty {
        self.read(Store::Result(function))
    }

    /// `pc` is where a gate leads: the start of the function, a loop header, or after a call.
    pub fn register(&mut self, function: FunctionId, pc: Pc, register: Reg) -> Ty {
        match self.summaries[function.index()].registers.get(&pc) {
            Some(registers) => registers.get(register.index()).copied().unwrap_or_default(),
            None => Ty::NOTHING,
        }
    }

    /// Gives 16 bytes to the fields that are expected to hold a vector or a function.
    pub fn widen_fields(&self, program: &mut Program, fixed_layouts: usize) {
        for (store, (ty, _)) in &self.stores {
            if let Store::Field(site, slot) = store
                && let Some(layout) =
                    site.layout().filter(|layout| layout.index() >= fixed_layouts && ty.tags.meets(Tags::WIDE))
            {
                program.tables.layouts[layout.index()].fields[*slot as usize].wide = true;
            }
        }
    }
}

//! What `cogc run --profile` measures.
//!
//! A plan with a profile has its bodies keep a stack of sites, by address, so this is for the JIT alone. Nothing
//! branches on it, so the code is specialised and inlined as it would be without. Another OS thread samples
//! that stack for time, and the heap has it sampled for allocation. Pausing the script to look would be
//! simpler, but it can only pause at a call or a loop turn, which would get the blame for every line.

mod calls;
mod flame_graph;
mod report;

use super::Plan;
use crate::ir::{Function, FunctionId, FunctionKind, Op, Pc, Program};
use crate::ssa::{Binary, Block, Body, Builder, End};
use calls::{Calls, Cost, Name};
use cog_runtime::abi::{Code, Compiler};
use cog_runtime::image::{Exit, GateId, Survey};
use cog_runtime::inspect::Profiler;
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_micros(500);
const WORD: usize = size_of::<u64>();
/// More than the native stack has room for. The position wraps all the same.
const STACK_WORDS: usize = 1 << 14;
/// How many frames a sample takes from the native stack, and from the heap.
const DEEPEST: usize = 96;
/// A sample of allocation stands for at most this share of the cells so far, so a short run is counted exactly.
const CELLS_PER_STRIDE: u64 = 10_000;

/// An operation, after the calls that it is inlined into.
type Site = Vec<(FunctionId, Pc)>;

pub struct Profile {
    /// A copy, since the JIT takes the plan itself.
    program: Program,
    /// The number of a site for each native frame, from position 1 on, and the address of the innermost.
    stack: Box<[AtomicU64]>,
    top: AtomicUsize,
    /// The frames in the heap, innermost first. One more than `DEEPEST` says that there are others.
    callers: [AtomicU64; DEEPEST + 1],
    caller_count: AtomicUsize,
    is_collecting: AtomicBool,
    is_compiling: AtomicBool,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    sites: Vec<Site>,
    site_numbers: FxHashMap<Site, usize>,
    calls: Calls,
    samples: u64,
    cells: u64,
    random: u64,
}

impl Profile {
    pub fn attach(plan: &mut Plan) -> Arc<Profile> {
        let stack: Box<[AtomicU64]> = (0..STACK_WORDS).map(|_| AtomicU64::new(0)).collect();
        let profile = Profile {
            program: plan.program.clone(),
            top: AtomicUsize::new(stack.as_ptr().expose_provenance()),
            stack,
            callers: [const { AtomicU64::new(0) }; DEEPEST + 1],
            caller_count: AtomicUsize::new(0),
            is_collecting: AtomicBool::new(false),
            is_compiling: AtomicBool::new(false),
            record: Mutex::new(Record { sites: vec![Site::new()], ..Record::default() }),
        };
        Arc::clone(plan.profile.insert(Arc::new(profile)))
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// Whether specialised code must say where it is before this operation, or has said so already.
    pub fn needs_mark(function: &Function, pc: Pc) -> bool {
        let is_call = |op: &Op| matches!(op, Op::Call { .. } | Op::CallValue { .. } | Op::CallMethod { .. });
        let Some(before) = pc.index().checked_sub(1).map(|index| &function.code[index]) else { return false };
        before.place != function.code[pc.index()].place
            || matches!(before.op, Op::Start | Op::Loop { .. })
            || before.op.call_result().is_some()
            || is_call(function.op(pc))
    }

    /// Makes the site that of the running frame.
    pub fn mark(&self, builder: &mut Builder, site: Site) {
        let Record { sites, site_numbers, .. } = &mut *self.record();
        let number = *site_numbers.entry(site).or_insert_with_key(|site| {
            sites.push(site.clone());
            sites.len() - 1
        });
        let (top, number) = (builder.size(self.top.as_ptr().expose_provenance()), builder.size(number));
        let slot = builder.load(top, 0);
        builder.store(slot, 0, number);
    }

    /// Has a finished body take a place on the stack of sites for as long as it runs.
    pub fn wrap(&self, builder: &mut Builder, start: (FunctionId, Pc)) {
        for block in (0..builder.body.blocks.len()).map(Block::new) {
            if matches!(builder.body.block(block).end, End::Return(_)) {
                builder.current = block;
                self.move_top(builder, -1);
            }
        }
        let own_nodes = builder.body.block(Body::ENTRY).nodes.len();
        builder.current = Body::ENTRY;
        // The new nodes go first, so they can use none of the others.
        builder.forget();
        self.move_top(builder, 1);
        self.mark(builder, vec![start]);
        builder.body.blocks[Body::ENTRY.index()].nodes.rotate_left(own_nodes);
    }

    fn move_top(&self, builder: &mut Builder, words: i64) {
        let (top, base) = (builder.size(self.top.as_ptr().expose_provenance()), self.stack.as_ptr().addr() as i64);
        let slot = builder.load(top, 0);
        let offset = builder.with_int(Binary::Add, slot, words * WORD as i64 - base);
        let offset = builder.with_int(Binary::And, offset, (STACK_WORDS * WORD - 1) as i64);
        let slot = builder.with_int(Binary::Add, offset, base);
        builder.store(top, 0, slot);
    }

    /// Samples the time while `run` runs. A run that `sleeps` is not charged for the time outside script code.
    pub fn measure<T>(&self, sleeps: bool, run: impl FnOnce() -> T) -> Result<T, String> {
        let (running, is_over) = std::sync::mpsc::channel::<()>();
        let sample = move || {
            let mut last = Instant::now();
            while is_over.recv_timeout(PERIOD) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                let nanoseconds = std::mem::replace(&mut last, Instant::now()).elapsed().as_nanos() as u64;
                // Time that goes on noting an allocation is the profiler's own.
                let Ok(mut record) = self.record.try_lock() else { continue };
                record.samples += 1;
                self.charge(&mut record, Cost { nanoseconds, bytes: 0 }, sleeps);
            }
        };
        std::thread::scope(|scope| {
            let _running = running;
            let sampler = std::thread::Builder::new().spawn_scoped(scope, sample);
            sampler.map(|_| run()).map_err(|error| format!("cannot start the profiler's thread: {error}"))
        })
    }

    /// The script may be running meanwhile, so what is read can be a mix of two moments. Every part is valid.
    fn charge(&self, record: &mut Record, cost: Cost, only_work: bool) {
        let Record { sites, calls, .. } = record;
        if self.is_compiling.load(Relaxed) {
            return calls.charge([(Name::Compiler, None)], cost);
        } else if self.is_collecting.load(Relaxed) {
            return calls.charge([(Name::Collector, None)], cost);
        }
        let depth = (self.top.load(Relaxed) - self.stack.as_ptr().addr()) / WORD;
        let in_heap = if depth == 0 || depth > DEEPEST { 0 } else { self.caller_count.load(Relaxed) };
        if depth == 0 && only_work {
            return;
        }
        let callers = self.callers[..in_heap.min(DEEPEST)].iter().rev().map(|word| word.load(Relaxed));
        let callers = callers.map(|word| (FunctionId((word >> 32) as u32), Pc(word as u32)));
        let native = self.stack[1 + depth.saturating_sub(DEEPEST)..1 + depth].iter();
        let frames = callers.chain(native.flat_map(|number| sites[number.load(Relaxed) as usize].iter().copied()));
        let named = frames.filter_map(|(id, pc)| {
            let function = &self.program.functions[id.index()];
            let is_written = !matches!(function.signature.kind, FunctionKind::Builtin | FunctionKind::ThreadStart);
            is_written.then(|| (Name::Function(id), Some(function.code[pc.index()].place)))
        });
        let cut = (depth.max(in_heap) > DEEPEST).then_some((Name::Cut, None));
        calls.charge(cut.into_iter().chain(named), cost);
    }
}

impl Profiler for Profile {
    fn set_callers(&self, callers: &mut dyn Iterator<Item = (FunctionId, Pc)>) {
        let mut count = 0;
        for (word, (function, pc)) in self.callers.iter().zip(callers) {
            word.store(u64::from(function.0) << 32 | u64::from(pc.0), Relaxed);
            count += 1;
        }
        self.caller_count.store(count, Relaxed);
    }

    fn set_collecting(&self, is_collecting: bool) {
        self.is_collecting.store(is_collecting, Relaxed);
    }

    fn allocate(&self, cell_bytes: usize, available: usize) -> usize {
        let record = &mut *self.record();
        // A fixed stride would keep landing on the same line of a loop.
        record.random = record.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let longest = (1 + record.cells / CELLS_PER_STRIDE).min(available as u64);
        let cells = 1 + (record.random >> 33) % longest;
        record.cells += cells;
        self.charge(record, Cost { nanoseconds: 0, bytes: cells * cell_bytes as u64 }, false);
        cells as usize
    }
}

/// Keeps the time spent compiling off the line that happened to need the code.
pub struct TimedCompiler<C>(pub C, pub Arc<Profile>);

impl<C> TimedCompiler<C> {
    fn timed<T>(&mut self, work: impl FnOnce(&mut C) -> T) -> T {
        self.1.is_compiling.store(true, Relaxed);
        let result = work(&mut self.0);
        self.1.is_compiling.store(false, Relaxed);
        result
    }
}

impl<C: Compiler> Compiler for TimedCompiler<C> {
    fn generic_body(&mut self, function: FunctionId) -> Result<Code, String> {
        self.timed(|compiler| compiler.generic_body(function))
    }

    fn gate_body(&mut self, gate: GateId, exits: &mut Vec<Exit>) -> Option<Code> {
        self.timed(|compiler| compiler.gate_body(gate, exits))
    }

    fn gate_threshold(&self) -> i32 {
        self.0.gate_threshold()
    }

    fn fork(&self) -> Option<Box<dyn Compiler>> {
        self.0.fork()
    }

    fn survey(&self) -> Option<Survey> {
        self.0.survey()
    }
}

//! Compiles a program's bodies into this process, each when the runtime first asks for it.

use super::known_code::{Key, Known, KnownCode};
use super::target::{Effort, Target};
use super::{Generator, internal};
use crate::generic::{self, Numbers};
use crate::ir::{FileId, FunctionId};
use crate::plan::Plan;
use crate::predict::Prediction;
use cog_runtime::abi::{Code, Compiler, TestMode};
use cog_runtime::image::{Exit, GateId, Survey};
use cog_runtime::inspect::Traps;
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::FuncId;
use rustc_hash::FxHashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

/// Address space only. Keeping the code in one range keeps every call within reach of a 32-bit offset.
const ARENA_BYTES: usize = 256 << 20;
/// Specialising a body takes about as long as this many turns of a loop in generic code.
const GATE_THRESHOLD: i32 = 1000;

pub struct Jit {
    /// Only dropping takes it.
    generator: Option<Generator<JITModule>>,
    /// The module that was in use when specialising failed, which may have calls of bodies that were
    /// never made. Its finished code stays in use, and nothing more is specialised.
    spoiled: Option<JITModule>,
    /// They are asked for again when a debugger has gone.
    generic_bodies: FxHashMap<FunctionId, Code>,
    /// Where the program's versions keep their generic bodies, and those that this one has in use.
    reuse: Option<(KnownCode, Vec<Known>)>,
}

impl Drop for Jit {
    fn drop(&mut self) {
        for module in self.generator.take().map(|generator| generator.module).into_iter().chain(self.spoiled.take()) {
            // SAFETY: a world drops its compiler only with the tables that point to the code, and never while that runs.
            unsafe { module.free_memory() };
        }
        self.reuse.take().into_iter().for_each(|(store, used)| store.put_back(used));
    }
}

fn new_module(target: &Target) -> Result<JITModule, String> {
    let mut builder = JITBuilder::with_isa(target.isa(Effort::Most), cranelift_module::default_libcall_names());
    let arena = ArenaMemoryProvider::new_with_size(ARENA_BYTES);
    builder.memory_provider(Box::new(arena.map_err(|error| format!("cannot reserve memory for code: {error}"))?));
    Ok(JITModule::new(builder))
}

impl Jit {
    pub fn new(plan: Plan, prediction: Prediction) -> Result<Jit, String> {
        cog_runtime::builtins::link_all();
        let target = Target::native()?;
        Ok(Jit {
            generator: Some(Generator::new(new_module(&target)?, target, plan, prediction)),
            spoiled: None,
            generic_bodies: FxHashMap::default(),
            reuse: None,
        })
    }

    /// For a program that may be edited or added to. A function that stays as it was is not compiled twice.
    pub fn reusing(plan: Plan, prediction: Prediction, store: &KnownCode) -> Result<Jit, String> {
        let mut jit = Jit::new(plan, prediction)?;
        jit.reuse = Some((store.clone(), Vec::new()));
        Ok(jit)
    }

    fn define_generic(&mut self, function: FunctionId, traps: Option<&Traps>) -> Result<FuncId, String> {
        let (Some(generator), Some((store, used)), None) = (&mut self.generator, &mut self.reuse, traps) else {
            return self.generator().generic_body(function, traps);
        };
        let (mut body, Numbers { address, list }) = generic::build_reusable(&generator.plan, function);
        let (id, effort) = generator.declare_generic("generic", function, &body)?;
        let key = Key::of(&body, effort);
        let known = match store.take(key) {
            Some(mut known) => {
                known.numbers.copy_from_slice(&list);
                known.code.id = id;
                known
            }
            None => {
                body.fill_in(address, list.as_ptr().expose_provenance());
                generator.lower(id, &body, effort)?;
                let lowered = generator.lowered.pop().expect("it was just lowered");
                Known { key, code: lowered.compile(&mut cranelift_codegen::Context::new())?, numbers: list }
            }
        };
        used.push_mut(known).code.define_in(&mut generator.module).map(|()| id)
    }

    fn generator(&mut self) -> &mut Generator<JITModule> {
        self.generator.as_mut().expect("only dropping takes it")
    }

    fn finish(&mut self, id: FuncId) -> Result<Code, String> {
        let Generator { module, lowered, .. } = self.generator();
        let mut context = cranelift_codegen::Context::new();
        lowered.drain(..).try_for_each(|lowered| lowered.compile(&mut context)?.define_in(module))?;
        module.finalize_definitions().map_err(internal)?;
        let address = NonNull::new(module.get_finalized_function(id).cast_mut()).expect("finished code has an address");
        // SAFETY: it is the body that was asked for, and it is freed only when the world drops this compiler.
        Ok(unsafe { Code::new(address) })
    }

    fn compile_generic(&mut self, function: FunctionId, traps: Option<&Traps>) -> Result<Code, String> {
        let compile = || self.define_generic(function, traps).and_then(|id| self.finish(id));
        catch_unwind(AssertUnwindSafe(compile)).map_err(|_| internal("it panicked"))?
    }

    /// Generic code is always right, so a game goes on without the speed. A test must hear of the fault.
    fn stop_specialising(&mut self, why: &str) {
        let generator = self.generator();
        assert!(generator.plan.mode == TestMode::Off && !cfg!(debug_assertions), "{why}");
        generator.lowered.clear();
        cog_runtime::runner::say(&format!("warning: scripts will run more slowly from here on: {why}"));
        self.spoiled = new_module(&generator.target).ok().map(|fresh| std::mem::replace(&mut generator.module, fresh));
    }
}

/// Script frames are on the stack when these are called, so no panic may leave them.
impl Compiler for Jit {
    fn generic_body(&mut self, function: FunctionId) -> Result<Code, String> {
        if let Some(known) = self.generic_bodies.get(&function) {
            return Ok(*known);
        }
        self.compile_generic(function, None).inspect(|code| _ = self.generic_bodies.insert(function, *code))
    }

    fn trapping_body(&mut self, function: FunctionId, traps: &Traps) -> Result<Code, String> {
        self.compile_generic(function, Some(traps))
    }

    fn trap_lines(&self, file: FileId) -> Vec<u32> {
        self.generator.iter().flat_map(|generator| crate::generic::trap_lines(&generator.plan.program, file)).collect()
    }

    fn gate_body(&mut self, gate: GateId, exits: &mut Vec<Exit>) -> Option<Code> {
        if self.spoiled.is_some() {
            return None;
        }
        // Specialising recurses as deep as loops nest, and the stack of the thread that runs the script may be small.
        let built =
            crate::on_large_stack(|| self.generator().gate_body(gate, exits)?.map(|id| self.finish(id)).transpose());
        built.flatten().inspect_err(|why| self.stop_specialising(why)).ok()?
    }

    fn fork(&self) -> Option<Box<dyn Compiler>> {
        let Generator { plan, specialiser, .. } = self.generator.as_ref()?;
        let mut plan = plan.clone();
        // A profile has one stack, which is that of the world that it measures.
        plan.profile = None;
        // A tally's cells are counted without atomics, so only one core may have them.
        plan.tally = None;
        Some(Box::new(Jit::new(plan, specialiser.prediction().clone()).ok()?))
    }

    fn survey(&self) -> Option<Survey> {
        self.generator.as_ref().map(|generator| crate::survey::survey(&generator.plan.program))
    }

    fn gate_threshold(&self) -> i32 {
        // An explanation is of the code that ships, which needs no warming up.
        if self.generator.as_ref().is_some_and(|generator| generator.plan.tally.is_some()) { 0 } else { GATE_THRESHOLD }
    }
}

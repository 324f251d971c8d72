//! Compiles a program's bodies into this process, each when the runtime first asks for it.

use super::target::{Effort, Target};
use super::{Generator, internal};
use crate::ir::FunctionId;
use crate::plan::Plan;
use crate::predict::Prediction;
use cog_runtime::abi::{Code, Compiler};
use cog_runtime::image::{Exit, GateId};
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::FuncId;
use std::ptr::NonNull;

/// Address space only. Keeping the code in one range keeps every call within reach of a 32-bit offset.
const ARENA_BYTES: usize = 256 << 20;
/// Specialising a body takes about as long as this many turns of a loop in generic code.
const GATE_THRESHOLD: i32 = 1000;

/// Holds its generator until it is dropped.
pub struct Jit(Option<Generator<JITModule>>);

impl Drop for Jit {
    fn drop(&mut self) {
        if let Some(generator) = self.0.take() {
            // SAFETY: a world drops its compiler only with the tables that point to the code, and never while that runs.
            unsafe { generator.module.free_memory() };
        }
    }
}

impl Jit {
    pub fn new(plan: Plan, prediction: Prediction) -> Result<Jit, String> {
        let target = Target::native()?;
        let mut builder = JITBuilder::with_isa(target.isa(Effort::Most), cranelift_module::default_libcall_names());
        let arena = ArenaMemoryProvider::new_with_size(ARENA_BYTES)
            .map_err(|error| format!("cannot reserve memory for code: {error}"))?;
        builder.memory_provider(Box::new(arena));
        Ok(Jit(Some(Generator::new(JITModule::new(builder), target, plan, prediction))))
    }

    fn generator(&mut self) -> &mut Generator<JITModule> {
        self.0.as_mut().expect("only dropping takes it")
    }

    fn finish(&mut self, id: FuncId) -> Code {
        let module = &mut self.generator().module;
        module.finalize_definitions().map_err(internal).unwrap_or_else(give_up);
        let address = NonNull::new(module.get_finalized_function(id).cast_mut()).expect("finished code has an address");
        // SAFETY: it is the body that was asked for, and it is freed only when the world drops this compiler.
        unsafe { Code::new(address) }
    }
}

/// Script frames are on the stack, so there is no returning an error and no unwinding.
fn give_up<T>(message: String) -> T {
    eprintln!("error: {message}");
    std::process::exit(1)
}

impl Compiler for Jit {
    fn generic_body(&mut self, function: FunctionId) -> Code {
        let id = self.generator().generic_body(function).unwrap_or_else(give_up);
        self.finish(id)
    }

    fn gate_body(&mut self, gate: GateId, exits: &mut Vec<Exit>) -> Option<Code> {
        // Specialising recurses as deep as loops nest, and the stack of the thread that is running the script may be small.
        let built = crate::on_large_stack(|| self.generator().gate_body(gate, exits));
        built.and_then(|built| built).unwrap_or_else(give_up).map(|id| self.finish(id))
    }

    fn gate_threshold(&self) -> i32 {
        GATE_THRESHOLD
    }
}

//! Has Cranelift compile lowered functions. It is most of a build's time, and needs nothing but the function.

use super::internal;
use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::isa::unwind::UnwindInfo;
use cranelift_module::{FuncId, Module, ModuleReloc};
use std::sync::{Mutex, mpsc};

/// Enough to keep the workers busy while a large body is specialised, and few enough to keep memory small.
const MOST_WAITING: usize = 32;

pub struct Lowered {
    pub id: FuncId,
    pub name: String,
    pub function: Function,
    pub isa: OwnedTargetIsa,
    pub alignment: u64,
    pub wants_assembly: bool,
}

pub struct Compiled {
    pub id: FuncId,
    alignment: u64,
    bytes: Vec<u8>,
    relocations: Vec<ModuleReloc>,
    /// With the function's name, if it was wanted.
    pub assembly: Option<String>,
    pub unwind: Option<UnwindInfo>,
}

impl Lowered {
    /// A context that is used again saves many allocations.
    pub fn compile(self, context: &mut Context) -> Result<Compiled, String> {
        let Lowered { id, name, function, isa, alignment, wants_assembly } = self;
        context.clear();
        context.func = function;
        context.set_disasm(wants_assembly);
        context
            .compile(&*isa, &mut ControlPlane::default())
            .map_err(|error| internal(format!("{name}: {:?}", error.inner)))?;
        let code = context.compiled_code().expect("it was just compiled");
        let relocations =
            code.buffer.relocs().iter().map(|reloc| ModuleReloc::from_mach_reloc(reloc, &context.func, id));
        Ok(Compiled {
            id,
            alignment: alignment.max(code.buffer.alignment.into()),
            bytes: code.code_buffer().to_vec(),
            relocations: relocations.collect(),
            assembly: code.vcode.as_ref().map(|assembly| format!("{name}:\n{assembly}\n")),
            unwind: isa
                .flags()
                .unwind_info()
                .then(|| code.create_unwind_info(&*isa))
                .transpose()
                .map_err(internal)?
                .flatten(),
        })
    }
}

impl Compiled {
    /// Whether it names no other body, and so fits any module.
    pub fn stands_alone(&self) -> bool {
        self.relocations.is_empty()
    }

    pub fn define_in(&self, module: &mut impl Module) -> Result<(), String> {
        module.define_function_bytes(self.id, self.alignment, &self.bytes, &self.relocations).map_err(internal)
    }
}

/// Compiles, on every core, the functions that `produce` hands over while it runs. They come back in
/// the order of their ids, so that the result does not depend on timing.
pub fn compile_in_parallel(
    produce: impl FnOnce(&mut dyn FnMut(Lowered)) -> Result<(), String>,
) -> Result<Vec<Compiled>, String> {
    let (sender, receiver) = mpsc::sync_channel::<Lowered>(MOST_WAITING);
    let receiver = Mutex::new(receiver);
    let work = || {
        let next = || receiver.lock().ok()?.recv().ok();
        // A worker that panicked would leave the producer waiting for room.
        let mut context = Context::new();
        let mut compile =
            |lowered: Lowered| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| lowered.compile(&mut context)));
        std::iter::from_fn(next)
            .map(|lowered| compile(lowered).map_err(|_| internal("it panicked"))?)
            .collect::<Vec<_>>()
    };
    std::thread::scope(|scope| {
        let sender = sender;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
        let workers: Vec<_> = (0..cores.min(MOST_WAITING)).map_while(spawn).collect();
        let mut results = Vec::new();
        produce(&mut |lowered| match workers.is_empty() {
            true => results.push(lowered.compile(&mut Context::new())),
            false => sender.send(lowered).expect("the receiver outlives this"),
        })?;
        drop(sender);
        results.extend(workers.into_iter().flat_map(|worker| worker.join().expect("a worker catches its panics")));
        let mut compiled = results.into_iter().collect::<Result<Vec<_>, _>>()?;
        compiled.sort_by_key(|code| code.id);
        Ok(compiled)
    })
}

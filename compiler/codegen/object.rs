//! Compiles a whole program into an object file, with its image, and a `main` unless it is for a host.

use super::machine_code::compile_in_parallel;
use super::target::{Effort, Target};
use super::{Generator, Listing, Platform, internal};
use crate::ir::{FunctionId, Op, Program, Wrapped};
use crate::plan::Plan;
use crate::predict::Prediction;
use cog_runtime::abi::{self, BuiltProgram, Cpu};
use cog_runtime::image::{GateId, Image};
use cranelift_codegen::ir::{AbiParam, InstBuilder, types};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module, ModuleError};
use cranelift_object::{ObjectBuilder, ObjectModule};
use std::collections::BTreeSet;
use std::mem::offset_of;

pub struct Built {
    pub object: Vec<u8>,
    /// Empty unless one was asked for.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub listing: String,
}

/// `progress` is told how much is done, from 0 to 1.
pub fn build(
    plan: Plan,
    prediction: Prediction,
    platform: &Platform,
    listing: Option<Listing>,
    mut progress: impl FnMut(f64),
) -> Result<Built, String> {
    let plan = plan.for_building();
    let (target, mut image) = (Target::of(platform)?, plan.image());
    image.survey = Some(crate::survey::survey(&plan.program));
    let mut generator = Generator::new(new_module(&target)?, target, plan, prediction);
    generator.listing = listing.map(|listing| (listing, String::new()));

    let (mut bodies, functions, gates) = (Vec::new(), image.functions.len(), image.gates.len());
    let compiled = compile_in_parallel(|compile| {
        for index in 0..functions + gates {
            bodies.push(match index.checked_sub(functions) {
                None => Some(generator.generic_body(FunctionId::new(index), None)?),
                Some(gate) => generator.gate_body(GateId::new(gate), &mut image.exits)?,
            });
            generator.lowered.drain(..).for_each(&mut *compile);
            progress((index + 1) as f64 / (functions + gates) as f64);
        }
        Ok(())
    })?;
    let Generator { mut module, plan, listing, target, .. } = generator;
    let mut listing = listing.map(|(_, text)| text).unwrap_or_default();
    for code in &compiled {
        code.define_in(&mut module)?;
        listing.extend(code.assembly.as_deref());
    }
    let program = define_program(&mut module, &image, &bodies, plan.mode as u64, platform.cpu).map_err(internal)?;
    if !plan.is_hosted {
        define_main(&mut module, abi::EXECUTABLE_ENTRY, &[Some(program)], &link_symbols(&plan.program))
            .map_err(internal)?;
    }
    let mut product = module.finish();
    super::unwind::add_table(&mut product, &*target.isa(Effort::Most), &compiled)?;
    Ok(Built { object: product.emit().map_err(internal)?, listing })
}

pub(super) fn new_module(target: &Target) -> Result<ObjectModule, String> {
    let builder = ObjectBuilder::new(target.isa(Effort::Most), "cog", cranelift_module::default_libcall_names());
    builder.map(ObjectModule::new).map_err(internal)
}

/// Lays out a `BuiltProgram` and the addresses that follow it.
fn define_program(
    module: &mut ObjectModule,
    image: &Image,
    bodies: &[Option<FuncId>],
    test_mode: u64,
    cpu: Cpu,
) -> Result<DataId, Box<ModuleError>> {
    const WORD: usize = size_of::<u64>();
    let (bytes, mut data) = (image.to_bytes(), DataDescription::new());
    let mut record = vec![0; size_of::<BuiltProgram>() + bodies.len() * WORD];
    record[offset_of!(BuiltProgram, version)..][..abi::VERSION_BYTES].copy_from_slice(&abi::version_mark());
    record[offset_of!(BuiltProgram, image_bytes)..][..WORD].copy_from_slice(&(bytes.len() as u64).to_le_bytes());
    record[offset_of!(BuiltProgram, test_mode)..][..WORD].copy_from_slice(&test_mode.to_le_bytes());
    record[offset_of!(BuiltProgram, cpu)..][..WORD].copy_from_slice(&(cpu as u64).to_le_bytes());

    let image = module.declare_data("cog_image", Linkage::Local, false, false)?;
    data.define(bytes.into());
    module.define_data(image, &data)?;

    let (program, mut data) =
        (module.declare_data(abi::PROGRAM_SYMBOL, Linkage::Export, false, false)?, DataDescription::new());
    data.define(record.into());
    data.set_align(WORD as u64);
    let image = module.declare_data_in_data(image, &mut data);
    data.write_data_addr(offset_of!(BuiltProgram, image) as u32, image, 0);
    for (index, body) in bodies.iter().enumerate() {
        if let Some(body) = body {
            let body = module.declare_func_in_data(*body, &mut data);
            data.write_function_addr((size_of::<BuiltProgram>() + index * WORD) as u32, body);
        }
    }
    module.define_data(program, &data)?;
    Ok(program)
}

/// The runtime's functions that bring in the optional built-ins which the program calls.
fn link_symbols(program: &Program) -> BTreeSet<&'static str> {
    let ops = program.functions.iter().flat_map(|function| function.ops());
    let called = ops.filter_map(|(_, op)| if let Op::Builtin { builtin, .. } = op { Some(builtin) } else { None });
    // The wrapper of a variadic one calls it by its number.
    let wrapped =
        program.keys.wrappers.keys().filter_map(|it| if let Wrapped::Builtin(id) = it { Some(id) } else { None });
    called.chain(wrapped).filter_map(|builtin| builtin.row().link_symbol()).collect()
}

/// It calls `entry` with its own arguments, and then the address of each of `data`, or null.
pub(super) fn define_main(
    module: &mut ObjectModule,
    entry: &str,
    data: &[Option<DataId>],
    links: &BTreeSet<&str>,
) -> Result<(), Box<ModuleError>> {
    let mut context = module.make_context();
    context.func.signature.params = [types::I32, types::I64].map(AbiParam::new).to_vec();
    context.func.signature.returns = vec![AbiParam::new(types::I32)];
    let main = module.declare_function("main", Linkage::Export, &context.func.signature)?;
    let mut with_data = context.func.signature.clone();
    with_data.params.extend(data.iter().map(|_| AbiParam::new(types::I64)));
    let entry = module.declare_function(entry, Linkage::Import, &with_data)?;
    let entry = module.declare_func_in_func(entry, &mut context.func);

    let mut builder_context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut context.func, &mut builder_context);
    let block = builder.create_block();
    builder.append_block_params_for_function_params(block);
    builder.switch_to_block(block);
    for symbol in links {
        let link = module.declare_function(symbol, Linkage::Import, &module.make_signature())?;
        let link = module.declare_func_in_func(link, builder.func);
        builder.ins().call(link, &[]);
    }
    let mut arguments = builder.block_params(block).to_vec();
    for data in data {
        arguments.push(match data.map(|data| module.declare_data_in_func(data, builder.func)) {
            Some(symbol) => builder.ins().symbol_value(types::I64, symbol),
            None => builder.ins().iconst(types::I64, 0),
        });
    }
    let call = builder.ins().call(entry, &arguments);
    let status = builder.inst_results(call)[0];
    builder.ins().return_(&[status]);
    builder.seal_all_blocks();
    builder.finalize(module.target_config());
    Ok(module.define_function(main, &mut context)?)
}

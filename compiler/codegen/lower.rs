//! Lowers a body to Cranelift's IR.
//!
//! The body keeps our verifier's rules, so a mismatch here is our fault. The JIT and the object
//! writer share this module, and it never learns which of them is calling.

use crate::ssa::{self, Binary, Body, Callee, Convention, Edge, End, Op, SideExitId, Type, Unary, Usage, V, Width};
use cog_runtime::abi;
use cranelift_codegen::ir::{self, AbiParam, BlockArg, InstBuilder, JumpTableData, MemFlagsData, Signature, types};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use rustc_hash::FxHashMap;

/// How many arguments the stub for rare calls passes on, after the world.
pub const RARE_ARGUMENTS: usize = 2;

/// Another body that this one calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    Body(ssa::BodyId),
    RareCallStub,
}

fn machine_type(ty: Type) -> ir::Type {
    match ty {
        Type::Bool => types::I8,
        Type::Int | Type::Void => types::I64,
        Type::F32 => types::F32,
        Type::F64 => types::F64,
        Type::Vector => types::F32X4,
    }
}

pub fn signature(isa: &dyn TargetIsa, convention: Convention, parameters: &[Type], results: &[Type]) -> Signature {
    let list = |types: &[Type]| types.iter().map(|ty| AbiParam::new(machine_type(*ty))).collect();
    let call_conv = match convention {
        Convention::C => isa.default_call_conv(),
        Convention::Internal => CallConv::Tail,
        Convention::SavesEverything => CallConv::PreserveAll,
    };
    Signature { params: list(parameters), returns: list(results), call_conv }
}

/// `link` declares another body in the function being built.
pub fn lower(
    body: &Body,
    isa: &dyn TargetIsa,
    link: &mut dyn FnMut(Link, &mut ir::Function) -> ir::FuncRef,
) -> ir::Function {
    let mut function = ir::Function::new();
    function.signature = signature(isa, body.convention, &body.parameter_types(), &body.results);
    let mut context = FunctionBuilderContext::new();
    let mut lowering = Lowering {
        out: FunctionBuilder::new(&mut function, &mut context),
        usage: ssa::usage(body),
        values: vec![None; body.nodes.len()],
        blocks: Vec::new(),
        exits: FxHashMap::default(),
        unbuilt_exits: Vec::new(),
        links: FxHashMap::default(),
        c_signatures: FxHashMap::default(),
        results: FxHashMap::default(),
        body,
        isa,
        link,
    };
    lowering.lower_blocks();
    lowering.out.seal_all_blocks();
    lowering.out.finalize(isa.frontend_config());
    function
}

struct Lowering<'a> {
    body: &'a Body,
    isa: &'a dyn TargetIsa,
    link: &'a mut dyn FnMut(Link, &mut ir::Function) -> ir::FuncRef,
    out: FunctionBuilder<'a>,
    usage: Usage,
    values: Vec<Option<ir::Value>>,
    blocks: Vec<Option<ir::Block>>,
    exits: FxHashMap<SideExitId, ir::Block>,
    unbuilt_exits: Vec<SideExitId>,
    links: FxHashMap<Link, ir::FuncRef>,
    /// By their number of parameters.
    c_signatures: FxHashMap<usize, ir::SigRef>,
    /// Of the calls that have several.
    results: FxHashMap<V, Vec<ir::Value>>,
}

/// Every access is to memory that is known to be there. A vector's may be aligned only to 8.
fn flags() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

fn same_lanes() -> MemFlagsData {
    MemFlagsData::new().with_endianness(ir::Endianness::Little)
}

impl Lowering<'_> {
    fn lower_blocks(&mut self) {
        for (index, data) in self.body.blocks.iter().enumerate() {
            let block = self.usage.is_reached[index].then(|| self.out.create_block());
            for (block, parameter) in data.parameters.iter().filter_map(|parameter| Some((block?, *parameter))) {
                if self.usage.is_in_place(parameter) {
                    self.values[parameter.index()] =
                        Some(self.out.append_block_param(block, machine_type(self.body.ty(parameter))));
                }
            }
            self.blocks.push(block);
        }
        for (index, data) in self.body.blocks.iter().enumerate() {
            let Some(block) = self.blocks[index] else { continue };
            let is_cold = data.is_cold && index > 0;
            self.start_block(block, is_cold);
            for node in &data.nodes {
                match self.body.node(*node).op {
                    Op::Guard(exit) => self.guard(self.body.node(*node).operands[0], exit, is_cold),
                    _ if self.usage.is_in_place(*node) => self.values[node.index()] = self.node(*node),
                    _ => {}
                }
            }
            self.end(&data.end);
        }
        for exit in std::mem::take(&mut self.unbuilt_exits) {
            self.start_block(self.exits[&exit], true);
            self.take_exit(exit);
        }
    }

    fn start_block(&mut self, block: ir::Block, is_cold: bool) {
        self.out.switch_to_block(block);
        if is_cold {
            self.out.set_cold_block(block);
        }
    }

    fn block(&self, block: ssa::Block) -> ir::Block {
        self.blocks[block.index()].expect("a block that is jumped to is reached")
    }

    /// Constants, and what only exits need, are computed where they are used.
    fn value(&mut self, value: V) -> ir::Value {
        self.values[value.index()].or_else(|| self.node(value)).expect("an operand gives a value")
    }

    fn arguments(&mut self, edge: &Edge) -> Vec<BlockArg> {
        let passed = edge.arguments.iter().zip(&self.body.block(edge.to).parameters);
        let needed: Vec<V> =
            passed.filter(|(_, parameter)| self.usage.is_in_place(**parameter)).map(|pair| *pair.0).collect();
        needed.into_iter().map(|argument| self.value(argument).into()).collect()
    }

    fn jump(&mut self, edge: &Edge) {
        let (to, arguments) = (self.block(edge.to), self.arguments(edge));
        self.out.ins().jump(to, &arguments);
    }

    fn guard(&mut self, condition: V, exit: SideExitId, is_cold: bool) {
        let failed = *self.exits.entry(exit).or_insert_with(|| {
            self.unbuilt_exits.push(exit);
            self.out.create_block()
        });
        let (condition, next) = (self.value(condition), self.out.create_block());
        self.out.ins().brif(condition, next, &[], failed, &[]);
        self.start_block(next, is_cold);
    }

    fn take_exit(&mut self, exit: SideExitId) {
        let exit = &self.body.exits[exit.index()];
        for (index, dumped) in exit.dump.iter().enumerate() {
            let (dumped, world) = (self.value(*dumped), self.value(Body::WORLD));
            self.out.ins().store(flags(), dumped, world, (abi::DUMP + index * size_of::<u64>()) as i32);
        }
        self.jump(&exit.edge);
    }

    fn end(&mut self, end: &End) {
        match end {
            End::Open => unreachable!("every block that is reached has an end"),
            End::Jump(edge) => self.jump(edge),
            End::Exit(exit) => self.take_exit(*exit),
            End::Branch(condition, yes, no) => {
                let (condition, yes, no) = (self.value(*condition), self.block(*yes), self.block(*no));
                self.out.ins().brif(condition, yes, &[], no, &[]);
            }
            End::Table(index, targets) => {
                let index = self.value(*index);
                let index = self.out.ins().ireduce(types::I32, index);
                let blocks: Vec<ir::Block> = targets.iter().map(|target| self.block(*target)).collect();
                let calls: Vec<ir::BlockCall> =
                    blocks.into_iter().map(|block| self.out.func.dfg.block_call(block, &[])).collect();
                let table = self.out.create_jump_table(JumpTableData::new(calls[0], &calls));
                self.out.ins().br_table(index, table);
            }
            End::Return(values) => {
                let values: Vec<ir::Value> = values.iter().map(|value| self.value(*value)).collect();
                self.out.ins().return_(&values);
            }
        }
    }

    fn node(&mut self, value: V) -> Option<ir::Value> {
        let node = self.body.node(value);
        let (ty, is_int) = (machine_type(node.ty), matches!(node.ty, Type::Int | Type::Bool));
        let operands: Vec<ir::Value> = node.operands().map(|operand| self.value(operand)).collect();
        Some(match (node.op, &operands[..]) {
            (Op::Constant(bits), _) => self.constant(node.ty, bits),
            (Op::Unary(op), &[a]) => self.unary(op, self.body.ty(node.operands[0]), node.ty, a),
            (Op::Binary(op), &[a, b]) => self.binary(op, is_int, a, b),
            (Op::Compare(code), &[a, b]) => self.out.ins().icmp(code, a, b),
            (Op::CompareFloats(code), &[a, b]) => self.out.ins().fcmp(code, a, b),
            (Op::Select, &[condition, a, b]) => self.out.ins().select(condition, a, b),
            (Op::WithLane(lane), &[vector, part]) => self.out.ins().insertlane(vector, part, lane),
            (Op::Pack, &[low, high]) => {
                let halves = self.out.ins().scalar_to_vector(types::I64X2, low);
                let halves = self.out.ins().insertlane(halves, high, 1);
                self.out.ins().bitcast(ty, same_lanes(), halves)
            }
            (Op::StackPointer, _) => self.out.ins().get_stack_pointer(ty),
            (Op::Load(Width::U8, offset), &[base]) => self.out.ins().uload8(ty, flags(), base, offset),
            (Op::Load(Width::U16, offset), &[base]) => self.out.ins().uload16(ty, flags(), base, offset),
            (Op::Load(Width::U32, offset), &[base]) => self.out.ins().uload32(flags(), base, offset),
            (Op::Load(Width::Whole, offset), &[base]) => self.out.ins().load(ty, flags(), base, offset),
            (Op::Store(width, offset), &[base, stored]) => {
                match width {
                    Width::U8 => self.out.ins().istore8(flags(), stored, base, offset),
                    Width::U16 => self.out.ins().istore16(flags(), stored, base, offset),
                    Width::U32 => self.out.ins().istore32(flags(), stored, base, offset),
                    Width::Whole => self.out.ins().store(flags(), stored, base, offset),
                };
                return None;
            }
            (Op::Call(call), _) => self.call(value, &self.body.calls[call as usize]),
            (Op::Result(index), _) => self.results[&node.operands[0]][usize::from(index)],
            _ => unreachable!("{node:?} is not made in place"),
        })
    }

    fn constant(&mut self, ty: Type, bits: u128) -> ir::Value {
        match ty {
            Type::F32 => self.out.ins().f32const(f32::from_bits(bits as u32)),
            Type::F64 => self.out.ins().f64const(f64::from_bits(bits as u64)),
            Type::Vector => {
                let constant = self.out.func.dfg.constants.insert(bits.to_le_bytes()[..].into());
                self.out.ins().vconst(types::F32X4, constant)
            }
            _ => self.out.ins().iconst(machine_type(ty), bits as i64),
        }
    }

    fn unary(&mut self, op: Unary, from: Type, to: Type, a: ir::Value) -> ir::Value {
        let (ins, ty) = (self.out.ins(), machine_type(to));
        match (op, from, to) {
            (Unary::Negate, Type::Int, _) => ins.ineg(a),
            (Unary::Negate, ..) => ins.fneg(a),
            (Unary::Abs, Type::Int, _) => ins.iabs(a),
            (Unary::Abs, ..) => ins.fabs(a),
            (Unary::Sqrt, ..) => ins.sqrt(a),
            (Unary::Floor, ..) => ins.floor(a),
            (Unary::Ceil, ..) => ins.ceil(a),
            (Unary::Truncate, ..) => ins.trunc(a),
            (Unary::Convert, Type::Bool, _) => ins.uextend(ty, a),
            (Unary::Convert, Type::Int, _) => ins.fcvt_from_sint(ty, a),
            (Unary::Convert, _, Type::Int) => ins.fcvt_to_sint_sat(ty, a),
            (Unary::Convert, Type::F32, _) => ins.fpromote(ty, a),
            (Unary::Convert, ..) => ins.fdemote(ty, a),
            (Unary::Reinterpret, ..) => ins.bitcast(ty, MemFlagsData::new(), a),
            (Unary::Splat, ..) => ins.splat(ty, a),
            (Unary::Lane(lane), ..) => ins.extractlane(a, lane),
            (Unary::Half(half), ..) => {
                let halves = ins.bitcast(types::I64X2, same_lanes(), a);
                self.out.ins().extractlane(halves, half)
            }
        }
    }

    fn binary(&mut self, op: Binary, is_int: bool, a: ir::Value, b: ir::Value) -> ir::Value {
        let ins = self.out.ins();
        match (op, is_int) {
            (Binary::Add, true) => ins.iadd(a, b),
            (Binary::Add, false) => ins.fadd(a, b),
            (Binary::Subtract, true) => ins.isub(a, b),
            (Binary::Subtract, false) => ins.fsub(a, b),
            (Binary::Multiply, true) => ins.imul(a, b),
            (Binary::Multiply, false) => ins.fmul(a, b),
            (Binary::Divide, true) => ins.sdiv(a, b),
            (Binary::Divide, false) => ins.fdiv(a, b),
            (Binary::Min, true) => ins.smin(a, b),
            (Binary::Min, false) => ins.fmin(a, b),
            (Binary::Max, true) => ins.smax(a, b),
            (Binary::Max, false) => ins.fmax(a, b),
            (Binary::Remainder, _) => ins.srem(a, b),
            (Binary::And, _) => ins.band(a, b),
            (Binary::Or, _) => ins.bor(a, b),
            (Binary::Xor, _) => ins.bxor(a, b),
            (Binary::ShiftLeft, _) => ins.ishl(a, b),
            (Binary::ShiftRight, _) => ins.sshr(a, b),
            (Binary::ShiftRightUnsigned, _) => ins.ushr(a, b),
            (Binary::CopySign, _) => ins.fcopysign(a, b),
        }
    }

    fn call(&mut self, node: V, call: &ssa::Call) -> ir::Value {
        let world = self.value(Body::WORLD);
        let mut arguments: Vec<ir::Value> =
            [world].into_iter().chain(call.arguments.iter().map(|argument| self.value(*argument))).collect();
        let mut helper_address = |helper: abi::Helper| {
            self.out.ins().load(
                types::I64,
                flags(),
                world,
                (abi::HELPERS + helper as usize * size_of::<usize>()) as i32,
            )
        };
        let instruction = match call.callee {
            Callee::Body(id) => self.call_link(Link::Body(id), &arguments),
            Callee::RareHelper(helper) => {
                arguments.insert(1, helper_address(helper));
                arguments.resize(2 + RARE_ARGUMENTS, world);
                self.call_link(Link::RareCallStub, &arguments);
                // That convention has no results, so the stub leaves it in memory.
                return self.out.ins().load(types::I64, flags(), world, abi::DUMP as i32);
            }
            Callee::Helper(helper) => {
                let address = helper_address(helper);
                self.call_address(address, &arguments)
            }
            Callee::Address => {
                let address = arguments.remove(1);
                self.call_address(address, &arguments)
            }
        };
        let results = self.out.inst_results(instruction);
        if results.len() > 1 {
            self.results.insert(node, results.to_vec());
        }
        results[0]
    }

    fn call_link(&mut self, link: Link, arguments: &[ir::Value]) -> ir::Inst {
        let callee = *self.links.entry(link).or_insert_with(|| (self.link)(link, self.out.func));
        self.out.ins().call(callee, arguments)
    }

    fn call_address(&mut self, address: ir::Value, arguments: &[ir::Value]) -> ir::Inst {
        let signature = *self.c_signatures.entry(arguments.len()).or_insert_with(|| {
            self.out.import_signature(signature(
                self.isa,
                Convention::C,
                &vec![Type::Int; arguments.len()],
                &[Type::Int],
            ))
        });
        self.out.ins().call_indirect(signature, address, arguments)
    }
}

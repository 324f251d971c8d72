//! Builds a body, block by block.
//!
//! The builder keeps the dominator tree as it goes. That lets it reuse a pure node that dominates
//! the current block, and remember what guards and branches have shown about a value.

use super::{Binary, Block, BlockData, Body, Call, Callee, Convention, Edge, End, FloatCC, IntCC, Node, Op};
use super::{SideExit, SideExitId, Type, Unary, V, Width};
use cog_runtime::abi::Helper;
use rustc_hash::FxHashMap;

pub struct Builder {
    pub body: Body,
    pub current: Block,
    /// For a pure node, the values that it has, each from some block on.
    known: FxHashMap<Node, Vec<(Block, V)>>,
    /// For a value, the constants that it equals, each from some block on.
    equals: FxHashMap<V, Vec<(Block, V)>>,
    constants: FxHashMap<Node, V>,
}

impl Builder {
    /// `parameters` come after the world.
    pub fn new(convention: Convention, parameters: &[Type], results: Vec<Type>) -> (Builder, Vec<V>) {
        let entry = BlockData {
            parameters: vec![],
            nodes: vec![],
            end: End::Open,
            dominator: Body::ENTRY,
            depth: 0,
            is_cold: false,
        };
        let body = Body {
            convention,
            results,
            nodes: vec![],
            homes: vec![],
            blocks: vec![entry],
            calls: vec![],
            exits: vec![],
        };
        let mut builder = Builder {
            body,
            current: Body::ENTRY,
            known: FxHashMap::default(),
            equals: FxHashMap::default(),
            constants: FxHashMap::default(),
        };
        builder.parameter(Body::ENTRY, Type::Int);
        let parameters = parameters.iter().map(|ty| builder.parameter(Body::ENTRY, *ty)).collect();
        (builder, parameters)
    }

    pub fn ty(&self, value: V) -> Type {
        self.body.ty(value)
    }

    fn place(&mut self, op: Op, ty: Type, operands: &[V]) -> V {
        let value = self.body.add_node(node(op, ty, operands), self.current);
        self.body.blocks[self.current.index()].nodes.push(value);
        value
    }

    /// A node that gives the same whenever its operands are the same.
    pub(super) fn pure(&mut self, op: Op, ty: Type, operands: &[V]) -> V {
        let operands: Vec<V> = operands.iter().map(|operand| self.resolve(*operand)).collect();
        if let Some(folded) = self.fold(op, ty, &operands) {
            return self.resolve(folded);
        }
        let key = node(op, ty, &operands);
        let value = self.holding_here(self.known.get(&key)).unwrap_or_else(|| {
            let value = self.place(op, ty, &operands);
            self.known.entry(key).or_default().push((self.current, value));
            value
        });
        self.resolve(value)
    }

    /// The latest of the facts that was learnt in a block which dominates this one.
    pub fn holding_here<T: Copy>(&self, facts: Option<&Vec<(Block, T)>>) -> Option<T> {
        facts?.iter().rev().find(|(block, _)| self.body.dominates(*block, self.current)).map(|(_, fact)| *fact)
    }

    /// The constant that a value is known to equal here, or else the value.
    pub fn resolve(&self, value: V) -> V {
        self.holding_here(self.equals.get(&value)).unwrap_or(value)
    }

    /// Makes later nodes independent of earlier ones, so that nothing stays in a register between them.
    pub fn forget(&mut self) {
        self.known.clear();
        self.equals.clear();
    }

    fn assume(&mut self, condition: V, truth: bool) {
        let constant = self.boolean(truth);
        self.equals.entry(condition).or_default().push((self.current, constant));
        match (self.body.node(condition), truth) {
            (Node { op: Op::Compare(code), operands: [a, b, _], .. }, _) => {
                let opposite = node(
                    Op::Compare(cranelift_codegen::ir::condcodes::CondCode::complement(code)),
                    Type::Bool,
                    &[a, b],
                );
                let opposite_truth = self.boolean(!truth);
                self.known.entry(opposite).or_default().push((self.current, opposite_truth));
                if code == if truth { IntCC::Equal } else { IntCC::NotEqual } && self.as_int(b).is_some() {
                    self.equals.entry(a).or_default().push((self.current, b));
                }
            }
            (Node { op: Op::Binary(Binary::And), operands: [a, b, _], .. }, true)
            | (Node { op: Op::Binary(Binary::Or), operands: [a, b, _], .. }, false) => {
                self.assume(a, truth);
                self.assume(b, truth);
            }
            _ => {}
        }
    }

    pub fn constant(&mut self, ty: Type, bits: u128) -> V {
        let key = node(Op::Constant(bits), ty, &[]);
        self.constants.get(&key).copied().unwrap_or_else(|| {
            let value = self.body.add_node(key, Body::ENTRY);
            self.constants.insert(key, value);
            value
        })
    }

    /// A constant that is not known yet. `Body::fill_in` must give it before the body is lowered.
    pub fn int_to_come(&mut self) -> V {
        self.body.add_node(node(Op::Placeholder, Type::Int, &[]), Body::ENTRY)
    }

    pub fn int(&mut self, int: i64) -> V {
        self.constant(Type::Int, (int as u64).into())
    }

    pub fn size(&mut self, size: usize) -> V {
        self.int(size as i64)
    }

    pub fn float(&mut self, float: f64) -> V {
        self.constant(Type::F64, float.to_bits().into())
    }

    pub fn boolean(&mut self, truth: bool) -> V {
        self.constant(Type::Bool, truth.into())
    }

    pub fn bits(&self, value: V) -> Option<u128> {
        match self.body.node(self.resolve(value)).op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn as_int(&self, value: V) -> Option<i64> {
        self.bits(value).filter(|_| self.ty(value) == Type::Int).map(|bits| bits as i64)
    }

    pub fn as_bool(&self, value: V) -> Option<bool> {
        self.bits(value).map(|bits| bits != 0)
    }

    pub fn unary(&mut self, op: Unary, ty: Type, value: V) -> V {
        self.pure(Op::Unary(op), ty, &[value])
    }

    pub fn convert(&mut self, ty: Type, value: V) -> V {
        if self.ty(value) == ty { value } else { self.unary(Unary::Convert, ty, value) }
    }

    pub fn reinterpret(&mut self, ty: Type, value: V) -> V {
        if self.ty(value) == ty { value } else { self.unary(Unary::Reinterpret, ty, value) }
    }

    pub fn binary(&mut self, op: Binary, a: V, b: V) -> V {
        self.pure(Op::Binary(op), self.ty(a), &[a, b])
    }

    pub fn with_int(&mut self, op: Binary, a: V, b: i64) -> V {
        let b = self.int(b);
        self.binary(op, a, b)
    }

    pub fn offset(&mut self, base: V, bytes: usize) -> V {
        self.with_int(Binary::Add, base, bytes as i64)
    }

    /// The address of an element of an array at `base`.
    pub fn scaled(&mut self, base: V, index: V, size: usize) -> V {
        let offset = self.with_int(Binary::Multiply, index, size as i64);
        self.binary(Binary::Add, base, offset)
    }

    pub fn compare(&mut self, code: IntCC, a: V, b: V) -> V {
        self.pure(Op::Compare(code), Type::Bool, &[a, b])
    }

    pub fn compare_int(&mut self, code: IntCC, a: V, b: i64) -> V {
        let b = self.int(b);
        self.compare(code, a, b)
    }

    pub fn compare_floats(&mut self, code: FloatCC, a: V, b: V) -> V {
        self.pure(Op::CompareFloats(code), Type::Bool, &[a, b])
    }

    pub fn not(&mut self, condition: V) -> V {
        let truth = self.boolean(true);
        self.binary(Binary::Xor, condition, truth)
    }

    pub fn select(&mut self, condition: V, a: V, b: V) -> V {
        self.pure(Op::Select, self.ty(a), &[condition, a, b])
    }

    pub fn with_lane(&mut self, vector: V, lane: u8, part: V) -> V {
        self.pure(Op::WithLane(lane), Type::Vector, &[vector, part])
    }

    pub fn pack(&mut self, low: V, high: V) -> V {
        self.pure(Op::Pack, Type::Vector, &[low, high])
    }

    pub fn stack_pointer(&mut self) -> V {
        self.place(Op::StackPointer, Type::Int, &[])
    }

    pub fn placeholder(&mut self) -> V {
        self.place(Op::Placeholder, Type::Int, &[])
    }

    /// A copy of a pure node, with other operands, so that only the current block pays for it.
    pub fn again(&mut self, value: V, operands: &[V]) -> V {
        self.place(self.body.node(value).op, self.ty(value), operands)
    }

    pub fn load_as(&mut self, ty: Type, width: Width, base: V, offset: usize) -> V {
        self.place(Op::Load(width, offset as i32), ty, &[base])
    }

    pub fn load(&mut self, base: V, offset: usize) -> V {
        self.load_as(Type::Int, Width::Whole, base, offset)
    }

    /// For memory that cannot change while the body runs.
    pub fn load_fixed(&mut self, ty: Type, width: Width, base: V, offset: usize) -> V {
        self.pure(Op::Load(width, offset as i32), ty, &[base])
    }

    pub fn world_word(&mut self, offset: usize) -> V {
        self.load_fixed(Type::Int, Width::Whole, Body::WORLD, offset)
    }

    /// Says what `load_fixed` would find there.
    pub fn know_fixed(&mut self, width: Width, base: V, offset: usize, value: V) {
        let key = node(Op::Load(width, offset as i32), self.ty(value), &[base]);
        self.known.entry(key).or_default().push((self.current, value));
    }

    pub fn store_as(&mut self, width: Width, base: V, offset: usize, value: V) {
        self.place(Op::Store(width, offset as i32), Type::Void, &[base, value]);
    }

    pub fn store(&mut self, base: V, offset: usize, value: V) {
        self.store_as(Width::Whole, base, offset, value);
    }

    pub fn call(&mut self, callee: Callee, arguments: Vec<V>, results: &[Type]) -> Vec<V> {
        self.body.calls.push(Call { callee, arguments, results: results.to_vec() });
        let call = self.place(Op::Call(self.body.calls.len() as u32 - 1), results[0], &[]);
        let later = (1..).zip(&results[1..]).map(|(index, ty)| self.place(Op::Result(index), *ty, &[call]));
        [call].into_iter().chain(later).collect()
    }

    pub fn helper(&mut self, helper: Helper, arguments: &[V]) -> V {
        self.call(Callee::Helper(helper), arguments.to_vec(), &[Type::Int])[0]
    }

    pub fn rare_helper(&mut self, helper: Helper, arguments: &[V]) -> V {
        self.call(Callee::RareHelper(helper), arguments.to_vec(), &[Type::Int])[0]
    }

    pub fn side_exit(&mut self, dump: Vec<V>, to: Block, arguments: Vec<V>) -> SideExitId {
        self.body.exits.push(SideExit { dump, edge: Edge { to, arguments } });
        SideExitId::new(self.body.exits.len() - 1)
    }

    pub fn guard(&mut self, condition: V, exit: SideExitId) {
        // Two branches are cheaper than computing both conditions as values.
        if let Node { op: Op::Binary(Binary::And), operands: [a, b, _], .. } = self.body.node(condition) {
            self.guard(a, exit);
            self.guard(b, exit);
        } else if self.as_bool(condition) != Some(true) {
            self.place(Op::Guard(exit), Type::Void, &[condition]);
        }
        self.assume(condition, true);
    }

    pub fn new_block(&mut self, dominator: Block, is_cold: bool) -> Block {
        let depth = self.body.block(dominator).depth + 1;
        self.body.blocks.push(BlockData {
            parameters: vec![],
            nodes: vec![],
            end: End::Open,
            dominator,
            depth,
            is_cold,
        });
        Block::new(self.body.blocks.len() - 1)
    }

    /// A block for these to jump to.
    pub fn meeting_block(&mut self, from: &[Block]) -> Block {
        let dominator = from.iter().fold(from[0], |mut upper, block| {
            while !self.body.dominates(upper, *block) {
                upper = self.body.block(upper).dominator;
            }
            upper
        });
        self.new_block(dominator, from.iter().all(|block| self.body.block(*block).is_cold))
    }

    pub fn parameter(&mut self, block: Block, ty: Type) -> V {
        let value = self.body.add_node(node(Op::Parameter, ty, &[]), block);
        self.body.blocks[block.index()].parameters.push(value);
        value
    }

    pub fn end(&mut self, end: End) {
        self.body.blocks[self.current.index()].end = end;
    }

    pub fn jump(&mut self, to: Block, arguments: Vec<V>) {
        self.end(End::Jump(Edge { to, arguments }));
    }

    /// `yes` is the block to fall into. Cranelift lays a branch's second block out first, so a comparison is turned around.
    pub fn end_with_branch(&mut self, condition: V, yes: Block, no: Block) {
        let end = match self.body.node(condition).op {
            Op::Compare(_) | Op::CompareFloats(_) => End::Branch(self.not(condition), no, yes),
            _ => End::Branch(condition, yes, no),
        };
        self.end(end);
    }

    /// Goes on in a new block where the condition holds, and gives the one where it does not.
    pub fn branch(&mut self, condition: V) -> Block {
        let is_cold = self.body.block(self.current).is_cold;
        let [yes, no] = [(); 2].map(|()| self.new_block(self.current, is_cold));
        self.end_with_branch(condition, yes, no);
        for (block, truth) in [(no, false), (yes, true)] {
            self.current = block;
            self.assume(condition, truth);
        }
        no
    }

    /// Ends the block with a jump through a table. Gives a block for each key, and one for any other value.
    /// The keys differ, and lie close together.
    pub fn switch(&mut self, value: V, keys: &[i64]) -> (Vec<Block>, Block) {
        let (from, is_cold) = (self.current, self.body.block(self.current).is_cold);
        let lowest = keys.iter().copied().min().unwrap_or(0);
        let places = keys.iter().map(|key| key.abs_diff(lowest) as usize + 1).max().unwrap_or(0);
        let blocks: Vec<Block> = keys.iter().map(|_| self.new_block(from, is_cold)).collect();
        let rest = self.new_block(from, is_cold);
        let mut table = vec![rest; places + 1];
        for (key, block) in keys.iter().zip(&blocks) {
            table[key.abs_diff(lowest) as usize] = *block;
            let key = self.int(*key);
            self.equals.entry(value).or_default().push((*block, key));
        }
        let (position, last) = (self.with_int(Binary::Subtract, value, lowest), self.size(places));
        let is_inside = self.compare(IntCC::UnsignedLessThan, position, last);
        let position = self.select(is_inside, position, last);
        self.end(End::Table(position, table));
        (blocks, rest)
    }

    pub fn make_cold(&mut self) {
        self.body.blocks[self.current.index()].is_cold = true;
    }
}

fn node(op: Op, ty: Type, operands: &[V]) -> Node {
    Node { op, ty, operands: std::array::from_fn(|index| operands.get(index).copied().unwrap_or(V::NONE)) }
}

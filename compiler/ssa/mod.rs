//! The typed SSA form that generic and specialised bodies are both built in.
//!
//! It is close to the machine: values are ints, floats and vectors, and the heap is loads and
//! stores. What sets it apart from Cranelift's IR is the `Guard`, whose exit carries a frame state,
//! and a builder that folds and reuses nodes as they are made.
//!
//! Invariants, which `verify` checks: operands have the types that their operation takes, and a
//! value's block dominates its uses. A block's dominator is made before it.

mod builder;
mod dump;
mod fold;
mod sink;
mod usage;
mod verify;
mod words;

pub use builder::Builder;
pub use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
pub use usage::{Usage, usage};
pub use verify::verify;
pub use words::Words;

use cog_runtime::abi::Helper;
use cog_runtime::index_type;

index_type!(
    /// A node, and the value that it gives.
    V
);
index_type!(Block);
index_type!(SideExitId);
index_type!(
    /// A specialised body that other bodies call.
    BodyId
);

impl V {
    pub const NONE: V = V(u32::MAX);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Of a node that gives nothing.
    Void,
    Bool,
    /// 64 bits. Pointers too.
    Int,
    F32,
    F64,
    /// Four `F32` lanes.
    Vector,
}

/// How much memory an `Int` takes. A load fills the rest with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    U8,
    U16,
    U32,
    Whole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// On ints the divisor is neither 0 nor -1, and the result is cut toward zero.
    Divide,
    /// The divisor is not 0.
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Min,
    Max,
    CopySign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Truncate,
    /// To the node's type, keeping the value. A float that no int can hold gives the nearest one.
    Convert,
    /// Between `Int` and `F64`, keeping the bits.
    Reinterpret,
    Splat,
    Lane(u8),
    /// Two lanes of a vector, as an `Int`.
    Half(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Is in no block.
    Constant(u128),
    Parameter,
    /// Stands for the address of an object that is never made, or for a constant that is to come. No finished body needs one.
    Placeholder,
    Unary(Unary),
    Binary(Binary),
    Compare(IntCC),
    CompareFloats(FloatCC),
    Select,
    WithLane(u8),
    /// A vector from its two halves.
    Pack,
    StackPointer,
    /// From a base, at an offset.
    Load(Width, i32),
    Store(Width, i32),
    /// A position in `Body::calls`. Its own value is the first result.
    Call(u32),
    /// A later result of the call that is its operand.
    Result(u8),
    /// Goes on only if its operand is true.
    Guard(SideExitId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub ty: Type,
    /// Those it does not have are `V::NONE`.
    pub operands: [V; 3],
}

impl Node {
    pub fn operands(&self) -> impl Iterator<Item = V> + use<> {
        self.operands.into_iter().filter(|operand| *operand != V::NONE)
    }
}

#[derive(Clone, Copy, Debug, Hash)]
pub enum Callee {
    /// Is given the world before the arguments, as the others are.
    Helper(Helper),
    /// Through a stub that saves every register, for a rare call in the middle of a loop.
    RareHelper(Helper),
    /// The first argument is the address of a function in the C convention.
    Address,
    Body(BodyId),
}

#[derive(Clone, Debug, Hash)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<V>,
    pub results: Vec<Type>,
}

#[derive(Clone, Debug, Hash)]
pub struct Edge {
    pub to: Block,
    pub arguments: Vec<V>,
}

/// Where a failed guard goes: it stores these values at `abi::DUMP`, and takes the edge.
#[derive(Clone, Debug, Hash)]
pub struct SideExit {
    pub dump: Vec<V>,
    pub edge: Edge,
}

#[derive(Clone, Debug, Hash)]
pub enum End {
    /// Only while the block is being built.
    Open,
    Jump(Edge),
    /// The blocks have no parameters.
    Branch(V, Block, Block),
    /// Goes to the block at that position, which is in range.
    Table(V, Vec<Block>),
    Exit(SideExitId),
    Return(Vec<V>),
}

#[derive(Clone, Debug, Hash)]
pub struct BlockData {
    pub parameters: Vec<V>,
    pub nodes: Vec<V>,
    pub end: End,
    pub dominator: Block,
    /// How many dominators it has.
    pub depth: u32,
    pub is_cold: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convention {
    /// The runtime calls it.
    C,
    /// Only other bodies call it, and it may give several results.
    Internal,
    SavesEverything,
}

/// The first block's parameters are the body's, and the first of those is the world.
#[derive(Clone, Debug, Hash)]
pub struct Body {
    pub convention: Convention,
    pub results: Vec<Type>,
    pub nodes: Vec<Node>,
    /// The block of each node.
    pub homes: Vec<Block>,
    pub blocks: Vec<BlockData>,
    pub calls: Vec<Call>,
    pub exits: Vec<SideExit>,
}

impl Body {
    pub const ENTRY: Block = Block(0);
    pub const WORLD: V = V(0);

    pub fn node(&self, value: V) -> Node {
        self.nodes[value.index()]
    }

    fn add_node(&mut self, node: Node, home: Block) -> V {
        self.nodes.push(node);
        self.homes.push(home);
        V::new(self.nodes.len() - 1)
    }

    pub fn fill_in(&mut self, to_come: V, int: usize) {
        self.nodes[to_come.index()].op = Op::Constant(int as u128);
    }

    pub fn ty(&self, value: V) -> Type {
        self.node(value).ty
    }

    pub fn block(&self, block: Block) -> &BlockData {
        &self.blocks[block.index()]
    }

    pub fn parameter_types(&self) -> Vec<Type> {
        self.block(Body::ENTRY).parameters.iter().map(|parameter| self.ty(*parameter)).collect()
    }

    pub fn dominates(&self, upper: Block, mut lower: Block) -> bool {
        while upper != Body::ENTRY && self.block(lower).depth > self.block(upper).depth {
            lower = self.block(lower).dominator;
        }
        upper == Body::ENTRY || lower == upper
    }
}

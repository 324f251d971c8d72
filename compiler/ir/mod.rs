//! The IR: what a front end makes of a program, and all that the later stages see of it.
//!
//! A function is a list of operations on numbered registers, which are the slots of its frame.
//! A suspended frame is a position in that list and those registers, so this numbering is shared
//! by generic code, by the exits of specialised code and by the runtime.
//!
//! Register 0 is the function's context: the script's state for a top-level function or a
//! constructor, the receiver for a method, the captures for a function written in place. The
//! parameters follow. Every other register starts as null.
//!
//! Invariants, which `verify` checks:
//! - A function starts with `Enter` and `Start`, and cannot run off its end.
//! - Only `Repeat` jumps backward. Loops nest, and nothing jumps into one from outside.
//! - An operation names only registers below its `depth`.

mod additions;
mod callers;
mod dump;
mod flow;
mod interning;
mod keys;
mod verify;

pub use callers::Callers;
pub use flow::Liveness;
pub use interning::Interned;
pub use keys::{BehaviorKey, Keys, UnitKey, Wrapped};
pub use verify::verify;

use cog_runtime::builtins::BuiltinId;
pub use cog_runtime::declarations::HostId;
pub use cog_runtime::image::{
    Constant, ConstantId, Field, FileId, FunctionId, FunctionKind, Handler, HandlerId, HandlerKind, Layout, LayoutId,
    LayoutKind, Pc, Place, Reg, Signature, Tables, TextId, TypeId, TypeRule, Unit, UnitId,
};
pub use cog_runtime::operator::{Arithmetic, Comparison, Unary};
pub use cog_runtime::tag::{Tag, Tags};

/// The most operands that one call, `NewArray` or `Builtin` may have.
pub const MAX_OPERANDS: usize = cog_runtime::abi::MAX_ARGUMENTS - 1;

#[derive(Clone, Default)]
pub struct Program {
    pub tables: Tables,
    pub functions: Vec<Function>,
    pub keys: Keys,
    /// A front end leaves it empty.
    pub outline: std::sync::Arc<cog_runtime::image::Outline>,
}

#[derive(Clone)]
pub struct Function {
    pub signature: Signature,
    /// The size of its frame: the greatest `depth`.
    pub registers: u32,
    pub code: Vec<Instruction>,
    pub handlers: Vec<Handler>,
    /// For each parameter, the type that its author wrote, which nothing checks. May be empty.
    pub hints: Vec<Option<TypeId>>,
    /// In the order of their declarations. An edit finds a waiting frame's registers again by these names.
    pub variables: Vec<Variable>,
    /// The calls in which a thread is expected to wait, in order. The plan finds them.
    pub waits: Vec<Pc>,
    /// Where arrays are values, a bit for each that a caller cannot just lend. Old code is not linked to new that claims more.
    pub claims: u64,
}

/// A parameter or a local, from when it has its first value to the end of its scope.
#[derive(Clone)]
pub struct Variable {
    /// One that scripts cannot spell starts with `<` and its job, as in `<counter i>`.
    pub name: String,
    pub register: Reg,
    pub from: Pc,
    pub to: Pc,
    pub is_constant: bool,
}

impl Variable {
    /// One of this name holds nothing and has no scope. It marks the operation of a `breakpoint` statement.
    pub const BREAKPOINT: &str = "<breakpoint>";
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub place: Place,
    /// The innermost region that it is in.
    pub handler: Option<HandlerId>,
    /// How many registers are in use. Suspending here keeps those and forgets the rest.
    pub depth: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    Constant(ConstantId),
}

/// What a `Branch` asks. None of these changes anything.
#[derive(Clone, Copy, Debug)]
pub enum Test {
    /// Neither `false` nor `null`.
    Truthy(Operand),
    /// Has one of these tags.
    Tagged(Operand, Tags),
    /// Fails on operands that have no order.
    Compare(Comparison, Operand, Operand),
    /// Where `?.` gives up: null, or a map without the key. With `call`, a map's built-in methods count as keys.
    Lacks { object: Operand, name: TextId, call: bool },
}

/// An operation reads all its operands before it writes `dst`, and leaves `dst` alone if it fails.
#[derive(Clone, Debug)]
pub enum Op {
    /// Pays for the call and checks the stack.
    Enter,
    /// Where a call crosses into specialised code.
    Start,
    /// The header of a loop that covers the operations before `end`. Specialised code can be entered here.
    Loop {
        end: Pc,
    },
    /// Pays for a turn and goes back to the header. The last operation of its loop, and the only
    /// way back: `continue` jumps forward to it.
    Repeat {
        header: Pc,
    },
    Jump {
        to: Pc,
    },
    /// Jumps if the test's answer is `when`.
    Branch {
        test: Test,
        when: bool,
        to: Pc,
    },
    Return {
        value: Operand,
    },
    Throw {
        value: Operand,
    },

    Move {
        dst: Reg,
        value: Operand,
    },
    Unary {
        dst: Reg,
        op: Unary,
        value: Operand,
    },
    Arithmetic {
        dst: Reg,
        op: Arithmetic,
        left: Operand,
        right: Operand,
    },
    Compare {
        dst: Reg,
        op: Comparison,
        left: Operand,
        right: Operand,
    },
    Is {
        dst: Reg,
        value: Operand,
        rule: TypeId,
    },
    /// Checks and converts a value on its way into the typed variable `name`.
    Coerce {
        dst: Reg,
        value: Operand,
        rule: TypeId,
        name: TextId,
    },

    NewArray {
        dst: Reg,
        items: Vec<Operand>,
    },
    /// A new array of `count` constants that lie side by side in the table.
    ConstantArray {
        dst: Reg,
        first: ConstantId,
        count: u32,
    },
    /// One value per field, which may be `Constant::Unset`. Checks no types.
    NewObject {
        dst: Reg,
        layout: LayoutId,
        values: Vec<Operand>,
    },
    /// A function value, or a class if `function` is a constructor. Without a context, a call passes one of no meaning.
    NewFunction {
        dst: Reg,
        function: FunctionId,
        context: Option<Operand>,
    },
    ModuleState {
        dst: Reg,
        unit: UnitId,
    },

    /// Reads an object that is certain to have this layout. Fails if the slot is unset.
    GetSlot {
        dst: Reg,
        object: Reg,
        layout: LayoutId,
        slot: u32,
    },
    /// Checks no types. Unless it is the `first` store, which declares the slot, it fails if the slot is unset.
    SetSlot {
        object: Reg,
        layout: LayoutId,
        slot: u32,
        value: Operand,
        first: bool,
    },
    /// `object.name` on any value: a field, a key, a bound method, `length`, a vector's part.
    GetField {
        dst: Reg,
        object: Operand,
        name: TextId,
    },
    /// Checks the field's type. Fails on a vector, whose parts `with_part` replaces.
    SetField {
        object: Operand,
        name: TextId,
        value: Operand,
    },
    GetIndex {
        dst: Reg,
        object: Operand,
        index: Operand,
    },
    SetIndex {
        object: Operand,
        index: Operand,
        value: Operand,
    },
    /// Takes the next turn over an array, string or map, or jumps to `done`.
    ///
    /// `walk` is the first of three registers: the collection, and two ints that start at 0.
    /// Without `key`, a map gives its keys as `item`.
    Next {
        walk: Reg,
        key: Option<Reg>,
        item: Reg,
        done: Pc,
    },

    /// Gives one argument per parameter, with `Constant::Unset` for those left out.
    Call {
        dst: Reg,
        function: FunctionId,
        context: Operand,
        arguments: Vec<Operand>,
    },
    CallValue {
        dst: Reg,
        callee: Operand,
        arguments: Vec<Operand>,
    },
    /// If `name` is a prelude method, `on_array` is a copy of it that this call alone uses, so
    /// that prediction keeps the types of different calls apart.
    CallMethod {
        dst: Reg,
        receiver: Operand,
        name: TextId,
        arguments: Vec<Operand>,
        on_array: Option<FunctionId>,
    },
    /// Gives a number of arguments that the row allows. Optional ones may also be unset.
    Builtin {
        dst: Reg,
        builtin: BuiltinId,
        arguments: Vec<Operand>,
    },
    /// A host's function or command. Defaults are filled in; a variadic one gets all its arguments.
    Host {
        dst: Reg,
        function: HostId,
        arguments: Vec<Operand>,
        /// The one operand is an array of the arguments.
        spreads: bool,
    },
}

impl Program {
    pub fn callable_tag(&self, function: FunctionId) -> Tag {
        if self.functions[function.index()].signature.kind == FunctionKind::Constructor {
            Tag::Class
        } else {
            Tag::Function
        }
    }
}

//! The checked tree: the syntax tree with every name looked up, and without what the build leaves out.
//!
//! It is the same whether a file serves as a script or as a module. Where the checker has reported
//! an error it holds stand-ins, and must not be run. The editor still lowers it, to predict types.

use crate::cog::lex::Format;
pub use crate::cog::syntax::tree::{Launch, Logic};
use crate::source::{SourceId, Span};
use cog_runtime::builtins::BuiltinId;
use cog_runtime::declarations::HostId;
use cog_runtime::image::{Constant, LayoutId};
use cog_runtime::index_type;
use cog_runtime::operator::{Arithmetic, Comparison, Unary};
use cog_runtime::tag::{Tag, Tags};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

index_type!(
    /// Something declared at the top of a file.
    ItemId
);
index_type!(
    /// A parameter, a local, or the `self` of a class.
    VariableId
);
index_type!(LoopId);

#[derive(Default)]
pub struct Program {
    /// One for each source.
    pub files: Vec<File>,
    pub items: Vec<Item>,
    pub variables: Vec<Variable>,
    /// The checker's clock at the start and the end of each loop.
    pub loops: Vec<std::ops::Range<u32>>,
}

#[derive(Default)]
pub struct File {
    pub items: Vec<ItemId>,
    pub top_level: Function,
    pub uses: Vec<SourceId>,
    pub spawns: Vec<SourceId>,
    pub imports: Vec<String>,
}

/// An item as some code names it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ItemRef {
    pub id: ItemId,
    /// Named through `use`, so it is the module's. Otherwise it belongs to the same unit as the code.
    pub is_imported: bool,
}

pub struct Item {
    pub name: Rc<str>,
    pub source: SourceId,
    pub span: Span,
    pub is_developer: bool,
    /// False for what a developer block declares, in a build without those.
    pub is_built: bool,
    pub kind: ItemKind,
}

pub enum ItemKind {
    Variable(ScriptVariable),
    Function(Box<Function>),
    /// A class or a behavior.
    Class(Box<Class>),
    Enum(Enum),
    Module(SourceId),
    /// Its declaration has a mistake, so any use of it passes.
    Unknown,
}

#[derive(Default)]
pub struct ScriptVariable {
    pub declared_type: Option<Type>,
    pub is_constant: bool,
    /// Assigned, but never declared.
    pub is_implicit: bool,
    /// The value of a constant that nothing can read before it is set.
    pub folded: Option<Literal>,
    /// For a constant, the tags that its value can have.
    pub constant_tags: Option<Tags>,
}

pub struct Enum {
    pub members: Vec<Rc<str>>,
    pub member_set: FxHashSet<Rc<str>>,
}

#[derive(Default)]
pub struct Class {
    pub line: u32,
    pub is_behavior: bool,
    pub behaviors: Vec<ItemRef>,
    /// Its behaviors' fields, then its own. Likewise the methods.
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
    pub members: FxHashMap<Rc<str>, Member>,
    /// A mistake may have hidden some members.
    pub is_incomplete: bool,
    /// The values and the bodies that its own declaration gives.
    pub first_values: Vec<Option<Expression>>,
    pub bodies: Vec<Function>,
    /// `self` in the first values, if any of them mentions it.
    pub receiver: Option<VariableId>,
    pub first_values_call_endon: bool,
    /// Whether its methods, and whether making one, can reach the state of the script that declares it.
    pub methods_use_state: bool,
    pub constructor_uses_state: bool,
}

#[derive(Clone, Copy)]
pub enum Member {
    Field(usize),
    Method(usize),
}

/// An index into the `first_values` or the `bodies` of a class or behavior.
#[derive(Clone, Copy)]
pub struct Definition {
    pub owner: ItemRef,
    pub index: usize,
}

#[derive(Clone)]
pub struct Field {
    pub name: Rc<str>,
    pub declared_type: Option<Type>,
    /// Who declared it first, and so gave it its type.
    pub declared_by: ItemRef,
    pub is_constant: bool,
    pub first_value: Definition,
}

#[derive(Clone)]
pub struct Method {
    pub name: Rc<str>,
    pub arity: Arity,
    pub body: Definition,
}

#[derive(Clone, Copy, Default)]
pub struct Arity {
    pub required: usize,
    pub parameters: usize,
}

#[derive(Clone)]
pub struct Type {
    /// As it was written, with any `?`.
    pub name: Rc<str>,
    pub kind: TypeKind,
    /// Its `?` included.
    pub tags: Tags,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TypeKind {
    /// The tags say it all.
    Plain,
    Native(LayoutId),
    /// A position in `Declarations::types`.
    Host(usize),
    Class(ItemRef),
    Enum(ItemId),
}

#[derive(Clone)]
pub enum Literal {
    /// Never `Constant::Text`: texts get their ids in lowering.
    Scalar(Constant),
    Text(Rc<str>),
}

impl Literal {
    pub const NULL: Literal = Literal::Scalar(Constant::Null);

    pub fn tag(&self) -> Tag {
        match self {
            Literal::Scalar(constant) => constant.tag(),
            Literal::Text(_) => Tag::Text,
        }
    }
}

pub struct Variable {
    pub name: Rc<str>,
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the editor reads it"))]
    pub place: (SourceId, Span),
    pub declared_type: Option<Type>,
    /// For a constant, the tags that its value can have.
    pub constant_tags: Option<Tags>,
    /// Stores into the variable, and stores into its `x`, `y` or `z`.
    pub whole_stores: Stores,
    pub part_stores: Stores,
    /// Some function shares it, rather than holding a copy.
    pub is_shared: bool,
    /// For the editor: its first value also goes into a cell that nothing reads, where prediction keeps its type.
    pub is_watched: bool,
}

#[derive(Default)]
pub struct Stores {
    /// The checker's clock at each store by the function that declares the variable, in order.
    pub by_owner: Vec<u32>,
    pub by_nested_function: bool,
}

#[derive(Default)]
pub struct Function {
    pub line: u32,
    pub arity: Arity,
    pub parameters: Vec<Parameter>,
    pub body: Block,
    /// `self`, in a method.
    pub receiver: Option<VariableId>,
    /// Its own name, in a function that a block declares.
    pub itself: Option<VariableId>,
    pub captures: Vec<Capture>,
    /// It, or a function written in it, may need the script's state.
    pub uses_state: bool,
    pub calls_endon: bool,
}

pub struct Parameter {
    pub variable: VariableId,
    pub default: Option<Expression>,
    /// Its annotation, if that names a type. Nothing checks it.
    pub hint: Option<Type>,
}

#[derive(Clone, Copy)]
pub struct Capture {
    pub variable: VariableId,
    /// The outermost loop that holds the function but not the variable, in the function that declares the variable.
    pub in_loop: Option<LoopId>,
}

#[derive(Default)]
pub struct Block {
    pub statements: Vec<Statement>,
    /// What the block gives, where its value is wanted. Absent means null.
    pub value: Option<Box<Expression>>,
}

pub struct Statement {
    pub kind: StatementKind,
    pub line: u32,
}

pub enum StatementKind {
    DeclareLocal(VariableId, Expression),
    DeclareScriptVariable(ItemId, Expression),
    Assign(Box<Assignment>),
    Discard(Expression),
    Block(Block),
    While(Expression, Block),
    For(Box<For>),
    Try(Box<Try>),
    Return(Option<Expression>),
    Throw(Expression),
    Break,
    Continue,
    Breakpoint,
}

pub struct Assignment {
    pub target: Target,
    /// For `v.x = e`, the index of the part; `target` is then `v`, which may or may not hold a vector.
    pub part: Option<usize>,
    /// For `C.x = e`, where the constant `C` may hold a vector: the error if it does. `target` is then `C.x`.
    pub error_if_vector: Option<String>,
    pub operator: Option<Arithmetic>,
    pub value: Expression,
}

pub enum Target {
    Local(VariableId),
    ScriptVariable(ItemRef),
    Field(Expression, Rc<str>),
    Index(Expression, Expression),
}

pub struct For {
    pub key: Option<VariableId>,
    pub item: VariableId,
    pub collection: Expression,
    pub body: Block,
}

pub struct Try {
    pub body: Block,
    pub catch: Option<(Option<VariableId>, Block)>,
    pub finally: Option<Block>,
}

pub struct Expression {
    pub kind: ExpressionKind,
    pub line: u32,
    /// Evaluating it may assign a local of its own function, from the block of an `if` or a `switch`.
    pub assigns_locals: bool,
    /// Evaluating it may change anything at all.
    pub has_effects: bool,
}

pub enum ExpressionKind {
    Literal(Literal),
    /// Such as `pi`. Unlike a literal, it is not checked against a type at load.
    BuiltinConstant(Constant),
    HostConstant(Literal),
    Interpolation(Vec<(Expression, Option<Format>)>),
    Local(VariableId),
    ScriptVariable(ItemRef),
    /// A top-level function or a class, as a value.
    Callable(ItemRef),
    BuiltinFunction(BuiltinId),
    HostFunction(HostId),
    /// `self` outside a class.
    GameObject,
    Array(Vec<Expression>),
    Map(Vec<(Expression, Expression)>),
    /// With its name, if it has one.
    Closure(Option<Rc<str>>, Box<Function>),
    Unary(Unary, Box<Expression>),
    Arithmetic(Box<Expression>, Vec<Term>),
    Comparison(Comparison, Box<[Expression; 2]>),
    Is(Box<Expression>, Type),
    Logic(Logic, Vec<Expression>),
    /// A call whose callee is known. The number of arguments is right.
    Call(Callee, Vec<Expression>),
    Chain(Box<Expression>, Vec<Link>),
    /// Holds a `Call`, or a `Chain` that ends in a call.
    Launch(Launch, Box<Expression>),
    Await(Box<Expression>),
    If {
        branches: Vec<(Expression, Block)>,
        otherwise: Option<Block>,
    },
    Switch {
        subject: Box<Expression>,
        cases: Vec<(Vec<Expression>, Block)>,
        default: Option<Block>,
    },
}

pub struct Term {
    pub operator: Arithmetic,
    pub line: u32,
    pub operand: Expression,
}

#[derive(Clone, Copy)]
pub enum Callee {
    /// A top-level function or a class.
    Item(ItemRef),
    Builtin(BuiltinId),
    /// The defaults are among the arguments.
    Host(HostId),
    /// `self.method(...)`. The first argument is the receiver.
    OwnMethod(Definition),
    /// `Behavior.method(x, ...)`, where `x` has yet to prove that it has the behavior.
    BehaviorMethod(Definition),
}

pub struct Link {
    pub kind: LinkKind,
    pub line: u32,
}

pub enum LinkKind {
    Field { name: Rc<str>, is_optional: bool },
    Method { name: Rc<str>, is_optional: bool, arguments: Vec<Expression> },
    Index(Expression),
    Call(Vec<Expression>),
}

impl Link {
    pub fn is_optional(&self) -> bool {
        matches!(self.kind, LinkKind::Field { is_optional: true, .. } | LinkKind::Method { is_optional: true, .. })
    }

    pub fn assigns_locals(&self) -> bool {
        match &self.kind {
            LinkKind::Field { .. } => false,
            LinkKind::Index(index) => index.assigns_locals,
            LinkKind::Method { arguments, .. } | LinkKind::Call(arguments) => {
                arguments.iter().any(|argument| argument.assigns_locals)
            }
        }
    }
}

impl Program {
    pub fn item(&self, id: ItemId) -> &Item {
        &self.items[id.index()]
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }

    pub fn class(&self, id: ItemId) -> Option<&Class> {
        match &self.item(id).kind {
            ItemKind::Class(class) => Some(class),
            _ => None,
        }
    }

    pub fn script_variable(&self, id: ItemId) -> Option<&ScriptVariable> {
        match &self.item(id).kind {
            ItemKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }
}

impl Class {
    pub fn method(&self, name: &str) -> Option<&Method> {
        match self.members.get(name)? {
            Member::Method(index) => Some(&self.methods[*index]),
            Member::Field(_) => None,
        }
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        match self.members.get(name)? {
            Member::Field(index) => Some(&self.fields[*index]),
            Member::Method(_) => None,
        }
    }

    /// The arguments that making one takes.
    pub fn arity(&self) -> Arity {
        self.method("init").map_or(Arity::default(), |init| init.arity)
    }
}

//! The syntax tree. The parser leaves each `Meaning` and `Callee` at its default, and the checker fills them in.

use crate::source::Span;
use cog_runtime::builtins::BuiltinId;
use cog_runtime::declarations::HostId;
use cog_runtime::operator::{Arithmetic, Comparison};

#[derive(Clone, Copy)]
pub struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
}

/// What one line holds. A header's block is still empty.
pub enum Line<'s> {
    Whole(StatementKind<'s>),
    Opens(StatementKind<'s>),
    Closes,
    Else { closes: bool },
}

pub type Block<'s> = Vec<Statement<'s>>;

pub struct Statement<'s> {
    pub kind: StatementKind<'s>,
    /// Its first line.
    pub span: Span,
}

pub enum StatementKind<'s> {
    Import(Name<'s>),
    Assign(Variable<'s>, Expression<'s>),
    Call(Call<'s>),
    Command(Call<'s>),
    Listen {
        event: Name<'s>,
        handler: Name<'s>,
        is_on: bool,
    },
    Function(Box<Function<'s>>),
    Do(Block<'s>),
    If {
        condition: Expression<'s>,
        then: Block<'s>,
        otherwise: Option<Block<'s>>,
    },
    While(Expression<'s>, Block<'s>),
    For {
        counter: Variable<'s>,
        bounds: Vec<Expression<'s>>,
        body: Block<'s>,
    },
    Break,
    Continue,
    Return(Option<Expression<'s>>),
    /// A header with a mistake. It could have been any, so what it holds is not checked.
    Broken,
}

pub struct Function<'s> {
    pub name: Name<'s>,
    pub parameters: Vec<Name<'s>>,
    pub body: Block<'s>,
    /// The parameters first. The checker fills it.
    pub locals: Vec<Local<'s>>,
}

pub struct Local<'s> {
    pub name: &'s str,
    pub may_be_read_unset: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    And,
    Or,
    Compare(Comparison),
    Arithmetic(Arithmetic),
}

pub enum Expression<'s> {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    Variable(Variable<'s>),
    Call(Call<'s>),
    Negate(Box<Expression<'s>>),
    Not(Box<Expression<'s>>),
    Power(Box<[Expression<'s>; 2]>),
    /// Operators of one precedence, from left to right.
    Chain(Box<Expression<'s>>, Vec<(Operator, Expression<'s>)>),
}

pub struct Variable<'s> {
    pub name: Name<'s>,
    pub meaning: Meaning<'s>,
}

impl<'s> Variable<'s> {
    pub fn named(name: Name<'s>) -> Variable<'s> {
        Variable { name, meaning: Meaning::Shared }
    }
}

#[derive(Clone, Copy)]
pub enum Meaning<'s> {
    Shared,
    /// A position in the function's `locals`.
    Local {
        index: u32,
        may_be_unset: bool,
    },
    Given(Given<'s>),
}

/// A value that the host or the runtime keeps.
#[derive(Clone, Copy)]
pub enum Given<'s> {
    Builtin(BuiltinId),
    Property(HostId),
    /// A position in `Declarations::constants`.
    Constant(usize),
    /// Of the named object that this property gives, or else of `self`.
    Field {
        object: Option<HostId>,
        name: &'s str,
        is_writable: bool,
    },
}

pub struct Call<'s> {
    /// A command's has its `!`.
    pub name: Name<'s>,
    pub arguments: Vec<Expression<'s>>,
    pub callee: Callee,
}

impl<'s> Call<'s> {
    pub fn new(name: Name<'s>, arguments: Vec<Expression<'s>>) -> Call<'s> {
        Call { name, arguments, callee: Callee::Defined }
    }
}

pub enum Callee {
    /// Whatever function has the name when the call is reached.
    Defined,
    Math(BuiltinId),
    Builtin(BuiltinId),
    Host(HostId),
    /// A standard command that this host lacks. It says this, and the script goes on.
    Lacking(String),
    /// It can only fail, with this message, which q0lang puts off until the call is reached.
    Failing(String),
}

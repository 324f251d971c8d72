//! The syntax tree of GSC. The checker writes what each name means into it.
//!
//! Chains of operators and of `else if` are lists, and the builder refuses other nesting beyond
//! `DEEPEST`, so anything may recurse on the tree.

use crate::ir::{Arithmetic, Comparison, HostId};
use crate::source::Span;
use cog_runtime::builtins::BuiltinId;
use cog_runtime::builtins::gsc::operators::Operand;
use std::collections::VecDeque;
use std::rc::Rc;

pub type Literal = Operand<'static>;
pub type Block = Vec<Statement>;

/// A name or a path.
#[derive(Clone)]
pub struct Name {
    /// In lower case.
    pub text: Rc<str>,
    pub span: Span,
}

pub enum Item {
    Function(Name, Vec<Name>, Block),
    Include(Name),
    UsingAnimTree(String, Span),
    OpenDeveloper(Span),
    CloseDeveloper(Span),
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    pub depth: u16,
}

pub enum StatementKind {
    /// A lone `;`.
    Empty,
    /// One that a script cannot see the effect of.
    Nothing,
    Broken,
    Expression(Expression),
    Assign(Expression, Option<Arithmetic>, Expression),
    Step(Expression, i32),
    Block(Block),
    Developer(Block),
    /// The conditions with their bodies, and the last `else`.
    If(VecDeque<(Expression, Block)>, Option<Block>),
    Loop(Box<Loop>),
    DoWhile(Block, Expression),
    Switch(Expression, Block),
    Case(Expression),
    Default,
    Return(Option<Expression>),
    Break,
    Continue,
    Wait(Expression),
    WaitTillFrameEnd,
    Breakpoint,
    Event(Box<Event>),
}

/// `while` or `for`.
pub struct Loop {
    pub first: Option<Statement>,
    pub condition: Option<Expression>,
    pub step: Option<Statement>,
    pub body: Block,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    /// Its values are the locals to assign.
    WaitTill,
    WaitTillMatch,
    Notify,
    EndOn,
}

pub struct Event {
    pub kind: EventKind,
    pub object: Expression,
    pub name: Expression,
    pub values: Vec<Expression>,
}

pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
    pub depth: u16,
}

pub enum ExpressionKind {
    Broken,
    Literal(Literal),
    Localized(String),
    Animation(Name),
    AnimTree,
    /// With its number in its function.
    Local(Name, u32),
    Receiver,
    Level,
    Game,
    Anim,
    EmptyArray,
    Vector(Vec<Expression>),
    Pointer(Box<Reference>),
    Size(Box<Expression>),
    Field(Box<Expression>, Name),
    Index(Box<Expression>, Box<Expression>),
    Call(Box<Call>),
    Prefixed(Prefix, Box<Expression>),
    /// Each step takes the result so far as its left operand.
    Chain(Box<Expression>, Vec<Step>),
    Logic(Logic, Vec<Expression>),
}

pub struct Step {
    pub op: Operator,
    /// That of the operator.
    pub span: Span,
    pub right: Expression,
}

#[derive(Clone, Copy)]
pub enum Operator {
    Arithmetic(Arithmetic),
    Comparison(Comparison),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Not,
    Complement,
    Negate,
    ToInt,
    ToFloat,
    ToBool,
    ToString,
}

pub struct Call {
    pub receiver: Option<Expression>,
    pub is_thread: bool,
    pub callee: Callee,
    pub arguments: Vec<Expression>,
}

pub enum Callee {
    Named(Reference),
    Pointer(Expression),
}

/// A function, by name.
pub struct Reference {
    pub path: Option<Name>,
    pub name: Name,
    pub target: Target,
}

pub enum Target {
    /// Calling it is the error with this message.
    Missing(String),
    /// A position in `Mod::functions`.
    Script(usize),
    Builtin(BuiltinId),
    Host(HostId),
    /// One of the host's methods of this name. The receiver's type says which runs.
    HostMethod(HostId),
}

impl Reference {
    pub fn new(path: Option<Name>, name: Name) -> Reference {
        Reference { path, name, target: Target::Missing(String::new()) }
    }
}

impl Call {
    pub fn target(&self) -> Option<&Target> {
        if let Callee::Named(reference) = &self.callee { Some(&reference.target) } else { None }
    }
}

impl Statement {
    pub fn into_block(self) -> Block {
        if let StatementKind::Block(inside) = self.kind { inside } else { vec![self] }
    }

    /// The statements that are directly in it.
    pub fn for_each_statement<'t>(&'t self, mut visit: impl FnMut(&'t Statement)) {
        use StatementKind as Kind;
        match &self.kind {
            Kind::Block(body) | Kind::Developer(body) | Kind::DoWhile(body, _) | Kind::Switch(_, body) => {
                body.iter().for_each(visit);
            }
            Kind::If(choices, last) => choices.iter().map(|choice| &choice.1).chain(last).flatten().for_each(visit),
            Kind::Loop(repeat) => repeat.first.iter().chain(&repeat.body).chain(&repeat.step).for_each(&mut visit),
            _ => {}
        }
    }

    /// The expressions that are directly in it.
    pub fn for_each_expression<'t>(&'t self, mut visit: impl FnMut(&'t Expression)) {
        use StatementKind as Kind;
        match &self.kind {
            Kind::Expression(only) | Kind::Step(only, _) | Kind::Wait(only) | Kind::Return(Some(only)) => visit(only),
            Kind::DoWhile(_, only) | Kind::Switch(only, _) => visit(only),
            Kind::Assign(place, _, value) => [place, value].into_iter().for_each(visit),
            Kind::If(choices, _) => choices.iter().for_each(|choice| visit(&choice.0)),
            Kind::Loop(repeat) => repeat.condition.iter().for_each(visit),
            Kind::Event(event) => [&event.object, &event.name].into_iter().chain(&event.values).for_each(visit),
            _ => {}
        }
    }
}

impl Expression {
    /// The expressions that are directly in it.
    pub fn for_each_part<'t>(&'t self, mut visit: impl FnMut(&'t Expression)) {
        use ExpressionKind as Kind;
        match &self.kind {
            Kind::Size(only) | Kind::Field(only, _) | Kind::Prefixed(_, only) => visit(only),
            Kind::Index(container, key) => [&**container, key].into_iter().for_each(visit),
            Kind::Vector(all) | Kind::Logic(_, all) => all.iter().for_each(visit),
            Kind::Chain(first, steps) => {
                [&**first].into_iter().chain(steps.iter().map(|step| &step.right)).for_each(visit);
            }
            Kind::Call(call) => {
                let pointer = if let Callee::Pointer(pointer) = &call.callee { Some(pointer) } else { None };
                call.receiver.iter().chain(pointer).chain(&call.arguments).for_each(visit);
            }
            _ => {}
        }
    }

    /// What it is an element of, at any depth, or else itself.
    pub fn outermost_array(&self) -> &Expression {
        if let ExpressionKind::Index(container, _) = &self.kind { container.outermost_array() } else { self }
    }

    pub fn as_local(&self) -> Option<usize> {
        if let ExpressionKind::Local(_, number) = self.kind { Some(number as usize) } else { None }
    }

    pub fn as_literal(&self) -> Option<&Literal> {
        if let ExpressionKind::Literal(literal) = &self.kind { Some(literal) } else { None }
    }

    /// Its arguments, if it calls the built-in of this name.
    pub fn as_builtin_call(&self, name: &str) -> Option<&[Expression]> {
        let ExpressionKind::Call(call) = &self.kind else { return None };
        matches!(call.target(), Some(Target::Builtin(id)) if id.row().name == name).then_some(&call.arguments)
    }
}

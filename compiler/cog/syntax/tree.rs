//! The syntax tree: what a file says, before any name is looked up.
//!
//! Chains that can be any length (`a + b + c`, `a.b.c`, `else if`) are lists. So the tree is only
//! as deep as the text is nested, which the lexer limits, and anything may recurse on it.

use crate::cog::lex::{Format, Lexeme};
use crate::source::Span;
use cog_runtime::operator::{Arithmetic, Comparison, Unary};
use std::rc::Rc;

#[derive(Default)]
pub struct File {
    pub statements: Block,
    /// For the editor, which gets about by tokens.
    pub lexemes: Vec<Lexeme>,
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub comments: Vec<Span>,
    /// The scripts that calls spelt `Scene.spawn(name, { script: "..." })` name.
    pub spawned_scripts: Vec<Rc<str>>,
    /// Nothing could be read, so nothing is known about the names that it declares.
    pub is_hopeless: bool,
}

pub type Block = Vec<Statement>;

#[derive(Clone)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

/// Names joined by dots. There is at least one.
pub struct Path {
    pub parts: Vec<Name>,
    pub span: Span,
}

impl Path {
    pub fn dotted(&self) -> String {
        self.parts.iter().map(|part| &*part.text).collect::<Vec<_>>().join(".")
    }
}

pub struct Type {
    pub path: Path,
    pub admits_null: bool,
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Variable(Box<Variable>),
    Function(Name, Box<Function>),
    Class(Box<Class>),
    Enum(Name, Vec<Name>),
    Use {
        path: Path,
        alias: Option<Name>,
    },
    Import(Path),
    Expression(Expression),
    Assignment(Box<Assignment>),
    /// The name is without its `!`.
    Command(Name, Vec<Expression>),
    Block(Block),
    Developer(Block),
    While(Box<Expression>, Block),
    For(Box<For>),
    Try(Box<Try>),
    Return(Option<Expression>),
    Throw(Expression),
    Break,
    Continue,
    Breakpoint,
    /// Has a syntax error. Knowing what it meant to declare keeps each use of that from being another error.
    Broken {
        declares: Option<Name>,
    },
}

pub struct Variable {
    pub name: Name,
    pub is_constant: bool,
    pub declared_type: Option<Type>,
    pub value: Option<Expression>,
}

pub struct Function {
    pub parameters: Vec<Parameter>,
    pub body: Body,
}

pub struct Parameter {
    pub name: Name,
    pub declared_type: Option<Type>,
    pub default: Option<Expression>,
}

pub enum Body {
    Block(Block),
    Value(Expression),
}

/// A class or a behavior.
pub struct Class {
    pub name: Name,
    pub is_behavior: bool,
    pub behaviors: Vec<Path>,
    /// Any statement parses here, so that the checker can say what a class may hold.
    pub members: Block,
}

pub struct Assignment {
    pub target: Expression,
    pub operator: Option<Arithmetic>,
    pub value: Expression,
}

pub struct For {
    pub key: Option<Name>,
    pub item: Name,
    pub collection: Expression,
    pub body: Block,
}

pub struct Try {
    pub body: Block,
    pub catch: Option<(Option<Name>, Block)>,
    pub finally: Option<Block>,
}

pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

pub enum ExpressionKind {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Rc<str>),
    /// A string with at least one insertion.
    Interpolation(Vec<Piece>),
    Name(Name),
    SelfValue,
    Array(Vec<Expression>),
    /// A key written as a bare name is a `Text`.
    Map(Vec<(Expression, Expression)>),
    Lambda(Box<Function>),
    Parenthesized(Box<Expression>),
    Unary(Unary, Box<Expression>),
    /// Operators of one precedence, applied from the left.
    Arithmetic(Box<Expression>, Vec<Term>),
    Comparison(Comparison, Box<[Expression; 2]>),
    Is(Box<Expression>, Box<Type>),
    /// At least two operands.
    Logic(Logic, Vec<Expression>),
    /// A value and at least one member, index or call after it.
    Chain(Box<Expression>, Vec<Link>),
    Launch(Launch, Box<Expression>),
    Await(Box<Expression>),
    If {
        branches: Vec<(Expression, Block)>,
        otherwise: Option<Block>,
    },
    Switch(Box<Expression>, Vec<Case>),
}

pub enum Piece {
    Text(Rc<str>),
    Insertion(Expression, Option<Format>),
}

pub struct Term {
    pub operator: Arithmetic,
    pub operator_span: Span,
    pub operand: Expression,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Logic {
    And,
    Or,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Launch {
    Thread,
    Async,
}

pub struct Link {
    pub kind: LinkKind,
    pub span: Span,
}

pub enum LinkKind {
    Member { name: Name, is_optional: bool },
    Index(Expression),
    Call(Vec<Expression>),
}

pub struct Case {
    /// Empty for `default`.
    pub values: Vec<Expression>,
    pub body: Block,
    pub keyword_span: Span,
}

impl Expression {
    pub fn without_parentheses(&self) -> &Expression {
        match &self.kind {
            ExpressionKind::Parenthesized(inner) => inner.without_parentheses(),
            _ => self,
        }
    }
}

/// The script that these arguments of `Scene.spawn` name with a literal.
pub fn spawned_script(arguments: &[Expression]) -> Option<(&Rc<str>, Span)> {
    let ExpressionKind::Map(options) = &arguments.get(1)?.without_parentheses().kind else { return None };
    options.iter().find_map(|(key, value)| match (&key.kind, &value.without_parentheses().kind) {
        (ExpressionKind::Text(key), ExpressionKind::Text(script)) if &**key == "script" => Some((script, value.span)),
        _ => None,
    })
}

//! Functions: their parameters, and what they capture from the functions around them.

use super::Checker;
use super::names::{Local, LocalKind, Meaning};
use super::statements::Wanted;
use super::tree::*;
use crate::cog::syntax::tree::{self as syntax, Body, Name};
use crate::ir::MAX_OPERANDS;
use crate::source::Span;
use rustc_hash::FxHashSet;

/// One operand of a call is its context or receiver.
pub const MOST_ARGUMENTS: usize = MAX_OPERANDS - 1;
/// In a class, `self` is a local under this name, which no script can declare.
pub const SELF: &str = "self";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum FrameKind {
    TopLevel,
    /// The first values of a class's fields.
    FirstValues,
    #[default]
    Function,
}

#[derive(Default)]
pub struct Frame {
    pub kind: FrameKind,
    /// The loops around this point, outermost first.
    pub loops: Vec<LoopId>,
    /// Inside a `finally`, how many of those loops are outside it.
    pub loops_outside_finally: Option<usize>,
    captures: Vec<Capture>,
    captured: FxHashSet<VariableId>,
    pub uses_state: bool,
    pub calls_endon: bool,
    pub mentions_self: bool,
    /// Counts so far. An expression is marked if they rise while it is checked.
    pub local_stores: u32,
    pub effects: u32,
}

pub fn arity(function: &syntax::Function) -> Arity {
    let last_required = function.parameters.iter().rposition(|parameter| parameter.default.is_none());
    Arity { required: last_required.map_or(0, |index| index + 1), parameters: function.parameters.len() }
}

impl Checker<'_> {
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("code is checked inside a frame")
    }

    pub(super) fn enter_frame(&mut self, kind: FrameKind) {
        self.frames.push(Frame { kind, ..Frame::default() });
    }

    /// Gives a function with what the frame has learnt, and nothing else.
    pub(super) fn leave_frame(&mut self) -> Function {
        let Frame { captures, uses_state, calls_endon, .. } = self.frames.pop().unwrap_or_default();
        Function { captures, uses_state, calls_endon, ..Function::default() }
    }

    /// `own_name` is for a function that a block declares, which is visible to itself.
    pub(super) fn function(&mut self, function: &syntax::Function, span: Span, own_name: Option<&Name>) -> Function {
        let (itself, checked) = self.function_with(function, span, own_name, LocalKind::Function(arity(function)));
        Function { itself, ..checked }
    }

    pub(super) fn method(&mut self, function: &syntax::Function, span: Span) -> Function {
        let name = Name { text: SELF.into(), span };
        let (receiver, checked) = self.function_with(function, span, Some(&name), LocalKind::Constant);
        Function { receiver, ..checked }
    }

    /// Checks a function that has one more local, outside its parameters.
    fn function_with(
        &mut self,
        function: &syntax::Function,
        span: Span,
        extra: Option<&Name>,
        extra_kind: LocalKind,
    ) -> (Option<VariableId>, Function) {
        self.enter_frame(FrameKind::Function);
        self.scopes.open();
        let extra = extra.map(|name| self.declare_local(name, extra_kind, None));
        self.scopes.open();
        let parameters = self.parameters(&function.parameters);
        let mut body = Block::default();
        match &function.body {
            Body::Block(statements) => self.statements(statements, Wanted::LastEffect, &mut body),
            Body::Value(value) => body.value = Some(Box::new(self.value_of_block(value))),
        }
        self.scopes.close();
        self.scopes.close();
        (extra, Function { line: self.line(span), arity: arity(function), parameters, body, ..self.leave_frame() })
    }

    fn parameters(&mut self, written: &[syntax::Parameter]) -> Vec<Parameter> {
        if let Some(excess) = written.get(MOST_ARGUMENTS) {
            self.error(excess.name.span, format!("a function can have at most {MOST_ARGUMENTS} parameters"));
        }
        if let Some([_, late]) = written.array_windows().find(|[a, b]| a.default.is_some() && b.default.is_none()) {
            self.error(
                late.name.span,
                format!("'{}' needs a default, since a parameter before it has one", late.name.text),
            );
        }
        let check = |parameter: &syntax::Parameter| {
            let default = parameter.default.as_ref().map(|default| self.expression(default));
            let hint = parameter.declared_type.as_ref().and_then(|written| self.hinted_type(written));
            Parameter { variable: self.declare_local(&parameter.name, LocalKind::Variable, None), default, hint }
        };
        written.iter().map(check).collect()
    }

    pub(super) fn refuse_math_name(&mut self, name: &Name) {
        if matches!(self.given().globals.get(&*name.text), Some(Meaning::Builtin(id)) if id.row().is_bare) {
            self.error(
                name.span,
                format!("'{}' is a built-in math function, so a 'fn' cannot take its name", name.text),
            );
        }
    }

    /// Has every function between here and the local's own capture it.
    pub(super) fn reach(&mut self, local: Local) -> VariableId {
        if !self.is_live() {
            return local.id;
        }
        for depth in (local.frame + 1..self.frames.len()).rev() {
            let is_outermost = depth == local.frame + 1;
            let in_loop = self.frames[local.frame].loops.get(local.loop_depth).copied().filter(|_| is_outermost);
            let frame = &mut self.frames[depth];
            if !frame.captured.insert(local.id) {
                break;
            }
            let capture = Capture { variable: local.id, in_loop };
            frame.captures.push(capture);
            self.captures.extend(is_outermost.then_some(capture));
        }
        local.id
    }
}

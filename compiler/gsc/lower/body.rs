//! One function, while it is being lowered.

use super::Output;
use super::survey::Survey;
use crate::cog::building::{Emitter, Label, Literal};
use crate::gsc::Purpose;
use crate::gsc::load::Function;
use crate::ir::{
    self, Constant, FileId, FunctionKind, HandlerKind, Liveness, Op, Operand, Pc, Place, Reg, Signature, Unary,
};
use crate::source::{SourceId, Span};
use cog_runtime::builtins::gsc::GscDialect;
use cog_runtime::builtins::{self, Owner};

pub const RECEIVER: Operand = Operand::Reg(Reg(0));

/// Where `break` and `continue` go.
pub struct Exits {
    pub done: Label,
    pub next_turn: Option<Label>,
}

/// An array need not be marked as shared when it leaves a local that is never read again. A first
/// lowering puts a probe at each such place, and the liveness of its result tells the second.
pub enum LastUses {
    Probing,
    Known(std::vec::IntoIter<bool>),
}

pub struct Body<'o, 'm> {
    pub output: &'o mut Output<'m>,
    pub code: Emitter,
    source: SourceId,
    /// The GSC function, unless this is one that only leads to one.
    index: Option<usize>,
    pub exits: Vec<Exits>,
    pub last_uses: LastUses,
    /// Holds the record of the call's `endon`s.
    guard: Option<Reg>,
}

pub fn signature(name: &str, kind: FunctionKind, required: usize, parameters: usize) -> Signature {
    let (required, parameters) = (required as u32, parameters as u32);
    Signature { name: name.to_owned(), owner: None, kind, required, parameters, variadic: false }
}

pub fn register_of(local: usize) -> Reg {
    Reg::new(local + 1)
}

impl<'m> Output<'m> {
    pub(super) fn begin(&mut self, source: SourceId, span: Span, parameters: usize) -> Body<'_, 'm> {
        let place = Place { file: FileId(source.0), line: self.scripts.sources[source].line_of(span.start) };
        let code = Emitter::new(place, parameters as u32);
        Body { output: self, code, source, index: None, exits: Vec::new(), last_uses: LastUses::Probing, guard: None }
    }

    pub(super) fn lower_function(&mut self, index: usize) -> ir::Function {
        let probed = self.lower_once(index, LastUses::Probing);
        let probes = probed.ops().filter_map(|(pc, op)| match op {
            Op::Unary { op: Unary::Not, value: Operand::Reg(local), .. } => Some((Pc(pc.0 + 1), *local)),
            _ => None,
        });
        let probes: Vec<(Pc, Reg)> = probes.collect();
        if probes.is_empty() {
            return probed;
        }
        let liveness = Liveness::of(&probed);
        let are_last: Vec<bool> = probes.into_iter().map(|(pc, local)| !liveness.is_live(pc, local)).collect();
        self.lower_once(index, LastUses::Known(are_last.into_iter()))
    }

    /// A call that can be paused or waiting may be reloaded onto code that does need `self`.
    pub(super) fn is_given_self(&self, index: usize) -> bool {
        let Survey { needs_self, disturbs, .. } = self.surveys[index];
        needs_self || disturbs || self.scripts.purpose == Purpose::Host
    }

    fn lower_once(&mut self, index: usize, last_uses: LastUses) -> ir::Function {
        let (scripts, function) = (self.scripts, &self.scripts.functions[index]);
        let count = function.parameters.len();
        let mut body = Body { index: Some(index), last_uses, ..self.begin(function.file, function.name.span, count) };
        (count..function.locals.len()).for_each(|_| _ = body.code.allocate());
        if body.output.is_given_self(index) {
            body.code.declare(Reg(0), "self", false);
        }
        function.locals.iter().enumerate().for_each(|(local, name)| body.code.declare(register_of(local), name, false));
        let ending = (body.survey().has_endon && !body.is_cod1()).then(|| {
            let (ending, guard) = (body.code.new_label(), body.code.allocate());
            body.code.enter_region(HandlerKind::EndOn(ending), guard);
            body.guard = Some(guard);
            ending
        });
        body.block(&function.body);
        if let Some(ending) = ending {
            body.code.leave_region();
            body.code.place_label(ending);
        }
        let null = body.null();
        body.return_value(null);
        let name = scripts.sources[function.file].slice(function.name.span);
        let claims = body.survey().claims(count);
        ir::Function { claims, ..body.code.finish(signature(name, FunctionKind::Named, count, count), Vec::new()) }
    }
}

impl<'m> Body<'_, 'm> {
    pub fn function(&self) -> &'m Function {
        &self.output.scripts.functions[self.index.expect("only a GSC function has statements")]
    }

    pub fn survey(&self) -> &Survey {
        &self.output.surveys[self.index.expect("only a GSC function has statements")]
    }

    pub fn is_cod1(&self) -> bool {
        self.output.scripts.options.dialect == GscDialect::Cod1
    }

    pub fn is_lenient(&self) -> bool {
        self.output.scripts.options.lenient
    }

    pub fn at(&mut self, span: Span) {
        self.code.place.line = self.output.scripts.sources[self.source].line_of(span.start);
    }

    pub fn constant(&mut self, constant: Constant) -> Operand {
        Operand::Constant(self.output.interner.constant(&Literal::Scalar(constant)))
    }

    pub fn null(&mut self) -> Operand {
        self.constant(Constant::Null)
    }

    pub fn int(&mut self, int: impl Into<i64>) -> Operand {
        self.constant(Constant::Int(int.into()))
    }

    pub fn text(&mut self, text: &str) -> Operand {
        let text = self.output.interner.text(text);
        self.constant(Constant::Text(text))
    }

    /// Ends an expression that began at `mark` with a call of a row.
    pub fn row(&mut self, (mark, dst): (Reg, Option<Reg>), name: &str, arguments: &[Operand]) -> Operand {
        let builtin = self.output.rows[name];
        self.code.result(mark, dst, |dst| Op::Builtin { dst, builtin, arguments: arguments.to_vec() })
    }

    /// Leaves the result in a new register.
    pub fn computed(&mut self, name: &str, arguments: &[Operand]) -> Operand {
        self.row((self.code.mark(), None), name, arguments)
    }

    pub fn perform(&mut self, name: &str, arguments: &[Operand]) {
        let mark = self.code.mark();
        self.computed(name, arguments);
        self.code.release(mark);
    }

    /// Ends an expression that began at `mark` with a value that is at hand.
    pub fn give(&mut self, (mark, dst): (Reg, Option<Reg>), value: Operand) -> Operand {
        match (dst, value) {
            (None, Operand::Reg(register)) if register == mark => self.code.release(Reg(mark.0 + 1)),
            (None, Operand::Reg(register)) if register < mark => self.code.release(mark),
            (None, Operand::Constant(_)) => self.code.release(mark),
            _ => return self.code.result(mark, dst, |dst| Op::Move { dst, value }),
        }
        value
    }

    pub fn return_value(&mut self, value: Operand) {
        if let Some(guard) = self.guard {
            let builtin = builtins::find(Owner::Internal, "release_endon").expect("the runtime has it");
            self.code.temporary(|dst| Op::Builtin { dst, builtin, arguments: vec![Operand::Reg(guard)] });
        }
        self.code.emit(Op::Return { value });
    }
}

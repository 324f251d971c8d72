//! Collects one function's operations, and keeps its registers, labels and handler regions.

use crate::ir::{
    Function, Handler, HandlerId, HandlerKind, Instruction, Op, Operand, Pc, Place, Reg, Signature, TypeId, Variable,
};

/// A position that may not be known yet. Until `finish`, every `Pc` in the code is a label's number.
pub type Label = Pc;

pub struct Emitter {
    /// Given to the operations that follow.
    pub place: Place,
    code: Vec<Instruction>,
    labels: Vec<Pc>,
    handlers: Vec<Handler>,
    handler: Option<HandlerId>,
    depth: u32,
    variables: Vec<Variable>,
    /// The positions of those whose scope has not ended.
    in_scope: Vec<usize>,
    /// False straight after an operation that does not go on to the next.
    is_reachable: bool,
}

impl Emitter {
    pub fn new(place: Place, parameters: u32) -> Emitter {
        let (code, labels, handlers, variables, in_scope) = Default::default();
        let mut emitter = Emitter {
            place,
            code,
            labels,
            handlers,
            variables,
            in_scope,
            handler: None,
            depth: 1 + parameters,
            is_reachable: true,
        };
        emitter.emit(Op::Enter);
        emitter.emit(Op::Start);
        emitter
    }

    pub fn emit(&mut self, op: Op) {
        let leaves = matches!(op, Op::Jump { .. } | Op::Return { .. } | Op::Throw { .. });
        if self.is_reachable || !leaves {
            self.is_reachable = !leaves;
            self.code.push(Instruction { op, place: self.place, handler: self.handler, depth: self.depth });
        }
    }

    pub fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    /// The first free register.
    pub fn mark(&self) -> Reg {
        Reg(self.depth)
    }

    pub fn allocate(&mut self) -> Reg {
        self.depth += 1;
        Reg(self.depth - 1)
    }

    /// Frees this register and all above it.
    pub fn release(&mut self, mark: Reg) {
        self.depth = mark.0;
        while let Some(ended) = self.in_scope.pop_if(|last| self.variables[*last].register >= mark) {
            self.variables[ended].to = Pc::new(self.code.len());
        }
    }

    /// Names a register that has just been given its first value, until it is released.
    pub fn declare(&mut self, register: Reg, name: &str, is_constant: bool) {
        let position = self.in_scope.partition_point(|other| self.variables[*other].register <= register);
        self.in_scope.insert(position, self.variables.len());
        let (from, to) = (Pc::new(self.code.len()), Pc(u32::MAX));
        self.variables.push(Variable { name: name.to_owned(), register, from, to, is_constant });
    }

    /// The `breakpoint` statement: a move that nothing reads, so only a debugger can tell that it is there.
    pub fn breakpoint(&mut self, null: Operand) {
        let (name, at) = (Variable::BREAKPOINT.to_owned(), Pc::new(self.code.len()));
        let register = self.temporary(|dst| Op::Move { dst, value: null });
        self.variables.push(Variable { name, register, from: at, to: at, is_constant: false });
        self.release(register);
    }

    /// Emits the operation that ends an expression which began at `mark`, and frees its operands.
    pub fn result(&mut self, mark: Reg, dst: Option<Reg>, op: impl FnOnce(Reg) -> Op) -> Operand {
        let kept = mark.0 + u32::from(dst.is_none());
        let dst = dst.unwrap_or(mark);
        self.depth = self.depth.max(kept);
        self.emit(op(dst));
        self.depth = kept;
        Operand::Reg(dst)
    }

    /// Emits an operation that writes a new register.
    pub fn temporary(&mut self, op: impl FnOnce(Reg) -> Op) -> Reg {
        let dst = self.allocate();
        self.emit(op(dst));
        dst
    }

    pub fn copy(&mut self, dst: Reg, value: Operand) {
        if value != Operand::Reg(dst) {
            self.emit(Op::Move { dst, value });
        }
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(Pc(0));
        Label::new(self.labels.len() - 1)
    }

    pub fn place_label(&mut self, label: Label) {
        self.labels[label.index()] = Pc::new(self.code.len());
        self.is_reachable = true;
    }

    pub fn enter_region(&mut self, kind: HandlerKind, register: Reg) {
        self.handlers.push(Handler { kind, register, parent: self.handler });
        self.handler = Some(HandlerId::new(self.handlers.len() - 1));
    }

    pub fn leave_region(&mut self) {
        self.handler = self.handler.and_then(|handler| self.handlers[handler.index()].parent);
    }

    pub fn finish(self, signature: Signature, hints: Vec<Option<TypeId>>) -> Function {
        let Emitter { mut code, mut handlers, labels, variables, .. } = self;
        for instruction in &mut code {
            if let Some(label) = instruction.op.position_mut() {
                *label = labels[label.index()];
            }
        }
        for handler in &mut handlers {
            if let HandlerKind::Catch(label) | HandlerKind::Finally(label) | HandlerKind::EndOn(label) =
                &mut handler.kind
            {
                *label = labels[label.index()];
            }
        }
        let registers = code.iter().map(|instruction| instruction.depth).max().unwrap_or(1);
        Function { signature, registers, code, handlers, hints, variables, waits: Vec::new(), claims: 0 }
    }
}

//! What each operation reads and writes, where it can go next, and which registers are live there.

use super::{Function, HandlerKind, Op, Operand, Pc, Reg, Tag, Tags, Test};

impl Test {
    pub fn operands(&self) -> Vec<Operand> {
        match *self {
            Test::Truthy(value) | Test::Tagged(value, _) | Test::Lacks { object: value, .. } => vec![value],
            Test::Compare(_, left, right) => vec![left, right],
        }
    }

    /// The tags that an operand must have, for the test to give this answer.
    pub fn shows(self, answer: bool) -> Option<(Operand, Tags)> {
        let everything = Tags::ANY | Tag::Unset;
        Some(match (self, answer) {
            (Test::Tagged(operand, tags), true) => (operand, tags),
            (Test::Tagged(operand, tags), false) => (operand, everything - tags),
            (Test::Truthy(operand), true) | (Test::Lacks { object: operand, .. }, false) => {
                (operand, everything - Tag::Null)
            }
            (Test::Truthy(operand), false) => (operand, Tags::of(&[Tag::Null, Tag::Bool])),
            _ => return None,
        })
    }
}

impl Op {
    pub fn operands(&self) -> Vec<Operand> {
        let after = |first: Operand, rest: &[Operand]| [&[first], rest].concat();
        match self {
            Op::Enter | Op::Start | Op::Loop { .. } | Op::Repeat { .. } | Op::Jump { .. } => Vec::new(),
            Op::ConstantArray { .. } | Op::ModuleState { .. } => Vec::new(),
            Op::Branch { test, .. } => test.operands(),
            Op::Return { value } | Op::Throw { value } | Op::Move { value, .. } | Op::Unary { value, .. } => {
                vec![*value]
            }
            Op::Is { value, .. } | Op::Coerce { value, .. } | Op::GetField { object: value, .. } => vec![*value],
            Op::Arithmetic { left, right, .. } | Op::Compare { left, right, .. } => vec![*left, *right],
            Op::NewArray { items: all, .. }
            | Op::NewObject { values: all, .. }
            | Op::Builtin { arguments: all, .. }
            | Op::Host { arguments: all, .. } => all.clone(),
            Op::NewFunction { context, .. } => context.iter().copied().collect(),
            Op::GetSlot { object, .. } => vec![Operand::Reg(*object)],
            Op::SetSlot { object, value, .. } => vec![Operand::Reg(*object), *value],
            Op::SetField { object, value, .. } => vec![*object, *value],
            Op::GetIndex { object, index, .. } => vec![*object, *index],
            Op::SetIndex { object, index, value } => vec![*object, *index, *value],
            Op::Next { walk, .. } => (0..3).map(|offset| Operand::Reg(Reg(walk.0 + offset))).collect(),
            Op::Call { context: first, arguments, .. }
            | Op::CallValue { callee: first, arguments, .. }
            | Op::CallMethod { receiver: first, arguments, .. } => after(*first, arguments),
        }
    }

    pub fn reads(&self) -> impl Iterator<Item = Reg> + use<> {
        self.operands().into_iter().filter_map(|operand| match operand {
            Operand::Reg(register) => Some(register),
            Operand::Constant(_) => None,
        })
    }

    /// The register that takes its one result.
    pub fn dst(&self) -> Option<Reg> {
        match *self {
            Op::Move { dst, .. } | Op::Unary { dst, .. } | Op::Arithmetic { dst, .. } | Op::Compare { dst, .. } => {
                Some(dst)
            }
            Op::Is { dst, .. } | Op::Coerce { dst, .. } | Op::ModuleState { dst, .. } => Some(dst),
            Op::NewArray { dst, .. } | Op::ConstantArray { dst, .. } | Op::NewObject { dst, .. } => Some(dst),
            Op::NewFunction { dst, .. }
            | Op::GetSlot { dst, .. }
            | Op::GetField { dst, .. }
            | Op::GetIndex { dst, .. } => Some(dst),
            _ => self.call_result(),
        }
    }

    pub fn call_result(&self) -> Option<Reg> {
        match *self {
            Op::Call { dst, .. }
            | Op::CallValue { dst, .. }
            | Op::CallMethod { dst, .. }
            | Op::Builtin { dst, .. }
            | Op::Host { dst, .. } => Some(dst),
            _ => None,
        }
    }

    /// The registers that it has written when it goes on to the next operation.
    pub fn writes(&self) -> Vec<Reg> {
        match *self {
            Op::Next { walk, key, item, .. } => {
                [Reg(walk.0 + 1), Reg(walk.0 + 2), item].into_iter().chain(key).collect()
            }
            _ => self.dst().into_iter().collect(),
        }
    }

    pub fn jump_target(&self) -> Option<Pc> {
        match *self {
            Op::Jump { to } | Op::Branch { to, .. } | Op::Next { done: to, .. } | Op::Repeat { header: to } => Some(to),
            _ => None,
        }
    }

    /// The position that it names, if any.
    pub fn position_mut(&mut self) -> Option<&mut Pc> {
        match self {
            Op::Loop { end: pc } | Op::Repeat { header: pc } | Op::Jump { to: pc } => Some(pc),
            Op::Branch { to: pc, .. } | Op::Next { done: pc, .. } => Some(pc),
            _ => None,
        }
    }

    /// The operations that can ask for a lot of memory at once. One that finds no room is tried again after a collection.
    pub fn can_be_done_over(&self) -> bool {
        matches!(self, Op::Builtin { .. } | Op::CallMethod { .. })
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self, Op::Jump { .. } | Op::Repeat { .. } | Op::Return { .. } | Op::Throw { .. })
    }
}

impl Function {
    pub fn op(&self, pc: Pc) -> &Op {
        &self.code[pc.index()].op
    }

    pub fn ops(&self) -> impl DoubleEndedIterator<Item = (Pc, &Op)> {
        self.code.iter().enumerate().map(|(index, instruction)| (Pc::new(index), &instruction.op))
    }

    /// The regions around an operation, innermost first.
    pub fn handlers_at(&self, pc: Pc) -> impl Iterator<Item = &super::Handler> {
        super::Handler::outward(&self.handlers, self.code[pc.index()].handler)
    }

    /// For each operation, the header of the innermost loop that it is in.
    pub fn enclosing_loops(&self) -> Vec<Option<Pc>> {
        let mut open = Vec::new();
        let header_of = |(pc, op): (Pc, &Op)| match op {
            Op::Loop { .. } => Some(*open.push_mut(pc)),
            Op::Repeat { .. } => open.pop(),
            _ => open.last().copied(),
        };
        self.ops().map(header_of).collect()
    }

    /// The context and the variables, which a wait here keeps even if nothing reads them again, since an edit may come to.
    pub fn kept_at(&self, pc: Pc) -> impl Iterator<Item = Reg> {
        let is_wait = self.waits.binary_search(&pc).is_ok();
        let variables = if is_wait { &self.variables[..] } else { &[] };
        let is_kept = move |variable: &&super::Variable| {
            variable.from <= pc && pc < variable.to && !variable.name.starts_with('<')
        };
        variables.iter().filter(is_kept).map(|variable| variable.register).chain(is_wait.then_some(Reg(0)))
    }

    /// The position after the loop whose header is at `header`.
    pub fn loop_end(&self, header: Pc) -> Pc {
        match self.op(header) {
            Op::Loop { end } => *end,
            other => unreachable!("{other:?} is not the header of a loop"),
        }
    }
}

/// For each operation, the registers whose values may still be read, by the function or by its handlers.
pub struct Liveness {
    words: usize,
    bits: Vec<u64>,
}

impl Liveness {
    pub fn of(function: &Function) -> Liveness {
        let words = (function.registers as usize).div_ceil(64).max(1);
        let mut liveness = Liveness { words, bits: vec![0; words * (function.code.len() + 1)] };
        // Without a loop every jump goes forward, and one sweep finds all.
        let has_loop = function.ops().any(|(_, op)| matches!(op, Op::Loop { .. }));
        while liveness.sweep(function) && has_loop {}
        liveness
    }

    fn row(&self, pc: Pc) -> &[u64] {
        &self.bits[pc.index() * self.words..][..self.words]
    }

    pub fn is_live(&self, pc: Pc, register: Reg) -> bool {
        self.row(pc)[register.index() / 64] >> (register.index() % 64) & 1 != 0
    }

    /// Whether a frame needs the register while the call at `pc` is under way.
    pub fn outlives_call(&self, function: &Function, pc: Pc, register: Reg) -> bool {
        // Inside a region, a handler may read what the next operation would not.
        let is_handled = function.code[pc.index()].handler.is_some();
        self.is_live(Pc(pc.0 + 1), register) && Some(register) != function.op(pc).dst()
            || is_handled && self.is_live(pc, register)
            || function.kept_at(pc).any(|kept| kept == register)
    }

    /// Gives whether anything changed.
    fn sweep(&mut self, function: &Function) -> bool {
        let set = |live: &mut [u64], register: Reg, on: bool| {
            let (word, bit) = (&mut live[register.index() / 64], 1 << (register.index() % 64));
            *word = if on { *word | bit } else { *word & !bit };
        };
        let add = |live: &mut [u64], more: &[u64]| live.iter_mut().zip(more).for_each(|(word, more)| *word |= more);
        let (mut has_changed, mut live) = (false, vec![0; self.words]);
        for (pc, op) in function.ops().rev() {
            if op.falls_through() {
                live.copy_from_slice(self.row(Pc(pc.0 + 1)))
            } else {
                live.fill(0)
            }
            op.writes().into_iter().for_each(|register| set(&mut live, register, false));
            op.jump_target().into_iter().for_each(|target| add(&mut live, self.row(target)));
            op.reads().chain(function.kept_at(pc)).for_each(|register| set(&mut live, register, true));
            for handler in function.handlers_at(pc) {
                if let Some(target) = handler.kind.target() {
                    let mut there = self.row(target).to_vec();
                    set(&mut there, handler.register, false);
                    add(&mut live, &there);
                }
                if matches!(handler.kind, HandlerKind::Cleanup | HandlerKind::EndOn(_)) {
                    set(&mut live, handler.register, true);
                }
            }
            has_changed |= live != self.row(pc);
            self.bits[pc.index() * self.words..][..self.words].copy_from_slice(&live);
        }
        has_changed
    }
}

impl Op {
    /// Every register that it reads or writes.
    pub fn registers_mut(&mut self) -> Vec<&mut Reg> {
        let (registers, operands): (Vec<&mut Reg>, Vec<&mut Operand>) = match self {
            Op::Enter | Op::Start | Op::Loop { .. } | Op::Repeat { .. } | Op::Jump { .. } => Default::default(),
            Op::Branch { test: Test::Compare(_, left, right), .. } => (vec![], vec![left, right]),
            Op::Branch {
                test: Test::Truthy(value) | Test::Tagged(value, _) | Test::Lacks { object: value, .. },
                ..
            }
            | Op::Return { value }
            | Op::Throw { value } => (vec![], vec![value]),
            Op::Move { dst, value }
            | Op::Unary { dst, value, .. }
            | Op::Is { dst, value, .. }
            | Op::Coerce { dst, value, .. }
            | Op::GetField { dst, object: value, .. }
            | Op::SetSlot { object: dst, value, .. } => (vec![dst], vec![value]),
            Op::Arithmetic { dst, left, right, .. }
            | Op::Compare { dst, left, right, .. }
            | Op::GetIndex { dst, object: left, index: right } => (vec![dst], vec![left, right]),
            Op::NewArray { dst, items: all }
            | Op::NewObject { dst, values: all, .. }
            | Op::Builtin { dst, arguments: all, .. }
            | Op::Host { dst, arguments: all, .. } => (vec![dst], all.iter_mut().collect()),
            Op::ConstantArray { dst, .. } | Op::ModuleState { dst, .. } => (vec![dst], vec![]),
            Op::NewFunction { dst, context, .. } => (vec![dst], context.iter_mut().collect()),
            Op::GetSlot { dst, object, .. } => (vec![dst, object], vec![]),
            Op::SetField { object, value, .. } => (vec![], vec![object, value]),
            Op::SetIndex { object, index, value } => (vec![], vec![object, index, value]),
            Op::Next { walk, key, item, .. } => ([walk, item].into_iter().chain(key).collect(), vec![]),
            Op::Call { dst, context: first, arguments, .. }
            | Op::CallValue { dst, callee: first, arguments }
            | Op::CallMethod { dst, receiver: first, arguments, .. } => {
                (vec![dst], [first].into_iter().chain(arguments).collect())
            }
        };
        let read = operands
            .into_iter()
            .filter_map(|operand| if let Operand::Reg(register) = operand { Some(register) } else { None });
        registers.into_iter().chain(read).collect()
    }
}

//! Follows the types of one function's registers through its operations.

use super::{Origin, Prediction, Site, Store, Ty, Types, arithmetic_result};
use crate::ir::{Arithmetic, Constant, Function, FunctionId, FunctionKind, HandlerKind, LayoutId, Op, Operand};
use crate::ir::{Pc, Program, Reg, Tag, Tags, Test, TextId, Unary};
use crate::plan::limits::MOST_REGISTERS;
use rustc_hash::FxHashMap;

/// The registers at the positions that control is known to jump to.
type Arrivals = FxHashMap<Pc, Vec<Ty>>;

/// Gives whether anything was added.
fn arrive(types: &mut Types, arrivals: &mut Arrivals, pc: Pc, registers: &[Ty]) -> bool {
    let Some(known) = arrivals.get_mut(&pc) else {
        arrivals.insert(pc, registers.to_vec());
        return true;
    };
    known.resize(known.len().max(registers.len()), Ty::NOTHING);
    known.iter_mut().zip(registers).fold(false, |has_grown, (known, new)| {
        let joined = types.join(*known, *new);
        (std::mem::replace(known, joined) != joined) | has_grown
    })
}

struct Walk<'a> {
    prediction: &'a mut Prediction,
    program: &'a Program,
    id: FunctionId,
    function: &'a Function,
    pc: Pc,
    /// None where no path leads.
    registers: Option<Vec<Ty>>,
    jumps: Arrivals,
    /// What the function's summary will keep.
    kept: Arrivals,
}

impl Prediction {
    pub(super) fn analyse_if_queued(&mut self, program: &Program, id: FunctionId) {
        let summary = &mut self.summaries[id.index()];
        if summary.is_active || !std::mem::take(&mut summary.is_queued) || self.steps_left == 0 {
            return;
        }
        summary.is_active = true;
        let kept = std::mem::take(&mut summary.registers);
        self.active.push(id);
        let function = &program.functions[id.index()];
        let parameters = (0..=function.signature.parameters).map(|index| self.parameter(id, Reg(index))).collect();
        let (registers, jumps) = (Some(parameters), Arrivals::default());
        let mut walk = Walk { prediction: self, program, id, function, pc: Pc(0), registers, jumps, kept };
        while walk.pc.index() < function.code.len() && walk.prediction.steps_left > 0 {
            walk.advance();
        }
        let kept = walk.kept;
        self.active.pop();
        let summary = &mut self.summaries[id.index()];
        (summary.registers, summary.is_active) = (kept, false);
    }
}

impl Walk<'_> {
    fn advance(&mut self) {
        let (pc, depth) = (self.pc, self.function.code[self.pc.index()].depth as usize);
        if self.jumps.contains_key(&pc) {
            self.jump(pc);
            self.registers = self.jumps.remove(&pc);
        }
        let Some(registers) = &mut self.registers else { return self.pc.0 += 1 };
        registers.resize(depth, Ty::of(Tag::Null));
        self.prediction.steps_left = self.prediction.steps_left.saturating_sub(1 + depth / 256);
        self.reach_handlers();

        let op = self.function.op(pc);
        match *op {
            Op::Start => self.keep(pc),
            Op::Loop { .. } => {
                self.keep_always(pc);
                self.registers = self.kept.get(&pc).cloned();
            }
            Op::Repeat { header } if self.keep_always(header) => return self.pc = header,
            Op::Jump { to } => self.jump(to),
            Op::Branch { test, when, to } => {
                let before = self.registers.clone();
                self.assume(test, when);
                self.jump(to);
                self.registers = before;
                self.assume(test, !when);
            }
            Op::Next { walk, key, item, done } => {
                self.jump(done);
                let (key_ty, item_ty) = self.prediction.turn(self.get(Operand::Reg(walk)), key.is_some());
                key.into_iter().for_each(|key| self.set(key, key_ty));
                self.set(item, item_ty);
            }
            _ => {
                let result = self.perform(op);
                op.dst().into_iter().for_each(|dst| self.set(dst, result));
                if op.call_result().is_some() && !matches!(self.function.op(Pc(pc.0 + 1)), Op::Loop { .. }) {
                    self.keep(Pc(pc.0 + 1));
                }
            }
        }
        if !op.falls_through() {
            self.registers = None;
        }
        self.pc.0 += 1;
    }

    fn keep(&mut self, pc: Pc) {
        if self.function.registers <= MOST_REGISTERS {
            self.keep_always(pc);
        }
    }

    fn keep_always(&mut self, pc: Pc) -> bool {
        self.registers
            .as_ref()
            .is_some_and(|registers| arrive(&mut self.prediction.types, &mut self.kept, pc, registers))
    }

    fn jump(&mut self, to: Pc) {
        if let Some(registers) = &self.registers {
            arrive(&mut self.prediction.types, &mut self.jumps, to, registers);
        }
    }

    fn reach_handlers(&mut self) {
        for handler in self.function.handlers_at(self.pc) {
            let (target, ty) = match handler.kind {
                HandlerKind::Catch(target) => (target, self.prediction.read(Store::Thrown)),
                HandlerKind::Finally(target) => (target, Ty::of(Tag::Array)),
                HandlerKind::EndOn(target) => (target, Ty::of(Tag::Null)),
                HandlerKind::Cleanup => continue,
            };
            if matches!(handler.kind, HandlerKind::EndOn(_)) {
                // The driver puts a record there, behind the function's back.
                self.set(handler.register, Ty::of(Tags::of(&[Tag::Null, Tag::Array])));
            }
            let before = self.registers.clone();
            self.set(handler.register, ty);
            self.jump(target);
            self.registers = before;
        }
    }

    fn get(&self, operand: Operand) -> Ty {
        match operand {
            Operand::Reg(register) => {
                self.registers.as_ref().map_or(Ty::NOTHING, |registers| registers[register.index()])
            }
            Operand::Constant(id) => Ty::of(self.program.tables.constants[id.index()].tag()),
        }
    }

    fn set(&mut self, register: Reg, ty: Ty) {
        if let Some(registers) = &mut self.registers {
            registers.resize(registers.len().max(register.index() + 1), Ty::of(Tag::Null));
            registers[register.index()] = ty;
        }
    }

    fn assume(&mut self, test: Test, answer: bool) {
        let Some((operand, tags)) = test.shows(answer) else { return };
        let ty = self.get(operand);
        let narrowed = self.prediction.types.narrow(ty, tags);
        match operand {
            _ if narrowed.tags.is_empty() && !ty.tags.is_empty() => self.registers = None,
            Operand::Reg(register) => self.set(register, narrowed),
            Operand::Constant(_) => {}
        }
    }

    fn constant_text(&self, operand: Option<&Operand>) -> Option<TextId> {
        match operand.map(|operand| match operand {
            Operand::Constant(id) => self.program.tables.constants[id.index()],
            Operand::Reg(_) => Constant::Null,
        }) {
            Some(Constant::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// Gives the result's type, if the operation has one.
    fn perform(&mut self, op: &Op) -> Ty {
        let operands = op.operands();
        let tys: Vec<Ty> = operands.iter().map(|operand| self.get(*operand)).collect();
        let (name_operand, origin) = (self.constant_text(operands.get(1)), Origin::Op(self.id, self.pc));
        let (prediction, program) = (&mut *self.prediction, self.program);
        match *op {
            Op::Move { .. } => return tys[0],
            Op::Unary { op: Unary::Not, .. } | Op::Compare { .. } | Op::Is { .. } => return Ty::of(Tag::Bool),
            Op::Unary { op: Unary::BitNot, .. } => return Ty::of(Tag::Int),
            Op::Unary { op: Unary::Negate, .. } => return Ty::of(tys[0].tags & (Tags::NUMBER | Tags::VECTOR)),
            Op::Arithmetic { op, .. } => {
                if op == Arithmetic::Add && arithmetic_result(op, tys[0].tags, tys[1].tags).has(Tag::Array) {
                    let items = [prediction.items(tys[0]), prediction.items(tys[1])];
                    prediction.new_array(origin, &items);
                }
                return prediction.arithmetic(op, tys[0], tys[1], origin);
            }
            Op::Coerce { rule, .. } => return prediction.coerced(program, tys[0], rule),
            Op::NewArray { .. } => return prediction.new_array(origin, &tys),
            Op::ConstantArray { first, count, .. } => {
                let items = &program.tables.constants[first.index()..][..count as usize];
                return prediction
                    .new_array(origin, &[Ty::of(items.iter().fold(Tags::NONE, |tags, item| tags | item.tag()))]);
            }
            Op::NewObject { layout, .. } => return self.new_object(layout, &tys),
            Op::NewFunction { function, .. } => {
                return prediction.function_value(
                    program,
                    function,
                    tys.first().copied().unwrap_or(Ty::of(Tag::Object)),
                );
            }
            Op::ModuleState { unit, .. } => {
                return prediction.types.site(Site::Object(program.tables.units[unit.index()].state));
            }
            Op::GetSlot { layout, slot, .. } => return prediction.slot(program, Site::Object(layout), slot),
            Op::GetField { name, .. } => return prediction.field(program, tys[0], name),
            Op::GetIndex { .. } => return prediction.element(program, tys[0], name_operand),
            Op::SetSlot { layout, slot, .. } => prediction.add(Store::Field(Site::Object(layout), slot), tys[1]),
            Op::SetField { name, .. } => prediction.store_field(program, tys[0], name, tys[1]),
            Op::SetIndex { .. } => match name_operand {
                Some(name) => prediction.store_field(program, tys[0], name, tys[2]),
                None => prediction.store_element(program, tys[0], tys[1], tys[2]),
            },
            Op::Return { .. } => prediction.add(Store::Result(self.id), tys[0]),
            Op::Throw { .. } => prediction.add(Store::Thrown, tys[0]),
            _ => return prediction.perform_call(program, (self.id, self.pc), &tys, name_operand),
        }
        Ty::NOTHING
    }

    fn new_object(&mut self, layout: LayoutId, values: &[Ty]) -> Ty {
        let site = Site::of_new(self.program, layout, Origin::Op(self.id, self.pc));
        let assigned = self.fields_that_init_assigns(layout);
        for (slot, (value, field)) in (0..).zip(values.iter().zip(&self.program.tables.layout(layout).fields)) {
            if *value != Ty::of(Tag::Null) || !assigned.contains(&field.name) {
                self.prediction.store_slot(site, slot, *value);
            }
        }
        self.prediction.types.site(site)
    }

    /// The null that such a field starts with is gone before anyone sees it.
    fn fields_that_init_assigns(&self, layout: LayoutId) -> Vec<TextId> {
        let is_constructor = self.function.signature.kind == FunctionKind::Constructor;
        let Some(init) = self.program.tables.layout(layout).method(TextId::INIT).filter(|_| is_constructor) else {
            return Vec::new();
        };
        let (mut names, mut skipped_until) = (Vec::new(), Pc(0));
        for (pc, op) in self.program.functions[init.index()].ops() {
            match op {
                // A field called x, y or z is assigned under a test for a vector.
                Op::Branch { test: Test::Tagged(_, Tags::VECTOR), .. } | Op::Jump { .. } => {}
                Op::SetField { object: Operand::Reg(Reg(0)), name, .. } if pc >= skipped_until => names.push(*name),
                _ => skipped_until = skipped_until.max(op.jump_target().unwrap_or(pc)),
            }
        }
        names
    }
}

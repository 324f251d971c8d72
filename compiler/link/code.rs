//! Renumbers the ids in a function. Its registers and positions are its own, and stay.

use super::Linker;
use crate::ir::{Function, FunctionId, Op, Operand, Test};

impl Linker<'_> {
    pub(super) fn function(&mut self, id: FunctionId) -> FunctionId {
        *self.functions.entry(id).or_insert_with(|| {
            self.queued_functions.push_back(id);
            FunctionId::new(self.world.functions.len() + self.queued_functions.len() - 1)
        })
    }

    pub(super) fn renumbered_function(&mut self, id: FunctionId) -> Function {
        let mut function = self.new.functions[id.index()].clone();
        for instruction in &mut function.code {
            instruction.place.file = self.files[instruction.place.file.index()];
            self.renumber_op(&mut instruction.op);
        }
        function.hints.iter_mut().flatten().for_each(|rule| *rule = self.rule(*rule));
        function
    }

    pub(super) fn renumber<'o>(&mut self, operands: impl IntoIterator<Item = &'o mut Operand>) {
        for operand in operands {
            if let Operand::Constant(id) = operand {
                *id = self.constant(*id);
            }
        }
    }

    /// No pattern here has a `..`, so that a field added to an operation cannot be forgotten.
    pub(super) fn renumber_op(&mut self, op: &mut Op) {
        match op {
            Op::Enter | Op::Start | Op::Loop { end: _ } | Op::Repeat { header: _ } | Op::Jump { to: _ } => {}
            Op::Next { walk: _, key: _, item: _, done: _ } => {}
            Op::Branch { test, when: _, to: _ } => match test {
                Test::Truthy(value) | Test::Tagged(value, _) => self.renumber([value]),
                Test::Compare(_, left, right) => self.renumber([left, right]),
                Test::Lacks { object, name, call: _ } => {
                    self.renumber([object]);
                    *name = self.text(*name);
                }
            },
            Op::Return { value } | Op::Throw { value } => self.renumber([value]),
            Op::Move { dst: _, value } | Op::Unary { dst: _, op: _, value } => self.renumber([value]),
            Op::Arithmetic { dst: _, op: _, left, right } | Op::Compare { dst: _, op: _, left, right } => {
                self.renumber([left, right]);
            }
            Op::Is { dst: _, value, rule } => {
                self.renumber([value]);
                *rule = self.rule(*rule);
            }
            Op::Coerce { dst: _, value, rule, name } => {
                self.renumber([value]);
                (*rule, *name) = (self.rule(*rule), self.text(*name));
            }
            Op::NewArray { dst: _, items } => self.renumber(items),
            Op::ConstantArray { dst: _, first, count } => *first = self.constant_run(*first, *count),
            Op::NewObject { dst: _, layout, values } => {
                self.renumber(values);
                *layout = self.layout(*layout);
            }
            Op::NewFunction { dst: _, function, context } => {
                self.renumber(context);
                *function = self.function(*function);
            }
            Op::ModuleState { dst: _, unit } => *unit = self.units[unit.index()],
            Op::GetSlot { dst: _, object: _, layout, slot: _ } => *layout = self.layout(*layout),
            Op::SetSlot { object: _, layout, slot: _, value, first: _ } => {
                self.renumber([value]);
                *layout = self.layout(*layout);
            }
            Op::GetField { dst: _, object, name } => {
                self.renumber([object]);
                *name = self.text(*name);
            }
            Op::SetField { object, name, value } => {
                self.renumber([object, value]);
                *name = self.text(*name);
            }
            Op::GetIndex { dst: _, object, index } => self.renumber([object, index]),
            Op::SetIndex { object, index, value } => self.renumber([object, index, value]),
            Op::Call { dst: _, function, context, arguments } => {
                self.renumber([context].into_iter().chain(arguments));
                *function = self.function(*function);
            }
            Op::CallValue { dst: _, callee, arguments } => self.renumber([callee].into_iter().chain(arguments)),
            Op::CallMethod { dst: _, receiver, name, arguments, on_array } => {
                self.renumber([receiver].into_iter().chain(arguments));
                (*name, *on_array) = (self.text(*name), on_array.map(|copy| self.function(copy)));
            }
            Op::Builtin { dst: _, builtin: _, arguments } | Op::Host { dst: _, function: _, arguments, spreads: _ } => {
                self.renumber(arguments);
            }
        }
    }
}

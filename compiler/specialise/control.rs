//! The walk through a function's operations, and the operations that direct it.

use super::memory::{Class, Place};
use super::paths::Path;
use super::values::{Form, Val};
use super::{Dead, Flow, Pass};
use crate::ir::{Op, Operand, Pc, Reg, Tag, Test};
use crate::plan::explain::Event;
use crate::predict::Site;
use crate::ssa::{Binary, Body, End, IntCC, Width};
use cog_runtime::abi;

impl Pass<'_> {
    /// Walks the operations from `pc` up to `end`. `flow` says whether a path leads to the first.
    pub(super) fn run(&mut self, mut flow: Flow, mut pc: Pc, end: Pc) -> Flow {
        while pc < end {
            let is_jumped_to = self.frame.pending.contains_key(&pc);
            flow = self.arrive(flow, pc);
            let op = self.frame.function.op(pc);
            let next = if let Op::Loop { end } = op { *end } else { Pc(pc.0 + 1) };
            if flow.is_ok() {
                (self.frame.pc, self.frame.performed) = (pc, pc);
                self.tally(Event::RanSpecialised);
                self.mark_site(is_jumped_to);
                self.ops_walked += 1;
                flow = self.perform(op).and_then(|()| self.settle_result(op, next));
            }
            pc = next;
        }
        flow
    }

    /// Merges the current path, if there is one, with those that jump to `pc`.
    pub(super) fn arrive(&mut self, flow: Flow, pc: Pc) -> Flow {
        let Some(mut paths) = self.frame.pending.remove(&pc) else { return flow };
        paths.extend(flow.and_then(|()| self.skip_ahead(pc)).ok().map(|()| self.take_path()));
        self.merge(paths, Some(pc))
    }

    /// Unboxes a result at once, so that loops and calls see its type.
    fn settle_result(&mut self, op: &Op, next: Pc) -> Flow {
        self.frame.pc = next;
        for register in op.writes() {
            if self.frame.liveness.is_live(next, register) && !matches!(op, Op::Move { .. }) {
                self.env.registers[register.index()] = self.settled(self.env.registers[register.index()])?;
            }
        }
        Ok(())
    }

    /// Takes a path past a test whose answer is known on it, or out of an inlined call, before it meets others at `pc`.
    /// Meeting first would turn the answer into a value, to be tested again.
    pub(super) fn skip_ahead(&mut self, pc: Pc) -> Flow {
        match *self.frame.function.op(pc) {
            Op::Jump { to } => self.jump(to),
            Op::Return { value } if !self.callers.is_empty() => self.return_value(value),
            Op::Branch { test: test @ (Test::Truthy(_) | Test::Tagged(..)), when, to } => {
                let answer = self.condition(test)?;
                match self.builder.as_bool(answer) {
                    Some(answer) => self.jump(if answer == when { to } else { Pc(pc.0 + 1) }),
                    None => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    pub(super) fn jump(&mut self, to: Pc) -> Flow {
        if !self.frame.region.contains(&to) {
            return self.leave_for(to);
        }
        self.skip_ahead(to)?;
        let path = self.take_path();
        self.frame.pending.entry(to).or_default().push(path);
        Err(Dead)
    }

    /// Sends one path to `to`, and goes on with the other.
    pub(super) fn fork(&mut self, jumping: Option<Path>, to: Pc, staying: Option<Path>) -> Flow {
        self.along(jumping, |this| this.jump(to));
        self.merge(staying.into_iter().collect(), None)
    }

    fn perform(&mut self, op: &Op) -> Flow {
        match *op {
            Op::Enter if self.callers.is_empty() => {
                let has_stack = self.builder.has_native_stack();
                self.pay_fuel(Some(has_stack));
                Ok(())
            }
            Op::Enter => {
                self.env.unpaid_fuel += 1;
                Ok(())
            }
            Op::Start | Op::Repeat { .. } => Ok(()),
            Op::Loop { .. } => self.run_loop(self.frame.pc),
            Op::Jump { to } => self.jump(to),
            Op::Branch { test, when, to } => self.branch(test, when, to),
            Op::Return { value } => self.return_value(value),
            Op::Throw { .. } => {
                self.tally(Event::Exited);
                self.leave_for(self.frame.pc)
            }
            Op::Move { value, .. } => {
                let value = self.get(value);
                self.give(value)
            }
            Op::Unary { op, value, .. } => self.unary(op, value),
            Op::Arithmetic { op, left, right, .. } => self.arithmetic(op, left, right),
            Op::Compare { op, left, right, .. } => {
                let answer = self.condition(Test::Compare(op, left, right))?;
                self.give_a(Tag::Bool, answer)
            }
            Op::Is { value, rule, .. } => {
                let value = self.get(value);
                let answer = self.is(value, rule)?;
                self.give_a(Tag::Bool, answer)
            }
            Op::Coerce { value, rule, name, .. } => {
                let value = self.get(value);
                let coerced = self.coerce(value, rule, name)?;
                self.give(coerced)
            }
            Op::NewArray { ref items, .. } => self.new_array(items),
            Op::ConstantArray { first, count, .. } => self.constant_array(first, count),
            Op::NewObject { layout, ref values, .. } => self.new_object(layout, values),
            Op::NewFunction { function, context, .. } => {
                let context = context.map(|context| self.get(context).payload);
                let function = self.function_value(function, context);
                self.give(function)
            }
            Op::ModuleState { unit, .. } => {
                let ty = self.shared.prediction.types.site(Site::Object(self.program.tables.units[unit.index()].state));
                let state = self.builder.module_state(unit);
                let state = Val { ty, ..self.tagged(Tag::Object, state) };
                self.give(state)
            }
            Op::GetSlot { object, layout, slot, .. } => {
                let object = self.get(Operand::Reg(object));
                let value = self.load_field(object, layout, slot)?;
                self.give(value)
            }
            Op::SetSlot { object, layout, slot, value, first } => {
                let (object, value) = (self.get(Operand::Reg(object)), self.get(value));
                self.store_field(object, (layout, slot), value, !first)
            }
            Op::GetField { object, name, .. } => self.get_field(object, name),
            Op::SetField { object, name, value } => self.set_field(object, name, value),
            Op::GetIndex { object, index, .. } => self.get_index(object, index),
            Op::SetIndex { object, index, value } => self.set_index(object, index, value),
            Op::Next { walk, key, item, done } => self.next_turn(walk, key, item, done),
            Op::Call { function, .. } => {
                let arguments = self.get_all(&op.operands());
                self.call(function, arguments)
            }
            Op::CallValue { callee, ref arguments, .. } => {
                let (callee, arguments) = (self.get(callee), self.get_all(arguments));
                self.call_value(callee, &arguments)
            }
            Op::CallMethod { name, on_array, .. } => {
                let arguments = self.get_all(&op.operands());
                self.call_method(name, on_array, &arguments)
            }
            Op::Host { function, ref arguments, spreads, .. } => {
                let arguments = self.get_all(arguments);
                self.call_host(function, &arguments, spreads)
            }
            Op::Builtin { builtin, ref arguments, .. } => {
                let arguments = self.get_all(arguments);
                self.call_builtin(builtin, &arguments)
            }
        }
    }

    fn branch(&mut self, test: Test, when: bool, to: Pc) -> Flow {
        self.try_switch(test)?;
        let answer = self.condition(test)?;
        let stays = if when { self.builder.not(answer) } else { answer };
        let [staying, jumping] = self.split(stays);
        let [staying, jumping] = [(staying, !when), (jumping, when)].map(|(path, answer)| {
            self.along(path, |this| {
                this.learn(test, answer);
                Ok(())
            })
        });
        self.fork(jumping, to, staying)
    }

    /// Pays for a call or a turn, and for the calls inlined since. Pauses unless `also` holds too.
    pub(super) fn pay_fuel(&mut self, also: Option<crate::ssa::V>) {
        let fuel = self.load_known(Class::Fuel, Body::WORLD, Width::Whole, abi::FUEL);
        let has_fuel = self.builder.compare_int(IntCC::SignedGreaterThan, fuel, 0);
        let goes_on = also.map_or(has_fuel, |also| self.builder.binary(Binary::And, also, has_fuel));
        self.pause_unless(goes_on);
        let left = self.builder.with_int(Binary::Subtract, fuel, 1 + std::mem::take(&mut self.env.unpaid_fuel));
        self.builder.store(Body::WORLD, abi::FUEL, left);
        self.remember_int(Place::new(Class::Fuel, Body::WORLD), left);
    }

    fn return_value(&mut self, value: Operand) -> Flow {
        let value = self.get(value);
        if !self.callers.is_empty() {
            self.env.registers = vec![value];
            let path = self.take_path();
            self.frame.returned.push(path);
            return Err(Dead);
        }
        let status = self.builder.int(abi::RETURNED as i64);
        let parts = match (self.result, &self.gate_frame) {
            (Some(form @ Form::Unboxed(tag)), _) => {
                let value = self.require(value, tag)?;
                self.parts(value, form)
            }
            (_, Some((frame, _))) => {
                let (frame, words) = (*frame, self.stored_words(value));
                self.builder.store_words(frame, Reg(0).index(), words);
                Vec::new()
            }
            _ => self.parts(value, Form::Words),
        };
        self.builder.end(End::Return([vec![status], parts].concat()));
        Err(Dead)
    }
}

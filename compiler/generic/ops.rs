//! Each operation in generic code. Most are a call of a helper.

use super::Emitter;
use crate::ir::{Op, Operand, Pc, Reg, Tag, Tags, Test};
use crate::ssa::{End, IntCC, Type, V};
use cog_runtime::abi::{self, Helper};

impl Emitter<'_> {
    pub(super) fn emit(&mut self, op: &Op) {
        match *op {
            Op::Enter => self.enter(),
            Op::Start | Op::Loop { .. } => self.pass_gate(),
            Op::Repeat { header } => {
                self.pay_fuel();
                self.builder.jump(self.label(header), Vec::new());
            }
            Op::Jump { to } => self.builder.jump(self.label(to), Vec::new()),
            Op::Branch { test, when, to } => {
                let answer = self.test(test);
                self.jump_if(answer, when, to);
            }
            Op::Return { value } => {
                let (words, status) = (self.read(value), self.builder.int(abi::RETURNED as i64));
                self.write(Reg(0), words);
                self.builder.end(End::Return(vec![status]));
            }
            Op::Throw { value } => {
                let (error, pc) = (self.address(value), self.builder.size(self.pc.index()));
                self.builder.helper(Helper::Throw, &[error]);
                self.builder.jump(self.unwind, vec![pc]);
            }
            Op::Move { dst, value } => {
                let words = self.read(value);
                self.write(dst, words);
            }
            Op::Compare { dst, op, left, right } => {
                let answer = self.test(Test::Compare(op, left, right));
                let words = [self.builder.tag(Tag::Bool), self.builder.convert(Type::Int, answer)];
                self.write(dst, words);
            }
            Op::Is { dst, value, rule } => {
                let value = self.address(value);
                let words = [self.builder.tag(Tag::Bool), self.helper(Helper::Is, &[rule.index()], &[value])];
                self.write(dst, words);
            }
            Op::NewFunction { dst, function, context } => {
                let context = match context {
                    Some(context) => self.read(context)[1],
                    None => self.builder.world_word(abi::NO_CONTEXT),
                };
                let head = self.function_head(function);
                self.write(dst, [head, context]);
            }
            Op::ModuleState { dst, unit } => {
                let words = [self.builder.tag(Tag::Object), self.module_state(unit)];
                self.write(dst, words);
            }
            Op::Next { walk, key, item, done } => {
                let key = if let Some(key) = key { self.place(key) } else { self.builder.int(0) };
                let addresses = [self.place(walk), key, self.place(item)];
                let answer = self.helper(Helper::Next, &[], &addresses);
                let has_turn = self.builder.compare_int(IntCC::NotEqual, answer, 0);
                self.jump_if(has_turn, false, done);
            }
            Op::Call { dst, .. } | Op::CallValue { dst, .. } | Op::CallMethod { dst, .. } => self.call(op, dst),
            _ => self.with_fast_paths(op, |this| this.call_helper_for(op)),
        }
    }

    fn jump_if(&mut self, answer: V, when: bool, to: Pc) {
        let goes_on = if when { self.builder.not(answer) } else { answer };
        let next = self.builder.new_block(self.builder.current, false);
        self.builder.end_with_branch(goes_on, next, self.label(to));
        self.builder.current = next;
    }

    fn test(&mut self, test: Test) -> V {
        match test {
            Test::Truthy(value) => {
                let words = self.read(value);
                self.builder.is_truthy(words)
            }
            Test::Tagged(value, tags) => {
                let [head, _] = self.read(value);
                self.builder.has_tags(head, Tags::ANY | Tag::Unset, tags)
            }
            Test::Lacks { object, name, call } => {
                let object = self.address(object);
                let answer = self.helper(Helper::Lacks, &[name.index(), call.into()], &[object]);
                self.builder.compare_int(IntCC::NotEqual, answer, 0)
            }
            Test::Compare(op, left, right) => self.compare(op, left, right, |this| {
                let operands = [this.address(left), this.address(right)];
                let answer = this.helper(Helper::Compare, &[op as usize], &operands);
                this.builder.compare_int(IntCC::NotEqual, answer, 0)
            }),
        }
    }

    fn call(&mut self, op: &Op, dst: Reg) {
        let operands = op.operands();
        let callee_frame = self.gather(&operands);
        let (frame, count) = (self.place(callee_frame), self.builder.size(operands.len() - 1));
        let status = match *op {
            Op::Call { function, .. } => self.call_generic(function, frame),
            Op::CallMethod { name, on_array, .. } => {
                let on_array = self.number(on_array.map_or(0, |function| function.index() + 1));
                let name = self.number(name.index());
                self.builder.helper(Helper::CallMethod, &[frame, count, name, on_array])
            }
            _ => self.builder.helper(Helper::CallValue, &[frame, count]),
        };
        self.check_status(status);
        let result = self.read(Operand::Reg(callee_frame));
        self.write(dst, result);
    }

    fn call_helper_for(&mut self, op: &Op) {
        let operands = op.operands();
        let mut addresses: Vec<V> = op.dst().into_iter().map(|dst| self.place(dst)).collect();
        match *op {
            Op::NewArray { .. } | Op::NewObject { .. } | Op::Builtin { .. } | Op::Host { .. } => {
                let first = self.gather(&operands);
                addresses.push(self.place(first));
            }
            Op::ConstantArray { first, .. } => addresses.push(self.constant_address(first)),
            Op::GetSlot { slot, .. } => {
                addresses.splice(0..0, [self.read(operands[0])[1], self.number(slot as usize)]);
            }
            Op::SetSlot { slot, first, value, .. } => {
                let object = self.read(operands[0])[1];
                addresses.extend([
                    object,
                    self.number(slot as usize),
                    self.builder.int(first.into()),
                    self.address(value),
                ]);
            }
            _ => addresses.extend(operands.iter().map(|operand| self.address(*operand))),
        }
        let (helper, numbers): (Helper, &[usize]) = match *op {
            Op::Unary { op, .. } => (Helper::Unary, &[op as usize]),
            Op::Arithmetic { op, .. } => (Helper::Arithmetic, &[op as usize]),
            Op::Coerce { rule, name, .. } => (Helper::Coerce, &[rule.index(), name.index()]),
            Op::NewArray { .. } => (Helper::NewArray, &[operands.len()]),
            Op::ConstantArray { count, .. } => (Helper::NewArray, &[count as usize]),
            Op::NewObject { layout, .. } => (Helper::NewObject, &[layout.index(), operands.len()]),
            Op::GetSlot { .. } => (Helper::GetSlot, &[]),
            Op::SetSlot { .. } => (Helper::SetSlot, &[]),
            Op::GetField { name, .. } => (Helper::GetField, &[name.index()]),
            Op::SetField { name, .. } => (Helper::SetField, &[name.index()]),
            Op::GetIndex { .. } => (Helper::GetIndex, &[]),
            Op::SetIndex { .. } => (Helper::SetIndex, &[]),
            Op::Builtin { builtin, .. } => (Helper::Builtin, &[builtin.index(), operands.len()]),
            Op::Host { function, spreads, .. } => {
                (if spreads { Helper::HostSpread } else { Helper::Host }, &[function.index(), operands.len()])
            }
            _ => unreachable!("{op:?} is done in place"),
        };
        self.helper(helper, numbers, &addresses);
    }
}

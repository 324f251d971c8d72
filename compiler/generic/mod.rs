//! Builds a function's generic body: right for any input, and quick to compile.
//!
//! Every register stays in the frame, and no operation keeps anything in a machine register for
//! the next. So the body can be entered at any operation, and suspending it only notes which.

mod fast_paths;
mod numbers;
mod ops;
mod traps;

pub use numbers::Numbers;
pub use traps::trap_lines;

use crate::ir::{Function, FunctionId, Op, Operand, Pc, Reg};
use crate::plan::{Plan, explain::Event, limits, profile::Profile};
use crate::ssa::{Binary, Block, Body, Builder, Convention, End, IntCC, Type, V, Width, Words};
use cog_runtime::abi::{self, Helper};
use cog_runtime::builtins::Effect;
use cog_runtime::inspect::Traps;

/// Whether the function's generic body gets inline fast paths and careful register allocation.
pub fn is_tuned(plan: &Plan, id: FunctionId) -> bool {
    plan.is_hot[id.index()] && plan.program.functions[id.index()].code.len() <= limits::LONGEST_REGION
}

/// With `traps` it is for a debugger, and has no gates.
pub fn build(plan: &Plan, id: FunctionId, traps: Option<&Traps>) -> Body {
    build_with(plan, id, traps, false).0
}

/// A body that stays the same while the function does, whatever else is edited.
pub fn build_reusable(plan: &Plan, id: FunctionId) -> (Body, Numbers) {
    let (body, numbers) = build_with(plan, id, None, true);
    (body, numbers.expect("they were asked for"))
}

fn build_with(plan: &Plan, id: FunctionId, traps: Option<&Traps>, is_reusable: bool) -> (Body, Option<Numbers>) {
    let function = &plan.program.functions[id.index()];
    let (mut builder, parameters) = Builder::new(Convention::C, &[Type::Int; 2], vec![Type::Int]);
    let [dispatch, unwind] = [(); 2].map(|()| builder.new_block(Body::ENTRY, true));
    let stops = traps.map(|_| traps::traps_of(function)).unwrap_or_default();
    let trap_at = |index: usize| stops.get(index).copied().flatten().zip(traps);
    let labels = entry_points(plan, id)
        .into_iter()
        .enumerate()
        .map(|(index, is_one)| (is_one || trap_at(index).is_some()).then(|| builder.new_block(Body::ENTRY, false)))
        .collect();
    let is_tuned = is_tuned(plan, id);
    let numbers = is_reusable.then(|| Numbers { address: builder.int_to_come(), list: Vec::new() });
    let mut emitter = Emitter {
        plan,
        id,
        function,
        builder,
        frame: parameters[0],
        labels,
        dispatch,
        unwind,
        pc: Pc(0),
        is_tuned,
        numbers,
    };
    emitter.emit_entry(parameters[1]);
    let mut is_open = false;
    for (pc, op) in function.ops() {
        if let Some(label) = emitter.labels[pc.index()] {
            if is_open {
                emitter.builder.jump(label, Vec::new());
            }
            (emitter.builder.current, is_open) = (label, true);
        }
        if is_open {
            emitter.pc = pc;
            emitter.builder.forget();
            if let Some(tally) = &plan.tally {
                let always = emitter.builder.boolean(true);
                tally.count(&mut emitter.builder, (id, pc), Event::RanGeneric, always);
            }
            if let Some(profile) = &plan.profile
                && (emitter.labels[pc.index()].is_some() || Profile::needs_mark(function, pc))
            {
                profile.mark(&mut emitter.builder, vec![(id, pc)]);
            }
            trap_at(pc.index()).into_iter().for_each(|(trap, traps)| emitter.trap(trap, traps));
            if traps.is_none() || !matches!(op, Op::Start | Op::Loop { .. }) {
                emitter.emit(op);
            }
            is_open = op.falls_through();
        }
    }
    plan.profile.iter().for_each(|profile| profile.wrap(&mut emitter.builder, (id, Pc(0))));
    (emitter.builder.body, emitter.numbers)
}

/// For each operation, whether control can arrive there other than from the one before.
fn entry_points(plan: &Plan, id: FunctionId) -> Vec<bool> {
    let function = &plan.program.functions[id.index()];
    // Specialised code can leave anywhere.
    let mut points = vec![plan.is_specialised[id.index()]; function.code.len() + 1];
    for (pc, op) in function.ops() {
        match op {
            Op::Enter | Op::Repeat { .. } => points[pc.index()] = true,
            Op::Loop { end } if plan.gate_at(id, pc).is_some() => points[pc.index()..end.index()].fill(true),
            Op::Builtin { builtin, .. } if !matches!(builtin.row().effect, Effect::MayUnwind | Effect::Unwinds) => {}
            _ => points[pc.index() + 1] |= op.call_result().is_some(),
        }
        points[pc.index()] |= op.can_be_done_over();
        op.jump_target().into_iter().for_each(|target| points[target.index()] = true);
    }
    function
        .handlers
        .iter()
        .filter_map(|handler| handler.kind.target())
        .for_each(|target| points[target.index()] = true);
    points.truncate(function.code.len());
    points
}

struct Emitter<'a> {
    plan: &'a Plan,
    id: FunctionId,
    function: &'a Function,
    builder: Builder,
    frame: V,
    labels: Vec<Option<Block>>,
    /// Takes the position of the operation to go to.
    dispatch: Block,
    /// Takes the position at which to save the frame.
    unwind: Block,
    pc: Pc,
    is_tuned: bool,
    numbers: Option<Numbers>,
}

impl Emitter<'_> {
    fn emit_entry(&mut self, resume: V) {
        let (start, builder) = (self.label(Pc(0)), &mut self.builder);
        let pc = builder.with_int(Binary::And, resume, u32::MAX.into());
        let is_resumed = builder.compare_int(IntCC::NotEqual, pc, 0);
        let fresh = builder.branch(is_resumed);
        builder.jump(self.dispatch, vec![pc]);
        builder.current = fresh;
        builder.jump(start, Vec::new());

        builder.current = self.dispatch;
        let pc = builder.parameter(self.dispatch, Type::Int);
        builder.end(End::Table(pc, self.labels.iter().map(|label| label.unwrap_or(start)).collect()));

        builder.current = self.unwind;
        let pc = builder.parameter(self.unwind, Type::Int);
        let arguments = [self.number(self.id.index()), pc, self.frame];
        let status = self.builder.helper(Helper::SaveFrame, &arguments);
        self.builder.end(End::Return(vec![status]));
    }

    fn label(&self, pc: Pc) -> Block {
        self.labels[pc.index()].expect("every target of a jump has a label")
    }

    fn address(&mut self, operand: Operand) -> V {
        match operand {
            Operand::Reg(register) => self.place(register),
            Operand::Constant(id) => self.constant_address(id),
        }
    }

    fn place(&mut self, register: Reg) -> V {
        self.builder.offset(self.frame, register.index() * abi::VALUE_SIZE)
    }

    fn read(&mut self, operand: Operand) -> Words {
        match operand {
            Operand::Reg(register) => self.builder.load_words(self.frame, register.index() * abi::VALUE_SIZE),
            Operand::Constant(id) => self.constant_words(id),
        }
    }

    fn write(&mut self, register: Reg, words: Words) {
        self.builder.store_words(self.frame, register.index() * abi::VALUE_SIZE, words);
    }

    /// Copies the operands to where a callee's frame starts, and gives that register.
    fn gather(&mut self, operands: &[Operand]) -> Reg {
        for (register, operand) in (self.function.registers..).zip(operands) {
            let words = self.read(*operand);
            self.write(Reg(register), words);
        }
        Reg(self.function.registers)
    }

    /// Saves the frame at this operation and returns, unless the condition holds.
    fn unwind_unless(&mut self, condition: V) {
        let pc = self.builder.size(self.pc.index());
        let exit = self.builder.side_exit(Vec::new(), self.unwind, vec![pc]);
        self.builder.guard(condition, exit);
    }

    fn check_status(&mut self, status: V) -> V {
        let goes_on = self.builder.compare_int(IntCC::NotEqual, status, abi::UNWINDING as i64);
        self.unwind_unless(goes_on);
        status
    }

    /// Calls a helper on some numbers and then some addresses, and gives its answer.
    fn helper(&mut self, helper: Helper, numbers: &[usize], addresses: &[V]) -> V {
        let numbers = numbers.iter().map(|number| self.number(*number));
        let arguments: Vec<V> = numbers.chain(addresses.iter().copied()).collect();
        let status = self.builder.helper(helper, &arguments);
        self.check_status(status)
    }

    fn pay_fuel(&mut self) {
        let fuel = self.builder.load(Body::WORLD, abi::FUEL);
        let has_fuel = self.builder.compare_int(IntCC::SignedGreaterThan, fuel, 0);
        self.unwind_unless(has_fuel);
        let left = self.builder.with_int(Binary::Subtract, fuel, 1);
        self.builder.store(Body::WORLD, abi::FUEL, left);
    }

    fn enter(&mut self) {
        let mut has_stack = self.builder.has_native_stack();
        let last_frame = self.builder.load(Body::WORLD, abi::LAST_FRAME);
        if !self.is_tuned {
            // Its own native frame may be more than script code's share of the stack. Called by the driver, it must still go on.
            let first_frame =
                self.builder.with_int(Binary::Subtract, last_frame, (abi::STACK_VALUES * abi::VALUE_SIZE) as i64);
            let is_first = self.builder.compare(IntCC::Equal, self.frame, first_frame);
            has_stack = self.builder.binary(Binary::Or, has_stack, is_first);
        }
        self.unwind_unless(has_stack);
        let fits = self.builder.compare(IntCC::UnsignedLessThanOrEqual, self.frame, last_frame);
        self.unwind_unless(fits);
        self.pay_fuel();
        let null = self.builder.constant(Type::Vector, 0);
        for register in self.function.signature.parameters + 1..self.function.registers {
            self.builder.store(self.frame, register as usize * abi::VALUE_SIZE, null);
        }
    }

    fn pass_gate(&mut self) {
        let Some(gate) = self.plan.gate_at(self.id, self.pc) else { return };
        let countdowns = self.builder.world_word(abi::COUNTDOWNS);
        let (countdowns, offset) = self.displaced(countdowns, gate.index() * size_of::<i32>());
        let builder = &mut self.builder;
        let countdown = builder.load_as(Type::Int, Width::U32, countdowns, offset);
        let is_due = builder.compare_int(IntCC::Equal, countdown, 0);
        let not_due = builder.branch(is_due);

        let (gate, builder) = (self.number(gate.index()), &mut self.builder);
        let arguments = [gate, builder.size(self.pc.index() + 1), self.frame];
        let status = builder.helper(Helper::TryGate, &arguments);
        let is_over = builder.compare_int(IntCC::UnsignedLessThan, status, abi::CONTINUE as i64);
        let goes_on = builder.branch(is_over);
        builder.end(End::Return(vec![status]));
        builder.current = goes_on;
        let pc = builder.with_int(Binary::Subtract, status, abi::CONTINUE as i64);
        builder.jump(self.dispatch, vec![pc]);

        builder.current = not_due;
        let left = builder.with_int(Binary::Subtract, countdown, 1);
        builder.store_as(Width::U32, countdowns, offset, left);
    }
}

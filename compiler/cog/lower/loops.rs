//! `while` and `for`. Every loop is `Loop`, its test, its body, its step and `Repeat`.

use super::emitter::Label;
use super::functions::Body;
use super::internal;
use super::unwinding::LoopExits;
use crate::cog::check::tree::{Block, Callee, Expression, ExpressionKind, For};
use crate::ir::{Arithmetic, Comparison, Constant, Op, Operand, Reg, Test};
use cog_runtime::builtins::Owner;

impl Body<'_, '_> {
    /// `begin_turn` leaves for the label when the loop is over. Each of `steps` is added to its register after a turn.
    fn repeat(&mut self, line: u32, begin_turn: impl FnOnce(&mut Self, Label), body: &Block, steps: &[(Reg, Operand)]) {
        let (header, next_turn, done) = (self.code.new_label(), self.code.new_label(), self.code.new_label());
        let mark = self.code.mark();
        self.at(line);
        self.code.place_label(header);
        self.code.emit(Op::Loop { end: done });
        self.loops.push(LoopExits { next_turn, done, finallys_outside: self.finallys.len() });
        begin_turn(self, done);
        self.block(body, None);
        self.loops.pop();
        self.code.release(mark);
        self.code.place_label(next_turn);
        self.at(line);
        for &(counter, step) in steps {
            self.code.emit(Op::Arithmetic {
                dst: counter,
                op: Arithmetic::Add,
                left: Operand::Reg(counter),
                right: step,
            });
        }
        self.code.emit(Op::Repeat { header });
        self.code.place_label(done);
    }

    pub(super) fn while_loop(&mut self, condition: &Expression, body: &Block, line: u32) {
        self.repeat(line, |this, done| this.branch(condition, false, done), body, &[]);
    }

    pub(super) fn for_loop(&mut self, for_loop: &For, line: u32) {
        if let ExpressionKind::Call(Callee::Builtin(id), arguments) = &for_loop.collection.kind
            && (id.row().owner, id.row().name) == (Owner::Global, "range")
        {
            return self.count(for_loop, arguments, line);
        }
        let (walk, zero) = (self.fresh(&for_loop.collection), self.int(0));
        self.name_hidden(Operand::Reg(walk), "walk", for_loop);
        for job in ["position", "mark"] {
            let register = self.copied(zero);
            self.name_hidden(Operand::Reg(register), job, for_loop);
        }
        let begin_turn = |this: &mut Self, done| {
            let (key, item) = (for_loop.key.map(|_| this.code.allocate()), this.code.allocate());
            this.code.emit(Op::Next { walk, key, item, done });
            for (variable, register) in for_loop.key.zip(key).into_iter().chain([(for_loop.item, item)]) {
                this.bind(variable, register);
            }
        };
        self.repeat(line, begin_turn, &for_loop.body, &[]);
    }

    fn name_hidden(&mut self, hidden: Operand, job: &str, for_loop: &For) {
        if let Operand::Reg(register) = hidden {
            self.code.declare(register, &format!("<{job} {}>", self.checked.variable(for_loop.item).name), false);
        }
    }

    /// A loop over `range(...)`, which makes no array.
    fn count(&mut self, for_loop: &For, arguments: &[Expression], line: u32) {
        let mut bounds = self.range_bounds(arguments, for_loop.collection.line).into_iter();
        let (zero, one, minus_one) = (self.int(0), self.int(1), self.int(-1));
        let start = if arguments.len() > 1 { bounds.next().unwrap_or(zero) } else { zero };
        let (end, step) = (bounds.next().unwrap_or(zero), bounds.next().unwrap_or(one));
        let counter = match start {
            Operand::Reg(own) => own,
            Operand::Constant(_) => self.copied(start),
        };
        for (hidden, job) in [(Operand::Reg(counter), "counter"), (end, "end"), (step, "step")] {
            self.name_hidden(hidden, job, for_loop);
        }
        let mut steps = vec![(counter, step)];
        let test = if step == one {
            Test::Compare(Comparison::Less, Operand::Reg(counter), end)
        } else if step == minus_one {
            Test::Compare(Comparison::Greater, Operand::Reg(counter), end)
        } else {
            // A longer step could wrap around past the end, so the turns are counted instead.
            let (builtin, arguments) = (internal("range_count"), vec![start, end, step]);
            let turns = self.code.temporary(|dst| Op::Builtin { dst, builtin, arguments });
            self.name_hidden(Operand::Reg(turns), "turns", for_loop);
            steps.push((turns, minus_one));
            Test::Compare(Comparison::Greater, Operand::Reg(turns), zero)
        };
        let index = for_loop.key.map(|_| self.copied(zero));
        index.into_iter().for_each(|index| self.name_hidden(Operand::Reg(index), "index", for_loop));
        steps.extend(index.map(|index| (index, one)));
        let begin_turn = |this: &mut Self, done| {
            this.code.emit(Op::Branch { test, when: false, to: done });
            for (variable, hidden) in for_loop.key.zip(index).into_iter().chain([(for_loop.item, counter)]) {
                let register = this.copied(Operand::Reg(hidden));
                this.bind(variable, register);
            }
        };
        self.repeat(line, begin_turn, &for_loop.body, &steps);
    }

    /// Each is an int: a constant, or in a register that nothing else writes.
    fn range_bounds(&mut self, arguments: &[Expression], line: u32) -> Vec<Operand> {
        let evaluate = |argument| {
            let mark = self.code.mark();
            let value = self.value(argument);
            if !matches!(self.known_value(value), Some(Constant::Int(_))) {
                self.settle(value, mark);
                return Operand::Reg(mark);
            }
            value
        };
        let bounds: Vec<Operand> = arguments.iter().map(evaluate).collect();
        self.at(line);
        for &bound in &bounds {
            if let Operand::Reg(dst) = bound {
                self.code.emit(Op::Builtin { dst, builtin: internal("range_bound"), arguments: vec![bound] });
            }
        }
        bounds
    }
}

//! The ways out of a region: `try`, and `return`, `break` and `continue` through a `finally` or an `endon`.
//!
//! The body of a `finally` exists once. Whatever enters it leaves in a register what is pending:
//! an `Exit` as an int, zero for going on below, or the runtime's record of an error or a stop.

use super::emitter::Label;
use super::functions::Body;
use super::internal;
use crate::cog::check::tree::{Block, Try};
use crate::ir::{Comparison, Constant, HandlerKind, Op, Operand, Reg, Test};

/// `Break` and `Continue` mean the nearest loop, which is the same one inside a `try` and just after it.
#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Return = 1,
    Break,
    Continue,
}

pub struct LoopExits {
    pub next_turn: Label,
    pub done: Label,
    pub finallys_outside: usize,
}

/// A `finally` that guards the code being lowered.
pub struct Finally {
    body: Label,
    pending: Reg,
    /// Holds the value of a pending `return`.
    result: Reg,
    exits: Vec<Exit>,
}

#[derive(Clone, Copy)]
pub struct EndOn {
    register: Reg,
    target: Label,
}

impl Body<'_, '_> {
    pub(super) fn try_statement(&mut self, statement: &Try, line: u32) {
        let Some(cleanup) = &statement.finally else { return self.try_and_catch(statement) };
        let (going_on, null) = (self.int(0), self.constant(Constant::Null));
        let [pending, result] = [(going_on, "<pending>"), (null, "<result>")].map(|(first, name)| {
            let register = self.copied(first);
            self.code.declare(register, name, false);
            register
        });
        let body = self.code.new_label();
        self.code.enter_region(HandlerKind::Finally(body), pending);
        self.finallys.push(Finally { body, pending, result, exits: Vec::new() });
        self.try_and_catch(statement);
        let exits = self.finallys.pop().map_or_else(Vec::new, |finally| finally.exits);
        self.code.leave_region();

        self.code.place_label(body);
        self.cleanup(cleanup, pending);
        self.at(line);
        self.call_for_effect("end_finally", pending);
        for exit in exits {
            let (code, other) = (self.int(exit as i64), self.code.new_label());
            self.code.emit(Op::Branch {
                test: Test::Compare(Comparison::Equal, Operand::Reg(pending), code),
                when: false,
                to: other,
            });
            match exit {
                Exit::Return => self.return_value(Operand::Reg(result)),
                Exit::Break | Exit::Continue => self.leave_turn(exit),
            }
            self.code.place_label(other);
        }
    }

    fn cleanup(&mut self, block: &Block, pending: Reg) {
        self.code.enter_region(HandlerKind::Cleanup, pending);
        self.block(block, None);
        self.code.leave_region();
    }

    fn try_and_catch(&mut self, statement: &Try) {
        let Some((variable, block)) = &statement.catch else { return self.block(&statement.body, None) };
        let (error, catch, end) = (self.code.allocate(), self.code.new_label(), self.code.new_label());
        self.code.enter_region(HandlerKind::Catch(catch), error);
        self.block(&statement.body, None);
        self.code.leave_region();
        self.code.emit(Op::Jump { to: end });
        self.code.place_label(catch);
        if let Some(variable) = variable {
            self.bind(*variable, error);
        }
        self.block(block, None);
        self.code.release(error);
        self.code.place_label(end);
    }

    fn call_for_effect(&mut self, name: &str, argument: Reg) {
        let (builtin, arguments) = (internal(name), vec![Operand::Reg(argument)]);
        let unused = self.code.temporary(|dst| Op::Builtin { dst, builtin, arguments });
        self.code.release(unused);
    }

    pub(super) fn return_value(&mut self, value: Operand) {
        if let Some(finally) = self.finallys.last() {
            self.code.copy(finally.result, value);
            return self.enter_finally(Exit::Return);
        }
        if let Some(end_on) = self.end_on {
            self.call_for_effect("release_endon", end_on.register);
        }
        self.code.emit(Op::Return { value });
    }

    pub(super) fn leave_turn(&mut self, exit: Exit) {
        match self.loops.last() {
            Some(exits) if exits.finallys_outside == self.finallys.len() => {
                self.code.emit(Op::Jump { to: if exit == Exit::Break { exits.done } else { exits.next_turn } });
            }
            _ => self.enter_finally(exit),
        }
    }

    fn enter_finally(&mut self, exit: Exit) {
        let code = self.int(exit as i64);
        let Some(finally) = self.finallys.last_mut() else { return };
        if !finally.exits.contains(&exit) {
            finally.exits.push(exit);
        }
        self.code.copy(finally.pending, code);
        self.code.emit(Op::Jump { to: finally.body });
    }

    /// Must come before any other register is taken, so that its own is still null.
    pub(super) fn begin_end_on(&mut self) {
        let (register, target) = (self.code.allocate(), self.code.new_label());
        self.code.enter_region(HandlerKind::EndOn(target), register);
        self.end_on = Some(EndOn { register, target });
    }

    pub(super) fn finish_end_on(&mut self) {
        let Some(EndOn { register, target }) = self.end_on else { return };
        self.code.leave_region();
        self.code.release(Reg(register.0 + 1));
        self.code.place_label(target);
        let null = self.constant(Constant::Null);
        self.return_value(null);
    }
}

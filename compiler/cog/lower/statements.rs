//! Blocks, and the statements that need no file of their own.

use super::functions::Body;
use super::unwinding::Exit;
use crate::cog::check::tree::{Block, ItemRef, Statement, StatementKind};
use crate::ir::{Constant, Op, Reg};

impl Body<'_, '_> {
    /// With a destination, the block's value goes there.
    pub(super) fn block(&mut self, block: &Block, dst: Option<Reg>) {
        let mark = self.code.mark();
        self.statements(&block.statements);
        match (&block.value, dst) {
            (Some(value), Some(dst)) => self.value_into(value, dst),
            (Some(value), None) => self.effect(value),
            (None, Some(dst)) if self.code.is_reachable() => self.set_null(dst),
            (None, _) => {}
        }
        self.code.release(mark);
    }

    pub(super) fn set_null(&mut self, dst: Reg) {
        let null = self.constant(Constant::Null);
        self.code.copy(dst, null);
    }

    /// The locals that they declare keep their registers.
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            let mark = self.code.mark();
            self.at(statement.line);
            self.statement(&statement.kind, statement.line);
            if !matches!(statement.kind, StatementKind::DeclareLocal(..)) {
                self.code.release(mark);
            }
        }
    }

    fn statement(&mut self, statement: &StatementKind, line: u32) {
        match statement {
            StatementKind::DeclareLocal(variable, value) => {
                let register = self.code.mark();
                let value = self.typed_value(value, self.type_of_local(*variable), line, None);
                self.settle(value, register);
                self.bind(*variable, register);
            }
            StatementKind::DeclareScriptVariable(id, value) => {
                let item = ItemRef { id: *id, is_imported: false };
                let value = match self.checked.script_variable(*id).and_then(|variable| variable.folded.as_ref()) {
                    Some(folded) => self.literal(folded),
                    None => self.typed_value(value, self.type_of_script_variable(item), line, None),
                };
                self.at(line);
                self.write_script_variable(item, value, true);
            }
            StatementKind::Assign(assignment) => self.assignment(assignment, line),
            StatementKind::Discard(expression) => self.effect(expression),
            StatementKind::Block(block) => self.block(block, None),
            StatementKind::While(condition, body) => self.while_loop(condition, body, line),
            StatementKind::For(for_loop) => self.for_loop(for_loop, line),
            StatementKind::Try(statement) => self.try_statement(statement, line),
            StatementKind::Return(value) => {
                let value = match value {
                    Some(value) => self.value(value),
                    None => self.constant(Constant::Null),
                };
                self.at(line);
                self.return_value(value);
            }
            StatementKind::Throw(value) => {
                let value = self.value(value);
                self.at(line);
                self.code.emit(Op::Throw { value });
            }
            StatementKind::Breakpoint => {
                let null = self.constant(Constant::Null);
                self.code.breakpoint(null);
            }
            StatementKind::Break => self.leave_turn(Exit::Break),
            StatementKind::Continue => self.leave_turn(Exit::Continue),
        }
    }
}

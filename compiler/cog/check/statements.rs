//! Blocks and statements.

use super::Checker;
use super::functions::{FrameKind, arity};
use super::names::LocalKind;
use super::tree::*;
use crate::cog::syntax::tree::{self as syntax, Name, StatementKind as Syntax};
use crate::source::Span;

/// What the last statement of a block is there for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Value,
    Effect,
    /// An effect, at the end of a function: a value dropped here was probably meant to be returned.
    LastEffect,
}

impl Checker<'_> {
    pub(super) fn block(&mut self, statements: &[syntax::Statement], wanted: Wanted) -> Block {
        let mut block = Block::default();
        self.scopes.open();
        self.statements(statements, wanted, &mut block);
        self.scopes.close();
        block
    }

    /// Adds to a block whose scope is already open.
    pub(super) fn statements(&mut self, statements: &[syntax::Statement], wanted: Wanted, block: &mut Block) {
        for (index, statement) in statements.iter().enumerate() {
            let wanted = if index + 1 == statements.len() { wanted } else { Wanted::Effect };
            match &statement.kind {
                Syntax::Expression(value) if wanted == Wanted::Value => {
                    block.value = Some(Box::new(self.value_of_block(value)))
                }
                Syntax::Developer(inside) => {
                    let outer = std::mem::replace(&mut self.in_developer_block, true);
                    self.statements(inside, Wanted::Effect, block);
                    self.in_developer_block = outer;
                }
                // The body of a broken header, whose parameters are not known.
                Syntax::Block(_) if index > 0 && matches!(statements[index - 1].kind, Syntax::Broken { .. }) => {}
                _ => {
                    let checked = self.statement(statement, wanted).filter(|_| self.is_live());
                    block.statements.extend(checked.map(|kind| Statement { kind, line: self.line(statement.span) }));
                }
            }
        }
    }

    fn statement(&mut self, statement: &syntax::Statement, wanted: Wanted) -> Option<StatementKind> {
        let is_at_top = self.scopes.is_at_top_of_file();
        let span = statement.span;
        Some(match &statement.kind {
            Syntax::Variable(variable) if is_at_top => {
                let id = *self.item_at.get(&(self.source, variable.name.span.start))?;
                self.declare_script_variable(id, variable)
            }
            Syntax::Variable(variable) => self.local_variable(variable),
            Syntax::Function(name, function) if !is_at_top => self.local_function(name, function),
            Syntax::Expression(expression) => StatementKind::Discard(self.effect(expression, wanted)),
            Syntax::Assignment(assignment) => StatementKind::Assign(Box::new(self.assignment(assignment)?)),
            Syntax::Command(name, arguments) => StatementKind::Discard(self.command(name, arguments)),
            Syntax::Block(inside) => StatementKind::Block(self.block(inside, Wanted::Effect)),
            Syntax::While(condition, body) => self.while_loop(condition, body),
            Syntax::For(written) => self.for_loop(written),
            Syntax::Try(written) => self.try_statement(written),
            Syntax::Return(value) => {
                self.check_return(span);
                StatementKind::Return(value.as_ref().map(|value| self.expression(value)))
            }
            Syntax::Throw(value) => StatementKind::Throw(self.expression(value)),
            Syntax::Break => self.loop_jump(span, StatementKind::Break),
            Syntax::Continue => self.loop_jump(span, StatementKind::Continue),
            Syntax::Breakpoint => StatementKind::Breakpoint,
            _ if is_at_top => return None,
            _ => StatementKind::DeclareLocal(self.misplaced_declaration(statement)?, self.stand_in(span)),
        })
    }

    /// Declares the name all the same, so that its uses are not mistakes as well.
    fn misplaced_declaration(&mut self, statement: &syntax::Statement) -> Option<VariableId> {
        let (keyword, name) = match &statement.kind {
            Syntax::Class(class) => (Some(if class.is_behavior { "behavior" } else { "class" }), Some(&class.name)),
            Syntax::Enum(name, _) => (Some("enum"), Some(name)),
            Syntax::Use { path, alias } => (Some("use"), alias.as_ref().or(path.parts.last())),
            Syntax::Import(_) => (Some("import"), None),
            Syntax::Broken { declares } => (None, declares.as_ref()),
            _ => (None, None),
        };
        if let Some(keyword) = keyword {
            self.error(statement.span, format!("'{keyword}' belongs at the top of the file, outside any block"));
        }
        let name = name.filter(|name| self.scopes.find(&name.text).is_none())?;
        Some(self.declare_local(name, LocalKind::Variable, None))
    }

    fn local_variable(&mut self, variable: &syntax::Variable) -> StatementKind {
        let declared_type = variable.declared_type.as_ref().map(|written| self.resolve_type(written));
        let value = self.first_value_of_variable(variable, declared_type.as_ref());
        let kind = if variable.is_constant { LocalKind::Constant } else { LocalKind::Variable };
        let id = self.declare_local(&variable.name, kind, declared_type);
        self.program.variables[id.index()].constant_tags = variable.is_constant.then(|| self.program.tags_of(&value));
        StatementKind::DeclareLocal(id, value)
    }

    fn local_function(&mut self, name: &Name, function: &syntax::Function) -> StatementKind {
        self.refuse_math_name(name);
        let checked = self.function(function, name.span, Some(name));
        let value = self.plain(ExpressionKind::Closure(Some(name.text.clone()), Box::new(checked)), name.span);
        StatementKind::DeclareLocal(self.declare_local(name, LocalKind::Function(arity(function)), None), value)
    }

    pub(super) fn tick(&mut self) -> u32 {
        self.clock += 1;
        self.clock
    }

    fn in_loop<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (id, start) = (LoopId::new(self.program.loops.len()), self.tick());
        self.program.loops.push(start..start);
        self.frame().loops.push(id);
        let checked = check(self);
        self.frame().loops.pop();
        self.program.loops[id.index()].end = self.tick();
        checked
    }

    fn while_loop(&mut self, condition: &syntax::Expression, body: &[syntax::Statement]) -> StatementKind {
        let is_outermost_at_top = self.frame().kind == FrameKind::TopLevel && self.top_level.in_while.is_none();
        if is_outermost_at_top {
            self.top_level.in_while = Some(Default::default());
        }
        let checked = self
            .in_loop(|checker| StatementKind::While(checker.condition(condition), checker.block(body, Wanted::Effect)));
        if is_outermost_at_top {
            self.warn_about_counters_read_late();
        }
        checked
    }

    fn for_loop(&mut self, written: &syntax::For) -> StatementKind {
        let collection = self.expression(&written.collection);
        self.in_loop(|checker| {
            checker.scopes.open();
            let key = written.key.as_ref().map(|key| checker.declare_local(key, LocalKind::Variable, None));
            let item = checker.declare_local(&written.item, LocalKind::Variable, None);
            let body = checker.block(&written.body, Wanted::Effect);
            checker.scopes.close();
            StatementKind::For(Box::new(For { key, item, collection, body }))
        })
    }

    fn try_statement(&mut self, written: &syntax::Try) -> StatementKind {
        let body = self.block(&written.body, Wanted::Effect);
        let catch = written.catch.as_ref().map(|(name, statements)| {
            self.scopes.open();
            let error = name.as_ref().map(|name| self.declare_local(name, LocalKind::Variable, None));
            let block = self.block(statements, Wanted::Effect);
            self.scopes.close();
            (error, block)
        });
        let finally = written.finally.as_ref().map(|statements| {
            let frame = self.frame();
            let outer = frame.loops_outside_finally.replace(frame.loops.len());
            let block = self.block(statements, Wanted::Effect);
            self.frame().loops_outside_finally = outer;
            block
        });
        StatementKind::Try(Box::new(Try { body, catch, finally }))
    }

    fn check_return(&mut self, span: Span) {
        if self.frame().kind != FrameKind::Function {
            self.error(span, "'return' can only be used inside a function");
        } else if self.frame().loops_outside_finally.is_some() {
            self.error(span, "'return' cannot leave a 'finally' block");
        }
    }

    fn loop_jump(&mut self, span: Span, jump: StatementKind) -> StatementKind {
        let keyword = self.text(span);
        let frame = self.frame();
        if frame.loops.is_empty() {
            let error = self.error(span, format!("'{keyword}' can only be used inside a loop"));
            if matches!(jump, StatementKind::Break) {
                error.help("a 'case' needs no 'break', and a function is left with 'return'");
            }
        } else if frame.loops_outside_finally == Some(frame.loops.len()) {
            self.error(span, format!("'{keyword}' cannot leave a 'finally' block"));
        }
        jump
    }
}

//! Checks statements: where each may stand, and what it assigns.

use super::Checker;
use super::locals::{Assigned, Meeting};
use crate::gsc::syntax::meant_keyword;
use crate::gsc::syntax::tree::*;
use crate::source::Span;
use cog_runtime::builtins::gsc::GscDialect;
use rustc_hash::FxHashSet;

/// A loop or a `switch`.
#[derive(Default)]
pub struct Enclosing {
    is_loop: bool,
    breaks: Meeting,
    continues: Meeting,
}

impl Checker<'_, '_> {
    pub(super) fn block(&mut self, block: &mut Block) {
        block.iter_mut().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &mut Statement) {
        let span = statement.span;
        match &mut statement.kind {
            StatementKind::Empty | StatementKind::Nothing | StatementKind::Breakpoint | StatementKind::Broken => {}
            StatementKind::Expression(Expression { kind: ExpressionKind::Call(call), .. }) => {
                if !self.call_statement(call) {
                    statement.kind = StatementKind::Nothing;
                }
            }
            StatementKind::Expression(other) => self.useless(other),
            StatementKind::Assign(place, op, value) => {
                self.expression(value);
                self.place(place, op.is_some());
            }
            StatementKind::Step(place, _) => self.place(place, true),
            StatementKind::Block(inside) => self.block(inside),
            StatementKind::Developer(inside) => {
                let (before, was_inside) =
                    (self.locals.assigned.clone(), std::mem::replace(&mut self.is_in_developer_code, true));
                if was_inside {
                    self.error(Span { end: span.start + 2, ..span }, "cannot recurse /#");
                }
                self.block(inside);
                (self.locals.assigned, self.is_in_developer_code) = (before, was_inside);
                if !self.scripts.developer {
                    statement.kind = StatementKind::Nothing;
                }
            }
            StatementKind::If(choices, last) => {
                let (before, mut after) = (self.locals.assigned.clone(), Meeting::default());
                let choices = choices.iter_mut().map(|(condition, body)| (Some(condition), body));
                for (condition, body) in choices.chain([(None, last.as_mut().unwrap_or(&mut Vec::new()))]) {
                    self.locals.assigned = before.clone();
                    condition.into_iter().for_each(|condition| self.expression(condition));
                    self.block(body);
                    after.arrive(&self.locals.assigned);
                }
                self.locals.assigned = after.0.unwrap_or_else(|| left(before));
            }
            StatementKind::Loop(repeat) => self.repeat(repeat),
            StatementKind::DoWhile(body, condition) => {
                let before = self.locals.assigned.clone();
                let mut breaks = self.turn(body);
                self.expression(condition);
                breaks.arrive(&self.locals.assigned);
                self.locals.assigned = breaks.0.unwrap_or(before);
            }
            StatementKind::Switch(value, body) => {
                self.expression(value);
                self.switch(body);
            }
            StatementKind::Case(_) => {
                _ = self.error(span, "illegal case statement: it must stand directly in a switch")
            }
            StatementKind::Default => {
                _ = self.error(span, "illegal default statement: it must stand directly in a switch")
            }
            StatementKind::Return(value) => {
                value.iter_mut().for_each(|value| self.expression(value));
                self.locals.assigned.is_left = true;
            }
            StatementKind::Break => match self.enclosing.last_mut() {
                Some(inner) => inner.breaks.arrive(&self.locals.assigned),
                None => _ = self.error(span, "illegal break statement: it is in no loop or switch"),
            },
            StatementKind::Continue => match self.enclosing.iter_mut().rfind(|outer| outer.is_loop) {
                Some(inner) => inner.continues.arrive(&self.locals.assigned),
                None => _ = self.error(span, "illegal continue statement: it is in no loop"),
            },
            StatementKind::Wait(time) => {
                self.expression(time);
                self.note_wait(span);
            }
            StatementKind::WaitTillFrameEnd => self.note_wait(span),
            StatementKind::Event(event) => self.event(event, span),
        }
        self.locals.assigned.is_left |= matches!(statement.kind, StatementKind::Break | StatementKind::Continue);
    }

    fn useless(&mut self, expression: &Expression) {
        let help = match &expression.kind {
            ExpressionKind::Broken => return,
            ExpressionKind::Chain(..) => "to assign, write '='".to_owned(),
            ExpressionKind::Local(name, _) if let Some(keyword) = meant_keyword(&self.spelling(name)) => {
                format!("did you mean '{keyword}'?")
            }
            ExpressionKind::Local(name, _) if &*name.text == "waittillframeend" => "it came with CoD2".to_owned(),
            ExpressionKind::Local(name, _) => format!("to call a function, write '{}()'", self.spelling(name)),
            _ => "only a call or an assignment can stand alone".to_owned(),
        };
        self.error(expression.span, "bad syntax: this is not a statement").help(help);
    }

    fn note_wait(&mut self, span: Span) {
        match self.dialect {
            _ if !self.is_in_developer_code => {}
            GscDialect::Cod1 => _ = self.error(span, "wait not allowed in a /# ... #/ comment"),
            _ => _ = self.warning(span, "a wait in a /# ... #/ comment changes the timing when developer code is on"),
        }
    }

    fn event(&mut self, event: &mut Event, span: Span) {
        self.expression(&mut event.object);
        self.expression(&mut event.name);
        self.check_count(&event.values);
        if matches!(event.kind, EventKind::WaitTill | EventKind::WaitTillMatch) {
            self.note_wait(span);
        }
        for value in &mut event.values {
            match (event.kind, &mut value.kind) {
                (EventKind::WaitTill, ExpressionKind::Local(name, number)) => *number = self.assign_local(name),
                (EventKind::WaitTill, _) => {
                    _ = self.error(value.span, "bad syntax: waittill can only assign local variables")
                }
                (EventKind::EndOn, _) => _ = self.error(value.span, "bad syntax: endon takes one event"),
                _ => self.expression(value),
            }
        }
    }

    /// Checks a loop's body, and leaves the state in which the next turn is prepared. Gives that of its `break`s.
    fn turn(&mut self, body: &mut Block) -> Meeting {
        self.enclosing.push(Enclosing { is_loop: true, ..Enclosing::default() });
        self.block(body);
        let Enclosing { breaks, mut continues, .. } = self.enclosing.pop().unwrap_or_default();
        continues.arrive(&self.locals.assigned);
        if let Some(next) = continues.0 {
            self.locals.assigned = next;
        }
        breaks
    }

    fn repeat(&mut self, Loop { first, condition, step, body }: &mut Loop) {
        first.iter_mut().for_each(|first| self.statement(first));
        let mut is_endless = true;
        if let Some(condition) = condition {
            self.expression(condition);
            let constant = condition.as_literal().and_then(Literal::as_number);
            if constant == Some(0.0) {
                self.error_since_cod2(condition.span, "conditional expression cannot be always false");
            }
            is_endless = constant.is_some();
        }
        let before = self.locals.assigned.clone();
        let breaks = self.turn(body);
        self.locals.assigned.is_left = before.is_left;
        step.iter_mut().for_each(|step| self.statement(step));
        self.locals.assigned = breaks.0.filter(|_| is_endless).unwrap_or(before);
    }

    fn switch(&mut self, body: &mut Block) {
        let (before, mut labels) = (self.locals.assigned.clone(), FxHashSet::default());
        let (mut has_default, mut is_in_case) = (false, false);
        self.enclosing.push(Enclosing::default());
        for statement in body {
            let is_new = match &statement.kind {
                StatementKind::Case(label) => match label.as_literal() {
                    Some(Literal::Int(int @ 0..)) => labels.insert((Some(*int), String::new())),
                    Some(Literal::Text(text)) => labels.insert((None, text.to_string())),
                    _ => {
                        self.error(label.span, "case expression must be an int or string, and not negative");
                        true
                    }
                },
                StatementKind::Default => !std::mem::replace(&mut has_default, true),
                StatementKind::Empty => continue,
                kind => {
                    let is_habit = self.dialect == GscDialect::Cod1 && matches!(kind, StatementKind::Break);
                    if !is_in_case && !self.is_broken && !is_habit {
                        self.error_since_cod2(statement.span, "missing case statement: nothing can reach this");
                    }
                    is_in_case = !matches!(kind, StatementKind::Break | StatementKind::Return(_));
                    self.statement(statement);
                    continue;
                }
            };
            if !is_new {
                self.error(statement.span, "duplicate case expression");
            }
            (self.locals.assigned, is_in_case) = (before.clone(), true);
        }
        let mut after = self.enclosing.pop().unwrap_or_default().breaks;
        after.arrive(&self.locals.assigned);
        self.locals.assigned = after.0.filter(|_| has_default).unwrap_or(before);
    }
}

fn left(mut assigned: Assigned) -> Assigned {
    assigned.is_left = true;
    assigned
}

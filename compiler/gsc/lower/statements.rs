//! Statements: control flow, waits and events.

use super::body::{Body, Exits, register_of};
use crate::cog::building::Label;
use crate::gsc::syntax::tree::*;
use crate::ir::{Comparison, HandlerKind, Op, Operand, Test};
use crate::source::Span;

impl Body<'_, '_> {
    pub fn block(&mut self, mut block: &[Statement]) {
        while let Some((statement, later)) = block.split_first() {
            block = self.begin_with_struct(block).unwrap_or_else(|| {
                self.statement(statement, later);
                later
            });
        }
    }

    fn statement(&mut self, statement: &Statement, later: &[Statement]) {
        let mark = self.code.mark();
        self.at(statement.span);
        match &statement.kind {
            StatementKind::Empty | StatementKind::Nothing | StatementKind::Broken => {}
            StatementKind::Breakpoint => {
                let null = self.null();
                self.code.breakpoint(null);
            }
            StatementKind::Case(_) | StatementKind::Default => {}
            StatementKind::Expression(call) => _ = self.look(call),
            StatementKind::Assign(place, op, value) => self.assign(place, *op, value, later),
            StatementKind::Step(place, by) => self.step(place, *by),
            // Nothing may wait in such a region, nor in what it calls.
            StatementKind::Developer(inside) if self.is_cod1() => {
                let value = self.null();
                let unused = self.code.temporary(|dst| Op::Move { dst, value });
                self.code.enter_region(HandlerKind::Cleanup, unused);
                self.block(inside);
                self.code.leave_region();
            }
            StatementKind::Block(inside) | StatementKind::Developer(inside) => self.block(inside),
            StatementKind::If(choices, last) => {
                let done = self.code.new_label();
                for (index, (condition, body)) in choices.iter().enumerate() {
                    let next = self.code.new_label();
                    self.branch(condition, (false, next), true);
                    self.block(body);
                    if last.is_some() || index + 1 < choices.len() {
                        self.code.emit(Op::Jump { to: done });
                    }
                    self.code.place_label(next);
                }
                self.block(last.as_deref().unwrap_or_default());
                self.code.place_label(done);
            }
            StatementKind::Loop(repeat) => {
                self.block(repeat.first.as_slice());
                let begin = |this: &mut Self, done| {
                    repeat.condition.iter().for_each(|test| this.branch(test, (false, done), true))
                };
                self.repeat(statement.span, begin, &repeat.body, |this, _| this.block(repeat.step.as_slice()));
            }
            StatementKind::DoWhile(body, condition) => {
                self.repeat(statement.span, |_, _| (), body, |this, done| this.branch(condition, (false, done), true));
            }
            StatementKind::Switch(value, body) => self.switch(value, body),
            StatementKind::Return(value) => {
                let value = value.as_ref().map(|value| self.take(value, None)).unwrap_or_else(|| self.null());
                self.return_value(value);
            }
            StatementKind::Break => {
                self.exits.last().into_iter().for_each(|exits| self.code.emit(Op::Jump { to: exits.done }))
            }
            StatementKind::Continue => {
                let next_turn = self.exits.iter().rev().find_map(|exits| exits.next_turn);
                next_turn.into_iter().for_each(|to| self.code.emit(Op::Jump { to }));
            }
            StatementKind::Wait(time) => {
                let time = self.look(time);
                self.at(statement.span);
                self.perform("wait", &[time]);
            }
            StatementKind::WaitTillFrameEnd => self.perform("waittillframeend", &[]),
            StatementKind::Event(event) => self.event(event, statement.span),
        }
        self.code.release(mark);
    }

    /// Each turn is `begin`, the body and `end`. They are given where the loop ends.
    fn repeat(
        &mut self,
        span: Span,
        begin: impl FnOnce(&mut Self, Label),
        body: &Block,
        end: impl FnOnce(&mut Self, Label),
    ) {
        let [header, next_turn, done] = [(); 3].map(|()| self.code.new_label());
        self.code.place_label(header);
        self.code.emit(Op::Loop { end: done });
        begin(self, done);
        self.exits.push(Exits { done, next_turn: Some(next_turn) });
        self.block(body);
        self.exits.pop();
        self.code.place_label(next_turn);
        end(self, done);
        self.at(span);
        self.code.emit(Op::Repeat { header });
        self.code.place_label(done);
    }

    fn switch(&mut self, value: &Expression, body: &Block) {
        let mark = self.code.mark();
        let subject = self.look(value);
        self.at(value.span);
        let (subject, done) = (self.row((mark, None), "switch", &[subject]), self.code.new_label());
        let (mut labels, mut otherwise) = (Vec::new(), done);
        for statement in body {
            labels.push(match &statement.kind {
                StatementKind::Case(Expression { kind: ExpressionKind::Literal(literal), .. }) => {
                    let (to, key) = (self.code.new_label(), self.literal(literal));
                    self.code.emit(Op::Branch { test: Test::Compare(Comparison::Equal, subject, key), when: true, to });
                    Some(to)
                }
                StatementKind::Default => {
                    otherwise = self.code.new_label();
                    Some(otherwise)
                }
                _ => None,
            });
        }
        self.code.emit(Op::Jump { to: otherwise });
        self.code.release(mark);
        self.exits.push(Exits { done, next_turn: None });
        for (index, label) in labels.into_iter().enumerate() {
            match label {
                Some(label) => self.code.place_label(label),
                None => self.statement(&body[index], &body[index + 1..]),
            }
        }
        self.exits.pop();
        self.code.place_label(done);
    }

    fn event(&mut self, Event { kind, object, name, values }: &Event, span: Span) {
        let mark = self.code.mark();
        let mut operands = match kind {
            EventKind::Notify => self.backward(values, |this, _, value| this.take(value, None)),
            EventKind::EndOn => Vec::new(),
            EventKind::WaitTill | EventKind::WaitTillMatch => {
                let wanted = values.iter().filter(|_| *kind == EventKind::WaitTillMatch);
                let items = wanted.map(|value| self.look(value)).collect();
                vec![self.code.result(mark, None, |dst| Op::NewArray { dst, items })]
            }
        };
        operands.insert(0, self.look(name));
        operands.insert(0, self.look(object));
        self.at(span);
        let row = match kind {
            EventKind::Notify => "notify",
            EventKind::EndOn => "endon",
            EventKind::WaitTill | EventKind::WaitTillMatch => "waittill",
        };
        self.perform(row, &operands);
        // `notify` has marked what it sent.
        for (position, local) in
            (0..).zip(values.iter().filter_map(Expression::as_local).filter(|_| *kind == EventKind::WaitTill))
        {
            let element = [Operand::Reg(mark), self.int(position)];
            self.row((self.code.mark(), Some(register_of(local))), "element_or_undefined", &element);
        }
    }
}

//! Says what each name means, and finds the mistakes.
//!
//! q0lang refuses little at load: another script may set a name or define a function before this one
//! runs, and a bad call is an error only once it is reached. So most of what is found here is a warning.

mod calls;
mod given;
mod variables;

use super::tree::*;
use crate::diagnostic::Diagnostic;
use crate::source::{SourceId, Span};
use cog_runtime::builtins::known_events;
use cog_runtime::declarations::Declarations;
use cog_runtime::guess;
use std::collections::{BTreeMap, BTreeSet};
use variables::Frame;

/// A guess compares a name with all others, so a file of nothing but mistakes gets only so many.
const MOST_GUESSES: u32 = 200;

/// What holds for the whole script. Ordered, so that a guess between two equally near names is always the same.
#[derive(Default)]
pub struct Summary<'s> {
    pub imports: Vec<String>,
    /// The shared names that it assigns.
    pub assigned: BTreeSet<&'s str>,
    /// Each function that it defines, with the parameter counts of its definitions.
    pub defined: BTreeMap<&'s str, BTreeSet<usize>>,
    /// For each shared name and each function's name, about how often it is used as the script runs.
    pub variable_uses: BTreeMap<&'s str, u64>,
    pub function_uses: BTreeMap<&'s str, u64>,
    /// The host's read-only values that it assigns. Each run starts with them in shared variables.
    pub copied: BTreeMap<&'s str, Given<'s>>,
}

struct Checker<'s, 'a> {
    source: SourceId,
    host: &'a Declarations,
    diagnostics: &'a mut Vec<Diagnostic>,
    guesses_left: u32,
    summary: Summary<'s>,
    /// The shared names that have had their warning.
    doubted: BTreeSet<&'s str>,
    /// None in the top level.
    frame: Option<Frame<'s>>,
    loops: u32,
}

pub fn check<'s>(
    source: SourceId,
    statements: &mut Block<'s>,
    host: &Declarations,
    diagnostics: &mut Vec<Diagnostic>,
) -> Summary<'s> {
    // What a line with a mistake would have set or defined is not known.
    let guesses_left = if diagnostics.is_empty() { MOST_GUESSES } else { 0 };
    let (summary, doubted) = Default::default();
    let mut checker = Checker { source, host, diagnostics, guesses_left, summary, doubted, frame: None, loops: 0 };
    checker.survey(statements, false);
    checker.block(statements);
    checker.summary
}

/// Visits each statement of a block, and of those inside it, but for the bodies of functions.
fn each_statement<'s>(block: &Block<'s>, visit: &mut dyn FnMut(&StatementKind<'s>)) {
    for Statement { kind, .. } in block {
        visit(kind);
        match kind {
            StatementKind::Do(body) | StatementKind::While(_, body) | StatementKind::For { body, .. } => {
                each_statement(body, visit)
            }
            StatementKind::If { then, otherwise, .. } => {
                otherwise.iter().chain([then]).for_each(|body| each_statement(body, visit))
            }
            _ => {}
        }
    }
}

fn assigned_name<'s>(statement: &StatementKind<'s>) -> Option<&'s str> {
    match statement {
        StatementKind::Assign(target, _) | StatementKind::For { counter: target, .. } => Some(target.name.text),
        _ => None,
    }
}

impl<'s> Checker<'s, '_> {
    fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic::error(self.source, span, message))
    }

    fn warning(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic::warning(self.source, span, message))
    }

    fn may_guess(&mut self) -> bool {
        self.guesses_left.checked_sub(1).inspect(|left| self.guesses_left = *left).is_some()
    }

    /// How much one use counts for here.
    fn weight(&self) -> u64 {
        8_u64.pow((self.loops + u32::from(self.frame.is_some())).min(8))
    }

    fn survey(&mut self, block: &Block<'s>, is_in_function: bool) {
        each_statement(block, &mut |statement| {
            self.summary.assigned.extend(assigned_name(statement).filter(|name| !is_in_function || name.contains('.')));
            if let StatementKind::Function(function) = statement {
                self.summary.defined.entry(function.name.text).or_default().insert(function.parameters.len());
                self.survey(&function.body, true);
            }
        });
    }

    fn block(&mut self, block: &mut Block<'s>) {
        block.iter_mut().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, Statement { kind, span }: &mut Statement<'s>) {
        match kind {
            StatementKind::Import(library) => self.import(*library),
            StatementKind::Assign(target, value) => {
                self.expression(value);
                self.assign(target);
            }
            StatementKind::Call(call) => self.call(call),
            StatementKind::Command(call) => self.command(call),
            StatementKind::Listen { event, handler, .. } => self.listen(*event, *handler),
            StatementKind::Function(function) => self.function(function),
            StatementKind::Do(body) => self.block(body),
            StatementKind::If { condition, then, otherwise } => {
                self.expression(condition);
                let set_by_then = self.perhaps(|checker| checker.block(then));
                let set_otherwise = self.perhaps(|checker| otherwise.iter_mut().for_each(|body| checker.block(body)));
                self.note_set(set_by_then.intersection(&set_otherwise).copied());
            }
            StatementKind::While(condition, body) => self.in_loop(|checker| {
                checker.expression(condition);
                checker.block(body);
            }),
            StatementKind::For { counter, bounds, body } => {
                if !(1..=3).contains(&bounds.len()) {
                    self.error(*span, guess::wrong_count("range", 1, Some(3), bounds.len()));
                }
                bounds.iter_mut().for_each(|bound| self.expression(bound));
                self.in_loop(|checker| {
                    checker.assign(counter);
                    checker.block(body);
                });
            }
            StatementKind::Break | StatementKind::Continue if self.loops == 0 => {
                let word = if matches!(kind, StatementKind::Break) { "break" } else { "continue" };
                self.error(*span, format!("'{word}' can only be used inside a loop"));
            }
            StatementKind::Return(_) if self.frame.is_none() => {
                self.error(*span, "'return' can only be used inside a function");
            }
            StatementKind::Return(value) => value.iter_mut().for_each(|value| self.expression(value)),
            StatementKind::Break | StatementKind::Continue | StatementKind::Broken => {}
        }
    }

    fn in_loop(&mut self, check: impl FnOnce(&mut Self)) {
        self.loops += 1;
        self.perhaps(check);
        self.loops -= 1;
    }

    fn expression(&mut self, expression: &mut Expression<'s>) {
        match expression {
            Expression::Null | Expression::Bool(_) | Expression::Number(_) | Expression::Text(_) => {}
            Expression::Variable(variable) => self.read(variable, true),
            Expression::Call(call) => self.call(call),
            Expression::Negate(operand) | Expression::Not(operand) => self.expression(operand),
            Expression::Power(operands) => operands.iter_mut().for_each(|operand| self.expression(operand)),
            Expression::Chain(first, rest) => {
                self.expression(first);
                rest.iter_mut().for_each(|(_, operand)| self.expression(operand));
            }
        }
    }

    fn import(&mut self, Name { text, span }: Name) {
        let known = self.host.importable();
        if !known.clone().any(|library| library == text) {
            self.error(span, format!("'{text}' is not a known library{}", guess::did_you_mean(text, known)));
        } else if !self.summary.imports.iter().any(|library| library == text) {
            self.summary.imports.push(text.to_owned());
        }
    }

    fn listen(&mut self, Name { text, span }: Name, handler: Name<'s>) {
        let known = known_events(self.host);
        if !known.clone().any(|event| event == text) {
            self.error(span, format!("'{text}' is not a known event{}", guess::did_you_mean(text, known)));
        }
        self.use_function(handler, 1);
    }
}

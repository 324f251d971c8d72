//! Calls and commands.

use super::super::tree::*;
use super::{Checker, given};
use crate::ir::MAX_OPERANDS;
use cog_runtime::builtins::libraries::{Hosts, hosts_of, not_available};
use cog_runtime::guess::{did_you_mean, wrong_count};

const REACHED: &str = "it is an error when this line is reached";

impl<'s> Checker<'s, '_> {
    pub(super) fn call(&mut self, call: &mut Call<'s>) {
        let Name { text, span } = call.name;
        call.arguments.iter_mut().for_each(|argument| self.expression(argument));
        let given = || given::function(self.host, text).filter(|_| !self.summary.defined.contains_key(text));
        match given::math_function(text).map(Callee::Math).or_else(given) {
            Some(callee) => self.settle(call, callee),
            None if text.contains('.') => {
                let error = self.error(span, format!("'{text}' is not a known function"));
                if given::command(&Default::default(), text).is_some() {
                    error.help(format!("it is a command: write '{text}! ' and then its arguments, without brackets"));
                }
            }
            None => {
                // One operand of the call is the function.
                self.limit_arguments(call, MAX_OPERANDS - 1);
                self.use_function(call.name, call.arguments.len());
            }
        }
    }

    /// For a function that scripts define.
    pub(super) fn use_function(&mut self, Name { text, span }: Name<'s>, arguments: usize) {
        *self.summary.function_uses.entry(text).or_default() += self.weight();
        match self.summary.defined.get(text).map(|counts| (counts.contains(&arguments), counts.first().copied())) {
            Some((false, Some(count))) => _ = self.warning(span, wrong_count(text, count, Some(count), arguments)),
            None if self.may_guess() => {
                let guess = did_you_mean(text, self.summary.defined.keys().copied().chain(given::MATH_FUNCTIONS));
                if !guess.is_empty() {
                    self.warning(span, format!("this script defines no function '{text}'{guess}"));
                } else if text == "print" {
                    self.warning(span, "this script defines no function 'print', did you mean 'q0shell.print!'?");
                }
            }
            _ => {}
        }
    }

    pub(super) fn command(&mut self, call: &mut Call<'s>) {
        for argument in &mut call.arguments {
            match argument {
                Expression::Variable(variable) => self.read(variable, call.name.text == "q0shell.print!"),
                _ => self.expression(argument),
            }
        }
        let Name { text, span } = call.name;
        if let Some(callee) = given::command(self.host, text.trim_end_matches('!')) {
            return self.settle(call, callee);
        }
        let known = given::command_names(self.host);
        let guess = if self.may_guess() { did_you_mean(text, known.iter().map(String::as_str)) } else { String::new() };
        let message = format!("'{text}' is not a known command{guess}");
        let family = text.rfind('.').map(|dot| &text[..=dot]);
        if family.is_some_and(|family| known.iter().any(|known| known.starts_with(family))) {
            self.put_off(call, message);
        } else {
            self.error(span, message);
        }
    }

    fn limit_arguments(&mut self, call: &Call, most: usize) {
        if call.arguments.len() > most {
            self.error(call.name.span, format!("{} can have at most {most} arguments", call.name.text));
        }
    }

    fn put_off(&mut self, call: &mut Call, message: String) {
        self.warning(call.name.span, &message).help(REACHED);
        call.callee = Callee::Failing(message);
    }

    fn settle(&mut self, call: &mut Call, callee: Callee) {
        let (name, count) = (call.name.text, call.arguments.len());
        let (least, most) = match callee {
            Callee::Math(id) | Callee::Builtin(id) => (id.row().required, id.row().most),
            Callee::Host(id) => (self.host.functions[id.index()].required(), self.host.functions[id.index()].most()),
            _ => (0, None),
        };
        self.limit_arguments(call, MAX_OPERANDS);
        if count < least || most.is_some_and(|most| count > most) {
            return self.put_off(call, wrong_count(name, least, most, count));
        }
        call.callee = match callee {
            Callee::Builtin(_) if hosts_of(name) == Some(Hosts::Player) => {
                Callee::Lacking(not_available(name).unwrap_or_default())
            }
            callee => callee,
        };
    }
}

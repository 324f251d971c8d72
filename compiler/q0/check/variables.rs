//! Which names are local, which are shared and which are the host's, and which locals may be read unset.

use super::super::tree::*;
use super::{Checker, assigned_name, each_statement, given};
use crate::ir::MAX_OPERANDS;
use cog_runtime::builtins::libraries::{Hosts, hosts_of, not_available};
use cog_runtime::guess::closest;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Frame<'s> {
    locals: Vec<Local<'s>>,
    indexes: FxHashMap<&'s str, u32>,
    /// The locals that every path to here has set, and the order in which they became so.
    set: FxHashSet<u32>,
    trail: Vec<u32>,
    /// Those that some line above sets.
    ever_set: FxHashSet<u32>,
}

impl<'s> Frame<'s> {
    /// Gives false if it was there already.
    fn add(&mut self, name: &'s str) -> bool {
        let next = self.locals.len() as u32;
        let is_new = *self.indexes.entry(name).or_insert(next) == next;
        self.locals.extend(is_new.then_some(Local { name, may_be_read_unset: false }));
        is_new
    }
}

impl<'s> Checker<'s, '_> {
    pub(super) fn function(&mut self, function: &mut Function<'s>) {
        let (locals, indexes, set, trail, ever_set) = Default::default();
        let mut frame = Frame { locals, indexes, set, trail, ever_set };
        for parameter in &function.parameters {
            if !frame.add(parameter.text) {
                self.error(parameter.span, format!("'{}' is declared twice", parameter.text));
            }
        }
        // One operand of a call is the function.
        if let Some(excess) = function.parameters.get(MAX_OPERANDS - 1) {
            self.error(excess.span, format!("a function can have at most {} parameters", MAX_OPERANDS - 1));
        }
        let Name { text: name, span } = function.name;
        if given::math_function(name).is_some() {
            self.warning(span, format!("'{name}' always means the built-in function, so nothing can call this one"));
        }
        *self.summary.function_uses.entry(name).or_default() += 1;
        frame.set.extend(0..frame.locals.len() as u32);
        each_statement(&function.body, &mut |statement| {
            assigned_name(statement).filter(|name| !name.contains('.')).map(|name| frame.add(name));
        });
        let outer = (self.frame.replace(frame), std::mem::take(&mut self.loops));
        self.block(&mut function.body);
        function.locals = self.frame.take().map_or_else(Vec::new, |frame| frame.locals);
        (self.frame, self.loops) = outer;
    }

    /// Checks code that may not run, and gives the locals that it would set.
    pub(super) fn perhaps(&mut self, check: impl FnOnce(&mut Self)) -> FxHashSet<u32> {
        let before = self.frame.as_ref().map_or(0, |frame| frame.trail.len());
        check(self);
        let Some(Frame { set, trail, .. }) = &mut self.frame else { return FxHashSet::default() };
        trail.drain(before..).inspect(|local| _ = set.remove(local)).collect()
    }

    pub(super) fn note_set(&mut self, locals: impl IntoIterator<Item = u32>) {
        if let Some(Frame { set, trail, ever_set, .. }) = &mut self.frame {
            trail.extend(
                locals.into_iter().filter(|local| set.insert(*local)).inspect(|local| _ = ever_set.insert(*local)),
            );
        }
    }

    fn local(&self, name: &str) -> Option<u32> {
        self.frame.as_ref()?.indexes.get(name).copied()
    }

    pub(super) fn assign(&mut self, variable: &mut Variable<'s>) {
        variable.meaning = match self.local(variable.name.text) {
            Some(index) => {
                self.note_set([index]);
                Meaning::Local { index, may_be_unset: false }
            }
            None => self.outer_meaning(variable.name.text),
        };
    }

    /// A command's argument is often a name that is never set, as in `q0light.on! lamp`, so it may not be `doubted`.
    pub(super) fn read(&mut self, variable: &mut Variable<'s>, may_doubt: bool) {
        let Name { text, span } = variable.name;
        let Some((index, frame)) = self.local(text).zip(self.frame.as_mut()) else {
            variable.meaning = self.outer_meaning(text);
            if matches!(variable.meaning, Meaning::Shared) && !self.summary.assigned.contains(text) {
                self.doubt(variable.name, may_doubt);
            }
            return;
        };
        let may_be_unset = !frame.set.contains(&index);
        frame.locals[index as usize].may_be_read_unset |= may_be_unset;
        if may_be_unset && self.loops == 0 && frame.ever_set.insert(index) {
            self.warning(span, format!("'{text}' is read before it is set")).help(
                "a plain name that a function assigns anywhere is local in all of it; a dotted name is always shared",
            );
        }
        variable.meaning = Meaning::Local { index, may_be_unset };
    }

    fn outer_meaning(&mut self, name: &'s str) -> Meaning<'s> {
        match given::value(self.host, name) {
            Some(field @ Given::Field { is_writable: true, .. }) => return Meaning::Given(field),
            Some(given) if !self.summary.assigned.contains(name) => return Meaning::Given(given),
            Some(given) if given::is_set_before_each_run(name, given) => _ = self.summary.copied.insert(name, given),
            _ => {}
        }
        *self.summary.variable_uses.entry(name).or_default() += self.weight();
        Meaning::Shared
    }

    /// For a shared name that this script reads and never sets.
    fn doubt(&mut self, Name { text, span }: Name<'s>, may_guess: bool) {
        if matches!(text, "pi" | "tau") || !self.doubted.insert(text) {
            return;
        }
        let help = "a name that was never set holds its own text, and counts as true";
        if let Some(message) = not_available(text).filter(|_| hosts_of(text) == Some(Hosts::Player)) {
            self.warning(span, message).help(help);
        } else if may_guess && self.may_guess() {
            let locals = self.frame.iter().flat_map(|frame| &frame.locals).map(|local| local.name);
            let given = given::value_names(self.host, text);
            let known = locals.chain(self.summary.assigned.iter().copied()).chain(given.iter().map(String::as_str));
            // Names such as `wall1` and `wall2` differ on purpose.
            let stem = |name: &'_ str| name.trim_end_matches(|last: char| last.is_ascii_digit()).to_owned();
            if let Some(guess) = closest(text, known).filter(|guess| text.len() > 3 && stem(guess) != stem(text)) {
                let message = format!("this script never sets '{text}', did you mean '{guess}'?");
                self.warning(span, message).help(help);
            }
        }
    }
}

//! Numbers a function's locals, and follows which of them every path has assigned.

use super::Checker;
use crate::gsc::syntax::tree::Name;
use cog_runtime::builtins::gsc::GscDialect;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The games allow 64.
const MOST_LOCALS: usize = 4096;

/// What is known at one point of a function.
#[derive(Clone, Default)]
pub struct Assigned {
    bits: Vec<u64>,
    /// Every path has left by `return`, `break` or `continue`.
    pub is_left: bool,
}

impl Assigned {
    fn has(&self, local: u32) -> bool {
        self.bits.get(local as usize / 64).is_some_and(|word| word >> (local % 64) & 1 != 0)
    }

    fn add(&mut self, local: u32) {
        self.bits.resize(self.bits.len().max(local as usize / 64 + 1), 0);
        self.bits[local as usize / 64] |= 1 << (local % 64);
    }
}

/// What all the paths that have arrived at one point have assigned.
#[derive(Default)]
pub struct Meeting(pub Option<Assigned>);

impl Meeting {
    pub fn arrive(&mut self, path: &Assigned) {
        match &mut self.0 {
            _ if path.is_left => {}
            Some(all) => all.bits = all.bits.iter().zip(&path.bits).map(|(a, b)| a & b).collect(),
            None => self.0 = Some(path.clone()),
        }
    }
}

#[derive(Default)]
pub struct Locals {
    pub names: Vec<Rc<str>>,
    numbers: FxHashMap<Rc<str>, u32>,
    pub assigned: Assigned,
    /// Those that have been assigned on some path, and those whose reading has been reported.
    seen: Assigned,
    reported: Assigned,
}

impl Locals {
    pub fn new(parameters: &[Name]) -> Locals {
        let mut locals = Locals::default();
        for (number, parameter) in (0..).zip(parameters) {
            locals.names.push(Rc::clone(&parameter.text));
            locals.numbers.insert(Rc::clone(&parameter.text), number);
            locals.assigned.add(number);
            locals.seen.add(number);
        }
        locals
    }
}

impl Checker<'_, '_> {
    fn number_of(&mut self, name: &Name) -> u32 {
        let Locals { names, numbers, .. } = &mut self.locals;
        let count = numbers.len();
        let number = *numbers.entry(Rc::clone(&name.text)).or_insert_with(|| {
            names.push(Rc::clone(&name.text));
            names.len().min(MOST_LOCALS + 1) as u32 - 1
        });
        if numbers.len() > count && names.len() == MOST_LOCALS + 1 {
            self.error(name.span, format!("a function can have at most {MOST_LOCALS} local variables"));
        }
        number
    }

    fn checks_locals(&self) -> bool {
        self.dialect != GscDialect::Cod1 && !self.is_broken
    }

    pub(super) fn assign_local(&mut self, name: &Name) -> u32 {
        let number = self.number_of(name);
        if self.checks_locals() && self.locals.assigned.is_left && !self.locals.seen.has(number) {
            let message = format!("unreachable code: the new variable '{}' can never be assigned", self.spelling(name));
            self.error(name.span, message);
        }
        self.locals.assigned.add(number);
        self.locals.seen.add(number);
        number
    }

    pub(super) fn read_local(&mut self, name: &Name) -> u32 {
        let (number, locals) = (self.number_of(name), &self.locals);
        let is_known = locals.assigned.has(number) || locals.assigned.is_left && locals.seen.has(number);
        if is_known || locals.reported.has(number) || !self.checks_locals() {
            return number;
        }
        let spelling = self.spelling(name);
        let (guess, help) = if locals.seen.has(number) {
            (String::new(), Some(format!("not every path assigns it; begin with '{spelling} = undefined;'")))
        } else {
            let others =
                (0..).zip(&locals.names).filter(|(other, _)| locals.seen.has(*other)).map(|(_, other)| &**other);
            let keywords = ["self", "level", "game", "anim", "true", "false", "undefined"];
            let is_function = self.scripts.files[self.file.index()].by_name.contains_key(&name.text);
            let help = is_function.then(|| format!("a pointer to the function is written '::{spelling}'"));
            (self.guess(&spelling, others.chain(keywords)), help)
        };
        self.error(name.span, format!("uninitialised variable '{spelling}'{guess}")).help = help;
        self.locals.reported.add(number);
        number
    }
}

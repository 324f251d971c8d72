//! What lowering must know of each function before it starts: above all, who may change which array.
//!
//! Marking an array as shared costs a copy at its next change, so a loop that passes its array to a
//! function and then appends would be quadratic. An argument is therefore only lent, without a
//! mark, unless the callee changes that parameter. An array in a field can be lent too, if the
//! callee is sure not to let anyone change it meanwhile.

use crate::gsc::load::{Function, Mod};
use crate::gsc::syntax::tree::*;
use crate::ir::Callers;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The other fields of a struct are in its table.
const MOST_FIELDS: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Local {
    /// An element of it is assigned, here or in a function that it is handed to.
    pub is_changed: bool,
    pub may_be_array: bool,
    /// `isdefined` is asked about it, so what is assigned to it may well be missing.
    pub is_tested: bool,
}

#[derive(Default)]
pub struct Survey {
    pub locals: Vec<Local>,
    /// During a call of it, an array in a field or in `game` may be changed.
    pub disturbs: bool,
    pub has_endon: bool,
    /// It names `self`, or calls something that may.
    pub needs_self: bool,
    /// Whether some function calls it by name.
    pub is_called: bool,
    /// The fields that it assigns, by the `spelling` of the place that holds their object.
    pub fields: FxHashMap<String, Vec<Rc<str>>>,
    callees: Vec<usize>,
    /// A local, and the function and the parameter that it is passed to.
    passes: Vec<(usize, (usize, usize))>,
}

/// The same for places that are written alike, but for their keys.
pub fn spelling(place: &Expression) -> String {
    match &place.kind {
        ExpressionKind::Local(name, _) => name.text.to_string(),
        ExpressionKind::Field(object, name) => format!("{}.{}", spelling(object), name.text),
        ExpressionKind::Index(container, _) => format!("{}[]", spelling(container)),
        ExpressionKind::Level => "<level>".to_owned(),
        _ => "<other>".to_owned(),
    }
}

fn may_be_array(value: &Expression) -> bool {
    use ExpressionKind as Kind;
    match &value.kind {
        Kind::Call(call) if let Some(Target::Builtin(id)) = call.target() => {
            matches!(id.row().name, "strtok" | "getarraykeys")
        }
        kind => matches!(
            kind,
            Kind::Local(..)
                | Kind::Field(..)
                | Kind::Index(..)
                | Kind::Call(_)
                | Kind::EmptyArray
                | Kind::Game
                | Kind::Receiver
        ),
    }
}

pub fn survey(scripts: &Mod) -> Vec<Survey> {
    let mut surveys: Vec<Survey> = scripts.functions.iter().map(Survey::of).collect();
    let mut passers = FxHashMap::<_, Vec<_>>::default();
    for (caller, survey) in surveys.iter().enumerate() {
        for (local, parameter) in &survey.passes {
            passers.entry(*parameter).or_default().push((caller, *local));
        }
    }
    let callers = Callers::of(surveys.iter().map(|survey| survey.callees.iter().copied()));
    surveys.iter_mut().enumerate().for_each(|(function, survey)| survey.is_called = callers.is_called(function));
    callers.spread(&mut surveys, |survey| &mut survey.disturbs);
    callers.spread(&mut surveys, |survey| &mut survey.needs_self);
    let is_changed = |(function, local): &(usize, usize)| {
        *local < scripts.functions[*function].parameters.len() && surveys[*function].locals[*local].is_changed
    };
    let mut found: Vec<(usize, usize)> = passers.keys().copied().filter(is_changed).collect();
    while let Some(parameter) = found.pop() {
        for (caller, local) in passers.remove(&parameter).unwrap_or_default() {
            surveys[caller].locals[local].is_changed = true;
            found.extend((local < scripts.functions[caller].parameters.len()).then_some((caller, local)));
        }
    }
    surveys
}

impl Survey {
    /// A bit for each parameter that cannot be lent, and the lowest for an array in a field.
    pub fn claims(&self, parameters: usize) -> u64 {
        let changed = (1..).zip(&self.locals[..parameters]).filter(|(_, parameter)| parameter.is_changed);
        changed.fold(self.disturbs.into(), |bits, (bit, _)| bits | 1 << bit.min(u64::BITS - 1))
    }

    fn of(function: &Function) -> Survey {
        let mut survey = Survey { locals: vec![Local::default(); function.locals.len()], ..Survey::default() };
        survey.locals[..function.parameters.len()].iter_mut().for_each(|parameter| parameter.may_be_array = true);
        function.body.iter().for_each(|statement| survey.statement(statement));
        survey
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Assign(place, op, value) => self.assignment(place, op.is_none() && may_be_array(value)),
            StatementKind::Step(place, _) => self.assignment(place, false),
            StatementKind::Wait(_) | StatementKind::WaitTillFrameEnd => self.disturbs = true,
            StatementKind::Event(event) => {
                self.disturbs = true;
                self.has_endon |= event.kind == EventKind::EndOn;
                let received = event.values.iter().filter(|_| event.kind == EventKind::WaitTill);
                received.for_each(|local| self.assignment(local, true));
            }
            _ => {}
        }
        statement.for_each_expression(|expression| self.expression(expression));
        statement.for_each_statement(|inner| self.statement(inner));
    }

    fn assignment(&mut self, place: &Expression, may_be_array: bool) {
        let (whole, is_element) = (place.outermost_array(), matches!(place.kind, ExpressionKind::Index(..)));
        match whole.as_local().map(|local| &mut self.locals[local]) {
            Some(local) => {
                local.is_changed |= is_element;
                local.may_be_array |= is_element || may_be_array;
            }
            None => self.disturbs |= is_element,
        }
        if let ExpressionKind::Field(object, name) = &whole.kind {
            let fields = self.fields.entry(spelling(object)).or_default();
            fields.extend((fields.len() < MOST_FIELDS && !fields.contains(&name.text)).then(|| Rc::clone(&name.text)));
        }
    }

    fn expression(&mut self, expression: &Expression) {
        if let Some(local) = expression.as_builtin_call("isdefined").and_then(|arguments| arguments.first()?.as_local())
        {
            self.locals[local].is_tested = true;
        }
        self.needs_self |= matches!(expression.kind, ExpressionKind::Receiver);
        if let ExpressionKind::Call(call) = &expression.kind {
            match call.target() {
                Some(Target::Script(callee)) if !call.is_thread => {
                    self.callees.push(*callee);
                    let arguments = call.arguments.iter().enumerate();
                    self.passes
                        .extend(arguments.filter_map(|(at, argument)| Some((argument.as_local()?, (*callee, at)))));
                }
                Some(Target::Builtin(_)) => {}
                _ => self.disturbs = true,
            }
        }
        expression.for_each_part(|part| self.expression(part));
    }
}

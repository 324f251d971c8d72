//! New structs. Each gets a slot for every field that its function assigns through the same place.
//!
//! A struct that goes into a local is only made once something needs it, with the fields that have
//! been assigned by then. That saves the stores, and keeps it younger than what it holds, so that
//! a collection in between does not have to keep either.

use super::body::{Body, register_of};
use super::survey::spelling;
use crate::gsc::syntax::tree::*;
use crate::ir::{Constant, Op, Operand, Reg};
use std::rc::Rc;

/// A struct that has not been made yet.
#[derive(Clone)]
struct Unmade<'t> {
    place: &'t Expression,
    fields: Vec<(Rc<str>, Operand)>,
}

fn mentions(expression: &Expression, local: usize) -> bool {
    let mut found = expression.as_local() == Some(local);
    expression.for_each_part(|part| found = found || mentions(part, local));
    found
}

/// The object, the field and the value of `object.field = value`.
fn as_field_assignment(statement: &Statement) -> Option<(&Expression, &Name, &Expression)> {
    match &statement.kind {
        StatementKind::Assign(Expression { kind: ExpressionKind::Field(object, name), .. }, None, value) => {
            Some((object, name, value))
        }
        _ => None,
    }
}

impl Body<'_, '_> {
    fn unmade<'t>(&mut self, place: &'t Expression) -> Unmade<'t> {
        let (null, names) = (self.null(), self.survey().fields.get(&spelling(place)));
        Unmade { place, fields: names.into_iter().flatten().map(|name| (Rc::clone(name), null)).collect() }
    }

    fn make(&mut self, unmade: &Unmade, mark: Reg) -> Operand {
        let names: Vec<String> = unmade.fields.iter().map(|(name, _)| self.field_spelling(name)).collect();
        let keys = names.iter().map(|name| self.output.interner.text(name)).collect();
        let (layout, values) =
            (self.output.interner.map_layout(keys), unmade.fields.iter().map(|field| field.1).collect());
        self.code.result(mark, unmade.place.as_local().map(register_of), |dst| Op::NewObject { dst, layout, values })
    }

    /// For any place. The fields that the `later` statements assign at once start unset, so that prediction does not expect null in them.
    pub fn new_struct(&mut self, place: &Expression, later: &[Statement]) -> Operand {
        let (mut unmade, unset, own) = (self.unmade(place), self.constant(Constant::Unset), spelling(place));
        for (_, name, _) in
            later.iter().map_while(as_field_assignment).take_while(|(object, ..)| spelling(object) == own)
        {
            unmade.fields.iter_mut().filter(|field| field.0 == name.text).for_each(|field| field.1 = unset);
        }
        self.make(&unmade, self.code.mark())
    }

    /// If the first statement puts a new struct in a local, lowers as far as its making, and gives the rest.
    pub fn begin_with_struct<'t>(&mut self, statements: &'t [Statement]) -> Option<&'t [Statement]> {
        let (Statement { kind: StatementKind::Assign(place, None, value), .. }, later) = statements.split_first()?
        else {
            return None;
        };
        let local = place.as_local().filter(|_| value.as_builtin_call("spawnstruct").is_some_and(<[_]>::is_empty))?;
        let unmade = self.unmade(place);
        Some(self.put_off(unmade, local, later))
    }

    fn put_off<'t>(&mut self, mut unmade: Unmade, local: usize, mut rest: &'t [Statement]) -> &'t [Statement] {
        let mark = self.code.mark();
        while let Some((next, later)) = rest.split_first() {
            self.at(next.span);
            if let Some((object, name, value)) = as_field_assignment(next)
                && let Some(slot) = unmade.fields.iter().position(|field| field.0 == name.text)
                && object.as_local() == Some(local)
                && !mentions(value, local)
            {
                unmade.fields[slot].1 = self.take(value, None);
            } else if let StatementKind::If(choices, last) = &next.kind
                && let (1, Some((condition, then))) = (choices.len(), choices.front())
                && !mentions(condition, local)
            {
                let [otherwise, done] = [(); 2].map(|()| self.code.new_label());
                self.branch(condition, (false, otherwise), true);
                self.branch_with(&unmade, local, then);
                let goes_on = self.code.is_reachable() || last.is_some();
                self.code.emit(Op::Jump { to: done });
                self.code.place_label(otherwise);
                if goes_on {
                    self.branch_with(&unmade, local, last.as_deref().unwrap_or_default());
                    self.code.place_label(done);
                    self.code.release(mark);
                    return later;
                }
            } else {
                break;
            }
            rest = later;
        }
        self.make(&unmade, mark);
        rest
    }

    fn branch_with(&mut self, unmade: &Unmade, local: usize, body: &[Statement]) {
        let rest = self.put_off(unmade.clone(), local, body);
        self.block(rest);
    }
}

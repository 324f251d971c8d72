//! Assignments. The value runs first, then the keys from the last to the first, then the object.

use super::body::{Body, register_of};
use crate::gsc::syntax::tree::*;
use crate::ir::{Arithmetic, Comparison, Op, Operand, Reg, Test};

#[derive(Clone, Copy)]
enum Change {
    Set(Operand),
    Remove,
    Step(i32),
}

/// What holds the outermost array of a place, or is the place.
enum Holder {
    Local(Reg),
    /// An object, and the field's name.
    Field([Operand; 2]),
    Game,
}

impl Body<'_, '_> {
    /// `later` are the statements that follow it.
    pub fn assign(&mut self, place: &Expression, op: Option<Arithmetic>, value: &Expression, later: &[Statement]) {
        let end = (self.code.mark(), place.as_local().map(register_of));
        let stored = match op {
            Some(op) => {
                let operands = [self.look(place), self.look(value)];
                self.at(place.span);
                self.row(end, self.operator_row(op), &operands)
            }
            None if let Some([]) = value.as_builtin_call("spawnstruct") => self.new_struct(place, later),
            None => self.take(value, end.1),
        };
        let removes = op.is_none() && value.as_literal() == Some(&Literal::Undefined);
        if end.1.is_none() {
            self.change(place, if removes { Change::Remove } else { Change::Set(stored) });
        }
    }

    pub fn step(&mut self, place: &Expression, by: i32) {
        self.change(place, Change::Step(by));
    }

    fn change(&mut self, place: &Expression, change: Change) {
        let (mut keys, mut whole) = (Vec::new(), place);
        while let ExpressionKind::Index(container, key) = &whole.kind {
            keys.insert(0, self.look(key));
            whole = container;
        }
        let holder = match &whole.kind {
            ExpressionKind::Local(_, local) => Holder::Local(register_of(*local as usize)),
            ExpressionKind::Field(object, name) => Holder::Field([self.look(object), self.field_name(name)]),
            _ => Holder::Game,
        };
        self.at(place.span);
        match (&holder, keys.is_empty(), change) {
            (Holder::Local(local), true, Change::Step(by)) => {
                let operands = [Operand::Reg(*local), self.int(by)];
                self.row((self.code.mark(), Some(*local)), "step", &operands);
            }
            (&Holder::Field([object, name]), true, _) => {
                let value = self.new_value(change, |this| this.computed("field", &[object, name]));
                self.perform("set_field", &[object, name, value]);
            }
            _ => self.change_element(&holder, &keys, change),
        }
    }

    fn new_value(&mut self, change: Change, old: impl FnOnce(&mut Self) -> Operand) -> Operand {
        match change {
            Change::Set(value) => value,
            Change::Remove => self.null(),
            Change::Step(by) => {
                let operands = [old(self), self.int(by)];
                self.computed("step", &operands)
            }
        }
    }

    /// Goes down through the arrays, changes the innermost, and goes up again for as long as a change has made a new array.
    fn change_element(&mut self, holder: &Holder, keys: &[Operand], change: Change) {
        let mut arrays = vec![match holder {
            Holder::Local(local) => Operand::Reg(*local),
            Holder::Field(field) => self.computed("field", field),
            Holder::Game => self.computed("game", &[]),
        }];
        let last = keys.len() - 1;
        for key in &keys[..last] {
            arrays.push(self.computed("element_to_change", &[arrays[arrays.len() - 1], *key]));
        }
        let mut value = self.new_value(change, |this| this.computed("element", &[arrays[last], keys[last]]));
        let done = self.code.new_label();
        for level in (0..=last).rev() {
            let dst = if let (0, Holder::Local(local)) = (level, holder) { Some(*local) } else { None };
            let (end, operands) = ((self.code.mark(), dst), [arrays[level], keys[level], value]);
            value = match change {
                Change::Remove if level == last => self.row(end, "remove", &operands[..2]),
                _ => self.row(end, "store", &operands),
            };
            if level > 0 || matches!(holder, Holder::Field(_)) {
                self.code.emit(Op::Branch {
                    test: Test::Compare(Comparison::Equal, value, arrays[level]),
                    when: true,
                    to: done,
                });
            }
        }
        if let Holder::Field([object, name]) = *holder {
            self.perform("set_field", &[object, name, value]);
        }
        self.code.place_label(done);
    }
}

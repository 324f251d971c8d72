//! Assignments. The parts of the target are evaluated once, before the value.

use super::functions::Body;
use super::internal;
use super::variables::{Storage, Typed};
use crate::cog::check::tree::{Assignment, Expression, ItemRef, Literal, Target, VariableId};
use crate::ir::{Arithmetic, Op, Operand, Reg, Tags, Test, TextId};

/// A target whose parts have been evaluated.
#[derive(Clone, Copy)]
enum Location {
    Local(VariableId),
    ScriptVariable(ItemRef),
    Field(Operand, TextId),
    Index(Operand, Operand),
}

impl<'c> Body<'_, 'c> {
    pub(super) fn assignment(&mut self, assignment: &Assignment, line: u32) {
        let Assignment { target, part, error_if_vector, operator, value } = assignment;
        let location = self.locate(target, value.assigns_locals);
        if let (Some(message), Location::Field(holder, _)) = (error_if_vector, location) {
            self.refuse_vector(holder, message, line);
        }
        if let Some(part) = part {
            return self.assign_part(location, *part, assignment, line);
        }
        let (typed, dst) = (self.type_of(location), self.register_of(location));
        let mark = self.code.mark();
        let new = match (operator, typed) {
            (None, _) => self.typed_value(value, typed, line, dst),
            (Some(operator), None) => self.combine(location, *operator, value, line, dst),
            (Some(operator), Some(typed)) => {
                let unchecked = self.combine(location, *operator, value, line, None);
                self.coerce(unchecked, typed, mark, dst)
            }
        };
        self.at(line);
        self.store(location, new);
    }

    fn refuse_vector(&mut self, holder: Operand, message: &str, line: u32) {
        let (is_other, message) = (self.code.new_label(), self.literal(&Literal::Text(message.into())));
        self.at(line);
        self.code.emit(Op::Branch { test: Test::Tagged(holder, Tags::VECTOR), when: false, to: is_other });
        self.code.emit(Op::Throw { value: message });
        self.code.place_label(is_other);
    }

    /// `holder.x = e` stores a new vector if `holder` has a vector, and otherwise sets a field.
    fn assign_part(&mut self, location: Location, part: usize, assignment: &Assignment, line: u32) {
        let holder = self.load(location, assignment.value.assigns_locals, line);
        let field = Location::Field(holder, [TextId::X, TextId::Y, TextId::Z][part]);
        let number = match assignment.operator {
            Some(operator) => self.combine(field, operator, &assignment.value, line, None),
            None => self.value(&assignment.value),
        };
        self.at(line);
        let (is_vector, end) = (self.code.new_label(), self.code.new_label());
        self.code.emit(Op::Branch { test: Test::Tagged(holder, Tags::VECTOR), when: true, to: is_vector });
        self.store(field, number);
        self.code.emit(Op::Jump { to: end });
        self.code.place_label(is_vector);
        let (builtin, arguments) = (internal("with_part"), vec![holder, self.int(part as i64), number]);
        let vector = self.code.result(self.code.mark(), self.register_of(location), |dst| Op::Builtin {
            dst,
            builtin,
            arguments,
        });
        self.store(location, vector);
        self.code.place_label(end);
    }

    fn combine(
        &mut self,
        location: Location,
        op: Arithmetic,
        value: &Expression,
        line: u32,
        dst: Option<Reg>,
    ) -> Operand {
        let mark = self.code.mark();
        let (left, right) = (self.load(location, value.assigns_locals, line), self.value(value));
        self.at(line);
        self.code.result(mark, dst, |dst| Op::Arithmetic { dst, op, left, right })
    }

    fn locate(&mut self, target: &Target, is_at_risk: bool) -> Location {
        match target {
            Target::Local(variable) => Location::Local(*variable),
            Target::ScriptVariable(item) => Location::ScriptVariable(*item),
            Target::Field(object, name) => Location::Field(self.operand(object, is_at_risk), self.text(name)),
            Target::Index(object, index) => Location::Index(
                self.operand(object, is_at_risk || index.assigns_locals),
                self.operand(index, is_at_risk),
            ),
        }
    }

    /// A field's type is checked by the store itself.
    fn type_of(&self, location: Location) -> Option<Typed<'c>> {
        match location {
            Location::Local(variable) => self.type_of_local(variable),
            Location::ScriptVariable(item) => self.type_of_script_variable(item),
            Location::Field(..) | Location::Index(..) => None,
        }
    }

    fn register_of(&self, location: Location) -> Option<Reg> {
        let Location::Local(variable) = location else { return None };
        let Storage::Register(register) = self.variables[&variable] else { return None };
        Some(register)
    }

    fn load(&mut self, location: Location, is_at_risk: bool, line: u32) -> Operand {
        let mark = self.code.mark();
        self.at(line);
        let value = match location {
            Location::Local(variable) => self.read_local(variable, None),
            Location::ScriptVariable(item) => self.read_script_variable(item, None),
            Location::Field(object, name) => self.code.result(mark, None, |dst| Op::GetField { dst, object, name }),
            Location::Index(object, index) => self.code.result(mark, None, |dst| Op::GetIndex { dst, object, index }),
        };
        self.protect(value, mark, is_at_risk)
    }

    fn store(&mut self, location: Location, value: Operand) {
        match location {
            Location::Local(variable) => self.write_local(variable, value),
            Location::ScriptVariable(item) => self.write_script_variable(item, value, false),
            Location::Field(object, name) => self.code.emit(Op::SetField { object, name, value }),
            Location::Index(object, index) => self.code.emit(Op::SetIndex { object, index, value }),
        }
    }
}

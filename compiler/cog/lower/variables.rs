//! Where locals and the script's state are kept, and how they are read and written.

use super::functions::{Body, CONTEXT};
use crate::cog::check::tree::{Expression, ItemRef, Type, VariableId};
use crate::ir::{Constant, FunctionId, LayoutId, LayoutKind, Op, Operand, Reg, TextId, UnitId};

#[derive(Clone, Copy)]
pub enum Storage {
    Register(Reg),
    /// The register holds a cell, which functions made here share.
    Cell(Reg),
    /// A slot of the function's captures holds the value, or a cell.
    Captured {
        layout: LayoutId,
        slot: u32,
        is_cell: bool,
    },
    /// The name of the local function that is being lowered.
    Itself {
        function: FunctionId,
        parameters: usize,
    },
}

/// How a function of a script reaches that script's state. A module's is always at hand.
#[derive(Clone, Copy, PartialEq)]
pub enum StateAccess {
    /// The checker has proved that it does not need to.
    None,
    Context,
    /// A slot of the context: a capture, or the hidden field of an instance.
    Slot(LayoutId, u32),
    /// That field by its name, since a behavior's method serves many layouts.
    Field,
}

impl Body<'_, '_> {
    /// Makes the value in `register` the variable's first.
    pub(super) fn bind(&mut self, variable: VariableId, register: Reg) {
        let is_shared = self.checked.variable(variable).is_shared;
        if is_shared {
            let layout = self.cell_layout(variable);
            self.code.emit(Op::NewObject { dst: register, layout, values: vec![Operand::Reg(register)] });
        } else if self.checked.variable(variable).is_watched {
            let (layout, values) = (self.cell_layout(variable), vec![Operand::Reg(register)]);
            let unread = self.code.temporary(|dst| Op::NewObject { dst, layout, values });
            self.code.release(unread);
        }
        let declared = self.checked.variable(variable);
        self.code.declare(register, &declared.name, declared.constant_tags.is_some());
        self.variables.insert(variable, if is_shared { Storage::Cell(register) } else { Storage::Register(register) });
    }

    /// Each variable has a layout of its own, so that its type is predicted apart from others'.
    pub(super) fn cell_layout(&mut self, variable: VariableId) -> LayoutId {
        let interner = &mut self.output.interner;
        *self.output.cells.entry(variable).or_insert_with(|| {
            let name = interner.text(&self.checked.variable(variable).name);
            interner.new_layout("cell", LayoutKind::Cell, [name])
        })
    }

    /// The register that holds the variable's cell, if it has one. May take a new register.
    pub(super) fn cell_of(&mut self, variable: VariableId) -> Option<Reg> {
        match self.variables[&variable] {
            Storage::Cell(cell) => Some(cell),
            Storage::Captured { layout, slot, is_cell: true } => {
                Some(self.code.temporary(|dst| Op::GetSlot { dst, object: CONTEXT, layout, slot }))
            }
            _ => None,
        }
    }

    pub(super) fn read_local(&mut self, variable: VariableId, dst: Option<Reg>) -> Operand {
        let mark = self.code.mark();
        let (object, layout, slot) = match (self.cell_of(variable), self.variables[&variable]) {
            (Some(cell), _) => (cell, self.cell_layout(variable), 0),
            (None, Storage::Captured { layout, slot, .. }) => (CONTEXT, layout, slot),
            (None, Storage::Register(register) | Storage::Cell(register)) => return Operand::Reg(register),
            (None, Storage::Itself { function, .. }) => {
                return self.code.result(mark, dst, |dst| Op::NewFunction {
                    dst,
                    function,
                    context: Some(Operand::Reg(CONTEXT)),
                });
            }
        };
        self.code.result(mark, dst, |dst| Op::GetSlot { dst, object, layout, slot })
    }

    /// A function holds a copy only of what it never assigns, so the variable has a cell or a register.
    pub(super) fn write_local(&mut self, variable: VariableId, value: Operand) {
        if let Some(object) = self.cell_of(variable) {
            let layout = self.cell_layout(variable);
            self.code.emit(Op::SetSlot { object, layout, slot: 0, value, first: false });
        } else if let Storage::Register(register) = self.variables[&variable] {
            self.code.copy(register, value);
        }
    }

    /// The state of a module, or of the script that this code is part of. May take a new register.
    pub(super) fn state_of(&mut self, unit: UnitId) -> Reg {
        match self.state {
            _ if self.output.unit(unit).is_module => self.code.temporary(|dst| Op::ModuleState { dst, unit }),
            StateAccess::Context => CONTEXT,
            StateAccess::Slot(layout, slot) => {
                self.code.temporary(|dst| Op::GetSlot { dst, object: CONTEXT, layout, slot })
            }
            StateAccess::Field => {
                self.code.temporary(|dst| Op::GetField { dst, object: Operand::Reg(CONTEXT), name: TextId::STATE })
            }
            StateAccess::None => unreachable!("the checker notes every use of the script's state"),
        }
    }

    /// What a top-level function or a constructor is called with, if it needs anything.
    pub(super) fn context_of(&mut self, item: ItemRef) -> Option<Operand> {
        let unit = self.output.unit_of(item, self.unit);
        let needs_state = self.checked.class(item.id).is_none_or(|class| class.constructor_uses_state);
        (needs_state && !self.output.unit(unit).is_module).then(|| Operand::Reg(self.state_of(unit)))
    }

    pub(super) fn read_game_object(&mut self, dst: Option<Reg>) -> Operand {
        if self.output.unit(self.unit).is_module {
            return self.constant(Constant::Null);
        }
        let mark = self.code.mark();
        let (object, layout) = (self.state_of(self.unit), self.output.unit(self.unit).state);
        self.code.result(mark, dst, |dst| Op::GetSlot { dst, object, layout, slot: 0 })
    }

    pub(super) fn read_script_variable(&mut self, item: ItemRef, dst: Option<Reg>) -> Operand {
        let (mark, home) = (self.code.mark(), self.output.home(item, self.unit));
        let object = self.state_of(self.output.unit_of(item, self.unit));
        self.code.result(mark, dst, |dst| Op::GetSlot { dst, object, layout: home.layout, slot: home.slot })
    }

    pub(super) fn write_script_variable(&mut self, item: ItemRef, value: Operand, first: bool) {
        let home = self.output.home(item, self.unit);
        let object = self.state_of(self.output.unit_of(item, self.unit));
        self.code.emit(Op::SetSlot { object, layout: home.layout, slot: home.slot, value, first });
    }
}

/// The type that stores into a variable or a field must keep.
#[derive(Clone, Copy)]
pub struct Typed<'c> {
    pub name: &'c str,
    pub declared: &'c Type,
    pub written_in: UnitId,
}

impl<'c> Typed<'c> {
    pub fn new(name: &'c str, declared: Option<&'c Type>, written_in: UnitId) -> Option<Typed<'c>> {
        declared.filter(|declared| !declared.admits_anything()).map(|declared| Typed { name, declared, written_in })
    }
}

impl<'c> Body<'_, 'c> {
    pub(super) fn type_of_local(&self, variable: VariableId) -> Option<Typed<'c>> {
        let variable = self.checked.variable(variable);
        Typed::new(&variable.name, variable.declared_type.as_ref(), self.unit)
    }

    pub(super) fn type_of_script_variable(&self, item: ItemRef) -> Option<Typed<'c>> {
        let declared = self.checked.script_variable(item.id)?.declared_type.as_ref();
        Typed::new(&self.checked.item(item.id).name, declared, self.output.unit_of(item, self.unit))
    }

    /// Evaluates a value for a store on `line`, checking it if the place has a type.
    pub(super) fn typed_value(
        &mut self,
        value: &Expression,
        typed: Option<Typed>,
        line: u32,
        dst: Option<Reg>,
    ) -> Operand {
        let Some(typed) = typed else { return self.expression(value, dst) };
        if let Some(admitted) =
            self.checked.named_constant(value).and_then(|literal| self.checked.admit(typed.declared, &literal))
        {
            return self.literal(&admitted);
        }
        let mark = self.code.mark();
        let value = self.value(value);
        self.at(line);
        self.coerce(value, typed, mark, dst)
    }

    pub(super) fn coerce(&mut self, value: Operand, typed: Typed, mark: Reg, dst: Option<Reg>) -> Operand {
        let (rule, name) = (self.output.rule(typed.declared, typed.written_in), self.text(typed.name));
        self.code.result(mark, dst, |dst| Op::Coerce { dst, value, rule, name })
    }
}

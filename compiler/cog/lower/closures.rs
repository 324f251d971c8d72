//! Functions written in place, and the values that they carry with them.

use super::functions::{Body, CONTEXT, signature};
use super::variables::{StateAccess, Storage};
use crate::cog::check::Sharing;
use crate::cog::check::tree::{Capture, Function};
use crate::ir::{FunctionId, FunctionKind, LayoutId, LayoutKind, Op, Operand, Reg, Tags, Test, TextId};

impl Body<'_, '_> {
    pub(super) fn closure(&mut self, name: Option<&str>, function: &Function, dst: Option<Reg>) -> Operand {
        let mark = self.code.mark();
        let (mut values, are_cells): (Vec<Operand>, Vec<bool>) =
            function.captures.iter().map(|capture| self.capture(*capture)).unzip();
        let checked = self.checked;
        let mut names: Vec<TextId> =
            function.captures.iter().map(|capture| self.text(&checked.variable(capture.variable).name)).collect();
        let takes_state =
            function.uses_state && self.state != StateAccess::None && !self.output.unit(self.unit).is_module;
        if takes_state {
            names.push(TextId::STATE);
            values.push(Operand::Reg(self.state_of(self.unit)));
        }
        let layout = self.output.interner.new_layout("captures", LayoutKind::Captures, names);

        let id = self.output.reserve_function();
        let kind = if name.is_some() { FunctionKind::Named } else { FunctionKind::Lambda };
        let mut body =
            self.output.begin(id, signature(name.unwrap_or("<fn>"), kind, function.arity), self.unit, function.line);
        for ((capture, is_cell), slot) in function.captures.iter().zip(are_cells).zip(0..) {
            body.variables.insert(capture.variable, Storage::Captured { layout, slot, is_cell });
        }
        let itself = Storage::Itself { function: id, parameters: function.arity.parameters };
        body.variables.extend(function.itself.map(|variable| (variable, itself)));
        if takes_state {
            body.state = StateAccess::Slot(layout, function.captures.len() as u32);
        }
        body.define(function);
        self.new_closure(id, layout, values, mark, dst)
    }

    /// The captures are a new object even when there are none: functions compare by identity.
    pub(super) fn new_closure(
        &mut self,
        function: FunctionId,
        layout: LayoutId,
        values: Vec<Operand>,
        mark: Reg,
        dst: Option<Reg>,
    ) -> Operand {
        let context = Some(self.code.result(mark, None, |dst| Op::NewObject { dst, layout, values }));
        self.code.result(mark, dst, |dst| Op::NewFunction { dst, function, context })
    }

    /// What the new function holds for a variable, and whether that is a cell.
    fn capture(&mut self, capture: Capture) -> (Operand, bool) {
        let variable = capture.variable;
        let cell = match self.variables[&variable] {
            // The outermost function has decided for all those inside it.
            Storage::Captured { layout, slot, is_cell } => {
                return (
                    Operand::Reg(self.code.temporary(|dst| Op::GetSlot { dst, object: CONTEXT, layout, slot })),
                    is_cell,
                );
            }
            Storage::Cell(cell) => cell,
            Storage::Register(_) | Storage::Itself { .. } => return (self.read_local(variable, None), false),
        };
        let copies_vector = match self.checked.sharing(capture) {
            Sharing::Copied => return (self.read_local(variable, None), false),
            Sharing::Shared => return (Operand::Reg(cell), true),
            sharing => sharing == Sharing::CopiedIfVector,
        };
        // The function's code expects a cell either way, so a copy is a cell of its own.
        let (held, decided) =
            (self.code.temporary(|dst| Op::Move { dst, value: Operand::Reg(cell) }), self.code.new_label());
        let (mark, layout) = (self.code.mark(), self.cell_layout(variable));
        let value = self.read_local(variable, None);
        self.code.emit(Op::Branch { test: Test::Tagged(value, Tags::VECTOR), when: !copies_vector, to: decided });
        self.code.result(mark, Some(held), |dst| Op::NewObject { dst, layout, values: vec![value] });
        self.code.place_label(decided);
        (Operand::Reg(held), true)
    }
}

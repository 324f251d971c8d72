//! Methods, and the constructor that a class is when it is called.

use super::Output;
use super::functions::{Body, CONTEXT, signature};
use super::variables::{StateAccess, Storage, Typed};
use crate::cog::check::tree::{Class, Field, ItemId};
use crate::ir::{Constant, FunctionKind, LayoutId, Op, Operand, Reg, Signature, UnitId};

impl<'c> Output<'c> {
    pub(super) fn lower_class(&mut self, unit: UnitId, id: ItemId, class: &'c Class) {
        let (item, home) = (self.checked.item(id), self.homes[&(unit, id)]);
        let state = match self.carries_state(class, unit) {
            false => StateAccess::None,
            true if class.is_behavior => StateAccess::Field,
            true => StateAccess::Slot(home.layout, class.fields.len() as u32),
        };
        for method in class.methods.iter().filter(|method| method.body.owner.id == id) {
            let (function, owner) = (&class.bodies[method.body.index], Some(item.name.to_string()));
            let signature = Signature { owner, ..signature(&method.name, FunctionKind::Named, method.arity) };
            let body = self.begin(self.method(method.body, unit), signature, unit, function.line);
            Body { state, ..body }.define(function);
        }
        if !class.is_behavior {
            let signature = signature(&item.name, FunctionKind::Constructor, class.arity());
            let body = self.begin(home.function, signature, unit, class.line);
            let state = if class.constructor_uses_state { StateAccess::Context } else { StateAccess::None };
            Body { state, ..body }.construct(class, home.layout);
        }
    }
}

impl<'c> Body<'_, 'c> {
    fn construct(mut self, class: &'c Class, layout: LayoutId) {
        let checked = self.checked;
        let declarers = || class.behaviors.iter().filter_map(|behavior| checked.class(behavior.id)).chain([class]);
        if declarers().any(|declarer| declarer.first_values_call_endon) {
            self.begin_end_on();
        }
        let state = self.output.carries_state(class, self.unit).then_some(Operand::Reg(CONTEXT));
        let instance = self.code.mark();
        let receivers: Vec<_> = declarers().filter_map(|declarer| declarer.receiver).collect();
        // If no first value can see the instance, it is made whole in one step.
        let is_seen = !receivers.is_empty();
        let unset = self.constant(Constant::Unset);
        let early_value = |field| if is_seen { unset } else { self.first_value(field).unwrap_or(unset) };
        let values = class.fields.iter().map(early_value).chain(state).collect();
        self.at(class.line);
        self.code.result(instance, None, |dst| Op::NewObject { dst, layout, values });
        self.code.declare(instance, "<instance>", false);
        if is_seen {
            self.variables.extend(receivers.into_iter().map(|receiver| (receiver, Storage::Register(instance))));
            self.set_fields(class, instance, layout);
        }
        if let Some(init) = class.method("init") {
            let (function, arguments) = (self.output.method(init.body, self.unit), self.parameters());
            self.at(class.line);
            self.code.temporary(|dst| Op::Call { dst, function, context: Operand::Reg(instance), arguments });
        }
        self.finish(Operand::Reg(instance));
    }

    fn set_fields(&mut self, class: &'c Class, object: Reg, layout: LayoutId) {
        for (field, slot) in class.fields.iter().zip(0..) {
            let mark = self.code.mark();
            if let Some(value) = self.first_value(field) {
                self.code.emit(Op::SetSlot { object, layout, slot, value, first: true });
            }
            self.code.release(mark);
        }
    }

    /// A first value that a module's behavior gives is that module's code, although it is lowered here.
    fn first_value(&mut self, field: &'c Field) -> Option<Operand> {
        let giver = field.first_value.owner;
        let value = self.checked.class(giver.id)?.first_values[field.first_value.index].as_ref()?;
        let own_unit = self.unit;
        let typed =
            Typed::new(&field.name, field.declared_type.as_ref(), self.output.unit_of(field.declared_by, own_unit));
        self.unit = self.output.unit_of(giver, own_unit);
        let operand = self.typed_value(value, typed, value.line, None);
        self.unit = own_unit;
        Some(operand)
    }
}

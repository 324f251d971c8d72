//! The usual cases of the operations in `builtins::strict`, in place. The row does every other case.

mod arrays;
mod fields;
mod numbers;

use super::memory::Class;
use super::values::Val;
use super::{Flow, Pass};
use crate::ir::{Tag, Tags, TextId};
use crate::predict::Ty;
use crate::ssa::{Body, Type, Width};
use cog_runtime::builtins::{BuiltinId, Effect, Intrinsic, Strict};

/// One call of a row.
#[derive(Clone, Copy)]
struct Call<'v> {
    builtin: BuiltinId,
    op: Strict,
    arguments: &'v [Val],
    /// The second argument, if that is a string constant.
    name: Option<TextId>,
    /// What it is expected to give.
    ty: Ty,
}

/// The tags that a value has when the operation does not fail on its being null.
fn usual(value: Val) -> Tags {
    value.expected() - Tag::Null
}

/// Whether it gives its first argument, unless that is shared.
pub fn gives_same_array(builtin: BuiltinId) -> bool {
    matches!(builtin.row().intrinsic, Some(Intrinsic::Strict(Strict::Store | Strict::Remove)))
}

impl Pass<'_> {
    pub(super) fn strict(&mut self, builtin: BuiltinId, op: Strict, arguments: &[Val]) -> Flow<Val> {
        let name = arguments.get(1).and_then(|name| self.constant_texts.get(&name.payload)).copied();
        let types: Vec<Ty> = arguments.iter().map(|argument| self.expected_type(*argument)).collect();
        let origin = self.origin();
        let ty = self.shared.prediction.strict_result(self.program, (op, origin), &types, name);
        let call = Call { builtin, op, arguments, name, ty };
        match (op, arguments) {
            (Strict::Arithmetic(_) | Strict::Quotient | Strict::Step, &[a, b]) => self.strict_arithmetic(call, a, b),
            (Strict::Compare(op), &[a, b, _]) => self.strict_comparison(call, op, a, b),
            (Strict::IsNonzero | Strict::ToInt, &[number, ..]) => self.strict_conversion(call, number),
            (Strict::Abs | Strict::Floor | Strict::Ceil | Strict::Sqrt, [_]) | (Strict::Min | Strict::Max, [_, _]) => {
                self.leave_if_wide(arguments)?;
                self.on_numbers_or_by_row(call, arguments, Tags::NUMBER, |this, numbers| {
                    Ok(this.float_function(op, numbers))
                })
            }
            (Strict::Vector, [_, _, _]) => self.on_numbers_or_by_row(call, arguments, Tags::NUMBER, |this, parts| {
                this.leave_if_wide(parts)?;
                this.inline_vector(Intrinsic::NewVector(Tag::Vec3), parts)?.map_or_else(|| this.by_row(call), Ok)
            }),
            (Strict::BoolToInt, &[answer]) => {
                let answer = self.require(answer, Tag::Bool)?;
                let int = self.payload_word(answer);
                Ok(self.tagged(Tag::Int, int))
            }
            (Strict::IsPresent, &[value]) => {
                let in_place = |this: &mut Self, value: Val| {
                    let answer = this.has_tags(value, Tags::ANY - Tag::Null);
                    Ok(this.tagged(Tag::Bool, answer))
                };
                self.in_place_or_by_row(call, value, Tags::ANY - Tag::Object, in_place)
            }
            (Strict::Admits(tags), &[value]) => self.in_place_or_by_row(call, value, tags, |_, value| Ok(value)),
            (Strict::Global(offset), _) => {
                let map = self.builder.load_fixed(Type::Int, Width::Whole, Body::WORLD, offset);
                Ok(Val { ty, ..self.tagged(Tag::Map, map) })
            }
            (Strict::Size, &[container]) => self.strict_size(call, container),
            (Strict::Element | Strict::ElementOrNull | Strict::ElementToChange, &[container, key]) => {
                self.strict_element(call, container, key)
            }
            (Strict::Store, &[array, key, value]) => self.strict_store(call, array, key, value),
            (Strict::Remove, &[array, key]) => self.strict_remove(call, array, key),
            (Strict::Share, &[value]) => self.share(value).map(|()| self.null()),
            (Strict::Field | Strict::FieldOrNull | Strict::SetField, &[object, ..]) => self.strict_field(call, object),
            _ => self.by_row(call),
        }
    }

    fn expected_type(&mut self, value: Val) -> Ty {
        let mut ty = self.shared.prediction.types.narrow(value.ty, value.tags);
        ty.tags = value.expected();
        ty
    }

    fn by_row(&mut self, call: Call) -> Flow<Val> {
        let result = Val { ty: call.ty, ..self.run_builtin(call.builtin, call.arguments)? };
        let may_be_entity = call.arguments.first().is_some_and(|first| self.refined(*first).tags.has(Tag::Object));
        match call.op {
            // An entity's field may be a host's function, which can change anything and must not be called twice.
            Strict::Field | Strict::FieldOrNull | Strict::SetField | Strict::Likely(_)
                if may_be_entity && !self.program.tables.host.functions.is_empty() =>
            {
                self.forget_all();
                return Ok(result);
            }
            Strict::SetField => {
                self.forget(|class| matches!(class, Class::Field(..) | Class::Entry(..) | Class::Shared))
            }
            Strict::Store | Strict::Remove => self.forget(|class| matches!(class, Class::Entry(..))),
            Strict::Arithmetic(_) | Strict::Compare(_) | Strict::Element | Strict::ElementOrNull | Strict::Size => {}
            _ => self.forget(|class| matches!(class, Class::Shared | Class::Entry(..))),
        }
        if call.builtin.row().effect == Effect::None { self.settled(result) } else { Ok(result) }
    }

    /// Does the work where the value has one of the tags. The row is only reached if others are expected too.
    fn in_place_or_by_row(
        &mut self,
        call: Call,
        value: Val,
        tags: Tags,
        work: impl FnOnce(&mut Self, Val) -> Flow<Val>,
    ) -> Flow<Val> {
        if !value.expected().meets(tags) {
            return self.by_row(call);
        }
        if usual(value).within(tags) {
            let value = self.require(value, value.expected() & tags)?;
            return work(self, value);
        }
        let in_place = |this: &mut Self| {
            let value = this.narrow(value, value.expected() & tags);
            work(this, value)
        };
        let has_tags = self.has_tags(value, value.expected() & tags);
        self.either_value(has_tags, in_place, |this| this.by_row(call))
    }

    /// As `in_place_or_by_row`, for each of several values.
    fn on_numbers_or_by_row(
        &mut self,
        call: Call,
        values: &[Val],
        tags: Tags,
        work: impl FnOnce(&mut Self, &[Val]) -> Flow<Val>,
    ) -> Flow<Val> {
        let wanted: Vec<(Val, Tags)> = values.iter().map(|value| (*value, value.expected() & tags)).collect();
        if wanted.iter().any(|(_, tags)| tags.is_empty()) {
            return self.by_row(call);
        }
        let in_place = |this: &mut Self| {
            let values: Vec<Val> = wanted.iter().map(|(value, tags)| this.narrow(*value, *tags)).collect();
            work(this, &values)
        };
        let have_tags = self.all_have_tags(&wanted);
        if values.iter().all(|value| usual(*value).within(tags)) {
            self.guard(have_tags)?;
            return in_place(self);
        }
        self.either_value(have_tags, in_place, |this| this.by_row(call))
    }
}

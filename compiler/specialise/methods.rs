//! `receiver.name(...)`: finding what it calls, for each kind of receiver that is expected.

use super::values::Val;
use super::{Flow, Pass};
use crate::ir::{FunctionId, LayoutId, LayoutKind, Tag, Tags, TextId};
use crate::plan::explain::Event;
use crate::ssa::{Binary, Type, V, Width};
use cog_runtime::abi::{self, Helper};
use cog_runtime::builtins::BuiltinId;
use cog_runtime::declarations::HostKind;

#[derive(Clone, Copy)]
enum Target {
    Function(FunctionId),
    Builtin(BuiltinId),
    /// A field that holds a function.
    Field(u32),
}

impl Pass<'_> {
    /// The receiver is the first of the arguments.
    pub(super) fn call_method(&mut self, name: TextId, on_array: Option<FunctionId>, arguments: &[Val]) -> Flow {
        let slow = |this: &mut Self| {
            this.tally(Event::Delegated);
            let frame = this.callee_frame(arguments);
            let numbers = [arguments.len() - 1, name.index(), on_array.map_or(0, |function| function.index() + 1)];
            let [count, name, on_array] = numbers.map(|number| this.builder.size(number));
            let (status, ty) =
                (this.builder.helper(Helper::CallMethod, &[frame, count, name, on_array]), this.predicted_result());
            let result = this.finish_generic_call(status, frame, ty);
            this.give(result)
        };
        let (program, receiver) = (self.program, arguments[0]);
        let target_for = |tag: Tag| match on_array.filter(|_| tag == Tag::Array) {
            Some(function) => Some(Target::Function(function)),
            None => program.builtin_method(tag, None, name).map(Target::Builtin),
        };
        let plain = (Tags::ANY - Tags::WITH_LAYOUT)
            .iter()
            .filter(|tag| target_for(*tag).is_some())
            .fold(Tags::NONE, |tags, tag| tags | tag);
        let on_map = if target_for(Tag::Map).is_some() { Tag::Map.into() } else { Tags::NONE };
        let handled =
            if receiver.ty.is_open() || !receiver.is_predicted() { plain | on_map } else { plain | Tags::WITH_LAYOUT };
        let each = |this: &mut Self, receiver: Val, tag: Tag| {
            let arguments = [&[receiver], &arguments[1..]].concat();
            match target_for(tag).filter(|_| !Tags::WITH_LAYOUT.has(tag)) {
                Some(target) => this.call_target(target, None, arguments),
                None => this.call_by_layout(name, arguments, &slow),
            }
        };
        self.by_tag(receiver, (handled, plain | Tags::WITH_LAYOUT), each, &slow)
    }

    fn call_by_layout(&mut self, name: TextId, arguments: Vec<Val>, slow: &dyn Fn(&mut Self) -> Flow) -> Flow {
        let (program, receiver) = (self.program, arguments[0]);
        let Some(layouts) = self.layouts_of(receiver) else { return self.call_on_any_layout(name, arguments, slow) };
        // A function under any key of a map could be the one that hides a built-in method.
        let holds_functions =
            receiver.is(Tag::Map) && self.shared.prediction.values(receiver.ty).tags.meets(Tags::CALLABLE);
        let target_in = |id: LayoutId| {
            let layout = program.tables.layout(id);
            let builtin = program.builtin_method(layout.tag(), Some(id), name);
            let target = match (layout.method(name), layout.slot_of(name), builtin) {
                (Some(method), ..) => Target::Function(method),
                (_, Some(slot), None) => Target::Field(slot as u32),
                (_, None, Some(builtin))
                    if !holds_functions && program.host_member(id, HostKind::Method, name).is_none() =>
                {
                    Target::Builtin(builtin)
                }
                _ => return None,
            };
            Some((id, target))
        };
        let targets: Vec<(LayoutId, Target)> = layouts.iter().filter_map(|layout| target_in(*layout)).collect();
        // An instance without the method is an error, and so is not worth a path.
        let may_succeed = |id: &LayoutId| {
            target_in(*id).is_none()
                && (receiver.is(Tag::Map)
                    || matches!(program.tables.layout(*id).kind, LayoutKind::Native | LayoutKind::Host)
                    || program.tables.layout(*id).slot_of(name).is_some())
        };
        let rest = (targets.is_empty() || layouts.iter().any(may_succeed)).then_some(slow);
        let each = |this: &mut Self, (layout, target): (LayoutId, Target)| {
            this.call_target(target, Some(layout), arguments.clone())
        };
        let cases: Vec<(u32, (LayoutId, Target))> = targets.iter().map(|target| (target.0.0, *target)).collect();
        let number = self.layout_number(receiver);
        self.dispatch_on(number, &cases, each, rest)
    }

    /// A map's built-in method is the same for every layout that has no key to hide it.
    fn call_on_any_layout(&mut self, name: TextId, arguments: Vec<Val>, slow: &dyn Fn(&mut Self) -> Flow) -> Flow {
        let map = arguments[0];
        let builtin = self.program.builtin_method(Tag::Map, None, name);
        let Some(builtin) =
            builtin.filter(|builtin| map.is(Tag::Map) && builtin.row().accepts_count(arguments.len() - 1))
        else {
            return slow(self);
        };
        let (has_no_field, holds_functions) = (self.lacks_member(map, name), self.holds_functions(map)?);
        let has_no_functions = self.builder.not(holds_functions);
        let is_plain = self.builder.binary(Binary::And, has_no_field, has_no_functions);
        self.either(is_plain, |this| this.call_builtin(builtin, &arguments), slow)
    }

    fn call_target(&mut self, target: Target, layout: Option<LayoutId>, arguments: Vec<Val>) -> Flow {
        match (target, layout) {
            (Target::Function(function), _) => self.call_counted(function, arguments),
            (Target::Field(slot), Some(layout)) => {
                let callee = self.load_field(arguments[0], layout, slot)?;
                // The error for anything else names the field, which only generic code does.
                let callee = self.require(callee, Tags::CALLABLE)?;
                self.call_value(callee, &arguments[1..])
            }
            (Target::Builtin(builtin), _) if builtin.row().accepts_count(arguments.len() - 1) => {
                if arguments[0].is(Tag::Map) {
                    let holds_functions = self.holds_functions(arguments[0])?;
                    let has_none = self.builder.not(holds_functions);
                    self.guard(has_none)?;
                }
                self.call_builtin(builtin, &arguments)
            }
            _ => Err(self.exit()),
        }
    }

    /// Whether the map's table ever held one, which could hide a built-in method.
    fn holds_functions(&mut self, map: Val) -> Flow<V> {
        let table = self.builder.load(map.payload, abi::MAP_TABLE);
        let has_table = self.is_nonzero(table);
        self.both_hold(has_table, |this| {
            let flag = this.builder.load_as(Type::Int, Width::U8, table, abi::DETAIL);
            this.is_nonzero(flag)
        })
    }
}

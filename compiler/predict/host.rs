//! What a host gives to scripts, and what it may call. Declarations and annotations are the only hints.

use super::{Prediction, Site, Store, Ty};
use crate::ir::{FunctionId, FunctionKind, HostId, LayoutId, Op, Program, Tag, Tags, TextId, TypeId};
use cog_runtime::declarations::HostKind;

impl Program {
    pub fn host_member(&self, layout: LayoutId, kind: HostKind, name: TextId) -> Option<HostId> {
        self.tables.host.find(kind, Some(self.tables.host_type(layout)?), self.tables.text(name))
    }
}

impl Prediction {
    pub fn host_result(&mut self, program: &Program, function: HostId) -> Ty {
        let Some(written) = &program.tables.host.functions[function.index()].result else { return Ty::UNKNOWN };
        let name = written.trim_end_matches('?');
        let layout = program.tables.host_layout(name);
        let ty = match (Tags::ANY.iter().find(|tag| tag.name() == name), layout) {
            (Some(tag), _) => self.types.narrow(Ty::UNKNOWN, tag.into()),
            (_, Some(layout)) => self.types.site(Site::Object(layout)),
            _ => Ty::UNKNOWN,
        };
        if name == written { ty } else { self.with_tags(ty, Tag::Null) }
    }

    /// Supposes that the host calls each function that no script does.
    pub(super) fn add_what_a_host_may_call(&mut self, program: &Program) {
        let mut is_named = vec![false; program.functions.len()];
        for (caller, function) in program.functions.iter().enumerate() {
            for (_, op) in function.ops() {
                if let Op::Call { function: callee, .. } = op {
                    is_named[callee.index()] |= callee.index() != caller;
                }
            }
        }
        let mut exported = Vec::new();
        for unit in &program.tables.units {
            let state = if unit.is_module { Ty::of(Tag::Object) } else { self.types.site(Site::Object(unit.state)) };
            exported.extend(program.tables.layout(unit.state).methods.iter().map(|(_, function)| (*function, state)));
            exported.extend(unit.classes.iter().map(|(_, constructor)| (*constructor, state)));
        }
        // Those that nothing names come first, since they say what the others are given.
        exported.sort_by_key(|(function, _)| {
            (
                program.functions[function.index()].signature.kind == FunctionKind::Constructor,
                is_named[function.index()],
            )
        });
        for (layout, _) in program.tables.units.iter().flat_map(|unit| &unit.classes) {
            let instance = self.types.site(Site::Object(*layout));
            exported.extend(program.tables.layout(*layout).methods.iter().map(|(_, method)| (*method, instance)));
        }
        for (function, context) in exported {
            self.call_if_unreached(program, function, context);
        }
        // A function value that no script calls has probably been handed to the host.
        for function in (0..program.functions.len()).map(FunctionId::new) {
            if !self.read(Store::Parameter(function, 0)).tags.is_empty() {
                self.call_if_unreached(program, function, Ty::NOTHING);
            }
        }
    }

    fn call_if_unreached(&mut self, program: &Program, id: FunctionId, context: Ty) {
        if self.summaries[id.index()].is_reached {
            return;
        }
        let function = &program.functions[id.index()];
        // A mere way into a function that scripts call would only blur what they say about it.
        let leads_on = |op: &Op| matches!(op, Op::Call { function, .. } if self.summaries[function.index()].is_reached);
        if function.signature.kind == FunctionKind::Builtin && function.ops().any(|(_, op)| leads_on(op)) {
            return;
        }
        let mut argument = |index: u32| {
            let hint: Option<TypeId> = function.hints.get(index as usize).copied().flatten();
            let ty = hint.map_or(Ty::UNKNOWN, |rule| self.coerced(program, Ty::UNKNOWN, rule));
            if index < function.signature.required { ty } else { self.with_tags(ty, Tag::Unset) }
        };
        let arguments: Vec<Ty> = (0..function.signature.parameters).map(&mut argument).collect();
        self.call(program, id, context, &arguments);
        self.settle(program);
    }
}

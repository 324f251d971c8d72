//! What the host's declarations add to a program: layouts, the names of members, and functions as values.

use super::functions::{Body, signature};
use super::interner::Interner;
use crate::cog::check::tree::Arity;
use crate::ir::{
    Field, FunctionId, FunctionKind, HostId, LayoutId, LayoutKind, Op, Operand, Reg, Signature, Tag, Test, TextId,
    Wrapped,
};
use cog_runtime::declarations::Declarations;

impl Interner {
    /// The host can hand a script any of its types, so each gets a layout whether or not a script names it.
    pub fn declare_host(&mut self, host: &Declarations) -> Vec<LayoutId> {
        let mut layouts = Vec::new();
        for declared in &host.types {
            let layout = self.new_layout(&declared.name, LayoutKind::Host, []);
            let handle = Field { constant: true, ..Field::plain(TextId::HANDLE) };
            self.tables.layouts[layout.index()].fields.push(handle);
            layouts.push(layout);
        }
        for member in host.functions.iter().filter(|function| function.has_receiver()) {
            self.text(&member.name);
        }
        self.tables.host = host.clone();
        layouts
    }
}

impl Body<'_, '_> {
    /// The function that stands for a host's where that is a value.
    pub(super) fn host_wrapper(&mut self, function: HostId) -> FunctionId {
        if let Some(known) = self.output.wrappers.get(&Wrapped::Host(function)) {
            return *known;
        }
        let (id, declared) = (self.output.reserve_function(), &self.output.host.functions[function.index()]);
        self.output.wrappers.insert(Wrapped::Host(function), id);
        let arity = Arity { required: declared.required(), parameters: declared.most().unwrap_or(1) };
        let spreads = declared.is_variadic;
        let signature = Signature { variadic: spreads, ..signature(&declared.name, FunctionKind::Builtin, arity) };
        let mut body = self.output.begin(id, signature, self.unit, self.code.place.line);
        for (parameter, register) in declared.parameters.iter().zip((1..).map(Reg)) {
            let Some(default) = &parameter.default else { continue };
            let (given, default) = (body.code.new_label(), body.literal(&default.into()));
            let test = Test::Tagged(Operand::Reg(register), Tag::Unset.into());
            body.code.emit(Op::Branch { test, when: false, to: given });
            body.code.copy(register, default);
            body.code.place_label(given);
        }
        let arguments = body.parameters();
        let result = body.code.temporary(|dst| Op::Host { dst, function, arguments, spreads });
        body.finish(Operand::Reg(result));
        id
    }
}

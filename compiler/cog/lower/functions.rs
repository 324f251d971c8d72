//! The frame around any function's code: its signature, its parameters and its end.

use super::Output;
use super::emitter::Emitter;
use super::unwinding::{EndOn, Finally, LoopExits};
use super::variables::{StateAccess, Storage};
use crate::cog::check::tree::{self, Arity, ItemId, Literal, VariableId};
use crate::ir::{
    Constant, FunctionId, FunctionKind, Op, Operand, Place, Reg, Signature, Tag, Test, TextId, TypeId, UnitId,
};
use rustc_hash::FxHashMap;

pub const CONTEXT: Reg = Reg(0);

/// One function, while it is being lowered.
pub struct Body<'o, 'c> {
    pub output: &'o mut Output<'c>,
    pub checked: &'c tree::Program,
    pub code: Emitter,
    pub id: FunctionId,
    pub signature: Signature,
    pub hints: Vec<Option<TypeId>>,
    /// The unit whose code this is.
    pub unit: UnitId,
    /// In a copy of a prelude method, every operation has the place of the call.
    pub keeps_place: bool,
    pub state: StateAccess,
    pub variables: FxHashMap<VariableId, Storage>,
    pub loops: Vec<LoopExits>,
    pub finallys: Vec<Finally>,
    pub end_on: Option<EndOn>,
}

pub fn signature(name: &str, kind: FunctionKind, arity: Arity) -> Signature {
    let (required, parameters) = (arity.required as u32, arity.parameters as u32);
    Signature { name: name.to_owned(), owner: None, kind, required, parameters, variadic: false }
}

impl<'c> Output<'c> {
    pub(super) fn begin(&mut self, id: FunctionId, signature: Signature, unit: UnitId, line: u32) -> Body<'_, 'c> {
        Body {
            checked: self.checked,
            code: Emitter::new(Place { file: self.units[unit.index()].file, line }, signature.parameters),
            output: self,
            id,
            signature,
            hints: Vec::new(),
            unit,
            keeps_place: false,
            state: StateAccess::None,
            variables: FxHashMap::default(),
            loops: Vec::new(),
            finallys: Vec::new(),
            end_on: None,
        }
    }

    pub(super) fn lower_top_level(&mut self, unit: UnitId) {
        let function = &self.checked.files[self.units[unit.index()].source.index()].top_level;
        let signature = signature(&self.unit(unit).name, FunctionKind::TopLevel, Arity::default());
        let body = self.begin(self.unit(unit).top_level, signature, unit, function.line);
        Body { state: StateAccess::Context, ..body }.define(function);
    }

    pub(super) fn lower_top_level_function(&mut self, unit: UnitId, id: ItemId, function: &tree::Function) {
        let signature = signature(&self.checked.item(id).name, FunctionKind::Named, function.arity);
        let body = self.begin(self.homes[&(unit, id)].function, signature, unit, function.line);
        Body { state: StateAccess::Context, ..body }.define(function);
    }
}

impl Body<'_, '_> {
    pub(super) fn define(mut self, function: &tree::Function) {
        self.variables.extend(function.receiver.map(|receiver| (receiver, Storage::Register(CONTEXT))));
        if function.calls_endon {
            self.begin_end_on();
        }
        for (parameter, register) in function.parameters.iter().zip((1..).map(Reg)) {
            if let Some(default) = &parameter.default {
                let given = self.code.new_label();
                let test = Test::Tagged(Operand::Reg(register), Tag::Unset.into());
                self.code.emit(Op::Branch { test, when: false, to: given });
                self.value_into(default, register);
                self.code.place_label(given);
            }
            self.bind(parameter.variable, register);
            self.hints.push(parameter.hint.as_ref().map(|hint| self.output.rule(hint, self.unit)));
        }
        self.statements(&function.body.statements);
        let result = match &function.body.value {
            Some(value) => self.value(value),
            None => self.constant(Constant::Null),
        };
        self.finish(result);
    }

    /// Returns `result`, if the code can get this far.
    pub(super) fn finish(mut self, result: Operand) {
        if self.code.is_reachable() {
            self.return_value(result);
        }
        self.finish_end_on();
        self.output.functions[self.id.index()] = Some(self.code.finish(self.signature, self.hints));
    }

    pub(super) fn parameters(&self) -> Vec<Operand> {
        (1..=self.signature.parameters).map(|index| Operand::Reg(Reg(index))).collect()
    }

    pub(super) fn at(&mut self, line: u32) {
        if !self.keeps_place {
            self.code.place = Place { file: self.output.units[self.unit.index()].file, line };
        }
    }

    pub(super) fn text(&mut self, text: &str) -> TextId {
        self.output.interner.text(text)
    }

    pub(super) fn literal(&mut self, literal: &Literal) -> Operand {
        Operand::Constant(self.output.interner.constant(literal))
    }

    pub(super) fn constant(&mut self, constant: Constant) -> Operand {
        self.literal(&Literal::Scalar(constant))
    }

    pub(super) fn int(&mut self, value: i64) -> Operand {
        self.constant(Constant::Int(value))
    }

    pub(super) fn known_value(&self, operand: Operand) -> Option<Constant> {
        match operand {
            Operand::Constant(id) => Some(self.output.interner.tables.constants[id.index()]),
            Operand::Reg(_) => None,
        }
    }
}

//! Cuts the first value of each script variable and field out of the top level or the constructor that gives it.
//!
//! A literal is only noted. Anything else becomes a function of its own, a copy of those operations,
//! so that a variable which an edit has added can be given its value with nothing else run again.

use super::Outliner;
use super::code::blank;
use super::digest::Digest;
use crate::ir::{Constant, Function, FunctionId, FunctionKind, Handler, HandlerId, HandlerKind, Instruction};
use crate::ir::{LayoutId, LayoutKind, Op, Operand, Pc, Reg, Signature, UnitId};
use cog_runtime::builtins::Effect;
use cog_runtime::image::FirstValue;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The operations that leave one field's first value in `value`.
struct Cut {
    slot: u32,
    ops: Range<usize>,
    value: Operand,
    /// The register that has the instance, if the operations can see it.
    instance: Option<Reg>,
    /// The operation that stores it.
    store: Pc,
}

/// For each operation, the first that jumps forward to it, or else itself.
pub fn earliest_jumps(function: &Function) -> Vec<usize> {
    let mut earliest: Vec<usize> = (0..function.code.len()).collect();
    for (pc, op) in function.ops() {
        op.jump_target().into_iter().for_each(|to| earliest[to.index()] = earliest[to.index()].min(pc.index()));
    }
    earliest
}

/// Where the expression begins that has left `value` before `end`. It reads no register from before that but the context and the known.
pub fn start_of(
    function: &Function,
    jumps: &[usize],
    value: Operand,
    end: usize,
    is_known: &dyn Fn(Reg) -> bool,
) -> Option<usize> {
    let Operand::Reg(result) = value else { return Some(end) };
    let is_given = |register: &Reg| *register == Reg(0) || is_known(*register);
    let mut wanted: Vec<Reg> = [result].into_iter().filter(|register| !is_given(register)).collect();
    let (mut start, mut entered_from) = (end, if wanted.is_empty() { end } else { jumps[end] });
    while !wanted.is_empty() || entered_from < start {
        start = start.checked_sub(1).filter(|start| *start >= 2)?;
        let op = &function.code[start].op;
        let written = op.writes();
        wanted.retain(|register| !written.contains(register));
        wanted.extend(op.reads().filter(|register| !is_given(register)));
        // A jump to its first operation comes from the statement before.
        if !wanted.is_empty() || entered_from < start {
            entered_from = entered_from.min(jumps[start]);
        }
    }
    Some(start)
}

/// Whether nothing in them leads anywhere but to another of them, or to their end.
pub fn is_whole(function: &Function, ops: &Range<usize>) -> bool {
    let is_inside = |pc: Pc| (ops.start..=ops.end).contains(&pc.index());
    let outer = function.code[ops.end].handler;
    ops.clone().map(Pc::new).all(|pc| {
        let own = function.code[pc.index()].handler.filter(|own| Some(*own) != outer);
        let landing = own.and_then(|own| function.handlers[own.index()].kind.target());
        function.op(pc).clone().position_mut().copied().into_iter().chain(landing).all(is_inside)
    })
}

impl Outliner<'_> {
    pub(super) fn add_first_values(&mut self, first_unit: usize) {
        let mut computed = Vec::new();
        for unit in (first_unit..self.program.tables.units.len()).map(UnitId::new) {
            let own = &self.program.tables.units[unit.index()];
            for (layout, maker) in own.classes.iter().copied().chain([(own.state, own.top_level)]).collect::<Vec<_>>() {
                for cut in self.cuts(layout, &self.program.functions[maker.index()]) {
                    computed.extend(self.add_first_value(unit, layout, maker, &cut).map(|id| (layout, cut.slot, id)));
                }
            }
        }
        let mut known = FxHashMap::default();
        for (layout, slot, function) in computed {
            let digest = Digest::of_reachable(function, &mut known, |id| self.dependence(id));
            self.outline.layouts[layout.index()].fields[slot as usize].digest = digest.0;
        }
    }

    pub(super) fn is_unset(&self, value: Operand) -> bool {
        matches!(value, Operand::Constant(id) if self.program.tables.constants[id.index()] == Constant::Unset)
    }

    fn cuts(&self, own: LayoutId, function: &Function) -> Vec<Cut> {
        let (mut cuts, jumps) = (Vec::new(), earliest_jumps(function));
        for (store, op) in function.ops() {
            match *op {
                Op::SetSlot { object, layout, slot, value, first: true } if layout == own => {
                    // A module fetches its state last of all.
                    let is_fetched =
                        matches!(function.op(Pc(store.0 - 1)), Op::ModuleState { dst, .. } if *dst == object);
                    let end = store.index() - usize::from(is_fetched);
                    let instance = (self.outline.layout(own).kind == LayoutKind::Instance).then_some(object);
                    let start = start_of(function, &jumps, value, end, &|register| Some(register) == instance);
                    cuts.extend(start.map(|start| Cut { slot, ops: start..end, value, instance, store }));
                }
                Op::NewObject { layout, ref values, .. } if layout == own => {
                    let mut end = store.index();
                    for (slot, &value) in values.iter().enumerate().rev() {
                        let Some(start) = start_of(function, &jumps, value, end, &|_| false) else { break };
                        cuts.push(Cut { slot: slot as u32, ops: start..end, value, instance: None, store });
                        end = start;
                    }
                }
                _ => {}
            }
        }
        cuts.retain(|cut| is_whole(function, &cut.ops));
        cuts.retain(|cut| {
            !self.is_unset(cut.value) && !self.outline.layout(own).fields[cut.slot as usize].name.starts_with('<')
        });
        cuts
    }

    /// Gives the function that it added, if the value needs one.
    fn add_first_value(&mut self, unit: UnitId, layout: LayoutId, maker: FunctionId, cut: &Cut) -> Option<FunctionId> {
        let (function, id) = (&self.program.functions[maker.index()], FunctionId::new(self.program.functions.len()));
        let (code, field) = (&function.code[cut.ops.clone()], &self.outline.layout(layout).fields[cut.slot as usize]);
        if field.first.is_some() {
            return None;
        }
        let has_effects = |instruction: &Instruction| match instruction.op {
            Op::Builtin { builtin, .. } => builtin.row().effect != Effect::None,
            ref op => op.call_result().is_some(),
        };
        let (first, digest) = match (cut.value, code) {
            (Operand::Constant(constant), _) => (FirstValue::Constant(constant), self.constant_digest(constant)),
            (_, [Instruction { op: Op::NewArray { items, .. }, .. }]) if items.is_empty() => {
                (FirstValue::EmptyArray, Digest(1))
            }
            (_, [Instruction { op: Op::NewObject { layout: LayoutId::EMPTY_MAP, .. }, .. }]) => {
                (FirstValue::EmptyMap, Digest(2))
            }
            _ => (FirstValue::Computed { function: id, has_effects: code.iter().any(has_effects) }, Digest(0)),
        };
        let is_of_class = self.outline.layout(layout).kind == LayoutKind::Instance;
        let owner = is_of_class.then(|| self.outline.layout(layout).name.clone());
        let line = code.first().unwrap_or(&function.code[cut.store.index()]).place.line;
        let spellings = self.program.keys.units.get(unit.index()).map(|key| &key.spellings);
        let written = spellings.and_then(|all| all.get(owner.as_ref().unwrap_or(&field.name)).copied());
        let made =
            matches!(first, FirstValue::Computed { .. }).then(|| copy_out(function, layout, cut, &field.name, owner));
        let field = &mut self.outline.layouts[layout.index()].fields[cut.slot as usize];
        (field.first, field.digest, field.declared_at, field.line) = (Some(first), digest.0, cut.store, line);
        field.written = written.filter(|_| made.is_some() && field.is_constant);
        self.outline.functions.push(blank(self.program.functions.push_mut(made?)));
        self.settle(id, Some(unit), None);
        self.describe(id);
        Some(id)
    }
}

fn copy_out(function: &Function, layout: LayoutId, cut: &Cut, name: &str, owner: Option<String>) -> Function {
    let store = &function.code[cut.store.index()];
    let parameters = u32::from(owner.is_some());
    let deepest = function.code[cut.ops.clone()].iter().map(|instruction| instruction.depth).max().unwrap_or(0);
    let registers = deepest.max(store.depth) + 1;
    let place = function.code[cut.ops.start].place;
    let own = |op: Op, depth: u32| Instruction { op, place, handler: None, depth };
    let mut code = vec![own(Op::Enter, 1 + parameters), own(Op::Start, 1 + parameters)];
    // The last register keeps the instance, since the operations may use the parameter's.
    let object = if owner.is_some() { Reg(registers - 1) } else { Reg(0) };
    for dst in [object].into_iter().chain(cut.instance).filter(|_| owner.is_some()) {
        code.push(own(Op::Move { dst, value: Operand::Reg(Reg(1)) }, registers));
    }
    let first = code.len() as u32;
    let shifted = |pc: Pc| Pc(pc.0 - cut.ops.start as u32 + first);
    // The regions that began outside it are left behind.
    let inner = function.code[cut.ops.clone()].iter().filter(|each| each.handler != store.handler);
    let inner = inner.filter_map(|each| each.handler).map(HandlerId::index);
    let inner = inner.clone().min().unwrap_or(0)..inner.max().map_or(0, |last| last + 1);
    let region = |id: Option<HandlerId>| {
        id.filter(|id| inner.contains(&id.index())).map(|id| HandlerId::new(id.index() - inner.start))
    };
    for instruction in &function.code[cut.ops.clone()] {
        let mut op = instruction.op.clone();
        op.position_mut().into_iter().for_each(|pc| *pc = shifted(*pc));
        code.push(Instruction { op, place: instruction.place, handler: region(instruction.handler), depth: registers });
    }
    code.push(own(Op::SetSlot { object, layout, slot: cut.slot, value: cut.value, first: true }, registers));
    code.push(own(Op::Return { value: cut.value }, registers));
    let handler = |handler: &Handler| {
        let mut kind = handler.kind;
        if let HandlerKind::Catch(pc) | HandlerKind::Finally(pc) | HandlerKind::EndOn(pc) = &mut kind {
            *pc = shifted(*pc);
        }
        Handler { kind, register: handler.register, parent: region(handler.parent) }
    };
    let (name, kind) = (format!("<first {name}>"), FunctionKind::TopLevel);
    Function {
        signature: Signature { name, owner, kind, required: parameters, parameters, variadic: false },
        registers,
        code,
        handlers: function.handlers[inner.clone()].iter().map(handler).collect(),
        hints: Vec::new(),
        claims: 0,
        variables: Vec::new(),
        waits: Vec::new(),
    }
}

//! Finds what generated code takes for granted.
//!
//! `GetSlot` and `SetSlot` do not check their object's layout, nor `NewFunction` that its context is
//! an object. Each such use is followed backward, through registers, slots and contexts, to where
//! the value was made. Every place on the way is one that a value from outside could arrive in.

use super::paths::{Paths, landings};
use crate::ir::{FunctionId, LayoutId, Op, Operand, Pc, Program, Reg};
use cog_runtime::image::{Fact, Survey, Trust};
use rustc_hash::{FxHashMap, FxHashSet};

/// A register, just before an operation.
type Spot = (FunctionId, Pc, Reg);

/// A place that is filled from registers, anywhere in the program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Store {
    Slot(LayoutId, u32),
    Context(FunctionId),
}

struct Search<'p> {
    program: &'p Program,
    paths: &'p [Paths],
    writers: FxHashMap<Store, Vec<Spot>>,
    /// The layouts that have each function as a method.
    owners: FxHashMap<FunctionId, Vec<LayoutId>>,
    stores: FxHashSet<(Store, Trust)>,
    /// A bit for each operation before which the register is trusted.
    registers: FxHashMap<(FunctionId, Reg, Trust), Vec<u64>>,
    open: Vec<(Spot, Trust)>,
}

pub fn add_to(survey: &mut Survey, program: &Program, paths: &[Paths]) {
    let (writers, owners, stores, registers) = Default::default();
    let mut search = Search { program, paths, writers, owners, stores, registers, open: Vec::new() };
    search.index_program();
    while let Some((spot, trust)) = search.open.pop() {
        search.follow(spot, trust);
    }
    for (store, trust) in search.stores {
        match store {
            Store::Slot(layout, slot) => survey.slots[layout.index()].push((slot, trust)),
            Store::Context(function) => survey.facts[function.index()].push(Fact::Context(trust)),
        }
    }
    survey.slots.iter_mut().for_each(|slots| slots.sort_unstable());
    for ((id, register, trust), bits) in search.registers {
        let (function, before) =
            (&program.functions[id.index()], |pc: Pc| bits[pc.index() / 64] >> (pc.0 % 64) & 1 != 0);
        // A waiting call has had its operands, so only what comes after it counts.
        let is_trusted = |pc: Pc| {
            let returns = function.op(pc).call_result().map(|dst| (Pc(pc.0 + 1), dst));
            landings(function, pc).chain(returns).any(|(to, written)| written != register && before(to))
        };
        let stretches = paths[id.index()].stretches(is_trusted).into_iter();
        survey.facts[id.index()].extend(stretches.map(|(first, last)| Fact::Register(register, trust, first, last)));
    }
}

impl Search<'_> {
    fn index_program(&mut self) {
        for (layout, id) in self.program.tables.layouts.iter().zip((0..).map(LayoutId)) {
            layout.methods.iter().for_each(|(_, method)| self.owners.entry(*method).or_default().push(id));
        }
        for (function, id) in self.program.functions.iter().zip((0..).map(FunctionId)) {
            function.ops().for_each(|(pc, op)| self.index_op(id, pc, op));
        }
    }

    fn index_op(&mut self, id: FunctionId, pc: Pc, op: &Op) {
        let mut fills = |store: Store, value: Operand| {
            if let Operand::Reg(register) = value {
                self.writers.entry(store).or_default().push((id, pc, register));
            }
        };
        match *op {
            Op::NewObject { layout, ref values, .. } => {
                values.iter().zip(0..).for_each(|(value, slot)| fills(Store::Slot(layout, slot), *value));
            }
            Op::SetSlot { layout, slot, value, .. } => fills(Store::Slot(layout, slot), value),
            Op::Call { function, context, .. } | Op::NewFunction { function, context: Some(context), .. } => {
                fills(Store::Context(function), context);
            }
            _ => {}
        }
        match *op {
            Op::GetSlot { object, layout, .. } | Op::SetSlot { object, layout, .. } => {
                self.open.push(((id, pc, object), Trust::Layout(layout)));
            }
            Op::NewFunction { context: Some(Operand::Reg(context)), .. } => {
                self.open.push(((id, pc, context), Trust::Object));
            }
            _ => {}
        }
    }

    fn follow(&mut self, (id, pc, register): Spot, trust: Trust) {
        let function = &self.program.functions[id.index()];
        let bits = self.registers.entry((id, register, trust)).or_insert_with(|| vec![0; function.code.len() / 64 + 1]);
        let (word, bit) = (&mut bits[pc.index() / 64], 1 << (pc.0 % 64));
        if std::mem::replace(word, *word | bit) & bit != 0 {
            return;
        }
        let leaps = self.paths[id.index()].leaps_to(pc).iter().filter(|leap| leap.overwrites != Some(register));
        self.open.extend(leaps.map(|leap| ((id, leap.from, register), trust)));
        let Some(before) = pc.0.checked_sub(1).map(Pc) else {
            match register {
                Reg(0) => self.trust_store(Store::Context(id), trust),
                // Only the runtime calls a function that trusts a parameter, so it must never become a value.
                _ => _ = self.stores.insert((Store::Context(id), Trust::Unknown)),
            }
            return;
        };
        match function.op(before) {
            op if !op.falls_through() => {}
            op if op.dst() == Some(register) => self.follow_result(id, before, op, trust),
            _ => self.open.push(((id, before, register), trust)),
        }
    }

    fn follow_result(&mut self, id: FunctionId, pc: Pc, op: &Op, trust: Trust) {
        match *op {
            Op::Move { value: Operand::Reg(source), .. } => self.open.push(((id, pc, source), trust)),
            Op::GetSlot { layout, slot, .. } => self.trust_store(Store::Slot(layout, slot), trust),
            Op::GetField { object: Operand::Reg(object), name, .. } => {
                let holder = match trust {
                    Trust::Layout(layout) => Trust::Holder(name, Some(layout)),
                    Trust::Object => Trust::Holder(name, None),
                    _ => Trust::Unknown,
                };
                self.open.push(((id, pc, object), holder));
            }
            Op::NewObject { layout, .. } => self.trust_every(layout, trust),
            Op::Coerce { rule, .. } => {
                let layouts = self.program.tables.types[rule.index()].layouts.iter().flatten();
                layouts.for_each(|layout| self.trust_every(*layout, trust));
            }
            _ => {}
        }
    }

    fn trust_store(&mut self, store: Store, trust: Trust) {
        if !self.stores.insert((store, trust)) {
            return;
        }
        self.open.extend(self.writers.get(&store).into_iter().flatten().map(|spot| (*spot, trust)));
        if let Store::Context(function) = store {
            self.owners.get(&function).cloned().into_iter().flatten().for_each(|owner| self.trust_every(owner, trust));
        }
    }

    /// Any object of the layout may come to be trusted so.
    fn trust_every(&mut self, layout: LayoutId, trust: Trust) {
        if let Trust::Holder(name, held) = trust
            && let Some(slot) = self.program.tables.layout(layout).slot_of(name)
        {
            self.trust_store(Store::Slot(layout, slot as u32), held.map_or(Trust::Object, Trust::Layout));
        }
    }
}

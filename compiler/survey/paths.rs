//! The ways that control can take through one function, and the calls at which its frame can wait.

use crate::ir::{Function, Op, Operand, Pc, Reg, Tag, Test};
use cog_runtime::builtins::Effect;
use cog_runtime::image::Fact;
use rustc_hash::FxHashMap;

/// A way from one operation to another that is not the next.
#[derive(Clone, Copy)]
pub struct Leap {
    pub from: Pc,
    /// The register that a handler writes on the way.
    pub overwrites: Option<Reg>,
}

pub struct Paths {
    /// In order.
    pub resumed: Vec<Pc>,
    leaps_to: FxHashMap<Pc, Vec<Leap>>,
}

/// Where the handlers around an operation go on, each with the register that it writes.
pub fn landings(function: &Function, pc: Pc) -> impl Iterator<Item = (Pc, Reg)> {
    function.handlers_at(pc).filter_map(|handler| Some((handler.kind.target()?, handler.register)))
}

impl Paths {
    pub fn of(function: &Function) -> Paths {
        let mut paths = Paths { resumed: Vec::new(), leaps_to: FxHashMap::default() };
        for (from, op) in function.ops() {
            let jump = op.jump_target().map(|to| (to, None));
            for (to, overwrites) in landings(function, from).map(|(to, register)| (to, Some(register))).chain(jump) {
                paths.leaps_to.entry(to).or_default().push(Leap { from, overwrites });
            }
            let resumes = match op {
                Op::Builtin { builtin, .. } => matches!(builtin.row().effect, Effect::MayUnwind | Effect::Unwinds),
                _ => op.call_result().is_some(),
            };
            paths.resumed.extend(resumes.then_some(from));
        }
        paths
    }

    pub fn leaps_to(&self, pc: Pc) -> &[Leap] {
        self.leaps_to.get(&pc).map_or(&[], Vec::as_slice)
    }

    /// The first and last of each stretch of waiting calls for which something holds.
    pub fn stretches(&self, holds: impl Fn(Pc) -> bool) -> Vec<(Pc, Pc)> {
        let marked: Vec<(Pc, bool)> = self.resumed.iter().map(|pc| (*pc, holds(*pc))).collect();
        marked.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1).map(|run| (run[0].0, run[run.len() - 1].0)).collect()
    }

    pub fn unset_parameters(&self, function: &Function) -> Vec<Fact> {
        let optional = (function.signature.required + 1..=function.signature.parameters).map(Reg);
        let facts_of = |register: Reg| {
            let is_unset = unset_before(function, register);
            self.stretches(|pc| is_unset[pc.index()]).into_iter().map(move |(a, b)| Fact::MayBeUnset(register, a, b))
        };
        optional.flat_map(facts_of).collect()
    }
}

/// For each operation, whether a parameter that was left out can still be unset there.
fn unset_before(function: &Function, register: Reg) -> Vec<bool> {
    let (mut is_unset, mut open) = (vec![false; function.code.len()], vec![Pc(0)]);
    while let Some(pc) = open.pop() {
        if std::mem::replace(&mut is_unset[pc.index()], true) {
            continue;
        }
        let (op, next) = (function.op(pc), Pc(pc.0 + 1));
        match *op {
            Op::Branch { test: Test::Tagged(Operand::Reg(tested), tags), when, to } if tested == register => {
                open.push(if tags.has(Tag::Unset) == when { to } else { next });
            }
            _ => {
                open.extend(op.jump_target());
                open.extend((op.falls_through() && !op.writes().contains(&register)).then_some(next));
            }
        }
    }
    is_unset
}

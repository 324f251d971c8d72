//! Works out a program's `Survey`, from its IR alone. A JIT does so only when a value first crosses.

mod fingerprint;
mod paths;
mod trust;

use crate::ir::{Function, LayoutKind, Op, Program, TextId};
use cog_runtime::builtins::Owner;
use cog_runtime::image::{Fact, Survey};
use paths::Paths;
use rustc_hash::FxHashSet;

pub fn survey(program: &Program) -> Survey {
    let paths: Vec<Paths> = program.functions.iter().map(Paths::of).collect();
    let classes = program.tables.layouts.iter().filter(|layout| layout.kind == LayoutKind::Instance);
    let methods: FxHashSet<TextId> = classes.flat_map(|layout| &layout.methods).map(|method| method.0).collect();
    let facts_of = |(function, paths): (&Function, &Paths)| {
        let mut facts: Vec<Fact> = function.ops().flat_map(|(_, op)| uses(program, &methods, op)).flatten().collect();
        facts.extend(paths.resumed.iter().copied().map(Fact::Resumes));
        facts.extend(paths.unset_parameters(function));
        facts
    };
    let mut survey = Survey {
        fingerprints: fingerprint::of_units(program),
        facts: program.functions.iter().zip(&paths).map(facts_of).collect(),
        slots: vec![Vec::new(); program.tables.layouts.len()],
    };
    trust::add_to(&mut survey, program, &paths);
    for facts in &mut survey.facts {
        facts.sort_unstable();
        facts.dedup();
    }
    survey
}

/// What an operation leads to, for finding the state that a parallel call needs.
fn uses(program: &Program, methods: &FxHashSet<TextId>, op: &Op) -> [Option<Fact>; 2] {
    let member = |name: TextId| methods.contains(&name).then_some(Fact::Member(name));
    let fact = match *op {
        Op::Call { function, .. } | Op::NewFunction { function, .. } => Some(Fact::Names(function)),
        Op::CallMethod { name, on_array, .. } => return [member(name), on_array.map(Fact::Names)],
        Op::GetField { name, .. } => member(name),
        Op::NewObject { layout, .. } if !program.tables.layout(layout).methods.is_empty() => Some(Fact::Makes(layout)),
        Op::GetSlot { layout, slot, .. } | Op::SetSlot { layout, slot, .. } => {
            (program.tables.layout(layout).kind == LayoutKind::State).then_some(Fact::Variable(layout, slot))
        }
        Op::Builtin { builtin, .. } => {
            let row = builtin.row();
            let is_global = row.owner == Owner::Global && row.is_property;
            (is_global || row.owner == Owner::Library("Scene")).then_some(Fact::Shared(builtin.0))
        }
        _ => None,
    };
    [fact, None]
}

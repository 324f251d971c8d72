//! What `cogc run --explain` counts.
//!
//! A plan with a tally has its bodies count events in cells that the tally owns, by address, so this
//! is for the JIT alone. The counting never branches, so the bodies guard just what they would without it.

mod report;
mod wording;

use super::Plan;
use crate::ir::{FunctionId, Pc, Tags};
use crate::ssa::{Binary, Builder, Type, V};
use rustc_hash::FxHashMap;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Event {
    RanGeneric,
    RanSpecialised,
    /// Specialised code gave the rest of the call to generic code.
    Exited,
    /// Specialised code had the runtime do the operation, as generic code would.
    Delegated,
    /// Its cell is no count, but the set of tags that were seen where these were predicted.
    Saw(Subject, u16),
}

/// What a predicted type belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Subject {
    Value,
    Field,
    /// The tag is an array's kind.
    Items,
    /// Of a delegated operation, which guards nothing.
    Operand,
}

type Site = (FunctionId, Pc);

pub struct Tally {
    /// A copy, since the JIT takes the plan itself.
    plan: Plan,
    /// Boxed, so that their addresses stay.
    cells: Mutex<FxHashMap<(Site, Event), Box<AtomicU64>>>,
}

impl Tally {
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn attach(plan: &mut Plan) -> Arc<Tally> {
        let tally = Tally { plan: plan.clone(), cells: Mutex::default() };
        Arc::clone(plan.tally.insert(Arc::new(tally)))
    }

    /// Counts the event where the condition holds.
    pub fn count(&self, builder: &mut Builder, site: Site, event: Event, condition: V) {
        let amount = builder.convert(Type::Int, condition);
        self.update(builder, (site, event), Binary::Add, amount);
    }

    pub fn note_tag(&self, builder: &mut Builder, site: Site, subject: Subject, predicted: Tags, head: V) {
        let one = builder.int(1);
        let bit = builder.binary(Binary::ShiftLeft, one, head);
        self.update(builder, (site, Event::Saw(subject, predicted.0)), Binary::Or, bit);
    }

    fn update(&self, builder: &mut Builder, key: (Site, Event), op: Binary, operand: V) {
        let mut cells = self.cells.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let address = builder.size(cells.entry(key).or_default().as_ptr().expose_provenance());
        let old = builder.load(address, 0);
        let new = builder.binary(op, old, operand);
        builder.store(address, 0, new);
    }
}

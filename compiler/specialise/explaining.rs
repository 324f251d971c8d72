//! Counts what a body does, if its plan has a tally or a profile. Otherwise none of this emits anything.

use super::Pass;
use super::values::Val;
use crate::ir::Tags;
use crate::plan::explain::{Event, Subject};
use crate::plan::profile::Profile;
use crate::ssa::V;

impl Pass<'_> {
    /// Tells the profiler that the current operation is running, unless it has been told of the same line.
    pub(super) fn mark_site(&mut self, is_jumped_to: bool) {
        if let Some(profile) = &self.plan.profile
            && (is_jumped_to || Profile::needs_mark(self.frame.function, self.frame.pc))
        {
            let callers = self.callers.iter().map(|caller| (caller.function, caller.pc));
            profile.mark(&mut self.builder, callers.chain([(self.frame.id, self.frame.pc)]).collect());
        }
    }

    pub(super) fn tally(&mut self, event: Event) {
        if let Some(tally) = &self.plan.tally {
            let always = self.builder.boolean(true);
            tally.count(&mut self.builder, (self.frame.id, self.frame.performed), event, always);
        }
    }

    /// The operand that was predicted most loosely is the likeliest cause.
    pub(super) fn tally_delegated(&mut self, operands: &[Val]) {
        self.tally(Event::Delegated);
        if let Some(loosest) = operands.iter().max_by_key(|operand| operand.expected().0.count_ones()) {
            self.tally_tag(Subject::Operand, loosest.expected(), loosest.head);
        }
    }

    pub(super) fn tally_exit_unless(&mut self, condition: V) {
        if let Some(tally) = &self.plan.tally {
            let fails = self.builder.not(condition);
            tally.count(&mut self.builder, (self.frame.id, self.frame.performed), Event::Exited, fails);
        }
    }

    /// Comes before the guard that holds `head` to the prediction.
    pub(super) fn tally_tag(&mut self, subject: Subject, predicted: Tags, head: V) {
        if let Some(tally) = &self.plan.tally {
            tally.note_tag(&mut self.builder, (self.frame.id, self.frame.performed), subject, predicted, head);
        }
    }
}

//! Whether a function shares a variable that it captures, or takes a copy.
//!
//! Functions share, but for two cases. A variable that is never assigned can be copied unnoticed.
//! And a function made in a loop keeps that turn's value of a variable that the loop assigns,
//! unless some nested function assigns it too.

use super::tree::{Capture, Program, Stores};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sharing {
    Copied,
    Shared,
    /// `v.x = e` assigns `v` only if that holds a vector, so these two are decided when the function is made.
    CopiedIfVector,
    CopiedUnlessVector,
}

impl Program {
    pub fn sharing(&self, capture: Capture) -> Sharing {
        let variable = self.variable(capture.variable);
        let (whole, part) = (&variable.whole_stores, &variable.part_stores);
        if [whole, part].iter().all(|stores| stores.by_owner.is_empty() && !stores.by_nested_function) {
            return Sharing::Copied;
        }
        let Some(during) = capture.in_loop.map(|id| &self.loops[id.index()]) else { return Sharing::Shared };
        let is_in_loop = |stores: &Stores| {
            let first_not_before = stores.by_owner.partition_point(|time| *time < during.start);
            stores.by_owner.get(first_not_before).is_some_and(|time| during.contains(time))
        };
        let copies_vector =
            (is_in_loop(whole) || is_in_loop(part)) && !whole.by_nested_function && !part.by_nested_function;
        let copies_other = is_in_loop(whole) && !whole.by_nested_function;
        match (copies_vector, copies_other) {
            (true, true) => Sharing::Copied,
            (true, false) => Sharing::CopiedIfVector,
            (false, true) => Sharing::CopiedUnlessVector,
            (false, false) => Sharing::Shared,
        }
    }

    pub(super) fn mark_shared_variables(&mut self, captures: &[Capture]) {
        for &capture in captures {
            self.variables[capture.variable.index()].is_shared |= self.sharing(capture) != Sharing::Copied;
        }
    }
}

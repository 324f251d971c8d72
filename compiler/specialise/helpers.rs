//! Calls of the runtime's helpers, for what specialised code does not do in place.

use super::memory::Class;
use super::values::Val;
use super::{Flow, Pass};
use crate::ir::Tags;
use crate::predict::Ty;
use crate::ssa::{Body, IntCC, V};
use cog_runtime::abi::{self, Helper};

impl Pass<'_> {
    /// Writes the values side by side, and gives the address of each.
    pub(super) fn spill(&mut self, vals: &[Val]) -> Vec<V> {
        let addresses = (0..vals.len())
            .map(|index| self.builder.offset(Body::WORLD, abi::ARGUMENTS + index * abi::VALUE_SIZE))
            .collect();
        self.store_all(Body::WORLD, abi::ARGUMENTS, vals);
        addresses
    }

    pub(super) fn store_all(&mut self, base: V, offset: usize, vals: &[Val]) {
        for (index, val) in vals.iter().enumerate() {
            let val = self.refined(*val);
            let words = self.stored_words(val);
            self.builder.store_words(base, offset + index * abi::VALUE_SIZE, words);
        }
    }

    pub(super) fn arguments_address(&mut self) -> V {
        self.builder.offset(Body::WORLD, abi::ARGUMENTS)
    }

    pub(super) fn result_address(&mut self) -> V {
        self.builder.offset(Body::WORLD, abi::RESULT)
    }

    /// `tags` are those that the value is certain to have.
    pub(super) fn load_value(&mut self, base: V, offset: usize, tags: Tags, ty: Ty) -> Val {
        let [head, payload] = self.builder.load_words(base, offset);
        self.refined(Val { head, payload, tags, ty })
    }

    pub(super) fn load_result(&mut self, tags: Tags, ty: Ty) -> Val {
        self.load_value(Body::WORLD, abi::RESULT, tags, ty)
    }

    /// Calls a helper on some numbers and then some other words, and gives its status.
    pub(super) fn run_helper(&mut self, helper: Helper, numbers: &[usize], words: &[V]) -> V {
        let numbers = numbers.iter().map(|number| self.builder.size(*number));
        let arguments: Vec<V> = numbers.chain(words.iter().copied()).collect();
        self.forget(|class| class == Class::Fuel);
        self.builder.helper(helper, &arguments)
    }

    /// For a helper that takes its operands by address, and changes nothing or is told of by the caller.
    pub(super) fn ask(&mut self, helper: Helper, numbers: &[usize], operands: &[Val]) -> Flow<V> {
        self.tally_delegated(operands);
        let addresses = self.spill(operands);
        let status = self.run_helper(helper, numbers, &addresses);
        self.require_success(status);
        Ok(status)
    }

    /// As `ask`, for one that gives a value.
    pub(super) fn compute(
        &mut self,
        helper: Helper,
        numbers: &[usize],
        operands: &[Val],
        tags: Tags,
        ty: Ty,
    ) -> Flow<Val> {
        self.tally_delegated(operands);
        let addresses = [vec![self.result_address()], self.spill(operands)].concat();
        let status = self.run_helper(helper, numbers, &addresses);
        self.require_success(status);
        Ok(self.load_result(tags, ty))
    }

    pub(super) fn is_nonzero(&mut self, answer: V) -> V {
        self.builder.compare_int(IntCC::NotEqual, answer, 0)
    }
}

impl super::Specialiser {
    pub fn prediction(&self) -> &crate::predict::Prediction {
        &self.prediction
    }
}

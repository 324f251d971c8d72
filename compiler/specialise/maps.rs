//! Maps under computed keys.

use super::values::Val;
use super::{Flow, Pass};
use crate::ir::{Tag, Tags};
use crate::predict::Ty;
use crate::ssa::V;
use cog_runtime::abi::Helper;

impl Pass<'_> {
    /// Whether the key is there. If it is, its value is the helper's result.
    pub(super) fn map_has(&mut self, map: Val, key: Val) -> V {
        let key = self.refined(key);
        let ([head, payload], dst) = (self.words(key), self.result_address());
        let answer = self.run_helper(Helper::MapGet, &[], &[map.payload, head, payload, dst]);
        self.is_nonzero(answer)
    }

    pub(super) fn map_get(&mut self, map: Val, key: Val, fallback: Val, ty: Ty) -> Flow<Val> {
        let is_there = self.map_has(map, key);
        let stored = self.shared.prediction.values(map.ty).tags;
        let found = |this: &mut Self| {
            let ty = this.shared.prediction.types.narrow(ty, stored);
            let value = this.load_result(Tags::ANY, ty);
            this.settled(value)
        };
        self.either_value(is_there, found, |_| Ok(fallback))
    }

    pub(super) fn map_set(&mut self, map: Val, key: Val, value: Val) -> Flow {
        let (key, value) = (self.refined(key), self.refined(value));
        let words = [&[map.payload][..], &self.words(key), &self.words(value)].concat();
        let status = self.run_helper(Helper::MapSet, &[], &words);
        self.require_success(status);
        if key.tags.has(Tag::Text) {
            self.forget_maps();
        }
        self.note_effect();
        Ok(())
    }
}

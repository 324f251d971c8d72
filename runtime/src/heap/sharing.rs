//! The mark that lets arrays be values and yet be copied only when one is changed. Cog never looks at it.

use super::{Array, Heap, OutOfMemory, Value};
use crate::image::LayoutId;
use crate::tag::{Tag, Tags};

/// A flag of an array or a map: two places may hold it. It is never cleared.
pub const SHARED: u8 = 1 << 4;

impl Value {
    /// Marks it, if it is an array of either kind.
    #[inline]
    pub fn share(self) {
        let is_keyed = self.as_map().is_some_and(|map| map.layout() == LayoutId::KEYED_ARRAY);
        if let Some(cell) = self.cell().filter(|_| is_keyed || self.tag() == Tag::Array) {
            cell.set_flags(cell.header().flags | SHARED);
        }
    }

    #[inline]
    pub fn is_shared(self) -> bool {
        self.cell().is_some_and(|cell| cell.header().flags & SHARED != 0)
    }
}

impl Heap {
    /// A copy that nothing else holds, of the same kind. Its items are now held twice.
    pub fn unshared(&mut self, array: Array) -> Result<Array, OutOfMemory> {
        if Tags::REFERENCE.0 >> array.cell().header().detail & 1 != 0 {
            array.iter().for_each(Value::share);
        }
        self.array_slice(array, 0..array.len())
    }
}

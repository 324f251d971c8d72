//! What it takes to move a heap onto another program's layouts.
//!
//! From `replace_shapes` until every live object has a new layout and all its fields again, the
//! heap's objects are not what their headers say. Only what a census took from them may be used.

use super::cell::{self, FIRST_RESERVED_LAYOUT};
use super::{Array, Cell, Heap, Object, Reach, Roots, Shape, Text, Thread, Value};
use crate::image::{Field, Layout, LayoutId, LayoutKind, TextId};

impl Heap {
    /// Frees everything that is unreachable, and gives roots that reach all the rest. Nothing is left to be scanned.
    pub fn collect_and_list_roots(&mut self, roots: Roots) -> Vec<Value> {
        let mut found = Vec::new();
        self.collect_all(&mut |marker, reach| {
            roots(marker, reach);
            // A collection that was under way is finished first, and then one begins anew.
            if reach == Reach::All {
                found.clear();
            }
            if reach != Reach::Changing {
                found.extend(marker.unscanned_roots().map(|root| root.to_value()));
            }
        });
        found
    }

    /// The size of an object with each layout.
    pub fn shape_bytes(&self) -> impl Iterator<Item = u32> {
        self.shapes.iter().map(|shape| shape.bytes)
    }

    /// Adds a shape for each kind and number of fields, and gives the number of the first.
    pub fn add_foreign_shapes(&mut self, layouts: impl ExactSizeIterator<Item = (LayoutKind, usize)>) -> Option<u32> {
        let first = self.shapes.len();
        if first + layouts.len() > FIRST_RESERVED_LAYOUT.into() {
            return None;
        }
        self.shapes.extend(layouts.map(|(kind, count)| {
            let fields = vec![Field::plain(TextId::NAME); count];
            Shape::of(&Layout { name: String::new(), kind, fields, methods: Vec::new() })
        }));
        Some(first as u32)
    }

    /// No object with an old layout waits to be scanned: none is a root, or has been logged since the last collection.
    pub fn replace_shapes(&mut self, layouts: &[Layout]) {
        self.shapes = layouts.iter().map(Shape::of).collect();
    }
}

impl Object {
    pub fn fields(self, heap: &Heap) -> impl Iterator<Item = Value> {
        (0..heap.shapes[self.layout().index()].slots.len()).map(move |slot| self.get(heap, slot))
    }

    /// Gives it another layout of the same size, with every field unset, unless the new one would not fit.
    /// `bytes` is the size that it was made with. A map keeps its table.
    pub fn take_layout(self, heap: &mut Heap, bytes: u32, layout: LayoutId) -> bool {
        let shape = &heap.shapes[layout.index()];
        let (fits, count) =
            (shape.bytes == bytes && shape.is_map == Value::from(self).as_map().is_some(), shape.slots.len());
        if fits {
            // SAFETY: handles are live. The cell has the new shape's size, and every field of that is written below.
            unsafe { (*self.0.as_ptr()).layout = layout.0 as u16 };
            (0..count).for_each(|slot| self.set(heap, slot, Value::UNSET));
        }
        fits
    }
}

impl Cell {
    /// Null for one of the heap's own records.
    pub fn to_value(self) -> Value {
        match self.header().layout {
            ..FIRST_RESERVED_LAYOUT => Object(self.0).into(),
            cell::TEXT => Text(self.0.cast()).into(),
            cell::ARRAY => Array(self.0.cast()).into(),
            cell::THREAD => Thread(self.0.cast()).into(),
            _ => Value::NULL,
        }
    }
}

//! The scene: a world's entities, the scripts attached to them, and the frames they live through.

mod attachments;
mod directory;
mod entities;
mod frame;
mod renewing;
mod saving;

pub use directory::Directory;
pub use saving::{SavedScene, is_of_scene};

use crate::heap::{Array, Heap, Marker, Object, OutOfMemory};
use crate::image::{LayoutId, UnitId};
use rustc_hash::FxHashSet;

pub struct Scene {
    pub directory: Directory,
    /// A map from name to canvas.
    pub canvases: Object,
    /// A map from entity to what `attachments.rs` keeps for it.
    pub attachments: Object,
    /// The entities that have an `update`, in the order they were made. A destroyed one leaves a gap.
    updaters: Vec<Option<Object>>,
    /// For each of those, its hook, or null while it must not be called.
    hooks: Array,
    gaps: usize,
    /// Until an entity is destroyed, no thread needs to look at its owner.
    has_destroyed: bool,
    /// The modules whose top level has begun.
    loaded: FxHashSet<UnitId>,
}

impl Scene {
    pub fn new(heap: &mut Heap) -> Result<Scene, OutOfMemory> {
        Ok(Scene {
            directory: Directory::default(),
            canvases: heap.new_object(LayoutId::EMPTY_MAP, &[])?,
            attachments: heap.new_object(LayoutId::EMPTY_MAP, &[])?,
            updaters: Vec::new(),
            hooks: heap.new_array(),
            gaps: 0,
            has_destroyed: false,
            loaded: FxHashSet::default(),
        })
    }

    /// Lets the next script that uses the module run its top level.
    pub fn forget_loaded(&mut self, module: UnitId) {
        self.loaded.remove(&module);
    }

    pub fn update_hooks(&self) -> Array {
        self.hooks
    }

    pub fn has_updates(&self) -> bool {
        self.updaters.len() > self.gaps
    }

    pub fn trace(&mut self, marker: &mut Marker) {
        marker.visit(self.canvases);
        marker.visit(self.attachments);
        marker.visit(self.hooks);
        self.directory.begin_tracing();
    }

    pub fn trace_more(&mut self, marker: &mut Marker) {
        self.directory.trace_more(marker);
    }
}

//! Blocks too large for a page. Each has its marks just before its first byte.

use std::alloc::{Layout, alloc, dealloc, realloc};
use std::ptr::NonNull;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Prefix {
    layout: Layout,
    /// Its place in `LargeBlocks::blocks`.
    index: usize,
    is_live: bool,
    is_reached: bool,
}

fn layout_for(bytes: usize) -> Option<Layout> {
    Layout::from_size_align(bytes.checked_add(size_of::<Prefix>())?, align_of::<Prefix>()).ok()
}

/// Marks a block as live, and as reached if `is_major`. Gives whether it was young.
///
/// # Safety
/// `block` came from `LargeBlocks` and has not been freed.
pub unsafe fn mark(block: NonNull<u8>, is_major: bool) -> bool {
    // SAFETY: the caller's promise puts a prefix there.
    let prefix = unsafe { block.cast::<Prefix>().sub(1).as_mut() };
    prefix.is_reached |= is_major;
    !std::mem::replace(&mut prefix.is_live, true)
}

#[derive(Default)]
pub struct LargeBlocks {
    /// The old blocks, then the young ones.
    blocks: Vec<NonNull<Prefix>>,
    old_count: usize,
    bytes: usize,
}

impl LargeBlocks {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn allocate(&mut self, bytes: usize) -> Option<NonNull<u8>> {
        let layout = layout_for(bytes)?;
        // SAFETY: the layout has room for a prefix, so it is not empty and the write and the offset are inside it.
        unsafe {
            let prefix = NonNull::new(alloc(layout))?.cast::<Prefix>();
            prefix.write(Prefix { layout, index: self.blocks.len(), is_live: false, is_reached: false });
            self.blocks.push(prefix);
            self.bytes += layout.size();
            Some(prefix.add(1).cast())
        }
    }

    /// Keeps the block's contents and marks. On failure the block is as it was.
    ///
    /// # Safety
    /// `block` came from `allocate` or `resize`, has not been freed, and is not used after a success.
    pub unsafe fn resize(&mut self, block: NonNull<u8>, bytes: usize) -> Option<NonNull<u8>> {
        let layout = layout_for(bytes)?;
        // SAFETY: the prefix before the block holds the layout that both were allocated with.
        unsafe {
            let old = block.cast::<Prefix>().sub(1);
            let before = old.read();
            let prefix = NonNull::new(realloc(old.as_ptr().cast(), before.layout, layout.size()))?.cast::<Prefix>();
            prefix.write(Prefix { layout, ..before });
            self.blocks[before.index] = prefix;
            self.bytes = self.bytes - before.layout.size() + layout.size();
            Some(prefix.add(1).cast())
        }
    }

    pub fn reclaim_young(&mut self) {
        self.retain(self.old_count, |prefix| prefix.is_live);
    }

    pub fn reclaim_unreached(&mut self) {
        self.retain(0, |prefix| std::mem::take(&mut prefix.is_reached));
    }

    fn retain(&mut self, from: usize, keep: impl Fn(&mut Prefix) -> bool) {
        let mut kept = from;
        for index in from..self.blocks.len() {
            let mut block = self.blocks[index];
            // SAFETY: every listed block is allocated, and nothing else refers to its prefix.
            let prefix = unsafe { block.as_mut() };
            if keep(prefix) {
                prefix.index = kept;
                self.blocks[kept] = block;
                kept += 1;
            } else {
                let layout = prefix.layout;
                self.bytes -= layout.size();
                // SAFETY: allocated with this layout; it is unreachable, and leaves the list.
                unsafe { dealloc(block.as_ptr().cast(), layout) };
            }
        }
        self.blocks.truncate(kept);
        self.old_count = kept;
    }
}

impl Drop for LargeBlocks {
    fn drop(&mut self) {
        self.retain(0, |_| false);
    }
}

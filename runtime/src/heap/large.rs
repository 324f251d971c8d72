//! Blocks too large for a page. Each has its marks just before its first byte.
//!
//! Freeing a huge block takes milliseconds. So a dead one waits, and is given back a piece at a time or
//! freed by the next allocation that could use its memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::NonNull;

/// A block up to this size is freed at once, and a larger one is given back in pieces of it.
const PIECE_BYTES: usize = 256 << 10;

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
    /// How many of the first blocks still have the marks of the last major collection.
    unswept: usize,
    bytes: usize,
    /// The most that `bytes` has been since the last spike was dealt with.
    peak_bytes: usize,
    /// Each with how many of its first bytes the system does not have back yet.
    dead: Vec<(NonNull<Prefix>, usize)>,
    dead_bytes: usize,
}

impl LargeBlocks {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn allocate(&mut self, bytes: usize) -> Option<NonNull<u8>> {
        let layout = layout_for(bytes)?;
        self.free_dead(bytes);
        // SAFETY: the layout has room for a prefix, so it is not empty and the write and the offset are inside it.
        unsafe {
            let prefix = NonNull::new(System.alloc(layout))?.cast::<Prefix>();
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
        self.free_dead(bytes);
        // SAFETY: the prefix before the block holds the layout that both were allocated with.
        unsafe {
            let old = block.cast::<Prefix>().sub(1);
            let before = old.read();
            let prefix =
                NonNull::new(System.realloc(old.as_ptr().cast(), before.layout, layout.size()))?.cast::<Prefix>();
            prefix.write(Prefix { layout, ..before });
            self.blocks[before.index] = prefix;
            self.bytes = self.bytes - before.layout.size() + layout.size();
            Some(prefix.add(1).cast())
        }
    }

    /// After a minor collection's marking.
    pub fn reclaim_young(&mut self) {
        for index in (self.old_count..self.blocks.len()).rev() {
            self.keep_if(index, |prefix| prefix.is_live);
        }
        self.old_count = self.blocks.len();
    }

    /// After a major collection's marking.
    pub fn begin_sweep(&mut self) {
        self.unswept = self.blocks.len();
        self.peak_bytes = self.peak_bytes.max(self.bytes);
    }

    pub fn is_swept(&self) -> bool {
        self.unswept == 0
    }

    /// Of up to `count` blocks, frees those that were not reached, and gives their size. No block is young.
    pub fn sweep(&mut self, count: usize) -> usize {
        let before = self.bytes;
        // Each counts for more the longer it takes to free.
        let mut left = count;
        while left > 0 && self.unswept > 0 {
            self.unswept -= 1;
            let freed = self.keep_if(self.unswept, |prefix| std::mem::take(&mut prefix.is_reached));
            left = left.saturating_sub(1 + freed.min(PIECE_BYTES) / (8 << 10));
        }
        self.old_count = self.blocks.len();
        before - self.bytes
    }

    /// Gives how many bytes died. The last block takes the place of a dead one.
    fn keep_if(&mut self, index: usize, is_kept: impl Fn(&mut Prefix) -> bool) -> usize {
        let mut block = self.blocks[index];
        // SAFETY: every listed block is allocated, and nothing else refers to its prefix.
        let prefix = unsafe { block.as_mut() };
        if is_kept(prefix) {
            return 0;
        }
        let bytes = prefix.layout.size();
        self.blocks.swap_remove(index);
        if let Some(moved) = self.blocks.get_mut(index) {
            // SAFETY: as above.
            unsafe { moved.as_mut().index = index };
        }
        self.bytes -= bytes;
        if bytes > PIECE_BYTES {
            self.dead.push((block, bytes));
            self.dead_bytes += bytes;
        } else {
            // SAFETY: it is unreachable, and has left the list.
            unsafe { free(block) };
        }
        bytes
    }

    pub fn dead_bytes(&self) -> usize {
        self.dead_bytes
    }

    /// Frees dead blocks until there are none, or they come to `bytes`.
    fn free_dead(&mut self, bytes: usize) {
        let wanted = self.dead_bytes.saturating_sub(bytes);
        while self.dead_bytes > wanted
            && let Some((block, held)) = self.dead.pop()
        {
            self.dead_bytes -= held;
            // SAFETY: it is unreachable, and has left the list.
            unsafe { free(block) };
        }
    }

    /// Gives a piece of a dead block back to the system, unless no more than `spare_bytes` are left. Says whether it did.
    pub fn release_beyond(&mut self, spare_bytes: usize) -> bool {
        let Some((block, held)) = self.dead.last_mut().filter(|_| self.dead_bytes > spare_bytes) else { return false };
        // Pieces meet at multiples of their size, so that no page is left between two.
        let (base, end) = (block.addr().get(), block.addr().get() + *held);
        let start = ((end - 1) / PIECE_BYTES * PIECE_BYTES).saturating_sub(base).max(size_of::<Prefix>());
        // SAFETY: these bytes are in the block and after its prefix, which is all of it that is read again.
        unsafe { super::system::discard(block.cast::<u8>().add(start), *held - start) };
        self.dead_bytes -= std::mem::replace(held, start) - start;
        if start == size_of::<Prefix>() {
            self.free_dead(start);
        }
        true
    }

    /// Whether the blocks have shrunk by this much since it last said so.
    pub fn take_spike(&mut self, bytes: usize) -> bool {
        let has_shrunk = self.peak_bytes.saturating_sub(self.bytes) > bytes;
        self.peak_bytes = if has_shrunk { self.bytes } else { self.peak_bytes };
        has_shrunk
    }
}

/// # Safety
/// The block came from `allocate` or `resize`, and is not used again.
unsafe fn free(block: NonNull<Prefix>) {
    // SAFETY: its prefix holds the layout that it was allocated with.
    unsafe { System.dealloc(block.as_ptr().cast(), block.as_ref().layout) };
}

impl Drop for LargeBlocks {
    fn drop(&mut self) {
        self.free_dead(usize::MAX);
        // SAFETY: the heap is going away.
        self.blocks.drain(..).for_each(|block| unsafe { free(block) });
    }
}

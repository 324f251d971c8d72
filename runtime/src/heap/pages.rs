//! Pages of equal cells, and the runs of free cells that allocation bumps through.
//!
//! Cells are never swept one by one. A page's `live` bitmap has a bit for each cell that survived a collection,
//! and whatever lies between two set bits is free.

use std::alloc::{GlobalAlloc, Layout, System, handle_alloc_error};
use std::ptr::NonNull;

const PAGE_BYTES: usize = 32 << 10;
const GRANULE: usize = 8;
const BITMAP_WORDS: usize = PAGE_BYTES / GRANULE / 64;
const FIRST_CELL: usize = size_of::<PageHeader>().next_multiple_of(64);
const PAGES_PER_CHUNK: usize = 32;
const PAGES_RELEASED_AT_ONCE: usize = 4;
const CHUNK: Layout = match Layout::from_size_align(PAGE_BYTES * PAGES_PER_CHUNK, PAGE_BYTES) {
    Ok(layout) => layout,
    Err(_) => panic!("a page's size is a power of two"),
};
/// Short runs keep a class that is barely used from spending the nursery.
const LONGEST_RUN: usize = 8 << 10;

pub const CLASS_COUNT: usize = 31;
pub const CLASS_SIZES: [u16; CLASS_COUNT] = [
    8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 448, 512, 640, 768, 896, 1024,
    1280, 1664, 2048, 2560, 3168, 3960,
];
const LARGEST_CELL: usize = CLASS_SIZES[CLASS_COUNT - 1] as usize;

static CLASS_OF_GRANULES: [u8; LARGEST_CELL / GRANULE + 1] = {
    let mut table = [0; LARGEST_CELL / GRANULE + 1];
    let (mut granules, mut class) = (0, 0);
    while granules < table.len() {
        if granules * GRANULE > CLASS_SIZES[class] as usize {
            class += 1;
        }
        table[granules] = class as u8;
        granules += 1;
    }
    table
};

/// The class that holds this many bytes, and the size of its cells. Larger things have none.
#[inline(always)]
pub const fn size_class(bytes: usize) -> Option<(usize, usize)> {
    if bytes > LARGEST_CELL {
        return None;
    }
    let class = CLASS_OF_GRANULES[bytes.div_ceil(GRANULE)] as usize;
    Some((class, CLASS_SIZES[class] as usize))
}

/// Free cells that lie side by side. Generated code allocates from it as `take` does.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Run {
    cursor: *mut u8,
    limit: *mut u8,
}

impl Run {
    pub const EMPTY: Run = Run { cursor: std::ptr::null_mut(), limit: std::ptr::null_mut() };

    #[inline(always)]
    pub fn take(&mut self, cell_bytes: usize) -> Option<NonNull<u8>> {
        if self.cursor == self.limit {
            return None;
        }
        let cell = self.cursor;
        self.cursor = cell.wrapping_add(cell_bytes);
        // SAFETY: a run that is not empty lies in a page.
        Some(unsafe { NonNull::new_unchecked(cell) })
    }

    pub fn bytes(self) -> usize {
        self.limit as usize - self.cursor as usize
    }
}

#[derive(Clone, Copy)]
struct Marks {
    count: u32,
    bits: [u64; BITMAP_WORDS],
}

impl Marks {
    const NONE: Marks = Marks { count: 0, bits: [0; BITMAP_WORDS] };

    #[inline(always)]
    fn has(&self, offset: usize) -> bool {
        self.bits[offset / GRANULE / 64] >> (offset / GRANULE % 64) & 1 != 0
    }

    /// Whether the mark is new.
    #[inline(always)]
    fn set(&mut self, offset: usize) -> bool {
        let is_new = !self.has(offset);
        self.bits[offset / GRANULE / 64] |= 1 << (offset / GRANULE % 64);
        self.count += u32::from(is_new);
        is_new
    }

    /// The first marked offset from `offset` on, or one that is at least `end`.
    fn next(&self, offset: usize, end: usize) -> usize {
        let mut word = offset / GRANULE / 64;
        let mut bits = self.bits[word] & u64::MAX << (offset / GRANULE % 64);
        while bits == 0 {
            word += 1;
            if word * 64 * GRANULE >= end {
                return end;
            }
            bits = self.bits[word];
        }
        (word * 64 + bits.trailing_zeros() as usize) * GRANULE
    }
}

struct PageHeader {
    class: u8,
    /// Its place in `Pages::in_use`.
    index: u32,
    live: Marks,
    /// What the major collection under way has reached.
    reached: Marks,
}

#[derive(Clone, Copy)]
struct Page(NonNull<PageHeader>);

impl Page {
    #[inline(always)]
    fn with<T>(self, work: impl FnOnce(&mut PageHeader) -> T) -> T {
        // SAFETY: a page's header is written when it comes into use, and the page lasts as long as
        // its heap. References to headers exist only here, and no `work` reaches another.
        work(unsafe { &mut *self.0.as_ptr() })
    }
}

/// Marks a cell as live, and as reached if `is_major`. Gives whether it was young.
///
/// # Safety
/// `cell` is the start of a cell in a page.
#[inline(always)]
pub unsafe fn mark(cell: NonNull<u8>, is_major: bool) -> bool {
    let offset = cell.as_ptr() as usize % PAGE_BYTES;
    // SAFETY: pages are aligned to their size, so this is the start of the cell's page.
    let page = Page(unsafe { cell.sub(offset) }.cast());
    page.with(|header| {
        if is_major {
            header.reached.set(offset);
        }
        header.live.set(offset)
    })
}

pub struct Pages {
    chunks: Vec<NonNull<u8>>,
    in_use: Vec<Page>,
    /// Free pages that are still resident, and those that the system has back or has not been asked for yet.
    free: Vec<Page>,
    untouched: Vec<Page>,
    /// The pages whose marks are still those from before the last major collection.
    unswept: Vec<Page>,
    /// For each class, the pages that have survivors and room to spare.
    roomy: [Vec<Page>; CLASS_COUNT],
    /// For each class, the page being filled and the offset that the search has come to.
    filling: [Option<(Page, usize)>; CLASS_COUNT],
    /// The pages allocated in since the last collection.
    touched: Vec<Page>,
}

impl Pages {
    pub fn new() -> Pages {
        Pages {
            chunks: Vec::new(),
            in_use: Vec::new(),
            free: Vec::new(),
            untouched: Vec::new(),
            unswept: Vec::new(),
            roomy: std::array::from_fn(|_| Vec::new()),
            filling: [None; CLASS_COUNT],
            touched: Vec::new(),
        }
    }

    pub fn bytes_in_use(&self) -> usize {
        self.in_use.len() * PAGE_BYTES
    }

    pub fn next_run(&mut self, class: usize) -> Run {
        let size = CLASS_SIZES[class] as usize;
        loop {
            let (page, mut start) = self.filling[class].unwrap_or_else(|| (self.take_page(class), FIRST_CELL));
            let end = page.with(|header| {
                while start + size <= PAGE_BYTES && header.live.has(start) {
                    start += size;
                }
                if start + size > PAGE_BYTES {
                    return None;
                }
                let furthest = PAGE_BYTES.min(start + LONGEST_RUN);
                let marked = header.live.next(start, furthest);
                Some(if marked < furthest { marked } else { furthest - (furthest - start) % size })
            });
            self.filling[class] = end.map(|end| (page, end));
            if let Some(end) = end {
                let base = page.0.as_ptr().cast::<u8>();
                return Run { cursor: base.wrapping_add(start), limit: base.wrapping_add(end) };
            }
        }
    }

    /// Gives the first `bytes` of the class's newest run, and keeps the rest for its next.
    pub fn shorten(&mut self, class: usize, run: Run, bytes: usize) -> Run {
        let rest = run.bytes().saturating_sub(bytes);
        self.filling[class].iter_mut().for_each(|(_, end)| *end -= rest);
        Run { limit: run.limit.wrapping_sub(rest), ..run }
    }

    fn take_page(&mut self, class: usize) -> Page {
        let page = self.roomy[class].pop().unwrap_or_else(|| {
            let page = self.free.pop().or_else(|| self.untouched.pop()).unwrap_or_else(|| self.add_chunk());
            let header = PageHeader {
                class: class as u8,
                index: self.in_use.len() as u32,
                live: Marks::NONE,
                reached: Marks::NONE,
            };
            // SAFETY: it is an aligned page of a chunk, and is not in use.
            unsafe { page.0.write(header) };
            *self.in_use.push_mut(page)
        });
        *self.touched.push_mut(page)
    }

    /// Gives its first page, and keeps the others.
    fn add_chunk(&mut self) -> Page {
        // SAFETY: the layout's size is not zero.
        let chunk = NonNull::new(unsafe { System.alloc(CHUNK) }).unwrap_or_else(|| handle_alloc_error(CHUNK));
        self.chunks.push(chunk);
        // SAFETY: the chunk has that many pages.
        self.untouched
            .extend((1..PAGES_PER_CHUNK).rev().map(|index| Page(unsafe { chunk.add(index * PAGE_BYTES) }.cast())));
        Page(chunk.cast())
    }

    /// After a minor collection: whatever is unmarked in the touched pages is free.
    pub fn reclaim_young(&mut self) {
        self.filling = [None; CLASS_COUNT];
        while let Some(page) = self.touched.pop() {
            self.shelve(page);
        }
    }

    /// After a major collection's marking, which ends straight after a minor collection. Nothing
    /// is allocated in an old page until `sweep` has come to it.
    pub fn begin_sweep(&mut self) {
        self.roomy.iter_mut().for_each(Vec::clear);
        self.unswept.clone_from(&self.in_use);
    }

    pub fn is_swept(&self) -> bool {
        self.unswept.is_empty()
    }

    /// In up to `count` pages, whatever was not reached becomes free. Gives how many bytes that is.
    pub fn sweep(&mut self, count: usize) -> usize {
        let mut freed = 0;
        for _ in 0..count {
            let Some(page) = self.unswept.pop() else { break };
            page.with(|header| {
                freed +=
                    (header.live.count - header.reached.count) as usize * CLASS_SIZES[header.class as usize] as usize;
                header.live = std::mem::replace(&mut header.reached, Marks::NONE);
            });
            self.shelve(page);
        }
        freed
    }

    pub fn free_bytes(&self) -> usize {
        self.free.len() * PAGE_BYTES
    }

    /// Gives a few free pages back to the system, unless no more than `spare_bytes` are left. Says whether it did.
    pub fn release_beyond(&mut self, spare_bytes: usize) -> bool {
        let count = PAGES_RELEASED_AT_ONCE.min(self.free.len().saturating_sub(spare_bytes / PAGE_BYTES));
        for page in self.free.drain(self.free.len() - count..) {
            // SAFETY: the page is free, and its header is written anew before it is used again.
            unsafe { super::system::discard(page.0.cast(), PAGE_BYTES) };
            self.untouched.push(page);
        }
        count > 0
    }

    fn shelve(&mut self, page: Page) {
        let (class, index, count) =
            page.with(|header| (header.class as usize, header.index, header.live.count as usize));
        if count == 0 {
            self.in_use.swap_remove(index as usize);
            self.in_use.get(index as usize).inspect(|moved| moved.with(|header| header.index = index));
            self.free.push(page);
        } else if count * CLASS_SIZES[class] as usize <= PAGE_BYTES * 3 / 4 {
            self.roomy[class].push(page);
        }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        for chunk in &self.chunks {
            // SAFETY: allocated in `add_chunk` with this layout, and the heap is going away.
            unsafe { System.dealloc(chunk.as_ptr(), CHUNK) };
        }
    }
}

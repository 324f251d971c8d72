//! Pages of equal cells, and the runs of free cells that allocation bumps through.
//!
//! There is no sweep. A page's `live` bitmap has a bit for each cell that survived a collection,
//! and whatever lies between two set bits is free.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::ptr::NonNull;

const PAGE_BYTES: usize = 32 << 10;
const GRANULE: usize = 8;
const BITMAP_WORDS: usize = PAGE_BYTES / GRANULE / 64;
const FIRST_CELL: usize = size_of::<PageHeader>().next_multiple_of(64);
const PAGES_PER_CHUNK: usize = 32;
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
    /// `None` while the page is free.
    class: Option<u8>,
    live: Marks,
    /// What the major collection under way has reached.
    reached: Marks,
}

#[derive(Clone, Copy)]
struct Page(NonNull<PageHeader>);

impl Page {
    #[inline(always)]
    fn with<T>(self, work: impl FnOnce(&mut PageHeader) -> T) -> T {
        // SAFETY: a page's header is written when the page is made, and the page lasts as long as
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
    all: Vec<Page>,
    free: Vec<Page>,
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
            all: Vec::new(),
            free: Vec::new(),
            roomy: std::array::from_fn(|_| Vec::new()),
            filling: [None; CLASS_COUNT],
            touched: Vec::new(),
        }
    }

    pub fn bytes_in_use(&self) -> usize {
        (self.all.len() - self.free.len()) * PAGE_BYTES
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

    fn take_page(&mut self, class: usize) -> Page {
        let page = self.roomy[class].pop().or_else(|| self.free.pop()).unwrap_or_else(|| self.new_page());
        page.with(|header| header.class = Some(class as u8));
        self.touched.push(page);
        page
    }

    fn new_page(&mut self) -> Page {
        let (chunk, index) = (self.all.len() / PAGES_PER_CHUNK, self.all.len() % PAGES_PER_CHUNK);
        if index == 0 {
            // SAFETY: the layout's size is not zero.
            self.chunks.push(NonNull::new(unsafe { alloc(CHUNK) }).unwrap_or_else(|| handle_alloc_error(CHUNK)));
        }
        // SAFETY: the chunk has `PAGES_PER_CHUNK` aligned pages, and this one is not in use yet.
        let page = unsafe {
            let header = self.chunks[chunk].add(index * PAGE_BYTES).cast::<PageHeader>();
            header.write(PageHeader { class: None, live: Marks::NONE, reached: Marks::NONE });
            Page(header)
        };
        self.all.push(page);
        page
    }

    /// After a minor collection: whatever is unmarked in the touched pages is free.
    pub fn reclaim_young(&mut self) {
        self.filling = [None; CLASS_COUNT];
        while let Some(page) = self.touched.pop() {
            self.shelve(page);
        }
    }

    /// After a major collection: whatever was not reached is free. Gives the bytes that are left.
    pub fn reclaim_unreached(&mut self) -> usize {
        self.roomy.iter_mut().for_each(Vec::clear);
        let mut bytes = 0;
        for index in (0..self.all.len()).rev() {
            let page = self.all[index];
            page.with(|header| {
                if let Some(class) = header.class {
                    header.live = std::mem::replace(&mut header.reached, Marks::NONE);
                    bytes += header.live.count as usize * CLASS_SIZES[class as usize] as usize;
                }
            });
            self.shelve(page);
        }
        bytes
    }

    fn shelve(&mut self, page: Page) {
        let (Some(class), count) = page.with(|header| (header.class, header.live.count as usize)) else { return };
        if count == 0 {
            page.with(|header| header.class = None);
            self.free.push(page);
        } else if count * CLASS_SIZES[class as usize] as usize <= PAGE_BYTES * 3 / 4 {
            self.roomy[class as usize].push(page);
        }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        for chunk in &self.chunks {
            // SAFETY: allocated in `new_page` with this layout, and the heap is going away.
            unsafe { dealloc(chunk.as_ptr(), CHUNK) };
        }
    }
}

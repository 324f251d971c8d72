//! What the heap asks of the operating system.
//!
//! The heap takes its memory from the system's allocator, whichever the program has chosen: it must know how to make that
//! one give memory back.

use std::ptr::NonNull;

#[cfg(windows)]
mod windows {
    use std::ffi::c_void;

    /// `MEMORYSTATUSEX`.
    #[derive(Default)]
    #[repr(C)]
    pub struct MemoryStatus {
        pub length: u32,
        pub load: u32,
        pub total_physical: u64,
        pub others: [u64; 6],
    }

    pub const MEM_RESET: u32 = 0x8_0000;
    pub const PAGE_READWRITE: u32 = 4;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        pub fn GlobalMemoryStatusEx(status: &mut MemoryStatus) -> i32;
        pub fn GetProcessHeap() -> *mut c_void;
        pub fn HeapCompact(heap: *mut c_void, flags: u32) -> usize;
        pub fn VirtualAlloc(start: *mut c_void, bytes: usize, kind: u32, protection: u32) -> *mut c_void;
    }
}

/// How much memory the machine has.
#[cfg(unix)]
pub fn installed_bytes() -> Option<u64> {
    // SAFETY: it only reads a setting.
    let pages = if cfg!(miri) { -1 } else { unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) } };
    u64::try_from(pages).ok()?.checked_mul(page_bytes() as u64)
}

#[cfg(windows)]
pub fn installed_bytes() -> Option<u64> {
    let mut status = windows::MemoryStatus { length: size_of::<windows::MemoryStatus>() as u32, ..Default::default() };
    // SAFETY: the record has the system's layout, and holds its own length.
    (unsafe { windows::GlobalMemoryStatusEx(&mut status) } != 0).then_some(status.total_physical)
}

/// Lets the system take the whole pages among these bytes. They stay allocated: one `free` of a large block is a long pause.
///
/// # Safety
/// The bytes are in one allocation of ours, and are written before they are next read.
pub unsafe fn discard(start: NonNull<u8>, bytes: usize) {
    let page = page_bytes();
    let skipped = start.align_offset(page);
    let whole = bytes.saturating_sub(skipped) / page * page;
    if whole > 0 {
        // SAFETY: the caller's promise, for a part of those bytes.
        unsafe { discard_pages(start.add(skipped).as_ptr().cast(), whole) };
    }
}

/// Has the allocator give back what lies free between its blocks. It takes time for every page.
pub fn trim_allocator() {
    #[cfg(all(target_os = "linux", target_env = "gnu", not(miri)))]
    // SAFETY: it has no preconditions, and touches only free memory.
    unsafe {
        libc::malloc_trim(0);
    }
    #[cfg(windows)]
    // SAFETY: the process's heap, which Rust allocates from, is always there and takes its own lock.
    unsafe {
        windows::HeapCompact(windows::GetProcessHeap(), 0);
    }
}

#[cfg(unix)]
fn page_bytes() -> usize {
    // SAFETY: it only reads a setting.
    usize::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).unwrap_or(64 << 10)
}

#[cfg(not(unix))]
fn page_bytes() -> usize {
    4 << 10
}

/// # Safety
/// As for `discard`, with whole pages.
unsafe fn discard_pages(start: *mut std::ffi::c_void, bytes: usize) {
    #[cfg(all(unix, not(miri)))]
    // SAFETY: the caller's promise.
    unsafe {
        libc::madvise(start, bytes, if cfg!(target_os = "linux") { libc::MADV_DONTNEED } else { libc::MADV_FREE });
    }
    #[cfg(windows)]
    // SAFETY: the caller's promise. With `MEM_RESET` it allocates nothing, and leaves the protection alone.
    unsafe {
        windows::VirtualAlloc(start, bytes, windows::MEM_RESET, windows::PAGE_READWRITE);
    }
    let _ = (start, bytes);
}

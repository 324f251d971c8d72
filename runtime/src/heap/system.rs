//! Gives memory back to the system without freeing it, since one `free` of a large block is a long pause.

use std::ptr::NonNull;

/// Lets the system take the whole pages among these bytes. They stay allocated.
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
    {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn DiscardVirtualMemory(start: *mut std::ffi::c_void, bytes: usize) -> u32;
        }
        // SAFETY: the caller's promise.
        unsafe { DiscardVirtualMemory(start, bytes) };
    }
    let _ = (start, bytes);
}

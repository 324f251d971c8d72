//! Text on its way in and out.

use crate::boundary::{Outcome, required, slice};
use crate::error::refused;
use std::ffi::{CStr, c_char};

/// UTF-8 that ends with a zero byte. It is borrowed for the call.
#[repr(transparent)]
pub struct CogCString(*const c_char);

/// Borrowed UTF-8 with a length. It does NOT end with a zero byte, and may contain some. `data` is never null.
#[repr(C)]
pub struct CogText {
    data: *const c_char,
    length: usize,
}

fn utf8<'text>(bytes: &'text [u8], name: &str) -> Outcome<&'text str> {
    str::from_utf8(bytes).map_err(|error| refused(format!("'{name}' is not UTF-8 at byte {}", error.valid_up_to())))
}

impl CogCString {
    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: only C makes one, as an argument, and the header asks that it be null or end with a zero.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub(crate) fn read(&self, name: &str) -> Outcome<&str> {
        utf8(required(self.bytes(), name)?, name)
    }
}

impl From<&str> for CogText {
    fn from(text: &str) -> CogText {
        // An empty `str` may dangle, which C's string functions do not allow.
        CogText { data: if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }, length: text.len() }
    }
}

/// # Safety
/// `text` is null, or points to `length` bytes that stay unchanged for `'call`.
pub(crate) unsafe fn counted<'call>(text: *const c_char, length: usize) -> Outcome<&'call str> {
    // SAFETY: the caller's promise is the one that `slice` asks for.
    utf8(unsafe { slice(text.cast(), length, "text") }?, "text")
}

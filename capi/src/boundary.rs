//! What every exported function does at the edge: it refuses null pointers, stops panics, and fills its output.

use crate::error::{COG_ERROR_INTERNAL, CogError, refused};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) type Outcome<T> = Result<T, Box<CogError>>;

pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| refused(format!("'{name}' is a null pointer")))
}

/// For a function that gives only an error.
pub(crate) fn attempt(work: impl FnOnce() -> Outcome<()>) -> Option<Box<CogError>> {
    catch_unwind(AssertUnwindSafe(work)).map(Result::err).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        Some(CogError::plain(COG_ERROR_INTERNAL, &format!("a bug in Cog: {}", text.unwrap_or("no message"))))
    })
}

/// For a function with an output. The result is converted only if C wants it, so that an unwanted one does not leak.
pub(crate) fn produce<R, T: Default + From<R>>(
    out: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce() -> Outcome<R>,
) -> Option<Box<CogError>> {
    let mut result = None;
    let error = attempt(|| work().map(|made| result = out.is_some().then_some(made)));
    if let Some(out) = out {
        out.write(result.map(T::from).unwrap_or_default());
    }
    error
}

/// For a function with no way to report an error.
pub(crate) fn quietly<T: Default>(work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_default()
}

/// # Safety
/// `start` is null, or points to `count` items that stay unchanged for `'call`.
pub(crate) unsafe fn slice<'call, T>(start: *const T, count: usize, name: &str) -> Outcome<&'call [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    required((!start.is_null()).then_some(()), name)?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(refused(format!("'{name}' cannot have a length of {count}")));
    }
    // SAFETY: it is not null and not too long, and the caller vouches for the items.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}

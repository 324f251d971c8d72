//! Where an executable that `cogc build` made starts.

use super::LinkedScripts;
use crate::runner::{self, Options};
use std::ffi::{CStr, c_char, c_int};

/// The executable's name and its arguments.
///
/// # Safety
/// `argc` and `argv` are those of `main`.
unsafe fn command_line(argc: c_int, argv: *const *const c_char) -> Vec<String> {
    // There `argv` is in the user's code page, which has lost most of Unicode.
    if cfg!(windows) {
        return std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    }
    // SAFETY: the caller's promise: there are that many strings, each ending in a zero.
    let word = |index: c_int| unsafe { CStr::from_ptr(*argv.add(index as usize)) }.to_string_lossy().into_owned();
    (0..argc).map(word).collect()
}

/// # Safety
/// `argc` and `argv` are those of `main`.
#[unsafe(no_mangle)]
unsafe extern "C" fn cog_run_built_program(argc: c_int, argv: *const *const c_char, program: LinkedScripts) -> c_int {
    // SAFETY: the caller's promise.
    let words = unsafe { command_line(argc, argv) };
    let status = match (program.open(), Options::from_command_line(&words)) {
        (Ok((image, code, test_mode)), Ok(options)) => {
            runner::run(image, Box::new(code), Options { test_mode, ..options })
        }
        (Err(error), _) => {
            runner::say(&format!("error: {error}"));
            runner::NOT_STARTED
        }
        (_, Err(status)) => status,
    };
    status.into()
}

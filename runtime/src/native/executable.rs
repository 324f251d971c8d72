//! Where an executable that `cogc build` made starts.

use super::LinkedScripts;
use crate::runner::{self, Options};
use std::ffi::{CStr, c_char, c_int};

/// # Safety
/// `argc` and `argv` are those of `main`.
#[unsafe(no_mangle)]
unsafe extern "C" fn cog_run_built_program(argc: c_int, argv: *const *const c_char, program: LinkedScripts) -> c_int {
    // SAFETY: the caller's promise: there are that many strings, each ending in a zero.
    let word = |index: c_int| unsafe { CStr::from_ptr(*argv.add(index as usize)) }.to_string_lossy().into_owned();
    let status = match (program.open(), Options::from_command_line(&(0..argc).map(word).collect::<Vec<_>>())) {
        (Ok((image, code, test_mode)), Ok(options)) => {
            runner::run(image, Box::new(code), Options { test_mode, ..options })
        }
        (Err(error), _) => {
            eprintln!("error: {error}");
            runner::NOT_STARTED
        }
        (_, Err(status)) => status,
    };
    status.into()
}

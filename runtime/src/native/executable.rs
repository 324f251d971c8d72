//! Where an executable that `cogc build` made starts.

use super::{Code, Compiler};
use crate::abi::{BuiltProgram, TestMode};
use crate::image::{Exit, FunctionId, GateId, Image};
use crate::runner::{self, Options};
use std::ffi::{CStr, c_char, c_int};
use std::ptr::NonNull;

/// The addresses that follow a `BuiltProgram`.
struct Linked {
    generic_bodies: &'static [Code],
    gate_bodies: &'static [Option<Code>],
}

impl Compiler for Linked {
    fn generic_body(&mut self, function: FunctionId) -> Code {
        self.generic_bodies[function.index()]
    }

    fn gate_body(&mut self, gate: GateId, _: &mut Vec<Exit>) -> Option<Code> {
        self.gate_bodies[gate.index()]
    }

    fn gate_threshold(&self) -> i32 {
        0
    }
}

/// # Safety
/// `argc` and `argv` are those of `main`, and `program` is the one in an object that `cogc` of this version wrote.
#[unsafe(no_mangle)]
unsafe extern "C" fn cog_run_built_program(
    argc: c_int,
    argv: *const *const c_char,
    program: NonNull<BuiltProgram>,
) -> c_int {
    // SAFETY: the caller's promise: the strings end in a zero, and the tables are as `BuiltProgram` says.
    let (words, image, linked, test_mode) = unsafe {
        let word = |index: c_int| CStr::from_ptr(*argv.add(index as usize)).to_string_lossy().into_owned();
        let built = program.as_ref();
        let image = Image::from_bytes(std::slice::from_raw_parts(built.image, built.image_bytes as usize));
        let Some(image) = image else {
            eprintln!("error: this executable is damaged");
            return runner::NOT_STARTED.into();
        };
        let code = program.add(1).cast::<Code>().as_ptr();
        let linked = Linked {
            generic_bodies: std::slice::from_raw_parts(code, image.functions.len()),
            gate_bodies: std::slice::from_raw_parts(code.add(image.functions.len()).cast(), image.gates.len()),
        };
        let test_mode = TestMode::ALL.get(built.test_mode as usize).map_or(TestMode::Off, |mode| mode.0);
        ((0..argc).map(word).collect::<Vec<_>>(), image, linked, test_mode)
    };
    let status = match Options::from_command_line(&words) {
        Ok(options) => runner::run(image, Box::new(linked), Options { test_mode, ..options }),
        Err(status) => status,
    };
    status.into()
}

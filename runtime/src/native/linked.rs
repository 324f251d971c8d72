//! Reads the program in an object file that was linked into this executable.

use super::{Code, Compiler};
use crate::abi::{self, BuiltProgram, TestMode, VERSION_BYTES};
use crate::error::{Error, ErrorKind};
use crate::image::{Exit, FunctionId, GateId, Image};
use std::ptr::NonNull;

/// The scripts that were compiled ahead of time and linked into this executable.
///
/// [`linked_scripts!`](crate::linked_scripts) makes one, and [`Engine::linked`](crate::Engine::linked) takes it.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct LinkedScripts(NonNull<BuiltProgram>);

// SAFETY: it points to data that never changes, and lasts as long as the process.
unsafe impl Send for LinkedScripts {}
// SAFETY: as for `Send`.
unsafe impl Sync for LinkedScripts {}

/// Finds the scripts that the crate's build script compiled with `cogc::Build`.
#[macro_export]
macro_rules! linked_scripts {
    () => {{
        unsafe extern "C" {
            static cog_program: ::core::ffi::c_void;
        }
        // SAFETY: `cogc` gives this name to the program in each object file that it writes.
        unsafe { $crate::LinkedScripts::from_address(&raw const cog_program) }
    }};
}

/// The addresses that follow a `BuiltProgram`.
#[derive(Clone)]
pub struct LinkedCode {
    generic_bodies: &'static [Code],
    gate_bodies: &'static [Option<Code>],
}

impl LinkedCode {
    pub(super) const NONE: LinkedCode = LinkedCode { generic_bodies: &[], gate_bodies: &[] };
}

impl Compiler for LinkedCode {
    fn generic_body(&mut self, function: FunctionId) -> Result<Code, String> {
        Ok(self.generic_bodies[function.index()])
    }

    fn gate_body(&mut self, gate: GateId, _: &mut Vec<Exit>) -> Option<Code> {
        self.gate_bodies[gate.index()]
    }

    fn gate_threshold(&self) -> i32 {
        0
    }

    fn fork(&self) -> Option<Box<dyn Compiler>> {
        Some(Box::new(self.clone()))
    }
}

impl LinkedScripts {
    /// For a host that finds the symbol itself, in a library that it has loaded, say.
    ///
    /// # Safety
    /// `address` is that of the symbol `cog_program`, in an object file that some version of
    /// `cogc` wrote and that stays loaded until the process ends.
    pub unsafe fn from_address(address: *const std::ffi::c_void) -> LinkedScripts {
        LinkedScripts(NonNull::new(address.cast_mut().cast()).expect("a symbol has an address"))
    }

    pub(crate) fn open(self) -> Result<(Image, LinkedCode, TestMode), Error> {
        // SAFETY: the programs of every version start with their mark.
        let version = unsafe { self.0.cast::<[u8; VERSION_BYTES]>().read() };
        if version != abi::version_mark() {
            let [built, own] =
                [version, abi::version_mark()].map(|mark| String::from_utf8_lossy(&mark).replace('\0', ""));
            let message = format!(
                "the scripts were built for runtime version {built}, and this one is version {own}; build them again"
            );
            return Err(Error::new(ErrorKind::Load, message));
        }
        // SAFETY: the version is ours, so the record and the addresses after it are as `BuiltProgram` says.
        unsafe {
            let built = self.0.as_ref();
            if !built.cpu.is_present() {
                let message = format!("this processor is too old: the scripts were built for {}", built.cpu.name());
                return Err(Error::new(ErrorKind::Load, message));
            }
            let image = Image::from_bytes(std::slice::from_raw_parts(built.image, built.image_bytes as usize));
            let image = image.ok_or_else(|| Error::new(ErrorKind::Load, "the compiled scripts are damaged"))?;
            let addresses = self.0.add(1).cast::<Code>().as_ptr();
            let code = LinkedCode {
                generic_bodies: std::slice::from_raw_parts(addresses, image.functions.len()),
                gate_bodies: std::slice::from_raw_parts(addresses.add(image.functions.len()).cast(), image.gates.len()),
            };
            Ok((image, code, TestMode::ALL.get(built.test_mode as usize).map_or(TestMode::Off, |mode| mode.0)))
        }
    }
}

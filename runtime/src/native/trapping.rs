//! Switches a world between its usual code and code with traps.
//!
//! Both have the same operations and registers, so a frame that waits in one goes on in the other.

use super::{Code, Machine, calls};
use crate::image::{FileId, FunctionId};
use crate::inspect::Debugging;

impl Machine {
    /// No script code is running. Gives the one before.
    pub(crate) fn set_debugging(&mut self, debugging: Option<Box<Debugging>>) -> Option<Box<Debugging>> {
        self.entries.items_mut().iter_mut().for_each(|entry| entry.code = calls::compile_and_run);
        let before = std::mem::replace(&mut self.debugging, debugging);
        let countdown = self.first_countdown(&*self.compiler);
        self.countdowns.items_mut().fill(countdown);
        before
    }

    pub(super) fn body_of(&mut self, function: FunctionId) -> Result<Code, String> {
        match &self.debugging {
            Some(debugging) => self.compiler.trapping_body(function, &debugging.traps),
            None => self.compiler.generic_body(function),
        }
    }

    pub(crate) fn trap_lines(&self, file: FileId) -> Vec<u32> {
        self.compiler.trap_lines(file)
    }
}

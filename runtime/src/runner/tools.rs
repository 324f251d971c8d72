//! Runs a program under a profiler or a debugger. Nothing in a built executable leads here.

use super::{Options, run_prepared};
use crate::abi::Compiler;
use crate::error::Error;
use crate::host::LogLevel;
use crate::image::Image;
use crate::inspect::{Debugger, Profiler};
use crate::world::{Console, World};
use std::sync::Arc;

/// Takes what a script prints, a line at a time, and whether that is meant for standard error.
pub type Output = Box<dyn FnMut(&str, bool) + Send>;

pub enum Tool {
    Profiler(Arc<dyn Profiler>),
    Debugger(Box<dyn Debugger>, Output),
}

impl Console for Output {
    fn write_line(&mut self, level: LogLevel, line: &str) -> bool {
        self(&format!("{}{line}\n", level.label()), level != LogLevel::Info);
        true
    }

    fn report(&mut self, error: Error) {
        self(&format!("error: {error}\n"), true);
    }

    fn flush(&mut self) -> bool {
        true
    }
}

/// As `run`.
pub fn run_with(tool: Tool, image: Image, compiler: Box<dyn Compiler>, options: Options) -> u8 {
    let attach = |world: &mut World| match tool {
        Tool::Profiler(profiler) => world.heap.set_profiler(profiler),
        Tool::Debugger(debugger, output) => {
            world.console = Box::new(output);
            world.attach_debugger(debugger).expect("a new world has no debugger");
        }
    };
    run_prepared(image, compiler, options, None, Box::new(attach))
}

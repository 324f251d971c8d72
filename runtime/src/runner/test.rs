//! Runs one function of a script in a world of its own, for `cogc test`.

use super::{Options, Runner, memory};
use crate::abi::Compiler;
use crate::error::{Error, ErrorKind, Result};
use crate::heap::{Object, ThreadFlag, ThreadState, Value};
use crate::host::LogLevel;
use crate::image::{FunctionId, Image, UnitId};
use crate::shell::{Folder, Grants, Storage};
use crate::threads::Task;
use crate::world::{Clock, Console, World};
use parking_lot::Mutex;
use std::ops::ControlFlow::Break;
use std::sync::Arc;

/// A test that prints without end must not use up the memory.
const MOST_OUTPUT: usize = 1 << 20;

#[derive(Default)]
pub struct TestRun {
    /// The first error that nothing caught, in any thread, or why the function did not reach its end.
    pub failure: Option<Error>,
    pub output: String,
}

impl Console for Arc<Mutex<TestRun>> {
    fn write_line(&mut self, level: LogLevel, line: &str) -> bool {
        let output = &mut self.lock().output;
        if output.len() < MOST_OUTPUT {
            output.extend([level.label(), line, "\n"]);
            output.push_str(if output.len() < MOST_OUTPUT { "" } else { "... and perhaps more, which is not kept\n" });
        }
        true
    }

    fn report(&mut self, error: Error) {
        self.lock().failure.get_or_insert(error);
    }

    fn flush(&mut self) -> bool {
        true
    }
}

/// Runs the entry script's frame 0, calls the function, and runs frames until that has returned.
pub fn run_test(image: Image, compiler: Box<dyn Compiler>, function: FunctionId, options: Options) -> TestRun {
    let run = Arc::new(Mutex::new(TestRun::default()));
    let ended = begin(image, compiler, options, Arc::clone(&run))
        .and_then(|(mut runner, entity)| runner.call_to_its_end(entity, function, &run));
    let TestRun { failure, output } = std::mem::take(&mut *run.lock());
    TestRun { failure: failure.or(ended.err()), output }
}

fn begin(
    image: Image,
    compiler: Box<dyn Compiler>,
    options: Options,
    run: Arc<Mutex<TestRun>>,
) -> Result<(Runner, Object)> {
    let mut world = World::new(Box::new(run), memory::limit(), options.test_mode)?;
    let folder = options.root.as_ref().map(|root| Folder::new(root.into())).transpose().map_err(Error::refused)?;
    world.host.grants = Grants { folder, storage: Some(Storage::in_memory()) };
    let name = image.tables.entity_name(UnitId(0)).to_owned();
    world.install(image, compiler)?;
    let entity = world.queue_first_frame(UnitId(0), &name)?;
    Ok((Runner::new(world, options), entity))
}

fn unfinished(why: impl Into<String>) -> Error {
    Error::new(ErrorKind::Script, why)
}

impl Runner {
    fn call_to_its_end(&mut self, entity: Object, function: FunctionId, run: &Mutex<TestRun>) -> Result<()> {
        let finish_frame = |runner: &mut Runner| match runner.finish_frame() {
            Break(status) => Err(unfinished(format!("quit({status}) was called before the test had ended"))),
            _ => run.lock().failure.clone().map_or(Ok(()), Err),
        };
        self.world.host.roots.add(entity.into());
        finish_frame(self)?;
        let state = self.world.script_state(entity).filter(|_| self.world.is_alive(entity));
        let state = state.ok_or_else(|| unfinished("the script's entity was destroyed before the test began"))?;
        let parameters = self.world.image.function(function).signature.parameters as usize;
        let registers: Vec<Value> = [state.into()].into_iter().chain(vec![Value::UNSET; parameters]).collect();
        let thread = self.world.heap.new_thread(ThreadState::Running, Some(entity));
        self.world.host.roots.add(thread.into());
        self.world.threads.push(Task::EndFrame);
        self.world.start_prepared(thread, function, &registers);
        finish_frame(self)?;

        let last = self.options.frames.map_or(i64::MAX, |frames| frames.try_into().unwrap_or(i64::MAX));
        let mut frame = 0;
        while !self.world.is_done(thread) {
            frame += 1;
            if !self.world.scene.has_updates() {
                if self.world.threads.timers.is_empty() {
                    return Err(unfinished("the test waits for something that nothing is left to bring about"));
                }
                frame = frame.max((self.world.threads.timers.earliest() * Clock::FRAMES_PER_SECOND) as i64);
            }
            if frame > last {
                return Err(unfinished(format!(
                    "the test was still waiting after {last} frames; --frames allows more"
                )));
            }
            self.world.queue_frame(Clock::at_frame(frame));
            finish_frame(self)?;
        }
        match thread.state() {
            ThreadState::Finished if !thread.has(ThreadFlag::Stopping) => Ok(()),
            _ => Err(unfinished("the test was stopped before it had ended")),
        }
    }
}

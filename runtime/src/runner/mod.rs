//! Runs a program without a window, for `cogc run` and for built executables alike.

mod console;
mod live;
pub(crate) mod memory;
mod options;
mod saves;
mod test;
mod tools;

pub use crate::shell::ShellDefaults;
pub use console::say;
pub use live::{HasChanged, Live};
pub use options::{Options, parse_seconds};
pub use test::{TestRun, run_test};
pub use tools::{Tool, run_with};

use crate::abi::{Compiler, TestMode};
use crate::error::ErrorKind;
use crate::heap::OutOfMemory;
use crate::image::{Image, UnitId};
use crate::shell::{Folder, Grants, Storage};
use crate::threads::Stop;
use crate::world::{Clock, World};
use console::StandardStreams;
use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

/// The exit status for a script that does not load, or a wrong command line.
pub const NOT_STARTED: u8 = 2;
const UNCAUGHT_ERROR: u8 = 1;
/// As a shell gives for Ctrl-C.
const INTERRUPTED: u8 = 130;
/// The fuel between two looks at the clock, when there is a timeout.
const TIMED_SLICE: i64 = 50_000;

struct Runner {
    world: Box<World>,
    options: Options,
    /// How many more hooks may time out before the run ends.
    spare_timeouts: u64,
    /// The top level did not get to its end, so the world is not worth saving.
    has_failed_to_start: bool,
}

/// Gives the exit status.
pub fn run(image: Image, compiler: Box<dyn Compiler>, options: Options) -> u8 {
    run_live(image, compiler, options, None)
}

pub fn run_live(image: Image, compiler: Box<dyn Compiler>, options: Options, live: Option<Live>) -> u8 {
    run_prepared(image, compiler, options, live, Box::new(|_| ()))
}

/// `prepare` is given the world before any script has run in it.
fn run_prepared(
    image: Image,
    compiler: Box<dyn Compiler>,
    options: Options,
    live: Option<Live>,
    prepare: Box<dyn FnOnce(&mut World)>,
) -> u8 {
    let grants = match grants(&image.tables.shell, &options) {
        Ok(grants) => grants,
        Err(message) => {
            say(&format!("error: {message}"));
            return NOT_STARTED;
        }
    };
    let Ok(mut world) = load(image, compiler, &options) else {
        say("error: there is not enough memory to load the script");
        return NOT_STARTED;
    };
    world.host.grants = grants;
    let destination = match saves::begin(&mut world, &options) {
        Ok(destination) => destination,
        Err(message) => {
            say(&format!("error: {message}"));
            return NOT_STARTED;
        }
    };
    prepare(&mut world);
    let mut runner = Runner::new(world, options);
    if live.as_ref().is_some_and(|live| live.is_endless) {
        runner.spare_timeouts = u64::MAX;
    }
    let status = runner.run_frames(live).break_value().unwrap_or(0);
    let mut has_failed = !runner.world.console.flush() || runner.world.threads.has_reported();
    if let Some(Err(message)) = destination.filter(|_| !runner.has_failed_to_start).map(|to| to.save(&mut runner.world))
    {
        say(&format!("error: {message}"));
        has_failed = true;
    }
    if std::env::var_os("COG_TIME_PAUSES").is_some() {
        say(&format!("longest pause: {} us", runner.world.heap.pacing.longest_pause.as_micros()));
    }
    if std::env::var_os("COG_COUNT_EXITS").is_some() {
        say(&format!("exits: {}", runner.world.machine.failed_guards));
    }
    // The process is about to end, and freeing a large heap would only delay that.
    std::mem::forget(runner);
    if status == 0 && has_failed { UNCAUGHT_ERROR } else { status }
}

fn grants(defaults: &ShellDefaults, options: &Options) -> Result<Grants, String> {
    let root = options.root.as_ref().or(defaults.root.as_ref());
    let folder = root.map(|root| Folder::new(root.into())).transpose()?;
    Ok(Grants { folder, storage: Some(Storage::of_game(&defaults.game)) })
}

fn load(image: Image, compiler: Box<dyn Compiler>, options: &Options) -> Result<Box<World>, OutOfMemory> {
    let (entry, mut world) =
        (UnitId(0), World::new(Box::new(StandardStreams::new()), memory::limit(), options.test_mode)?);
    let name = image.tables.entity_name(entry).to_owned();
    world.install(image, compiler)?;
    options.arguments.iter().try_for_each(|argument| world.add_argument(argument))?;
    options.load.is_none().then(|| world.queue_first_frame(entry, &name)).transpose().map(|_| world)
}

impl Runner {
    fn new(mut world: Box<World>, options: Options) -> Runner {
        world.watchdog.timeout = options.timeout;
        Runner { world, options, spare_timeouts: 1, has_failed_to_start: false }
    }

    /// Breaks with an exit status if the run ends early.
    fn run_frames(&mut self, mut live: Option<Live>) -> ControlFlow<u8> {
        self.finish_frame()?;
        let (mut frame, mut deadline, is_realtime) = (self.world.clock.frame, Instant::now(), self.options.realtime);
        let last = self.options.frames.map_or(i64::MAX, |frames| frame.saturating_add_unsigned(frames));
        // It is zero unless the save is from a host whose frames had other lengths.
        let ahead = self.world.clock.now - Clock::at_frame(frame).now;
        let clock_at =
            |frame: i64| Clock { now: (Clock::at_frame(frame).now + ahead).max(0.0), ..Clock::at_frame(frame) };
        while frame < last {
            if crate::native::is_asked_to_end() {
                return Break(INTERRUPTED);
            }
            frame += 1;
            if !self.world.scene.has_updates() && !live.as_ref().is_some_and(|live| live.is_endless) {
                let earliest = (self.world.threads.timers.earliest() - ahead) * Clock::FRAMES_PER_SECOND;
                if self.world.threads.timers.is_empty() || !is_realtime && earliest >= last as f64 + 1.0 {
                    // A save goes on from the last frame, although nothing happened in it.
                    self.world.clock = clock_at(if last < 1 << 62 { last } else { frame - 1 });
                    break;
                }
                if !is_realtime {
                    // Nothing happens in the frames between.
                    frame = frame.max(earliest as i64);
                }
            }
            let clock = clock_at(frame);
            if is_realtime {
                if !self.world.console.flush() {
                    break;
                }
                // After a long frame the clock goes on from now, rather than race to catch up.
                deadline = (deadline + Duration::from_secs_f64(clock.dt)).max(Instant::now());
                std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
            }
            if let Some(live) = &mut live {
                (live.between_frames)(&mut self.world);
                self.finish_frame()?;
            }
            if self.options.test_mode == TestMode::Save {
                saves::save_and_restore(&mut self.world)?;
            }
            self.world.queue_frame(clock);
            self.finish_frame()?;
        }
        Continue(())
    }

    fn finish_frame(&mut self) -> ControlFlow<u8> {
        loop {
            match self.world.drive() {
                Stop::Idle => return Continue(()),
                Stop::Quit(status) => return Break(status),
                Stop::Failed(error) => {
                    self.world.console.report(error);
                    self.has_failed_to_start = true;
                    return Break(UNCAUGHT_ERROR);
                }
                Stop::OverMemory => {
                    self.end_hook(ErrorKind::OutOfMemory, "out of memory".to_owned())?;
                    return Break(UNCAUGHT_ERROR);
                }
                Stop::OutOfFuel => self.refuel()?,
                Stop::Overdue => self.time_out()?,
                Stop::HostCall(_) => unreachable!("without a host, calling one of its functions is an error"),
            }
        }
    }

    fn refuel(&mut self) -> ControlFlow<u8> {
        let usual = if self.options.timeout.is_some() { TIMED_SLICE } else { self.world.threads.gsc.guard.slice() };
        self.world.heap.fuel.set(self.world.machine.slice(usual));
        match self.options.timeout {
            Some(timeout) if self.world.watchdog.has_run_for(self.world.threads.hooks_begun, timeout) => {
                self.time_out()
            }
            _ => Continue(()),
        }
    }

    fn time_out(&mut self) -> ControlFlow<u8> {
        self.world.watchdog.forget_suspect();
        let timeout = self.options.timeout.unwrap_or_default();
        let message = format!("timeout: still running after {} s, so it was ended here", timeout.as_secs_f64());
        self.end_hook(ErrorKind::Interrupted, message)?;
        // A hook that runs every frame would otherwise make the run endless.
        self.spare_timeouts.checked_sub(1).map_or(Break(UNCAUGHT_ERROR), |left| {
            self.spare_timeouts = left;
            Continue(())
        })
    }

    fn end_hook(&mut self, kind: ErrorKind, message: String) -> ControlFlow<u8> {
        self.world.report_at_running(kind, message);
        self.has_failed_to_start = self.world.abandon_running();
        if self.has_failed_to_start { Break(UNCAUGHT_ERROR) } else { Continue(()) }
    }
}

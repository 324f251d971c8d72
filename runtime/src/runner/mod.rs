//! Runs a program without a window, for `cogc run` and for built executables alike.

mod console;
mod memory;
mod options;

pub use options::{Options, parse_seconds};

use crate::abi::Compiler;
use crate::image::Image;
use crate::world::{Settings, World};
use console::StandardStreams;
use std::time::{Duration, Instant};

/// The exit status for a script that does not load, or a wrong command line.
pub const NOT_STARTED: u8 = 2;
const UNCAUGHT_ERROR: u8 = 1;
const FRAMES_PER_SECOND: f64 = 60.0;

/// Gives the exit status.
pub fn run(image: Image, compiler: Box<dyn Compiler>, options: Options) -> u8 {
    let settings = Settings {
        arguments: options.arguments.clone(),
        memory_limit: memory::limit(),
        timeout: options.timeout,
        test_mode: options.test_mode,
    };
    let started = World::new(image, compiler, Box::new(StandardStreams::new()), settings)
        .and_then(|mut world| world.run_first_frame(1.0 / FRAMES_PER_SECOND).map(|()| world));
    let Ok(mut world) = started else {
        eprintln!("error: there is not enough memory to load the script");
        return NOT_STARTED;
    };
    run_later_frames(&mut world, &options);
    let is_written = world.console.flush();
    if std::env::var_os("COG_COUNT_EXITS").is_some() {
        eprintln!("exits: {}", world.machine.failed_guards);
    }
    let has_failed = world.threads.has_reported() || !is_written;
    let status = world.threads.exit_status.unwrap_or(0);
    // The process is about to end, and freeing a large heap would only delay that.
    std::mem::forget(world);
    if status == 0 && has_failed { UNCAUGHT_ERROR } else { status }
}

fn run_later_frames(world: &mut World, options: &Options) {
    let last = options.frames.map_or(i64::MAX, |frames| frames.try_into().unwrap_or(i64::MAX));
    let (mut frame, mut deadline) = (0, Instant::now());
    while world.threads.exit_status.is_none() && frame < last {
        frame += 1;
        if !world.scene.has_updates() {
            let earliest = world.threads.timers.earliest() * FRAMES_PER_SECOND;
            if world.threads.timers.is_empty() || !options.realtime && earliest >= last as f64 + 1.0 {
                return;
            }
            if !options.realtime {
                // Nothing happens in the frames between.
                frame = frame.max(earliest as i64);
            }
        }
        if options.realtime {
            if !world.console.flush() {
                return;
            }
            // After a long frame the clock goes on from now, rather than race to catch up.
            deadline = (deadline + Duration::from_secs_f64(1.0 / FRAMES_PER_SECOND)).max(Instant::now());
            std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
        }
        world.run_later_frame(frame, frame as f64 / FRAMES_PER_SECOND);
    }
}

//! What the smallest script costs: the time to build it, its size, and the time to start it.

use crate::runners::Track;
use crate::support::{cogc, measure};
use std::process::Command;

/// By the wall clock, since that is what someone waits for.
fn best_milliseconds(command: &mut Command, output: &str, runs: u32) -> Result<f64, String> {
    (0..runs).try_fold(f64::INFINITY, |best, _| match measure::measure(command)? {
        run if run.stdout == output => Ok(best.min(run.wall_seconds * 1e3)),
        run => Err(format!("the one-line script printed {:?}, not {output:?}", run.stdout)),
    })
}

pub fn measure(track: &Track) -> Result<(), String> {
    let (source, executable) = (track.scratch.path().join("hello.cog"), track.scratch.path().join("hello"));
    std::fs::write(&source, "print(\"hello\")\n").map_err(|error| error.to_string())?;
    let runs = track.options.runs;

    let build = best_milliseconds(cogc("build", &source).arg("-o").arg(&executable), "", runs)?;
    let bytes = executable.metadata().map_err(|error| error.to_string())?.len();
    // Runs this short are noisy, and cheap to repeat.
    let start = best_milliseconds(&mut Command::new(&executable), "hello\n", runs * 10)?;
    let jit = best_milliseconds(&mut cogc("run", &source), "hello\n", runs * 10)?;

    println!("\na one-line script");
    for (title, value) in [
        ("ms to build", build),
        ("KB of executable", bytes as f64 / 1e3),
        ("ms to start and end the executable", start),
        ("ms to start and end cogc run", jit),
    ] {
        println!("{title:<40}{value:>10.1}");
    }
    Ok(())
}

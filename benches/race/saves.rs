//! How long a snapshot takes, and how much sooner two parallel calls are over than the same two in turn.

use crate::runners::Track;
use crate::support::{cogc, measure};
use std::process::Command;
use std::time::Instant;

const WORLDS: [(&str, &str); 3] = [
    ("100,000 instances", include_str!("../saves/instances.cog")),
    ("100,000 maps, each with a string and an array", include_str!("../saves/maps.cog")),
    ("100,000 waiting threads", include_str!("../saves/threads.cog")),
];

/// The least of some runs, by the wall clock.
fn best_milliseconds(runs: u32, mut work: impl FnMut() -> Result<(), String>) -> Result<f64, String> {
    (0..runs).try_fold(f64::INFINITY, |best, _| {
        let started = Instant::now();
        work().map(|()| best.min(started.elapsed().as_secs_f64() * 1e3))
    })
}

pub fn snapshots(track: &Track) -> Result<(), String> {
    let shown = |error: cogc::Error| error.to_string();
    println!("\n{:<48}{:>12}{:>12}{:>8}", "saves", "ms to save", "to restore", "KB");
    for (title, source) in WORLDS {
        let (engine, mut bytes) = (cogc::Engine::new(), Vec::new());
        let script = engine.load_source("main", source).map_err(shown)?;
        let total = || script.typed_function::<(), i64>("total").and_then(|total| total.call(())).map_err(shown);
        let (world, before, runs) = (engine.world(), total()?, track.options.runs);
        let saving = best_milliseconds(runs, || world.snapshot().map(|made| bytes = made).map_err(shown))?;
        let restoring = best_milliseconds(runs, || world.restore(&bytes).map(drop).map_err(shown))?;
        if total()? != before {
            return Err(format!("{title} are not what they were"));
        }
        println!("{title:<48}{saving:>12.1}{restoring:>12.1}{:>8}", bytes.len() / 1000);
    }
    Ok(())
}

pub fn parallel(track: &Track) -> Result<(), String> {
    let (source, built) = (track.scratch.path().join("parallel.cog"), track.scratch.path().join("parallel"));
    std::fs::write(&source, include_str!("../saves/parallel.cog")).map_err(|error| error.to_string())?;
    measure::measure(cogc("build", &source).arg("-o").arg(&built))?;
    println!("\n{:<48}{:>12}{:>12}{:>8}", "two long calls", "ms in turn", "in parallel", "ratio");
    let ways: [(&str, &dyn Fn() -> Command); 2] =
        [("built", &|| Command::new(&built)), ("JIT", &|| cogc("run", &source))];
    for (title, command) in ways {
        let mut outputs = Vec::new();
        let mut time = |how: &str| {
            best_milliseconds(track.options.runs, || {
                measure::measure(command().args(["--", how])).map(|run| outputs.push(run.stdout))
            })
        };
        let (serial, parallel) = (time("serial")?, time("parallel")?);
        if outputs.iter().any(|output| output.is_empty() || *output != outputs[0]) {
            return Err(format!("the results differ: {outputs:?}"));
        }
        println!("{title:<48}{serial:>12.0}{parallel:>12.0}{:>8.2}", parallel / serial);
    }
    Ok(())
}

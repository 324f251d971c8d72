//! How long scripts take to start under the JIT and to build, and how that grows with their size.

use crate::runners::Track;
use crate::support::measure::{Run, measure as run};
use crate::support::{cogc, programs};
use std::process::Command;

/// By the wall clock, since that is what someone waits for.
fn quickest(command: &mut Command, runs: u32) -> Result<Run, String> {
    let runs = (0..runs).map(|_| run(command)).collect::<Result<Vec<Run>, String>>()?;
    Ok(runs.into_iter().min_by(|a, b| a.wall_seconds.total_cmp(&b.wall_seconds)).expect("there is a run or more"))
}

pub fn measure(track: &Track) -> Result<(), String> {
    println!("\n{:<16}{:>14}{:>16}{:>14}{:>14}", "lines", "ms to start", "ms to run once", "ms to build", "cores used");
    let (runs, mut one_copy) = (track.options.runs, None);
    for copies in if track.options.small { &[1][..] } else { &[1, 9, 18] } {
        let folder = track.scratch.path().join(format!("copies_{copies}"));
        let (entry, lines) = programs::write_project(&folder, *copies)?;
        // At size 0 each game only sets itself up. At size 1 nearly every function runs.
        let start = quickest(cogc("run", &entry).args(["--", "0"]), runs)?;
        let once = quickest(cogc("run", &entry).args(["--", "1"]), runs)?;
        let build = quickest(cogc("build", &entry).arg("-o").arg(folder.join("built")), runs)?;
        let printed = run(Command::new(folder.join("built")).args(["--", "1"]))?.stdout;
        if printed != once.stdout || printed.len() != copies * *one_copy.get_or_insert(printed.len()) {
            return Err(format!("{copies} copies of the games printed {printed:?}"));
        }
        let [start, once, built] = [&start, &once, &build].map(|run| run.wall_seconds * 1e3);
        println!("{lines:<16}{start:>14.0}{once:>16.0}{built:>14.0}{:>14.2}", build.cpu_seconds / build.wall_seconds);
    }
    Ok(())
}

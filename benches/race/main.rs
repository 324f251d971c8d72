//! Races Cog against LuaJIT and Node: `cargo bench --bench race -- --help` lists the flags.
//!
//! Times on one machine say little about another, so the results are ratios to peers that ran in turns with Cog.
//! Every run's output is checked, so that skipping the work cannot pass for a speed-up.

mod measure;
mod options;
mod programs;
mod runners;
mod start_up;
mod threads;

use options::{Options, USAGE};
use runners::{Peer, Track};
use std::process::ExitCode;

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this program too, and only `cargo bench` passes this flag.
    if !words.iter().any(|word| word == "--bench") {
        return ExitCode::SUCCESS;
    }
    if words.iter().any(|word| word == "--help" || word == "-h") {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    }
    let failures = Options::parse(&words).map_or_else(|mistake| vec![format!("{mistake}\n{USAGE}")], race);
    for failure in &failures {
        eprintln!("error: {failure}");
    }
    if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Gives what went wrong. One broken benchmark does not stop the others.
fn race(options: Options) -> Vec<String> {
    let (programs, track) = match programs::find().and_then(|programs| Ok((programs, Track::new(options)?))) {
        Ok(ready) => ready,
        Err(failure) => return vec![failure],
    };
    let programs: Vec<_> = programs.into_iter().filter(|program| track.options.selects(&program.name)).collect();
    let (has_threads, has_start_up) = (track.options.selects("threads"), track.options.selects("start_up"));
    if programs.is_empty() && !has_threads && !has_start_up {
        return vec!["no benchmark has such a name".to_owned()];
    }
    for peer in Peer::ALL.into_iter().filter(|peer| !track.peers.contains(peer)) {
        println!("note: {} is not installed, so Cog is not compared with it", peer.program());
    }

    let mut failures = programs::race(&track, &programs);
    if has_threads {
        failures.extend(threads::race(&track));
    }
    if has_start_up {
        failures.extend(start_up::measure(&track).err());
    }
    failures
}

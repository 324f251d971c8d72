//! Races Cog against its peers: `cargo bench --bench race -- --help` lists the flags.
//!
//! Times on one machine say little about another, so the results are ratios to peers that ran in turns with Cog.
//! Every run's output is checked, so that skipping the work cannot pass for a speed-up.

mod compile_time;
mod gsc;
mod language_server;
mod modes;
mod options;
mod pauses;
mod player;
mod programs;
mod reloads;
mod runners;
mod saves;
mod start_up;
#[path = "../support/mod.rs"]
mod support;
mod threads;

use options::{Options, USAGE};
use runners::{Peer, Track};
use std::process::ExitCode;

type Part = fn(&Track) -> Result<(), String>;

/// Besides the programs.
const PARTS: [(&str, Part); 14] = [
    ("gsc", gsc::race),
    ("threads", threads::race),
    ("start_up", start_up::measure),
    ("compile_time", compile_time::measure),
    ("language_server", language_server::measure),
    ("pauses", pauses::race),
    ("spike", pauses::watch_spikes),
    ("reload_time", reloads::time),
    ("reload_memory", reloads::memory),
    ("saves", saves::snapshots),
    ("parallel", saves::parallel),
    ("player", player::frames),
    ("jit_to_built", modes::jit_to_built),
    ("unspecialised", modes::unspecialised),
];

fn main() -> ExitCode {
    support::main(USAGE, |words| race(Options::parse(words).map_err(|mistake| format!("{mistake}\n{USAGE}"))?))
}

/// Gives what went wrong. One broken benchmark does not stop the others.
fn race(options: Options) -> Result<Vec<String>, String> {
    let (mut programs, track) = (support::programs::find()?, Track::new(options)?);
    programs.retain(|program| track.options.selects(&program.name) || track.options.selects("programs"));
    let parts: Vec<_> = PARTS.into_iter().filter(|(name, _)| track.options.selects(name)).collect();
    if programs.is_empty() && parts.is_empty() {
        return Err("no benchmark has such a name".to_owned());
    }
    for peer in Peer::FAST.into_iter().filter(|peer| !track.peers.contains(peer)) {
        println!("note: {} is not installed, so Cog is not compared with it", peer.program());
    }

    let mut failures = programs::race(&track, &programs);
    failures.extend(parts.iter().filter_map(|(name, part)| part(&track).err().map(|why| format!("{name}: {why}"))));
    Ok(failures)
}

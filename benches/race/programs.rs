//! Races the whole programs against LuaJIT and Node.

use crate::runners::Track;
use crate::support::measure::{Run, best_in_turns};
use crate::support::programs::Program;

/// Gives Cog's best run, then each peer's.
fn race_one(track: &Track, program: &Program) -> Result<Vec<Run>, String> {
    let (size, output) = program.size_and_output(track.options.size())?;
    let mut entrants = vec![(track.prepare(&program.name, &program.source)?.command(&[size]), output.clone())];
    entrants.extend(track.peers.iter().map(|peer| (peer.command(&program.source, &[size]), output.clone())));
    best_in_turns(&mut entrants, track.options.runs)
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().copied().map(f64::ln).sum::<f64>() / ratios.len() as f64).exp()
}

/// Prints the table, and gives what went wrong.
pub fn race(track: &Track, programs: &[Program]) -> Vec<String> {
    if programs.is_empty() {
        return Vec::new();
    }
    println!("\nCPU time and peak memory; ratios are Cog's over the peer's, so below 1 Cog is ahead");
    let ratio_titles =
        track.peers.iter().flat_map(|peer| ["time", "memory"].map(|of| format!("{of}/{}", peer.program())));
    print_row("program", ["seconds", "MB", "exits"].map(str::to_owned), ratio_titles);

    let (mut table, mut failures) = (Vec::<Vec<f64>>::new(), Vec::new());
    for program in programs {
        match race_one(track, program) {
            Ok(runs) => table.push(print_result(&program.name, &runs[0], &runs[1..])),
            Err(why) => {
                print_row(&program.name, ["FAILED", "", ""].map(str::to_owned), std::iter::empty());
                failures.push(format!("{}: {why}", program.name));
            }
        }
    }
    if !table.is_empty() && !track.peers.is_empty() {
        let columns = || (0..table[0].len()).map(|column| table.iter().map(move |row| row[column]));
        let means = columns().map(|ratios| geometric_mean(&ratios.collect::<Vec<_>>()));
        print_row("geometric mean", Default::default(), means.map(format_ratio));
        print_row("worst", Default::default(), columns().map(|ratios| format_ratio(ratios.fold(0.0, f64::max))));
    }
    failures
}

/// Gives the ratios that it printed.
fn print_result(name: &str, cog: &Run, peers: &[Run]) -> Vec<f64> {
    let ratios: Vec<f64> =
        peers.iter().flat_map(|peer| [cog.cpu_seconds / peer.cpu_seconds, cog.peak_bytes / peer.peak_bytes]).collect();
    let own = [format!("{:.3}", cog.cpu_seconds), format!("{:.1}", cog.peak_bytes / 1e6), cog.exits()];
    print_row(name, own, ratios.iter().copied().map(format_ratio));
    ratios
}

fn format_ratio(ratio: f64) -> String {
    format!("{ratio:.2}")
}

fn print_row(title: &str, [seconds, megabytes, exits]: [String; 3], ratios: impl Iterator<Item = String>) {
    let ratios: String = ratios.map(|ratio| format!("{ratio:>15}")).collect();
    println!("{title:<16}{seconds:>9}{megabytes:>8}{exits:>10}{ratios}");
}

//! Races the whole programs under `benches/programs/`.
//!
//! Each is a folder with `main.cog`, `main.lua`, `main.js` and `bench.json`, which holds the size to pass and the
//! output to expect, and the same again for a small size.

use crate::measure::{Run, best_in_turns};
use crate::runners::{Track, bench_folder};
use std::path::PathBuf;

pub struct Program {
    pub name: String,
    folder: PathBuf,
}

impl Program {
    fn size_and_output(&self, small: bool) -> Result<(u64, String), String> {
        let text = std::fs::read_to_string(self.folder.join("bench.json")).map_err(|error| error.to_string())?;
        let settings: serde_json::Value = serde_json::from_str(&text).map_err(|error| error.to_string())?;
        let (size, output) = if small { ("small", "small_output") } else { ("size", "output") };
        let found = settings[size].as_u64().zip(settings[output].as_str().map(str::to_owned));
        found.ok_or_else(|| format!("it needs {size:?} and {output:?}"))
    }

    /// Gives Cog's best run, then each peer's.
    fn race(&self, track: &Track) -> Result<Vec<Run>, String> {
        let (size, output) = self.size_and_output(track.options.small).map_err(|why| format!("bench.json: {why}"))?;
        let source = self.folder.join("main.cog");
        let mut entrants = vec![(track.prepare(&self.name, &source)?.command(&[size]), output.clone())];
        entrants.extend(track.peers.iter().map(|peer| (peer.command(&source, &[size]), output.clone())));
        best_in_turns(&mut entrants, track.options.runs)
    }
}

pub fn find() -> Result<Vec<Program>, String> {
    let root = bench_folder("programs");
    let entries = root.read_dir().map_err(|error| format!("cannot read {}: {error}", root.display()))?;
    let mut programs: Vec<Program> = entries
        .flatten()
        .map(|entry| Program { name: entry.file_name().display().to_string(), folder: entry.path() })
        .filter(|program| program.folder.is_dir())
        .collect();
    programs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(programs)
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
        match program.race(track) {
            Ok(runs) => table.push(print_result(&program.name, &runs[0], &runs[1..])),
            Err(why) => {
                print_row(&program.name, ["FAILED", "", ""].map(str::to_owned), std::iter::empty());
                failures.push(format!("{}: {why}", program.name));
            }
        }
    }
    if !table.is_empty() && !track.peers.is_empty() {
        let columns = || (0..table[0].len()).map(|column| table.iter().map(move |row| row[column]));
        let means = columns().map(|ratios| (ratios.map(f64::ln).sum::<f64>() / table.len() as f64).exp());
        print_row("geometric mean", Default::default(), means.map(format_ratio));
        print_row("worst", Default::default(), columns().map(|ratios| format_ratio(ratios.fold(0.0, f64::max))));
    }
    failures
}

/// Gives the ratios that it printed.
fn print_result(name: &str, cog: &Run, peers: &[Run]) -> Vec<f64> {
    let ratios: Vec<f64> =
        peers.iter().flat_map(|peer| [cog.cpu_seconds / peer.cpu_seconds, cog.peak_bytes / peer.peak_bytes]).collect();
    let exits = cog.exits.map_or("?".to_owned(), |count| count.to_string());
    let own = [format!("{:.3}", cog.cpu_seconds), format!("{:.1}", cog.peak_bytes / 1e6), exits];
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

//! Measures script threads and entities, beside LuaJIT coroutines and tables that do the same.
//!
//! Each script under `benches/threads/` takes a count and a number of rounds, and prints their product, counted the
//! long way. A cost is the difference between two runs, which cancels start-up and needs no clock in either language.

use crate::runners::{Peer, Track};
use crate::support::bench_folder;
use crate::support::measure::{Run, best_in_turns};

struct Figure {
    title: &'static str,
    script: &'static str,
    /// The count and the rounds of the two runs.
    sizes: [[u64; 2]; 2],
    reading: Reading,
}

#[derive(Clone, Copy)]
enum Reading {
    BytesEach,
    NanosecondsPerStep,
    NanosecondsPerRound,
    /// The second run's time over the first's.
    Growth,
}

const FIGURES: [Figure; 9] = [
    figure("bytes per waiting thread, of 100,000", "sleeping", [[0, 1], [100_000, 1]], Reading::BytesEach),
    figure("ns per resume and wait(0)", "resume", [[1000, 0], [1000, 10_000]], Reading::NanosecondsPerStep),
    figure("ns per resume by notify, and waittill", "notify", [[1000, 0], [1000, 10_000]], Reading::NanosecondsPerStep),
    figure("ns per frame, 10 threads asleep", "sleeping", [[10, 1], [10, 10_000_000]], Reading::NanosecondsPerRound),
    figure(
        "ns per frame, 100,000 threads asleep",
        "sleeping",
        [[100_000, 1], [100_000, 10_000_000]],
        Reading::NanosecondsPerRound,
    ),
    figure("ns per update, of 10,000 entities", "update", [[10_000, 0], [10_000, 3000]], Reading::NanosecondsPerStep),
    figure("time at 10x the threads, by wait(0)", "resume", [[10_000, 200], [100_000, 200]], Reading::Growth),
    figure("time at 10x the threads, by notify", "notify", [[10_000, 200], [100_000, 200]], Reading::Growth),
    figure("time at 10x the entities", "update", [[10_000, 300], [100_000, 300]], Reading::Growth),
];

const fn figure(title: &'static str, script: &'static str, sizes: [[u64; 2]; 2], reading: Reading) -> Figure {
    Figure { title, script, sizes, reading }
}

impl Reading {
    fn take(self, [count, rounds]: [u64; 2], first: &Run, second: &Run) -> f64 {
        // Where the extra work is next to nothing, noise can make the longer run the faster.
        let nanoseconds = (second.cpu_seconds - first.cpu_seconds).max(0.0) * 1e9;
        match self {
            Reading::BytesEach => (second.peak_bytes - first.peak_bytes) / count as f64,
            Reading::NanosecondsPerStep => nanoseconds / (count * rounds) as f64,
            Reading::NanosecondsPerRound => nanoseconds / rounds as f64,
            Reading::Growth => second.cpu_seconds / first.cpu_seconds,
        }
    }
}

impl Figure {
    /// Gives the cells of this figure's row.
    fn measure(&self, track: &Track) -> Result<String, String> {
        let shrink = if track.options.small { 100 } else { 1 };
        let sizes = self.sizes.map(|size| size.map(|number| number.div_ceil(shrink)));
        let output = |[count, rounds]: [u64; 2]| format!("{}\n", count * rounds);
        let source = bench_folder("threads").join(format!("{}.cog", self.script));
        let program = track.prepare(self.script, &source)?;
        let mut entrants = Vec::from(sizes.map(|size| (program.command(&size), output(size))));
        if track.peers.contains(&Peer::LuaJit) {
            entrants.extend(sizes.map(|size| (Peer::LuaJit.command(&source, &size), output(size))));
        }

        let runs = best_in_turns(&mut entrants, track.options.runs)?;
        let readings: Vec<f64> = runs.chunks(2).map(|pair| self.reading.take(sizes[1], &pair[0], &pair[1])).collect();
        let exits = runs[1].exits();
        let beside = readings.get(1).map(|&lua| {
            // An empty frame is one comparison in Lua. Those rows are to be read against each other.
            let has_ratio = lua > 0.0 && !matches!(self.reading, Reading::NanosecondsPerRound);
            format!("{lua:>10.1}{:>10}", if has_ratio { format!("{:.2}", readings[0] / lua) } else { "-".to_owned() })
        });
        Ok(format!("{:>10.1}{exits:>10}{}", readings[0], beside.unwrap_or_default()))
    }
}

pub fn race(track: &Track) -> Result<(), String> {
    println!("\n{:<40}{:>10}{:>10}{:>10}{:>10}", "threads and entities", "cog", "exits", "luajit", "ratio");
    for figure in &FIGURES {
        println!("{:<40}{}", figure.title, figure.measure(track).map_err(|why| format!("{}: {why}", figure.title))?);
    }
    Ok(())
}

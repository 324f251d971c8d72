//! The collector under a large heap: its longest pause, the longest frame, and how much memory it keeps.

use crate::runners::{Peer, Track};
use crate::support::bench_folder;
use crate::support::measure::resident_megabytes;
use crate::support::measure::{Run, measure};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// Objects, how many to an array, and waiting threads.
const HEAPS: [(&str, [u64; 3]); 3] = [
    ("a million objects", [1_000_000, 1000, 0]),
    ("the same, and 100,000 waiting threads", [1_000_000, 1000, 100_000]),
    ("a million objects in one array", [1_000_000, 1_000_000, 0]),
];
const FRAMES: u64 = 3000;

/// Objects, and the items of the array in each.
const SPIKES: [(&str, [u64; 2]); 3] =
    [("small objects", [3_000_000, 1]), ("arrays of 8 KB", [30_000, 1000]), ("arrays of 16 MB", [16, 2_000_000])];
const FRAMES_AFTER_SPIKE: u64 = 3000;

fn shrunk<const COUNT: usize>(track: &Track, sizes: [u64; COUNT]) -> [u64; COUNT] {
    sizes.map(|size| size.div_ceil(if track.options.small { 100 } else { 1 }))
}

/// Gives the checksum, and the longest frame in milliseconds.
fn read(run: &Run) -> Result<(&str, f64), String> {
    let read =
        run.stdout.split_once('\n').and_then(|(sum, frame)| Some((sum, frame.trim().parse::<f64>().ok()? / 1e3)));
    read.ok_or_else(|| format!("it printed {:?}", run.stdout))
}

pub fn race(track: &Track) -> Result<(), String> {
    let source = bench_folder("pauses").join("main.cog");
    let program = track.prepare("pauses", &source)?;
    println!(
        "\n{:<40}{:>10}{:>10}{:>10}{:>10}{:>12}",
        "longest, in ms", "pause", "frame", "luajit", "ratio", "peak/live"
    );
    for (title, sizes) in HEAPS {
        let [count, row, threads, frames] = shrunk(track, [sizes[0], sizes[1], sizes[2], FRAMES]);
        // Before its first frame the program has made almost no garbage.
        let live = measure(&mut program.command(&[count, row, threads, 1]))?.peak_bytes;
        let [mut pause, mut frame, mut peer_frame, mut peak] = [f64::NAN; 4];
        for _ in 0..track.options.runs {
            let run = measure(program.command(&[count, row, threads, frames]).env("COG_TIME_PAUSES", "1"))?;
            pause = pause.min(run.figure("longest pause").ok_or("it told of no pause")? as f64 / 1e3);
            (frame, peak) = (frame.min(read(&run)?.1), peak.max(run.peak_bytes));
            if track.peers.contains(&Peer::LuaJit) {
                let peer = measure(&mut Peer::LuaJit.command(&source, &[count, row, threads, frames]))?;
                if read(&peer)?.0 != read(&run)?.0 {
                    return Err(format!("Cog printed {:?}, and LuaJIT {:?}", run.stdout, peer.stdout));
                }
                peer_frame = peer_frame.min(read(&peer)?.1);
            }
        }
        println!(
            "{title:<40}{pause:>10.2}{frame:>10.2}{peer_frame:>10.1}{:>10.3}{:>12.2}",
            frame / peer_frame,
            peak / live
        );
    }
    Ok(())
}

pub fn watch_spikes(track: &Track) -> Result<(), String> {
    let program = track.prepare("spike", &bench_folder("pauses").join("spike.cog"))?;
    println!("\n{:<40}{:>10}{:>10}", "resident MB, around a spike of", "during", "after");
    for (title, [count, items]) in SPIKES {
        let mut command = program.command(&[shrunk(track, [count])[0], items, FRAMES_AFTER_SPIKE]);
        match resident_at_warnings(&mut command).map_err(|error| error.to_string())?[..] {
            [during, after] => println!("{title:<40}{during:>10.0}{after:>10.0}"),
            _ => return Err(format!("the spike of {title} did not run to its end")),
        }
    }
    Ok(())
}

/// In megabytes, at each line that the script logs as a warning.
fn resident_at_warnings(command: &mut Command) -> std::io::Result<Vec<f64>> {
    let (mut child, mut sizes) = (command.stderr(Stdio::piped()).spawn()?, Vec::new());
    for line in BufReader::new(child.stderr.take().expect("it is piped")).lines() {
        if line?.starts_with("[warn]") {
            sizes.extend(resident_megabytes(&child));
        }
    }
    child.wait().map(|_| sizes)
}

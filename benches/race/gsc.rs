//! The programs that have a twin in GSC, against their Cog versions; and how long a large mod takes to check.

use crate::runners::Track;
use crate::support::measure::{best_in_turns, measure};
use crate::support::{cogc, programs};

const MOD_LINES: usize = 100_000;

pub fn race(track: &Track) -> Result<(), String> {
    println!("\nCPU time in GSC over that in Cog");
    let mut sources = Vec::new();
    for program in programs::find()? {
        let twin = program.source.with_extension("gsc");
        let Ok(source) = std::fs::read_to_string(&twin) else { continue };
        let (size, output) = program.size_and_output(track.options.size())?;
        let mut in_gsc = track.prepare(&format!("{}_gsc", program.name), &twin)?.command(&[]);
        in_gsc.args(["+set", "size", &size.to_string()]);
        let in_cog = track.prepare(&program.name, &program.source)?.command(&[size]);
        let runs = best_in_turns(&mut [in_gsc, in_cog].map(|command| (command, output.clone())), track.options.runs)?;
        println!("{:<40}{:>10.2}", program.name, runs[0].cpu_seconds / runs[1].cpu_seconds);
        sources.push(source);
    }
    let (folder, mut lines) = (track.scratch.path().join("mod"), 0);
    std::fs::create_dir(&folder).map_err(|error| format!("cannot write a mod: {error}"))?;
    for (index, source) in sources.iter().cycle().enumerate() {
        if lines >= MOD_LINES {
            break;
        }
        std::fs::write(folder.join(format!("copy_{index}.gsc")), source)
            .map_err(|error| format!("cannot write a mod: {error}"))?;
        lines += source.lines().count();
    }
    let run = measure(&mut cogc("check", &folder))?;
    println!("{:<40}{:>10.2}", format!("seconds to check {lines} lines"), run.cpu_seconds);
    Ok(())
}

//! What a frame of the example game costs, as its replay wins it.

use crate::runners::Track;
use crate::support::{cogc, measure};
use std::path::Path;
use std::process::Command;

pub fn frames(track: &Track) -> Result<(), String> {
    let (game, built) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/lamplighter"), track.scratch.path().join("lamplighter"));
    measure::measure(cogc("build", &game).arg("-o").arg(&built))?;
    let mut entrants = [cogc("play", &game), Command::new(built)].map(|mut command| {
        command.args(["--headless", "--frames", "900", "--stats", "--input"]).arg(game.join("win.txt"));
        (command, "won in 6.8 s\n".to_owned())
    });
    println!("\nLamplighter at 960x540, in processor time");
    for (title, run) in ["JIT", "built"].iter().zip(measure::best_in_turns(&mut entrants, track.options.runs)?) {
        println!("{title:<8}{}", run.stderr.trim_end());
    }
    Ok(())
}

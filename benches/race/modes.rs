//! The programs in Cog's other two ways of running: under the JIT, and with every prediction wrong.

use crate::programs::geometric_mean;
use crate::runners::{CogProgram, Peer, Track};
use crate::support::UNSPECIALISED;
use crate::support::measure::best_in_turns;
use crate::support::programs::{self, Program, Size};

fn print_ratios(title: &str, ratio_of: impl Fn(&Program) -> Result<f64, String>) -> Result<(), String> {
    println!("\n{title}");
    let mut ratios = Vec::new();
    for program in programs::find()? {
        let ratio = ratio_of(&program).map_err(|why| format!("{}: {why}", program.name))?;
        println!("{:<40}{:>10.2}", program.name, ratios.push_mut(ratio));
    }
    println!("{:<40}{:>10.2}", "geometric mean", geometric_mean(&ratios));
    Ok(())
}

/// A brief run compiles what a full one does, so the difference between the two leaves compiling out.
pub fn jit_to_built(track: &Track) -> Result<(), String> {
    print_ratios("CPU time under the JIT over that of a built executable, compiling aside", |program| {
        let ways = [CogProgram::Source(program.source.clone()), track.build(&program.name, &program.source, &[])?];
        let sizes = [program.size_and_output(track.options.size())?, program.size_and_output(Size::Brief)?];
        let entrant = |way: &CogProgram| sizes.clone().map(|(size, output)| (way.command(&[size]), output));
        let runs = best_in_turns(&mut ways.iter().flat_map(entrant).collect::<Vec<_>>(), track.options.runs)?;
        Ok((runs[0].cpu_seconds - runs[1].cpu_seconds) / (runs[2].cpu_seconds - runs[3].cpu_seconds))
    })
}

pub fn unspecialised(track: &Track) -> Result<(), String> {
    if !Peer::Lua.is_installed() {
        println!("\nnote: {} is not installed, so unspecialised code is not measured", Peer::Lua.program());
        return Ok(());
    }
    print_ratios("CPU time with specialising off over that of Lua 5.4", |program| {
        let (size, output) = program.size_and_output(track.options.size())?;
        let built = track.build(&program.name, &program.source, &UNSPECIALISED)?;
        let commands = [built.command(&[size]), Peer::Lua.command(&program.source, &[size])];
        let runs = best_in_turns(&mut commands.map(|command| (command, output.clone())), track.options.runs)?;
        Ok(runs[0].cpu_seconds / runs[1].cpu_seconds)
    })
}

//! Random programs must behave the same however they are compiled.
//!
//! Generic code is the reference, since it assumes nothing. The programs are the same on every run; to search further,
//! `COG_RANDOM_COUNT=2000 COG_RANDOM_SEED=1000 cargo test --test modes_agree` tries 2,000 from number 1,000 on.

mod support;

mod modes_agree {
    pub mod generator;
}

use modes_agree::generator::{LAST_LINE, generate};
use std::path::Path;
use support::Mode;
use support::parallel::check_all;
use support::process::{Outcome, cogc, execute};

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

fn run(path: &Path, mode: Mode) -> Result<Outcome, String> {
    execute(cogc().arg("run").arg(path).args(mode.flags())).map_err(|why| format!("{mode:?}: {why}"))
}

fn compare_modes(path: &Path) -> Result<(), String> {
    let reference = run(path, Mode::Generic)?;
    // Programs that did not load, or died early, would agree about nothing worth knowing.
    if reference.status != 0 || reference.stdout.lines().last() != Some(LAST_LINE) {
        return Err(format!("did not reach its end (exit status {}): {}", reference.status, reference.stderr));
    }
    for mode in [Mode::Jit, Mode::Eager, Mode::Exits, Mode::Suspend, Mode::Collect] {
        let outcome = run(path, mode)?;
        if outcome != reference {
            let difference = outcome.stdout.lines().zip(reference.stdout.lines()).find(|(got, wanted)| got != wanted);
            return Err(match difference {
                Some((got, wanted)) => format!("{mode:?} printed {got:?} where Generic printed {wanted:?}"),
                None => format!("{mode:?} ended differently (exit status {}): {}", outcome.status, outcome.stderr),
            });
        }
    }
    Ok(())
}

#[test]
fn random_programs_give_one_output_in_every_mode() {
    let first = setting("COG_RANDOM_SEED", 0);
    let seeds: Vec<u64> = (first..).take(setting("COG_RANDOM_COUNT", 40) as usize).collect();
    check_all(&seeds, |&seed| {
        // A program that fails stays behind, to be run again by hand.
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random_{seed}.cog"));
        std::fs::write(&path, generate(seed)).unwrap();
        compare_modes(&path).map_err(|why| format!("{}: {why}", path.display()))?;
        std::fs::remove_file(&path).map_err(|error| error.to_string())
    });
}

#[test]
#[ignore = "needs an emulator: see tools/test-target"]
fn another_target() {
    let seeds: Vec<u64> = (setting("COG_RANDOM_SEED", 0)..).take(setting("COG_RANDOM_COUNT", 40) as usize).collect();
    check_all(&seeds, |&seed| {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("ported_{seed}.cog"));
        std::fs::write(&path, generate(seed)).unwrap();
        let output = run(&path, Mode::Generic)?.stdout;
        let markers: String = output.lines().map(|line| format!("\n// expect: {line}")).collect();
        std::fs::write(&path, generate(seed) + &markers).unwrap();
        support::check_script(&path, Mode::Ported).map_err(|why| format!("{}: {why}", path.display()))?;
        std::fs::remove_file(&path).map_err(|error| error.to_string())
    });
}

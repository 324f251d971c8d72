//! Random programs must behave the same however they are compiled.
//!
//! Generic code is the reference, since it assumes nothing. The programs are the same on every run; to search further,
//! `COG_RANDOM_COUNT=2000 COG_RANDOM_SEED=1000 cargo test --test modes_agree` tries 2,000 from number 1,000 on.

mod support;

mod modes_agree {
    pub mod generator;
    pub mod shrink;
    #[rustfmt::skip]
    mod templates;
}

use modes_agree::generator::{LAST_LINE, Size, generate};
use modes_agree::shrink::shrink;
use std::path::Path;
use std::process::Command;
use support::Mode;
use support::parallel::check_all;
use support::process::{Outcome, cogc, execute};

const MODES: [Mode; 8] =
    [Mode::Jit, Mode::Eager, Mode::Exits, Mode::Suspend, Mode::Collect, Mode::Save, Mode::Reload, Mode::Aot];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

fn chosen_seeds() -> Vec<u64> {
    (setting("COG_RANDOM_SEED", 0)..).take(setting("COG_RANDOM_COUNT", 40) as usize).collect()
}

/// Of each hundred programs, `COG_RANDOM_LARGE` are large, spread evenly.
fn program(seed: u64) -> String {
    let large = setting("COG_RANDOM_LARGE", 75);
    generate(seed, if seed % 100 * large % 100 < large { Size::Large } else { Size::Small })
}

fn run(path: &Path, mode: Mode) -> Result<Outcome, String> {
    if mode != Mode::Aot {
        return execute(cogc().arg("run").arg(path).args(mode.flags()));
    }
    let executable = path.with_extension(std::env::consts::EXE_EXTENSION);
    let built = execute(cogc().arg("build").arg(path).arg("-o").arg(&executable))?;
    let ran = if built.status == 0 { execute(&mut Command::new(&executable))? } else { return Ok(built) };
    Ok(Outcome { stderr: built.stderr + &ran.stderr, ..ran })
}

/// The first of `modes` that disagrees with generic code, and how.
fn disagreement(path: &Path, modes: &[Mode]) -> Result<Option<(Mode, String)>, String> {
    let reference = run(path, Mode::Generic)?;
    // Programs that did not load, or died early, would agree about nothing worth knowing.
    if !reference.stdout.lines().any(|line| line == LAST_LINE) {
        return Err(format!("did not reach its end (exit status {}): {}", reference.status, reference.stderr));
    }
    Ok(modes.iter().find_map(|&mode| {
        let how = match run(path, mode) {
            Ok(outcome) if outcome == reference => return None,
            Ok(outcome) => match outcome.stdout.lines().zip(reference.stdout.lines()).find(|(a, b)| a != b) {
                Some((got, wanted)) => format!("printed {got:?} where Generic printed {wanted:?}"),
                None => format!("ended differently (exit status {}): {}", outcome.status, outcome.stderr),
            },
            Err(why) => why,
        };
        Some((mode, how))
    }))
}

#[test]
fn random_programs_give_one_output_in_every_mode() {
    check_all(&chosen_seeds(), |&seed| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("random.cog");
        let compare = |source: &str, modes: &[Mode]| {
            std::fs::write(&path, source).unwrap();
            disagreement(&path, modes)
        };
        let source = program(seed);
        let (source, why) = match compare(&source, &MODES) {
            Ok(None) => return Ok(()),
            Ok(Some((mode, how))) => {
                (shrink(&source, |source| matches!(compare(source, &[mode]), Ok(Some(_)))), format!("{mode:?} {how}"))
            }
            Err(why) => (source, why),
        };
        // A program that fails stays behind, to be run again by hand.
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random_{seed}.cog"));
        std::fs::write(&kept, source).unwrap();
        Err(format!("{}: {why}", kept.display()))
    });
}

#[test]
#[ignore = "needs an emulator: see tools/test-target"]
fn another_target() {
    check_all(&chosen_seeds(), |&seed| {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("ported_{seed}.cog"));
        std::fs::write(&path, program(seed)).unwrap();
        support::compare_with_ported(&path).map_err(|why| format!("{}: {why}", path.display()))?;
        std::fs::remove_file(&path).map_err(|error| error.to_string())
    });
}

//! The benchmark programs give their recorded output at their small size, in every mode.

mod support;

use std::path::{Path, PathBuf};
use support::parallel::check_all;
use support::{Mode, check_script};

/// Copies a program's scripts to `scratch`, and marks the entry script with its size and its output.
fn as_marked_script(entry: &Path, scratch: &Path) -> std::io::Result<PathBuf> {
    let (folder, extension) = (entry.parent().unwrap(), entry.extension().unwrap());
    for entry in folder.read_dir()? {
        let entry = entry?;
        std::fs::copy(entry.path(), scratch.join(entry.file_name()))?;
    }
    let settings: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.join("bench.json"))?)?;
    let mut source = std::fs::read_to_string(entry)?;
    source += &format!("// flags: -- {}{}\n", if extension == "gsc" { "+set size " } else { "" }, settings["small"]);
    source.extend(settings["small_output"].as_str().unwrap().lines().map(|line| format!("// expect: {line}\n")));
    let path = scratch.join("marked").with_extension(extension);
    std::fs::write(&path, source)?;
    Ok(path)
}

#[test]
fn every_program_gives_its_small_output_in_every_mode() {
    check_programs(&[Mode::Jit, Mode::Aot, Mode::Eager, Mode::Generic, Mode::Exits, Mode::Suspend, Mode::Collect]);
}

#[test]
#[ignore = "needs an emulator: see tools/test-target"]
fn another_target() {
    check_programs(&[Mode::Ported]);
}

fn check_programs(modes: &[Mode]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/programs");
    let folders = root.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let entries = folders
        .flat_map(|folder| ["main.cog", "main.gsc"].map(|name| folder.join(name)))
        .filter(|entry| entry.exists());
    let runs: Vec<(PathBuf, Mode)> =
        entries.flat_map(|entry| modes.iter().map(move |mode| (entry.clone(), *mode))).collect();
    check_all(&runs, |(entry, mode)| {
        let scratch = tempfile::tempdir().unwrap();
        let path = as_marked_script(entry, scratch.path()).unwrap();
        check_script(&path, *mode).map_err(|why| format!("{} ({mode:?}): {why}", entry.display()))
    });
}

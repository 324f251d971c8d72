//! Runs every script under `tests/language/` in every mode, and expects one answer.
//!
//! To add a case, add a file; `support/script.rs` lists the markers. Files whose name starts with `_` and files in a
//! `lib` folder are modules for cases to use. `COG_CASES=threads/ cargo test --test language eager` runs the cases
//! whose path holds that text, in one mode.

mod support;

use std::path::{Path, PathBuf};
use support::parallel::check_all;
use support::{Mode, check_script};

fn find_cases(folder: &Path, cases: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_string_lossy();
        if path.is_dir() && name != "lib" {
            find_cases(&path, cases);
        } else if support::comment_opener(&path).is_some() && !name.starts_with('_') {
            cases.push(path);
        }
    }
}

fn check_cases(mode: Mode) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language");
    let name_of = |path: &Path| path.strip_prefix(&root).unwrap().display().to_string();
    let filter = std::env::var("COG_CASES").unwrap_or_default();
    let mut cases = Vec::new();
    find_cases(&root, &mut cases);
    cases.retain(|path| name_of(path).contains(&filter));
    if matches!(mode, Mode::Reload | Mode::Save) {
        // Most of the others end in their first frame, before any reload or save.
        cases.retain(|path| {
            path.strip_prefix(&root)
                .unwrap()
                .iter()
                .any(|folder| ["threads", "scene", "gsc", "q0lang"].map(Some).contains(&folder.to_str()))
        });
    }
    check_all(&cases, |path| check_script(path, mode).map_err(|why| format!("{}: {why}", name_of(path))));
}

#[test]
fn jit() {
    check_cases(Mode::Jit);
}

#[test]
fn aot() {
    check_cases(Mode::Aot);
}

#[test]
fn eager() {
    check_cases(Mode::Eager);
}

#[test]
fn generic() {
    check_cases(Mode::Generic);
}

#[test]
fn exits() {
    check_cases(Mode::Exits);
}

#[test]
fn suspend() {
    check_cases(Mode::Suspend);
}

#[test]
fn collect() {
    check_cases(Mode::Collect);
}

#[test]
fn reload() {
    check_cases(Mode::Reload);
}

#[test]
fn save() {
    check_cases(Mode::Save);
}

#[test]
#[ignore = "needs an emulator: see tools/test-target"]
fn another_target() {
    check_cases(Mode::Ported);
}

/// The judge is all that stands between a broken compiler and a green run, so it must be seen to object.
#[test]
fn the_judge_objects_to_each_kind_of_difference() {
    let wrong_scripts = [
        ("print(1) // expect: 2", "expected \"2\", got \"1\""),
        ("print(1)", "unexpected output"),
        ("// expect: 1", "no more output"),
        ("print(helth)", "unexpected error"),
        ("print(helth) // error: quoted but never said", "expected error"),
        ("print(helth)\nvar a = 1 // error: helth", "unexpected error"),
        ("throw \"a\" // runtime error: quoted but never said", "expected runtime error"),
        ("var a = 1 // warning:", "expected warning"),
        ("quit(3)", "expected exit status 0, got 3"),
    ];
    check_all(&wrong_scripts, |(source, objection)| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("wrong.cog");
        std::fs::write(&path, source).unwrap();
        [Mode::Jit, Mode::Aot].into_iter().try_for_each(|mode| match check_script(&path, mode) {
            Err(why) if why.contains(objection) => Ok(()),
            verdict => Err(format!("{source:?} ({mode:?}) was judged {verdict:?}")),
        })
    });
}

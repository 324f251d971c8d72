//! Compiles C and C++ hosts against the static library, and runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
const EXPECTED: &str = include_str!("../examples/tour/expected.txt");

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?} did not start: {error}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?} failed, {}\n{stdout}{stderr}", output.status);
    stdout.into_owned()
}

/// Cargo builds the archive beside this test, but does not say under which hash. The newest one made from
/// `jit.rs` is current.
fn library_with_jit() -> PathBuf {
    let folder = std::env::current_exe().unwrap().with_file_name("");
    let archives = fs::read_dir(&folder).unwrap().filter_map(|entry| {
        let name = entry.unwrap().file_name().into_string().ok()?;
        let hash = name.strip_prefix("libcog-")?.strip_suffix(".a")?;
        let sources = fs::read_to_string(folder.join(format!("cog-{hash}.d"))).ok()?;
        sources.contains("jit.rs").then(|| folder.join(&name))
    });
    archives.max_by_key(|path| path.metadata().unwrap().modified().unwrap()).expect("Cargo should build the archive")
}

/// Features are shared within one build, so this takes a second Cargo. It compiles only the runtime.
fn library_without_jit() -> PathBuf {
    let folder = Path::new(SCRATCH).join("without-jit");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--offline", "--package", "cog-capi", "--no-default-features", "--target-dir"]).arg(&folder);
    cargo.args(["--config", "profile.dev.opt-level=0", "--config", "profile.dev.package.\"*\".opt-level=0"]);
    output_of(cargo.current_dir(ROOT).env_remove("CARGO_BUILD_BUILD_DIR"));
    folder.join("debug/libcog.a")
}

/// `compiler` is a command with its flags and sources.
fn link(name: &str, compiler: &str, inputs: &[&Path]) -> PathBuf {
    let (mut words, program) = (compiler.split(' '), Path::new(SCRATCH).join(name));
    let mut command = Command::new(words.next().unwrap());
    command.current_dir(ROOT).args(words).args(["-Wall", "-Wextra", "-pedantic", "-Werror", "-Iinclude"]);
    output_of(command.args(inputs).args(["-lpthread", "-ldl", "-lm", "-o"]).arg(&program));
    program
}

#[test]
fn the_tour_runs_with_the_jit_and_from_an_object() {
    const TOUR: &str = "cc -std=c99 examples/tour/host.c";
    // An object knows its scripts by the paths that it was built with. The other tests use no relative path.
    std::env::set_current_dir(Path::new(ROOT).join("examples/tour")).unwrap();
    let developed = link("tour-jit", TOUR, &[&library_with_jit()]);
    assert_eq!(output_of(&mut Command::new(&developed)), EXPECTED);

    let [declarations, object] = ["tour.cogd", "tour.o"].map(|name| Path::new(SCRATCH).join(name));
    fs::write(&declarations, output_of(Command::new(&developed).arg("--declarations"))).unwrap();
    cogc::Build::new().declarations_file(&declarations).script("main.cog").write_object(&object).unwrap();
    let library = library_without_jit();
    let shipped = link("tour-shipped", &format!("{TOUR} -DSHIPPED"), &[&object, &library]);
    // There is no script to read in this folder.
    assert_eq!(output_of(Command::new(shipped).current_dir(SCRATCH)), EXPECTED);

    let mistaken = Command::new(link("tour-no-compiler", TOUR, &[&library])).output().unwrap();
    assert!(String::from_utf8_lossy(&mistaken.stderr).contains("built without the JIT"), "{mistaken:?}");
}

#[test]
fn a_cpp_host_meets_the_edges() {
    output_of(&mut Command::new(link("edges", "c++ -std=c++11 tests/edges.cpp", &[&library_with_jit()])));
}

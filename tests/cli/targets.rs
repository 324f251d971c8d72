//! `cogc build --target` and `--cpu`. `tools/test-target` runs what is built for another platform.

use super::project::{EXECUTABLE, Project, finish};

/// Has direct calls, vectors, a float's floor and a call of the runtime in specialised code.
const SCRIPT: &str = "fn walk(at, steps) {
    if steps == 0 { return at }
    return walk(at + Vec2(floor(at.x / 3), 1), steps - 1)
}
for i in range(3) { print(walk(Vec2(i, 0), 9), 1 << i) }";

/// How each one's object files begin, and where they name its processor.
const TARGETS: [(&str, &[u8], usize, &[u8]); 5] = [
    ("x86_64-unknown-linux-gnu", b"\x7fELF", 18, &[62, 0]),
    ("aarch64-unknown-linux-gnu", b"\x7fELF", 18, &[183, 0]),
    ("x86_64-pc-windows-msvc", &[0x64, 0x86], 0, &[0x64, 0x86]),
    ("x86_64-pc-windows-gnu", &[0x64, 0x86], 0, &[0x64, 0x86]),
    ("aarch64-apple-darwin", &[0xCF, 0xFA, 0xED, 0xFE], 4, &[12, 0, 0, 1]),
];

/// One that no `cogc` under test was built for.
const FOREIGN: &str = if cfg!(windows) { "aarch64-unknown-linux-gnu" } else { "x86_64-pc-windows-gnu" };

#[test]
fn every_target_gets_an_object_in_its_own_format() {
    let project = Project::new(SCRIPT);
    for (target, magic, at, processor) in TARGETS {
        project.cogc(&["build", "game.cog", "--target", target, "--emit", "obj", "-o", "game.o"]).has_status(0);
        let object = project.read("game.o");
        assert!(object.starts_with(magic) && object[at..].starts_with(processor), "{target}: {:x?}", &object[..20]);
    }
}

#[test]
fn newer_instructions_are_used_only_when_asked_for() {
    let project = Project::new(SCRIPT);
    let uses_avx = |flags: &[&str]| {
        let mut command = project.command(&["build", "game.cog", "--target", TARGETS[0].0, "--emit", "asm"]);
        finish(command.args(flags)).has_status(0).stdout.contains("vaddps")
    };
    assert_eq!([&[][..], &["--cpu", "x86-64-v3"], &["--cpu", "x86-64-v4"]].map(uses_avx), [false, true, true]);
}

#[test]
fn a_target_or_a_cpu_that_is_not_known_is_refused_with_the_choices() {
    let project = Project::new(SCRIPT);
    let build = |flags: &[&str]| finish(project.command(&["build", "game.cog", "--emit", "asm"]).args(flags));
    build(&["--target", "x86_64-pc-windows-msv"]).has_status(2).says("did you mean 'x86_64-pc-windows-msvc'");
    build(&["--target", "i686-unknown-linux-gnu"]).has_status(2).says("aarch64-apple-darwin");
    build(&["--target", "aarch64-apple-darwin", "--cpu", "x86-64-v3"]).has_status(2).says("armv8-a");
}

#[test]
fn an_executable_for_another_target_needs_its_runtime() {
    let project = Project::new(SCRIPT);
    let build = |flags: &[&str]| {
        finish(project.command(&["build", "game.cog", "--target", FOREIGN, "-o", EXECUTABLE]).args(flags))
    };
    build(&[]).has_status(2).says("--runtime").says("cargo rustc -p cog-runtime");
    build(&["--runtime", "absent.a"]).has_status(2).says("there is no file absent.a");
    assert_eq!(project.file_names(), ["game.cog"]);
}

#[test]
fn a_save_does_not_tell_how_a_nan_was_made() {
    let saved = |sign: &str| {
        let project = Project::new(
            "var nan = math.nan
            if args[0] == \"-\" { nan = -nan }
            var held = [nan, Vec3(nan, 1, nan)]
            math.seed(nan)",
        );
        project.run(&["--save", "slot", "--", sign]).has_status(0);
        project.read("slot")
    };
    assert_eq!(saved("-"), saved("+"));
}

#[cfg(unix)]
#[test]
fn a_windows_executable_gets_its_ending() {
    let linker = "for last; do :; done; echo linked > \"$last\"";
    let project = Project::new(SCRIPT).with("linker.sh", linker).with("runtime.a", "");
    let mut build =
        project.command(&["build", "game.cog", "--target", FOREIGN, "--runtime", "runtime.a", "-o", "game"]);
    finish(build.env("CC", "sh linker.sh")).has_status(0);
    assert_eq!(project.read("game.exe"), b"linked\n");
}

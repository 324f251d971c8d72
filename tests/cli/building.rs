//! `cogc build`: what it emits, and what it leaves behind when it fails.

use super::project::{EXECUTABLE, Project, finish};

const SCRIPT: &str = "fn triple_sum(n) {
    var total = 0
    for i in range(n) { total += i * 3 }
    return total
}
print(triple_sum(10))";

fn holds(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

#[test]
fn an_executable_stands_alone() {
    let project = Project::new("use rules\nprint(rules.LIVES)").with("rules.cog", "const LIVES = 3");
    let mut game = project.build(&[]);
    for name in ["game.cog", "rules.cog"] {
        std::fs::remove_file(project.path(name)).unwrap();
    }
    assert_eq!(project.file_names(), [EXECUTABLE]);
    finish(&mut game).has_status(0).prints("3\n");
}

#[test]
fn a_one_line_script_builds_to_under_one_and_a_half_megabytes() {
    let project = Project::new("print(1)");
    finish(&mut project.build(&[])).prints("1\n");
    let size = project.read(EXECUTABLE).len();
    assert!(size < 1_500_000, "{size} bytes");
}

#[test]
fn text_kinds_go_to_standard_output_or_to_the_named_file() {
    let project = Project::new(SCRIPT);
    for (kind, sign) in [("ir", "triple_sum"), ("clif", "iadd"), ("asm", "ret")] {
        let shown = project.cogc(&["build", "game.cog", "--emit", kind]);
        assert!(shown.has_status(0).stdout.contains(sign), "no {sign:?} in the {kind}:\n{}", shown.stdout);
        assert!(shown.stdout.contains("triple_sum"), "the {kind} does not name its functions");
        project.cogc(&["build", "game.cog", "--emit", kind, "-o", "out.txt"]).has_status(0).prints("");
        assert!(project.read("out.txt") == shown.stdout.as_bytes(), "the {kind} differs between two builds");
    }
}

#[test]
fn an_object_file_needs_no_linker() {
    let project = Project::new("print(\"a needle\")");
    let mut command = project.command(&["build", "game.cog", "--emit", "obj", "-o", "game.o"]);
    finish(command.env("CC", project.path("absent"))).has_status(0);
    let object = project.read("game.o");
    assert!(holds(&object, "a needle"));
    if cfg!(target_os = "linux") {
        assert_eq!((&object[..4], object[16]), (&b"\x7fELF"[..], 1), "not a relocatable ELF file");
    }
}

#[test]
fn a_missing_cc_is_explained() {
    let project = Project::new(SCRIPT);
    let mut command = project.command(&["build", "game.cog", "-o", EXECUTABLE]);
    let outcome = finish(command.env_remove("CC").env("PATH", project.path("no programs here")));
    assert_ne!(outcome.says("error:").says("cc").says("CC").status, 0);
    assert_eq!(project.file_names(), ["game.cog"]);
}

#[test]
fn a_mistake_leaves_the_old_output_untouched() {
    let project = Project::new("print(helth)").with(EXECUTABLE, "the last good build");
    project.cogc(&["build", "game.cog", "-o", EXECUTABLE]).has_status(2).says("game.cog:1");
    assert_eq!(project.read(EXECUTABLE), b"the last good build");
}

#[cfg(unix)]
#[test]
fn a_failing_linker_leaves_the_old_output_untouched() {
    use std::os::unix::fs::PermissionsExt;

    // Like a real linker, it has begun to write by the time it fails.
    let linker = "#!/bin/sh
        while [ $# -gt 0 ]; do [ \"$1\" = -o ] && echo half > \"$2\"; shift; done
        echo 'the disk is full' >&2
        exit 1\n";
    let project = Project::new(SCRIPT).with(EXECUTABLE, "the last good build").with("linker", linker);
    std::fs::set_permissions(project.path("linker"), PermissionsExt::from_mode(0o755)).unwrap();
    let names = project.file_names();
    let outcome = finish(project.command(&["build", "game.cog", "-o", EXECUTABLE]).env("CC", project.path("linker")));
    assert_ne!(outcome.says("the disk is full").status, 0);
    assert_eq!(project.read(EXECUTABLE), b"the last good build");
    assert_eq!(project.file_names(), names);
}

#[test]
fn a_good_build_replaces_the_old_output() {
    let project = Project::new(SCRIPT).with(EXECUTABLE, "the last good build");
    finish(&mut project.build(&[])).has_status(0).prints("135\n");
}

#[test]
fn the_output_never_replaces_the_script() {
    let project = Project::new(SCRIPT);
    assert_ne!(project.cogc(&["build", "game.cog", "-o", "game.cog"]).says("game.cog").status, 0);
    assert_eq!(project.read("game.cog"), SCRIPT.as_bytes());
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let outcome = Project::new(SCRIPT).cogc(&["build", "game.cog", "-o", "game.cog/inside"]);
    assert_ne!(outcome.says("error:").says("game.cog/inside").status, 0);
}

#[test]
fn a_build_holds_developer_blocks_only_when_asked() {
    let project = Project::new(
        "/#
        var cheat_settings = { invincible_flag: true }
        class CheatConsole { var typed_history = [] }
        fn unlock_everything() { print(\"open sesame\", cheat_settings, CheatConsole()) }
        #/
        fn start() {
            /# unlock_everything() #/
            print(\"playing\")
        }",
    );
    let secrets =
        ["cheat_settings", "invincible_flag", "CheatConsole", "typed_history", "unlock_everything", "open sesame"];

    finish(&mut project.build(&[])).has_status(0).prints("playing\n");
    let shipped = project.read(EXECUTABLE);
    for secret in secrets {
        assert!(!holds(&shipped, secret), "{secret:?} was shipped");
    }

    finish(&mut project.build(&["--developer"]))
        .prints("open sesame { invincible_flag: true } CheatConsole { typed_history: [] }\nplaying\n");
    assert!(holds(&project.read(EXECUTABLE), "open sesame"), "the search cannot see text that is there");
}

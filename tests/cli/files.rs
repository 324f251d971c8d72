//! One script, saved in many ways and places, gives one output.

use super::project::{Project, finish};
use crate::support::process::wait;
use std::process::{Command, Stdio};

const SAMPLE: &str = "// A comment ends with its line.
var café = \"crème 🍮\"
/* This one
   does not. */
print(café, café.length +
    1)
throw \"the end\"
";

#[track_caller]
fn check_sample(bytes: impl AsRef<[u8]>) {
    Project::new(bytes).run(&[]).has_status(1).prints("crème 🍮 8\n").says("error: game.cog:7: the end");
}

#[test]
fn utf_8_with_or_without_a_byte_order_mark() {
    check_sample(SAMPLE);
    check_sample(format!("\u{FEFF}{SAMPLE}"));
}

#[test]
fn utf_16_in_either_byte_order() {
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        check_sample(format!("\u{FEFF}{SAMPLE}").encode_utf16().flat_map(bytes_of).collect::<Vec<u8>>());
    }
}

#[test]
fn every_kind_of_line_end() {
    check_sample(SAMPLE.replace('\n', "\r\n"));
    check_sample(SAMPLE.replace('\n', "\r"));
    check_sample(SAMPLE.trim_end());
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    Project::new(b"print(1)\nprint(\"caf\xE9\")\n").run(&[]).has_status(2).says("game.cog:2").says("UTF-8");
}

#[test]
fn utf_16_without_a_mark_is_named_as_the_cause() {
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let project = Project::new("fn test_a() { }").with("wide.cog", wide("fn test_b() { assert(false) }"));
    let project = project.with("wide.gsc", wide("main() { }")).with("wide.q0l", wide("print! 1"));
    for name in ["wide.cog", "wide.gsc", "wide.q0l"] {
        project.cogc(&["run", name]).has_status(2).says("UTF-16 with no byte order mark; save it as UTF-8");
    }
    assert_ne!(project.cogc(&["test"]).says("wide.cog:1").status, 0);
}

#[cfg(target_os = "linux")]
#[test]
fn another_letter_case_is_named_as_the_cause() {
    let project = Project::new("use lib.tools").with("Lib/Tools.cog", "");
    project.run(&[]).has_status(2).says("Lib/Tools.cog differs in letter case");
    Project::new("").with("Cog.toml", "").run(&[]).has_status(2).says("Cog.toml must be named cog.toml");
}

#[test]
fn a_project_file_may_use_either_slash() {
    let project = Project::new("beep()").with("api/host.cogd", "fn beep()");
    let project = project.with("cog.toml", r"declarations = 'api\host.cogd'");
    project.cogc(&["check", "game.cog"]).has_status(0);
    let project = project.with("cog.toml", r#"declarations = "api\host.cogd""#);
    project.cogc(&["check", "game.cog"]).has_status(2).says("cog.toml:1").says("write / for \\");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_error_stream_causes_no_panic() {
    let (project, full) = (Project::new(""), std::fs::File::create("/dev/full").unwrap());
    let mut command = project.command(&["run", "game.cog", "--load", "absent"]);
    assert_eq!(wait(&mut command.stderr(full).spawn().unwrap()).unwrap().code(), Some(2));
}

#[test]
fn a_binary_file_gets_a_short_message() {
    let noise = (0..200_000_u32).map(|i| (i.wrapping_mul(2_654_435_761) >> 24) as u8);
    Project::new(b"\x89PNG\r\n".iter().copied().chain(noise).collect::<Vec<u8>>())
        .run(&[])
        .has_status(2)
        .says("game.cog:1");
}

#[test]
fn an_empty_file_is_a_script() {
    for outcome in Project::new("").run_both_ways(&[]) {
        assert_eq!(outcome.has_status(0).prints("").stderr, "");
    }
}

#[test]
fn paths_may_hold_spaces_quotes_and_accents() {
    let (script, output) = ("my games/niveau d'été 1.cog", "my games/-l'été $1.exe");
    let project = Project::new("").with(script, "print(self.name)");
    project.cogc(&["run", script]).has_status(0).prints("niveau d'été 1\n");
    project.cogc(&["build", script, "-o", output]).has_status(0);
    finish(&mut Command::new(project.path(output))).has_status(0).prints("niveau d'été 1\n");
}

#[test]
fn a_missing_file_or_a_folder_is_named() {
    let project = Project::new("").with("levels.cog/inside.cog", "");
    for name in ["absent.cog", "levels.cog"] {
        for arguments in [&["run", name][..], &["check", name], &["build", name, "-o", "out"]] {
            project.cogc(arguments).has_status(2).says(name);
        }
    }
}

/// As in `cogc run game.cog | head`.
#[test]
fn a_closed_pipe_ends_an_endless_script_quietly() {
    let project = Project::new("while true { print(\"line\") }");
    let stderr = std::fs::File::create(project.path("stderr")).unwrap();
    let mut child = project.command(&["run", "game.cog"]).stdout(Stdio::piped()).stderr(stderr).spawn().unwrap();
    drop(child.stdout.take());
    let status = wait(&mut child).unwrap();
    assert!(matches!(status.code(), Some(0 | 1)), "{status}");
    assert_eq!(String::from_utf8_lossy(&project.read("stderr")), "");
}

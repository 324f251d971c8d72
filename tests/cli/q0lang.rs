//! q0lang on the command line: files as people save them, and input that is deep, long or broken.

use super::project::Project;
use crate::support::process::Outcome;

fn cogc(command: &str, source: impl AsRef<[u8]>) -> Outcome {
    Project::new("").with("game.q0l", source).cogc(&[command, "game.q0l"])
}

/// Scripts that print 7 from `depth` levels down, one for each kind of nesting.
fn nested_scripts(depth: usize) -> [String; 6] {
    let nest = |opener: &str, middle: &str, closer: &str| opener.repeat(depth) + middle + &closer.repeat(depth);
    [
        format!("q0shell.print! {}", nest("(", "7", ")")),
        format!("q0shell.print! {}", nest("abs(", "7", ")")),
        format!("q0shell.print! {}", nest("- ", "7", "")),
        format!("q0shell.print! {}", nest("", "7", " ^ 1")),
        nest("if true {\n", "q0shell.print! 7\n", "}\n"),
        nest("pb func f {\n", "", "}\n") + "q0shell.print! 7",
    ]
}

#[test]
fn nesting_has_the_limit_that_cog_has() {
    for script in nested_scripts(256) {
        cogc("run", script).has_status(0).prints("7\n");
    }
    let broken = ["if x; {\n".repeat(100_000), "else {\n".repeat(300), format!("x = {}", "not (1 ^ ".repeat(100_000))];
    for script in nested_scripts(257).into_iter().chain(nested_scripts(100_000)).chain(broken) {
        let outcome = cogc("check", script);
        assert!(outcome.has_status(2).stderr.contains("game.q0l:"));
        assert!(
            outcome.stderr.contains("nested too deeply: the limit is 256 levels") || outcome.stderr.contains("more")
        );
    }
}

#[test]
fn flat_chains_and_many_names_have_no_limit() {
    cogc("check", format!("x = 1{}\ny = x{}", " + 1 * -2".repeat(30_000), " and x".repeat(30_000))).has_status(0);
    let names: String = (0..300).map(|n| format!("v{n} = {n}\n")).collect();
    let sum = (0..300).map(|n| format!("v{n}")).collect::<Vec<_>>().join(" - ");
    cogc("run", format!("{names}q0shell.print! {sum}, zz, zz == zz")).prints("-44850 zz true\n");
}

#[test]
fn a_command_takes_255_values() {
    let print = |count| format!("q0shell.print! {}", vec!["x"; count].join(", "));
    assert_eq!(cogc("run", print(255)).has_status(0).stdout.len(), 510);
    cogc("run", print(256)).has_status(2).says("at most 255 arguments");
}

#[test]
fn files_are_read_as_editors_save_them() {
    let source = "if 1 {\t# é\r\n\u{A0}q0shell.print! 'é'\r}\r\n";
    let wide: Vec<u8> = "\u{FEFF}".encode_utf16().chain(source.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{FEFF}{source}").into_bytes(), wide] {
        cogc("run", bytes).has_status(0).prints("é\n");
    }
    cogc("run", b"\nx = 'caf\xE9'").has_status(2).says("game.q0l:2").says("UTF-8");
    cogc("run", "").has_status(0).prints("");
}

#[test]
fn scrambled_scripts_are_run_or_refused_but_never_crash() {
    let lines: Vec<&str> = include_str!("../language/q0lang/local_set_on_one_path.q0l").lines().collect();
    let words: Vec<&str> = lines.iter().flat_map(|line| line.split([' ', '#'])).collect();
    let mut seed = 7_usize;
    let mut below = |count: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) % count
    };
    for _ in 0..30 {
        let mut script: Vec<String> = lines.iter().map(|line| line.to_string()).collect();
        let (changed, source) = (below(lines.len()), below(lines.len()));
        let [old, new] = [(); 2].map(|()| words[below(words.len())]);
        script[changed] = match below(2) {
            0 => lines[source].to_owned(),
            _ => lines[changed].replacen(old, new, 1),
        };
        let outcome = cogc("run", script.join("\n"));
        assert!(outcome.status <= 2 && !outcome.stderr.contains("internal"), "{script:?}: {outcome:?}");
    }
}

#[test]
fn files_and_storage_take_q0langs_own_text() {
    let source = "q0shell.write! notes, 1 / 0\nq0shell.append! notes, 10 ^ 21\nq0shell.read! notes
        storage.set(runs, storage.get(runs, 0) + 1)\nq0shell.print! storage.get(runs) % 0, q0shell.read(notes) + 1";
    let project = Project::new("").with("game.q0lang", source);
    let mut command = project.command(&["run", "game.q0lang", "--root", "data"]);
    let outcome = super::project::finish(command.env("XDG_DATA_HOME", project.path("home")));
    outcome.has_status(0).prints("inf1000000000000000000000\nNaN inf10000000000000000000001\n");
}

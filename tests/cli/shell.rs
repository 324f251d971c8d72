//! The shell host: files under `--root`, storage, and `cogc libs`.

use super::project::{Project, finish};

/// Prints the error of each statement, or `ok`.
fn attempts(statements: &[String]) -> String {
    statements
        .iter()
        .map(|it| format!("try {{ {it}\nprint(\"ok\") }} catch e {{ print(e.split(\"\\n\")[0]) }}\n"))
        .collect()
}

fn every_use_of(path: &str) -> Vec<String> {
    let uses = ["read! P", "write! P, 1", "append! P, 1", "mkdir! P", "list! P", "move! P, \"b\"", "move! \"a\", P"];
    let uses = uses.into_iter().chain(["delete! P", "read(P)", "list(P)", "exists(P)"]);
    uses.map(|it| format!("q0shell.{}", it.replace('P', &format!("{path:?}")))).collect()
}

#[test]
fn every_command_acts_at_once_and_in_order() {
    let project = Project::new(
        r#"q0shell.write! "logs/new/a.txt", 12
        q0shell.append! "logs/new/a.txt", [3]
        q0shell.append! 7, "é"
        q0shell.read! "./logs//new\\a.txt"
        q0shell.mkdir! "Z/deep"
        q0shell.mkdir! "Z"
        q0shell.move! "logs/new/a.txt", "kept/b.txt"
        q0shell.move! 7, "kept/b.txt"
        q0shell.delete! "logs"
        q0shell.list!
        print(q0shell.list("kept"), q0shell.read("kept/b.txt").length, q0shell.exists("logs"), q0shell.exists("."))
        q0shell.delete! "logs""#,
    );
    for outcome in project.run_both_ways(&["--root", project.path("made/now").to_str().unwrap()]) {
        outcome.has_status(1).says("game.cog:12").says("q0shell.delete! failed on 'logs': there is no such file");
        outcome.prints("12[3]\nZ/\nkept/\n[\"b.txt\"] 1 false true\n");
    }
}

#[test]
fn without_a_grant_there_are_no_files() {
    let project = Project::new(attempts(&every_use_of("a"))).with("a", "here");
    for outcome in project.run_both_ways(&[]) {
        assert_eq!(outcome.stdout.matches("no folder is granted\n").count(), every_use_of("a").len(), "{outcome:?}");
    }
}

#[test]
fn no_path_leaves_the_root() {
    let project = Project::new("").with("root/a", "inside").with("outside/secret", "kept");
    let absolute = project.path("outside/secret").display().to_string();
    let mut paths = vec![("", "is empty"), ("../outside/secret", "'..'"), ("x/../a", "'..'"), ("..\\outside", "'..'")];
    paths.extend([(&*absolute, "absolute"), ("C:x", "absolute"), ("x/a:stream", "':'")]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../outside", project.path("root/up")).unwrap();
        std::os::unix::fs::symlink(project.path("outside"), project.path("root/far")).unwrap();
        paths.extend(["up/secret", "far/secret", "up/new/file"].map(|path| (path, "symbolic link leads out")));
    }
    let statements: Vec<String> = paths.iter().flat_map(|(path, _)| every_use_of(path)).collect();
    let project = project.with("game.cog", attempts(&statements));
    let outcome = project.run(&["--root", "root"]);
    assert_eq!(outcome.stdout.lines().count(), statements.len(), "{outcome:?}");
    for (index, line) in outcome.stdout.lines().enumerate() {
        assert!(line.contains(paths[index * paths.len() / statements.len()].1), "{}: {line}", statements[index]);
    }
    assert_eq!((project.read("outside/secret"), project.read("root/a")), (b"kept".into(), b"inside".into()));
    assert_eq!(project.path("outside").read_dir().unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_inside_the_root_and_deleted_without_its_target() {
    let statements = ["q0shell.read! \"near\"", "q0shell.write! \"box/out\", 1", "q0shell.write! \"box/dangling\", 1"];
    let source =
        attempts(&statements.map(str::to_owned)) + "q0shell.delete! \"box\"\nq0shell.delete! \"near\"\nq0shell.list!";
    let project = Project::new(source).with("root/a", "inside").with("root/box/b", "").with("outside/secret", "kept");
    let links = [
        ("a", "near"),
        ("../../outside/secret", "box/out"),
        ("../../outside/new", "box/dangling"),
        ("../../outside", "box/up"),
    ];
    for (target, link) in links {
        std::os::unix::fs::symlink(target, project.path("root").join(link)).unwrap();
    }
    let refused =
        |path| format!("q0shell.write! failed on '{path}': a symbolic link leads out of the granted folder\n");
    let expected = format!("inside\nok\n{}{}a\n", refused("box/out"), refused("box/dangling"));
    project.run(&["--root", "root"]).has_status(0).prints(&expected);
    assert_eq!((project.read("outside/secret"), project.path("outside/new").exists()), (b"kept".into(), false));
}

#[cfg(unix)]
#[test]
fn a_write_replaces_the_whole_file_or_nothing_and_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let statements = ["\"box/link\", \"new\"", "\"dangling\", 1", "\"ring\", 1", "\"a\", \"x\".repeat(99999)"];
    let source = attempts(&statements.map(|it| format!("q0shell.write! {it}"))) + "print(q0shell.list())";
    let project = Project::new(source).with("r/a", "old").with("r/box/b", "");
    std::fs::set_permissions(project.path("r/a"), PermissionsExt::from_mode(0o600)).unwrap();
    for (target, link) in [("../a", "r/box/link"), ("made", "r/dangling"), ("ring", "r/ring")] {
        symlink(target, project.path(link)).unwrap();
    }
    // The limit on a file's size stands for a full disk.
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\" run game.cog --root r", env!("CARGO_BIN_EXE_cogc")]);
    let outcome = finish(limited.current_dir(project.path("")));
    let lines: Vec<&str> = outcome.has_status(0).stdout.lines().collect();
    assert!(lines[..2] == ["ok"; 2] && lines[2].contains("circle") && lines[3].contains("too large"), "{lines:?}");
    assert_eq!(lines[4], r#"["a", "box/", "dangling", "made", "ring"]"#);
    assert_eq!([project.read("r/a"), project.read("r/made")], ["new", "1"].map(Vec::from));
    assert_eq!(project.path("r/a").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(project.path("r/box/link").is_symlink());
}

#[test]
fn what_cannot_be_done_says_why() {
    let cases = [
        ("delete! \"./\"", "the granted folder itself"),
        ("read! \"box\"", "it is a folder"),
        ("write! \"box\", 1", "it is a folder"),
        ("read! \"latin\"", "not UTF-8"),
        ("mkdir! \"latin\"", "a file is in the way"),
        ("list! \"latin\"", "needs a folder"),
        ("move! \"box\", \"box/in/deep\"", "into itself"),
        ("move! \"absent\", \"new/b\"", "no such file"),
    ];
    let source = attempts(&cases.map(|(it, _)| format!("q0shell.{it}")))
        + "print(q0shell.list(), q0shell.list(\"box\"), q0shell.read(\"box/bom\") + q0shell.read(\"box/wide\"))";
    let project = Project::new(source).with("r/latin", b"caf\xE9").with("r/box/bom", "\u{FEFF}a");
    let outcome = project.with("r/box/wide", b"\xFF\xFEb\0").run(&["--root", "r"]);
    for ((statement, words), line) in cases.iter().zip(outcome.stdout.lines()) {
        assert!(line.contains(words), "{statement}: {line}");
    }
    assert!(outcome.stdout.ends_with("[\"box/\", \"latin\"] [\"bom\", \"wide\"] ab\n"), "{outcome:?}");
}

#[test]
fn the_executables_own_root_overrides_the_one_it_was_built_with() {
    let project = Project::new("q0shell.read! \"name\"").with("one/name", "first").with("two/name", "second");
    let mut built = project.build(&["--root", "one"]);
    finish(built.current_dir(project.path(""))).has_status(0).prints("first\n");
    finish(built.args(["--root", "two"])).has_status(0).prints("second\n");
    project.run(&["--root", "game.cog"]).has_status(2).says("cannot grant 'game.cog': it is not a folder");
    project.run(&["--root", "one", "--root", "two"]).has_status(2).says("only once");
}

#[test]
fn storage_outlasts_a_run_and_belongs_to_one_game() {
    let source =
        "var runs = storage.get(\"runs\", 0) + 1\nstorage.set(\"runs\", runs)\nprint(runs, storage.get(\"keys\"))
        storage.set(\"keys\", if runs == 1 { ({ jump: [\"W\"] }) } else { null })";
    let project = Project::new(source).with("other.cog", source);
    let mut commands =
        [project.command(&["run", "game.cog"]), project.build(&[]), project.command(&["run", "other.cog"])];
    for (index, expected) in [(0, "1 null\n"), (1, "2 { jump: [\"W\"] }\n"), (0, "3 null\n"), (2, "1 null\n")] {
        finish(commands[index].env("XDG_DATA_HOME", project.path("data"))).has_status(0).prints(expected);
    }
}

#[test]
fn storage_reads_version_1_and_never_writes_over_what_it_cannot_read() {
    const FILE: &str = "data/cog/%2E%%2E%%2F%My+game/storage.json";
    let source = "print(storage.get(\"volume\"))\nstorage.set(\"f\", print)";
    let mut project = Project::new(source).with("cog.toml", "name = \"../My game\"");
    for (stored, output, words) in [
        (include_str!("storage_v1.json"), "0.5\n", "storage.set cannot store this value"),
        ("{ \"version\": 1, \"val", "", "storage.json: it is damaged"),
        ("{ \"version\": 2 }", "", "a newer version"),
        ("[]", "", "does not hold a game's settings"),
    ] {
        project = project.with(FILE, stored);
        let outcome = finish(project.command(&["run", "game.cog"]).env("XDG_DATA_HOME", project.path("data")));
        outcome.has_status(1).prints(output).says(words);
        assert_eq!(project.read(FILE), stored.as_bytes());
    }
}

#[test]
fn libs_says_which_host_has_each_symbol() {
    let project = Project::new("");
    let all = project.cogc(&["libs"]).has_status(0).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    for row in ["q0.physics q0physics.push! player q0", "q0shell q0shell.read! shell q0", "q0.math lerp shell, player"]
    {
        assert!(all.contains(row), "{row}");
    }
    assert_eq!(project.cogc(&["libs", "q0.input"]).stdout.lines().count(), 5);
    project.cogc(&["libs", "q0.phisics"]).has_status(2).says("did you mean 'q0.physics'?");
}

#[test]
fn a_symbol_that_the_shell_lacks_names_the_player() {
    for (source, status) in [
        ("q0light.on! \"lamp\"", 1),
        ("print(input.left)", 1),
        ("print(stage.width)", 1),
        ("self.x = 1", 1),
        ("print(frame)", 2),
        ("print(player.x)", 2),
        ("listen(mouse.click, print)", 0),
    ] {
        Project::new(source).run(&[]).has_status(status).says("the player has");
    }
}

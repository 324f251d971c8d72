//! `run`, `check`, and the flags that a built executable shares with `run`.

use super::project::{Project, finish};

#[test]
fn logs_go_to_their_own_streams_and_do_not_fail_the_run() {
    for outcome in Project::new("log.info(1, 2)\nlog.warn(\"low\", 3)\nlog.error(\"out\")").run_both_ways(&[]) {
        assert_eq!(outcome.has_status(0).prints("1 2\n").stderr, "[warn] low 3\n[error] out\n");
    }
}

#[test]
fn a_script_with_a_mistake_runs_nothing_and_exits_with_2() {
    Project::new("print(1)\nprint(helth)").run(&[]).has_status(2).prints("").says("game.cog:2");
}

#[test]
fn an_uncaught_error_gives_file_line_and_trace() {
    let project = Project::new("use door\nfn enter() {\n    door.open()\n}\nprint(\"knock\")\nenter()\nprint(\"in\")")
        .with("door.cog", "fn open() {\n    throw \"locked\"\n}");
    for outcome in project.run_both_ways(&[]) {
        let lines: Vec<&str> = outcome.has_status(1).prints("knock\n").stderr.lines().collect();
        assert_eq!(lines[0], "error: door.cog:2: locked");
        assert!(lines[1..].iter().all(|line| line.starts_with(' ')), "{lines:?}");
        assert!(lines[1].ends_with("open (door.cog:2)"), "{lines:?}");
        assert_eq!(lines[2].trim(), "in enter (game.cog:3)");
        assert!(lines[3].ends_with("(game.cog:6)"), "{lines:?}");
    }
}

#[test]
fn a_wrong_command_line_exits_with_2() {
    let project = Project::new("print(1)");
    let wrong_lines: [&[&str]; 7] = [
        &[],
        &["fly"],
        &["run"],
        &["check"],
        &["build", "game.cog"],
        &["build", "game.cog", "--emit", "poem"],
        &["run", "game.cog", "--test-mode", "lazy"],
    ];
    for arguments in wrong_lines {
        assert_ne!(project.cogc(arguments).has_status(2).prints("").stderr, "");
    }
}

#[test]
fn a_wrong_flag_is_named() {
    let project = Project::new("print(1)");
    for flags in [&["--frames", "many"][..], &["--timeout", "0"], &["--fast"]] {
        for outcome in project.run_both_ways(flags) {
            outcome.has_status(2).prints("").says(flags[0]);
        }
    }
}

#[test]
fn check_lists_the_mistakes_of_every_file_and_runs_nothing() {
    let project = Project::new("print(1)").with("a.cog", "print(x)\nprint(y)").with("b.cog", "\n\nbreak");
    assert_eq!(project.cogc(&["check", "game.cog"]).has_status(0).prints("").stderr, "");
    let outcome = project.cogc(&["check", "a.cog", "b.cog", "game.cog"]);
    outcome.has_status(2).prints("").says("a.cog:1").says("a.cog:2").says("b.cog:3");
}

#[test]
fn check_passes_a_script_that_has_only_warnings() {
    Project::new("scroe = 1").cogc(&["check", "game.cog"]).has_status(0).says("'scroe' was never declared with var");
}

#[test]
fn words_after_the_double_dash_belong_to_the_script() {
    for outcome in Project::new("print(args)").run_both_ways(&["--", "two words", "--frames", "é", ""]) {
        outcome.has_status(0).prints("[\"two words\", \"--frames\", \"é\", \"\"]\n");
    }
}

#[test]
fn frames_counts_those_after_frame_0() {
    let project = Project::new("fn start() { print(\"start\") }\nfn update(dt) { print(time.frame) }");
    for (frames, output) in [("0", "start\n"), ("3", "start\n1\n2\n3\n")] {
        for outcome in project.run_both_ways(&["--frames", frames]) {
            outcome.has_status(0).prints(output);
        }
    }
}

#[test]
fn the_clock_is_simulated() {
    for outcome in Project::new("wait(3600)\nprint(time.frame)").run_both_ways(&[]) {
        outcome.has_status(0).prints("216000\n");
    }
}

#[test]
fn realtime_steps_the_same_frames() {
    for outcome in Project::new("wait(0.05)\nprint(time.frame)").run_both_ways(&["--realtime"]) {
        outcome.has_status(0).prints("3\n");
    }
}

#[test]
fn quit_sets_the_exit_status() {
    for (call, status) in [("quit()", 0), ("quit(7)", 7)] {
        let project = Project::new(format!("fn update(dt) {{\nprint(1)\n{call}\nprint(2)\n}}"));
        for outcome in project.run_both_ways(&[]) {
            outcome.has_status(status).prints("1\n");
        }
    }
}

#[test]
fn a_plain_quit_does_not_hide_an_earlier_error() {
    for outcome in Project::new("fn start() { throw \"oops\" }\nfn update(dt) { quit() }").run_both_ways(&[]) {
        outcome.has_status(1).says("game.cog:1: oops");
    }
}

#[test]
fn a_timeout_in_the_top_level_ends_the_run() {
    let project = Project::new("print(\"before\")\nwhile true { }\nfn update(dt) { print(\"update\") }");
    for outcome in project.run_both_ways(&["--timeout", "0.3", "--frames", "2"]) {
        outcome.has_status(1).prints("before\n").says("error: game.cog:2:");
    }
}

#[test]
fn a_timeout_ends_its_hook_without_catch_or_finally_and_the_run_goes_on() {
    let project = Project::new(
        "fn update(dt) {
            print(time.frame)
            try {
                while time.frame == 2 { }
            } catch (e) { print(\"caught\") } finally { print(\"finally\") }
        }",
    );
    for outcome in project.run_both_ways(&["--timeout", "0.5", "--frames", "3"]) {
        outcome.has_status(1).prints("1\nfinally\n2\n3\nfinally\n").says("error: game.cog:4:");
    }
}

#[test]
fn a_second_timeout_ends_the_run() {
    let project = Project::new("fn update(dt) {\n    print(time.frame)\n    while true { }\n}");
    for outcome in project.run_both_ways(&["--timeout", "0.3"]) {
        outcome.has_status(1).prints("1\n2\n").says("error: game.cog:3:");
    }
}

#[test]
fn a_timeout_reaches_recursion_that_has_no_loop() {
    let project = Project::new("fn fib(n) { return if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }\nprint(fib(90))");
    for outcome in project.run_both_ways(&["--timeout", "0.3"]) {
        outcome.has_status(1).prints("").says("error: game.cog:1:");
    }
}

#[test]
fn a_timeout_reaches_a_built_in_that_goes_over_the_same_memory_again_and_again() {
    let project = Project::new(
        "var nested = [1]
        for i in range(60) { nested = [nested, nested] }
        var long = \"7\".repeat(10_000_000)
        var alike = array(500_000, long + \"a\")
        var work = [() => str(nested), () => json.encode(nested), () => alike.contains(long + \"b\"), () => alike.sort()]
        try { work[int(args[0])]() } catch e { print(\"caught\") }",
    );
    for choice in ["0", "1", "2", "3"] {
        project.run(&["--timeout", "0.2", "--", choice]).has_status(1).prints("").says("game.cog:5: timeout");
    }
}

/// The script's name is computed, so only `cog.toml` can tell the compiler about it.
fn spawner() -> Project {
    Project::new("Scene.spawn(\"Foe\", { script: \"enemies.\" + args[0] })")
        .with("cog.toml", "scripts = [\"enemies.slime\"]\n")
        .with("enemies/slime.cog", "fn start() { print(self.name, \"oozes\") }")
        .with("enemies/bat.cog", "fn start() { print(self.name, \"flaps\") }")
}

#[test]
fn scripts_listed_in_cog_toml_can_be_spawned() {
    for outcome in spawner().run_both_ways(&["--", "slime"]) {
        outcome.has_status(0).prints("Foe oozes\n");
    }
}

#[test]
fn spawning_a_script_that_was_not_taken_in_points_to_cog_toml() {
    for outcome in spawner().run_both_ways(&["--", "bat"]) {
        outcome.has_status(1).prints("").says("game.cog:1").says("enemies.bat").says("cog.toml");
    }
}

#[test]
fn a_wrong_cog_toml_is_a_load_error() {
    for (settings, text) in
        [("scripts = [", "cog.toml"), ("scripts = 3", "cog.toml"), ("scripts = [\"ghost\"]", "ghost")]
    {
        Project::new("print(1)").with("cog.toml", settings).run(&[]).has_status(2).prints("").says(text);
    }
}

#[test]
fn modules_are_found_from_the_folder_with_cog_toml() {
    let project = Project::new("")
        .with("cog.toml", "")
        .with("rules.cog", "const LIVES = 3")
        .with("levels/rules.cog", "const LIVES = 9")
        .with("levels/one.cog", "use rules\nprint(rules.LIVES)");
    project.cogc(&["run", "levels/one.cog"]).has_status(0).prints("3\n");
    finish(project.command(&["run", "one.cog"]).current_dir(project.path("levels"))).has_status(0).prints("3\n");
}

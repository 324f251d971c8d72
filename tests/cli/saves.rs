//! `--save` and `--load`.

use super::project::{EXECUTABLE, Project, finish};
use std::process::Command;

const GAME: &str = include_str!("../embedding/formats/game.cog");

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn a_run_in_three_processes_prints_what_one_does() {
    let project = Project::new(GAME);
    let whole = project.run(&words("--frames 130"));
    let first = project.run(&words("--frames 20 --save slot"));
    let second = finish(
        project
            .build(&words("--developer"))
            .current_dir(project.path(""))
            .args(words("--load slot --save=slot --frames 50")),
    );
    let third = project.run(&words("--load slot --frames 60"));
    let parts = [first, second, third].map(|part| part.has_status(0).stdout.clone() + &part.stderr);
    assert_eq!(parts.concat(), whole.has_status(0).stdout);
    assert_eq!(project.file_names(), [EXECUTABLE, "game.cog", "slot"]);
}

#[test]
fn frames_in_which_nothing_happens_count_too() {
    let project = Project::new("while true { print(time.frame); wait(1) }");
    project.run(&words("--frames 100 --save slot")).prints("0\n60\n");
    project.run(&words("--frames 19 --load slot")).has_status(0).prints("");
    project.run(&words("--frames 20 --load slot")).prints("120\n");
}

#[test]
fn a_run_that_quits_goes_on_from_there() {
    let project = Project::new("after(0, () => { quit(3); print(\"back\") })\nfn update() { print(time.frame) }");
    project.run(&words("--save slot")).has_status(3).prints("");
    project.run(&words("--load slot --frames 1")).has_status(0).prints("back\n1\n2\n");
}

#[test]
fn the_report_names_what_an_edit_has_cost() {
    let project =
        Project::new("var gold = 7\nvar f = make()\nfn make() { return () => 1 }\nfn nap() { wait(9) }\nthread nap()");
    project.run(&words("--frames 1 --save slot"));
    let project = project.with("game.cog", "var gold = 0\nvar f\nvar gems = 2\nfn update() { print(gold, gems); f() }");
    for outcome in project.run_both_ways(&["--frames", "1", "--load", project.path("slot").to_str().unwrap()]) {
        outcome.has_status(1).prints("7 2\n").says("warning: game.cog:4: a thread in nap is stopped");
        outcome.says("warning: game.cog:3: a closure in make is an error to call").says("gone");
    }
}

#[test]
fn a_bad_file_is_refused_before_anything_runs() {
    let project = Project::new("print(1)").with("junk", "not a save").with("folder/file", "");
    project.run(&words("--save slot")).has_status(0);
    let slot = project.read("slot");
    let project = project.with("cut", &slot[..slot.len() - 1]);
    for (flags, why) in [
        ("--load missing", "cannot load missing: there is no such file"),
        ("--load junk --save slot", "cannot load junk: this is not a Cog save"),
        ("--load cut", "truncated"),
        ("--load folder", "not a file"),
        ("--save folder", "cannot save to folder"),
        ("--save nowhere/slot", "folder does not exist"),
        ("--save game.cog", "it is a script"),
    ] {
        project.run(&words(flags)).has_status(2).prints("").says(why);
    }
    // Nor does a game that fails to start replace a save.
    let project = project.with("game.cog", "throw \"broken\"");
    project.run(&words("--save slot")).has_status(1);
    assert_eq!(project.read("slot"), slot);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_is_saved() {
    use std::io::BufRead;
    let project = Project::new("var turns = 0\nfn update() { turns += 1; print(turns == time.frame, turns > 1) }");
    let mut command: Command = project.command(&words("run game.cog --realtime --save slot"));
    let mut game = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut output = std::io::BufReader::new(game.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    // SAFETY: it signals the child that was just started, and has not been waited for.
    unsafe { libc::kill(game.id() as i32, libc::SIGINT) };
    assert_eq!(crate::support::process::wait(&mut game).unwrap().code(), Some(130));
    project.run(&words("--load slot --frames 1")).has_status(0).prints("true true\n");
}

#[test]
fn gsc_keeps_its_threads_arrays_variables_and_warnings() {
    let source = r#"
main() {
    setcvar("round", "7");
    level.teams["allies"][0] = "ann";
    level.before = level.teams;
    game["state"] = "playing";
    for (i = 0; i < 3; i++) thread count(i);
    thread listen();
    wait 0.2;
    level notify("over", 5);
}
count(id) {
    level endon("over");
    own[0] = id;
    for (;;) {
        kept = own;
        wait 0.05;
        own[0] += 10;
        level.teams["allies"][0] = id;
        println(kept[0], " ", own[0], " ", level.before["allies"][0], " ", id / 0);
    }
}
listen() {
    level waittill("over", score);
    println(score, getcvar("round"), getcvar("map"), game["state"], level.teams["allies"][0]);
}"#;
    let project = Project::new("").with("main.gsc", source);
    let run = |flags: &str| project.cogc(&words(&format!("run main.gsc --lenient --developer {flags}")));
    let whole = run("-- +set map dawn");
    let parts =
        [run("--frames 4 --save slot -- +set map dawn"), run("--frames 3 --load slot --save slot"), run("--load slot")];
    assert!(whole.has_status(0).says("divide by 0").stdout.contains("57dawnplaying"), "{whole:?}");
    assert!(whole.stdout.contains("1 11 ann") && parts.iter().all(|part| !part.has_status(0).stdout.is_empty()));
    assert_eq!(parts.each_ref().map(|part| part.stdout.as_str()).concat(), whole.stdout);
    assert_eq!(parts.each_ref().map(|part| part.stderr.as_str()).concat(), whole.stderr);
}

/// The two modes change nothing that a case looks at, so these scripts look at what they do change.
#[test]
fn the_test_modes_save_and_reload_before_every_frame() {
    let project = Project::new("fn update() { args.push(0); print(args.length) }");
    project.run(&words("--frames 3")).prints("1\n2\n3\n");
    project.run(&words("--frames 3 --test-mode save")).prints("1\n1\n1\n");

    let source = "import q0shell\nuse edited
        fn update() { print(edited.FRAME); q0shell.write! \"edited.cog\", \"const FRAME = {time.frame}\" }";
    let project = Project::new(source).with("edited.cog", "const FRAME = 0");
    project.run(&words("--frames 3 --root . --test-mode reload")).has_status(0).prints("0\n1\n2\n");
}

#[test]
fn a_parallel_call_from_before_an_edit_is_stopped_and_reported() {
    let source = "fn add(a) { return a + 1 }\nfor i in range(3) { print(await parallel(async add(i)), time.frame) }";
    let project = Project::new(source);
    project.run(&words("--frames 1 --save slot")).prints("1 1\n");
    let project = project.with("game.cog", source.replace("a + 1", "a + 10"));
    project.run(&words("--load slot")).has_status(0).prints("null 2\n12 3\n").says("a parallel call is stopped");
}

#[test]
fn a_hosts_clock_goes_on_after_its_save_has_been_through_the_command_line() -> cogc::Result<()> {
    let (project, engine) = (Project::new("fn now() { return time.now }"), cogc::Engine::new());
    let script = engine.load(project.path("game.cog"))?;
    engine.world().step(100.0)?;
    let project = project.with("slot", engine.world().snapshot()?);
    project.run(&words("--load slot --frames 59 --save slot")).has_status(0);
    engine.world().restore(&project.read("slot"))?;
    engine.world().step(1.0 / 60.0)?;
    let now: f64 = script.typed_function("now")?.call(())?;
    assert!((now - 101.0).abs() < 1e-9, "{now}");
    Ok(())
}

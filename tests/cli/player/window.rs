//! A real window, on an X server of the test's own.

use super::*;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

const TOOLS: [&str; 3] = ["Xvfb", "xdotool", "xprop"];
const PATIENCE: Duration = Duration::from_secs(60);

/// Ends with the test, however that ends.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[track_caller]
fn wait_for(what: &str, read: impl Fn() -> String) {
    let began = Instant::now();
    while !read().contains(what) {
        assert!(began.elapsed() < PATIENCE, "{what:?} never came; there is {:?}", read());
        std::thread::sleep(Duration::from_millis(20));
    }
}

const SCRIPT: &str = r#"import q0.mouse
var presses = 0
listen(mouse.click, () => print("click", mouse.x, mouse.y))
listen(mouse.wheel, () => print("wheel", mouse.wheel_y))
fn update(dt) {
    if input.pressed("Right") { presses += 1; print("first version", presses) }
    if input.pressed("D") { q0window.decorations! false; q0window.icon! "dots" }
    if input.pressed("T") { q0window.titlebar! "on"; q0window.icon! null }
    if input.pressed("Escape") { quit(5) }
}"#;

struct Display {
    name: String,
    _server: Process,
}

impl Display {
    /// Gives none if the tools are not installed.
    fn start() -> Option<Display> {
        let is_installed = |tool: &&str| {
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
                .any(|folder| folder.join(tool).exists())
        };
        if !TOOLS.iter().all(is_installed) {
            assert!(std::env::var_os("COG_NEED_WINDOW").is_none(), "this needs {TOOLS:?}");
            // The harness would keep what `eprintln!` writes from a test that passes.
            let _ = writeln!(std::io::stderr(), "skipped a test of a real window, which needs {TOOLS:?}");
            return None;
        }
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "320x240x24", "-nolisten", "tcp", "-noreset"]);
        let mut server = Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb should start").unwrap();
        Some(Display { name: format!(":{number}"), _server: server })
    }

    fn tool(&self, line: &str) -> String {
        let words: Vec<&str> = line.split(' ').collect();
        execute(Command::new(words[0]).args(&words[1..]).env("DISPLAY", &self.name)).unwrap().stdout
    }

    /// What it prints goes to `log.txt`.
    fn play(&self, game: &Game, flags: &[&str]) -> Process {
        let (log, mut play) = (std::fs::File::create(game.0.path("log.txt")).unwrap(), game.command(cogc()));
        play.arg("play").args(flags).env("DISPLAY", &self.name).stdout(log.try_clone().unwrap()).stderr(log);
        Process(play.spawn().unwrap())
    }
}

#[test]
fn a_window_takes_keys_clicks_and_edits() {
    let Some(display) = Display::start() else { return };
    let tool = |line: &str| display.tool(line);
    let game = Game::new("", SCRIPT).with("bitmaps/dots.png", bitmap());
    let mut player = display.play(&game, &["--record", "keys.txt"]);
    let printed = || String::from_utf8(game.0.read("log.txt")).unwrap();
    let properties = || tool("xprop -name test -f _NET_WM_ICON 32c -len 48 _MOTIF_WM_HINTS _NET_WM_ICON");
    wait_for("= 64, 64,", properties);

    tool("xdotool mousemove 30 40 click 1 click 4 key Right");
    wait_for("click 30 40\nwheel 1\nfirst version 1\n", printed);
    tool("xdotool key d");
    wait_for("= 2, 2, 4294901760, 4278255360, 4278190335, 0", properties);
    assert!(properties().contains("0x2, 0x0, 0x0,"));
    tool("xdotool key t");
    wait_for("= 64, 64,", properties);
    assert!(properties().contains("0x2, 0x0, 0x1,"));

    let edit = |name: &str, text: &str| std::fs::write(game.0.path(name), text).unwrap();
    edit("game.cog", &SCRIPT.replace("presses += 1", "preses += 1"));
    wait_for("did you mean 'presses'?", printed);
    tool("xdotool key Right");
    wait_for("first version 2", printed);
    edit("game.cog", &SCRIPT.replace("first", "second"));
    wait_for("reloaded", printed);
    tool("xdotool key Right");
    wait_for("second version 3", printed);
    edit("scenes/main.toml", "script = 'game.cog'\nbackgruond = '#f00'");
    wait_for("did you mean 'background'?", printed);
    edit("scenes/main.toml", "script = 'game.cog'\n[[object]]\nscript = 'new.cog'");
    wait_for("there is no script 'new.cog'", printed);
    edit("new.cog", "use helper\nthrow \"a bad start\"");
    wait_for("helper.cog", printed);
    edit("helper.cog", "var a = 1");
    wait_for("error: new.cog:2: a bad start", printed);
    edit("new.cog", "print(\"a new object\")");
    wait_for("a new object", printed);
    edit("cog.toml", "[game]\ntitle = 'renamed'\nwidth = 100\nheight = 100\nfps = 10");
    wait_for("renamed", || tool("xprop -name renamed WM_NAME"));

    tool("xdotool key Escape");
    assert_eq!(crate::support::process::wait(&mut player.0).unwrap().code(), Some(5));
    assert!(String::from_utf8(game.0.read("keys.txt")).unwrap().contains(" down Right\n"));
}

#[test]
fn an_import_that_an_edit_adds_takes_effect() {
    let Some(display) = Display::start() else { return };
    let script =
        "listen(mouse.click, () => print(\"click\"))\nfn update(dt) { if time.frame == 1 { print(\"ready\") } }";
    let game = Game::new("", script);
    let _player = display.play(&game, &[]);
    let printed = || String::from_utf8(game.0.read("log.txt")).unwrap();
    wait_for("ready", printed);
    std::fs::write(game.0.path("game.cog"), format!("import q0.mouse\n{script}")).unwrap();
    wait_for("reloaded", printed);
    display.tool("xdotool mousemove 30 40 click 1");
    wait_for("click\n", printed);
}

#[test]
fn a_key_that_is_let_go_while_a_script_is_stuck_is_up_afterwards() {
    let Some(display) = Display::start() else { return };
    let game = Game::new("", "fn update(dt) { while input.left { } }");
    let _player = display.play(&game, &["--timeout", "1"]);
    let printed = || String::from_utf8(game.0.read("log.txt")).unwrap();
    wait_for("_NET_WM_ICON(", || display.tool("xprop -name test -len 8 _NET_WM_ICON"));
    display.tool("xdotool mousemove 30 40 keydown Left");
    wait_for("timeout", printed);
    display.tool("xdotool keyup Left key Space keydown Right");
    let mended = "fn update(dt) { print(\"keys\", input.left, input.jump, input.right) }";
    std::fs::write(game.0.path("game.cog"), mended).unwrap();
    wait_for("reloaded\nkeys false false true\n", printed);
}

#[test]
fn storage_lasts_between_runs_in_a_window_but_not_into_a_replay() {
    let Some(display) = Display::start() else { return };
    let game = Game::new("", COUNTS_RUNS).with("keys.txt", "");
    let runs = [&[][..], &["--input", "keys.txt"], &[]].map(|flags| {
        crate::support::process::wait(&mut display.play(&game, &[&["--frames", "0"], flags].concat()).0).unwrap();
        String::from_utf8(game.0.read("log.txt")).unwrap()
    });
    assert_eq!(runs, ["run 1 null\n", "run 1 null\n", "run 2 null\n"]);
}

#[test]
fn without_a_display_it_says_what_to_do() {
    let game = Game::new("", "");
    let outcome = execute(game.command(cogc()).arg("play").env_remove("DISPLAY")).unwrap();
    assert!(outcome.status == 2 && outcome.stderr.contains("--headless"), "{outcome:?}");
}

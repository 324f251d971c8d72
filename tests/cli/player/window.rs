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

#[test]
fn a_window_takes_keys_clicks_and_edits() {
    let is_installed = |tool: &&str| {
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(tool).exists())
    };
    if !TOOLS.iter().all(is_installed) {
        assert!(std::env::var_os("COG_NEED_WINDOW").is_none(), "this needs {TOOLS:?}");
        // The harness would keep what `eprintln!` writes from a test that passes.
        return writeln!(std::io::stderr(), "skipped the test of a real window, which needs {TOOLS:?}").unwrap();
    }
    let mut server = Command::new("Xvfb");
    server.args(["-displayfd", "1", "-screen", "0", "320x240x24", "-nolisten", "tcp", "-noreset"]);
    let mut server = Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb should start").unwrap();
    let display = format!(":{number}");
    let tool = |line: &str| {
        let words: Vec<&str> = line.split(' ').collect();
        execute(Command::new(words[0]).args(&words[1..]).env("DISPLAY", &display)).unwrap().stdout
    };

    let game = Game::new("", SCRIPT).with("bitmaps/dots.png", bitmap());
    let (log, mut play) = (std::fs::File::create(game.0.path("log.txt")).unwrap(), game.command(cogc()));
    play.args(["play", "--record", "keys.txt"]).env("DISPLAY", &display).stdout(log.try_clone().unwrap()).stderr(log);
    let mut player = Process(play.spawn().unwrap());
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
    edit("new.cog", "throw \"a bad start\"");
    wait_for("a bad start", printed);
    edit("new.cog", "print(\"a new object\")");
    wait_for("a new object", printed);

    tool("xdotool key Escape");
    assert_eq!(crate::support::process::wait(&mut player.0).unwrap().code(), Some(5));
    assert!(String::from_utf8(game.0.read("keys.txt")).unwrap().contains(" down Right\n"));
}

#[test]
fn without_a_display_it_says_what_to_do() {
    let game = Game::new("", "");
    let outcome = execute(game.command(cogc()).arg("play").env_remove("DISPLAY")).unwrap();
    assert!(outcome.status == 2 && outcome.stderr.contains("--headless"), "{outcome:?}");
}

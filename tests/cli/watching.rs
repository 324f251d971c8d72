//! `cogc run --watch`: each test edits the files of a game that is running, and waits for what it says next.

use super::project::Project;
use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Watched {
    project: Project,
    game: Child,
    /// Of standard output and standard error, in their order.
    lines: Receiver<String>,
}

impl Drop for Watched {
    fn drop(&mut self) {
        let _ = (self.game.kill(), self.game.wait());
    }
}

impl Watched {
    fn start(project: Project, flags: &[&str]) -> Watched {
        let ((output, input), (sender, lines)) = (std::io::pipe().unwrap(), channel());
        let mut command = project.command(&["run", "game.cog", "--watch"]);
        let game = command.args(flags).stdout(input.try_clone().unwrap()).stderr(input).spawn().unwrap();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Watched { project, game, lines }
    }

    /// Gives all up to the first line that holds the text, and that line.
    #[track_caller]
    fn until(&self, text: &str) -> String {
        let (deadline, mut said) = (Instant::now() + PATIENCE, String::new());
        while let Ok(line) = self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            said = format!("{said}{line}\n");
            if line.contains(text) {
                return said;
            }
        }
        panic!("expected {text:?} after {said:?}")
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.project.path(name), text).unwrap();
    }

    fn write_by_rename(&self, name: &str, text: &str) {
        self.write("swap", text);
        std::fs::rename(self.project.path("swap"), self.project.path(name)).unwrap();
    }
}

const GAME: &str = "use words
var turns = 0
print(\"top level\")
while true { turns += 1; print(words.word(), turns == time.frame + 1); wait(0) }";

fn words(word: &str) -> String {
    format!("fn word() {{ return \"{word}\" }}")
}

#[test]
fn it_follows_modules_and_saves_by_rename() {
    let game = Watched::start(Project::new(GAME).with("words.cog", words("first")), &[]);
    game.until("first true");
    game.write("words.cog", &words("second"));
    let mut said = game.until("second true");
    for word in ["third", "fourth"] {
        game.write_by_rename("words.cog", &words(word));
        said += &game.until(&format!("{word} true"));
    }
    game.write_by_rename("game.cog", &GAME.replace("words.word()", "words.word() + \"!\""));
    said += &game.until("fourth! true");
    assert!(!said.contains("top level") && !said.contains("false") && !said.contains("warning"), "{said}");
    assert_eq!(said.matches("reloaded in ").count(), 4, "{said}");
}

#[test]
fn mistakes_are_shown_and_the_game_runs_on() {
    let game = Watched::start(Project::new(GAME).with("words.cog", words("first")), &[]);
    game.until("first true");
    game.write_by_rename("words.cog", "fn word() { return wrod }");
    assert!(game.until("not reloaded").contains("words.cog:1:20"));
    game.until("first true");
    game.write_by_rename("words.cog", &words("first"));
    game.until("the scripts are as they were");
    // Mending it may be a matter of writing a file that is not there yet.
    game.write_by_rename("words.cog", "use more\nfn word() { return more.word() }");
    game.until("not reloaded");
    game.write("more.cog", &words("mended"));
    game.until("mended true");
}

#[test]
fn a_game_with_nothing_to_do_waits_for_an_edit() {
    let source = "var gold = 7\nfn nap() { wait(900) }\nthread nap()\nprint(\"ready\")";
    let mut game = Watched::start(Project::new(source), &["--save", "slot"]);
    game.until("ready");
    game.write_by_rename("game.cog", "var gold = 0\nfn update() { print(gold); quit(3) }");
    game.until("warning: game.cog:2: a thread in nap finishes on its old code");
    assert_eq!(crate::support::process::wait(&mut game.game).unwrap().code(), Some(3));
    // A save does not hold the old code that the thread was on.
    game.project.run(&["--load", "slot"]).has_status(3).prints("7\n").says("a thread in nap is stopped");
}

#[test]
fn with_a_timeout_an_endless_hook_can_be_mended() {
    let source = "var turns = 0\nfn update() { turns += 1; print(\"turn\", turns); while true { } }";
    let game = Watched::start(Project::new(source), &["--timeout", "0.05"]);
    assert!(game.until("turn 4").contains("timeout"));
    game.write_by_rename("game.cog", "var turns = 0\nfn update() { print(\"mended\", turns >= 4) }");
    game.until("mended true");
}

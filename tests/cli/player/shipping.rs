//! New projects, shipped games, and the example game.

use super::*;
use crate::cli::project::{EXECUTABLE, finish};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/lamplighter");

/// Plays the project in the folder, and then the game built from it, far from its files. Gives the second.
#[track_caller]
pub(super) fn play_and_ship(place: &Game, folder: &Path, input: &Path, frames: u32) -> Played {
    let (executable, screenshot) = (place.0.path(EXECUTABLE), place.0.path("shot.png"));
    let jit = Played::by(place.command(cogc()).arg("play").arg(folder), input, frames, &screenshot);
    let built = execute(place.command(cogc()).arg("build").arg(folder).arg("-o").arg(&executable)).unwrap();
    assert_eq!((built.status, built.stderr.as_str()), (0, ""));
    let elsewhere = Game::new("", "");
    let aot = Played::by(&mut elsewhere.command(Command::new(executable)), input, frames, &screenshot);
    assert_eq!((jit.outcome.status, jit.outcome.stderr.as_str()), (0, ""));
    assert_eq!(jit.outcome, aot.outcome);
    assert!(jit.pixels == aot.pixels, "the shipped game drew another frame");
    aot
}

#[test]
fn a_replay_wins_the_example_under_the_jit_and_shipped() {
    let place = Game::new("", "");
    let played = play_and_ship(&place, Path::new(EXAMPLE), &Path::new(EXAMPLE).join("win.txt"), 560);
    assert!(played.outcome.stdout.starts_with("won in "), "{:?}", played.outcome);

    let bytes = place.0.read(EXECUTABLE);
    let has = |name: &str| bytes.windows(name.len()).any(|window| window == name.as_bytes());
    assert!(has("the game's files are damaged") && !has("cranelift"));
    let shipped = |arguments: &[&str]| finish(place.command(Command::new(place.0.path(EXECUTABLE))).args(arguments));
    shipped(&["--haedless"]).has_status(2).says("did you mean '--headless'?");
    shipped(&["--headless", "--frames", "0", "--screenshot", EXECUTABLE]).has_status(2).says("it is this program");
    shipped(&["--headless", "--frames", "2", "--stats"]).has_status(0).says("2 frames: mean ");
}

#[test]
fn a_new_project_can_be_won_and_is_never_made_over_files() {
    let place = Game::new("", "").with("win.txt", WINS_A_NEW_PROJECT);
    let odd_name = if cfg!(windows) { "it's #1" } else { "it's \"#1\" \\" };
    assert_eq!([place.cogc(&["new", odd_name]).status, place.cogc(&["check", odd_name]).status], [0, 0]);
    let again = place.cogc(&["new", "scenes"]);
    assert!(again.status == 2 && again.stderr.contains("exists already"), "{again:?}");
    assert_eq!(place.cogc(&["new", "coins"]).stdout, "Made coins. Play it with: cogc play coins\n");
    let played = Played::by(
        place.command(cogc()).args(["play", "coins"]),
        &place.0.path("win.txt"),
        200,
        &place.0.path("shot.png"),
    );
    assert!(played.outcome.stdout.starts_with("won in ") && played.outcome.stderr.is_empty(), "{:?}", played.outcome);
}

const WINS_A_NEW_PROJECT: &str = "1 down Right\n45 tap Space\n100 tap Space\n150 up Right";

#[test]
fn a_game_with_no_scripts_ships_with_its_bitmaps() {
    let game = Game::new("", "")
        .with("scenes/main.toml", "object = [{ bitmap = 'dots', x = 1, y = 1 }]")
        .with("bitmaps/dots.png", bitmap());
    let game = game.with("none.txt", "");
    play_and_ship(&game, Path::new("."), &game.0.path("none.txt"), 1).shows(&[(0, 0, RED), (1, 0, GREEN)]);
    let refused = game.cogc(&["build", ".", "-o", "scenes/main.toml"]);
    assert!(refused.status == 2 && refused.stderr.contains("cannot be the output"), "{refused:?}");
}

fn blocks_of(page: &str) -> Vec<String> {
    let text = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page)).unwrap();
    text.split("```").skip(1).step_by(2).filter_map(|block| Some(block.split_once('\n')?.1.to_owned())).collect()
}

#[test]
fn the_tutorial_leads_to_a_shipped_game() {
    let place = Game::new("", "");
    place.cogc(&["new", "coins"]).has_status(0);
    for block in blocks_of("tutorial.md") {
        let Some((_, file)) = block.lines().next().and_then(|first| first.split_once("add to: ")) else { continue };
        let path = place.0.path("coins").join(file);
        std::fs::write(&path, std::fs::read_to_string(&path).unwrap_or_default() + &block).unwrap();
    }
    let played = play_and_ship(&place, Path::new("coins"), &place.0.path("coins/win.txt"), 300);
    assert!(played.outcome.stdout.ends_with("wins: 1\n"), "{:?}", played.outcome);
    played.shows(&[(0, 0, [0x10, 0x18, 0x30])]);
}

#[test]
fn the_scenes_in_the_manual_play() {
    let scenes = blocks_of("scene-files.md");
    assert!(!scenes.is_empty());
    for scene in scenes {
        Game::new("", "")
            .with("scenes/main.toml", scene)
            .with("scripts/cave.cog", "")
            .with("scripts/begin.cog", "")
            .play(40);
    }
}

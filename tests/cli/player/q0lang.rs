//! q0lang as the scripts of scenes, objects and frames, played and shipped.

use super::*;

const STAGE: &str = "
import q0.input
import q0.mouse
speed = 10
hero.grounded = 'mine'
pb func walk by {
  hero.x = hero.x + by * speed
}
pb func clicked who {
  q0shell.print! who, mouse.x, hero.grounded
}
listen mouse.click clicked
";

const EVERY_TICK: &str = "
if input.right {
  walk(time.dt * 10)
}
if hero.right > stage.width / 2 {
  q0shell.print! 'leaving at', hero.x, frame
  q0scene.switch! end
}
";

/// Two objects have it, and each has its own `count`.
const BUTTON: &str = "
count.clicks = 0
self.playing = 0
pr func clicked who {
  count.clicks = count.clicks + 1
  gostop! count.clicks
}
listen mouse.click clicked
";

const BUTTON_FRAME: &str = "
q0shell.print! self.name, 'on frame', frame, 'after', count.clicks, speed
self.y = self.y + 1
";

const BALL: &str = "
q0physics.start!
q0physics.velocity! ball, 0, 100
pb func on_collide other {
  q0shell.print! 'hit', other == 'floor'
}
";

#[test]
fn a_game_in_q0lang_plays_the_same_when_it_is_shipped() {
    let button = "script = 'button.q0l'\ntimeline = { frame = [{ at = 1, until = 2, script = 'pressed.q0lang' }] }";
    let scene = [
        "script = 'stage.q0l'\ntimeline = { frame = [{ at = 0, script = 'tick.q0l' }] }\nphysics = { gravity = [0, 0] }\n",
        &square("hero", 10, 10, "#f00", ""),
        &square("a", 10, 50, "#0f0", button),
        &square("b", 30, 50, "#0f0", button),
        &square("ball", 80, 65, "#00f", "script = 'ball.q0l'\nbody = {}"),
        &square("floor", 80, 90, "#fff", "body = { kind = 'fixed' }"),
    ];
    let game = Game::new("", "")
        .with("scenes/main.toml", scene.concat())
        .with("scenes/end.toml", format!("script = 'end.q0l'\n{}", square("hero", 10, 10, "#00f", "")))
        .with("stage.q0l", STAGE)
        .with("tick.q0l", EVERY_TICK)
        .with("button.q0l", BUTTON)
        .with("pressed.q0lang", BUTTON_FRAME)
        .with("ball.q0l", BALL)
        .with("end.q0l", "walk(3)\nhero.grounded = hero.grounded + ' still'")
        .with("input.txt", "4 click 10 50\n5 click 10 50\n6 click 30 50\n7 down Right\n12 click 1 1");
    let played = shipping::play_and_ship(&game, Path::new("."), &game.0.path("input.txt"), 13);
    played.shows(&[(40, 10, BLUE), (10, 10, BLACK)]).printed(&[
        "hit true",
        "stage 10 mine",
        "a on frame 1 after 1 speed",
        "stage 10 mine",
        "a on frame 2 after 2 speed",
        "stage 30 mine",
        "b on frame 1 after 1 speed",
        "leaving at 50 0",
        "stage 1 mine still",
    ]);
}

#[test]
fn an_error_ends_one_run_and_the_game_plays_on() {
    let scene = "timeline = { frames = 2, frame = [{ at = 0, until = 1, script = 'frame.q0l' }] }";
    let game = Game::new(scene, "").with("frame.q0l", "q0shell.print! frame\nq0light.on! lamp\nq0shell.print! 'never'");
    let played = game.attempt(2, "");
    played.printed(&["0", "1", "0"]);
    assert_eq!(played.outcome.stderr.matches("error: frame.q0l:2: ").count(), 1, "{:?}", played.outcome);
    game.with("frame.q0l", "x = stage.widht\nx += 1").cogc(&["check", "."]).has_status(2).says("frame.q0l:2");
}

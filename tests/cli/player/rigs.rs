//! Parts, controls and poses.

use super::*;

/// A red shoulder at the object's origin, and a green hand 20 to its right.
const RIG: &str = r##"
    [[rig]]
    name = "arm"
    part = [
        { name = "shoulder", shape = "rect", width = 6, height = 6, color = "#f00" },
        { name = "hand", parent = "shoulder", x = 20, shape = "rect", width = 6, height = 6, color = "#0f0" },
    ]
    control = [
        { name = "turn", part = "shoulder", range = [0, 180] },
        { name = "point", part = "shoulder", aim = true },
        { name = "hand", part = "hand", property = "alpha" },
    ]
    pose = [{ name = "reach", parts = { hand = { x = 40 } } }, { name = "lift", parts = { hand = { y = -20 } } }]
    [[object]]
    name = "one"
    rig = "arm"
    x = 30
    y = 30
"##;

/// Where the hand is after each of the commands, which come a tick apart.
#[track_caller]
fn check(steps: &[(&str, (usize, usize))]) {
    let script: String = steps.iter().map(|(command, _)| format!("{command}\nwait(0)\n")).collect();
    let game = Game::new(RIG, &script);
    for ((_, (x, y)), frame) in steps.iter().zip(0..) {
        assert_eq!(game.play(frame).shows(&[(30, 30, RED), (*x, *y, GREEN)]).count(GREEN), 36);
    }
}

#[test]
fn controls_move_turn_and_aim_parts_until_they_are_reset() {
    check(&[
        ("q0rig.value! \"turn\", 0.5", (30, 50)),
        ("q0rig.position! \"hand\", 40, 0", (30, 70)),
        ("q0rig.reset! \"turn\"", (70, 30)),
        ("q0rig.reset! \"hand\"\nq0rig.position! \"point\", 0, -99", (30, 10)),
    ]);
}

#[test]
fn poses_blend_by_their_weights() {
    check(&[
        ("q0rig.pose! \"reach\", 0.5", (60, 30)),
        ("q0rig.pose! \"reach\", 7\nq0rig.pose! \"lift\", 1", (70, 10)),
        ("q0rig.pose_reset! \"reach\"", (50, 10)),
    ]);
}

#[test]
fn a_command_acts_on_the_callers_own_copy_or_the_one_that_it_names() {
    let scene = format!("{RIG}\n[[object]]\nname = 'two'\nrig = 'arm'\nx = 30\ny = 70\nscript = 'two.cog'");
    let game = Game::new(&scene, "q0rig.value! \"one.hand\", 0.5\nwait(0)\nprint(one.width, two.width)");
    let played = game.with("two.cog", "q0rig.pose! \"reach\", 1").play(1);
    played.printed(&["26 46"]).shows(&[(50, 30, [0, 127, 0]), (70, 70, GREEN), (70, 30, BLACK)]);
}

//! Particles, lights and darkness.

use super::*;

/// Its particles go straight down at 10 pixels a tick, one a tick, and last five and a half.
const JET: &str = "[[emitter]]\nname = 'jet'\nx = 50\ny = 10\nrate = 10\nspeed = 100\ndirection = 90\nspread = 0\nlife = 0.55\nsize = 4\ncolor = '#f00'\n";
const LAMP: &str = "background = '#808080'\ndarkness = 1\n[[light]]\nname = 'lamp'\nx = 20\ny = 20\nradius = 40\n";
const AS_DRAWN: Rgb = [128; 3];

/// The heights at which there are particles.
fn column(played: &Played, x: usize) -> Vec<usize> {
    (10..100).step_by(10).filter(|y| played.at(x, *y) == RED).collect()
}

#[test]
fn an_emitter_is_idle_until_started_and_its_particles_outlive_a_stop() {
    let game = Game::new(
        &format!("{JET}burst = 1"),
        "wait(0.2)\nq0particles.start! \"jet\"\nwait(0.2)\nq0particles.stop! \"jet\"",
    );
    assert_eq!(
        [1, 2, 4, 6, 10].map(|frames| column(&game.play(frames), 50)),
        [&[][..], &[10], &[10, 20, 30], &[30, 40, 50], &[]]
    );
}

#[test]
fn an_emitter_can_be_moved_burst_and_cleared() {
    let script = "q0particles.move! \"jet\", 80, 30\nq0particles.burst! \"jet\", 1.9\nwait(0.2)\nq0particles.start! \"jet\"\nq0particles.clear! \"jet\"";
    let game = Game::new(JET, script);
    assert_eq!([1, 3].map(|frames| column(&game.play(frames), 80)), [&[40][..], &[]]);
}

#[test]
fn particles_follow_an_object_spread_and_fade_the_same_every_time() {
    let scene = square("torch", 20, 20, "#000", "")
        + "[[emitter]]\nname = 'fire'\nfollow = 'torch'\nspeed = [10, 40]\nsize = 3\ncolors = ['#f00', '#00f', '#00f']";
    let game = Game::new(
        &scene,
        "torch.x = 60\ntorch.y = 60\nq0particles.burst! \"fire\", 1e9\nq0particles.burst! \"fire\", -5",
    );
    game.play(0).shows(&[(60, 60, RED), (20, 20, BLACK)]);
    let later = game.play(6);
    later.shows(&[(60, 45, BLUE), (75, 60, BLUE), (45, 60, BLUE), (60, 60, BLACK), (60, 90, BLACK)]);
    assert!(later.pixels == game.play(6).pixels);
}

#[test]
fn a_light_shows_colours_as_drawn_and_fades_to_its_edge() {
    let glowing = square("ember", 90, 90, "#f00", "lit = false");
    Game::new(&format!("{LAMP}{glowing}"), "").play(0).shows(&[
        (20, 20, AS_DRAWN),
        (40, 20, [72; 3]),
        (62, 20, BLACK),
        (90, 90, RED),
    ]);
}

#[test]
fn each_light_command_changes_the_picture() {
    let cases: &[(&str, &[Spot])] = &[
        ("q0light.off! \"lamp\"", &[(20, 20, BLACK)]),
        ("q0light.off! \"lamp\"\nq0light.on! \"lamp\"", &[(20, 20, AS_DRAWN)]),
        ("q0light.move! \"lamp\", 80, 60", &[(20, 20, BLACK), (80, 60, AS_DRAWN)]),
        ("q0light.color! \"lamp\", 999, 127.6, -4", &[(20, 20, [128, 64, 0])]),
        ("q0light.brightness! \"lamp\", 1.5", &[(20, 20, [192; 3])]),
        ("q0light.brightness! \"lamp\", 1e9", &[(20, 20, WHITE), (90, 90, BLACK)]),
        ("q0light.size! \"lamp\", 1e9", &[(99, 99, AS_DRAWN)]),
        ("q0light.darkness! 0.5", &[(20, 20, AS_DRAWN), (90, 90, [64; 3])]),
        ("q0light.darkness! -1", &[(20, 20, AS_DRAWN), (90, 90, AS_DRAWN)]),
    ];
    cases.iter().for_each(|(script, pixels)| _ = Game::new(LAMP, script).play(0).shows(pixels));
}

#[test]
fn a_light_follows_an_object_and_its_keys_until_a_script_sets_it() {
    let scene = format!(
        "{LAMP}follow = 'bearer'\nkeys = [{{ at = 2, brightness = 0 }}]\n[timeline]\nframes = 9\n[[object]]\nname = 'bearer'\nx = 60"
    );
    let game = Game::new(&scene, "wait(0.3)\nq0light.brightness! \"lamp\", 1\nq0light.move! \"lamp\", 20, 80");
    game.play(1).shows(&[(80, 20, [64; 3]), (20, 20, BLACK)]);
    game.play(5).shows(&[(20, 80, AS_DRAWN), (80, 80, BLACK)]);
}

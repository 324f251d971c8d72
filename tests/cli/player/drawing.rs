//! Shapes, bitmaps, text, canvases and the console.

use super::*;

#[test]
fn shapes_are_filled_and_stroked_where_the_scene_puts_them() {
    let scene = r##"
        background = "#00f"
        object = [
            { shape = "rect", origin = [0, 0], width = 20, height = 10, color = "#f00" },
            { shape = "circle", radius = 10, x = 40, y = 10, color = "#0f0" },
            { shape = "ellipse", width = 30, height = 6, x = 80, y = 10 },
            { shape = "polygon", points = [[0, 0], [20, 0], [0, 20]], y = 30, color = "#f00" },
            { shape = "path", path = "M 0 0 h 20 v 20", x = 30, y = 30, stroke = "#0f0", stroke_width = 4 },
            { shape = "rect", width = 20, height = 20, corner = 10, x = 80, y = 40 },
            { shape = "rect", origin = [0, 0], width = 100, height = 10, y = 60, gradient = ["#000", "#fff"], gradient_angle = 0 },
            { shape = "circle", radius = 10, x = 50.5, y = 85.5, radial = ["#f00", "#f00", "#0f0", "#0f0"] },
        ]"##;
    let played = Game::new(scene, "").play(0);
    played.shows(&[(0, 0, RED), (19, 9, RED), (20, 9, BLUE), (19, 10, BLUE), (40, 10, GREEN), (31, 1, BLUE)]);
    played.shows(&[(92, 10, WHITE), (80, 14, BLUE), (3, 33, RED), (17, 47, BLUE), (40, 30, GREEN), (45, 36, BLUE)]);
    played.shows(&[(80, 40, WHITE), (71, 31, BLUE), (0, 65, BLACK), (50, 65, [128; 3]), (99, 65, WHITE)]);
    played.shows(&[(50, 85, RED), (58, 85, GREEN)]);
}

#[test]
fn layers_alpha_and_blending_decide_what_is_in_front() {
    let scene = [
        square("front", 10, 10, "#f00", "layer = 1"),
        square("back", 15, 10, "#0f0", ""),
        square("half", 10, 50, "#fff", "alpha = 0.5"),
        square("under", 50, 50, "#f00", ""),
        square("added", 50, 50, "#00f", "blend = 'add'"),
        square("hidden", 80, 80, "#fff", "visible = false"),
        square("child", 0, 10, "#fff", "parent = 'hidden'"),
    ];
    let played = Game::new(&scene.concat(), "").play(0);
    played.shows(&[
        (12, 10, RED),
        (17, 10, GREEN),
        (10, 50, [127; 3]),
        (50, 50, [255, 0, 255]),
        (80, 80, BLACK),
        (80, 90, BLACK),
    ]);
}

#[test]
fn a_bitmap_keeps_its_pixels_and_can_be_stretched() {
    let scene = "background = '#fff'\nobject = [{ bitmap = 'dots', x = 11, y = 11 }, { bitmap = 'dots', x = 60, y = 60, width = 40, height = 40 }]";
    let played = Game::new(scene, "").with("bitmaps/dots.png", bitmap()).play(0);
    played.shows(&[
        (10, 10, RED),
        (11, 10, GREEN),
        (10, 11, BLUE),
        (11, 11, WHITE),
        (43, 43, RED),
        (77, 43, GREEN),
        (77, 77, WHITE),
    ]);
}

#[test]
fn text_is_drawn_measured_and_wrapped() {
    let scene =
        "object = [{ name = 'sign', text = 'I', size = 40, x = 50, y = 50, bold = true, width = 70, color = '#0f0' }]";
    let script = "var narrow = sign.width\nprint(sign.height)\nafter(0.1, () => { sign.text = \"II II II\"; print(sign.width > narrow, sign.height) })";
    let game = Game::new(scene, script);
    let (one, six) = (game.play(0), game.play(1));
    one.shows(&[(50, 50, GREEN), (40, 50, BLACK)]);
    six.printed(&["50", "true 100"]);
    assert!(six.count(GREEN) > 4 * one.count(GREEN));
}

#[test]
fn a_look_far_larger_than_the_stage_is_cut_to_it() {
    let scene = square("huge", 50, 50050, "#f00", "scale = 10000") + &square("flat", 50, 20, "#0f0", "scale = 0");
    Game::new(&scene, "").play(0).shows(&[(50, 49, BLACK), (0, 50, RED), (99, 99, RED), (50, 20, BLACK)]);
}

#[test]
fn canvases_drive_their_objects_in_front_of_the_darkness() {
    let scene = r##"
        darkness = 1
        object = [
            { canvas = "hud", id = "health", shape = "rect", origin = [0, 0], y = 80, width = 100, height = 10, color = "#f00" },
            { name = "badge", canvas = "hud", shape = "rect", x = 90, y = 60, width = 10, height = 10 },
            { name = "score", canvas = "hud", text = "", x = 50, y = 60, size = 30, bold = true, color = "#0f0" },
        ]"##;
    let script = r#"
        var hud = Scene.canvas("hud")
        wait(0.1)
        hud.set_value("health", 0.3)
        hud.set_visible("badge", false)
        hud.set_text("score", 7)
        hud.set_value("undeclared", 0.25)
        wait(0.1)
        print(score.text, badge.visible)"#;
    let game = Game::new(scene, script);
    assert_eq!(game.play(0).shows(&[(99, 85, RED), (90, 60, WHITE), (20, 15, BLACK)]).count(GREEN), 0);
    let later = game.play(2);
    later.printed(&["7 false"]).shows(&[
        (29, 85, RED),
        (30, 85, BLACK),
        (90, 60, BLACK),
        (51, 15, WHITE),
        (53, 15, [50; 3]),
    ]);
    assert!(later.count(GREEN) > 20);
}

#[test]
fn an_error_is_shown_once_and_the_game_goes_on() {
    let game = Game::new("", "fn update(dt) {\n  if time.frame == 5 { print(\"still here\") }\n  [][0].x = 1\n}");
    let played = game.attempt(5, "");
    assert_eq!((played.outcome.status, played.outcome.stderr.matches("error: game.cog:3:").count()), (1, 1));
    played.printed(&["still here"]).shows(&[(2, 98, [63, 7, 14])]);
    game.attempt(5, "3 tap F1").shows(&[(2, 98, BLACK)]);
}

#[test]
fn a_frame_is_the_same_whichever_frames_were_drawn_before_it() {
    let scene = "object = [
        { shape = 'circle', radius = 9, radial = ['#fff', '#00f'], y = 20, script = 'roll.cog' },
        { shape = 'circle', radius = 9, gradient = ['#f00', '#f00', '#0f0', '#0f0'], y = 50, script = 'roll.cog' },
        { shape = 'circle', radius = 4, scale_x = 3, y = 80, script = 'roll.cog' },
        { shape = 'rect', width = 900, height = 900, gradient = ['#000', '#003'], layer = -1, name = 'sky' }]";
    let game = Game::new(scene, "fn update(dt) { sky.y += 9 }")
        .with("roll.cog", "fn update(dt) { self.x = time.frame * 50 / 9.0; self.rotation = time.frame * 10 }");
    let last_only = game.play(9);
    last_only.shows(&[(56, 50, RED), (44, 50, GREEN), (50, 89, WHITE)]);
    let mut command = game.command(cogc());
    let all = Played::by(command.args(["play", "--stats"]), &game.0.path("input.txt"), 9, &game.0.path("all.png"));
    assert!(all.pixels == last_only.pixels);
}

//! The fields of objects, spawning, and scenes.

use super::*;

#[test]
fn an_object_knows_its_place_and_its_bounds() {
    let scene = square("box", 30, 40, "#f00", "tags = ['red']\nscript = 'box.cog'");
    let script = r#"
        print(stage.width, stage.height, stage.scene, self.name, self.width, time.dt)
        print(box.x, box.y, box.left, box.right, box.top, box.bottom, box.width, box.height)
        fn update(dt) { print(dt, time.dt, box.lives); box.x += 40 }"#;
    let own = "var lives = 3\nprint(self.name, self.id == box.id, self.has_tag(\"red\"), self.frame, self.playing, frame, label)";
    Game::new(&scene, script)
        .with("box.cog", own)
        .play(1)
        .printed(&["100 100 main stage 100 0.1", "30 40 25 35 35 45 10 10", "box true true 0 true 0 null", "0.1 0.1 3"])
        .shows(&[(30, 40, BLACK), (70, 40, RED)]);
}

#[test]
fn fields_turn_scale_and_colour_an_object_and_its_children() {
    let scene = square("arm", 50, 50, "#f00", "")
        + &square("hand", 10, 0, "#0f0", "parent = 'arm'")
        + &square("ghost", 10, 10, "#fff", "");
    let script = r##"
        arm.rotation = 90
        arm.scale = 2
        arm.color = "#00f"
        ghost.visible = false
        print(hand.x, hand.top, hand.width, arm.height, arm.color, arm.scale_y, arm.text)"##;
    let played = Game::new(&scene, script).play(0);
    played.printed(&["10 60 20 40 #0000ff 2 null"]).shows(&[
        (41, 41, BLUE),
        (50, 78, GREEN),
        (70, 50, BLACK),
        (10, 10, BLACK),
    ]);
}

#[test]
fn position_is_the_same_as_x_and_y() {
    let script = "box.x = 0.1\nprint(box.x, box.position)\nbox.position.y = 70\nprint(box.x, box.y, Scene.near(Vec3(0, 70, 0), 1).length)";
    let played = Game::new(&square("box", 30, 40, "#f00", ""), script).play(0);
    played.printed(&["0.1 (0.1, 40, 0)", "0.1 70 1"]).shows(&[(2, 70, RED)]);
}

#[test]
fn moving_the_stage_scrolls_all_but_the_canvases() {
    let scene = square("far", 150, 20, "#f00", "") + &square("fixed", 50, 60, "#0f0", "canvas = 'hud'");
    let script = "self.x = -100\nfn update(dt) { print(mouse.x, far.hovered) }";
    Game::new(&scene, script).replay(1, "1 move 50 20").printed(&["150 true"]).shows(&[(50, 20, RED), (50, 60, GREEN)]);
}

#[test]
fn spawned_entities_take_after_templates_and_destroyed_ones_vanish() {
    let template = "[[template]]\nname = 'gem'\nshape = 'circle'\nradius = 5\ncolor = '#0f0'\ntags = ['loot']\nscript = 'gem.cog'\n";
    let scene = format!("{template}[[object]]\nlike = 'gem'\nx = 80\ny = 80\ncolor = '#00f'\n")
        + &square("doomed", 20, 20, "#f00", "")
        + &square("child", 20, 0, "#f00", "parent = 'doomed'");
    let script = r#"
        var gem = Scene.spawn("gem", { position: Vec3(50, 50, 0) })
        print(gem.left)
        doomed.destroy()
        wait(0)
        print(doomed.alive, Scene.find("child"), Scene.with_tag("loot").length)"#;
    let played = Game::new(&scene, script).with("gem.cog", "print(\"gem at\", self.x)").play(1);
    played.printed(&["45", "gem at 80", "gem at 50", "false null 2"]);
    assert_eq!(played.shows(&[(50, 50, GREEN), (80, 80, BLUE)]).count(RED), 0);
}

#[test]
fn a_spawned_object_is_where_its_template_is_unless_it_is_given_a_position() {
    let script = "for at in [Vec3.zero, Vec3(0, 7, 0)] { print(Scene.spawn(\"gem\", { position: at }).x) }";
    Game::new("template = [{ name = 'gem', x = 30, y = 40 }]", script).play(0).printed(&["30", "0"]);
}

#[test]
fn a_switch_ends_one_scene_and_begins_another() {
    let script = r#"
        use shared
        level.key = 1
        game.visits = game.get("visits", 0) + 1
        print("main", box.x, game.visits)
        box.x = 80
        Scene.canvas("hud").set_value("bar", 1)
        if game.visits == 1 { after(0.1, () => { q0scene.switch! "second" }) }
        fn on_destroy() { print("leaving", box.alive) }"#;
    let second = r#"
        use shared
        print(stage.scene, level, Scene.find("box"), frame)
        try { print(box.x) } catch (error) { print(error) }
        wait(0.1)
        q0scene.switch! "main""#;
    let game = Game::new(&square("box", 20, 50, "#f00", ""), script)
        .with("shared.cog", "print(\"module\")")
        .with("scenes/second.toml", "background = '#00f'\nscript = 'second.cog'")
        .with("second.cog", second);
    assert_eq!(game.play(1).count(BLUE), 100 * 100);
    let lines = [
        "module",
        "main 20 1",
        "leaving true",
        "second {} null 0",
        "the scene 'second' has no object 'box'",
        "main 20 2",
    ];
    game.play(3).printed(&lines).shows(&[(80, 50, RED)]);
}

#[test]
fn a_headless_run_neither_reads_nor_changes_what_is_stored() {
    let game = Game::new("", COUNTS_RUNS).with("data/cog/test/storage.json", include_str!("../storage_v1.json"));
    let run = || game.cogc(&["play", "--headless", "--frames", "0"]).stdout;
    assert_eq!([run(), run()], ["run 1 null\n"; 2]);
    assert_eq!(game.0.read("data/cog/test/storage.json"), include_bytes!("../storage_v1.json"));
}

#[test]
fn quit_and_a_timeout_end_the_run() {
    let quit = Game::new("", "fn update(dt) { print(time.frame); if time.frame == 2 { quit(7) } }").attempt(9, "");
    assert_eq!((quit.printed(&["1", "2"]).outcome.status, quit.outcome.stderr.as_str()), (7, ""));
    let stuck = Game::new("", "fn update(dt) {\n  while true { }\n}").cogc(&[
        "play",
        "--headless",
        "--frames",
        "999",
        "--timeout",
        "0.3",
    ]);
    assert!(stuck.status == 1 && stuck.stderr.contains("timeout"), "{stuck:?}");
}

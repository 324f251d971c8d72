//! Keys, the eight mouse events, and input files.

use super::*;

const LISTENER: &str = r#"
    import q0.mouse
    for event in [mouse.down, mouse.up, mouse.move, mouse.click, mouse.double, mouse.wheel, mouse.over, mouse.out] {
        listen(event, name => print(time.frame + 1, name, event))
    }"#;

#[test]
fn keys_are_held_and_pressed() {
    let script = r#"fn update(dt) { print(input.left, input.right, input.jump, input.jump_pressed, input.key("q"), input.pressed("Q")) }"#;
    let input = "cog-input 1\r\n# A comment\r\n\r\n1 down A\r\n2 up a\r\n2 down Right # another\r\n2 down Space\r\n3 down Q\r\n4 up Space\r\n5 tap W\r\n";
    Game::new("", script).replay(6, input).printed(&[
        "true false false false false false",
        "false true true true false false",
        "false true true false true true",
        "false true false false true false",
        "false true true true true false",
        "false true false false true false",
    ]);
}

#[test]
fn an_object_gets_the_events_that_concern_it() {
    let game = Game::new(&square("button", 50, 50, "#f00", "script = 'button.cog'"), "").with("button.cog", LISTENER);
    let input = "1 move 10 10\n2 click\n3 move 55 45\n4 click\n5 press\n6 release 10 10\n7 wheel 0 1\n20 press\n21 release 50 50\n22 wheel 0 1\n23 leave";
    let events = [
        (1, "move"),
        (3, "move"),
        (3, "over"),
        (4, "down"),
        (4, "up"),
        (4, "click"),
        (5, "down"),
        (5, "double"),
        (6, "move"),
        (6, "out"),
        (6, "up"),
        (21, "move"),
        (21, "over"),
        (21, "up"),
        (22, "wheel"),
        (23, "out"),
    ];
    let lines = events.map(|(frame, event)| format!("{frame} button mouse.{event}"));
    game.replay(23, input).printed(&lines.each_ref().map(String::as_str));
}

#[test]
fn the_stage_gets_events_first_and_no_crossings() {
    let game = Game::new(&square("button", 50, 50, "#f00", "script = 'button.cog'"), LISTENER).with(
        "button.cog",
        "fn hit(name) { print(name); self.color = \"#0f0\"; xlisten(mouse.down, hit) }\nlisten(mouse.down, hit)",
    );
    let lines = [
        "1 stage mouse.move",
        "1 stage mouse.down",
        "button",
        "2 stage mouse.up",
        "2 stage mouse.click",
        "9 stage mouse.down",
    ];
    game.replay(9, "1 press 50 50\n2 release\n9 press\n9 leave").printed(&lines).shows(&[(50, 50, GREEN)]);
}

#[test]
fn the_pointer_can_be_read_in_an_objects_own_coordinates() {
    let script = "fn update(dt) { print(mouse.x, mouse.y, mouse.inside, mouse.held, mouse.wheel_y, box.hovered, box.mouse_x, box.mouse_y) }";
    let played = Game::new(&square("box", 50, 50, "#f00", "scale = 2"), script)
        .replay(2, "1 press 60 44\n1 wheel 0 -2\n2 release 120 50");
    played.printed(&["60 44 true true -2 true 5 -3", "120 50 false false 0 false 35 0"]);
}

#[test]
fn a_scene_without_the_import_or_object_scripts_is_told_why_it_gets_no_events() {
    let played = Game::new("", "listen(mouse.click, () => print(1))").attempt(2, "1 click 5 5\n2 click");
    assert_eq!(played.printed(&[]).outcome.stderr.matches("import q0.mouse").count(), 1);
}

#[test]
fn a_recording_is_an_input_file() {
    let game = Game::new("", "").with("given.txt", "3 click 1.5 2\n1 tap space\n4 wheel 0 1\n5 leave");
    assert_eq!(game.cogc(&["play", "--headless", "--input", "given.txt", "--record", "again.txt"]).status, 0);
    let expected = "cog-input 1\n1 down Space\n1 up Space\n3 move 1.5 2\n3 press\n3 release\n4 wheel 0 1\n5 leave\n";
    assert_eq!(String::from_utf8(game.0.read("again.txt")).unwrap(), expected);
}

#[test]
fn a_mistake_in_an_input_file_names_its_line() {
    for (line, message) in [
        ("3 down Rihgt", "there is no key 'Rihgt', did you mean 'Right'?"),
        ("3 clik", "there is no action 'clik', did you mean 'click'?"),
        ("3 move 1", "'move' is written as 'FRAME move X Y'"),
        ("3 move 1 nan", "'nan' is not a number of pixels"),
        ("down A", "a line is a frame's number and then an action, such as '10 down Right'"),
        ("cog-input 2", "this is version 2 of the format, and the player reads 1"),
    ] {
        let outcome = Game::new("", "").with("keys.txt", format!("\n{line}")).cogc(&[
            "play",
            "--headless",
            "--input",
            "keys.txt",
        ]);
        assert_eq!((outcome.status, outcome.stderr), (2, format!("error: keys.txt:2: {message}\n")));
    }
}

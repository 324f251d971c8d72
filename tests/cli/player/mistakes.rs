//! Mistakes in scenes, in settings and in commands.

use super::*;

#[test]
fn every_mistake_in_a_scene_is_listed_with_its_line_and_a_guess() {
    let lines = [
        ("backgrond = '#000'", "a scene has no setting 'backgrond', did you mean 'background'?"),
        ("darkness = 2", "'darkness' must be from 0 to 1, not 2"),
        ("timeline = { frames = 5, frame = [{ at = 5 }] }", "'at' must be from 0 to 4, not 5"),
        ("light = [{ x = 1 }]", "a light needs 'name'"),
        ("emitter = [{ name = 'e', follow = 'heor' }]", "there is no object 'heor', did you mean 'hero'?"),
        ("link = [{ name = 'l', from = 'hero', to = [0, 0] }]", "the object 'hero' has no 'body'"),
        (
            "rig = [{ name = 'r', part = [{ name = 'arm' }], control = [{ name = 'c', part = 'arn' }] }]",
            "there is no part 'arn', did you mean 'arm'?",
        ),
        (
            "object = [{ name = 'hero', shape = 'rect', colour = '#f00' },",
            "an object has no setting 'colour', did you mean 'color'?",
        ),
        ("{ name = 'hero' },", "the object 'hero' is declared twice"),
        ("{ shape = 'cricle', radius = 3 },", "there is no shape 'cricle', did you mean 'circle'?"),
        ("{ shape = 'rect', color = 'red' },", "'color' must be a colour such as \"#ff8800\", not 'red'"),
        ("{ shape = 'path', path = 'L 1' },", "'path' must be SVG path data, such as \"M 0 0 L 10 20 Z\", not 'L 1'"),
        ("{ x = '12' },", "'x' must be a number, not '12'"),
        ("{ y = nan },", "'y' must be from -1000000 to 1000000, not nan"),
        ("{ bitmap = 'dot' },", "there is no bitmap 'dot', did you mean 'dots'?"),
        ("{ script = 'gmae.cog' },", "there is no script 'gmae.cog', did you mean 'game.cog'?"),
        ("{ script = '../game.cog' },", "'script' must be a path inside the project's folder, not '../game.cog'"),
        ("{ body = {} }]", "a body needs a 'size' or a 'radius', since its object has no shape"),
    ];
    let game = Game::new(&lines.map(|(line, _)| line).join("\n"), "").with("bitmaps/dots.png", bitmap());
    let expected: String = lines
        .iter()
        .zip(2..)
        .map(|((_, message), line)| format!("error: scenes/main.toml:{line}: {message}\n"))
        .collect();
    for command in [&["play", "--headless", "--frames", "1"][..], &["check", "."], &["build", ".", "-o", "out"]] {
        let outcome = game.cogc(command);
        assert_eq!((outcome.status, outcome.stderr.replace('\\', "/")), (2, expected.clone()));
    }
}

#[test]
fn a_project_that_cannot_be_opened_says_why() {
    let cases: [(&str, &[u8], &str); 7] = [
        ("cog.toml", b"[game]\nstart = 'mian'", "cog.toml:2: there is no scene 'mian', did you mean 'main'?"),
        ("cog.toml", b"[game]\nwidth = 0", "cog.toml:2: 'width' must be from 1 to 8192, not 0"),
        ("scenes/main.toml", b"\nx = = 1", "main.toml:2: "),
        ("scenes/main.toml", b"[[object]]\nname = 'input'", "main.toml:2: an object cannot be named 'input'"),
        ("scenes/main.toml", "background\u{A0}= '#000'".as_bytes(), "the line has a no-break"),
        ("cog.toml", "name = “test”".as_bytes(), "the line has a curly quote"),
        ("bitmaps/a.png", b"GIF89a", "a.png is not a PNG image"),
    ];
    for (file, contents, message) in cases {
        let outcome = Game::new("", "").with(file, contents).cogc(&["play", "--headless", "--frames", "1"]);
        assert!(outcome.status == 2 && outcome.stderr.contains(message), "{outcome:?}");
    }
    for command in [&["run", "."][..], &["build", "cog.toml", "-o", "out"]] {
        Game::new("", "")
            .cogc(command)
            .has_status(2)
            .says("is not a script; give the game's folder to 'cogc play DIR'");
    }
    assert!(Game::new("", "").cogc(&["play", "scenes"]).stderr.contains("has no cog.toml"));
    assert!(Game::new("", "").cogc(&["play", "--headless"]).stderr.contains("needs --frames N"));
}

#[test]
fn check_knows_the_names_of_objects() {
    let game = Game::new(&square("player", 0, 0, "#fff", ""), "print(player.x)\nfn on_collide(a, b) {}");
    for target in [".", "game.cog", "cog.toml", "scenes/main.toml"] {
        let outcome = game.cogc(&["check", target]);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
    }
    let game = game.with("game.cog", "\nprint(plyer.x)");
    for command in [
        &["check", "."][..],
        &["check", "game.cog"],
        &["check", "scenes/main.toml"],
        &["play", "--headless", "--frames", "1"],
    ] {
        let Outcome { status, stderr, .. } = game.cogc(command);
        assert!(status == 2 && stderr.contains("game.cog:2:") && stderr.contains("did you mean 'player'?"), "{stderr}");
    }
}

#[test]
fn a_scenes_mistake_has_its_place_in_json() {
    let outcome = Game::new("backgruond = '#f00'", "").cogc(&["check", "--format", "json", "."]);
    let report = &serde_json::from_str::<serde_json::Value>(&outcome.stdout).unwrap()["diagnostics"][0];
    assert_eq!((report["file"].as_str(), report["line"].as_u64()), (Some("scenes/main.toml"), Some(2)));
}

#[test]
fn a_wrong_use_is_an_error_that_the_script_can_catch() {
    let scene = [
        "timeline = { frame = [{ at = 0, label = 'intro' }] }\nlight = [{ name = 'lamp' }]\nemitter = [{ name = 'smoke' }]\n",
        "rig = [{ name = 'r', part = [{ name = 'p' }], control = [{ name = 'shut', part = 'p', open = false }] }]\n",
        &square("wall", 0, 0, "#fff", "body = { kind = 'fixed' }"),
        &square("ghost", 0, 0, "#fff", "rig = 'r'"),
    ];
    let cases = [
        ("gorun! \"intor\"", "there is no label 'intor', did you mean 'intro'?"),
        ("gostop! true", "gostop! needs a frame or a label, got a bool"),
        ("q0scene.switch! \"shop\"", "there is no scene 'shop'; the choices are 'main'"),
        ("q0physics.push! \"wal\", 0, 0", "there is no body 'wal', did you mean 'wall'?"),
        ("q0physics.push! \"wall\", 0, 0", "the body of 'wall' is not dynamic, so it has no velocity to change"),
        ("q0physics.teleport! \"ghost\", 0, 0", "the object 'ghost' has no body"),
        ("q0physics.gravity! 0, math.inf", "q0physics.gravity! needs a finite number for 'y', got inf"),
        ("q0physics.cut! \"rope\"", "there is no link 'rope'"),
        ("q0particles.start! \"smok\"", "there is no emitter 'smok', did you mean 'smoke'?"),
        ("q0light.on! 3", "q0light.on! needs a name for 'light', got an int"),
        ("q0light.size! \"lamp\", \"9\"", "q0light.size! needs a finite number for 'radius', got a string"),
        ("q0rig.value! \"shut\", 1", "the control 'shut' is not open to scripts"),
        ("q0rig.pose! \"wave\", 1", "there is no pose 'wave'"),
        (
            "q0window.titlebar! 2",
            "q0window.titlebar! needs true, false, 1, 0, \"on\" or \"off\" for 'shown', got an int",
        ),
        ("q0window.icon! 1", "there is no bitmap with the id 1: the project has 0, counted from 1"),
        ("wall.x = math.nan", "'x' must be a finite number, not nan"),
        ("wall.text = 1", "'wall' is not a text object"),
        ("wall.left = 1", "'left' of Entity can only be read"),
        ("input.key(\"Spcae\")", "there is no key 'Spcae', did you mean 'Space'?"),
    ];
    let script: String =
        cases.iter().map(|(line, _)| format!("try {{\n{line}\n}} catch (error) {{ print(error) }}\n")).collect();
    Game::new(&scene.concat(), &script).play(0).printed(&cases.map(|(_, message)| message));

    let errors =
        Game::new("", "thread (() => { q0physics.start! })()\nq0shell.read! \"a\"").attempt(0, "").outcome.stderr;
    assert!(errors.contains("has no physics") && errors.contains("the shell host"), "{errors}");
}

//! Playheads, labels, frame scripts, keys, and how imports change ticking.

use super::*;

const EVERY_FRAME: &str =
    "[timeline]\nframes = 4\nframe = [{ at = 0, until = 3, script = 'frame.cog' }, { at = 2, label = 'late' }]\n";

fn counting(script: &str) -> Game {
    Game::new(EVERY_FRAME, script).with("frame.cog", "print(frame, label)")
}

#[test]
fn a_timeline_plays_and_loops_or_ends() {
    counting("print(\"first\")").play(4).printed(&["first", "0 null", "1 null", "2 late", "3 late", "0 null"]);
    let once = counting("").with("scenes/main.toml", EVERY_FRAME.replace("frames = 4", "frames = 4\nloop = false"));
    once.play(6).printed(&["0 null", "1 null", "2 late", "3 late"]);
}

#[test]
fn jumps_take_numbers_digits_and_labels() {
    let script = r#"
        gostop! 1.9
        print("at once", frame, self.playing)
        for target in ["late", 99, "0", -1] { wait(0.1); gostop! target }
        wait(0.1)
        gorun! 1"#;
    counting(script).play(6).printed(&["at once 1 false", "1 null", "2 late", "3 late", "0 null", "1 null", "2 late"]);
}

#[test]
fn a_frame_that_jumps_to_itself_is_stopped() {
    let played = counting("").with("frame.cog", "print(1)\ngostop! 0").attempt(2, "");
    assert_eq!(played.outcome.stdout.lines().count(), 65);
    assert!(
        played.outcome.stderr.starts_with("error: frame.cog:2: frame scripts have jumped 64 times"),
        "{:?}",
        played.outcome
    );
}

#[test]
fn importing_input_runs_a_stopped_frame_in_every_tick() {
    counting("gostop! 2").play(2).printed(&["2 late"]);
    counting("import q0.object\ngostop! 2").play(2).printed(&["2 late"]);
    counting("import q0.input\ngostop! 2").play(2).printed(&["2 late"; 3]);
}

#[test]
fn each_object_has_its_own_playhead_and_imports() {
    let object = |name: &str| {
        format!(
            "[[object]]\nname = '{name}'\nscript = '{name}.cog'\ntimeline = {{ frames = 9, frame = [{{ at = 3, script = 'frame.cog' }}] }}\n"
        )
    };
    let names = ["plain", "object", "input", "mouse"].map(|library| format!("with_{library}"));
    let mut game =
        Game::new(&names.each_ref().map(|name| object(name)).concat(), "").with("frame.cog", "print(self.name, frame)");
    for name in &names {
        let import = if name == "with_plain" { String::new() } else { name.replace("with_", "import q0.") };
        game = game.with(&format!("{name}.cog"), import + "\ngostop! 3");
    }
    let all = ["with_plain 3", "with_object 3", "with_input 3", "with_mouse 3"];
    game.play(1).printed(&[&all[..], &all[1..]].concat());
}

#[test]
fn keys_move_an_object_until_a_script_does() {
    let keys = "keys = [{ at = 4, x = 90, y = 90 }, { at = 8, x = 10, ease = 'step' }]";
    let scene = format!("[timeline]\nframes = 10\n{}", square("box", 10, 10, "#f00", keys));
    let game = Game::new(&scene, "fn update(dt) { print(box.x, box.y); if frame == 2 { box.y = 20 } }");
    game.play(2).shows(&[(50, 20, RED), (10, 10, BLACK)]);
    game.play(8).printed(&["30 30", "50 50", "70 20", "90 20", "90 20", "90 20", "90 20", "10 20"]);
}

#[test]
fn another_script_can_drive_a_playhead() {
    let scene = square("clip", 10, 50, "#f00", "timeline = { frames = 5 }\nkeys = [{ at = 4, x = 90 }]");
    let played = Game::new(&scene, "clip.frame = 2\nclip.playing = false\nprint(clip.frame, clip.x)").play(3);
    played.printed(&["2 50"]).shows(&[(50, 50, RED)]);
}

#[test]
fn an_object_is_there_only_in_its_frames() {
    let scene = "[timeline]\nframes = 4\n".to_owned()
        + &square("guest", 50, 50, "#f00", "frames = [1, 2]\nscript = 'guest.cog'");
    let game = Game::new(&scene, "try { print(guest.x) } catch (error) { print(error) }")
        .with("guest.cog", "print(\"in\", time.frame)\nfn on_destroy() { print(\"out\", self.x) }");
    game.play(2).shows(&[(50, 50, RED)]);
    game.play(3).shows(&[(50, 50, BLACK)]);
    game.play(5).printed(&["the object 'guest' is not on the stage in this frame", "in 0", "out 50", "in 4"]);
}

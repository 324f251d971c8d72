//! A game's files as people save them, and the files that a run writes.

use super::*;

const FOLDER: &str = "mes jeux/l'été";
const FILES: [(&str, &str); 4] = [
    ("cog.toml", "# Café\n[game]\nwidth = 9\nheight = 9\n"),
    (
        "scenes/forêt noire.toml",
        "# Café\nbackground = '#0f0'\nscript = '.\\à moi.cog'\n[[object]]\nname = 'sign'\nx = 99\ntext = \"\"\"\né\nb\"\"\"\n",
    ),
    ("à moi.cog", "// Café\nfn update(dt) {\n  if input.left { print(stage.scene, stage.width, [sign.text]) }\n}\n"),
    ("mes clés.txt", "cog-input 1 # Café\n1 tap Left\n"),
];

fn saved(encode: impl Fn(&str, &str) -> Vec<u8>) -> Game {
    FILES
        .iter()
        .fold(Game::new("", ""), |game, (name, text)| game.with(&format!("{FOLDER}/{name}"), encode(name, text)))
}

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn every_encoding_and_line_end_gives_the_same_game() {
    let ways: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.trim_end().into(),
        |text| format!("\u{FEFF}{text}").replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| utf16(&format!("\u{FEFF}{text}").replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(&format!("\u{FEFF}{text}"), u16::to_be_bytes),
    ];
    for way in ways {
        let game = saved(|_, text| way(text));
        let (input, screenshot) = (game.0.path(FOLDER).join("mes clés.txt"), game.0.path("l'écran 1.png"));
        let played = Played::by(game.command(cogc()).args(["play", FOLDER]), &input, 1, &screenshot);
        played.printed(&[r#"forêt noire 9 ["é\nb"]"#]).shows(&[(0, 0, GREEN)]);
    }
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    let latin: fn(&str) -> Vec<u8> = |text| text.chars().map(|letter| letter as u8).collect();
    for (way, cause) in [(latin, "not UTF-8"), (|text| utf16(text, u16::to_le_bytes), "UTF-16 with no byte order mark")]
    {
        for (odd, _) in FILES {
            let game = saved(|name, text| if name == odd { way(text) } else { text.into() });
            let outcome = game.cogc(&["play", FOLDER, "--headless", "--input", &format!("{FOLDER}/mes clés.txt")]);
            outcome.has_status(2).says(&format!("{}:1", odd.trim_start_matches("scenes/"))).says(cause);
        }
    }
}

#[test]
fn no_output_replaces_an_input() {
    let game = Game::new("", "print(1)").with("keys.txt", "1 tap A").with("bitmaps/dots.png", bitmap());
    let cases: [(&[&str], &str); 8] = [
        (&["--record", "./keys.txt"], "--record cannot write ./keys.txt: it is the input file"),
        (&["--screenshot", "scenes/../keys.txt"], "it is the input file"),
        (&["--record", "game.cog"], "it is a script"),
        (&["--record", "cog.toml"], "it is one of the game's files"),
        (&["--screenshot", "bitmaps/dots.png"], "it is one of the game's files"),
        (&["--record", "out", "--screenshot", "./out"], "--screenshot cannot write ./out: it is the recording"),
        (&["--screenshot", "scenes"], "it is a folder"),
        (&["--screenshot", "shots/a.png"], "its folder does not exist"),
    ];
    let contents = || ["keys.txt", "game.cog", "cog.toml", "bitmaps/dots.png"].map(|name| game.0.read(name));
    let before = contents();
    for (flags, message) in cases {
        game.cogc(&[&["play", "--headless", "--input", "keys.txt"], flags].concat())
            .has_status(2)
            .prints("")
            .says(message);
    }
    game.cogc(&["build", "game.cog", "-o", "cog.toml"]).has_status(2).says("cannot be the output");
    assert!(contents() == before && !game.0.path("out").exists());
}

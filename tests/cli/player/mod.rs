//! The player, through `cogc play` and shipped games: what scripts see, and the pixels of the last frame.

mod drawing;
mod effects;
mod files;
mod input;
mod mistakes;
mod objects;
mod physics;
mod q0lang;
mod rigs;
mod shipping;
mod timelines;
#[cfg(target_os = "linux")]
mod window;

use super::project::Project;
use crate::support::process::{Outcome, cogc, execute};
use std::path::Path;
use std::process::Command;

type Rgb = [u8; 3];
/// An x, a y, and the colour there.
type Spot = (usize, usize, Rgb);

const BLACK: Rgb = [0, 0, 0];
const WHITE: Rgb = [255, 255, 255];
const RED: Rgb = [255, 0, 0];
const GREEN: Rgb = [0, 255, 0];
const BLUE: Rgb = [0, 0, 255];

const COUNTS_RUNS: &str =
    r#"storage.set("runs", storage.get("runs", 0) + 1); print("run", storage.get("runs"), storage.get("volume"))"#;

/// A black stage of 100 by 100, with ten ticks a second.
struct Game(Project);

impl Game {
    /// The scene is `main`, and has `script` as its own.
    fn new(scene: &str, script: &str) -> Game {
        Game(Project::new(script))
            .with("cog.toml", "name = \"test\"\n[game]\nwidth = 100\nheight = 100\nfps = 10")
            .with("scenes/main.toml", format!("script = \"game.cog\"\n{scene}"))
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Game {
        Game(self.0.with(name, contents))
    }

    fn command(&self, mut command: Command) -> Command {
        command.current_dir(self.0.path("")).env("XDG_DATA_HOME", self.0.path("data"));
        command
    }

    fn cogc(&self, arguments: &[&str]) -> Outcome {
        execute(self.command(cogc()).args(arguments)).unwrap()
    }

    /// It may have errors.
    fn attempt(&self, frames: u32, input: &str) -> Played {
        std::fs::write(self.0.path("input.txt"), input).unwrap();
        let mut command = self.command(cogc());
        Played::by(command.arg("play"), &self.0.path("input.txt"), frames, &self.0.path("shot.png"))
    }

    #[track_caller]
    fn replay(&self, frames: u32, input: &str) -> Played {
        let played = self.attempt(frames, input);
        assert_eq!((played.outcome.status, played.outcome.stderr.as_str()), (0, ""));
        played
    }

    #[track_caller]
    fn play(&self, frames: u32) -> Played {
        self.replay(frames, "")
    }
}

struct Played {
    outcome: Outcome,
    width: usize,
    pixels: Vec<Rgb>,
}

impl Played {
    #[track_caller]
    fn by(command: &mut Command, input: &Path, frames: u32, screenshot: &Path) -> Played {
        command.args(["--headless", "--frames", &frames.to_string()]).arg("--input").arg(input);
        let outcome = execute(command.arg("--screenshot").arg(screenshot)).unwrap();
        assert_ne!(outcome.status, 2, "{}", outcome.stderr);
        let file = std::io::Cursor::new(std::fs::read(screenshot).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        let pixels = bytes.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
        Played { outcome, width, pixels }
    }

    fn at(&self, x: usize, y: usize) -> Rgb {
        self.pixels[y * self.width + x]
    }

    fn count(&self, color: Rgb) -> usize {
        self.pixels.iter().filter(|pixel| **pixel == color).count()
    }

    #[track_caller]
    fn printed(&self, lines: &[&str]) -> &Played {
        assert_eq!(self.outcome.stdout.lines().collect::<Vec<_>>(), lines);
        self
    }

    /// Blending may round a channel either way.
    #[track_caller]
    fn shows(&self, expected: &[Spot]) -> &Played {
        for &(x, y, color) in expected {
            let got = self.at(x, y);
            assert!(
                got.iter().zip(color).all(|(got, wanted)| got.abs_diff(wanted) <= 3),
                "({x}, {y}) is {got:?}, not {color:?}"
            );
        }
        self
    }
}

/// A square of side 10, with more keys after it.
fn square(name: &str, x: i32, y: i32, color: &str, more: &str) -> String {
    format!(
        "[[object]]\nname = '{name}'\nshape = 'rect'\nwidth = 10\nheight = 10\nx = {x}\ny = {y}\ncolor = '{color}'\n{more}\n"
    )
}

/// A PNG of two by two pixels: red and green, over blue and clear.
fn bitmap() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
    encoder.set_color(png::ColorType::Rgba);
    let pixels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    bytes
}

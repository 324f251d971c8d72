//! The commands for a game, which is a folder with scenes: `cogc play`, and its part in `build` and `check`.

mod new;
mod ship;

pub use new::New;
pub use ship::build;

use super::Failure;
use clap::Args;
use cog_player::{Options, Project};
use cog_runtime::declarations::Declarations;
use cog_runtime::{Engine, runner};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Args)]
pub struct Play {
    /// The project's folder
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// Run without a window, as fast as it goes
    #[arg(long)]
    headless: bool,
    /// Stop after this many frames that follow frame 0
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Replay the keys and the mouse of an input file
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Write the keys and the mouse to an input file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write the last frame as an image
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
    /// End a script that holds a tick up for this long [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = runner::parse_seconds)]
    timeout: Option<Duration>,
    /// Draw every frame, and end by printing how long frames took
    #[arg(long)]
    stats: bool,
    /// Include developer blocks
    #[arg(long)]
    developer: bool,
}

impl Play {
    pub(super) fn perform(self) -> Result<u8, Failure> {
        let (engine, mut options) = (Engine::new(), Options::default());
        engine.set_developer(self.developer);
        (options.headless, options.frames, options.timeout, options.stats) =
            (self.headless, self.frames, self.timeout, self.stats);
        (options.input, options.record, options.screenshot) = (self.input, self.record, self.screenshot);
        Ok(cog_player::play(&open(&self.folder)?, engine, &options))
    }
}

/// Lists the mistakes of its scenes.
fn open(folder: &Path) -> Result<Project, Failure> {
    Project::open(folder).map_err(|error| {
        error.mistakes().iter().for_each(|mistake| _ = Failure::Message(mistake.clone()).show());
        Failure::Mistakes
    })
}

fn declarations(project: &Project) -> Declarations {
    Declarations::parse(&project.declarations()).expect("an engine's declarations can be read back")
}

/// What the player declares to the scripts under this root, if it is a game's. The error has a line for each mistake.
pub fn host_in(root: &Path) -> Option<Result<Declarations, String>> {
    let folder = root.join(".");
    let opened = Project::is_in(&folder).then(|| Project::open(&folder))?;
    Some(opened.map(|project| declarations(&project)).map_err(|error| error.mistakes().join("\n")))
}

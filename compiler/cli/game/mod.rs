//! The commands for a game, which is a folder with scenes: `cogc play`, and its part in `build` and `check`.

mod new;
mod ship;

pub use new::New;
pub use ship::build;

use super::Failure;
use crate::DebugServer;
use clap::Args;
use cog_player::{Options, Project};
use cog_runtime::declarations::Declarations;
use cog_runtime::runner::say;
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
    /// Wait for a debugger to attach to this port of 127.0.0.1, and then play. With 0, any free port
    #[arg(long, value_name = "PORT", conflicts_with = "timeout")]
    debug: Option<u16>,
}

impl Play {
    pub(super) fn perform(self) -> Result<u8, Failure> {
        let (engine, mut options) = (Engine::new(), Options::default());
        engine.set_developer(self.developer);
        (options.headless, options.frames, options.timeout, options.stats) =
            (self.headless, self.frames, self.timeout, self.stats);
        (options.input, options.record, options.screenshot) = (self.input, self.record, self.screenshot);
        let project = open(&self.folder)?;
        let debugger = self.debug.map(|port| wait_for_debugger(&engine, port)).transpose()?;
        if debugger.is_some() {
            // A script that stands at a breakpoint holds its tick up.
            options.timeout = Some(Duration::from_secs(u32::MAX.into()));
        }
        Ok(cog_player::play(&project, engine, &options))
    }
}

fn wait_for_debugger(engine: &Engine, port: u16) -> Result<DebugServer, String> {
    let server = DebugServer::listen(engine.world(), port).map_err(|error| error.to_string())?;
    say(&format!("waiting for a debugger on 127.0.0.1:{}", server.port()));
    server.wait_for_client(Duration::MAX);
    Ok(server)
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

/// The game's folder, given that or one of the game's `.toml` files.
pub fn folder_of(path: &Path) -> Option<PathBuf> {
    let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) && path.is_file();
    let folder = if is_toml { crate::project::Project::of(path).ok()?.root.join(".") } else { path.into() };
    Project::is_in(&folder).then_some(folder)
}

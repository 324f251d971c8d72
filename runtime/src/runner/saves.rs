//! `--save` and `--load`.

use super::say;
use super::{NOT_STARTED, Options};
use crate::native::catch_requests_to_end;
use crate::wire::{NoCodecs, Refusal};
use crate::world::{Clock, World};
use std::fs::File;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

fn reason(refusal: Refusal) -> Box<str> {
    refusal.into_unwind("save").into_message().unwrap_or_default()
}

fn snapshot(world: &mut World) -> Result<Vec<u8>, Refusal> {
    // A run that went on from a host's save may be ahead of its frames, or behind.
    let Clock { frame, now, .. } = world.clock;
    world.write_save(&NoCodecs, if now == Clock::at_frame(frame).now { (0, 0.0) } else { (frame, now) }, &[])
}

/// Does what the two flags ask before the run, and gives where to save after it.
pub fn begin(world: &mut World, options: &Options) -> Result<Option<Destination>, String> {
    let destination = options.save.as_deref().map(Destination::new).transpose()?;
    options.load.as_deref().map_or(Ok(()), |path| load(world, path)).map(|()| destination)
}

/// Leaves the tasks that must run before the next frame.
fn load(world: &mut World, path: &str) -> Result<(), String> {
    let cannot = |why: &dyn std::fmt::Display| format!("cannot load {path}: {why}");
    // A device such as /dev/zero has no end.
    let about = std::fs::metadata(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => cannot(&"there is no such file"),
        kind => cannot(&kind),
    })?;
    if !about.is_file() {
        return Err(cannot(&"it is not a file"));
    }
    let bytes = std::fs::read(path).map_err(|error| cannot(&error.kind()))?;
    let loaded = world.read_save(&NoCodecs, &bytes).map_err(|refusal| cannot(&reason(refusal)))?;
    loaded.report.notes().for_each(|note| say(&format!("warning: {note}")));
    Ok(())
}

/// The test mode: the world goes on from a save of itself.
pub fn save_and_restore(world: &mut World) -> ControlFlow<u8> {
    let bytes = snapshot(world);
    let Err(refusal) = bytes.and_then(|bytes| world.read_save(&NoCodecs, &bytes)) else {
        return ControlFlow::Continue(());
    };
    say(&format!("error: {}", reason(refusal)));
    ControlFlow::Break(NOT_STARTED)
}

/// Where a run will be saved.
pub struct Destination {
    shown: String,
    /// With links followed, so that the file is replaced and not the link to it.
    path: PathBuf,
    staged: PathBuf,
}

impl Destination {
    /// Fails now if the save would, so that nobody plays for an hour to find that out.
    fn new(shown: &str) -> Result<Destination, String> {
        let path = Path::new(shown).canonicalize().unwrap_or_else(|_| shown.into());
        let mut staged = path.clone().into_os_string();
        staged.push(format!(".{}.new", std::process::id()));
        let destination = Destination { shown: shown.to_owned(), path, staged: staged.into() };
        if destination.path.metadata().is_ok_and(|metadata| !metadata.is_file()) || shown.is_empty() {
            return Err(destination.cannot(&"it is not a file"));
        }
        let is_script = |ending: &str| shown.to_ascii_lowercase().ends_with(ending);
        if destination.path.exists() && [".cog", ".gsc", ".csc", ".q0l", ".q0lang"].into_iter().any(is_script) {
            return Err(destination.cannot(&"it is a script"));
        }
        let tried = File::create(&destination.staged).and_then(|_| std::fs::remove_file(&destination.staged));
        tried.map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => destination.cannot(&"its folder does not exist"),
            kind => destination.cannot(&kind),
        })?;
        catch_requests_to_end();
        Ok(destination)
    }

    fn cannot(&self, why: &dyn std::fmt::Display) -> String {
        format!("cannot save to {}: {why}", self.shown)
    }

    /// A crash at any point leaves the old save or the new.
    pub fn save(&self, world: &mut World) -> Result<(), String> {
        let bytes = snapshot(world).map_err(|refusal| self.cannot(&reason(refusal)))?;
        let written =
            File::create(&self.staged).and_then(|mut file| file.write_all(&bytes).and_then(|()| file.sync_all()));
        written.and_then(|()| std::fs::rename(&self.staged, &self.path)).map_err(|error| {
            let _ = std::fs::remove_file(&self.staged);
            self.cannot(&error.kind())
        })
    }
}

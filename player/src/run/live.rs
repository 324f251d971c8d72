//! Live coding: takes edits to scripts, scenes and assets into the running game.
//!
//! It looks only at the folders of scenes and assets, and at the scripts that the game has read or
//! looked for, so whatever else a project's folder holds costs nothing.

use crate::game::{Game, say};
use crate::project::{Project, files};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

const GLANCE: Duration = Duration::from_millis(150);
/// A file's date comes from a clock that may be this far behind.
const DATE_LAG: Duration = Duration::from_millis(20);

/// When a file was last written, and its length. None while it is missing.
type Stamp = Option<(SystemTime, u64)>;

pub struct Live {
    root: PathBuf,
    scripts: Vec<PathBuf>,
    /// As they were when the files were last read.
    taken: BTreeMap<PathBuf, Stamp>,
    seen: BTreeMap<PathBuf, Stamp>,
    glanced: Instant,
}

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}

impl Live {
    pub fn new(game: &Game) -> Live {
        let (root, scripts) = (game.project().0.files.root.clone(), game.world.source_files());
        let mut live = Live { root, scripts, taken: BTreeMap::new(), seen: BTreeMap::new(), glanced: Instant::now() };
        live.taken = live.stamps();
        live
    }

    fn stamps(&self) -> BTreeMap<PathBuf, Stamp> {
        let paths = files::names(&self.root).map(|name| self.root.join(name)).chain(self.scripts.iter().cloned());
        paths.map(|path| (path.clone(), stamp(&path))).collect()
    }

    /// Whether the files have changed, and then stayed as they are for long enough to be whole.
    pub fn has_edits(&mut self) -> bool {
        if self.glanced.elapsed() < GLANCE {
            return false;
        }
        let now = self.stamps();
        let before = std::mem::replace(&mut self.seen, now);
        self.glanced = Instant::now();
        before == self.seen && std::mem::replace(&mut self.taken, before) != self.seen
    }

    /// Gives the project if its scene must begin again, which an edit to a running script does not call for.
    /// After a mistake the game goes on as it was.
    pub fn take_edits(&mut self, game: &mut Game) -> Option<Project> {
        let began = SystemTime::now() - DATE_LAG;
        game.console.lock().clear();
        let (changed, missing) = match Project::open(self.root.join(".")) {
            Ok(project) => (reload(game, project), Vec::new()),
            Err(error) => {
                error.mistakes.iter().for_each(|mistake| game.console.lock().report(mistake));
                (None, error.missing_scripts)
            }
        };
        for path in game.world.source_files().into_iter().chain(missing) {
            if !self.scripts.contains(&path) {
                // One that was written meanwhile may have been read too soon.
                self.taken.entry(path.clone()).or_insert(stamp(&path).filter(|(written, _)| *written < began));
                self.scripts.push(path);
            }
        }
        changed
    }
}

fn reload(game: &mut Game, new: Project) -> Option<Project> {
    game.declare_objects(&new);
    let report = game.note(game.world.reload_files())?;
    if !game.compile(&new) {
        return None;
    }
    game.is_stuck.set(false);
    say("reloaded");
    report.filter(|report| !report.is_clean()).into_iter().for_each(|report| say(report.to_string().trim_end()));
    (game.has_failed_start.take() || new.0.files.contents != game.project().0.files.contents).then_some(new)
}

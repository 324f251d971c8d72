//! Live coding: takes edits to scripts, scenes and assets into the running game.

use crate::game::{Game, say};
use crate::project::{Project, files};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

const GLANCE: Duration = Duration::from_millis(150);

type Stamps = Vec<(PathBuf, Option<(SystemTime, u64)>)>;

pub struct Live {
    /// As they were when the files were last read.
    taken: Stamps,
    seen: Stamps,
    glanced: Instant,
}

/// Asking for a few dozen dates is cheap, and also finds the files that are new.
fn stamps(game: &Game) -> Stamps {
    let root = game.project().0.files.root.clone();
    let names = files::names(&root).chain(files::list(&root, "", files::SCRIPT_EXTENSIONS));
    let stamp = |path: &PathBuf| path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())));
    names.map(|name| root.join(name)).map(|path| (path.clone(), stamp(&path))).collect()
}

impl Live {
    pub fn new(game: &Game) -> Live {
        let taken = stamps(game);
        Live { seen: taken.clone(), taken, glanced: Instant::now() }
    }

    /// Whether the files have changed, and then stayed as they are for long enough to be whole.
    pub fn has_edits(&mut self, game: &Game) -> bool {
        if self.glanced.elapsed() < GLANCE {
            return false;
        }
        let before = std::mem::replace(&mut self.seen, stamps(game));
        self.glanced = Instant::now();
        before == self.seen && std::mem::replace(&mut self.taken, before) != self.seen
    }
}

/// Gives the project if its scene must begin again, which an edit to a running script does not call for.
/// After a mistake the game goes on as it was.
pub fn take_edits(game: &mut Game) -> Option<Project> {
    game.console.lock().clear();
    let old = game.project();
    let opened = Project::open(old.0.files.root.join("."));
    let new =
        opened.map_err(|mistakes| mistakes.0.iter().for_each(|mistake| game.console.lock().report(mistake))).ok()?;
    game.declare_objects(&new);
    let report = game.note(game.world.reload_files())?;
    if !game.compile(&new) {
        return None;
    }
    game.is_stuck.set(false);
    say("reloaded");
    report.filter(|report| !report.is_clean()).into_iter().for_each(|report| say(report.to_string().trim_end()));
    (game.has_failed_start.take() || new.0.files.contents != old.0.files.contents).then_some(new)
}

//! Tells when source files have been saved.
//!
//! It watches their folders, since an editor that saves by rename leaves a watch on the file itself
//! with nothing to watch. Half a file can be a valid script that has lost its variables, so a change
//! only counts once it is over.

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant, SystemTime};

/// Only Linux says when a writer has closed its file.
const HEARS_CLOSING: bool = cfg!(target_os = "linux");
/// A save is over when nothing has happened for this long.
const QUIET: Duration = Duration::from_millis(if HEARS_CLOSING { 5 } else { 30 });
/// Or for this long, if a file is still open, empty or missing.
const PATIENCE: Duration = Duration::from_millis(1000);
/// Some file systems send no events, and a folder that is replaced takes its watch with it.
const BETWEEN_LOOKS: Duration = Duration::from_millis(500);

/// A file's length, and when it was last written.
type Stamp = Option<(u64, Option<SystemTime>)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|about| (about.len(), about.modified().ok()))
}

pub struct Watcher {
    /// Without one, changes are only found by looking.
    system: Option<RecommendedWatcher>,
    /// Each with the time that it came.
    events: Receiver<(notify::Result<Event>, Instant)>,
    folders: FxHashSet<PathBuf>,
    files: Vec<(PathBuf, Stamp)>,
    /// The files that have changed since the last answer, and when one last did.
    touched: FxHashSet<PathBuf>,
    touched_at: Instant,
    open: FxHashSet<PathBuf>,
    looked_at: Instant,
}

impl Watcher {
    pub fn new() -> Watcher {
        let ((sender, events), now) = (channel(), Instant::now());
        let (folders, files, touched, open) = Default::default();
        let system = notify::recommended_watcher(move |event| _ = sender.send((event, Instant::now()))).ok();
        Watcher { system, events, folders, files, touched, touched_at: now, open, looked_at: now }
    }

    /// Watches these files in place of those before. They need not exist.
    pub fn follow(&mut self, paths: &[PathBuf]) {
        let before = std::mem::take(&mut self.files);
        for path in paths {
            // A link can be changed, and so can what it leads to.
            let folder = path.parent().and_then(|folder| folder.join(".").canonicalize().ok());
            let own = folder.zip(path.file_name()).map_or_else(|| path.clone(), |(folder, name)| folder.join(name));
            for file in [own].into_iter().chain(path.canonicalize().ok()) {
                let known = before.iter().find(|(known, _)| *known == file).map(|(_, stamp)| *stamp);
                if self.files.last().is_none_or(|(last, _)| *last != file) {
                    self.files.push((file.clone(), known.unwrap_or_else(|| stamp(&file))));
                }
            }
        }
        for folder in self.files.iter().filter_map(|(file, _)| file.parent()) {
            let is_new = !self.folders.contains(folder);
            if is_new
                && self.system.as_mut().is_some_and(|system| system.watch(folder, RecursiveMode::NonRecursive).is_ok())
            {
                self.folders.insert(folder.to_owned());
            }
        }
    }

    /// Whether a save has come to its end since this last said so. It never waits.
    pub fn has_changed(&mut self) -> bool {
        while let Ok((event, came)) = self.events.try_recv() {
            event.into_iter().for_each(|event| self.note(event, came));
        }
        if self.looked_at.elapsed() >= BETWEEN_LOOKS {
            self.look();
        }
        let is_unfinished = || {
            !self.open.is_empty() || self.touched.iter().any(|file| stamp(file).is_none_or(|(length, _)| length == 0))
        };
        let quiet = self.touched_at.elapsed();
        if self.touched.is_empty() || quiet < QUIET || quiet < PATIENCE && is_unfinished() {
            return false;
        }
        self.look();
        self.touched.clear();
        self.open.clear();
        true
    }

    fn note(&mut self, event: Event, came: Instant) {
        let is_written = matches!(event.kind, EventKind::Modify(ModifyKind::Data(_)));
        if matches!(event.kind, EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write)) {
            return;
        }
        for path in event.paths {
            if self.folders.contains(&path) && !matches!(event.kind, EventKind::Modify(ModifyKind::Metadata(_))) {
                self.folders.remove(&path);
            } else if self.files.iter().any(|(file, _)| *file == path) {
                if is_written && HEARS_CLOSING {
                    self.open.insert(path.clone());
                } else if !matches!(event.kind, EventKind::Modify(ModifyKind::Metadata(_))) {
                    self.open.remove(&path);
                }
                self.touched.insert(path);
                self.touched_at = self.touched_at.max(came);
            }
        }
    }

    fn look(&mut self) {
        self.looked_at = Instant::now();
        for (file, known) in &mut self.files {
            let now = stamp(file);
            if std::mem::replace(known, now) != now && self.touched.insert(file.clone()) {
                self.touched_at = self.looked_at;
            }
        }
    }
}

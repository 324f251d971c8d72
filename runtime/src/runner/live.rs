//! Reloads a run's scripts between its frames.

use super::say;
use crate::abi::{Edit, Loader};
use crate::world::World;
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

/// Says whether files have been saved. It is given those to follow whenever they may have changed.
pub type HasChanged = Box<dyn FnMut(Option<&[PathBuf]>) -> bool>;

/// It is boxed so that an executable, which makes none, links none of this.
pub struct Live {
    pub(super) between_frames: Box<dyn FnMut(&mut World)>,
    /// An edit may give a run that has nothing left to do more to do.
    pub(super) is_endless: bool,
}

impl Live {
    /// `loader` gave the program that is run.
    pub fn watching(mut loader: Box<dyn Loader>, mut has_changed: HasChanged) -> Live {
        // A file may have been saved before it was followed, so the first frame looks in any case.
        let mut is_due = has_changed(Some(&loader.source_files())) | true;
        let mut last = Reload::Done;
        let between_frames = Box::new(move |world: &mut World| {
            if std::mem::take(&mut is_due) | has_changed(None) {
                let began = Instant::now();
                let outcome = reload(world, &mut *loader, Edit::Files);
                match (std::mem::replace(&mut last, outcome), outcome) {
                    (_, Reload::Done) => say(&format!("reloaded in {} ms", began.elapsed().as_millis())),
                    (Reload::Refused, Reload::Needless) => say("the scripts are as they were"),
                    _ => {}
                }
                is_due = has_changed(Some(&loader.source_files()));
            }
        });
        Live { between_frames, is_endless: true }
    }

    /// Reloads the unchanged source before every frame.
    pub fn for_test(mut loader: Box<dyn Loader>) -> Live {
        Live {
            between_frames: Box::new(move |world| _ = reload(world, &mut *loader, Edit::Nothing)),
            is_endless: false,
        }
    }
}

#[derive(Clone, Copy)]
enum Reload {
    Needless,
    Done,
    Refused,
}

/// Mistakes are shown, but are not the run's errors.
fn reload(world: &mut World, loader: &mut dyn Loader, edit: Edit) -> Reload {
    let outcome = loader.revise(edit, &world.image.tables.host).and_then(|revision| {
        revision.map(|revision| Ok((world.reload(loader, &revision)?, revision.warnings))).transpose()
    });
    let text = match &outcome {
        Ok(None) => return Reload::Needless,
        Ok(Some((report, warnings))) => {
            let warnings = if matches!(edit, Edit::Nothing) { "" } else { warnings };
            report.notes().fold(warnings.to_owned(), |text, note| format!("{text}warning: {note}\n"))
        }
        Err(error) => {
            // A listing starts with its first report, which may be a warning.
            let listing = error.to_string();
            let label = if listing.starts_with("warning: ") { "" } else { "error: " };
            format!("{label}{listing}\nnot reloaded: the game runs on as it was\n")
        }
    };
    world.console.flush();
    let _ = std::io::stderr().write_all(text.as_bytes());
    if outcome.is_ok() { Reload::Done } else { Reload::Refused }
}

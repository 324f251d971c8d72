//! The reference game host of the Cog scripting language, which `cogc play` and shipped games run.
//!
//! [`Project::open`] reads and checks a game's folder, and [`play`] runs it, in a window or without
//! one. The crate uses only the public API of `cog-runtime`, so it is also an example of a whole host.
//!
//! Data flows one way: `project` reads files into the declarations of `scene`; `stage` is a scene in
//! motion; `host` lets scripts at the stage; `game` runs the ticks and the scripts; `draw` turns the
//! stage into pixels; and `run` joins those to a `window` or a replay. A frame depends only on the
//! project and on the input so far, never on the clock or on which earlier frames were drawn.

#![warn(missing_docs)]
#![cfg_attr(not(test), warn(clippy::print_stderr, clippy::print_stdout))] // They panic if the stream is closed.

pub use project::{Project, ProjectError};
pub use run::{Options, play};

mod draw;
mod game;
mod geometry;
mod host;
mod input;
mod project;
mod run;
mod scene;
mod stage;
mod window;

/// Finds a name among those of some `kind` of thing, or says what was probably meant.
fn position_of<'a>(kind: &str, name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<usize, String> {
    const MOST_LISTED: usize = 10;
    names.clone().position(|known| known == name && !name.is_empty()).ok_or_else(|| {
        let mut known: Vec<&str> = names.filter(|known| !known.is_empty()).collect();
        known.dedup();
        let advice = match cog_runtime::did_you_mean(name, known.iter().copied()) {
            guess if !guess.is_empty() || known.is_empty() || known.len() > MOST_LISTED => guess,
            _ => format!("; the choices are '{}'", known.join("', '")),
        };
        format!("there is no {kind} '{name}'{advice}")
    })
}

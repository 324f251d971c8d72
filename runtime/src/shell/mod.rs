//! All that scripts can do to a disk: the files under a granted folder, and a game's storage.
//!
//! A world has neither until its host gives them.

mod folder;
mod storage;

pub use folder::Folder;
pub use storage::Storage;

use serde::{Deserialize, Serialize};

#[derive(Default)]
pub struct Grants {
    pub folder: Option<Folder>,
    pub storage: Option<Storage>,
}

/// What the command line settled for a program that the shell host runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ShellDefaults {
    /// The folder to grant, unless the executable's own `--root` names another.
    pub root: Option<String>,
    /// Names the folder of its storage.
    pub game: String,
}

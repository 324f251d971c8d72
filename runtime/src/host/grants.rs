//! What a host lets a world's scripts do to a disk. They can do nothing until it says so.

use super::world::World;
use crate::error::{Error, Result};
use crate::shell::{Folder, Storage};
use std::path::PathBuf;

impl World {
    /// Lets `q0shell` use the files under a folder, as `cogc run --root` does, in place of any folder
    /// granted before. No path and no symbolic link can leave it. It is made at its first use.
    pub fn grant_folder(&self, root: impl Into<PathBuf>) -> Result<()> {
        let folder = Folder::new(root.into()).map_err(Error::refused)?;
        self.home().access(|core| core.host.grants.folder = Some(folder));
        Ok(())
    }

    /// Gives `storage.get` and `storage.set` a place for their values. Without one they are errors.
    pub fn set_storage(&self, storage: Storage) {
        self.home().access(|core| core.host.grants.storage = Some(storage));
    }
}

//! The files under a granted folder.
//!
//! Paths are checked as text, for a clear message. What really confines them is `cap_std`, which
//! resolves each one beneath an open handle, so that no symbolic link leads out, however late it is made.

use crate::encoding::decode_as_saved;
use cap_std::fs::{Dir, OpenOptions};
use std::io::{Error, ErrorKind, Read, Result, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Folder {
    root: PathBuf,
    /// Opened at the first use, so that a run which uses no file makes no folder.
    handle: Option<Dir>,
}

fn refusal<T>(reason: &'static str) -> Result<T> {
    Err(Error::new(ErrorKind::InvalidInput, reason))
}

/// Both slashes part a path on every platform. The root itself is the empty path.
fn relative(path: &str) -> Result<PathBuf> {
    let parts = || path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let has_drive = |part: &str| matches!(part.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    if path.is_empty() {
        refusal("the path is empty")
    } else if path.starts_with(['/', '\\']) || parts().next().is_some_and(has_drive) {
        refusal("an absolute path is refused; paths are taken from the granted folder")
    } else if parts().any(|part| part == "..") {
        refusal("a path cannot hold '..'")
    } else if path.contains(':') {
        // On Windows it would name a hidden stream inside another file.
        refusal("a path cannot hold ':'")
    } else {
        Ok(parts().collect())
    }
}

fn beneath_root(path: &str) -> Result<PathBuf> {
    let path = relative(path)?;
    if path.as_os_str().is_empty() { refusal("that is the granted folder itself") } else { Ok(path) }
}

fn or_root(path: &str) -> Result<PathBuf> {
    relative(path).map(|path| if path.as_os_str().is_empty() { ".".into() } else { path })
}

/// Opening a pipe or a device could block for ever.
fn require_file(metadata: &cap_std::fs::Metadata) -> Result<()> {
    match metadata {
        _ if metadata.is_file() => Ok(()),
        _ if metadata.is_dir() => refusal("it is a folder, not a file"),
        _ => refusal("it is not an ordinary file"),
    }
}

fn make_folders(root: &Dir, path: &Path) -> Result<()> {
    match root.metadata(path) {
        _ if path.as_os_str().is_empty() => Ok(()),
        Ok(found) if found.is_dir() => Ok(()),
        Ok(_) => refusal("a file is in the way"),
        Err(error) if error.kind() == ErrorKind::NotFound => root.create_dir_all(path),
        Err(error) => Err(error),
    }
}

/// Where a write to the path ends up. `root` still refuses a target that is outside it.
fn through_links(root: &Dir, mut path: PathBuf) -> Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    for _ in 0..MOST_LINKS {
        if !root.symlink_metadata(&path).is_ok_and(|found| found.is_symlink()) {
            return Ok(path);
        }
        path = path.with_file_name(root.read_link(&path)?);
    }
    refusal("its symbolic links go round in a circle")
}

/// Writes a file beside the old one and renames it over that, so that nobody ever sees a part of the text.
fn replace(root: &Dir, path: &Path, text: &str) -> Result<()> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    // A rename would not ask whether the old file may be written.
    let permissions = match root.open_with(path, OpenOptions::new().write(true)) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        old => Some(old?.metadata()?.permissions()),
    };
    let (staged, mut file) = loop {
        let staged = path.with_file_name(format!(".cog-{}-{}.new", std::process::id(), COUNT.fetch_add(1, Relaxed)));
        match root.open_with(&staged, OpenOptions::new().write(true).create_new(true)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            file => break (staged, file?),
        }
    };
    // It fails only on a file system that has no permissions.
    permissions.into_iter().for_each(|permissions| _ = file.set_permissions(permissions));
    let written = file.write_all(text.as_bytes());
    drop(file);
    written.and_then(|()| root.rename(&staged, root, path)).inspect_err(|_| _ = root.remove_file(&staged))
}

impl Folder {
    /// The folder need not exist yet.
    pub fn new(root: PathBuf) -> std::result::Result<Folder, String> {
        if root.as_os_str().is_empty() || root.exists() && !root.is_dir() {
            return Err(format!("cannot grant '{}': it is not a folder", root.display()));
        }
        // The process may change its working folder before the first use.
        Ok(Folder { root: std::path::absolute(&root).unwrap_or(root), handle: None })
    }

    fn open(&mut self) -> Result<&Dir> {
        if let Some(handle) = self.handle.take() {
            return Ok(self.handle.insert(handle));
        }
        std::fs::create_dir_all(&self.root)?;
        Ok(self.handle.insert(Dir::open_ambient_dir(&self.root, cap_std::ambient_authority())?))
    }

    /// Why something failed, in the words of a script's author.
    pub fn explain(error: &Error) -> String {
        match error.kind() {
            ErrorKind::NotFound => "there is no such file or folder".to_owned(),
            ErrorKind::NotADirectory => "that path needs a folder where there is a file".to_owned(),
            // The system's own refusals have a code, and those of `cap_std` have none.
            ErrorKind::PermissionDenied if error.raw_os_error().is_none() => {
                "a symbolic link leads out of the granted folder".to_owned()
            }
            _ => error.to_string(),
        }
    }

    /// `fits` says whether there is room for a text of that many bytes.
    pub fn read(&mut self, path: &str, fits: impl FnOnce(usize) -> bool) -> Result<String> {
        let (path, root) = (or_root(path)?, self.open()?);
        let metadata = root.metadata(&path)?;
        require_file(&metadata)?;
        if !usize::try_from(metadata.len()).is_ok_and(fits) {
            return Err(ErrorKind::OutOfMemory.into());
        }
        let mut bytes = Vec::new();
        root.open(&path)?.read_to_end(&mut bytes)?;
        decode_as_saved(&bytes).map_err(|bad| Error::other(format!("line {} is not UTF-8 text", bad.line())))
    }

    pub fn write(&mut self, path: &str, text: &str, appends: bool) -> Result<()> {
        let (path, root) = (beneath_root(path)?, self.open()?);
        path.parent().map_or(Ok(()), |parent| make_folders(root, parent))?;
        root.metadata(&path).map_or(Ok(()), |metadata| require_file(&metadata))?;
        match appends {
            true => root.open_with(&path, OpenOptions::new().create(true).append(true))?.write_all(text.as_bytes()),
            false => replace(root, &through_links(root, path)?, text),
        }
    }

    pub fn exists(&mut self, path: &str) -> Result<bool> {
        let path = or_root(path)?;
        match self.open()?.metadata(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(false),
            found => found.map(|_| true),
        }
    }

    pub fn make(&mut self, path: &str) -> Result<()> {
        let path = relative(path)?;
        make_folders(self.open()?, &path)
    }

    /// Sorted by bytes, with a `/` after each folder.
    pub fn list(&mut self, path: &str) -> Result<Vec<String>> {
        let (path, root, mut names) = (or_root(path)?, self.open()?, std::collections::BinaryHeap::new());
        for entry in root.read_dir(&path)? {
            let name = entry?.file_name();
            let is_folder = root.metadata(path.join(&name)).is_ok_and(|metadata| metadata.is_dir());
            names.push(name.to_string_lossy().into_owned() + if is_folder { "/" } else { "" });
        }
        // A heap sorts with a tenth of the code that `sort` would add to every executable.
        Ok(names.into_sorted_vec())
    }

    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        let (from, to, root) = (beneath_root(from)?, beneath_root(to)?, self.open()?);
        root.symlink_metadata(&from)?;
        if to != from && to.starts_with(&from) {
            return refusal("nothing can be moved into itself");
        }
        to.parent().map_or(Ok(()), |parent| make_folders(root, parent))?;
        root.rename(&from, root, &to)
    }

    /// A symbolic link goes, and what it leads to stays.
    pub fn delete(&mut self, path: &str) -> Result<()> {
        let (path, root) = (beneath_root(path)?, self.open()?);
        if root.symlink_metadata(&path)?.is_dir() { root.remove_dir_all(&path) } else { root.remove_file(&path) }
    }
}

//! Reads one file, or says why it cannot be read.

use cog_runtime::declarations::Declarations;
use cog_runtime::encoding::LARGEST_FILE;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

/// What exists where `path` was meant, on the system that it was written for: one that ignores letter case.
fn in_another_case(path: &Path) -> Option<PathBuf> {
    path.iter().try_fold(PathBuf::new(), |folder, part| {
        if folder.join(part).exists() {
            return Some(folder.join(part));
        }
        let small = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
        let mut names = folder.join(".").read_dir().ok()?.flatten().map(|entry| entry.file_name());
        names.find(|name| small(name) == small(part) && name != part).map(|name| folder.join(name))
    })
}

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    // One byte over the limit is enough to refuse it, and a device such as /dev/zero has no end.
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| match error.kind() {
        ErrorKind::NotFound => match in_another_case(path) {
            Some(other) => format!("there is no file {}; {} differs in letter case", path.display(), other.display()),
            None => format!("there is no file {}", path.display()),
        },
        _ if path.is_dir() => format!("{} is a folder, not a file", path.display()),
        _ => format!("cannot read {}: {error}", path.display()),
    })
}

pub fn read_text(path: &Path) -> Result<String, String> {
    crate::source::decode(&read(path)?).map_err(|bad| format!("{}:{}: {}", path.display(), bad.line(), bad.reason))
}

pub fn read_declarations(path: &Path) -> Result<Declarations, String> {
    Declarations::parse(&read_text(path)?)
        .map_err(|mistake| format!("{}:{}: {}", path.display(), mistake.line, mistake.message))
}

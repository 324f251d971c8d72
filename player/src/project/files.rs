//! The files of a project other than its scripts: read from a folder, or packed inside a shipped game.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub const SETTINGS: &str = "cog.toml";
pub const SCENES: &str = "scenes/";
pub const BITMAPS: &str = "bitmaps/";
pub const FONTS: &str = "fonts/";
pub const SCRIPT_EXTENSIONS: &[&str] = &["cog", "q0l", "q0lang"];

const FOLDERS: [(&str, &[&str]); 3] = [(SCENES, &["toml"]), (BITMAPS, &["png"]), (FONTS, &["ttf", "otf"])];
/// Links may make a folder endlessly deep.
const DEEPEST: usize = 8;

pub struct Files {
    /// As the user spelled it, since reports show it and a shipped game finds its scripts by it.
    pub root: PathBuf,
    pub folder_name: String,
    /// By path from the root, with `/` between its parts.
    pub contents: BTreeMap<String, Vec<u8>>,
    pub is_packed: bool,
}

/// The files under a folder of the root that have one of the extensions, in order.
pub fn list(root: &Path, folder: &str, extensions: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(root.join(".").join(folder)).into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if name.starts_with('.') {
            continue;
        }
        // Live coding lists these again and again, and only a link needs another question to the system.
        let kind = entry.file_type().ok().filter(|kind| !kind.is_symlink());
        let Some(kind) = kind.or_else(|| Some(path.metadata().ok()?.file_type())) else { continue };
        if kind.is_dir() && folder.matches('/').count() < DEEPEST {
            found.extend(list(root, &format!("{folder}{name}/"), extensions));
        } else if kind.is_file() && has_extension(&name, extensions) {
            found.push(format!("{folder}{name}"));
        }
    }
    found.sort();
    found
}

pub fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|known| known.eq_ignore_ascii_case(own)))
}

/// The names of the files that `Files::read` would read now.
pub fn names(root: &Path) -> impl Iterator<Item = String> {
    let assets = FOLDERS.iter().flat_map(move |(folder, extensions)| list(root, folder, extensions));
    std::iter::once(SETTINGS.to_owned()).chain(assets)
}

impl Files {
    pub fn read(folder: &Path) -> Result<Files, String> {
        let shown = folder.display();
        if !folder.is_dir() {
            return Err(match folder.exists() {
                true => format!("{shown} is a file; name the project's folder, which holds {SETTINGS}"),
                false => format!("there is no folder {shown}"),
            });
        }
        if !folder.join(SETTINGS).is_file() {
            return Err(format!("{shown} has no {SETTINGS}, so it is not a project; 'cogc new NAME' makes one"));
        }
        let root: PathBuf = folder.components().filter(|part| *part != std::path::Component::CurDir).collect();
        let read = |name: String| match std::fs::read(root.join(&name)) {
            Ok(bytes) => Ok((name, bytes)),
            Err(error) => Err(format!("cannot read {}: {error}", root.join(name).display())),
        };
        let contents = names(&root).map(read).collect::<Result<_, _>>()?;
        let real = folder.canonicalize().unwrap_or_default();
        let folder_name = real.file_name().map_or("game".into(), |name| name.to_string_lossy().into_owned());
        Ok(Files { root, folder_name, contents, is_packed: false })
    }

    /// Each file under the folder: its name without the folder and the extension, its path and its bytes.
    pub fn under<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = (&'a str, &'a str, &'a [u8])> {
        self.contents.iter().filter_map(move |(path, bytes)| {
            Some((path.strip_prefix(folder)?.rsplit_once('.')?.0, path.as_str(), bytes.as_slice()))
        })
    }

    pub fn shown(&self, name: &str) -> String {
        self.root.join(name).display().to_string()
    }

    /// Each piece follows its length. Only the version of the player that packed them ever reads them.
    pub fn pack(&self) -> Vec<u8> {
        let (root, mut packed) = (self.root.to_string_lossy(), Vec::new());
        let files = self.contents.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
        for piece in [root.as_bytes(), self.folder_name.as_bytes()].into_iter().chain(files) {
            packed.extend((piece.len() as u64).to_le_bytes());
            packed.extend(piece);
        }
        packed
    }

    pub fn unpack(mut packed: &[u8]) -> Option<Files> {
        let mut pieces = std::iter::from_fn(|| {
            let (length, rest) = packed.split_first_chunk()?;
            let piece;
            (piece, packed) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
            Some(piece)
        });
        let text = |piece: &[u8]| String::from_utf8_lossy(piece).into_owned();
        let (root, folder_name, mut contents) = (text(pieces.next()?).into(), text(pieces.next()?), BTreeMap::new());
        while let Some(name) = pieces.next() {
            contents.insert(text(name), pieces.next()?.to_vec());
        }
        contents.contains_key(SETTINGS).then_some(Files { root, folder_name, contents, is_packed: true })
    }
}

pub fn decode(shown: &str, bytes: &[u8]) -> Result<String, String> {
    cog_runtime::decode_text(bytes).map_err(|error| format!("{shown}:{}: {error}", error.line()))
}

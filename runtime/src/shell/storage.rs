//! Where a game's settings are kept: one small file, which is only ever replaced whole.

use crate::encoding::decode_as_saved;
use std::fs::File;
use std::io::{Error, ErrorKind, Result, Write};
use std::path::PathBuf;

const FILE: &str = "storage.json";

/// Where `storage.get` and `storage.set` keep their values. See [`World::set_storage`](crate::World::set_storage).
#[derive(Clone, Debug)]
pub struct Storage(Place);

#[derive(Clone, Debug)]
enum Place {
    Game(String),
    Folder(PathBuf),
    Memory(Option<String>),
}

fn data_folder() -> Option<PathBuf> {
    let set = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let in_home = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
    let usual = || if cfg!(windows) { set("APPDATA") } else { set("HOME").map(|home| home.join(in_home)) };
    set("XDG_DATA_HOME").or_else(usual)
}

/// Windows lets no folder have such a name.
fn is_device_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let port = name.strip_prefix("com").or(name.strip_prefix("lpt"));
    ["con", "prn", "aux", "nul"].contains(&&*name)
        || port.is_some_and(|port| port.chars().count() == 1 && port.chars().all(char::is_numeric))
}

/// Any name gives one plain folder name. No two give the same, unless the file system ignores letter case.
fn folder_name(game: &str) -> String {
    let mut name = String::new();
    for character in game.chars() {
        match character {
            _ if character.is_alphanumeric() || matches!(character, '-' | '_') => name.push(character),
            ' ' => name.push('+'),
            _ => name += &format!("%{:X}%", u32::from(character)),
        }
    }
    if name.is_empty() || is_device_name(&name) { name + "%" } else { name }
}

impl Storage {
    /// The game's own folder under the user's: `cog/NAME` in `$XDG_DATA_HOME` if that is set, and otherwise in
    /// `~/.local/share`, `~/Library/Application Support` or `%APPDATA%`.
    pub fn of_game(name: &str) -> Storage {
        Storage(Place::Game(name.to_owned()))
    }

    /// A folder of the host's choice. It is made when a value is first set.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Storage {
        Storage(Place::Folder(folder.into()))
    }

    /// Starts empty and is forgotten with the world, as a replay needs.
    pub fn in_memory() -> Storage {
        Storage(Place::Memory(None))
    }

    fn folder(&self) -> Result<PathBuf> {
        let folder = match &self.0 {
            Place::Game(game) => data_folder().map(|data| data.join("cog").join(folder_name(game))),
            Place::Folder(folder) => Some(folder.clone()),
            Place::Memory(_) => None,
        };
        folder.ok_or_else(|| Error::other("the user has no home folder; set XDG_DATA_HOME"))
    }

    pub(crate) fn describe(&self) -> String {
        self.folder().map_or_else(|_| "the storage".to_owned(), |folder| folder.join(FILE).display().to_string())
    }

    /// Keeps other processes from writing until it is dropped, so that none loses what another has set.
    pub(crate) fn lock(&self) -> Result<Option<File>> {
        if let Place::Memory(_) = self.0 {
            return Ok(None);
        }
        let folder = self.folder()?;
        std::fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("storage.lock"))?;
        match lock.lock() {
            Err(error) if error.kind() != ErrorKind::Unsupported => Err(error),
            _ => Ok(Some(lock)),
        }
    }

    pub(crate) fn read(&self) -> Result<Option<String>> {
        if let Place::Memory(text) = &self.0 {
            return Ok(text.clone());
        }
        match std::fs::read(self.folder()?.join(FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => decode_as_saved(&read?).map(Some).map_err(|_| Error::other("it is not UTF-8 text")),
        }
    }

    /// The caller holds the lock. A crash at any point leaves the old text or the new.
    pub(crate) fn replace(&mut self, text: &str) -> Result<()> {
        if let Place::Memory(held) = &mut self.0 {
            *held = Some(text.to_owned());
            return Ok(());
        }
        let folder = self.folder()?;
        let staged = folder.join("storage.new");
        let written = File::create(&staged).and_then(|mut file| file.write_all(text.as_bytes()).and(file.sync_all()));
        written
            .and_then(|()| std::fs::rename(&staged, folder.join(FILE)))
            .inspect_err(|_| _ = std::fs::remove_file(&staged))
    }
}

#[test]
fn a_game_has_a_folder_name_that_every_system_allows() {
    let names = ["Night Watch", "../é", "", "Con", "com1", "comet", "com"];
    assert_eq!(names.map(folder_name), ["Night+Watch", "%2E%%2E%%2F%é", "%", "Con%", "com1%", "comet", "com"]);
}

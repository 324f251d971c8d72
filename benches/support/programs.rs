//! The whole programs under `benches/programs/`.
//!
//! Each is a folder with `main.cog`, `main.lua`, `main.js` and `bench.json`, which holds three
//! sizes to pass and the output to expect of each.

use super::bench_folder;
use std::path::{Path, PathBuf};

pub const ONE_FILE_GAMES: [&str; 5] = ["game_battle", "game_dialogue", "game_dungeon", "game_loot", "game_quests"];

pub struct Program {
    pub name: String,
    pub source: PathBuf,
}

#[derive(Clone, Copy)]
pub enum Size {
    Full,
    /// About a thirtieth of that: enough to make every loop hot.
    Brief,
    /// Only enough to check the output.
    Small,
}

impl Program {
    pub fn size_and_output(&self, size: Size) -> Result<(u64, String), String> {
        let (size, output) = match size {
            Size::Full => ("size", "output"),
            Size::Brief => ("brief", "brief_output"),
            Size::Small => ("small", "small_output"),
        };
        let text = std::fs::read(self.source.with_file_name("bench.json")).map_err(|error| error.to_string())?;
        let settings: serde_json::Value = serde_json::from_slice(&text).map_err(|error| error.to_string())?;
        let found = settings[size].as_u64().zip(settings[output].as_str().map(str::to_owned));
        found.ok_or_else(|| format!("bench.json needs {size:?} and {output:?}"))
    }
}

pub fn find() -> Result<Vec<Program>, String> {
    let root = bench_folder("programs");
    let entries = root.read_dir().map_err(|error| format!("cannot read {}: {error}", root.display()))?;
    let mut programs: Vec<Program> = entries
        .flatten()
        .map(|entry| Program { name: entry.file_name().display().to_string(), source: entry.path().join("main.cog") })
        .filter(|program| program.source.is_file())
        .collect();
    programs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(programs)
}

/// Writes a project whose modules are copies of the games that are one file each. Gives its entry script and its lines.
pub fn write_project(folder: &Path, copies: usize) -> Result<(PathBuf, usize), String> {
    let write = || -> std::io::Result<(PathBuf, usize)> {
        let (mut entry, mut lines) = (String::new(), 0);
        std::fs::create_dir_all(folder)?;
        for game in ONE_FILE_GAMES {
            let source = std::fs::read_to_string(bench_folder("programs").join(game).join("main.cog"))?;
            for copy in 0..copies {
                std::fs::write(folder.join(format!("{game}_{copy}.cog")), &source)?;
                entry += &format!("use {game}_{copy}\n");
                lines += source.lines().count() + 1;
            }
        }
        std::fs::write(folder.join("main.cog"), entry).map(|()| (folder.join("main.cog"), lines))
    };
    write().map_err(|error| format!("cannot write a project: {error}"))
}

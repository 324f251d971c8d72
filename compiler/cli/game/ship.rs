//! `cogc build DIR`: links a game's compiled scripts and its other files with the player.

use super::super::link::{Linker, Runtime};
use super::super::{Failure, output, reports};
use crate::codegen::{Platform, game_start};
use std::path::Path;

static PLAYER: Runtime = Runtime {
    package: "cog-player",
    profile: "shipped-player",
    archive: include_bytes!(env!("COG_PLAYER_ARCHIVE_PATH")),
    windows_libraries: &["user32", "gdi32", "shell32", "winmm", "ole32"],
    macos_frameworks: &["Cocoa", "Carbon", "Metal", "MetalKit"],
};

/// `archive` stands in for the player that `cogc` carries.
pub fn build(
    folder: &Path,
    developer: bool,
    platform: &Platform,
    archive: Option<&Path>,
    executable: &Path,
) -> Result<(), Failure> {
    let linker = Linker::new(platform, &PLAYER, archive)?;
    let project = super::open(folder)?;
    let (scripts, host, mut shown) = (project.scripts(), super::declarations(&project), reports::Shown::default());
    // Each is checked first, so that one run lists the mistakes of all.
    let checked: Vec<_> = scripts.iter().map(|script| shown.compile(script, developer, &host)).collect();
    let mut sources = project.sources();
    for program in checked {
        sources.extend(program?.tables.files);
    }
    output::refuse_sources(executable, &sources)?;

    let mut objects = vec![game_start::object(&project.pack(), !scripts.is_empty(), platform)?];
    if !scripts.is_empty() {
        let mut build = crate::Build::new();
        scripts.iter().for_each(|script| _ = build.script(script));
        let built = build.developer(developer).build_for(&host, platform, &mut Default::default());
        objects.push(built.map_err(|error| error.to_string())?.0);
    }
    let objects: Vec<&[u8]> = objects.iter().map(Vec::as_slice).collect();
    Ok(output::replace(executable, |staged| linker.link(&objects, staged))?)
}

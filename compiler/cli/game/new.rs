//! `cogc new`.

use super::super::{Failure, output};
use clap::Args;
use std::path::PathBuf;

const FILES: [(&str, &str); 4] = [
    ("scenes/main.toml", include_str!("template/scenes/main.toml")),
    ("scripts/main.cog", include_str!("template/scripts/main.cog")),
    ("scripts/player.cog", include_str!("template/scripts/player.cog")),
    ("scripts/coin.cog", include_str!("template/scripts/coin.cog")),
];

#[derive(Args)]
pub struct New {
    /// The folder to make, which also names the game
    #[arg(value_name = "NAME")]
    folder: PathBuf,
}

impl New {
    pub(in crate::cli) fn perform(self) -> Result<(), Failure> {
        let shown = self.folder.display();
        if self.folder.exists() && !self.folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(format!("{shown} exists already; name a new folder, or an empty one").into());
        }
        let cannot = |error: std::io::Error| format!("cannot make {shown}: {error}");
        std::fs::create_dir_all(&self.folder).map_err(cannot)?;
        let real = self.folder.canonicalize().map_err(cannot)?;
        // JSON's escapes are all TOML's too, and the one character that only TOML forbids is dropped.
        let name = serde_json::Value::from(real.file_name().unwrap_or_default().to_string_lossy().replace('\x7f', ""));
        let settings =
            format!("name = {name}\n\n[game]\ntitle = {name}\nwidth = 960\nheight = 540\nstart = \"main\"\n");
        for (file, text) in FILES.into_iter().chain([("cog.toml", settings.as_str())]) {
            let path = self.folder.join(file);
            std::fs::create_dir_all(path.with_file_name(""))
                .and_then(|()| std::fs::write(path, text))
                .map_err(cannot)?;
        }
        let is_plain = shown.to_string().chars().all(|letter| letter.is_alphanumeric() || "_-./".contains(letter));
        let advice = if is_plain {
            format!("Play it with: cogc play {shown}")
        } else {
            "Play it with 'cogc play' in that folder.".to_owned()
        };
        Ok(output::print(&format!("Made {shown}. {advice}\n"))?)
    }
}

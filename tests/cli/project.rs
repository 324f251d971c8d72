//! A temporary folder of scripts, and assertions on how a run there went.

use crate::support::process::{Outcome, cogc, execute};
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

pub const EXECUTABLE: &str = if cfg!(windows) { "game.exe" } else { "game" };

pub struct Project {
    folder: TempDir,
}

impl Project {
    /// `source` is saved as `game.cog`.
    pub fn new(source: impl AsRef<[u8]>) -> Project {
        Project { folder: tempfile::tempdir().unwrap() }.with("game.cog", source)
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Project {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn file_names(&self) -> Vec<String> {
        let entries = self.folder.path().read_dir().unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().display().to_string()).collect();
        names.sort();
        names
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = cogc();
        command.current_dir(self.folder.path()).args(arguments);
        command
    }

    #[track_caller]
    pub fn cogc(&self, arguments: &[&str]) -> Outcome {
        finish(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn run(&self, flags: &[&str]) -> Outcome {
        finish(self.command(&["run", "game.cog"]).args(flags))
    }

    /// Builds `game.cog`, and gives the command that starts the executable.
    #[track_caller]
    pub fn build(&self, flags: &[&str]) -> Command {
        finish(self.command(&["build", "game.cog", "-o", EXECUTABLE]).args(flags)).has_status(0);
        let mut command = Command::new(self.path(EXECUTABLE));
        command.env_remove("COG_COUNT_EXITS");
        command
    }

    /// The outcomes of `cogc run` and of a built executable, which must meet the same expectations.
    #[track_caller]
    pub fn run_both_ways(&self, flags: &[&str]) -> [Outcome; 2] {
        [self.run(flags), finish(self.build(&[]).args(flags))]
    }
}

#[track_caller]
pub fn finish(command: &mut Command) -> Outcome {
    match execute(command) {
        Ok(outcome) => outcome,
        Err(why) => panic!("{command:?}: {why}"),
    }
}

impl Outcome {
    #[track_caller]
    pub fn has_status(&self, status: i32) -> &Outcome {
        assert_eq!(self.status, status, "{self:?}");
        self
    }

    #[track_caller]
    pub fn prints(&self, stdout: &str) -> &Outcome {
        assert_eq!(self.stdout, stdout, "{self:?}");
        self
    }

    /// Standard error holds `text`, and is short enough to read.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Outcome {
        assert!(self.stderr.len() < 20_000, "a flood of {} bytes", self.stderr.len());
        assert!(self.stderr.contains(text), "expected {text:?} in {self:?}");
        self
    }
}

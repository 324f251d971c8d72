//! How to start a program in each language.

use crate::measure::measure;
use crate::options::Options;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Peer {
    LuaJit,
    Node,
}

impl Peer {
    pub const ALL: [Peer; 2] = [Peer::LuaJit, Peer::Node];

    pub fn program(self) -> &'static str {
        match self {
            Peer::LuaJit => "luajit",
            Peer::Node => "node",
        }
    }

    /// Runs the twin of a Cog script: the file beside it with this language's ending.
    pub fn command(self, cog_source: &Path, arguments: &[u64]) -> Command {
        let ending = match self {
            Peer::LuaJit => "lua",
            Peer::Node => "js",
        };
        let mut command = Command::new(self.program());
        command.arg(cog_source.with_extension(ending)).args(arguments.iter().map(u64::to_string));
        // These add work to a peer's start: reading certificates alone costs Node 70 ms.
        for setting in ["NODE_EXTRA_CA_CERTS", "NODE_OPTIONS", "LUA_INIT"] {
            command.env_remove(setting);
        }
        command
    }

    fn is_installed(self) -> bool {
        measure(Command::new(self.program()).arg("-v")).is_ok()
    }
}

/// A Cog script that is ready to run.
pub enum CogProgram {
    Built(PathBuf),
    Source(PathBuf),
}

impl CogProgram {
    pub fn command(&self, arguments: &[u64]) -> Command {
        let mut command = match self {
            CogProgram::Built(executable) => Command::new(executable),
            CogProgram::Source(source) => cogc("run", source),
        };
        command.env("COG_COUNT_EXITS", "1").arg("--").args(arguments.iter().map(u64::to_string));
        command
    }
}

/// What every part of the race shares.
pub struct Track {
    pub options: Options,
    /// Those that are installed.
    pub peers: Vec<Peer>,
    pub scratch: TempDir,
}

impl Track {
    pub fn new(options: Options) -> Result<Track, String> {
        let scratch = tempfile::tempdir().map_err(|error| format!("cannot make a folder: {error}"))?;
        Ok(Track { options, peers: Peer::ALL.into_iter().filter(|peer| peer.is_installed()).collect(), scratch })
    }

    pub fn prepare(&self, name: &str, source: &Path) -> Result<CogProgram, String> {
        if self.options.jit {
            return Ok(CogProgram::Source(source.to_owned()));
        }
        let executable = self.scratch.path().join(name);
        measure(cogc("build", source).arg("-o").arg(&executable))?;
        Ok(CogProgram::Built(executable))
    }
}

pub fn cogc(action: &str, source: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cogc"));
    command.arg(action).arg(source);
    command
}

pub fn bench_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches").join(name)
}

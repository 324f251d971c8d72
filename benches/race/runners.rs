//! How to start a program in each language.

use crate::options::Options;
use crate::support::{cogc, measure::measure};
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Peer {
    LuaJit,
    Node,
    /// The interpreter, for code that is not specialised.
    Lua,
}

impl Peer {
    pub const FAST: [Peer; 2] = [Peer::LuaJit, Peer::Node];

    pub fn program(self) -> &'static str {
        match self {
            Peer::LuaJit => "luajit",
            Peer::Node => "node",
            Peer::Lua => "lua5.4",
        }
    }

    /// Runs the twin of a Cog script: the file beside it with this language's ending.
    pub fn command(self, cog_source: &Path, arguments: &[u64]) -> Command {
        let ending = match self {
            Peer::LuaJit | Peer::Lua => "lua",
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

    pub fn is_installed(self) -> bool {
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
        Ok(Track { options, peers: Peer::FAST.into_iter().filter(|peer| peer.is_installed()).collect(), scratch })
    }

    pub fn prepare(&self, name: &str, source: &Path) -> Result<CogProgram, String> {
        if self.options.jit { Ok(CogProgram::Source(source.to_owned())) } else { self.build(name, source, &[]) }
    }

    pub fn build(&self, name: &str, source: &Path, flags: &[&str]) -> Result<CogProgram, String> {
        let executable = self.scratch.path().join(name);
        measure(cogc("build", source).args(flags).arg("-o").arg(&executable))?;
        Ok(CogProgram::Built(executable))
    }
}

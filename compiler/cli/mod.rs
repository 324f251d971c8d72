//! The command line: `run`, `build` and `check`.

mod link;
mod output;
mod reports;

use crate::codegen::{Listing, jit::Jit, object};
use crate::plan::{Plan, Setting};
use crate::predict::Prediction;
use clap::{Args, Parser, Subcommand, ValueEnum};
use cog_runtime::abi::TestMode;
use cog_runtime::declarations::Declarations;
use cog_runtime::runner::{self, NOT_STARTED, Options};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

#[derive(Parser)]
#[command(name = "cogc", version, about = "Runs, builds and checks Cog scripts")]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile a script as it is needed, and run it without a window
    Run {
        #[command(flatten)]
        script: Script,
        /// Stop after this many frames that follow frame 0
        #[arg(long, value_name = "N")]
        frames: Option<u64>,
        /// Sleep between frames, to run 60 a second
        #[arg(long)]
        realtime: bool,
        /// End a hook that runs this long without waiting or returning
        #[arg(long, value_name = "SECONDS", value_parser = runner::parse_seconds)]
        timeout: Option<Duration>,
        /// What the script sees as `args`
        #[arg(last = true, value_name = "ARGS")]
        arguments: Vec<std::ffi::OsString>,
    },
    /// Make a standalone executable that behaves as `run` does
    Build {
        #[command(flatten)]
        script: Script,
        /// The file to write. A listing goes to standard output without it
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
        /// Write a stage of the compilation instead of an executable
        #[arg(long, value_name = "KIND")]
        emit: Option<Emit>,
        /// What the host that will load the object declares
        #[arg(long, value_name = "FILE", requires = "emit")]
        declarations: Option<PathBuf>,
    },
    /// List the mistakes in scripts, and run nothing
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Changes nothing: developer blocks are always checked
        #[arg(long, hide = true)]
        developer: bool,
        /// What the host that will load the scripts declares
        #[arg(long, value_name = "FILE")]
        declarations: Option<PathBuf>,
    },
}

#[derive(Args)]
struct Script {
    /// The entry script
    file: PathBuf,
    /// Include developer blocks
    #[arg(long)]
    developer: bool,
    /// For the compiler's own tests
    #[arg(long, hide = true, default_value = "off", value_parser = parse_test_mode)]
    test_mode: TestMode,
}

#[derive(Clone, Copy, ValueEnum)]
enum Emit {
    /// An object file, for a host to link and load
    Obj,
    /// Each function's operations, and the typed form of its specialised bodies
    Ir,
    /// Cranelift's IR
    Clif,
    /// Assembly
    Asm,
}

/// Why a command could not do its job. Every such failure has the exit status `NOT_STARTED`.
enum Failure {
    /// The script's mistakes have been shown.
    Mistakes,
    Message(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Message(message)
    }
}

impl Failure {
    fn show(self) -> u8 {
        if let Failure::Message(message) = self {
            let _ = writeln!(std::io::stderr(), "error: {}", message.replace('\n', "\n  "));
        }
        NOT_STARTED
    }
}

fn parse_test_mode(text: &str) -> Result<TestMode, String> {
    TestMode::ALL
        .iter()
        .find(|(_, name)| *name == text)
        .map(|(mode, _)| *mode)
        .ok_or_else(|| "there is no such mode".to_owned())
}

pub fn main() -> ExitCode {
    let command = CommandLine::parse().command;
    let worker = std::thread::Builder::new()
        .stack_size(crate::STACK_BYTES)
        .spawn(|| command.perform().unwrap_or_else(Failure::show));
    match worker {
        Ok(worker) => worker.join().map_or(ExitCode::FAILURE, ExitCode::from),
        Err(error) => Failure::Message(format!("cannot start a thread: {error}")).show().into(),
    }
}

impl Command {
    fn perform(self) -> Result<u8, Failure> {
        match self {
            Command::Run { script, frames, realtime, timeout, arguments } => {
                let (plan, prediction) = script.plan(None, false)?;
                let image = plan.image();
                let arguments = arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
                let options = Options { frames, realtime, timeout, arguments, test_mode: script.test_mode };
                Ok(runner::run(image, Box::new(Jit::new(plan, prediction)?), options))
            }
            Command::Build { script, output, emit, declarations } => {
                script.build(output.as_deref(), emit, declarations.as_deref()).map(|()| 0)
            }
            Command::Check { files, declarations, .. } => {
                let (host, mut shown) = (read_host(declarations.as_deref())?, reports::Shown::default());
                let statuses =
                    files.iter().map(|file| shown.compile(file, false, &host).map_or_else(Failure::show, |_| 0));
                Ok(statuses.fold(0, u8::max))
            }
        }
    }
}

fn read_host(declarations: Option<&Path>) -> Result<Declarations, String> {
    declarations.map_or_else(|| Ok(Declarations::default()), crate::project::read_declarations)
}

impl Script {
    fn plan(&self, declarations: Option<&Path>, is_hosted: bool) -> Result<(Plan, Prediction), Failure> {
        let program = reports::Shown::default().compile(&self.file, self.developer, &read_host(declarations)?)?;
        Ok(Plan::new(program, Setting { mode: self.test_mode, is_hosted, ..Setting::default() })?)
    }

    fn build(&self, output: Option<&Path>, emit: Option<Emit>, declarations: Option<&Path>) -> Result<(), Failure> {
        let listing = match emit {
            None | Some(Emit::Obj) => None,
            Some(Emit::Ir) => Some(Listing::Ir),
            Some(Emit::Clif) => Some(Listing::Clif),
            Some(Emit::Asm) => Some(Listing::Assembly),
        };
        if output.is_none() && listing.is_none() {
            return Err("say where to put the result, with -o OUT".to_owned().into());
        }
        let (plan, prediction) = self.plan(declarations, declarations.is_some() || matches!(emit, Some(Emit::Obj)))?;
        if let Some(output) = output {
            output::refuse_sources(output, &plan.program.tables.files)?;
        }
        let built = object::build(plan, prediction, listing)?;
        Ok(match (output, emit) {
            (None, _) => output::print(&built.listing),
            (Some(output), None) => output::replace(output, |staged| link::link(&built.object, staged)),
            (Some(output), Some(Emit::Obj)) => output::write(output, &built.object),
            (Some(output), Some(_)) => output::write(output, built.listing.as_bytes()),
        }?)
    }
}

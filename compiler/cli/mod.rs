//! The command line. Each command's arguments and work are in a file of its own.

mod build;
mod check;
mod completions;
mod dap;
mod doc;
mod fmt;
#[cfg(feature = "player")]
mod game;
mod gsc;
mod json;
mod link;
mod lsp;
mod output;
mod profile;
mod repl;
mod reports;
mod run;
mod script;
mod shell;
mod test;
pub(crate) mod workspace;

use clap::{Parser, Subcommand};
use cog_runtime::declarations::Declarations;
use cog_runtime::runner::NOT_STARTED;
use cog_runtime::runner::say;
use std::path::Path;
use std::process::ExitCode;

#[derive(Parser)]
#[command(name = "cogc", version, about = "Runs, builds and checks Cog scripts")]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile a script as it is needed, and run it without a window
    Run(run::Run),
    /// Play a game in a window, and take in edits to its files as it runs
    #[cfg(feature = "player")]
    Play(game::Play),
    /// Make a small game to start from
    #[cfg(feature = "player")]
    New(game::New),
    /// Make a standalone executable that behaves as `run` does, or from a game's folder, as `play` does
    Build(build::Build),
    /// List the mistakes in scripts, and run nothing
    Check(check::Check),
    /// Rewrite scripts in the one style
    Fmt(fmt::Fmt),
    /// Run the functions whose names start with `test_`, each in a world of its own
    Test(test::Test),
    /// Be a language server for an editor, over standard input and output
    Lsp(lsp::Lsp),
    /// Be a debugger for an editor, over standard input and output
    Dap,
    /// Type statements, and see their values
    Repl(repl::Repl),
    /// Write a reference of the built-ins and of a host's API, as Markdown
    Doc(doc::Doc),
    /// Write the script that lets a shell complete cogc's commands
    Completions(completions::Completions),
    /// List the symbols of the standard libraries, and the hosts that have each
    Libs {
        /// Only this library or symbol
        name: Option<String>,
    },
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
            say(&format!("error: {}", message.replace('\n', "\n  ")));
        }
        NOT_STARTED
    }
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
    /// Gives the exit status.
    fn perform(self) -> Result<u8, Failure> {
        match self {
            Command::Run(run) => run.perform(),
            #[cfg(feature = "player")]
            Command::Play(play) => play.perform(),
            #[cfg(feature = "player")]
            Command::New(new) => new.perform().map(|()| 0),
            Command::Build(build) => build.perform().map(|()| 0),
            Command::Check(check) => check.perform(),
            Command::Fmt(fmt) => Ok(fmt.perform()),
            Command::Test(test) => test.perform(),
            Command::Lsp(lsp) => lsp.perform(),
            Command::Dap => Ok(dap::perform()?),
            Command::Repl(repl) => repl.perform(),
            Command::Doc(doc) => doc.perform(),
            Command::Completions(completions) => completions.perform(),
            Command::Libs { name } => Ok(output::print(&shell::libraries(name.as_deref())?).map(|()| 0)?),
        }
    }
}

fn read_host(declarations: Option<&Path>) -> Result<Declarations, String> {
    declarations.map_or_else(|| Ok(Declarations::default()), crate::project::read_declarations)
}

//! `cogc repl`: reads inputs from a terminal or a pipe, and has a session run them.

mod script;
mod session;

use super::Failure;
use clap::Args;
use cog_runtime::runner::say;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Config, Editor, Helper, completion::Completer, highlight::Highlighter, hint::Hinter};
use script::{is_unfinished, may_go_on};
use session::Session;
use std::io::{BufRead, IsTerminal, Write};
use std::path::PathBuf;

const HISTORY_ENTRIES: usize = 1000;

#[derive(Args)]
pub struct Repl {
    /// Include developer blocks
    #[arg(long)]
    developer: bool,
    /// Let scripts use the files under this folder
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

/// Makes Enter begin another line while the input is unfinished, so that it is edited and recalled whole.
struct Lines;

impl Validator for Lines {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if is_unfinished(context.input()) { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Completer for Lines {
    type Candidate = String;
}

impl Hinter for Lines {
    type Hint = String;
}

impl Highlighter for Lines {}

impl Helper for Lines {}

impl Repl {
    pub(super) fn perform(self) -> Result<u8, Failure> {
        let session = Session::new(self.developer, self.root).map_err(|error| error.to_string())?;
        Ok(match std::io::stdin().is_terminal() {
            true => from_terminal(session).map_err(|error| format!("cannot read from the terminal: {error}"))?,
            false => from_pipe(session).map_err(|error| format!("cannot read standard input: {error}"))?,
        })
    }
}

fn from_terminal(mut session: Session) -> rustyline::Result<u8> {
    let config = Config::builder().max_history_size(HISTORY_ENTRIES)?.build();
    let mut editor = Editor::<Lines, FileHistory>::with_config(config)?;
    editor.set_helper(Some(Lines));
    let usual = || Some(std::env::home_dir()?.join(".cog_history"));
    let mut history = std::env::var_os("COG_HISTORY").map(PathBuf::from).or_else(usual).filter(|it| it != "");
    // There is none the first time.
    let _ = history.as_ref().map(|file| editor.load_history(file));
    ctrlc::set_handler(session.interrupter()).map_err(std::io::Error::other)?;
    writeln!(std::io::stdout(), "Cog {}. Ctrl-C ends what is running, and Ctrl-D leaves.", env!("CARGO_PKG_VERSION"))?;
    loop {
        let input = match editor.readline("> ") {
            Ok(input) if !input.trim().is_empty() => input,
            Ok(_) | Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(0),
            Err(error) => return Err(error),
        };
        editor.add_history_entry(&input)?;
        if let Some((error, file)) = history.clone().and_then(|file| Some((editor.append_history(&file).err()?, file)))
        {
            say(&format!("warning: cannot keep the history in {}: {error}", file.display()));
            history = None;
        }
        if let Some(status) = session.enter(&input) {
            return Ok(status);
        }
    }
}

/// There is no prompt, and the exit status says whether anything failed.
fn from_pipe(mut session: Session) -> std::io::Result<u8> {
    let (mut lines, mut input) = (std::io::stdin().lock().lines().peekable(), String::new());
    while let Some(line) = lines.next() {
        input += line?.trim_start_matches('\u{feff}');
        let is_joined = |next: &String| {
            let word = next.trim_start().split(|it: char| !it.is_alphanumeric() && it != '_').next();
            matches!(word, Some("else" | "catch" | "finally"))
        };
        // Looking ahead waits for a line, so it is only done where one can matter.
        let goes_on = match is_unfinished(&input) {
            true => lines.peek().is_some(),
            false => may_go_on(&input) && lines.peek().is_some_and(|next| next.as_ref().is_ok_and(is_joined)),
        };
        if goes_on {
            input.push('\n');
        } else if let Some(status) = session.enter(&std::mem::take(&mut input)) {
            return Ok(status);
        }
    }
    Ok(session.has_failed().into())
}

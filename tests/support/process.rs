//! Runs a program to its end under a time limit, so that a hang fails a test instead of stalling the suite.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// Far above what any test needs, because a loaded machine must not fail one.
const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Debug, PartialEq, Eq)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn cogc() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cogc"));
    command.env_remove("COG_COUNT_EXITS");
    command
}

/// A hang, a signal and a panic are errors: no test expects any of them.
pub fn execute(command: &mut Command) -> Result<Outcome, String> {
    let (status, stdout, stderr) =
        capture(command).map_err(|error| format!("{}: {error}", command.get_program().display()))?;
    match status.code() {
        Some(status) if !stderr.contains("panicked at") => Ok(Outcome { status, stdout, stderr }),
        _ => Err(format!("crashed ({status}): {}", stderr.trim().chars().take(600).collect::<String>())),
    }
}

/// Output goes to files, which unlike pipes never fill up and need no reader threads.
fn capture(command: &mut Command) -> io::Result<(ExitStatus, String, String)> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut child = command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let status = wait(&mut child)?;
    Ok((status, read_back(stdout)?, read_back(stderr)?))
}

/// Kills a child that outlasts the time limit.
pub fn wait(child: &mut Child) -> io::Result<ExitStatus> {
    let started = Instant::now();
    while started.elapsed() < TIME_LIMIT {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill()?;
    child.wait()?;
    Err(io::Error::new(ErrorKind::TimedOut, format!("no result after {} seconds", TIME_LIMIT.as_secs())))
}

fn read_back(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

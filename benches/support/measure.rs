//! Runs one process to its end, and asks the system what it cost.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Instant;

pub struct Run {
    pub stdout: String,
    /// User and system time of all threads, start-up included. A busy machine moves it less than the wall clock.
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    /// Never less than this runner's own few megabytes, which a child starts from.
    pub peak_bytes: f64,
    pub stderr: String,
}

impl Run {
    /// What a Cog program ended by writing as `name: number`.
    pub fn figure(&self, name: &str) -> Option<u64> {
        self.stderr
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")?.split(' ').next()?.parse().ok())
    }

    /// How many guards failed.
    pub fn exits(&self) -> String {
        self.figure("exits").map_or("?".to_owned(), |count| count.to_string())
    }
}

/// Any exit status but 0 is an error.
pub fn measure(command: &mut Command) -> Result<Run, String> {
    try_measure(command).map_err(|error| format!("{}: {error}", command.get_program().display()))
}

/// Runs the commands in turns, so that a busy machine slows them alike, and keeps the fastest run of each.
pub fn best_in_turns(entrants: &mut [(Command, String)], runs: u32) -> Result<Vec<Run>, String> {
    let mut best: Vec<Run> = Vec::new();
    for _ in 0..runs {
        for (index, (command, expected)) in entrants.iter_mut().enumerate() {
            let run = measure(command)?;
            if run.stdout != *expected {
                return Err(format!("{} printed {:?}, not {expected:?}", command.get_program().display(), run.stdout));
            }
            match best.get_mut(index) {
                None => best.push(run),
                Some(earlier) if run.cpu_seconds < earlier.cpu_seconds => *earlier = run,
                Some(_) => {}
            }
        }
    }
    Ok(best)
}

/// Of a process that is still running.
pub fn resident_megabytes(child: &Child) -> Option<f64> {
    let status = Command::new("ps").args(["-o", "rss=", "-p", &child.id().to_string()]).output().ok()?;
    String::from_utf8_lossy(&status.stdout).trim().parse::<f64>().ok().map(|kilobytes| kilobytes * 1024.0 / 1e6)
}

fn try_measure(command: &mut Command) -> io::Result<Run> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let started = Instant::now();
    let (status, usage) = wait_for_usage(command.spawn()?)?;
    let wall_seconds = started.elapsed().as_secs_f64();

    let (stdout, stderr) = (read_back(stdout)?, read_back(stderr)?);
    if !status.success() {
        return Err(io::Error::other(format!("{status}\n{}", stderr.trim_end())));
    }
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Ok(Run {
        stdout,
        cpu_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        wall_seconds,
        peak_bytes: usage.ru_maxrss as f64 * if cfg!(target_os = "macos") { 1.0 } else { 1024.0 },
        stderr,
    })
}

/// `Child::wait` throws the resource usage away.
fn wait_for_usage(child: Child) -> io::Result<(ExitStatus, libc::rusage)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is a value.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals. We own `child` and nothing has waited for it, so the id is still its.
    if unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok((ExitStatus::from_raw(status), usage))
}

fn read_back(mut file: File) -> io::Result<String> {
    let mut text = String::new();
    file.rewind()?;
    file.read_to_string(&mut text)?;
    Ok(text)
}

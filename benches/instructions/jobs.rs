//! What is counted, and how: by Valgrind's Cachegrind, with its simulations off.

use crate::support::measure::measure;
use crate::support::programs::{self, Size};
use crate::support::{UNSPECIALISED, bench_folder, cogc};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The scripts of `benches/threads/`, with a count and the rounds of a small run. They print the product.
const THREAD_SCRIPTS: [(&str, [u64; 2]); 4] =
    [("resume", [1000, 300]), ("notify", [1000, 300]), ("sleeping", [1000, 100_000]), ("update", [2000, 1000])];
const FULL_OVER_SMALL: u64 = 30;

enum Work {
    /// Of a built executable. Its runtime is always optimised, however `cogc` was built.
    Running {
        source: PathBuf,
        arguments: Vec<u64>,
        output: String,
    },
    /// Of `cogc` on a project of a thousand lines.
    Checking,
    Starting,
    /// Of one program, with no linking.
    Building(PathBuf),
}

pub struct Job {
    pub key: String,
    /// It runs with specialising off, and must be seen to rise above the baseline of its key.
    pub is_control: bool,
    work: Work,
}

pub fn all(is_small: bool) -> Result<Vec<Job>, String> {
    let (size, scale, label) = if is_small { (Size::Brief, 1, "small") } else { (Size::Full, FULL_OVER_SMALL, "full") };
    let profile = if cfg!(debug_assertions) { "debug" } else { "release" };
    let job = |key: String, work: Work| Job { key, is_control: false, work };
    let mut jobs = vec![
        job(format!("cogc-{profile} build"), Work::Building(bench_folder("programs").join("astar/main.cog"))),
        job(format!("cogc-{profile} check"), Work::Checking),
        job(format!("cogc-{profile} start"), Work::Starting),
    ];
    for program in programs::find()? {
        let (size, output) = program.size_and_output(size).map_err(|why| format!("{}: {why}", program.name))?;
        let (key, source) = (format!("{label} {}", program.name), &program.source);
        let work = || Work::Running { source: source.clone(), arguments: vec![size], output: output.clone() };
        jobs.push(job(key.clone(), work()));
        jobs.extend((program.name == "word_count").then(|| Job { is_control: true, ..job(key, work()) }));
    }
    for (name, [count, rounds]) in THREAD_SCRIPTS {
        let (source, rounds) = (bench_folder("threads").join(format!("{name}.cog")), rounds * scale);
        let work = Work::Running { source, arguments: vec![count, rounds], output: format!("{}\n", count * rounds) };
        jobs.push(job(format!("{label} threads-{name}"), work));
    }
    Ok(jobs)
}

impl Job {
    pub fn title(&self) -> String {
        format!("{}{}", self.key, if self.is_control { ", unspecialised (a control)" } else { "" })
    }

    pub fn count(&self) -> Result<u64, String> {
        let scratch = tempfile::tempdir().map_err(|error| format!("cannot make a folder: {error}"))?;
        let (folder, built) = (scratch.path(), scratch.path().join("built"));
        let project = || programs::write_project(folder, 1).map(|(entry, _)| entry);
        match &self.work {
            Work::Running { source, arguments, output } => {
                measure(
                    cogc("build", source).arg("-o").arg(&built).args(UNSPECIALISED.iter().filter(|_| self.is_control)),
                )?;
                count(Command::new(built).arg("--").args(arguments.iter().map(u64::to_string)), Some(output), folder)
            }
            Work::Checking => count(&cogc("check", &project()?), Some(""), folder),
            Work::Starting => count(cogc("run", &project()?).args(["--", "0"]), None, folder),
            Work::Building(source) => {
                count(cogc("build", source).args(["--emit", "obj", "-o"]).arg(built), Some(""), folder)
            }
        }
    }
}

fn count(command: &Command, output: Option<&str>, folder: &Path) -> Result<u64, String> {
    let mut valgrind = Command::new("valgrind");
    valgrind.current_dir(folder).args(["--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=counts"]);
    let run = measure(valgrind.arg(command.get_program()).args(command.get_args()))?;
    if let Some(output) = output.filter(|output| *output != run.stdout) {
        return Err(format!("it printed {:?}, not {output:?}", run.stdout));
    }
    let counts = std::fs::read_to_string(folder.join("counts")).map_err(|error| error.to_string())?;
    let total = counts.lines().find_map(|line| line.strip_prefix("summary:")?.trim().parse().ok());
    total.ok_or_else(|| "Valgrind gave no count".to_owned())
}

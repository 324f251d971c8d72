//! Counts the instructions of each benchmark and of the compiler, and fails if any has risen above its baseline.
//!
//! Unlike a time, a count is the same however busy the machine is.

mod baseline;
mod jobs;
#[path = "../support/mod.rs"]
mod support;

use baseline::Baseline;
use jobs::Job;
use std::process::ExitCode;
use std::sync::Mutex;

const USAGE: &str = "\
Usage: cargo bench --bench instructions -- [NAME...] [--small] [--refresh]

  NAME       count only what has this in its name
  --small    run the programs at about a thirtieth of their size
  --refresh  write the counts into benches/instructions/baseline.txt";

const MOST_RISE: f64 = 0.03;

fn main() -> ExitCode {
    support::main(USAGE, |words| {
        let (flags, names): (Vec<String>, Vec<String>) = words.iter().cloned().partition(|word| word.starts_with('-'));
        if let Some(flag) = flags.iter().find(|flag| !["--small", "--refresh"].contains(&flag.as_str())) {
            return Err(format!("unknown flag {flag}\n{USAGE}"));
        }
        let has = |flag: &str| flags.iter().any(|given| given == flag);
        let mut jobs = jobs::all(has("--small"))?;
        jobs.retain(|job| support::is_selected(&names, &job.key));
        if jobs.is_empty() { Err("no benchmark has such a name".to_owned()) } else { compare(&jobs, has("--refresh")) }
    })
}

fn count_on_every_core(jobs: &[Job]) -> Vec<Result<u64, String>> {
    let (waiting, counts) = (Mutex::new(jobs.iter().enumerate()), Mutex::new(vec![Ok(0); jobs.len()]));
    let next = || waiting.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                std::iter::from_fn(next)
                    .map(|(index, job)| (index, job.count()))
                    .for_each(|(index, count)| counts.lock().unwrap()[index] = count)
            });
        }
    });
    counts.into_inner().unwrap()
}

/// Gives what went wrong.
fn compare(jobs: &[Job], refreshes: bool) -> Result<Vec<String>, String> {
    let (mut baseline, mut failures) = (Baseline::read()?, Vec::new());
    println!("{:<44}{:>16}{:>10}", "", "instructions", "change");
    for (job, count) in jobs.iter().zip(count_on_every_core(jobs)) {
        let (key, count) = (&job.key, count.map_err(|why| format!("{}: {why}", job.key))?);
        let rise = baseline.get(key).map(|before| count as f64 / before as f64 - 1.0);
        let (title, change) = (job.title(), rise.map_or("new".to_owned(), |rise| format!("{:+.1}%", rise * 100.0)));
        println!("{title:<44}{count:>16}{change:>10}");
        match rise.map(|rise| rise > MOST_RISE) {
            _ if refreshes && !job.is_control => baseline.set(key, count),
            None => failures.push(format!("{title} has no baseline for this processor; add it with --refresh")),
            Some(true) if !job.is_control => {
                failures.push(format!("{title} rose by {change}; if that is meant, use --refresh"))
            }
            Some(false) if job.is_control => failures.push(format!("{title} did not rise, so this check cannot fail")),
            Some(_) => {}
        }
    }
    if refreshes {
        baseline.write()?;
    }
    Ok(failures)
}

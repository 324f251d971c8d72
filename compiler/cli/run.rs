//! `cogc run`.

mod live;
pub mod watch;

use super::Failure;
use super::script::Script;
use crate::codegen::jit::Jit;
use crate::plan::explain::Tally;
use clap::Args;
use cog_runtime::abi::TestMode;
use cog_runtime::runner::{self, Options};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    script: Script,
    /// Stop after this many frames that follow frame 0, or the frame that was loaded
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Sleep between frames, to run 60 a second
    #[arg(long)]
    realtime: bool,
    /// Reload the script's files whenever one is saved. It runs in real time, until it is ended
    #[arg(long, conflicts_with = "explain")]
    watch: bool,
    /// End a hook that runs this long without waiting or returning
    #[arg(long, value_name = "SECONDS", value_parser = runner::parse_seconds)]
    timeout: Option<Duration>,
    /// Save the world to this file when the run ends
    #[arg(long, value_name = "FILE")]
    save: Option<String>,
    /// Go on from the world that was saved to this file
    #[arg(long, value_name = "FILE")]
    load: Option<String>,
    /// At the end, list the lines that stayed generic or kept leaving specialised code, and why
    #[arg(long)]
    explain: bool,
    /// At the end or on Ctrl-C, list time and allocation by function and line, and write a flame graph
    #[arg(long, conflicts_with_all = ["explain", "watch"])]
    profile: bool,
    /// Where --profile writes its flame graph [default: NAME.profile.svg]
    #[arg(long, value_name = "FILE", requires = "profile")]
    flame_graph: Option<PathBuf>,
    /// What the script sees as `args`
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<std::ffi::OsString>,
}

impl Run {
    pub(super) fn perform(self) -> Result<u8, Failure> {
        let Run { script, frames, realtime, watch, timeout, save, load, explain, profile, flame_graph, arguments } =
            self;
        let arguments = arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
        let options = Options {
            frames,
            realtime: realtime || watch,
            timeout,
            root: None,
            save,
            load,
            arguments,
            test_mode: script.test_mode,
        };
        if watch || script.test_mode == TestMode::Reload {
            return live::run(&script, options, watch);
        }
        let (mut plan, prediction) = script.plan(None, false)?;
        if profile {
            return Ok(super::profile::run(plan, prediction, options, flame_graph)?);
        }
        let tally = explain.then(|| Tally::attach(&mut plan));
        let image = plan.image();
        let status = runner::run(image, Box::new(Jit::new(plan, prediction)?), options);
        if let Some(tally) = tally {
            let _ = std::io::stderr().write_all(tally.report().as_bytes());
        }
        Ok(status)
    }
}

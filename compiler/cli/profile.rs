//! `cogc run --profile`.

use super::{Failure, output};
use crate::codegen::jit::Jit;
use crate::plan::Plan;
use crate::plan::profile::{Profile, TimedCompiler};
use crate::predict::Prediction;
use cog_runtime::runner::say;
use cog_runtime::runner::{self, Options, Tool};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

/// As a shell gives for Ctrl-C.
const INTERRUPTED: u8 = 130;

/// Gives the script's exit status.
pub fn run(mut plan: Plan, prediction: Prediction, options: Options, graph: Option<PathBuf>) -> Result<u8, String> {
    let tables = &plan.program.tables;
    let graph = graph.unwrap_or_else(|| format!("{}.profile.svg", tables.entity_name(crate::ir::UnitId(0))).into());
    output::refuse_sources(&graph, &tables.files)?;
    let (profile, image) = (Profile::attach(&mut plan), plan.image());
    let compiler = Box::new(TimedCompiler(Jit::new(plan, prediction)?, profile.clone()));
    let tool = Tool::Profiler(profile.clone());
    let (measured, is_shown) = (profile.clone(), Mutex::new(false));
    let show = Arc::new(move || {
        let mut is_shown = is_shown.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if !std::mem::replace(&mut *is_shown, true) {
            let _ = std::io::stderr().write_all(measured.report().as_bytes());
            output::write(&graph, measured.flame_graph().as_bytes())?;
            say(&format!("\nflame graph: {}", graph.display()));
        }
        Ok::<(), String>(())
    });
    // Most games never end by themselves. If there can be no handler, Ctrl-C only gives no profile.
    let show_early = Arc::clone(&show);
    let _ = ctrlc::set_handler(move || {
        std::process::exit(show_early().map_or_else(|why| Failure::Message(why).show(), |()| INTERRUPTED).into())
    });
    let status = profile.measure(options.realtime, || runner::run_with(tool, image, compiler, options))?;
    show().map(|()| status)
}

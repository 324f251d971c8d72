//! `cogc dap`: runs one script under the debugger, for a client on standard input and output.

use super::script::Script;
use crate::codegen::jit::Jit;
use crate::debugger::{Client, Role, Session, Shared};
use crate::diagnostic;
use crate::gsc::Purpose;
use crate::project::Files;
use clap::Parser;
use cog_runtime::abi::Source;
use cog_runtime::declarations::Declarations;
use cog_runtime::image::Image;
use cog_runtime::inspect::Traps;
use cog_runtime::runner::{self, Options, Tool};
use serde_json::{Value, json};
use std::sync::Arc;

/// Those of `cogc run` that say how to compile a script, and how its frames pass.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Flags {
    #[command(flatten)]
    script: Script,
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    #[arg(long)]
    realtime: bool,
}

/// The session ends the process, when its client disconnects.
pub fn perform() -> Result<u8, String> {
    let (client, traps) = (Client::new(std::io::stdout()), Arc::new(Traps::default()));
    let armed = Arc::clone(&traps);
    let requests = client.read(std::io::stdin(), move || armed.ask_for_attention())?;
    let (session, mut has_run) = (Shared::new(Session::new(client.clone(), requests, traps, Role::Launcher)), false);
    loop {
        let Some(launch) = session.lock().wait_for_launch() else { return Ok(0) };
        let loaded =
            if has_run { Err("this session's script has ended".to_owned()) } else { load(&launch.arguments, &client) };
        client.respond(&launch, loaded.as_ref().map(|_| Value::Null).map_err(String::clone));
        let Ok((image, jit, options)) = loaded else { continue };
        let console = client.clone();
        let output =
            Box::new(move |text: &str, is_error| console.output(if is_error { "stderr" } else { "stdout" }, text));
        let status = runner::run_with(Tool::Debugger(Box::new(session.clone()), output), image, Box::new(jit), options);
        client.event("exited", json!({ "exitCode": status }));
        client.event("terminated", json!({}));
        has_run = true;
    }
}

fn load(launch: &Value, client: &Client) -> Result<(Image, Jit, Options), String> {
    let path = launch["program"].as_str().ok_or("'launch' needs 'program', the path of the script to run")?;
    let strings = |name: &str| match &launch[name] {
        Value::Null => Ok(Vec::new()),
        all => (all.as_array().and_then(|all| all.iter().map(|it| it.as_str().map(str::to_owned)).collect()))
            .ok_or_else(|| format!("'{name}' must be a list of strings")),
    };
    let (arguments, flags): (Vec<String>, _) = (strings("args")?, strings("flags")?);
    let words = flags.iter().map(String::as_str).chain(["--", path]);
    let first_line =
        |error: clap::Error| error.to_string().lines().next().unwrap_or_default().replace("error:", "in 'flags':");
    let Flags { script, frames, realtime } = Flags::try_parse_from(words).map_err(first_line)?;
    let (mut files, is_gsc) = (Files::default(), script.gsc.suit(&script.file)?);
    files.gsc = script.gsc.settings(&script.file, &script.root, Purpose::Run)?;
    let developer = script.developer || launch["developer"] == true;
    let outcome = files.compile(Source::File(&script.file), developer, &Declarations::default())?;
    if !outcome.diagnostics.is_empty() {
        client.output("stderr", &diagnostic::render(&outcome.sources, &outcome.diagnostics, false));
    }
    let program = outcome.program.ok_or_else(|| {
        let first = outcome.diagnostics.iter().find(|report| report.is_error());
        let place = first.and_then(|report| report.place).map(|(file, span)| (&outcome.sources[file], span.start));
        let place =
            place.map_or_else(String::new, |(file, offset)| format!("{}:{}: ", file.path, file.line_of(offset)));
        place + first.map_or("the script has mistakes", |report| &report.message)
    })?;
    let (plan, prediction) = script.plan_compiled(program, is_gsc, false)?;
    Ok((plan.image(), Jit::new(plan, prediction)?, Options { arguments, frames, realtime, ..Options::default() }))
}

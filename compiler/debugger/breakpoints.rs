//! Line breakpoints: where each really is, and whether a thread that comes to one stops.

use super::client::{Answer, Request};
use super::evaluate::Evaluator;
use super::session::Session;
use cog_runtime::image::{FileId, Outline};
use cog_runtime::inspect::Inspector;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Default)]
pub struct Breakpoints {
    /// By real path.
    files: FxHashMap<PathBuf, Vec<Breakpoint>>,
    /// How the client spells each of those.
    pub spellings: FxHashMap<PathBuf, String>,
    last_id: u64,
    /// The program that they were placed in.
    program: Option<Arc<Outline>>,
}

#[derive(Clone)]
struct Breakpoint {
    id: u64,
    asked_line: u32,
    /// The first line from there on that has code, or why there is none.
    line: Result<u32, String>,
    condition: Option<String>,
    wanted_hits: Result<RangeInclusive<u64>, String>,
    hits: u64,
    /// Shown in place of stopping.
    message: Option<String>,
}

fn wanted_hits(text: Option<String>) -> Result<RangeInclusive<u64>, String> {
    let Some(text) = text else { return Ok(0..=u64::MAX) };
    let (operator, count) = text.split_at(text.find(|it: char| it.is_ascii_digit()).unwrap_or(0));
    match (operator.trim(), count.parse::<u32>().map(u64::from)) {
        ("" | "==", Ok(count)) => Ok(count..=count),
        (">=", Ok(count)) => Ok(count..=u64::MAX),
        (">", Ok(count)) => Ok(count + 1..=u64::MAX),
        _ => Err("a hit count is written as 5, >= 5 or > 5".to_owned()),
    }
}

impl Session {
    fn describe(&self, breakpoint: &Breakpoint) -> Value {
        let line = (*breakpoint.line.as_ref().unwrap_or(&breakpoint.asked_line) + self.firsts.0).saturating_sub(1);
        let mut described = json!({ "id": breakpoint.id, "verified": breakpoint.line.is_ok(), "line": line });
        if let Err(why) = &breakpoint.line {
            described["message"] = json!(why);
        }
        described
    }

    /// Finds the lines of a file's breakpoints, and arms those in place of `before`.
    fn place(&self, file: &Path, before: &[Breakpoint], now: &mut [Breakpoint], world: Option<&Inspector>) {
        let lines = world.and_then(|world| {
            let files = world.image().tables.files.iter().enumerate();
            let same = files.filter(|(_, own)| self.traps.real_path(own) == file);
            same.map(|(id, _)| world.trap_lines(FileId::new(id))).reduce(|all, more| [all, more].concat())
        });
        before.iter().flat_map(|it| &it.line).for_each(|line| self.traps.arm_line(file, *line, false));
        for breakpoint in now {
            let found = lines.as_ref().ok_or("no script has been loaded from this file yet").and_then(|lines| {
                let later = lines.iter().copied().filter(|line| *line >= breakpoint.asked_line);
                later.min().ok_or("there is no code on this line, or after it")
            });
            breakpoint.line = breakpoint.wanted_hits.clone().and(found.map_err(str::to_owned));
            breakpoint.line.iter().for_each(|line| self.traps.arm_line(file, *line, true));
        }
    }

    pub(super) fn set_breakpoints(&mut self, request: &Request, world: Option<&Inspector>) -> Answer {
        let source = &request.arguments["source"];
        let spelling =
            source["path"].as_str().or(source["name"].as_str()).ok_or("'setBreakpoints' needs a source with a path")?;
        let (file, mut breakpoints) = (self.traps.real_path(spelling), Vec::new());
        let by_line =
            request.arguments["lines"].as_array().map(|all| all.iter().map(|line| json!({ "line": line })).collect());
        for asked in request.arguments["breakpoints"].as_array().cloned().or(by_line).unwrap_or_default() {
            let line =
                asked["line"].as_u64().and_then(|line| i32::try_from(line).ok()).ok_or("a breakpoint needs a line")?;
            let text = |name: &str| asked[name].as_str().map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned);
            self.breakpoints.last_id += 1;
            breakpoints.push(Breakpoint {
                id: self.breakpoints.last_id,
                asked_line: line as u32 + 1 - self.firsts.0,
                line: Err(String::new()),
                condition: text("condition"),
                wanted_hits: wanted_hits(text("hitCondition")),
                hits: 0,
                message: text("logMessage"),
            });
        }
        self.place(&file, self.breakpoints.files.get(&file).map_or(&[], Vec::as_slice), &mut breakpoints, world);
        let described: Vec<Value> = breakpoints.iter().map(|breakpoint| self.describe(breakpoint)).collect();
        self.breakpoints.spellings.insert(file.clone(), spelling.to_owned());
        self.breakpoints.files.insert(file, breakpoints);
        Ok(json!({ "breakpoints": described }))
    }

    /// Places every breakpoint again if a script has been loaded or reloaded.
    pub(super) fn follow_program(&mut self, world: &Inspector) {
        let outline = &world.image().outline;
        if self.breakpoints.program.replace(Arc::clone(outline)).is_some_and(|known| Arc::ptr_eq(&known, outline)) {
            return;
        }
        self.declared = Default::default();
        for (file, before) in std::mem::take(&mut self.breakpoints.files) {
            let mut now = before.clone();
            self.place(&file, &before, &mut now, Some(world));
            for (moved, _) in now.iter().zip(&before).filter(|(now, before)| now.line != before.line) {
                self.client.event("breakpoint", json!({ "reason": "changed", "breakpoint": self.describe(moved) }));
            }
            self.breakpoints.files.insert(file, now);
        }
    }

    /// The ids of those that stop the running thread where it stands.
    pub(super) fn breakpoints_hit(&mut self, world: &mut Inspector) -> Vec<u64> {
        let (Some(place), mut hit) = (world.running_place(), Vec::new()) else { return Vec::new() };
        let file = self.traps.real_path(&world.image().tables.files[place.file.index()]);
        for breakpoint in
            self.breakpoints.files.get_mut(&file).into_iter().flatten().filter(|it| it.line == Ok(place.line))
        {
            // Each call of a hook is a new thread, which must not be kept for having been looked at.
            world.forget_ended_threads();
            let frame = world.running_thread().and_then(|thread| world.frames(thread)?.next());
            let mut evaluator = Evaluator { world, frame, declared: &mut self.declared, may_call: true };
            match breakpoint.condition.as_ref().map(|condition| evaluator.evaluate(condition)) {
                Some(Ok(answer)) if !evaluator.world.is_truthy(answer) => continue,
                Some(Err(why)) => {
                    self.client
                        .output("stderr", &format!("error: the condition on line {} failed: {why}\n", place.line));
                    hit.push(breakpoint.id);
                    continue;
                }
                _ => breakpoint.hits += 1,
            }
            match &breakpoint.message {
                _ if !breakpoint.wanted_hits.as_ref().is_ok_and(|wanted| wanted.contains(&breakpoint.hits)) => {}
                Some(message) => self.client.output("console", &(evaluator.fill_in(message) + "\n")),
                None => hit.push(breakpoint.id),
            }
        }
        hit
    }
}

//! The requests that look into a stopped script. The numbers that they give out last until it goes on.

use super::client::{Answer, Request};
use super::evaluate::Evaluator;
use super::session::Session;
use cog_runtime::inspect::{Held, Inspector, StackFrame, ThreadNumber, Variable};
use serde_json::{Value, json};

/// For a client that asks for all the parts of a value. Arrays can be paged through, and maps indexed in an expression.
const MOST_PARTS: usize = 10_000;

#[derive(Clone, Copy)]
enum Container {
    Locals,
    Globals,
    Value(Held),
}

pub struct Stopped {
    /// What was thrown, and whether something will catch it.
    error: Option<(Held, bool)>,
    frames: Vec<StackFrame>,
    /// Each with the frame in which a new value for one of its parts is evaluated.
    containers: Vec<(Container, Option<StackFrame>)>,
}

pub fn thread_of(request: &Request) -> ThreadNumber {
    request.number("threadId").and_then(|number| number.try_into().ok()).unwrap_or(0)
}

/// Numbers start at 1, since 0 means none.
fn numbered<T: Copy>(all: &[T], request: &Request, name: &str) -> Result<T, String> {
    let found = request.number(name).and_then(|number| all.get(number.checked_sub(1)?));
    found.copied().ok_or_else(|| format!("'{name}' is not one that was given out since the script stopped"))
}

impl Stopped {
    pub fn new(error: Option<(Held, bool)>) -> Stopped {
        Stopped { error, frames: Vec::new(), containers: Vec::new() }
    }

    /// Gives none for a request that is not one of these.
    pub fn answer(&mut self, session: &mut Session, world: &mut Inspector, request: &Request) -> Option<Answer> {
        Some(match &*request.command {
            "stackTrace" => self.stack_trace(session, world, request),
            "scopes" => self.scopes(world, request),
            "variables" => self.variables(world, request),
            "setVariable" => self.set_variable(session, world, request),
            "evaluate" => self.evaluate(session, world, request),
            "exceptionInfo" => {
                self.error.ok_or_else(|| "the script did not stop at an error".to_owned()).map(|(thrown, is_caught)| {
                    let mode = if is_caught { "always" } else { "unhandled" };
                    json!({ "exceptionId": "error", "description": world.text(thrown), "breakMode": mode })
                })
            }
            _ => return None,
        })
    }

    fn stack_trace(&mut self, session: &Session, world: &Inspector, request: &Request) -> Answer {
        let thread = thread_of(request);
        let frames: Vec<StackFrame> =
            world.frames(thread).ok_or_else(|| format!("there is no thread {thread}"))?.collect();
        let levels = request.number("levels").filter(|levels| *levels > 0).unwrap_or(usize::MAX);
        let describe = |frame: &StackFrame| {
            self.frames.push(*frame);
            let file = session.traps.real_path(&world.image().tables.files[frame.place.file.index()]);
            let path = session.breakpoints.spellings.get(&file).cloned().unwrap_or_else(|| file.display().to_string());
            json!({
                "id": self.frames.len(),
                "name": world.function_name(frame.function),
                "source": { "name": file.file_name().map(|name| name.to_string_lossy()), "path": path.trim_start_matches(r"\\?\") },
                "line": (frame.place.line + session.firsts.0).saturating_sub(1),
                "column": session.firsts.1,
            })
        };
        let shown: Vec<Value> =
            frames.iter().skip(request.number("startFrame").unwrap_or(0)).take(levels).map(describe).collect();
        Ok(json!({ "stackFrames": shown, "totalFrames": frames.len() }))
    }

    fn reference(&mut self, container: Container, frame: Option<StackFrame>) -> usize {
        self.containers.push((container, frame));
        self.containers.len()
    }

    fn scopes(&mut self, world: &mut Inspector, request: &Request) -> Answer {
        let frame = numbered(&self.frames, request, "frameId")?;
        let script = world.state_of(&frame).map(|state| ("Script", Container::Value(state)));
        let all = [Some(("Locals", Container::Locals)), script, Some(("World", Container::Globals))];
        let describe = |(name, container)| json!({ "name": name, "variablesReference": self.reference(container, Some(frame)), "expensive": false });
        let mut scopes: Vec<Value> = all.into_iter().flatten().map(describe).collect();
        scopes[0]["presentationHint"] = json!("locals");
        Ok(json!({ "scopes": scopes }))
    }

    /// `key` is what the response calls the value's text.
    fn describe(&mut self, world: &Inspector, value: Held, frame: Option<StackFrame>, key: &str) -> Value {
        let reference = if world.has_parts(value) { self.reference(Container::Value(value), frame) } else { 0 };
        let mut described =
            json!({ key: world.summary(value), "type": world.type_name(value), "variablesReference": reference });
        if world.is_array(value) {
            described["indexedVariables"] = json!(world.length(value));
        }
        described
    }

    fn variables(&mut self, world: &mut Inspector, request: &Request) -> Answer {
        let (container, frame) = numbered(&self.containers, request, "variablesReference")?;
        let is_indexed = matches!(container, Container::Value(value) if world.is_array(value));
        let is_wanted = request.text("filter").map_or(true, |filter| (filter == "indexed") == is_indexed);
        let count = request.number("count").filter(|count| *count > 0).unwrap_or(MOST_PARTS).min(MOST_PARTS);
        let start = request.number("start").unwrap_or(0);
        let parts = parts_of(world, container, frame, start, if is_wanted { count } else { 0 });
        let describe = |part: Variable| {
            let mut described = self.describe(world, part.value, frame, "value");
            described["name"] = json!(part.name);
            described
        };
        Ok(json!({ "variables": parts.into_iter().map(describe).collect::<Vec<_>>() }))
    }

    fn set_variable(&mut self, session: &mut Session, world: &mut Inspector, request: &Request) -> Answer {
        let ((container, frame), name) =
            (numbered(&self.containers, request, "variablesReference")?, request.text("name")?);
        let start = match container {
            Container::Value(value) if world.is_array(value) => name.parse().unwrap_or(0),
            _ => 0,
        };
        let part = parts_of(world, container, frame, start, MOST_PARTS).into_iter().find(|part| part.name == name);
        let part = part.ok_or_else(|| format!("there is no '{name}' here"))?;
        let value = Evaluator { world, frame, declared: &mut session.declared, may_call: true }
            .evaluate(request.text("value")?)?;
        let stored = world.set(&part, value)?;
        Ok(self.describe(world, stored, frame, "value"))
    }

    fn evaluate(&mut self, session: &mut Session, world: &mut Inspector, request: &Request) -> Answer {
        let frame = match request.arguments["frameId"] {
            Value::Null => world.running_thread().and_then(|thread| world.frames(thread)?.next()),
            _ => Some(numbered(&self.frames, request, "frameId")?),
        };
        // Moving the mouse must not change the game.
        let may_call = request.arguments["context"] != "hover";
        let value = Evaluator { world, frame, declared: &mut session.declared, may_call }
            .evaluate(request.text("expression")?)?;
        Ok(self.describe(world, value, frame, "result"))
    }
}

fn parts_of(
    world: &mut Inspector,
    container: Container,
    frame: Option<StackFrame>,
    start: usize,
    count: usize,
) -> Vec<Variable> {
    let all = match container {
        Container::Value(value) => return world.parts(value, start..start.saturating_add(count)),
        Container::Locals => frame.map(|frame| world.locals(&frame)).unwrap_or_default(),
        Container::Globals => world.globals(),
    };
    all.into_iter().skip(start).take(count).collect()
}

//! One client's session: when to stop, and the requests that do not need a stopped script.

use super::breakpoints::Breakpoints;
use super::client::{Answer, Client, Request};
use super::names::Declared;
use super::stopped::Stopped;
use cog_runtime::inspect::{Debugger, Event, Inspector, ThreadNumber, Trap, Traps};
use serde_json::{Value, json};
use std::sync::mpsc::{Receiver, TryRecvError};
use std::sync::{Arc, Mutex, MutexGuard};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// `cogc dap`: the script waits for the client, and the process ends with the session.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    Launcher,
    /// The game runs before the client comes, and after it has gone.
    Host,
}

/// What a running script is on its way to.
#[derive(Clone, Copy)]
enum Goal {
    Breakpoint,
    /// The next line of any thread, with the reason to give.
    Anywhere(&'static str),
    /// The thread's next line in a frame no higher than `highest`, or its return from the frame at `height`.
    Step {
        thread: ThreadNumber,
        height: usize,
        highest: usize,
    },
}

pub struct Session {
    pub client: Client,
    pub(super) traps: Arc<Traps>,
    pub(super) breakpoints: Breakpoints,
    pub(super) declared: Declared,
    /// What the client calls the first line, and the first column.
    pub(super) firsts: (u32, u32),
    requests: Receiver<Request>,
    role: Role,
    goal: Goal,
    /// Whether to stop at errors that nothing will catch, and at all of them.
    stops_at_errors: (bool, bool),
    /// The client asked to run without debugging.
    never_stops: bool,
    is_configured: bool,
    is_over: bool,
    /// Called when the client has set its breakpoints.
    pub(super) on_configured: Option<Box<dyn FnOnce() + Send>>,
}

#[derive(Clone)]
pub struct Shared(Arc<Mutex<Session>>);

impl Shared {
    pub fn new(session: Session) -> Shared {
        Shared(Arc::new(Mutex::new(session)))
    }

    pub fn lock(&self) -> MutexGuard<'_, Session> {
        self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}

impl Debugger for Shared {
    fn traps(&self) -> Arc<Traps> {
        Arc::clone(&self.lock().traps)
    }

    fn notice(&mut self, world: &mut Inspector, event: Event) {
        self.lock().notice(world, event);
    }
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsHitConditionalBreakpoints": true,
        "supportsLogPoints": true,
        "supportsSetVariable": true,
        "supportsEvaluateForHovers": true,
        "supportsExceptionInfoRequest": true,
        "supportsDelayedStackTraceLoading": true,
        "exceptionBreakpointFilters": [
            { "filter": "uncaught", "label": "Errors that nothing catches", "default": true },
            { "filter": "all", "label": "All errors", "default": false },
        ],
    })
}

impl Session {
    pub fn new(client: Client, requests: Receiver<Request>, traps: Arc<Traps>, role: Role) -> Session {
        Session {
            client,
            traps,
            breakpoints: Breakpoints::default(),
            declared: Declared::default(),
            firsts: (1, 1),
            requests,
            role,
            goal: Goal::Breakpoint,
            stops_at_errors: (true, false),
            never_stops: false,
            is_configured: false,
            is_over: false,
            on_configured: None,
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.is_over
    }

    fn end(&mut self) {
        if self.role == Role::Launcher {
            std::process::exit(0);
        }
        self.is_over = true;
        self.aim_at(Goal::Breakpoint);
    }

    fn aim_at(&mut self, goal: Goal) {
        self.goal = goal;
        self.traps.set_stepping(!matches!(goal, Goal::Breakpoint));
    }

    fn next_request(&mut self, waits: bool) -> Option<Request> {
        let received = match waits {
            _ if self.is_over => return None,
            true => self.requests.recv().map_err(|_| TryRecvError::Disconnected),
            false => self.requests.try_recv(),
        };
        received
            .inspect_err(|why| {
                if *why == TryRecvError::Disconnected {
                    self.end()
                }
            })
            .ok()
    }

    /// Answers requests while there is no world, until one is a `launch`.
    #[cfg(feature = "cli")]
    pub fn wait_for_launch(&mut self) -> Option<Request> {
        loop {
            let request = self.next_request(true)?;
            if request.command == "launch" {
                self.never_stops = request.flag("noDebug") == Some(true);
                let stops = request.flag("stopOnEntry") == Some(true) && !self.never_stops;
                self.aim_at(if stops { Goal::Anywhere("entry") } else { Goal::Breakpoint });
                return Some(request);
            }
            self.serve(&request, None);
        }
    }

    fn serve(&mut self, request: &Request, world: Option<&mut Inspector>) {
        let answer = self.answer(request, world);
        self.client.respond(request, answer);
        match &*request.command {
            "initialize" => self.client.event("initialized", json!({})),
            "disconnect" => self.end(),
            _ => {}
        }
    }

    fn answer(&mut self, request: &Request, world: Option<&mut Inspector>) -> Answer {
        match &*request.command {
            "initialize" => {
                let first = |name: &str| request.flag(name).unwrap_or(true).into();
                self.firsts = (first("linesStartAt1"), first("columnsStartAt1"));
                return Ok(capabilities());
            }
            "attach" if self.role == Role::Host => {}
            "attach" => {
                return Err("'cogc dap' launches a script; to attach, connect to the game's own port".to_owned());
            }
            "launch" => return Err("a script is running already, so this debugger cannot launch one".to_owned()),
            "configurationDone" => {
                self.is_configured = true;
                self.on_configured.take().into_iter().for_each(|notify| notify());
            }
            "setBreakpoints" => return self.set_breakpoints(request, world.as_deref()),
            "setExceptionBreakpoints" => {
                let has =
                    |name: &str| request.arguments["filters"].as_array().is_some_and(|all| all.contains(&json!(name)));
                self.stops_at_errors = (has("uncaught"), has("all"));
            }
            "threads" => {
                let mut threads = world.map(|world| world.threads()).unwrap_or_default();
                // A client needs a thread to ask for a pause.
                threads.extend(threads.is_empty().then(|| (1, "scripts".to_owned())));
                let threads: Vec<Value> =
                    threads.into_iter().map(|(id, name)| json!({ "id": id, "name": name })).collect();
                return Ok(json!({ "threads": threads }));
            }
            "pause" => self.aim_at(Goal::Anywhere("pause")),
            "disconnect" => {}
            "continue" => {
                self.aim_at(Goal::Breakpoint);
                return Ok(json!({ "allThreadsContinued": true }));
            }
            "next" | "stepIn" | "stepOut" | "stackTrace" | "scopes" | "variables" | "setVariable" | "evaluate"
            | "exceptionInfo" => return Err("the script is not stopped".to_owned()),
            other => return Err(format!("this debugger has no request '{other}'")),
        }
        Ok(Value::Null)
    }

    fn notice(&mut self, world: &mut Inspector, event: Event) {
        self.follow_program(world);
        while let Some(request) = self.next_request(self.role == Role::Launcher && !self.is_configured) {
            self.serve(&request, Some(world));
        }
        if self.is_over || self.never_stops {
            return;
        }
        let stop = match event {
            Event::Idle => None,
            Event::Error { thrown, is_caught } => (self.stops_at_errors.1 || self.stops_at_errors.0 && !is_caught)
                .then(|| json!({ "reason": "exception", "text": world.text(thrown), "description": "Stopped at an error" })),
            Event::Trap(trap) => self.reason_to_stop(world, trap),
        };
        if let Some(stop) = stop {
            let error = if let Event::Error { thrown, is_caught } = event { Some((thrown, is_caught)) } else { None };
            self.stop(world, stop, Stopped::new(error));
        }
    }

    fn reason_to_stop(&mut self, world: &mut Inspector, trap: Trap) -> Option<Value> {
        let hit = if trap == Trap::Returned { Vec::new() } else { self.breakpoints_hit(world) };
        if !hit.is_empty() {
            return Some(json!({ "reason": "breakpoint", "hitBreakpointIds": hit }));
        }
        let is_line = trap != Trap::Returned;
        let reason = match self.goal {
            _ if trap == Trap::Statement => Some("breakpoint"),
            Goal::Breakpoint => None,
            Goal::Anywhere(reason) => is_line.then_some(reason),
            Goal::Step { thread, height, highest } => match world.height_if_running(thread) {
                Some(now) => now < height || is_line && now <= highest,
                // A step in follows a thread that this one sets off. After its end, any thread's line is the next.
                None => is_line && (world.has_ended(thread) || highest > height && world.is_under_way(thread)),
            }
            .then_some("step"),
        };
        reason.map(|reason| json!({ "reason": reason }))
    }

    /// Answers requests until one lets the script go on.
    fn stop(&mut self, world: &mut Inspector, mut event: Value, mut stopped: Stopped) {
        self.aim_at(Goal::Breakpoint);
        world.forget_ended_threads();
        (event["threadId"], event["allThreadsStopped"]) = (json!(world.running_thread()), json!(true));
        self.client.event("stopped", event);
        while let Some(request) = self.next_request(true) {
            match &*request.command {
                "continue" => return self.serve(&request, Some(world)),
                "next" | "stepIn" | "stepOut" => match step(&request, world) {
                    Ok(goal) => {
                        self.aim_at(goal);
                        return self.client.respond(&request, Ok(Value::Null));
                    }
                    Err(why) => self.client.respond(&request, Err(why)),
                },
                "pause" => self.client.respond(&request, Ok(Value::Null)),
                _ => match stopped.answer(self, world, &request) {
                    Some(answer) => self.client.respond(&request, answer),
                    None => self.serve(&request, Some(world)),
                },
            }
        }
    }
}

fn step(request: &Request, world: &Inspector) -> Result<Goal, String> {
    let thread = super::stopped::thread_of(request);
    let top = world.frames(thread).and_then(|mut frames| frames.next());
    let height = top.ok_or_else(|| format!("there is no thread {thread}"))?.height;
    let highest = match &*request.command {
        "stepIn" => usize::MAX,
        "next" => height,
        _ => height - 1,
    };
    Ok(Goal::Step { thread, height, highest })
}

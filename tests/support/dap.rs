//! A client of the Debug Adapter Protocol, which holds every message to the specification's base rules.

use serde_json::{Value, json};
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    pub stream: Box<dyn Write + Send>,
    messages: Receiver<Value>,
    sent: u64,
    received: u64,
    events: VecDeque<Value>,
    /// The text of every `output` event.
    pub output: String,
    /// The thread that stopped last, and the frame that requests are about.
    pub thread: Value,
    pub frame: Value,
}

fn read_message(input: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    (0..2).try_for_each(|_| input.read_line(&mut header).ok().filter(|count| *count > 0).map(drop))?;
    let length = header.strip_prefix("Content-Length: ").and_then(|rest| rest.strip_suffix("\r\n\r\n"));
    let mut body = vec![0; length.expect("only messages are sent").parse().unwrap()];
    input.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}

impl Client {
    /// Goes through `initialize` and its event.
    pub fn new(input: impl Read + Send + 'static, output: impl Write + Send + 'static, options: Value) -> Client {
        let ((sender, messages), mut input) = (channel(), BufReader::new(input));
        std::thread::spawn(move || std::iter::from_fn(|| read_message(&mut input)).try_for_each(|it| sender.send(it)));
        let (stream, (sent, received, events, output, thread, frame)) = (Box::new(output), Default::default());
        let mut client = Client { stream, messages, sent, received, events, output, thread, frame };
        assert_eq!(client.ask("initialize", options)["supportsConfigurationDoneRequest"], true);
        assert!(client.events.is_empty(), "nothing may come before the response to initialize");
        client.event("initialized");
        client
    }

    /// Gives a response, and keeps anything else.
    #[track_caller]
    fn receive(&mut self) -> Option<Value> {
        let message = self.messages.recv_timeout(PATIENCE).expect("the debugger says something");
        self.received += 1;
        assert_eq!(message["seq"], self.received);
        match (message["type"].as_str(), message["event"].as_str()) {
            (Some("response"), _) => return Some(message),
            (Some("event"), Some("output")) => self.output += message["body"]["output"].as_str().unwrap(),
            (Some("event"), Some(_)) => self.events.push_back(message),
            _ => panic!("{message} is neither a response nor an event"),
        }
        None
    }

    #[track_caller]
    pub fn try_to_ask(&mut self, command: &str, arguments: Value) -> Result<Value, String> {
        self.sent += 1;
        let body =
            json!({ "seq": self.sent, "type": "request", "command": command, "arguments": arguments }).to_string();
        self.stream.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).unwrap();
        let mut response = loop {
            if let Some(response) = self.receive() {
                break response;
            }
        };
        assert_eq!((&response["request_seq"], &response["command"]), (&json!(self.sent), &json!(command)));
        match response["success"].as_bool().unwrap() {
            true => Ok(response["body"].take()),
            false => Err(response["message"].as_str().unwrap().to_owned()),
        }
    }

    #[track_caller]
    pub fn ask(&mut self, command: &str, arguments: Value) -> Value {
        self.try_to_ask(command, arguments).unwrap()
    }

    /// The body of the next event, which has this name. Changes to breakpoints are passed over unless they are asked for.
    #[track_caller]
    pub fn event(&mut self, name: &str) -> Value {
        loop {
            match self.events.pop_front() {
                Some(mut event) if event["event"] == name => return event["body"].take(),
                Some(event) => {
                    assert_eq!(event["event"], "breakpoint", "expected {name}, got {event} after {:?}", self.output)
                }
                None => assert_eq!(self.receive(), None, "nothing was asked"),
            }
        }
    }

    #[track_caller]
    pub fn set_breakpoints(&mut self, file: &Path, breakpoints: Value) -> Value {
        self.ask("setBreakpoints", json!({ "source": { "path": file }, "breakpoints": breakpoints }))["breakpoints"]
            .take()
    }

    /// A thread's frames, as `name:line`. The one at `level` is chosen for later requests.
    #[track_caller]
    pub fn stack(&mut self, thread: &Value, level: usize) -> String {
        let frames = self.ask("stackTrace", json!({ "threadId": thread }))["stackFrames"].take();
        self.frame = frames[level]["id"].clone();
        let shown = |frame: &Value| format!("{}:{}", frame["name"].as_str().unwrap(), frame["line"]);
        frames.as_array().unwrap().iter().map(shown).collect::<Vec<_>>().join(" < ")
    }

    /// Waits for a stop, and gives the stack there.
    #[track_caller]
    pub fn stopped(&mut self, reason: &str) -> String {
        let event = self.event("stopped");
        self.thread = event["threadId"].clone();
        let stack = self.stack(&event["threadId"], 0);
        assert_eq!(event["reason"], reason, "{event} at {stack}");
        stack
    }

    #[track_caller]
    pub fn go(&mut self, command: &str) -> &mut Client {
        self.ask(command, json!({ "threadId": self.thread }));
        self
    }

    #[track_caller]
    pub fn scope(&mut self, name: &str) -> Value {
        let scopes = self.ask("scopes", json!({ "frameId": self.frame }))["scopes"].take();
        scopes.as_array().unwrap().iter().find(|scope| scope["name"] == name).unwrap()["variablesReference"].clone()
    }

    #[track_caller]
    pub fn variables(&mut self, arguments: Value) -> String {
        let shown = |it: &Value| format!("{}={}", it["name"].as_str().unwrap(), it["value"].as_str().unwrap());
        self.ask("variables", arguments)["variables"]
            .as_array()
            .unwrap()
            .iter()
            .map(shown)
            .collect::<Vec<_>>()
            .join("; ")
    }

    #[track_caller]
    pub fn shown_in(&mut self, scope: &str) -> String {
        let reference = self.scope(scope);
        self.variables(json!({ "variablesReference": reference }))
    }

    /// The value's text, or `error: ` and why there is none.
    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> String {
        match self.try_to_ask("evaluate", json!({ "expression": expression, "frameId": self.frame, "context": "repl" }))
        {
            Ok(body) => body["result"].as_str().unwrap().to_owned(),
            Err(why) => format!("error: {why}"),
        }
    }
}

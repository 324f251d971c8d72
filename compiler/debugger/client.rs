//! The protocol's messages, on any pair of streams.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};

const LONGEST_HEADER: u64 = 1 << 10;
const LONGEST_MESSAGE: u64 = 16 << 20;

pub struct Request {
    sequence: Value,
    pub command: String,
    pub arguments: Value,
}

pub type Answer = Result<Value, String>;

impl Request {
    pub fn number(&self, name: &str) -> Option<usize> {
        self.arguments[name].as_u64().and_then(|number| number.try_into().ok())
    }

    pub fn text(&self, name: &str) -> Result<&str, String> {
        self.arguments[name].as_str().ok_or_else(|| format!("'{}' needs a string for '{name}'", self.command))
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.arguments[name].as_bool()
    }
}

/// The stream to the client, and the number of the last message.
#[derive(Clone)]
pub struct Client(Arc<Mutex<(Box<dyn Write + Send>, u64)>>);

impl Client {
    pub fn new(output: impl Write + Send + 'static) -> Client {
        Client(Arc::new(Mutex::new((Box::new(output), 0))))
    }

    /// Reads requests on a thread of its own. `wake` is called after each, and once more when there will be no others.
    pub fn read(
        &self,
        input: impl Read + Send + 'static,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Receiver<Request>, String> {
        let ((sender, requests), client) = (channel(), self.clone());
        let read_all = move || {
            let mut input = BufReader::new(input);
            while let Some(body) = read_body(&mut input).unwrap_or_else(|why| {
                client.output("important", &format!("error: the debugger cannot read its client: {why}\n"));
                None
            }) {
                match serde_json::from_slice::<Value>(&body) {
                    Ok(mut message) if message["type"] == "request" => {
                        let command = message["command"].as_str().unwrap_or_default().to_owned();
                        let request = Request {
                            sequence: message["seq"].take(),
                            command,
                            arguments: message["arguments"].take(),
                        };
                        if sender.send(request).is_err() {
                            break;
                        }
                        wake();
                    }
                    Ok(_) => {}
                    Err(why) => client.output("important", &format!("error: a message is not JSON: {why}\n")),
                }
            }
            drop(sender);
            wake();
        };
        let reader = std::thread::Builder::new().spawn(read_all);
        reader.map(|_| requests).map_err(|error| format!("cannot start the debugger's thread: {error}"))
    }

    /// A client that has gone is noticed by the reader.
    fn send(&self, mut message: Value) {
        let (output, sequence) = &mut *self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        *sequence += 1;
        message["seq"] = json!(*sequence);
        let body = message.to_string();
        let _ = output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
        let _ = output.flush();
    }

    pub fn respond(&self, request: &Request, answer: Answer) {
        let mut message = json!({
            "type": "response", "request_seq": request.sequence, "command": request.command, "success": answer.is_ok(),
        });
        match answer {
            Ok(Value::Null) => {}
            Ok(body) => message["body"] = body,
            Err(why) => {
                // In a format, braces name variables.
                let shown = matches!(&*request.command, "launch" | "attach");
                let error = json!({ "id": 1, "format": "{_why}", "variables": { "_why": why }, "showUser": shown });
                (message["message"], message["body"]) = (json!(why), json!({ "error": error }));
            }
        }
        self.send(message);
    }

    pub fn event(&self, name: &str, body: Value) {
        self.send(json!({ "type": "event", "event": name, "body": body }));
    }

    pub fn output(&self, category: &str, text: &str) {
        self.event("output", json!({ "category": category, "output": text }));
    }
}

/// Gives none at the end of the stream. Any other header is refused, so a web page's request to a host's port never gets as far as its body.
fn read_body(input: &mut impl BufRead) -> Result<Option<Vec<u8>>, String> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.by_ref().take(LONGEST_HEADER).read_line(&mut line).map_err(|error| error.to_string())? == 0 {
            return Ok(None);
        }
        match line.trim_end().split_once(':') {
            None if line.trim_end().is_empty() => break,
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse::<u64>().ok()
            }
            Some((name, _)) if name.eq_ignore_ascii_case("Content-Type") => {}
            _ => return Err("a message must start with a Content-Length header".to_owned()),
        }
    }
    let length = length.filter(|length| *length <= LONGEST_MESSAGE);
    let length = length.ok_or_else(|| format!("a message needs a Content-Length of at most {LONGEST_MESSAGE}"))?;
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).map_err(|error| error.to_string())?;
    Ok((body.len() as u64 == length).then_some(body))
}

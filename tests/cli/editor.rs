//! An editor for the tests: it starts `cogc lsp`, and speaks the protocol to it.

use super::project::Project;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// Marks the cursor in a text.
pub const CURSOR: char = '¦';

pub struct Editor {
    pub project: Project,
    server: Child,
    messages: Receiver<Value>,
    /// Those that came while an answer was awaited.
    published: Vec<Value>,
    versions: HashMap<String, u64>,
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let header: Vec<String> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; header.first()?.strip_prefix("Content-Length: ")?.parse().ok()?];
    Read::read_exact(output, &mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

/// The text without its cursor, and that as a position.
pub fn split(marked: &str) -> (String, Value) {
    let before = marked.split(CURSOR).next().unwrap().replace("\r\n", "\n");
    let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
    (marked.replace(CURSOR, ""), json!({ "line": before.matches('\n').count(), "character": character }))
}

/// As `line:from-to`, for one that is on one line.
pub fn spell(range: &Value) -> String {
    format!("{}:{}-{}", range["start"]["line"], range["start"]["character"], range["end"]["character"])
}

impl Editor {
    pub fn before_initializing(project: Project) -> Editor {
        let mut server = project.command(&["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|message| sender.send(message))
        });
        Editor { project, server, messages, published: Vec::new(), versions: HashMap::new() }
    }

    pub fn new(project: Project) -> Editor {
        let mut editor = Editor::before_initializing(project);
        let capabilities = json!({ "textDocument": {
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "signatureHelp": { "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } },
        }});
        editor.request("initialize", json!({ "capabilities": capabilities, "rootUri": editor.uri("") }));
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.project.path(name).display().to_string().replace('\\', "/");
        format!("file:///{}", path.trim_start_matches('/').replace(' ', "%20").replace('é', "%C3%A9"))
    }

    pub fn send(&mut self, body: &str) {
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        self.messages.recv_timeout(Duration::from_secs(60)).expect("the server should answer")
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Gives the whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params }).to_string());
        loop {
            match self.receive() {
                response if response["id"] == 7 => return response,
                notification => self.published.push(notification),
            }
        }
    }

    /// Opens the document, or replaces its text.
    pub fn show(&mut self, name: &str, text: &str) {
        if self.versions.contains_key(name) {
            return self.change(name, json!([{ "text": text }]));
        }
        self.versions.insert(name.to_owned(), 1);
        let document = json!({ "uri": self.uri(name), "languageId": "cog", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, name: &str, changes: Value) {
        *self.versions.get_mut(name).unwrap() += 1;
        let document = json!({ "uri": self.uri(name), "version": self.versions[name] });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    /// The next list that is published for the document's latest version, each as `range message`.
    pub fn mistakes(&mut self, name: &str) -> Vec<String> {
        loop {
            let message = if self.published.is_empty() { self.receive() } else { self.published.remove(0) };
            let params = &message["params"];
            if params["uri"] == self.uri(name)
                && params["version"].as_u64().is_none_or(|version| version == self.versions[name])
            {
                let spelt =
                    |found: &Value| format!("{} {}", spell(&found["range"]), found["message"].as_str().unwrap());
                return params["diagnostics"].as_array().unwrap().iter().map(spelt).collect();
            }
        }
    }

    /// Shows the text as `game.cog`, and asks about its cursor. Gives the result, or else the error's message.
    pub fn ask_with(&mut self, method: &str, marked: &str, mut params: Value) -> Value {
        let (text, position) = split(marked);
        self.show("game.cog", &text);
        (params["textDocument"], params["position"]) = (json!({ "uri": self.uri("game.cog") }), position);
        let response = self.request(&format!("textDocument/{method}"), params);
        response.get("result").unwrap_or(&response["error"]["message"]).clone()
    }

    pub fn ask(&mut self, method: &str, marked: &str) -> Value {
        self.ask_with(method, marked, json!({}))
    }

    /// Each as `file line:from-to`.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let name = |location: &Value| location["uri"].as_str().unwrap().replace(&self.uri(""), "");
        locations.as_array().unwrap().iter().map(|at| format!("{} {}", name(at), spell(&at["range"]))).collect()
    }

    /// Ends the input, and gives the exit status.
    pub fn close(mut self) -> i32 {
        self.server.stdin = None;
        crate::support::process::wait(&mut self.server).unwrap().code().unwrap()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.stdin = None;
        let _ = crate::support::process::wait(&mut self.server);
    }
}

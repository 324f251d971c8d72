//! `cogc lsp`: the language server, over standard input and output.
//!
//! One thread does all the work. It answers what has been asked first, and checks changed texts
//! for mistakes only when nothing is waiting, so a burst of keys costs one check.

mod documents;
mod renaming;
mod requests;
mod state;
mod symbols;

use super::Failure;
use clap::Args;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use state::{Document, State};
use std::io::{ErrorKind, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

#[derive(Args)]
pub struct Lsp {
    /// What the host that will load the scripts declares
    #[arg(long, value_name = "FILE")]
    declarations: Option<PathBuf>,
    /// Changes nothing: some editors pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

type Answer = Result<Value, (ErrorCode, String)>;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Starting,
    Serving,
    ShutDown,
}

/// What the editor says that it understands.
struct Editor(Value);

impl Editor {
    fn has(&self, feature: &str) -> bool {
        self.0.pointer(feature) == Some(&Value::Bool(true))
    }
}

struct Server {
    state: State,
    stage: Stage,
    editor: Editor,
}

/// Gives an error in place of a message that is not JSON-RPC, and goes on with the next.
fn incoming() -> Receiver<Result<Message, String>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            let message = match Message::read(&mut std::io::stdin().lock()) {
                Ok(Some(message)) => Ok(message),
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    Err(error.to_string().chars().take(200).collect())
                }
                _ => return,
            };
            if sender.send(message).is_err() {
                return;
            }
        }
    });
    receiver
}

// If the editor has gone, the end of the input says so.
fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut std::io::stdout().lock());
}

fn publish(diagnostics: Value) {
    send(Notification { method: "textDocument/publishDiagnostics".to_owned(), params: diagnostics });
}

/// The answer to a message whose id could not be read, which `lsp_server` cannot express.
fn send_parse_error(message: &str) {
    let error = json!({ "code": ErrorCode::ParseError as i32, "message": message });
    let text = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
    let mut output = std::io::stdout().lock();
    let _ = write!(output, "Content-Length: {}\r\n\r\n{text}", text.len()).and_then(|()| output.flush());
}

impl Lsp {
    /// As the protocol says, the status is 1 unless the editor asked for a shutdown first.
    pub(super) fn perform(self) -> Result<u8, Failure> {
        let mut state = State::default();
        state.declarations = self.declarations;
        let (mut server, incoming) =
            (Server { state, stage: Stage::Starting, editor: Editor(Value::Null) }, incoming());
        loop {
            let message = match incoming.try_recv() {
                Ok(message) => message,
                Err(_) if server.report_one() || server.state.free_an_unused_analysis() => continue,
                Err(_) => match incoming.recv() {
                    Ok(message) => message,
                    Err(_) => break,
                },
            };
            match message {
                Ok(Message::Request(request)) => server.answer(request),
                Ok(Message::Notification(notification)) if notification.method == "exit" => break,
                Ok(Message::Notification(notification)) => drop(server.take_note(&notification)),
                Ok(Message::Response(_)) => {}
                Err(problem) => send_parse_error(&problem),
            }
        }
        Ok((server.stage != Stage::ShutDown).into())
    }
}

impl Server {
    /// Gives whether any document was waiting for its mistakes.
    fn report_one(&mut self) -> bool {
        let waiting = self.state.documents.iter().rposition(|document| document.is_unreported);
        let Some(index) = waiting.filter(|_| self.stage == Stage::Serving) else { return false };
        catch_unwind(AssertUnwindSafe(|| self.state.diagnostics(index))).into_iter().for_each(publish);
        self.state.documents[index].is_unreported = false;
        true
    }

    /// A panic is a fault of ours, and costs the editor one answer rather than its server.
    fn answer(&mut self, Request { id, method, params }: Request) {
        let answer = match (self.stage, &*method) {
            (Stage::Starting, "initialize") => Ok(self.initialize(&params)),
            (Stage::Starting, _) => Err((ErrorCode::ServerNotInitialized, "'initialize' must come first".to_owned())),
            (Stage::ShutDown, _) | (_, "initialize") => {
                Err((ErrorCode::InvalidRequest, format!("it is too late for '{method}'")))
            }
            (_, "shutdown") => {
                while self.report_one() {}
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            _ => catch_unwind(AssertUnwindSafe(|| requests::answer(&mut self.state, &self.editor, &method, &params)))
                .unwrap_or_else(|_| Err((ErrorCode::InternalError, "internal error: it panicked".to_owned()))),
        };
        send(match answer {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        self.state.folders =
            folders.chain([&params["rootUri"]]).filter_map(|uri| documents::path_of(uri.as_str()?)).collect();
        if let Some(path) = params["initializationOptions"]["declarations"].as_str().filter(|path| !path.is_empty()) {
            self.state.declarations = Some(self.state.folders.first().map_or(path.into(), |folder| folder.join(path)));
        }
        self.editor = Editor(params["capabilities"].clone());
        let can_prepare = self.editor.has("/textDocument/rename/prepareSupport");
        self.stage = Stage::Serving;
        json!({
            "serverInfo": { "name": "cogc", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "completionProvider": { "triggerCharacters": ["."] },
                "hoverProvider": true,
                "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": if can_prepare { json!({ "prepareProvider": true }) } else { json!(true) },
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "documentFormattingProvider": true,
            },
        })
    }

    /// Gives nothing for one that is malformed, which gets no answer either way.
    fn take_note(&mut self, Notification { method, params }: &Notification) -> Option<()> {
        let (state, named) = (&mut self.state, &params["textDocument"]);
        let mut take_out = || state.find(&named["uri"]).map(|index| state.documents.remove(index));
        let path = match &**method {
            _ if self.stage != Stage::Serving => return None,
            "textDocument/didOpen" => {
                take_out();
                let language = named["languageId"].as_str().unwrap_or("cog");
                let document =
                    Document::new(named["uri"].as_str()?, language, named["text"].as_str()?, &named["version"]);
                state.documents.push_mut(document).path.clone()
            }
            "textDocument/didChange" => {
                let mut document = take_out()?;
                for change in params["contentChanges"].as_array().into_iter().flatten() {
                    documents::apply_change(&mut document.text, change);
                }
                document.version = named["version"].clone();
                state.documents.push_mut(document).path.clone()
            }
            "textDocument/didClose" => {
                let document = take_out()?;
                publish(json!({ "uri": document.uri, "diagnostics": [] }));
                document.path
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                state.disk_changed();
                return Some(());
            }
            "initialized" if self.editor.has("/workspace/didChangeWatchedFiles/dynamicRegistration") => {
                let options = json!({ "watchers": [{ "globPattern": "**/*.{cog,cogd,gsc,toml}" }] });
                let wanted =
                    json!({ "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options });
                send(Request::new(
                    0.into(),
                    "client/registerCapability".to_owned(),
                    json!({ "registrations": [wanted] }),
                ));
                return Some(());
            }
            _ => return None,
        };
        state.text_changed(&path);
        Some(())
    }
}

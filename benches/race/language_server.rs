//! How long `cogc lsp` takes to answer about one large script, straight after a key has changed it.

use crate::runners::Track;
use crate::support::programs;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

const URI: &str = "untitled:large";
/// Quicker than anyone types.
const BETWEEN_KEYS: Duration = Duration::from_millis(30);
const ENDING: &str = "class Probe { var charge = 1 }\nfn drain(probe, amount) { probe.charge -= amount }\n\
    fn typing() {\n    var probes = [Probe()]\n    drain(probes[0], 1)\n";

/// Each is a method, a line that is being typed, and text that the answer must have. The cursor ends the line.
const QUESTIONS: [(&str, &str, &str); 11] = [
    ("publishDiagnostics", "probse", "did you mean 'probes'"),
    ("completion", "pro", "probes"),
    ("completion", "probes[0].", "charge"),
    ("completion", "probes.any(p => p.", "charge"),
    ("hover", "probes", "array of Probe"),
    ("signatureHelp", "drain(1, ", "amount"),
    ("definition", "probes[0].charge", "range"),
    ("references", "probes[0].charge", "range"),
    ("rename", "probes[0].charge", "renamed"),
    ("documentSymbol", "", "Probe"),
    ("formatting", "drain( 1,2 )", "drain(1, 2)"),
];

/// Copies of the game programs in one file, each with a suffix on its top-level names.
fn large_script(lines: usize) -> Result<String, String> {
    let games = programs::find()?.into_iter().filter(|program| program.name.starts_with("game_"));
    let games: Vec<String> = games.filter_map(|game| std::fs::read_to_string(game.source).ok()).collect();
    let (mut script, is_in_name) = (String::new(), |letter: char| letter.is_alphanumeric() || letter == '_');
    for (copy, game) in games.iter().filter(|game| !game.contains("\nuse ")).cycle().enumerate() {
        let declared = game.lines().filter_map(|line| line.split_once(' '));
        let declared =
            declared.filter(|(first, _)| ["var", "const", "fn", "class", "behavior", "enum"].contains(first));
        let names: Vec<&str> =
            declared.filter_map(|(_, rest)| rest.split(|letter| !is_in_name(letter)).next()).collect();
        for piece in game.split_inclusive(|letter| !is_in_name(letter)) {
            let (word, after) = piece.split_at(piece.trim_end_matches(|letter| !is_in_name(letter)).len());
            script += &if names.contains(&word) { format!("{word}_{copy}{after}") } else { piece.to_owned() };
        }
        if script.lines().count() >= lines {
            break;
        }
    }
    Ok(script + ENDING)
}

struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Server {
    fn send(&mut self, id: Option<u32>, method: &str, params: Value) -> Option<()> {
        let mut message = json!({ "jsonrpc": "2.0", "method": method, "params": params });
        id.into_iter().for_each(|id| message["id"] = id.into());
        let body = message.to_string();
        self.process.stdin.as_mut()?.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).ok()
    }

    fn receive(&mut self) -> Option<String> {
        let header: Vec<String> =
            (&mut self.output).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let mut body = vec![0; header.first()?.strip_prefix("Content-Length: ")?.parse().ok()?];
        self.output.read_exact(&mut body).ok()?;
        String::from_utf8(body).ok()
    }

    /// Replaces a line and asks. Gives the answer, and the milliseconds from the change until it came.
    fn time(&mut self, line: usize, method: &str, typed: &str) -> Option<(String, f64)> {
        let (document, at) =
            (json!({ "uri": URI }), |character: usize| json!({ "line": line, "character": character }));
        let change = json!({ "range": { "start": at(0), "end": at(999) }, "text": format!("    {typed}") });
        std::thread::sleep(BETWEEN_KEYS);
        let (started, is_request) = (Instant::now(), method != "publishDiagnostics");
        self.send(None, "textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }))?;
        if is_request {
            let params = json!({ "textDocument": document, "position": at(999), "newName": "renamed" });
            self.send(Some(1), &format!("textDocument/{method}"), params)?;
        }
        let mut answer = None;
        for _ in 0..=usize::from(is_request) {
            let message = self.receive()?;
            if message.contains("publishDiagnostics") != is_request {
                answer = Some((message, started.elapsed().as_secs_f64() * 1e3));
            }
        }
        answer
    }
}

pub fn measure(track: &Track) -> Result<(), String> {
    let script = large_script(if track.options.small { 1 } else { 5000 })?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_cogc"));
    let started =
        command.arg("lsp").current_dir(track.scratch.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut process = started.map_err(|error| format!("cannot start cogc: {error}"))?;
    let mut server = Server { output: BufReader::new(process.stdout.take().expect("it is piped")), process };
    let document = json!({ "uri": URI, "languageId": "cog", "version": 1, "text": format!("{script}\n}}\n") });
    let opened = (server.send(Some(1), "initialize", json!({})).and_then(|()| server.receive()))
        .and_then(|_| server.send(None, "textDocument/didOpen", json!({ "textDocument": document })))
        .and_then(|()| server.receive());
    if !opened.as_ref().is_some_and(|mistakes| mistakes.contains("\"diagnostics\":[]")) {
        return Err(format!("the large script should have no mistakes: {opened:?}"));
    }

    let lines = script.lines().count();
    println!("\n{:<20}{:<22}{:>12}{:>12}", format!("{lines} lines"), "while typing", "median ms", "longest ms");
    for (method, typed, wanted) in QUESTIONS {
        let mut times = Vec::new();
        for _ in 0..track.options.runs * 7 {
            match server.time(lines, method, typed) {
                Some((answer, time)) if answer.contains(wanted) => times.push(time),
                other => return Err(format!("{method} should have given {wanted:?}, not {other:?}")),
            }
        }
        times.sort_by(f64::total_cmp);
        println!("{method:<20}{typed:<22}{:>12.1}{:>12.1}", times[times.len() / 2], times[times.len() - 1]);
    }
    server.process.wait().map(drop).map_err(|error| error.to_string())
}

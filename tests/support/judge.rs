//! Compares how a run went with what its script expects.

use super::process::Outcome;
use super::reports::read_reports;
use super::script::{Kind, Script, split_marker};

/// Checks the errors, the output and the exit status, in the order that explains a failure best.
pub fn check_ending(script: &Script, outcome: &Outcome) -> Result<(), String> {
    check_reports(script, outcome, if script.loads() { Kind::RuntimeError } else { Kind::LoadError })?;
    check_output(script, outcome)?;
    check_status(outcome, if script.loads() { script.expects(Kind::RuntimeError).into() } else { 2 })
}

pub fn check_reports(script: &Script, outcome: &Outcome, kind: Kind) -> Result<(), String> {
    let mut reports = read_reports(&outcome.stderr);
    reports.retain(|report| report.is_warning == (kind == Kind::Warning));
    for report in reports.iter().filter(|report| !report.is_warning) {
        if !script.markers(kind).any(|marker| report.is_at(&script.file_name, marker.line)) {
            return Err(format!("unexpected {}", first_line(&report.text)));
        }
    }
    for marker in script.markers(kind) {
        let (line, wanted) = (marker.line, &marker.text);
        let here = reports.iter().filter(|report| report.is_at(&script.file_name, line));
        let messages: Vec<String> = here.map(|report| without_markers(&report.text, script.opener)).collect();
        if !messages.iter().any(|message| message.contains(wanted)) {
            let found = messages.first().map_or("none".to_owned(), |message| format!("{:?}", first_line(message)));
            return Err(format!("line {line}: expected {} {wanted:?}, got {found}", kind.label()));
        }
        if kind == Kind::RuntimeError && messages.len() > 1 {
            return Err(format!("line {line}: the error was reported {} times, not once", messages.len()));
        }
    }
    Ok(())
}

pub fn check_status(outcome: &Outcome, wanted: i32) -> Result<(), String> {
    if outcome.status == wanted {
        return Ok(());
    }
    Err(format!("expected exit status {wanted}, got {} {}", outcome.status, first_line(&outcome.stderr)))
}

fn check_output(script: &Script, outcome: &Outcome) -> Result<(), String> {
    let mut lines = outcome.stdout.lines();
    for marker in script.markers(Kind::Output) {
        let found = match lines.next() {
            Some(line) if line == marker.text => continue,
            Some(line) => format!("{line:?}"),
            None => format!("no more output (exit status {}) {}", outcome.status, first_line(&outcome.stderr)),
        };
        return Err(format!("line {}: expected {:?}, got {found}", marker.line, marker.text));
    }
    lines.next().map_or(Ok(()), |line| Err(format!("unexpected output {line:?}")))
}

/// A report quotes its source line, marker and all, and that must not pass for the message.
fn without_markers(text: &str, opener: &str) -> String {
    let lines = text.lines().map(|line| split_marker(line, opener).map_or(line, |(code, ..)| code));
    lines.collect::<Vec<&str>>().join("\n")
}

fn first_line(text: &str) -> String {
    text.trim().lines().next().unwrap_or_default().chars().take(200).collect()
}

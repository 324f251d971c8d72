//! The output of `cogc check --format json`. Other programs read it, so fields are only ever added.

use crate::diagnostic::Diagnostic;
use crate::source::Sources;
use serde_json::{Value, json};

const VERSION: u32 = 1;

/// One that has no place. Every report has every field.
fn error(message: &str) -> Value {
    json!({
        "severity": "error", "message": message, "help": null,
        "file": null, "line": null, "column": null, "end_line": null, "end_column": null,
    })
}

/// For the files that are not scripts, whose mistakes are worded `FILE:LINE: why`.
pub fn failure(message: &str) -> Value {
    let place = message.split_once(": ").and_then(|(place, why)| {
        let (file, line) = place.rsplit_once(':').filter(|(file, _)| std::path::Path::new(file).is_file())?;
        Some((file, line.parse::<u32>().ok()?, why))
    });
    let Some((file, line, why)) = place else { return error(message) };
    let mut fields = error(why);
    (fields["file"], fields["line"]) = (json!(file), json!(line));
    fields
}

pub fn report(sources: &Sources, report: &Diagnostic) -> Value {
    let mut fields = error(&report.message);
    fields["severity"] = json!(if report.is_error() { "error" } else { "warning" });
    fields["help"] = json!(report.help);
    if let Some((source, span)) = report.place.map(|(id, span)| (&sources[id], span)) {
        fields["file"] = json!(source.path);
        for (line, column, offset) in [("line", "column", span.start), ("end_line", "end_column", span.end)] {
            (fields[line], fields[column]) = (json!(source.line_of(offset)), json!(source.column_of(offset)));
        }
    }
    fields
}

pub fn document(reports: Vec<Value>) -> String {
    let errors = reports.iter().filter(|report| report["severity"] == "error").count();
    let warnings = reports.len() - errors;
    format!("{:#}\n", json!({ "version": VERSION, "errors": errors, "warnings": warnings, "diagnostics": reports }))
}

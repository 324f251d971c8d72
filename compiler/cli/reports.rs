//! Shows a script's warnings and mistakes on standard error.

use super::{Failure, json};
use crate::diagnostic::{self, Diagnostic};
use crate::front_end::Outcome;
use crate::gsc::Settings;
use crate::ir::Program;
use crate::project::Files;
use crate::source::Sources;
use cog_runtime::abi::Source;
use cog_runtime::declarations::Declarations;
use rustc_hash::FxHashSet;
use std::io::{IsTerminal, Write};
use std::path::Path;

/// The reports shown so far, by file, offset and message. Scripts that use one module would otherwise each repeat its mistakes.
#[derive(Default)]
pub struct Shown {
    seen: FxHashSet<(Option<(String, u32)>, String)>,
    pub warnings: usize,
    pub gsc: Settings,
    /// If present, reports are gathered here rather than shown.
    pub json: Option<Vec<serde_json::Value>>,
}

pub fn print(sources: &Sources, diagnostics: &[Diagnostic]) {
    let has_colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    // A Windows console shows escape codes as text until it is asked not to.
    #[cfg(windows)]
    let has_colour = has_colour && anstyle_query::windows::enable_ansi_colors() == Some(true);
    let _ = std::io::stderr().write_all(diagnostic::render(sources, diagnostics, has_colour).as_bytes());
}

impl Shown {
    pub(super) fn compile(&mut self, script: &Path, developer: bool, host: &Declarations) -> Result<Program, Failure> {
        self.show(self.files().compile(Source::File(script), developer, host)?)
    }

    pub(super) fn files(&self) -> Files {
        let mut files = Files::default();
        files.gsc = self.gsc.clone();
        files
    }

    pub(super) fn show(&mut self, mut outcome: Outcome) -> Result<Program, Failure> {
        let place =
            |report: &Diagnostic| report.place.map(|(file, span)| (outcome.sources[file].path.clone(), span.start));
        outcome.diagnostics.retain(|report| self.seen.insert((place(report), report.message.clone())));
        self.warnings += outcome.diagnostics.iter().filter(|report| !report.is_error()).count();
        match &mut self.json {
            Some(all) => all.extend(outcome.diagnostics.iter().map(|report| json::report(&outcome.sources, report))),
            None => print(&outcome.sources, &outcome.diagnostics),
        }
        let program = outcome.program.ok_or(Failure::Mistakes)?;
        crate::plan::limits::check_size(&program)?;
        Ok(program)
    }
}

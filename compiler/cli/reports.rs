//! Shows a script's warnings and mistakes on standard error.

use super::Failure;
use crate::diagnostic::{self, Diagnostic};
use crate::ir::Program;
use crate::project::Files;
use cog_runtime::abi::Source;
use cog_runtime::declarations::Declarations;
use rustc_hash::FxHashSet;
use std::io::{IsTerminal, Write};
use std::path::Path;

/// The reports shown so far, by file, offset and message. Scripts that use one module would otherwise each repeat its mistakes.
#[derive(Default)]
pub struct Shown(FxHashSet<(Option<(String, u32)>, String)>);

impl Shown {
    pub(super) fn compile(&mut self, script: &Path, developer: bool, host: &Declarations) -> Result<Program, Failure> {
        let mut outcome = Files::default().compile(Source::File(script), developer, host)?;
        let place =
            |report: &Diagnostic| report.place.map(|(file, span)| (outcome.sources[file].path.clone(), span.start));
        outcome.diagnostics.retain(|report| self.0.insert((place(report), report.message.clone())));
        let has_colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let _ = std::io::stderr()
            .write_all(diagnostic::render(&outcome.sources, &outcome.diagnostics, has_colour).as_bytes());
        outcome.program.ok_or(Failure::Mistakes)
    }
}

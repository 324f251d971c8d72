//! `cogc fmt`.

use super::{Failure, output, reports, workspace};
use crate::cog::syntax;
use crate::diagnostic::Diagnostic;
use crate::front_end::Language;
use crate::project::Files;
use crate::source::{self, Source, Sources};
use crate::tools::editor::Analysis;
use crate::tools::format::{format, saved_like};
use clap::Args;
use cog_runtime::encoding::decode_as_saved;
use std::path::{Path, PathBuf};

/// The exit status of `--check` when a file would change.
const NOT_FORMATTED: u8 = 1;

#[derive(Args)]
pub struct Fmt {
    /// Scripts, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing: list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
    /// Format whatever parses, even if it has other mistakes
    #[arg(long)]
    syntax_only: bool,
    /// What the host that will load the scripts declares
    #[arg(long, value_name = "FILE")]
    declarations: Option<PathBuf>,
}

impl Fmt {
    pub(super) fn perform(self) -> u8 {
        let expand = |path: &PathBuf| if path.is_dir() { workspace::cog_scripts(path) } else { vec![path.clone()] };
        let scripts = self.files.iter().flat_map(expand);
        scripts.map(|script| self.format_file(&script).unwrap_or_else(Failure::show)).fold(0, u8::max)
    }

    fn format_file(&self, path: &Path) -> Result<u8, Failure> {
        if Language::of(path).is_some_and(|language| language != Language::Cog) {
            return Err(format!("{} is not a Cog script, and only those are formatted", path.display()).into());
        }
        let bytes = Files::default().bytes_of(path)?;
        let text = self.text_without_mistakes(path, &bytes)?;
        let formatted = format(&text).map_err(|_| {
            format!("internal error: formatting might change what {} means, so it is left as it was", path.display())
        })?;
        let formatted = encoded_like(&bytes, &formatted);
        if formatted == bytes {
            Ok(0)
        } else if self.check {
            output::print(&format!("{} is not formatted\n", path.display()))?;
            Ok(NOT_FORMATTED)
        } else {
            Ok(rewrite(path, &formatted).map(|()| 0)?)
        }
    }

    /// The mistakes of the modules that it uses are no reason to leave this file alone.
    fn text_without_mistakes(&self, path: &Path, bytes: &[u8]) -> Result<String, Failure> {
        let refuse = |sources: &Sources, mistakes: &[Diagnostic], advice: &str| {
            reports::print(sources, mistakes);
            Err(format!("{} has mistakes, so it is left as it was{advice}", path.display()).into())
        };
        let mut advice = "";
        if let Ok(text) = source::decode(bytes) {
            let (mut sources, mut mistakes) = (Sources::default(), Vec::new());
            let id = sources.add(Source::new(path.display().to_string(), text.clone()));
            syntax::parse(id, &sources[id], &mut mistakes);
            match mistakes.is_empty() {
                true if self.syntax_only => return Ok(text),
                true => advice = "\nit parses, so --syntax-only would format it",
                false => return refuse(&sources, &mistakes, ""),
            }
        }
        let project = &workspace::project_of(path)?;
        let host = &workspace::host_of(project, self.declarations.as_deref())?;
        let script = workspace::Script { path, bytes, project, host, with: &[] };
        let mut analysis = script.load(&mut Files::default(), Analysis::new);
        analysis
            .diagnostics
            .retain(|report| report.is_error() && report.place.is_some_and(|(id, _)| id == Analysis::ENTRY));
        match analysis.diagnostics.is_empty() {
            true => Ok(analysis.sources()[Analysis::ENTRY].text.clone()),
            false => refuse(analysis.sources(), &analysis.diagnostics, advice),
        }
    }
}

/// In the encoding, and with the line ends, that the file has.
fn encoded_like(original: &[u8], formatted: &str) -> Vec<u8> {
    let text = saved_like(&decode_as_saved(original).unwrap_or_default(), formatted);
    let marked = format!("\u{feff}{text}");
    match original {
        [0xFF, 0xFE, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xFE, 0xFF, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xEF, 0xBB, 0xBF, ..] => marked.into_bytes(),
        _ => text.into_bytes(),
    }
}

/// All of it or nothing. A link stays a link, and the file keeps its permissions.
fn rewrite(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let cannot = |error: std::io::Error| format!("cannot write {}: {}", path.display(), error.kind());
    let (real, permissions) = (path.canonicalize().map_err(cannot)?, path.metadata().map_err(cannot)?.permissions());
    if permissions.readonly() {
        return Err(format!("{} is read-only, so it is left as it was", path.display()));
    }
    output::replace(&real, |staged| {
        std::fs::write(staged, bytes).and_then(|()| std::fs::set_permissions(staged, permissions)).map_err(cannot)
    })
}

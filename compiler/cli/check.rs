//! `cogc check`.

use super::gsc::GscFlags;
use super::{Failure, json, output, reports, workspace};
use crate::diagnostic::{Diagnostic, Severity};
use crate::front_end::{Language, Outcome};
use crate::gsc::Purpose;
use crate::project::ModFolder;
use crate::source::Sources;
use clap::{Args, ValueEnum};
use cog_runtime::declarations::Declarations;
use cog_runtime::runner::NOT_STARTED;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Check {
    /// Scripts, a game's folder, or the folder of a GSC mod
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// For GSC: also look up the functions that developer blocks name. The blocks are always checked
    #[arg(long)]
    developer: bool,
    /// For GSC: look for the scripts that others name under this folder
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    #[command(flatten)]
    gsc: GscFlags,
    /// What the host that will load the scripts declares
    #[arg(long, value_name = "FILE")]
    declarations: Option<PathBuf>,
    /// How to list the mistakes
    #[arg(long, default_value = "text")]
    format: Format,
    /// Fail if there is a warning, as if it were an error
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// For people, on standard error
    Text,
    /// One JSON document, on standard output
    Json,
}

/// By the project's root. Finding a game's means reading all of it.
type Hosts = HashMap<PathBuf, Result<Declarations, String>>;

impl Check {
    pub(super) fn perform(self) -> Result<u8, Failure> {
        let (mut shown, mut status) = (reports::Shown::default(), 0);
        let mut hosts = Hosts::new();
        shown.json = (self.format == Format::Json).then(Vec::new);
        for file in self.files.iter().flat_map(|path| scripts_at(path)) {
            let Err(failure) = file.and_then(|file| self.check_file(&file, &mut shown, &mut hosts)) else { continue };
            status = NOT_STARTED;
            match (&mut shown.json, failure) {
                (Some(reports), Failure::Message(message)) => reports.push(json::failure(&message)),
                (_, failure) => drop(failure.show()),
            }
        }
        let denies = self.deny_warnings && shown.warnings > 0;
        match shown.json {
            Some(reports) => output::print(&json::document(reports))?,
            None if denies => return Err("there are warnings, and --deny-warnings allows none".to_owned().into()),
            None => {}
        }
        Ok(if denies { NOT_STARTED } else { status })
    }

    fn check_file(&self, file: &Path, shown: &mut reports::Shown, hosts: &mut Hosts) -> Result<(), Failure> {
        shown.gsc = self.gsc.settings(file, &self.root, Purpose::Check)?;
        let project = workspace::project_of(&if file.is_dir() { file.join("any.gsc") } else { file.to_owned() })?;
        let find_host = || workspace::host_of(&project, self.declarations.as_deref());
        let host = hosts.entry(project.root.clone()).or_insert_with(find_host).clone()?;
        if !file.is_dir() && Language::of(file).is_none_or(|language| language == Language::Cog) {
            let (mut files, _) = (shown.files(), self.gsc.suit(file)?);
            let bytes = files.bytes_of(file)?;
            return shown.show(files.compile_cog(file, &bytes, project, false, &host)?).map(drop);
        } else if !file.is_dir() {
            return shown.compile(file, self.gsc.suit(file)? && self.developer, &host).map(drop);
        }
        let ModFolder { scripts, failures } = ModFolder::at(file);
        if scripts.is_empty() && failures.is_empty() {
            return Err(
                format!("{} is a folder, but neither a game nor a mod with .gsc files in it", file.display()).into()
            );
        }
        let mut outcome = if failures.is_empty() { Ok(()) } else { Err(Failure::Mistakes) };
        for message in failures {
            let diagnostics = vec![Diagnostic { severity: Severity::Error, message, place: None, help: None }];
            _ = shown.show(Outcome { sources: Sources::default(), diagnostics, program: None });
        }
        // Mods that lie side by side have files of the same names, so each looks in its own root first.
        for (root, own) in &scripts {
            let others = [file].into_iter().chain(scripts.keys().map(PathBuf::as_path)).filter(|other| other != root);
            let roots = [root.as_path()].into_iter().chain(others).map(Path::to_owned).collect();
            let own = own.iter().map(|script| (script.clone(), None)).collect();
            outcome = shown.show(shown.files().compile_gsc(own, roots, self.developer, &host)?).and(outcome);
        }
        outcome
    }
}

/// The file itself. For a game's folder or one of its `.toml` files, the scripts that its scenes name, or each of the scenes' mistakes.
fn scripts_at(path: &Path) -> Vec<Result<PathBuf, Failure>> {
    #[cfg(feature = "player")]
    if let Some(folder) = super::game::folder_of(path) {
        return match cog_player::Project::open(folder) {
            Ok(game) => game.scripts().into_iter().map(Ok).collect(),
            Err(error) => error.mistakes().iter().map(|mistake| Err(mistake.clone().into())).collect(),
        };
    }
    vec![Ok(path.to_owned())]
}

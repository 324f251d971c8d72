//! The flags that only GSC has, and what stands in for them in a project and in an editor.

use crate::front_end::Language;
use crate::gsc::{Purpose, Settings};
use crate::project::{GscTable, Project};
use clap::{Args, ValueEnum};
use cog_runtime::builtins::gsc::{GscDialect, GscOptions};
use std::path::{Path, PathBuf};

#[derive(Args, Clone, Default)]
pub struct GscFlags {
    /// For GSC: the game whose rules apply [default: cod2]
    #[arg(long, value_name = "GAME", ignore_case = true)]
    dialect: Option<Dialect>,
    /// For GSC: after a run-time error, warn and carry on, as a retail server does
    #[arg(long)]
    lenient: bool,
    /// For GSC: with `late`, an unknown file or function is an error only when it is called
    #[arg(long, value_name = "WHEN")]
    externs: Option<Externs>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Dialect {
    Cod1,
    Cod2,
    Cod4,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Externs {
    Late,
}

impl GscFlags {
    /// For a script, or a mod's folder. A flag overrides what its project says.
    pub fn settings(&self, path: &Path, roots: &[PathBuf], purpose: Purpose) -> Result<Settings, String> {
        let inside = if path.is_dir() { &path.join("any.gsc") } else { path };
        let mut options = options_of(Project::of(inside)?.gsc.unwrap_or_default());
        options.dialect = match self.dialect {
            Some(Dialect::Cod1) => GscDialect::Cod1,
            Some(Dialect::Cod2) => GscDialect::Cod2,
            Some(Dialect::Cod4) => GscDialect::Cod4,
            None => options.dialect,
        };
        if !roots.is_empty() {
            options.roots = roots.to_vec();
        }
        options.lenient = self.lenient;
        options.late_externs |= self.externs.is_some();
        Ok(Settings { options, purpose })
    }

    /// Gives whether the script is GSC. Any other must have been given none of these flags.
    pub fn suit(&self, script: &Path) -> Result<bool, String> {
        if Language::of(script) == Some(Language::Gsc) {
            return Ok(true);
        }
        let given =
            [("--dialect", self.dialect.is_some()), ("--lenient", self.lenient), ("--externs", self.externs.is_some())];
        given.iter().find(|flag| flag.1).map_or(Ok(false), |(flag, _)| Err(format!("{flag} is only for .gsc files")))
    }
}

fn options_of(table: GscTable) -> GscOptions {
    let mut options = GscOptions::default();
    (options.dialect, options.roots, options.late_externs) = (table.dialect, table.roots, table.late_externs);
    options
}

/// An editor has no flags. Where the project says nothing, CoD4 accepts all that CoD2 does, and a mod's root is where its `maps` is.
pub fn editor_settings(script: &Path, project: &Project) -> Settings {
    let forgiving = GscTable { dialect: GscDialect::Cod4, roots: Vec::new(), late_externs: true };
    let mut options = options_of(project.gsc.clone().unwrap_or(forgiving));
    if options.roots.is_empty() {
        let folders = || script.ancestors().skip(1).filter(|folder| folder.is_dir());
        let game_root = folders().find(|folder| ["maps", "Maps", "MAPS"].iter().any(|maps| folder.join(maps).is_dir()));
        options.roots = game_root.into_iter().chain(folders().next()).map(Path::to_owned).collect();
    }
    Settings { options, purpose: Purpose::Check }
}

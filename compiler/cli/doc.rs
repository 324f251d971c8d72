//! `cogc doc`.

use super::{Failure, output, workspace};
use crate::project::Project;
use crate::tools::reference;
use clap::Args;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Doc {
    /// Only this name, library or type, such as clamp, Scene or arrays
    name: Option<String>,
    /// What a host declares. Without it, what the cog.toml of this folder's project names
    #[arg(long, value_name = "FILE")]
    declarations: Option<PathBuf>,
    /// The file to write, in place of standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Doc {
    pub(super) fn perform(self) -> Result<u8, Failure> {
        let project = Project::of(Path::new("any.cog"))?;
        let host = workspace::host_of(&project, self.declarations.as_deref())?;
        let page = reference::page(&host, self.name.as_deref())?;
        let Some(path) = &self.output else { return Ok(output::print(&page).map(|()| 0)?) };
        let read = self.declarations.iter().chain(&project.declarations).map(|path| path.display().to_string());
        output::refuse_sources(path, &read.collect::<Vec<_>>())?;
        Ok(output::write(path, page.as_bytes()).map(|()| 0)?)
    }
}

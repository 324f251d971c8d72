//! `cogc check`.

use super::{Failure, read_host, reports};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct Check {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Changes nothing: developer blocks are always checked
    #[arg(long, hide = true)]
    developer: bool,
    /// What the host that will load the scripts declares
    #[arg(long, value_name = "FILE")]
    declarations: Option<PathBuf>,
}

impl Check {
    pub(super) fn perform(self) -> Result<u8, Failure> {
        let (host, mut shown) = (read_host(self.declarations.as_deref())?, reports::Shown::default());
        let statuses =
            self.files.iter().map(|file| shown.compile(file, false, &host).map_or_else(Failure::show, |_| 0));
        Ok(statuses.fold(0, u8::max))
    }
}

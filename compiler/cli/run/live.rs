//! A run whose scripts are reloaded: `cogc run --watch`, and the test mode that reloads at every frame.

use super::watch::Watcher;
use crate::cli::script::Script;
use crate::cli::{Failure, shell};
use crate::embed::JitLoader;
use crate::gsc::Purpose;
use cog_runtime::abi::{Loader, Source};
use cog_runtime::declarations::Declarations;
use cog_runtime::runner::say;
use cog_runtime::runner::{self, Live, Options};
use std::io::Write;

pub(super) fn run(script: &Script, options: Options, watches: bool) -> Result<u8, Failure> {
    let defaults = shell::defaults(&script.file, if script.gsc.suit(&script.file)? { &[] } else { &script.root })?;
    let mut loader =
        Box::new(JitLoader::for_shell(defaults, script.gsc.settings(&script.file, &script.root, Purpose::Run)?));
    let loaded = loader.load(Source::File(&script.file), &Declarations::default(), script.developer, script.test_mode);
    let loaded = loaded.map_err(|error| {
        // A listing starts with its first report, which may be a warning.
        let text = error.to_string();
        say(&format!("{}{text}", if text.starts_with("warning: ") { "" } else { "error: " }));
        Failure::Mistakes
    })?;
    let _ = std::io::stderr().write_all(loaded.warnings.as_bytes());
    let (image, compiler) = loaded.program.expect("the first load gives a program");
    let live = if watches {
        let mut watcher = Watcher::new();
        let has_changed = move |files: Option<&[_]>| {
            files.into_iter().for_each(|files| watcher.follow(files));
            watcher.has_changed()
        };
        Live::watching(loader, Box::new(has_changed))
    } else {
        Live::for_test(loader)
    };
    Ok(runner::run_live(image, compiler, options, Some(live)))
}

//! `cogc build`.

use super::link::{self, Linker};
use super::script::Script;
use super::{Failure, output};
use crate::codegen::{Listing, Platform, object};
use crate::project::Project;
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::path::PathBuf;

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    script: Script,
    /// The file to write. A listing goes to standard output without it
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write a stage of the compilation instead of an executable
    #[arg(long, value_name = "KIND")]
    emit: Option<Emit>,
    /// What the host that will load the object declares
    #[arg(long, value_name = "FILE", requires = "emit")]
    declarations: Option<PathBuf>,
    /// The system to build for, such as x86_64-pc-windows-msvc [default: this one]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The oldest processor that the result must run on [default: x86-64-v2, or armv8-a]
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
    /// The runtime's static library, built for the target. For a game's folder, the player's
    #[arg(long, value_name = "ARCHIVE", conflicts_with = "emit")]
    runtime: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Emit {
    /// An object file, for a host to link and load
    Obj,
    /// Each function's operations, and the typed form of its specialised bodies
    Ir,
    /// Cranelift's IR
    Clif,
    /// Assembly
    Asm,
}

impl Build {
    pub(super) fn perform(self) -> Result<(), Failure> {
        let (emit, declarations) = (self.emit, self.declarations.as_deref());
        let listing = match emit {
            None | Some(Emit::Obj) => None,
            Some(Emit::Ir) => Some(Listing::Ir),
            Some(Emit::Clif) => Some(Listing::Clif),
            Some(Emit::Asm) => Some(Listing::Assembly),
        };
        if self.output.is_none() && listing.is_none() {
            return Err("say where to put the result, with -o OUT".to_owned().into());
        }
        let (platform, runtime) =
            (Platform::new(self.target.as_deref(), self.cpu.as_deref())?, self.runtime.as_deref());
        let output =
            self.output.clone().map(|path| if emit.is_none() { link::runnable(path, &platform) } else { path });
        let output = output.as_deref();
        #[cfg(feature = "player")]
        if let (Some(output), true) = (output, cog_player::Project::is_in(&self.script.file)) {
            return match emit.is_some() || !self.script.root.is_empty() {
                true => Err("--emit and --root are for a script, and this is a game's folder".to_owned().into()),
                false => super::game::build(&self.script.file, self.script.developer, &platform, runtime, output),
            };
        }
        let linker = emit.is_none().then(|| Linker::new(&platform, &link::FOR_SCRIPTS, runtime)).transpose()?;
        let is_hosted = declarations.is_some() || matches!(emit, Some(Emit::Obj));
        let (plan, prediction) = self.script.plan(declarations, is_hosted)?;
        if let Some(output) = output {
            let settings = Project::of(&self.script.file)?.file.into_iter().chain(self.declarations.clone());
            let settings: Vec<String> = settings.map(|path| path.display().to_string()).collect();
            output::refuse_sources(output, &[&plan.program.tables.files[..], &settings].concat())?;
        }
        let built = object::build(plan, prediction, &platform, listing, progress_bar())?;
        Ok(match (output, linker) {
            (None, _) => output::print(&built.listing),
            (Some(output), Some(linker)) => output::replace(output, |staged| linker.link(&[&built.object], staged)),
            (Some(output), None) if listing.is_none() => output::write(output, &built.object),
            (Some(output), None) => output::write(output, built.listing.as_bytes()),
        }?)
    }
}

/// It draws only where standard error is a terminal, and is cleared when it is dropped.
fn progress_bar() -> impl FnMut(f64) {
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template("compiling [{bar:40}] {percent}%").expect("the template is valid");
    let bar = ProgressBar::new(STEPS).with_style(style.progress_chars("=> ")).with_finish(ProgressFinish::AndClear);
    move |share| bar.set_position((share * STEPS as f64) as u64)
}

//! The compiler as a host uses it: as the JIT behind `Engine::new`, and from a build script.

mod archive;
mod build;
mod revising;

pub use build::Build;

use crate::codegen::jit::Jit;
use crate::diagnostic::{self, Diagnostic};
use crate::ir::{FunctionId, LayoutId, Program, UnitId};
use crate::plan::{Plan, Setting};
use crate::project::Files;
use cog_runtime::abi::{Completed, Edit, JitFactory, Loaded, Loader, Matching, NewLocal, Revision, Source, TestMode};
use cog_runtime::declarations::Declarations;
use cog_runtime::image::Outline;
use cog_runtime::runner::ShellDefaults;
use cog_runtime::{Error, ErrorKind, GscOptions, Place, Result};
use std::path::PathBuf;
use std::sync::Arc;

inventory::submit!(JitFactory(|| Box::new(JitLoader::default())));

/// A C linker takes from an archive only the objects that something refers to, and nothing refers to
/// the registration above. A module's items share an object, so a call of this brings it along.
#[doc(hidden)]
#[inline(never)]
pub fn keep_jit_linked() {
    std::hint::black_box(());
}

fn load_error(message: String) -> Error {
    Error::new(ErrorKind::Load, message)
}

/// Gives the program, and its warnings as they would be shown.
fn compile(files: &mut Files, source: Source, developer: bool, host: &Declarations) -> Result<(Program, String)> {
    let outcome = files.compile(source, developer, host).map_err(load_error)?;
    let (sources, listing) = (&outcome.sources, diagnostic::render(&outcome.sources, &outcome.diagnostics, false));
    let as_error = |mistake: &Diagnostic| {
        load_error(mistake.message.clone()).at(mistake.place.map(|(file, span)| {
            let file = &sources[file];
            Place::new(file.path.clone(), file.line_of(span.start), Some(file.column_of(span.start) as u32))
        }))
    };
    match outcome.program {
        Some(program) => Ok((program, listing)),
        None => Err(Error::from_mistakes(
            outcome.diagnostics.iter().filter(|report| report.is_error()).map(as_error).collect(),
            listing,
        )),
    }
}

/// Adds a script to the program so far.
fn extended(earlier: Option<Program>, new: Program) -> (Program, UnitId) {
    match earlier {
        Some(mut program) => {
            let unit = crate::link::link(&mut program, new);
            (program, unit)
        }
        None => (new, UnitId(0)),
    }
}

/// Each load links a script into the world's program, and plans the whole of it again: prediction
/// then sees what the scripts do to each other's values. Code is compiled anew as it is needed.
#[derive(Default)]
pub struct JitLoader {
    sources: revising::Sources,
    known_code: crate::codegen::KnownCode,
    draft: Option<revising::Draft>,
    /// What the last revision, and the loads that have failed since, read or tried to.
    attempted: Vec<PathBuf>,
    /// For `cogc run`, which has no host to call anything.
    shell: Option<ShellDefaults>,
    installed: Option<(Program, Setting)>,
}

impl JitLoader {
    #[cfg(feature = "cli")]
    pub fn for_shell(defaults: ShellDefaults, gsc: crate::gsc::Settings) -> JitLoader {
        let mut loader = JitLoader { shell: Some(defaults), ..JitLoader::default() };
        loader.sources.files.gsc = gsc;
        loader
    }

    fn load_here(&mut self, source: Source, host: &Declarations, developer: bool, mode: TestMode) -> Result<Loaded> {
        self.sources.drop_outdated_texts();
        self.sources.files.read.clear();
        let (new, warnings) = compile(&mut self.sources.files, source, developer, host).inspect_err(|_| {
            self.attempted.retain(|path| !self.sources.files.read.contains(path));
            self.attempted.extend_from_slice(&self.sources.files.read);
        })?;
        let (mut program, unit) = extended(self.installed.as_ref().map(|(program, _)| program.clone()), new.clone());
        self.shell.iter().for_each(|defaults| program.tables.shell = defaults.clone());
        let setting = match &self.installed {
            Some((before, _)) if unit.index() < before.tables.units.len() && before.tables.host == *host => {
                self.sources.add(source, developer, unit, new);
                return Ok(Loaded { unit, program: None, warnings: String::new() });
            }
            Some((_, setting)) => setting.clone(),
            None => Setting { mode, is_hosted: self.shell.is_none(), ..Setting::default() },
        };
        let (plan, prediction) = Plan::new(program, setting).map_err(load_error)?;
        let (installed, image) = ((plan.program.clone(), plan.next_setting()), plan.image());
        let jit = Jit::reusing(plan, prediction, &self.known_code).map_err(load_error)?;
        self.installed = Some(installed);
        self.sources.add(source, developer, unit, new);
        Ok(Loaded { unit, program: Some((image, Box::new(jit))), warnings })
    }
}

// SAFETY: linking and planning only append to the program that was last given, and the JIT is made from the same plan as the image.
// A revision is only appended to as well, from the outline that it gave.
unsafe impl Loader for JitLoader {
    fn load(&mut self, source: Source, host: &Declarations, developer: bool, mode: TestMode) -> Result<Loaded> {
        crate::on_large_stack(|| self.load_here(source, host, developer, mode)).map_err(load_error)?
    }

    fn set_gsc_options(&mut self, options: GscOptions) {
        self.sources.files.gsc.options = options;
    }

    fn revise(&mut self, edit: Edit, host: &Declarations) -> Result<Option<Revision>> {
        crate::on_large_stack(|| self.revise_here(edit, host)).map_err(load_error)?
    }

    fn compute_locals(&mut self, locals: Vec<NewLocal>) -> Option<Arc<Outline>> {
        self.draft.as_mut()?.compute_locals(locals)
    }

    fn complete(&mut self, matching: &Matching, functions: &[FunctionId], layouts: &[LayoutId]) -> Result<Completed> {
        self.complete_here(matching, functions, layouts)
    }

    fn source_files(&self) -> Vec<PathBuf> {
        self.files_here()
    }
}

//! Where a world's scripts come from: the JIT, if `cogc` is linked in, or an object file.

use crate::abi::{Compiler, TestMode};
use crate::declarations::Declarations;
use crate::error::{Error, ErrorKind};
use crate::guess::did_you_mean;
use crate::image::{FunctionId, Image, LayoutId, Outline, UnitId, is_same_path};
use crate::native::LinkedScripts;
use crate::reload::{Kept, Matching, NewLocal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub enum Source<'a> {
    File(&'a Path),
    Text { name: &'a str, text: &'a str },
}

pub struct Loaded {
    pub unit: UnitId,
    /// None if the world has all that the script needs already.
    pub program: Option<(Image, Box<dyn Compiler>)>,
    /// Rendered, and empty if there are none.
    pub warnings: String,
}

/// What a world's program is compiled again for.
#[derive(Clone, Copy)]
pub enum Edit<'a> {
    Text(UnitId, &'a str),
    /// Whichever files have changed.
    Files,
    /// Only to test that nothing changes.
    Nothing,
}

/// A program that could take the place of the world's.
pub struct Revision {
    pub outline: Arc<Outline>,
    /// For each script that the host loaded, its old unit and its new one.
    pub units: Vec<(UnitId, UnitId)>,
    pub warnings: String,
}

pub struct Completed {
    pub image: Image,
    pub compiler: Box<dyn Compiler>,
    pub kept: Kept,
}

fn cannot_reload() -> Error {
    Error::refused("this engine has no compiler, so it cannot reload: make it with cogc::Engine::new()")
}

/// Serves one world.
///
/// # Safety
/// Each program has everything of the one before under the same numbers, and its compiler makes that program's code.
/// A completed revision instead has all that its outline describes, and the old code that was asked for.
pub unsafe trait Loader: Send {
    fn load(&mut self, source: Source, host: &Declarations, developer: bool, mode: TestMode) -> Result<Loaded, Error>;

    /// For the loads that follow.
    fn set_gsc_options(&mut self, _: crate::GscOptions) {}

    /// Gives none if there is nothing to do. The world's program stays the one that later loads add to.
    fn revise(&mut self, _edit: Edit, _host: &Declarations) -> Result<Option<Revision>, Error> {
        Err(cannot_reload())
    }

    /// Has the last revision compute these locals when a frame comes without them. Gives its new outline, if it has changed.
    fn compute_locals(&mut self, _: Vec<NewLocal>) -> Option<Arc<Outline>> {
        None
    }

    /// Adds these old functions and layouts to the last revision. If it succeeds, that must become the world's program.
    fn complete(&mut self, _: &Matching, _: &[FunctionId], _: &[LayoutId]) -> Result<Completed, Error> {
        Err(cannot_reload())
    }

    fn source_files(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// `cogc` registers one, which is how `Engine::new` finds the JIT although this crate does not depend on it.
pub struct JitFactory(pub fn() -> Box<dyn Loader>);

inventory::collect!(JitFactory);

pub(super) fn new_loader(linked: Option<LinkedScripts>) -> Box<dyn Loader> {
    match (linked, inventory::iter::<JitFactory>.into_iter().next()) {
        (None, Some(jit)) => (jit.0)(),
        _ => Box::new(LinkedLoader { linked, scripts: None }),
    }
}

struct LinkedLoader {
    linked: Option<LinkedScripts>,
    /// The path of each script, once the image is open.
    scripts: Option<Vec<(String, UnitId)>>,
}

fn find(scripts: &[(String, UnitId)], path: &Path) -> Result<UnitId, Error> {
    let found = scripts.iter().find(|(known, _)| is_same_path(known, &path.to_string_lossy()));
    found.map(|(_, unit)| *unit).ok_or_else(|| {
        let guess = did_you_mean(&path.to_string_lossy(), scripts.iter().map(|(known, _)| known.as_str()));
        Error::new(
            ErrorKind::Load,
            format!("{} is not among the scripts that were built into this game{guess}", path.display()),
        )
    })
}

// SAFETY: it gives one program, once, with the code that was linked for it.
unsafe impl Loader for LinkedLoader {
    fn load(&mut self, source: Source, host: &Declarations, _: bool, _: TestMode) -> Result<Loaded, Error> {
        let (Some(linked), Source::File(path)) = (self.linked, source) else {
            let message = "this engine has no compiler: make it with cogc::Engine::new(), or load built scripts by path from Engine::linked";
            return Err(Error::new(ErrorKind::Load, message));
        };
        if let Some(scripts) = &self.scripts {
            return Ok(Loaded { unit: find(scripts, path)?, program: None, warnings: String::new() });
        }
        let (image, code, _) = linked.open()?;
        if let Some(difference) = Declarations::difference(&image.tables.host, host) {
            return Err(Error::new(
                ErrorKind::Load,
                format!("the scripts were built against other declarations: {difference}"),
            ));
        }
        let units = image.tables.units.iter().enumerate().filter(|(_, unit)| !unit.is_module);
        let scripts: Vec<_> =
            units.map(|(index, unit)| (image.tables.files[unit.file.index()].clone(), UnitId::new(index))).collect();
        let unit = find(&scripts, path)?;
        self.scripts = Some(scripts);
        Ok(Loaded { unit, program: Some((image, Box::new(code))), warnings: String::new() })
    }
}

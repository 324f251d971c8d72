//! What an editor asks about Cog code, answered from the front end's own stages.
//!
//! An `Analysis` is a script and the files that it names, loaded and checked whatever mistakes they
//! have. Questions start from a token (`file`), which `symbols` resolves; a member needs the type
//! of what is before its dot, which `types` takes from the optimiser's prediction.

mod completion;
mod declarations;
mod describe;
mod file;
mod references;
mod signatures;
mod symbols;
#[cfg(test)]
mod tests;
mod types;
mod values;

pub use completion::mended_for_completion;
pub use declarations::{Declaration, Declares};
pub use describe::{Category, Description};
pub use file::File;
pub use references::Reach;
pub use symbols::{Place, Symbol};

use super::reference::{self, Entry};
use crate::cog::check::{self, tree};
use crate::cog::{Request, load};
use crate::diagnostic::Diagnostic;
use crate::source::{Source, SourceId, Sources};
use cog_runtime::declarations::Declarations;
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell, RefMut};
use std::rc::Rc;
use types::Types;

pub struct Analysis {
    project: load::Project,
    checked: tree::Program,
    host: Declarations,
    pub diagnostics: Vec<Diagnostic>,
    /// For each source, its top-level names.
    items: Vec<FxHashMap<Rc<str>, tree::ItemId>>,
    // Mistakes are shown after each key, and need none of the rest.
    files: Vec<OnceCell<File>>,
    given: OnceCell<Vec<Entry>>,
    types: OnceCell<RefCell<Types>>,
    /// A call in a chain asks twice what is before it, which would double the work at each link.
    holders: RefCell<FxHashMap<Place, values::Holder>>,
    /// A search for references asks about the same member many times.
    members: RefCell<FxHashMap<(values::Holder, String), symbols::Meaning>>,
}

impl Analysis {
    /// The script that was asked for.
    pub const ENTRY: SourceId = SourceId(0);

    pub fn new(request: Request) -> Analysis {
        let (host, mut diagnostics) = (request.host.clone(), Vec::new());
        let project = load::load(request, &mut diagnostics);
        let mut checked = check::check(&project, &host, true, &mut diagnostics);
        diagnostics.sort_by_key(|diagnostic| diagnostic.place);
        types::give_locals_cells(&mut checked, project.prelude);
        types::name_refused_methods(&mut checked);
        // The first of two declarations is the one that counts.
        let names =
            |file: &tree::File| file.items.iter().rev().map(|id| (checked.item(*id).name.clone(), *id)).collect();
        Analysis {
            items: checked.files.iter().map(names).collect(),
            files: project.files.iter().map(|_| OnceCell::new()).collect(),
            given: OnceCell::new(),
            types: OnceCell::new(),
            holders: RefCell::default(),
            members: RefCell::default(),
            project,
            checked,
            host,
            diagnostics,
        }
    }

    pub fn sources(&self) -> &Sources {
        &self.project.sources
    }

    /// Every file but the prelude.
    pub fn scripts(&self) -> impl Iterator<Item = SourceId> {
        (0..self.files.len()).map(SourceId::new).filter(|id| *id != self.project.prelude)
    }

    pub fn file(&self, id: SourceId) -> &File {
        self.files[id.index()].get_or_init(|| {
            let (Source { path, text, .. }, syntax) =
                (&self.project.sources[id], &self.project.files[id.index()].syntax);
            File::lexed(Source::new(path.clone(), text.clone()), syntax.lexemes.clone(), syntax.comments.clone())
        })
    }

    fn given(&self) -> &[Entry] {
        self.given.get_or_init(|| reference::entries(&self.host))
    }

    fn types(&self) -> RefMut<'_, Types> {
        self.types.get_or_init(|| RefCell::new(Types::new(&self.project, &self.host, &self.checked))).borrow_mut()
    }
}

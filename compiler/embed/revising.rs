//! Compiles a world's scripts again after an edit, into a program with numbers of its own.
//!
//! Nothing of the old program is carried along unless something needs it, so reloading does not grow it.

use super::{JitLoader, compile, extended, load_error};
use crate::codegen::jit::Jit;
use crate::ir::{FunctionId, LayoutId, Program, UnitId};
use crate::plan::{Plan, Setting};
use crate::project::Files;
use cog_runtime::abi::{Completed, Edit, Matching, NewLocal, Revision, Source};
use cog_runtime::declarations::Declarations;
use cog_runtime::image::Outline;
use cog_runtime::{Error, ErrorKind, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A script that the host loaded, with all that it names.
#[derive(Clone)]
struct Entry {
    path: PathBuf,
    /// Unless it is a file's.
    text: Option<Arc<str>>,
    developer: bool,
    gsc: crate::gsc::Settings,
    unit: UnitId,
    /// As the front end gave it. It is linked again as it is, unless one of its files has changed.
    program: Arc<Program>,
    /// By real path.
    read: Vec<PathBuf>,
}

/// The texts that a world's program was made from.
#[derive(Clone, Default)]
pub struct Sources {
    pub files: Files,
    entries: Vec<Entry>,
    /// By real path, a digest of what each file held when it was read.
    on_disk: FxHashMap<PathBuf, Option<u64>>,
}

/// A revision that has not taken the program's place yet.
pub struct Draft {
    sources: Sources,
    program: Program,
    /// How many of its functions the front ends wrote. The outline adds the rest.
    written: usize,
    rounds: usize,
}

impl Draft {
    pub fn compute_locals(&mut self, mut locals: Vec<NewLocal>) -> Option<Arc<Outline>> {
        const MOST_ROUNDS: usize = 16;
        self.rounds += 1;
        locals.retain(|(function, ..)| function.index() < self.written && self.rounds <= MOST_ROUNDS);
        // From the last back, so that the positions of the others stay, and an earlier local is computed first.
        locals.sort_unstable_by(|a, b| b.cmp(a));
        locals.dedup();
        let functions = &mut self.program.functions;
        locals.retain(|(id, call, local)| crate::outline::compute_after(&mut functions[id.index()], *call, *local));
        locals.first()?;
        functions.truncate(self.written);
        self.program.outline = Arc::default();
        crate::on_large_stack(|| crate::outline::extend(&mut self.program)).expect("it was described before");
        Some(Arc::clone(&self.program.outline))
    }
}

/// A file that is missing, as in the middle of a save, still has the path that it will have again.
fn real_path(path: &Path) -> PathBuf {
    let in_real_folder = || Some(path.parent()?.join(".").canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

fn digest_on_disk(path: &Path) -> Option<u64> {
    crate::project::read(path).ok().map(|bytes| rustc_hash::FxBuildHasher.hash_one(bytes))
}

impl Sources {
    /// A text that a reload gave for a file stands in for it until the file itself changes.
    pub fn drop_outdated_texts(&mut self) {
        self.files.unsaved.retain(|path, _| self.on_disk.get(&real_path(path)) == Some(&digest_on_disk(path)));
    }

    /// Notes the script that `files` has just compiled.
    pub fn add(&mut self, source: Source, developer: bool, unit: UnitId, program: Program) {
        let (path, text) = match source {
            Source::File(path) => (path.to_owned(), None),
            Source::Text { name, text } => (name.into(), Some(text.into())),
        };
        if !self.entries.iter().any(|entry| entry.unit == unit) {
            let (read, gsc) = (self.take_stock(), self.files.gsc.clone());
            self.entries.push(Entry { path, text, developer, gsc, unit, program: Arc::new(program), read });
        }
    }

    /// The real paths of what the last compilation read.
    fn take_stock(&mut self) -> Vec<PathBuf> {
        let read: Vec<PathBuf> = self.files.read.iter().map(|path| real_path(path)).collect();
        read.iter().for_each(|path| _ = self.on_disk.entry(path.clone()).or_insert_with(|| digest_on_disk(path)));
        read
    }

    /// Gives those of the files that have changed, and makes the next compilation read them again.
    fn notice_changes(&mut self, files: FxHashSet<PathBuf>) -> FxHashSet<PathBuf> {
        let is_changed = |path: &PathBuf| {
            let digest = digest_on_disk(path);
            self.on_disk.insert(path.clone(), digest) != Some(digest)
        };
        let changed: FxHashSet<PathBuf> = files.into_iter().filter(is_changed).collect();
        self.files.unsaved.retain(|path, _| !changed.contains(&real_path(path)));
        changed.iter().for_each(|path| self.files.forget(path));
        changed
    }

    fn files_of(&self, is_wanted: impl Fn(&Entry) -> bool) -> FxHashSet<PathBuf> {
        self.entries.iter().filter(|entry| is_wanted(entry)).flat_map(|entry| entry.read.clone()).collect()
    }
}

impl JitLoader {
    pub(super) fn revise_here(&mut self, edit: Edit, host: &Declarations) -> Result<Option<Revision>> {
        let Some((old, _)) = &self.installed else { return Ok(None) };
        let (mut sources, mut given) = (self.sources.clone(), None);
        let changed = match edit {
            Edit::Text(unit, text) => {
                let path = PathBuf::from(&old.tables.files[old.tables.units[unit.index()].file.index()]);
                let is_file = !sources.entries.iter().any(|entry| entry.unit == unit && entry.text.is_some());
                let real = real_path(&path);
                let own = sources.files_of(|entry| entry.unit == unit || is_file && entry.read.contains(&real));
                let mut changed = sources.notice_changes(own);
                if is_file {
                    sources.files.forget(&real);
                    sources.files.unsaved.insert(path, text.to_owned());
                    changed.insert(real);
                } else {
                    given = Some((unit, text));
                }
                changed
            }
            Edit::Files | Edit::Nothing => sources.notice_changes(sources.files_of(|_| true)),
        };
        if changed.is_empty() && matches!(edit, Edit::Files) {
            return Ok(None);
        }
        let (mut program, mut units, mut warnings) = (None, Vec::new(), String::new());
        self.attempted.clear();
        for mut entry in std::mem::take(&mut sources.entries) {
            let given = given.filter(|(unit, _)| *unit == entry.unit).map(|(_, text)| text);
            let is_stale = entry.program.tables.host != *host || entry.read.iter().any(|path| changed.contains(path));
            if is_stale || given.is_some() || matches!(edit, Edit::Nothing) {
                entry.text = given.map(Arc::from).or(entry.text);
                let (name, own) = (entry.path.display().to_string(), real_path(&entry.path));
                // An edit of its own file waits for the reload that is meant for it.
                let is_current = changed.contains(&own) || sources.on_disk.get(&own) == Some(&digest_on_disk(&own));
                let source = match &entry.text {
                    Some(text) => Source::Text { name: &name, text },
                    None if is_current => Source::File(&entry.path),
                    None => Source::Text { name: &name, text: &entry.program.keys.units[0].source },
                };
                sources.files.read = Vec::from_iter(entry.text.is_none().then(|| entry.path.clone()));
                sources.files.gsc = entry.gsc.clone();
                let compiled = compile(&mut sources.files, source, entry.developer, host);
                self.attempted.extend(sources.files.read.iter().cloned());
                let (compiled, own_warnings) = compiled?;
                (entry.program, entry.read) = (Arc::new(compiled), sources.take_stock());
                warnings += &own_warnings;
            }
            let (linked, unit) = extended(program, Program::clone(&entry.program));
            units.push((std::mem::replace(&mut entry.unit, unit), unit));
            program = Some(linked);
            if !sources.entries.iter().any(|known| known.unit == unit) {
                sources.entries.push(entry);
            }
        }
        let Some(mut program) = program else { return Ok(None) };
        program.tables.shell = old.tables.shell.clone();
        let written = program.functions.len();
        crate::outline::extend(&mut program);
        let outline = Arc::clone(&program.outline);
        self.draft = Some(Draft { sources, program, written, rounds: 0 });
        Ok(Some(Revision { outline, units, warnings }))
    }

    pub(super) fn complete_here(
        &mut self,
        matching: &Matching,
        functions: &[FunctionId],
        layouts: &[LayoutId],
    ) -> Result<Completed> {
        let Some((Draft { sources, mut program, .. }, (old, setting))) = self.draft.take().zip(self.installed.as_ref())
        else {
            return Err(Error::new(ErrorKind::Refused, "there is no revision to complete"));
        };
        let kept = crate::link::keep_left_over(&mut program, old, matching, functions, layouts);
        let setting = Setting { mode: setting.mode, is_hosted: setting.is_hosted, ..Setting::default() };
        let (plan, prediction) = crate::on_large_stack(|| Plan::new(program, setting)).flatten().map_err(load_error)?;
        let (installed, image) = ((plan.program.clone(), plan.next_setting()), plan.image());
        let compiler = Box::new(Jit::reusing(plan, prediction, &self.known_code).map_err(load_error)?);
        (self.installed, self.sources) = (Some(installed), sources);
        Ok(Completed { image, compiler, kept })
    }

    /// With those that a revision with mistakes wanted, since mending it may be a matter of writing one.
    pub(super) fn files_here(&self) -> Vec<PathBuf> {
        let entries = self.sources.entries.iter();
        let own = entries.clone().filter(|entry| entry.text.is_none()).map(|entry| &entry.path);
        let mut files: Vec<PathBuf> = entries.flat_map(|entry| &entry.read).cloned().collect();
        // A link is followed as well as what it leads to.
        files.extend(own.chain(&self.attempted).filter(|path| path.is_symlink() || !path.exists()).cloned());
        files.extend(self.attempted.iter().map(|path| real_path(path)));
        files.sort();
        files.dedup();
        files
    }
}

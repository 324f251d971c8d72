//! Finds GSC's files as the games do: under a list of roots, and without regard to letter case.

use super::Files;
use crate::front_end::Outcome;
use crate::gsc::{self, Disk, Located, Request};
use cog_runtime::declarations::Declarations;
use cog_runtime::guess::closest;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

struct Roots<'f> {
    files: &'f mut Files,
    roots: Vec<PathBuf>,
    /// What each folder holds, by name in lower case and in that order.
    listings: FxHashMap<PathBuf, Rc<[(String, PathBuf)]>>,
}

fn located(path: PathBuf) -> Located {
    Located { identity: path.canonicalize().unwrap_or_else(|_| path.clone()), path }
}

fn list(folder: &Path) -> std::io::Result<Vec<(String, PathBuf)>> {
    let names = Path::new(".").join(folder).read_dir()?.flatten().map(|entry| entry.file_name());
    let mut entries: Vec<_> =
        names.map(|name| (name.to_string_lossy().to_ascii_lowercase(), folder.join(name))).collect();
    entries.sort();
    Ok(entries)
}

impl Roots<'_> {
    fn listing(&mut self, folder: &Path) -> Rc<[(String, PathBuf)]> {
        Rc::clone(self.listings.entry(folder.to_owned()).or_insert_with(|| list(folder).unwrap_or_default().into()))
    }
}

impl Disk for Roots<'_> {
    fn locate(&mut self, name: &str) -> Result<Located, Option<String>> {
        let parts: Vec<&str> = name.split('\\').collect();
        // A folder may be there in several roots, and in several spellings.
        let mut places = self.roots.clone();
        for (index, part) in parts.iter().enumerate() {
            let (listings, ending): (Vec<_>, _) = (
                places.iter().map(|place| self.listing(place)).collect(),
                if index + 1 == parts.len() { ".gsc" } else { "" },
            );
            let entries = || {
                let all = listings.iter().flat_map(|listing| listing.iter());
                all.filter_map(|(name, path)| Some((name.strip_suffix(ending)?, path)))
            };
            places = entries().filter(|(name, _)| name == part).map(|(_, path)| path.clone()).collect();
            if places.is_empty() {
                let guess = closest(part, entries().map(|(name, _)| name));
                return Err(guess.map(|guess| [&parts[..index], &[guess], &parts[index + 1..]].concat().join("\\")));
            }
        }
        Ok(located(places.swap_remove(0)))
    }

    fn read(&mut self, file: &Located) -> Result<Vec<u8>, String> {
        // Opening a pipe would wait for a writer.
        if file.path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(format!("{} is not a file", file.path.display()));
        }
        self.files.bytes_of(&file.path)
    }
}

/// What a folder holds, but for what is hidden.
#[cfg(feature = "cli")]
#[derive(Default)]
pub struct ModFolder {
    /// The GSC files, by their root: the nearest folder above that holds a `maps`, or else the top.
    pub scripts: std::collections::BTreeMap<PathBuf, Vec<PathBuf>>,
    /// A message for each folder that could not be listed.
    pub failures: Vec<String>,
}

#[cfg(feature = "cli")]
impl ModFolder {
    pub fn at(top: &Path) -> ModFolder {
        let (mut found, mut seen) = (ModFolder::default(), rustc_hash::FxHashSet::default());
        let mut waiting = vec![(top.to_owned(), top.to_owned())];
        while let Some((folder, root)) = waiting.pop() {
            // A link may lead in a circle.
            if !seen.insert(located(folder.clone()).identity) {
                continue;
            }
            let failed = |error| found.failures.push(format!("cannot read {}: {error}", folder.display()));
            let entries = list(&folder).map_err(failed).unwrap_or_default();
            let root = if entries.iter().any(|(name, path)| name == "maps" && path.is_dir()) { folder } else { root };
            for (name, path) in entries.into_iter().filter(|(name, _)| !name.starts_with('.')) {
                if path.is_dir() {
                    waiting.push((path, root.clone()));
                } else if name.ends_with(".gsc") {
                    found.scripts.entry(root.clone()).or_default().push(path);
                }
            }
        }
        found.scripts.values_mut().for_each(|scripts| scripts.sort());
        found
    }
}

impl Files {
    /// Compiles the scripts, which may come with their bytes, as one program. `default_roots` serve unless others were given.
    pub fn compile_gsc(
        &mut self,
        scripts: Vec<(PathBuf, Option<Vec<u8>>)>,
        default_roots: Vec<PathBuf>,
        developer: bool,
        host: &Declarations,
    ) -> Result<Outcome, String> {
        let (options, purpose) = (self.gsc.options.clone(), self.gsc.purpose);
        if let Some(root) = options.roots.iter().find(|root| !Path::new(".").join(root).is_dir()) {
            return Err(format!("the root {} is not a folder", root.display()));
        }
        let roots = if options.roots.is_empty() { default_roots } else { options.roots.clone() };
        let files = scripts.into_iter().map(|(path, bytes)| (located(path), bytes)).collect();
        let disk = Box::new(Roots { files: self, roots, listings: FxHashMap::default() });
        Ok(gsc::compile(Request { files, options: &options, purpose, developer, host, disk }))
    }
}

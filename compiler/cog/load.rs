//! Reads and parses the entry script, and every file that it names directly or through others.

use super::syntax::{self, tree};
use super::{Load, Request};
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{self, Source, SourceId, Sources};
use rustc_hash::FxHashMap;

pub const PRELUDE: &str = include_str!("prelude.cog");

pub struct Project {
    pub sources: Sources,
    /// One for each source.
    pub files: Vec<File>,
    /// Every name that was asked for, with its file or the reason that it has none.
    pub by_name: FxHashMap<String, Result<SourceId, String>>,
    /// The entry script, then the listed ones.
    pub scripts: Vec<SourceId>,
    pub prelude: SourceId,
    /// For `cogc test`: an `assert` that fails says what it compared.
    pub explains_asserts: bool,
}

pub struct File {
    /// As `use` spells it.
    pub name: String,
    pub syntax: tree::File,
}

pub fn load(request: Request, diagnostics: &mut Vec<Diagnostic>) -> Project {
    let mut loader = Loader {
        sources: Sources::default(),
        files: Vec::new(),
        by_name: FxHashMap::default(),
        load: request.load,
        diagnostics,
    };
    let entry = loader.add(request.entry_name, request.entry_path.to_owned(), request.entry_bytes);
    loader.by_name.insert(request.entry_name.to_owned(), Ok(entry));
    let mut scripts = vec![entry];
    for name in request.listed_scripts {
        match loader.find(name) {
            Ok(script) => scripts.push(script),
            Err(reason) => {
                let message = format!("cannot load the listed script '{name}': {reason}");
                loader.diagnostics.push(Diagnostic { severity: Severity::Error, message, place: None, help: None });
            }
        }
    }
    // A name that fails is reported by the checker, which knows whether it matters.
    let mut visited = 0;
    while let Some(file) = loader.files.get(visited) {
        let mut names = Vec::new();
        used_modules(&file.syntax.statements, &mut names);
        names.extend(file.syntax.spawned_scripts.iter().map(|name| name.to_string()));
        for name in names {
            loader.find(&name).ok();
        }
        visited += 1;
    }
    let prelude = loader.add("<prelude>", "<prelude>".to_owned(), PRELUDE.as_bytes());
    Project {
        sources: loader.sources,
        files: loader.files,
        by_name: loader.by_name,
        scripts,
        prelude,
        explains_asserts: false,
    }
}

fn used_modules(statements: &[tree::Statement], names: &mut Vec<String>) {
    for statement in statements {
        match &statement.kind {
            tree::StatementKind::Use { path, .. } => names.push(path.dotted()),
            tree::StatementKind::Developer(inside) => used_modules(inside, names),
            _ => {}
        }
    }
}

struct Loader<'a, 'd> {
    sources: Sources,
    files: Vec<File>,
    by_name: FxHashMap<String, Result<SourceId, String>>,
    load: &'a mut Load<'a>,
    diagnostics: &'d mut Vec<Diagnostic>,
}

impl Loader<'_, '_> {
    fn find(&mut self, name: &str) -> Result<SourceId, String> {
        if let Some(known) = self.by_name.get(name) {
            return known.clone();
        }
        // A name can come from any string literal, and must not lead out of the project.
        let found = if name.split('.').any(|part| part.is_empty() || part.contains(['/', '\\', ':'])) {
            Err("a script is named as 'use' names it, such as \"enemies.slime\"".to_owned())
        } else {
            (self.load)(name).map(|(path, bytes)| self.add(name, path, &bytes))
        };
        self.by_name.insert(name.to_owned(), found.clone());
        found
    }

    fn add(&mut self, name: &str, path: String, bytes: &[u8]) -> SourceId {
        let (id, syntax) = match source::decode(bytes) {
            Ok(text) => {
                let id = self.sources.add(Source::new(path, text));
                (id, syntax::parse(id, &self.sources[id], self.diagnostics))
            }
            Err(bad) => {
                let (id, error) = crate::front_end::add_undecodable(&mut self.sources, path, bad);
                self.diagnostics.push(error);
                (id, tree::File { is_hopeless: true, ..tree::File::default() })
            }
        };
        self.files.push(File { name: name.to_owned(), syntax });
        id
    }
}

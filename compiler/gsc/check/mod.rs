//! Finds the mistakes that the game's compiler would, and writes into the tree what each name means.
//!
//! Afterwards constants are folded, and developer code that is not wanted is gone.

mod calls;
mod expressions;
mod locals;
mod statements;

use super::Purpose;
use super::load::Mod;
use super::syntax::tree::Name;
use crate::diagnostic::Diagnostic;
use crate::source::{SourceId, Span};
use calls::Library;
use cog_runtime::builtins::gsc::GscDialect;
use cog_runtime::guess::did_you_mean;
use locals::Locals;
use rustc_hash::FxHashMap;
use statements::Enclosing;
use std::rc::Rc;

/// A call's operands, with `self` and a pointer, must fit in one operation.
const MOST_ARGUMENTS: usize = crate::ir::MAX_OPERANDS - 5;
/// Guessing is slow, and only so many reports are shown.
const MOST_GUESSES: usize = 200;

/// What the functions of one file can name without a path, besides each other.
#[derive(Default)]
struct Included {
    functions: FxHashMap<Rc<str>, usize>,
    /// A file that it includes is missing or broken, and has been reported. Any name might be there.
    is_incomplete: bool,
}

struct Checker<'c, 'a> {
    scripts: &'c mut Mod<'a>,
    library: &'c Library,
    included: &'c Included,
    file: SourceId,
    dialect: GscDialect,
    has_animation_tree: bool,
    is_in_developer_code: bool,
    locals: Locals,
    enclosing: Vec<Enclosing>,
    /// A statement of the function could not be parsed, and may have assigned anything.
    is_broken: bool,
}

pub fn check(scripts: &mut Mod) {
    let library = Library::new(scripts.options.dialect, scripts.host);
    let mut next = 0;
    while next < scripts.files.len() {
        let file = SourceId::new(next);
        let included = include(scripts, file);
        for index in scripts.files[next].functions.clone() {
            check_function(scripts, (&library, &included), index);
        }
        next += 1;
    }
    let entry = &scripts.files[0];
    let main = entry.by_name.get("main").filter(|main| scripts.developer || !scripts.functions[**main].is_developer);
    if scripts.purpose == Purpose::Run && main.is_none() && !entry.is_hopeless {
        let guess = did_you_mean("main", entry.functions.clone().map(|index| &*scripts.functions[index].name.text));
        scripts.reports(SourceId(0)).error(Span::default(), format!("there is no function main() to run{guess}"));
    }
}

fn include(scripts: &mut Mod, file: SourceId) -> Included {
    let mut included = Included::default();
    for path in scripts.files[file.index()].includes.clone() {
        let other = match scripts.find(&path.text) {
            Ok(other) if scripts.files[file.index()].uses.contains(&other) => continue,
            Ok(other) => other,
            Err(_) if scripts.options.late_externs => continue,
            Err(message) => {
                scripts.reports(file).error(path.span, message);
                included.is_incomplete = true;
                continue;
            }
        };
        scripts.files[file.index()].uses.push(other);
        included.is_incomplete |= scripts.files[other.index()].is_hopeless;
        for index in scripts.files[other.index()].functions.clone() {
            if scripts.functions[index].is_developer && !scripts.developer {
                included.functions.entry(Rc::clone(&scripts.functions[index].name.text)).or_insert(index);
                continue;
            }
            let name = Rc::clone(&scripts.functions[index].name.text);
            let own = scripts.files[file.index()].by_name.get(&name).copied();
            let rival =
                own.or(included.functions.insert(Rc::clone(&name), index)).map(|rival| &scripts.functions[rival]);
            if let Some(rival) = rival
                .filter(|rival| (scripts.developer || !rival.is_developer) && (own.is_some() || rival.file != other))
            {
                let (span, place) = if own.is_some() { (rival.name.span, other) } else { (path.span, rival.file) };
                let message =
                    format!("function '{name}' already defined in {}, which is included", scripts.sources[place].path);
                scripts.reports(file).error(span, message);
            }
        }
    }
    included
}

fn check_function(scripts: &mut Mod, (library, included): (&Library, &Included), index: usize) {
    let function = &mut scripts.functions[index];
    let (mut body, parameters) = (std::mem::take(&mut function.body), function.parameters.clone());
    let mut checker = Checker {
        file: function.file,
        has_animation_tree: function.animation_tree.is_some(),
        is_in_developer_code: function.is_developer,
        is_broken: function.is_broken,
        locals: Locals::new(&parameters),
        enclosing: Vec::new(),
        dialect: scripts.options.dialect,
        scripts,
        library,
        included,
    };
    if let Some(extra) = parameters.get(MOST_ARGUMENTS) {
        checker.error(extra.span, format!("a function can have at most {MOST_ARGUMENTS} parameters"));
    }
    checker.block(&mut body);
    let locals = checker.locals.names;
    (scripts.functions[index].body, scripts.functions[index].locals) = (body, locals);
}

impl Checker<'_, '_> {
    fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.scripts.diagnostics.push_mut(Diagnostic::error(self.file, span, message))
    }

    fn warning(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.scripts.diagnostics.push_mut(Diagnostic::warning(self.file, span, message))
    }

    /// CoD1's compiler does not look for this mistake, so its scripts must still load.
    fn error_since_cod2(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        if self.dialect == GscDialect::Cod1 { self.warning(span, message) } else { self.error(span, message) }
    }

    fn spelling(&self, name: &Name) -> String {
        self.scripts.sources[self.file].slice(name.span).to_owned()
    }

    fn guess<'n>(&self, name: &str, candidates: impl IntoIterator<Item = &'n str>) -> String {
        if self.scripts.diagnostics.len() < MOST_GUESSES { did_you_mean(name, candidates) } else { String::new() }
    }

    /// Whether the code being checked is left out of the program, so that what it names is not looked up.
    fn is_dropped(&self) -> bool {
        self.is_in_developer_code && !self.scripts.developer
    }
}

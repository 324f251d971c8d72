//! Looks every name up, and finds the mistakes that can be proved without running anything.
//!
//! The passes, each over all files, since modules may use each other in a circle:
//! 1. `items` declares the top-level names, and then gives the variables their types.
//! 2. `classes` gathers the members of behaviors, then of classes.
//! 3. Top-level code is checked, modules before their users, which finds the constants to fold.
//! 4. Functions and methods are checked.
//!
//! Code in a developer block is always checked. In a build without such blocks it is not *live*:
//! it stays out of the tree, and records nothing that could change the code around it.

mod assertions;
mod assignments;
mod chains;
mod classes;
mod constants;
mod entities;
mod expressions;
mod functions;
mod given_names;
mod host;
mod items;
mod names;
mod sharing;
mod state_use;
mod statements;
pub mod tree;
mod types;
mod vector_parts;

pub use sharing::Sharing;

use super::load::Project;
use crate::diagnostic::Diagnostic;
use crate::source::{SourceId, Span};
use cog_runtime::declarations::Declarations;
use cog_runtime::guess;
use given_names::{GivenNames, PRELUDE_NAMES};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::Cell;
use std::rc::Rc;
use tree::*;

/// A guess compares a name with all others, so a file of nothing but mistakes gets only so many.
const MOST_GUESSES: u32 = 200;

pub fn check(project: &Project, host: &Declarations, developer: bool, diagnostics: &mut Vec<Diagnostic>) -> Program {
    let given_names = GivenNames::new(host);
    let mut checker = Checker::new(project, host, &given_names, developer);
    checker.run(&FxHashMap::default());
    // An assignment to an undeclared name declares it for the whole file, code already checked included.
    if !checker.undeclared.is_empty() {
        let undeclared = checker.undeclared;
        checker = Checker::new(project, host, &given_names, developer);
        checker.run(&undeclared);
    }
    diagnostics.append(&mut checker.diagnostics);
    checker.program
}

type UndeclaredNames = FxHashMap<(SourceId, Rc<str>), items::Undeclared>;

struct Checker<'p> {
    project: &'p Project,
    host: &'p Declarations,
    given_names: &'p GivenNames,
    developer: bool,
    program: Program,
    diagnostics: Vec<Diagnostic>,
    guesses_left: Cell<u32>,

    /// For each source, its top-level names.
    top_level_names: Vec<FxHashMap<Rc<str>, ItemId>>,
    /// The item that each top-level declaration made, by the place of its name.
    item_at: FxHashMap<(SourceId, u32), ItemId>,
    mentioned_items: FxHashSet<ItemId>,
    undeclared: UndeclaredNames,
    state_use: state_use::Graph,
    /// Every capture from the function that declares the variable.
    captures: Vec<Capture>,

    // Where the checker is.
    source: SourceId,
    in_developer_block: bool,
    /// The class or behavior, and the part of it.
    in_class: Option<(ItemId, state_use::Part)>,
    top_level: items::TopLevel,
    /// The functions around this point, outermost first.
    frames: Vec<functions::Frame>,
    scopes: names::Scopes,
    /// Ticks at each store and at each end of a loop, to tell which stores a loop holds.
    clock: u32,
}

impl<'p> Checker<'p> {
    fn new(project: &'p Project, host: &'p Declarations, given_names: &'p GivenNames, developer: bool) -> Checker<'p> {
        Checker {
            project,
            host,
            given_names,
            developer,
            program: Program { files: project.files.iter().map(|_| File::default()).collect(), ..Program::default() },
            diagnostics: Vec::new(),
            guesses_left: Cell::new(MOST_GUESSES),
            top_level_names: vec![FxHashMap::default(); project.files.len()],
            item_at: FxHashMap::default(),
            mentioned_items: FxHashSet::default(),
            undeclared: FxHashMap::default(),
            state_use: state_use::Graph::default(),
            captures: Vec::new(),
            source: project.prelude,
            in_developer_block: false,
            in_class: None,
            top_level: items::TopLevel::default(),
            frames: Vec::new(),
            scopes: names::Scopes::default(),
            clock: 0,
        }
    }

    fn run(&mut self, undeclared: &UndeclaredNames) {
        let declarations = self.declare_items();
        self.declare_undeclared(undeclared);
        self.for_each(&declarations, Self::type_script_variable);
        self.for_each(&declarations, |checker, id, statement| checker.gather_members(id, statement, true));
        self.for_each(&declarations, |checker, id, statement| checker.gather_members(id, statement, false));
        self.check_top_levels();
        self.for_each(&declarations, Self::check_item_body);
        self.warn_about_misspelt_hooks();
        self.warn_about_hidden_variables();
        self.state_use.settle(&mut self.program);
        self.program.mark_shared_variables(&self.captures);
    }

    fn is_live(&self) -> bool {
        self.developer || !self.in_developer_block
    }

    fn given(&self) -> &'p GivenNames {
        if self.source == self.project.prelude { &PRELUDE_NAMES } else { self.given_names }
    }

    fn text(&self, span: Span) -> &'p str {
        self.project.sources[self.source].slice(span)
    }

    fn line(&self, span: Span) -> u32 {
        self.project.sources[self.source].line_of(span.start)
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic::error(self.source, span, message))
    }

    fn warning(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic::warning(self.source, span, message))
    }

    fn declared_twice(&mut self, name: &str, span: Span, first: Span) {
        let line = self.line(first);
        self.error(span, format!("'{name}' is declared twice")).help(format!("it is first declared on line {line}"));
    }

    fn may_guess(&self) -> bool {
        self.guesses_left.replace(self.guesses_left.get().saturating_sub(1)) > 0
    }

    fn did_you_mean<'n>(&self, name: &str, candidates: impl IntoIterator<Item = &'n str>) -> String {
        if self.may_guess() { guess::did_you_mean(name, candidates) } else { String::new() }
    }
}

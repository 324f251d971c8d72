//! The top of a file: what it declares, and the code that runs there.

use super::functions::{FrameKind, arity};
use super::names::Meaning;
use super::statements::Wanted;
use super::tree::*;
use super::{Checker, UndeclaredNames};
use crate::cog::syntax::tree::{self as syntax, Name, StatementKind as Syntax};
use crate::source::{SourceId, Span};
use rustc_hash::FxHashSet;

type Declaration<'p> = (ItemId, &'p syntax::Statement);

/// A name that is assigned but never declared.
#[derive(Clone, Copy)]
pub struct Undeclared {
    pub first_assignment: Span,
    pub only_in_developer_blocks: bool,
}

/// What is known part of the way through a file's top-level code.
#[derive(Default)]
pub struct TopLevel {
    pub declared: FxHashSet<ItemId>,
    /// A function or another file could have looked at the script's variables by now.
    pub may_be_observed: bool,
    pub in_while: Option<WhileLoop>,
}

/// What the outermost `while` of top-level code does with script variables.
#[derive(Default)]
pub struct WhileLoop {
    pub assigned: FxHashSet<ItemId>,
    pub read_by_functions: Vec<(ItemId, Span)>,
}

impl<'p> Checker<'p> {
    pub(super) fn declare_items(&mut self) -> Vec<Declaration<'p>> {
        let mut declarations = Vec::new();
        for (index, file) in self.project.files.iter().enumerate() {
            self.source = SourceId::new(index);
            self.declare_items_in(&file.syntax.statements, &mut declarations);
        }
        declarations
    }

    fn declare_items_in(&mut self, statements: &'p [syntax::Statement], declarations: &mut Vec<Declaration<'p>>) {
        for statement in statements {
            let (name, kind) = match &statement.kind {
                Syntax::Variable(variable) => {
                    let is_constant = variable.is_constant;
                    (&variable.name, ItemKind::Variable(ScriptVariable { is_constant, ..ScriptVariable::default() }))
                }
                Syntax::Function(name, function) => {
                    self.refuse_math_name(name);
                    (name, ItemKind::Function(Box::new(Function { arity: arity(function), ..Function::default() })))
                }
                Syntax::Class(class) => (
                    &class.name,
                    ItemKind::Class(Box::new(Class { is_behavior: class.is_behavior, ..Class::default() })),
                ),
                Syntax::Enum(name, members) => (name, self.enum_kind(members)),
                Syntax::Use { path, alias } => {
                    (alias.as_ref().unwrap_or(&path.parts[path.parts.len() - 1]), self.module_kind(path))
                }
                Syntax::Broken { declares: Some(name) } if self.find_item(self.source, &name.text).is_none() => {
                    (name, ItemKind::Unknown)
                }
                Syntax::Import(path) => {
                    self.import(path);
                    continue;
                }
                Syntax::Developer(inside) => {
                    let outer = std::mem::replace(&mut self.in_developer_block, true);
                    self.declare_items_in(inside, declarations);
                    self.in_developer_block = outer;
                    continue;
                }
                _ => continue,
            };
            declarations.push((self.declare_item(name, kind), statement));
        }
    }

    fn declare_item(&mut self, name: &Name, kind: ItemKind) -> ItemId {
        let id = ItemId::new(self.program.items.len());
        match self.find_item(self.source, &name.text).map(|first| self.program.item(first)) {
            Some(first) if !matches!(first.kind, ItemKind::Unknown) => {
                self.declared_twice(&name.text, name.span, first.span)
            }
            _ => drop(self.top_level_names[self.source.index()].insert(name.text.clone(), id)),
        }
        let (source, is_developer, is_built) = (self.source, self.in_developer_block, self.is_live());
        self.program.items.push(Item {
            name: name.text.clone(),
            source,
            span: name.span,
            is_developer,
            is_built,
            kind,
        });
        self.program.files[source.index()].items.push(id);
        self.item_at.insert((source, name.span.start), id);
        id
    }

    fn enum_kind(&mut self, names: &[Name]) -> ItemKind {
        let mut first_spans = rustc_hash::FxHashMap::default();
        for name in names {
            let first = *first_spans.entry(name.text.clone()).or_insert(name.span);
            if first != name.span {
                self.declared_twice(&name.text, name.span, first);
            }
        }
        let members = names.iter().map(|name| name.text.clone()).collect();
        ItemKind::Enum(Enum { members, member_set: first_spans.into_keys().collect() })
    }

    fn module_kind(&mut self, path: &syntax::Path) -> ItemKind {
        let name = path.dotted();
        match self.project.by_name.get(&name) {
            Some(&Ok(module)) => {
                if self.is_live() {
                    self.program.files[self.source.index()].uses.push(module);
                }
                return ItemKind::Module(module);
            }
            Some(Err(reason)) => drop(self.error(path.span, format!("cannot load the module '{name}': {reason}"))),
            None => {}
        }
        ItemKind::Unknown
    }

    fn import(&mut self, path: &syntax::Path) {
        let name = path.dotted();
        let known = self.host.importable();
        if !known.clone().any(|library| library == name) {
            let guess = self.did_you_mean(&name, known);
            self.error(path.span, format!("'{name}' is not a known library{guess}"))
                .help("'import' names one of the host's libraries; 'use' loads a script");
        } else if self.is_live() && !self.program.files[self.source.index()].imports.contains(&name) {
            self.program.files[self.source.index()].imports.push(name);
        }
    }

    pub(super) fn declare_undeclared(&mut self, undeclared: &UndeclaredNames) {
        let mut names: Vec<_> = undeclared.iter().collect();
        names.sort_by_key(|((source, _), found)| (*source, found.first_assignment));
        for ((source, text), found) in names {
            (self.source, self.in_developer_block) = (*source, found.only_in_developer_blocks);
            let span = found.first_assignment;
            let guess = self.did_you_mean(text, self.item_names(*source));
            self.warning(span, format!("'{text}' was never declared with var{guess}"))
                .help("assigning to it makes it a variable of the whole script");
            let variable = ScriptVariable { is_implicit: true, ..ScriptVariable::default() };
            self.declare_item(&Name { text: text.clone(), span }, ItemKind::Variable(variable));
        }
    }

    /// Visits each declaration as if the checker stood there.
    pub(super) fn for_each(
        &mut self,
        declarations: &[Declaration<'p>],
        mut visit: impl FnMut(&mut Self, ItemId, &'p syntax::Statement),
    ) {
        for &(id, statement) in declarations {
            let item = self.program.item(id);
            (self.source, self.in_developer_block) = (item.source, item.is_developer);
            visit(self, id, statement);
        }
    }

    pub(super) fn type_script_variable(&mut self, id: ItemId, statement: &syntax::Statement) {
        let Syntax::Variable(variable) = &statement.kind else { return };
        let declared_type = variable.declared_type.as_ref().map(|written| self.resolve_type(written));
        if let ItemKind::Variable(variable) = &mut self.program.items[id.index()].kind {
            variable.declared_type = declared_type;
        }
    }

    pub(super) fn check_top_levels(&mut self) {
        let (order, in_no_circle) = self.modules_first();
        for (position, source) in order.into_iter().enumerate() {
            (self.source, self.in_developer_block) = (source, false);
            self.top_level = TopLevel { may_be_observed: position >= in_no_circle, ..TopLevel::default() };
            self.enter_frame(FrameKind::TopLevel);
            let mut body = Block { statements: self.initialize_implicit_variables(), value: None };
            self.statements(&self.project.files[source.index()].syntax.statements, Wanted::Effect, &mut body);
            self.program.files[source.index()].top_level = Function { line: 1, body, ..self.leave_frame() };
        }
    }

    /// Orders the files so that each follows those it uses. Also gives how many that was possible
    /// for: the rest are in a circle, or use one.
    fn modules_first(&self) -> (Vec<SourceId>, usize) {
        let files = &self.program.files;
        let mut users = vec![Vec::new(); files.len()];
        for (user, file) in files.iter().enumerate() {
            file.uses.iter().for_each(|module| users[module.index()].push(user));
        }
        let mut waits_for: Vec<usize> = files.iter().map(|file| file.uses.len()).collect();
        let mut order: Vec<usize> = (0..files.len()).filter(|file| waits_for[*file] == 0).collect();
        let mut placed = 0;
        while let Some(&module) = order.get(placed) {
            for &user in &users[module] {
                waits_for[user] -= 1;
                order.extend((waits_for[user] == 0).then_some(user));
            }
            placed += 1;
        }
        order.extend((0..files.len()).filter(|file| waits_for[*file] > 0));
        (order.into_iter().map(SourceId::new).collect(), placed)
    }

    fn initialize_implicit_variables(&mut self) -> Vec<Statement> {
        let mut statements = Vec::new();
        for &id in &self.program.files[self.source.index()].items {
            let item = self.program.item(id);
            if !matches!(&item.kind, ItemKind::Variable(variable) if variable.is_implicit) {
                continue;
            }
            self.top_level.declared.insert(id);
            let value = match self.given().globals.get(&*item.name) {
                Some(&Meaning::Constant(constant)) => ExpressionKind::BuiltinConstant(constant),
                Some(&Meaning::Builtin(id)) if id.row().is_property => {
                    ExpressionKind::Call(Callee::Builtin(id), Vec::new())
                }
                _ => ExpressionKind::Literal(Literal::NULL),
            };
            let kind = StatementKind::DeclareScriptVariable(id, self.plain(value, item.span));
            statements.extend(item.is_built.then_some(Statement { kind, line: self.line(item.span) }));
        }
        statements
    }

    pub(super) fn declare_script_variable(&mut self, id: ItemId, variable: &syntax::Variable) -> StatementKind {
        let declared_type = self.program.script_variable(id).and_then(|variable| variable.declared_type.clone());
        let value = self.first_value_of_variable(variable, declared_type.as_ref());
        self.top_level.declared.insert(id);
        let constant_tags = variable.is_constant.then(|| self.program.tags_of(&value));
        if let ItemKind::Variable(variable) = &mut self.program.items[id.index()].kind {
            variable.constant_tags = constant_tags;
        }
        if variable.is_constant && !self.top_level.may_be_observed {
            let folded = self.program.constant_value(&value).and_then(|literal| match &declared_type {
                Some(declared_type) => self.program.admit(declared_type, &literal),
                None => Some(literal),
            });
            if let ItemKind::Variable(variable) = &mut self.program.items[id.index()].kind {
                variable.folded = folded;
            }
        }
        StatementKind::DeclareScriptVariable(id, value)
    }

    /// Notes a read of a script variable or a store into it, which top-level code must not do too early.
    pub(super) fn touch_script_variable(&mut self, item: ItemRef, span: Span) {
        if !item.is_imported && self.frame().kind == FrameKind::TopLevel && !self.top_level.declared.contains(&item.id)
        {
            let Item { name, span: declaration, .. } = self.program.item(item.id);
            let help =
                format!("top-level code runs in order, and the declaration is on line {}", self.line(*declaration));
            self.error(span, format!("'{name}' is used before its declaration has run")).help(help);
        }
        if self.program.script_variable(item.id).is_some_and(|variable| variable.folded.is_none()) {
            self.note_use_of(item);
        }
    }

    pub(super) fn warn_about_counters_read_late(&mut self) {
        let Some(WhileLoop { mut assigned, read_by_functions }) = self.top_level.in_while.take() else { return };
        for (id, span) in read_by_functions.into_iter().filter(|(id, _)| assigned.remove(id)) {
            let name = self.program.item(id).name.clone();
            let message =
                format!("'{name}' is a script variable, so this function sees its latest value, not this turn's");
            self.warning(span, message).help(format!("to keep this turn's, copy it in the loop: var current = {name}"));
        }
    }

    pub(super) fn check_item_body(&mut self, id: ItemId, statement: &syntax::Statement) {
        match &statement.kind {
            Syntax::Function(name, function) => {
                let checked = self.function(function, name.span, None);
                self.program.items[id.index()].kind = ItemKind::Function(Box::new(checked));
            }
            Syntax::Class(class) => self.check_class_body(id, class),
            _ => {}
        }
    }
}

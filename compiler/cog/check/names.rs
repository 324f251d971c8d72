//! Scopes, and what a name means where it stands.

use super::Checker;
use super::given_names::spellings;
use super::tree::*;
use crate::cog::syntax::tree::Name;
use crate::source::{SourceId, Span};
use cog_runtime::builtins::BuiltinId;
use cog_runtime::builtins::libraries::{Hosts, hosts_of, not_available};
use cog_runtime::declarations::HostId;
use cog_runtime::guess;
use cog_runtime::image::Constant;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Copy)]
pub enum Meaning {
    Local(Local),
    Item(ItemRef),
    Builtin(BuiltinId),
    Constant(Constant),
    HostFunction(HostId),
    HostProperty(HostId),
    /// A position in `Declarations::constants`.
    HostConstant(usize),
    Library,
    /// A mistake that has been reported.
    Unknown,
}

impl Meaning {
    pub fn is_given_function(self) -> bool {
        match self {
            Meaning::Builtin(id) => !id.row().is_property,
            other => matches!(other, Meaning::HostFunction(_)),
        }
    }
}

#[derive(Clone, Copy)]
pub enum LocalKind {
    Variable,
    Constant,
    Function(Arity),
}

#[derive(Clone, Copy)]
pub struct Local {
    pub id: VariableId,
    pub kind: LocalKind,
    /// The function that declares it, and how many of that function's loops are around it.
    pub frame: usize,
    pub loop_depth: usize,
    block_depth: usize,
    span: Span,
    is_developer: bool,
}

#[derive(Default)]
pub struct Scopes {
    /// The locals of each name, innermost last.
    visible: FxHashMap<Rc<str>, Vec<Local>>,
    /// The names of all visible locals in the order of their declarations, and where each open block's start.
    declared: Vec<Rc<str>>,
    blocks: Vec<usize>,
}

impl Scopes {
    pub fn open(&mut self) {
        self.blocks.push(self.declared.len());
    }

    pub fn close(&mut self) {
        for name in self.declared.drain(self.blocks.pop().unwrap_or(0)..) {
            self.visible.get_mut(&name).and_then(Vec::pop);
        }
    }

    /// Top-level code is in no block.
    pub fn is_at_top_of_file(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn find(&self, name: &str) -> Option<Local> {
        self.visible.get(name)?.last().copied()
    }
}

/// Words that mean something in other languages, and what Cog says instead.
const HABITS: &[(&[&str], &str)] = &[
    (&["nil", "undefined", "None", "NULL", "nullptr"], "null"),
    (&["this"], "self"),
    (&["True"], "true"),
    (&["False"], "false"),
    (&["elif", "elseif"], "else if"),
    (&["function"], "fn"),
    (&["let"], "var"),
    (&["console"], "log"),
    (&["len"], ".length"),
    (&["typeof"], "type_of"),
];

impl Checker<'_> {
    pub(super) fn declare_local(&mut self, name: &Name, kind: LocalKind, declared_type: Option<Type>) -> VariableId {
        let block_depth = self.scopes.blocks.len();
        if let Some(earlier) = self.scopes.find(&name.text).filter(|earlier| earlier.block_depth == block_depth) {
            self.declared_twice(&name.text, name.span, earlier.span);
        }
        let id = VariableId::new(self.program.variables.len());
        self.program.variables.push(Variable {
            name: name.text.clone(),
            place: (self.source, name.span),
            declared_type,
            constant_tags: None,
            whole_stores: Stores::default(),
            part_stores: Stores::default(),
            is_shared: false,
            is_watched: false,
        });
        let (frame, loop_depth) = (self.frames.len() - 1, self.frame().loops.len());
        let local =
            Local { id, kind, frame, loop_depth, block_depth, span: name.span, is_developer: self.in_developer_block };
        self.scopes.visible.entry(name.text.clone()).or_default().push(local);
        self.scopes.declared.push(name.text.clone());
        id
    }

    pub(super) fn find_item(&self, source: SourceId, name: &str) -> Option<ItemId> {
        self.top_level_names[source.index()].get(name).copied()
    }

    /// What the script itself declares under this name, if anything.
    pub(super) fn declared_meaning(&mut self, name: &Name) -> Option<Meaning> {
        if let Some(local) = self.scopes.find(&name.text) {
            return Some(if self.may_use(name, local.is_developer) { Meaning::Local(local) } else { Meaning::Unknown });
        }
        let id = self.find_item(self.source, &name.text)?;
        // A name that is only ever assigned is too weak a claim to hide a forgotten `self.`.
        let is_implicit = self.program.script_variable(id).is_some_and(|variable| variable.is_implicit);
        (!is_implicit || !self.is_own_member(&name.text))
            .then(|| self.item_meaning(name, ItemRef { id, is_imported: false }))
    }

    pub(super) fn meaning(&mut self, name: &Name) -> Meaning {
        let given = self.given().globals.get(&*name.text).copied();
        self.declared_meaning(name).or(given).unwrap_or_else(|| self.not_defined(name))
    }

    pub(super) fn item_meaning(&mut self, name: &Name, item: ItemRef) -> Meaning {
        self.mentioned_items.insert(item.id);
        let Item { is_developer, ref kind, .. } = *self.program.item(item.id);
        if matches!(kind, ItemKind::Unknown) || !self.may_use(name, is_developer) {
            Meaning::Unknown
        } else {
            Meaning::Item(item)
        }
    }

    fn may_use(&mut self, name: &Name, is_developer: bool) -> bool {
        let is_allowed = !is_developer || self.in_developer_block;
        if !is_allowed {
            let message =
                format!("'{}' is declared in a developer block, so only developer blocks can use it", name.text);
            self.error(name.span, message).help("wrap this statement in /# and #/");
        }
        is_allowed
    }

    /// Looks inside a module, which the script has spelt as `spelt`.
    pub(super) fn module_member(&mut self, module: SourceId, spelt: &str, name: &Name) -> Meaning {
        if let Some(id) = self.find_item(module, &name.text) {
            return self.item_meaning(name, ItemRef { id, is_imported: true });
        }
        if !self.project.files[module.index()].syntax.is_hopeless {
            let guess = self.did_you_mean(&name.text, self.item_names(module));
            self.error(name.span, format!("{spelt} has no member '{}'{guess}", name.text));
        }
        Meaning::Unknown
    }

    pub(super) fn item_names(&self, source: SourceId) -> impl Iterator<Item = &str> {
        self.program.files[source.index()].items.iter().map(|id| &*self.program.item(*id).name)
    }

    pub(super) fn is_own_member(&self, name: &str) -> bool {
        self.enclosing_class().is_some_and(|class| class.members.contains_key(name))
    }

    pub(super) fn enclosing_class(&self) -> Option<&Class> {
        self.program.class(self.in_class?.0)
    }

    pub(super) fn not_defined(&mut self, name: &Name) -> Meaning {
        let text = &*name.text;
        let advice = if self.is_own_member(text) {
            format!(", did you mean 'self.{text}'?")
        } else if self.host.types.iter().any(|declared| declared.name == text) {
            ": it is one of the host's types, so it can only follow ':' or 'is'".to_owned()
        } else if let Some((_, spelling)) = HABITS.iter().find(|(words, _)| words.contains(&text)) {
            format!(": Cog spells it '{spelling}'")
        } else {
            self.nearest_name(text).map_or_else(String::new, |guess| format!(", did you mean '{guess}'?"))
        };
        let error = self.error(name.span, format!("'{text}' is not defined{advice}"));
        if text == "player" {
            error.help("a scene's named objects are not available in this host: the player has them ('cogc play DIR')");
        } else if let Some(message) = not_available(text).filter(|_| hosts_of(text) != Some(Hosts::Both)) {
            error.help(message);
        }
        Meaning::Unknown
    }

    fn nearest_name(&self, name: &str) -> Option<String> {
        if !self.may_guess() {
            return None;
        }
        let locals = self.scopes.declared.iter().rev().map(|name| &**name);
        let visible = locals.chain(self.item_names(self.source)).chain(spellings(&self.given().globals));
        let in_library = || {
            let (library, _) = self.given().libraries.iter().find(|(_, members)| members.contains_key(name))?;
            Some(format!("{library}.{name}"))
        };
        let in_class = || Some(format!("self.{}", guess::closest(name, self.enclosing_class()?.member_names())?));
        let in_module = self.program.files[self.source.index()].items.iter().find_map(|id| {
            let Item { name: alias, kind: ItemKind::Module(module), .. } = self.program.item(*id) else { return None };
            let member = self.program.item(self.find_item(*module, name)?);
            (!matches!(member.kind, ItemKind::Module(_))).then(|| format!("{alias}.{name}"))
        });
        in_module.or_else(|| guess::closest(name, visible).map(str::to_owned)).or_else(in_class).or_else(in_library)
    }
}

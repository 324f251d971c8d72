//! What a name refers to.

use super::values::Holder;
use super::{Analysis, Declares};
use crate::cog::check::tree::{Item, ItemId, ItemKind, Member};
use crate::cog::lex::Token;
use crate::source::{SourceId, Span};
use crate::tools::reference::Home;

/// A token of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub source: SourceId,
    pub token: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// By the name in its declaration.
    Declared(Place),
    Module(SourceId),
    /// A built-in or one of the host's names, by its position in `Analysis::given`.
    Given(usize),
    /// A key of a map.
    Key,
}

#[derive(Clone)]
pub struct Meaning {
    /// A member can be that of several classes.
    pub symbols: Vec<Symbol>,
    /// Nothing is known of the value before the dot, so these are all the members of that name.
    pub is_guess: bool,
}

impl Place {
    pub fn at(self, token: usize) -> Place {
        Place { token, ..self }
    }
}

impl Analysis {
    pub fn span(&self, place: Place) -> Span {
        self.file(place.source).lexemes[place.token].span
    }

    pub fn text(&self, place: Place) -> &str {
        self.file(place.source).text(place.token)
    }

    pub fn name_at(&self, offset: u32) -> Option<Place> {
        self.file(Self::ENTRY).name_at(offset).map(|token| Place { source: Self::ENTRY, token })
    }

    pub(super) fn item_symbol(&self, id: ItemId) -> Option<Symbol> {
        let Item { source, span, ref kind, .. } = *self.checked.item(id);
        let token = self.file(source).starting_at(span.start)?;
        Some(match kind {
            ItemKind::Module(module) if self.file(source).before(token) != Token::As => Symbol::Module(*module),
            _ => Symbol::Declared(Place { source, token }),
        })
    }

    /// The item that is declared here.
    pub(super) fn item_at(&self, place: Place) -> Option<ItemId> {
        let id = *self.items[place.source.index()].get(self.text(place))?;
        (self.checked.item(id).span == self.span(place)).then_some(id)
    }

    pub(super) fn item_named(&self, source: SourceId, name: &str) -> Option<Symbol> {
        self.item_symbol(*self.items[source.index()].get(name)?)
    }

    pub(super) fn given_named(&self, home: &Home, name: &str) -> Option<Symbol> {
        self.given().iter().rposition(|entry| entry.name == name && entry.home == *home).map(Symbol::Given)
    }

    /// What a class, behavior or enum itself declares.
    pub(super) fn own_members(&self, container: ItemId) -> impl Iterator<Item = Place> {
        let Item { source, span, .. } = *self.checked.item(container);
        let (file, name) = (self.file(source), self.file(source).starting_at(span.start).unwrap_or(usize::MAX));
        let later = &file.declarations[file.declarations.partition_point(|declared| declared.token <= name)..];
        let inside = later.iter().take_while(|declared| declared.container.is_some() || declared.scope.is_some());
        inside
            .filter(move |member| member.container == Some(name))
            .map(move |member| Place { source, token: member.token })
    }

    /// A class's own declaration of the member first, then those in its behaviors.
    pub(super) fn declarations_of_member(&self, class: ItemId, name: &str) -> Vec<Symbol> {
        let behaviors = self.checked.class(class).into_iter().flat_map(|class| &class.behaviors);
        let members =
            std::iter::once(class).chain(behaviors.map(|behavior| behavior.id)).flat_map(|id| self.own_members(id));
        members.filter(|member| self.text(*member) == name).map(Symbol::Declared).collect()
    }

    pub(super) fn init_of(&self, class: ItemId) -> Option<Symbol> {
        let is_method = matches!(self.checked.class(class)?.members.get("init"), Some(Member::Method(_)));
        self.declarations_of_member(class, "init").first().copied().filter(|_| is_method)
    }

    /// The files that some other attaches to an entity, or that none uses as a module.
    pub(super) fn entity_scripts(&self) -> impl Iterator<Item = SourceId> {
        let is_module = |id: &SourceId| self.checked.files.iter().any(|file| file.uses.contains(id));
        self.scripts().filter(move |id| self.is_spawned(*id) || !is_module(id))
    }

    pub(super) fn is_spawned(&self, script: SourceId) -> bool {
        self.checked.files.iter().any(|file| file.spawns.contains(&script))
    }

    /// The variables, or else the functions, that an entity running one of these scripts has.
    pub(super) fn entity_items(&self, scripts: impl Iterator<Item = SourceId>, are_variables: bool) -> Vec<ItemId> {
        let items = scripts.flat_map(|script| &self.checked.files[script.index()].items).copied();
        let is_wanted = |id: &ItemId| match self.checked.item(*id).kind {
            ItemKind::Variable(_) => are_variables,
            ItemKind::Function(_) => !are_variables,
            _ => false,
        };
        items.filter(is_wanted).collect()
    }

    pub(super) fn among(&self, items: Vec<ItemId>, name: &str) -> Vec<Symbol> {
        items
            .into_iter()
            .filter(|id| &*self.checked.item(*id).name == name)
            .filter_map(|id| self.item_symbol(id))
            .collect()
    }

    pub fn meaning(&self, place: Place) -> Meaning {
        self.meaning_within(place, 0)
    }

    /// `depth` counts the links of a chain that have been followed to get here.
    pub(super) fn meaning_within(&self, place: Place, depth: u32) -> Meaning {
        let (file, token, name) = (self.file(place.source), place.token, self.text(place));
        let start = file.path_start(token);
        let symbols = match (file.token(token), file.before(token)) {
            (Token::Command, _) => {
                let (home, name) = name
                    .rsplit_once('.')
                    .map_or((Home::Global, name), |(library, name)| (Home::Library(library.to_owned()), name));
                Vec::from_iter(self.given_named(&home, name))
            }
            (Token::Text(_), Token::OpenQuote) if self.is_message(place) => {
                self.among(self.entity_items(self.entity_scripts(), false), name)
            }
            (Token::Name, _) if matches!(file.before(start), Token::Use | Token::Import) => {
                let end = file.onward(start).find(|at| !matches!(file.token(*at), Token::Name | Token::Dot));
                let path: String = (start..end.unwrap_or(start)).map(|at| file.text(at)).collect();
                let module = self.project.by_name.get(&path).and_then(|found| found.as_ref().ok());
                Vec::from_iter(module.map(|id| Symbol::Module(*id)).or_else(|| self.given_named(&Home::Imports, &path)))
            }
            (Token::Name, Token::Dot | Token::OptionalDot) => {
                return self.member(self.holder_before(place.at(token - 1), depth), name);
            }
            (Token::Name, _) => self.plain_name(place),
            _ => Vec::new(),
        };
        Meaning { symbols, is_guess: false }
    }

    /// The text in `entity.send("text")`.
    fn is_message(&self, Place { source, token }: Place) -> bool {
        let file = self.file(source);
        token >= 4
            && (token - 4..token + 2).map(|at| file.text(at).trim_start_matches('?')).eq([
                ".",
                "send",
                "(",
                "\"",
                file.text(token),
                "\"",
            ])
    }

    fn plain_name(&self, place: Place) -> Vec<Symbol> {
        let (file, Place { source, token }, name) = (self.file(place.source), place, self.text(place));
        if let Some(declared) = file.declaration(token) {
            let class = declared.container.filter(|_| declared.kind != Declares::EnumMember);
            let class = class.and_then(|class| self.item_at(place.at(class)));
            return class
                .map_or_else(|| vec![Symbol::Declared(place)], |class| self.declarations_of_member(class, name));
        }
        let is_key =
            matches!(file.before(token), Token::OpenList | Token::Comma) && file.token(token + 1) == Token::Colon;
        if let Some(map) = file.parent(token).filter(|map| is_key && file.token(*map) == Token::OpenList) {
            let variables =
                self.script_given_state(place.at(map)).map(|script| self.entity_items([script].into_iter(), true));
            return variables.map_or(vec![Symbol::Key], |variables| self.among(variables, name));
        }
        let item = self.item_named(source, name);
        let found = if file.wants_type(token) {
            // A variable or a function called `map` does not hide the type.
            let kind = self.items[source.index()].get(name).map(|id| &self.checked.item(*id).kind);
            let item = item.filter(|_| !matches!(kind, Some(ItemKind::Variable(_) | ItemKind::Function(_))));
            item.or_else(|| self.given_named(&Home::Types, name))
        } else {
            let local = file.locals_at(token).find(|local| file.text(local.token) == name);
            let local = local.map(|local| Symbol::Declared(place.at(local.token)));
            local.or(item).or_else(|| self.given_named(&Home::Global, name))
        };
        Vec::from_iter(found)
    }

    /// For the inner map of `{ script: "slime", state: { ... } }`, that script.
    fn script_given_state(&self, Place { source, token: map }: Place) -> Option<SourceId> {
        let file = self.file(source);
        let options = file.parent(map).filter(|_| file.before(map) == Token::Colon && file.text(map - 2) == "state")?;
        let key =
            file.onward(options + 1).find(|at| file.text(*at) == "script" && file.token(at + 1) == Token::Colon)?;
        self.project.by_name.get(file.text(key + 3))?.as_ref().ok().copied()
    }

    /// The symbols to jump to from a name.
    pub fn definitions(&self, place: Place) -> Vec<(SourceId, Span)> {
        let file = self.file(place.source);
        let class = file.class_around(place.token).filter(|_| file.token(place.token) == Token::SelfValue);
        let symbols =
            class.map_or_else(|| self.meaning(place).symbols, |class| vec![Symbol::Declared(place.at(class))]);
        let locate = |symbol: Symbol| match (symbol, self.namespace(symbol)) {
            (_, Some(Holder::Module(module))) if symbol != Symbol::Declared(place) => Some((module, Span::default())),
            (Symbol::Declared(declared), _) => Some((declared.source, self.span(declared))),
            _ => None,
        };
        symbols.into_iter().filter_map(locate).collect()
    }
}

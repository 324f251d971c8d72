//! What stands before a dot, and the members that it has.

use super::symbols::Meaning;
use super::{Analysis, Declares, Place, Symbol};
use crate::cog::check::tree::{ItemId, ItemKind};
use crate::cog::lex::Token;
use crate::ir::{LayoutId, Tag, Tags};
use crate::predict::{self, Site, Ty};
use crate::source::SourceId;
use crate::tools::reference::{Entry, Home, Kind, Origin};

/// A chain can be any length, and following it back to its start recurses.
const LONGEST_CHAIN: u32 = 200;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Holder {
    Module(SourceId),
    Library(String),
    /// An enum or a behavior, by its name.
    Container(ItemId),
    /// `self`, whose members are known without a prediction.
    Instance(ItemId),
    Value(Ty),
}

fn is_known(ty: Ty) -> bool {
    !(ty.tags.within(Tag::Null) || ty.is_open() && ty.tags.has(Tag::Object))
}

impl Analysis {
    pub(super) fn namespace(&self, symbol: Symbol) -> Option<Holder> {
        match symbol {
            Symbol::Module(module) => Some(Holder::Module(module)),
            Symbol::Given(index) => {
                let Entry { home, name, kind, .. } = &self.given()[index];
                let has_members = *home == Home::Global && matches!(kind, Kind::Library | Kind::Function);
                has_members.then(|| Holder::Library(name.clone()))
            }
            Symbol::Declared(place) => self.item_at(place).and_then(|id| match self.checked.item(id).kind {
                ItemKind::Module(module) => Some(Holder::Module(module)),
                ItemKind::Enum(_) | ItemKind::Class(_) => Some(Holder::Container(id)),
                _ => None,
            }),
            Symbol::Key => None,
        }
    }

    /// The operand that ends just before this token.
    pub(super) fn holder_before(&self, next: Place, depth: u32) -> Holder {
        if let Some(known) = self.holders.borrow().get(&next) {
            return known.clone();
        }
        let found = self.find_holder(next, depth);
        self.holders.borrow_mut().insert(next, found.clone());
        found
    }

    fn find_holder(&self, next: Place, depth: u32) -> Holder {
        let (file, last) = (self.file(next.source), next.at(next.token.wrapping_sub(1)));
        match file.token(last.token) {
            Token::SelfValue if let Some(class) = file.class_around(last.token) => {
                self.item_at(last.at(class)).map_or(Holder::Value(Ty::NOTHING), Holder::Instance)
            }
            Token::Name if depth < LONGEST_CHAIN => {
                let symbols = self.meaning_within(last, depth + 1).symbols;
                let namespace = symbols.first().and_then(|symbol| self.namespace(*symbol));
                namespace.unwrap_or_else(|| Holder::Value(self.type_of_symbols(&symbols, last, depth)))
            }
            _ => Holder::Value(self.type_of_operand(last, depth)),
        }
    }

    fn type_before(&self, next: Place, depth: u32) -> Ty {
        match self.holder_before(next, depth + 1) {
            Holder::Value(ty) => ty,
            Holder::Instance(class) => self.types().instances(class),
            _ => Ty::NOTHING,
        }
    }

    /// For an operand whose last token is no name.
    fn type_of_operand(&self, last: Place, depth: u32) -> Ty {
        let file = self.file(last.source);
        let opener = last.at(file.parent(last.token).unwrap_or(0));
        let is_link = file.before(opener.token).ends_value();
        match file.token(last.token) {
            _ if depth >= LONGEST_CHAIN => Ty::NOTHING,
            Token::SelfValue => self.types().named("Entity"),
            Token::CloseQuote => Ty::of(Tag::Text),
            Token::CloseList => Ty::of(Tag::Map),
            Token::CloseBracket if is_link => {
                let (container, types) = (self.type_before(opener, depth), &mut *self.types());
                types.prediction.element(&types.program, container, None)
            }
            Token::CloseBracket => Ty::of(Tag::Array),
            Token::CloseParen if is_link && file.before(opener.token) == Token::Name => {
                let callee = opener.at(opener.token - 1);
                let symbols = self.meaning_within(callee, depth + 1).symbols;
                let results: Vec<Ty> = symbols.iter().map(|symbol| self.result_of(*symbol, callee, depth)).collect();
                self.types().join(results)
            }
            Token::CloseParen if is_link => {
                let callee = self.type_before(opener, depth);
                self.types().result_of_calling(callee)
            }
            // Arithmetic mostly gives the type of its first operand.
            Token::CloseParen => {
                let operator = file
                    .onward(opener.token + 1)
                    .find(|at| matches!(file.token(*at), Token::Arithmetic(_) | Token::Or));
                self.type_before(last.at(operator.unwrap_or(last.token)), depth)
            }
            _ => Ty::NOTHING,
        }
    }

    pub(super) fn type_of_symbols(&self, symbols: &[Symbol], name: Place, depth: u32) -> Ty {
        let each: Vec<Ty> = symbols.iter().map(|symbol| self.type_of(*symbol, name, depth)).collect();
        self.types().join(each)
    }

    /// `name` is where the symbol is named.
    fn type_of(&self, symbol: Symbol, name: Place, depth: u32) -> Ty {
        match symbol {
            Symbol::Declared(place) => self.type_of_declared(place),
            Symbol::Given(index) if self.given()[index].kind != Kind::Function => self.given_type(index, Ty::UNKNOWN),
            Symbol::Key if self.file(name.source).token(name.token + 1) != Token::Colon => {
                let map = self.type_before(name.at(name.token - 1), depth);
                self.types().member(map, self.text(name))
            }
            _ => Ty::NOTHING,
        }
    }

    pub(super) fn type_of_declared(&self, place: Place) -> Ty {
        let (file, name) = (self.file(place.source), self.text(place));
        if let Some(written) = self.annotated_type(place) {
            return written;
        }
        let mut types = self.types();
        let holder = match file.declaration(place.token) {
            Some(declared) if declared.kind == Declares::EnumMember => return Ty::of(Tag::Text),
            Some(declared) if declared.scope.is_some() => return types.local(place.source, self.span(place).start),
            Some(declared) if let Some(class) = declared.container => {
                self.item_at(place.at(class)).map_or(Ty::NOTHING, |class| types.instances(class))
            }
            _ => types.state(place),
        };
        types.member(holder, name)
    }

    /// An annotation that names a kind of object says more than the calls that happen to be written.
    fn annotated_type(&self, place: Place) -> Option<Ty> {
        let file = self.file(place.source);
        let path = file.onward(place.token + 2).take_while(|at| matches!(file.token(*at), Token::Name | Token::Dot));
        let last = place.at(path.last().filter(|_| file.token(place.token + 1) == Token::Colon)?);
        let ty = match *self.meaning_within(last, LONGEST_CHAIN - 2).symbols.first()? {
            Symbol::Declared(class) => self.types().instances(self.item_at(class)?),
            _ => self.types().named(self.text(last)),
        };
        Some(ty).filter(|ty| is_known(*ty) && !ty.is_open())
    }

    fn result_of(&self, symbol: Symbol, callee: Place, depth: u32) -> Ty {
        match (symbol, self.namespace(symbol)) {
            (_, Some(Holder::Container(class))) => self.types().instances(class),
            (Symbol::Given(index), _) if matches!(self.given()[index].home, Home::Values(_)) => {
                self.given_type(index, self.type_before(callee.at(callee.token - 1), depth))
            }
            (Symbol::Given(index), _) => self.given_type(index, Ty::UNKNOWN),
            _ => {
                let function = self.type_of(symbol, callee, depth);
                self.types().result_of_calling(function)
            }
        }
    }

    /// What a built-in or one of the host's names gives.
    fn given_type(&self, index: usize, receiver: Ty) -> Ty {
        let (entry, types) = (&self.given()[index], &mut *self.types());
        match (entry.origin, &*entry.name) {
            (Origin::Builtin(id), _) => {
                types.prediction.builtin_result(id, &[receiver], predict::Origin::Builtin(id.0))
            }
            (Origin::Host(id), _) => types.prediction.host_result(&types.program, id),
            (Origin::Gives(tag), _) => Ty::of(tag),
            (Origin::Prelude, "filter" | "sort") => receiver,
            (Origin::Prelude, "find") => types.prediction.items(receiver),
            (Origin::Prelude, "map") => Ty::of(Tag::Array),
            _ => Ty::NOTHING,
        }
    }

    pub(super) fn member(&self, holder: Holder, name: &str) -> Meaning {
        let key = (holder.clone(), name.to_owned());
        let known = self.members.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let found = self.find_member(holder, name);
            self.members.borrow_mut().entry(key).or_insert(found).clone()
        })
    }

    fn find_member(&self, holder: Holder, name: &str) -> Meaning {
        let Members { found, is_guess } = self.members(&holder, Some(name));
        let mut symbols: Vec<Symbol> = Vec::new();
        for (_, symbol) in found {
            symbols.extend((!symbols.contains(&symbol)).then_some(symbol));
        }
        match holder {
            // A behavior may use what only its classes declare.
            Holder::Instance(class) if symbols.is_empty() => {
                let instances = self.types().instances(class);
                self.member(Holder::Value(instances), name)
            }
            Holder::Value(ty) if symbols.is_empty() && ty.tags.has(Tag::Map) => {
                Meaning { symbols: vec![Symbol::Key], is_guess }
            }
            _ => Meaning { symbols, is_guess },
        }
    }

    /// All of them, or those of one name.
    pub(super) fn members(&self, holder: &Holder, only: Option<&str>) -> Members {
        let mut members =
            Members { found: Vec::new(), is_guess: matches!(holder, Holder::Value(ty) if !is_known(*ty)) };
        let mut add = |name: &str, symbol: Option<Symbol>| {
            members.found.extend(
                symbol.filter(|_| only.is_none_or(|only| only == name)).map(|symbol| (name.to_owned(), symbol)),
            );
        };
        let (mut items, mut classes, mut tags, mut homes) = (Vec::new(), Vec::new(), Tags::NONE, Vec::new());
        match *holder {
            Holder::Module(module) => items.extend(&self.checked.files[module.index()].items),
            Holder::Library(ref library) => homes.push(Home::Library(library.clone())),
            Holder::Container(id) => {
                classes.extend(self.checked.class(id).is_none_or(|class| class.is_behavior).then_some(id))
            }
            Holder::Instance(class) => (classes, tags) = (vec![class], Tag::Object.into()),
            Holder::Value(ty) if is_known(ty) => {
                let types = self.types();
                for layout in
                    types.prediction.types.sites(ty).filter(|site| site.tag() == Tag::Object).filter_map(Site::layout)
                {
                    match types.classes.get(&layout) {
                        Some(class) => classes.push(*class),
                        None => homes.push(Home::Object(types.program.tables.layout(layout).name.clone())),
                    }
                    if layout == LayoutId::ENTITY {
                        items = self.entity_items(self.entity_scripts(), true);
                    }
                }
                types.keys(ty).iter().for_each(|key| add(key, Some(Symbol::Key)));
                tags = ty.tags;
            }
            Holder::Value(_) => {
                classes.extend((0..self.checked.items.len()).map(ItemId::new).filter(|id| {
                    let class =
                        self.checked.class(*id).filter(|_| self.checked.item(*id).source != self.project.prelude);
                    class.is_some_and(|class| only.is_none_or(|name| class.members.contains_key(name)))
                }));
                items = self.entity_items(self.scripts().filter(|id| self.is_spawned(*id)), true);
                let types = self.types();
                let maps = types.program.tables.layouts.iter().filter(|layout| layout.tag() == Tag::Map);
                maps.flat_map(|map| &map.fields)
                    .for_each(|key| add(types.program.tables.text(key.name), Some(Symbol::Key)));
                homes.extend(
                    self.given()
                        .iter()
                        .filter(|entry| matches!(entry.home, Home::Object(_)))
                        .map(|entry| entry.home.clone()),
                );
                homes.dedup();
                tags = Tags::ANY;
            }
        }
        for class in classes {
            let behaviors = self.checked.class(class).into_iter().flat_map(|class| &class.behaviors);
            for member in
                std::iter::once(class).chain(behaviors.map(|behavior| behavior.id)).flat_map(|id| self.own_members(id))
            {
                add(self.text(member), Some(Symbol::Declared(member)));
            }
        }
        for (index, entry) in self.given().iter().enumerate().rev() {
            if matches!(entry.home, Home::Values(wanted) if wanted.meets(tags)) || homes.contains(&entry.home) {
                add(&entry.name, Some(Symbol::Given(index)));
            }
        }
        for id in items.into_iter().filter(|id| only.is_none_or(|name| *self.checked.item(*id).name == *name)) {
            add(&self.checked.item(id).name, self.item_symbol(id));
        }
        members
    }
}

pub struct Members {
    pub found: Vec<(String, Symbol)>,
    pub is_guess: bool,
}

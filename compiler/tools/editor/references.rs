//! Every place that names a symbol, and whether all of them can be renamed.

use super::symbols::Meaning;
use super::{Analysis, Place, Symbol};
use crate::cog::lex::Token;
use crate::tools::reference::Home;
use rustc_hash::FxHashSet;

/// Which of the project's files could name a symbol.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reach {
    OwnFile,
    /// Those that have the word.
    Word,
    /// A member: any file can say what is before its dot.
    Project,
}

pub struct References {
    pub places: Vec<Place>,
    pub declarations: FxHashSet<Symbol>,
    /// One of the places, which may also mean something else.
    pub doubtful: Option<Place>,
}

impl Analysis {
    pub fn reach(&self, place: Place) -> Reach {
        let file = self.file(place.source);
        let of_symbol = |symbol: Symbol| match symbol {
            Symbol::Declared(at) => match self.file(at.source).declaration(at.token) {
                Some(declared) if declared.scope.is_some() => Reach::OwnFile,
                Some(declared) if declared.container.is_some() => Reach::Project,
                _ => Reach::Word,
            },
            Symbol::Key => Reach::OwnFile,
            Symbol::Module(_) | Symbol::Given(_) => Reach::Word,
        };
        let unknown = if matches!(file.before(place.token), Token::Dot | Token::OptionalDot) {
            Reach::Project
        } else {
            Reach::OwnFile
        };
        self.meaning(place)
            .symbols
            .into_iter()
            .map(of_symbol)
            .reduce(|a, b| if a > b { a } else { b })
            .unwrap_or(unknown)
    }

    /// Members of several classes that one call may reach, or that override each other, count as one symbol.
    pub fn references(&self, from: Place) -> References {
        let (name, mut family) = (self.text(from), FxHashSet::from_iter(self.meaning(from).symbols));
        let is_local = self.reach(from) == Reach::OwnFile;
        let mut candidates: Vec<(Place, Meaning)> = Vec::new();
        for source in
            self.scripts().filter(|id| *id == from.source || !is_local && self.sources()[*id].text.contains(name))
        {
            let file = self.file(source);
            let is_wanted = |token: &usize| {
                file.text(*token) == name
                    && !(is_local && file.before(*token) == Token::Dot && !family.contains(&Symbol::Key))
            };
            let places = (0..file.lexemes.len()).filter(is_wanted).map(|token| Place { source, token });
            candidates.extend(places.map(|place| (place, self.meaning(place))));
        }
        let meets = |family: &FxHashSet<Symbol>, meaning: &Meaning| {
            meaning.symbols.iter().any(|symbol| family.contains(symbol))
        };
        let mut size = 0;
        while std::mem::replace(&mut size, family.len()) < family.len() {
            for (_, meaning) in &candidates {
                if !meaning.is_guess && meets(&family, meaning) {
                    family.extend(meaning.symbols.iter().filter(|symbol| matches!(symbol, Symbol::Declared(_))));
                }
            }
        }
        candidates.retain(|(_, meaning)| meets(&family, meaning));
        let doubtful =
            candidates.iter().find(|(_, meaning)| meaning.symbols.iter().any(|symbol| !family.contains(symbol)));
        References {
            doubtful: doubtful.map(|(place, _)| *place),
            places: candidates.iter().map(|(place, _)| *place).collect(),
            declarations: family,
        }
    }

    /// Why this name cannot be renamed, whatever the new name.
    pub fn why_fixed(&self, place: Place) -> Option<String> {
        let (name, symbols) = (self.text(place), self.meaning(place).symbols);
        let of_symbol = |symbol: &Symbol| match *symbol {
            Symbol::Given(_) => Some(format!("'{name}' is built in, or is the host's")),
            Symbol::Module(_) => Some(format!("'{name}' is named after its file: rename that, or use it with 'as'")),
            Symbol::Key => {
                Some(format!("'{name}' may be the key of a map here, which a script can also name by a string"))
            }
            Symbol::Declared(at) => {
                let declared = self
                    .file(at.source)
                    .declaration(at.token)
                    .filter(|declared| declared.kind == super::Declares::Function)?;
                let is_hook = declared.scope.is_none()
                    && declared.container.is_none()
                    && self.given_named(&Home::Hooks, name).is_some();
                (is_hook || declared.container.is_some() && name == "init")
                    .then(|| format!("'{name}' is called by that name, so nothing would call it"))
            }
        };
        symbols
            .iter()
            .find_map(of_symbol)
            .or_else(|| symbols.is_empty().then(|| "there is nothing here to rename".to_owned()))
    }

    /// Whether giving something this name could clash with, hide or be hidden by anything.
    pub fn is_in_use(&self, name: &str) -> bool {
        let is_in = |id| {
            let file = self.file(id);
            (0..file.lexemes.len()).any(|token| file.text(token) == name)
        };
        self.given().iter().any(|entry| entry.name == name)
            || self.scripts().any(|id| self.sources()[id].text.contains(name) && is_in(id))
    }
}

//! How a symbol is shown: in a hover, beside a completion, or as a signature.

use super::values::Holder;
use super::{Analysis, Declares, Place, Symbol};
use crate::cog::lex::Token;
use crate::tools::reference::{Home, Kind};
use std::ops::Range;

/// A constant's value is shown if it is no longer than this.
const LONGEST_VALUE: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Category {
    Variable,
    Constant,
    Field,
    Function,
    Method,
    Class,
    Behavior,
    Enum,
    EnumMember,
    Module,
    Keyword,
}

pub struct Description {
    pub category: Category,
    /// One line of Cog.
    pub code: String,
    /// For something that can be called. Each is a part of `code`.
    pub parameters: Option<Vec<String>>,
    /// Markdown.
    pub doc: String,
    /// Some type in `code` is not written in the script.
    pub is_predicted: bool,
}

impl Category {
    pub fn of(declared: &super::Declaration) -> Category {
        match (declared.kind, declared.container) {
            (Declares::EnumMember, _) => Category::EnumMember,
            (Declares::Function, Some(_)) => Category::Method,
            (_, Some(_)) => Category::Field,
            (Declares::Variable | Declares::Parameter, _) => Category::Variable,
            (Declares::Constant, _) => Category::Constant,
            (Declares::Function, _) => Category::Function,
            (Declares::Class, _) => Category::Class,
            (Declares::Behavior, _) => Category::Behavior,
            (Declares::Enum, _) => Category::Enum,
        }
    }
}

impl Description {
    pub(super) fn plain(category: Category, code: String) -> Description {
        Description { category, code, parameters: None, doc: String::new(), is_predicted: false }
    }
}

impl Analysis {
    /// One description for each thing that the name may be.
    pub fn hover(&self, place: Place) -> Vec<Description> {
        let file = self.file(place.source);
        if file.token(place.token) == Token::SelfValue {
            let class = file.class_around(place.token).map_or("Entity", |class| file.text(class));
            return vec![Description::plain(Category::Variable, format!("self: {class}"))];
        }
        let describe = |symbol: Symbol| match symbol {
            Symbol::Key => {
                let ty = self.type_of_symbols(&[symbol], place, 0);
                let code = format!("{}: {}", self.text(place), self.types().spell(ty)?);
                Some(Description { is_predicted: true, ..Description::plain(Category::Field, code) })
            }
            _ => Some(self.describe(symbol, true)),
        };
        self.meaning(place).symbols.into_iter().take(4).filter_map(describe).collect()
    }

    pub(super) fn describe(&self, symbol: Symbol, predicts: bool) -> Description {
        match (symbol, self.namespace(symbol)) {
            (_, Some(Holder::Module(module))) => {
                Description::plain(Category::Module, format!("use {}", self.project.files[module.index()].name))
            }
            (Symbol::Declared(place), _) => {
                let described = self.describe_declared(place, predicts);
                Description { doc: self.file(place.source).doc(place.token), ..described }
            }
            (Symbol::Given(index), _) => {
                let entry = &self.given()[index];
                let category = match entry.kind {
                    Kind::Function if matches!(entry.home, Home::Values(_) | Home::Object(_)) => Category::Method,
                    Kind::Function | Kind::Command => Category::Function,
                    Kind::Property => Category::Field,
                    Kind::Constant => Category::Constant,
                    Kind::Library => Category::Module,
                    Kind::Type => Category::Class,
                };
                let parameters = matches!(entry.kind, Kind::Function | Kind::Command).then(|| entry.parameters.clone());
                Description { parameters, doc: entry.doc.clone(), ..Description::plain(category, entry.usage.clone()) }
            }
            _ => Description::plain(Category::Field, String::new()),
        }
    }

    fn describe_declared(&self, place: Place, predicts: bool) -> Description {
        let (file, token) = (self.file(place.source), place.token);
        let declared = file.declaration(token);
        let mut description = Description::plain(declared.map_or(Category::Variable, Category::of), String::new());
        let owner = declared
            .and_then(|declared| declared.container)
            .map_or(String::new(), |name| format!("{}.", file.text(name)));
        let stop_at = |from: usize, stop: Token| {
            file.onward(from).find(|at| file.token(*at) == stop || file.token(*at) == Token::End)
        };
        let mut is_predicted = false;
        // A name with its type, written or else predicted, and what follows that among `tokens`.
        let mut typed = |tokens: Range<usize>| {
            let name = place.at(tokens.start);
            let predicted =
                (predicts && file.token(name.token + 1) != Token::Colon).then(|| self.type_of_declared(name));
            let Some(predicted) = predicted.and_then(|ty| self.types().spell(ty)) else { return file.spelling(tokens) };
            is_predicted = true;
            format!("{}: {predicted}{}", self.text(name), &file.spelling(tokens)[self.text(name).len()..])
        };
        description.parameters = file.parameters(token).map(|each| each.into_iter().map(&mut typed).collect());
        let listed = description.parameters.as_ref().map(|parameters| parameters.join(", "));
        let code = match declared.map(|declared| declared.kind) {
            Some(Declares::Class | Declares::Behavior) => {
                file.spelling(token - 1..stop_at(token, Token::OpenBrace).unwrap_or(token))
            }
            Some(Declares::Enum) => format!("enum {}", self.text(place)),
            Some(Declares::EnumMember) => format!("{owner}{0} = \"{0}\"", self.text(place)),
            Some(Declares::Parameter) if file.token(token + 1) == Token::FatArrow => typed(token..token + 1),
            Some(Declares::Parameter) => typed(token..file.item_end(token)),
            Some(Declares::Function) => {
                let arrow = stop_at(token, Token::Arrow).filter(|at| file.token(*at) == Token::Arrow);
                let written =
                    arrow.map(|arrow| file.spelling(arrow + 1..stop_at(arrow, Token::OpenBrace).unwrap_or(arrow)));
                let predicted = (predicts && arrow.is_none()).then(|| self.predicted_result(place)).flatten();
                is_predicted |= predicted.is_some();
                let result = written.or(predicted).map_or(String::new(), |result| format!(" -> {result}"));
                format!("fn {owner}{}({}){result}", self.text(place), listed.unwrap_or_default())
            }
            kind => {
                let keyword = if kind == Some(Declares::Constant) { "const" } else { "var" };
                let has_type = file.token(token + 1) == Token::Colon;
                let value =
                    stop_at(token, Token::Assign).filter(|_| has_type || file.token(token + 1) == Token::Assign);
                let whole = token..file.statement_end(token);
                let is_short = keyword == "const" && file.span(whole.clone()).range().len() <= LONGEST_VALUE;
                match listed {
                    Some(listed) => format!("{keyword} {owner}{} = ({listed}) => ...", self.text(place)),
                    None if is_short => format!("{keyword} {owner}{}", typed(whole)),
                    None => format!("{keyword} {owner}{}", typed(token..value.unwrap_or(token + 1))),
                }
            }
        };
        Description { code, is_predicted, ..description }
    }

    fn predicted_result(&self, function: Place) -> Option<String> {
        let (function, mut types) = (self.type_of_declared(function), self.types());
        let result = types.result_of_calling(function);
        types.spell(result).filter(|name| name != "null")
    }
}

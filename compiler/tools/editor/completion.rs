//! The names that could be typed at a cursor.

use super::{Analysis, Category, Description, File, Place, Symbol};
use crate::cog::check::tree::ItemKind;
use crate::cog::lex::Token;
use crate::source::{Source, Span};
use crate::tools::reference::Home;
use rustc_hash::FxHashSet;

const KEYWORDS: &str = "and async await behavior break breakpoint case catch class const continue default else enum \
    false finally fn for if import in is not null or return self switch thread throw true try use var while with";

/// Where the name that ends at this offset starts.
fn start_of_word(text: &str, offset: u32) -> u32 {
    text[..offset as usize].trim_end_matches(unicode_ident::is_xid_continue).len() as u32
}

impl File {
    fn is_in_prose(&self, offset: u32) -> bool {
        let comment = self.comments[..self.comments.partition_point(|comment| comment.start < offset)].last();
        let is_open = |comment: &Span| offset < comment.end + u32::from(!self.source.slice(*comment).starts_with("/*"));
        let last = self.lexemes[..self.lexemes.partition_point(|lexeme| lexeme.span.start < offset)]
            .iter()
            .rev()
            .find(|lexeme| lexeme.span.start < lexeme.span.end);
        comment.is_some_and(is_open)
            || last.is_some_and(|last| match last.token {
                Token::OpenQuote | Token::Text(_) | Token::CloseInsertion | Token::Format(_) => true,
                // A number, or a string that is not closed yet.
                Token::Int(_) | Token::Float(_) | Token::Invalid => {
                    offset <= last.span.end
                        && self
                            .source
                            .slice(last.span)
                            .starts_with(|first: char| first == '"' || first.is_ascii_digit())
                }
                _ => false,
            })
    }
}

/// A half-typed statement has no types, which matters for a member of a parameter that it declares
/// itself: `enemies.filter(e => e.`. Gives the text with the cursor's line made whole, if so.
pub fn mended_for_completion(text: &str, offset: u32) -> Option<String> {
    let (before, rest) = text.split_at(offset as usize);
    let (earlier, typed) = before.split_at(before.rfind('\n').map_or(0, |end| end + 1));
    let is_member = text[..start_of_word(text, offset) as usize].ends_with('.');
    if !is_member || !typed.contains("=>") && !earlier.trim_end().ends_with("=>") {
        return None;
    }
    let (rest_of_line, later) = rest.split_at(rest.find('\n').unwrap_or(rest.len()));
    let line = File::new(Source::new(String::new(), format!("{typed}_{rest_of_line}")));
    let last = line.lexemes.iter().rposition(|lexeme| lexeme.span.start < lexeme.span.end)?;
    let mut ending = String::new();
    if !matches!(line.text(last), "{" | "(" | "[" | ",") {
        for unclosed in (0..last).rev().filter(|at| line.token(*at) == Token::Invalid) {
            ending
                .extend([("(", ')'), ("[", ']')].iter().find(|pair| pair.0 == line.text(unclosed)).map(|pair| pair.1));
        }
        let has = |wanted: &[Token]| line.lexemes.iter().any(|lexeme| wanted.contains(&lexeme.token));
        let lacks_block = has(&[Token::If, Token::While, Token::For]) && !has(&[Token::OpenBrace]);
        ending += if lacks_block && !later.trim_start().starts_with('{') { " { }" } else { "" };
    }
    let (code, comment) = line.source.text.split_at(line.lexemes[last].span.end as usize);
    Some(format!("{earlier}{code}{ending}{comment}{later}")).filter(|_| code.len() > typed.len())
}

impl Analysis {
    /// The likeliest come first. `modules` lists the project's scripts as `use` spells them.
    pub fn completions(&self, offset: u32, modules: impl FnOnce() -> Vec<String>) -> Vec<(String, Description)> {
        let file = self.file(Self::ENTRY);
        if file.is_in_prose(offset) {
            return Vec::new();
        }
        let index = file.index_at(start_of_word(&file.source.text, offset));
        let (here, start) = (Place { source: Self::ENTRY, token: index }, file.path_start(index));
        let opening = if start > 0 && file.starts_statement(start - 1) { file.text(start - 1) } else { "" };
        let given = |home: Home| {
            let entries = self.given().iter().enumerate().rev().filter(move |(_, entry)| entry.home == home);
            entries.map(|(index, entry)| (entry.name.clone(), Symbol::Given(index)))
        };
        let items = self.checked.files[Self::ENTRY.index()].items.iter().map(|id| (*id, self.checked.item(*id)));
        let mut keywords = "";
        let symbols: Vec<(String, Symbol)> = match file.before(index) {
            _ if matches!(opening, "use" | "import") => {
                let paths =
                    if opening == "use" { modules() } else { given(Home::Imports).map(|(name, _)| name).collect() };
                let typed: String = (start..index).map(|at| file.text(at)).collect();
                let describe = |path: &String| Description::plain(Category::Module, format!("{opening} {path}"));
                return paths
                    .iter()
                    .filter_map(|path| Some((path.strip_prefix(&typed)?.to_owned(), describe(path))))
                    .collect();
            }
            Token::Dot | Token::OptionalDot => self.members(&self.holder_before(here.at(index - 1), 0), None).found,
            Token::Fn if file.parent(index - 1).is_none() => given(Home::Hooks).collect(),
            Token::Fn | Token::Var | Token::Const | Token::Class | Token::Behavior | Token::Enum | Token::For => {
                Vec::new()
            }
            _ if file.wants_type(index) => {
                let types = items.filter(|(_, item)| {
                    matches!(item.kind, ItemKind::Class(_) | ItemKind::Enum(_) | ItemKind::Module(_))
                });
                types
                    .filter_map(|(id, item)| Some((item.name.to_string(), self.item_symbol(id)?)))
                    .chain(given(Home::Types))
                    .collect()
            }
            _ => {
                keywords = KEYWORDS;
                let locals = file
                    .locals_at(index)
                    .map(|local| (file.text(local.token).to_owned(), Symbol::Declared(here.at(local.token))));
                let items = items.filter_map(|(id, item)| Some((item.name.to_string(), self.item_symbol(id)?)));
                locals.chain(items).chain(given(Home::Global)).collect()
            }
        };
        let mut seen = FxHashSet::default();
        let is_name =
            |name: &str| name.trim_end_matches('!').chars().all(unicode_ident::is_xid_continue) && !name.is_empty();
        let symbols = symbols.into_iter().filter(|(name, _)| is_name(name) && seen.insert(name.clone()));
        let keywords = keywords
            .split_whitespace()
            .map(|word| (word.to_owned(), Description::plain(Category::Keyword, String::new())));
        symbols.map(|(name, symbol)| (name, self.describe(symbol, false))).chain(keywords).collect()
    }
}

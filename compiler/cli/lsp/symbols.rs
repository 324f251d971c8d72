//! The outline of a file, and the search for a declaration in the whole workspace.

use super::documents;
use super::state::State;
use crate::cli::workspace;
use crate::source::{self, Source};
use crate::tools::editor::{Category, Declaration, Declares, File};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const MOST_FOUND: usize = 500;

fn kind(declared: &Declaration) -> u32 {
    match Category::of(declared) {
        Category::Class => 5,
        Category::Method => 6,
        Category::Field => 8,
        Category::Enum => 10,
        Category::Behavior => 11,
        Category::Function => 12,
        Category::Constant => 14,
        Category::EnumMember => 22,
        _ => 13,
    }
}

fn outlined(file: &File) -> impl Iterator<Item = &Declaration> {
    file.declarations.iter().filter(|declared| declared.scope.is_none())
}

pub fn as_list(file: &File, uri: &str, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Value> {
    outlined(file).filter(move |declared| is_wanted(file.text(declared.token))).map(move |declared| {
        let range = documents::range(&file.source, file.span(declared.token..declared.token + 1));
        json!({
            "name": file.text(declared.token),
            "kind": kind(declared),
            "containerName": declared.container.map_or("", |name| file.text(name)),
            "location": { "uri": uri, "range": range },
        })
    })
}

pub fn as_tree(file: &File) -> Value {
    let mut symbols: Vec<Value> = Vec::new();
    for declared @ &Declaration { token, .. } in outlined(file) {
        let whole =
            if declared.kind == Declares::EnumMember { token..token + 1 } else { token - 1..file.statement_end(token) };
        let mut symbol = json!({ "name": file.text(token), "kind": kind(declared) });
        symbol["range"] = documents::range(&file.source, file.span(whole));
        symbol["selectionRange"] = documents::range(&file.source, file.span(token..token + 1));
        if matches!(declared.kind, Declares::Class | Declares::Behavior | Declares::Enum) {
            symbol["children"] = json!([]);
        }
        match symbols
            .last_mut()
            .filter(|_| declared.container.is_some())
            .and_then(|last| last.get_mut("children")?.as_array_mut())
        {
            Some(members) => members.push(symbol),
            None => symbols.push(symbol),
        }
    }
    symbols.into()
}

/// A name matches if it has the query's letters in their order, in either case.
pub fn in_workspace(state: &State, query: &str) -> Value {
    let open = state.documents.iter().filter(|document| document.is_cog()).map(|document| document.path.clone());
    let paths: BTreeSet<_> =
        state.folders.iter().flat_map(|folder| workspace::cog_scripts(folder)).chain(open).collect();
    let (query, mut files, mut found) = (query.to_lowercase(), state.files(), Vec::new());
    let matches = |name: &str| {
        let mut letters = name.chars().flat_map(char::to_lowercase);
        query.chars().all(|wanted| letters.any(|letter| letter == wanted))
    };
    for path in paths {
        let Some(text) = files.bytes_of(&path).ok().and_then(|bytes| source::decode(&bytes).ok()) else { continue };
        let (file, uri) = (File::new(Source::new(String::new(), text)), state.uri_of(&path));
        found.extend(as_list(&file, &uri, matches).take(MOST_FOUND - found.len()));
    }
    found.into()
}

//! The answers to an editor's questions about Cog code.

use super::state::{Document, State};
use super::{Answer, Editor, documents, renaming, symbols};
use crate::source::{Source, SourceId, Span};
use crate::tools::editor::{Analysis, Category, Description, File, mended_for_completion};
use crate::tools::format::{format, saved_like};
use lsp_server::ErrorCode;
use serde_json::{Value, json};
use std::path::Path;
use std::rc::Rc;

/// A question about a place in an open Cog script.
pub struct Question<'a> {
    pub state: &'a mut State,
    editor: &'a Editor,
    pub document: usize,
    pub analysis: Rc<Analysis>,
    pub offset: u32,
    pub params: &'a Value,
}

enum Ask {
    /// About a whole text, which needs no analysis.
    Text(fn(&Editor, &Document) -> Value),
    Place(fn(Question) -> Answer),
}

pub fn answer(state: &mut State, editor: &Editor, method: &str, params: &Value) -> Answer {
    let ask = match method {
        "workspace/symbol" => return Ok(symbols::in_workspace(state, params["query"].as_str().unwrap_or(""))),
        "textDocument/documentSymbol" => Ask::Text(outline),
        "textDocument/formatting" => Ask::Text(formatting),
        "textDocument/completion" => Ask::Place(completion),
        "textDocument/hover" => Ask::Place(hover),
        "textDocument/signatureHelp" => Ask::Place(signature_help),
        "textDocument/definition" => Ask::Place(definition),
        "textDocument/references" => Ask::Place(renaming::references),
        "textDocument/prepareRename" => Ask::Place(renaming::prepare),
        "textDocument/rename" => Ask::Place(renaming::rename),
        _ => return Err((ErrorCode::MethodNotFound, format!("cogc does not answer '{method}'"))),
    };
    let invalid = |message: &str| (ErrorCode::InvalidParams, message.to_owned());
    let document = state.find(&params["textDocument"]["uri"]).ok_or_else(|| invalid("that document is not open"))?;
    let ask = match ask {
        _ if !state.documents[document].is_cog() => return Ok(Value::Null),
        Ask::Text(ask) => return Ok(ask(editor, &state.documents[document])),
        Ask::Place(ask) => ask,
    };
    let text = documents::for_compiler(&state.documents[document].text);
    let offset = documents::offset(&text, &params["position"]).ok_or_else(|| invalid("it needs a position"))? as u32;
    state.look_at_disk(document);
    let analysis = match (method == "textDocument/completion").then(|| mended_for_completion(&text, offset)).flatten() {
        Some(mended) => {
            let mut files = state.files();
            files.unsaved.insert(state.documents[document].path.clone(), mended);
            state.analyse(document, &mut files, &[])
        }
        None => state.analysis(document),
    };
    ask(Question { state, editor, document, analysis, offset, params })
}

pub fn location(state: &State, analysis: &Analysis, (source, span): (SourceId, Span)) -> Value {
    let source = &analysis.sources()[source];
    json!({ "uri": state.uri_of(Path::new(&source.path)), "range": documents::range(source, span) })
}

fn markdown(text: &str) -> Value {
    json!({ "kind": "markdown", "value": text })
}

fn completion(Question { state, document, analysis, offset, .. }: Question) -> Answer {
    let found = analysis.completions(offset, || state.module_names(document));
    let item = |(rank, (name, described)): (usize, (String, Description))| {
        let kind = match described.category {
            Category::Method => 2,
            Category::Function => 3,
            Category::Field => 5,
            Category::Variable => 6,
            Category::Class => 7,
            Category::Behavior => 8,
            Category::Module => 9,
            Category::Enum => 13,
            Category::Keyword => 14,
            Category::EnumMember => 20,
            Category::Constant => 21,
        };
        let mut item =
            json!({ "label": name, "kind": kind, "detail": described.code, "sortText": format!("{rank:05}") });
        if !described.doc.is_empty() {
            item["documentation"] = markdown(&described.doc);
        }
        item
    };
    Ok(found.into_iter().enumerate().map(item).collect())
}

fn hover(Question { analysis, offset, .. }: Question) -> Answer {
    let Some(place) = analysis.name_at(offset) else { return Ok(Value::Null) };
    let show = |Description { code, doc, is_predicted, .. }: Description| {
        // The code may hold a string with backticks in it.
        let fence = "`".repeat(3 + code.matches('`').count());
        let note = if is_predicted { "  // predicted" } else { "" };
        format!("{fence}cog\n{code}{note}\n{fence}\n\n{doc}").trim_end().to_owned()
    };
    let text = analysis.hover(place).into_iter().map(show).collect::<Vec<_>>().join("\n\n---\n\n");
    let range = documents::range(&analysis.sources()[place.source], analysis.span(place));
    Ok(if text.is_empty() { Value::Null } else { json!({ "contents": markdown(&text), "range": range }) })
}

fn signature_help(Question { editor, analysis, offset, .. }: Question) -> Answer {
    let found = analysis.signatures(offset).filter(|(found, _)| !found.is_empty());
    let Some((found, argument)) = found else { return Ok(Value::Null) };
    let takes_offsets =
        editor.has("/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport");
    let active = |parameters: &[String]| match parameters.last() {
        Some(last) if last.ends_with("...") => argument.min(parameters.len() - 1),
        _ => argument,
    };
    let signature = |Description { code, parameters, doc, .. }: &Description| {
        let parameters = parameters.as_deref().unwrap_or_default();
        // Offsets are better, since one parameter's text may also be part of the name or of another.
        let mut from = code.find(['(', '!']).unwrap_or(0);
        let mut label = |parameter: &String| {
            let start = from + code[from..].find(parameter).unwrap_or(0);
            from = (start + parameter.len()).min(code.len());
            let offsets = [start, from].map(|offset| code[..offset].encode_utf16().count());
            json!({ "label": if takes_offsets { json!(offsets) } else { json!(parameter) } })
        };
        let labels: Vec<Value> = parameters.iter().map(&mut label).collect();
        json!({ "label": code, "documentation": markdown(doc), "parameters": labels, "activeParameter": active(parameters) })
    };
    let signatures: Vec<Value> = found.iter().take(20).map(signature).collect();
    Ok(json!({ "activeSignature": 0, "activeParameter": signatures[0]["activeParameter"], "signatures": signatures }))
}

fn definition(Question { state, analysis, offset, .. }: Question) -> Answer {
    let found = analysis.name_at(offset).map_or_else(Vec::new, |place| analysis.definitions(place));
    Ok(found.into_iter().map(|place| location(state, &analysis, place)).collect())
}

fn outline(editor: &Editor, document: &Document) -> Value {
    let file = File::new(Source::new(String::new(), documents::for_compiler(&document.text)));
    match editor.has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        true => symbols::as_tree(&file),
        false => symbols::as_list(&file, &document.uri, |_| true).collect(),
    }
}

/// Only a syntax error stops it: a name that is not declared yet is everyday work in an editor.
fn formatting(_: &Editor, Document { text, .. }: &Document) -> Value {
    let formatted = crate::source::decode(text.as_bytes()).ok().and_then(|text| format(&text).ok());
    formatted.map_or(Value::Null, |formatted| documents::edits(text, &saved_like(text, &formatted)))
}

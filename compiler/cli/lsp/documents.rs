//! The texts that the editor has open, and the protocol's ways to name files and places in them.
//!
//! A position is a line and a count of UTF-16 units. LF, CRLF and CR each end a line both there
//! and in the compiler, so a position means the same in the editor's text and in a `Source`.

use crate::source::{Source, Span};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

fn line_and_character(position: &Value) -> Option<(usize, usize)> {
    Some((position["line"].as_u64()? as usize, position["character"].as_u64()? as usize))
}

/// A count beyond the line's end means its end.
fn offset_in_line(line: &str, units: usize) -> usize {
    let mut passed = 0;
    let mut reaches = |character: char| {
        passed += character.len_utf16();
        passed > units || matches!(character, '\r' | '\n')
    };
    line.char_indices().find(|(_, character)| reaches(*character)).map_or(line.len(), |(offset, _)| offset)
}

/// The text's lines, each with its line end. There is one more than there are line ends.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some(end) = text.bytes().position(|byte| matches!(byte, b'\r' | b'\n')) else { return Some(text) };
        let (line, later) = text.split_at(end + if text[end..].starts_with("\r\n") { 2 } else { 1 });
        rest = Some(later);
        Some(line)
    })
}

/// Serves for the editor's text and for a `Source`'s.
pub fn offset(text: &str, position: &Value) -> Option<usize> {
    let (line, character) = line_and_character(position)?;
    let start: usize = lines(text).take(line).map(str::len).sum();
    Some(start + offset_in_line(&text[start..], character))
}

pub fn apply_change(text: &mut String, change: &Value) -> Option<()> {
    let (range, new) = (&change["range"], change["text"].as_str()?);
    let (start, end) =
        if range.is_null() { (0, text.len()) } else { (offset(text, &range["start"])?, offset(text, &range["end"])?) };
    text.replace_range(start.min(end)..end.max(start), new);
    Some(())
}

/// As a `Source` has it, but for a space in place of a byte order mark, which the editor counts if it has sent one.
pub fn for_compiler(text: &str) -> String {
    let text = text.strip_prefix('\u{feff}').map_or_else(|| text.to_owned(), |rest| format!(" {rest}"));
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

pub fn range(source: &Source, span: Span) -> Value {
    let position = |offset: u32| {
        let line = source.line_of(offset);
        let before = source.slice(Span { start: source.line_span(line).start, end: offset });
        let character = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        json!({ "line": line - 1, "character": character })
    };
    json!({ "start": position(span.start), "end": position(span.end) })
}

/// One edit of the lines from the first that differs to the last, or none.
pub fn edits(old: &str, new: &str) -> Value {
    let (old, new): (Vec<&str>, Vec<&str>) = (lines(old).collect(), lines(new).collect());
    if old == new {
        return json!([]);
    }
    let same = |(a, b): &(&&str, &&str)| a == b;
    let first = old.iter().zip(&new).take_while(same).count().min(old.len().min(new.len()) - 1);
    let kept = old[first..].iter().rev().zip(new[first..].iter().rev()).take_while(same).count();
    let end = match kept {
        0 => json!({ "line": old.len() - 1, "character": old[old.len() - 1].encode_utf16().count() }),
        _ => json!({ "line": old.len() - kept, "character": 0 }),
    };
    let range = json!({ "start": { "line": first, "character": 0 }, "end": end });
    json!([{ "range": range, "newText": new[first..new.len() - kept].concat() }])
}

/// None unless it is a `file:` address.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let (host, path) =
        rest.strip_prefix("//").map_or(("", rest), |rest| rest.split_at(rest.find('/').unwrap_or(rest.len())));
    let (mut bytes, mut parts) = (Vec::new(), path.split('%'));
    bytes.extend(parts.next()?.bytes());
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    let path = String::from_utf8(bytes).ok()?;
    Some(PathBuf::from(match host {
        "" | "localhost" if cfg!(windows) => path.trim_start_matches('/').to_owned(),
        "" | "localhost" => path,
        _ => format!("//{host}{path}"),
    }))
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path = if cfg!(windows) { path.trim_start_matches(r"\\?\").replace('\\', "/") } else { path.into_owned() };
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~:".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let opening = if path.starts_with("//") {
        "file:"
    } else if path.starts_with('/') {
        "file://"
    } else {
        "file:///"
    };
    format!("{opening}{}", path.bytes().map(encode).collect::<String>())
}

//! References and renaming, which take in the files of the project that the document does not name.

use super::requests::{Question, location};
use super::{Answer, documents};
use crate::cog::lex::Token;
use crate::diagnostic::Diagnostic;
use crate::source::{self, Source};
use crate::tools::editor::{Analysis, File, Place, Reach, Symbol};
use lsp_server::ErrorCode;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

fn refuse<T>(message: String) -> Result<T, (ErrorCode, String)> {
    Err((ErrorCode::RequestFailed, message))
}

impl Question<'_> {
    /// Adds the scripts that could name this to the analysis, and gives them.
    fn widen(&mut self, place: Place) -> Vec<PathBuf> {
        let (reach, word, mut files) = (self.analysis.reach(place), self.analysis.text(place), self.state.files());
        if reach == Reach::OwnFile {
            return Vec::new();
        }
        let mut scripts = self.state.other_scripts(self.document);
        scripts.retain(|path| {
            let is_known = self.analysis.scripts().any(|id| Path::new(&self.analysis.sources()[id].path) == path);
            let text = (!is_known).then(|| source::decode(&files.bytes_of(path).ok()?).ok()).flatten();
            text.is_some_and(|text| reach == Reach::Project || text.contains(word))
        });
        if !scripts.is_empty() {
            self.analysis = self.state.analyse(self.document, &mut files, &scripts);
        }
        scripts
    }

    fn spelt(&self, place: Place) -> String {
        let source = &self.analysis.sources()[place.source];
        let name = Path::new(&source.path).file_name().unwrap_or_default();
        format!("{}:{}", name.display(), source.line_of(self.analysis.span(place).start))
    }

    /// Checks the project as the renaming would leave it. Tokens keep their numbers, so the same ones must be found.
    fn try_out(&mut self, places: &[Place], with: &[PathBuf], new_name: &str) -> Result<(), (ErrorCode, String)> {
        let mut files = self.state.files();
        for in_file in places.chunk_by(|a, b| a.source == b.source) {
            let Source { path, text, .. } = &self.analysis.sources()[in_file[0].source];
            let (mut renamed, mut copied) = (String::new(), 0);
            for span in in_file.iter().map(|place| self.analysis.span(*place).range()) {
                renamed.extend([&text[copied..span.start], new_name]);
                copied = span.end;
            }
            files.unsaved.retain(|open, _| !super::state::is_same_file(open, Path::new(path)));
            files.unsaved.insert(path.into(), renamed + &text[copied..]);
        }
        let after = self.state.analyse(self.document, &mut files, with);
        let errors = |analysis: &Analysis| -> Vec<String> {
            analysis
                .diagnostics
                .iter()
                .filter(|report| Diagnostic::is_error(report))
                .map(|error| error.message.clone())
                .collect()
        };
        let (old, new) = (errors(&self.analysis), errors(&after));
        if let Some(message) =
            new.iter().find(|message| !old.contains(message)).or(new.last()).filter(|_| new.len() > old.len())
        {
            return refuse(format!("that name would make a mistake: {message}"));
        }
        let declaration = self.analysis.definitions(places[0]).first().copied();
        let from = places.iter().find(|place| Some((place.source, self.analysis.span(**place))) == declaration);
        let found = after.references(*from.unwrap_or(&places[0])).places;
        let differs =
            found.iter().zip(places).find(|(a, b)| a != b).map(|(a, b)| if places.contains(a) { b } else { a });
        match differs.or(found.get(places.len())).or(places.get(found.len())) {
            Some(place) => {
                refuse(format!("'{new_name}' is in use: the name at {} would mean something else", self.spelt(*place)))
            }
            None => Ok(()),
        }
    }
}

pub fn references(mut asked: Question) -> Answer {
    let Some(place) = asked.analysis.name_at(asked.offset) else { return Ok(Value::Null) };
    asked.widen(place);
    let (analysis, includes_declaration) = (&asked.analysis, asked.params["context"]["includeDeclaration"] != false);
    let found = analysis.references(place);
    let places =
        found.places.iter().filter(|at| includes_declaration || !found.declarations.contains(&Symbol::Declared(**at)));
    Ok(places.map(|at| location(asked.state, analysis, (at.source, analysis.span(*at)))).collect())
}

fn renamable(asked: &Question) -> Result<Place, (ErrorCode, String)> {
    let Some(place) = asked.analysis.name_at(asked.offset) else { return refuse("there is no name here".to_owned()) };
    asked.analysis.why_fixed(place).map_or(Ok(place), refuse)
}

pub fn prepare(asked: Question) -> Answer {
    let place = renamable(&asked)?;
    Ok(documents::range(&asked.analysis.sources()[place.source], asked.analysis.span(place)))
}

pub fn rename(mut asked: Question) -> Answer {
    let (place, new_name) = (renamable(&asked)?, asked.params["newName"].as_str().unwrap_or(""));
    let as_script = File::new(Source::new(String::new(), new_name.to_owned()));
    if as_script.token(0) != Token::Name || as_script.text(0) != new_name {
        return refuse(format!("'{new_name}' cannot be a name"));
    }
    let with = asked.widen(place);
    let found = asked.analysis.references(place);
    if let Some(doubtful) = found.doubtful {
        let name = asked.analysis.text(place);
        return refuse(format!(
            "the '{name}' at {} may be this one or another: give the value before its dot a type",
            asked.spelt(doubtful)
        ));
    }
    if !found.places.is_empty() && asked.analysis.is_in_use(new_name) {
        asked.try_out(&found.places, &with, new_name)?;
    }
    let mut changes = json!({});
    for in_file in found.places.chunk_by(|a, b| a.source == b.source) {
        let source = &asked.analysis.sources()[in_file[0].source];
        let edit =
            |at: &Place| json!({ "range": documents::range(source, asked.analysis.span(*at)), "newText": new_name });
        changes[asked.state.uri_of(Path::new(&source.path))] = in_file.iter().map(edit).collect();
    }
    Ok(json!({ "changes": changes }))
}

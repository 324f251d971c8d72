//! The open documents, and the analysis of each.

use super::documents;
use crate::cli::workspace;
use crate::diagnostic::Diagnostic;
use crate::front_end::Language;
use crate::project::{Files, Project};
use crate::source::{SourceId, Sources};
use crate::tools::editor::Analysis;
use cog_runtime::abi::Source;
use cog_runtime::declarations::Declarations;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

/// A file that is all mistakes would otherwise flood the editor.
const MOST_DIAGNOSTICS: usize = 200;

/// A client that never pauses must not make the server grow.
const MOST_UNUSED: usize = 4;

pub struct Document {
    pub uri: String,
    /// For a text that has no file yet, a name that none has.
    pub path: PathBuf,
    pub text: String,
    pub version: Value,
    /// The editor has not been told the mistakes that it has now.
    pub is_unreported: bool,
    setting: Option<Rc<Setting>>,
    analysis: Option<Rc<Analysis>>,
    /// The other files that it was last checked with, and when each had been written.
    read: Vec<(PathBuf, Option<SystemTime>)>,
}

/// What a document's project says. It is read again when some file is saved.
pub struct Setting {
    pub project: Project,
    host: Declarations,
    /// Why the project's file or the host's could not be read.
    problem: Option<String>,
}

#[derive(Default)]
pub struct State {
    /// The last is the one that was changed last.
    pub documents: Vec<Document>,
    pub folders: Vec<PathBuf>,
    pub declarations: Option<PathBuf>,
    /// By the project's root. While a scene has a mistake, its objects' names are still known.
    last_hosts: HashMap<PathBuf, Declarations>,
    /// Every analysis is held here too. Freeing one takes a while, so that waits until nothing else does.
    held: Vec<Rc<Analysis>>,
}

fn written(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || a.file_name() == b.file_name() && a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

impl Document {
    pub fn new(uri: &str, language: &str, text: &str, version: &Value) -> Document {
        Document {
            uri: uri.to_owned(),
            path: documents::path_of(uri)
                .unwrap_or_else(|| format!("{}.{language}", uri.replace(['/', '\\', ':'], "-")).into()),
            text: text.to_owned(),
            version: version.clone(),
            is_unreported: true,
            setting: None,
            analysis: None,
            read: Vec::new(),
        }
    }

    pub fn is_cog(&self) -> bool {
        Language::of(&self.path).is_none_or(|language| language == Language::Cog)
    }

    fn forget(&mut self) {
        (self.analysis, self.is_unreported) = (None, true);
    }
}

impl State {
    pub fn find(&self, uri: &Value) -> Option<usize> {
        self.documents.iter().position(|document| document.uri == *uri)
    }

    /// An open text has come, gone or changed.
    pub fn text_changed(&mut self, path: &Path) {
        for document in &mut self.documents {
            if document.path == path || document.read.iter().any(|(read, _)| is_same_file(read, path)) {
                document.forget();
            }
        }
    }

    pub fn disk_changed(&mut self) {
        for document in &mut self.documents {
            document.setting = None;
            document.forget();
        }
    }

    /// Not every editor says when a file that it does not show has changed.
    pub fn look_at_disk(&mut self, index: usize) {
        let document = &mut self.documents[index];
        if document.read.iter().any(|(path, time)| written(path) != *time) {
            document.setting = None;
            document.forget();
        }
    }

    pub fn uri_of(&self, path: &Path) -> String {
        let open = self.documents.iter().find(|document| is_same_file(&document.path, path));
        open.map_or_else(|| documents::uri_of(path), |document| document.uri.clone())
    }

    pub fn files(&self) -> Files {
        let mut files = Files::default();
        let texts =
            self.documents.iter().map(|document| (document.path.clone(), documents::for_compiler(&document.text)));
        files.unsaved.extend(texts);
        files
    }

    pub fn setting(&mut self, index: usize) -> Rc<Setting> {
        let Document { path, setting, .. } = &mut self.documents[index];
        Rc::clone(setting.get_or_insert_with(|| {
            let (project, problem) = match workspace::project_of(path) {
                Ok(project) => (project, None),
                Err(problem) => (Project { root: path.with_file_name(""), ..Project::default() }, Some(problem)),
            };
            Rc::new(match workspace::host_of(&project, self.declarations.as_deref()) {
                Ok(host) => {
                    self.last_hosts.insert(project.root.clone(), host.clone());
                    Setting { project, host, problem }
                }
                Err(problem) => {
                    let host = self.last_hosts.get(&project.root).cloned().unwrap_or_default();
                    Setting { project, host, problem: Some(problem) }
                }
            })
        }))
    }

    fn note_read(&mut self, index: usize, files: Files) {
        let Setting { project, .. } = &*self.setting(index);
        let settings = [&project.file, &project.declarations, &self.declarations].into_iter().flatten().cloned();
        let others = files.read.into_iter().chain(settings).filter(|path| *path != self.documents[index].path);
        self.documents[index].read = others.map(|path| (path.clone(), written(&path))).collect();
    }

    pub fn analysis(&mut self, index: usize) -> Rc<Analysis> {
        if let Some(known) = &self.documents[index].analysis {
            return Rc::clone(known);
        }
        let mut files = self.files();
        let analysis = self.analyse(index, &mut files, &[]);
        self.note_read(index, files);
        Rc::clone(self.documents[index].analysis.insert(analysis))
    }

    /// An analysis that is not used again: of other texts than the editor's, or `with` more scripts.
    pub fn analyse(&mut self, index: usize, files: &mut Files, with: &[PathBuf]) -> Rc<Analysis> {
        let (setting, path) = (self.setting(index), &self.documents[index].path);
        let bytes = &files.bytes_of(path).unwrap_or_default();
        let script = workspace::Script { path, bytes, project: &setting.project, host: &setting.host, with: &[] };
        if self.held.len() > self.documents.len() + MOST_UNUSED {
            self.held.retain(|analysis| Rc::strong_count(analysis) > 1);
        }
        Rc::clone(self.held.push_mut(Rc::new(script.load_beside(with, files, Analysis::new))))
    }

    /// Gives whether there was one to free.
    pub fn free_an_unused_analysis(&mut self) -> bool {
        let unused = self.held.iter().position(|analysis| Rc::strong_count(analysis) == 1);
        unused.map(|index| self.held.swap_remove(index)).is_some()
    }

    /// The other Cog scripts of a document's project, in order.
    pub fn other_scripts(&mut self, index: usize) -> Vec<PathBuf> {
        let (setting, own) = (self.setting(index), &self.documents[index].path);
        if !own.is_absolute() {
            return Vec::new();
        }
        let root = &setting.project.root;
        let open = self.documents.iter().filter(|document| document.is_cog()).map(|document| document.path.clone());
        let mut paths: Vec<PathBuf> = workspace::cog_scripts(root).into_iter().chain(open).collect();
        paths.retain(|path| !is_same_file(path, own) && workspace::is_in_project(root, path));
        paths.sort();
        paths.dedup();
        paths
    }

    /// The names by which a document can `use` those.
    pub fn module_names(&mut self, index: usize) -> Vec<String> {
        let (setting, scripts) = (self.setting(index), self.other_scripts(index));
        scripts.iter().filter_map(|path| workspace::module_name(&setting.project.root, path)).collect()
    }

    /// The parameters of `textDocument/publishDiagnostics`.
    pub fn diagnostics(&mut self, index: usize) -> Value {
        self.look_at_disk(index);
        let setting = self.setting(index);
        let mut found: Vec<Value> = setting.problem.iter().map(|problem| at_top(problem)).collect();
        if self.documents[index].is_cog() {
            let analysis = self.analysis(index);
            found.extend(self.converted(index, analysis.sources(), &analysis.diagnostics));
        } else {
            let mut files = self.files();
            files.gsc = crate::cli::gsc::editor_settings(&self.documents[index].path, &setting.project);
            match files.compile(Source::File(&self.documents[index].path), false, &setting.host) {
                Ok(outcome) => found.extend(self.converted(index, &outcome.sources, &outcome.diagnostics)),
                Err(problem) => found.extend(setting.problem.is_none().then(|| at_top(&problem))),
            }
            self.note_read(index, files);
        }
        let document = &self.documents[index];
        json!({ "uri": document.uri, "version": document.version, "diagnostics": found })
    }

    /// The document's own, and the first error of another file, since that keeps it from loading too.
    fn converted(&self, index: usize, sources: &Sources, diagnostics: &[Diagnostic]) -> Vec<Value> {
        let is_own = |id: SourceId| Path::new(&sources[id].path) == self.documents[index].path;
        let (mut own, others): (Vec<&Diagnostic>, Vec<&Diagnostic>) =
            diagnostics.iter().partition(|report| report.place.is_none_or(|(id, _)| is_own(id)));
        if own.len() > MOST_DIAGNOSTICS {
            own.sort_by_key(|report| !report.is_error());
        }
        let convert = |report: &Diagnostic| {
            let help = report.help.as_ref().map_or_else(String::new, |help| format!("\nhelp: {help}"));
            let mut converted = at_top(&format!("{}{help}", report.message));
            converted["severity"] = json!(if report.is_error() { 1 } else { 2 });
            match report.place.map(|(id, span)| (is_own(id), &sources[id], span)) {
                Some((true, source, span)) => converted["range"] = documents::range(source, span),
                Some((false, source, span)) => {
                    let (path, line) = (Path::new(&source.path), source.line_of(span.start));
                    let location = json!({ "uri": self.uri_of(path), "range": documents::range(source, span) });
                    let name = path.file_name().unwrap_or_default().display();
                    converted["message"] = json!(format!("{name}:{line}: {}", report.message));
                    converted["relatedInformation"] = json!([{ "location": location, "message": report.message }]);
                }
                None => {}
            }
            converted
        };
        own.into_iter()
            .take(MOST_DIAGNOSTICS)
            .chain(others.into_iter().find(|report| report.is_error()))
            .map(convert)
            .collect()
    }
}

fn at_top(message: &str) -> Value {
    let start = json!({ "line": 0, "character": 0 });
    json!({ "range": { "start": start, "end": start }, "severity": 1, "source": "cogc", "message": message })
}

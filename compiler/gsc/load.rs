//! The files of a mod, each read and parsed when it is first named, and the functions that they define.

use super::syntax::{self, tree::*};
use super::{Disk, Located, Purpose, Reports, Request};
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{self, Source, SourceId, Sources, Span};
use cog_runtime::builtins::gsc::{GscDialect, GscOptions};
use cog_runtime::declarations::Declarations;
use cog_runtime::encoding::refusal_of_whole;
use rustc_hash::FxHashMap;
use std::path::PathBuf;
use std::rc::Rc;

pub struct Mod<'a> {
    pub options: &'a GscOptions,
    pub purpose: Purpose,
    pub developer: bool,
    pub host: &'a Declarations,
    disk: Box<dyn Disk + 'a>,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// One for each source. The first is the entry script.
    pub files: Vec<File>,
    pub functions: Vec<Function>,
    by_identity: FxHashMap<PathBuf, SourceId>,
    by_name: FxHashMap<Rc<str>, Result<SourceId, String>>,
}

#[derive(Default)]
pub struct File {
    /// As a host names it: `maps.mp.util`.
    pub name: String,
    pub includes: Vec<Name>,
    /// Positions in `Mod::functions`.
    pub functions: std::ops::Range<usize>,
    pub by_name: FxHashMap<Rc<str>, usize>,
    /// The other files that it names.
    pub uses: Vec<SourceId>,
    /// It could not be parsed, so it may define anything.
    pub is_hopeless: bool,
}

pub struct Function {
    pub file: SourceId,
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Block,
    pub is_developer: bool,
    /// Some of it could not be parsed.
    pub is_broken: bool,
    pub animation_tree: Option<Rc<str>>,
    /// By their numbers, the parameters first. The checker finds them.
    pub locals: Vec<Rc<str>>,
}

/// Gives the text, whether it was UTF-8, and the encoding that it was marked with.
fn decode(bytes: &[u8]) -> (String, bool, Option<&'static str>) {
    let (bytes, mark) = match bytes {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] if let Ok(text) = source::decode(bytes) => {
            return (text, true, Some("UTF-16"));
        }
        [0xEF, 0xBB, 0xBF, rest @ ..] => (rest, Some("UTF-8")),
        _ => (bytes, None),
    };
    let (text, is_utf8) = match std::str::from_utf8(bytes) {
        Ok(text) => (text.replace("\r\n", "\n"), true),
        Err(_) => (cog_runtime::builtins::gsc::text::from_bytes(bytes).replace("\r\n", "\n"), false),
    };
    // To the games a lone CR is a blank, which does not end a comment.
    (if text.contains('\n') { text } else { text.replace('\r', "\n") }, is_utf8, mark)
}

fn has_broken_part(statement: &Statement) -> bool {
    let mut is_broken = matches!(statement.kind, StatementKind::Broken);
    statement.for_each_statement(|inner| is_broken = is_broken || has_broken_part(inner));
    is_broken
}

impl<'a> Mod<'a> {
    pub fn new(request: Request<'a>) -> Mod<'a> {
        let Request { files, options, purpose, developer, host, disk } = request;
        let mut scripts = Mod {
            options,
            purpose,
            developer,
            host,
            disk,
            sources: Sources::default(),
            diagnostics: Vec::new(),
            files: Vec::new(),
            functions: Vec::new(),
            by_identity: FxHashMap::default(),
            by_name: FxHashMap::default(),
        };
        for (file, bytes) in files {
            if !scripts.by_identity.contains_key(&file.identity) {
                let name = file.path.file_stem().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
                match bytes {
                    Some(bytes) => scripts.add(name, file, &bytes),
                    None => scripts.read(name, file),
                };
            }
        }
        scripts
    }

    pub fn reports(&mut self, source: SourceId) -> Reports<'_> {
        Reports { source, all: &mut self.diagnostics }
    }

    /// The error is the message for a file that is not there.
    pub fn find(&mut self, name: &Rc<str>) -> Result<SourceId, String> {
        if let Some(known) = self.by_name.get(name) {
            return known.clone();
        }
        let found = match self.disk.locate(name) {
            Ok(file) if let Some(known) = self.by_identity.get(&file.identity) => Ok(*known),
            Ok(file) => Ok(self.read(name.replace('\\', "."), file)),
            Err(None) => Err(format!("could not find script '{name}'")),
            Err(Some(guess)) => Err(format!("could not find script '{name}', did you mean '{guess}'?")),
        };
        self.by_name.insert(Rc::clone(name), found.clone());
        found
    }

    /// A file that is there is never the game's to supply, so failing to read it is always an error.
    fn read(&mut self, name: String, file: Located) -> SourceId {
        let bytes = self.disk.read(&file);
        let id = self.add(name, file, bytes.as_deref().unwrap_or_default());
        if let Err(message) = bytes {
            self.files[id.index()].is_hopeless = true;
            self.diagnostics.push(Diagnostic { severity: Severity::Error, message, place: None, help: None });
        }
        id
    }

    fn add(&mut self, name: String, file: Located, bytes: &[u8]) -> SourceId {
        let refusal = refusal_of_whole(bytes);
        let (text, is_utf8, mark) = decode(if refusal.is_some() { &[] } else { bytes });
        let id = self.sources.add(Source::new(file.path.display().to_string(), text));
        self.by_identity.insert(file.identity, id);
        let mut reports = Reports { source: id, all: &mut self.diagnostics };
        if let Some(reason) = refusal {
            reports.error(Span::default(), reason);
        }
        if let Some(encoding) = mark {
            let message = format!("this file starts with a {encoding} byte order mark (BOM), which the game refuses");
            reports.warning(Span::default(), message).help("it is skipped here; save the file as Windows-1252 (ANSI)");
        }
        let items = syntax::parse(&self.sources[id], is_utf8, self.options.dialect, &mut reports);
        let first = self.functions.len();
        self.files.push(File { name, functions: first..first, is_hopeless: items.is_none(), ..File::default() });
        self.take_items(id, items.unwrap_or_default());
        id
    }

    fn take_items(&mut self, id: SourceId, items: Vec<Item>) {
        let (file, is_cod1) = (&mut self.files[id.index()], self.options.dialect == GscDialect::Cod1);
        let mut reports = Reports { source: id, all: &mut self.diagnostics };
        // The open developer block, with how many functions it has so far.
        let (mut block, mut animation_tree) = (None::<(Span, usize)>, None);
        for (index, item) in items.into_iter().enumerate() {
            match item {
                Item::Include(path) => {
                    if is_cod1 {
                        reports
                            .error(path.span, "there is no #include in CoD1")
                            .help("call the functions by their paths");
                    } else if index > file.includes.len() {
                        reports.error(path.span, "bad syntax: every #include must come before everything else");
                    } else if file.includes.iter().any(|earlier| earlier.text == path.text) {
                        reports.error(path.span, format!("duplicate #include of '{}'", path.text));
                    }
                    file.includes.push(path);
                }
                Item::UsingAnimTree(name, span) => {
                    if block.is_some() {
                        reports.error(span, "cannot put #using_animtree inside a /# ... #/ comment");
                    }
                    animation_tree = Some(name.to_ascii_lowercase().into());
                }
                Item::OpenDeveloper(span) if block.replace((span, 0)).is_some() => {
                    _ = reports.error(span, "cannot recurse /#")
                }
                Item::CloseDeveloper(span) if block.take().is_none() => {
                    _ = reports.error(span, "#/ has no matching /#")
                }
                Item::OpenDeveloper(_) | Item::CloseDeveloper(_) => {}
                Item::Function(name, parameters, body) => {
                    if let Some((_, count)) = &mut block {
                        *count += 1;
                        if is_cod1 && *count > 1 {
                            reports.error(name.span, "in CoD1 each function needs a /# ... #/ comment of its own");
                        }
                    }
                    let first = *file.by_name.entry(Rc::clone(&name.text)).or_insert(self.functions.len());
                    if let Some(first) = self.functions.get(first) {
                        let source = &self.sources[id];
                        let (spelling, line) = (source.slice(name.span), source.line_of(first.name.span.start));
                        reports.error(name.span, format!("function '{spelling}' already defined, on line {line}"));
                    }
                    let (is_developer, animation_tree) = (block.is_some(), animation_tree.clone());
                    let (locals, is_broken) = (Vec::new(), body.iter().any(has_broken_part));
                    self.functions.push(Function {
                        file: id,
                        name,
                        parameters,
                        body,
                        is_developer,
                        is_broken,
                        animation_tree,
                        locals,
                    });
                }
            }
        }
        if let Some((span, _)) = block {
            reports.error(span, "/# has no matching #/");
        }
        file.functions.end = self.functions.len();
    }
}

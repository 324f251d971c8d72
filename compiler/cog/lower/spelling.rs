//! Digests of what the author wrote for each constant, to tell an edit from a new compiler's way of lowering it.
//!
//! Saves keep them, so they go by the text alone and their rules must never change. A digest covers the tokens of the
//! declaration, and of each declaration that a word in it could mean, and so on. That is more than it uses.

use crate::cog::lex::{Lexeme, Token};
use crate::cog::load::Project;
use crate::cog::syntax::tree::{Statement, StatementKind};
use crate::outline::Digest;
use crate::source::SourceId;
use cog_runtime::declarations::Declarations;
use rustc_hash::FxHashMap;

type Named<'p> = (SourceId, &'p str);

pub struct Spellings<'p> {
    project: &'p Project,
    /// The tokens of every declaration at the top of a file, but for variables.
    declared: FxHashMap<Named<'p>, &'p [Lexeme]>,
    modules: FxHashMap<Named<'p>, SourceId>,
    host_constants: FxHashMap<&'p str, u64>,
    /// The digest of one declaration alone, and the others that it mentions.
    read: FxHashMap<Named<'p>, (Digest, Vec<Named<'p>>)>,
}

impl<'p> Spellings<'p> {
    pub fn new(project: &'p Project, host: &'p Declarations) -> Spellings<'p> {
        let (declared, modules, host_constants, read) = Default::default();
        let mut spellings = Spellings { project, declared, modules, host_constants, read };
        for constant in &host.constants {
            let digest = Digest::of(constant.library.as_deref().unwrap_or_default());
            *spellings.host_constants.entry(&constant.name).or_default() ^=
                digest.and(Digest::of(&constant.value.to_string())).0;
        }
        for (index, file) in project.files.iter().enumerate() {
            spellings.declare(SourceId::new(index), &file.syntax.statements);
        }
        spellings
    }

    fn declare(&mut self, source: SourceId, statements: &'p [Statement]) {
        let lexemes = &self.project.files[source.index()].syntax.lexemes;
        for statement in statements {
            let name = match &statement.kind {
                StatementKind::Variable(variable) if variable.is_constant => &variable.name,
                StatementKind::Function(name, _) | StatementKind::Enum(name, _) => name,
                StatementKind::Class(class) => &class.name,
                StatementKind::Use { path, alias } => {
                    let module = self.project.by_name.get(&path.dotted()).and_then(|found| found.as_ref().ok());
                    let alias = alias.as_ref().or(path.parts.last()).map(|alias| (source, &*alias.text));
                    self.modules.extend(alias.zip(module.copied()));
                    continue;
                }
                StatementKind::Developer(inside) => {
                    self.declare(source, inside);
                    continue;
                }
                _ => continue,
            };
            let [first, end] = [statement.span.start, statement.span.end]
                .map(|offset| lexemes.partition_point(|lexeme| lexeme.span.start < offset));
            self.declared.insert((source, &name.text), &lexemes[first..end]);
        }
    }

    fn read(&self, named @ (source, _): Named<'p>) -> (Digest, Vec<Named<'p>>) {
        let (mut digest, mut mentioned, mut module) = (Digest(0), Vec::new(), None);
        let is_written = |lexeme: &&Lexeme| lexeme.span.start < lexeme.span.end && lexeme.token != Token::End;
        for lexeme in self.declared.get(&named).copied().unwrap_or_default().iter().filter(is_written) {
            let word = self.project.sources[source].slice(lexeme.span);
            digest = digest.and(Digest::of(word));
            if lexeme.token == Token::Name {
                digest = digest.and(self.host_constants.get(word).copied().unwrap_or(0));
                let meanings = [Some(source), module].into_iter().flatten().map(|source| (source, word));
                mentioned.extend(meanings.filter(|meaning| self.declared.contains_key(meaning)));
                module = self.modules.get(&(source, word)).copied();
            }
        }
        (digest, mentioned)
    }

    /// Of a constant or a class.
    pub fn digest(&mut self, source: SourceId, name: &'p str) -> u64 {
        let mut known = std::mem::take(&mut self.read);
        let digest = Digest::of_reachable((source, name), &mut known, |named| self.read(named));
        self.read = known;
        digest.0
    }
}

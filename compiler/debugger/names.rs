//! What a name means in a stopped frame.

use super::evaluate::{Evaluated, Evaluator};
use crate::cog::syntax::{self, tree};
use crate::front_end::Language;
use crate::ir::{Constant, FileId, UnitId};
use crate::source::{Source, Sources};
use cog_runtime::builtins::{self, Owner};
use cog_runtime::declarations::{HostId, HostKind, Literal};
use cog_runtime::guess::{did_you_mean, wrong_count};
use cog_runtime::inspect::{Given, Held, Variable};
use rustc_hash::FxHashMap;
use std::path::Path;

pub enum Meaning {
    Value(Held),
    Function(Given),
}

/// The names that compiling leaves no trace of, read again from each file when one is first needed.
#[derive(Default)]
pub struct Declared(FxHashMap<FileId, FxHashMap<String, Declaration>>);

#[derive(Clone)]
enum Declaration {
    Enum(Vec<String>),
    Module(String),
}

/// Also gives the first mistake.
pub fn parse(text: String) -> (tree::File, Option<String>) {
    let (mut sources, mut mistakes) = (Sources::default(), Vec::new());
    let id = sources.add(Source::new(String::new(), text));
    (syntax::parse(id, &sources[id], &mut mistakes), mistakes.into_iter().next().map(|mistake| mistake.message))
}

fn declarations_in(path: &str) -> FxHashMap<String, Declaration> {
    let text = crate::project::read_text(Path::new(path)).unwrap_or_default();
    let declaration = |statement: &tree::Statement| match &statement.kind {
        tree::StatementKind::Enum(name, members) => {
            Some((name.text.to_string(), Declaration::Enum(members.iter().map(|it| it.text.to_string()).collect())))
        }
        tree::StatementKind::Use { path, alias } => {
            Some((alias.as_ref().or(path.parts.last())?.text.to_string(), Declaration::Module(path.dotted())))
        }
        _ => None,
    };
    crate::on_large_stack(|| parse(text).0.statements.iter().filter_map(declaration).collect()).unwrap_or_default()
}

impl Evaluator<'_, '_> {
    /// Innermost last.
    fn variables(&mut self) -> Vec<Variable> {
        let Some(frame) = self.frame else { return Vec::new() };
        let mut all = self.world.state_of(&frame).map(|it| self.world.parts(it, 0..usize::MAX)).unwrap_or_default();
        all.extend(self.world.locals(&frame));
        all
    }

    pub(super) fn variable(&mut self, name: &str) -> Option<Variable> {
        let name = self.as_stored(name);
        self.variables().into_iter().rfind(|variable| variable.name == name)
    }

    pub(super) fn is_gsc(&self) -> bool {
        let path = self.frame.map(|frame| Path::new(&self.world.image().tables.files[frame.place.file.index()]));
        path.and_then(Language::of) == Some(Language::Gsc)
    }

    /// GSC ignores the case of its names, and keeps them in small letters.
    fn as_stored(&self, name: &str) -> String {
        if self.is_gsc() { name.to_ascii_lowercase() } else { name.to_owned() }
    }

    /// One that the host declared may have capitals in any language.
    pub(super) fn member_name(&mut self, holder: Held, name: &str) -> String {
        let stored = self.as_stored(name);
        if stored != name && self.world.field(holder, name).is_ok() { name.to_owned() } else { stored }
    }

    fn declaration(&mut self, name: &str) -> Option<Declaration> {
        let file = self.frame?.place.file;
        let read = || declarations_in(&self.world.image().tables.files[file.index()]);
        self.declared.0.entry(file).or_insert_with(read).get(name).cloned()
    }

    /// Takes the first link too, if the name is a library or an enum.
    pub(super) fn meaning(&mut self, name: &str, links: &mut &[tree::Link]) -> Evaluated<Meaning> {
        let state = self.frame.and_then(|frame| self.world.state_of(&frame));
        if let Some(value) =
            self.variable(name).map(|it| it.value).or_else(|| self.world.declared_in(state?, &self.as_stored(name)))
        {
            return Ok(Meaning::Value(value));
        }
        let member = match links.first().map(|link| &link.kind) {
            Some(tree::LinkKind::Member { name, .. }) => Some(name.text.clone()),
            _ => None,
        };
        match (self.declaration(name), member) {
            (Some(Declaration::Module(path)), _) => {
                let mut units = self.world.image().outline.units.iter();
                if let Some(unit) = units.position(|unit| unit.is_module && unit.name == path) {
                    return Ok(Meaning::Value(self.world.module(UnitId::new(unit))));
                }
            }
            (Some(Declaration::Enum(members)), member) => {
                let member = member.filter(|member| members.iter().any(|own| own == &**member));
                let member =
                    member.ok_or_else(|| format!("{name} is an enum, whose members are {}", members.join(", ")))?;
                *links = &links[1..];
                return self.world.new_text(&member).map(Meaning::Value);
            }
            (None, Some(member)) if let Some(given) = self.given(Some(name), &member) => {
                *links = &links[1..];
                return given;
            }
            (None, _) => {}
        }
        self.given(None, name).unwrap_or_else(|| {
            let guess = did_you_mean(name, self.variables().iter().map(|variable| variable.name.as_str()));
            Err(format!("'{name}' is not defined here{guess}"))
        })
    }

    /// What the host or the runtime has under the name.
    fn given(&mut self, library: Option<&str>, name: &str) -> Option<Evaluated<Meaning>> {
        let host = &self.world.image().tables.host;
        if let Some(constant) = host.constants.iter().find(|it| it.library.as_deref() == library && it.name == name) {
            return Some(self.literal(constant.value.clone()).map(Meaning::Value));
        }
        let of_host = host.functions.iter().enumerate().find_map(|(id, function)| {
            let is_named = !function.has_receiver() && function.owner.as_deref() == library && function.name == name;
            is_named.then(|| (Given::Host(HostId::new(id)), function.kind == HostKind::Property))
        });
        let built_in = builtins::all().find_map(|(id, row)| {
            let is_there = match (row.owner, library) {
                (Owner::Global, None) => true,
                (Owner::Library(own), _) => library.map_or(row.is_bare, |library| library == own),
                _ => false,
            };
            (is_there && row.name == name).then_some((Given::Builtin(id), row.is_property))
        });
        match of_host.or(built_in) {
            Some((property, true)) => Some(self.world.call_given(property, &[]).map(Meaning::Value)),
            Some((function, false)) => Some(Ok(Meaning::Function(function))),
            None => {
                let mut constants = builtins::CONSTANTS.iter();
                let found =
                    constants.find(|it| it.name == name && library.map_or(it.is_bare, |own| own == it.library))?;
                Some(Ok(Meaning::Value(self.world.constant(found.value))))
            }
        }
    }

    fn literal(&mut self, literal: Literal) -> Evaluated {
        let constant = match literal {
            Literal::Text(text) => return self.world.new_text(&text),
            Literal::Null => Constant::Null,
            Literal::Bool(truth) => Constant::Bool(truth),
            Literal::Int(int) => Constant::Int(int),
            Literal::Float(float) => Constant::Float(float),
            Literal::Vec2(parts) => Constant::Vec2(parts),
            Literal::Vec3(parts) => Constant::Vec3(parts),
        };
        Ok(self.world.constant(constant))
    }

    pub(super) fn call_given(&mut self, function: Given, mut arguments: Vec<Held>) -> Evaluated {
        if let Given::Host(id) = function {
            let (declared, count) = (self.world.image().tables.host.functions[id.index()].clone(), arguments.len());
            if count < declared.required() || declared.most().is_some_and(|most| count > most) {
                return Err(wrong_count(&declared.name, declared.required(), declared.most(), count));
            }
            for default in declared.parameters.into_iter().skip(count).filter_map(|left_out| left_out.default) {
                arguments.push(self.literal(default)?);
            }
        }
        self.world.call_given(function, &arguments)
    }

    pub(super) fn is(&mut self, value: Held, type_name: &str) -> Evaluated<bool> {
        let own = self.world.type_name(value).to_owned();
        Ok(match (self.world.is(value, type_name), self.declaration(type_name)) {
            (Some(answer), _) => answer,
            (None, Some(Declaration::Enum(members))) => own == "string" && members.contains(&self.world.text(value)),
            (None, _) => type_name.rsplit('.').next() == Some(&own) || type_name == "any",
        })
    }
}

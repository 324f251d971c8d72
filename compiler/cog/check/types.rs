//! Declared types, and the stores into them that are certain to fail.

use super::Checker;
use super::names::Meaning;
use super::tree::*;
use crate::cog::syntax::tree as syntax;
use crate::source::Span;
use cog_runtime::image::{Constant, LayoutId};
use cog_runtime::tag::{Tag, Tags};

const NAMED_TAGS: [Tag; 12] = {
    use Tag::*;
    [Int, Float, Text, Bool, Vec2, Vec3, Array, Map, Function, Thread, Class, Null]
};
const NATIVE_TYPES: [(&str, LayoutId); 2] = [("Entity", LayoutId::ENTITY), ("Canvas", LayoutId::CANVAS)];
const HABITS: [(&str, &str); 7] = [
    ("number", "float"),
    ("double", "float"),
    ("boolean", "bool"),
    ("str", "string"),
    ("object", "map"),
    ("list", "array"),
    ("fn", "function"),
];

impl Type {
    pub fn admits_anything(&self) -> bool {
        self.tags == Tags::ANY
    }

    /// The two may have been written in different files.
    pub(super) fn is_same_as(&self, other: Option<&Type>) -> bool {
        other.map_or(self.admits_anything(), |other| match (self.kind, other.kind) {
            _ if self.tags != other.tags => false,
            (TypeKind::Class(a), TypeKind::Class(b)) => a.id == b.id,
            (a, b) => a == b,
        })
    }

    fn default_value(&self) -> Option<Literal> {
        Some(match self.tags.only() {
            _ if self.tags.has(Tag::Null) => Literal::NULL,
            Some(Tag::Int) => Literal::Scalar(Constant::Int(0)),
            Some(Tag::Float) => Literal::Scalar(Constant::Float(0.0)),
            Some(Tag::Bool) => Literal::Scalar(Constant::Bool(false)),
            Some(Tag::Text) if self.kind == TypeKind::Plain => Literal::Text("".into()),
            _ => return None,
        })
    }
}

impl Program {
    /// What a store of this literal leaves in a variable of this type, unless the type refuses it.
    pub fn admit(&self, wanted: &Type, literal: &Literal) -> Option<Literal> {
        const INT_LIMIT: f64 = -(i64::MIN as f64);
        match (literal, wanted.kind) {
            (Literal::Text(text), TypeKind::Enum(id)) => {
                matches!(&self.item(id).kind, ItemKind::Enum(members) if members.member_set.contains(text))
                    .then(|| literal.clone())
            }
            _ if wanted.tags.has(literal.tag()) => Some(literal.clone()),
            (&Literal::Scalar(Constant::Int(int)), _) if wanted.tags.has(Tag::Float) => {
                Some(Literal::Scalar(Constant::Float(int as f64)))
            }
            (&Literal::Scalar(Constant::Float(float)), _) if wanted.tags.has(Tag::Int) => {
                let fits = float.fract() == 0.0 && (-INT_LIMIT..INT_LIMIT).contains(&float);
                fits.then_some(Literal::Scalar(Constant::Int(float as i64)))
            }
            _ => None,
        }
    }

    /// Whether some value of the type `given` can be stored in a variable of the type `wanted`.
    fn may_pass(&self, given: &Type, wanted: &Type) -> bool {
        let convertible = if given.tags.meets(Tags::NUMBER) { given.tags | Tags::NUMBER } else { given.tags };
        let common = convertible & wanted.tags;
        if common.only() != Some(Tag::Object) {
            return !common.is_empty();
        }
        let has = |class: &Class, behavior: ItemId| {
            class.is_incomplete || class.behaviors.iter().any(|listed| listed.id == behavior)
        };
        match (given.kind, wanted.kind) {
            (TypeKind::Plain, _) | (_, TypeKind::Plain) => true,
            (TypeKind::Class(a), TypeKind::Class(b)) => self
                .class(a.id)
                .zip(self.class(b.id))
                .is_some_and(|(x, y)| a.id == b.id || (x.is_behavior && y.is_behavior) || has(x, b.id) || has(y, a.id)),
            (a, b) => a == b,
        }
    }

    pub(super) fn declared_type_of(&self, value: &Expression) -> Option<&Type> {
        match value.kind {
            ExpressionKind::Local(id) => self.variable(id).declared_type.as_ref(),
            ExpressionKind::ScriptVariable(item) => self.script_variable(item.id)?.declared_type.as_ref(),
            _ => None,
        }
    }
}

impl Checker<'_> {
    /// After a mistake, the type admits anything.
    pub(super) fn resolve_type(&mut self, written: &syntax::Type) -> Type {
        let (kind, tags) = self.type_named(&written.path).unwrap_or((TypeKind::Plain, Tags::ANY));
        let (mark, null) = if written.admits_null { ("?", Tag::Null.into()) } else { ("", Tags::NONE) };
        Type { name: (written.path.dotted() + mark).into(), kind, tags: tags | null }
    }

    /// The type of a parameter is only a hint, so one that names nothing is no mistake.
    pub(super) fn hinted_type(&mut self, written: &syntax::Type) -> Option<Type> {
        let (reports, guesses_left) = (self.diagnostics.len(), self.guesses_left.replace(0));
        let hint = self.resolve_type(written);
        self.diagnostics.truncate(reports);
        self.guesses_left.set(guesses_left);
        Some(hint).filter(|hint| !hint.admits_anything())
    }

    fn type_named(&mut self, path: &syntax::Path) -> Option<(TypeKind, Tags)> {
        if let [name] = &path.parts[..] {
            // A variable or a function called `map` does not hide the type.
            let item = self.find_item(self.source, &name.text).map(|id| &self.program.item(id).kind);
            if !matches!(item, Some(ItemKind::Class(_) | ItemKind::Enum(_) | ItemKind::Unknown)) {
                return self.given_type(name);
            }
        }
        match self.path_meaning(path) {
            Meaning::Item(item) if self.program.class(item.id).is_some() => {
                Some((TypeKind::Class(item), Tag::Object.into()))
            }
            Meaning::Item(item) if matches!(self.program.item(item.id).kind, ItemKind::Enum(_)) => {
                Some((TypeKind::Enum(item.id), Tag::Text.into()))
            }
            Meaning::Unknown => None,
            _ => {
                self.error(path.span, format!("'{}' is not a type", path.dotted()));
                None
            }
        }
    }

    fn given_type(&mut self, name: &syntax::Name) -> Option<(TypeKind, Tags)> {
        let plain = NAMED_TAGS.map(|tag| (tag.name(), (TypeKind::Plain, tag.into())));
        let native = NATIVE_TYPES.map(|(name, layout)| (name, (TypeKind::Native(layout), Tag::Object.into())));
        let hosted = self.host.types.iter().enumerate();
        let hosted = hosted.map(|(index, declared)| (&*declared.name, (TypeKind::Host(index), Tag::Object.into())));
        let types = plain.into_iter().chain(native).chain([("any", (TypeKind::Plain, Tags::ANY))]).chain(hosted);
        let found = types.clone().find(|(known, _)| **known == *name.text);
        if found.is_none() {
            let items = self.program.files[self.source.index()].items.iter().map(|id| self.program.item(*id));
            let declared = items.filter(|item| matches!(item.kind, ItemKind::Class(_) | ItemKind::Enum(_)));
            let guess = match HABITS.iter().find(|(habit, _)| **habit == *name.text) {
                Some((_, spelling)) => format!(", did you mean '{spelling}'?"),
                None => {
                    self.did_you_mean(&name.text, declared.map(|item| &*item.name).chain(types.map(|(name, _)| name)))
                }
            };
            self.error(name.span, format!("'{}' is not a type{guess}", name.text));
        }
        found.map(|(_, meaning)| meaning)
    }

    /// Follows a path of modules to the item at its end. Locals play no part.
    pub(super) fn path_meaning(&mut self, path: &syntax::Path) -> Meaning {
        let first = &path.parts[0];
        let mut meaning = match self.find_item(self.source, &first.text) {
            Some(id) => self.item_meaning(first, ItemRef { id, is_imported: false }),
            None => self.not_defined(first),
        };
        for [holder, name] in path.parts.array_windows() {
            let Meaning::Item(item) = meaning else { break };
            meaning = match self.program.item(item.id).kind {
                ItemKind::Module(module) => self.module_member(module, &holder.text, name),
                _ => {
                    self.error(holder.span, format!("'{}' is not a module", holder.text));
                    Meaning::Unknown
                }
            };
        }
        meaning
    }

    /// The first value of a field. There is none if it starts out not set.
    pub(super) fn first_value(&mut self, variable: &syntax::Variable, wanted: Option<&Type>) -> Option<Expression> {
        let name = &variable.name;
        if let Some(written) = &variable.value {
            return Some(self.stored_value(written, &name.text, wanted));
        }
        if variable.is_constant {
            self.error(name.span, format!("the constant '{}' needs a value", name.text));
        }
        let default = wanted.filter(|_| !variable.is_constant).map_or(Some(Literal::NULL), Type::default_value)?;
        Some(self.plain(ExpressionKind::Literal(default), name.span))
    }

    pub(super) fn first_value_of_variable(&mut self, variable: &syntax::Variable, wanted: Option<&Type>) -> Expression {
        self.first_value(variable, wanted).unwrap_or_else(|| {
            let (name, type_name) = (&variable.name, wanted.map_or("", |wanted| &wanted.name));
            self.error(name.span, format!("'{}' needs a value, since the type {type_name} has no default", name.text))
                .help(format!("give it one with '=', or let it start as null with the type '{type_name}?'"));
            self.stand_in(name.span)
        })
    }

    /// Checks a value on its way into the variable or field `name`.
    pub(super) fn stored_value(
        &mut self,
        written: &syntax::Expression,
        name: &str,
        wanted: Option<&Type>,
    ) -> Expression {
        let reports = self.diagnostics.len();
        let value = self.expression(written);
        if let Some(wanted) = wanted.filter(|_| self.diagnostics.len() == reports) {
            self.check_store(&value, written.span, name, wanted);
        }
        value
    }

    fn check_store(&mut self, value: &Expression, span: Span, name: &str, wanted: &Type) {
        let refused = |tag: Tag| (!wanted.tags.has(tag)).then(|| format!("a value of type {}", tag.name()));
        let given = match &value.kind {
            ExpressionKind::Literal(literal) if self.program.admit(wanted, literal).is_some() => None,
            ExpressionKind::Literal(Literal::Scalar(Constant::Null)) => Some("null".to_owned()),
            ExpressionKind::Literal(literal) => Some(format!("the {} {}", literal.tag().name(), self.text(span))),
            ExpressionKind::Interpolation(_) => refused(Tag::Text),
            ExpressionKind::Array(_) => refused(Tag::Array),
            ExpressionKind::Map(_) => refused(Tag::Map),
            ExpressionKind::Closure(..) => refused(Tag::Function),
            _ => (self.program.declared_type_of(value))
                .filter(|given| !self.program.may_pass(given, wanted))
                .map(|given| format!("a value of type {}", given.name)),
        };
        if let Some(given) = given {
            let error = self.error(span, format!("'{name}' has the type {}, so it cannot hold {given}", wanted.name));
            if given == "null" {
                error.help(format!("the type '{}?' also admits null", wanted.name));
            }
        }
    }
}

//! `NAME.x = e`, where `NAME` is a constant.
//!
//! That sets a field of an object, but it would have to replace a vector. The store is refused at
//! load if the constant is sure to hold a vector, and guarded if it may.

use super::Checker;
use super::functions::SELF;
use super::names::LocalKind;
use super::tree::*;
use crate::cog::syntax::tree::{self as syntax, ExpressionKind as Syntax};
use crate::source::Span;
use cog_runtime::builtins::Gives;
use cog_runtime::operator::Unary;
use cog_runtime::tag::{Tag, Tags};

pub const PARTS: [&str; 3] = ["x", "y", "z"];

impl Program {
    /// The tags that a value can have, as far as that is plain to see.
    pub(super) fn tags_of(&self, value: &Expression) -> Tags {
        let is_vector = |operand: &Expression| self.tags_of(operand).within(Tags::VECTOR);
        let shown = match &value.kind {
            ExpressionKind::Local(id) => self.variable(*id).constant_tags,
            ExpressionKind::ScriptVariable(item) => self.script_variable(item.id).and_then(|found| found.constant_tags),
            ExpressionKind::Map(_) => Some(Tag::Map.into()),
            ExpressionKind::Call(Callee::Item(item), _) => self.class(item.id).map(|_| Tag::Object.into()),
            ExpressionKind::Call(Callee::Builtin(id), _) => match id.row().gives {
                Gives::Tags(tags) => Some(tags),
                _ => None,
            },
            ExpressionKind::Unary(Unary::Negate, operand) => is_vector(operand).then_some(Tags::VECTOR),
            ExpressionKind::Arithmetic(first, terms) => {
                (is_vector(first) || terms.iter().any(|term| is_vector(&term.operand))).then_some(Tags::VECTOR)
            }
            _ => self.named_constant(value).map(|literal| literal.tag().into()),
        };
        match self.declared_type_of(value).filter(|declared| !declared.admits_anything()) {
            Some(declared) => declared.tags,
            None => shown.unwrap_or(Tags::ANY),
        }
    }
}

impl Checker<'_> {
    /// Gives the error for when the store runs, if only then will it be known whether this is a mistake.
    pub(super) fn check_part_of_constant(&mut self, target: &Target, place: &syntax::Expression) -> Option<String> {
        let (Target::Field(holder, part), Syntax::Chain(_, links)) = (target, &place.kind) else { return None };
        let tags = self.tags_if_constant(holder).filter(|tags| PARTS.contains(&&**part) && tags.meets(Tags::VECTOR))?;
        let name = self.spelling(Span { end: links.last()?.span.start, ..place.span });
        let message = format!("'{name}' is a constant vector, so its '{part}' cannot be assigned");
        if !tags.within(Tags::VECTOR) {
            return Some(message);
        }
        self.error(place.span, message).help("a vector is one value, like a number: keep it in a 'var' to change it");
        None
    }

    fn tags_if_constant(&self, holder: &Expression) -> Option<Tags> {
        let is_self = |head: &Expression| matches!(head.kind, ExpressionKind::Local(id) if &*self.program.variable(id).name == SELF);
        let is_constant = match &holder.kind {
            ExpressionKind::Local(id) => !is_self(holder) && matches!(self.local(*id)?.kind, LocalKind::Constant),
            ExpressionKind::ScriptVariable(item) => self.program.script_variable(item.id)?.is_constant,
            ExpressionKind::BuiltinConstant(_) | ExpressionKind::HostConstant(_) => true,
            ExpressionKind::Chain(head, links) if is_self(head) => return self.tags_of_constant_field(links),
            _ => false,
        };
        is_constant.then(|| self.program.tags_of(holder))
    }

    fn tags_of_constant_field(&self, links: &[Link]) -> Option<Tags> {
        let ([Link { kind: LinkKind::Field { name, .. }, .. }], Some(class)) = (links, self.enclosing_class()) else {
            return None;
        };
        let field = class.field(name).filter(|field| field.is_constant)?;
        // A class may give a behavior's field another first value.
        let Definition { owner, index } = field.first_value;
        let giver = self.program.class(owner.id).filter(|_| !class.is_behavior);
        let first_value = giver.and_then(|giver| giver.first_values.get(index)?.as_ref());
        let declared = field.declared_type.as_ref().map(|declared| declared.tags);
        Some(declared.or(first_value.map(|value| self.program.tags_of(value))).unwrap_or(Tags::ANY))
    }
}

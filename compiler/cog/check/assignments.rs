//! Assignments: what may be assigned, and the record of stores that decides how variables are captured.

use super::Checker;
use super::functions::FrameKind;
use super::items::Undeclared;
use super::names::{Local, LocalKind, Meaning};
use super::tree::*;
use super::vector_parts::PARTS;
use crate::cog::syntax::tree::{self as syntax, ExpressionKind as Syntax, LinkKind as Written, Name};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use cog_runtime::image::Constant;
use cog_runtime::tag::Tags;

impl Checker<'_> {
    pub(super) fn assignment(&mut self, written: &syntax::Assignment) -> Option<Assignment> {
        let (place, operator) = (written.target.without_parentheses(), written.operator);
        let target = match &place.kind {
            Syntax::Name(name) => self.named_target(name, operator.is_some()),
            _ => self.chain_target(place),
        };
        let wanted = self.declared_type_of_target(target.as_ref(), place).filter(|_| operator.is_none());
        let value = self.stored_value(&written.value, self.text(place.span), wanted.as_ref());
        let error_if_vector = self.check_part_of_constant(target.as_ref()?, place);
        let (target, part) = self.split_off_part(target?);
        self.note_store(&target, part.is_some());
        Some(Assignment { target, part, error_if_vector, operator, value })
    }

    fn named_target(&mut self, name: &Name, is_compound: bool) -> Option<Target> {
        let given = self.given().globals.get(&*name.text).filter(|_| !self.is_own_member(&name.text));
        let kind = match self.declared_meaning(name) {
            Some(Meaning::Local(local @ Local { kind: LocalKind::Variable, .. })) => {
                return Some(Target::Local(self.reach(local)));
            }
            Some(Meaning::Local(Local { kind: LocalKind::Constant, .. })) => "a constant",
            Some(Meaning::Local(_)) => "a function",
            Some(Meaning::Item(item)) => match self.why_fixed(item.id) {
                Some(kind) => kind,
                None => {
                    self.touch_script_variable(item, name.span);
                    return Some(Target::ScriptVariable(item));
                }
            },
            Some(_) => return None,
            None if matches!(given, Some(Meaning::HostConstant(_))) => "a constant",
            None if matches!(given, Some(Meaning::HostProperty(_))) => "given by the host",
            None if is_compound && given.is_some() => "built in",
            None if is_compound || self.is_own_member(&name.text) => {
                self.not_defined(name);
                return None;
            }
            None => {
                self.note_undeclared(name);
                return None;
            }
        };
        self.refuse_store(name.span, kind)
    }

    fn refuse_store(&mut self, span: Span, kind: &str) -> Option<Target> {
        self.error(span, format!("'{}' is {kind}, so it cannot be assigned", self.text(span)));
        None
    }

    fn why_fixed(&self, id: ItemId) -> Option<&'static str> {
        match &self.program.item(id).kind {
            ItemKind::Variable(variable) => variable.is_constant.then_some("a constant"),
            ItemKind::Function(_) => Some("a function"),
            ItemKind::Class(class) => Some(if class.is_behavior { "a behavior" } else { "a class" }),
            ItemKind::Enum(_) => Some("an enum"),
            ItemKind::Module(_) => Some("a module"),
            ItemKind::Unknown => None,
        }
    }

    /// The checker will run again, with the name declared.
    fn note_undeclared(&mut self, name: &Name) {
        let here = Undeclared { first_assignment: name.span, only_in_developer_blocks: self.in_developer_block };
        let known = self.undeclared.entry((self.source, name.text.clone())).or_insert(here);
        known.first_assignment = known.first_assignment.min(name.span);
        known.only_in_developer_blocks &= here.only_in_developer_blocks;
    }

    fn chain_target(&mut self, place: &syntax::Expression) -> Option<Target> {
        let reports = self.diagnostics.len();
        let checked = self.expression(place);
        if self.diagnostics[reports..].iter().any(|report| report.is_error()) {
            if let (Some(name), [unknown_member]) = (own_member(place), &mut self.diagnostics[reports..]) {
                advise_declaring(name, unknown_member);
            }
            return None;
        }
        if let Some((class, name)) = self.enclosing_class().zip(own_member(place)) {
            if class.method(name).is_some() {
                return self.refuse_store(place.span, "a method");
            } else if class.field(name).is_some_and(|field| field.is_constant) {
                return self.refuse_store(place.span, "a constant");
            }
        }
        let ends_in_member = matches!(&place.kind, Syntax::Chain(_, links) if matches!(links[links.len() - 1].kind, Written::Member { .. }));
        let refused = match into_target(checked) {
            Ok(Target::ScriptVariable(item)) if self.why_fixed(item.id).is_some() => {
                ExpressionKind::ScriptVariable(item)
            }
            // A name would have come to `named_target`, so this local is `self`.
            Ok(Target::Local(id)) => ExpressionKind::Local(id),
            Ok(target) => return Some(target),
            Err(checked) => checked.kind,
        };
        let message = match refused {
            ExpressionKind::BuiltinConstant(Constant::Unset) => return None,
            ExpressionKind::ScriptVariable(item) | ExpressionKind::Callable(item) => {
                return self.refuse_store(place.span, self.why_fixed(item.id)?);
            }
            ExpressionKind::HostFunction(_) => return self.refuse_store(place.span, "a function"),
            ExpressionKind::Literal(_) | ExpressionKind::HostConstant(_) if ends_in_member => {
                return self.refuse_store(place.span, "a constant");
            }
            ExpressionKind::Chain(_, links) if links.iter().any(Link::is_optional) => {
                "'?.' cannot be used on the left of an assignment: test for null with 'if'"
            }
            _ if ends_in_member => return self.refuse_store(place.span, "built in"),
            _ if matches!(place.kind, Syntax::SelfValue) => "'self' cannot be assigned",
            _ => "only a variable, a field or an element can be assigned",
        };
        self.error(place.span, message);
        None
    }

    fn declared_type_of_target(&self, target: Option<&Target>, place: &syntax::Expression) -> Option<Type> {
        match target? {
            Target::Local(id) => self.program.variable(*id).declared_type.clone(),
            Target::ScriptVariable(item) => self.program.script_variable(item.id)?.declared_type.clone(),
            _ => self.enclosing_class()?.field(own_member(place)?)?.declared_type.clone(),
        }
    }

    /// Turns `holder.x` into `holder` and a part, if `holder` could have a new vector stored in it.
    fn split_off_part(&mut self, target: Target) -> (Target, Option<usize>) {
        let Target::Field(holder, name) = target else { return (target, None) };
        let may_be_vector =
            self.program.declared_type_of(&holder).is_none_or(|declared| declared.tags.meets(Tags::VECTOR));
        let may_be_assigned = match holder.kind {
            ExpressionKind::Local(id) => self.local(id).is_some_and(|local| matches!(local.kind, LocalKind::Variable)),
            ExpressionKind::ScriptVariable(item) => self.why_fixed(item.id).is_none(),
            _ => true,
        };
        match PARTS.iter().position(|part| **part == *name).filter(|_| may_be_vector && may_be_assigned) {
            Some(part) => into_target(holder)
                .map_or_else(|holder| (Target::Field(*holder, name), None), |holder| (holder, Some(part))),
            None => (Target::Field(holder, name), None),
        }
    }

    /// For a variable that the code here has just named.
    pub(super) fn local(&self, id: VariableId) -> Option<Local> {
        self.scopes.find(&self.program.variable(id).name)
    }

    fn note_store(&mut self, target: &Target, is_part: bool) {
        if !self.is_live() {
            return;
        }
        self.frame().effects += 1;
        match *target {
            Target::Local(id) => {
                let is_own = self.local(id).is_some_and(|local| local.frame + 1 == self.frames.len());
                let now = self.tick();
                self.frame().local_stores += 1;
                let variable = &mut self.program.variables[id.index()];
                let stores = if is_part { &mut variable.part_stores } else { &mut variable.whole_stores };
                stores.by_owner.extend(is_own.then_some(now));
                stores.by_nested_function |= !is_own;
            }
            Target::ScriptVariable(item) if !is_part && self.frame().kind == FrameKind::TopLevel => {
                if let Some(in_while) = &mut self.top_level.in_while {
                    in_while.assigned.insert(item.id);
                }
            }
            _ => {}
        }
    }
}

/// In some languages, assigning a field is what makes it.
fn advise_declaring(name: &str, report: &mut Diagnostic) {
    let advice = format!("declare it in the class with 'var {name}'");
    // A guess is the likelier cause, and keeps its place in the message.
    if report.message.ends_with('?') {
        report.help(format!("if it is a new field, {advice}"));
    } else {
        report.message += &format!(": {advice}");
    }
}

/// The name in `self.name`.
fn own_member(place: &syntax::Expression) -> Option<&str> {
    let Syntax::Chain(head, links) = &place.kind else { return None };
    match (&head.kind, &links[..]) {
        (Syntax::SelfValue, [syntax::Link { kind: Written::Member { name, .. }, .. }]) => Some(&name.text),
        _ => None,
    }
}

/// Gives the expression back if it does not name a place.
fn into_target(expression: Expression) -> Result<Target, Box<Expression>> {
    let Expression { line, assigns_locals, has_effects, .. } = expression;
    let rebuilt = |head: Box<Expression>, links: Vec<Link>| match links.is_empty() {
        true => *head,
        false => Expression { kind: ExpressionKind::Chain(head, links), line, assigns_locals, has_effects },
    };
    match expression.kind {
        ExpressionKind::Local(id) => Ok(Target::Local(id)),
        ExpressionKind::ScriptVariable(item) => Ok(Target::ScriptVariable(item)),
        ExpressionKind::Chain(head, mut links) if !links.iter().any(Link::is_optional) => match links.pop() {
            Some(Link { kind: LinkKind::Field { name, .. }, .. }) => Ok(Target::Field(rebuilt(head, links), name)),
            Some(Link { kind: LinkKind::Index(index), .. }) => Ok(Target::Index(rebuilt(head, links), index)),
            call => {
                links.extend(call);
                Err(Box::new(rebuilt(head, links)))
            }
        },
        _ => Err(Box::new(expression)),
    }
}

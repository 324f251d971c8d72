//! Classes and behaviors: which members they have, and the code of those members.

use super::Checker;
use super::functions::{FrameKind, SELF, arity};
use super::names::{LocalKind, Meaning};
use super::state_use::Part;
use super::tree::*;
use crate::cog::syntax::tree::{self as syntax, Name, StatementKind as Syntax};
use crate::source::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

impl Class {
    pub(super) fn member_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| &*field.name).chain(self.methods.iter().map(|method| &*method.name))
    }

    /// A method that looks meant to be `init`, in a class that has none.
    pub(super) fn misnamed_init(&self) -> Option<&'static str> {
        let habit = ["constructor", "new", "__init__"].into_iter().find(|name| self.method(name).is_some());
        habit.filter(|_| self.method("init").is_none())
    }

    fn add_field(&mut self, field: Field) {
        self.members.insert(field.name.clone(), Member::Field(self.fields.len()));
        self.fields.push(field);
    }

    fn add_method(&mut self, method: Method) {
        self.members.insert(method.name.clone(), Member::Method(self.methods.len()));
        self.methods.push(method);
    }

    fn declarer(&self, member: Member) -> ItemId {
        match member {
            Member::Field(index) => self.fields[index].declared_by.id,
            Member::Method(index) => self.methods[index].body.owner.id,
        }
    }
}

impl Checker<'_> {
    /// Behaviors go first, since a class starts from theirs.
    pub(super) fn gather_members(&mut self, id: ItemId, statement: &syntax::Statement, is_behavior: bool) {
        let Syntax::Class(written) = &statement.kind else { return };
        if written.is_behavior != is_behavior {
            return;
        }
        let mut class = Class { line: self.line(statement.span), is_behavior, ..Class::default() };
        let method_names = written.members.iter().filter_map(|member| match &member.kind {
            Syntax::Function(name, _) => Some(&*name.text),
            _ => None,
        });
        let overrides: FxHashSet<&str> = method_names.collect();
        for path in &written.behaviors {
            match self.behavior_named(path) {
                Some(behavior) => self.take_on(&mut class, behavior, path.span, &overrides),
                None => class.is_incomplete = true,
            }
        }

        let owner = ItemRef { id, is_imported: false };
        let (mut fields, mut methods) = (0.., 0..);
        let mut first_spans: FxHashMap<Rc<str>, Span> = FxHashMap::default();
        for member in &written.members {
            let (name, index) = match &member.kind {
                Syntax::Variable(variable) => (&variable.name, fields.next()),
                Syntax::Function(name, _) => (name, methods.next()),
                Syntax::Broken { .. } => {
                    class.is_incomplete = true;
                    continue;
                }
                _ => {
                    let kind = if is_behavior { "behavior" } else { "class" };
                    self.error(member.span, format!("a {kind} holds only fields ('var', 'const') and methods ('fn')"));
                    class.is_incomplete = true;
                    continue;
                }
            };
            let definition = Definition { owner, index: index.unwrap_or_default() };
            let first = *first_spans.entry(name.text.clone()).or_insert(name.span);
            match &member.kind {
                _ if first != name.span => self.declared_twice(&name.text, name.span, first),
                Syntax::Variable(variable) => self.declare_field(&mut class, variable, definition),
                Syntax::Function(_, function) => self.declare_method(&mut class, name, arity(function), definition),
                _ => {}
            }
        }
        self.state_use.add_class(id, &class.behaviors);
        self.program.items[id.index()].kind = ItemKind::Class(Box::new(class));
    }

    fn behavior_named(&mut self, path: &syntax::Path) -> Option<ItemRef> {
        match self.path_meaning(path) {
            Meaning::Item(item) if self.program.class(item.id).is_some_and(|class| class.is_behavior) => {
                return Some(item);
            }
            Meaning::Unknown => {}
            _ => self
                .error(path.span, format!("'{}' is not a behavior", path.dotted()))
                .help("only what is declared with 'behavior' can follow 'with'"),
        }
        None
    }

    fn take_on(&mut self, class: &mut Class, behavior: ItemRef, span: Span, overrides: &FxHashSet<&str>) {
        let Some(given) = self.program.class(behavior.id) else { return };
        let name_of = |id: ItemId| &self.program.item(id).name;
        if class.behaviors.iter().any(|earlier| earlier.id == behavior.id) {
            self.error(span, format!("the behavior '{}' is listed twice", name_of(behavior.id)));
            return;
        }
        class.behaviors.push(behavior);
        class.is_incomplete |= given.is_incomplete;
        let clash = |name: &str, class: &Class| {
            let earlier = name_of(class.declarer(*class.members.get(name)?));
            Some(format!("'{name}' is declared twice: by {earlier} and by {}", name_of(behavior.id)))
        };
        let mut clashes = Vec::new();
        for field in &given.fields {
            let first_value = Definition { owner: behavior, ..field.first_value };
            match clash(&field.name, class) {
                Some(message) => clashes.push(message),
                None => class.add_field(Field { declared_by: behavior, first_value, ..field.clone() }),
            }
        }
        for method in &given.methods {
            match clash(&method.name, class) {
                // The class's own method replaces both.
                Some(_) if overrides.contains(&*method.name) && class.method(&method.name).is_some() => {}
                Some(message) => clashes.push(message),
                None => {
                    class.add_method(Method { body: Definition { owner: behavior, ..method.body }, ..method.clone() })
                }
            }
        }
        for message in clashes {
            self.error(span, message);
        }
    }

    fn declare_field(&mut self, class: &mut Class, variable: &syntax::Variable, first_value: Definition) {
        let (name, is_constant) = (&variable.name, variable.is_constant);
        let declared_type = variable.declared_type.as_ref().map(|written| self.resolve_type(written));
        match class.members.get(&name.text) {
            None => {
                let declared_by = first_value.owner;
                class.add_field(Field {
                    name: name.text.clone(),
                    declared_type,
                    declared_by,
                    is_constant,
                    first_value,
                });
            }
            Some(&Member::Field(index)) => {
                let field = &mut class.fields[index];
                (field.first_value, field.is_constant) = (first_value, field.is_constant || is_constant);
                if declared_type.is_some_and(|again| !again.is_same_as(field.declared_type.as_ref())) {
                    let behavior = &self.program.item(field.declared_by.id).name;
                    let had =
                        field.declared_type.as_ref().map_or("no type".into(), |had| format!("the type {}", had.name));
                    self.error(
                        name.span,
                        format!("'{}' has {had} in {behavior}, and a class cannot change that", name.text),
                    );
                }
            }
            Some(&method) => self.clash_with_behavior(class, name, method, "method"),
        }
    }

    fn declare_method(&mut self, class: &mut Class, name: &Name, arity: Arity, body: Definition) {
        let method = Method { name: name.text.clone(), arity, body };
        match class.members.get(&name.text) {
            None => class.add_method(method),
            Some(&Member::Method(index)) => class.methods[index] = method,
            Some(&field) => self.clash_with_behavior(class, name, field, "field"),
        }
    }

    fn clash_with_behavior(&mut self, class: &Class, name: &Name, member: Member, kind: &str) {
        let behavior = &self.program.item(class.declarer(member)).name;
        self.error(name.span, format!("'{}' is declared twice: it is already a {kind} of {behavior}", name.text));
    }

    pub(super) fn check_class_body(&mut self, id: ItemId, written: &syntax::Class) {
        self.in_class = Some((id, Part::FirstValues));
        self.enter_frame(FrameKind::FirstValues);
        self.scopes.open();
        let receiver =
            self.declare_local(&Name { text: SELF.into(), span: written.name.span }, LocalKind::Constant, None);
        let first_values = written.members.iter().filter_map(|member| match &member.kind {
            Syntax::Variable(variable) => {
                let field = self.enclosing_class().and_then(|class| class.field(&variable.name.text));
                let declared_type = field.and_then(|field| field.declared_type.clone());
                Some(self.first_value(variable, declared_type.as_ref()))
            }
            _ => None,
        });
        let first_values = first_values.collect();
        self.scopes.close();
        let mentions_self = self.frame().mentions_self;
        let calls_endon = self.leave_frame().calls_endon;
        if let ItemKind::Class(class) = &mut self.program.items[id.index()].kind {
            class.first_values = first_values;
        }

        self.in_class = Some((id, Part::Methods));
        let bodies = written.members.iter().filter_map(|member| match &member.kind {
            Syntax::Function(name, function) => Some(self.method(function, name.span)),
            _ => None,
        });
        let bodies = bodies.collect();
        self.in_class = None;

        if let ItemKind::Class(class) = &mut self.program.items[id.index()].kind {
            class.bodies = bodies;
            (class.receiver, class.first_values_call_endon) = (mentions_self.then_some(receiver), calls_endon);
        }
    }

    /// `Class.name`, as other languages reach a static member.
    pub(super) fn refuse_member_of_class(&mut self, id: ItemId, spelt: &str, name: &Name) {
        let (member, Some(class)) = (&name.text, self.program.class(id)) else { return };
        let (kind, advice) = match (class.field(member), class.method(member)) {
            (Some(field), _) if field.is_constant => ("constant", "declare it outside the class"),
            (Some(_), _) => ("field", "declare a variable outside the class"),
            (_, Some(_)) => ("method", "declare a function outside the class"),
            _ => {
                self.error(name.span, format!("{spelt} is a class, and only its instances have members"))
                    .help(format!("to make one, call the class: {spelt}(...)"));
                return;
            }
        };
        self.error(name.span, format!("the {kind} '{member}' belongs to each instance of {spelt}, not to the class"))
            .help(format!("use it through an instance, as in 'self.{member}', or {advice}"));
    }

    /// Checks `self.name`. A behavior may use what only its classes declare.
    pub(super) fn check_own_member(&mut self, name: &Name) {
        let (Some((id, _)), Some(class)) = (self.in_class, self.enclosing_class()) else { return };
        if !class.is_behavior && !class.is_incomplete && !class.members.contains_key(&name.text) {
            let guess = self.did_you_mean(&name.text, class.member_names());
            let class_name = &self.program.item(id).name;
            self.error(name.span, format!("{class_name} has no field or method '{}'{guess}", name.text));
        }
    }
}

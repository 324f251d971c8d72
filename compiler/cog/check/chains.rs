//! Names, and the members, indexes and calls that follow a value.
//!
//! The start of a chain is often known at load: `math.sqrt(x)`, `army.recruits`, `State.Idle`,
//! `self.fire()`. That part becomes one node, and the rest stays a list of links.

use super::Checker;
use super::functions::{FrameKind, MOST_ARGUMENTS};
use super::given_names::spellings;
use super::names::{Local, LocalKind, Meaning};
use super::tree::*;
use crate::cog::syntax::tree::{self as syntax, ExpressionKind as Syntax, LinkKind as Written, Name};
use crate::source::Span;
use cog_runtime::builtins::{BuiltinId, Intrinsic, Owner};
use cog_runtime::guess;

type Links<'s> = &'s [syntax::Link];

/// The methods that every instance has, beside those of its class.
const EVENT_METHODS: [&str; 3] = ["waittill", "notify", "endon"];

fn take_member<'s>(links: &mut Links<'s>) -> Option<&'s Name> {
    let [syntax::Link { kind: Written::Member { name, .. }, .. }, rest @ ..] = *links else { return None };
    *links = rest;
    Some(name)
}

fn take_call<'s>(links: &mut Links<'s>) -> Option<&'s [syntax::Expression]> {
    let [syntax::Link { kind: Written::Call(arguments), .. }, rest @ ..] = *links else { return None };
    *links = rest;
    Some(arguments)
}

impl Checker<'_> {
    pub(super) fn chain(&mut self, head: &syntax::Expression, mut links: Links) -> ExpressionKind {
        let start = self.marked(head.span, |checker| match &head.kind {
            Syntax::Name(name) => checker.named_start(name, &mut links),
            Syntax::SelfValue if checker.in_class.is_some() => checker.own_start(head, &mut links),
            _ => checker.expression(head).kind,
        });
        let mut checked = Vec::new();
        while let [link, rest @ ..] = links {
            links = rest;
            checked.push(Link { kind: self.link(link, &mut links), line: self.line(link.span) });
        }
        if checked.is_empty() { start.kind } else { ExpressionKind::Chain(Box::new(start), checked) }
    }

    fn link(&mut self, link: &syntax::Link, rest: &mut Links) -> LinkKind {
        match &link.kind {
            Written::Index(index) => LinkKind::Index(self.expression(index)),
            Written::Call(arguments) => LinkKind::Call(self.arguments(arguments, true)),
            &Written::Member { ref name, is_optional } => {
                let Some(arguments) = take_call(rest) else {
                    return LinkKind::Field { name: name.text.clone(), is_optional };
                };
                match &*name.text {
                    "endon" => self.frame().calls_endon |= self.is_live(),
                    "waittill" => self.refuse_waiting_in_developer_block("waittill", name.span),
                    _ => {}
                }
                LinkKind::Method { name: name.text.clone(), is_optional, arguments: self.arguments(arguments, true) }
            }
        }
    }

    pub(super) fn arguments(&mut self, written: &[syntax::Expression], may_run_script: bool) -> Vec<Expression> {
        if let Some(excess) = written.get(MOST_ARGUMENTS) {
            self.error(excess.span, format!("a call can have at most {MOST_ARGUMENTS} arguments"));
        }
        self.note_call(may_run_script);
        self.expressions(written)
    }

    pub(super) fn note_call(&mut self, may_run_script: bool) {
        if self.is_live() {
            self.frame().effects += 1;
            self.top_level.may_be_observed |= may_run_script && self.frame().kind == FrameKind::TopLevel;
        }
    }

    pub(super) fn check_count(&mut self, callee: &str, span: Span, least: usize, most: Option<usize>, got: usize) {
        if got < least || most.is_some_and(|most| got > most) {
            self.error(span, guess::wrong_count(callee, least, most, got));
        }
    }

    /// The callee is named as the text at `span` spells it.
    fn check_arity(&mut self, span: Span, arity: Arity, got: usize) {
        self.check_count(&self.spelling(span), span, arity.required, Some(arity.parameters), got);
    }

    pub(super) fn spelling(&self, span: Span) -> String {
        self.text(span).split_whitespace().collect()
    }

    pub(super) fn refuse_waiting_in_developer_block(&mut self, word: &str, span: Span) {
        if self.in_developer_block {
            self.error(span, format!("a developer block cannot hold '{word}'"))
                .help("the script would keep different time with and without --developer");
        }
    }

    /// `self`, in a class or a behavior.
    fn own_start(&mut self, head: &syntax::Expression, links: &mut Links) -> ExpressionKind {
        let receiver = self.expression(head);
        let mut rest = *links;
        let Some(name) = take_member(&mut rest) else { return receiver.kind };
        let written = take_call(&mut rest);
        if written.is_none() || !EVENT_METHODS.contains(&&*name.text) {
            self.check_own_member(name);
        }
        // A class may override a behavior's method, so only a class knows what `self.name` is.
        let method =
            self.enclosing_class().filter(|class| !class.is_behavior).and_then(|class| class.method(&name.text));
        let (Some(&Method { arity, body, .. }), Some(written)) = (method, written) else { return receiver.kind };
        *links = rest;
        self.check_arity(name.span, arity, written.len());
        let arguments = std::iter::once(receiver).chain(self.arguments(written, true)).collect();
        ExpressionKind::Call(Callee::OwnMethod(body), arguments)
    }

    fn named_start(&mut self, name: &Name, links: &mut Links) -> ExpressionKind {
        let (mut meaning, mut span) = (self.meaning(name), name.span);
        loop {
            let mut rest = *links;
            let Some(member) = take_member(&mut rest) else { break };
            let Some(inner) = self.namespace_member(meaning, span, member) else { break };
            (meaning, span, *links) = (inner, span.to(member.span), rest);
        }
        match meaning {
            Meaning::Local(local) => self.local_start(local, span, links),
            Meaning::Item(item) => self.item_start(item, span, links),
            Meaning::Builtin(id) if id.row().is_property => {
                self.refuse_call_of_value(span, links);
                ExpressionKind::Call(Callee::Builtin(id), Vec::new())
            }
            Meaning::Builtin(id) => match take_call(links) {
                Some(arguments) => self.builtin_call(id, &self.spelling(span), span, arguments),
                None => ExpressionKind::BuiltinFunction(id),
            },
            Meaning::Constant(constant) => {
                self.refuse_call_of_value(span, links);
                ExpressionKind::BuiltinConstant(constant)
            }
            Meaning::HostFunction(id) => match take_call(links) {
                Some(arguments) => self.host_call(id, span, arguments),
                None => ExpressionKind::HostFunction(id),
            },
            Meaning::HostProperty(id) => {
                self.refuse_call_of_value(span, links);
                self.host_call(id, span, &[])
            }
            Meaning::HostConstant(index) => {
                self.refuse_call_of_value(span, links);
                self.host_constant(index)
            }
            Meaning::Library => self.not_a_value(span, "a library"),
            Meaning::Unknown => Self::UNKNOWN,
        }
    }

    /// Looks inside a library or a module. Gives nothing if `holder` is neither.
    fn namespace_member(&mut self, holder: Meaning, span: Span, member: &Name) -> Option<Meaning> {
        let library = match holder {
            Meaning::Library => self.text(span),
            _ if holder.is_given_function() => self.text(span),
            Meaning::Item(item) => {
                let ItemKind::Module(module) = self.program.item(item.id).kind else { return None };
                return Some(self.module_member(module, self.text(span), member));
            }
            _ => return None,
        };
        let members = self.given().libraries.get(library)?;
        Some(members.get(&*member.text).copied().unwrap_or_else(|| {
            let guess = self.did_you_mean(&member.text, spellings(members));
            self.error(member.span, format!("{library} has no member '{}'{guess}", member.text));
            Meaning::Unknown
        }))
    }

    fn not_a_value(&mut self, span: Span, kind: &str) -> ExpressionKind {
        self.error(
            span,
            format!("'{}' is {kind}, not a value: name one of its members after a '.'", self.spelling(span)),
        );
        Self::UNKNOWN
    }

    fn refuse_call_of_value(&mut self, span: Span, links: &Links) {
        if take_call(&mut &**links).is_some() {
            self.error(
                span,
                format!("'{}' is a value, not a function: leave out the parentheses", self.spelling(span)),
            );
        }
    }

    fn local_start(&mut self, local: Local, span: Span, links: &Links) -> ExpressionKind {
        if let (LocalKind::Function(arity), Some(arguments)) = (local.kind, take_call(&mut &**links)) {
            self.check_arity(span, arity, arguments.len());
        }
        ExpressionKind::Local(self.reach(local))
    }

    fn item_start(&mut self, item: ItemRef, span: Span, links: &mut Links) -> ExpressionKind {
        let arity = match &self.program.item(item.id).kind {
            ItemKind::Function(function) => Some(function.arity),
            ItemKind::Class(class) if class.is_behavior => return self.behavior_call(item, span, links),
            ItemKind::Class(class) => Some(class.arity()).filter(|_| !class.is_incomplete),
            ItemKind::Enum(_) => return self.enum_member(item.id, span, links),
            ItemKind::Module(_) => return self.not_a_value(span, "a module"),
            ItemKind::Variable(_) => {
                self.touch_script_variable(item, span);
                if let Some(in_while) = self.top_level.in_while.as_mut().filter(|_| self.frames.len() > 1) {
                    in_while.read_by_functions.push((item.id, span));
                }
                return ExpressionKind::ScriptVariable(item);
            }
            ItemKind::Unknown => return Self::UNKNOWN,
        };
        self.note_use_of(item);
        let class = self.program.class(item.id);
        if let Some(member) = class.and_then(|_| take_member(links)) {
            self.refuse_member_of_class(item.id, &self.spelling(span), member);
            return Self::UNKNOWN;
        }
        let Some(written) = take_call(links) else { return ExpressionKind::Callable(item) };
        if let Some(habit) = class.and_then(Class::misnamed_init).filter(|_| !written.is_empty()) {
            let count = guess::wrong_count(&self.spelling(span), 0, Some(0), written.len());
            self.error(span, format!("{count}: the method that receives them must be called 'init', not '{habit}'"));
        } else if let Some(arity) = arity {
            self.check_arity(span, arity, written.len());
        }
        ExpressionKind::Call(Callee::Item(item), self.arguments(written, true))
    }

    fn enum_member(&mut self, id: ItemId, span: Span, links: &mut Links) -> ExpressionKind {
        let Some(name) = take_member(links) else { return self.not_a_value(span, "an enum") };
        if let ItemKind::Enum(Enum { members, member_set }) = &self.program.item(id).kind
            && !member_set.contains(&name.text)
        {
            let guess = self.did_you_mean(&name.text, members.iter().map(|member| &**member));
            self.error(name.span, format!("{} has no member '{}'{guess}", self.spelling(span), name.text));
            return Self::UNKNOWN;
        }
        ExpressionKind::Literal(Literal::Text(name.text.clone()))
    }

    /// `Behavior.method(instance, ...)`, which is all that can be done with a behavior's name.
    fn behavior_call(&mut self, behavior: ItemRef, span: Span, links: &mut Links) -> ExpressionKind {
        let spelt = self.spelling(span);
        let (Some(name), Some(class)) = (take_member(links), self.program.class(behavior.id)) else {
            self.error(span, format!("'{spelt}' is a behavior, so it cannot be called or used as a value"))
                .help(format!("make a class with it: class Name with {spelt} {{ }}"));
            return Self::UNKNOWN;
        };
        let Some(&Method { arity, body, .. }) = class.method(&name.text) else {
            if !class.is_incomplete {
                let guess = self.did_you_mean(&name.text, class.methods.iter().map(|method| &*method.name));
                self.error(name.span, format!("{spelt} has no method '{}'{guess}", name.text));
            }
            return Self::UNKNOWN;
        };
        let span = span.to(name.span);
        let Some(written) = take_call(links) else {
            self.error(span, format!("a behavior's method must be called, as in '{spelt}.{}(self)'", name.text));
            return Self::UNKNOWN;
        };
        self.check_arity(span, Arity { required: arity.required + 1, parameters: arity.parameters + 1 }, written.len());
        ExpressionKind::Call(
            Callee::BehaviorMethod(Definition { owner: behavior, ..body }),
            self.arguments(written, true),
        )
    }

    fn builtin_call(
        &mut self,
        id: BuiltinId,
        spelt: &str,
        span: Span,
        written: &[syntax::Expression],
    ) -> ExpressionKind {
        let row = id.row();
        self.check_count(spelt, span, row.required, row.most, written.len());
        if self.project.explains_asserts
            && let (Some(Intrinsic::Assert), [condition] | [condition, _]) = (row.intrinsic, written)
        {
            return self.explained_assert(condition, written.get(1));
        }
        let waits = row.owner == Owner::Global && matches!(row.name, "wait" | "waittillframeend");
        if waits {
            self.refuse_waiting_in_developer_block(row.name, span);
        }
        let spawns = row.owner == Owner::Library("Scene") && row.name == "spawn";
        if let Some((script, span)) = syntax::spawned_script(written).filter(|_| spawns) {
            self.include_script(script, span);
        }
        let may_run_script = waits || spawns || row.owner == Owner::Command;
        ExpressionKind::Call(Callee::Builtin(id), self.arguments(written, may_run_script))
    }

    pub(super) fn command(&mut self, name: &Name, written: &[syntax::Expression]) -> Expression {
        self.marked(name.span, |checker| {
            let commands = &checker.given().commands;
            match commands.get(&*name.text) {
                Some(&Meaning::Builtin(id)) => {
                    return checker.builtin_call(id, &format!("{}!", name.text), name.span, written);
                }
                Some(&Meaning::HostFunction(id)) => return checker.host_call(id, name.span, written),
                _ => {}
            }
            let guess = checker.did_you_mean(&name.text, spellings(commands));
            checker.error(name.span, format!("'{}' is not a known command{guess}", name.text));
            checker.expressions(written);
            Self::UNKNOWN
        })
    }
}

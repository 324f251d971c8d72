//! Evaluates a Cog expression in a stopped frame, by walking its syntax with the runtime's own operations.
//!
//! Compiling it would add layouts and functions to the world's program, behind the back of whatever loads
//! and reloads that. The functions that it calls are the script's, and run as compiled code.

use super::names::{Declared, Meaning};
use crate::cog::syntax::tree::{Assignment, Expression, ExpressionKind, Link, LinkKind, Logic, Piece, StatementKind};
use crate::ir::{Constant, Tag};
use cog_runtime::builtins::{self, Owner};
use cog_runtime::inspect::{Given, Held, Inspector, StackFrame};

/// The parser and this both recurse, and on the stack of a host's thread.
const MOST_NESTING: usize = 24;

pub struct Evaluator<'a, 'w> {
    pub world: &'a mut Inspector<'w>,
    pub frame: Option<StackFrame>,
    pub declared: &'a mut Declared,
    /// Otherwise nothing may be called or assigned.
    pub may_call: bool,
}

pub type Evaluated<T = Held> = Result<T, String>;

impl Evaluator<'_, '_> {
    /// An expression, or an assignment, which gives the new value.
    pub fn evaluate(&mut self, text: &str) -> Evaluated {
        // At the start of a statement, a brace would open a block.
        let is_map = text.trim_start().starts_with('{');
        let (file, mistake) = super::names::parse(if is_map { format!("({text})") } else { text.to_owned() });
        match (mistake, &file.statements[..]) {
            (Some(mistake), _) => Err(mistake),
            (None, [only]) => match &only.kind {
                StatementKind::Expression(expression) => self.value(expression, 0),
                StatementKind::Assignment(assignment) if self.may_call => self.assign(assignment),
                _ => Err("only an expression or an assignment can be evaluated".to_owned()),
            },
            _ => Err("write one expression or assignment".to_owned()),
        }
    }

    /// Replaces each expression in braces with its value.
    pub fn fill_in(&mut self, mut message: &str) -> String {
        let mut filled = String::new();
        while let Some((before, (inside, after))) =
            message.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        {
            filled += before;
            filled += &self.evaluate(inside).map_or_else(|why| format!("<{why}>"), |value| self.world.text(value));
            message = after;
        }
        filled + message
    }

    fn assign(&mut self, assignment: &Assignment) -> Evaluated {
        let new_value = |this: &mut Self, old: &dyn Fn(&mut Self) -> Evaluated| match assignment.operator {
            None => this.value(&assignment.value, 0),
            Some(operator) => {
                let (old, operand) = (old(this)?, this.value(&assignment.value, 0)?);
                this.world.arithmetic(operator, old, operand)
            }
        };
        let refusal = || "only a variable, a field or an item can be assigned".to_owned();
        match &assignment.target.kind {
            ExpressionKind::Name(name) => {
                let variable =
                    self.variable(&name.text).ok_or_else(|| format!("there is no variable '{}' here", name.text))?;
                let value = new_value(self, &|_| Ok(variable.value))?;
                self.world.set(&variable, value)
            }
            ExpressionKind::Chain(first, links) => {
                let (last, links) = links.split_last().ok_or_else(refusal)?;
                let holder = self.chain(first, links, 0)?;
                match &last.kind {
                    LinkKind::Member { name, .. } => {
                        let name = self.member_name(holder, &name.text);
                        let value = new_value(self, &|this| this.world.field(holder, &name))?;
                        self.world.set_field(holder, &name, value).map(|()| value)
                    }
                    LinkKind::Index(key) => {
                        let key = self.value(key, 0)?;
                        let value = new_value(self, &|this| this.world.index(holder, key))?;
                        self.world.set_index(holder, key, value).map(|()| value)
                    }
                    LinkKind::Call(_) => Err(refusal()),
                }
            }
            _ => Err(refusal()),
        }
    }

    fn values(&mut self, expressions: &[Expression], depth: usize) -> Evaluated<Vec<Held>> {
        expressions.iter().map(|expression| self.value(expression, depth)).collect()
    }

    fn value(&mut self, expression: &Expression, depth: usize) -> Evaluated {
        let depth =
            Some(depth + 1).filter(|depth| *depth <= MOST_NESTING).ok_or("this is nested too deeply to evaluate")?;
        match &expression.kind {
            ExpressionKind::Null => Ok(self.world.constant(Constant::Null)),
            ExpressionKind::Bool(truth) => Ok(self.world.constant(Constant::Bool(*truth))),
            ExpressionKind::Int(int) => Ok(self.world.constant(Constant::Int(*int))),
            ExpressionKind::Float(float) => Ok(self.world.constant(Constant::Float(*float))),
            ExpressionKind::Text(text) => self.world.new_text(text),
            ExpressionKind::Interpolation(pieces) => {
                let parts = pieces.iter().map(|piece| self.piece(piece, depth)).collect::<Evaluated<Vec<_>>>()?;
                self.internal("concat", &parts)
            }
            ExpressionKind::Name(_) => self.chain(expression, &[], depth),
            ExpressionKind::Chain(first, links) => self.chain(first, links, depth),
            ExpressionKind::SelfValue => match (self.variable("self"), self.frame) {
                (Some(own), _) => Ok(own.value),
                (None, _) if self.is_gsc() => Err("this function does not use 'self': ask in its caller".to_owned()),
                (None, frame) => Ok(self.world.owner_of(&frame.ok_or("there is no 'self' here")?)),
            },
            ExpressionKind::Array(items) => self.values(items, depth).and_then(|items| self.world.new_array(&items)),
            ExpressionKind::Map(entries) => {
                let map = self.world.new_map()?;
                for (key, value) in entries {
                    let (key, value) = (self.value(key, depth)?, self.value(value, depth)?);
                    self.world.set_index(map, key, value)?;
                }
                Ok(map)
            }
            ExpressionKind::Parenthesized(inner) => self.value(inner, depth),
            ExpressionKind::Unary(op, operand) => self.value(operand, depth).and_then(|it| self.world.unary(*op, it)),
            ExpressionKind::Arithmetic(first, terms) => {
                terms.iter().try_fold(self.value(first, depth)?, |left, term| {
                    let right = self.value(&term.operand, depth)?;
                    self.world.arithmetic(term.operator, left, right)
                })
            }
            ExpressionKind::Comparison(op, operands) => {
                let (left, right) = (self.value(&operands[0], depth)?, self.value(&operands[1], depth)?);
                self.world.compare(*op, left, right)
            }
            ExpressionKind::Is(value, written) => {
                let (value, name) = (self.value(value, depth)?, written.path.dotted());
                let is = self.is(value, &name)? || written.admits_null && self.world.tag(value) == Tag::Null;
                Ok(self.world.constant(Constant::Bool(is)))
            }
            ExpressionKind::Logic(logic, operands) => {
                let mut last = self.value(&operands[0], depth)?;
                for operand in &operands[1..] {
                    if self.world.is_truthy(last) == (*logic == Logic::Or) {
                        break;
                    }
                    last = self.value(operand, depth)?;
                }
                Ok(last)
            }
            ExpressionKind::Lambda(_) => Err("a function cannot be written while the script is stopped".to_owned()),
            ExpressionKind::Launch(..) | ExpressionKind::Await(_) => {
                Err("a thread cannot be started or awaited while the script is stopped".to_owned())
            }
            ExpressionKind::If { .. } | ExpressionKind::Switch(..) => {
                Err("'if' and 'switch' cannot be evaluated; use 'and' and 'or'".to_owned())
            }
        }
    }

    fn internal(&mut self, name: &str, arguments: &[Held]) -> Evaluated {
        let builtin = builtins::find(Owner::Internal, name).expect("lowering uses the same built-in");
        self.world.call_given(Given::Builtin(builtin), arguments)
    }

    fn piece(&mut self, piece: &Piece, depth: usize) -> Evaluated {
        match piece {
            Piece::Text(text) => self.world.new_text(text),
            Piece::Insertion(value, None) => self.value(value, depth),
            Piece::Insertion(value, Some(format)) => {
                let (value, decimals) = (self.value(value, depth)?, format.decimals.map_or(-1, i64::from));
                let parts = [Constant::Int(format.width.into()), Constant::Int(decimals), Constant::Bool(format.zeros)];
                let [width, decimals, zeros] = parts.map(|part| self.world.constant(part));
                self.internal("format", &[value, width, decimals, zeros])
            }
        }
    }

    fn arguments(&mut self, arguments: &[Expression], depth: usize) -> Evaluated<Vec<Held>> {
        if self.may_call { self.values(arguments, depth) } else { Err("a hover calls nothing".to_owned()) }
    }

    fn chain(&mut self, first: &Expression, mut links: &[Link], depth: usize) -> Evaluated {
        let mut value = match &first.kind {
            ExpressionKind::Name(name) => match (self.meaning(&name.text, &mut links)?, links) {
                (Meaning::Value(value), _) => value,
                (Meaning::Function(function), [Link { kind: LinkKind::Call(arguments), .. }, rest @ ..]) => {
                    links = rest;
                    self.arguments(arguments, depth).and_then(|arguments| self.call_given(function, arguments))?
                }
                (Meaning::Function(_), _) => {
                    return Err("a built-in or a host's function can only be called here".to_owned());
                }
            },
            _ => self.value(first, depth)?,
        };
        while let Some((link, rest)) = links.split_first() {
            links = rest;
            value = match (&link.kind, rest.first().map(|next| &next.kind)) {
                (LinkKind::Member { name, is_optional: true }, next)
                    if self.world.lacks(value, &name.text, matches!(next, Some(LinkKind::Call(_)))) =>
                {
                    return Ok(self.world.constant(Constant::Null));
                }
                (LinkKind::Member { name, .. }, Some(LinkKind::Call(arguments))) => {
                    links = &rest[1..];
                    let arguments = self.arguments(arguments, depth)?;
                    self.world.call_method(value, &name.text, &arguments, self.frame.as_ref())?
                }
                (LinkKind::Member { name, .. }, _) => {
                    let name = self.member_name(value, &name.text);
                    self.world.field(value, &name)?
                }
                (LinkKind::Index(key), _) => self.value(key, depth).and_then(|key| self.world.index(value, key))?,
                (LinkKind::Call(arguments), _) => {
                    let arguments = self.arguments(arguments, depth)?;
                    self.world.call(value, &arguments, self.frame.as_ref())?
                }
            };
        }
        Ok(value)
    }
}

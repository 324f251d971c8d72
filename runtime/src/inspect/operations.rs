//! The language's operations, for a debugger to evaluate an expression with. An error is the script's own message.

use super::values::Slot;
use super::{Held, Inspector, StackFrame};
use crate::builtins::{self, BuiltinId, Owner};
use crate::declarations::HostId;
use crate::heap::{Thread, Value};
use crate::image::{Constant, FunctionId, LayoutKind};
use crate::operator::{Arithmetic, Comparison, Unary};
use crate::ops::Callee;
use crate::tag::Tag;
use crate::world::{Outcome, fail};

/// A function that no script declares.
#[derive(Clone, Copy)]
pub enum Given {
    Builtin(BuiltinId),
    Host(HostId),
}

impl Inspector<'_> {
    pub(super) fn keep(&mut self, outcome: Outcome) -> Result<Held, String> {
        match outcome {
            Ok(value) => Ok(self.hold(value)),
            Err(unwind) => Err(self.explain(unwind)),
        }
    }

    fn raws(&self, values: &[Held]) -> Vec<Value> {
        values.iter().map(|value| self.shared(*value)).collect()
    }

    fn text_value(&mut self, text: &str) -> Outcome {
        Ok(self.world.heap.new_text(text)?.into())
    }

    pub fn constant(&mut self, constant: Constant) -> Held {
        self.hold(match constant {
            Constant::Unset => Value::NULL,
            _ => self.world.value_of(constant),
        })
    }

    pub fn new_text(&mut self, text: &str) -> Result<Held, String> {
        let made = self.text_value(text);
        self.keep(made)
    }

    pub fn new_array(&mut self, items: &[Held]) -> Result<Held, String> {
        let items = self.raws(items);
        let made = self.world.heap.array_of(items);
        self.keep(made.map(Value::from).map_err(Into::into))
    }

    pub fn new_map(&mut self) -> Result<Held, String> {
        let made = self.world.new_map();
        self.keep(made.map(Value::from).map_err(Into::into))
    }

    pub fn is_truthy(&self, value: Held) -> bool {
        self.raw(value).is_truthy()
    }

    pub fn tag(&self, value: Held) -> Tag {
        self.raw(value).tag()
    }

    /// Gives none unless the program has a type of that name.
    pub fn is(&self, value: Held, type_name: &str) -> Option<bool> {
        let rules = self.world.image.tables.types.iter().enumerate().filter(|(_, rule)| rule.name == type_name);
        rules.map(|(id, _)| self.world.is(self.raw(value), crate::image::TypeId::new(id))).max()
    }

    pub fn unary(&mut self, op: Unary, value: Held) -> Result<Held, String> {
        self.keep(self.world.unary(op, self.raw(value)))
    }

    pub fn arithmetic(&mut self, op: Arithmetic, left: Held, right: Held) -> Result<Held, String> {
        let outcome = self.world.arithmetic(op, self.raw(left), self.raw(right));
        self.keep(outcome)
    }

    pub fn compare(&mut self, op: Comparison, left: Held, right: Held) -> Result<Held, String> {
        self.keep(self.world.compare(op, self.raw(left), self.raw(right)).map(Value::from))
    }

    pub fn index(&mut self, container: Held, key: Held) -> Result<Held, String> {
        let outcome = self.world.get_index(self.raw(container), self.raw(key));
        self.keep(outcome).inspect(|item| _ = self.origins.insert(*item, Slot::Index(container, key)))
    }

    /// A function or a class that the state's file declares.
    pub fn declared_in(&mut self, state: Held, name: &str) -> Option<Held> {
        let (state, tables) = (self.raw(state).as_object()?, &self.world.image.tables);
        let layout = Some(tables.layout(state.layout())).filter(|layout| layout.kind == LayoutKind::State)?;
        let function = layout.methods.iter().find(|(own, _)| tables.text(*own) == name).map(|it| (Tag::Function, it.1));
        let mut classes =
            tables.units.iter().filter(|unit| unit.state == state.layout()).flat_map(|unit| &unit.classes);
        let class = classes.find(|(layout, _)| tables.layout(*layout).name == name).map(|it| (Tag::Class, it.1));
        function.or(class).map(|(tag, function)| self.hold(Value::function(tag, function, state)))
    }

    /// Where `?.` gives up.
    pub fn lacks(&mut self, value: Held, name: &str, is_call: bool) -> bool {
        match self.world.members.text_id(name) {
            Some(name) => self.world.lacks(self.raw(value), name, is_call),
            None if self.tag(value) == Tag::Map => {
                self.field(value, name).is_err() && !(is_call && self.builtin_method(value, name).is_some())
            }
            None => self.tag(value) == Tag::Null,
        }
    }

    /// A name that no script spells has no id, and can only be a key of a map.
    fn unspelt<T>(&self, object: Held, name: &str) -> Outcome<T> {
        fail!("{} has no member '{name}'", self.world.describe(self.raw(object)))
    }

    pub fn field(&mut self, object: Held, name: &str) -> Result<Held, String> {
        if let Some(declared) = self.declared_in(object, name) {
            return Ok(declared);
        }
        let outcome = match (self.world.members.text_id(name), self.raw(object).as_map()) {
            (Some(name), _) => self.world.get_field(self.raw(object), name),
            (None, Some(map)) => self
                .text_value(name)
                .and_then(|key| self.world.map_get(map, key).map_or_else(|| self.unspelt(object, name), Ok)),
            (None, None) => self.unspelt(object, name),
        };
        let slot = self.world.members.text_id(name).map(|name| Slot::Member(object, name));
        self.keep(outcome).inspect(|field| self.origins.extend(slot.map(|slot| (*field, slot))))
    }

    pub fn set_field(&mut self, object: Held, name: &str, value: Held) -> Result<(), String> {
        self.unshare(object)?;
        let (target, value) = (self.raw(object), self.shared(value));
        let outcome = match (self.world.members.text_id(name), target.as_map()) {
            (Some(name), _) => self.world.set_field(target, name, value),
            (None, Some(map)) => self.text_value(name).and_then(|key| self.world.map_set(map, key, value)),
            (None, None) => self.unspelt(object, name),
        };
        outcome.map_err(|unwind| self.explain(unwind))
    }

    fn builtin_method(&self, receiver: Held, name: &str) -> Option<BuiltinId> {
        let receiver = self.raw(receiver);
        let is_own = |owner: Owner| match owner {
            Owner::Method(tags) => tags.has(receiver.tag()),
            Owner::Native(layout) => receiver.as_object().is_some_and(|object| object.layout() == layout),
            _ => false,
        };
        builtins::all().find(|(_, row)| row.name == name && is_own(row.owner)).map(|(id, _)| id)
    }

    fn call_function(
        &mut self,
        callee: (FunctionId, Value),
        arguments: &[Held],
        from: Option<&StackFrame>,
    ) -> Result<Held, String> {
        let counted = self.world.image.function(callee.0).signature.check_count(arguments.len());
        counted.map_err(|unwind| self.explain(unwind))?;
        let owner = from.and_then(|frame| self.thread(frame.thread)).and_then(Thread::owner);
        let result = self.world.call_aside(callee, &self.raws(arguments), owner)?;
        Ok(self.hold(result))
    }

    /// Threads that the call starts belong to the entity of the frame's thread.
    pub fn call(&mut self, callee: Held, arguments: &[Held], from: Option<&StackFrame>) -> Result<Held, String> {
        match self.raw(callee).as_callable() {
            Some(callee) => self.call_function(callee, arguments, from),
            None => Err(format!("cannot call {}", self.world.describe(self.raw(callee)))),
        }
    }

    pub fn call_given(&mut self, function: Given, arguments: &[Held]) -> Result<Held, String> {
        let values = self.raws(arguments);
        let outcome = match function {
            Given::Builtin(id) => id.row().check_count(values.len()).and_then(|()| id.run(self.world, &values)),
            Given::Host(id) => self.world.call_host(id, &values),
        };
        self.keep(outcome)
    }

    pub fn call_method(
        &mut self,
        receiver: Held,
        name: &str,
        arguments: &[Held],
        from: Option<&StackFrame>,
    ) -> Result<Held, String> {
        let (raw, tables) = (self.raw(receiver), &self.world.image.tables);
        if raw.tag() == Tag::Array && tables.prelude_methods.iter().any(|method| tables.text(*method) == name) {
            return Err(format!("an array's '{name}' cannot be called while the script is stopped"));
        }
        let spelt = self.world.members.text_id(name).filter(|_| self.declared_in(receiver, name).is_none());
        let callee = match (spelt, self.builtin_method(receiver, name)) {
            (Some(name), _) => self.world.callee(raw, name).map_err(|unwind| self.explain(unwind))?,
            (None, Some(builtin)) => Callee::Builtin(builtin),
            (None, None) => self.field(receiver, name).map(|held| Callee::Value(self.raw(held)))?,
        };
        let values = self.raws(&[&[receiver], arguments].concat());
        let outcome = match callee {
            Callee::Method(function) => return self.call_function((function, raw), arguments, from),
            Callee::Value(value) => {
                let callee = self.hold(value);
                return self.call(callee, arguments, from);
            }
            Callee::Builtin(id) => id.row().check_count(arguments.len()).and_then(|()| id.run(self.world, &values)),
            Callee::Host(method) => self.world.call_host_method(method, &values),
        };
        self.keep(outcome)
    }
}

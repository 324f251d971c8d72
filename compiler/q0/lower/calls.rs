//! Calls and commands.

use super::super::tree::*;
use super::Body;
use super::expressions::Value;
use crate::cog::building::Literal;
use crate::ir::{Constant, HostId, Op, Operand, Reg, Tag, Tags, Test};
use cog_runtime::builtins::{self, Owner};
use cog_runtime::q0lang::function_key;

impl Body<'_, '_> {
    pub(super) fn call(&mut self, Call { name, arguments, callee }: &Call) -> Value {
        let mark = self.code.mark();
        let arguments: Vec<Operand> =
            arguments.iter().map(|argument| self.argument(argument, name.text, callee)).collect();
        let result = match *callee {
            Callee::Defined => self.call_defined(mark, name.text, arguments),
            Callee::Math(builtin) => {
                return Value::of(
                    self.code.result(mark, None, |dst| Op::Builtin { dst, builtin, arguments }),
                    Tag::Float,
                );
            }
            Callee::Builtin(builtin) => self.code.result(mark, None, |dst| Op::Builtin { dst, builtin, arguments }),
            Callee::Host(function) => self.call_host(mark, function, arguments),
            Callee::Lacking(ref message) => {
                let builtin = builtins::find(Owner::Library("log"), "warn").expect("it is in the table");
                let arguments =
                    vec![self.text(&format!("{}:{}: {message}", self.output.source.path, self.code.place.line))];
                self.code.result(mark, None, |dst| Op::Builtin { dst, builtin, arguments })
            }
            Callee::Failing(ref message) => {
                self.fail(message);
                self.code.release(mark);
                self.constant(Constant::Null)
            }
        };
        let is_foreign = matches!(callee, Callee::Builtin(_) | Callee::Host(_)) && !name.text.ends_with('!');
        Value::of(if is_foreign { self.make_float(mark) } else { result }, Tags::ANY)
    }

    /// All of `q0shell` takes text, which must be q0lang's own.
    fn argument(&mut self, argument: &Expression, name: &str, callee: &Callee) -> Operand {
        let (mark, Value { operand, tags }) = (self.code.mark(), self.value(argument));
        match callee {
            Callee::Builtin(_) | Callee::Host(_) if name.starts_with("q0shell.") && tags != Tag::Text.into() => {
                self.q0_builtin(mark, "text", vec![operand])
            }
            Callee::Builtin(_) | Callee::Host(_) if tags.has(Tag::Object) => self.for_host(operand),
            _ => operand,
        }
    }

    /// An ident leaves as its text.
    pub(super) fn for_host(&mut self, value: Operand) -> Operand {
        let own = match value {
            Operand::Constant(_) => return value,
            Operand::Reg(temporary) if temporary > self.variables => temporary,
            Operand::Reg(_) => self.code.temporary(|dst| Op::Move { dst, value }),
        };
        self.convert(own, Tag::Object.into(), "to_host");
        Operand::Reg(own)
    }

    pub(super) fn call_defined(&mut self, mark: Reg, name: &str, arguments: Vec<Operand>) -> Operand {
        let callee = Operand::Reg(self.shared(&function_key(name)));
        let message = match self.output.summary.defined.contains_key(name) {
            true => format!("the function '{name}' is not defined yet: a definition takes effect when it is reached"),
            false => format!("there is no function '{name}'"),
        };
        self.when(Test::Tagged(callee, Tag::Function.into()), false, |this| this.fail(&message));
        self.code.result(mark, None, |dst| Op::CallValue { dst, callee, arguments })
    }

    pub(super) fn call_host(&mut self, mark: Reg, function: HostId, mut arguments: Vec<Operand>) -> Operand {
        let left_out = self.output.host.functions[function.index()].parameters.iter().skip(arguments.len());
        for default in left_out.filter_map(|parameter| parameter.default.as_ref()) {
            arguments.push(Operand::Constant(self.output.interner.constant(&Literal::from(default))));
        }
        self.code.result(mark, None, |dst| Op::Host { dst, function, arguments, spreads: false })
    }
}

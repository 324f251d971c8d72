//! Calls, the chains that hold them, and the functions that are made for a call: thread starts,
//! copies of prelude methods, and built-ins as values.

use super::functions::{Body, CONTEXT, signature};
use super::internal;
use super::variables::{Storage, Typed};
use crate::cog::check::tree::{
    Arity, Callee, Definition, Expression, ExpressionKind, ItemKind, Launch, Link, LinkKind, Type, TypeKind,
};
use crate::ir::{
    Constant, FunctionId, FunctionKind, HostId, LayoutKind, Op, Operand, Reg, Signature, Tag, Test, Wrapped,
};
use cog_runtime::builtins::BuiltinId;

#[derive(Clone, Copy)]
enum Form<'a> {
    Function(FunctionId),
    Value,
    Method(&'a str),
    Builtin(BuiltinId),
    Host(HostId),
}

/// A call with everything evaluated. Unless it is to a built-in or the host, the first operand is its context,
/// callee or receiver.
struct Call<'a> {
    form: Form<'a>,
    operands: Vec<Operand>,
    line: u32,
}

impl Body<'_, '_> {
    /// With `launch`, the call that ends the expression is made by a new thread.
    pub(super) fn call_or_chain(
        &mut self,
        expression: &Expression,
        launch: Option<Launch>,
        dst: Option<Reg>,
    ) -> Operand {
        match &expression.kind {
            ExpressionKind::Chain(head, links) => self.chain(head, links, launch, dst),
            ExpressionKind::Call(callee, arguments) => {
                let mark = self.code.mark();
                let call = self.known_call(*callee, arguments, expression.line);
                self.make(call, launch, mark, dst)
            }
            _ => self.expression(expression, dst),
        }
    }

    fn known_call(&mut self, callee: Callee, arguments: &[Expression], line: u32) -> Call<'static> {
        let mut operands = self.operands(arguments.iter());
        self.at(line);
        let (function, parameters) = match callee {
            Callee::Builtin(builtin) => return Call { form: Form::Builtin(builtin), operands, line },
            Callee::Host(function) => return Call { form: Form::Host(function), operands, line },
            Callee::Item(item) => {
                operands.insert(0, self.context_of(item).unwrap_or_else(|| self.constant(Constant::Null)));
                let arity = match &self.checked.item(item.id).kind {
                    ItemKind::Function(function) => function.arity,
                    ItemKind::Class(class) => class.arity(),
                    _ => Arity::default(),
                };
                (self.output.home(item, self.unit).function, arity.parameters)
            }
            Callee::OwnMethod(body) | Callee::BehaviorMethod(body) => {
                if matches!(callee, Callee::BehaviorMethod(_)) {
                    operands[0] = self.checked_receiver(operands[0], body);
                }
                let parameters =
                    self.checked.class(body.owner.id).map_or(0, |owner| owner.bodies[body.index].arity.parameters);
                (self.output.method(body, self.unit), parameters)
            }
        };
        self.direct_call(function, parameters, operands, line)
    }

    fn direct_call(
        &mut self,
        function: FunctionId,
        parameters: usize,
        mut operands: Vec<Operand>,
        line: u32,
    ) -> Call<'static> {
        operands.resize_with(1 + parameters, || self.constant(Constant::Unset));
        Call { form: Form::Function(function), operands, line }
    }

    fn checked_receiver(&mut self, receiver: Operand, method: Definition) -> Operand {
        let name = self.checked.item(method.owner.id).name.clone();
        let declared = Type { name, kind: TypeKind::Class(method.owner), tags: Tag::Object.into() };
        self.coerce(
            receiver,
            Typed { name: "self", declared: &declared, written_in: self.unit },
            self.code.mark(),
            None,
        )
    }

    fn chain(&mut self, head: &Expression, links: &[Link], launch: Option<Launch>, dst: Option<Reg>) -> Operand {
        let gives_up = links.iter().any(Link::is_optional).then(|| self.code.new_label());
        // Both ways out of a chain with `?.` must leave the value in one place.
        let dst = dst.or_else(|| gives_up.map(|_| self.code.allocate()));
        let mark = self.code.mark();
        let recursion = match (&head.kind, &links[0].kind) {
            (ExpressionKind::Local(variable), LinkKind::Call(_)) => match self.variables[variable] {
                Storage::Itself { function, parameters } => Some((function, parameters)),
                _ => None,
            },
            _ => None,
        };
        let mut object =
            if recursion.is_some() { Operand::Reg(CONTEXT) } else { self.operand(head, links[0].assigns_locals()) };
        for (index, link) in links.iter().enumerate() {
            let (is_last, line) = (index + 1 == links.len(), link.line);
            let (dst, launch) = (dst.filter(|_| is_last), launch.filter(|_| is_last));
            if let (LinkKind::Field { name, .. } | LinkKind::Method { name, .. }, Some(to)) =
                (&link.kind, gives_up.filter(|_| link.is_optional()))
            {
                let test =
                    Test::Lacks { object, name: self.text(name), call: matches!(link.kind, LinkKind::Method { .. }) };
                self.at(line);
                self.code.emit(Op::Branch { test, when: true, to });
            }
            object = match &link.kind {
                LinkKind::Field { name, .. } => {
                    let name = self.text(name);
                    self.result(line, mark, dst, |dst| Op::GetField { dst, object, name })
                }
                LinkKind::Index(index) => {
                    let index = self.value(index);
                    self.result(line, mark, dst, |dst| Op::GetIndex { dst, object, index })
                }
                LinkKind::Method { arguments, .. } | LinkKind::Call(arguments) => {
                    let operands = std::iter::once(object).chain(self.operands(arguments.iter())).collect();
                    let call = match (&link.kind, recursion.filter(|_| index == 0)) {
                        (LinkKind::Method { name, .. }, _) => Call { form: Form::Method(name), operands, line },
                        (_, Some((function, parameters))) => self.direct_call(function, parameters, operands, line),
                        (_, None) => Call { form: Form::Value, operands, line },
                    };
                    self.make(call, launch, mark, dst)
                }
            };
        }
        if let Some((gives_up, dst)) = gives_up.zip(dst) {
            let end = self.code.new_label();
            self.code.emit(Op::Jump { to: end });
            self.code.place_label(gives_up);
            self.set_null(dst);
            self.code.place_label(end);
        }
        object
    }

    fn make(&mut self, call: Call, launch: Option<Launch>, mark: Reg, dst: Option<Reg>) -> Operand {
        self.at(call.line);
        if let Some(launch) = launch {
            return self.launch(call, launch, mark, dst);
        }
        let mut arguments = call.operands;
        match call.form {
            Form::Builtin(builtin) => self.code.result(mark, dst, |dst| Op::Builtin { dst, builtin, arguments }),
            Form::Host(function) => {
                self.code.result(mark, dst, |dst| Op::Host { dst, function, arguments, spreads: false })
            }
            Form::Function(function) => {
                self.code.result(mark, dst, |dst| Op::Call { dst, function, context: arguments.remove(0), arguments })
            }
            Form::Value => {
                self.code.result(mark, dst, |dst| Op::CallValue { dst, callee: arguments.remove(0), arguments })
            }
            Form::Method(name) => {
                let (receiver, on_array, name) = (arguments.remove(0), self.prelude_copy(name), self.text(name));
                self.code.result(mark, dst, |dst| Op::CallMethod { dst, receiver, name, arguments, on_array })
            }
        }
    }

    /// Wraps the call in a function that has captured its operands, and makes a thread of that.
    fn launch(&mut self, mut call: Call, launch: Launch, mark: Reg, dst: Option<Reg>) -> Operand {
        let is_captured = |operand: &Operand| matches!(operand, Operand::Reg(_));
        let values: Vec<Operand> = call.operands.iter().copied().filter(is_captured).collect();
        let names: Vec<_> = (0..values.len()).map(|slot| self.text(&format!("<operand {slot}>"))).collect();
        let layout = self.output.interner.new_layout("captures", LayoutKind::Captures, names);

        let id = self.output.reserve_function();
        let mut start = self.output.begin(
            id,
            signature("<thread>", FunctionKind::ThreadStart, Arity::default()),
            self.unit,
            call.line,
        );
        if matches!(call.form, Form::Method("endon")) {
            start.begin_end_on();
        }
        let first = start.code.mark();
        for (operand, slot) in call.operands.iter_mut().filter(|operand| is_captured(operand)).zip(0..) {
            *operand = Operand::Reg(start.code.temporary(|dst| Op::GetSlot { dst, object: CONTEXT, layout, slot }));
        }
        let result = start.make(call, None, first, None);
        start.finish(result);

        let mut value = self.new_closure(id, layout, values, mark, None);
        let steps: &[_] = if launch == Launch::Thread { &[("async", None), ("start", dst)] } else { &[("async", dst)] };
        for &(name, dst) in steps {
            value =
                self.code.result(mark, dst, |dst| Op::Builtin { dst, builtin: internal(name), arguments: vec![value] });
        }
        value
    }

    fn prelude_copy(&mut self, name: &str) -> Option<FunctionId> {
        let prelude = self.output.prelude?;
        let function = &prelude.bodies[prelude.method(name)?.body.index];
        let (id, owner) = (self.output.reserve_function(), Some(Tag::Array.name().to_owned()));
        let signature = Signature { owner, ..signature(name, FunctionKind::Builtin, function.arity) };
        let body = self.output.begin(id, signature, self.unit, self.code.place.line);
        Body { keeps_place: true, ..body }.define(function);
        Some(id)
    }

    /// The function that stands for a built-in where that is a value.
    pub(super) fn wrapper(&mut self, builtin: BuiltinId) -> FunctionId {
        if let Some(known) = self.output.wrappers.get(&Wrapped::Builtin(builtin)) {
            return *known;
        }
        let (id, row) = (self.output.reserve_function(), builtin.row());
        self.output.wrappers.insert(Wrapped::Builtin(builtin), id);
        let arity = Arity { required: row.required, parameters: row.most.unwrap_or(1) };
        let signature = Signature { variadic: row.most.is_none(), ..signature(row.name, FunctionKind::Builtin, arity) };
        let mut body = self.output.begin(id, signature, self.unit, self.code.place.line);
        let (mut builtin, mut arguments) = (builtin, body.parameters());
        if row.most.is_none() {
            arguments.insert(0, body.int(builtin.0.into()));
            builtin = internal("spread");
        }
        let result = body.code.temporary(|dst| Op::Builtin { dst, builtin, arguments });
        body.finish(Operand::Reg(result));
        id
    }
}

//! Calls. The arguments run from the last to the first, then the receiver, then the pointer.

use super::Form;
use super::body::{Body, RECEIVER};
use crate::gsc::syntax::tree::*;
use crate::ir::{Comparison, HandlerKind, HostId, LayoutId, Op, Operand, Reg, Tag, Test};

type End = (Reg, Option<Reg>);

fn has_call(expression: &Expression) -> bool {
    let is_builtin = |call: &Call| matches!(call.target(), Some(Target::Builtin(_)));
    let mut found = matches!(&expression.kind, ExpressionKind::Call(call) if !is_builtin(call));
    expression.for_each_part(|part| found = found || has_call(part));
    found
}

impl Body<'_, '_> {
    pub fn call(&mut self, whole: &Expression, call: &Call, dst: Option<Reg>) -> Operand {
        let end = (self.code.mark(), dst);
        let span = if let Callee::Named(reference) = &call.callee { reference.name.span } else { whole.span };
        if let Some([_]) = whole.as_builtin_call("isdefined") {
            let answer = self.answer(whole, None);
            return self.row(end, "flag", &[answer]);
        }
        if let Some([]) = whole.as_builtin_call("spawnstruct") {
            return self.code.result(end.0, dst, |dst| Op::NewObject {
                dst,
                layout: LayoutId::EMPTY_MAP,
                values: Vec::new(),
            });
        }
        let mut arguments = self.arguments(call);
        let receiver = call.receiver.as_ref().map_or(RECEIVER, |receiver| self.look(receiver));
        self.at(span);
        match (call.target(), &call.callee) {
            (Some(Target::Missing(message)), _) => self.failure(end, message),
            (Some(&Target::Builtin(builtin)), _) => {
                arguments.truncate(builtin.row().most.unwrap_or(usize::MAX));
                self.code.result(end.0, dst, |dst| Op::Builtin { dst, builtin, arguments })
            }
            (Some(&Target::Host(function)), _) => self.call_host(end, function, arguments),
            (Some(&Target::HostMethod(method)), _) => self.call_host_method(end, method, receiver, arguments),
            (Some(&Target::Script(index)), Callee::Named(reference)) => {
                let (context, count) =
                    (self.checked_receiver(call, receiver), self.output.scripts.functions[index].parameters.len());
                if arguments.len() > count {
                    self.failure((self.code.mark(), None), "function called with too many parameters");
                }
                if call.is_thread {
                    let pointer = self.pointer(reference, None);
                    return self.start_thread(end, &[context], [&[pointer, context], &arguments[..]].concat());
                }
                let function = self.output.function(index, Form::Direct);
                arguments.resize(count, self.null());
                let is_passed = self.output.is_given_self(index);
                let (needed, context) = ([context], if is_passed { context } else { self.null() });
                self.attempt(end, &needed, |dst| Op::Call { dst, function, context, arguments })
            }
            (_, Callee::Pointer(pointer)) => {
                let pointer = self.look(pointer);
                self.at(span);
                arguments.insert(0, self.checked_receiver(call, receiver));
                self.call_pointer(end, call.is_thread, pointer, arguments)
            }
            (None, Callee::Named(_)) => unreachable!("a name has a target"),
        }
    }

    /// `survey` says which of them are only lent.
    fn arguments(&mut self, call: &Call) -> Vec<Operand> {
        let callee = match call.target() {
            Some(Target::Builtin(_) | Target::Missing(_)) => {
                return self.backward(&call.arguments, |this, _, one| this.look(one));
            }
            Some(Target::Script(index)) if !call.is_thread => *index,
            _ => return self.backward(&call.arguments, |this, _, one| this.take(one, None)),
        };
        let (survey, count) = (&self.output.surveys[callee], self.output.scripts.functions[callee].parameters.len());
        let are_changed: Vec<bool> = survey.locals[..count].iter().map(|parameter| parameter.is_changed).collect();
        let is_calm = !survey.disturbs
            && !are_changed.contains(&true)
            && !call.arguments.iter().chain(&call.receiver).any(has_call);
        self.backward(&call.arguments, |this, at, one| {
            let is_lent = are_changed.get(at) != Some(&true) && (is_calm || one.as_local().is_some());
            if is_lent { this.look(one) } else { this.take(one, None) }
        })
    }

    /// Null, in a lenient world, if it cannot be one. An array that is a receiver is always marked, so `self` never needs to be.
    fn checked_receiver(&mut self, call: &Call, receiver: Operand) -> Operand {
        match call.receiver.as_ref().map(|receiver| &receiver.kind) {
            None | Some(ExpressionKind::Receiver | ExpressionKind::Level) => receiver,
            _ => {
                let checked = self.computed("receiver", &[receiver]);
                self.perform("share", &[checked]);
                checked
            }
        }
    }

    fn failure(&mut self, end: End, message: &str) -> Operand {
        let message = self.text(message);
        self.row(end, "fail", &[message])
    }

    /// Makes a call. In a lenient world it gives null if it fails, or if one of `needed` is null.
    fn attempt(&mut self, end: End, needed: &[Operand], call: impl FnOnce(Reg) -> Op) -> Operand {
        if !self.is_lenient() {
            return self.code.result(end.0, end.1, call);
        }
        let (null, [caught, done]) = (self.null(), [(); 2].map(|()| self.code.new_label()));
        let result = self.code.temporary(|dst| Op::Move { dst, value: null });
        for value in needed.iter().filter(|value| **value != RECEIVER) {
            self.code.emit(Op::Branch { test: Test::Tagged(*value, Tag::Null.into()), when: true, to: done });
        }
        self.code.enter_region(HandlerKind::Catch(caught), result);
        self.code.emit(call(result));
        self.code.leave_region();
        self.code.emit(Op::Jump { to: done });
        self.code.place_label(caught);
        self.row((self.code.mark(), Some(result)), "warn", &[Operand::Reg(result)]);
        self.code.place_label(done);
        self.give(end, Operand::Reg(result))
    }

    fn start_thread(&mut self, end: End, needed: &[Operand], arguments: Vec<Operand>) -> Operand {
        let builtin = self.output.rows["thread"];
        self.attempt(end, needed, |dst| Op::Builtin { dst, builtin, arguments })
    }

    /// The first argument is the receiver.
    fn call_pointer(&mut self, end: End, is_thread: bool, callee: Operand, arguments: Vec<Operand>) -> Operand {
        let count = self.int(arguments.len() as u32 - 1);
        self.perform("callable", &[callee, count]);
        let needed = if self.is_lenient() { vec![arguments[0], self.computed("takes", &[callee])] } else { Vec::new() };
        if is_thread {
            return self.start_thread(end, &needed, [&[callee], &arguments[..]].concat());
        }
        let Some(&taken) = needed.last() else {
            return self.attempt(end, &needed, |dst| Op::CallValue { dst, callee, arguments });
        };
        // The arguments that the function does not take are dropped.
        let (result, done) = (self.code.allocate(), self.code.new_label());
        for count in 0..arguments.len() {
            let (more, limit) = (self.code.new_label(), self.int(count as u32));
            if count + 1 < arguments.len() {
                self.code.emit(Op::Branch {
                    test: Test::Compare(Comparison::Equal, taken, limit),
                    when: false,
                    to: more,
                });
            }
            let arguments = arguments[..=count].to_vec();
            self.attempt((self.code.mark(), Some(result)), &needed, |dst| Op::CallValue { dst, callee, arguments });
            self.code.emit(Op::Jump { to: done });
            self.code.place_label(more);
        }
        self.code.place_label(done);
        self.give(end, Operand::Reg(result))
    }

    /// GSC has no bools, so a parameter that is declared as one is given the truth of a number.
    fn convert_for_host(&mut self, function: HostId, arguments: &mut [Operand]) {
        for (parameter, argument) in
            self.output.scripts.host.functions[function.index()].parameters.iter().zip(arguments)
        {
            if parameter.type_name.as_deref() == Some("bool") {
                let null = self.null();
                *argument = self.computed("truth", &[*argument, null]);
            }
        }
    }

    fn call_host(&mut self, end: End, function: HostId, mut arguments: Vec<Operand>) -> Operand {
        let declared = &self.output.scripts.host.functions[function.index()];
        if arguments.len() < declared.required() {
            return self.failure(end, &format!("{}: parameter {} does not exist", declared.name, arguments.len() + 1));
        }
        self.convert_for_host(function, &mut arguments);
        arguments.truncate(declared.most().unwrap_or(usize::MAX));
        for default in declared.parameters.iter().skip(arguments.len()).filter_map(|left_out| left_out.default.as_ref())
        {
            arguments.push(Operand::Constant(self.output.interner.constant(&default.into())));
        }
        let result = self.attempt((end.0, None), &[], |dst| Op::Host { dst, function, arguments, spreads: false });
        self.row(end, "admit", &[result])
    }

    fn call_host_method(
        &mut self,
        end: End,
        method: HostId,
        receiver: Operand,
        mut arguments: Vec<Operand>,
    ) -> Operand {
        let all = &self.output.scripts.host.functions;
        let (declared, spelling) = (&all[method.index()], self.text(&all[method.index()].name));
        let namesakes = all.iter().filter(|other| other.kind == declared.kind && other.name == declared.name);
        arguments.truncate(namesakes.map(|other| other.most().unwrap_or(usize::MAX)).max().unwrap_or(0));
        self.convert_for_host(method, &mut arguments);
        let (receiver, name) =
            (self.computed("entity", &[receiver, spelling]), self.output.interner.text(&declared.name));
        let result = self.attempt((end.0, None), &[receiver], |dst| Op::CallMethod {
            dst,
            receiver,
            name,
            arguments,
            on_array: None,
        });
        self.row(end, "admit", &[result])
    }
}

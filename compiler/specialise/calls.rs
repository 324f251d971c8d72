//! Calls of script functions: inlined, direct to a specialised body, or through generic code.

use super::loops::nested_context;
use super::values::{Form, Val};
use super::{Activation, Flow, Pass, Variant};
use crate::ir::{FunctionId, FunctionKind, Op, Pc, Reg, Tag, Tags};
use crate::plan::explain::Event;
use crate::predict::{Site, Ty};
use crate::ssa::{Binary, BodyId, Callee, IntCC, V};
use cog_runtime::abi::{self, Helper};

/// Sizes are in operations. A function this small costs no more than the call would.
const TINY: usize = 14;
const SMALL: usize = 70;
/// Inlining a function that is given a function turns its calls of that into known ones.
const LONGEST_GIVEN_A_FUNCTION: usize = 160;
const LONGEST_RECURSIVE: usize = 30;
/// How many copies of itself a recursive function may hold, one inside the other.
const DEEPEST_RECURSION: usize = 2;
const DEEPEST: usize = 8;
/// Once a body has grown to this, only tiny functions are inlined, and at twice this none.
const BUDGET: usize = 700;
const MOST_TARGETS: usize = 32;

impl Pass<'_> {
    /// `arguments` are the context, and then one value for each parameter.
    pub(super) fn call(&mut self, callee: FunctionId, arguments: Vec<Val>) -> Flow {
        let result = if !self.plan.is_specialised[callee.index()] {
            let (frame, ty) = (self.callee_frame(&arguments), self.shared.prediction.result(callee));
            let status = self.builder.call_generic(callee, frame);
            self.finish_generic_call(status, frame, ty)
        } else if self.should_inline(callee, &arguments) {
            return self.inline(callee, arguments);
        } else {
            self.call_directly(callee, arguments)?
        };
        self.give(result)
    }

    /// As `call`, with the arguments that a script gave. Generic code reports a wrong count.
    pub(super) fn call_counted(&mut self, callee: FunctionId, mut arguments: Vec<Val>) -> Flow {
        let signature = &self.program.functions[callee.index()].signature;
        if !self.takes(callee, arguments.len() - 1) {
            return Err(self.exit());
        }
        arguments.resize(signature.parameters as usize + 1, self.unset());
        self.call(callee, arguments)
    }

    fn takes(&self, callee: FunctionId, count: usize) -> bool {
        let signature = &self.program.functions[callee.index()].signature;
        !signature.variadic && (signature.required..=signature.parameters).contains(&(count as u32))
    }

    fn should_inline(&self, callee: FunctionId, arguments: &[Val]) -> bool {
        let function = &self.program.functions[callee.index()];
        let active = self.callers.iter().map(|caller| caller.function).chain([self.frame.id]);
        let has_loop = || function.ops().any(|(_, op)| matches!(op, Op::Loop { .. }));
        let longest = match active.filter(|active| *active == callee).count() {
            _ if self.callers.len() >= DEEPEST || self.ops_walked > 2 * BUDGET => 0,
            copies if copies > DEEPEST_RECURSION => 0,
            _ if self.plan.is_thrifty && has_loop() => 0,
            _ if self.plan.is_thrifty || self.ops_walked > BUDGET => TINY,
            1.. => LONGEST_RECURSIVE,
            _ if arguments.iter().any(|argument| argument.is(Tag::Function)) => LONGEST_GIVEN_A_FUNCTION,
            // A loop is usually worth more than the call, and does better with the machine's registers to itself.
            _ if has_loop() && function.signature.kind != FunctionKind::Builtin => TINY,
            _ => SMALL,
        };
        function.code.len() <= longest
    }

    fn inline(&mut self, callee: FunctionId, mut arguments: Vec<Val>) -> Flow {
        let context = nested_context(self.frame.context, (self.frame.pc, callee));
        let inner = Activation::new(self.program, self.shared, callee, context);
        arguments.resize(inner.function.registers as usize, self.null());
        self.callers.push(self.state_in_call());
        let (outer, registers) =
            (std::mem::replace(&mut self.frame, inner), std::mem::replace(&mut self.env.registers, arguments));

        let _ = self.run(Ok(()), Pc(0), self.frame.region.end);

        let returned = std::mem::replace(&mut self.frame, outer).returned;
        self.callers.pop();
        let (next, is_alone) = (Pc(self.frame.pc.0 + 1), returned.len() == 1);
        let mut staying = Vec::new();
        for path in returned {
            staying.extend(self.along(Some(path), |this| {
                // A checkpoint inside the callee would still do, but it keeps the callee's values alive.
                this.env.checkpoint.take_if(|checkpoint| checkpoint.depth > this.callers.len());
                let result = std::mem::replace(&mut this.env.registers, registers.clone())[0];
                this.give(result)?;
                if is_alone { Ok(()) } else { this.skip_ahead(next) }
            }));
        }
        self.merge(staying, None)
    }

    fn call_directly(&mut self, function: FunctionId, arguments: Vec<Val>) -> Flow<Val> {
        let (id, parts) = self.pass_to_body(function, arguments)?;
        let (status, result) = self.call_body(id, parts);
        self.check_call(status);
        Ok(result)
    }

    /// Chooses the function's specialised body for these arguments, and gives them as it takes them.
    pub(super) fn pass_to_body(&mut self, function: FunctionId, arguments: Vec<Val>) -> Flow<(BodyId, Vec<V>)> {
        let liveness = self.shared.liveness(self.program, function);
        let mut passed = Vec::new();
        for (index, argument) in (0..).zip(arguments) {
            passed.push(if liveness.is_live(Pc(0), Reg(index)) { Some(self.settled(argument)?) } else { None });
        }
        let ty = self.shared.prediction.result(function);
        // A parameter that sees several types takes them all in one body, unless they are unboxed in different ways.
        let mut form_of = |index: u32, argument: Val| {
            let predicted = self.shared.prediction.parameter(function, Reg(index)).tags;
            if argument.tags.within(Tags::REFERENCE | Tag::Null)
                && argument.tags != predicted
                && predicted.has(Tag::Null)
            {
                Form::Words
            } else {
                Form::of(argument.tags)
            }
        };
        let parameters =
            (0..).zip(&passed).map(|(index, argument)| argument.map(|argument| form_of(index, argument))).collect();
        let id = self.shared.body_for(Variant { function, parameters, result: Form::of(ty.tags) });
        let variant = self.shared.variant(id).clone();
        let mut parts = Vec::new();
        for (argument, form) in passed.into_iter().flatten().zip(variant.parameters.iter().flatten()) {
            parts.extend(self.parts(argument, *form));
        }
        Ok((id, parts))
    }

    /// Gives the status, and what is the result if that is `RETURNED`.
    pub(super) fn call_body(&mut self, id: BodyId, parts: Vec<V>) -> (V, Val) {
        let variant = self.shared.variant(id).clone();
        let results = self.builder.call(Callee::Body(id), parts, &variant.result_types());
        self.forget_all();
        let ty = self.shared.prediction.result(variant.function);
        (results[0], self.assemble(variant.result, &results[1..], Tags::ANY, ty))
    }

    /// Writes the values where a generic callee's frame starts.
    pub(super) fn callee_frame(&mut self, values: &[Val]) -> V {
        let frame = self.builder.load(crate::ssa::Body::WORLD, abi::FREE_FRAME);
        self.store_all(frame, 0, values);
        frame
    }

    pub(super) fn finish_generic_call(&mut self, status: V, frame: V, ty: Ty) -> Val {
        self.forget_all();
        self.check_call(status);
        self.load_value(frame, 0, Tags::ANY, ty)
    }

    /// What the analysis expects of the current call, which is all that is known if its target is not.
    pub(super) fn predicted_result(&mut self) -> Ty {
        match self.op().dst() {
            Some(dst) => self.shared.prediction.register(self.frame.id, Pc(self.frame.pc.0 + 1), dst),
            None => Ty::NOTHING,
        }
    }

    pub(super) fn call_value(&mut self, callee: Val, arguments: &[Val]) -> Flow {
        let callee = self.refined(callee);
        let slow = |this: &mut Self| {
            this.tally(Event::Delegated);
            let (frame, count) =
                (this.callee_frame(&[&[callee], arguments].concat()), this.builder.size(arguments.len()));
            let (status, ty) = (this.builder.helper(Helper::CallValue, &[frame, count]), this.predicted_result());
            let result = this.finish_generic_call(status, frame, ty);
            this.give(result)
        };
        let predicted: Vec<FunctionId> =
            match self.builder.as_int(callee.head).filter(|_| callee.tags.within(Tags::CALLABLE)) {
                Some(head) => vec![FunctionId((head >> 32) as u32)],
                None => self.shared.prediction.types.sites(callee.ty).filter_map(Site::function).collect(),
            };
        let is_variadic = |target: &FunctionId| self.program.functions[target.index()].signature.variadic;
        let targets: Vec<FunctionId> =
            predicted.iter().copied().filter(|target| self.takes(*target, arguments.len())).collect();
        if !(1..=MOST_TARGETS).contains(&targets.len()) || !callee.tags.meets(Tags::CALLABLE) {
            return slow(self);
        }
        let rest = predicted.iter().any(is_variadic).then_some(&slow as &dyn Fn(&mut Self) -> Flow);
        let each = |this: &mut Self, target: FunctionId| {
            let ty = this.shared.prediction.parameter(target, Reg(0));
            let context = Val { ty, ..this.tagged(Tag::Object, callee.payload) };
            this.call_counted(target, [&[context], arguments].concat())
        };
        if let [target] = targets[..] {
            let is_target = |this: &mut Self, target: FunctionId| {
                let head = this.builder.function_head(this.program, target);
                this.builder.compare(IntCC::Equal, callee.head, head)
            };
            return self.dispatch(&[target], is_target, each, rest);
        }
        let callee = self.require(callee, Tags::CALLABLE)?;
        let number = self.builder.with_int(Binary::ShiftRightUnsigned, callee.head, 32);
        self.dispatch_on(number, &targets.iter().map(|target| (target.0, *target)).collect::<Vec<_>>(), each, rest)
    }
}

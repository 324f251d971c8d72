//! Describes one function, in one walk over its operations: its digest, its resume points and its registers.

use super::Outliner;
use super::digest::Digest;
use super::holders::{Held, Holders};
use crate::ir::{Function, FunctionId, HandlerKind, LayoutId, LayoutKind, Liveness, Op, Operand, Pc, Reg};
use crate::plan::limits::MOST_REGISTERS;
use cog_runtime::builtins::{Effect, Owner};
use cog_runtime::image::{FirstValue, FunctionOutline, Point};

/// What its signature says. The rest is filled in later.
pub fn blank(function: &Function) -> FunctionOutline {
    let signature = &function.signature;
    FunctionOutline {
        name: signature
            .owner
            .as_ref()
            .map_or_else(|| signature.name.clone(), |owner| format!("{owner}.{}", signature.name)),
        kind: signature.kind,
        unit: None,
        parent: None,
        key: 0,
        digest: 0,
        purpose: 0,
        detail: 0,
        likeness: 0,
        captures: None,
        reads_context: false,
        live_at_entry: 0,
        required: signature.required,
        parameters: signature.parameters,
        line: function.code[0].place.line,
        points: Vec::new(),
        holders: Vec::new(),
        is_left_over: false,
    }
}

pub fn functions_named(function: &Function) -> impl Iterator<Item = FunctionId> {
    function.ops().filter_map(|(_, op)| match *op {
        Op::Call { function, .. } | Op::NewFunction { function, .. } => Some(function),
        Op::CallMethod { on_array, .. } => on_array,
        _ => None,
    })
}

/// A call that no thread can stand in still counts if it does something, since it tells its neighbours apart.
fn is_point(op: &Op) -> bool {
    match op {
        Op::Builtin { builtin, .. } => match builtin.row().effect {
            Effect::MayUnwind | Effect::Unwinds => true,
            effect => effect != Effect::None && builtin.row().owner != Owner::Internal,
        },
        _ => op.call_result().is_some() || matches!(op, Op::Repeat { .. }),
    }
}

fn bits(depth: u32, is_live: impl Fn(Reg) -> bool) -> u64 {
    (0..depth.min(64)).filter(|register| is_live(Reg(*register))).fold(0, |live, register| live | 1 << register)
}

impl Outliner<'_> {
    pub(super) fn describe(&mut self, id: FunctionId) {
        // The walk changes the outline, and only reads the program.
        let functions = std::mem::take(&mut self.program.functions);
        self.walk(id, &functions);
        self.program.functions = functions;
    }

    fn walk(&mut self, id: FunctionId, functions: &[Function]) {
        let function = &functions[id.index()];
        // A frame too large to specialise drops nothing.
        let liveness = (function.registers <= MOST_REGISTERS).then(|| Liveness::of(function));
        let (mut holders, mut points, mut loops) = (Holders::new(function), Vec::new(), Vec::new());
        let (mut digest, mut likeness, mut reads_context) = (self.digest_of_all_but_code(function), 0, false);
        for (pc, op) in function.ops() {
            for (made, name) in holders.begin_variables(pc) {
                self.note_use(id, made, name, name);
            }
            let (label, operands, instruction) = (self.label(op), op.operands(), &function.code[pc.index()]);
            let (mut origin, mut gist) = (label, label);
            digest = digest.and(label).and(instruction.depth).and(instruction.handler.map_or(0, |id| id.0 + 1));
            for operand in &operands {
                match *operand {
                    Operand::Reg(register) => {
                        (digest, origin) = (digest.and(register.0), origin.and(holders.read(register, pc, &loops)));
                        reads_context |= register == Reg(0);
                    }
                    Operand::Constant(constant) => {
                        let constant = self.constant_digest(constant);
                        (digest, origin, gist) = (digest.and(constant), origin.and(constant), gist.and(constant));
                    }
                }
            }
            digest = digest.and(op.jump_target().map_or(0, |target| target.0));
            likeness |= 1 << (gist.0 % 64);
            for (position, operand) in operands.iter().enumerate() {
                if let Some(made) = holders.held(*operand).function {
                    self.note_use(id, made, self.purpose(op, label, position), origin);
                }
            }
            if is_point(op) {
                let callee = match *op {
                    Op::CallValue { callee, .. } => holders.name_of(callee).unwrap_or("a function value"),
                    Op::Call { function, .. } => &functions[function.index()].signature.name,
                    _ => self.callee_name(op).unwrap_or_default(),
                };
                points.push(point(function, pc, liveness.as_ref(), callee, origin, loops.len()));
                holders.pass_point(pc);
            }
            match op {
                Op::Loop { .. } => loops.push(pc),
                Op::Repeat { .. } => _ = loops.pop(),
                _ => {}
            }
            let held = self.result_of(id, op, &holders, label, origin);
            for register in op.writes() {
                digest = digest.and(register.0);
                if let Some((made, name)) = held.function.zip(holders.write(register, pc, held, &loops)) {
                    self.note_use(id, made, name, name);
                }
            }
        }
        let described = self.function_mut(id);
        (described.digest, described.likeness, described.reads_context) = (digest.0, likeness, reads_context);
        let is_live = |register| liveness.as_ref().is_none_or(|liveness| liveness.is_live(Pc(0), register));
        described.live_at_entry = bits(function.signature.parameters + 1, is_live);
        (described.points, described.holders) = (points, holders.finish());
    }

    fn digest_of_all_but_code(&self, function: &Function) -> Digest {
        let signature = &function.signature;
        let mut digest = Digest(signature.required.into()).and(signature.parameters).and(signature.variadic);
        for handler in &function.handlers {
            let kind = match handler.kind {
                HandlerKind::Catch(_) => 0_u32,
                HandlerKind::Finally(_) => 1,
                HandlerKind::Cleanup => 2,
                HandlerKind::EndOn(_) => 3,
            };
            digest = digest.and(kind).and(handler.register.0).and(handler.kind.target().map_or(0, |target| target.0));
        }
        let with = |digest: Digest, variable: &crate::ir::Variable| {
            digest.and(Digest::of(&variable.name)).and(variable.register.0).and(variable.from.0).and(variable.to.0)
        };
        function.variables.iter().fold(digest, with)
    }

    /// What an operation does with a function that is its operand.
    fn purpose(&self, op: &Op, label: Digest, position: usize) -> Digest {
        match *op {
            Op::NewObject { layout, .. } => Digest::of(&self.outline.layout(layout).fields[position].name),
            _ => label,
        }
    }

    /// Only the first use counts.
    fn note_use(&mut self, parent: FunctionId, id: FunctionId, purpose: Digest, detail: Digest) {
        let function = self.function_mut(id);
        if function.parent == Some(parent) && function.purpose == 0 {
            (function.purpose, function.detail) = (purpose.0, detail.0);
        }
    }

    fn result_of(&mut self, id: FunctionId, op: &Op, holders: &Holders, label: Digest, origin: Digest) -> Held {
        let plain = Held { origin, ..Held::default() };
        match *op {
            Op::Move { value: Operand::Constant(constant), .. } => {
                Held { first: Some(FirstValue::Constant(constant)), ..plain }
            }
            Op::Move { value, .. } => Held { origin, first: None, ..holders.held(value) },
            Op::NewArray { ref items, .. } if items.is_empty() => Held { first: Some(FirstValue::EmptyArray), ..plain },
            Op::NewObject { layout: LayoutId::EMPTY_MAP, .. } => Held { first: Some(FirstValue::EmptyMap), ..plain },
            Op::NewObject { layout, ref values, .. } => {
                self.note_made(id, layout, values, holders);
                match self.outline.layout(layout).kind {
                    LayoutKind::Cell => Held { layout: Some(layout), ..holders.held(values[0]) },
                    LayoutKind::Captures => Held { layout: Some(layout), ..plain },
                    LayoutKind::Instance => Held { origin: label, ..plain },
                    _ => plain,
                }
            }
            Op::NewFunction { function, context, .. } => {
                let captures = context.and_then(|context| holders.held(context).layout);
                if let Some(captures) = captures.filter(|_| self.outline.function(function).parent == Some(id)) {
                    self.function_mut(function).captures = Some(captures);
                }
                Held { origin: label, function: Some(function), ..plain }
            }
            Op::GetSlot { layout, slot, .. } => {
                Held { layout: self.outline.layout(layout).fields[slot as usize].cell, ..plain }
            }
            _ => plain,
        }
    }

    /// A layout with no other home belongs to the first function that makes it.
    fn note_made(&mut self, id: FunctionId, layout: LayoutId, values: &[Operand], holders: &Holders) {
        let (unit, key) = (self.outline.function(id).unit, self.outline.function(id).key);
        let is_new = layout.index() >= self.first_layout;
        let made = &mut self.outline.layouts[layout.index()];
        if !is_new || made.unit.is_some() || made.kind == LayoutKind::Host {
            return;
        }
        made.unit = unit;
        if matches!(made.kind, LayoutKind::Cell | LayoutKind::Captures) {
            (made.key, made.maker) = (key, (made.kind == LayoutKind::Cell).then_some(id));
        }
        for (field, value) in made.fields.iter_mut().zip(values).filter(|_| made.kind == LayoutKind::Captures) {
            let held = holders.held(*value);
            (field.cell, field.first) = (held.layout, held.first);
            field.is_constant = held.layout.is_none() && holders.is_never_assigned(*value);
        }
    }
}

fn point(
    function: &Function,
    pc: Pc,
    liveness: Option<&Liveness>,
    callee: &str,
    detail: Digest,
    loops: usize,
) -> Point {
    let (instruction, result) = (&function.code[pc.index()], function.op(pc).call_result());
    let is_live = |register| {
        liveness.is_none_or(|liveness| match result {
            Some(_) => liveness.outlives_call(function, pc, register),
            None => liveness.is_live(pc, register),
        })
    };
    let next = function.code.get(pc.index() + 1).map(|next| &next.op);
    let is_returned = matches!(next, Some(Op::Return { value: Operand::Reg(value) }) if Some(*value) == result);
    Point {
        pc,
        line: instruction.place.line,
        callee: callee.to_owned(),
        detail: detail.0,
        depth: instruction.depth,
        loops: loops as u32,
        cleanups: function.handlers_at(pc).filter(|handler| handler.kind == HandlerKind::Cleanup).count() as u32,
        live: bits(instruction.depth, is_live),
        keeps_variables: false,
        computed: super::new_locals::computed_after(function, pc),
        is_last: is_returned && instruction.handler.is_none(),
    }
}

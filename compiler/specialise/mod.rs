//! Builds specialised bodies: unboxed values, direct and inlined calls, and a guard for every guess.
//!
//! The specialiser walks a function's operations once, in order, holding an abstract `Val` for each
//! register. It emits only what is left after using all that is already proven, so there is no
//! later pass to remove guards or loads. Loops are the exception to "once": their headers assume
//! that nothing changes, and the whole body is built again with `Hints` until the assumptions hold.
//!
//! Invariant: a `Val`'s tags are proven, by a guard or by how it was made. Its `ty` is only a
//! prediction, and chooses which guards to emit. A failed guard leaves the body for good.

mod allocation;
mod arithmetic;
mod arrays;
mod builtins;
mod calls;
mod conditions;
mod control;
mod exits;
mod explaining;
mod fields;
mod forwarding;
mod helpers;
mod indexing;
mod loops;
mod maps;
mod math;
mod members;
mod memory;
mod methods;
mod objects;
mod paths;
mod strict;
mod switches;
mod texts;
mod unmade;
mod values;
mod vectors;

use crate::ir::{Constant, Function, FunctionId, Liveness, Op, Operand, Pc, Program, Reg, Tag, Tags, TextId};
use crate::plan::{Gate, Plan};
use crate::predict::{Origin, Prediction, Ty};
use crate::ssa::{Block, Body, BodyId, Builder, Convention, Type, V};
use cog_runtime::abi;
use cog_runtime::image::{Exit, GateId};
use exits::{Exits, FrameState};
use loops::Hints;
use paths::{Env, Path};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use unmade::Unmade;
use values::{Form, Val};

/// Hints only ever widen, so the passes end. This bounds the compile time of a body that needs too many.
const MOST_PASSES: usize = 40;
const MOST_SIGNATURES: usize = 4;

/// No path goes on from here.
struct Dead;
type Flow<T = ()> = Result<T, Dead>;

/// A function, with the form in which it takes each parameter. One that it never reads has none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub function: FunctionId,
    parameters: Vec<Option<Form>>,
    result: Form,
}

impl Variant {
    pub fn parameter_types(&self) -> Vec<Type> {
        self.parameters.iter().flatten().flat_map(|form| form.types()).copied().collect()
    }

    /// The status comes first.
    pub fn result_types(&self) -> Vec<Type> {
        [&[Type::Int], self.result.types()].concat()
    }
}

/// What lasts from one body to the next.
pub struct Specialiser {
    prediction: Prediction,
    liveness: FxHashMap<FunctionId, Arc<Liveness>>,
    variants: Vec<Variant>,
    variants_of: FxHashMap<FunctionId, Vec<BodyId>>,
    /// How many places have been numbered for the mode that forces exits.
    exit_chances: usize,
}

impl Specialiser {
    pub fn new(prediction: Prediction) -> Specialiser {
        let (liveness, variants_of) = Default::default();
        Specialiser { prediction, liveness, variants: Vec::new(), variants_of, exit_chances: 0 }
    }

    pub fn variant(&self, id: BodyId) -> &Variant {
        &self.variants[id.index()]
    }

    pub fn gate_body(&mut self, plan: &Plan, gate: GateId, exits: &mut Vec<Exit>) -> Option<Body> {
        self.build(plan, &Root::Gate(plan.gates[gate.index()]), exits)
    }

    /// If the function cannot be specialised after all, the body leaves at once.
    pub fn function_body(&mut self, plan: &Plan, id: BodyId, exits: &mut Vec<Exit>) -> Body {
        let variant = self.variant(id).clone();
        let built = self.build(plan, &Root::Function(variant.clone()), exits);
        built.or_else(|| self.build(plan, &Root::Bridge(variant), exits)).expect("a body that only leaves has no loops")
    }

    fn build(&mut self, plan: &Plan, root: &Root, exits: &mut Vec<Exit>) -> Option<Body> {
        let mut hints = Hints::default();
        for _ in 0..MOST_PASSES {
            let mut pass = Pass::new(plan, self, &mut hints, root, exits.len());
            pass.run_root(root);
            let had_unmade = !pass.unmade.is_empty();
            pass.find_escapes();
            let Pass { mut builder, exits: made, .. } = pass;
            if made.is_too_large && !had_unmade {
                return None;
            }
            if !hints.take_news() {
                exits.extend(made.table);
                builder.body.sink_count_stores(cog_runtime::abi::FUEL);
                plan.profile.iter().for_each(|profile| profile.wrap(&mut builder, root.start()));
                return Some(builder.body);
            }
        }
        None
    }

    fn liveness(&mut self, program: &Program, id: FunctionId) -> Arc<Liveness> {
        Arc::clone(self.liveness.entry(id).or_insert_with(|| Arc::new(Liveness::of(&program.functions[id.index()]))))
    }

    /// The body for a variant. A function that has too many gets one that takes anything.
    fn body_for(&mut self, mut variant: Variant) -> BodyId {
        let known = self.variants_of.entry(variant.function).or_default();
        let find = |variant: &Variant| known.iter().copied().find(|id| self.variants[id.index()] == *variant);
        if find(&variant).is_none() && known.len() >= MOST_SIGNATURES {
            variant.parameters.iter_mut().flatten().for_each(|form| *form = Form::Words);
        }
        find(&variant).unwrap_or_else(|| {
            self.variants.push(variant);
            *known.push_mut(BodyId::new(self.variants.len() - 1))
        })
    }
}

enum Root {
    Gate(Gate),
    Function(Variant),
    /// Has a variant's signature, and hands the call to generic code.
    Bridge(Variant),
}

impl Root {
    fn start(&self) -> (FunctionId, Pc) {
        match self {
            Root::Gate(gate) => (gate.function, gate.pc),
            Root::Function(variant) | Root::Bridge(variant) => (variant.function, Pc(0)),
        }
    }
}

/// A call whose operations are being walked: the body's own, or one inlined into it.
struct Activation<'a> {
    id: FunctionId,
    function: &'a Function,
    liveness: Arc<Liveness>,
    pc: Pc,
    /// The operation that a guard is charged to. `pc` moves on before a result is checked.
    performed: Pc,
    /// The operations that the body covers. Control that leaves them leaves the body.
    region: Range<Pc>,
    /// The paths that jump to operations still ahead.
    pending: BTreeMap<Pc, Vec<Path>>,
    /// The paths that have returned from an inlined call, with the result as their one register.
    returned: Vec<Path>,
    /// Tells apart the copies of a loop that inlining and peeling make.
    context: u64,
}

impl<'a> Activation<'a> {
    fn new(program: &'a Program, shared: &mut Specialiser, id: FunctionId, context: u64) -> Activation<'a> {
        let function = &program.functions[id.index()];
        let (liveness, region) = (shared.liveness(program, id), Pc(0)..Pc::new(function.code.len()));
        Activation {
            id,
            function,
            liveness,
            pc: Pc(0),
            performed: Pc(0),
            region,
            pending: BTreeMap::new(),
            returned: Vec::new(),
            context,
        }
    }
}

/// One attempt at building a body.
struct Pass<'a> {
    plan: &'a Plan,
    program: &'a Program,
    shared: &'a mut Specialiser,
    hints: &'a mut Hints,
    builder: Builder,
    /// The state on the current path.
    env: Env,
    frame: Activation<'a>,
    /// The calls that the current one is inlined into, outermost first.
    callers: Vec<FrameState>,
    /// For a head, the tags that it has, each from some block on.
    narrowed: FxHashMap<V, Vec<(Block, Tags)>>,
    /// The objects allocated by this body. They stay young until it is left.
    fresh: FxHashSet<V>,
    /// By their placeholders.
    unmade: FxHashMap<V, Unmade>,
    /// The payloads that are the program's own strings.
    constant_texts: FxHashMap<V, TextId>,
    exits: Exits,
    /// How a function's body returns. A gate's body has none.
    result: Option<Form>,
    /// The frame that a gate's body was entered with, and what each of its registers held.
    gate_frame: Option<(V, Vec<Val>)>,
    /// Running counts, whose differences measure a loop.
    ops_walked: usize,
    loops_walked: usize,
    opaque_calls: usize,
}

impl<'a> Pass<'a> {
    fn new(
        plan: &'a Plan,
        shared: &'a mut Specialiser,
        hints: &'a mut Hints,
        root: &Root,
        first_exit: usize,
    ) -> Pass<'a> {
        let (function, result, (mut builder, parameters)) = match root {
            Root::Gate(gate) => (gate.function, None, Builder::new(Convention::C, &[Type::Int], vec![Type::Int])),
            Root::Function(variant) | Root::Bridge(variant) => {
                let builder = Builder::new(Convention::Internal, &variant.parameter_types(), variant.result_types());
                (variant.function, Some(variant.result), builder)
            }
        };
        Pass {
            plan,
            program: &plan.program,
            frame: Activation::new(&plan.program, shared, function, 0),
            exits: Exits::new(&mut builder, first_exit),
            gate_frame: result.is_none().then(|| (parameters[0], Vec::new())),
            env: Env::default(),
            callers: Vec::new(),
            narrowed: FxHashMap::default(),
            fresh: FxHashSet::default(),
            unmade: FxHashMap::default(),
            constant_texts: FxHashMap::default(),
            ops_walked: 0,
            loops_walked: 0,
            opaque_calls: 0,
            shared,
            hints,
            builder,
            result,
        }
    }

    fn run_root(&mut self, root: &Root) {
        self.env.registers = vec![self.null(); self.frame.function.registers as usize];
        // Every path ends in a return or an exit, so this is always `Dead`.
        let _ = match root {
            Root::Gate(gate) => self.run_gate(*gate),
            Root::Function(variant) => {
                self.take_parameters(variant);
                self.run(Ok(()), Pc(0), self.frame.region.end)
            }
            Root::Bridge(variant) => {
                self.take_parameters(variant);
                self.bridge()
            }
        };
        self.build_exit_tail();
    }

    fn take_parameters(&mut self, variant: &Variant) {
        let mut parts = self.builder.body.block(Body::ENTRY).parameters.clone().into_iter().skip(1);
        for (index, form) in (0..).zip(&variant.parameters) {
            if let Some(form) = form {
                let ty = self.shared.prediction.parameter(variant.function, Reg(index));
                let parts: Vec<V> = parts.by_ref().take(form.types().len()).collect();
                self.env.registers[index as usize] = self.assemble(*form, &parts, Tags::ANY | Tag::Unset, ty);
            }
        }
    }

    fn run_gate(&mut self, gate: Gate) -> Flow {
        let (function, next) = (self.frame.function, Pc(gate.pc.0 + 1));
        if let Some(header) = gate.header {
            self.frame.region = header..function.loop_end(header);
        }
        let is_after_call = function.op(gate.pc).call_result().is_some();
        (self.frame.pc, self.frame.performed) = (next, gate.pc);
        self.load_gate_frame(if is_after_call { next } else { gate.pc })?;
        match gate.header {
            Some(header) => {
                if is_after_call {
                    self.run_partial_turn(header, next)?;
                }
                let _ = self.run_loop(header);
                Err(Dead)
            }
            None if self.plan.is_thrifty && next == forwarding::BODY => self.forward(),
            None => self.run(Ok(()), next, self.frame.region.end),
        }
    }

    /// Reads the registers that the body needs, and checks that they hold what is predicted at `pc`.
    fn load_gate_frame(&mut self, pc: Pc) -> Flow {
        let Some((frame, _)) = self.gate_frame else { return Ok(()) };
        let mut is_read = vec![false; self.env.registers.len()];
        for instruction in &self.frame.function.code[self.frame.region.start.index()..self.frame.region.end.index()] {
            instruction.op.reads().for_each(|register| is_read[register.index()] = true);
        }
        let live = self.live_registers(self.frame.pc);
        for register in live.iter().copied() {
            let [head, payload] = self.builder.load_words(frame, register.index() * abi::VALUE_SIZE);
            let ty = self.shared.prediction.register(self.frame.id, pc, register);
            self.env.registers[register.index()] = Val { head, payload, tags: Tags::ANY | Tag::Unset, ty };
        }
        // Only the live registers are known to be what the frame holds.
        let unknown = Val { head: V::NONE, ..self.null() };
        let held =
            (0..).zip(&self.env.registers).map(|(index, val)| if live.contains(&Reg(index)) { *val } else { unknown });
        self.gate_frame = Some((frame, held.collect()));
        for register in live.into_iter().filter(|register| is_read[register.index()]) {
            let val = self.env.registers[register.index()];
            if val.ty.tags.0.count_ones() <= 2 {
                self.expect(val, val.ty.tags)?;
            }
        }
        Ok(())
    }

    fn live_registers(&self, pc: Pc) -> Vec<Reg> {
        let depth = self.frame.function.code[pc.index()].depth;
        (0..depth).map(Reg).filter(|register| self.frame.liveness.is_live(pc, *register)).collect()
    }

    fn op(&self) -> &'a Op {
        self.frame.function.op(self.frame.pc)
    }

    fn origin(&self) -> Origin {
        Origin::Op(self.frame.id, self.frame.pc)
    }

    fn get(&mut self, operand: Operand) -> Val {
        match operand {
            Operand::Reg(register) => self.refined(self.env.registers[register.index()]),
            Operand::Constant(id) => {
                let [head, payload] = self.builder.constant_words(self.program, id);
                let constant = self.program.tables.constants[id.index()];
                if let Constant::Text(text) = constant {
                    self.constant_texts.insert(payload, text);
                }
                let tag = constant.tag();
                Val { head, payload, tags: tag.into(), ty: Ty::of(tag) }
            }
        }
    }

    fn get_all(&mut self, operands: &[Operand]) -> Vec<Val> {
        operands.iter().map(|operand| self.get(*operand)).collect()
    }

    /// Makes it the current operation's result.
    fn give(&mut self, result: Val) -> Flow {
        if let Some(dst) = self.op().dst() {
            self.env.registers[dst.index()] = result;
        }
        Ok(())
    }
}

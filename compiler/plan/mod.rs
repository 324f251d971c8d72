//! Decides which code is worth specialising and where its gates go, and makes the program's image.
//!
//! The plan is the same for the JIT and for an object file, unless the program is so large that it is built thriftily.

pub mod explain;
pub mod limits;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub mod profile;
pub mod updates;

use crate::ir::{Callers, Function, FunctionId, FunctionKind, Op, Pc, Program};
use crate::predict::Prediction;
use cog_runtime::abi::{Shape, TestMode};
use cog_runtime::image::{FunctionInfo, GateId, Image, OpInfo, Updates};
use limits::{LONGEST_REGION, MOST_GATES_AFTER_CALLS, MOST_REGISTERS, SHORTEST_REGION};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug)]
pub struct Gate {
    pub function: FunctionId,
    /// A `Start`, a `Loop`, or a call. Specialised code takes over after that operation.
    pub pc: Pc,
    /// The loop that its body covers, or none for the rest of the function.
    pub header: Option<Pc>,
}

#[derive(Clone, Default)]
pub struct Setting {
    pub mode: TestMode,
    /// A host can call any function, as often as it likes and with anything.
    pub is_hosted: bool,
    /// How many layouts have objects already, from the plan before this one. Their shapes cannot change.
    pub fixed_layouts: usize,
    /// Those of the plan before this one, whose functions are in the program.
    pub updates: Option<Updates>,
}

#[derive(Clone)]
pub struct Plan {
    pub program: Program,
    pub shapes: Vec<Shape>,
    pub gates: Vec<Gate>,
    gates_by_place: FxHashMap<(FunctionId, Pc), GateId>,
    /// For each function, whether it may be inlined or get a specialised body.
    pub is_specialised: Vec<bool>,
    /// For each function, whether it loops or is called again and again.
    pub is_hot: Vec<bool>,
    pub mode: TestMode,
    pub is_hosted: bool,
    /// Each function is compiled about once, where otherwise inlining and gates make several copies of it.
    pub is_thrifty: bool,
    /// Only under `--explain`.
    pub tally: Option<std::sync::Arc<explain::Tally>>,
    /// Only under `--profile`.
    pub profile: Option<std::sync::Arc<profile::Profile>>,
    updates: Option<Updates>,
}

impl Plan {
    /// The error is for the user, and has no place in a script.
    pub fn new(mut program: Program, setting: Setting) -> Result<(Plan, Prediction), String> {
        let Setting { mode, is_hosted, fixed_layouts, updates } = setting;
        limits::check_size(&program)?;
        let updates = updates::add_updates(&mut program, updates);
        crate::outline::extend(&mut program);
        crate::ir::verify(&program).map_err(|fault| format!("internal compiler error: {fault}"))?;
        let prediction = Prediction::of(&program, updates.as_ref(), is_hosted);
        prediction.widen_fields(&mut program, fixed_layouts);

        let calls = CallGraph::new(&program, &prediction);
        let (repeats, waits) = (calls.repeating(&program, &prediction), calls.waiting(&prediction));
        let mut plan = Plan {
            shapes: program.tables.layouts.iter().map(Shape::of).collect(),
            gates: Vec::new(),
            gates_by_place: FxHashMap::default(),
            is_specialised: Vec::new(),
            is_hot: Vec::new(),
            is_thrifty: mode == TestMode::Suspend,
            tally: None,
            profile: None,
            program,
            mode,
            is_hosted,
            updates,
        };
        let mut all_resumed = Vec::new();
        for (index, function) in plan.program.functions.iter().enumerate() {
            // Test modes treat all code as hot, so that small scripts reach the specialiser.
            let repeats = repeats[index]
                || mode != TestMode::Off
                || is_hosted && function.signature.kind != FunctionKind::TopLevel;
            let fits = function.registers <= MOST_REGISTERS && mode != TestMode::Generic;
            let is_whole = fits && repeats && function.code.len() <= LONGEST_REGION;
            let mut resumed: Vec<Pc> =
                calls.callees[index].iter().filter(|call| waits[call.1.index()]).map(|call| call.0).collect();
            resumed.extend(&prediction.summaries[index].unwinding_calls);
            resumed.sort_unstable();
            resumed.dedup();
            if fits {
                plan.gates.extend(gates_of(FunctionId::new(index), function, is_whole, &resumed));
            }
            plan.is_specialised.push(is_whole);
            plan.is_hot.push(repeats || function.ops().any(|(_, op)| matches!(op, Op::Loop { .. })));
            all_resumed.push(resumed);
        }
        crate::outline::note_waits(&mut plan.program, all_resumed);
        plan.gates_by_place = (0..).zip(&plan.gates).map(|(id, gate)| ((gate.function, gate.pc), GateId(id))).collect();
        Ok((plan, prediction))
    }

    /// The setting for planning this program again, once more has been linked into it.
    pub fn next_setting(&self) -> Setting {
        Setting {
            mode: self.mode,
            is_hosted: self.is_hosted,
            fixed_layouts: self.shapes.len(),
            updates: self.updates.clone(),
        }
    }

    /// A JIT compiles only what is hot, but a build compiles everything.
    pub fn for_building(self) -> Plan {
        let size: usize = self.program.functions.iter().map(|function| function.code.len()).sum();
        Plan { is_thrifty: self.is_thrifty || size > limits::LARGEST_BUILT_IN_FULL, ..self }
    }

    pub fn gate_at(&self, function: FunctionId, pc: Pc) -> Option<GateId> {
        self.gates_by_place.get(&(function, pc)).copied()
    }

    /// It has no exits yet: they come with the specialised bodies.
    pub fn image(&self) -> Image {
        let describe = |(index, function): (usize, &Function)| {
            let ops = function.code.iter().enumerate().map(|(pc, instruction)| {
                let result = instruction.op.call_result();
                let gate = result.and_then(|_| self.gate_at(FunctionId::new(index), Pc::new(pc)));
                OpInfo {
                    place: instruction.place,
                    handler: instruction.handler,
                    depth: instruction.depth,
                    result,
                    gate,
                    can_be_done_over: instruction.op.can_be_done_over(),
                }
            });
            let (signature, handlers) = (function.signature.clone(), function.handlers.clone());
            FunctionInfo { signature, registers: function.registers, handlers, ops: ops.collect() }
        };
        let fields = self.program.tables.layouts.iter().map(|layout| layout.fields.len() as u32).max().unwrap_or(0);
        Image {
            tables: self.program.tables.clone(),

            functions: self.program.functions.iter().enumerate().map(describe).collect(),
            gates: self.gates.iter().map(|gate| gate.function).collect(),
            exits: Vec::new(),
            largest_frame: self.program.functions.iter().map(|function| function.registers).max().unwrap_or(0) + fields,
            updates: self.updates.clone(),
            survey: None,
            outline: self.program.outline.clone(),
        }
    }
}

/// `resumed` are the calls after which a thread may go on from its heap frames.
fn gates_of(id: FunctionId, function: &Function, is_whole: bool, resumed: &[Pc]) -> Vec<Gate> {
    let loops = function.enclosing_loops();
    let gate = |pc: Pc| Gate { function: id, pc, header: loops[pc.index()] };
    let fits = |gate: &Gate| match gate.header {
        Some(header) => function.loop_end(header).index() - header.index() <= LONGEST_REGION,
        None => is_whole && (gate.pc == Pc(1) || function.code.len() - gate.pc.index() > SHORTEST_REGION),
    };
    let headers = function.ops().filter(|(_, op)| matches!(op, Op::Start | Op::Loop { .. })).map(|(pc, _)| gate(pc));
    let mut after_calls: Vec<Gate> = resumed.iter().map(|pc| gate(*pc)).filter(fits).collect();
    after_calls.sort_by_key(|gate| gate.header.is_none());
    headers.filter(fits).chain(after_calls.into_iter().take(MOST_GATES_AFTER_CALLS)).collect()
}

struct CallGraph {
    callees: Vec<Vec<(Pc, FunctionId)>>,
}

impl CallGraph {
    fn new(program: &Program, prediction: &Prediction) -> CallGraph {
        let callees = program.functions.iter().zip(&prediction.summaries).map(|(function, summary)| {
            let direct = function.ops().filter_map(|(pc, op)| match op {
                Op::Call { function, .. } => Some((pc, *function)),
                _ => None,
            });
            direct.chain(summary.callees.iter().copied()).collect()
        });
        CallGraph { callees: callees.collect() }
    }

    /// For each function, whether a loop, recursion or the driver leads to it.
    fn repeating(&self, program: &Program, prediction: &Prediction) -> Vec<bool> {
        // Take away the functions that only run-once code calls, until none is left to take.
        let mut reasons: Vec<usize> =
            prediction.summaries.iter().map(|summary| summary.is_called_back.into()).collect();
        self.callees.iter().flatten().for_each(|(_, callee)| reasons[callee.index()] += 1);
        let mut once: Vec<usize> = (0..reasons.len()).filter(|index| reasons[*index] == 0).collect();
        while let Some(caller) = once.pop() {
            let loops = program.functions[caller].enclosing_loops();
            for (_, callee) in self.callees[caller].iter().filter(|(pc, _)| loops[pc.index()].is_none()) {
                reasons[callee.index()] -= 1;
                once.extend((reasons[callee.index()] == 0).then_some(callee.index()));
            }
        }
        reasons.into_iter().map(|count| count > 0).collect()
    }

    /// For each function, whether a call of it may hand the thread to the driver.
    fn waiting(&self, prediction: &Prediction) -> Vec<bool> {
        let callers = Callers::of(self.callees.iter().map(|calls| calls.iter().map(|(_, callee)| callee.index())));
        let mut waits: Vec<bool> =
            prediction.summaries.iter().map(|summary| !summary.unwinding_calls.is_empty()).collect();
        callers.spread(&mut waits, |waits| waits);
        waits
    }
}

//! Turns bodies into machine code in a Cranelift module, which is the JIT's memory or an object file.

#[cfg(feature = "player")]
pub mod game_start;
pub mod jit;
mod known_code;
mod lower;
mod machine_code;
pub mod object;
mod platform;
mod target;
mod unwind;

pub use known_code::KnownCode;
pub use platform::Platform;

use crate::generic;
use crate::ir::FunctionId;
use crate::plan::Plan;
use crate::predict::Prediction;
use crate::specialise::Specialiser;
use crate::ssa::{self, Body, BodyId, Builder, Callee, Convention, End, Type};
use cog_runtime::abi::{self, TestMode};
use cog_runtime::image::{Exit, GateId};
use cog_runtime::inspect::Traps;
use cranelift_module::{FuncId, Linkage, Module};
use lower::Link;
use machine_code::Lowered;
use rustc_hash::FxHashMap;
use std::fmt::Write;
use target::{Effort, Target};

/// The single-pass allocator gives nearly every value a stack slot of its own, so a larger body's frame might
/// not fit on a host's stack. The other allocator takes quadratic time on bodies of many thousand operations.
const MOST_NODES_ON_A_SMALL_STACK: usize = 2000;

/// What to write out about each body as it is compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub enum Listing {
    Ir,
    Clif,
    Assembly,
}

/// Not local, because linking drops the local symbols, which are the runtime's and a tenth of a small executable.
const BODY_LINKAGE: Linkage = Linkage::Hidden;

struct Generator<M> {
    module: M,
    target: Target,
    plan: Plan,
    specialiser: Specialiser,
    links: FxHashMap<Link, FuncId>,
    /// The bodies that are called by compiled code, and are not compiled yet.
    owed: Vec<(Link, FuncId)>,
    /// The bodies that Cranelift has yet to compile.
    lowered: Vec<Lowered>,
    listing: Option<(Listing, String)>,
}

/// A name that is safe in any object format, whatever the script's names hold.
fn symbol(kind: &str, label: &str) -> String {
    let safe = |character: char| if character.is_ascii_alphanumeric() { character } else { '_' };
    format!("cog_{kind}_{}", label.chars().map(safe).collect::<String>())
}

impl<M: Module> Generator<M> {
    fn new(module: M, target: Target, plan: Plan, prediction: Prediction) -> Generator<M> {
        let (specialiser, links) = (Specialiser::new(prediction), FxHashMap::default());
        Generator { module, target, plan, specialiser, links, owed: Vec::new(), lowered: Vec::new(), listing: None }
    }

    fn generic_body(&mut self, function: FunctionId, traps: Option<&Traps>) -> Result<FuncId, String> {
        if let Some((Listing::Ir, text)) = &mut self.listing {
            self.plan.program.dump_function(function, text);
            text.push('\n');
        }
        let body = generic::build(&self.plan, function, traps);
        // Each debugger that attaches has bodies of its own, which need names of their own.
        let numbered = |_| format!("trapping{}", self.module.declarations().get_functions().size_hint().0);
        let (id, effort) =
            self.declare_generic(traps.map(numbered).as_deref().unwrap_or("generic"), function, &body)?;
        self.lower(id, &body, effort).map(|()| id)
    }

    fn declare_generic(&mut self, kind: &str, function: FunctionId, body: &Body) -> Result<(FuncId, Effort), String> {
        let needs_small_frame = self.plan.is_hosted && body.nodes.len() > MOST_NODES_ON_A_SMALL_STACK;
        let is_quick = !generic::is_tuned(&self.plan, function) && !needs_small_frame;
        let id = self.declare(&symbol(kind, &self.plan.program.label(function)), body)?;
        Ok((id, if is_quick { Effort::Least } else { Effort::Moderate }))
    }

    /// Also lowers every specialised function that the body leads to.
    fn gate_body(&mut self, gate: GateId, exits: &mut Vec<Exit>) -> Result<Option<FuncId>, String> {
        let Some(body) = self.specialiser.gate_body(&self.plan, gate, exits) else { return Ok(None) };
        let place = self.plan.gates[gate.index()];
        let label = format!("{}_at_{}", self.plan.program.label(place.function), place.pc.0);
        let id = self.declare(&symbol("gate", &label), &body)?;
        self.lower(id, &body, Effort::Most)?;
        while let Some((link, id)) = self.owed.pop() {
            let body = match link {
                Link::Body(body) => self.specialiser.function_body(&self.plan, body, exits),
                Link::RareCallStub => rare_call_stub(),
            };
            self.lower(id, &body, Effort::Most)?;
        }
        Ok(Some(id))
    }

    fn declare(&mut self, name: &str, body: &Body) -> Result<FuncId, String> {
        let signature = lower::signature(self.module.isa(), body.convention, &body.parameter_types(), &body.results);
        self.module.declare_function(name, BODY_LINKAGE, &signature).map_err(internal)
    }

    fn declare_link(&mut self, link: Link) -> FuncId {
        if let Some(id) = self.links.get(&link) {
            return *id;
        }
        let (name, convention, parameters, results) = match link {
            Link::Body(id @ BodyId(number)) => {
                let variant = self.specialiser.variant(id);
                let name = symbol("fast", &format!("{}_{number}", self.plan.program.label(variant.function)));
                (
                    name,
                    Convention::Internal,
                    [vec![Type::Int], variant.parameter_types()].concat(),
                    variant.result_types(),
                )
            }
            Link::RareCallStub => {
                (symbol("rare", "call"), Convention::SavesEverything, rare_call_stub().parameter_types(), Vec::new())
            }
        };
        let signature = lower::signature(self.module.isa(), convention, &parameters, &results);
        let id =
            self.module.declare_function(&name, BODY_LINKAGE, &signature).expect("each link has a name of its own");
        self.links.insert(link, id);
        self.owed.push((link, id));
        id
    }

    fn lower(&mut self, id: FuncId, body: &Body, effort: Effort) -> Result<(), String> {
        let name = self.module.declarations().get_function_decl(id).linkage_name(id).into_owned();
        if cfg!(debug_assertions) || self.plan.mode != TestMode::Off || self.listing.is_some() {
            ssa::verify(body).map_err(|fault| internal(format!("{name}: {fault}")))?;
        }
        let isa = self.target.isa(effort);
        let function = lower::lower(body, &*isa, &mut |link, function| {
            let callee = self.declare_link(link);
            self.module.declare_func_in_func(callee, function)
        });
        let _ = match &mut self.listing {
            Some((Listing::Ir, text)) if effort == Effort::Most => writeln!(text, "{name}:\n{body}"),
            Some((Listing::Clif, text)) => writeln!(text, "; {name}\n{function}"),
            _ => Ok(()),
        };
        let wants_assembly = matches!(self.listing, Some((Listing::Assembly, _)));
        let alignment = if effort == Effort::Most { 64 } else { 16 };
        self.lowered.push(Lowered { id, name, function, isa, alignment, wants_assembly });
        Ok(())
    }
}

fn internal(fault: impl std::fmt::Display) -> String {
    format!("internal compiler error: {fault}")
}

/// Calls the helper whose address it is given. In the C convention no float register survives a
/// call, so one that is hardly ever made would still push a loop's values onto the stack.
fn rare_call_stub() -> Body {
    let (mut builder, parameters) =
        Builder::new(Convention::SavesEverything, &[Type::Int; 1 + lower::RARE_ARGUMENTS], Vec::new());
    let result = builder.call(Callee::Address, parameters, &[Type::Int])[0];
    builder.store(Body::WORLD, abi::DUMP, result);
    builder.end(End::Return(Vec::new()));
    builder.body
}

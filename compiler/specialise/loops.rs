//! Loops: what their headers assume, and peeling.
//!
//! A header assumes that each register keeps its tags and each known place keeps its value. Where
//! the back edge says otherwise, a hint records it and the body is built again.
//!
//! Guards and loads are hoisted by peeling: the first turn is built apart, before the header, so
//! whatever it checked and the loop does not change is known in every later turn. Nothing is
//! checked that the loop would not have checked. Peeling also lets `var x = 0` be a float from the
//! second turn on.

use super::memory::{Class, Known};
use super::paths::Env;
use super::values::{Form, Val};
use super::{Dead, Flow, Pass};
use crate::ir::{Op, Pc, Reg, Tags};
use crate::ssa::Block;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;

/// In operations, those of inlined calls included.
const LONGEST_PEELED: usize = 250;

/// How much is still known of a class of places after a turn.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    #[default]
    None,
    /// The value is another one, but is known.
    Value,
    /// Only the tag is known.
    AllButTag,
    All,
}

#[derive(Clone, Default)]
struct LoopHints {
    /// None until the loop has been measured.
    is_peeled: Option<bool>,
    /// The registers that change, with the tags that turns leave in them.
    registers: FxHashMap<Reg, Tags>,
    memory: FxHashMap<Class, Change>,
}

#[derive(Default)]
pub struct Hints {
    loops: FxHashMap<u64, LoopHints>,
    /// The allocations that must be made.
    pub escaping: FxHashSet<u64>,
    has_news: bool,
}

impl Hints {
    pub fn note_escape(&mut self, site: u64) {
        self.escaping.insert(site);
        self.has_news = true;
    }

    /// Whether the last pass assumed something that turned out false.
    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }
}

/// The state that a loop's header assumes, and which parts of it are the header's parameters.
struct Header {
    block: Block,
    env: Env,
    live: Vec<Reg>,
    hints: LoopHints,
}

pub fn nested_context(outer: u64, step: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one((outer, step))
}

impl Pass<'_> {
    /// The paths that leave the loop are pending afterwards, so none goes on from here.
    pub(super) fn run_loop(&mut self, pc: Pc) -> Flow {
        let key = nested_context(self.frame.context, pc);
        let hints = self.hints.loops.entry(key).or_default().clone();
        if hints.is_peeled == Some(true) {
            self.run_partial_turn(pc, Pc(pc.0 + 1))?;
        }
        let before = (self.ops_walked, self.loops_walked, self.opaque_calls);
        let header = self.open_header(pc, hints);
        let turn = self.run_turn(pc, Pc(pc.0 + 1));
        let (is_innermost, is_opaque) = (self.loops_walked == before.1, self.opaque_calls > before.2);
        self.loops_walked += 1;
        turn?;

        let changes_type = header.live.iter().any(|register| {
            let tags = self.refined(self.env.registers[register.index()]).tags;
            tags.only().is_some() && tags != header.env.registers[register.index()].tags
        });
        let mut hints = self.close_loop(header);
        if hints.is_peeled.is_none() {
            let is_peeled =
                self.ops_walked - before.0 <= LONGEST_PEELED && (changes_type || is_innermost && !is_opaque);
            if is_peeled {
                hints = LoopHints::default();
                self.hints.has_news = true;
            }
            hints.is_peeled = Some(is_peeled);
        }
        self.hints.loops.insert(key, hints);
        Err(Dead)
    }

    /// A turn, or the rest of one, that comes before the loop proper.
    pub(super) fn run_partial_turn(&mut self, header: Pc, from: Pc) -> Flow {
        let outer = self.frame.context;
        self.frame.context = nested_context(outer, (header, from));
        let flow = self.run_turn(header, from);
        self.frame.context = outer;
        flow
    }

    fn run_turn(&mut self, header: Pc, from: Pc) -> Flow {
        let repeat = Pc(self.frame.function.loop_end(header).0 - 1);
        let flow = self.run(Ok(()), from, repeat);
        self.arrive(flow, repeat)?;
        self.frame.pc = repeat;
        self.pay_fuel(None);
        self.env.checkpoint = None;
        Ok(())
    }

    fn open_header(&mut self, pc: Pc, mut hints: LoopHints) -> Header {
        let live = self.live_registers(pc);
        // Saves a pass. A walk's mark is left out: it only changes if the array does. So is an array that a store
        // gives back: after the first turn it is not shared, and stays the same one.
        for instruction in &self.frame.function.code[pc.index()..self.frame.function.loop_end(pc).index()] {
            let mark = match instruction.op {
                Op::Next { walk, .. } => Some(Reg(walk.0 + 2)),
                Op::Builtin { dst, builtin, .. } if super::strict::gives_same_array(builtin) => Some(dst),
                _ => None,
            };
            for register in instruction.op.writes().into_iter().filter(|register| Some(*register) != mark) {
                hints.registers.entry(register).or_default();
            }
        }
        let mut meeting = self.meeting(vec![self.builder.current]);
        let mut env = std::mem::take(&mut self.env);
        for register in &live {
            if let Some(tags) = hints.registers.get(register) {
                let val = self.refined(env.registers[register.index()]);
                let predicted = self.shared.prediction.register(self.frame.id, pc, *register);
                let ty = self.shared.prediction.types.join(val.ty, predicted);
                env.registers[register.index()] = self.phi(&mut meeting, &[val], val.tags | *tags, ty);
            }
        }
        env.memory.retain_mut(|known| {
            match (hints.memory.get(&known.place.class).copied().unwrap_or_default(), known.value) {
                (Change::Value, Some(val)) => {
                    let val = self.refined(val);
                    known.value = Some(self.phi(&mut meeting, &[val], val.tags, val.ty));
                }
                (Change::AllButTag, _) => known.value = None,
                (Change::All, _) => return false,
                _ => {}
            }
            known.tag.is_some() || known.value.is_some()
        });
        let block = meeting.block;
        self.close(meeting);
        (env.checkpoint, env.unpaid_fuel) = (None, 0);
        self.env = env.clone();
        Header { block, env, live, hints }
    }

    /// Jumps back to the header, and gives the hints with whatever it assumed wrongly.
    fn close_loop(&mut self, Header { block, env, live, mut hints }: Header) -> LoopHints {
        let (mut arguments, mut has_news) = (Vec::new(), false);
        for register in live {
            let (assumed, now) = (env.registers[register.index()], self.env.registers[register.index()]);
            let is_phi = hints.registers.contains_key(&register);
            match self.passed_as(now, assumed).filter(|_| is_phi) {
                Some(parts) => arguments.extend(parts),
                None if !is_phi && self.refined(now).is_same(self.refined(assumed)) => {}
                None => {
                    let tags = hints.registers.entry(register).or_default();
                    *tags = *tags | self.refined(now).tags;
                    has_news = true;
                }
            }
        }
        let assumed_changes = hints.memory.clone();
        for assumed in &env.memory {
            let class = assumed.place.class;
            let assumed_change = assumed_changes.get(&class).copied().unwrap_or_default();
            let change = self.change_of(*assumed);
            if change > assumed_change {
                let recorded = hints.memory.entry(class).or_default();
                *recorded = change.max(*recorded);
                has_news = true;
            } else if let Some(phi) = assumed.value.filter(|_| assumed_change == Change::Value) {
                let now = self.env.recall(assumed.place).and_then(|known| known.value);
                arguments.extend(now.and_then(|now| self.passed_as(now, phi)).into_iter().flatten());
            }
        }
        // With news, the arguments may not fit, but this pass is thrown away.
        self.hints.has_news |= has_news;
        self.builder.jump(block, arguments);
        hints
    }

    /// The arguments that pass a value to a header's parameter, if that can hold it.
    fn passed_as(&mut self, now: Val, parameter: Val) -> Option<Vec<crate::ssa::V>> {
        let now = self.refined(now);
        now.tags.within(parameter.tags).then(|| self.parts(now, Form::of(parameter.tags)))
    }

    fn change_of(&mut self, assumed: Known) -> Change {
        let Some(now) = self.env.recall(assumed.place) else { return Change::All };
        match (assumed.value, now.value) {
            _ if assumed.tag.is_some() && self.known_tag(assumed.place) != assumed.tag => Change::All,
            (None, _) => Change::None,
            (Some(before), Some(now)) if self.refined(before).is_same(self.refined(now)) => Change::None,
            (Some(before), Some(now)) if self.refined(now).tags.within(before.tags) => Change::Value,
            _ => Change::AllButTag,
        }
    }
}

//! Guards, and the frame states that let generic code take over when one fails.

use super::values::{Form, Val};
use super::{Dead, Flow, Pass};
use crate::ir::{FunctionId, Pc, Reg, Tags};
use crate::plan::explain::Event;
use crate::predict::Ty;
use crate::ssa::{Block, Body, Builder, End, IntCC, SideExitId, Type, V};
use cog_runtime::abi::{self, Helper, TestMode};
use cog_runtime::image::{Exit, ExitFrame, ExitKind, UnmadeObject, Word};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The live registers of one call, at one operation.
#[derive(Clone)]
pub struct FrameState {
    pub function: FunctionId,
    pub pc: Pc,
    pub registers: Vec<(Reg, Val)>,
}

/// An exit that several guards share. Generic code does over whatever was done since it was made.
pub struct Checkpoint {
    exit: SideExitId,
    /// How many calls were inlined when it was made.
    pub depth: usize,
}

/// What one exit hands to the runtime.
#[derive(Default)]
struct Dump {
    words: Vec<V>,
    positions: FxHashMap<V, u32>,
    objects: Vec<UnmadeObject>,
}

pub struct Exits {
    pub table: Vec<Exit>,
    /// The number that the first of them has in the image.
    first: usize,
    /// Takes an exit's number and a call's status, and has the runtime rebuild the frames.
    tail: Block,
    pub is_too_large: bool,
}

impl Exits {
    pub fn new(builder: &mut Builder, first: usize) -> Exits {
        let tail = builder.new_block(Body::ENTRY, true);
        (0..2).for_each(|_| _ = builder.parameter(tail, Type::Int));
        Exits { table: Vec::new(), first, tail, is_too_large: false }
    }
}

impl Pass<'_> {
    fn frame_state(&self, pc: Pc, live: Vec<Reg>) -> FrameState {
        let held = self.gate_frame.as_ref().filter(|_| self.callers.is_empty()).map(|(_, held)| held);
        let registers = live.into_iter().map(|register| (register, self.env.registers[register.index()]));
        let changed = registers.filter(|(register, val)| held.is_none_or(|held| !held[register.index()].is_same(*val)));
        FrameState { function: self.frame.id, pc, registers: changed.collect() }
    }

    /// The state while the current operation's call is under way.
    pub(super) fn state_in_call(&self) -> FrameState {
        let (pc, function, liveness) = (self.frame.pc, self.frame.function, &self.frame.liveness);
        let is_needed = |register: &Reg| liveness.outlives_call(function, pc, *register);
        self.frame_state(pc, (0..function.code[pc.index()].depth).map(Reg).filter(is_needed).collect())
    }

    /// Says where the runtime will find a value's two words.
    fn describe(&mut self, val: Val, dump: &mut Dump) -> (Word, Word) {
        let val = self.refined(val);
        let [head, payload] = self.stored_words(val);
        (self.describe_word(head, dump), self.describe_word(payload, dump))
    }

    fn describe_word(&mut self, word: V, dump: &mut Dump) -> Word {
        if let Some(bits) = self.builder.bits(word) {
            return Word::Known(bits as u64);
        } else if let Some(position) = dump.positions.get(&word) {
            return Word::Dumped(*position);
        }
        let (position, contents) = (dump.words.len() as u32, self.unmade_contents(word));
        dump.positions.insert(word, position);
        dump.words.push(if contents.is_some() { self.builder.int(0) } else { word });
        if let Some((layout, values)) = contents {
            let values = values.into_iter().map(|value| self.describe(value, dump)).collect();
            dump.objects.push(UnmadeObject { position, layout, values });
        }
        Word::Dumped(position)
    }

    fn side_exit(&mut self, kind: ExitKind, innermost: FrameState, status: V) -> SideExitId {
        let (mut dump, mut frames) = (Dump::default(), Vec::new());
        for state in self.callers.clone().into_iter().chain([innermost]) {
            let mut registers = Vec::new();
            for (register, val) in state.registers {
                let (head, payload) = self.describe(val, &mut dump);
                registers.push((register, head, payload));
            }
            frames.push(ExitFrame { function: state.function, pc: state.pc, registers });
        }
        let Dump { words: dump, objects, .. } = dump;
        self.exits.is_too_large |= dump.len() > abi::MAX_DUMPED;
        let number = self.builder.size(self.exits.first + self.exits.table.len());
        self.exits.table.push(Exit { kind, in_place: self.gate_frame.is_some(), frames, objects });
        self.builder.side_exit(dump, self.exits.tail, vec![number, status])
    }

    fn exit_before(&mut self, kind: ExitKind, pc: Pc) -> SideExitId {
        let (state, status) = (self.frame_state(pc, self.live_registers(pc)), self.builder.int(0));
        self.side_exit(kind, state, status)
    }

    fn checkpoint(&mut self) -> SideExitId {
        if self.env.checkpoint.is_none() {
            let exit = self.exit_before(ExitKind::Guard, self.frame.pc);
            self.env.checkpoint = Some(Rc::new(Checkpoint { exit, depth: self.callers.len() }));
        }
        self.env.checkpoint.as_ref().map(|checkpoint| checkpoint.exit).expect("it was just made")
    }

    /// Must follow whatever a script could notice being done twice. The exits that guards shared until now would do it over.
    pub(super) fn note_effect(&mut self) {
        self.env.checkpoint = None;
    }

    /// Generic code does the current operation instead, unless the condition holds.
    /// Nothing that a script can see may have been done for the operation yet.
    pub(super) fn guard(&mut self, condition: V) -> Flow {
        match self.builder.as_bool(condition) {
            Some(true) => Ok(()),
            Some(false) => Err(self.exit()),
            None => {
                let exit = self.checkpoint();
                self.tally_exit_unless(condition);
                self.guard_by(condition, exit);
                Ok(())
            }
        }
    }

    /// A helper that fails has changed nothing, so generic code can do it over and meet the error.
    /// One that succeeds may have, so this exit is never forced.
    pub(super) fn require_success(&mut self, status: V) {
        let has_succeeded = self.builder.compare_int(IntCC::NotEqual, status, abi::UNWINDING as i64);
        let exit = self.checkpoint();
        self.tally_exit_unless(has_succeeded);
        self.builder.guard(has_succeeded, exit);
    }

    fn guard_by(&mut self, condition: V, exit: SideExitId) {
        if self.plan.mode == TestMode::Exits {
            let chance = self.builder.size(self.shared.exit_chances);
            self.shared.exit_chances += 1;
            let answer = self.builder.helper(Helper::ForcesExit, &[chance]);
            let stays = self.builder.compare_int(IntCC::Equal, answer, 0);
            self.builder.guard(stays, exit);
        }
        self.builder.guard(condition, exit);
    }

    /// Leaves the current operation to generic code.
    pub(super) fn exit(&mut self) -> Dead {
        let exit = self.checkpoint();
        self.tally(Event::Exited);
        self.builder.make_cold();
        self.builder.end(End::Exit(exit));
        Dead
    }

    /// For running out of fuel or stack, which is no failure of a prediction.
    pub(super) fn pause_unless(&mut self, condition: V) {
        let exit = self.exit_before(ExitKind::Planned, self.frame.pc);
        self.guard_by(condition, exit);
    }

    /// Brings a gate's own frame up to date and returns, which is quicker than an exit. Gives none inside an inlined call.
    fn leave_in_place(&mut self, state: FrameState, status: u64) -> Option<Dead> {
        let frame = self.gate_frame.as_ref().filter(|_| self.callers.is_empty())?.0;
        for (register, val) in state.registers {
            self.store_all(frame, register.index() * abi::VALUE_SIZE, &[val]);
        }
        let status = self.builder.int((status + u64::from(state.pc.0)) as i64);
        self.builder.end(End::Return(vec![status]));
        Some(Dead)
    }

    pub(super) fn leave_for(&mut self, pc: Pc) -> Flow {
        self.leave_in_place(self.frame_state(pc, self.live_registers(pc)), abi::CONTINUE).map_or(Ok(()), Err)?;
        let exit = self.exit_before(ExitKind::Planned, pc);
        self.builder.end(End::Exit(exit));
        Err(Dead)
    }

    /// After a call that may have unwound, or given a result of another type.
    pub(super) fn check_call(&mut self, status: V) {
        let exit = self.side_exit(ExitKind::Call, self.state_in_call(), status);
        let has_returned = self.builder.compare_int(IntCC::Equal, status, abi::RETURNED as i64);
        self.builder.guard(has_returned, exit);
    }

    /// After a call that always unwinds.
    pub(super) fn leave_in_call(&mut self, status: V) -> Flow {
        self.leave_in_place(self.state_in_call(), abi::SUSPENDED).map_or(Ok(()), Err)?;
        let exit = self.side_exit(ExitKind::Call, self.state_in_call(), status);
        self.builder.end(End::Exit(exit));
        Err(Dead)
    }

    pub(super) fn build_exit_tail(&mut self) {
        self.builder.current = self.exits.tail;
        let parameters = self.builder.body.block(self.exits.tail).parameters.clone();
        let frame = self.gate_frame.as_ref().map(|(frame, _)| *frame).unwrap_or_else(|| self.builder.int(0));
        let status = self.builder.helper(Helper::Leave, &[parameters[0], frame, parameters[1]]);
        let Some(form) = self.result else { return self.builder.end(End::Return(vec![status])) };

        // A result of the predicted type is returned as usual, or one exit would cause another in each caller.
        let [head, payload] = self.builder.load_words(Body::WORLD, abi::RESULT);
        let result = Val { head, payload, tags: Tags::ANY, ty: Ty::UNKNOWN };
        let tags = if let Form::Unboxed(tag) = form { tag.into() } else { Tags::ANY };
        let (fits, has_returned) =
            (self.has_tags(result, tags), self.builder.compare_int(IntCC::NotEqual, status, abi::UNWINDING as i64));
        let is_usual = self.builder.binary(crate::ssa::Binary::And, has_returned, fits);
        let returned = self.builder.int(abi::RETURNED as i64);
        let status = self.builder.select(is_usual, returned, status);
        let parts = self.parts(Val { tags, ..result }, form);
        self.builder.end(End::Return([vec![status], parts].concat()));
    }
}

//! Checks a thread from outside: that each frame stands where its code can go on, and holds what that code trusts.

use super::super::Frame;
use super::super::unwind::Reason;
use crate::heap::{Array, Object, Thread, ThreadFlag, ThreadState, Value};
use crate::image::{Fact, FunctionId, Handler, HandlerKind, Pc, Reg};
use crate::wire::{Audit, Mark, Refusal, ensure};

impl Audit<'_> {
    pub fn thread(&mut self, thread: Thread) -> Result<(), Refusal> {
        self.visit(thread.owner().into())?;
        self.waiting_list(thread.awaiters())?;
        match thread.result() {
            record if thread.state() == ThreadState::Failed && record.as_array().is_some() => self.record(record)?,
            result => self.visit(result)?,
        }
        if thread.has(ThreadFlag::Timer) {
            return (0..thread.slot_count()).try_for_each(|slot| self.visit(thread.slot(slot)));
        }
        thread.frames().try_for_each(|(frame, start)| self.frame(thread, frame, start))
    }

    fn frame(&mut self, thread: Thread, frame: Frame, start: usize) -> Result<(), Refusal> {
        let (image, catalogue, pc) = (&self.world.image, std::sync::Arc::clone(&self.catalogue), frame.pc);
        let facts =
            catalogue.survey.facts.get(frame.function.index()).ok_or(Refusal::Corrupt("a frame has no function"))?;
        let function = image.function(frame.function);
        let register =
            |register: Reg| if register.0 < frame.depth { thread.slot(start + register.index()) } else { Value::NULL };
        let own = &facts[..facts.partition_point(|fact| *fact < Fact::Resumes(Pc(0)))];
        let is_sound = match frame.in_call {
            true => {
                let is_held = |fact: &Fact| match *fact {
                    Fact::Register(which, trust, from, to) if (from..=to).contains(&pc) => {
                        self.holds(trust, register(which))
                    }
                    _ => true,
                };
                facts.binary_search(&Fact::Resumes(pc)).is_ok() && own.iter().all(is_held)
            }
            false => pc == Pc(0) && self.is_context_of(frame.function, register(Reg(0))),
        };
        ensure(is_sound && frame.depth <= function.registers, "a frame does not fit its code")?;

        let outline = image.outline.function(frame.function);
        let point = outline.point_at(pc, frame.in_call).map(|point| &outline.points[point]);
        for which in (0..frame.depth).map(Reg) {
            let value = register(which);
            let is_for =
                |handler: &&Handler| handler.register == which && !matches!(handler.kind, HandlerKind::Catch(_));
            match value.as_array().and_then(|_| function.handlers_at(pc).find(is_for)).map(|handler| handler.kind) {
                Some(HandlerKind::EndOn(_)) => self.guard(value)?,
                Some(_) => self.record(value)?,
                None if value.is_unset() => {
                    let is_left_out = |fact: &Fact| matches!(*fact, Fact::MayBeUnset(it, from, to) if it == which && (from..=to).contains(&pc));
                    let may_be = match frame.in_call {
                        true => {
                            own.iter().any(is_left_out)
                                || point.is_some_and(|point| !point.is_live(which) || point.computes(which))
                        }
                        false => which.0 > function.signature.required,
                    };
                    self.blanks.extend((!may_be).then_some((thread, start + which.index())));
                }
                None => self.visit(value)?,
            }
        }
        Ok(())
    }

    pub fn waiters(&mut self, object: Object) -> Result<(), Refusal> {
        let mut lists = self.world.heap.waiters(object).into_iter().flat_map(|lists| lists.entries());
        lists.try_for_each(|(_, list)| self.waiting_list(list.as_array()))
    }

    fn waiting_list(&mut self, list: Option<Array>) -> Result<(), Refusal> {
        list.into_iter().flat_map(Array::iter).try_for_each(|item| match item.as_thread() {
            Some(thread) => self.visit(thread.into()),
            None => self.guard(item),
        })
    }

    /// An event makes its thread go on from its frames, so that must be one which has frames.
    pub(super) fn guard(&mut self, value: Value) -> Result<(), Refusal> {
        let guard = value.as_array().ok_or(Refusal::Corrupt("an endon is malformed"))?;
        if !self.claim(value, Mark::Guard)? {
            return Ok(());
        }
        let has_frames = |thread: Thread| !thread.has(ThreadFlag::Timer) && thread.state() != ThreadState::Unstarted;
        ensure(guard.at(0).as_thread().is_none_or(has_frames), "an endon is malformed")?;
        guard.iter().try_for_each(|item| self.visit(item))
    }

    /// Of an error or a stop.
    fn record(&mut self, value: Value) -> Result<(), Refusal> {
        let (Some(record), true) = (value.as_array(), self.claim(value, Mark::Record)?) else { return Ok(()) };
        match Reason::from_record(record) {
            Reason::Stop => Ok(()),
            Reason::EndOn(guard) => self.guard(guard.0.into()),
            Reason::Error(_, trace) => {
                let functions = &self.world.image.functions;
                let exists = |(function, pc): &(FunctionId, Pc)| {
                    functions.get(function.index()).is_some_and(|function| pc.index() < function.ops.len())
                };
                ensure(trace.calls.iter().all(exists), "an error's trace is malformed")?;
                record.iter().try_for_each(|item| self.visit(item))
            }
        }
    }
}

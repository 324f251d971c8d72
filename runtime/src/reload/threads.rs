//! Carries a thread: each of its frames moves by itself, since a call only ever gives its caller a value.

use super::carry::Carrier;
use super::routes::{Move, Supply};
use crate::heap::{Array, OutOfMemory, Thread, ThreadFlag, ThreadState, Value};
use crate::image::{FunctionId, FunctionKind, LayoutId, Pc, Role};
use crate::threads::Frame;

type Registers = Vec<(Supply, Option<LayoutId>)>;

impl Carrier<'_> {
    pub(super) fn fill_thread(&mut self, thread: Thread) -> Result<(), OutOfMemory> {
        self.value(thread.owner().into())?;
        self.value(thread.awaiters().into())?;
        let mut result = thread.lasting_result();
        if let Some(record) = result.as_array().filter(|_| thread.state() == ThreadState::Failed) {
            result = self.carried_record(record)?;
        } else {
            result = self.value(result)?;
        }
        thread.set_result(&mut self.world.heap, result);
        if thread.has(ThreadFlag::Timer) {
            return (0..thread.slot_count()).try_for_each(|slot| {
                self.value(thread.slot(slot)).map(|value| thread.set_slot(&mut self.world.heap, slot, value))
            });
        }
        let frames = thread.copy_frames();
        thread.clear_frames();
        let mut is_noted = false;
        for (frame, held) in frames {
            let moved = match self.matching.move_frame(frame, &held) {
                // Only a forged save has such a frame.
                Move::To { function, pc, .. } if pc.index() >= self.world.image.function(function).ops.len() => {
                    Move::Stuck("it stands nowhere in the code".to_owned())
                }
                moved => moved,
            };
            let target = match moved {
                Move::To { function, pc, registers } => Some((function, pc, registers)),
                Move::Dropped => None,
                Move::Stuck(why) => {
                    let kept = self.kept.functions.get(&frame.function).copied();
                    // Old code that the compiler wrote is not worth a word, as long as it is there.
                    let kind = self.matching.old.function(frame.function).kind;
                    let is_told = kept.is_none() || !matches!(kind, FunctionKind::Builtin | FunctionKind::ThreadStart);
                    if is_told && !std::mem::replace(&mut is_noted, true) {
                        self.note_stuck_thread(frame, &why, kept.is_some());
                    }
                    if kept.is_none() && !thread.has(ThreadFlag::StopPending) {
                        thread.set(ThreadFlag::StopPending, true);
                        self.carried.stopped.push(thread);
                    }
                    kept.map(|kept| (kept, frame.pc, self.staying(kept, frame.pc, &held)))
                }
            };
            self.add_frame(thread, frame, &held, target)?;
        }
        if thread.state() == ThreadState::Waiting && thread.has_finally() && !thread.has(ThreadFlag::Observed) {
            self.carried.observed.push(thread);
        }
        Ok(())
    }

    fn staying(&self, kept: FunctionId, pc: Pc, held: &[Value]) -> Registers {
        let mut registers: Registers = held.iter().map(|value| (Supply::Old(*value), None)).collect();
        for holder in self.new.function(kept).holders_at(pc).filter(|holder| holder.register.index() < held.len()) {
            registers[holder.register.index()].1 = holder.layout;
        }
        registers
    }

    fn add_frame(
        &mut self,
        thread: Thread,
        old: Frame,
        held: &[Value],
        target: Option<(FunctionId, Pc, Registers)>,
    ) -> Result<(), OutOfMemory> {
        let before = self.matching.old.function(old.function);
        let in_role = |role: Role| {
            let holders = before.holders_at(old.pc).filter(move |holder| holder.role == role);
            holders.filter_map(|holder| held.get(holder.register.index())?.as_array())
        };
        let supplies = target.as_ref().map_or(&[][..], |(_, _, registers)| registers);
        for guard in in_role(Role::Guard) {
            // Left in its event's list, it would wake the thread for nothing.
            if !supplies.iter().any(|(supply, _)| matches!(supply, Supply::Old(old) if old.as_array() == Some(guard))) {
                self.world.release_guard(guard);
            }
        }
        let Some((function, pc, supplies)) = target else { return Ok(()) };
        let unit = self.new.function(function).unit;
        let mut registers = Vec::with_capacity(supplies.len());
        for (supply, layout) in supplies {
            registers.push(match supply {
                Supply::Old(value) if registers.is_empty() => self.context(before.reads_context, function, value)?,
                Supply::Old(value) if value.is_unset() => value,
                Supply::Old(value) => {
                    match value.as_array().filter(|array| in_role(Role::Pending).any(|r| r == *array)) {
                        Some(record) => self.carried_record(record)?,
                        None => self.held_as(value, layout, unit)?,
                    }
                }
                Supply::First(first) => {
                    let value = self.world.plain_first_value(first)?.into();
                    self.in_cell(value, layout)?
                }
                Supply::Nothing => Value::UNSET,
            });
        }
        let is_top_level = unit.is_some_and(|unit| self.world.image.tables.units[unit.index()].top_level == function);
        if let Some(state) = registers.first().and_then(|state| state.cell()).filter(|_| is_top_level) {
            self.carried.top_levels.insert(state, pc);
        }
        self.world.add_frame(thread, Frame::new(function, pc, old.in_call, registers.len()), &registers)
    }

    /// The record of an error or a stop, with its call trace in the new program's terms.
    fn carried_record(&mut self, record: Array) -> Result<Value, OutOfMemory> {
        let mut items = Vec::new();
        for (index, item) in record.iter().enumerate() {
            if index < 2 {
                items.push(self.value(item)?);
                continue;
            }
            let (function, pc) = item.opaque_parts();
            let (function, pc) = (FunctionId(function), Pc(pc as u32));
            if function.index() < self.matching.old.functions.len() {
                let kept = self.kept.functions.get(&function).map(|kept| (*kept, pc));
                let place = kept.or_else(|| self.matching.place(function, pc));
                items.extend(place.map(|(function, pc)| Value::opaque(function.0, pc.0.into())));
            }
        }
        Ok(self.world.heap.array_of(items)?.into())
    }
}

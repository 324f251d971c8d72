//! Threads, their frames, and the variables that a frame can name.

use super::values::Slot;
use super::{Held, Inspector, Variable};
use crate::heap::{Cell, Heap, Object, Thread, ThreadFlag, ThreadState, Value, View};
use crate::image::{FunctionId, FunctionKind, LayoutKind, Pc, Place, Role, TextId, UnitId, entity_slot};
use crate::world::World;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// From 1 on. It stays a thread's until that has ended and `forget_ended_threads` is called.
pub type ThreadNumber = u32;

#[derive(Default)]
pub struct Numbers {
    /// The host's root for each number. A thread never moves.
    roots: FxHashMap<ThreadNumber, u32>,
    by_thread: FxHashMap<Option<Cell>, ThreadNumber>,
    free: BTreeSet<ThreadNumber>,
}

impl Numbers {
    pub fn release(self, world: &mut World) {
        self.roots.into_values().for_each(|root| _ = world.host.roots.remove(root));
    }
}

#[derive(Clone, Copy)]
pub struct StackFrame {
    pub thread: ThreadNumber,
    pub function: FunctionId,
    pub place: Place,
    /// How many frames its thread has, up to and with it.
    pub height: usize,
    pc: Pc,
    start: usize,
    depth: u32,
}

impl Inspector<'_> {
    fn number(&mut self, thread: Thread) -> ThreadNumber {
        let Numbers { roots, by_thread, free } = &mut *self.numbers;
        *by_thread.entry(Value::from(thread).cell()).or_insert_with(|| {
            let number = free.pop_first().unwrap_or(roots.len() as u32 + 1);
            roots.insert(number, self.world.host.roots.add(thread.into()));
            number
        })
    }

    pub(super) fn thread(&self, number: ThreadNumber) -> Option<Thread> {
        self.world.host.roots.get(*self.numbers.roots.get(&number)?).as_thread()
    }

    pub fn forget_ended_threads(&mut self) {
        let ended: Vec<ThreadNumber> = self.numbers.roots.keys().copied().filter(|it| self.has_ended(*it)).collect();
        for (number, root) in
            ended.into_iter().filter_map(|it| Some((it, self.numbers.roots.remove(&it)?))).collect::<Vec<_>>()
        {
            self.numbers.by_thread.remove(&self.world.host.roots.remove(root).cell());
            self.numbers.free.insert(number);
        }
    }

    pub fn has_ended(&self, number: ThreadNumber) -> bool {
        self.thread(number).is_none_or(|thread| self.world.is_done(thread))
    }

    /// It is at the trap, or has set off the thread that is.
    pub fn is_under_way(&self, number: ThreadNumber) -> bool {
        self.thread(number).is_some_and(|thread| thread.state() == ThreadState::Running)
    }

    /// The height of the running thread's top frame, if that is this thread.
    pub fn height_if_running(&self, number: ThreadNumber) -> Option<usize> {
        self.running.filter(|running| self.thread(number) == Some(*running)).map(Thread::frame_count)
    }

    /// Where the running thread stands.
    pub fn running_place(&self) -> Option<Place> {
        let (frame, _) = self.running?.top_frame()?;
        Some(self.world.image.function(frame.function).ops[frame.pc.index()].place)
    }

    pub fn running_thread(&mut self) -> Option<ThreadNumber> {
        self.running.map(|thread| self.number(thread))
    }

    /// Every thread that has begun and can go on, with a description. Nothing lists those that wait for an event, so it reads the whole heap.
    pub fn threads(&mut self) -> Vec<(ThreadNumber, String)> {
        let mut pending = self.world.collect_with(Heap::collect_and_list_roots);
        let (mut seen, mut found, heap) = (FxHashSet::default(), Vec::new(), &self.world.heap);
        while let Some(value) = pending.pop() {
            let value = value.as_callable().map_or(value, |(_, context)| context);
            if value.as_text().is_some() || !value.cell().is_some_and(|cell| seen.insert(cell)) {
                continue;
            }
            match value.view() {
                View::Array(array) => pending.extend(array.iter().filter(|item| item.cell().is_some())),
                View::Thread(thread) => {
                    pending.extend((0..thread.slot_count()).map(|slot| thread.slot(slot)));
                    pending.extend([thread.owner().into(), thread.awaiters().into(), thread.result()]);
                    found.push(thread);
                }
                View::Map(object) | View::Object(object) => {
                    pending.extend(object.fields(heap));
                    let entries = object.table().into_iter().chain(heap.waiters(object)).flat_map(|it| it.entries());
                    pending.extend(entries.flat_map(|(key, held)| [key, held]));
                }
                _ => {}
            }
        }
        found.retain(|it| it.frame_count() > 0 && !it.has(ThreadFlag::Timer) && !self.world.is_done(*it));
        let mut described: Vec<(String, Thread)> = found.into_iter().map(|it| (self.describe_thread(it), it)).collect();
        described.sort_by(|a, b| a.0.cmp(&b.0));
        let mut numbered: Vec<_> = described.into_iter().map(|(text, thread)| (self.number(thread), text)).collect();
        numbered.sort();
        numbered
    }

    fn is_written(&self, function: FunctionId) -> bool {
        !matches!(self.world.image.function(function).signature.kind, FunctionKind::Builtin | FunctionKind::ThreadStart)
    }

    pub fn function_name(&self, function: FunctionId) -> &str {
        match self.world.image.function(function).signature.kind {
            FunctionKind::TopLevel => "top level",
            _ => &self.world.image.outline.function(function).name,
        }
    }

    fn describe_thread(&self, thread: Thread) -> String {
        let first = thread.frames().map(|(frame, _)| frame.function).filter(|it| self.is_written(*it)).last();
        let name = first.map_or("thread", |function| self.function_name(function));
        let owner = thread.owner().and_then(|owner| owner.get(&self.world.heap, entity_slot::NAME).as_text());
        let owner = owner.map_or_else(String::new, |owner| format!(" of {}", owner.as_str()));
        format!("{name}{owner}{}", if thread.state() == ThreadState::Running { "" } else { " (waiting)" })
    }

    /// Innermost first, without those that no script wrote. Gives none if there is no such thread.
    pub fn frames(&self, number: ThreadNumber) -> Option<impl Iterator<Item = StackFrame>> {
        let thread = self.thread(number)?;
        let frames = thread.frames().zip((1..=thread.frame_count()).rev());
        Some(frames.filter(|((frame, _), _)| self.is_written(frame.function)).map(move |((frame, start), height)| {
            let (function, pc, depth) = (frame.function, frame.pc, frame.depth);
            let place = self.world.image.function(function).ops[pc.index()].place;
            StackFrame { thread: number, function, place, height, pc, start, depth }
        }))
    }

    /// Script code that the debugger ran may have ended the frame.
    fn live_thread(&self, frame: &StackFrame) -> Option<Thread> {
        self.thread(frame.thread).filter(|thread| thread.has_frame(frame.function, frame.pc, frame.start, frame.depth))
    }

    pub(super) fn set_register(&mut self, frame: &StackFrame, register: usize, value: Value) -> Result<(), String> {
        let thread = self.live_thread(frame).ok_or("that call has gone on since the script stopped")?;
        thread.set_slot(&mut self.world.heap, frame.start + register, value);
        Ok(())
    }

    fn is_of_kind(&self, value: Value, kind: LayoutKind) -> Option<Object> {
        value.as_object().filter(|object| self.world.image.tables.layout(object.layout()).kind == kind)
    }

    /// A variable that functions share is in a cell.
    fn variable_or_cell(&mut self, name: &str, value: Value, slot: Slot) -> Variable {
        let Some(cell) = self.is_of_kind(value, LayoutKind::Cell) else { return self.variable(name, value, slot) };
        let slot = if matches!(slot, Slot::Constant) { slot } else { Slot::Field(self.hold(cell.into()), 0) };
        self.variable(name, cell.get(&self.world.heap, 0), slot)
    }

    /// `self`, the captured variables and the locals. One that another hides is left out.
    pub fn locals(&mut self, frame: &StackFrame) -> Vec<Variable> {
        let Some(thread) = self.live_thread(frame) else { return Vec::new() };
        let (outline, context, mut locals) = (self.world.image.outline.clone(), thread.slot(frame.start), Vec::new());
        if self.is_of_kind(context, LayoutKind::Instance).is_some() {
            locals.push(self.variable("self", context, Slot::Constant));
        } else if let Some(captures) = self.is_of_kind(context, LayoutKind::Captures) {
            let holder = self.hold(context);
            for (slot, field) in outline.layout(captures.layout()).fields.iter().enumerate() {
                let value = captures.get(&self.world.heap, slot);
                let slot = if field.name == "self" { Slot::Constant } else { Slot::Field(holder, slot) };
                locals.extend((!field.name.starts_with('<')).then(|| self.variable_or_cell(&field.name, value, slot)));
            }
        }
        let holders = outline.function(frame.function).holders_at(frame.pc);
        let mut holders: Vec<_> = holders.filter(|it| it.is_variable() && it.register.0 < frame.depth).collect();
        holders.sort_by_key(|holder| holder.register);
        for holder in holders {
            let register = holder.register.index();
            let is_constant = holder.role == Role::Constant || register == 0;
            let slot = if is_constant { Slot::Constant } else { Slot::Register(*frame, register) };
            locals.retain(|outer| outer.name != holder.name);
            locals.push(self.variable_or_cell(&holder.name, thread.slot(frame.start + register), slot));
        }
        locals
    }

    /// The object that has the variables of the frame's script or module.
    pub fn state_of(&mut self, frame: &StackFrame) -> Option<Held> {
        let (thread, world) = (self.live_thread(frame)?, &*self.world);
        let unit = world.image.outline.function(frame.function).unit?;
        let context = thread.slot(frame.start).as_object();
        let carried = context.and_then(|context| {
            let slot = world.image.tables.layout(context.layout()).slot_of(TextId::STATE)?;
            context.get(&world.heap, slot).as_object()
        });
        let owners = thread.owner().and_then(|owner| world.script_state(owner));
        let mut states = [world.machine.module_state(unit).as_object(), context, carried, owners].into_iter().flatten();
        let state = states.find(|state| state.layout() == world.image.tables.units[unit.index()].state)?;
        Some(self.hold(state.into()))
    }

    pub fn module(&mut self, unit: UnitId) -> Held {
        self.hold(self.world.machine.module_state(unit))
    }

    /// The entity whose thread it is, or null.
    pub fn owner_of(&mut self, frame: &StackFrame) -> Held {
        self.hold(self.thread(frame.thread).and_then(Thread::owner).into())
    }

    /// `level`, `game` and the modules.
    pub fn globals(&mut self) -> Vec<Variable> {
        let world = &*self.world;
        let mut all =
            vec![("level".to_owned(), world.globals.level.into()), ("game".to_owned(), world.globals.game.into())];
        let units = world.image.outline.units.iter().enumerate().filter(|(_, it)| it.is_module && !it.is_left_over);
        all.extend(units.map(|(index, unit)| (unit.name.clone(), world.machine.module_state(UnitId::new(index)))));
        all.into_iter().map(|(name, value)| self.variable(&name, value, Slot::Constant)).collect()
    }
}

impl Thread {
    fn has_frame(self, function: FunctionId, pc: Pc, start: usize, depth: u32) -> bool {
        let found = self.frames().find(|(_, own_start)| *own_start <= start);
        found.is_some_and(|(own, own_start)| {
            (own.function, own.pc, own_start, own.depth) == (function, pc, start, depth)
        })
    }
}

//! The tasks that are left when a save is made in the middle of a frame: from a host function, or at `quit()`.

use super::super::Task;
use super::{SavedThreads, in_state};
use crate::heap::{Object, Thread, ThreadFlag, ThreadState, Ticket, Value};
use crate::image::{LayoutId, LayoutKind};
use crate::saves::Units;
use crate::wire::{Audit, Decoder, Encoder, Refusal, ensure};
use crate::world::World;

/// What a task's first value must be.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Any,
    /// A thread that has frames, and is not waiting.
    Caller,
    Waiter,
    Thread,
    Guard,
    Entity,
}

macro_rules! kinds {
    ($($kind:ident: $subject:ident,)*) => {
        /// In the order of their numbers in a save.
        #[derive(Clone, Copy, PartialEq)]
        enum Kind { $($kind),* }
        const KINDS: &[(Kind, Subject)] = &[$((Kind::$kind, Subject::$subject)),*];
        fn kind_of(task: Task) -> Kind {
            match task { $(Task::$kind { .. } => Kind::$kind),* }
        }
    };
}

// A new kind goes at the end.
kinds! {
    Resume: Caller, Return: Caller, Await: Caller, Reply: Caller,
    Wake: Waiter, Refuse: Waiter, Join: Waiter,
    Trip: Guard, Stop: Thread, EndTimer: Thread, Collect: Thread,
    Load: Any, TopLevel: Any, EndLoad: Any, Begin: Entity,
    Timers: Any, Updates: Any, EndFrame: Any, Die: Entity, StopThreadsOf: Entity,
}

pub struct SavedTask {
    kind: Kind,
    /// The position of its two values among the roots.
    values: usize,
    numbers: [u32; 2],
}

impl SavedTask {
    /// The job that it waits for.
    pub fn collected(&self, roots: &[Value]) -> Option<Thread> {
        roots[self.values]
            .as_thread()
            .filter(|thread| self.kind == Kind::Collect && thread.state() == ThreadState::Running)
    }
}

impl Encoder<'_> {
    /// Those of all runs become one stack, with the latest run on top.
    pub(super) fn tasks(&mut self) -> Result<(), Refusal> {
        let threads = &self.world.threads;
        let mut runs: Vec<_> = threads.parked.keys().copied().collect();
        let mut tasks: Vec<Task> = Vec::new();
        while let Some(oldest) = (0..runs.len()).min_by_key(|index| runs[*index]) {
            tasks.extend(&threads.parked[&runs.swap_remove(oldest)]);
        }
        tasks.extend(&threads.tasks);
        let is_cancelled =
            |task: &Task| Ticket::from_value(task.values()[0]).is_none_or(|ticket| ticket.holder().is_none());
        tasks.retain(|task| KINDS[kind_of(*task) as usize].1 != Subject::Waiter || !is_cancelled(task));
        self.out.count(tasks.len());
        for task in tasks {
            let numbers = match task {
                Task::Load { unit, is_vital } => [unit.0, is_vital.into()],
                Task::TopLevel { is_vital, .. } | Task::Begin { is_vital, .. } => [0, is_vital.into()],
                Task::EndLoad(unit) => [unit.0, 0],
                Task::Updates { next, end } => [next, end],
                _ => [0, 0],
            };
            self.out.byte(kind_of(task) as u8);
            numbers.into_iter().for_each(|number| self.out.number(number.into()));
            task.values().into_iter().try_for_each(|value| self.root(value))?;
        }
        Ok(())
    }
}

impl Decoder<'_> {
    pub(super) fn tasks(&mut self, units: usize) -> Result<Vec<SavedTask>, Refusal> {
        let mut tasks = Vec::new();
        for _ in 0..self.input.count()? {
            let (kind, subject) = KINDS[self.input.below(KINDS.len())?];
            let numbers = [self.input.number()? as u32, self.input.number()? as u32];
            let (first, second) = (self.root()?, self.root()?);
            let is_sound = match subject {
                Subject::Any => !matches!(kind, Kind::Load | Kind::EndLoad) || (numbers[0] as usize) < units,
                Subject::Caller => first.as_thread().is_some_and(|thread| {
                    let is_awake =
                        matches!(thread.state(), ThreadState::Running | ThreadState::Finished | ThreadState::Failed);
                    is_awake && !thread.has(ThreadFlag::Timer)
                }),
                Subject::Waiter => in_state(first, ThreadState::Waiting).is_ok(),
                Subject::Thread => first.as_thread().is_some(),
                Subject::Guard => first.as_array().is_some(),
                Subject::Entity => first.as_object().is_some_and(|object| object.layout() == LayoutId::ENTITY),
            };
            ensure(is_sound, "a task is malformed")?;
            tasks.push(SavedTask { kind, values: self.loading.root(first), numbers });
            self.loading.root(second);
        }
        Ok(tasks)
    }
}

impl SavedThreads {
    /// Gives the positions of the roots that are not a script's to hold, in order.
    pub fn audit(&self, audit: &mut Audit, roots: &[Value]) -> Result<Vec<usize>, Refusal> {
        let guards = self.tasks.iter().filter(|task| task.kind == Kind::Trip);
        guards.map(|task| audit.guard(roots[task.values]).map(|()| task.values)).collect()
    }
}

impl World {
    /// Gives none if an edit has left it nothing to do.
    pub(super) fn task_from(&self, saved: SavedTask, roots: &[Value], units: &Units) -> Option<Task> {
        let (first, second, [number, flag]) = (roots[saved.values], roots[saved.values + 1], saved.numbers);
        let (thread, other, object, is_vital) = (first.as_thread(), second.as_thread(), first.as_object(), flag != 0);
        let unit_of = |state: Object| {
            let is_state = self.image.tables.layout(state.layout()).kind == LayoutKind::State;
            self.unit_of_state(state).filter(|_| is_state)
        };
        Some(match saved.kind {
            Kind::Resume => Task::Resume(thread?, second),
            Kind::Return => Task::Return(thread?, second),
            Kind::Await => Task::Await(thread?, other?),
            Kind::Reply => Task::Reply(thread?, other?),
            Kind::Wake => Task::Wake(thread?.ticket(), second),
            Kind::Refuse => Task::Refuse(thread?.ticket(), second),
            Kind::Join => Task::Join(thread?.ticket(), other?),
            Kind::Trip => Task::Trip(first.as_array()?),
            Kind::Stop => Task::Stop(thread?),
            Kind::EndTimer => Task::EndTimer(thread?),
            Kind::Collect => Task::Collect(saved.collected(roots)?),
            Kind::Load => Task::Load { unit: units[number as usize]?.0, is_vital },
            Kind::TopLevel => Task::TopLevel { unit: unit_of(object?)?, state: object?, is_vital },
            Kind::EndLoad => Task::EndLoad(units[number as usize]?.0),
            Kind::Begin => {
                let unit = unit_of(self.script_state(object?)?)?;
                Task::Begin { entity: object?, unit, overrides: second.as_map(), is_vital }
            }
            Kind::Timers => Task::Timers,
            Kind::Updates => Task::Updates { next: number, end: flag.min(self.scene.update_hooks().len() as u32) },
            Kind::EndFrame => Task::EndFrame,
            Kind::Die => Task::Die(object?),
            Kind::StopThreadsOf => Task::StopThreadsOf(object?),
        })
    }
}

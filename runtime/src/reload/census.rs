//! Reads all that a world's roots reach, while its objects still have their old shapes.

use super::Matching;
use super::matching::STATE;
use super::routes::{Move, NewLocal};
use crate::heap::{Cell, Heap, Object, Thread, ThreadFlag, Value, View};
use crate::image::{FunctionId, LayoutId, LayoutKind, Outline, entity_slot};
use crate::threads::Frame;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

pub struct Census {
    /// The heap's number for the old program's first layout. Objects with lower ones are current.
    base: u32,
    /// The size of an object with each old layout.
    pub(super) shape_bytes: Vec<u32>,
    positions: FxHashMap<Cell, u32>,
    pub(super) seen: Vec<Seen>,
    fields: Vec<Value>,
    pub(super) states: Vec<Object>,
    pub(super) current_states: Vec<Object>,
    threads: Vec<Thread>,
    /// For each old function, whether a value holds it. Likewise for each layout.
    has_function: Vec<bool>,
    has_layout: Vec<bool>,
}

/// An object, an array or a thread.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    /// An object's layout in the old program, unless it is current.
    pub layout: Option<LayoutId>,
    fields: (u32, u32),
    /// The state that it was first reached from, which is taken for its own if its new code needs one.
    pub home: Option<Object>,
    /// What it has become.
    pub carried: Option<Cell>,
}

impl Census {
    /// Each root is followed to its end before the next, so the entities should come first.
    /// `current` are states that are on the new program already, and are not looked into.
    pub fn take(heap: &Heap, old: &Outline, base: u32, roots: &[Value], current: &[Object]) -> Census {
        let mut census = Census {
            base,
            shape_bytes: heap.shape_bytes().skip(base as usize).collect(),
            positions: FxHashMap::default(),
            seen: Vec::new(),
            fields: Vec::new(),
            states: Vec::new(),
            current_states: current.to_vec(),
            threads: Vec::new(),
            has_function: vec![false; old.functions.len()],
            has_layout: vec![false; old.layouts.len()],
        };
        for state in current {
            census.positions.insert(state.cell(), census.seen.len() as u32);
            census.seen.push(Seen { layout: None, fields: (0, 0), home: None, carried: Some(state.cell()) });
        }
        let is_entity = |root: &&Value| root.as_object().is_some_and(|object| object.layout() == LayoutId::ENTITY);
        let (entities, others) = roots.split_at(roots.iter().take_while(is_entity).count());
        let mut queue = VecDeque::new();
        for roots in [entities, others] {
            roots.iter().for_each(|root| census.meet(*root, None, &mut queue));
            while let Some((position, value)) = queue.pop_front() {
                census.read(heap, old, position, value, &mut queue);
            }
        }
        census
    }

    fn meet(&mut self, mut value: Value, home: Option<Object>, queue: &mut VecDeque<(usize, Value)>) {
        if let Some((function, context)) = value.as_callable() {
            self.has_function[function.index()] = true;
            value = context;
        }
        if let Some(cell) = value.cell().filter(|_| value.as_text().is_none()) {
            self.positions.entry(cell).or_insert_with(|| {
                queue.push_back((self.seen.len(), value));
                self.seen.push(Seen { layout: None, fields: (0, 0), home, carried: None });
                self.seen.len() as u32 - 1
            });
        }
    }

    fn read(&mut self, heap: &Heap, old: &Outline, at: usize, value: Value, queue: &mut VecDeque<(usize, Value)>) {
        let state_of = |entity: Object| entity.get(heap, entity_slot::STATE).as_object();
        let mut home = self.seen[at].home;
        match value.view() {
            View::Array(array) => array.iter().for_each(|item| self.meet(item, home, queue)),
            View::Thread(thread) => {
                self.threads.push(thread);
                home = thread.owner().and_then(state_of).or(home);
                let slots = (0..thread.slot_count()).map(|slot| thread.slot(slot));
                let others = [thread.owner().into(), thread.awaiters().into(), thread.lasting_result()];
                slots.chain(others).for_each(|held| self.meet(held, home, queue));
            }
            View::Map(object) | View::Object(object) => {
                let layout = object.layout().0.checked_sub(self.base).map(LayoutId);
                let start = self.fields.len();
                self.fields.extend(object.fields(heap));
                if object.layout() == LayoutId::ENTITY {
                    // The hook is made anew, and must not keep old code alive.
                    self.fields[start + entity_slot::HOOK] = Value::NULL;
                    home = state_of(object).or(home);
                }
                if let Some(id) = layout {
                    self.has_layout[id.index()] = true;
                    if old.layout(id).kind == LayoutKind::State {
                        home = Some(*self.states.push_mut(object));
                    } else if let Some(slot) = old.layout(id).fields.iter().rposition(|field| field.name == STATE) {
                        home = self.fields[start + slot].as_object().or(home);
                    }
                }
                (self.seen[at].layout, self.seen[at].fields) = (layout, (start as u32, self.fields.len() as u32));
                (start..self.fields.len()).for_each(|field| self.meet(self.fields[field], home, queue));
                for (key, held) in object.table().into_iter().chain(heap.waiters(object)).flat_map(|t| t.entries()) {
                    self.meet(key, home, queue);
                    self.meet(held, home, queue);
                }
            }
            _ => {}
        }
        self.seen[at].home = home;
    }

    pub(super) fn position(&self, cell: Cell) -> Option<usize> {
        self.positions.get(&cell).map(|position| *position as usize)
    }

    pub(super) fn fields(&self, position: usize) -> &[Value] {
        let (start, end) = self.seen[position].fields;
        &self.fields[start as usize..end as usize]
    }

    fn stuck_frames(&self, matching: &Matching) -> impl Iterator<Item = (Frame, Vec<Value>)> {
        let frames =
            self.threads.iter().filter(|thread| !thread.has(ThreadFlag::Timer)).flat_map(|thread| thread.copy_frames());
        frames.filter(|(frame, registers)| matches!(matching.move_frame(*frame, registers), Move::Stuck(_)))
    }

    /// The locals that the new code would have to compute, for more frames to move. Some are there many times.
    pub fn new_locals(&self, matching: &Matching) -> Vec<NewLocal> {
        self.stuck_frames(matching).flat_map(|(frame, registers)| matching.new_locals(frame, &registers)).collect()
    }

    /// The old functions and layouts that something needs, since it cannot be moved onto new ones.
    pub fn left_over(&self, matching: &Matching) -> (Vec<FunctionId>, Vec<LayoutId>) {
        let values = (0..self.has_function.len()).filter(|id| self.has_function[*id]).map(FunctionId::new);
        let mut functions: Vec<FunctionId> = values.filter(|id| matching.function(*id).is_none()).collect();
        functions.extend(self.stuck_frames(matching).map(|(frame, _)| frame.function));
        let is_lost = |id: &LayoutId| {
            let is_made_anew = matches!(matching.old.layout(*id).kind, LayoutKind::Captures | LayoutKind::Cell);
            self.has_layout[id.index()] && !is_made_anew && matching.layout(*id).is_none()
        };
        (functions, (0..self.has_layout.len()).map(LayoutId::new).filter(is_lost).collect())
    }
}

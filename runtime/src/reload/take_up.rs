//! What a carried world still needs: its `update` hooks, and the script code that gives first values.

use super::carry::Carried;
use super::fields::Owed;
use super::report::ReloadReport;
use crate::heap::{Object, OutOfMemory, ThreadState, Value};
use crate::image::{FirstValue, LayoutKind, UnitId};
use crate::threads::Task;
use crate::world::World;

impl World {
    /// The world's roots are in place. Leaves tasks that run, in this order: the modules that are newly
    /// used, the first values of modules, of scripts and of instances, and the threads' stops.
    pub(crate) fn take_up(&mut self, carried: Carried) -> Result<ReloadReport, OutOfMemory> {
        self.renew_update_hooks().and_then(|()| self.queue_first_values(carried))
    }

    /// As `take_up`, for values that were carried into a world which is on the new program already.
    pub(crate) fn queue_first_values(&mut self, carried: Carried) -> Result<ReloadReport, OutOfMemory> {
        let Carried { report, owed, mut top_levels, stopped, observed } = carried;
        observed.into_iter().try_for_each(|thread| self.observe(thread))?;
        stopped.into_iter().rev().for_each(|thread| self.threads.push(Task::Stop(thread)));
        top_levels.extend(self.threads.states_to_begin().map(|state| (state.cell(), crate::image::Pc(0))));

        let outline = std::sync::Arc::clone(&self.image.outline);
        let (modules, used) = self.modules_in_use();
        // One list for each module, then the scripts', then the instances'.
        let mut turns: Vec<Vec<(Owed, FirstValue)>> = (0..modules.len() + 2).map(|_| Vec::new()).collect();
        for owed in owed {
            let layout = outline.layout(owed.object.layout());
            let field = &layout.fields[owed.slot];
            let is_due = top_levels.get(&owed.object.cell()).map_or(!owed.was_awaited, |pc| field.declared_at < *pc);
            let turn = match layout.unit.filter(|unit| outline.units[unit.index()].is_module) {
                _ if layout.kind != LayoutKind::State => Some(modules.len() + 1),
                Some(unit) => modules.iter().position(|module| *module == unit),
                None => Some(modules.len()),
            };
            let Some((first, turn)) = field.first.zip(turn).filter(|_| is_due) else { continue };
            match self.plain_first_value(first)? {
                Some(value) => owed.object.set(&mut self.heap, owed.slot, value),
                None => turns[turn].push((owed, first)),
            }
        }
        for (turn, firsts) in turns.into_iter().enumerate().rev() {
            firsts.into_iter().rev().for_each(|(owed, first)| self.queue_first_value(owed, first));
            // Only those that are new will run.
            let uses = modules.get(turn).map(|module| self.image.tables.units[module.index()].uses.clone());
            for unit in
                uses.unwrap_or_else(|| if turn == modules.len() { used.clone() } else { Vec::new() }).iter().rev()
            {
                self.threads.push(Task::Load { unit: *unit, is_vital: false });
            }
        }
        Ok(report)
    }

    /// The modules whose top level has begun, each after those that it uses; and those that live scripts use.
    fn modules_in_use(&self) -> (Vec<UnitId>, Vec<UnitId>) {
        let units = &self.image.tables.units;
        let mut is_live = vec![false; units.len()];
        for state in self.scene.directory.all().filter_map(|entity| self.script_state(entity)) {
            self.unit_of_state(state).into_iter().for_each(|unit| is_live[unit.index()] = true);
        }
        let used = units.iter().zip(is_live).filter(|(_, is_live)| *is_live).flat_map(|(unit, _)| unit.uses.clone());
        let (mut order, mut is_met) = (Vec::new(), vec![false; units.len()]);
        let mut stack: Vec<(UnitId, bool)> = (0..units.len()).rev().map(|unit| (UnitId::new(unit), false)).collect();
        while let Some((unit, is_ready)) = stack.pop() {
            if is_ready {
                order.extend(self.scene.is_loaded(unit).then_some(unit));
            } else if !std::mem::replace(&mut is_met[unit.index()], true) {
                stack.push((unit, true));
                stack.extend(units[unit.index()].uses.iter().rev().map(|used| (*used, false)));
            }
        }
        (order, used.collect())
    }

    pub(crate) fn unit_of_state(&self, state: Object) -> Option<UnitId> {
        self.image.outline.layout(state.layout()).unit
    }

    /// A destroyed entity's variables can still be read, but nothing is done in its name.
    fn queue_first_value(&mut self, Owed { object, state, .. }: Owed, first: FirstValue) {
        let FirstValue::Computed { function, has_effects } = first else { return };
        let owner = state.as_object().and_then(|state| state.get(&self.heap, 0).as_object());
        let is_dead = owner.is_some_and(|owner| !self.is_alive(owner));
        if !(is_dead && has_effects && state.as_object() == Some(object)) {
            let thread = self.heap.new_thread(ThreadState::Running, owner.filter(|_| !is_dead));
            let registers = [state, Value::from(object)];
            self.start_prepared(
                thread,
                function,
                &registers[..=self.image.function(function).signature.parameters as usize],
            );
        }
    }
}

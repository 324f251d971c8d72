//! Puts a revised program in the place of a running world's.

use super::{Census, Matching, ReloadReport};
use crate::abi::{Completed, Loader, Revision, TestMode};
use crate::error::Result;
use crate::heap::{OutOfMemory, Value};
use crate::image::{FileId, Image, UnitId};
use crate::world::World;
use std::sync::Arc;

impl World {
    /// No script code is running. Leaves tasks to be driven. If the loader fails, nothing has changed.
    pub(crate) fn reload(&mut self, loader: &mut dyn Loader, revision: &Revision) -> Result<ReloadReport> {
        let old = Arc::clone(&self.image.outline);
        let held = self.collect_with(crate::heap::Heap::collect_and_list_roots);
        let mut roots: Vec<Value> = self.scene.directory.all().map(Value::from).collect();
        let first_movable = roots.len();
        roots.extend((0..old.units.len()).map(|unit| self.machine.module_state(UnitId::new(unit))));
        self.each_movable_root(&mut |root| roots.push(*root));
        // The hooks are made anew, and must not keep old code alive.
        roots.extend(held.into_iter().filter(|root| root.as_array() != Some(self.scene.update_hooks())));

        let census = Census::take(&self.heap, &old, 0, &roots, &[]);
        let mut new = Arc::clone(&revision.outline);
        let mut matching = Matching::new(&old, &new, &revision.units);
        // Each round may find that a declaration needs another local that is new.
        while let Some(changed) = loader.compute_locals(census.new_locals(&matching)) {
            new = changed;
            matching = Matching::new(&old, &new, &revision.units);
        }
        if self.machine.mode == TestMode::Reload {
            matching.take_long_way();
        }
        let (functions, layouts) = census.left_over(&matching);
        let Completed { image, compiler, kept } = loader.complete(&matching, &functions, &layouts)?;

        // The loader counts on this program being the world's from here on, so the limit cannot refuse it.
        let limit = self.heap.limit();
        self.heap.set_limit(usize::MAX);
        self.forget_reports_of_edits(&image, &kept.units);
        let report = self.replace_program(image, compiler).and_then(|()| {
            let carried = self.carry_over(census, &matching, &kept, &mut roots)?;
            let (states, others) = roots[first_movable..].split_at(old.units.len());
            self.put_back(states, others, &kept.units)?;
            self.take_up(carried)
        });
        self.heap.set_limit(limit);
        self.put_off_specialising();
        // Half a heap is on each program by now, and no script could run on that.
        Ok(report.expect("the system has no memory left"))
    }

    /// The roots that may hold a function, or an object that can move. The others only hold what stays in place.
    fn each_movable_root(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        self.host.each_root(visit);
        self.threads.each_task_value(visit);
    }

    /// `units` has the new id of each old unit.
    fn put_back(&mut self, module_states: &[Value], roots: &[Value], units: &[UnitId]) -> Result<(), OutOfMemory> {
        let mut carried = roots.iter();
        self.each_movable_root(&mut |root| *root = carried.next().copied().unwrap_or(*root));
        for (state, unit) in module_states.iter().zip(units) {
            if self.machine.module_state(*unit).is_null() {
                self.machine.set_module_state(*unit, *state);
            }
        }
        for (index, unit) in self.image.tables.units.iter().enumerate().filter(|(_, unit)| unit.is_module) {
            if self.machine.module_state(UnitId::new(index)).is_null() {
                let state = self.heap.new_object(unit.state, &[Value::NULL])?;
                self.heap.note_root(state.into());
                self.machine.set_module_state(UnitId::new(index), state.into());
            }
        }
        // What was made anew is young, and only a major collection reads most of these.
        let is_new = |root: &&Value| root.cell().is_some();
        module_states
            .iter()
            .chain(&roots[..roots.len() - carried.len()])
            .filter(is_new)
            .for_each(|root| self.heap.note_root(*root));
        self.threads.renumber_units(units);
        self.scene.renumber_units(units);
        self.host.renumber_units(units);
        Ok(())
    }

    /// An error is reported once for each place. In a file that was edited it is news again.
    fn forget_reports_of_edits(&mut self, new: &Image, units: &[UnitId]) {
        let old = &self.image;
        self.threads.move_reported(&|file: FileId| {
            let unit = old.tables.units.iter().position(|unit| unit.file == file)?;
            let is_same = old.outline.units[unit].source == new.outline.units[units[unit].index()].source;
            is_same.then(|| new.tables.units[units[unit].index()].file)
        });
    }
}

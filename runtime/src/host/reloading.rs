//! Live coding as a host sees it.

use super::loader::Edit;
use super::script::Script;
use super::world::World;
use super::{Core, HostLink, Raw};
use crate::error::Result;
use crate::image::UnitId;
use crate::reload::ReloadReport;

/// Stands for a unit, whose id changes at each reload.
#[derive(Clone, Copy, Debug)]
pub struct UnitHandle(usize);

impl HostLink {
    pub(super) fn handle_of(&mut self, unit: UnitId) -> UnitHandle {
        let known = self.units.iter().position(|known| *known == unit);
        let handle = UnitHandle(known.unwrap_or(self.units.len()));
        self.units.extend(known.is_none().then_some(unit));
        handle
    }

    pub(super) fn unit(&self, handle: UnitHandle) -> UnitId {
        self.units[handle.0]
    }

    /// `units` has the new id of each old unit.
    pub(crate) fn renumber_units(&mut self, units: &[UnitId]) {
        self.units.iter_mut().for_each(|unit| *unit = units[unit.index()]);
    }

    pub(crate) fn each_root(&mut self, visit: &mut dyn FnMut(&mut Raw)) {
        self.roots.all_mut().iter_mut().chain(&mut self.arguments).for_each(visit);
    }
}

impl Script {
    /// Gives the script new text while the game runs, on every entity that runs it. The modules that it
    /// uses and the scripts that it spawns are read from their files again.
    ///
    /// Variables, instances, closures and waiting threads carry on, and every handle stays good. The
    /// report lists what could not be moved onto the new code. Text with mistakes is an error, and changes nothing.
    pub fn reload(&self, source: impl AsRef<str>) -> Result<ReloadReport> {
        Ok(self.world().reload_with(&|core| Edit::Text(self.unit(core), source.as_ref()))?.unwrap_or_default())
    }
}

impl World {
    /// Reloads, as [`Script::reload`] does, whichever of the [`source_files`](World::source_files) have
    /// changed since they were read. Gives none if none has.
    pub fn reload_files(&self) -> Result<Option<ReloadReport>> {
        self.reload_with(&|_| Edit::Files)
    }

    fn reload_with<'e>(&self, edit: &dyn Fn(&Core) -> Edit<'e>) -> Result<Option<ReloadReport>> {
        // Refused now, the reload changes nothing.
        self.begin_running(None, 0)?;
        // The world runs on while the scripts are compiled. Its units keep their ids as long as the loader is held.
        let mut held = self.hold_loader();
        let (declarations, _) = self.host().registry.lock().settings_for_load();
        let Some(revision) = held.loader.revise(self.home().access(|core| edit(core)), &declarations)? else {
            return Ok(None);
        };
        self.log_warnings(&revision.warnings);
        let mut running = self.begin_running(None, u64::MAX)?;
        let report = running.with(|core| core.reload(&mut **held.loader, &revision).inspect(|_| self.link_host(core)));
        drop(held);
        running.drive();
        // The reload has happened, whatever became of a first value.
        running.log_failure();
        report.map(Some)
    }
}

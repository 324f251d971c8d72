//! Reads a save, and makes it the world's contents.

use super::{Loading, SAVE, SteadySince};
use crate::builtins::{HOOKS, Random};
use crate::heap::{Object, OutOfMemory, Value};
use crate::image::{FunctionId, FunctionKind, LayoutId, Outline, UnitId, entity_slot};
use crate::reload::{Carried, Census, Kept, Matching, ReloadReport};
use crate::scene::SavedScene;
use crate::threads::SavedThreads;
use crate::wire::{Audit, Codecs, Decoder, Purpose, Reader, Refusal};
use crate::world::{Clock, World};

pub struct Loaded {
    pub report: ReloadReport,
    pub since: SteadySince,
    /// For each entity that the world had and still has, its state before and now. None has been collected yet.
    pub states: Vec<(Object, Object)>,
    /// The entities and host objects that were filled anew.
    pub refilled: Vec<Object>,
}

/// A save that has been read, and is not yet the world's.
struct Parts {
    clock: Clock,
    since: SteadySince,
    seed: u64,
    scene: SavedScene,
    threads: SavedThreads,
}

/// For each unit of the save, the world's, and whether its text is unchanged.
pub type Units = [Option<(UnitId, bool)>];

impl World {
    /// No script code is running. Leaves the tasks that must run before the next frame.
    pub(crate) fn read_save(&mut self, codecs: &dyn Codecs, bytes: &[u8]) -> Result<Loaded, Refusal> {
        let (mut input, catalogue) = (SAVE.open(bytes)?, self.catalogue());
        let saved = input.bytes()?;
        let edited = match saved == catalogue.outline_bytes.get_or_init(|| catalogue.outline.to_bytes()) {
            true => None,
            false => Some(Outline::from_bytes(saved).ok_or(Refusal::Corrupt("its outline cannot be read"))?),
        };
        let matching = edited.as_ref().map(|old| Matching::new(old, &catalogue.outline, &[]));
        matching.as_ref().map_or(Ok(()), check_same_game)?;
        let (old, new) = (edited.as_ref().unwrap_or(&catalogue.outline), &catalogue.outline);
        let unit_now = |index: usize| {
            let unit =
                matching.as_ref().map_or(Some(UnitId::new(index)), |matching| matching.unit(UnitId::new(index)))?;
            Some((unit, old.units[index].source == new.units[unit.index()].source))
        };
        let units: Vec<_> = (0..old.units.len()).map(unit_now).collect();

        // What the world holds now is about to be garbage, so it does not count.
        let (limit, mut loading) = (self.heap.limit(), Loading::default());
        self.heap.set_limit(limit.saturating_add(self.heap.size()));
        let read = self.read_parts(codecs, input, (old, matching.as_ref()), &mut loading);
        self.heap.set_limit(usize::MAX);
        let loaded =
            match read.and_then(|(parts, carried)| self.audit_parts(&parts, &loading).map(|()| (parts, carried))) {
                // The limit is lifted, and half of each world could not run.
                Ok((parts, carried)) => {
                    Ok(self.take_parts(parts, carried, &units, loading).expect("the system has no memory left"))
                }
                Err(refusal) => {
                    loading.give_back(&mut self.heap);
                    // The write barrier may have noted objects that have the old layouts.
                    self.collect_all();
                    self.heap.replace_shapes(&self.image.tables.layouts);
                    Err(refusal)
                }
            };
        self.heap.set_limit(limit);
        loaded
    }

    fn read_parts(
        &mut self,
        codecs: &dyn Codecs,
        input: Reader,
        (old, matching): (&Outline, Option<&Matching>),
        loading: &mut Loading,
    ) -> Result<(Parts, Option<Carried>), Refusal> {
        let base = if matching.is_some() { self.admit_layouts(old)? } else { 0 };
        let arguments = self.heap.array_of(self.globals.arguments.iter().filter(|word| word.as_text().is_some()))?;
        let forms = (0..old.layouts.len()).map(|index| self.form_in(old, LayoutId::new(index), base)).collect();
        let mut decoder = Decoder::new(self, Purpose::Save, codecs, input);
        decoder.forms = forms;
        decoder.functions = (0..).map(FunctionId).zip(old.functions.iter().map(|function| function.kind)).collect();
        decoder.loading.arguments = Some(arguments);
        let parts = decoder.parts(old.units.len());
        *loading = decoder.loading;
        let parts = parts?;
        // The world keeps a host's object alive whether or not a script does, and with it the threads that wait on it.
        loading.roots.extend(loading.borrowed.iter().map(|borrowed| Value::from(borrowed.object)));
        let Some(matching) = matching else { return Ok((parts, None)) };
        self.heap.set_limit(usize::MAX);
        let census = Census::take(&self.heap, old, base, &loading.roots, &[]);
        Ok((parts, Some(self.carry_over(census, matching, &Kept::default(), &mut loading.roots)?)))
    }

    fn audit_parts(&mut self, parts: &Parts, loading: &Loading) -> Result<(), Refusal> {
        let mut audit = Audit::new(self, &[]);
        let canvases = parts.scene.audit(&mut audit, &loading.roots)?;
        let guards = parts.threads.audit(&mut audit, &loading.roots)?;
        let is_plain = |position: &usize| *position != canvases && guards.binary_search(position).is_err();
        (0..loading.roots.len()).filter(is_plain).try_for_each(|position| audit.visit(loading.roots[position]))?;
        audit.check(&[])?;
        for (thread, slot) in audit.blanks {
            thread.set_slot(&mut self.heap, slot, Value::NULL);
        }
        Ok(())
    }

    fn take_parts(
        &mut self,
        parts: Parts,
        carried: Option<Carried>,
        units: &Units,
        loading: Loading,
    ) -> Result<Loaded, OutOfMemory> {
        let Loading { arguments, roots, jobs, borrowed, .. } = loading;
        (self.clock, self.random) = (parts.clock, Random(parts.seed));
        self.globals.arguments = arguments.unwrap_or(self.globals.arguments);
        self.take_scene(parts.scene, &roots, units)?;
        let lost_jobs = self.take_threads(parts.threads, &roots, units, jobs);
        self.globals.trace(self.heap.marker());
        let mut report = match carried {
            Some(carried) => self.take_up(carried)?,
            None => self.renew_update_hooks().map(|()| ReloadReport::default())?,
        };
        report.note_lost_jobs(lost_jobs);
        let states = borrowed.iter().filter_map(|borrowed| {
            let (before, now) =
                (borrowed.fields.get(entity_slot::STATE)?.as_object()?, self.script_state(borrowed.object)?);
            (before.layout() == now.layout()).then_some((before, now))
        });
        let refilled = borrowed.iter().map(|borrowed| borrowed.object).collect();
        Ok(Loaded { report, since: parts.since, states: states.collect(), refilled })
    }
}

impl Decoder<'_> {
    fn parts(&mut self, units: usize) -> Result<Parts, Refusal> {
        let (clock, since) = (self.input.clock()?, (self.input.counter()?, self.input.seconds()?));
        let parts =
            Parts { clock, since, seed: self.input.word()?, scene: self.scene(units)?, threads: self.threads(units)? };
        self.finish().map(|()| parts)
    }
}

/// An edit can change much, but a save of another game would only be emptied by loading it.
fn check_same_game(matching: &Matching) -> Result<(), Refusal> {
    let (old, new) = (matching.old, matching.new);
    let is_known = |index: usize| {
        let Some(unit) = matching.unit(UnitId::new(index)) else { return false };
        let (before, now) = (&old.units[index], &new.units[unit.index()]);
        let names = |outline: &'_ Outline, state: LayoutId, unit: UnitId| -> Vec<String> {
            let functions =
                outline.functions.iter().filter(|function| function.unit == Some(unit) && !function.is_nested());
            let variables = outline.layout(state).fields.iter().skip(1).map(|field| field.name.clone());
            functions
                .filter(|function| function.kind == FunctionKind::Named)
                .map(|f| f.name.clone())
                .chain(variables)
                .collect()
        };
        before.name == now.name || {
            let (ours, theirs) = (names(old, before.state, UnitId::new(index)), names(new, now.state, unit));
            let own = || ours.iter().filter(|name| !HOOKS.contains(&name.as_str()));
            2 * own().filter(|name| theirs.contains(name)).count() >= own().count()
        }
    };
    match old.units.first() {
        Some(entry) if !(0..old.units.len()).any(is_known) => Err(Refusal::of(format_args!(
            "the save was made by the script '{}', and no script here is a version of that",
            crate::ops::clipped(&entry.name, 60)
        ))),
        _ => Ok(()),
    }
}

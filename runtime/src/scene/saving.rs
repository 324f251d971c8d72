//! The scene's part of a save: entities, modules, the shared maps, canvases and the order of updates.

use super::Scene;
use super::entities::Stage;
use crate::heap::{Object, OutOfMemory, Text, Value};
use crate::image::{LayoutId, LayoutKind, UnitId, entity_slot};
use crate::saves::Units;
use crate::tag::{Tag, Tags};
use crate::wire::{Audit, Decoder, Encoder, Mark, Numbering, Refusal, ensure};
use crate::world::World;

/// An entity's slots that are saved, each with what it may hold. The others follow from the order of updates.
const ENTITY_SLOTS: [(usize, Tags); 7] = [
    (entity_slot::POSITION, Tags::of(&[Tag::Vec3, Tag::Unset])),
    (entity_slot::NAME, Tags::of(&[Tag::Text])),
    (entity_slot::ID, Tags::of(&[Tag::Int])),
    (entity_slot::ALIVE, Tags::of(&[Tag::Bool])),
    (entity_slot::STATE, Tags::of(&[Tag::Object, Tag::Null])),
    (entity_slot::THREADS, Tags::of(&[Tag::Array, Tag::Null])),
    (entity_slot::STAGE, Tags::of(&[Tag::Int])),
];
const SHARED_MAPS: [&str; 4] = ["level", "game", "the listeners", "the canvases"];
/// An entity's list of threads gets no more room than this beyond its length.
const MOST_SPARE_ROOM: usize = 256;

pub fn is_of_scene(layout: LayoutId) -> bool {
    layout == LayoutId::ENTITY || layout == LayoutId::CANVAS
}

pub struct SavedScene {
    last_id: i64,
    has_destroyed: bool,
    /// The first roots are the live entities. This has the tags of each, by its position.
    entities: usize,
    tags: Vec<(usize, Text)>,
    /// The unit, the position of its state among the roots, and whether its top level has begun.
    modules: Vec<(usize, usize, bool)>,
    /// The position of the first of `SHARED_MAPS`.
    maps: usize,
    /// Each with whether its hook may be called.
    updaters: Vec<Option<(Object, bool)>>,
}

impl Encoder<'_> {
    pub fn scene(&mut self) -> Result<(), Refusal> {
        let (world, out) = (&*self.world, &mut self.out);
        let (directory, entities) = (&world.scene.directory, world.scene.directory.all().collect::<Vec<_>>());
        out.number(directory.last_id as u64);
        out.byte(world.scene.has_destroyed.into());
        out.count(entities.len());
        for (id, listing) in &directory.listings {
            out.number(*id as u64);
            out.text(world.entity_name(listing.entity));
            out.count(listing.tags.len());
            listing.tags.iter().for_each(|tag| out.text(tag));
        }
        entities.into_iter().for_each(|entity| self.number(entity));
        self.write_contents()?;
        for unit in (0..self.world.image.tables.units.len()).map(UnitId::new) {
            self.root(self.world.machine.module_state(unit))?;
            self.out.byte(self.world.scene.loaded.contains(&unit).into());
        }
        let (globals, scene) = (&self.world.globals, &self.world.scene);
        for (name, map) in SHARED_MAPS.into_iter().zip([globals.level, globals.game, scene.attachments, scene.canvases])
        {
            self.root_name = name.into();
            self.root(map.into())?;
        }
        self.out.count(self.world.scene.updaters.len());
        for position in 0..self.world.scene.updaters.len() {
            self.root(self.world.scene.updaters[position].into())?;
            self.out.byte((!self.world.scene.hooks.at(position).is_null()).into());
        }
        Ok(())
    }

    pub fn scene_object(&mut self, object: Object) -> Result<(), Refusal> {
        if object.layout() == LayoutId::CANVAS {
            return (0..2).try_for_each(|slot| self.value(object.get(&self.world.heap, slot)));
        }
        ENTITY_SLOTS.iter().try_for_each(|(slot, _)| self.value(object.get(&self.world.heap, *slot)))?;
        // The list is pruned when it is full, and that shows in the order in which its threads are stopped.
        let threads = object.get(&self.world.heap, entity_slot::THREADS).as_array();
        threads.inspect(|threads| self.out.count(threads.capacity()));
        Ok(())
    }
}

impl Decoder<'_> {
    pub fn scene(&mut self, units: usize) -> Result<SavedScene, Refusal> {
        let (last_id, has_destroyed, entities) = (self.input.counter()?, self.input.flag()?, self.input.count()?);
        let (mut tags, mut modules, mut updaters) = (Vec::new(), Vec::new(), Vec::new());
        self.directory(entities, &mut tags)?;
        self.read_contents()?;
        for unit in 0..units {
            let (state, is_loaded) = (self.root()?, self.input.flag()?);
            modules.extend((!state.is_null()).then(|| (unit, self.loading.root(state), is_loaded)));
        }
        let maps = self.loading.roots.len();
        for _ in SHARED_MAPS {
            let map = self.root()?;
            ensure(
                map.as_map().is_some_and(|map| map.layout() == LayoutId::EMPTY_MAP),
                "a shared map is something else",
            )?;
            self.loading.root(map);
        }
        for _ in 0..self.input.count()? {
            let entity = self.entity_or_null()?;
            self.read_contents()?;
            self.loading.root(entity.into());
            updaters.push(entity.zip(Some(self.input.flag()?)));
        }
        for (list, capacity) in std::mem::take(&mut self.loading.capacities) {
            list.reserve(&mut self.world.heap, capacity.min(2 * list.len() + MOST_SPARE_ROOM))?;
            self.world.heap.check_room(1)?;
        }
        Ok(SavedScene { last_id, has_destroyed, entities, tags, modules, maps, updaters })
    }

    /// A saved entity takes the place of the world's with its id and name, or failing that, of the only one with its name.
    fn directory(&mut self, count: usize, tags: &mut Vec<(usize, Text)>) -> Result<(), Refusal> {
        let (mut found, mut taken) = (Vec::new(), Numbering::new());
        let mut take = |entity: &Object| std::mem::replace(taken.place_of(entity.cell()), 1) == 0;
        for position in 0..count {
            let (id, name) = (self.input.counter()?, self.input.text()?);
            for _ in 0..self.input.count()? {
                tags.push((position, self.world.heap.new_text(self.input.text()?)?));
                self.world.heap.check_room(1)?;
            }
            let same = self.world.scene.directory.listings.get(&id).map(|listing| listing.entity);
            found.push((name, same.filter(|entity| self.world.entity_name(*entity) == name).filter(&mut take)));
        }
        for (name, same) in found {
            let known = same.or_else(|| self.world.scene.directory.only_one_named(name).filter(&mut take));
            known.inspect(|entity| self.loading.borrow(&mut self.world.heap, *entity));
            let entity = known.map_or_else(|| self.world.heap.new_object(LayoutId::ENTITY, &[]), Ok)?;
            self.world.heap.check_room(1)?;
            self.number(entity);
            self.loading.root(entity.into());
        }
        Ok(())
    }

    pub fn entity_or_null(&mut self) -> Result<Option<Object>, Refusal> {
        let value = self.value()?;
        let entity = value.as_object().filter(|object| object.layout() == LayoutId::ENTITY);
        ensure(entity.is_some() || value.is_null(), "an entity is something else").map(|()| entity)
    }

    pub fn scene_object(&mut self, object: Object) -> Result<(), Refusal> {
        if object.layout() == LayoutId::CANVAS {
            return (0..2).try_for_each(|slot| self.value().map(|value| object.set(&mut self.world.heap, slot, value)));
        }
        for (slot, tags) in ENTITY_SLOTS {
            let value = self.value_or_unset()?;
            ensure(tags.has(value.tag()), "an entity is malformed")?;
            object.set(&mut self.world.heap, slot, value);
        }
        object.set(&mut self.world.heap, entity_slot::UPDATER, Value::NULL);
        object.set(&mut self.world.heap, entity_slot::HOOK, Value::NULL);
        if let Some(threads) = object.get(&self.world.heap, entity_slot::THREADS).as_array() {
            self.loading.capacities.push((threads, self.input.below(usize::MAX)?));
        }
        Ok(())
    }
}

impl SavedScene {
    /// Gives the position of the one root that is not a script's to hold.
    pub fn audit(&self, audit: &mut Audit, roots: &[Value]) -> Result<usize, Refusal> {
        let position = self.maps + SHARED_MAPS.len() - 1;
        audit.claim(roots[position], Mark::Canvases)?;
        for (name, canvas) in audit.entries_of(roots[position])? {
            let is_canvas = canvas.as_object().is_some_and(|canvas| canvas.layout() == LayoutId::CANVAS);
            ensure(is_canvas && name.as_text().is_some(), "a canvas is something else")?;
            audit.visit(canvas)?;
        }
        Ok(position)
    }
}

impl<'w> Audit<'w> {
    fn entries_of(&self, map: Value) -> Result<impl Iterator<Item = (Value, Value)> + use<>, Refusal> {
        let is_own = |map: &Object| *map != self.world.machine.no_context && self.world.heap.waiters(*map).is_none();
        let map = map.as_map().filter(|map| map.layout() == LayoutId::EMPTY_MAP).filter(is_own);
        Ok(map.ok_or(Refusal::Corrupt("a canvas is malformed"))?.table().into_iter().flat_map(|table| table.entries()))
    }

    /// Specialised code does not check the types of what a canvas gives.
    pub fn canvas(&mut self, canvas: Object) -> Result<(), Refusal> {
        const PROPERTIES: [Tags; 3] = [Tags::of(&[Tag::Text]), Tags::of(&[Tag::Bool]), Tags::NUMBER];
        let (name, elements) = (canvas.get(&self.world.heap, 0), canvas.get(&self.world.heap, 1));
        let mut is_sound = name.as_text().is_some() && self.claim(elements, Mark::Elements)?;
        for (id, properties) in self.entries_of(elements)? {
            let fits = |(value, tags): (Value, Tags)| value.is_null() || tags.has(value.tag());
            is_sound = is_sound
                && id.as_text().is_some()
                && properties.as_array().is_some_and(|all| all.len() == 3 && all.iter().zip(PROPERTIES).all(fits))
                && self.claim(properties, Mark::Properties)?;
        }
        ensure(is_sound, "a canvas is malformed")
    }
}

impl World {
    fn entity_name(&self, entity: Object) -> &str {
        entity.get(&self.heap, entity_slot::NAME).as_text().map_or("", Text::as_str)
    }

    /// Whether an entity's state is a state, and a state's `self` an entity.
    pub(crate) fn fits_scene(&self, object: Object, kind: LayoutKind) -> bool {
        let kind_of = |state: Object| self.image.tables.layouts.get(state.layout().index()).map(|layout| layout.kind);
        match kind {
            LayoutKind::State => {
                object.get(&self.heap, 0).as_object().is_none_or(|own| own.layout() == LayoutId::ENTITY)
            }
            _ => self.script_state(object).is_none_or(|state| kind_of(state) == Some(LayoutKind::State)),
        }
    }

    /// The entities that the save does not have are gone, without a call of `on_destroy`.
    pub(crate) fn take_scene(&mut self, saved: SavedScene, roots: &[Value], units: &Units) -> Result<(), OutOfMemory> {
        let (mut scene, mut is_saved) = (Scene::new(&mut self.heap)?, Numbering::new());
        let map = |index: usize| roots[saved.maps + index].as_map().expect("a map without fields stays what it is");
        (self.globals.level, self.globals.game, scene.attachments, scene.canvases) = (map(0), map(1), map(2), map(3));
        let entities: Vec<Object> = roots[..saved.entities].iter().filter_map(|root| root.as_object()).collect();
        for entity in &entities {
            *is_saved.place_of(entity.cell()) = 1;
            self.heap.note_root((*entity).into());
            scene.directory.add(self.entity_id(*entity), self.entity_name(*entity), *entity);
        }
        saved.tags.iter().for_each(|(at, tag)| scene.directory.add_tag(self.entity_id(entities[*at]), tag.as_str()));
        (scene.directory.last_id, scene.has_destroyed) = (saved.last_id, saved.has_destroyed);
        for entity in self.scene.directory.all().filter(|entity| *is_saved.place_of(entity.cell()) == 0) {
            let ended =
                [Value::UNSET, false.into(), Value::NULL, Value::NULL, Value::NULL, (Stage::Gone as i64).into()];
            use entity_slot::{ALIVE, HOOK, POSITION, STAGE, STATE, UPDATER};
            for (slot, value) in [POSITION, ALIVE, STATE, UPDATER, HOOK, STAGE].into_iter().zip(ended) {
                entity.set(&mut self.heap, slot, value);
            }
            scene.has_destroyed = true;
        }
        for updater in saved.updaters {
            let is_listed = |(entity, _): &(Object, bool)| std::mem::replace(is_saved.place_of(entity.cell()), 2) == 1;
            let updater = updater.filter(is_listed);
            updater
                .inspect(|(entity, _)| entity.set(&mut self.heap, entity_slot::UPDATER, scene.updaters.len().into()));
            // `renew_update_hooks` puts the hook in place of anything that is not null.
            scene.hooks.push(&mut self.heap, updater.is_some_and(|updater| updater.1).then_some(true).into())?;
            scene.gaps += usize::from(updater.is_none());
            scene.updaters.push(updater.map(|updater| updater.0));
        }
        self.take_modules(&saved.modules, roots, units, &mut scene)?;
        scene.trace(self.heap.marker());
        self.scene = scene;
        Ok(())
    }

    fn take_modules(
        &mut self,
        saved: &[(usize, usize, bool)],
        roots: &[Value],
        units: &Units,
        scene: &mut Scene,
    ) -> Result<(), OutOfMemory> {
        for index in 0..self.image.tables.units.len() {
            let (unit, module) = (UnitId::new(index), &self.image.tables.units[index]);
            if !module.is_module {
                continue;
            }
            let own = saved.iter().filter(|(old, ..)| units[*old].is_some_and(|(now, _)| now == unit));
            let own = own.filter_map(|(_, state, is_loaded)| Some((roots[*state].as_object()?, *is_loaded)));
            let own = own.filter(|(state, _)| state.layout() == module.state).max_by_key(|(_, is_loaded)| *is_loaded);
            let state = own.map_or_else(|| self.heap.new_object(module.state, &[Value::NULL]), |own| Ok(own.0))?;
            scene.loaded.extend(own.is_some_and(|own| own.1).then_some(unit));
            self.heap.note_root(state.into());
            self.machine.set_module_state(unit, state.into());
        }
        Ok(())
    }
}

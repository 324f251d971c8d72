//! The types that are stored in objects, arrays and maps, and that come out of them.

use super::{Origin, Prediction, Site, Store, Ty};
use crate::ir::{LayoutId, LayoutKind, Program, Tag, Tags, TextId};
use cog_runtime::declarations::HostKind;

impl Site {
    pub fn of_new(program: &Program, layout: LayoutId, origin: Origin) -> Site {
        if program.tables.layout(layout).kind == LayoutKind::Map {
            Site::Map(layout, origin)
        } else {
            Site::Object(layout)
        }
    }
}

impl Program {
    /// The states of the scripts that have this variable, with its slot.
    pub fn script_variables(&self, name: TextId) -> impl Iterator<Item = (LayoutId, u32)> {
        let scripts = self.tables.units.iter().filter(|unit| !unit.is_module);
        scripts.filter_map(move |unit| Some((unit.state, self.tables.layout(unit.state).slot_of(name)? as u32)))
    }
}

impl Prediction {
    /// Joins what `each` gives for the type's sites.
    pub(super) fn over_sites(&mut self, ty: Ty, mut each: impl FnMut(&mut Prediction, Site) -> Ty) -> Ty {
        self.types.sites(ty).fold(if ty.is_open() { Ty::UNKNOWN } else { Ty::NOTHING }, |all, site| {
            let more = each(self, site);
            self.types.join(all, more)
        })
    }

    fn read_all(&mut self, stores: impl IntoIterator<Item = Store>) -> Ty {
        stores.into_iter().fold(Ty::NOTHING, |all, store| {
            let more = self.read(store);
            self.types.join(all, more)
        })
    }

    pub(super) fn with_tags(&mut self, ty: Ty, tags: impl Into<Tags>) -> Ty {
        self.types.join(ty, Ty::of(tags))
    }

    pub(super) fn new_array(&mut self, origin: Origin, items: &[Ty]) -> Ty {
        items.iter().for_each(|item| self.add(Store::Items(Site::Array(origin)), *item));
        self.types.site(Site::Array(origin))
    }

    pub fn items(&mut self, array: Ty) -> Ty {
        let arrays = self.types.narrow(array, Tag::Array.into());
        self.over_sites(arrays, |this, site| this.read(Store::Items(site)))
    }

    pub fn values(&mut self, map: Ty) -> Ty {
        let maps = self.types.narrow(map, Tag::Map.into());
        self.over_sites(maps, |this, site| this.read(Store::Values(site)))
    }

    pub(super) fn keys(&mut self, map: Ty) -> Ty {
        let maps = self.types.narrow(map, Tag::Map.into());
        self.over_sites(maps, |this, site| this.read(Store::Keys(site)))
    }

    pub fn slot(&mut self, program: &Program, site: Site, slot: u32) -> Ty {
        let field = site.layout().map(|layout| &program.tables.layout(layout).fields[slot as usize]);
        let stray =
            field.filter(|field| field.rule.is_none() && !field.constant).map(|field| Store::Anywhere(field.name));
        self.read_all([Store::Field(site, slot)].into_iter().chain(stray))
    }

    pub(super) fn store_slot(&mut self, site: Site, slot: u32, value: Ty) {
        let value = self.types.narrow(value, Tags::ANY);
        self.add(Store::Field(site, slot), value);
        if site.tag() == Tag::Map {
            self.add(Store::Values(site), value);
            self.add(Store::Keys(site), Ty::of(Tag::Text));
        }
    }

    /// The field of those among `object` that have this layout.
    pub fn field_of_layout(&mut self, program: &Program, object: Ty, layout: LayoutId, slot: u32) -> Ty {
        if program.tables.layout(layout).kind != LayoutKind::Map {
            return self.slot(program, Site::Object(layout), slot);
        }
        let maps = self.types.filter(object, Tag::Map.into(), |site| site.layout() == Some(layout));
        self.over_sites(maps, |this, site| this.slot(program, site, slot))
    }

    pub fn field(&mut self, program: &Program, object: Ty, name: TextId) -> Ty {
        let property = match name {
            TextId::X | TextId::Y | TextId::Z if object.tags.meets(Tags::VECTOR) => Tag::Float.into(),
            TextId::LENGTH if object.tags.meets(Tags::of(&[Tag::Array, Tag::Text])) => Tag::Int.into(),
            TextId::DONE if object.tags.has(Tag::Thread) => Tag::Bool.into(),
            _ => Tags::NONE,
        };
        let holders = self.types.narrow(object, Tags::WITH_LAYOUT);
        let stored = self.over_sites(holders, |this, site| this.field_at(program, site, name));
        self.with_tags(stored, property)
    }

    pub(super) fn field_at(&mut self, program: &Program, site: Site, name: TextId) -> Ty {
        let Some(id) = site.layout() else { return Ty::NOTHING };
        let layout = program.tables.layout(id);
        match (site, layout.slot_of(name), layout.method(name)) {
            (_, Some(slot), _) => self.slot(program, site, slot as u32),
            (Site::Map(..), ..) => self.read_all([Store::Named(site, name), Store::Items(site)]),
            (_, _, Some(method)) => {
                let receiver = self.types.site(site);
                self.function_value(program, method, receiver)
            }
            _ if let Some(getter) = program.host_member(id, HostKind::Getter, name) => {
                self.host_result(program, getter)
            }
            _ if id == LayoutId::ENTITY => self
                .read_all(program.script_variables(name).map(|(state, slot)| Store::Field(Site::Object(state), slot))),
            _ => Ty::NOTHING,
        }
    }

    pub(super) fn store_field(&mut self, program: &Program, object: Ty, name: TextId, value: Ty) {
        // A vaguer value would cost every field of this name its type, to spare a few of them an exit.
        if object.is_open() && value.tags.only().is_some_and(|tag| !tag.is_wide()) {
            self.add(Store::Anywhere(name), value);
        }
        for site in self.types.sites(object) {
            let Some(layout) = site.layout() else { continue };
            match program.tables.layout(layout).slot_of(name) {
                Some(slot) => self.store_checked(program, site, slot as u32, value),
                None if layout == LayoutId::ENTITY => {
                    for (state, slot) in program.script_variables(name) {
                        self.store_checked(program, Site::Object(state), slot, value);
                    }
                }
                None if site.tag() == Tag::Map => {
                    self.add(Store::Named(site, name), value);
                    self.add(Store::Values(site), value);
                    self.add(Store::Keys(site), Ty::of(Tag::Text));
                }
                None => {}
            }
        }
    }

    pub(super) fn store_checked(&mut self, program: &Program, site: Site, slot: u32, value: Ty) {
        let rule = site.layout().and_then(|layout| program.tables.layout(layout).fields[slot as usize].rule);
        let value = rule.map_or(value, |rule| self.coerced(program, value, rule));
        self.store_slot(site, slot, value);
    }

    /// `name` is the index, if that is a string constant.
    pub fn element(&mut self, program: &Program, container: Ty, name: Option<TextId>) -> Ty {
        let maps = self.types.narrow(container, Tag::Map.into());
        let values = match name {
            Some(name) => self.field(program, maps, name),
            None => self.values(maps),
        };
        let items = self.items(container);
        let stored = self.types.join(items, values);
        let absent = if maps.tags.is_empty() { Tags::NONE } else { Tag::Null.into() };
        self.with_tags(stored, container.tags & Tag::Text | absent)
    }

    pub(super) fn store_element(&mut self, program: &Program, container: Ty, key: Ty, value: Ty) {
        for site in self.types.sites(container) {
            self.add(Store::Items(site), value);
            if let Site::Map(layout, _) = site {
                // A float with a whole value is stored as an int.
                let key = if key.tags.has(Tag::Float) { self.with_tags(key, Tag::Int) } else { key };
                self.add(Store::Keys(site), key);
                self.add(Store::Values(site), value);
                if key.tags.has(Tag::Text) {
                    let slots = 0..program.tables.layout(layout).fields.len() as u32;
                    slots.for_each(|slot| self.add(Store::Field(site, slot), value));
                }
            }
        }
    }

    /// The key and the item of a turn of a loop.
    pub fn turn(&mut self, collection: Ty, has_key: bool) -> (Ty, Ty) {
        let keys = self.keys(collection);
        let from_maps = if has_key { self.values(collection) } else { keys };
        let items = self.items(collection);
        let items = self.types.join(items, from_maps);
        let counts = collection.tags.meets(Tags::of(&[Tag::Array, Tag::Text]));
        let key = if counts { self.with_tags(keys, Tag::Int) } else { keys };
        (key, self.with_tags(items, collection.tags & Tag::Text))
    }
}

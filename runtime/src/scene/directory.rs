//! The live entities, by number, name and tag. Numbers count up, so every list is in the order of making.

use crate::heap::{Marker, Object};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

pub(super) struct Listing {
    pub entity: Object,
    pub tags: Vec<Arc<str>>,
}

#[derive(Default)]
struct Groups(FxHashMap<Arc<str>, BTreeMap<i64, Object>>);

impl Groups {
    /// Gives the shared copy of the key.
    fn add(&mut self, key: &str, id: i64, entity: Object) -> Arc<str> {
        let key = self.0.get_key_value(key).map_or_else(|| key.into(), |(known, _)| Arc::clone(known));
        self.0.entry(Arc::clone(&key)).or_default().insert(id, entity);
        key
    }

    fn remove(&mut self, key: &str, id: i64) {
        if self.0.get_mut(key).is_some_and(|group| group.remove(&id).is_some() && group.is_empty()) {
            self.0.remove(key);
        }
    }

    fn members<'groups>(&'groups self, key: &str) -> impl Iterator<Item = Object> + use<'groups> {
        self.0.get(key).into_iter().flat_map(|group| group.values().copied())
    }
}

#[derive(Default)]
pub struct Directory {
    pub(super) last_id: i64,
    pub(super) listings: BTreeMap<i64, Listing>,
    names: Groups,
    tags: Groups,
    /// The number from which the major collection has yet to list entities.
    untraced: Option<i64>,
}

impl Directory {
    /// An entity that is added from here on is noted as a root.
    pub(super) fn begin_tracing(&mut self) {
        self.untraced = Some(i64::MIN);
    }

    pub(super) fn trace_more(&mut self, marker: &mut Marker) {
        let Some(from) = self.untraced else { return };
        let mut listings = self.listings.range(from..);
        listings.by_ref().take(Marker::ROOTS_AT_ONCE).for_each(|(_, listing)| marker.visit_later(listing.entity));
        self.untraced = listings.next().map(|(id, _)| *id);
    }

    pub(super) fn next_id(&mut self) -> i64 {
        self.last_id += 1;
        self.last_id
    }

    pub(super) fn add(&mut self, id: i64, name: &str, entity: Object) {
        self.listings.insert(id, Listing { entity, tags: Vec::new() });
        self.names.add(name, id, entity);
    }

    pub(super) fn remove(&mut self, id: i64, name: &str) {
        self.names.remove(name, id);
        for tag in self.listings.remove(&id).into_iter().flat_map(|listing| listing.tags) {
            self.tags.remove(&tag, id);
        }
    }

    pub fn all(&self) -> impl Iterator<Item = Object> {
        self.listings.values().map(|listing| listing.entity)
    }

    pub fn find(&self, name: &str) -> Option<Object> {
        self.names.members(name).next()
    }

    pub(super) fn only_one_named(&self, name: &str) -> Option<Object> {
        self.find(name).filter(|_| self.names.members(name).nth(1).is_none())
    }

    pub fn with_tag<'scene>(&'scene self, tag: &str) -> impl Iterator<Item = Object> + use<'scene> {
        self.tags.members(tag)
    }

    pub fn has_tag(&self, id: i64, tag: &str) -> bool {
        self.tags.0.get(tag).is_some_and(|group| group.contains_key(&id))
    }

    pub fn add_tag(&mut self, id: i64, tag: &str) {
        if !self.has_tag(id, tag)
            && let Some(listing) = self.listings.get_mut(&id)
        {
            listing.tags.push(self.tags.add(tag, id, listing.entity));
        }
    }

    pub fn remove_tag(&mut self, id: i64, tag: &str) {
        self.tags.remove(tag, id);
        if let Some(listing) = self.listings.get_mut(&id) {
            listing.tags.retain(|held| **held != *tag);
        }
    }
}

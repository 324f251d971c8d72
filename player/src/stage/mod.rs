//! The scene that is playing: where its objects are now, and its physics, particles and lights.
//!
//! Nothing here runs a script, so all of it can be used from a host function. What a change calls
//! for, such as a frame's scripts, is noted for `Game` to do.

mod clock;
mod lights;
mod particles;
mod physics;
mod rig;
mod rope;

pub use lights::Light;
pub use particles::Emitter;
pub use physics::{Contact, Physics};
pub use rig::Overrides;
pub use rope::Rope;

use crate::geometry::{FARTHEST, Placement};
use crate::scene::{self, Look, Scene};
use cog_runtime::Entity;
use kurbo::{Affine, Point, Rect, Vec2};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

/// A declared object's is its position in the scene. Spawned ones get later numbers, so a parent's is below its children's.
pub type Key = usize;
pub const ROOT: Key = 0;

pub struct Object {
    pub declared: Arc<scene::Object>,
    pub entity: Entity,
    id: u64,
    pub placement: Placement,
    /// The numbers that a script has set, which keys no longer move.
    is_held: [bool; 6],
    /// The entity's `position` when it and the placement last agreed.
    mirrored: [f32; 2],
    pub look: Option<Arc<Look>>,
    pub is_visible: bool,
    pub frame: u32,
    pub is_playing: bool,
    /// How many jumps frame scripts have made on it in this tick.
    chained_jumps: u32,
    pub rig: Overrides,
    /// How much of its width a canvas element shows.
    pub shown_part: f64,
    pub was_hovered: bool,
    pub was_pressed: bool,
}

impl Object {
    pub fn set(&mut self, number: usize, value: f64) {
        self.placement.0[number] = value.clamp(-FARTHEST, FARTHEST);
        self.is_held[number] = true;
    }

    /// Makes `x` and `y` agree with the entity's `position`, whichever has changed.
    pub fn reconcile(&mut self) {
        let [x, y, z] = self.entity.position();
        for (axis, given) in [x, y].into_iter().enumerate() {
            if given != self.mirrored[axis] && given.is_finite() && self.entity.is_alive() {
                self.set(axis, given.into());
            }
        }
        self.mirrored = [Placement::X, Placement::Y].map(|axis| self.placement.0[axis] as f32);
        if self.mirrored != [x, y] {
            self.entity.set_position([self.mirrored[0], self.mirrored[1], z]);
        }
    }

    pub fn name(&self) -> String {
        self.entity.name()
    }
}

pub struct Stage {
    pub scene: Arc<Scene>,
    /// Those that are on the stage now.
    pub objects: BTreeMap<Key, Object>,
    keys: HashMap<u64, Key>,
    next_key: Key,
    /// Declared objects that scripts have destroyed. One comes back only if the timeline leaves its frames and returns.
    pub destroyed: BTreeMap<Key, Entity>,
    /// The objects whose scripts have yet to start.
    pub newcomers: VecDeque<Key>,
    /// The frames whose scripts have yet to run.
    pub due: VecDeque<(Key, u32)>,
    pub is_in_frame_script: bool,
    /// Whether objects may have to appear or leave.
    pub needs_roll_call: bool,
    /// None until it is started or used, and after a reset.
    pub physics: Option<Physics>,
    pub emitters: Vec<Emitter>,
    pub lights: Vec<Light>,
    pub darkness: f64,
}

impl Stage {
    /// It is empty until `appear` is called for each object, the root first.
    pub fn new(scene: Arc<Scene>) -> Stage {
        Stage {
            objects: BTreeMap::new(),
            keys: HashMap::new(),
            next_key: scene.objects.len(),
            destroyed: BTreeMap::new(),
            newcomers: VecDeque::new(),
            due: VecDeque::new(),
            is_in_frame_script: false,
            needs_roll_call: true,
            physics: None,
            emitters: scene.emitters.iter().zip(0..).map(|(declared, seed)| Emitter::new(declared, seed)).collect(),
            lights: scene.lights.iter().map(Light::new).collect(),
            darkness: scene.darkness,
            scene,
        }
    }

    pub fn appear(&mut self, key: Key, declared: Arc<scene::Object>, entity: Entity) {
        declared.tags.iter().for_each(|tag| entity.add_tag(tag));
        let object = Object {
            id: entity.id(),
            entity,
            placement: declared.rest,
            is_held: [false; 6],
            mirrored: [0.0; 2],
            look: declared.look.clone(),
            is_visible: declared.is_visible,
            frame: 0,
            is_playing: true,
            chained_jumps: 0,
            rig: declared.rig.as_deref().map(Overrides::new).unwrap_or_default(),
            shown_part: 1.0,
            was_hovered: false,
            was_pressed: false,
            declared,
        };
        self.keys.insert(object.id, key);
        self.objects.insert(key, object);
        self.newcomers.push_back(key);
        self.follow_keys(key);
    }

    pub fn remove(&mut self, key: Key) -> Option<Entity> {
        let object = self.objects.remove(&key)?;
        self.keys.remove(&object.id);
        self.needs_roll_call |= self.is_parent(key);
        Some(object.entity)
    }

    /// An entity that a script has spawned becomes an object here, after the template of its name if there is one.
    pub fn key_of(&mut self, entity: &Entity) -> Key {
        if let Some(key) = self.keys.get(&entity.id()) {
            return *key;
        }
        let (key, name) = (self.next_key, entity.name());
        let template = self.scene.templates.iter().find(|template| template.name == name);
        self.next_key += 1;
        let [x, y, _] = entity.position();
        self.appear(key, template.cloned().unwrap_or_default(), entity.clone());
        // A position that was given counts whole, though one of its parts be zero.
        if [x, y] != [0.0; 2] && x.is_finite() && y.is_finite() {
            let object = self.object_mut(key);
            object.set(Placement::X, x.into());
            object.set(Placement::Y, y.into());
            object.reconcile();
        }
        key
    }

    /// As `key_of`, with any change to its `position` taken in.
    pub fn current(&mut self, entity: &Entity) -> Key {
        let key = self.key_of(entity);
        self.object_mut(key).reconcile();
        key
    }

    pub fn object_mut(&mut self, key: Key) -> &mut Object {
        self.objects.get_mut(&key).expect("a key is only kept while its object is on the stage")
    }

    /// The object and its parents, short of the root.
    pub fn lineage(&self, key: Key) -> impl Iterator<Item = (Key, &Object)> {
        let entry = |key: Key| Some((key, self.objects.get(&key).filter(|_| key != ROOT)?));
        std::iter::successors(entry(key), move |(_, object)| entry(object.declared.parent))
    }

    fn is_parent(&self, key: Key) -> bool {
        self.scene.children.get(key).is_some_and(|children| !children.is_empty())
    }

    /// Those that the scene declares, and that are on the stage.
    fn children(&self, key: Key) -> impl Iterator<Item = Key> {
        self.scene.children.get(key).into_iter().flatten().copied().filter(|child| self.objects.contains_key(child))
    }

    /// From the object's coordinates to the stage's.
    pub fn transform(&self, key: Key) -> Affine {
        self.lineage(key).fold(Affine::IDENTITY, |inner, (_, object)| object.placement.transform() * inner)
    }

    pub fn is_shown(&self, key: Key) -> bool {
        self.lineage(key).all(|(_, object)| object.is_visible)
    }

    /// How far the view of an object is moved, by the stage's own `x` and `y`.
    pub fn scroll(&self, is_hud: bool) -> Vec2 {
        self.objects
            .get(&ROOT)
            .filter(|_| !is_hud)
            .map_or(Vec2::ZERO, |root| root.placement.position().to_vec2().round())
    }

    /// Around its look, its rig and its children, on the stage. An object with none of those is a point.
    pub fn bounds(&self, key: Key) -> Rect {
        let (transform, object) = (self.transform(key), &self.objects[&key]);
        let own = object.look.iter().map(|look| look.outline.bounds(transform));
        let parts = object.parts().into_iter().map(|(look, inner, _)| look.outline.bounds(transform * inner));
        let children = self.children(key).map(|child| self.bounds(child));
        let all = own.chain(parts).chain(children).reduce(|all, next| all.union(next));
        all.unwrap_or_else(|| Rect::from_origin_size(transform * Point::ZERO, (0.0, 0.0)))
    }

    /// Where a point of a followed object is on the stage. Gives none while that object is not there.
    pub fn locate(&self, followed: Option<Key>, point: Point) -> Option<Point> {
        let key = followed.unwrap_or(ROOT);
        self.objects.contains_key(&key).then(|| self.transform(key) * point)
    }

    pub fn key_named(&self, kind: &str, name: &str) -> Result<Key, String> {
        let unknown = || crate::position_of(kind, name, self.scene.objects.iter().map(|object| object.name.as_str()));
        let declared = self.scene.named.get(name).copied().map_or_else(unknown, Ok);
        match declared {
            Ok(key) if self.objects.contains_key(&key) => Ok(key),
            Ok(key) if self.destroyed.contains_key(&key) => Err(format!("the object '{name}' was destroyed")),
            Ok(_) => Err(format!("the object '{name}' is not on the stage in this frame")),
            Err(unknown) => {
                self.objects.iter().find(|(_, object)| object.name() == name).map(|(key, _)| *key).ok_or(unknown)
            }
        }
    }
}

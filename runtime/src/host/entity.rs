//! Entities as a host holds them, and the fields and methods that it adds to all of them.

use super::callbacks::{Call, Callback, Fault, HostResult, argument};
use super::engine::Engine;
use super::host_type::add_member;
use super::values::{FromValue, Object, Value};
use super::{Core, Raw};
use crate::error::Result;
use crate::heap::{self, View};
use crate::image::{LayoutId, entity_slot};

/// A game object in a world's scene. It does not keep the [`World`](super::world::World) running, so a host's closures may hold one.
#[derive(Clone, PartialEq)]
pub struct Entity(pub(super) Object);

impl Eq for Entity {}

impl std::fmt::Debug for Entity {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Entity").field(&self.name()).field(&self.id()).finish()
    }
}

impl From<Entity> for Value {
    fn from(entity: Entity) -> Value {
        Value::Object(entity.0)
    }
}

impl FromValue for Entity {
    fn from_value(value: Value) -> Option<Entity> {
        Object::from_value(value).filter(|object| object.access(|_, raw| raw.layout() == LayoutId::ENTITY)).map(Entity)
    }

    fn wanted() -> String {
        "an entity".to_owned()
    }
}

impl Entity {
    pub(super) fn of(core: &mut Core, entity: heap::Object) -> Entity {
        Entity(Object::of(core, entity))
    }

    /// Its number, which no other entity of its world has had.
    pub fn id(&self) -> u64 {
        self.0.access(|core, entity| core.entity_id(entity) as u64)
    }

    /// The name that it was made with.
    pub fn name(&self) -> String {
        self.0.access(|core, entity| {
            entity.get(&core.heap, entity_slot::NAME).as_text().map_or("", heap::Text::as_str).to_owned()
        })
    }

    /// Whether it has not been destroyed.
    pub fn is_alive(&self) -> bool {
        self.0.access(|core, entity| core.is_alive(entity))
    }

    /// What scripts know as its `position`. That of a destroyed entity is zero.
    pub fn position(&self) -> [f32; 3] {
        self.0.access(|core, entity| match entity.get(&core.heap, entity_slot::POSITION).view() {
            View::Vec3(position) => position,
            _ => [0.0; 3],
        })
    }

    /// Moves it, unless it was destroyed.
    pub fn set_position(&self, position: [f32; 3]) {
        self.0.access(|core, entity| {
            if core.is_alive(entity) {
                entity.set(&mut core.heap, entity_slot::POSITION, position.into());
            }
        });
    }

    /// Whether it has the tag.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.0.access(|core, entity| core.scene.directory.has_tag(core.entity_id(entity), tag))
    }

    /// Gives it the tag, unless it was destroyed.
    pub fn add_tag(&self, tag: &str) {
        self.0.access(|core, entity| {
            let id = core.entity_id(entity);
            core.scene.directory.add_tag(id, tag);
        });
    }

    /// Whether [`World::emit`](super::world::World::emit) would call anything for this event.
    pub fn listens_to(&self, event: &str) -> bool {
        self.0.access(|core, entity| {
            core.heap.new_text(event).is_ok_and(|event| !core.listeners(Some(entity), Raw::from(event)).is_empty())
        })
    }
}

/// Adds members to every entity. See [`Engine::entity_type`].
///
/// Such a member hides a script's variable of the same name from `entity.name`. Using it on a destroyed entity is an error in the script.
#[derive(Debug)]
pub struct EntityType<'engine>(&'engine Engine);

fn living(receiver: &Value) -> Result<Entity, Fault> {
    receiver.to::<Entity>().filter(Entity::is_alive).ok_or(Fault::Stale)
}

impl EntityType<'_> {
    fn add(&self, keyword: &str, declaration: &str, callback: Callback) -> Result<&Self> {
        add_member(self.0, "Entity", keyword, declaration, callback).map(|()| self)
    }

    /// Declares a field that scripts can read, as [`HostType::getter`](super::host_type::HostType::getter) does.
    pub fn getter<R: HostResult>(
        &self,
        declaration: &str,
        get: impl Fn(&Entity) -> R + Send + Sync + 'static,
    ) -> Result<&Self> {
        let get = move |values: &[Value]| get(&living(&values[0])?).into_result().map_err(Fault::Error);
        self.add("get", declaration, Callback::leaf_on_slice(get))
    }

    /// Lets scripts assign a field, as [`HostType::setter`](super::host_type::HostType::setter) does.
    pub fn setter<V: FromValue, R: HostResult>(
        &self,
        declaration: &str,
        set: impl Fn(&Entity, V) -> R + Send + Sync + 'static,
    ) -> Result<&Self> {
        let callback = Callback::leaf_on_slice(move |values| {
            set(&living(&values[0])?, argument(0, values[1].clone())?).into_result().map_err(Fault::Error)
        });
        self.add("set", declaration, callback)
    }

    /// Declares a method, as in `"fn play()"`. It is called as an [`Engine::function`] is.
    pub fn method<R: HostResult>(
        &self,
        declaration: &str,
        method: impl Fn(&Entity, &mut Call) -> R + Send + Sync + 'static,
    ) -> Result<&Self> {
        let callback = Callback::on_call(move |call| {
            method(&living(&call.args.remove(0))?, call).into_result().map_err(Fault::Error)
        });
        self.add("fn", declaration, callback)
    }
}

impl Engine {
    /// The type `Entity`, for the host to add fields such as `self.x` to.
    pub fn entity_type(&self) -> EntityType<'_> {
        EntityType(self)
    }

    /// Declares a value that scripts read without parentheses, as in `"input.left: bool"`, or
    /// `"player: Entity"` for a named object. It is a [leaf](Engine::leaf).
    pub fn property<R: HostResult>(
        &self,
        declaration: &str,
        get: impl Fn() -> R + Send + Sync + 'static,
    ) -> Result<()> {
        add_member(self, "", "get", declaration, Callback::leaf(get))
    }

    /// As [`property`](Engine::property), for a value that depends on [whose thread](Call::entity) reads it. It is not a leaf.
    pub fn caller_property<R: HostResult>(
        &self,
        declaration: &str,
        get: impl Fn(Option<&Entity>) -> R + Send + Sync + 'static,
    ) -> Result<()> {
        let get = move |call: &mut Call| get(call.entity().as_ref()).into_result().map_err(Fault::Error);
        add_member(self, "", "get", declaration, Callback::on_call(get))
    }
}

impl Call<'_> {
    /// The entity that the calling thread belongs to. A module's top level has none.
    pub fn entity(&self) -> Option<Entity> {
        self.world.home().access(|core| core.threads.running_in(self.run)?.owner().map(|owner| Entity::of(core, owner)))
    }
}

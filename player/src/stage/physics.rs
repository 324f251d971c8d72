//! The bodies and links of the stage, on rapier. Its units are pixels and seconds.

use super::{Key, Object, ROOT, Rope, Stage};
use crate::geometry::{FARTHEST, Outline, Placement, degrees_of, direction, length};
use crate::scene::{self, Body, LinkKind, Motion};
use kurbo::{Affine, Point, Vec2};
use rapier2d::prelude::{
    ActiveCollisionTypes, ColliderBuilder, ColliderHandle, FixedJointBuilder, GenericJoint, ImpulseJointHandle,
    MotorModel, PhysicsWorld, Pose, RevoluteJointBuilder, RigidBody, RigidBodyBuilder, RigidBodyHandle,
    RopeJointBuilder, Rotation, SpringJointBuilder, Vector,
};
use std::collections::{BTreeMap, BTreeSet};

/// Rapier scales its tolerances by this.
const PIXELS_PER_METRE: f32 = 100.0;
/// Half the side of the smallest body, which keeps every mass above zero.
const SMALLEST: f64 = 0.25;

/// Two objects have begun, or ceased, to touch.
pub struct Contact {
    pub between: (Key, Key),
    pub has_begun: bool,
}

struct Simulated {
    handle: RigidBodyHandle,
    /// The object's position and rotation when it and the body last agreed.
    agreed: [f64; 3],
}

#[derive(Default)]
pub struct Link {
    joint: Option<ImpulseJointHandle>,
    pub is_cut: bool,
    pub rope: Option<Rope>,
}

pub struct Physics {
    world: PhysicsWorld,
    pub is_running: bool,
    /// The root has a fixed body with no shape, for links to hold on to.
    bodies: BTreeMap<Key, Simulated>,
    pub links: Vec<Link>,
    touching: BTreeSet<(Key, Key)>,
}

fn vector(vector: Vec2) -> Vector {
    Vector::new(vector.x.clamp(-FARTHEST, FARTHEST) as f32, vector.y.clamp(-FARTHEST, FARTHEST) as f32)
}

fn plain(vector: Vector) -> Vec2 {
    Vec2::new(vector.x.into(), vector.y.into())
}

fn standing(object: &Object) -> [f64; 3] {
    [Placement::X, Placement::Y, Placement::ROTATION].map(|number| object.placement.0[number])
}

fn pose([x, y, degrees]: [f64; 3]) -> Pose {
    let turn = vector(direction(degrees));
    Pose::from_parts(vector(Vec2::new(x, y)), Rotation::from_cos_sin_unchecked(turn.x, turn.y))
}

fn collider(body: &Body, placement: &Placement) -> ColliderBuilder {
    const ELLIPSE_CORNERS: u32 = 24;
    let scale = Affine::scale_non_uniform(placement.0[Placement::SCALE_X], placement.0[Placement::SCALE_Y]);
    let bounds = body.outline.bounds(scale);
    let (centre, half) = (bounds.center().to_vec2(), bounds.size().to_vec2() / 2.0);
    let at_least = vector(Vec2::new(half.x.max(SMALLEST), half.y.max(SMALLEST)));
    let rim = |corner: u32| direction(f64::from(corner * 360 / ELLIPSE_CORNERS));
    let shaped = match &body.outline {
        _ if half.x.min(half.y) < SMALLEST => None,
        Outline::Box(_) => None,
        Outline::Ellipse(_) if half.x == half.y => Some(ColliderBuilder::ball(at_least.x).translation(vector(centre))),
        Outline::Ellipse(_) => {
            let corners =
                (0..ELLIPSE_CORNERS).map(rim).map(|way| vector(centre + Vec2::new(way.x * half.x, way.y * half.y)));
            ColliderBuilder::convex_hull(&corners.collect::<Vec<_>>())
        }
        Outline::Polygon(points) => {
            let mut corners: Vec<Vector> = points.iter().map(|point| vector((scale * *point).to_vec2())).collect();
            corners.extend(corners.first().copied());
            corners.dedup();
            match body.motion == Motion::Fixed && !body.is_sensor {
                true => Some(ColliderBuilder::polyline(corners, None)),
                false => ColliderBuilder::convex_hull(&corners),
            }
        }
    };
    let boxed = || ColliderBuilder::cuboid(at_least.x, at_least.y).translation(vector(centre));
    shaped
        .unwrap_or_else(boxed)
        .density(body.density as f32 / (PIXELS_PER_METRE * PIXELS_PER_METRE))
        .friction(body.friction as f32)
        .friction_combine_rule(rapier2d::prelude::CoefficientCombineRule::Min)
        .restitution(body.bounce as f32)
        .restitution_combine_rule(rapier2d::prelude::CoefficientCombineRule::Max)
        .sensor(body.is_sensor)
        .active_collision_types(ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED)
}

impl Physics {
    fn new(scene: &scene::Scene, gravity: Point) -> Physics {
        let mut world = PhysicsWorld::new();
        world.gravity = vector(gravity.to_vec2());
        world.integration_parameters.length_unit = PIXELS_PER_METRE;
        let ground = Simulated { handle: world.insert_body(RigidBodyBuilder::fixed()), agreed: [0.0; 3] };
        let links = scene.links.iter().map(|_| Link::default()).collect();
        Physics { world, is_running: false, bodies: [(ROOT, ground)].into(), links, touching: BTreeSet::new() }
    }

    fn add(&mut self, key: Key, object: &Object, body: &Body) {
        let builder = match body.motion {
            Motion::Dynamic => RigidBodyBuilder::dynamic().linvel(vector(body.velocity.to_vec2())).ccd_enabled(true),
            Motion::Fixed => RigidBodyBuilder::fixed(),
            Motion::Kinematic => RigidBodyBuilder::kinematic_position_based(),
        };
        let builder = if body.rotates { builder } else { builder.lock_rotations() };
        let builder = builder
            .pose(pose(standing(object)))
            .linear_damping(body.damping as f32)
            .angular_damping(body.spin_damping as f32)
            .gravity_scale(body.gravity_scale as f32)
            // A body that a script slows to a crawl must not be taken for one at rest.
            .can_sleep(false);
        let (handle, _) = self.world.insert(builder, collider(body, &object.placement).user_data(key as u128));
        self.bodies.insert(key, Simulated { handle, agreed: standing(object) });
    }

    /// `ends` are on the stage.
    fn join(&mut self, index: usize, declared: &scene::Link, ends: [Point; 2]) {
        let handles = declared.ends.map(|end| self.bodies[&end.object].handle);
        let local =
            |end: usize, at: Point| self.world.bodies[handles[end]].position().inverse() * pose([at.x, at.y, 0.0]);
        let [first, second, pivot] = [local(0, ends[0]), local(1, ends[1]), local(1, ends[0])];
        let reach = declared.length.unwrap_or(length(ends[1] - ends[0])).max(SMALLEST);
        let joint: GenericJoint = match declared.kind {
            LinkKind::Rope | LinkKind::Chain => {
                self.links[index].rope = Some(Rope::new(ends, reach));
                RopeJointBuilder::new(reach as f32)
                    .local_anchor1(first.translation)
                    .local_anchor2(second.translation)
                    .into()
            }
            LinkKind::Spring => {
                SpringJointBuilder::new(reach as f32, declared.stiffness as f32, declared.damping as f32)
                    .spring_model(MotorModel::AccelerationBased)
                    .local_anchor1(first.translation)
                    .local_anchor2(second.translation)
                    .into()
            }
            LinkKind::Hinge => RevoluteJointBuilder::new()
                .local_anchor1(first.translation)
                .local_anchor2(pivot.translation)
                .contacts_enabled(false)
                .into(),
            LinkKind::Weld => {
                FixedJointBuilder::new().local_frame1(first).local_frame2(pivot).contacts_enabled(false).into()
            }
        };
        self.links[index].joint = Some(self.world.insert_impulse_joint(handles[0], handles[1], joint));
    }

    pub fn cut(&mut self, index: usize) {
        let link = &mut self.links[index];
        link.is_cut = true;
        link.rope.iter_mut().for_each(Rope::cut);
        link.joint.take().map(|joint| self.world.remove_impulse_joint(joint));
    }

    pub fn set_gravity(&mut self, gravity: Vec2) {
        self.world.gravity = vector(gravity);
    }

    /// The object has a body.
    fn body_mut(&mut self, key: Key) -> &mut RigidBody {
        &mut self.world.bodies[self.bodies[&key].handle]
    }

    pub fn velocity(&self, key: Key) -> Option<Vec2> {
        self.bodies.get(&key).map(|body| plain(self.world.bodies[body.handle].linvel()))
    }

    pub fn set_velocity(&mut self, key: Key, velocity: Vec2) {
        self.body_mut(key).set_linvel(vector(velocity), true);
    }

    pub fn set_spin(&mut self, key: Key, degrees: f64) {
        self.body_mut(key).set_angvel(degrees.clamp(-FARTHEST, FARTHEST).to_radians() as f32, true);
    }

    /// Puts the body where its object is, without pushing anything on the way.
    pub fn teleport(&mut self, key: Key, object: &Object) {
        self.body_mut(key).set_position(pose(standing(object)), true);
    }

    fn key_of(&self, collider: ColliderHandle) -> Option<Key> {
        self.world.colliders.get(collider).map(|collider| collider.user_data as Key)
    }

    /// Whether something that is no steeper than 45 degrees touches it from below.
    pub fn is_grounded(&self, key: Key) -> bool {
        let Some(collider) = self.bodies.get(&key).and_then(|body| self.world.bodies[body.handle].colliders().first())
        else {
            return false;
        };
        self.world.narrow_phase.contact_pairs_with(*collider).filter(|pair| pair.has_any_active_contact()).any(|pair| {
            let down = if pair.collider1 == *collider { 1.0 } else { -1.0 };
            pair.find_deepest_contact().is_some_and(|(manifold, _)| manifold.data.normal.y * down > 0.7)
        })
    }

    fn changed_contacts(&mut self) -> Vec<Contact> {
        let narrow = &self.world.narrow_phase;
        let solid = narrow
            .contact_pairs()
            .filter(|pair| pair.has_any_active_contact())
            .map(|pair| (pair.collider1, pair.collider2));
        let sensed =
            narrow.intersection_pairs().filter_map(|(first, second, overlaps)| overlaps.then_some((first, second)));
        let keys = solid.chain(sensed).filter_map(|(first, second)| self.key_of(first).zip(self.key_of(second)));
        let now: BTreeSet<_> = keys.map(|(first, second)| (first.min(second), first.max(second))).collect();
        let before = std::mem::replace(&mut self.touching, now);
        let ended = before.difference(&self.touching).map(|pair| Contact { between: *pair, has_begun: false });
        ended.chain(self.touching.difference(&before).map(|pair| Contact { between: *pair, has_begun: true })).collect()
    }
}

impl Stage {
    /// Builds the world if need be, and gives it a body for each object that is on the stage now.
    pub fn live_physics(&mut self) -> Result<&mut Physics, String> {
        let Some(declared) = &self.scene.physics else {
            return Err(format!("the scene '{}' has no physics: none of its objects has a 'body'", self.scene.name));
        };
        let mut physics = self.physics.take().unwrap_or_else(|| Physics::new(&self.scene, declared.gravity));
        for (key, gone) in physics.bodies.extract_if(.., |key, _| !self.objects.contains_key(key)) {
            physics.world.remove_body(gone.handle);
            let held = physics
                .links
                .iter_mut()
                .zip(&self.scene.links)
                .filter(|(_, link)| link.ends.iter().any(|end| end.object == key));
            held.for_each(|(link, _)| (link.joint, link.is_cut) = (None, true));
        }
        for (key, object) in &self.objects {
            if let Some(body) = object.declared.body.as_ref().filter(|_| !physics.bodies.contains_key(key)) {
                physics.add(*key, object, body);
            }
        }
        for (index, link) in self.scene.links.iter().enumerate() {
            if let (Link { joint: None, is_cut: false, .. }, [Some(from), Some(to)]) =
                (&physics.links[index], self.ends_of(link))
            {
                physics.join(index, link, [from, to]);
            }
        }
        Ok(self.physics.insert(physics))
    }

    /// As `live_physics`, for work on one body, without going over all the others if that one is there.
    pub fn physics_with(&mut self, key: Key) -> Result<&mut Physics, String> {
        match self.physics.take_if(|physics| physics.bodies.contains_key(&key)) {
            Some(physics) => Ok(self.physics.insert(physics)),
            None => self.live_physics(),
        }
    }

    pub fn ends_of(&self, link: &scene::Link) -> [Option<Point>; 2] {
        link.ends.map(|end| self.locate(Some(end.object), end.at))
    }

    /// Discards the world, and puts what it moved back on the timeline.
    pub fn reset_physics(&mut self) {
        self.physics = None;
        let declared = self.objects.range_mut(..self.scene.objects.len()).map(|(_, object)| object);
        for object in declared.filter(|object| object.declared.body.is_some()) {
            object.reconcile();
            for number in [Placement::X, Placement::Y, Placement::ROTATION] {
                (object.placement.0[number], object.is_held[number]) = (object.declared.rest.0[number], false);
            }
        }
        self.follow_all_keys();
    }

    pub fn step_physics(&mut self, dt: f64) -> Vec<Contact> {
        if !self.physics.as_ref().is_some_and(|physics| physics.is_running) || self.live_physics().is_err() {
            return Vec::new();
        }
        let Some(mut physics) = self.physics.take() else { return Vec::new() };
        for (key, simulated) in physics.bodies.range(ROOT + 1..) {
            let (body, wanted) = (&mut physics.world.bodies[simulated.handle], standing(&self.objects[key]));
            if body.is_kinematic() {
                body.set_next_kinematic_position(pose(wanted));
            } else if wanted != simulated.agreed {
                body.set_position(pose(wanted), true);
            }
        }
        physics.world.integration_parameters.dt = dt as f32;
        physics.world.step();
        for (key, simulated) in physics.bodies.range_mut(ROOT + 1..) {
            let (body, object) = (&physics.world.bodies[simulated.handle], self.object_mut(*key));
            let (at, turn) =
                (plain(body.translation()), Vec2::new(body.rotation().cos().into(), body.rotation().sin().into()));
            if body.is_dynamic() && at.is_finite() && turn.is_finite() {
                object.placement.0[..=Placement::ROTATION].copy_from_slice(&[at.x, at.y, degrees_of(turn)]);
                object.reconcile();
            }
            simulated.agreed = standing(object);
        }
        let fall = plain(physics.world.gravity) * dt * dt;
        for (link, declared) in physics.links.iter_mut().zip(&self.scene.links) {
            link.rope.iter_mut().for_each(|rope| rope.step(self.ends_of(declared), fall));
        }
        self.physics.insert(physics).changed_contacts()
    }
}

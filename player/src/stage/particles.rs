//! Emitters and their particles. Each emitter has a random sequence of its own, which no script can disturb.

use super::{Key, Stage};
use crate::geometry::{direction, lerp};
use crate::scene::{self, MOST_PARTICLES};
use kurbo::{Point, Vec2};

pub struct Particle {
    pub position: Point,
    velocity: Vec2,
    /// From 0 at birth to 1 at death.
    pub age: f64,
    life: f64,
}

pub struct Emitter {
    pub position: Point,
    pub follows: Option<Key>,
    pub is_running: bool,
    pub particles: Vec<Particle>,
    /// The part of a particle that its rate has not yet made whole.
    owed: f64,
    random: u64,
}

impl Emitter {
    pub fn new(declared: &scene::Emitter, seed: u64) -> Emitter {
        let (position, follows) = (declared.position, declared.follows);
        Emitter { position, follows, is_running: false, particles: Vec::new(), owed: 0.0, random: seed << 32 }
    }

    /// SplitMix64.
    fn between(&mut self, [low, high]: [f64; 2]) -> f64 {
        self.random = self.random.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.random ^ self.random >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        lerp(low, high, ((mixed ^ mixed >> 31) >> 11) as f64 / (1u64 << 53) as f64)
    }

    fn around_zero(&mut self, width: f64) -> f64 {
        self.between([-width / 2.0, width / 2.0])
    }
}

impl Stage {
    pub fn start_emitter(&mut self, index: usize) {
        self.emitters[index].is_running = true;
        self.burst(index, self.scene.emitters[index].burst.into());
    }

    pub fn burst(&mut self, index: usize, count: f64) {
        let Some(origin) = self.locate(self.emitters[index].follows, self.emitters[index].position) else { return };
        let (emitter, declared) = (&mut self.emitters[index], &self.scene.emitters[index]);
        for _ in 0..(count as usize).min(MOST_PARTICLES as usize - emitter.particles.len()) {
            let position =
                origin + Vec2::new(emitter.around_zero(declared.area[0]), emitter.around_zero(declared.area[1]));
            let velocity =
                direction(declared.direction + emitter.around_zero(declared.spread)) * emitter.between(declared.speed);
            let life = emitter.between(declared.life).max(f64::MIN_POSITIVE);
            emitter.particles.push(Particle { position, velocity, age: 0.0, life });
        }
    }

    pub fn step_particles(&mut self, dt: f64) {
        for index in 0..self.emitters.len() {
            let (emitter, declared) = (&mut self.emitters[index], &self.scene.emitters[index]);
            emitter.particles.retain_mut(|particle| {
                particle.velocity = (particle.velocity + declared.gravity.to_vec2() * dt) / (1.0 + declared.drag * dt);
                particle.position += particle.velocity * dt;
                particle.age += dt / particle.life;
                particle.age < 1.0
            });
            if emitter.is_running {
                let owed = emitter.owed + declared.rate * dt;
                emitter.owed = owed.fract();
                self.burst(index, owed);
            }
        }
    }
}

//! The machine code of generic bodies, handed from one version of a world's program to the next.
//!
//! A version takes a body out of the store to use it, and puts it back when it is dropped. So one list of numbers never
//! serves two versions at once.

use super::machine_code::Compiled;
use super::target::Effort;
use crate::ssa::Body;
use rustc_hash::FxHashMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A function that has not run in this many versions is compiled again when it does.
const VERSIONS_KEPT: u32 = 8;

/// A digest that no script's author can make two bodies share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key([u8; 32]);

pub struct Known {
    pub key: Key,
    pub code: Compiled,
    /// The code has its address, so it is only ever overwritten.
    pub numbers: Vec<usize>,
}

/// For each key, bodies with how many versions have not used them.
type Store = FxHashMap<Key, Vec<(Known, u32)>>;

#[derive(Clone, Default)]
pub struct KnownCode(Arc<Mutex<Store>>);

/// Gathers what is hashed.
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    /// Most are the discriminants of enums, and small.
    fn write_isize(&mut self, number: isize) {
        match u8::try_from(number) {
            Ok(small) if small < u8::MAX => self.0.push(small),
            _ => self.0.extend([u8::MAX].into_iter().chain(number.to_le_bytes())),
        }
    }

    fn finish(&self) -> u64 {
        unreachable!("the bytes are taken instead")
    }
}

impl Key {
    pub fn of(body: &Body, effort: Effort) -> Key {
        let mut bytes = Bytes(Vec::with_capacity(body.nodes.len() * 32));
        (effort as u8, body).hash(&mut bytes);
        Key(blake3::hash(&bytes.0).into())
    }
}

impl KnownCode {
    fn store(&self) -> MutexGuard<'_, Store> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take(&self, key: Key) -> Option<Known> {
        self.store().get_mut(&key)?.pop().map(|(known, _)| known)
    }

    /// No code of the version that `used` them will run again.
    pub fn put_back(&self, used: Vec<Known>) {
        let mut store = self.store();
        store.retain(|_, bodies| {
            bodies.iter_mut().for_each(|(_, age)| *age += 1);
            bodies.retain(|(_, age)| *age < VERSIONS_KEPT);
            !bodies.is_empty()
        });
        for known in used.into_iter().filter(|known| known.code.stands_alone()) {
            store.entry(known.key).or_default().push((known, 0));
        }
    }
}

//! What the inside of a world knows of its host: roots, callbacks and the host's objects.

use super::callbacks::Callback;
use super::home::{Home, Lender, Tray};
use super::values::Value;
use super::{Core, Raw};
use crate::declarations::{HostId, Literal};
use crate::guess::wrong_count;
use crate::heap::{Marker, Object, OutOfMemory};
use crate::image::LayoutId;
use crate::threads::Request;
use crate::world::Clock;
use crate::world::{Outcome, fail};
use rustc_hash::FxHashMap;
use std::any::{Any, TypeId};
use std::sync::{Arc, Weak};

pub type AnyObject = dyn Any + Send + Sync;

/// The values that handles keep alive.
#[derive(Default)]
pub struct Roots {
    slots: Vec<Raw>,
    free: Vec<u32>,
    /// Those filled since the last collection.
    new: Vec<u32>,
    pub released: Arc<Tray<u32>>,
    /// Changes whenever the values may have, as at a reload.
    pub generation: u32,
}

impl Roots {
    pub fn add(&mut self, value: Raw) -> u32 {
        const BATCH: usize = 64;
        if self.free.is_empty() && self.slots.len().is_multiple_of(BATCH) {
            self.free_released();
        }
        let root = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Raw::NULL);
            self.slots.len() as u32 - 1
        });
        self.slots[root as usize] = value;
        if self.new.len() > 2 * self.slots.len() {
            self.new.sort_unstable();
            self.new.dedup();
        }
        *self.new.push_mut(root)
    }

    #[inline]
    pub fn get(&self, root: u32) -> Raw {
        self.slots[root as usize]
    }

    pub fn all_mut(&mut self) -> &mut [Raw] {
        self.generation = self.generation.wrapping_add(1);
        &mut self.slots
    }

    pub fn remove(&mut self, root: u32) -> Raw {
        self.free.push(root);
        std::mem::replace(&mut self.slots[root as usize], Raw::NULL)
    }

    pub fn free_released(&mut self) {
        self.released.take().into_iter().for_each(|root| _ = self.remove(root));
    }

    fn trace_new(&mut self, marker: &mut Marker) {
        self.new.drain(..).for_each(|root| marker.visit(self.slots[root as usize]));
    }
}

#[derive(Default)]
pub struct HostLink {
    pub roots: Roots,
    pub grants: crate::shell::Grants,
    /// The events that a script has been told this host never sends.
    pub missed_events: Vec<String>,
    pub(super) home: Weak<Home>,
    pub(super) lender: Lender,
    /// For each `UnitHandle`.
    pub(super) units: Vec<crate::image::UnitId>,
    /// For each `HostId`. It is only replaced while no script code is running.
    pub(super) callbacks: Vec<Arc<Callback>>,
    pub(super) types: Vec<(TypeId, LayoutId)>,
    /// By the address of the host's object, which the `Weak` keeps from being used again.
    objects: FxHashMap<usize, (Object, Weak<AnyObject>)>,
    /// Those of the call that the driver is about to make.
    pub(super) arguments: Vec<Raw>,
    /// Empty, and kept for its capacity.
    pub(super) spare_values: Vec<Value>,
    /// For each host call that waits for a reply, the root of its ticket.
    pub(super) postponed: FxHashMap<u64, u32>,
    pub(super) last_call: u64,
    /// The calls of host functions that have not returned.
    pub(super) open_calls: Vec<u64>,
    /// How many interrupts had been sent when one last ended a script.
    pub(super) interrupts_served: u64,
    pub(super) is_stepping: bool,
    pub(super) steady_time: SteadyTime,
    pub(super) quit_status: Option<u8>,
}

impl HostLink {
    pub fn trace_changing(&mut self, marker: &mut Marker) {
        self.roots.trace_new(marker);
        self.arguments.iter().for_each(|argument| marker.visit(*argument));
    }

    /// What stands for each of the host's objects that it has not dropped.
    pub fn live_objects(&self) -> impl Iterator<Item = Object> {
        self.objects.values().filter(|(_, held)| held.strong_count() > 0).map(|(object, _)| *object)
    }

    pub fn trace_all(&self, marker: &mut Marker) {
        self.roots.slots.iter().for_each(|value| marker.visit_later(*value));
        self.objects.values().for_each(|(object, _)| marker.visit_later(*object));
    }
}

impl Core {
    /// There is an argument for each parameter.
    #[inline(always)]
    pub(crate) fn call_host(&mut self, function: HostId, arguments: &[Raw]) -> Outcome {
        match self.host.callbacks.get(function.index()).map(Arc::as_ptr) {
            // SAFETY: the list keeps the callback alive, and a leaf can neither load a script nor end the run that it is in.
            Some(callback) if let Callback::Leaf(leaf) = unsafe { &*callback } => leaf(self, function, arguments),
            Some(_) => self.ask_driver_to_call(function, arguments),
            None => self.no_host(function),
        }
    }

    #[inline(never)]
    fn ask_driver_to_call(&mut self, function: HostId, arguments: &[Raw]) -> Outcome {
        self.host.arguments.clear();
        self.host.arguments.extend(arguments.iter().map(Raw::word_by_word));
        self.request(Request::Host(function))
    }

    #[cold]
    fn no_host(&self, function: HostId) -> Outcome {
        fail!(
            "{} is declared by a host, and there is none here",
            self.image.tables.host.functions[function.index()].full_name()
        )
    }

    /// `all` is an array of the arguments.
    pub(crate) fn call_host_spread(&mut self, function: HostId, all: Raw) -> Outcome {
        self.call_host(function, &all.as_array().into_iter().flat_map(|all| all.iter()).collect::<Vec<_>>())
    }

    /// The receiver is the first argument.
    pub(crate) fn call_host_method(&mut self, method: HostId, arguments: &[Raw]) -> Outcome {
        let (declared, count) = (&self.image.tables.host.functions[method.index()], arguments.len() - 1);
        if count == declared.parameters.len() {
            return self.call_host(method, arguments);
        }
        if count < declared.required() || declared.most().is_some_and(|most| count > most) {
            return fail!("{}", wrong_count(&declared.name, declared.required(), declared.most(), count));
        }
        let defaults: Vec<Literal> =
            declared.parameters.iter().skip(count).filter_map(|left_out| left_out.default.clone()).collect();
        let mut all = arguments.to_vec();
        for default in defaults {
            all.push(self.import_for_script(&Value::from_literal(default))?);
        }
        self.call_host(method, &all)
    }

    /// The one object that stands for a host's. Gives none if its type is not declared to this world.
    pub(super) fn object_for(&mut self, object: &Arc<AnyObject>) -> Result<Option<Object>, OutOfMemory> {
        let address = Arc::as_ptr(object).addr();
        if let Some((known, _)) = self.host.objects.get(&address) {
            return Ok(Some(*known));
        }
        let Some((_, layout)) = self.host.types.iter().find(|(id, _)| *id == (**object).type_id()) else {
            return Ok(None);
        };
        let made = self.heap.new_object(*layout, &[address.into()])?;
        if self.host.objects.len() == self.host.objects.capacity() {
            for (_, (stale, _)) in self.host.objects.extract_if(|_, (_, held)| held.strong_count() == 0) {
                stale.set(&mut self.heap, 0, Raw::NULL);
            }
            self.host.objects.reserve(self.host.objects.len());
        }
        self.heap.note_root(made.into());
        self.host.objects.insert(address, (made, Arc::downgrade(object)));
        Ok(Some(made))
    }

    /// `object` has a host type's layout.
    pub(crate) fn host_object(&self, object: Object) -> Weak<AnyObject> {
        let held = object.get(&self.heap, 0).as_int().and_then(|address| self.host.objects.get(&(address as usize)));
        held.map_or_else(|| Weak::<()>::new() as Weak<AnyObject>, |(_, held)| Weak::clone(held))
    }
}

/// Counts frames of one length rather than add them up, so that rounding does not make timers drift.
#[derive(Default)]
pub(super) struct SteadyTime {
    /// The frame and the time at which `dt` last changed.
    pub(super) since: (i64, f64),
}

impl SteadyTime {
    pub(super) fn advance(&mut self, last: Clock, dt: f64) -> Clock {
        if dt != last.dt {
            self.since = (last.frame, last.now);
        }
        let frame = last.frame + 1;
        Clock { dt, now: self.since.1 + (frame - self.since.0) as f64 * dt, frame }
    }
}

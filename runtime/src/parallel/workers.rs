//! The OS threads that run one program's parallel calls, and their queue.

use super::worker::{Outcome, Transcript};
use crate::image::Outline;
use crate::world::World;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A JIT compiles on it.
const STACK_BYTES: usize = 8 << 20;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One job, as its world and its worker share it.
pub struct Order {
    pub input: Vec<u8>,
    /// The game time at which it is needed.
    due: f64,
    is_cancelled: AtomicBool,
    outcome: Mutex<Option<Outcome>>,
    is_ready: Condvar,
}

impl Order {
    pub fn new(input: Vec<u8>, due: f64) -> Arc<Order> {
        Arc::new(Order { input, due, is_cancelled: false.into(), outcome: None.into(), is_ready: Condvar::new() })
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    pub fn wait(&self, at_most: Duration) -> Option<Outcome> {
        let mut outcome = lock(&self.outcome);
        if outcome.is_none() {
            outcome = self.is_ready.wait_timeout(outcome, at_most).unwrap_or_else(PoisonError::into_inner).0;
        }
        outcome.take()
    }

    pub fn settle(&self, outcome: Outcome) {
        *lock(&self.outcome) = Some(outcome);
        self.is_ready.notify_one();
    }
}

#[derive(Default)]
struct Queue {
    /// The one that is needed first comes first.
    orders: VecDeque<Arc<Order>>,
    /// The workers that have no job, those that are still starting included.
    idle: usize,
    is_closed: bool,
}

#[derive(Default)]
struct Desk {
    queue: Mutex<Queue>,
    has_news: Condvar,
}

/// Dropping it lets the workers go once they have done what is queued.
pub struct Workers {
    desk: Arc<Desk>,
    /// That of their program.
    pub outline: Arc<Outline>,
    /// How many more may be started.
    vacancies: usize,
}

impl Drop for Workers {
    fn drop(&mut self) {
        lock(&self.desk.queue).is_closed = true;
        self.desk.has_news.notify_all();
    }
}

impl Workers {
    pub fn new(outline: Arc<Outline>) -> Workers {
        Workers {
            desk: Arc::default(),
            outline,
            vacancies: std::thread::available_parallelism().map_or(1, usize::from),
        }
    }

    /// `world` has their program.
    pub fn add(&mut self, world: &mut World, order: &Arc<Order>) {
        let mut queue = lock(&self.desk.queue);
        let position = queue.orders.partition_point(|other| other.due <= order.due);
        queue.orders.insert(position, Arc::clone(order));
        let is_short = queue.orders.len() > queue.idle && self.vacancies > 0;
        drop(queue);
        self.desk.has_news.notify_one();
        if is_short && self.hire(world, false) {
            self.vacancies -= 1;
        }
    }

    /// A job that is needed now must not wait behind ones that are needed later, and may be endless.
    pub fn hurry(&self, world: &mut World, order: &Arc<Order>) {
        let is_stuck = |queue: &Queue| queue.idle == 0 && queue.orders.iter().any(|other| Arc::ptr_eq(other, order));
        if is_stuck(&lock(&self.desk.queue)) && !self.hire(world, true) {
            order.settle(Outcome::failed("the system has no thread to spare for a parallel call"));
        }
    }

    /// Gives whether it could. One that is temporary does a single job.
    fn hire(&self, world: &mut World, is_temporary: bool) -> bool {
        let Some(compiler) = world.machine.compiler().fork() else { return false };
        let (mut image, limit, mode) = (world.image.clone(), world.heap.limit(), world.machine.mode);
        image.survey = Some(world.catalogue().survey.clone());
        let desk = Arc::clone(&self.desk);
        let work = move || {
            let transcript = Transcript::default();
            let world = World::new(Box::new(transcript.clone()), usize::MAX, mode);
            let mut world = world.and_then(|mut world| world.install(image, compiler).map(|()| world)).ok();
            world.iter_mut().for_each(|world| world.heap.set_limit(limit));
            while let Some(order) = desk.next_order() {
                let perform = AssertUnwindSafe(|| world.as_mut().map(|world| world.perform_job(&order, &transcript)));
                let outcome = catch_unwind(perform).ok().flatten();
                world = world.filter(|_| outcome.is_some());
                // Before the result, so that the next job does not seem stuck.
                lock(&desk.queue).idle += usize::from(!is_temporary);
                order.settle(outcome.unwrap_or_else(|| Outcome::failed("internal error: a worker has failed")));
                if is_temporary {
                    break;
                }
            }
        };
        let mut queue = lock(&self.desk.queue);
        let is_hired = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).is_ok();
        queue.idle += usize::from(is_hired);
        is_hired
    }
}

impl Desk {
    fn next_order(&self) -> Option<Arc<Order>> {
        let mut queue = lock(&self.queue);
        loop {
            match queue.orders.pop_front() {
                Some(order) if order.is_cancelled() => {}
                Some(order) => {
                    queue.idle -= 1;
                    return Some(order);
                }
                None if queue.is_closed => return None,
                None => queue = self.has_news.wait(queue).unwrap_or_else(PoisonError::into_inner),
            }
        }
    }
}

//! The OS threads that run one program's parallel calls, and their queue.

use super::worker::{Outcome, Transcript};
use crate::abi::{Compiler, TestMode};
use crate::image::{Image, Outline};
use crate::world::World;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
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
    pub(super) memory_limit: usize,
    /// Any number but 0 cancels it.
    pub(super) cancellations: Arc<AtomicU64>,
    outcome: Mutex<Option<Outcome>>,
    is_ready: Condvar,
}

impl Order {
    pub fn new(input: Vec<u8>, due: f64, memory_limit: usize) -> Arc<Order> {
        let (cancellations, outcome, is_ready) = Default::default();
        Arc::new(Order { input, due, memory_limit, cancellations, outcome, is_ready })
    }

    pub fn cancel(&self) {
        self.cancellations.store(1, Ordering::Relaxed);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancellations.load(Ordering::Relaxed) != 0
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
    /// Those that stay between jobs.
    permanent: usize,
    is_closed: bool,
}

/// It has the program itself, since a job that is queued at a reload may yet need a new worker for the old one.
struct Desk {
    queue: Mutex<Queue>,
    has_news: Condvar,
    image: Image,
    /// Only ever forked.
    compiler: Mutex<Option<Box<dyn Compiler>>>,
    mode: TestMode,
}

/// Dropping it lets the workers go once they have done what is queued.
pub struct Workers {
    desk: Arc<Desk>,
    cores: usize,
}

impl Drop for Workers {
    fn drop(&mut self) {
        lock(&self.desk.queue).is_closed = true;
        self.desk.has_news.notify_all();
    }
}

impl Workers {
    /// For the program that the world has now.
    pub fn new(world: &mut World) -> Workers {
        let image = Image { survey: Some(world.catalogue().survey.clone()), ..world.image.clone() };
        let (compiler, mode) = (world.machine.compiler().fork().into(), world.machine.mode);
        Workers {
            desk: Arc::new(Desk { queue: Mutex::default(), has_news: Condvar::new(), image, compiler, mode }),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
        }
    }

    /// That of their program.
    pub fn outline(&self) -> &Arc<Outline> {
        &self.desk.image.outline
    }

    pub fn add(&self, order: &Arc<Order>) {
        let mut queue = lock(&self.desk.queue);
        let position = queue.orders.partition_point(|other| other.due <= order.due);
        queue.orders.insert(position, Arc::clone(order));
        if queue.orders.len() > queue.idle && queue.permanent < self.cores && self.hire(&mut queue, false) {
            queue.permanent += 1;
        }
        self.desk.has_news.notify_one();
    }

    /// A job that is needed now must not wait behind ones that are needed later, and may be endless.
    pub fn hurry(&self, order: &Arc<Order>) {
        let mut queue = lock(&self.desk.queue);
        let is_stuck = queue.idle == 0 && queue.orders.iter().any(|other| Arc::ptr_eq(other, order));
        if is_stuck && !self.hire(&mut queue, true) {
            order.settle(Outcome::failed("the system has no thread to spare for a parallel call"));
        }
    }

    /// Gives whether it could. One that is temporary does a single job.
    fn hire(&self, queue: &mut Queue, is_temporary: bool) -> bool {
        let desk = Arc::clone(&self.desk);
        let is_hired =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || desk.work(is_temporary)).is_ok();
        queue.idle += usize::from(is_hired);
        is_hired
    }
}

impl Desk {
    fn work(&self, is_temporary: bool) {
        let (transcript, mut world) = (Transcript::default(), None);
        while let Some(order) = self.next_order() {
            let perform = AssertUnwindSafe(|| {
                world = world.take().or_else(|| self.new_world(&transcript));
                world.as_mut().map(|world| world.perform_job(&order, &transcript))
            });
            let outcome = catch_unwind(perform).ok().flatten();
            world = world.filter(|_| outcome.is_some());
            // Before the result, so that the next job does not seem stuck.
            lock(&self.queue).idle += usize::from(!is_temporary);
            order.settle(outcome.unwrap_or_else(|| Outcome::failed("internal error: a worker has failed")));
            if is_temporary {
                break;
            }
        }
    }

    fn new_world(&self, transcript: &Transcript) -> Option<Box<World>> {
        let compiler = lock(&self.compiler).as_ref()?.fork()?;
        let mut world = World::new(Box::new(transcript.clone()), usize::MAX, self.mode).ok()?;
        world.install(self.image.clone(), compiler).ok().map(|()| world)
    }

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

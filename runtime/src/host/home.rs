//! A world's lock, and the mail that reaches the world without it.

use super::lock::WorldMutex;
use super::log::LogLine;
use super::values::Value;
use super::{Core, Raw};
use crate::threads::RunId;
use parking_lot::Mutex;
use parking_lot::lock_api::{GetThreadId, ReentrantMutex, ReentrantMutexGuard};
use std::cell::Cell;
use std::num::NonZeroUsize;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// The answer to the host call of this number.
pub type Mail = (u64, Result<Value, String>);

/// A list that is cheap to find empty.
pub struct Tray<T> {
    has_items: AtomicBool,
    items: Mutex<Vec<T>>,
}

impl<T> Default for Tray<T> {
    fn default() -> Tray<T> {
        Tray { has_items: AtomicBool::new(false), items: Mutex::new(Vec::new()) }
    }
}

impl<T> Tray<T> {
    pub fn put(&self, item: T) {
        let mut items = self.items.lock();
        items.push(item);
        self.has_items.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.has_items.load(Ordering::Relaxed)
    }

    pub fn take(&self) -> Vec<T> {
        if self.is_empty() {
            return Vec::new();
        }
        let mut items = self.items.lock();
        self.has_items.store(false, Ordering::Relaxed);
        std::mem::take(&mut items)
    }
}

/// Whoever holds the lock may take the pointer out, and so gets the only `&mut Core`.
pub struct Seat {
    /// Empty while the core is in use.
    core: Cell<Option<NonNull<Core>>>,
    /// A leaf function is running, so script frames are on the native stack.
    is_lent: Cell<bool>,
    /// A run has let go of the lock between two slices. Others may read and write, but not run.
    pub is_between_slices: Cell<bool>,
}

/// As `parking_lot`'s, which cannot be inlined.
pub struct ThreadId;

// SAFETY: no two live threads have a thread-local at the same address.
unsafe impl GetThreadId for ThreadId {
    const INIT: ThreadId = ThreadId;

    #[inline(always)]
    fn nonzero_thread_id(&self) -> NonZeroUsize {
        thread_local!(static MARK: u8 = const { 0 });
        MARK.with(|mark| NonNull::from(mark).addr())
    }
}

pub type Lock<'home> = ReentrantMutexGuard<'home, WorldMutex, ThreadId, Seat>;

pub struct Home {
    pub lock: ReentrantMutex<WorldMutex, ThreadId, Seat>,
    pub mail: Tray<Mail>,
    /// The runs of the paused threads whose handles were dropped.
    pub abandoned: Tray<RunId>,
    pub lines: Arc<Tray<LogLine>>,
    /// The roots whose handles are gone.
    pub released: Arc<Tray<u32>>,
    /// How many interrupts have been sent. A run is hit by those sent after it began.
    pub interrupts: Arc<AtomicU64>,
    /// No script will run again, so mail would only keep its values, and with them this home, alive.
    pub is_closed: AtomicBool,
}

// SAFETY: the core's pointers are all into memory that it owns, its console and compiler are
// `Send`, and it is only reached through the lock.
unsafe impl Send for Seat {}

impl Seat {
    #[inline(always)]
    pub fn with<T>(&self, work: impl FnOnce(&mut Core) -> T) -> T {
        let mut core = self.core.take().expect("an earlier panic inside the runtime left this world broken");
        // SAFETY: the pointer is valid while it is in the seat, and taking it out makes this its only user.
        let result = work(unsafe { core.as_mut() });
        self.core.set(Some(core));
        result
    }
}

/// Lets a leaf function use handles into the world that called it.
#[derive(Clone, Copy, Default)]
pub struct Lender(Option<NonNull<Seat>>);

impl Core {
    /// Does `work`, which imports values, again after a collection if garbage may have left it no room.
    /// Every `Raw` that the caller has in hand is rooted.
    #[inline(always)]
    pub(super) fn with_room<T>(&mut self, work: impl Fn(&mut Core) -> crate::Result<T>) -> crate::Result<T> {
        let mut is_first = true;
        loop {
            match work(self) {
                Err(error) if std::mem::take(&mut is_first) && self.make_room(&error) => {}
                outcome => return outcome,
            }
        }
    }

    /// Nothing can be collected under a leaf, whose callers' frames are on the native stack.
    #[cold]
    fn make_room(&mut self, refusal: &crate::Error) -> bool {
        // SAFETY: as in `lend`.
        let is_lent = self.host.lender.0.is_none_or(|seat| unsafe { seat.as_ref() }.is_lent.get());
        let can_help = refusal.kind() == crate::ErrorKind::OutOfMemory && !is_lent;
        if can_help {
            self.collect_all();
        }
        can_help
    }

    /// `work` does not unwind.
    #[inline(always)]
    pub(super) fn lend<T>(&mut self, work: impl FnOnce() -> T) -> T {
        // SAFETY: a core that has a home is owned by it, and is only in use under its lock.
        let Some(seat) = self.host.lender.0.map(|seat| unsafe { seat.as_ref() }) else { return work() };
        let was_lent = seat.is_lent.replace(true);
        seat.core.set(Some(NonNull::from(self)));
        let result = work();
        seat.core.set(None);
        seat.is_lent.set(was_lent);
        result
    }
}

impl Home {
    pub fn new(core: Box<Core>, lines: Arc<Tray<LogLine>>) -> Arc<Home> {
        let (released, interrupts) = (Arc::clone(&core.host.roots.released), Arc::clone(&core.watchdog.interrupts));
        let core = Cell::new(Some(NonNull::from(Box::leak(core))));
        let lock = ReentrantMutex::new(Seat { core, is_lent: Cell::new(false), is_between_slices: Cell::new(false) });
        let home = Arc::new(Home {
            lock,
            mail: Tray::default(),
            abandoned: Tray::default(),
            lines,
            released,
            interrupts,
            is_closed: AtomicBool::new(false),
        });
        let seat = home.lock.lock();
        seat.with(|core| {
            (core.host.home, core.host.lender) = (Arc::downgrade(&home), Lender(Some(NonNull::from(&*seat))))
        });
        drop(seat);
        home
    }

    pub fn post(&self, mail: Mail) {
        self.mail.put(mail);
        if self.is_closed.load(Ordering::SeqCst) {
            drop(self.mail.take());
        }
    }

    /// One step on the world's values. `work` gives back no `Raw`, since a collection may follow.
    #[inline]
    pub fn access<T>(&self, work: impl FnOnce(&mut Core) -> T) -> T {
        let seat = self.lock.lock();
        seat.with(|core| {
            let result = work(core);
            if core.heap.wants_collection() && !seat.is_lent.get() {
                core.collect_between_tasks();
            }
            result
        })
    }

    /// As `access`, on the value that a root holds.
    #[inline]
    pub fn access_root<T>(&self, root: u32, work: impl FnOnce(&mut Core, Raw) -> T) -> T {
        self.access(|core| work(core, core.host.roots.get(root)))
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        if let Some(core) = self.core.take() {
            // SAFETY: this is the box that `Home::new` leaked, and nothing else can reach it now.
            drop(unsafe { Box::from_raw(core.as_ptr()) });
        }
    }
}

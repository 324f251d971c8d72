//! When to collect, and how much at a time.
//!
//! Every collection is a minor one, followed by one short step of the major collection if one is
//! under way: marking, then sweeping, then giving memory back to the system. A minor collection
//! with too much to mark stops short and frees nothing, and the next one goes on with it.

use super::pages::{CLASS_COUNT, Run};
use super::{Heap, Marker, NURSERY_BYTES, Reach, system};
use std::time::{Duration, Instant};

const LEAST_MAJOR_THRESHOLD: usize = 8 << 20;
/// Work is counted in objects and items. This much is what one minor collection marks.
const YOUNG_WORK: usize = 8 << 10;
/// How much is allocated before a minor collection that stopped short goes on.
const SHORT_ALLOWANCE: isize = 32 << 10;
/// The least work of one major step. Each unit may be a miss in the cache.
const MAJOR_WORK: usize = 1 << 10;
/// A collection goes on with the major one, and with giving memory back, until it has taken this long.
const STEP_TIME: Duration = Duration::from_micros(250);
/// Marking must outrun promotion, or the heap would grow without end. This much is promoted for each unit.
const PROMOTED_PER_WORK: usize = 16;
/// What sweeping one page or one large block counts as.
const SWEEPING_WORK: usize = 16;
/// An old generation that has stopped growing is looked at again, in case it has died, once this
/// many times its size has been allocated or this many frames have gone by.
const STALE_ALLOCATION: usize = 4;
const STALE_FRAMES: usize = 60;
/// Each time that it has not died, the wait doubles, up to this many times.
const MOST_PATIENCE: usize = 16;
/// A game that allocates nothing still takes a step in each frame, but no more often than this.
const IDLE_PERIOD: Duration = Duration::from_millis(4);
/// Reading the clock would be most of an empty frame, so frames that follow faster do it only now and then.
const QUICK_FRAMES_PER_LOOK: u32 = 64;

/// Visits every handle that will be used again.
pub type Roots<'a> = &'a mut dyn FnMut(&mut Marker, Reach);

pub struct Pacing {
    /// The size of the old generation at which a major collection starts.
    threshold: usize,
    /// The size of the old generation when the last major collection ended.
    last_live: usize,
    patience: usize,
    allocated_since_major: usize,
    frames_since_major: usize,
    frames_until_look: u32,
    /// What `Heap::allowance` started from.
    granted: isize,
    /// While a minor collection has stopped short, how much has been allocated since it began.
    backlog: Option<usize>,
    /// The major work that promotion has called for, and that has not been done.
    debt: usize,
    last_collection: Instant,
    pub minor_count: u64,
    pub major_count: u64,
    pub longest_pause: Duration,
}

impl Default for Pacing {
    fn default() -> Pacing {
        Pacing {
            threshold: LEAST_MAJOR_THRESHOLD,
            last_live: 0,
            patience: 1,
            allocated_since_major: 0,
            frames_since_major: 0,
            frames_until_look: 0,
            granted: NURSERY_BYTES,
            backlog: None,
            debt: 0,
            last_collection: Instant::now(),
            minor_count: 0,
            major_count: 0,
            longest_pause: Duration::ZERO,
        }
    }
}

impl Heap {
    /// Collects the young generation, and takes a major collection one step further if one is due.
    pub fn collect(&mut self, roots: Roots) {
        let (started, before) = (Instant::now(), self.marker.old_bytes());
        // Small steps make tests stop in the middle of everything.
        let [young_work, major_work] = if self.collects_eagerly { [48, 64] } else { [YOUNG_WORK, MAJOR_WORK] };
        let is_finished = self.collect_young(roots, young_work);
        self.pacing.debt += (self.marker.old_bytes() - before) / PROMOTED_PER_WORK;
        if is_finished {
            if !self.is_in_major() && self.is_major_due() {
                self.start_major(roots);
            } else {
                self.step_major(roots, major_work.max(self.pacing.debt / 64));
                while self.is_in_major() && !self.collects_eagerly && started.elapsed() < STEP_TIME {
                    self.step_major(roots, MAJOR_WORK / 2);
                }
            }
        }
        if !self.is_in_major() {
            self.pacing.debt = 0;
        } else if self.pacing.debt > 0 && is_finished {
            // Steps come sooner rather than grow.
            self.allowance = self
                .allowance
                .min(SHORT_ALLOWANCE.max(NURSERY_BYTES / (1 + self.pacing.debt / (4 * MAJOR_WORK)) as isize));
            self.pacing.granted = self.allowance;
        }
        self.release_until(started + STEP_TIME);
        let pacing = &mut self.pacing;
        pacing.last_collection = Instant::now();
        pacing.longest_pause = pacing.longest_pause.max(pacing.last_collection - started);
    }

    /// Works on a major collection until it is over or the time is. Gives whether it is over.
    pub fn collect_until(&mut self, deadline: Instant, roots: Roots) -> bool {
        while !self.collect_young(roots, YOUNG_WORK / 4) {
            if Instant::now() >= deadline {
                return false;
            }
        }
        if !self.is_in_major() && !self.has_surplus() {
            self.start_major(roots);
        }
        while self.is_in_major() && Instant::now() < deadline {
            self.step_major(roots, MAJOR_WORK);
        }
        self.release_until(deadline);
        !self.is_in_major() && !self.has_surplus()
    }

    /// Frees everything that is unreachable now.
    pub fn collect_all(&mut self, roots: Roots) {
        self.collect_young(roots, usize::MAX);
        self.finish_major(roots);
        self.start_major(roots);
        self.finish_major(roots);
        while self.pages.release_beyond(2 * NURSERY_BYTES as usize) || self.large.release_beyond(0) {}
        self.trim_if_worthwhile();
    }

    /// Allocation drives the collector, so without this a game that stopped allocating would keep its garbage.
    #[inline]
    pub fn note_frame(&mut self) {
        self.pacing.frames_since_major += 1;
        match self.pacing.frames_until_look.checked_sub(1) {
            Some(left) => self.pacing.frames_until_look = left,
            None => self.look_for_idle_work(),
        }
    }

    #[cold]
    fn look_for_idle_work(&mut self) {
        let has_work = self.pacing.backlog.is_some() || self.is_in_major() || self.is_major_due() || self.has_surplus();
        let idle = has_work.then(|| self.pacing.last_collection.elapsed());
        if idle.is_some_and(|idle| idle >= IDLE_PERIOD) {
            self.pacing.granted -= std::mem::replace(&mut self.allowance, -1) + 1;
        } else if idle.is_none_or(|idle| idle < IDLE_PERIOD / 16) {
            self.pacing.frames_until_look = QUICK_FRAMES_PER_LOOK;
        }
    }

    /// Gives whether it finished, and so left no object young.
    fn collect_young(&mut self, roots: Roots, work: usize) -> bool {
        let allocated = self.pacing.granted.saturating_sub(self.allowance).max(0) as usize;
        self.pacing.allocated_since_major += allocated;
        // The longer it takes, the larger its steps are, or allocation could outrun it.
        let backlog = self.pacing.backlog.map_or(0, |bytes| bytes + allocated);
        roots(&mut self.marker, Reach::Changing);
        let is_marked = self.marker.mark_young(&self.shapes, work.saturating_add(backlog / 32));
        if is_marked {
            self.runs = [Run::EMPTY; CLASS_COUNT];
            self.pages.reclaim_young();
            self.large.reclaim_young();
            self.character_indexes.forget_young();
            self.pacing.minor_count += 1;
        }
        self.pacing.backlog = (!is_marked).then_some(backlog);
        self.allowance = match is_marked {
            _ if self.collects_eagerly => 0,
            true => NURSERY_BYTES,
            false => SHORT_ALLOWANCE,
        };
        self.pacing.granted = self.allowance;
        is_marked
    }

    fn is_in_major(&self) -> bool {
        self.marker.is_major() || !self.marker.is_pruned() || !self.large.is_swept() || !self.pages.is_swept()
    }

    fn is_major_due(&self) -> bool {
        let (old, pacing) = (self.marker.old_bytes(), &self.pacing);
        let is_stale = pacing.allocated_since_major / (STALE_ALLOCATION * pacing.patience) > old
            || pacing.frames_since_major > STALE_FRAMES * pacing.patience;
        old > pacing.threshold || old > LEAST_MAJOR_THRESHOLD && is_stale || self.collects_eagerly
    }

    fn start_major(&mut self, roots: Roots) {
        self.marker.begin_major();
        self.colour = self.marker.colour();
        roots(&mut self.marker, Reach::All);
    }

    fn finish_major(&mut self, roots: Roots) {
        while self.is_in_major() {
            self.step_major(roots, usize::MAX);
        }
    }

    /// Runs straight after a minor collection, so no object is young.
    fn step_major(&mut self, roots: Roots, work: usize) {
        self.pacing.debt = self.pacing.debt.saturating_sub(work);
        if self.marker.is_major() {
            if self.marker.mark_old(&self.shapes, roots, work) {
                self.character_indexes = Default::default();
                self.large.begin_sweep();
                self.pages.begin_sweep();
            }
        } else if !self.marker.is_pruned() {
            // It reads the headers of dead objects, so it comes before any is freed.
            self.marker.prune_waiters(work);
        } else if self.is_in_major() {
            let freed = self.large.sweep(work / SWEEPING_WORK) + self.pages.sweep(work / SWEEPING_WORK);
            self.marker.set_old_bytes(self.marker.old_bytes().saturating_sub(freed));
            if !self.is_in_major() {
                self.end_major();
            }
        }
    }

    fn end_major(&mut self) {
        let (live, pacing) = (self.marker.old_bytes(), &mut self.pacing);
        let is_steady = live.abs_diff(pacing.last_live) < live / 8;
        pacing.patience = if is_steady { MOST_PATIENCE.min(pacing.patience * 2) } else { 1 };
        (pacing.last_live, pacing.allocated_since_major, pacing.frames_since_major) = (live, 0, 0);
        pacing.major_count += 1;
        self.plan_next_major();
    }

    /// Near the limit it comes sooner, so that garbage seldom makes an allocation fail.
    pub(super) fn plan_next_major(&mut self) {
        let live = self.pacing.last_live;
        self.pacing.threshold =
            LEAST_MAJOR_THRESHOLD.max(live + live / 8 * 5).min(live + self.limit.saturating_sub(live) / 4);
    }

    /// The free pages that are kept: what the heap will grow into before the next major collection.
    fn spare_bytes(&self) -> usize {
        let growth = if self.is_in_major() { usize::MAX } else { self.pacing.threshold };
        growth.saturating_sub(self.marker.old_bytes()).saturating_add(2 * NURSERY_BYTES as usize)
    }

    fn has_surplus(&self) -> bool {
        self.pages.free_bytes() > self.spare_bytes() || self.large.dead_bytes() > LEAST_MAJOR_THRESHOLD
    }

    fn release_until(&mut self, deadline: Instant) {
        let spare = self.spare_bytes();
        while (self.large.release_beyond(LEAST_MAJOR_THRESHOLD) || self.pages.release_beyond(spare))
            && Instant::now() < deadline
        {}
        if !self.is_in_major() && !self.has_surplus() {
            self.trim_if_worthwhile();
        }
    }

    /// The allocator keeps blocks of a middling size for itself. Asking for them is a pause, so it waits for a spike.
    fn trim_if_worthwhile(&mut self) {
        if self.large.take_spike(2 * LEAST_MAJOR_THRESHOLD.max(self.marker.old_bytes())) {
            system::trim_allocator();
        }
    }
}

//! When to collect, and how much at a time.
//!
//! Every collection is a minor one, followed by one short step of the major collection if one is
//! under way: marking, then sweeping, then giving memory back to the system.

use super::pages::{CLASS_COUNT, Run};
use super::{Heap, Marker, NURSERY_BYTES, Reach};
use std::time::{Duration, Instant};

const LEAST_MAJOR_THRESHOLD: usize = 8 << 20;
/// The objects and items that one step marks, besides its share for what was just promoted.
const MARKED_PER_STEP: usize = 4 << 10;
const PAGES_SWEPT_PER_STEP: usize = 256;
const PAGES_RELEASED_PER_STEP: usize = 16;
/// An old generation that has stopped growing is looked at again once this many times its size has
/// been allocated, in case it has died. The interval doubles each time that it has not.
const SHORTEST_INTERVAL: usize = 4;
const LONGEST_INTERVAL: usize = 64;

/// Visits every handle that will be used again.
pub type Roots<'a> = &'a mut dyn FnMut(&mut Marker, Reach);

pub struct Pacing {
    /// The size of the old generation at which a major collection starts.
    threshold: usize,
    allocated_since_major: usize,
    interval: usize,
    /// The size of the old generation when the last major collection ended.
    last_live: usize,
    pub minor_count: u64,
    pub major_count: u64,
    pub longest_pause: Duration,
}

impl Default for Pacing {
    fn default() -> Pacing {
        Pacing {
            threshold: LEAST_MAJOR_THRESHOLD,
            allocated_since_major: 0,
            interval: SHORTEST_INTERVAL,
            last_live: 0,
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
        self.collect_young(roots);
        let (old, pacing) = (self.marker.old_bytes(), &self.pacing);
        let is_stale = old > LEAST_MAJOR_THRESHOLD && pacing.allocated_since_major / pacing.interval > old;
        if !self.is_in_major() && (old > pacing.threshold || is_stale || self.collects_eagerly) {
            self.start_major(roots);
        } else {
            // Marking must outrun promotion, or the heap would grow without end.
            self.step_major(
                if self.collects_eagerly { 64 } else { MARKED_PER_STEP } + (old - before) / 16,
                PAGES_SWEPT_PER_STEP,
            );
        }
        self.pacing.longest_pause = self.pacing.longest_pause.max(started.elapsed());
    }

    /// Works on a major collection until it is over or the time is. Gives whether it is over.
    pub fn collect_until(&mut self, deadline: Instant, roots: Roots) -> bool {
        self.collect_young(roots);
        if !self.is_in_major() {
            self.start_major(roots);
        }
        while self.is_in_major() && Instant::now() < deadline {
            self.step_major(MARKED_PER_STEP / 4, PAGES_SWEPT_PER_STEP / 4);
        }
        !self.is_in_major()
    }

    /// Frees everything that is unreachable now.
    pub fn collect_all(&mut self, roots: Roots) {
        self.collect_young(roots);
        self.finish_major();
        self.start_major(roots);
        self.finish_major();
        self.pages.release(2 * NURSERY_BYTES as usize, usize::MAX);
    }

    fn collect_young(&mut self, roots: Roots) {
        roots(&mut self.marker, Reach::Changing);
        self.marker.mark_young(&self.shapes);
        self.runs = [Run::EMPTY; CLASS_COUNT];
        self.pages.reclaim_young();
        self.large.reclaim_young();
        self.character_indexes.forget_young();
        let allowance = if self.collects_eagerly { 0 } else { NURSERY_BYTES };
        self.pacing.allocated_since_major += allowance.abs_diff(std::mem::replace(&mut self.allowance, allowance));
        self.pacing.minor_count += 1;
    }

    fn is_in_major(&self) -> bool {
        self.marker.is_major() || !self.pages.is_swept()
    }

    fn start_major(&mut self, roots: Roots) {
        self.marker.begin_major();
        self.colour = self.marker.colour();
        roots(&mut self.marker, Reach::All);
    }

    fn finish_major(&mut self) {
        while self.is_in_major() {
            self.step_major(usize::MAX, usize::MAX);
        }
    }

    /// Runs straight after a minor collection, so no object is young.
    fn step_major(&mut self, marked: usize, swept: usize) {
        if self.marker.is_major() {
            if self.marker.mark_old(&self.shapes, marked) {
                self.end_marking();
            }
        } else if !self.pages.is_swept() {
            let freed = self.pages.sweep(swept);
            self.marker.set_old_bytes(self.marker.old_bytes().saturating_sub(freed));
            if self.pages.is_swept() {
                self.end_major();
            }
        } else {
            // What the heap will grow into before the next major collection is kept.
            let spare = self.pacing.threshold.saturating_sub(self.marker.old_bytes()) + 2 * NURSERY_BYTES as usize;
            self.pages.release(spare, PAGES_RELEASED_PER_STEP);
        }
    }

    fn end_marking(&mut self) {
        self.marker.end_major();
        self.character_indexes = Default::default();
        let before = self.large.bytes();
        self.large.reclaim_unreached();
        self.marker.set_old_bytes(self.marker.old_bytes().saturating_sub(before - self.large.bytes()));
        self.pages.begin_sweep();
    }

    fn end_major(&mut self) {
        let (live, pacing) = (self.marker.old_bytes(), &mut self.pacing);
        let is_steady = live.abs_diff(pacing.last_live) < live / 8;
        pacing.interval = if is_steady { LONGEST_INTERVAL.min(pacing.interval * 2) } else { SHORTEST_INTERVAL };
        (pacing.last_live, pacing.allocated_since_major) = (live, 0);
        pacing.major_count += 1;
        self.plan_next_major();
    }

    /// Near the limit it comes sooner, so that garbage seldom makes an allocation fail.
    pub(super) fn plan_next_major(&mut self) {
        let live = self.pacing.last_live;
        self.pacing.threshold =
            LEAST_MAJOR_THRESHOLD.max(live + live / 4 * 3).min(live + self.limit.saturating_sub(live) / 4);
    }
}

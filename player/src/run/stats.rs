//! What frames cost, for `--stats`.

use std::time::Duration;

/// The processor time of this process, which other programs disturb far less than they do the wall clock.
#[cfg(unix)]
fn clock() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

/// Windows counts processor time only in steps as long as a frame.
#[cfg(not(unix))]
fn clock() -> Duration {
    static START: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
    START.get_or_init(std::time::Instant::now).elapsed()
}

pub struct Stats {
    /// Each with the number of its frame.
    costs: Vec<(Duration, u64)>,
    last: Duration,
}

impl Stats {
    pub fn start() -> Stats {
        Stats { costs: Vec::new(), last: clock() }
    }

    /// Leaves out the time since the last frame, which was spent waiting.
    pub fn resume(&mut self) {
        self.last = clock();
    }

    pub fn end_frame(&mut self, frame: u64) {
        let now = clock();
        self.costs.push((now.saturating_sub(std::mem::replace(&mut self.last, now)), frame));
    }

    pub fn summary(mut self) -> String {
        self.costs.sort();
        let (count, milliseconds) = (self.costs.len(), |cost: Duration| cost.as_secs_f64() * 1e3);
        let at = |percent: usize| self.costs.get(count.saturating_sub(1) * percent / 100).copied().unwrap_or_default();
        let mean = milliseconds(self.costs.iter().map(|(cost, _)| cost).sum()) / count.max(1) as f64;
        let [median, high, longest] = [50, 99, 100].map(|percent| milliseconds(at(percent).0));
        format!(
            "{count} frames: mean {mean:.2} ms, median {median:.2} ms, 99th percentile {high:.2} ms, longest {longest:.2} ms (frame {})",
            at(100).1
        )
    }
}

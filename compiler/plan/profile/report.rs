//! The profile as tables of functions and lines.

use super::Profile;
use super::calls::{Cost, written};
use std::fmt::Write;

/// How many rows a table takes for their time, and again for their allocation.
const MOST_ROWS: usize = 12;

#[derive(Clone, Copy)]
pub enum Measure {
    Time,
    Allocation,
}

impl Measure {
    pub const BOTH: [Measure; 2] = [Measure::Time, Measure::Allocation];

    pub fn of(self, cost: Cost) -> u64 {
        match self {
            Measure::Time => cost.nanoseconds,
            Measure::Allocation => cost.bytes,
        }
    }

    pub fn amount(self, cost: Cost) -> String {
        match (self, self.of(cost) as f64) {
            (_, 0.0) => "-".to_owned(),
            (Measure::Time, nanoseconds @ 1e10..) => format!("{:.1} s", nanoseconds / 1e9),
            (Measure::Time, nanoseconds) => format!("{:.1} ms", nanoseconds / 1e6),
            (Measure::Allocation, bytes @ 1e9..) => format!("{:.1} GB", bytes / 1e9),
            (Measure::Allocation, bytes @ 1e6..) => format!("{:.1} MB", bytes / 1e6),
            (Measure::Allocation, bytes @ 1e3..) => format!("{:.1} kB", bytes / 1e3),
            (Measure::Allocation, bytes) => format!("{bytes} B"),
        }
    }

    pub fn share(self, cost: Cost, all: Cost) -> String {
        format!("{:.1}%", 100.0 * self.of(cost) as f64 / self.of(all).max(1) as f64)
    }
}

/// The rows that stand out by either measure, slowest first, and how many others there are.
fn heaviest<K: Ord + Copy>(mut rows: Vec<(K, [Cost; 2])>) -> (Vec<(K, [Cost; 2])>, usize) {
    let mut kept = Vec::new();
    for measure in Measure::BOTH {
        rows.sort_by_key(|(key, costs)| (std::cmp::Reverse(costs.map(|cost| measure.of(cost))), *key));
        let count = rows.iter().take(MOST_ROWS).take_while(|(_, [_, total])| measure.of(*total) > 0).count();
        kept.extend(rows.drain(..count));
    }
    (kept, rows.len())
}

impl Profile {
    pub fn report(&self) -> String {
        let (record, program) = (self.record(), &self.program);
        let (all, [time, allocation]) = (record.calls.nodes[0].total, Measure::BOTH);
        let mut out = format!(
            "profile: {:.1} ms in {} samples, {} allocated\n",
            all.nanoseconds as f64 / 1e6,
            record.samples,
            allocation.amount(all)
        );
        let more = |count: usize| if count == 0 { String::new() } else { format!("  ... and {count} more\n") };

        let (functions, others) = heaviest(record.calls.functions().into_iter().collect());
        out += "\n  own time   share  with calls   allocated  with calls  function\n";
        for (name, [own, total]) in functions {
            let [own_time, total_time] = [own, total].map(|cost| time.amount(cost));
            let [own_bytes, total_bytes] = [own, total].map(|cost| allocation.amount(cost));
            let (share, name) = (time.share(own, all), format!("{}  {}", name.label(program), name.place(program)));
            let name = name.trim_end();
            let _ = writeln!(out, "{own_time:>10}{share:>8}{total_time:>12}{own_bytes:>12}{total_bytes:>12}  {name}");
        }
        out += &more(others);

        let lines = record.calls.lines.iter();
        let (lines, others) =
            heaviest(lines.map(|((place, name), cost)| ((place.file, place.line, *name), [*cost; 2])).collect());
        out += "\n  own time   share   allocated  line\n";
        for ((file, line, name), [cost, _]) in lines {
            let (own, share, bytes) = (time.amount(cost), time.share(cost, all), allocation.amount(cost));
            let place = written(crate::ir::Place { file, line }, program);
            let _ = writeln!(out, "{own:>10}{share:>8}{bytes:>12}  {place}  {}", name.label(program));
        }
        out + &more(others)
    }
}

//! Turns a tally into a list of the lines that are worth an author's time.

use super::{Event, Site, Subject, Tally, wording};
use crate::ir::{FunctionId, Op, Pc, Place, Tags};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::atomic::Ordering;

/// Fewer events than this cost less than reading about them.
const FEWEST: u64 = 100;
/// An exit costs about as much as this many specialised operations.
const RUNS_PER_EXIT: u64 = 100;
/// A collection leaves calls to finish in generic code, so any line may run there now and then.
const RUNS_PER_GENERIC_RUN: u64 = 10;

struct Finding {
    event: Event,
    place: Place,
    last_line: u32,
    count: u64,
    runs: u64,
    why: String,
}

/// The cells as they are now, by operation.
struct Counts(BTreeMap<Site, BTreeMap<Event, u64>>);

impl Counts {
    fn of(&self, site: Site, event: Event) -> u64 {
        self.0.get(&site).and_then(|events| events.get(&event)).copied().unwrap_or(0)
    }

    /// An operation that exits is done over by generic code, and is one run.
    fn runs(&self, site: Site) -> u64 {
        let both = self.of(site, Event::RanGeneric) + self.of(site, Event::RanSpecialised);
        both.saturating_sub(self.of(site, Event::Exited)).max(self.of(site, Event::Exited))
    }

    /// Each subject with the tags that were predicted, and those that were seen.
    fn sightings(&self, site: Site) -> impl Iterator<Item = (Subject, Tags, Tags)> {
        self.0[&site].iter().filter_map(|(event, seen)| match event {
            Event::Saw(subject, predicted) => Some((*subject, Tags(*predicted), Tags(*seen as u16))),
            _ => None,
        })
    }
}

impl Tally {
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn report(&self) -> String {
        let mut counts = Counts(BTreeMap::new());
        for ((site, event), cell) in self.cells.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).iter() {
            counts.0.entry(*site).or_default().insert(*event, cell.load(Ordering::Relaxed));
        }
        let mut findings = self.find(&counts);
        findings.sort_by_key(|finding| (finding.event != Event::Exited, std::cmp::Reverse(finding.count)));
        let mut text = String::new();
        for Finding { event, place, last_line, count, runs, why } in &findings {
            let file = &self.plan.program.tables.files[place.file.index()];
            let end = if *last_line > place.line { format!("-{last_line}") } else { String::new() };
            let what = if *event == Event::Exited { "kept exiting" } else { "stayed generic" };
            let _ = writeln!(text, "explain: {file}:{}{end}: {what}, {count} of {runs} times\n  {why}", place.line);
        }
        if findings.is_empty() { "explain: no line stayed generic or kept exiting\n".to_owned() } else { text }
    }

    fn find(&self, counts: &Counts) -> Vec<Finding> {
        let (program, mut findings) = (&self.plan.program, Vec::new());
        let mut add = |site: Site, event: Event, least_share: u64, why: &dyn Fn() -> String| {
            let (count, place) = (counts.of(site, event), self.place(site));
            let runs = counts.runs(site).max(count);
            if count >= FEWEST && count >= runs / least_share {
                findings.push((site.0, Finding { event, place, last_line: place.line, count, runs, why: why() }));
            }
        };
        let op = |site: Site| program.functions[site.0.index()].op(site.1);
        let why_exited =
            |site: Site| counts.sightings(site).find_map(wording::surprise).unwrap_or_else(|| wording::exit(op(site)));
        let mut worst_exits = FxHashMap::<FunctionId, (u64, Pc)>::default();
        for &site in counts.0.keys() {
            add(site, Event::Exited, RUNS_PER_EXIT, &|| why_exited(site));
            add(site, Event::Delegated, RUNS_PER_GENERIC_RUN, &|| {
                wording::delegated(program, op(site))
                    + &counts.sightings(site).find_map(wording::looseness).unwrap_or_default()
            });
            let worst = worst_exits.entry(site.0).or_insert((0, site.1));
            *worst = (counts.of(site, Event::Exited), site.1).max(*worst);
        }
        // A gate whose body keeps exiting is soon left untried, so a few exits can keep code generic for good.
        for &site in counts.0.keys().filter(|site| self.does_work(**site)) {
            let exit = Some(worst_exits[&site.0]).filter(|(count, _)| *count > 0).map(|(_, pc)| (site.0, pc));
            add(site, Event::RanGeneric, RUNS_PER_GENERIC_RUN, &|| {
                wording::generic(&self.plan, site, exit.map(|exit| (self.place(exit).line, why_exited(exit))))
            });
        }
        merged(findings)
    }

    fn place(&self, (function, pc): Site) -> Place {
        self.plan.program.functions[function.index()].code[pc.index()].place
    }

    /// Generic code passes the others on its way to a gate.
    fn does_work(&self, (function, pc): (FunctionId, Pc)) -> bool {
        use Op::{Enter, Jump, Loop, Move, Repeat, Return, Start};
        let op = self.plan.program.functions[function.index()].op(pc);
        !matches!(op, Enter | Start | Loop { .. } | Repeat { .. } | Jump { .. } | Return { .. } | Move { .. })
    }
}

/// One finding for each line and reason. The lines that a function ran generically for one reason make one range.
fn merged(findings: Vec<(FunctionId, Finding)>) -> Vec<Finding> {
    let mut groups = BTreeMap::new();
    for (function, finding) in findings {
        let scope = if finding.event == Event::RanGeneric { function.0 } else { finding.place.line };
        let key = (finding.place.file, scope, finding.event, finding.why.clone());
        let Some(group): Option<&mut Finding> = groups.get_mut(&key) else {
            groups.insert(key, finding);
            continue;
        };
        group.place.line = group.place.line.min(finding.place.line);
        group.last_line = group.last_line.max(finding.last_line);
        (group.count, group.runs) = (group.count, group.runs).max((finding.count, finding.runs));
    }
    groups.into_values().collect()
}

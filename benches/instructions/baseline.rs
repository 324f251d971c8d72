//! The committed counts: a line for each, with its processor, its key and its count.

use crate::support::bench_folder;
use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::path::PathBuf;

pub struct Baseline(BTreeMap<String, u64>);

fn path() -> PathBuf {
    bench_folder("instructions").join("baseline.txt")
}

impl Baseline {
    pub fn read() -> Result<Baseline, String> {
        let text = std::fs::read_to_string(path()).map_err(|error| format!("{}: {error}", path().display()))?;
        let entry = |line: &str| {
            let entry = line.rsplit_once(' ').and_then(|(key, count)| Some((key.to_owned(), count.parse().ok()?)));
            entry.ok_or_else(|| format!("{}: {line:?} does not end in a count", path().display()))
        };
        text.lines().map(entry).collect::<Result<_, _>>().map(Baseline)
    }

    pub fn get(&self, key: &str) -> Option<u64> {
        self.0.get(&format!("{ARCH} {key}")).copied()
    }

    pub fn set(&mut self, key: &str, count: u64) {
        self.0.insert(format!("{ARCH} {key}"), count);
    }

    pub fn write(&self) -> Result<(), String> {
        let text: String = self.0.iter().map(|(key, count)| format!("{key} {count}\n")).collect();
        std::fs::write(path(), text).map_err(|error| format!("{}: {error}", path().display()))
    }
}

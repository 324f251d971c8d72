//! How large the heap may grow, so that a script gets an error before the system kills it.

use crate::heap::installed_bytes;

const WHEN_UNKNOWN: u64 = 4 << 30;

/// Half of the machine's memory, or of what its container or the process may use. The rest is for copies made while growing.
pub fn limit() -> usize {
    static LIMIT: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *LIMIT.get_or_init(|| {
        let sources = [
            ("/proc/self/limits", "Max address space"),
            ("/sys/fs/cgroup/memory.max", ""),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", ""),
        ];
        let limits = sources.into_iter().filter(|_| cfg!(target_os = "linux"));
        let bytes = limits.filter_map(|(path, label)| first_number(path, label)).chain(installed_bytes()).min();
        bytes.map_or(WHEN_UNKNOWN, |bytes| bytes / 2).try_into().unwrap_or(usize::MAX)
    })
}

fn first_number(path: &str, label: &str) -> Option<u64> {
    let text = std::fs::read_to_string(path).ok()?;
    text.lines().find(|line| line.starts_with(label))?.split_whitespace().find_map(|word| word.parse().ok())
}

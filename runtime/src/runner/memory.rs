//! How large the heap may grow, so that a script gets an error before the system kills it.

const WHEN_UNKNOWN: u64 = 4 << 30;

/// Half of the machine's memory, or of its container's. The rest is for copies made while growing.
pub fn limit() -> usize {
    let first_number = |path: &str| {
        let text = std::fs::read_to_string(path).ok()?;
        text.lines().next()?.split_whitespace().find_map(|word| word.parse::<u64>().ok())
    };
    let machine = first_number("/proc/meminfo").map(|kilobytes| kilobytes * 1024);
    let bytes = machine.into_iter().chain(first_number("/sys/fs/cgroup/memory.max")).min();
    bytes.map_or(WHEN_UNKNOWN, |bytes| bytes / 2).try_into().unwrap_or(usize::MAX)
}

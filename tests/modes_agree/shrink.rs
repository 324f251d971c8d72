//! Cuts a failing program down to the lines that its failure needs.

/// Gives a program that still `fails`, from which no line or block can be taken.
pub fn shrink(source: &str, fails: impl Fn(&str) -> bool) -> String {
    let mut lines: Vec<&str> = source.lines().collect();
    let mut has_shrunk = true;
    while std::mem::take(&mut has_shrunk) {
        for first in (0..lines.len()).rev() {
            let Some(last) = end_of_block(&lines, first) else { continue };
            let without_block = [&lines[..first], &lines[last + 1..]].concat();
            let unwrapped =
                (last > first).then(|| [&lines[..first], &lines[first + 1..last], &lines[last + 1..]].concat());
            if let Some(shorter) = [without_block].into_iter().chain(unwrapped).find(|lines| fails(&lines.join("\n"))) {
                (lines, has_shrunk) = (shorter, true);
            }
        }
    }
    lines.join("\n") + "\n"
}

/// The line that closes the braces which `first` opens. A line that closes others' braces starts no block.
fn end_of_block(lines: &[&str], first: usize) -> Option<usize> {
    let mut open = 0usize;
    for (index, line) in lines.iter().enumerate().skip(first) {
        open = (open + line.matches('{').count()).checked_sub(line.matches('}').count())?;
        if open == 0 {
            return Some(index);
        }
    }
    None
}

#[test]
fn shrinking_keeps_only_what_the_failure_needs() {
    let source = "a\nif x {\nb\nfor y {\nfault\n}\n} else {\nc\n}\nneeded\n";
    let fails = |source: &str| source.contains("fault") && source.contains("needed");
    assert_eq!(shrink(source, fails), "fault\nneeded\n");
}

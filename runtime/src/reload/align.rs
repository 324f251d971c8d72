//! Pairs the items of a list with those of the same list after an edit.

/// Beyond this many pairs, items are paired in order with no search for the best.
const MOST_PAIRS: usize = 4 << 20;

/// For each old item, the new one that it has become. A `score` of zero says that two cannot be the same.
///
/// The pairs that keep their order come first, with the highest total. What is left has been moved, if anything.
pub fn align(old: usize, new: usize, score: &dyn Fn(usize, usize) -> u32) -> Vec<Option<usize>> {
    let mut pairs = vec![None; old];
    if old.saturating_mul(new) > MOST_PAIRS {
        let mut next = 0;
        for (item, pair) in pairs.iter_mut().enumerate() {
            *pair = (next..new).take(MOST_PAIRS / old + 1).find(|other| score(item, *other) > 0);
            next = pair.map_or(next, |other| other + 1);
        }
        return pairs;
    }
    // The best total for the items from each two positions on.
    let mut totals = vec![0; (old + 1) * (new + 1)];
    let at = |item: usize, other: usize| item * (new + 1) + other;
    for item in (0..old).rev() {
        for other in (0..new).rev() {
            let paired = score(item, other) + totals[at(item + 1, other + 1)];
            totals[at(item, other)] = paired.max(totals[at(item + 1, other)]).max(totals[at(item, other + 1)]);
        }
    }
    let (mut item, mut other, mut is_taken) = (0, 0, vec![false; new]);
    while item < old && other < new {
        let (own, total) = (score(item, other), totals[at(item, other)]);
        if own > 0 && total == own + totals[at(item + 1, other + 1)] {
            (pairs[item], is_taken[other]) = (Some(other), true);
            (item, other) = (item + 1, other + 1);
        } else if total == totals[at(item + 1, other)] {
            item += 1;
        } else {
            other += 1;
        }
    }
    for (item, pair) in pairs.iter_mut().enumerate().filter(|(_, pair)| pair.is_none()) {
        let free = (0..new).rev().filter(|other| !is_taken[*other] && score(item, *other) > 0);
        *pair = free.max_by_key(|other| score(item, *other)).inspect(|other| is_taken[*other] = true);
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Letters pair whatever their case, and better in the same one.
    fn paired(old: &str, new: &str) -> String {
        let (old, new) = (old.as_bytes(), new.as_bytes());
        let score =
            |a: usize, b: usize| u32::from(old[a].eq_ignore_ascii_case(&new[b])) * 10 + u32::from(old[a] == new[b]) * 3;
        let pairs = align(old.len(), new.len(), &score);
        pairs.iter().map(|pair| pair.map_or("-".to_owned(), |other| other.to_string())).collect()
    }

    #[test]
    fn items_are_found_by_their_neighbours() {
        assert_eq!(paired("awbw", "zwawbw"), "2345");
        assert_eq!(paired("awbw", "bw"), "--01");
        assert_eq!(paired("ww", "www"), "01");
        assert_eq!(paired("w", "Ww"), "1");
        assert_eq!(paired("aw", "wa"), "10");
        assert_eq!(paired("w", ""), "-");
    }
}

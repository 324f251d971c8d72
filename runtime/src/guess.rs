//! Guesses the name that a script's author meant.

/// The candidate nearest to `name`, if one is near enough to be a slip. The first wins a tie.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = name.chars().count();
    let allowed = (length / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (slips(name, candidate), candidate))
        // Every name of one letter is a slip away from every other.
        .filter(|(slips, _)| *slips <= allowed && *slips < length)
        .min_by_key(|(slips, _)| *slips)
        .map(|(_, candidate)| candidate)
}

/// `", did you mean 'health'?"`, or nothing when no candidate is near.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    closest(name, candidates).map_or_else(String::new, |guess| format!(", did you mean '{guess}'?"))
}

/// How many letters were added, dropped, changed or swapped. Letter case does not count.
pub fn slips(a: &str, b: &str) -> usize {
    // The table is quadratic, and a map's keys can be any length.
    const LONGEST: usize = 64;
    let letters = |text: &str| -> Vec<char> { text.chars().flat_map(char::to_lowercase).take(LONGEST + 1).collect() };
    let (a, b) = (letters(a), letters(b));
    if a.len().max(b.len()) > LONGEST {
        return LONGEST;
    }
    let mut table = [[0u8; LONGEST + 1]; LONGEST + 1];
    for i in 0..=a.len() {
        for j in 0..=b.len() {
            table[i][j] = if i == 0 || j == 0 {
                (i + j) as u8
            } else {
                let changed = table[i - 1][j - 1] + u8::from(a[i - 1] != b[j - 1]);
                let best = changed.min(table[i - 1][j] + 1).min(table[i][j - 1] + 1);
                let swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
                if swapped { best.min(table[i - 2][j - 2] + 1) } else { best }
            };
        }
    }
    table[a.len()][b.len()].into()
}

/// `"hit takes 1 to 2 arguments, got 0"`. The checker and the runtime share the wording.
pub fn wrong_count(callee: &str, least: usize, most: Option<usize>, got: usize) -> String {
    let plural = |count: usize| if count == 1 { "" } else { "s" };
    let wanted = match most {
        Some(most) if most == least => format!("{least} argument{}", plural(least)),
        Some(most) => format!("{least} to {most} arguments"),
        None => format!("at least {least} argument{}", plural(least)),
    };
    format!("{callee} takes {wanted}, got {got}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guesses_only_near_names() {
        let names = ["health", "points", "x"];
        assert_eq!(closest("helth", names), Some("health"));
        assert_eq!(closest("ponits", names), Some("points"));
        assert_eq!(closest("HEALTH", names), Some("health"));
        assert_eq!(closest("wealthy_man", names), None);
        assert_eq!(closest("y", names), None);
    }
}

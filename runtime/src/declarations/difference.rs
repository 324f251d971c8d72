//! Compares what compiled scripts were checked against with what a host declares.

use super::{Declaration, Declarations};
use std::collections::BTreeMap;

impl Declarations {
    /// A sentence about the first thing that is missing, different or extra. Order and docs do not count.
    pub fn difference(built_against: &Declarations, host: &Declarations) -> Option<String> {
        let mut unmatched: BTreeMap<String, Declaration> = host.all().map(|given| (given.title(), given)).collect();
        for wanted in built_against.all() {
            let title = wanted.title();
            let Some(given) = unmatched.remove(&title) else {
                return Some(format!("the scripts were built against {title}, which the host does not declare"));
            };
            if wanted.to_string() != given.to_string() {
                return Some(format!("the scripts were built against '{wanted}', but the host declares '{given}'"));
            }
        }
        let extra = host.all().map(|given| given.title()).find(|title| unmatched.contains_key(title))?;
        Some(format!("the host declares {extra}, which the scripts were built without"))
    }
}

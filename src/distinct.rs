//! Drops repeats from a list, and keeps its order.

use std::collections::HashSet;
use std::hash::Hash;

/// Each item once, where it first comes.
pub fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items
        .into_iter()
        .filter(|item| seen.insert(item.clone()))
        .collect()
}

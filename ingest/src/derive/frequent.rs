//! Picks the value that occurs most often.

use itertools::Itertools;

/// The most frequent value; of equals, the first.
pub(super) fn most_common<T: Eq + std::hash::Hash + Clone>(values: impl Iterator<Item = T> + Clone) -> Option<T> {
    let counts = values.clone().counts();
    values.min_by_key(|value| std::cmp::Reverse(counts[value]))
}

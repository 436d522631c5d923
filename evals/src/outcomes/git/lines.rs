//! A bag of lines: their hashes, in no order, each as often as it occurs.

use std::iter::repeat_n;

use itertools::Itertools;

/// The hashes are sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Lines(Vec<u32>);

impl FromIterator<u32> for Lines {
    fn from_iter<I: IntoIterator<Item = u32>>(lines: I) -> Self {
        Self(lines.into_iter().sorted_unstable().collect())
    }
}

impl Lines {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().copied()
    }

    pub(super) fn has(&self, line: u32) -> bool {
        self.0.binary_search(&line).is_ok()
    }

    pub(super) fn common(&self, other: &Self) -> Self {
        self.recounted(other, usize::min)
    }

    pub(super) fn without(&self, other: &Self) -> Self {
        self.recounted(other, usize::saturating_sub)
    }

    pub(super) fn and(&self, other: &Self) -> Self {
        self.iter().chain(other.iter()).collect()
    }

    /// Takes what both have out of both, and returns it.
    pub(super) fn pair_off(&mut self, other: &mut Self) -> Self {
        let common = self.common(other);
        if !common.is_empty() {
            (*self, *other) = (self.without(&common), other.without(&common));
        }
        common
    }

    fn count(&self, line: u32) -> usize {
        let first = self.0.partition_point(|&other| other < line);
        self.0[first..].iter().take_while(|&&other| other == line).count()
    }

    fn recounted(&self, other: &Self, count: fn(usize, usize) -> usize) -> Self {
        let runs = self.0.chunk_by(|a, b| a == b);
        Self(runs.flat_map(|run| repeat_n(run[0], count(run.len(), other.count(run[0])))).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::Lines;

    #[test]
    fn a_line_pairs_off_only_as_often_as_both_have_it() {
        let (mut written, mut gained) = (Lines::from_iter([7, 1, 7, 7, 3]), Lines::from_iter([9, 7, 3, 3, 7]));
        assert_eq!(written.pair_off(&mut gained), Lines::from_iter([3, 7, 7]));
        assert_eq!((written, gained), (Lines::from_iter([1, 7]), Lines::from_iter([3, 9])));
    }
}

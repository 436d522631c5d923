//! What a report on runs notes of its cases: how hard each is, which are blind, and how many were left out.

use crate::set::{Case, Difficulty, EvalSet};

pub(super) fn difficulty(set: &EvalSet, case_id: &str) -> Option<Difficulty> {
    set.get(case_id)?.difficulty
}

pub(super) fn is_blind(set: &EvalSet, case_id: &str) -> bool {
    set.get(case_id).is_some_and(Case::is_blind)
}

/// A warning, unless the count is zero.
pub(super) fn left_out(count: usize, what: &str) -> Option<String> {
    (count > 0).then(|| format!("Left out, {what}: {count}."))
}

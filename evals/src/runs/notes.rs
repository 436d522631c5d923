//! What a report on runs notes of its cases: how hard each is, which are blind or edited, and how many were left out.

use itertools::Itertools;

use crate::set::{Case, Difficulty, EvalSet};

pub(super) fn difficulty(set: &EvalSet, case_id: &str) -> Option<Difficulty> {
    set.get(case_id)?.difficulty
}

pub(super) fn is_blind(set: &EvalSet, case_id: &str) -> bool {
    set.get(case_id).is_some_and(Case::is_blind)
}

/// A warning, unless there is no such case.
pub(super) fn edited(case_ids: impl IntoIterator<Item = impl std::fmt::Display>, so: &str) -> Option<String> {
    let names = case_ids.into_iter().join(", ");
    (!names.is_empty())
        .then(|| format!("The task or the check of these cases changed between trials, so {so}: {names}."))
}

/// A warning, unless the count is zero.
pub(super) fn left_out(count: usize, what: &str) -> Option<String> {
    (count > 0).then(|| format!("Left out, {what}: {count}."))
}

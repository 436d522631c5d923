//! The commits that are tied to a session by name: it printed their hash, or their message has its id.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::history::{CLOCK_SLACK, History, Id};
use super::places::Placement;
use super::trailers::Naming;
use crate::outcomes::sessions::Made;

/// The chance, which is still accepted, that a short hash from another repository names a commit here.
const COINCIDENCE: f64 = 1e-5;

/// In a large repository seven digits can match by chance, so there the time must agree too.
pub(super) fn printed(history: &History, hashes: &HashMap<&str, String>, commits: &[Made]) -> Vec<Id> {
    let find = |made: &Made| {
        let id = *history.ids.get(hashes.get(&*made.hash)?)?;
        let is_timely =
            made.at.is_some_and(|at| (at.0 / 1000).abs_diff(history.commits[id].committed) <= CLOCK_SLACK as u64);
        let chance = history.commits.len() as f64 / 16_f64.powi(made.hash.len() as i32);
        (is_timely || chance < COINCIDENCE).then_some(id)
    };
    commits.iter().filter_map(find).unique().collect()
}

/// A commit that names a session must change one of its files. Where the log shows none, as when a script made
/// the changes, the commit must be on the main branch and name the session itself.
pub(super) fn named(history: &History, namings: &[Naming], placement: &Placement) -> Vec<Naming> {
    let paths: HashSet<&str> = placement.edits.iter().map(|placed| placed.path).collect();
    let holds = |naming: &&Naming| {
        let commit = &history.commits[naming.commit];
        if paths.is_empty() {
            !naming.is_by_record && commit.entry.is_some()
        } else {
            paths.iter().any(|&path| commit.files.contains(path))
        }
    };
    namings.iter().filter(holds).copied().collect()
}

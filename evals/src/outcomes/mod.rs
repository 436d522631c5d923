//! Verdicts that do not come from a session's own log. A source has one verdict on a root session.

mod git;
mod sessions;
mod sheet;

use std::collections::BTreeMap;

use tracewheel_analytics::Answer;
use tracewheel_store::tables::Outcome;

pub use git::from_git;
pub(crate) use git::{OTHER_REPOSITORY, Repository, name_in};
pub use sessions::Sessions;
pub use sheet::{DateOrder, SheetOptions, from_sheet};

pub(crate) const GIT_SOURCE: &str = "git";

/// Verdicts to store, and an account of how they were found.
pub struct Found {
    pub outcomes: Vec<Outcome>,
    pub answer: Answer,
}

/// What new verdicts did to the stored ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub added: usize,
    pub replaced: usize,
    pub unchanged: usize,
    /// Left out, since the stored verdict has a later date.
    pub outdated: usize,
}

/// Dates decide where both have one. Git's history as it stands outranks what it once said.
fn is_outdated(new: &Outcome, earlier: &Outcome) -> bool {
    new.source != GIT_SOURCE && new.recorded_at.zip(earlier.recorded_at).is_some_and(|(new, earlier)| new < earlier)
}

/// The stored verdicts with new ones on top, ordered by session and source.
pub fn merge(stored: Vec<Outcome>, new: &[Outcome]) -> (Vec<Outcome>, Changes) {
    let key = |outcome: &Outcome| (outcome.root_session_id.clone(), outcome.source.clone());
    let mut merged: BTreeMap<_, _> = stored.into_iter().map(|outcome| (key(&outcome), outcome)).collect();
    let mut changes = Changes::default();
    for outcome in new {
        match merged.get(&key(outcome)) {
            Some(earlier) if earlier == outcome => changes.unchanged += 1,
            Some(earlier) if is_outdated(outcome, earlier) => changes.outdated += 1,
            _ => match merged.insert(key(outcome), outcome.clone()) {
                Some(_) => changes.replaced += 1,
                None => changes.added += 1,
            },
        }
    }
    (merged.into_values().collect(), changes)
}

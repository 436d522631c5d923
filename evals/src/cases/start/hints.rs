//! The commits that a turn may have begun at, the likeliest first. All were made before it, so none holds its work.

use std::cmp::Reverse;

use itertools::Itertools;

use super::graph::{Graph, Id};
use super::touches::moves_tree;
use crate::cases::fields::text;
use crate::cases::replay::{Episode, is_event, time_of};

const MOST_RECENT: usize = 300;
/// In seconds. A commit that is further from its place in the log shares only its first digits.
const CLOCK_SLACK: u64 = 86_400;
/// A shorter id can be in a message by chance.
const SHORTEST_ID: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Way {
    Reflog,
    Log,
    /// The parent of the session's next commit.
    NextCommit,
    /// The session's last commit.
    OwnCommit,
    Trailer,
    Branch,
    Contents,
}

#[derive(Clone, Copy)]
pub(super) struct Hint {
    pub(super) commit: Id,
    pub(super) way: Way,
    /// A hash ties it to the session, and the agent did not move the checkout in between.
    pub(super) is_firm: bool,
}

pub(super) fn hints(episode: &Episode, graph: &Graph) -> Vec<Hint> {
    let (steps, start) = (episode.steps, episode.own.start);
    let about = |field| episode.replay.about(field);
    let stayed = |step: usize| !steps[step.min(start)..step.max(start)].iter().any(moves_tree);
    let hint = |commit: Option<Id>, way, is_firm| commit.map(|commit| Hint { commit, way, is_firm });
    let parent = |id: Id| graph.commits[id].parents.first().copied();
    let recorded = [
        hint(text(episode.prompt(), "start_commit").and_then(|hash| graph.logged(hash)), Way::Reflog, true),
        hint(about("commit_sha").and_then(|hash| graph.logged(hash)), Way::Log, stayed(0)),
    ];
    let Some(time) = time_of(episode.prompt()) else { return recorded.into_iter().flatten().collect() };

    let made = |step: usize| {
        let (id, at) = (graph.logged(text(&steps[step], "text")?)?, time_of(&steps[step])?);
        (graph.commits[id].time.abs_diff(at) <= CLOCK_SLACK).then_some(id)
    };
    let commits = steps.iter().positions(|step| is_event(step, "commit")).collect_vec();
    let (earlier, later) = commits.split_at(commits.partition_point(|step| *step < start));
    let next = later.first().and_then(|step| hint(made(*step).and_then(parent), Way::NextCommit, stayed(*step)));
    let last = earlier.last().and_then(|step| hint(made(*step), Way::OwnCommit, stayed(*step)));

    let by_time = graph.related.iter().copied().sorted_by_key(|id| Reverse((graph.commits[*id].time, *id)));
    let (before, after): (Vec<Id>, Vec<Id>) = by_time.partition(|id| graph.commits[*id].time <= time);
    let session = about("native_session_id").filter(|id| id.len() >= SHORTEST_ID);
    let names_it = |id: &Id| session.is_some_and(|session| graph.commits[*id].message.contains(session));
    let trailers = [after.iter().copied().rfind(names_it).and_then(parent), before.iter().copied().find(names_it)];
    let branches = about("branch").map(|branch| graph.branch_at(branch, time)).unwrap_or_default();

    let [reflog, log] = recorded;
    // What the log began at no longer stands once the session has committed.
    let log = log.map(|log| Hint { is_firm: log.is_firm && earlier.is_empty(), ..log });
    let [firm_log, loose_log] = [true, false].map(|is_firm| log.filter(|log| log.is_firm == is_firm));
    let found = [next, last, loose_log]
        .into_iter()
        .chain(trailers.map(|commit| hint(commit, Way::Trailer, false)))
        .chain(branches.into_iter().map(|commit| hint(Some(commit), Way::Branch, false)))
        .chain(before.iter().take(MOST_RECENT).map(|commit| hint(Some(*commit), Way::Contents, false)));
    let found = found.flatten().filter(|hint| graph.commits[hint.commit].time <= time);
    reflog.into_iter().chain(firm_log).chain(found).unique_by(|hint| hint.commit).collect()
}

//! The branch of each turn, and the pull request that it worked towards as far as its own session shows.
//! The view `turn_pull_requests` adds what other sessions on that branch show.

use itertools::Itertools;
use tracewheel_store::Time;
use tracewheel_store::tables::Turn;

use super::timeline::{Entry, Family};
use crate::HashMap;
use crate::evidence::{Body, Head};

/// A pull request, where the session first names it.
struct Named<'a> {
    name: &'a str,
    branch: Option<&'a str>,
    /// None if that was before the first.
    turn: Option<usize>,
}

pub(super) fn assign(timeline: &[Entry], family: &Family, turns: &mut [Turn]) {
    let main = family.main;
    let all = named(timeline, main, turns);
    for (index, turn) in turns.iter_mut().enumerate() {
        let end = turn.ended_at.or(turn.started_at);
        let own = all.iter().find(|one| one.turn == Some(index));
        let branch = own.map_or_else(|| branch_at(main, end), |own| own.branch);
        let next_on = |branch: Option<&str>| all.iter().find(|one| one.turn > Some(index) && one.branch == branch);
        let found = own
            .or_else(|| next_on(branch))
            .or_else(|| all.iter().rfind(|one| one.branch == branch))
            // Work is often done first, and given its branch afterwards.
            .or_else(|| next_on(Some(next_branch(main, end?)?)));
        turn.work_branch = branch.map(str::to_owned);
        turn.pull_request = found.map(|found| found.name.to_owned());
        turn.names_pull_request = own.is_some();
    }
}

/// In the order of their turns. A call beats a link, since it may be a sub-agent's, on a branch of its own.
fn named<'a>(timeline: &[Entry<'a>], main: &'a Head, turns: &[Turn]) -> Vec<Named<'a>> {
    let mut all = Vec::new();
    let mut asked: HashMap<(&str, &str), i64> = HashMap::default();
    for entry in timeline {
        let (head, record) = (entry.head, entry.record);
        let key = (head.id.as_str(), record.key.as_str());
        match &record.body {
            Body::Call(call) if call.opens_pull_request() => _ = asked.insert(key, entry.seq),
            Body::Reply(reply) => {
                let name = reply.signals.as_ref().and_then(|signals| signals.pull_request.as_deref());
                let Some((name, seq)) = name.and_then(|name| Some((name, *asked.get(&key)?))) else { continue };
                let branch = branch_at(head, record.time()).or_else(|| branch_at(main, record.time()));
                all.push(Named { name, branch, turn: turns.iter().rposition(|turn| turn.seq <= seq) });
            }
            _ => {}
        }
    }
    for (at, name) in main.pull_requests.iter().sorted() {
        let turn = turns.iter().rposition(|turn| turn.started_at <= *at);
        all.push(Named { name, branch: branch_at(main, *at), turn });
    }
    all.into_iter().unique_by(|one| one.name).sorted_by_key(|one| one.turn).collect()
}

fn branch_at(head: &Head, at: Option<Time>) -> Option<&str> {
    if at.is_none() && !head.switches.is_empty() {
        return None;
    }
    let latest = head.switches.iter().filter(|(since, _)| Some(*since) <= at).max();
    latest.map(|(_, name)| name.as_str()).or(head.branch.as_deref()).filter(|name| !name.is_empty())
}

fn next_branch(head: &Head, after: Time) -> Option<&str> {
    head.switches.iter().filter(|(since, _)| *since > after).min().map(|(_, name)| name.as_str())
}

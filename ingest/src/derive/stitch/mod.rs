//! Puts telemetry together: finds the session of each span, and makes one record of the several
//! that tell of a call.
//!
//! The result depends on which spans have arrived, so it is never stored. It stands in for the
//! stored records while the rows are made.

mod calls;
mod nesting;
mod scripts;
mod spans;
mod stand_in;

use itertools::Itertools;
use tracewheel_store::Channel;

use self::stand_in::{Origin, StandIn, in_order};
use super::member::Member;
use crate::HashMap;
use crate::evidence::{Body, Head, Record};
use crate::groups::Groups;

/// What was taken out of the members, each by its `index`.
#[derive(Default)]
pub(super) struct Stitched {
    /// Each log's records, and whether its head said that it hides invalid calls.
    stored: HashMap<usize, (Vec<Record>, bool)>,
    origins: HashMap<usize, Vec<Origin>>,
    /// The session that each fragment turned out to be part of.
    sessions: HashMap<usize, String>,
}

impl Stitched {
    pub(super) fn apply(members: &mut [Member]) -> Self {
        let mut stitched = Self::default();
        for (host, parts) in hosts(members).into_iter().into_group_map() {
            let (session, root) = (members[host].log.head.id.clone(), members[host].root.clone());
            let mut stand_ins: Vec<StandIn> = Vec::new();
            for part in parts {
                let member = &mut members[part];
                let records = std::mem::take(&mut member.log.records);
                let with_origin = |(place, record)| StandIn { origin: (member.index, place), record };
                stand_ins.extend(records.iter().cloned().enumerate().map(with_origin));
                stitched.stored.insert(member.index, (records, member.log.head.hides_invalid_calls));
                stitched.sessions.insert(member.index, session.clone());
                member.root.clone_from(&root);
                member.hold(Vec::new());
            }
            stand_ins.retain(|stand_in| !is_prewarm(&members[host].log.head, &stand_in.record));
            let (stand_ins, hides_invalid_calls) = spans::assemble(in_order(stand_ins));
            let mut stand_ins = in_order(scripts::unwrap(stand_ins));
            find_responses(&mut stand_ins);

            let host = &mut members[host];
            let (origins, records) = stand_ins.into_iter().map(|stand_in| (stand_in.origin, stand_in.record)).unzip();
            host.log.head.hides_invalid_calls |= hides_invalid_calls;
            host.hold(records);
            stitched.origins.insert(host.index, origins);
        }
        stitched
    }

    /// Puts the stored records back, each with the place that its stand-in was given. Returns the
    /// session that each of their logs is part of.
    pub(super) fn restore(mut self, members: &mut [Member]) -> HashMap<usize, String> {
        let mut fates = HashMap::default();
        for member in members.iter() {
            let origins = self.origins.remove(&member.index).unwrap_or_default();
            fates.extend(origins.into_iter().zip(member.counts.iter().copied().zip(member.spots.iter().copied())));
        }
        for member in members {
            let Some((records, hides_invalid_calls)) = self.stored.remove(&member.index) else { continue };
            let fate = |place| fates.get(&(member.index, place)).copied().unwrap_or((true, None));
            (member.counts, member.spots) = (0..records.len()).map(fate).unzip();
            member.log.records = records;
            member.log.head.hides_invalid_calls = hides_invalid_calls;
        }
        self.sessions
    }
}

impl Member<'_> {
    fn hold(&mut self, records: Vec<Record>) {
        (self.counts, self.spots) = (vec![true; records.len()], vec![None; records.len()]);
        self.log.records = records;
    }
}

/// For each telemetry log, the place of the member that takes its records, then its own.
///
/// A fragment goes to a named session that it shares a tie with, else to one that it reaches through
/// other fragments, else to the earliest of those. Two named sessions are never joined.
fn hosts(members: &[Member]) -> Vec<(usize, usize)> {
    let head = |place: usize| &members[place].log.head;
    let telemetry = (0..members.len()).filter(|place| head(*place).channel == Channel::Otlp);
    let (fragments, named): (Vec<usize>, Vec<usize>) = telemetry.partition(|place| head(*place).is_fragment);
    let claim = |place: &usize| {
        let start = members[*place].log.records.first().map(|record| record.mark);
        (head(*place).is_fragment, head(*place).role, start.is_none(), start, &head(*place).id)
    };

    let mut owners: HashMap<&str, usize> = HashMap::default();
    for place in named.iter().copied().filter(|_| !fragments.is_empty()).sorted_by_key(claim).rev() {
        owners.extend(head(place).ties.iter().map(|tie| (tie.as_str(), place)));
    }
    let owner = |place: usize| head(place).ties.iter().filter_map(|tie| owners.get(&**tie).copied()).min_by_key(claim);
    let mut groups = Groups::new(members.len());
    for &place in &fragments {
        head(place).ties.iter().for_each(|tie| groups.mark(place, crate::hash(tie)));
    }
    let mut hosts: Vec<(usize, usize)> = named.iter().map(|place| (*place, *place)).collect();
    for group in fragments.iter().copied().into_group_map_by(|place| groups.find(*place)).into_values() {
        let shared = group.iter().map(|place| owner(*place).unwrap_or(*place)).min_by_key(claim);
        hosts.extend(group.iter().map(|place| (owner(*place).or(shared).unwrap_or(*place), *place)));
    }
    hosts
}

/// Codex opens a websocket with a request that generates nothing. Its telemetry logs a completion for
/// that, and its rollout does not.
fn is_prewarm(head: &Head, record: &Record) -> bool {
    matches!(&record.body, Body::Response(response) if response.usage.output == Some(0))
        && head.agent.as_deref() == Some("codex")
}

/// A call that names no response belongs to the last one before it, and takes that one's model.
fn find_responses(stand_ins: &mut [StandIn]) {
    let mut authors = HashMap::default();
    for StandIn { record, .. } in stand_ins.iter() {
        if let Body::Response(response) = &record.body {
            authors.insert(record.key.clone(), response.author.clone());
        }
    }
    let mut last: Option<&String> = None;
    for StandIn { record: Record { key, body, .. }, .. } in stand_ins {
        match body {
            Body::Response(_) => last = Some(key),
            Body::Call(call) => {
                if call.batch.is_empty() {
                    call.batch.clone_from(last.unwrap_or(key));
                }
                call.author = authors.get(&call.batch).unwrap_or(&call.author).clone();
            }
            _ => {}
        }
    }
}

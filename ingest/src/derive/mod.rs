//! From evidence to the public tables. The rows depend only on the set of logs and the rules.
//!
//! Sessions that share history form a *session group*, which is always derived as a whole: only
//! then can a copy be told from its original.

mod calls;
mod channels;
mod copies;
mod derived;
mod evidence;
mod family;
mod forget;
mod frequent;
mod instructions;
mod line_hashes;
mod member;
mod output;
mod own_lines;
mod plans;
mod project;
mod pull_requests;
mod pushback;
mod rows;
mod session_groups;
mod spot;
mod stitch;
mod subagents;
#[cfg(test)]
mod tests;
mod timeline;
mod times;
mod totals;
mod trials;
mod tries;
mod turns;
mod waits;
mod waste;

use itertools::Itertools;
use rayon::prelude::*;
use tracewheel_store::tables::{Fingerprint, Link};

pub use derived::Derived;
use derived::Placed;
pub use forget::Tombstones;
use member::Member;
pub(crate) use plans::PLAN_HANDOVER_MS;

use crate::evidence::Record;
use crate::{Logs, Rules};

/// Fewer session groups are not worth another thread, whose cache does not have them.
const GROUPS_A_THREAD: usize = 32;

pub fn derive(logs: &mut Logs, rules: &Rules) -> Derived {
    let repeats = logs.repeats;
    let groups = session_groups::of(logs.by_session.values_mut().collect());
    let mut derived = groups
        .into_par_iter()
        .with_min_len(GROUPS_A_THREAD)
        .map(|group| derive_group(group, rules))
        .reduce_with(Derived::join)
        .unwrap_or_default();
    derived.copies += repeats;
    derived.placed.sort_unstable_by_key(|placed| placed.index);
    derived
}

fn derive_group(mut members: Vec<Member>, rules: &Rules) -> Derived {
    let mut derived = Derived::default();
    let stitched = stitch::Stitched::apply(&mut members);
    let joined = trials::Joined::apply(&mut members);
    let hidden = times::Hidden::apply(&mut members);
    let group = members.iter().map(|member| crate::hash(&member.root)).min().unwrap_or_default();
    let links = members.iter().flat_map(|member| member.log.head.links().map(|id| (&member.root, crate::hash(id))));
    derived.links =
        links.unique().map(|(root, link)| Link { root_session_id: root.clone(), cluster: group, link }).collect();

    members.sort_by(|a, b| a.root.cmp(&b.root));
    members.chunk_by_mut(|a, b| a.root == b.root).for_each(channels::choose);
    copies::remove(&mut members);
    let planners = plans::approve(&mut members);
    for family in members.chunk_by_mut(|a, b| a.root == b.root) {
        family::add_rows(family, rules, &mut derived);
    }
    planners.join_tasks(&mut derived.sessions);
    hidden.restore(&mut members);
    joined.restore(&mut members);
    let mut sessions = stitched.restore(&mut members);
    for member in members {
        let fingerprints = member.log.records.iter().filter_map(Record::fingerprint);
        derived
            .fingerprints
            .extend(fingerprints.map(|fingerprint| Fingerprint { root_session_id: member.root.clone(), fingerprint }));
        let uncounted = member.log.records.iter().zip(&member.counts).filter(|(_, counts)| !**counts);
        derived.copies += uncounted.filter(|(record, _)| record.is_countable()).count() as u64;
        let session = sessions.remove(&member.index);
        derived.placed.push(Placed { index: member.index, session, root: member.root, spots: member.spots });
    }
    derived
}

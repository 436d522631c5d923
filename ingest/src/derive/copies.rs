//! Counts a record that several sessions hold for the one that first made it.
//!
//! Two records are one if they have the same id and the same time, or the same key in sessions of
//! which one says that it repeats the other, unless the logs place them in different turns.

use itertools::Itertools;
use tracewheel_store::Time;

use super::member::Member;
use crate::evidence::{Body, Record};
use crate::groups::Groups;
use crate::{HashMap, HashSet};

pub(super) fn remove(members: &mut [Member]) {
    if members.len() < 2 {
        return;
    }
    let mut lineages = Groups::new(members.len());
    for (index, member) in members.iter().enumerate() {
        let head = &member.log.head;
        [&head.id].into_iter().chain(&head.copies_from).for_each(|id| lineages.mark(index, crate::hash(id)));
    }

    let mut by_key = HashMap::default();
    let mut by_turn = HashMap::default();
    let mut by_fingerprint = HashMap::default();
    let mut copies = Vec::new();
    for index in by_claim(members) {
        let lineage = lineages.find(index);
        for (position, record) in members[index].counted() {
            let place = (index, position);
            let with_time = record.fingerprint().map(|fingerprint| *by_fingerprint.entry(fingerprint).or_insert(place));
            let (first, first_turn) = *by_key.entry((lineage, record.identity())).or_insert((place, turn(record)));
            let with_key = match turn(record).zip(first_turn) {
                Some((own, other)) if own != other => {
                    *by_turn.entry((lineage, record.identity(), own)).or_insert(place)
                }
                _ => first,
            };
            match with_time.filter(|original| *original != place) {
                Some(original) => copies.push((place, Some(original))),
                None if with_key != place => copies.push((place, None)),
                None => {}
            }
        }
    }
    for ((index, position), original) in copies {
        members[index].counts[position] = false;
        // A fork can hold the result that the original's log lacks. A sub-agent's replay has counts of its own.
        if let Some((owner, at)) = original.filter(|(owner, _)| members[*owner].root != members[index].root) {
            let (copy, original) = (&members[index].log.records[position], &members[owner].log.records[at]);
            if copy.completeness() > original.completeness() {
                let better = copy.clone();
                members[owner].log.records[at].improve(better);
            }
        }
    }
}

fn turn(record: &Record) -> Option<u64> {
    if let Body::Response(response) = &record.body { response.turn } else { None }
}

/// The members, the likeliest original first: the one that others point to, else one that holds no
/// records from before it began, else the one with the earliest record of its own, else the smallest
/// id. A session that has no record of its own was continued under a new id, so it comes before its
/// continuation.
fn by_claim(members: &[Member]) -> Vec<usize> {
    let sources: HashMap<&str, Vec<&str>> = members
        .iter()
        .map(|member| &member.log.head)
        .flat_map(|head| head.copies_from.iter().chain(&head.parent).map(|source| (&*head.id, &**source)))
        .into_group_map()
        .into_iter()
        .collect();
    let ancestors = |id: &str| {
        let mut seen = HashSet::default();
        let mut ahead = vec![id];
        while let Some(id) = ahead.pop() {
            ahead.extend(sources.get(id).into_iter().flatten().filter(|source| seen.insert(**source)));
        }
        seen.len()
    };

    let in_roots = members
        .iter()
        .flat_map(|member| member.counted().filter_map(|(_, record)| Some((record.fingerprint()?, &member.root))));
    let mut holders: HashMap<u64, usize> = HashMap::default();
    for (fingerprint, _) in in_roots.collect::<HashSet<_>>() {
        *holders.entry(fingerprint).or_default() += 1;
    }
    let mut roots: HashMap<&str, (Option<Time>, usize)> = HashMap::default();
    for member in members {
        let (first_own, records) = roots.entry(&member.root).or_default();
        let own = member
            .counted()
            .filter(|(_, record)| record.fingerprint().is_some_and(|fingerprint| holders[&fingerprint] == 1));
        *first_own = own.filter_map(|(_, record)| record.mark.at).chain(*first_own).min();
        *records += member.counted().count();
    }
    let forked_at: HashMap<&str, Time> = members
        .iter()
        .filter_map(|member| {
            let began = member.log.head.started_at?;
            member.times().any(|at| at < began).then_some((&*member.log.head.id, began))
        })
        .collect();
    let claim = |index: &usize| {
        let (head, root) = (&members[*index].log.head, &*members[*index].root);
        (
            ancestors(root),
            forked_at.get(root),
            roots[root],
            root,
            ancestors(&head.id),
            head.role,
            &head.id,
            head.channel,
        )
    };
    (0..members.len()).sorted_by_cached_key(claim).collect()
}

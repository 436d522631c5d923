//! Groups the logs that point to each other or share a record, and finds each one's root session.

use itertools::Itertools;

use super::member::Member;
use crate::HashMap;
use crate::evidence::{Log, Record};
use crate::groups::Groups;

pub(super) fn of(logs: Vec<&mut Log>) -> Vec<Vec<Member<'_>>> {
    let mut groups = Groups::new(logs.len());
    for (index, log) in logs.iter().enumerate() {
        let links = log.head.links().map(|id| crate::hash(id));
        links.chain(log.records.iter().filter_map(Record::fingerprint)).for_each(|mark| groups.mark(index, mark));
    }
    let parents: HashMap<&str, &str> = logs
        .iter()
        .filter_map(|log| Some((&*log.head.id, log.head.root.as_deref().or(log.head.parent.as_deref())?)))
        .collect();
    let roots: Vec<String> = logs.iter().map(|log| root_of(&log.head.id, &parents).to_owned()).collect();

    let members = logs.into_iter().zip(roots).enumerate().map(|(index, (log, root))| {
        let records = log.records.len();
        (groups.find(index), Member { index, log, root, counts: vec![true; records], spots: vec![None; records] })
    });
    let by_group = members.into_group_map();
    by_group.into_iter().sorted_by_key(|(first, _)| *first).map(|(_, members)| members).collect()
}

/// A parent whose log is absent is still the root. Sessions that are each other's parents are their own roots.
fn root_of<'a>(id: &'a str, parents: &HashMap<&str, &'a str>) -> &'a str {
    let ancestors = std::iter::successors(Some(id), |id| parents.get(id).copied());
    ancestors.take(parents.len() + 1).last().filter(|root| !parents.contains_key(root)).unwrap_or(id)
}

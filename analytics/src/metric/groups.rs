//! From sums by session to the groups that were asked for.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::interval::Moments;
use crate::aggregate::{Aggregate, Cell};

pub(super) type Key<'a> = Vec<Option<&'a str>>;
pub(super) type Groups<'a> = BTreeMap<Key<'a>, Group<'a>>;

#[derive(Clone, Debug, Default)]
pub(super) struct Group<'a> {
    pub(super) moments: Moments,
    /// The part of the denominator whose source cannot show the numerator.
    pub(super) left_out: f64,
    pub(super) agents: BTreeSet<&'a str>,
}

/// `is_whole` is false for each dimension that divides the numerator alone; the others lead the aggregate's
/// order. Returns the groups, and the wholes whose denominators they share.
pub(super) fn of<'a>(aggregate: &'a Aggregate, is_whole: &[bool]) -> (Groups<'a>, Groups<'a>) {
    let (labels, sessions) = (&aggregate.groups.labels, &aggregate.groups.sessions.codes);
    let key = |cell: &Cell, has_splits: bool| -> Key<'a> {
        let names = labels.iter().map(|label| label.name(label.codes[cell.group as usize]));
        names.zip(is_whole).map(|(name, is_whole)| name.filter(|_| *is_whole || has_splits)).collect()
    };
    let of_wholes = labels.iter().zip(is_whole).filter(|(_, is)| **is).map(|(label, _)| &label.codes).collect_vec();
    let is_same = |codes: &[u32], a: &Cell, b: &Cell| codes[a.group as usize] == codes[b.group as usize];

    let (mut groups, mut wholes) = (Groups::new(), Groups::new());
    for cells in aggregate.cells().chunk_by(|a, b| of_wholes.iter().all(|codes| is_same(codes, a, b))) {
        let by_session = cells.chunk_by(|a, b| is_same(sessions, a, b));
        let by_session =
            by_session.map(|own| (own, own.iter().map(|cell| cell.denominator).sum::<f64>())).collect_vec();
        // Collecting would first sort one code for each session.
        let mut agents = BTreeSet::new();
        agents.extend(cells.iter().filter(|cell| cell.denominator > 0.0).map(|cell| cell.agent).dedup());
        let mut whole = Group {
            moments: Moments::default(),
            left_out: cells.iter().fold(0.0, |sum, cell| sum + cell.left_out),
            agents: agents.into_iter().filter_map(|agent| aggregate.groups.agents.name(agent)).collect(),
        };
        by_session.iter().for_each(|(_, denominator)| whole.moments.add_denominator(*denominator));

        let parts = by_session.iter().flat_map(|(own, denominator)| own.iter().map(|cell| (cell, *denominator)));
        if of_wholes.len() == labels.len() {
            let group = groups.entry(key(&cells[0], true)).or_insert_with(|| whole.clone());
            parts.for_each(|(cell, denominator)| group.moments.add_numerator(cell.numerator, denominator));
        } else {
            for (cell, denominator) in parts.filter(|(cell, _)| cell.numerator != 0.0) {
                let group = groups.entry(key(cell, true)).or_insert_with(|| whole.clone());
                group.moments.add_numerator(cell.numerator, denominator);
            }
        }
        wholes.insert(key(&cells[0], false), whole);
    }
    (groups, wholes)
}

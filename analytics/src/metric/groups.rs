//! From sums by session to the groups that were asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures::FutureExt;
use itertools::Itertools;

use super::Metric;
use super::interval::Moments;
use super::shape::Shape;
use crate::aggregate::{Aggregate, Cell};
use crate::divided::{Divided, Division, Total};
use crate::slice::{Dimension, Selection};
use crate::{Error, Result, View};

/// About what a group or a whole takes in memory.
const GROUP_BYTES: usize = 600;

pub(super) type Key = Vec<Option<String>>;
pub(super) type Groups = BTreeMap<Key, Group>;

#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    pub(super) moments: Moments,
    /// The part of the denominator whose source cannot show the numerator.
    pub(super) left_out: f64,
    /// Only a whole has them.
    pub(super) agents: BTreeSet<String>,
}

/// Numerators are kept apart, since a group also shares the denominator of sessions in which it has no row.
#[derive(Clone, Default)]
struct Sums {
    wholes: Groups,
    numerators: BTreeMap<Key, Moments>,
}

impl View {
    /// The segments that a metric's groups are read from.
    pub(super) fn segments_of(&self, metric: &Metric, selection: &Selection<'_>, by: &[Dimension]) -> Result<Divided> {
        if !metric.is_local {
            return Divided::new(self.clone(), Division::Whole);
        }
        let shape = Shape::of(&selection.columns).map_err(Error::Usage)?;
        let division = match &metric.formula {
            // A subject has rows in many sessions, and a user's query can call anything a session.
            _ if shape.has_subjects() => Division::Whole,
            None if metric.file.is_some() => Division::Whole,
            Some(formula) if formula.table.ends_with("_facts") => Division::Pieces,
            _ => Division::Portions,
        };
        self.divided(selection, by, division)
    }
}

impl Divided {
    /// A metric's groups, and the wholes whose denominators they share.
    pub(super) async fn groups(
        &self,
        metric: &Metric,
        selection: &Selection<'_>,
        by: &[Dimension],
    ) -> Result<(Groups, Groups)> {
        let is_whole = by.iter().map(|dimension| !metric.splits.contains(&dimension.name)).collect_vec();
        let question = format!("{:?}", (metric, by, selection.clauses(), selection.parameters.spelled()));
        let passes = Arc::new(self.view.passes(&[metric], selection, by, &is_whole)?);
        let sums = self.total::<Sums>(&question, move |view| {
            let passes = Arc::clone(&passes);
            async move { Ok(Sums::of(&view.aggregate(&passes).await?[0], &passes.is_leading)) }.boxed()
        });
        let Sums { wholes, numerators } = sums.await.map_err(|error| self.view.blame_file(metric, error))?;

        let mut groups = Groups::new();
        for (key, mut moments) in numerators {
            let of_whole: Key = key.iter().zip(&is_whole).map(|(name, is)| name.clone().filter(|_| *is)).collect();
            let Some(whole) = wholes.get(&of_whole) else { continue };
            moments.include(&whole.moments);
            groups.insert(key, Group { moments, left_out: whole.left_out, agents: BTreeSet::new() });
        }
        Ok((groups, wholes))
    }
}

impl Sums {
    /// `is_whole` is false for each dimension that divides the numerator alone; the others lead the aggregate's order.
    fn of(aggregate: &Aggregate, is_whole: &[bool]) -> Self {
        let (labels, sessions) = (&aggregate.groups.labels, &aggregate.groups.sessions.codes);
        let key = |cell: &Cell, has_splits: bool| -> Key {
            let names = labels.iter().map(|label| label.name(label.codes[cell.group as usize]));
            names.zip(is_whole).map(|(name, is)| name.filter(|_| *is || has_splits).map(str::to_owned)).collect()
        };
        let of_wholes = labels.iter().zip(is_whole).filter(|(_, is)| **is).map(|(label, _)| &label.codes).collect_vec();
        let is_same = |codes: &[u32], a: &Cell, b: &Cell| codes[a.group as usize] == codes[b.group as usize];

        let mut sums = Self::default();
        for cells in aggregate.cells().chunk_by(|a, b| of_wholes.iter().all(|codes| is_same(codes, a, b))) {
            let by_session = cells.chunk_by(|a, b| is_same(sessions, a, b));
            let by_session =
                by_session.map(|own| (own, own.iter().map(|cell| cell.denominator).sum::<f64>())).collect_vec();
            // Collecting would first sort one code for each session.
            let mut agents = BTreeSet::new();
            agents.extend(cells.iter().filter(|cell| cell.denominator > 0.0).map(|cell| cell.agent).dedup());
            let agents = agents.into_iter().filter_map(|agent| aggregate.groups.agents.name(agent));
            let mut whole = Group {
                moments: Moments::default(),
                left_out: cells.iter().fold(0.0, |sum, cell| sum + cell.left_out),
                agents: agents.map(str::to_owned).collect(),
            };
            by_session.iter().for_each(|(_, denominator)| whole.moments.add_denominator(*denominator));

            let parts = by_session.iter().flat_map(|(own, denominator)| own.iter().map(|cell| (cell, *denominator)));
            if of_wholes.len() == labels.len() {
                let moments = sums.numerators.entry(key(&cells[0], true)).or_default();
                parts.for_each(|(cell, denominator)| moments.add_numerator(cell.numerator, denominator));
            } else {
                for (cell, denominator) in parts.filter(|(cell, _)| cell.numerator != 0.0) {
                    sums.numerators.entry(key(cell, true)).or_default().add_numerator(cell.numerator, denominator);
                }
            }
            sums.wholes.insert(key(&cells[0], false), whole);
        }
        sums
    }
}

impl Total for Sums {
    fn plus(mut self, other: Self) -> Self {
        for (key, Group { moments, left_out, agents }) in other.wholes {
            let whole = self.wholes.entry(key).or_default();
            whole.moments.include(&moments);
            whole.left_out += left_out;
            whole.agents.extend(agents);
        }
        for (key, moments) in other.numerators {
            self.numerators.entry(key).or_default().include(&moments);
        }
        self
    }

    fn bytes(&self) -> usize {
        GROUP_BYTES * (self.wholes.len() + self.numerators.len())
    }
}

//! The failures that only one agent can have, which the scan leaves out where it compares across agents.

use foldhash::HashMap;
use itertools::Itertools;

use super::part::Part;
use super::passes::passes;
use super::sums::{BY_WEEK, Sums};
use crate::Result;
use crate::aggregate::Cell;
use crate::metric::Metric;
use crate::slice::is_on;

pub(super) const ERROR_CLASS: &str = "error_class";
/// Only some agents refuse to edit a file that was not read.
pub(super) const NOT_READ: &str = "not_read";

/// A session, and then its labels of [`BY_WEEK`].
type Key<'a> = [Option<&'a str>; 6];

/// The part of each metric's numerator that those failures make.
#[derive(Default)]
pub(super) struct AgentsOwn(Vec<(String, Sums)>);

/// What those failures add to one metric's cells, with the kind of tool beside each part.
#[derive(Default)]
pub(super) struct Parts<'a>(HashMap<Key<'a>, Vec<(Option<&'a str>, f64)>>);

fn keys<'a>(sums: &'a Sums) -> impl Fn(&Cell) -> (Key<'a>, Option<&'a str>) {
    let (labels, kind, session) = (BY_WEEK.map(|name| sums.label(name)), sums.label("kind"), sums.sessions());
    move |cell| {
        let [week, model, user, project, task_type] = labels.map(|label| label.name(cell));
        ([session.name(cell), week, model, user, project, task_type], kind.name(cell))
    }
}

impl AgentsOwn {
    pub(super) async fn read(part: &Part, metrics: &[&Metric]) -> Result<Self> {
        // Whoever filters on the class of error has chosen which failures to compare.
        if part.slice.filters.iter().any(|filter| is_on(filter, ERROR_CLASS)) {
            return Ok(Self::default());
        }
        let split = metrics.iter().filter(|one| one.file.is_none() && one.splits.iter().any(|by| by == ERROR_CLASS));
        // Without its splits, a metric reads only the few rows that pass the filter.
        let whole = split.map(|metric| Metric { splits: Vec::new(), ..(*metric).clone() }).collect_vec();
        let part = part.with(part.slice.and(&[format!("{ERROR_CLASS}={NOT_READ}")]));
        let labels = [&BY_WEEK[..], &["kind"]].concat();
        let mut found = Vec::new();
        for (_, metrics) in passes(&whole.iter().collect_vec()) {
            let names = metrics.iter().map(|metric| metric.name.clone());
            found.extend(names.zip(part.sums(&metrics, &labels).await?));
        }
        Ok(Self(found))
    }

    pub(super) fn of(&self, metric: &Metric) -> Parts<'_> {
        let mut parts = Parts::default();
        for (_, sums) in self.0.iter().filter(|(name, _)| *name == metric.name) {
            let key_of = keys(sums);
            for cell in sums.cells() {
                let (key, kind) = key_of(&cell);
                parts.0.entry(key).or_default().push((kind, cell.numerator));
            }
        }
        parts
    }
}

impl<'a> Parts<'a> {
    /// Gives the part of each of the metric's cells.
    pub(super) fn within<'s>(&'s self, sums: &'a Sums) -> impl Fn(&Cell) -> f64 + use<'a, 's> {
        let key_of = keys(sums);
        move |cell| {
            if cell.numerator == 0.0 || self.0.is_empty() {
                return 0.0;
            }
            let (key, kind) = key_of(cell);
            let parts = self.0.get(&key).into_iter().flatten();
            parts.filter(|(of, _)| kind.is_none() || *of == kind).map(|(_, part)| part).sum()
        }
    }
}

//! Which metrics are read together, and what is said of those that cannot be read.

use itertools::Itertools;

use crate::metric::Metric;
use crate::{Error, Result};

/// The metrics that can share a pass over the store, each with its place among those given.
pub(super) fn passes<'a>(metrics: &[&'a Metric]) -> Vec<(Vec<usize>, Vec<&'a Metric>)> {
    let source = |(place, metric): &(usize, &'a Metric)| {
        // A user's metric is read alone, since it may fail, or need the sessions of other periods.
        let shared = metric.formula.as_ref().filter(|_| metric.file.is_none());
        shared.map(|formula| &formula.table).ok_or(*place)
    };
    let by_source = metrics.iter().copied().enumerate().into_group_map_by(source).into_values();
    by_source.sorted_by_key(|pass| pass[0].0).map(|pass| pass.into_iter().unzip()).collect()
}

/// The warnings for the metrics of a pass that is left out, so that one odd file does not stop the rest.
/// A built-in query that fails is a fault of the store, and does stop it.
pub(super) fn excuses(metrics: &[&Metric], error: Error) -> Result<Vec<String>> {
    if metrics.iter().any(|metric| metric.file.is_none()) && !matches!(error, Error::Usage(_)) {
        return Err(error);
    }
    Ok(metrics.iter().map(|metric| format!("{} was not tested: {error}.", metric.name)).collect())
}

/// What the passes gave, in the order of the metrics.
pub(super) fn in_order<T>(placed: Vec<(usize, T)>) -> impl Iterator<Item = T> {
    placed.into_iter().sorted_by_key(|(place, _)| *place).map(|(_, found)| found)
}

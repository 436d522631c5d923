//! Metrics that a comparison needs for its own work, and that have no file.

use crate::aggregate::UNKNOWN_CALLS;
use crate::metric::Metric;
use crate::{Error, Result, View};

/// Past this share of calls with no result, a slice's calls are not compared.
const MOST_UNKNOWN: f64 = 0.2;

fn unlisted(view: &View, unit: &str, query: &str) -> Result<Metric> {
    let header = format!("-- title: -\n-- definition: -\n-- unit: {unit}\n-- worse: higher\n-- across_agents: yes");
    Metric::parse("", &format!("{header}\n{query}"), view).map_err(Error::Usage)
}

/// The mean of an expression over a facts table.
pub(super) fn mean_of(view: &View, value: &str, table: &str) -> Result<Metric> {
    unlisted(view, "count", &format!("select *, {value} as numerator, 1 as denominator from {table}"))
}

/// An expression over a table, compared as a size in this unit.
pub(super) fn size_of(view: &View, unit: &str, value: &str, table: &str) -> Result<Metric> {
    unlisted(view, unit, &format!("select *, {value} as value from {table}"))
}

/// The calls with no result, of all calls.
pub(super) fn unknown_calls(view: &View) -> Result<Metric> {
    mean_of(view, UNKNOWN_CALLS, "call_facts")
}

/// Whether too many calls have no result, given the totals of [`unknown_calls`].
pub(super) fn is_blind([unknown, calls]: [f64; 2]) -> bool {
    unknown > MOST_UNKNOWN * calls
}

//! The metrics of calls, responses and files, summed when a session is stored, so that most questions read far
//! fewer rows. The sums are made from the metrics' own files, and derived again when one changes.

use std::sync::LazyLock;

use itertools::Itertools;
use strum::VariantNames;
use tracewheel_store::Kind;

use super::formula::{self, Formula};
use crate::Thresholds;
use crate::metric::BUILT_IN;

/// Every zone's days begin on a quarter of an hour, so the sums hold for any zone.
pub(crate) const QUARTER_MS: i64 = 15 * 60_000;
/// The one metric that is also tested by kind of tool. More slices would raise the bar for every test.
pub(crate) const SLICED: &str = "tool_failure_rate";
/// The calls with no result, of those whose format would show one.
pub(crate) const UNKNOWN_CALLS: &str = "case when omits_result then null else status = 'unknown' end";

const KEYS: &str = "root_session_id, model, agent, agent_version, effort, project, user_id, task_type, run_id";

pub(crate) struct Rollup {
    pub(crate) name: &'static str,
    source: &'static str,
    /// A further column, which is also a dimension.
    key: Option<&'static str>,
}

/// The smaller ones first. Turns have none, since a quarter of an hour seldom holds more than two.
pub(crate) static ROLLUPS: [Rollup; 4] = [
    Rollup { name: "call_sums", source: "call_facts", key: None },
    Rollup { name: "kind_sums", source: "call_facts", key: Some("kind") },
    Rollup { name: "response_sums", source: "response_facts", key: None },
    Rollup { name: "file_sums", source: "file_facts", key: None },
];

/// The formulas that can be worked out when a session is stored. They still name their thresholds.
static STORABLE: LazyLock<Vec<(String, Formula)>> = LazyLock::new(|| {
    let unknown = format!("select *, {UNKNOWN_CALLS} as numerator, 1 as denominator from call_facts");
    let unknown = Formula::of(&unknown, "count").map(|formula| ("unknown_calls", formula));
    let built_in =
        BUILT_IN.iter().filter_map(|(query, metric)| Some((query.name, metric.as_ref().ok()?.formula.clone()?)));
    let mut all = Vec::new();
    for (name, formula) in built_in.chain(unknown).filter(|(_, formula)| !formula.awaits_a_setting()) {
        // With a column for each kind, the scan reads them in its one pass over the calls' sums.
        let kinds = Kind::VARIANTS.iter().filter(|_| name == SLICED);
        all.extend(kinds.map(|kind| (format!("{name}_{kind}"), formula.of_kind(kind))));
        all.push((name.to_owned(), formula));
    }
    all
});

impl Rollup {
    fn metrics(&self, thresholds: &Thresholds) -> Vec<(&'static str, Formula)> {
        let own = STORABLE.iter().filter(|(_, formula)| formula.table == self.source);
        let own = own.filter(|(name, _)| self.key.is_none() || name == SLICED);
        own.map(|(name, formula)| (name.as_str(), formula.under(thresholds))).collect()
    }

    /// The step of the facts that makes it. A row's `started_at` is the earliest in its quarter of an hour.
    pub(crate) fn sql(&self, thresholds: &Thresholds) -> String {
        let metrics = self.metrics(thresholds);
        let metrics = metrics.iter().map(|(name, formula)| (*name, formula)).collect_vec();
        let columns =
            metrics.iter().flat_map(|(name, formula)| formula.figures().map(move |figure| format!("{name}_{figure}")));
        let keys = [KEYS].into_iter().chain(self.key).join(", ");
        format!(
            "select {keys}, min(started_at) as started_at, {} from ({})
            group by {keys}, cast(started_at as bigint) / {QUARTER_MS}",
            columns.map(|column| format!("sum({column}) as {column}")).join(", "),
            formula::rows(&metrics)
        )
    }

    fn has(&self, column: &str) -> bool {
        KEYS.split(", ").chain(self.key).chain(["started_at"]).any(|own| own == column)
    }
}

/// The table that has a formula's sums beside all these columns, and the name that it has them under.
pub(super) fn find(formula: &Formula, columns: &[&str], thresholds: &Thresholds) -> Option<[&'static str; 2]> {
    let mut fitting = ROLLUPS.iter().filter(|rollup| columns.iter().all(|column| rollup.has(column)));
    fitting.find_map(|rollup| {
        let (name, _) = rollup.metrics(thresholds).into_iter().find(|(_, stored)| stored == formula)?;
        Some([rollup.name, name])
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Metric;

    fn table_of(name: &str, columns: &[&str], thresholds: &Thresholds) -> Option<&'static str> {
        let query = tracewheel_queries::metrics().into_iter().find(|query| query.name == name).unwrap();
        let formula = Metric::read(name, &thresholds.fill(query.sql), None).unwrap().formula.unwrap();
        find(&formula, columns, thresholds).map(|[table, _]| table)
    }

    #[test]
    fn a_metric_is_read_from_the_smallest_sums_that_have_its_columns() {
        let thresholds: Thresholds = serde_json::from_str(r#"{"edit_rounds": 5}"#).unwrap();
        for (name, columns, table) in [
            ("tool_failure_rate", ["started_at", "model"], Some("call_sums")),
            ("tool_failure_rate", ["started_at", "kind"], Some("kind_sums")),
            ("retry_rate", ["started_at", "kind"], None),
            // Its pattern ends in a `$`.
            ("plan_rejection_rate", ["started_at", "model"], Some("call_sums")),
            ("edit_churn_rate", ["started_at", "model"], Some("file_sums")),
            ("edit_churn_rate", ["started_at", "turn_id"], None),
        ] {
            assert_eq!(table_of(name, &columns, &thresholds), table, "{name} by {columns:?}");
        }
    }
}

//! The metrics of calls and responses, summed when a session is stored, so that most questions read a
//! tenth of the rows. The sums are made from the metrics' own files, and derived again when one changes.

use std::sync::LazyLock;

use itertools::Itertools;

use super::formula::{self, Formula};

/// Every zone's days begin on a quarter of an hour, so the sums hold for any zone.
pub(crate) const QUARTER_MS: i64 = 15 * 60_000;
/// The one metric that is also tested by kind of tool. More slices would raise the bar for every test.
pub(crate) const SLICED: &str = "tool_failure_rate";
/// The calls with no result, of all calls.
pub(crate) const UNKNOWN_CALLS: &str = "status = 'unknown'";

const KEYS: &str = "root_session_id, model, agent, agent_version, effort, project, user_id, task_type, run_id";

pub(crate) struct Rollup {
    pub(crate) name: &'static str,
    source: &'static str,
    /// A further column, which is also a dimension.
    key: Option<&'static str>,
    metrics: Vec<(&'static str, Formula)>,
}

/// The smaller ones first.
pub(crate) static ROLLUPS: LazyLock<[Rollup; 3]> = LazyLock::new(|| {
    let unknown = format!("-- unit: count\nselect *, {UNKNOWN_CALLS} as numerator, 1 as denominator from call_facts");
    let built_in = tracewheel_queries::metrics().into_iter().map(|query| (query.name, query.sql));
    let all = built_in
        .chain([("unknown_calls", &*unknown)])
        .filter_map(|(name, file)| Some((name, file, Formula::of(file)?)));
    // What names a setting is known only when the question is asked.
    let all = all.filter(|(_, file, _)| !file.contains('$')).map(|(name, _, formula)| (name, formula)).collect_vec();
    let rollup = |name, source, key: Option<&'static str>| {
        let metrics =
            all.iter().filter(|(metric, formula)| formula.table == source && (key.is_none() || *metric == SLICED));
        Rollup { name, source, key, metrics: metrics.cloned().collect() }
    };
    [
        rollup("call_sums", "call_facts", None),
        rollup("kind_sums", "call_facts", Some("kind")),
        rollup("response_sums", "response_facts", None),
    ]
});

/// Whether a table has many rows a turn.
pub(super) fn is_large(table: &str) -> bool {
    ROLLUPS.iter().any(|rollup| rollup.source == table)
}

impl Rollup {
    /// The step of the facts that makes it. A row's `started_at` is the earliest in its quarter of an hour.
    pub(crate) fn sql(&self) -> String {
        let metrics = self.metrics.iter().map(|(name, formula)| (*name, formula)).collect_vec();
        let columns = metrics.iter().flat_map(|(name, formula)| formula.columns(name));
        let keys = [KEYS].into_iter().chain(self.key).join(", ");
        format!(
            "select {keys}, min(started_at) as started_at, {} from ({})
            group by {keys}, cast(started_at as bigint) / {QUARTER_MS}",
            columns.map(|column| format!("sum({column}) as {column}")).join(", "),
            formula::rows(&metrics)
        )
    }

    /// The names that it has these metrics under, if it has all of them and all the columns.
    pub(super) fn names_of(&self, metrics: &[&Formula], columns: &[&str]) -> Option<Vec<String>> {
        let has = |column: &&str| KEYS.split(", ").chain(self.key).chain(["started_at"]).contains(column);
        let name = |wanted: &&Formula| Some(self.metrics.iter().find(|(_, formula)| formula == *wanted)?.0.to_owned());
        columns.iter().all(has).then(|| metrics.iter().map(name).collect())?
    }
}

//! Where a regression's excess lies: in which tools, projects and turns, and from which day.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;

use super::finding::Cause;
use super::row::{Row, totals};
use crate::detector::{Measure, excess};
use crate::metric::Metric;

/// The labels that each kind of rows needs. They are asked for apart, as their product is large, and as sums by day are stored.
pub(super) const BY_TOOL: [&str; 5] = ["week", "model", "kind", "tool", "error_class"];
pub(super) const BY_DAY: [&str; 8] =
    ["week", "model", "user", "project", "task_type", "day", "agent_version", "effort"];
pub(super) const BY_TURN: [&str; 3] = ["week", "model", "turn"];

const LEAST_SHARE: f64 = 0.25;
/// How much more of the excess a version must hold than any one model.
const CLEAR_SHARE: f64 = 0.1;
const EXAMPLES: usize = 3;

/// Rows before, and after.
pub(super) type Sides<'a> = [Vec<Row<'a>>; 2];
type Label = for<'a> fn(&Row<'a>) -> Option<&'a str>;

fn totals_by<'a: 'r, 'r>(
    rows: impl IntoIterator<Item = &'r Row<'a>>,
    label: Label,
) -> BTreeMap<Option<&'a str>, [f64; 2]> {
    let mut found: HashMap<_, [f64; 2]> = HashMap::default();
    for row in rows {
        let own = found.entry(label(row)).or_default();
        *own = [own[0] + row.tested, own[1] + row.denominator];
    }
    found.into_iter().collect()
}

pub(super) fn causes(metric: &Metric, measure: Measure, by_tool: &Sides, by_day: &Sides) -> Vec<Cause> {
    let dimensions: [(&'static str, &Sides, Label); 6] = [
        ("kind", by_tool, |row| row.kind),
        ("tool", by_tool, |row| row.tool),
        ("error_class", by_tool, |row| row.error_class),
        ("model", by_day, |row| row.model),
        ("project", by_day, |row| row.project),
        ("agent_version", by_day, |row| row.agent_version),
    ];
    let mut causes = Vec::new();
    for (dimension, [before, after], label) in dimensions {
        let (all_before, all_after, earlier) = (totals(before), totals(after), totals_by(before, label));
        let is_split = metric.splits.iter().any(|split| split == dimension);
        let harm = |(value, later): (_, [f64; 2])| {
            let found = match earlier.get(&value) {
                own if is_split => excess([own.map_or(0.0, |own| own[0]), all_before[1]], [later[0], all_after[1]]),
                // A value that is new has no rate of its own to be held against.
                own => excess(own.copied().unwrap_or(all_before), later),
            };
            (value, measure.harm(found).max(0.0))
        };
        let harms = totals_by(after, label).into_iter().map(harm).sorted_by(|a, b| b.1.total_cmp(&a.1)).collect_vec();
        let total: f64 = harms.iter().map(|(_, harm)| harm).sum();
        // The only project or version there is explains nothing.
        if harms.len() > 1 || ["kind", "tool"].contains(&dimension) {
            let cause = |(value, harm): (Option<&str>, f64)| {
                Some(Cause { dimension, value: value?.to_owned(), share: harm / total })
            };
            let large = harms.into_iter().filter_map(cause).enumerate();
            causes.extend(
                large
                    .filter(|(rank, cause)| cause.share >= LEAST_SHARE || (*rank == 0 && cause.share > 0.0))
                    .map(|(_, cause)| cause),
            );
        }
    }
    // The version that a worse model happens to run on is no cause.
    let of_model = causes.iter().find(|cause| cause.dimension == "model").map_or(0.0, |cause| cause.share);
    causes.retain(|cause| cause.dimension != "agent_version" || cause.share > of_model + CLEAR_SHARE);
    causes
}

/// The turns, or else sessions, that are furthest beyond the earlier rate.
pub(super) fn examples(measure: Measure, before: &[Row], after: &[Row]) -> Vec<String> {
    let earlier = totals(before);
    let turns = totals_by(after, |row| row.turn.or(row.session)).into_iter();
    let harms = turns.filter_map(|(id, later)| Some((id?, measure.harm(excess(earlier, later)))));
    let worst = harms.filter(|(_, harm)| *harm > 0.0).sorted_by(|a, b| b.1.total_cmp(&a.1));
    worst.take(EXAMPLES).map(|(id, _)| id.to_owned()).collect()
}

/// The day that best divides the rows into a better and a worse part.
pub(super) fn began(measure: Measure, rows: &[&Row]) -> Option<String> {
    let (all, mut later) = (totals(rows.iter().copied()), [0.0; 2]);
    let days = totals_by(rows.iter().copied(), |row| row.day).into_iter().rev();
    let scores = days.filter_map(|(day, own)| {
        later = [later[0] + own[0], later[1] + own[1]];
        let rest = all[1] - later[1];
        let score = measure.harm(excess(all, later)) / (later[1] * rest).sqrt();
        Some((day?, score)).filter(|_| rest > 1e-9 * all[1] && score.is_finite())
    });
    scores.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(day, _)| day.to_owned())
}

//! One row of `regressions` or `compare`.

use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::caveat::caveat;
use crate::aggregate::steps;
use crate::detector::{Blame, Comparison, Outcome, Scale, Verdict, totals};
use crate::metric::Metric;
use crate::metric::interval::Moments;
use crate::{Answer, Record, Result};

/// What both commands say of a metric. Changes are fractions: 0.5 is a rise by half.
#[derive(Clone, Debug, Serialize)]
pub struct Figures {
    pub metric: String,
    /// The kind of tool, for a slice of the metric.
    pub kind: Option<String>,
    pub verdict: Verdict,
    /// The plain figures, as `metric` gives them.
    pub before: Option<f64>,
    pub after: Option<f64>,
    after_low: Option<f64>,
    after_high: Option<f64>,
    /// For a size, the geometric means. Its change is of these, and not of the plain figures, which are means.
    pub typical_before: Option<f64>,
    pub typical_after: Option<f64>,
    /// On like work.
    pub change: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// The change that the workload alone would have made.
    pub mix: Option<f64>,
    /// For a clear change that the two figures do not show, a sentence that says why.
    pub caveat: Option<String>,
    pub sessions_before: usize,
    pub sessions: usize,
    pub sessions_needed: Option<usize>,
    pub detectable: Option<f64>,
    pub title: String,
    pub unit: String,
    /// Whether the failures that only one agent can have are left out.
    #[serde(skip)]
    pub is_across_agents: bool,
    /// The least harm that the interval allows, as a log ratio.
    #[serde(skip)]
    sure_harm: f64,
}

impl Figures {
    pub(super) fn new(metric: &Metric, kind: Option<&str>, outcome: &Outcome, comparison: &Comparison) -> Self {
        let sides = comparison.sides();
        let [typical_before, typical_after] = sides.rows().map(|side| {
            let [logs, count] = (comparison.scale() == Scale::Size).then(|| totals(side))?;
            (count > 0.0).then(|| (logs / count).exp() / f64::from(steps(&metric.unit)))
        });
        let [before, after] = sides.rows().map(|side| {
            let mut moments = Moments::default();
            let rows = side.map(|one| ((one.period, one.session), one.plain - sides.left_out(&one), one.denominator));
            let sessions = rows.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1, a.2 + b.2)) } else { Err((a, b)) });
            for (_, numerator, denominator) in sessions {
                moments.add_denominator(denominator);
                moments.add_numerator(numerator, denominator);
            }
            moments
        });
        let (after_low, after_high) = after.interval(&metric.unit).unzip();
        let is_higher_worse = metric.worse.as_deref() != Some("lower");
        let Outcome { verdict, effect, mix, detectable, sessions, sessions_needed } = *outcome;
        let compared = typical_before.zip(typical_after).or(before.value().zip(after.value()));
        let clear = effect.filter(|_| matches!(verdict, Verdict::Regressed | Verdict::Improved));
        let caveat = compared.zip(clear).and_then(|((before, after), effect)| {
            let has_models = sides.rows().into_iter().any(|side| !side.map(|one| one.model).all_equal());
            caveat([before, after], effect.log, mix, if has_models { "mix of work and models" } else { "workload" })
        });
        Self {
            metric: metric.name.clone(),
            kind: kind.map(str::to_owned),
            verdict,
            before: before.value(),
            after: after.value(),
            after_low,
            after_high,
            typical_before,
            typical_after,
            change: effect.map(|effect| effect.log.exp_m1()),
            low: effect.map(|effect| effect.low.exp_m1()),
            high: effect.map(|effect| effect.high.exp_m1()),
            mix: mix.map(f64::exp_m1),
            caveat,
            sessions_before: sessions[0],
            sessions: sessions[1],
            sessions_needed,
            detectable: detectable.map(f64::exp_m1),
            title: metric.title.clone(),
            unit: metric.unit.clone(),
            is_across_agents: sides.is_across_agents,
            sure_harm: effect.map_or(f64::MIN, |effect| if is_higher_worse { effect.low } else { -effect.high }),
        }
    }

    pub(crate) fn is_clear(&self) -> bool {
        matches!(self.verdict, Verdict::Regressed | Verdict::Improved)
    }

    pub(super) fn worst_first(&self, other: &Self) -> std::cmp::Ordering {
        self.verdict.cmp(&other.verdict).then(other.sure_harm.total_cmp(&self.sure_harm))
    }
}

/// A value that accounts for a large share of a regression.
#[derive(Clone, Debug, Serialize)]
pub struct Cause {
    pub dimension: &'static str,
    pub value: String,
    pub share: f64,
}

/// Something that arrived when a regression began.
#[derive(Clone, Debug, Serialize)]
pub struct Arrival {
    /// `agent`, `agent_version`, `effort`, `tag.KEY` or `instructions`.
    pub dimension: String,
    /// For `instructions`, the projects.
    pub values: Vec<String>,
    pub blame: Blame,
}

/// What only a regression has, but for `changed`, which an improvement has too.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Explanation {
    pub incident: Option<String>,
    /// The first week that was flagged.
    pub since: Option<String>,
    /// The likeliest first day.
    pub began: Option<String>,
    pub weekly_tokens: Option<f64>,
    pub weekly_usd: Option<f64>,
    pub causes: Vec<Cause>,
    pub changed: Vec<Arrival>,
    /// Whether the other models got worse too. Unknown where they have too little data.
    pub moved_together: Option<bool>,
    pub models_moved: Vec<String>,
    /// The worst turns.
    pub examples: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The same for as long as a regression lasts.
    pub id: String,
    pub model: String,
    #[serde(flatten)]
    pub figures: Figures,
    pub sentence: String,
    /// The weeks that were pooled to test it.
    pub weeks: Vec<String>,
    pub baseline_weeks: Vec<String>,
    /// The model that a new one was held against.
    pub against: Option<String>,
    /// The window that would probably hold enough sessions.
    pub window_needed: Option<usize>,
    #[serde(flatten)]
    pub explanation: Explanation,
    /// The note of its acknowledgement. The scan itself leaves this empty.
    pub note: Option<String>,
}

pub(super) fn short_hash(parts: &[&str]) -> String {
    format!("{:012x}", xxhash_rust::xxh3::xxh3_64(parts.join("\0").as_bytes()) >> 16)
}

/// With the number of rows of each verdict in its summary.
pub(super) fn answer(rows: &[impl Serialize], mut summary: Record, warnings: Vec<String>) -> Result<Answer> {
    let rows: Vec<Record> = serde_json::from_value(json!(rows))?;
    for verdict in ["regressed", "mix_shift", "improved", "inconclusive", "steady", "too_little_data"] {
        summary.insert(verdict.to_owned(), rows.iter().filter(|row| row["verdict"] == verdict).count().into());
    }
    let columns = match rows.first() {
        Some(row) => row.keys().cloned().collect(),
        None => ["metric", "verdict", "before", "after"].map(str::to_owned).to_vec(),
    };
    Ok(Answer { rows, summary, warnings: warnings.into_iter().unique().collect(), columns })
}

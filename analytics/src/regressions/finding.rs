//! One row of `regressions` or `compare`.

use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use crate::detector::{Blame, Outcome, Sides, Verdict};
use crate::metric::Metric;
use crate::metric::interval::Moments;
use crate::{Answer, Record, Result};

/// What both commands say of a metric. Changes are fractions: 0.5 is a rise by half.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Figures {
    pub(super) metric: String,
    /// The kind of tool, for a slice of the metric.
    pub(super) kind: Option<String>,
    pub(super) verdict: Verdict,
    /// The plain figures, as `metric` gives them.
    pub(super) before: Option<f64>,
    pub(super) after: Option<f64>,
    after_low: Option<f64>,
    after_high: Option<f64>,
    /// On like work.
    pub(super) change: Option<f64>,
    pub(super) low: Option<f64>,
    pub(super) high: Option<f64>,
    /// The change that the workload alone would have made.
    pub(super) mix: Option<f64>,
    pub(super) sessions_before: usize,
    pub(super) sessions: usize,
    pub(super) sessions_needed: Option<usize>,
    pub(super) detectable: Option<f64>,
    pub(super) title: String,
    pub(super) unit: String,
    /// The least harm that the interval allows, as a log ratio.
    #[serde(skip)]
    sure_harm: f64,
}

impl Figures {
    pub(super) fn new(metric: &Metric, kind: Option<&str>, outcome: &Outcome, sides: Sides) -> Self {
        let [before, after] = sides.map(|side| {
            let mut moments = Moments::default();
            for session in side.chunk_by(|a, b| a.is_of_same_session(b)) {
                let denominator = session.iter().map(|one| one.denominator).sum();
                moments.add_denominator(denominator);
                moments.add_numerator(session.iter().map(|one| one.plain).sum(), denominator);
            }
            moments
        });
        let (after_low, after_high) = after.interval(&metric.unit).unzip();
        let is_higher_worse = metric.worse.as_deref() != Some("lower");
        let Outcome { verdict, effect, mix, detectable, sessions, sessions_needed } = *outcome;
        Self {
            metric: metric.name.clone(),
            kind: kind.map(str::to_owned),
            verdict,
            before: before.value(),
            after: after.value(),
            after_low,
            after_high,
            change: effect.map(|effect| effect.log.exp_m1()),
            low: effect.map(|effect| effect.low.exp_m1()),
            high: effect.map(|effect| effect.high.exp_m1()),
            mix: mix.map(f64::exp_m1),
            sessions_before: sessions[0],
            sessions: sessions[1],
            sessions_needed: sessions_needed.filter(|_| verdict == Verdict::TooLittleData),
            detectable: detectable.map(f64::exp_m1),
            title: metric.title.clone(),
            unit: metric.unit.clone(),
            sure_harm: effect.map_or(f64::MIN, |effect| if is_higher_worse { effect.low } else { -effect.high }),
        }
    }

    pub(super) fn worst_first(&self, other: &Self) -> std::cmp::Ordering {
        self.verdict.cmp(&other.verdict).then(other.sure_harm.total_cmp(&self.sure_harm))
    }
}

/// A value that accounts for a large share of a regression.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Cause {
    pub(super) dimension: &'static str,
    pub(super) value: String,
    pub(super) share: f64,
}

/// Something that arrived when a regression began.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Arrival {
    /// `agent`, `agent_version`, `effort`, `tag.KEY` or `instructions`.
    pub(super) dimension: String,
    /// For `instructions`, the projects.
    pub(super) values: Vec<String>,
    pub(super) blame: Blame,
}

/// What only a regression has.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Explanation {
    pub(super) incident: Option<String>,
    /// The first week that was flagged.
    pub(super) since: Option<String>,
    /// The likeliest first day.
    pub(super) began: Option<String>,
    pub(super) weekly_tokens: Option<f64>,
    pub(super) weekly_usd: Option<f64>,
    pub(super) causes: Vec<Cause>,
    pub(super) changed: Vec<Arrival>,
    /// Whether the other models got worse too. Unknown where they have too little data.
    pub(super) moved_together: Option<bool>,
    pub(super) models_moved: Vec<String>,
    /// The worst turns.
    pub(super) examples: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Finding {
    /// The same for as long as a regression lasts.
    pub(super) id: String,
    pub(super) model: String,
    #[serde(flatten)]
    pub(super) figures: Figures,
    pub(super) sentence: String,
    pub(super) baseline_weeks: Vec<String>,
    /// The model that a new one was held against.
    pub(super) against: Option<String>,
    /// The window that would probably hold enough sessions.
    pub(super) window_needed: Option<usize>,
    #[serde(flatten)]
    pub(super) explanation: Explanation,
}

pub(super) fn short_hash(parts: &[&str]) -> String {
    format!("{:012x}", xxhash_rust::xxh3::xxh3_64(parts.join("\0").as_bytes()) >> 16)
}

/// With the number of rows of each verdict in its summary.
pub(super) fn answer(rows: &[impl Serialize], mut summary: Record, warnings: Vec<String>) -> Result<Answer> {
    let rows: Vec<Record> = serde_json::from_value(json!(rows))?;
    for verdict in ["regressed", "mix_shift", "improved", "steady", "too_little_data"] {
        summary.insert(verdict.to_owned(), rows.iter().filter(|row| row["verdict"] == verdict).count().into());
    }
    let columns = match rows.first() {
        Some(row) => row.keys().cloned().collect(),
        None => ["metric", "verdict", "before", "after"].map(str::to_owned).to_vec(),
    };
    Ok(Answer { rows, summary, warnings: warnings.into_iter().unique().collect(), columns })
}

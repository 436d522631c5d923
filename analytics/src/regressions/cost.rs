//! What a regression costs a week.

use std::collections::BTreeSet;

use super::agents_own::AgentsOwn;
use super::fold::Folded;
use super::history::History;
use super::observer::Observed;
use super::part::Part;
use super::reader::Reader;
use super::sums::BY_WEEK;
use super::unlisted::mean_of;
use crate::Result;
use crate::detector::{Comparison, Matching, Measure, Observation, Scale, Test, totals};
use crate::metric::Metric;

const DOLLARS: &str = "cost_per_turn_usd";
const TOTAL: Measure = Measure { scale: Scale::Ratio, is_higher_worse: true };

/// What turns used, with plain sums as numerators.
pub(super) struct Spending {
    tokens: Vec<Observation>,
    output_tokens: Vec<Observation>,
    calls: Vec<Observation>,
    dollars: Vec<Observation>,
}

impl Spending {
    /// `part` holds the rows of `periods`.
    pub(super) async fn read(
        reader: &mut Reader<'_>,
        folded: &Folded,
        part: &Part,
        periods: &BTreeSet<u32>,
    ) -> Result<Self> {
        let of_turns = |value| mean_of(reader.view, value, "turn_facts");
        let metrics = [
            &of_turns("input_tokens + output_tokens")?,
            &of_turns("case when is_output_final then output_tokens end")?,
            &of_turns("tool_calls")?,
        ];
        let sums = part.sums(&metrics, &BY_WEEK).await?;
        let mut observed = reader.observe(&metrics, &sums, &AgentsOwn::default()).into_iter();
        let [tokens, output_tokens, calls] = [(); 3].map(|()| flat(observed.next().unwrap_or_default()));
        let dollars = flat(dollars(reader, folded, periods).await?);
        let dollars = dollars.into_iter().map(|one| Observation { numerator: one.plain, ..one }).collect();
        Ok(Self { tokens, output_tokens, calls, dollars })
    }
}

fn flat(observed: Observed) -> Vec<Observation> {
    observed.into_values().flatten().collect()
}

/// Cost is the slowest metric to read, and the detector holds most of these periods already.
async fn dollars(reader: &mut Reader<'_>, folded: &Folded, periods: &BTreeSet<u32>) -> Result<Observed> {
    let history = reader.observer.history;
    let Some(series) = reader.subjects.iter().position(|subject| subject.metric.name == DOLLARS) else {
        return Ok(Observed::new());
    };
    let held = |period| {
        if period == history.last { Some(folded.last.rows(series)) } else { folded.detector.rows(series, period) }
    };
    let mut dollars: Observed = periods.iter().filter_map(|period| Some((*period, held(*period)?.to_vec()))).collect();
    let others: BTreeSet<u32> = periods.iter().copied().filter(|period| !dollars.contains_key(period)).collect();
    if !others.is_empty() {
        let metrics = [reader.subjects[series].metric];
        let sums = reader.part(&others)?.sums(&metrics, &BY_WEEK).await?;
        dollars.extend(reader.observe(&metrics, &sums, &AgentsOwn::default()).into_iter().flatten());
    }
    Ok(dollars)
}

/// The part of a sum that a like-for-like rise accounts for.
fn extra(sum: f64, log_ratio: f64) -> f64 {
    -sum * (-log_ratio).exp_m1()
}

impl Spending {
    /// Tokens and dollars. `own` holds the observations of the metric that regressed.
    ///
    /// A call that goes wrong is priced as an average call. Any other regression has no price of its
    /// own, so it gets the rise in what turns use, where that rise stands out from noise.
    pub(super) fn weekly(
        &self,
        history: &History,
        metric: &Metric,
        test: &Test,
        own: &[Observation],
    ) -> [Option<f64>; 2] {
        let now =
            |all: &[Observation]| totals(all.iter().filter(|one| one.period == history.last && test.is_after(one)));
        let costs = if metric.unit == "rate" && metric.counts == "calls" && metric.worse.as_deref() == Some("higher") {
            let wasted = test.outcome.effect.map(|effect| extra(now(own)[0], effect.log));
            let per_turn = |all| Some(now(all)).filter(|[sum, _]| *sum > 0.0).map(|[sum, turns]| sum / turns);
            [&self.tokens, &self.dollars].map(|spent| Some(wasted? * per_turn(spent)? / per_turn(&self.calls)?))
        } else {
            let rise = |all: &[Observation]| {
                let before = all.iter().filter(|one| test.is_before(one)).collect();
                let after = all.iter().filter(|one| test.is_after(one)).collect();
                let matching = if test.model.is_some() { Matching::Work } else { Matching::WorkAndModel };
                let comparison = Comparison::new(TOTAL, matching, before, after);
                comparison
                    .estimate()
                    .filter(|_| comparison.is_likely_worse(0.0))
                    .map(|(effect, _)| extra(now(all)[0], effect))
            };
            [rise(&self.tokens).or_else(|| rise(&self.output_tokens)), rise(&self.dollars)]
        };
        let [tokens, dollars] = costs.map(|cost| cost.map(|cost| cost / f64::from(history.window)));
        [tokens.map(f64::round), dollars]
    }
}

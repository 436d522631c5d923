//! What a regression costs a week.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::fold::Folded;
use super::history::History;
use super::reader::Reader;
use super::unlisted::mean_of;
use crate::Result;
use crate::detector::{Block, Comparison, Matching, Measure, Observation, Scale, Test, totals};
use crate::metric::Metric;

const DOLLARS: &str = "cost_per_turn_usd";
const TOTAL: Measure = Measure { scale: Scale::Ratio, is_higher_worse: true };

/// What turns used.
pub(super) struct Spending {
    tokens: Vec<Block>,
    output_tokens: Vec<Block>,
    calls: Vec<Block>,
    dollars: Vec<Block>,
}

fn counts_bad_calls(metric: &Metric) -> bool {
    metric.unit == "rate" && metric.counts == "calls" && metric.worse.as_deref() == Some("higher")
}

impl Spending {
    /// As far as these regressions need it.
    pub(super) async fn read(reader: &mut Reader, folded: &Folded, tests: &[&Test]) -> Result<Self> {
        let compared = tests.iter().filter(|test| !counts_bad_calls(&reader.subjects[test.series].metric));
        let periods = compared.flat_map(|test| test.periods()).chain([folded.last.number]).collect();
        let values = ["input_tokens + output_tokens", "case when is_output_final then output_tokens end", "tool_calls"];
        let metrics = values.iter().map(|value| mean_of(&reader.source.whole, value, "turn_facts")).try_collect()?;
        let mut rows = reader.rows(metrics, &periods).await?.into_iter();
        let [tokens, output_tokens, calls] = [(); 3].map(|()| rows.next().unwrap_or_default());
        Ok(Self { tokens, output_tokens, calls, dollars: dollars(reader, folded, &periods).await? })
    }
}

/// Cost is the slowest metric to read, and the detector holds most of these periods already.
async fn dollars(reader: &mut Reader, folded: &Folded, periods: &BTreeSet<u32>) -> Result<Vec<Block>> {
    let Some(series) = reader.subjects.iter().position(|subject| subject.metric.name == DOLLARS) else {
        return Ok(Vec::new());
    };
    let held = |period: u32| {
        if period == folded.last.number { Some(folded.last.rows(series)) } else { folded.detector.rows(series, period) }
    };
    let others = periods.iter().copied().filter(|period| held(*period).is_none()).collect();
    let read = reader.rows(vec![reader.subjects[series].metric.clone()], &others).await?.concat();
    Ok(periods.iter().filter_map(|period| held(*period)).flatten().cloned().chain(read).collect())
}

/// Some rows, with plain sums as numerators.
fn plain(blocks: &[Block], is_wanted: impl Fn(&Observation) -> bool) -> Vec<Observation> {
    let wanted = blocks.iter().flat_map(Block::iter).filter(is_wanted);
    wanted.map(|one| Observation { numerator: one.plain, ..one }).collect()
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
    pub(super) fn weekly(&self, history: &History, metric: &Metric, test: &Test, own: &[Block]) -> [Option<f64>; 2] {
        let now = |all: &[Block]| totals(plain(all, |one| one.period == history.last && test.is_after(one)));
        let costs = if counts_bad_calls(metric) {
            let wasted = test.outcome.effect.map(|effect| extra(now(own)[0], effect.log));
            let per_turn = |all| Some(now(all)).filter(|[sum, _]| *sum > 0.0).map(|[sum, turns]| sum / turns);
            [&self.tokens, &self.dollars].map(|spent| Some(wasted? * per_turn(spent)? / per_turn(&self.calls)?))
        } else {
            let rise = |all: &[Block]| {
                let sides = [Test::is_before, Test::is_after].map(|is| plain(all, |one| is(test, one)));
                let matching = if test.model.is_some() { Matching::Work } else { Matching::WorkAndModel };
                let comparison = Comparison::of(TOTAL, matching, &sides);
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

//! Takes the periods in order, so that a regression never becomes its own baseline.
//!
//! What a period changes is a small [`Step`]. A detector that is given the steps of earlier periods needs
//! only the rows of the baselines that it goes on to use.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::comparison::{Comparison, LEAST_DRIFT, LEAST_SESSIONS};
use super::contrast::Matching;
use super::{Measure, Observation, Test, Verdict};

pub(crate) const BASELINE_PERIODS: usize = 4;

/// The observations of one period: for each series, those of each model, and under `None` those of all.
pub(crate) struct Period {
    number: u32,
    series: Vec<BTreeMap<Option<u32>, Vec<Observation>>>,
}

impl Period {
    pub(crate) fn new(number: u32, series: Vec<Vec<Observation>>) -> Self {
        let by_model = |all: Vec<Observation>| {
            let mut models: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for run in all.chunk_by(|a, b| a.model == b.model) {
                models.entry(Some(run[0].model)).or_default().extend(run);
            }
            models.values_mut().for_each(Vec::shrink_to_fit);
            models.extend((!all.is_empty()).then_some((None, all)));
            models
        };
        Self { number, series: series.into_par_iter().map(by_model).collect() }
    }

    /// Those that worked in it. One can come several times.
    pub(crate) fn models(&self) -> impl Iterator<Item = u32> {
        self.series.iter().flat_map(BTreeMap::keys).flatten().copied()
    }

    pub(crate) fn rows(&self, series: usize) -> &[Observation] {
        self.series[series].get(&None).map_or(&[], Vec::as_slice)
    }
}

/// One model's history in one series, or that of all models together.
#[derive(Default)]
struct Line {
    /// The latest periods that were not flagged.
    baseline: Vec<Past>,
    flag: Option<Flag>,
    sessions: usize,
    last_worked: Option<u32>,
    last_accepted: Option<u32>,
}

struct Past {
    period: u32,
    surprise: Option<Surprise>,
    /// Absent while the period is known by its step alone.
    rows: Option<Vec<Observation>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Flag {
    since: u32,
    is_against_reference: bool,
}

/// How an ordinary period differed from its own baseline, as variances of one period. It is saved as
/// bits, since a decimal does not always read back as the same number.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "[u64; 2]", into = "[u64; 2]")]
struct Surprise {
    /// The part that sampling does not explain.
    excess: f64,
    expected: f64,
}

impl From<[u64; 2]> for Surprise {
    fn from([excess, expected]: [u64; 2]) -> Self {
        Self { excess: f64::from_bits(excess), expected: f64::from_bits(expected) }
    }
}

impl From<Surprise> for [u64; 2] {
    fn from(surprise: Surprise) -> Self {
        [surprise.excess.to_bits(), surprise.expected.to_bits()]
    }
}

/// What one period changes in one line that worked in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) series: usize,
    pub(crate) model: Option<u32>,
    observations: usize,
    sessions: usize,
    flag: Option<Flag>,
    joins_baseline: bool,
    surprise: Option<Surprise>,
}

/// One line's period held against its baseline, before the number of tests is known.
struct Pending<'a> {
    series: usize,
    model: Option<u32>,
    baseline: Vec<u32>,
    against: Option<u32>,
    flag: Option<Flag>,
    is_accepted: bool,
    /// With only one model at work, all models together would repeat its test.
    is_repeat: bool,
    comparison: Comparison<'a>,
}

impl Pending<'_> {
    /// How many times the variance of one period the comparison has.
    fn periods(&self) -> f64 {
        1.0 + 1.0 / self.baseline.len().max(1) as f64
    }

    fn flag_after(&self, verdict: Verdict, period: u32) -> Option<Flag> {
        let raised = Flag { since: period, is_against_reference: self.against.is_some() };
        match verdict {
            Verdict::Regressed => self.flag.or(Some(raised)),
            Verdict::TooLittleData => self.flag,
            _ => None,
        }
    }
}

pub(crate) struct Detector {
    measures: Vec<Measure>,
    /// The lines of each series.
    lines: Vec<BTreeMap<Option<u32>, Line>>,
    /// The models that have enough sessions behind them to be their own baseline.
    established: BTreeSet<u32>,
    /// How many observations each model has had.
    pub(crate) work: BTreeMap<u32, usize>,
}

impl Detector {
    pub(crate) fn new(measures: Vec<Measure>) -> Self {
        let lines = measures.iter().map(|_| BTreeMap::new()).collect();
        Self { measures, lines, established: BTreeSet::new(), work: BTreeMap::new() }
    }

    /// Starts a baseline afresh with the period that comes next.
    pub(crate) fn accept(&mut self, series: usize, model: Option<u32>, period: u32) {
        let line = self.lines[series].entry(model).or_default();
        (line.baseline, line.flag, line.last_accepted) = (Vec::new(), None, Some(period));
    }

    /// The periods whose rows must be [recalled](Self::recall) before this one can be tested.
    pub(crate) fn lacks(&self, period: &Period, reference: Option<u32>) -> BTreeSet<u32> {
        let working = period.series.iter().enumerate();
        let working = working.flat_map(|(series, models)| models.keys().map(move |model| (series, *model)));
        let used = working.filter_map(|(series, model)| {
            self.lines[series].get(&self.against(period, series, model, reference).or(model))
        });
        used.flat_map(Line::lacks).collect()
    }

    /// The periods that the next one will probably lack, going by the lines that worked last.
    pub(crate) fn probably_lacks(&self) -> BTreeSet<u32> {
        let lines = || self.lines.iter().flat_map(BTreeMap::values);
        let latest = lines().filter_map(|line| line.last_worked).max();
        lines().filter(|line| line.last_worked == latest).flat_map(Line::lacks).collect()
    }

    /// Gives the baselines the rows of an earlier period.
    pub(crate) fn recall(&mut self, mut period: Period) {
        for (lines, rows) in self.lines.iter_mut().zip(&mut period.series) {
            for (model, line) in lines {
                if let Some(past) = line.baseline.iter_mut().find(|past| past.period == period.number) {
                    past.rows = Some(rows.remove(model).unwrap_or_default());
                }
            }
        }
    }

    /// All models' rows of an earlier period, if a baseline still holds them.
    pub(crate) fn rows(&self, series: usize, period: u32) -> Option<&[Observation]> {
        self.lines[series].get(&None)?.baseline.iter().find(|past| past.period == period)?.rows.as_deref()
    }

    /// Moves past a period.
    pub(crate) fn advance(&mut self, period: u32, steps: &[Step]) {
        for step in steps {
            let line = self.lines[step.series].entry(step.model).or_default();
            (line.flag, line.last_worked) = (step.flag, Some(period));
            line.sessions += step.sessions;
            if step.joins_baseline {
                line.baseline.push(Past { period, surprise: step.surprise, rows: None });
                line.baseline.drain(..line.baseline.len().saturating_sub(BASELINE_PERIODS));
            }
            if let Some(model) = step.model {
                *self.work.entry(model).or_default() += step.observations;
                self.established.extend((line.sessions >= LEAST_SESSIONS).then_some(model));
            }
        }
    }

    /// Judges a period and moves past it. A model with no history is held against `reference`.
    pub(crate) fn take(&mut self, period: Period, reference: Option<u32>) -> Vec<Step> {
        let (pending, count) = self.compare(&period, reference);
        let drifts = self.drifts();
        let step = |one: &Pending| {
            let verdict = one.comparison.verdict(drifts[one.series] * one.periods(), count, one.flag.is_some());
            let flag = one.flag_after(verdict, period.number);
            let ordinary = one.comparison.estimate().filter(|_| verdict == Verdict::Steady && one.against.is_none());
            let rows = &period.series[one.series][&one.model];
            Step {
                series: one.series,
                model: one.model,
                observations: rows.len(),
                sessions: rows.chunk_by(Observation::is_of_same_session).count(),
                flag,
                // A new model has no level of its own to keep, so its periods count even while it is flagged.
                joins_baseline: flag.is_none() || one.against.is_some(),
                surprise: ordinary.map(|(effect, variance)| Surprise {
                    excess: (effect * effect - variance) / one.periods(),
                    expected: variance / one.periods() + LEAST_DRIFT,
                }),
            }
        };
        let steps: Vec<Step> = pending.into_par_iter().map(|one| step(&one)).collect();
        self.advance(period.number, &steps);
        self.recall(period);
        steps
    }

    /// What a period shows, for each model that worked in it and for all together. Each test comes with
    /// the rows that it compared: those of the baseline, then those of the period.
    pub(crate) fn test<'a>(&'a self, period: &'a Period, reference: Option<u32>) -> Vec<(Test, Sides<'a>)> {
        let (pending, count) = self.compare(period, reference);
        let drifts = self.drifts();
        let test = |one: Pending<'a>| {
            let mut outcome = one.comparison.outcome(drifts[one.series] * one.periods(), count, one.flag.is_some());
            let since = one.flag_after(outcome.verdict, period.number).map_or(period.number, |flag| flag.since);
            let Pending { series, model, baseline, against, is_accepted, comparison, .. } = one;
            outcome.verdict = if is_accepted { Verdict::Steady } else { outcome.verdict };
            (Test { series, model, baseline, against, since, is_accepted, outcome }, comparison.into_sides())
        };
        pending.into_par_iter().filter(|one| !one.is_repeat).map(test).collect()
    }

    /// The model whose baseline stands in for that of a new one.
    fn against(&self, period: &Period, series: usize, model: Option<u32>, reference: Option<u32>) -> Option<u32> {
        let (lines, own) = (&self.lines[series], self.lines[series].get(&model));
        let is_rolling_out = own.and_then(|line| line.flag).is_some_and(|flag| {
            flag.is_against_reference && (period.number.saturating_sub(flag.since) as usize) < BASELINE_PERIODS
        });
        let is_accepted = own.is_some_and(|line| line.last_accepted.is_some());
        let is_new = !is_accepted && (is_rolling_out || !self.established.contains(&model?));
        let has_rows = period.series[series].contains_key(&reference)
            || lines.get(&reference).is_some_and(|line| line.last_worked.is_some());
        reference.filter(|other| is_new && reference != model && has_rows && self.established.contains(other))
    }

    /// Every line that worked in a period, and how many of them count as tests.
    fn compare<'a>(&'a self, period: &'a Period, reference: Option<u32>) -> (Vec<Pending<'a>>, usize) {
        let one = |(series, model, rows): (usize, Option<u32>, &'a Vec<Observation>)| {
            let against = self.against(period, series, model, reference);
            let (own, used) = (self.lines[series].get(&model), self.lines[series].get(&against.or(model)));
            let past = used.map_or(&[][..], |line| &line.baseline);
            let mut baseline: Vec<u32> = past.iter().map(|past| past.period).collect();
            let mut before = Vec::new();
            past.iter().filter_map(|past| past.rows.as_ref()).for_each(|rows| before.extend(rows));
            if against.is_some() && used.is_none_or(|line| line.flag.is_none()) {
                baseline.push(period.number);
                before.extend(period.series[series].get(&against).into_iter().flatten());
            }
            let matching = if model.is_some() { Matching::Work } else { Matching::WorkAndModel };
            Pending {
                series,
                model,
                baseline,
                against,
                flag: own.and_then(|line| line.flag).filter(|flag| flag.is_against_reference == against.is_some()),
                is_accepted: own.is_some_and(|line| line.last_accepted == Some(period.number)),
                is_repeat: model.is_none() && period.series[series].len() <= 2,
                comparison: Comparison::new(self.measures[series], matching, before, rows.iter().collect()),
            }
        };
        let working = period.series.iter().enumerate();
        let working =
            working.flat_map(|(series, models)| models.iter().map(move |(model, rows)| (series, *model, rows)));
        let pending: Vec<Pending> = working.collect::<Vec<_>>().into_par_iter().map(one).collect();
        let count = pending.iter().filter(|one| !one.is_repeat && one.comparison.has_enough()).count();
        (pending, count)
    }

    /// Each series' variance between ordinary periods. One model's few periods would give it too roughly,
    /// so it is averaged over models, and raised to the precision-weighted mean over series.
    fn drifts(&self) -> Vec<f64> {
        let own = |lines: &BTreeMap<Option<u32>, Line>| {
            let models = lines.iter().filter(|(model, _)| model.is_some());
            let mut all: Vec<Surprise> =
                models.flat_map(|(_, line)| &line.baseline).filter_map(|past| past.surprise).collect();
            // The last digits of a sum depend on its order, which must not depend on the models' numbers.
            all.sort_by_key(|surprise| <[u64; 2]>::from(*surprise));
            let count = all.len() as f64;
            let (excess, expected) =
                all.iter().fold((0.0, 0.0), |sums, one| (sums.0 + one.excess, sums.1 + one.expected));
            if all.is_empty() { (0.0, 0.0) } else { (excess / count, count / f64::powi(expected / count, 2)) }
        };
        let own: Vec<(f64, f64)> = self.lines.iter().map(own).collect();
        let (sum, weight) =
            own.iter().fold((0.0, 0.0), |sums, (excess, weight)| (sums.0 + excess * weight, sums.1 + weight));
        let pooled = if weight > 0.0 { sum / weight } else { 0.0 };
        own.iter().map(|(excess, _)| excess.max(pooled).max(LEAST_DRIFT)).collect()
    }
}

/// The rows before, and those after.
pub(crate) type Sides<'a> = [Vec<&'a Observation>; 2];

impl Line {
    fn lacks(&self) -> impl Iterator<Item = u32> {
        self.baseline.iter().filter(|past| past.rows.is_none()).map(|past| past.period)
    }
}

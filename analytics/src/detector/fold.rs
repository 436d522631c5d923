//! Takes the periods in order, so that a regression never becomes its own baseline.
//!
//! What a period changes is a small [`Step`]. A detector that is given the steps of earlier periods needs
//! only the rows of the baselines that it goes on to use.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;

use super::block::{Block, Outline};
use super::budget::Budget;
use super::comparison::{Bar, Comparison, LEAST_SESSIONS};
use super::drift::{self, Excess, Surprise};
use super::line::{BASELINE_PERIODS, Flag, Line, Step};
use super::period::Period;
use super::pools::{Material, Pool, Reference};
use super::sides::Matching;
use super::{Measure, Test, Verdict};

/// The rows that lines need and do not hold.
#[derive(Default)]
pub(crate) struct Lacking {
    pub(crate) periods: BTreeSet<u32>,
    pub(crate) series: BTreeSet<usize>,
}

/// One line's period, held against its baseline.
struct Judged {
    series: usize,
    model: Option<u32>,
    against: Option<u32>,
    /// The flag that it had before.
    flag: Option<Flag>,
    is_accepted: bool,
    /// With only one model at work, all models together would repeat its test.
    is_repeat: bool,
    /// Its weight, if it is a headline question.
    question: f64,
    pool: Pool,
}

pub(crate) struct Detector {
    /// The measure of each series, and its weight as a headline question.
    measures: Vec<(Measure, f64)>,
    /// The change that `steady` rules out.
    matters: f64,
    /// The lines of each series.
    lines: Vec<BTreeMap<Option<u32>, Line>>,
    /// Stands in for a line that has not worked yet.
    blank: Line,
    /// The models that have enough sessions behind them to be their own baseline.
    established: BTreeSet<u32>,
}

impl Detector {
    pub(crate) fn new(measures: Vec<(Measure, f64)>, matters: f64) -> Self {
        let lines = measures.iter().map(|_| BTreeMap::new()).collect();
        Self { measures, matters, lines, blank: Line::default(), established: BTreeSet::new() }
    }

    /// Starts a baseline afresh with the period that comes next.
    pub(crate) fn accept(&mut self, series: usize, model: Option<u32>, period: u32) {
        let line = self.lines[series].entry(model).or_default();
        (line.past, line.flag, line.last_accepted) = (Vec::new(), None, Some(period));
    }

    fn line(&self, series: usize, model: Option<u32>) -> &Line {
        self.lines[series].get(&model).unwrap_or(&self.blank)
    }

    /// What must be [recalled](Self::recall) before this period can be tested.
    pub(crate) fn lacks(&self, period: &Period, reference: Option<u32>) -> Lacking {
        let mut lacking = Lacking::default();
        for (series, models) in period.series.iter().enumerate() {
            let used =
                models.keys().flat_map(|model| [*model, self.against(period, series, *model, reference).or(*model)]);
            for earlier in used.flat_map(|model| self.line(series, model).lacks()) {
                lacking.periods.insert(earlier);
                lacking.series.insert(series);
            }
        }
        lacking
    }

    /// The periods that most series will probably lack for the next one, going by the lines that worked last.
    pub(crate) fn probably_lacks(&self) -> BTreeSet<u32> {
        let lines = || self.lines.iter().flat_map(BTreeMap::values);
        let latest = lines().filter_map(|line| line.last_worked).max();
        let working = lines().filter(|line| line.last_worked == latest).collect_vec();
        let lacked = working.iter().flat_map(|line| line.lacks()).counts();
        lacked.into_iter().filter(|(_, lines)| 2 * lines >= working.len()).map(|(period, _)| period).collect()
    }

    /// Gives the lines of some series the rows of an earlier period.
    pub(crate) fn recall(&mut self, mut period: Period, series: impl IntoIterator<Item = usize>) {
        for series in series {
            let rows = &mut period.series[series];
            for (model, line) in &mut self.lines[series] {
                if let Some(past) = line.past.iter_mut().find(|past| past.period == period.number) {
                    past.rows = Some(rows.remove(model).unwrap_or_default());
                }
            }
        }
    }

    /// All models' rows of an earlier period, if they are still held.
    pub(crate) fn rows(&self, series: usize, period: u32) -> Option<&[Block]> {
        self.line(series, None).past.iter().find(|past| past.period == period)?.rows.as_deref()
    }

    /// Moves past a period.
    pub(crate) fn advance(&mut self, period: u32, steps: &[Step]) {
        for step in steps {
            let line = self.lines[step.series].entry(step.model).or_default();
            line.advance(period, step);
            self.established.extend(step.model.filter(|_| line.sessions >= LEAST_SESSIONS));
        }
    }

    /// Judges a period and moves past it. A model with no history is held against `reference`.
    pub(crate) fn take(&mut self, period: Period, reference: Option<u32>) -> Vec<Step> {
        let steps = self.judge(&period, reference, |Judged { series, model, against, flag, pool, .. }, bar| {
            let verdict = pool.comparison.verdict(bar);
            let is_ordinary = verdict == Verdict::Inconclusive && against.is_none();
            let estimate = pool.comparison.estimate().filter(|_| is_ordinary && pool.periods.len() == 1);
            Some(Step {
                series,
                model,
                sessions: Outline::of(&period.series[series][&model]).sessions,
                flag: pool.flag(verdict, flag, against.is_some()),
                surprise: estimate.map(|(effect, variance)| Surprise { effect, variance, periods: pool.spread() }),
            })
        });
        self.advance(period.number, &steps);
        self.recall(period, 0..self.lines.len());
        steps
    }

    /// What a period shows, for each model that worked in it and for all together. `tell` gets each test with
    /// the comparison behind it.
    pub(crate) fn test<T: Send>(
        &self,
        period: &Period,
        reference: Option<u32>,
        tell: impl Fn(Test, &Comparison) -> T + Sync,
    ) -> Vec<T> {
        self.judge(period, reference, |one, bar| {
            let Judged { series, model, against, flag, is_accepted, is_repeat, pool, .. } = one;
            let mut outcome = (!is_repeat).then(|| pool.comparison.outcome(bar))?;
            let flag = pool.flag(outcome.verdict, flag, against.is_some());
            let (since, raised) = flag.map_or((period.number, period.number), |flag| (flag.since, flag.raised));
            outcome.verdict = if is_accepted { Verdict::Inconclusive } else { outcome.verdict };
            let Pool { baseline, periods: tested, comparison, .. } = pool;
            Some(tell(
                Test { series, model, baseline, tested, against, since, raised, is_accepted, outcome },
                &comparison,
            ))
        })
    }

    /// The model whose baseline stands in for that of a new one.
    fn against(&self, period: &Period, series: usize, model: Option<u32>, reference: Option<u32>) -> Option<u32> {
        let own = self.line(series, model);
        let is_rolling_out = own.flag.is_some_and(|flag| {
            flag.is_against_reference && (period.number.saturating_sub(flag.since) as usize) < BASELINE_PERIODS
        });
        let is_new = own.last_accepted.is_none() && (is_rolling_out || !self.established.contains(&model?));
        let has_rows =
            period.series[series].contains_key(&reference) || self.line(series, reference).last_worked.is_some();
        reference.filter(|other| is_new && reference != model && has_rows && self.established.contains(other))
    }

    /// A line before the number of tests is known, with its shortest pool that has enough data.
    fn begin<'a>(
        &'a self,
        period: &'a Period,
        (series, model): (usize, Option<u32>),
        reference: Option<u32>,
    ) -> (Judged, Material<'a>) {
        let (working, line, (measure, question)) =
            (&period.series[series], self.line(series, model), self.measures[series]);
        let against = self.against(period, series, model, reference);
        let material = Material {
            measure,
            matching: if model.is_some() { Matching::Work } else { Matching::WorkAndModel },
            period: period.number,
            rows: &working[&model],
            line,
            reference: against.map(|_| Reference {
                line: self.line(series, against),
                rows: working.get(&against).map(Vec::as_slice),
            }),
        };
        let is_only_model = working.len() == 2 && working.values().map(|rows| Outline::of(rows).rows).all_equal();
        let judged = Judged {
            series,
            model,
            against,
            flag: line.flag.filter(|flag| flag.is_against_reference == against.is_some()),
            is_accepted: line.last_accepted == Some(period.number),
            is_repeat: model.is_none() && is_only_model,
            question: if model.is_none() || is_only_model { question } else { 0.0 },
            pool: material.shortest(),
        };
        (judged, material)
    }

    /// Gives `then` every line that worked in a period, with the pool that decides it and that pool's bar.
    fn judge<T: Send>(
        &self,
        period: &Period,
        reference: Option<u32>,
        then: impl Fn(Judged, Bar) -> Option<T> + Sync,
    ) -> Vec<T> {
        let working = period.series.iter().enumerate();
        let working: Vec<_> = working.flat_map(|(series, all)| all.keys().map(move |model| (series, *model))).collect();
        let begun: Vec<_> = working.into_par_iter().map(|line| self.begin(period, line, reference)).collect();
        // An accepted line keeps its share, or accepting one finding would raise others.
        let tests = begun
            .iter()
            .map(|(one, _)| one)
            .filter(|one| !one.is_repeat && (one.is_accepted || one.pool.comparison.has_enough()));
        let (budget, drifts) = (Budget::new(tests.map(|one| one.question)), self.drifts());
        let decide = |(one, material): (Judged, Material<'_>)| {
            let (level, drift) = (budget.level(one.question), drifts[one.series]);
            let bar = Bar { level, drift, matters: self.matters, is_flagged: one.flag.is_some() };
            let (pool, bar) = material.decide(one.pool, bar);
            then(Judged { pool, ..one }, bar)
        };
        begun.into_par_iter().filter_map(decide).collect()
    }

    /// One model's few periods would give a series' drift too roughly, so it is averaged over models.
    fn drifts(&self) -> Vec<f64> {
        let own = |lines: &BTreeMap<Option<u32>, Line>| {
            Excess::mean(lines.iter().filter(|(model, _)| model.is_some()).map(|(_, line)| line.excess()).collect())
        };
        drift::drifts(self.lines.iter().map(own).collect())
    }
}

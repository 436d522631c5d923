//! The series that a scan tests, and their rows by period.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use strum::VariantNames;
use tracewheel_store::Kind;

use super::baseline::ModelUse;
use super::history::History;
use super::observer::Observer;
use super::passes::passes;
use super::reading::Reading;
use super::source::Source;
use crate::aggregate::SLICED;
use crate::detector::{Block, Lacking, Measure, Period};
use crate::metric::Metric;
use crate::{Result, View};

/// What one series is of: a metric, or its rows of one kind of tool.
pub(super) struct Subject {
    /// Its sums are those of the kind.
    pub(super) metric: Metric,
    pub(super) kind: Option<&'static str>,
    pub(super) measure: Measure,
}

pub(super) struct Reader {
    pub(super) source: Source,
    pub(super) observer: Observer,
    /// Of the periods that have been counted or restored.
    pub(super) used: ModelUse,
    /// In the order of the metrics, each before its slices.
    pub(super) subjects: Vec<Subject>,
    /// The warning for each series that could not be read.
    pub(super) excused: BTreeMap<usize, String>,
}

/// Periods on their way to the detector.
pub(super) struct Coming {
    reading: Reading,
    /// The series of each metric that is read.
    series: Vec<usize>,
}

impl Reader {
    pub(super) async fn new(view: &View, history: History, filters: &[String]) -> Result<Self> {
        let mut subjects = Vec::new();
        for metric in view.tested_metrics() {
            let measure = view.measure(metric).await?;
            let kinds = Kind::VARIANTS.iter().copied().filter(|_| metric.name == SLICED).sorted().map(Some);
            let subject = |kind| Subject { metric: metric.of_kind(kind), kind, measure };
            subjects.extend([None].into_iter().chain(kinds).map(subject));
        }
        let source = Source { whole: Arc::new(view.clone()), history, filters: filters.to_vec(), is_kept: false };
        let (used, excused) = Default::default();
        Ok(Self { source, observer: Observer::new(history), used, subjects, excused })
    }

    /// Adds the models' turns in some periods to `used`.
    pub(super) async fn count_turns(&mut self, periods: &BTreeSet<u32>) -> Result<()> {
        let part = self.source.part(periods)?;
        self.used.extend(part.view.model_use(&part.slice).await?);
        Ok(())
    }

    /// The model that a new one is held against in a period.
    pub(super) fn reference(&mut self, period: u32) -> Option<u32> {
        let Observer { history, models, .. } = &mut self.observer;
        let chosen = self.source.whole.settings.baseline.as_deref();
        Some(models.number(self.used.baseline(chosen, history.first_week(period), history.last_week(period))?))
    }

    /// Only the series that are asked for are sure to be whole.
    pub(super) fn begin(&self, Lacking { periods, series: wanted }: &Lacking) -> Result<Coming> {
        // A session's agent is told from all rows of a pass, so each is read whole.
        let passes = passes(&self.subjects.iter().map(|subject| &subject.metric).collect_vec()).into_iter();
        let needed = passes.map(|(series, _)| series).filter(|series| series.iter().any(|one| wanted.contains(one)));
        let series = needed.flatten().collect_vec();
        let metrics = series.iter().map(|series| self.subjects[*series].metric.clone()).collect();
        Ok(Coming { reading: Reading::new(&self.source, &self.observer, metrics, periods)?, series })
    }

    pub(super) async fn next(&mut self, Coming { reading, series }: &mut Coming) -> Result<Option<Period>> {
        let Some((number, rows)) = reading.next(&self.source, &mut self.observer).await? else { return Ok(None) };
        let excused = reading.excused.iter().filter_map(|(place, why)| Some((*series.get(*place)?, why.clone())));
        self.excused.extend(excused);
        let mut all = vec![Vec::new(); self.subjects.len()];
        for (series, blocks) in series.iter().zip(rows).filter(|(series, _)| !self.excused.contains_key(series)) {
            all[*series] = blocks;
        }
        Ok(Some(Period::new(number, all)))
    }

    /// The rows of other metrics than the series', in all these periods together.
    pub(super) async fn rows(&mut self, metrics: Vec<Metric>, periods: &BTreeSet<u32>) -> Result<Vec<Vec<Block>>> {
        let mut all = vec![Vec::new(); metrics.len()];
        let mut reading = Reading::new(&self.source, &self.observer, metrics, periods)?;
        while let Some((_, rows)) = reading.next(&self.source, &mut self.observer).await? {
            all.iter_mut().zip(rows).for_each(|(all, blocks)| all.extend(blocks));
        }
        Ok(all)
    }

    /// Finds the models that have too many calls with no result, in those of the periods that were not read yet.
    pub(super) async fn rule_out(&mut self, periods: &BTreeSet<u32>) -> Result<()> {
        let unread = periods.iter().copied().filter(|period| self.observer.blind(*period).is_none()).collect();
        self.rows(Vec::new(), &unread).await.map(drop)
    }
}

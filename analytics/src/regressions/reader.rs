//! Reads the observations of every tested metric, a few periods at a time.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;
use strum::VariantNames;
use tracewheel_store::Kind;

use super::agents_own::AgentsOwn;
use super::baseline::{ModelUse, key_of};
use super::history::History;
use super::observer::{Observed, Observer};
use super::sums::{BY_WEEK, excuses, passes, with_work};
use crate::aggregate::SLICED;
use crate::detector::{Measure, Period};
use crate::metric::Metric;
use crate::slice::plain_name;
use crate::{Result, Slice, View};

/// What one series is of: a metric, or its rows of one kind of tool.
pub(super) struct Subject<'a> {
    pub(super) metric: &'a Metric,
    pub(super) kind: Option<&'static str>,
    pub(super) measure: Measure,
}

/// The rows of some periods.
pub(super) struct Part<'a> {
    whole: &'a View,
    narrowed: Option<View>,
    pub(super) slice: Slice,
}

impl<'a> Part<'a> {
    pub(super) fn new(reader: &Reader<'a>, periods: &BTreeSet<u32>) -> Result<Self> {
        let (whole, history) = (reader.view, &reader.observer.history);
        let spans = periods.iter().map(|period| history.span(*period)).collect_vec();
        Ok(Self {
            whole,
            narrowed: if reader.is_narrowable() { whole.during(&spans)? } else { None },
            slice: reader.slice(periods),
        })
    }

    /// It may lack the sessions that lie wholly outside the periods.
    pub(super) fn view(&self) -> &View {
        self.narrowed.as_ref().unwrap_or(self.whole)
    }

    /// A user's own metric may hold a session against any other, and then it sees them all.
    pub(super) fn view_for(&self, metric: &Metric) -> &View {
        if metric.is_local { self.view() } else { self.whole }
    }
}

pub(super) struct Reader<'a> {
    pub(super) view: &'a View,
    pub(super) filters: &'a [String],
    pub(super) observer: Observer,
    used: ModelUse,
    /// In the order of the metrics, each before its slices.
    pub(super) subjects: Vec<Subject<'a>>,
    /// The warning for each series that could not be read.
    pub(super) excused: BTreeMap<usize, String>,
}

impl<'a> Reader<'a> {
    pub(super) async fn new(view: &'a View, history: History, filters: &'a [String]) -> Result<Self> {
        let mut subjects = Vec::new();
        for metric in view.tested_metrics() {
            let measure = view.measure(metric).await?;
            let kinds = Kind::VARIANTS.iter().copied().filter(|_| metric.name == SLICED).sorted().map(Some);
            subjects.extend([None].into_iter().chain(kinds).map(|kind| Subject { metric, kind, measure }));
        }
        let used = view.model_use(&history.slice(&history.periods().collect()).and(filters)).await?;
        Ok(Self { view, filters, observer: Observer::new(history), used, subjects, excused: BTreeMap::new() })
    }

    /// A turn can get its pull request from a session of any other week.
    pub(super) fn is_narrowable(&self) -> bool {
        !self.filters.iter().any(|filter| ["pull_request", "pr"].contains(&&*plain_name(key_of(filter))))
    }

    pub(super) fn slice(&self, periods: &BTreeSet<u32>) -> Slice {
        self.observer.history.slice(periods).and(self.filters)
    }

    /// The model that a new one is held against in a period.
    pub(super) fn reference(&mut self, period: u32) -> Option<u32> {
        let Observer { history, models, .. } = &mut self.observer;
        let chosen = self.view.settings.baseline.as_deref();
        Some(models.number(self.used.baseline(chosen, history.first_week(period), history.last_week(period))?))
    }

    /// Gives each of the periods, even one with no work.
    pub(super) async fn read(&mut self, periods: &BTreeSet<u32>) -> Result<BTreeMap<u32, Period>> {
        if periods.is_empty() {
            return Ok(BTreeMap::new());
        }
        let part = Part::new(self, periods)?;
        self.rule_out(&part).await?;
        let mut series = vec![Observed::new(); self.subjects.len()];
        let wholes = self.subjects.iter().enumerate().filter(|(_, subject)| subject.kind.is_none());
        let (indexes, metrics): (Vec<_>, Vec<_>) = wholes.map(|(index, subject)| (index, subject.metric)).unzip();
        let own = match self.used.agents.len() {
            0 | 1 => AgentsOwn::default(),
            _ => AgentsOwn::read(part.view(), &metrics, &part.slice).await?,
        };
        for (places, metrics) in passes(&metrics) {
            let indexes = places.into_iter().map(|place| indexes[place]);
            match self.observe(&part, &metrics, &own).await {
                Ok(observed) => indexes.zip(observed).for_each(|(index, observed)| series[index] = observed),
                Err(error) => self.excused.extend(indexes.zip(excuses(&metrics, error)?)),
            }
        }
        for (index, observed) in self.observe_kinds(&part, &own).await? {
            series[index] = observed;
        }
        self.excused.keys().for_each(|index| series[*index].clear());
        let mut take = |period| series.iter_mut().map(|one| one.remove(&period).unwrap_or_default()).collect();
        Ok(periods.iter().map(|period| (*period, Period::new(*period, take(*period)))).collect())
    }

    /// Finds the models that have too many calls with no result in these periods.
    pub(super) async fn rule_out(&mut self, part: &Part<'_>) -> Result<()> {
        self.observer.rule_out(&part.view().unknown_calls(&part.slice, &["week", "model"]).await?);
        Ok(())
    }

    /// The observations of each metric of one pass.
    pub(super) async fn observe(
        &mut self,
        part: &Part<'_>,
        metrics: &[&Metric],
        own: &AgentsOwn,
    ) -> Result<Vec<Observed>> {
        let all = part.view_for(metrics[0]).sums_of(metrics, &part.slice, &BY_WEEK).await?;
        let mut observed = Vec::new();
        for shared in all.chunk_by(|a, b| a.has_groups_of(b)) {
            let places = self.observer.places(&shared[0]);
            let each = shared.par_iter().zip(&metrics[observed.len()..]);
            observed
                .par_extend(each.map(|(sums, metric)| places.observe(metric, sums, &sums.cells(), &own.of(metric))));
        }
        Ok(observed)
    }

    async fn observe_kinds(&mut self, part: &Part<'_>, own: &AgentsOwn) -> Result<Vec<(usize, Observed)>> {
        let slices = self.subjects.iter().enumerate().filter(|(_, subject)| subject.kind.is_some()).collect_vec();
        let Some(metric) = slices.first().map(|(_, subject)| subject.metric) else { return Ok(Vec::new()) };
        let sums = part.view().sums(metric, &part.slice, &with_work(metric, &["week"])).await?;
        let (places, cells, kind) = (self.observer.places(&sums), sums.cells(), sums.label("kind"));
        let own = own.of(metric);
        let one = |(index, subject): (usize, &Subject)| {
            let code = kind.names().position(|name| name == subject.kind).map(|code| code as u32);
            (
                index,
                places.observe(metric, &sums, cells.iter().filter(|cell| Some(kind.code(cell.group)) == code), &own),
            )
        };
        Ok(slices.into_par_iter().map(one).collect())
    }
}

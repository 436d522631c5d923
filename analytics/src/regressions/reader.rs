//! Reads the observations of every tested metric, a few periods at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures::future::try_join;
use futures::{StreamExt, stream};
use itertools::Itertools;
use rayon::prelude::*;
use strum::VariantNames;
use tracewheel_store::Kind;

use super::agents_own::AgentsOwn;
use super::baseline::ModelUse;
use super::history::History;
use super::observer::{Observed, Observer};
use super::part::Part;
use super::passes::{excuses, passes};
use super::sums::{BY_WEEK, Sums, with_work};
use super::unlisted::unknown_calls;
use crate::aggregate::SLICED;
use crate::detector::{Lacking, Measure, Period};
use crate::metric::Metric;
use crate::slice::is_on;
use crate::{Result, View};

/// What one series is of: a metric, or its rows of one kind of tool.
pub(super) struct Subject<'a> {
    pub(super) metric: &'a Metric,
    pub(super) kind: Option<&'static str>,
    pub(super) measure: Measure,
}

/// The passes that are read at once. Each holds its rows until they are observed.
const PASSES_AT_ONCE: usize = 3;

pub(super) struct Reader<'a> {
    pub(super) view: &'a View,
    /// A copy of the view that a spawned task can own.
    whole: Arc<View>,
    pub(super) filters: &'a [String],
    pub(super) observer: Observer,
    pub(super) used: ModelUse,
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
        let (whole, observer) = (Arc::new(view.clone()), Observer::new(history));
        Ok(Self { view, whole, filters, observer, used, subjects, excused: BTreeMap::new() })
    }

    pub(super) fn part(&self, periods: &BTreeSet<u32>) -> Result<Part> {
        let history = &self.observer.history;
        let spans = periods.iter().map(|period| history.span(*period)).collect_vec();
        let narrowed = if is_narrowable(self.filters) { self.view.during(&spans)? } else { None };
        let whole = Arc::clone(&self.whole);
        let view = narrowed.map_or_else(|| Arc::clone(&whole), Arc::new);
        Ok(Part { whole, view, slice: history.slice(periods).and(self.filters) })
    }

    /// The model that a new one is held against in a period.
    pub(super) fn reference(&mut self, period: u32) -> Option<u32> {
        let Observer { history, models, .. } = &mut self.observer;
        let chosen = self.view.settings.baseline.as_deref();
        Some(models.number(self.used.baseline(chosen, history.first_week(period), history.last_week(period))?))
    }

    /// Gives each of the periods, even one with no work. Only the series that are asked for are sure to be whole.
    pub(super) async fn read(&mut self, Lacking { periods, series: wanted }: &Lacking) -> Result<Vec<(u32, Period)>> {
        if periods.is_empty() {
            return Ok(Vec::new());
        }
        let part = self.part(periods)?;
        let (wholes, kinds): (Vec<_>, Vec<_>) =
            (0..self.subjects.len()).partition(|index| self.subjects[*index].kind.is_none());
        let metrics = wholes.iter().map(|index| self.subjects[*index].metric).collect_vec();
        let mut all = Vec::new();
        for (places, metrics) in passes(&metrics) {
            all.push((places.into_iter().map(|place| wholes[place]).collect_vec(), metrics, BY_WEEK.to_vec()));
        }
        if let Some(sliced) = kinds.first().map(|index| self.subjects[*index].metric) {
            all.push((kinds, vec![sliced], with_work(sliced, &["week"])));
        }
        all.retain(|(indexes, ..)| indexes.iter().any(|index| wanted.contains(index)));

        let crossing = all.iter().filter(|_| self.used.agents.len() > 1).flat_map(|(_, metrics, _)| metrics).copied();
        let crossing = crossing.unique_by(|metric| &metric.name).collect_vec();
        let ((), own) = try_join(self.rule_out(&part), AgentsOwn::read(&part, &crossing)).await?;

        let mut series = vec![Observed::new(); self.subjects.len()];
        let asked = all.iter().map(|(_, metrics, labels)| part.sums(metrics, labels)).collect_vec();
        let mut answers = stream::iter(asked).buffered(PASSES_AT_ONCE);
        for (indexes, metrics, _) in all {
            let observed = match answers.next().await {
                Some(Ok(sums)) if self.subjects[indexes[0]].kind.is_some() => {
                    self.observe_kinds(&indexes, &sums[0], &own)
                }
                Some(Ok(sums)) => self.observe(&metrics, &sums, &own),
                Some(Err(error)) => {
                    self.excused.extend(indexes.into_iter().zip(excuses(&metrics, error)?));
                    continue;
                }
                None => break,
            };
            indexes.into_iter().zip(observed).for_each(|(index, observed)| series[index] = observed);
        }
        self.excused.keys().for_each(|index| series[*index].clear());
        let mut take = |period| series.iter_mut().map(|one| one.remove(&period).unwrap_or_default()).collect();
        Ok(periods.iter().map(|period| (*period, Period::new(*period, take(*period)))).collect())
    }

    /// Finds the models that have too many calls with no result in these periods.
    pub(super) async fn rule_out(&mut self, part: &Part) -> Result<()> {
        let unknown = part.sums(&[&unknown_calls(self.view)?], &["week", "model"]).await?;
        self.observer.rule_out(&unknown[0]);
        Ok(())
    }

    /// The observations of each metric of one pass.
    pub(super) fn observe(&mut self, metrics: &[&Metric], all: &[Sums], own: &AgentsOwn) -> Vec<Observed> {
        let mut observed = Vec::new();
        for shared in all.chunk_by(|a, b| a.has_groups_of(b)) {
            let places = self.observer.places(&shared[0]);
            let each = shared.par_iter().zip(&metrics[observed.len()..]);
            observed
                .par_extend(each.map(|(sums, metric)| places.observe(metric, sums, &sums.cells(), &own.of(metric))));
        }
        observed
    }

    /// The observations of the series that are each one kind of a metric.
    fn observe_kinds(&mut self, series: &[usize], sums: &Sums, own: &AgentsOwn) -> Vec<Observed> {
        let (subjects, metric) = (&self.subjects, self.subjects[series[0]].metric);
        let (places, cells, kind, own) = (self.observer.places(sums), sums.cells(), sums.label("kind"), own.of(metric));
        let one = |index: &usize| {
            let code = kind.names().position(|name| name == subjects[*index].kind).map(|code| code as u32);
            places.observe(metric, sums, cells.iter().filter(|cell| Some(kind.code(cell.group)) == code), &own)
        };
        series.par_iter().map(one).collect()
    }
}

/// A turn can get its pull request from a session of any other week.
pub(super) fn is_narrowable(filters: &[String]) -> bool {
    !filters.iter().any(|filter| is_on(filter, "pull_request"))
}

//! Every metric's sums for two slices, and the verdicts on them.

use std::collections::BTreeSet;

use itertools::{Itertools, izip};

use super::arrivals::Sessions;
use super::causes::{BY_DAY, BY_TOOL, BY_TURN, Sides, causes, examples};
use super::finding::{Cause, Figures};
use super::likeness::Likeness;
use super::passes::{excuses, in_order, passes};
use super::questions::Questions;
use super::row::{Row, kinds, of_kind, totals};
use super::sums::{Sums, with_work};
use super::unlisted::{is_blind, unknown_calls};
use crate::aggregate::{ERROR_CLASS, NOT_READ, SLICED};
use crate::detector::{Bar, Budget, Comparison};
use crate::metric::Metric;
use crate::{Result, Slice, View};

/// One metric's sums on both sides.
pub(super) struct Loaded<'a> {
    pub(super) metric: &'a Metric,
    slices: [Slice; 2],
    pub(super) sums: [Sums; 2],
}

impl Loaded<'_> {
    /// The share of each side whose logs cannot show the metric.
    pub(super) fn left_out(&self) -> [f64; 2] {
        self.sums.each_ref().map(|sums| {
            let (lost, kept) =
                sums.cells().iter().fold((0.0, 0.0), |sum, one| (sum.0 + one.left_out, sum.1 + one.denominator));
            if lost > 0.0 { lost / (lost + kept) } else { 0.0 }
        })
    }
}

pub(super) fn counted(sums: &[Sums; 2]) -> Sides<'_> {
    sums.each_ref().map(|sums| sums.rows().into_iter().filter(Row::is_counted).collect())
}

impl View {
    pub(super) async fn load<'a>(
        &self,
        metrics: &[&'a Metric],
        slices: &[Slice; 2],
        names: &[String; 2],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Loaded<'a>>> {
        let (mut agents, mut has_blind_side) = (Vec::new(), false);
        for (slice, name) in slices.iter().zip(names) {
            let calls = self.sums(&unknown_calls(self)?, slice, &[]).await?;
            let rows = calls.rows();
            agents.push(rows.iter().filter_map(|row| row.agent).map(str::to_owned).collect::<BTreeSet<_>>());
            if is_blind(totals(&rows)) {
                warnings.push(format!("Over 20% of the calls of {name} have no result, so calls are not compared."));
                has_blind_side = true;
            }
        }
        let is_across_agents = agents[0] != agents[1] && agents.iter().all(|agents| !agents.is_empty());
        if is_across_agents {
            warnings.push("The slices come from different agents, so `not_read` errors are left out, and metrics that depend on the agent are compared only within one.".to_owned());
        }

        // The metric that is split by kind needs a pass of its own.
        let mut all: Vec<(Vec<usize>, Vec<&Metric>)> = Vec::new();
        for (places, metrics) in passes(metrics) {
            let apart = places.into_iter().zip(metrics).partition::<Vec<_>, _>(|(_, metric)| metric.name == SLICED);
            all.extend(
                [apart.0, apart.1].into_iter().filter(|part| !part.is_empty()).map(|part| part.into_iter().unzip()),
            );
        }
        let (mut loaded, mut excused) = (Vec::new(), Vec::new());
        for (places, metrics) in all {
            let mut slices = slices.clone();
            if is_across_agents && self.columns(&metrics[0].sql).await?.iter().any(|column| column == ERROR_CLASS) {
                slices.iter_mut().for_each(|slice| slice.filters.push(format!("{ERROR_CLASS}!={NOT_READ}")));
            }
            let labels = with_work(metrics[0], &["agent_version", "effort"]);
            let both = match self.sums_of(&metrics, &slices[0], &labels).await {
                Ok(from) => self.sums_of(&metrics, &slices[1], &labels).await.map(|to| (from, to)),
                Err(error) => Err(error),
            };
            match both {
                Ok((from, _)) if has_blind_side && from[0].is_of_calls => {}
                Ok((from, to)) => {
                    for (place, metric, from, to) in izip!(places, metrics, from, to) {
                        loaded.push((place, Loaded { metric, slices: slices.clone(), sums: [from, to] }));
                    }
                }
                Err(error) => excused.extend(places.into_iter().zip(excuses(&metrics, error)?)),
            }
        }
        warnings.extend(in_order(excused));
        Ok(in_order(loaded).collect())
    }

    async fn both(&self, metric: &Metric, slices: &[Slice; 2], labels: &[&str]) -> Result<[Sums; 2]> {
        Ok([self.sums(metric, &slices[0], labels).await?, self.sums(metric, &slices[1], labels).await?])
    }

    /// The causes and the examples of a regression.
    pub(super) async fn locate(
        &self,
        Loaded { metric, slices, sums }: &Loaded<'_>,
        kind: Option<&str>,
    ) -> Result<(Vec<Cause>, Vec<String>)> {
        let slices = slices.each_ref().map(|slice| slice.of_kind(kind));
        let (by_tool, by_day) =
            (self.both(metric, &slices, &BY_TOOL).await?, self.both(metric, &slices, &BY_DAY).await?);
        let (measure, by_day, by_turn) =
            (sums[0].measure, counted(&by_day), self.sums(metric, &slices[1], &BY_TURN).await?);
        let turns = by_turn.rows().into_iter().filter(|row| by_turn.is_of_sessions && row.is_counted()).collect_vec();
        Ok((causes(metric, measure, &counted(&by_tool), &by_day), examples(measure, &by_day[0], &turns)))
    }
}

/// How two slices are judged.
pub(super) struct Judging<'a> {
    /// The dimensions that chose them.
    pub(super) named: &'a [String],
    pub(super) sessions: &'a Sessions,
    pub(super) questions: Questions,
    pub(super) drift: f64,
    pub(super) matters: f64,
}

/// Each metric's and slice's figures, with the metric's place in `loaded`.
pub(super) fn judge(loaded: &[Loaded], judging: &Judging) -> Vec<(usize, Figures)> {
    let Judging { named, sessions, questions, drift, matters } = *judging;
    let mut subjects = Vec::new();
    for (index, Loaded { metric, sums, .. }) in loaded.iter().enumerate() {
        let sides = counted(sums);
        let likeness = Likeness::of(sides.each_ref().map(Vec::as_slice), named, sessions);
        for kind in kinds(sides.iter().flatten()).into_iter().filter(|_| sides.iter().any(|side| !side.is_empty())) {
            let rows = sides.each_ref().map(|side| of_kind(side, kind));
            let observed = likeness.observe(metric, rows.each_ref().map(Vec::as_slice), sessions, |_| None);
            subjects.push((index, kind, likeness.matching(sums[0].measure.scale), observed));
        }
    }
    let tests = subjects.iter().map(|(index, kind, matching, observed)| {
        let Loaded { metric, sums, .. } = &loaded[*index];
        let comparison = Comparison::of(sums[0].measure, *matching, observed);
        (*index, *kind, questions.weight(&metric.name, *kind), comparison)
    });
    let tests = tests.collect_vec();
    let weights = tests.iter().filter(|(.., comparison)| comparison.has_enough()).map(|(_, _, weight, _)| *weight);
    // The other metrics always keep their share, so a choice of model is the same whether or not they are shown.
    let budget = Budget::new(weights.chain((questions == Questions::OfTwoModels).then_some(0.0)));
    let figures = tests.iter().map(|(index, kind, weight, comparison)| {
        let outcome = comparison.outcome(Bar { level: budget.level(*weight), drift, matters, is_flagged: false });
        (*index, Figures::new(loaded[*index].metric, *kind, &outcome, comparison))
    });
    figures.collect()
}

//! Every metric's sums for two slices, and the verdicts on them.

use std::collections::BTreeSet;

use itertools::{Itertools, izip};

use super::arrivals::Sessions;
use super::causes::{BY_TOOL, BY_TURN, Sides, causes, examples};
use super::finding::{Cause, Figures};
use super::likeness::Likeness;
use super::sums::{Numbering, Row, Sums, excuses, in_order, is_blind, kinds, of_kind, passes, totals, with_work};
use crate::aggregate::SLICED;
use crate::detector::{Comparison, Observation};
use crate::metric::Metric;
use crate::{Result, Slice, View};

/// Only Claude Code refuses to edit a file that was not read.
const ONE_AGENTS_ERROR: &str = "error_class!=not_read";

/// One metric's sums on both sides.
pub(super) struct Loaded<'a> {
    metric: &'a Metric,
    slices: [Slice; 2],
    pub(super) sums: [Sums; 2],
}

pub(super) fn counted(sums: &[Sums; 2]) -> Sides<'_> {
    sums.each_ref().map(|sums| sums.rows().into_iter().filter(Row::is_counted).collect())
}

impl View {
    pub(super) async fn load(
        &self,
        slices: &[Slice; 2],
        names: &[String; 2],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Loaded<'_>>> {
        let (mut agents, mut has_blind_side) = (Vec::new(), false);
        for (slice, name) in slices.iter().zip(names) {
            let calls = self.unknown_calls(slice, &[]).await?;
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

        let metrics = self.tested_metrics();
        // The metric that is split by kind needs a pass of its own.
        let mut all: Vec<(Vec<usize>, Vec<&Metric>)> = Vec::new();
        for (places, metrics) in passes(&metrics) {
            let apart = places.into_iter().zip(metrics).partition::<Vec<_>, _>(|(_, metric)| metric.name == SLICED);
            all.extend(
                [apart.0, apart.1].into_iter().filter(|part| !part.is_empty()).map(|part| part.into_iter().unzip()),
            );
        }
        let (mut loaded, mut excused) = (Vec::new(), Vec::new());
        for (places, metrics) in all {
            let mut slices = slices.clone();
            if is_across_agents && self.columns(&metrics[0].sql).await?.iter().any(|column| column == "error_class") {
                slices.iter_mut().for_each(|slice| slice.filters.push(ONE_AGENTS_ERROR.to_owned()));
            }
            let labels = with_work(metrics[0], &["agent_version"]);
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
        let mut slices = slices.clone();
        slices.iter_mut().for_each(|slice| slice.filters.extend(kind.map(|kind| format!("kind={kind}"))));
        let (by_tool, by_turn) =
            (self.both(metric, &slices, &BY_TOOL).await?, self.both(metric, &slices, &BY_TURN).await?);
        let (measure, by_turn) = (sums[0].measure, counted(&by_turn));
        let examples = if sums[0].is_of_sessions { examples(measure, &by_turn) } else { Vec::new() };
        Ok((causes(metric, measure, &counted(&by_tool), &by_turn), examples))
    }
}

/// Each metric's and slice's figures, with the metric's place in `loaded`.
pub(super) fn judge(loaded: &[Loaded], likeness: &Likeness, sessions: &Sessions, drift: f64) -> Vec<(usize, Figures)> {
    let mut subjects = Vec::new();
    for (index, Loaded { metric, sums, .. }) in loaded.iter().enumerate() {
        let sides = counted(sums);
        for kind in kinds(sides.iter().flatten()).into_iter().filter(|_| sides.iter().any(|side| !side.is_empty())) {
            let mut numbering = Numbering::default();
            let observed: [Vec<Observation>; 2] = sides.each_ref().map(|side| {
                let rows = of_kind(side, kind).into_iter();
                rows.map(|row| numbering.observe(&row, likeness.work(metric, &row, sessions))).collect()
            });
            subjects.push((index, kind, observed));
        }
    }
    let comparisons = subjects.iter().map(|(index, _, observed)| {
        let [before, after] = observed.each_ref().map(|side| side.iter().collect());
        Comparison::new(loaded[*index].sums[0].measure, likeness.matching(), before, after)
    });
    let comparisons = comparisons.collect_vec();
    let tests = comparisons.iter().filter(|comparison| comparison.has_enough()).count();
    let figures = subjects.iter().zip(&comparisons).map(|((index, kind, observed), comparison)| {
        let sides = observed.each_ref().map(|side| side.iter().collect());
        (*index, Figures::new(loaded[*index].metric, *kind, &comparison.outcome(drift, tests, false), sides))
    });
    figures.collect()
}

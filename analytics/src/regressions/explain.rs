//! Gives each regression its causes, its cost and its incident.

use std::collections::BTreeSet;

use foldhash::HashSet;
use futures::future::try_join3;
use itertools::Itertools;
use rayon::prelude::*;

use super::arrivals::Sessions;
use super::causes::{BY_DAY, BY_TOOL, BY_TURN, Sides, began, causes, examples};
use super::cost::Spending;
use super::finding::{Explanation, Finding, short_hash};
use super::fold::Folded;
use super::observer::Observer;
use super::passes::passes;
use super::reader::{Reader, Subject};
use super::row::Row;
use crate::Result;
use crate::aggregate::NOT_READ;
use crate::detector::{Blame, Comparison, LEAST_DRIFT, Matching, Measure, NO_MODEL, Observation, Test, excess, totals};
use crate::slice::Detail;

/// A finding whose verdict is `regressed`.
pub(super) type Regression<'a> = (&'a Test, &'a mut Finding);

/// One series' rows, in more detail than the scan has them.
struct Details<'a> {
    by_tool: Vec<(Row<'a>, Observation)>,
    by_day: Vec<(Row<'a>, Observation)>,
    /// Turns are read for the tested periods alone.
    by_turn: Vec<(Row<'a>, Observation)>,
    is_of_sessions: bool,
}

/// `regressions` are in the order of their series.
pub(super) async fn explain(reader: &mut Reader, folded: Folded, regressions: &mut [Regression<'_>]) -> Result<()> {
    if regressions.is_empty() {
        return Ok(());
    }
    price(reader, folded, regressions).await?;
    let periods = regressions.iter().flat_map(|(test, _)| test.periods()).collect();
    reader.rule_out(&periods).await?;
    let Reader { source, observer, subjects, .. } = reader;
    let mut leaders = vec![None; regressions.len()];
    let series = regressions.iter().map(|(test, _)| test.series).dedup().collect_vec();
    for (places, metrics) in passes(&series.iter().map(|series| &subjects[*series].metric).collect_vec()) {
        let series = places.iter().map(|place| series[*place]).collect_vec();
        let tests =
            regressions.iter().map(|(test, _)| *test).filter(|test| series.contains(&test.series)).collect_vec();
        let all = source.part(&tests.iter().flat_map(|test| test.periods()).collect())?;
        let latest = source.part(&tests.iter().flat_map(|test| &test.tested).copied().collect())?;
        let (by_tool, by_turn) =
            (all.sums(Detail::Totals, &metrics, &BY_TOOL), latest.sums(Detail::Sessions, &metrics, &BY_TURN));
        let (by_tool, by_turn, sessions) = try_join3(by_tool, by_turn, Sessions::of_portions(&all.portions)).await?;
        for (place, (series, metric)) in series.into_iter().zip(metrics).enumerate() {
            let tests = || tests.iter().filter(|test| test.series == series);
            // Each series is read by itself, since lasting regressions can have baselines all over the year.
            let own = source.part(&tests().flat_map(|test| test.periods()).collect())?;
            let by_day = own.sums(Detail::Sessions, &[metric], &BY_DAY).await?;
            let is_after = |one: &Observation| tests().any(|test| test.is_after(one));
            let is_compared = |one: &Observation| is_after(one) || tests().any(|test| test.is_before(one));
            let details = Details {
                by_tool: observer.rows(metric, by_tool.iter().map(|sums| &sums[place]), is_compared),
                by_day: observer.rows(metric, by_day.iter().map(|sums| &sums[0]), |_| true),
                by_turn: observer.rows(metric, by_turn.iter().map(|sums| &sums[place]), is_after),
                is_of_sessions: by_turn.iter().all(|sums| sums[place].is_of_sessions),
            };
            let own = regressions.par_iter_mut().zip(&mut leaders).filter(|((test, _), _)| test.series == series);
            own.for_each(|((test, finding), leader)| {
                *leader = details.explain(observer, &subjects[series], test, &sessions, &mut finding.explanation);
                let is_left_out = |value: &str| finding.figures.is_across_agents && value == NOT_READ;
                finding.explanation.causes.retain(|cause| !is_left_out(&cause.value));
            });
        }
    }
    group(regressions, &leaders);
    Ok(())
}

/// It is the last that needs the detector's rows, which are most of a scan's memory.
async fn price(reader: &mut Reader, folded: Folded, regressions: &mut [Regression<'_>]) -> Result<()> {
    let spending = Spending::read(reader, &folded, &regressions.iter().map(|(test, _)| *test).collect_vec()).await?;
    for (test, Finding { explanation, .. }) in regressions {
        let (metric, own) = (&reader.subjects[test.series].metric, folded.last.rows(test.series));
        [explanation.weekly_tokens, explanation.weekly_usd] =
            spending.weekly(&reader.source.history, metric, test, own);
    }
    Ok(())
}

/// Gives each improvement what arrived with it and may be its cause, so that a model gets no credit for a new agent.
pub(super) async fn explain_gains(reader: &mut Reader, gains: &mut [(&Test, &mut Finding)]) -> Result<()> {
    if gains.is_empty() {
        return Ok(());
    }
    let periods = |gains: &[(&Test, &mut Finding)]| gains.iter().flat_map(|(test, _)| test.periods()).collect();
    reader.rule_out(&periods(gains)).await?;
    let sessions = Sessions::of_portions(&reader.source.part(&periods(gains))?.portions).await?;
    for gains in gains.chunk_by_mut(|a, b| a.0.series == b.0.series) {
        let Subject { ref metric, measure, .. } = reader.subjects[gains[0].0.series];
        let sums = reader.source.part(&periods(gains))?.sums(Detail::Sessions, &[metric], &BY_DAY).await?;
        let rows = reader.observer.rows(metric, sums.iter().map(|sums| &sums[0]), |_| true);
        let reversed = Measure { is_higher_worse: !measure.is_higher_worse, ..measure };
        for (test, finding) in gains {
            let [before, after] =
                [Test::is_before, Test::is_after].map(|is| rows.iter().filter(|(_, one)| is(test, one)).collect_vec());
            finding.explanation.changed = sessions.arrivals(reversed, &before, &after);
            finding.explanation.changed.retain(|arrival| arrival.blame != Blame::NotShown);
        }
    }
    Ok(())
}

impl Details<'_> {
    /// Fills in all but the cost and the incident, and returns the model that did most harm.
    fn explain(
        &self,
        Observer { history, models, .. }: &Observer,
        &Subject { ref metric, measure, .. }: &Subject,
        test: &Test,
        sessions: &Sessions,
        explanation: &mut Explanation,
    ) -> Option<u32> {
        let tested = sides(test, &self.by_day);
        let before = self.by_day.iter().filter(|(_, one)| test.is_before(one)).collect_vec();
        let onset = self.by_day.iter().filter(|(_, one)| test.is_at_onset(one)).collect_vec();
        let began = match test.against {
            Some(_) => onset.iter().filter_map(|(row, _)| row.day).min().map(str::to_owned),
            None => began(measure, &before.iter().chain(&onset).map(|(row, _)| row).collect_vec()),
        };
        let (periods, observations) = (test.periods().collect_vec(), self.by_day.iter().map(|(_, one)| one));
        let observations = observations.filter(|one| periods.contains(&one.period)).collect_vec();
        let working = observations.iter().map(|one| one.model).chain(test.model).filter(|model| *model != NO_MODEL);
        let working =
            HashSet::from_iter(working).into_iter().sorted_by_key(|model| models.name(Some(*model))).collect_vec();
        let spread = Spread::of(test, measure, &observations, &working);
        *explanation = Explanation {
            since: Some(history.first_week(test.since).to_string()),
            began,
            causes: causes(metric, measure, &sides(test, &self.by_tool), &tested),
            changed: sessions.arrivals(measure, &before, &onset),
            moved_together: spread.is_together,
            models_moved: spread.moved.iter().map(|model| models.name(Some(*model)).to_owned()).collect(),
            examples: if self.is_of_sessions {
                examples(measure, &tested[0], &sides(test, &self.by_turn)[1])
            } else {
                Vec::new()
            },
            ..std::mem::take(explanation)
        };
        spread.leader
    }
}

fn sides<'a>(test: &Test, observed: &[(Row<'a>, Observation)]) -> Sides<'a> {
    let rows = |is_wanted: &dyn Fn(&Observation) -> bool| {
        observed.iter().filter(|(_, one)| is_wanted(one)).map(|(row, _)| *row).collect()
    };
    [rows(&|one| test.is_before(one)), rows(&|one| test.is_after(one))]
}

/// How far a regression reached among the models when it began.
struct Spread {
    /// The finding's model, or the one that did most harm.
    leader: Option<u32>,
    moved: Vec<u32>,
    is_together: Option<bool>,
}

impl Spread {
    /// `models` are in the order of their names.
    fn of(test: &Test, measure: Measure, observations: &[&Observation], models: &[u32]) -> Self {
        if test.against.is_some() {
            return Self { leader: test.model, moved: test.model.into_iter().collect(), is_together: None };
        }
        let sides = |is_wanted: &dyn Fn(u32) -> bool| {
            let own = || observations.iter().copied().filter(|one| is_wanted(one.model));
            let before = own().filter(|one| test.baseline.contains(&one.period)).collect_vec();
            (before, own().filter(|one| test.began_in(one.period)).collect_vec())
        };
        let comparison = |(before, after)| Comparison::new(measure, Matching::WorkAndModel, before, after);
        let drift = LEAST_DRIFT * (1.0 + 1.0 / test.baseline.len().max(1) as f64);
        let harms = models.iter().copied().filter_map(|model| {
            let (before, after) = sides(&|other| other == model);
            (!before.is_empty()).then(|| (model, measure.harm(excess(totals(before), totals(after)))))
        });
        let leader = test.model.or_else(|| harms.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(model, _)| model));
        let has_moved =
            |model: &u32| Some(*model) == leader || comparison(sides(&|other| other == *model)).is_likely_worse(drift);
        let others = comparison(sides(&|model| Some(model) != leader));
        let is_together = others.has_enough().then(|| others.is_clearly_worse(drift));
        Self { leader, moved: models.iter().copied().filter(has_moved).collect(), is_together }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Model(Option<u32>),
    AllModels,
    Arrival(String),
}

/// Regressions are one incident if a chain of them each began within a period of the next and shares a reason with it.
fn group(regressions: &mut [Regression], leaders: &[Option<u32>]) {
    let reasons = |((_, finding), leader): (&Regression, &Option<u32>)| -> BTreeSet<Reason> {
        let Explanation { changed, moved_together, .. } = &finding.explanation;
        let blamed = changed.iter().filter(|arrival| arrival.blame == Blame::Blamed);
        let together = (*moved_together == Some(true)).then_some(Reason::AllModels);
        blamed
            .map(|arrival| Reason::Arrival(arrival.dimension.clone()))
            .chain(together)
            .chain([Reason::Model(*leader)])
            .collect()
    };
    let reasons = regressions.iter().zip(leaders).map(reasons).collect_vec();
    // Each one's incident is named after its earliest member, so that later ones do not rename it.
    let mut firsts = regressions.iter().enumerate().map(|(index, (test, _))| (test.since, index)).collect_vec();
    for a in 0..regressions.len() {
        for b in 0..a {
            if regressions[a].0.since.abs_diff(regressions[b].0.since) <= 1 && !reasons[a].is_disjoint(&reasons[b]) {
                let (kept, merged) = (firsts[a].min(firsts[b]), firsts[a].max(firsts[b]));
                firsts.iter_mut().filter(|first| **first == merged).for_each(|first| *first = kept);
            }
        }
    }
    for (index, (_, first)) in firsts.into_iter().enumerate() {
        regressions[index].1.explanation.incident = Some(short_hash(&["incident", &regressions[first].1.id]));
    }
}

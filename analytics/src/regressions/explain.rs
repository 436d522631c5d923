//! Gives each regression its causes, its cost and its incident.

use std::collections::BTreeSet;

use futures::future::{try_join, try_join3};
use itertools::{Itertools, izip};

use super::agents_own::NOT_READ;
use super::arrivals::Sessions;
use super::causes::{BY_DAY, BY_TOOL, BY_TURN, Sides, began, causes, examples};
use super::cost::Spending;
use super::finding::{Explanation, Finding, short_hash};
use super::fold::Folded;
use super::observer::Observer;
use super::part::Part;
use super::passes::passes;
use super::reader::{Reader, Subject};
use super::row::Row;
use crate::Result;
use crate::detector::{Blame, Comparison, LEAST_DRIFT, Matching, Measure, NO_MODEL, Observation, Test, excess, totals};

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
pub(super) async fn explain(
    reader: &mut Reader<'_>,
    folded: &Folded,
    regressions: &mut [Regression<'_>],
) -> Result<()> {
    if regressions.is_empty() {
        return Ok(());
    }
    let history = reader.observer.history;
    let periods = regressions.iter().flat_map(|(test, _)| test.periods()).collect();
    let part = reader.part(&periods)?;
    let (sessions, ()) = try_join(part.view.root_sessions(), reader.rule_out(&part)).await?;
    let spending = Spending::read(reader, folded, &part, &periods).await?;

    let mut leaders = vec![None; regressions.len()];
    let regressed = regressions.iter().map(|(test, _)| test.series).dedup();
    for (kind, series) in regressed.into_group_map_by(|series| reader.subjects[*series].kind) {
        for (places, metrics) in passes(&series.iter().map(|series| reader.subjects[*series].metric).collect_vec()) {
            let is_read = |test: &&Test| places.iter().any(|place| series[*place] == test.series);
            let tests = regressions.iter().map(|(test, _)| *test).filter(is_read).collect_vec();
            let all = of_kind(reader, &tests.iter().flat_map(|test| test.periods()).collect(), kind)?;
            let latest = of_kind(reader, &tests.iter().flat_map(|test| &test.tested).copied().collect(), kind)?;
            let (by_tool, by_day, by_turn) =
                try_join3(all.sums(&metrics, &BY_TOOL), all.sums(&metrics, &BY_DAY), latest.sums(&metrics, &BY_TURN))
                    .await?;
            let is_after = |one: &Observation| tests.iter().any(|test| test.is_after(one));
            let is_compared = |one: &Observation| is_after(one) || tests.iter().any(|test| test.is_before(one));
            for (place, metric, by_tool, by_day, by_turn) in izip!(places, metrics, &by_tool, &by_day, &by_turn) {
                let details = Details {
                    by_tool: reader.observer.places(by_tool).rows(metric, by_tool, is_compared),
                    by_day: reader.observer.places(by_day).rows(metric, by_day, |_| true),
                    by_turn: reader.observer.places(by_turn).rows(metric, by_turn, is_after),
                    is_of_sessions: by_turn.is_of_sessions,
                };
                let own =
                    regressions.iter_mut().zip(&mut leaders).filter(|((test, _), _)| test.series == series[place]);
                for ((test, finding), leader) in own {
                    let subject = &reader.subjects[test.series];
                    (finding.explanation, *leader) = details.explain(&reader.observer, subject, test, &sessions);
                    finding
                        .explanation
                        .causes
                        .retain(|cause| !(finding.figures.is_across_agents && cause.value == NOT_READ));
                    let costs = spending.weekly(&history, metric, test, folded.last.rows(test.series));
                    [finding.explanation.weekly_tokens, finding.explanation.weekly_usd] = costs;
                }
            }
        }
    }
    group(regressions, &leaders);
    Ok(())
}

/// Gives each improvement what arrived with it and may be its cause, so that a model gets no credit for a new agent.
pub(super) async fn explain_gains(reader: &mut Reader<'_>, gains: &mut [(&Test, &mut Finding)]) -> Result<()> {
    if gains.is_empty() {
        return Ok(());
    }
    let periods = |gains: &[(&Test, &mut Finding)]| gains.iter().flat_map(|(test, _)| test.periods()).collect();
    let part = reader.part(&periods(gains))?;
    let sessions = part.view.root_sessions().await?;
    for gains in gains.chunk_by_mut(|a, b| a.0.series == b.0.series) {
        let Subject { metric, kind, measure } = reader.subjects[gains[0].0.series];
        let sums = of_kind(reader, &periods(gains), kind)?.sums(&[metric], &BY_DAY).await?.remove(0);
        let rows = reader.observer.places(&sums).rows(metric, &sums, |_| true);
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

fn of_kind(reader: &Reader, periods: &BTreeSet<u32>, kind: Option<&str>) -> Result<Part> {
    let part = reader.part(periods)?;
    Ok(part.with(part.slice.of_kind(kind)))
}

impl Details<'_> {
    /// All but the cost and the incident, and the model that did most harm.
    fn explain(
        &self,
        Observer { history, models, .. }: &Observer,
        &Subject { metric, measure, .. }: &Subject,
        test: &Test,
        sessions: &Sessions,
    ) -> (Explanation, Option<u32>) {
        let tested = sides(test, &self.by_day);
        let before = self.by_day.iter().filter(|(_, one)| test.is_before(one)).collect_vec();
        let onset = self.by_day.iter().filter(|(_, one)| test.is_at_onset(one)).collect_vec();
        let began = match test.against {
            Some(_) => onset.iter().filter_map(|(row, _)| row.day).min().map(str::to_owned),
            None => began(measure, &before.iter().chain(&onset).map(|(row, _)| *row).collect_vec()),
        };
        let observations = self.by_day.iter().map(|(_, one)| one);
        let observations = observations.filter(|one| test.periods().contains(&one.period)).collect_vec();
        let working =
            observations.iter().map(|one| one.model).chain(test.model).filter(|model| *model != NO_MODEL).unique();
        let working = working.sorted_by_key(|model| models.name(Some(*model))).collect_vec();
        let spread = Spread::of(test, measure, &observations, &working);
        let explanation = Explanation {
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
            ..Explanation::default()
        };
        (explanation, spread.leader)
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

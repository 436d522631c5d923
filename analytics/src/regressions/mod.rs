//! What got worse, and why: the weekly scan, and the comparison of two slices.
//!
//! `sums` asks the store for any metric's sums by session, and `history` lays them out for the
//! [`detector`](crate::detector). `explain` then looks closer at what regressed.

mod arrivals;
mod causes;
mod compare;
mod cost;
mod explain;
mod finding;
mod history;
mod likeness;
mod sentence;
mod sides;
mod sums;

use itertools::Itertools;
use rayon::prelude::*;

use finding::{Explanation, Figures, Finding, short_hash};
pub use history::Accepted;
use history::{History, Subject};

use crate::detector::{self, Observation, Series, Test, Verdict};
use crate::slice::{self, Selection};
use crate::tally::SLICED;
use crate::{Answer, Result, Slice, View, Week, record};

impl View {
    /// Tests every metric that has a worse direction, worst first. `window` pools that many weeks, ending
    /// with `week`, which is by default the latest complete one with work.
    pub async fn regressions(&self, week: Option<Week>, window: u32, accepted: &[Accepted]) -> Result<Answer> {
        let complete = Week::now(self.settings.timezone).earlier(1);
        let mut warnings = Vec::new();
        let week = match week {
            Some(week) => week,
            None => {
                let worked = self.latest_complete_week().await?;
                warnings.extend((worked < complete).then(|| format!("{complete} has no work, so {worked} is tested.")));
                worked
            }
        };
        warnings.extend((week > complete).then(|| format!("{week} is not over, so its verdicts can still change.")));

        let mut history = History::new(week, window)?;
        let slice = history.slice_from(0);
        for model in history.rule_out(&self.unknown_calls(&slice, &["week", "model"]).await?) {
            warnings.push(format!("Over 20% of the calls of {model} have no result, so its calls are not tested."));
        }
        let (subjects, series) = self.series(&mut history, accepted, &mut warnings).await?;

        let reference = self.settings.baseline.as_ref().and_then(|name| history.number(name));
        let reference = reference.or_else(|| busiest(&history, &series));
        let tests = detector::scan(&series, history.last, reference);
        let mut findings: Vec<_> = tests
            .par_iter()
            .map(|test| finding(&history, &subjects[test.series], &series[test.series], test))
            .collect();
        let mut regressions = tests
            .iter()
            .zip(&mut findings)
            .filter(|(test, _)| test.outcome.verdict == Verdict::Regressed)
            .collect_vec();
        self.explain(&mut history, &subjects, &series, &mut regressions).await?;
        for (test, finding) in tests.iter().zip(&mut findings) {
            finding.sentence = finding.tell(test.model.is_none(), test.is_accepted);
        }
        findings.sort_by(|a, b| a.figures.worst_first(&b.figures).then_with(|| a.model.cmp(&b.model)));

        if findings.is_empty() {
            warnings.push(format!("There is no work to test in {week}."));
        }
        let last_worked = self.last_week_with_work(week).await?;
        let summary = record! {
            "week": week.to_string(),
            "has_work": last_worked.is_some_and(|worked| worked > week.earlier(window.into())),
            "window": window,
            "baseline": reference.map(|model| history.name(Some(model))),
            "incidents": findings.iter().filter_map(|finding| finding.explanation.incident.as_ref()).unique().count(),
        };
        finding::answer(&findings, summary, warnings)
    }

    /// In the order of the metrics, each before its slices.
    async fn series(
        &self,
        history: &mut History,
        accepted: &[Accepted],
        warnings: &mut Vec<String>,
    ) -> Result<(Vec<Subject<'_>>, Vec<Series>)> {
        let (slice, tested) = (history.slice_from(0), self.tested_metrics());
        let (mut drafts, mut excused) = (Vec::new(), Vec::new());
        for (places, metrics) in sums::passes(&tested) {
            match self.sums_of(&metrics, &slice, &sums::BY_WEEK).await {
                Ok(sums) => {
                    let wholes = metrics.par_iter().zip(sums).map(|(metric, sums)| history.whole(metric, &sums));
                    drafts.extend(places.into_iter().zip(wholes.collect::<Vec<_>>()));
                }
                Err(error) => excused.extend(places.into_iter().zip(sums::excuses(&metrics, error)?)),
            }
        }
        if let Some(place) = tested.iter().position(|metric| metric.name == SLICED) {
            let sums = self.sums(tested[place], &slice, &sums::with_work(tested[place], &["week"])).await?;
            drafts.extend(history.by_kind(tested[place], &sums).into_iter().map(|draft| (place, draft)));
        }
        warnings.extend(sums::in_order(excused));
        drafts.sort_by_key(|(place, _)| *place);
        Ok(drafts.into_iter().map(|(place, draft)| history.series(tested[place], draft, accepted)).unzip())
    }

    /// The last that has work, if any has. It is the one tested unless another is named.
    pub async fn latest_complete_week(&self) -> Result<Week> {
        let complete = Week::now(self.settings.timezone).earlier(1);
        Ok(self.last_week_with_work(complete).await?.unwrap_or(complete))
    }

    async fn last_week_with_work(&self, until: Week) -> Result<Option<Week>> {
        let slice = Slice { until: Some(until.to_string()), ..Slice::default() };
        let body = "select started_at from turns union all select started_at from sessions";
        let mut selection = Selection::new(self, body, &slice).await?;
        let week = selection.dimension("week")?;
        let sql = format!(
            "select {} as week from (select max(rows.started_at) as started_at {}) as rows",
            slice::label(&week, &selection.key(&week)),
            selection.clauses()
        );
        Ok(self.answer(&sql, &selection.parameters).await?.texts("week").find_map(|week| week.parse().ok()))
    }
}

/// The model with most work before the last period.
fn busiest(history: &History, series: &[Series]) -> Option<u32> {
    let mut counts = vec![0_usize; history.models.len()];
    let earlier = series.iter().flat_map(|series| &series.observations).filter(|one| one.period < history.last);
    earlier.for_each(|one| counts[one.model as usize] += 1);
    counts.iter().position_max().map(|model| model as u32)
}

fn finding(history: &History, Subject { metric, kind, plain }: &Subject, series: &Series, test: &Test) -> Finding {
    let first = series.observations.partition_point(|one| one.period < test.first_period());
    let side = |is_wanted: &dyn Fn(&Observation) -> bool| {
        plain[first..].iter().copied().zip(&series.observations[first..]).filter(|(_, one)| is_wanted(one)).collect()
    };
    let sides = [side(&|one| test.is_before(one)), side(&|one| test.is_in(history.last, one))];
    let figures = Figures::new(metric, kind.as_deref(), &test.outcome, sides);
    let (model, since) = (history.name(test.model), history.first_week(test.since).to_string());
    // A longer window is no help while it is the history that is short.
    let lacking = figures.sessions_needed.filter(|needed| (1..*needed).contains(&figures.sessions));
    Finding {
        id: short_hash(&[&metric.name, kind.as_deref().unwrap_or_default(), model, &since]),
        model: model.to_owned(),
        sentence: String::new(),
        baseline_weeks: test
            .baseline
            .iter()
            .flat_map(|period| history.weeks(*period))
            .map(|week| week.to_string())
            .collect(),
        against: test.against.map(|model| history.name(Some(model)).to_owned()),
        window_needed: lacking.map(|needed| (needed * history.window as usize).div_ceil(figures.sessions)),
        figures,
        explanation: Explanation::default(),
    }
}

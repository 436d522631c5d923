//! What got worse, and why: the weekly scan, and the comparison of two slices.
//!
//! `sums` asks the store for any metric's sums by session, and `reader` lays them out by period for the
//! [`detector`](crate::detector). `fold` takes the periods in order, and `explain` looks closer at what regressed.

mod arrivals;
mod causes;
mod checkpoints;
mod compare;
mod cost;
mod explain;
mod finding;
mod fold;
mod history;
mod likeness;
mod observer;
mod reader;
mod sentence;
mod sides;
mod sums;

use itertools::Itertools;
use rayon::prelude::*;

use finding::{Explanation, Figures, Finding, short_hash};
pub use history::Accepted;
use history::History;
use reader::{Part, Reader, Subject};

use crate::detector::{Sides, Test, Verdict};
use crate::slice::{self, Selection};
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

        let history = History::new(week, window, self.settings.timezone)?;
        let mut reader = Reader::new(self, history).await?;
        let folded = fold::fold(&mut reader, accepted).await?;
        for model in reader.observer.ruled_out(history.last) {
            warnings.push(format!("Over 20% of the calls of {model} have no result, so its calls are not tested."));
        }
        warnings.extend(reader.excused.values().cloned());

        let mut tests = folded.detector.test(&folded.last, folded.reference);
        tests.sort_by_key(|(test, _)| (test.series, test.model.map(|model| reader.observer.models.name(Some(model)))));
        let (mut findings, tests): (Vec<_>, Vec<_>) =
            tests.into_par_iter().map(|(test, sides)| (finding(&reader, &test, sides), test)).unzip();
        let mut regressions = tests
            .iter()
            .zip(&mut findings)
            .filter(|(test, _)| test.outcome.verdict == Verdict::Regressed)
            .collect_vec();
        explain::explain(&mut reader, &folded, &mut regressions).await?;
        for (test, finding) in tests.iter().zip(&mut findings) {
            finding.sentence = finding.tell(test.model.is_none(), test.is_accepted);
        }
        findings.sort_by(|a, b| a.figures.worst_first(&b.figures).then_with(|| a.model.cmp(&b.model)));

        if findings.is_empty() {
            warnings.push(format!("There is no work to test in {week}."));
        }
        let last_worked = Part::new(self, &history, &[history.last].into())?.view().last_week_with_work(week).await?;
        let summary = record! {
            "week": week.to_string(),
            "has_work": last_worked.is_some_and(|worked| worked > week.earlier(window.into())),
            "window": window,
            "baseline": folded.reference.map(|model| reader.observer.models.name(Some(model))),
            "incidents": findings.iter().filter_map(|finding| finding.explanation.incident.as_ref()).unique().count(),
        };
        finding::answer(&findings, summary, warnings)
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

fn finding(reader: &Reader, test: &Test, sides: Sides) -> Finding {
    let (history, models) = (&reader.observer.history, &reader.observer.models);
    let Subject { metric, kind, .. } = reader.subjects[test.series];
    let figures = Figures::new(metric, kind, &test.outcome, sides);
    let (model, since) = (models.name(test.model), history.first_week(test.since).to_string());
    // A longer window is no help while it is the history that is short.
    let lacking = figures.sessions_needed.filter(|needed| (1..*needed).contains(&figures.sessions));
    Finding {
        id: short_hash(&[&metric.name, kind.unwrap_or_default(), model, &since]),
        model: model.to_owned(),
        sentence: String::new(),
        baseline_weeks: test
            .baseline
            .iter()
            .flat_map(|period| history.weeks(*period))
            .map(|week| week.to_string())
            .collect(),
        against: test.against.map(|model| models.name(Some(model)).to_owned()),
        window_needed: lacking.map(|needed| (needed * history.window as usize).div_ceil(figures.sessions)),
        figures,
        explanation: Explanation::default(),
    }
}

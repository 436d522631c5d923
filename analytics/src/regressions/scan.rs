//! The weekly scan: every metric that has a worse direction, for each model and for all together.

use itertools::Itertools;
use serde::Serialize;

use super::baseline::ModelUse;
use super::finding::{self, Explanation, Figures, Finding, short_hash};
use super::history::{Accepted, History};
use super::reader::{Reader, Subject};
use super::{explain, fold};
use crate::detector::{Comparison, LONGEST_POOL, Test, Verdict};
use crate::slice::{self, Selection};
use crate::{Answer, Error, Result, Slice, View, Week, record};

/// What a scan is asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScanRequest {
    /// By default the latest complete week with work.
    pub week: Option<Week>,
    /// The weeks that are taken as one period.
    pub window: u32,
    /// As [`Slice::filters`], but none may choose a time.
    pub filters: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Scan {
    pub week: Week,
    pub window: u32,
    pub filters: Vec<String>,
    pub has_work: bool,
    /// False where a metric could not be read, which another try may mend.
    pub is_complete: bool,
    /// The model that a new one is held against.
    pub baseline: Option<String>,
    /// The change that `steady` rules out.
    pub change_that_matters: f64,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// The alerts' fixed limits. The scan itself leaves this empty.
    pub limits: Vec<TestedLimit>,
    pub warnings: Vec<String>,
    /// Each model's turns in the weeks that were scanned.
    pub(crate) used: ModelUse,
}

/// A fixed limit, held against one model's figure.
#[derive(Clone, Debug, Serialize)]
pub struct TestedLimit {
    pub id: String,
    pub incident: String,
    pub metric: String,
    pub model: String,
    /// `below` or `above`.
    pub kind: &'static str,
    pub limit: f64,
    pub value: f64,
    pub is_broken: bool,
    pub sentence: String,
    /// The note of its acknowledgement.
    pub note: Option<String>,
}

impl Scan {
    pub fn regressions(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.figures.verdict == Verdict::Regressed)
    }

    pub(crate) fn broken_limits(&self) -> impl Iterator<Item = &TestedLimit> {
        self.limits.iter().filter(|limit| limit.is_broken)
    }

    pub fn answer(&self) -> Result<Answer> {
        let notes = self.regressions().map(|one| &one.note).chain(self.broken_limits().map(|one| &one.note));
        let summary = record! {
            "week": self.week.to_string(),
            "has_work": self.has_work,
            "window": self.window,
            "where": self.filters,
            "baseline": self.baseline,
            "change_that_matters": self.change_that_matters,
            "incidents": self.regressions().map(|finding| &finding.explanation.incident).unique().count(),
            "limits": self.limits,
            "unacknowledged": notes.filter(|note| note.is_none()).count(),
        };
        finding::answer(&self.findings, summary, self.warnings.clone())
    }
}

impl View {
    pub async fn scan(&self, request: &ScanRequest, accepted: &[Accepted]) -> Result<Scan> {
        let ScanRequest { week, window, ref filters } = *request;
        self.check_filters(filters, "select * from call_facts").await?;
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
        let mut reader = Reader::new(self, history, filters).await?;
        let folded = fold::fold(&mut reader, accepted).await?;
        for model in reader.observer.ruled_out(history.last) {
            warnings.push(format!("Over 20% of the calls of {model} have no result, so its calls are not tested."));
        }
        warnings.extend(reader.excused.values().cloned());

        let models = &reader.observer.models;
        let tell = |test: Test, comparison: &Comparison| (finding(&reader, &test, comparison), test);
        let mut tested = folded.detector.test(&folded.last, folded.reference, tell);
        tested.sort_by_key(|(_, test)| (test.series, test.model.map(|model| models.name(Some(model)))));
        let baseline = folded.reference.map(|model| models.name(Some(model)).to_owned());
        let (mut findings, tests): (Vec<_>, Vec<_>) = tested.into_iter().unzip();
        let all = tests.iter().zip(&mut findings);
        let mut regressions = all.filter(|(test, _)| test.outcome.verdict == Verdict::Regressed).collect_vec();
        // What explains a finding is read again after each commit, until the finding goes.
        reader.source.is_kept = true;
        explain::explain(&mut reader, folded, &mut regressions).await?;
        let all = tests.iter().zip(&mut findings);
        let mut gains = all.filter(|(test, _)| test.outcome.verdict == Verdict::Improved).collect_vec();
        explain::explain_gains(&mut reader, &mut gains).await?;
        for (test, finding) in tests.iter().zip(&mut findings) {
            finding.sentence = finding.tell(test.is_accepted, LONGEST_POOL * window as usize);
        }
        findings.sort_by(|a, b| a.figures.worst_first(&b.figures).then_with(|| a.model.cmp(&b.model)));

        if findings.is_empty() {
            warnings.push(format!("There is no work to test in {week}."));
        }
        let has_work = if filters.is_empty() {
            let part = reader.source.part(&[history.last].into())?;
            let last_worked = part.view.last_week_with_work(week).await?;
            last_worked.is_some_and(|worked| worked > week.earlier(window.into()))
        } else {
            !findings.is_empty()
        };
        let (filters, change_that_matters) = (filters.clone(), self.settings.change_that_matters());
        Ok(Scan {
            week,
            window,
            filters,
            has_work,
            is_complete: reader.excused.is_empty(),
            baseline,
            change_that_matters,
            findings,
            limits: Vec::new(),
            warnings,
            used: reader.used,
        })
    }

    /// A mistyped filter is refused here, as the scan would pass over each metric that it does not fit.
    pub(crate) async fn check_filters(&self, filters: &[String], rows: &str) -> Result<()> {
        if filters.is_empty() {
            return Ok(());
        }
        if let Some(filter) = self.part_by_time(filters).await?.1.first() {
            return Err(Error::Usage(format!("`{filter}` would cut off the baseline; name the week with --week")));
        }
        let slice = Slice { filters: filters.to_vec(), ..Slice::default() };
        Selection::new(self, rows, &slice).await.map(drop)
    }

    /// The last that has work, if any has. It is the one tested unless another is named.
    pub async fn latest_complete_week(&self) -> Result<Week> {
        let complete = Week::now(self.settings.timezone).earlier(1);
        Ok(self.weeks_with_work().await?.into_iter().rfind(|week| *week <= complete).unwrap_or(complete))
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

fn finding(reader: &Reader, test: &Test, comparison: &Comparison) -> Finding {
    let (history, models) = (&reader.observer.history, &reader.observer.models);
    let Subject { ref metric, kind, .. } = reader.subjects[test.series];
    let figures = Figures::new(metric, kind, &test.outcome, comparison);
    let (model, since) = (models.name(test.model), history.first_week(test.since).to_string());
    let weeks =
        |periods: &[u32]| periods.iter().flat_map(|one| history.weeks(*one)).map(|week| week.to_string()).collect_vec();
    let (baseline_weeks, weeks) = (weeks(&test.baseline), weeks(&test.tested));
    // A longer window is no help while it is the history that is short.
    let lacking = figures.sessions_needed.filter(|needed| (1..*needed).contains(&figures.sessions));
    let filters = reader.source.filters.iter().map(String::as_str).sorted();
    Finding {
        id: short_hash(
            &[&*metric.name, kind.unwrap_or_default(), model, &since].into_iter().chain(filters).collect_vec(),
        ),
        model: model.to_owned(),
        sentence: String::new(),
        against: test.against.map(|model| models.name(Some(model)).to_owned()),
        window_needed: lacking.map(|needed| (needed * weeks.len()).div_ceil(figures.sessions)),
        weeks,
        baseline_weeks,
        figures,
        explanation: Explanation::default(),
        note: None,
    }
}

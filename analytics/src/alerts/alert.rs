//! What is kept and told of a scan's findings and limits.

use serde::{Deserialize, Serialize};

use super::filter::{Filter, suffix};
use crate::detector::Verdict;
use crate::{Finding, Scan, TestedLimit, Week};

/// One test's result: of a metric against its baseline, or against a fixed limit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    /// What was tested and under which filter, which is the same in every week.
    pub(super) test: String,
    pub(super) id: String,
    /// Equal for findings with one cause.
    pub(super) incident: String,
    pub(super) metric: String,
    pub(super) model: String,
    /// The last week in which it was seen. The names of weeks sort in the order of time.
    pub(super) week: String,
    /// The week in which a regression began. A fixed limit has none.
    pub(super) since: Option<String>,
    pub(super) sentence: String,
    #[serde(default, rename = "where")]
    pub(super) filter: Filter,
    /// It is not clearly worse, but neither is it shown to be as good as before.
    #[serde(default)]
    pub(super) may_persist: bool,
}

impl Alert {
    pub(super) fn of_finding(finding: &Finding, week: Week, filter: &Filter) -> Self {
        let Finding { id, model, figures, sentence, explanation, .. } = finding;
        let kind = figures.kind.as_deref().unwrap_or_default();
        Self {
            test: format!("{} {kind} {model}{}", figures.metric, suffix(&[filter])),
            id: id.clone(),
            incident: explanation.incident.clone().unwrap_or_default(),
            metric: figures.metric.clone(),
            model: model.clone(),
            week: week.to_string(),
            since: explanation.since.clone(),
            sentence: sentence.clone(),
            filter: filter.clone(),
            may_persist: matches!(figures.verdict, Verdict::Inconclusive | Verdict::MixShift),
        }
    }

    pub(super) fn of_limit(limit: &TestedLimit, week: Week, filter: &Filter) -> Self {
        let TestedLimit { id, incident, metric, model, kind, sentence, .. } = limit;
        // The end of the id stands for the limit's own filter as well as the scan's.
        let ending = id.strip_prefix(format!("{metric}-{kind}-{model}").as_str()).unwrap_or_default();
        Self {
            test: format!("{metric} {kind} {model}{ending}"),
            id: id.clone(),
            incident: incident.clone(),
            metric: metric.clone(),
            model: model.clone(),
            week: week.to_string(),
            since: None,
            sentence: sentence.clone(),
            filter: filter.clone(),
            may_persist: false,
        }
    }

    pub(super) fn is_named(&self, id: &str) -> bool {
        self.id == id || self.incident == id
    }

    pub(super) fn has_begun_by(&self, week: &str) -> bool {
        self.since.as_deref().is_none_or(|since| since <= week)
    }

    /// Whether both are of one regression. Another window, or a late log, can give it another start and so another id.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.test == other.test && self.has_begun_by(&other.week) && other.has_begun_by(&self.week)
    }
}

/// What a check saw. A test with too little data is in neither part: it says nothing of an end.
#[derive(Debug, Default)]
pub struct Seen {
    pub(super) bad: Vec<Alert>,
    pub(super) well: Vec<Alert>,
}

impl Seen {
    pub fn of(scan: &Scan) -> Self {
        let (filter, mut seen) = (Filter::new(scan.filters.iter().cloned()), Self::default());
        for finding in &scan.findings {
            let alert = Alert::of_finding(finding, scan.week, &filter);
            match finding.figures.verdict {
                Verdict::Regressed => seen.bad.push(alert),
                Verdict::TooLittleData => {}
                _ => seen.well.push(alert),
            }
        }
        for limit in &scan.limits {
            let part = if limit.is_broken { &mut seen.bad } else { &mut seen.well };
            part.push(Alert::of_limit(limit, scan.week, &filter));
        }
        seen
    }

    /// The regression, the members of the incident, or the broken limit that has an id.
    pub fn named(self, id: &str) -> Vec<Alert> {
        self.bad.into_iter().filter(|alert| alert.is_named(id)).collect()
    }
}

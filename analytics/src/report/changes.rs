//! What the scan found, and what it could not settle.

use itertools::Itertools;

use super::line::Line;
use super::spend::NO_WORK;
use crate::detector::{Blame, Verdict};
use crate::regressions::{ALL_MODELS, Questions};
use crate::words::{counted, dollars, listed, percent, signed};
use crate::{Answer, Cause, Finding, Result, Scan, record};

const INCIDENTS_TOLD: usize = 3;
/// An interval whose ends are further apart than this factor tells a reader nothing.
const WIDEST_TOLD: f64 = 10.0;

impl Scan {
    /// Its [`answer`](Self::answer), with what the report would say of it in the summary.
    pub fn told(&self) -> Result<Answer> {
        let (lines, unsettled) =
            if self.has_work { (lines(self), unsettled(self)) } else { (vec![Line::from(NO_WORK.to_owned())], None) };
        let mut answer = self.answer()?;
        answer.summary.extend(record! {"lines": lines, "unsettled": unsettled});
        Ok(answer)
    }
}

fn weight(finding: &Finding) -> f64 {
    Questions::Weekly.weight(&finding.figures.metric, finding.figures.kind.as_deref())
}

/// The headline questions' findings for the whole of the work.
fn headlines(scan: &Scan) -> impl Iterator<Item = &Finding> {
    let asked = scan.findings.iter().filter(|one| weight(one) > 0.0);
    // With one model at work, there is no finding for all together.
    asked.sorted_by_key(|one| (&one.figures.metric, one.model != ALL_MODELS)).unique_by(|one| &one.figures.metric)
}

/// A metric that is told as worse for one model is not also told as steady or open for all.
fn calm_headlines(scan: &Scan, verdict: Verdict) -> impl Iterator<Item = &Finding> {
    let is_calm = move |one: &Finding| scan.regressions().all(|other| other.figures.metric != one.figures.metric);
    headlines(scan).filter(move |one| one.figures.verdict == verdict && is_calm(one))
}

/// The first is the verdict.
pub(super) fn lines(scan: &Scan) -> Vec<Line> {
    // An incident is told by the metric that a reader knows best, and for all models only if it reached several.
    let is_off = |one: &Finding| (one.model == ALL_MODELS) != (one.explanation.moved_together == Some(true));
    let by_weight =
        scan.regressions().sorted_by(|a, b| weight(b).total_cmp(&weight(a)).then(is_off(a).cmp(&is_off(b))));
    let incidents = by_weight.unique_by(|one| &one.explanation.incident).collect_vec();
    let broken = scan.broken_limits().collect_vec();
    let mut lines = vec![verdict(scan, incidents.len(), broken.len())];
    lines.extend(incidents.iter().take(INCIDENTS_TOLD).map(|first| incident(scan, first)));
    lines.extend(broken.first().map(|limit| {
        Line::about(&limit.id, format!("{}{}", limit.sentence, acknowledgement(&[limit.note.is_some()])))
    }));
    // A shift or a gain in a minor metric is too often a side effect, of a new agent version for one, to be passed on.
    lines.extend(calm_headlines(scan, Verdict::MixShift).map(|one| Line::about(&one.id, one.statement())));
    let gain = |one: &Finding| {
        // Short corrections can pass for cheaper turns, so a gain that the figures do not bear out gets no praise.
        let praise = if one.figures.caveat.is_some() { "" } else { "Better: " };
        Line::about(&one.id, format!("{praise}{}{}", one.statement(), coincidence(one)))
    };
    lines.extend(calm_headlines(scan, Verdict::Improved).map(gain));
    let steady = listed(calm_headlines(scan, Verdict::Steady).map(name));
    if !steady.is_empty() {
        lines.push(Line::from(format!("Steady, to within {}: {steady}.", percent(scan.change_that_matters))));
    }
    lines
}

/// It counts all that was found, so a report which is cut short still says that there is more.
fn verdict(scan: &Scan, incidents: usize, broken: usize) -> Line {
    let worse = format!("{} got worse", counted(incidents as u64, "thing"));
    let past = format!("{} went past a limit", counted(broken as u64, "figure"));
    let text = match (incidents, broken) {
        (0, 0) if headlines(scan).all(|one| one.figures.verdict == Verdict::TooLittleData) => {
            "Too little data to tell whether anything got worse.".to_owned()
        }
        (0, 0) => "Nothing got clearly worse on like work.".to_owned(),
        (_, 0) => format!("{worse}."),
        (0, _) => format!("{past}."),
        _ => format!("{worse}, and {past}."),
    };
    let has_more = incidents > INCIDENTS_TOLD || broken > 1;
    let command = has_more.then(|| "These are the weightiest; `tracewheel regressions` has the rest.".to_owned());
    Line { text, id: None, command }
}

/// `noted` tells for each finding whether it has a note. Each finding of an incident can be acknowledged by itself.
fn acknowledgement(noted: &[bool]) -> &'static str {
    match (noted.contains(&true), noted.contains(&false)) {
        (false, _) => "",
        (true, false) => " It is acknowledged.",
        (true, true) => " Part of it is acknowledged.",
    }
}

/// The report gives a mean cost too, so a change in a typical value has to say that it is one.
fn name(finding: &Finding) -> String {
    let average = if finding.figures.typical_after.is_some() { "typical " } else { "" };
    format!("{average}{}", finding.figures.name().to_lowercase())
}

/// Where most of a regression lies. A version is told only if it arrived then.
fn places(finding: &Finding) -> String {
    let large = || finding.explanation.causes.iter().filter(|cause| cause.share > 0.5);
    let is_kind_told = finding.figures.kind.is_some() || large().any(|cause| cause.dimension == "tool");
    let named = |Cause { dimension, value, share }: &Cause| {
        let place = match *dimension {
            "kind" if !is_kind_told => format!("{value} calls"),
            "tool" => format!("calls of {value}"),
            "error_class" => format!("errors of the class {value}"),
            "model" => format!("the work of {value}"),
            "project" => format!("the project {value}"),
            _ => return None,
        };
        Some(format!("{place} ({})", percent(*share)))
    };
    listed(large().filter_map(named))
}

/// What arrived with a change and may be its cause. A tag is left out, as its value can be somebody's name.
fn coincidence(finding: &Finding) -> String {
    let changed = finding.explanation.changed.iter();
    let changed = changed.filter(|one| one.blame != Blame::NotShown && !one.dimension.starts_with("tag."));
    changed
        .min_by_key(|one| one.blame != Blame::Blamed)
        .map(|one| one.sentence(finding.figures.verdict))
        .unwrap_or_default()
}

fn incident(scan: &Scan, first: &Finding) -> Line {
    let about = &first.explanation;
    let mut text = format!("Worse: {}", first.statement());
    text.extend(about.began.as_ref().map(|day| format!(" It began around {day}.")));
    let places = places(first);
    text.extend((!places.is_empty()).then(|| format!(" Most of it is in {places}.")));
    text += &coincidence(first);
    let members = scan.regressions().filter(|one| one.explanation.incident == about.incident).collect_vec();
    let cost =
        about.weekly_usd.or_else(|| members.iter().filter_map(|one| one.explanation.weekly_usd).reduce(f64::max));
    text.extend(cost.filter(|usd| *usd >= 0.005).map(|usd| format!(" It costs about {} a week.", dollars(usd))));
    text += acknowledgement(&members.iter().map(|one| one.note.is_some()).collect_vec());
    let command = about.examples.first().map(|id| format!("Example: `tracewheel show {id}`"));
    Line { command, ..Line::about(&first.id, text) }
}

/// One line on the headline questions that have no verdict.
pub(super) fn unsettled(scan: &Scan) -> Option<String> {
    let range = |one: &Finding| {
        let (low, high) = (one.figures.low?, one.figures.high?);
        (1.0 + high <= WIDEST_TOLD * (1.0 + low))
            .then(|| format!("{} ({} to {})", name(one), signed(low), signed(high)))
    };
    let open = listed(calm_headlines(scan, Verdict::Inconclusive).filter_map(range));
    let wide = calm_headlines(scan, Verdict::Inconclusive).filter(|one| range(one).is_none());
    let thin = listed(calm_headlines(scan, Verdict::TooLittleData).chain(wide).map(name));
    let open =
        (!open.is_empty()).then(|| format!("On like work, the change could be anywhere in these ranges: {open}."));
    let thin = (!thin.is_empty()).then(|| format!("There is too little like work, now or earlier, to judge {thin}."));
    Some(open.into_iter().chain(thin).join(" ")).filter(|line| !line.is_empty())
}

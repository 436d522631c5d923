//! What the scan found, and what it could not settle.

use itertools::Itertools;

use crate::detector::{Blame, Verdict};
use crate::regressions::{ALL_MODELS, Questions};
use crate::words::{counted, dollars, listed, percent, signed};
use crate::{Finding, Scan};

const INCIDENTS_TOLD: usize = 3;

fn weight(finding: &Finding) -> f64 {
    Questions::Weekly.weight(&finding.figures.metric, finding.figures.kind.as_deref())
}

/// The headline questions' findings for the whole of the work.
fn headlines(scan: &Scan) -> impl Iterator<Item = &Finding> {
    let asked = scan.findings.iter().filter(|one| weight(one) > 0.0);
    // With one model at work, there is no finding for all together.
    asked.sorted_by_key(|one| (&one.figures.metric, one.model != ALL_MODELS)).unique_by(|one| &one.figures.metric)
}

fn with_verdict(scan: &Scan, verdict: Verdict) -> impl Iterator<Item = &Finding> {
    scan.findings.iter().filter(move |one| one.figures.verdict == verdict)
}

pub(super) fn lines(scan: &Scan) -> Vec<String> {
    // An incident is told by the finding that a reader knows best.
    let by_weight = scan.regressions().sorted_by(|a, b| weight(b).total_cmp(&weight(a)));
    let incidents = by_weight.unique_by(|one| &one.explanation.incident).collect_vec();
    let mut lines = incidents.iter().take(INCIDENTS_TOLD).map(|first| incident(scan, first)).collect_vec();
    let broken = scan.broken_limits().collect_vec();
    lines.extend(broken.first().map(|limit| limit.sentence.clone()));
    let more = incidents.len().saturating_sub(INCIDENTS_TOLD) + broken.len().saturating_sub(1);
    if more > 0 {
        // It comes before the last finding, so that a report which is cut short still says that there is more.
        lines.insert(
            0,
            format!("There are {} beside these; `tracewheel regressions` has all.", counted(more as u64, "finding")),
        );
    }
    if lines.is_empty() && scan.findings.iter().any(|one| one.figures.verdict != Verdict::TooLittleData) {
        lines.push("Nothing got clearly worse on like work.".to_owned());
    }
    lines.extend(with_verdict(scan, Verdict::MixShift).next().map(Finding::statement));
    // A gain in a minor metric is too often a side effect, of a new agent version for one, to be passed on.
    let gains = headlines(scan).filter(|one| one.figures.verdict == Verdict::Improved);
    lines.extend(gains.map(|one| format!("Better: {}", one.statement())));
    let steady = listed(headlines(scan).filter(|one| one.figures.verdict == Verdict::Steady).map(name));
    lines.extend(
        (!steady.is_empty()).then(|| format!("Steady, to within {}: {steady}.", percent(scan.change_that_matters))),
    );
    lines
}

fn name(finding: &Finding) -> String {
    finding.figures.name().to_lowercase()
}

fn incident(scan: &Scan, first: &Finding) -> String {
    let about = &first.explanation;
    let mut text = format!("Worse: {}", first.statement());
    text.extend(about.began.as_ref().map(|day| format!(" It began around {day}.")));
    let cause = about.causes.iter().filter(|cause| cause.dimension != "kind" || first.figures.kind.is_none());
    let cause = cause.unique_by(|cause| cause.dimension).filter(|cause| cause.share >= 0.5).take(2);
    let cause = listed(
        cause.map(|cause| format!("{} {} ({})", cause.dimension.replace('_', " "), cause.value, percent(cause.share))),
    );
    text.extend((!cause.is_empty()).then(|| format!(" Most of it is in {cause}.")));
    // A tag's value can be somebody's name.
    let changed = about.changed.iter().filter(|one| one.blame != Blame::NotShown && !one.dimension.starts_with("tag."));
    text.extend(changed.min_by_key(|one| one.blame != Blame::Blamed).map(|one| one.sentence()));
    let members = scan.regressions().filter(|one| one.explanation.incident == about.incident);
    let cost = about.weekly_usd.or_else(|| members.filter_map(|one| one.explanation.weekly_usd).reduce(f64::max));
    text.extend(cost.map(|usd| format!(" It costs about {} a week.", dollars(usd))));
    text.extend(first.note.is_some().then_some(" It is acknowledged."));
    text.extend(about.examples.first().map(|id| format!(" Example: `tracewheel show {id}`")));
    text
}

/// One line on the headline questions that have no verdict.
pub(super) fn unsettled(scan: &Scan) -> Option<String> {
    let range =
        |one: &Finding| Some(format!("{} ({} to {})", name(one), signed(one.figures.low?), signed(one.figures.high?)));
    let open = listed(headlines(scan).filter(|one| one.figures.verdict == Verdict::Inconclusive).filter_map(range));
    let thin = listed(headlines(scan).filter(|one| one.figures.verdict == Verdict::TooLittleData).map(name));
    let open =
        (!open.is_empty()).then(|| format!("The change on like work could be anywhere in these ranges: {open}."));
    let thin = (!thin.is_empty()).then(|| format!("There is too little like work, now or earlier, to judge {thin}."));
    Some(open.into_iter().chain(thin).join(" ")).filter(|line| !line.is_empty())
}

//! One run's figures.

use std::collections::BTreeMap;

use itertools::Itertools;
use strum::VariantArray;
use tracewheel_analytics::{Answer, Record, rate_interval, record};

use super::calls::accuracy;
use super::notes::{difficulty, edited, is_blind, left_out};
use super::trials::{COST, DURATION, PASSED, TOKENS, is_edited, mean};
use super::{Conduct, Traces, Trial, Trials};
use crate::set::{Case, Difficulty, EvalSet};

/// The rows are the success rate of all cases, then of each difficulty and split that the eval set gives them.
/// The last rows are those of assertions and rubrics, which have verdicts of their own.
pub fn score(all: &Trials, run: &str, set: &EvalSet, traces: &Traces) -> Answer {
    let own = all.of_run(run);
    let cases = own.cases();
    // A session without a case is a task of its own.
    let loose = own.iter().filter(|trial| trial.case_id.is_none()).filter_map(|trial| trial.passed);
    let mut passes: Vec<(&str, (u32, u32))> = loose.map(|passed| ("", (passed.into(), 1))).collect();
    passes.extend(cases.iter().map(|(id, _, trials)| (*id, trials.passes())));
    passes.retain(|(_, (_, judged))| *judged > 0);
    let among =
        |keep: &dyn Fn(&str) -> bool| passes.iter().filter(|case| keep(case.0)).map(|case| case.1).collect_vec();

    let everything = among(&|_| true);
    let mut groups = Vec::new();
    for level in Difficulty::VARIANTS {
        groups.push((level.to_string(), among(&|id| difficulty(set, id) == Some(*level))));
    }
    if passes.iter().any(|case| is_blind(set, case.0)) {
        groups.push(("open".to_owned(), among(&|id| set.get(id).is_some_and(|case| !case.is_blind()))));
        groups.push(("blind".to_owned(), among(&|id| is_blind(set, id))));
    }
    groups.push(("verified".to_owned(), among(&|id| set.get(id).is_some_and(Case::is_verified))));

    let in_set = own.iter().filter_map(|trial| Some((set.get(trial.case_id.as_ref()?)?, trial))).collect_vec();
    let asserted = in_set.iter().filter(|(case, _)| !case.assertions.is_empty());
    let conducts = asserted.map(|&(case, trial)| (case, trial, traces.conduct(trial, case))).collect_vec();
    let (kept, undecided) = by_case(conducts.iter().map(|(case, _, conduct)| (&case.id, conduct.passed())));
    let with_rubric = in_set.iter().filter(|(case, _)| case.rubric.is_some());
    let (met, unread) = by_case(with_rubric.map(|(case, trial)| (&case.id, traces.meets_rubric(trial, case))));
    groups.extend([("assertions".to_owned(), kept), ("rubric".to_owned(), met)]);
    let groups = groups.iter().filter(|group| !group.1.is_empty()).map(|(name, cases)| success(name, cases));
    let rows = [success("all", &everything)].into_iter().chain(groups).collect_vec();

    let (unjudged, priced) = (own.len() - own.numbers(PASSED).len(), own.numbers(COST));
    let costs = cases.iter().filter_map(|case| case.2.mean(COST)).collect_vec();
    let powers = (1..).map_while(|k| Some(record! {"k": k, "value": pass_power(&everything, k)?})).collect_vec();
    let not_run = set.cases().iter().filter(|case| cases.iter().all(|own| own.0 != case.id)).count();
    let not_run = Some(not_run).filter(|count| *count < set.cases().len());
    let mut summary = record! {"run_id": run};
    summary.extend(rows[0].clone().into_iter().filter(|(name, _)| name != "group"));
    summary.extend(record! {
        "unjudged": unjudged,
        "cases_not_run": not_run,
        "pass_k": powers,
        "median_duration_ms": own.quantile(DURATION, 0.5),
        "p95_duration_ms": own.quantile(DURATION, 0.95),
        "tokens_per_trial": own.mean(TOKENS),
        "cost_per_case_usd": mean(&costs),
        "cost_usd": (priced.len() == own.len()).then(|| priced.iter().sum::<f64>()),
        "broken_assertions": broken(&conducts),
        "assertions_unjudged": undecided,
        "rubric_unjudged": unread,
    });
    summary.extend(accuracy(in_set.iter().filter_map(|(case, trial)| Some((*case, traces.calls(trial)?)))));

    let mut warnings = own.cost_warnings();
    warnings.extend(set.taken_warning());
    let unlike = cases.iter().filter(|case| !is_blind(set, case.0) && is_edited(case.2.iter())).map(|case| case.0);
    warnings.extend(edited(unlike, "their rates mix both"));
    warnings.extend(left_out(unjudged, "as trials with no verdict"));
    warnings.extend(not_run.and_then(|count| left_out(count, "as cases of the eval set that the run lacks")));
    warnings.extend(left_out(undecided, "as trials whose log or diff cannot show an assertion"));
    warnings.extend(left_out(unread, "as trials that `outcomes judge` has not yet held to their rubric"));
    for (measure, what) in [(TOKENS, "tokens"), (COST, "cost"), (DURATION, "time")] {
        let known = own.numbers(measure).len();
        if known > 0 && known < own.len() {
            warnings.push(format!("Only {known} of {} trials show their {what}.", own.len()));
        }
    }
    Answer { columns: rows[0].keys().cloned().collect(), rows, summary, warnings }
}

/// Each case's trials that passed and that have a verdict, and how many trials have none.
fn by_case<'a>(verdicts: impl Iterator<Item = (&'a String, Option<bool>)>) -> (Vec<(u32, u32)>, usize) {
    let (mut cases, mut unjudged) = (BTreeMap::<&String, (u32, u32)>::new(), 0);
    for (id, verdict) in verdicts {
        match verdict {
            Some(passed) => {
                let case = cases.entry(id).or_default();
                *case = (case.0 + u32::from(passed), case.1 + 1);
            }
            None => unjudged += 1,
        }
    }
    (cases.into_values().collect(), unjudged)
}

/// Blind cases count in the rate, and are not named.
fn broken(conducts: &[(&Case, &Trial, Conduct)]) -> Vec<Record> {
    let mut rows = Vec::new();
    for (case, trial, conduct) in conducts.iter().filter(|(case, ..)| !case.is_blind()) {
        rows.extend(conduct.broken.iter().map(|assertion| {
            record! {"case_id": case.id, "trial": trial.trial, "assertion": assertion, "session_id": trial.session_id}
        }));
    }
    rows
}

/// Trials of one case tend to go the same way, so the case is the unit of evidence.
fn success(group: &str, cases: &[(u32, u32)]) -> Record {
    let (passed, trials) = cases.iter().fold((0, 0), |sum, case| (sum.0 + case.0, sum.1 + case.1));
    let (low, high) = rate_interval(cases).unzip();
    let rate = (trials > 0).then(|| f64::from(passed) / f64::from(trials));
    record! {
        "group": group, "cases": cases.len(), "trials": trials, "passed": passed,
        "pass_rate": rate, "low": low, "high": high,
    }
}

/// The chance that `k` trials of a case all pass, as a mean over cases. Every case needs `k` trials.
fn pass_power(cases: &[(u32, u32)], k: u32) -> Option<f64> {
    let chance = |&(passed, trials): &(u32, u32)| {
        (0..k).map(|drawn| f64::from(passed.saturating_sub(drawn)) / f64::from(trials - drawn)).product::<f64>()
    };
    (k <= cases.iter().map(|case| case.1).min()?).then(|| cases.iter().map(chance).sum::<f64>() / cases.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::pass_power;

    #[test]
    fn pass_powers_draw_without_replacement() {
        let cases = [(4, 4), (2, 4), (0, 4)];
        for (k, expected) in [(1, 1.5 / 3.0), (2, (1.0 + 1.0 / 6.0) / 3.0), (4, 1.0 / 3.0)] {
            assert!((pass_power(&cases, k).unwrap() - expected).abs() < 1e-12, "{k}");
        }
        assert_eq!((pass_power(&cases, 5), pass_power(&[], 1)), (None, None));
    }
}

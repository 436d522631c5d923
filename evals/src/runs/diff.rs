//! Two runs, paired by case.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::json;
use statrs::distribution::{Binomial, DiscreteCDF};
use tracewheel_analytics::{Answer, Record, paired_ratio, record};

use super::Trials;
use super::notes::{difficulty, edited, is_blind, left_out};
use super::trials::{COST, DURATION, Measure, PASSED, TOKENS, is_edited, mean};
use crate::set::{Difficulty, EvalSet};

const SIGNIFICANCE: f64 = 0.05;
const MEASURES: [(&str, Measure); 4] = [
    ("total_tokens", TOKENS),
    ("output_tokens", |trial| trial.output_tokens),
    ("cost_usd", COST),
    ("duration_ms", DURATION),
];
const COLUMNS: [&str; 11] = [
    "case_id",
    "change",
    "difficulty",
    "passed_a",
    "trials_a",
    "passed_b",
    "trials_b",
    "tokens_a",
    "tokens_b",
    "session_a",
    "session_b",
];

/// A case's name, and its trials in each run.
type Pair<'a> = (String, [Trials<'a>; 2]);

/// `a` is the earlier run.
pub fn diff(all: &Trials, [a, b]: [&str; 2], set: &EvalSet, with_blind: bool) -> Answer {
    let runs = [all.of_run(a), all.of_run(b)];
    let mut sides = [runs[0].cases(), runs[1].cases()];
    let is_hidden = |id: &str| !with_blind && is_blind(set, id);
    let hidden = sides.iter().flatten().map(|case| case.0).filter(|id| is_hidden(id)).unique().count();
    sides.iter_mut().for_each(|side| side.retain(|case| !is_hidden(case.0)));

    // Two tools name one set differently, so the set's name counts only where a run has an id twice.
    let repeated = sides.iter().flat_map(|side| side.iter().map(|case| case.0).duplicates()).collect_vec();
    let mut cases: BTreeMap<String, [Option<Trials>; 2]> = BTreeMap::new();
    let mut easy_failures = Vec::new();
    for (side, own) in sides.into_iter().enumerate() {
        for (id, first, trials) in own {
            let dataset = first.dataset.as_ref().filter(|_| repeated.contains(&id));
            let is_easy = difficulty(set, id) == Some(Difficulty::Easy);
            easy_failures.extend((side == 1 && is_easy && is_pass(trials.passes()) == Some(false)).then_some(id));
            cases.entry(dataset.map_or_else(|| id.to_owned(), |name| format!("{name}/{id}"))).or_default()[side] =
                Some(trials);
        }
    }
    let (mut pairs, mut only_a, mut only_b, mut unjudged) = (Vec::<Pair>::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut lost_verdicts, mut edited_cases, mut edited_failures) = (Vec::new(), Vec::new(), Vec::new());
    for (name, found) in cases {
        match found {
            [Some(a), Some(b)] if a.passes().1 == 0 || b.passes().1 == 0 => {
                lost_verdicts.extend((is_pass(a.passes()) == Some(true)).then(|| name.clone()));
                unjudged.push(name);
            }
            [Some(a), Some(b)] if is_edited(a.iter().chain(b.iter())) => {
                edited_failures.extend((change(&a, &b) == "broken").then(|| name.clone()));
                edited_cases.push(name);
            }
            [Some(a), Some(b)] => pairs.push((name, [a, b])),
            [Some(_), None] => only_a.push(name),
            [None, _] => only_b.push(name),
        }
    }

    let mut rows: Vec<_> = pairs.iter().map(|pair| row(pair, set)).collect();
    rows.sort_by_key(|row| (row[1] != "broken", row[1] != "fixed"));
    let mut answer = Answer::table(COLUMNS, rows);
    let [fixed, broken, unchanged] =
        ["fixed", "broken", "unchanged"].map(|change| answer.texts("change").filter(|own| *own == change).count());
    answer.summary = record! {
        "a": a, "b": b, "cases": pairs.len(), "fixed": fixed, "broken": broken, "unchanged": unchanged,
        "easy_failures": easy_failures, "only_in_a": only_a, "only_in_b": only_b, "unjudged": unjudged,
        "lost_verdicts": lost_verdicts, "edited": edited_cases, "edited_failures": edited_failures,
        "blind_left_out": hidden,
    };
    answer.summary.extend(paired_test(&pairs));
    let measures = MEASURES.map(|(name, measure)| compared(&pairs, name, measure));
    answer.summary.insert("measures".to_owned(), json!(measures));

    if datasets(&runs[0]) != datasets(&runs[1]) {
        answer.warnings.push("The runs name different sets, so their cases are paired by id alone.".to_owned());
    }
    answer.warnings.extend(edited(&edited_cases, "they are not compared"));
    if pairs.iter().any(|(_, [a, b])| !a.iter().chain(b.iter()).map(|trial| trial.case_stamp.is_some()).all_equal()) {
        answer
            .warnings
            .push("Some trials do not record their case's task and check, which may have changed.".to_owned());
    }
    answer.warnings.extend(left_out(hidden, "as blind cases"));
    answer.warnings.extend(runs[0].cost_warnings().into_iter().chain(runs[1].cost_warnings()).unique());
    answer
}

fn datasets<'a>(run: &Trials<'a>) -> Vec<&'a String> {
    run.iter().flat_map(|trial| &trial.dataset).sorted().dedup().collect()
}

/// A case passes when most of its judged trials do.
fn is_pass((passed, judged): (u32, u32)) -> Option<bool> {
    (judged > 0).then_some(2 * passed > judged)
}

fn change(a: &Trials, b: &Trials) -> &'static str {
    match (is_pass(a.passes()), is_pass(b.passes())) {
        (Some(false), Some(true)) => "fixed",
        (Some(true), Some(false)) => "broken",
        _ => "unchanged",
    }
}

fn row((name, [a, b]): &Pair, set: &EvalSet) -> Vec<serde_json::Value> {
    let (before, after) = (a.passes(), b.passes());
    let mut row = vec![json!(name), json!(change(a, b)), json!(difficulty(set, name))];
    row.extend([before.0, before.1, after.0, after.1].map(|count| json!(count)));
    row.extend([a.mean(TOKENS), b.mean(TOKENS)].map(|tokens| json!(tokens)));
    for (side, passes) in [(a, before), (b, after)] {
        let typical = side.iter().find(|trial| trial.passed == is_pass(passes));
        row.push(json!(typical.map(|trial| &trial.session_id)));
    }
    row
}

/// The exact sign test on each case's share of passes. With one trial a case, that is McNemar's exact test.
fn paired_test(pairs: &[Pair]) -> Record {
    let shares = pairs.iter().filter_map(|(_, [a, b])| a.mean(PASSED).zip(b.mean(PASSED))).collect_vec();
    let rose = shares.iter().filter(|(a, b)| b > a).count() as u64;
    let fell = shares.iter().filter(|(a, b)| b < a).count() as u64;
    let p = (!shares.is_empty()).then(|| sign_test(rose, fell));
    let verdict = p.map(|p| match p < SIGNIFICANCE {
        false => "noise",
        true if rose > fell => "improved",
        true => "regressed",
    });
    let (a, b): (Vec<_>, Vec<_>) = shares.into_iter().unzip();
    record! {
        "pass_rate_a": mean(&a), "pass_rate_b": mean(&b),
        "rose": rose, "fell": fell, "p_value": p, "verdict": verdict,
    }
}

fn sign_test(rose: u64, fell: u64) -> f64 {
    Binomial::new(0.5, rose + fell).map_or(1.0, |coin| (2.0 * coin.cdf(rose.min(fell))).min(1.0))
}

/// The mean a trial on each side and the ratio of `b` to `a`, on the cases where both show it.
fn compared(pairs: &[Pair], name: &str, measure: Measure) -> Record {
    let (mut sizes, mut means) = (Vec::new(), Vec::new());
    for (case, [a, b]) in pairs {
        means.extend(a.mean(measure).zip(b.mean(measure)));
        for (side, is_baseline) in [(a, true), (b, false)] {
            sizes.extend(side.numbers(measure).into_iter().map(|size| (&**case, is_baseline, size)));
        }
    }
    let (a, b): (Vec<_>, Vec<_>) = means.into_iter().unzip();
    let mut found = record! {"measure": name, "cases": a.len(), "a": mean(&a), "b": mean(&b)};
    found.extend(paired_ratio(sizes));
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runs::Trial;

    #[test]
    fn a_case_that_was_edited_between_two_runs_is_neither_fixed_nor_broken() {
        let all = [
            ("eased", [(false, Some("1")), (true, Some("2"))]),
            ("harder", [(true, Some("1")), (false, Some("2"))]),
            ("same", [(false, Some("1")), (true, Some("1"))]),
            ("unstamped", [(true, None), (false, Some("1"))]),
        ];
        let mut trials = Vec::new();
        for (case, sides) in all {
            trials.extend(["old", "new"].into_iter().zip(sides).map(|(run, (passed, stamp))| Trial {
                run_id: run.to_owned(),
                case_id: Some(case.to_owned()),
                passed: Some(passed),
                case_stamp: stamp.map(str::to_owned),
                ..Trial::default()
            }));
        }
        let folder = tempfile::tempdir().unwrap();
        let set = EvalSet::read(folder.path().join("none.jsonl")).unwrap();
        let answer = diff(&Trials::new(&trials), ["old", "new"], &set, false);
        assert_eq!(answer.texts("case_id").collect_vec(), ["unstamped", "same"]);
        let found = ["fixed", "broken", "rose", "fell", "edited", "edited_failures"].map(|name| &answer.summary[name]);
        assert_eq!(json!(found), json!([1, 1, 1, 1, ["eased", "harder"], ["harder"]]));
        let [named, doubt] = answer.warnings.as_slice() else { panic!("{:?}", answer.warnings) };
        assert!(named.ends_with("eased, harder.") && doubt.contains("may have changed"));
    }

    #[test]
    fn the_sign_test_is_exact_and_two_sided() {
        for (rose, fell, p) in [(0, 0, 1.0), (3, 3, 1.0), (7, 1, 18.0 / 256.0), (0, 6, 2.0 / 64.0), (5, 0, 0.0625)] {
            assert!((sign_test(rose, fell) - p).abs() < 1e-9, "{rose} against {fell}");
        }
    }
}

//! Whether the set is balanced, fresh, labelled, verified and passing.

use std::collections::{BTreeSet, HashMap};

use chrono::{NaiveDate, Utc};
use itertools::Itertools;
use serde_json::json;
use tracewheel_analytics::{Answer, Record, View, record};

use super::fields::text;
use crate::Result;
use crate::set::{Case, Difficulty, EvalSet};

const TARGET_MIX: [(Difficulty, f64); 3] =
    [(Difficulty::Easy, 0.6), (Difficulty::Medium, 0.3), (Difficulty::Hard, 0.1)];
const STALE_DAYS: i64 = 30;
/// A task type with this share of the work should have a case.
const COMMON_SHARE: f64 = 0.1;
const COLUMNS: [&str; 10] =
    ["case_id", "split", "difficulty", "task_type", "cause", "added_at", "needs_person", "masked", "verified", "flags"];

pub(super) fn table_of(cases: &[Case]) -> Answer {
    let row = |case: &Case| {
        let Case { id, split, difficulty, task_type, cause, added_at, .. } = case;
        let (needed, masked) = (case.still_needed(), case.masked_fields());
        vec![
            json!(id),
            json!(split),
            json!(difficulty),
            json!(task_type),
            json!(cause),
            json!(added_at),
            json!(needed),
            json!(masked),
            json!(case.verified),
            json!(case.flags),
        ]
    };
    Answer::table(COLUMNS, cases.iter().map(row))
}

/// Whole cases, the blind ones only if asked for.
pub fn contents(set: &EvalSet, with_blind: bool) -> Answer {
    let shown = set.cases().iter().filter(|case| with_blind || !case.is_blind());
    let whole = |case: &Case| {
        json!(Case { needs_person: case.still_needed(), masked: case.masked_fields(), ..case.clone() })
            .as_object()
            .cloned()
    };
    Answer { rows: shown.filter_map(whole).collect(), summary: totals(set), ..Answer::default() }
}

fn totals(set: &EvalSet) -> Record {
    let count = |test: fn(&Case) -> bool| set.cases().iter().filter(|case| test(case)).count();
    record! {
        "set": set.path().display().to_string(),
        "cases": set.cases().len(),
        "blind": count(Case::is_blind),
        "verified": count(Case::is_verified),
        "flagged": count(|case| !case.flags.is_empty()),
        "adversarial": count(|case| case.difficulty == Some(Difficulty::Adversarial)),
        "unlabelled": count(|case| case.difficulty.is_none() || !case.still_needed().is_empty()),
        "masked": count(|case| !case.masked_fields().is_empty()),
    }
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// A row for each case. Whether a blind one passed is told only in total, unless `with_blind`.
pub async fn status(set: &EvalSet, view: &View, with_blind: bool) -> Result<Answer> {
    let cases = set.cases();
    let workload = view.workload().await?;
    let results = view.case_results(&cases.iter().map(|case| &*case.id).collect_vec()).await?;
    let mut answer = Answer { summary: totals(set), ..table_of(cases) };

    let run = results.texts("run_id").next();
    let latest = results.rows.iter().filter(|row| text(row, "run_id") == run);
    let passed: HashMap<&str, bool> =
        latest.filter_map(|row| text(row, "case_id").zip(row.get("passed")?.as_bool())).collect();
    answer.columns.push("passed".to_owned());
    for (row, case) in answer.rows.iter_mut().zip(cases) {
        row.insert("passed".to_owned(), json!(passed.get(&*case.id).filter(|_| with_blind || !case.is_blind())));
    }
    let tally = |is_blind: bool| {
        let side = cases.iter().filter(|case| case.is_blind() == is_blind);
        let counts = side.counts_by(|case| passed.get(&*case.id).copied());
        let [passed, failed, missing] = [Some(true), Some(false), None].map(|it| counts.get(&it).map_or(0, |n| *n));
        record! {"passed": passed, "failed": failed, "missing": missing}
    };

    let days = cases.iter().filter_map(|case| case.added_at.as_ref()?.get(.."2026-01-01".len())?.parse().ok());
    let newest: Option<NaiveDate> = days.max();
    let age = newest.map(|day| (Utc::now().date_naive() - day).num_days().max(0));
    let task_types = task_types(cases, &workload);
    if cases.is_empty() {
        answer
            .warnings
            .push(format!("{} holds no cases; `cases add` and `cases mine` add some.", set.path().display()));
    } else {
        let is_common = |row: &&Record| row["production_share"].as_f64().is_some_and(|share| share >= COMMON_SHARE);
        let lacking = task_types.iter().filter(is_common).filter(|row| row["cases"] == 0);
        let lacking = lacking.filter_map(|row| text(row, "task_type")).join(", ");
        answer.warnings.extend((!lacking.is_empty()).then(|| format!("No case covers this common work: {lacking}.")));
    }
    answer
        .warnings
        .extend(age.filter(|age| *age > STALE_DAYS).map(|age| format!("The newest case is {age} days old.")));
    answer.warnings.extend(set.taken_warning());
    answer.summary.extend(record! {
        "mix": mix(cases),
        "task_types": task_types,
        "newest_added_at": newest,
        "newest_age_days": age,
        "latest_run": run.map(|run| record! {"run_id": run, "open": tally(false), "blind": tally(true)}),
    });
    Ok(answer)
}

fn mix(cases: &[Case]) -> Vec<Record> {
    let counts = TARGET_MIX.map(|(level, _)| cases.iter().filter(|case| case.difficulty == Some(level)).count());
    let row = |((level, target), count): ((Difficulty, f64), usize)| {
        record! {"difficulty": level, "cases": count, "share": share(count, counts.iter().sum()), "target": target}
    };
    TARGET_MIX.into_iter().zip(counts).map(row).collect()
}

fn task_types(cases: &[Case], workload: &Answer) -> Vec<Record> {
    let in_set = cases.iter().filter_map(|case| case.task_type.as_deref()).counts();
    let turns = |row: &Record| usize::try_from(row.get("turns")?.as_u64()?).ok();
    let seen: HashMap<&str, usize> =
        workload.rows.iter().filter_map(|row| text(row, "task_type").zip(turns(row))).collect();
    let row = |name: &str| {
        let [(cases, share), (turns, production_share)] = [&in_set, &seen].map(|counts| {
            let count = counts.get(name).map_or(0, |count| *count);
            (count, share(count, counts.values().sum()))
        });
        record! {"task_type": name, "cases": cases, "share": share, "turns": turns, "production_share": production_share}
    };
    in_set.keys().chain(seen.keys()).copied().collect::<BTreeSet<_>>().into_iter().map(row).collect()
}

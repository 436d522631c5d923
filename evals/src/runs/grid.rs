//! Every case against every run.

use itertools::Itertools;
use serde_json::json;
use tracewheel_analytics::{Answer, record};

use super::Trials;
use super::notes::{difficulty, edited, is_blind, left_out};
use super::trials::{PASSED, TOKENS, is_edited};
use crate::set::EvalSet;

/// A row for each case and run that has trials. The summary's `runs` are the grid's columns, oldest first.
/// With no `runs`, all are shown.
pub fn grid(all: &Trials, runs: &[String], set: &EvalSet, with_blind: bool) -> Answer {
    let chosen = all.filter(|trial| trial.case_id.is_some() && (runs.is_empty() || runs.contains(&trial.run_id)));
    let (shown, hidden): (Vec<_>, Vec<_>) =
        chosen.cases().into_iter().partition(|case| with_blind || !is_blind(set, case.0));
    let mut rows = Vec::new();
    for (id, _, trials) in &shown {
        for (first, cell) in trials.by(|trial| &trial.run_id) {
            let (passed, judged) = cell.passes();
            let failed = cell.iter().find(|trial| trial.passed == Some(false));
            rows.push(vec![
                json!(first.dataset),
                json!(id),
                json!(difficulty(set, id)),
                json!(first.run_id),
                json!(cell.len()),
                json!(passed),
                json!(judged),
                json!(cell.len() - judged as usize),
                json!(cell.mean(PASSED)),
                json!(cell.mean(TOKENS)),
                json!(failed.unwrap_or(first).session_id),
            ]);
        }
    }
    let columns = "dataset case_id difficulty run_id trials passed judged unjudged pass_rate total_tokens session_id";
    let by_age = chosen.iter().sorted_by_key(|trial| (trial.started_at.is_none(), trial.started_at));
    let runs = by_age.map(|trial| &trial.run_id).unique().collect_vec();
    let unlike = shown.iter().filter(|case| is_edited(case.2.iter())).map(|case| case.0);
    let warnings = [edited(unlike, "their results do not compare"), left_out(hidden.len(), "as blind cases")];
    Answer {
        summary: record! {"runs": runs, "cases": shown.len(), "blind_left_out": hidden.len()},
        warnings: warnings.into_iter().flatten().collect(),
        ..Answer::table(columns.split(' '), rows)
    }
}

//! A run's trials by outcome and by the tokens that they took.

use itertools::Itertools;
use serde_json::json;
use tracewheel_analytics::{Answer, record};

use super::Trials;
use super::notes::left_out;
use super::trials::TOKENS;

/// The two odd corners come first.
const QUADRANTS: [&str; 4] = ["wasteful_pass", "quick_fail", "costly_fail", "efficient_pass"];

pub fn quadrants(all: &Trials, run: &str) -> Answer {
    let own = all.of_run(run);
    let own_median = own.quantile(TOKENS, 0.5);
    let mut placed = Vec::new();
    let cases = own.iter().map(|trial| &trial.case_id).collect::<std::collections::HashSet<_>>();
    for (first, trials) in
        all.filter(|trial| cases.contains(&trial.case_id)).by(|trial| (&trial.dataset, &trial.case_id))
    {
        let others = trials.filter(|trial| trial.run_id != run && first.case_id.is_some()).quantile(TOKENS, 0.5);
        for trial in trials.of_run(run).iter() {
            let (Some(passed), Some(tokens), Some(median)) = (trial.passed, trial.total_tokens, others.or(own_median))
            else {
                continue;
            };
            let quadrant = match (passed, tokens > median) {
                (true, true) => 0,
                (false, false) => 1,
                (false, true) => 2,
                (true, false) => 3,
            };
            let against = if others.is_some() { "other_runs" } else { "own_run" };
            placed.push((quadrant, tokens / median, trial, median, against));
        }
    }
    placed.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.ln().abs().total_cmp(&a.1.ln().abs())));

    let columns = [
        "case_id",
        "trial",
        "quadrant",
        "total_tokens",
        "median_tokens",
        "ratio",
        "against",
        "is_checked",
        "session_id",
    ];
    let rows = placed.iter().map(|(quadrant, ratio, trial, median, against)| {
        vec![
            json!(trial.case_id),
            json!(trial.trial),
            json!(QUADRANTS[*quadrant]),
            json!(trial.total_tokens.map(|tokens| tokens as u64)),
            json!(median),
            json!(ratio),
            json!(against),
            json!(trial.is_checked),
            json!(trial.session_id),
        ]
    });
    let mut answer = Answer { summary: record! {"run_id": run}, ..Answer::table(columns, rows) };
    let counts = placed.iter().map(|found| QUADRANTS[found.0]).counts();
    answer.summary.extend(QUADRANTS.map(|name| (name.to_owned(), json!(counts.get(name).unwrap_or(&0)))));
    let unchecked = answer.rows.iter().filter(|row| row["quadrant"] == "quick_fail" && row["is_checked"] == false);
    let unplaced = own.len() - placed.len();
    answer.summary.extend(record! {"unchecked_quick_fail": unchecked.count(), "left_out": unplaced});
    answer.warnings.extend(left_out(unplaced, "as trials with no verdict or no token count"));
    answer
}

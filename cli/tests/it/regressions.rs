//! Each story of the simulation, from log files to the verdict.

use std::fs;

use chrono::NaiveDate;
use serde_json::{Value, json};
use tracewheel_samples::{AFFECTED_MODEL, Story, Team};

use crate::harness::calls::{bad_edit, edit};
use crate::harness::{Claude, Scratch, fields, rows};

const WEEK: &str = "2026-W45";
const OTHER_MODEL: &str = "demo-atlas-4";
/// A metric of the user's own, which the scan has to pick up.
const WORDINESS: &str = "\
-- title: Wordiness
-- definition: Output tokens of a turn.
-- unit: tokens
-- worse: higher
select *, output_tokens as value from turn_facts";

/// Only the logs of these models are read, since reading is what takes a debug build long.
fn team(story: Story, weeks: u32, sessions_per_week: u32, models: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    let team = Team { weeks, sessions_per_week, story, ..Team::new(NaiveDate::from_ymd_opt(2026, 11, 2).unwrap()) };
    let written = team.write(&scratch.path("logs")).unwrap();
    let kept: Vec<_> = written.sessions.iter().filter(|session| models.contains(&session.model)).collect();
    for (path, _) in scratch.files("logs") {
        let name = path.to_string_lossy();
        if !kept.iter().any(|session| name.contains(&session.id)) {
            fs::remove_file(scratch.path("logs").join(&path)).unwrap();
        }
    }
    scratch.ingest();
    scratch.write("store/queries/wordiness.sql", WORDINESS);
    scratch
}

fn scan(scratch: &Scratch, week: &str) -> Value {
    let answer = scratch.run(&["regressions", "--week", week]);
    assert_eq!(answer["summary"]["week"], week);
    answer
}

fn with_verdict<'a>(answer: &'a Value, verdict: &str) -> Vec<&'a Value> {
    rows(answer).iter().filter(|row| row["verdict"] == verdict).collect()
}

fn row<'a>(answer: &'a Value, metric: &str, kind: Option<&str>, model: &str) -> &'a Value {
    let found = rows(answer).iter().find(|row| fields(row, "metric kind model") == json!([metric, kind, model]));
    found.unwrap_or_else(|| panic!("no {metric} of {model} in {answer}"))
}

fn edits<'a>(answer: &'a Value, model: &str) -> &'a Value {
    row(answer, "tool_failure_rate", Some("edit"), model)
}

fn number(row: &Value, name: &str) -> f64 {
    row[name].as_f64().unwrap_or_else(|| panic!("no {name} in {row}"))
}

#[test]
fn a_quiet_week_passes_the_check() {
    let answer = team(Story::Quiet, 3, 60, &[AFFECTED_MODEL]).run(&["regressions", "--week", WEEK, "--check"]);
    let verdict = |metric| &row(&answer, metric, None, AFFECTED_MODEL)["verdict"];
    assert_eq!([verdict("tool_failure_rate"), verdict("cache_hit_rate")], ["inconclusive", "steady"]);
}

#[test]
fn harder_work_is_a_mix_shift() {
    let answer = scan(&team(Story::HarderWork, 4, 240, &[AFFECTED_MODEL]), WEEK);
    assert_eq!(with_verdict(&answer, "regressed"), [] as [&Value; 0]);
    let shifts = with_verdict(&answer, "mix_shift");
    assert!(!shifts.is_empty() && shifts.iter().all(|row| number(row, "mix").abs() >= 0.1), "{answer}");
}

#[test]
fn a_runaway_session_is_an_anomaly_and_no_regression() {
    let scratch = team(Story::Runaway, 3, 60, &[AFFECTED_MODEL]);
    let answer = scan(&scratch, WEEK);
    let failures = row(&answer, "tool_failure_rate", None, AFFECTED_MODEL);
    assert!(number(failures, "after") > 2.0 * number(failures, "before"), "{failures}");
    assert_eq!(with_verdict(&answer, "regressed"), [] as [&Value; 0]);
    let anomalies = scratch.run(&["anomalies"]);
    assert!(rows(&anomalies).iter().any(|row| row["evidence"].as_str().unwrap().starts_with("400 of")), "{anomalies}");
}

#[test]
fn failing_edits_are_found_with_their_cause_and_are_still_reported_in_their_fourth_week() {
    let scratch = team(Story::EditFailures { weeks: 4 }, 7, 80, &[AFFECTED_MODEL]);
    let (first, fourth) = (scan(&scratch, "2026-W42"), scan(&scratch, WEEK));
    let found = edits(&first, AFFECTED_MODEL);
    assert_eq!(fields(found, "verdict since"), json!(["regressed", "2026-W42"]), "{found}");
    assert_eq!(fields(&found["causes"][0], "dimension value"), json!(["kind", "edit"]));
    assert!(found["causes"].as_array().unwrap().iter().any(|cause| cause["value"] == "edit_mismatch"), "{found}");
    assert!(("2026-10-07"..="2026-10-15").contains(&found["began"].as_str().unwrap()), "{found}");
    assert!(number(found, "low") > 0.5 && number(found, "weekly_tokens") > 0.0, "{found}");
    assert_eq!(first["summary"]["incidents"], 1);
    let replay = scratch.run(&["show", found["examples"][0].as_str().unwrap()]);
    assert!(rows(&replay).iter().any(|step| step["kind"] == "edit" && step["status"] == "failed"));

    let same = "id verdict since began baseline_weeks";
    assert_eq!(fields(edits(&fourth, AFFECTED_MODEL), same), fields(found, same));
    let checked = scratch.command("table", &["regressions", "--week", WEEK, "--check"]).output().unwrap();
    assert_eq!(checked.status.code(), Some(3));
    assert!(String::from_utf8(checked.stdout).unwrap().contains("tracewheel show "));
}

#[test]
fn longer_output_is_found_by_a_metric_of_the_users_own() {
    let answer = scan(&team(Story::LongerOutput, 4, 100, &[AFFECTED_MODEL]), WEEK);
    let found = row(&answer, "wordiness", None, AFFECTED_MODEL);
    assert_eq!(found["verdict"], "regressed", "{found}");
    assert!((0.4..1.3).contains(&number(found, "change")) && number(found, "weekly_tokens") > 0.0, "{found}");
}

#[test]
fn a_faulty_agent_version_is_blamed_rather_than_the_models() {
    let answer = scan(&team(Story::AgentVersion, 3, 120, &[AFFECTED_MODEL, OTHER_MODEL]), WEEK);
    let found = edits(&answer, "all");
    assert_eq!(found["verdict"], "regressed", "{found}");
    assert_eq!(found["changed"], json!([{"dimension": "agent_version", "values": ["2.1.218"], "blame": "blamed"}]));
    assert_eq!(answer["summary"]["incidents"], 1, "{answer}");
}

/// Sessions of ten edits, on a day of November 2026.
fn sessions(count: usize, day: u32, model: &str, version: &str, failures: usize) -> Vec<Claude> {
    let session = |index| {
        let log = Claude::new(&format!("{model}-{day}-{index}")).at(&format!("2026-11-{day:02}T09:00:00Z"));
        let calls = (0..10).map(|call| if call < failures { bad_edit } else { edit }(&format!("{call}.py")));
        log.model(model).place("dev", "shop").on_rows("version", version).prompt("Fix the cart.").calls(calls)
    };
    (0..count).map(session).collect()
}

#[test]
fn a_new_model_is_held_against_the_baseline_and_a_new_version_with_it_cannot_be_told_apart() {
    let scratch = Scratch::with([sessions(20, 3, "old", "2.1.1", 1), sessions(20, 11, "new", "2.1.2", 5)].concat());
    let answer = scan(&scratch, "2026-W46");
    let found = edits(&answer, "new");
    assert_eq!(
        fields(found, "verdict against began before after"),
        json!(["regressed", "old", "2026-11-11", 0.1, 0.5])
    );
    assert_eq!(fields(&found["changed"][0], "dimension blame"), json!(["agent_version", "inseparable"]));
    assert!(found["sentence"].as_str().unwrap().contains("cannot tell"), "{found}");
}

#[test]
fn a_small_team_is_told_what_it_lacks_and_can_pool_weeks() {
    let weeks = [(3, 1), (10, 1), (17, 7), (24, 7)].map(|(day, failures)| sessions(6, day, "atlas", "2.1.1", failures));
    let scratch = Scratch::with(weeks.concat());
    let answer = scan(&scratch, "2026-W47");
    let found = edits(&answer, "atlas");
    assert_eq!(fields(found, "verdict sessions sessions_needed window_needed"), json!(["too_little_data", 6, 10, 2]));
    assert!(number(found, "detectable") > 0.1 && number(found, "low") > 0.0, "{found}");
    let pooled = scratch.run(&["regressions", "--week", "2026-W48", "--window", "2"]);
    assert_eq!(edits(&pooled, "atlas")["verdict"], "regressed");
    assert_eq!(scratch.refusal(&["regressions", "--window", "0"]).0, 2);
}

/// Each session has a fix of 40,000 tokens and then a turn of 10,000, so the typical turn never changes. In the second
/// week that turn is a correction, which keeps the type `fix`, and halves the typical turn of that type.
#[test]
fn corrections_in_place_of_other_short_turns_are_not_called_better() {
    let mut log = String::new();
    for (week, second) in [(0, "Thanks. Now add a line to the changelog."), (1, "No, that is wrong. Revert it.")] {
        for index in 0..12 {
            let events = [
                json!({"kind": "prompt", "text": "Fix the rounding of orders."}),
                json!({"kind": "model_call", "input_tokens": 40_000, "output_tokens": 0}),
                json!({"kind": "prompt", "text": second}),
                json!({"kind": "model_call", "input_tokens": 10_000, "output_tokens": 0}),
            ];
            for (mut event, step) in events.into_iter().zip(0..) {
                (event["agent"], event["model"]) = (json!("bot"), json!("claude-sonnet-4-5"));
                event["session_id"] = json!(format!("{week}-{index}"));
                event["timestamp"] = json!(1_741_000_000 + 604_800 * week + 60 * index + step);
                log += &format!("{event}\n");
            }
        }
    }
    let scratch = Scratch::new();
    scratch.write("logs/events.jsonl", log);
    scratch.ingest();
    let report = scratch.printed("table", &["report", "--week", "2025-W11"]);
    let words = report.split_whitespace().collect::<Vec<_>>().join(" ");
    let told = "is typically $0.06, against $0.06 before: -50% on like work. \
        The two figures hide the change, since the workload differs, and accounts for +100%.";
    assert!(words.contains(told) && !words.contains("Better"), "{report}");
}

use std::fs::File;
use std::io::Write;

use itertools::Itertools;
use serde_json::{Value, json};
use tracewheel_store::SessionRole;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::formats::scratch;
use crate::formats::tally::{self, events, read, read_with_skips, sample, totals};
use crate::{Derived, Rules};

/// Each trial's case and epoch, and whether it passed.
fn verdicts(rows: &Derived) -> Vec<(&str, &str, Option<bool>)> {
    let of_trials = rows.outcomes.iter().map(|outcome| {
        let session = rows.sessions.iter().find(|session| session.session_id == outcome.session_id).unwrap();
        (session.case_id.as_deref().unwrap(), session.trial.as_deref().unwrap(), outcome.passed)
    });
    of_trials.sorted().collect()
}

fn calls(rows: &Derived) -> Vec<String> {
    tally::calls(rows).into_iter().sorted().collect()
}

fn log(samples: &[Value]) -> Value {
    json!({"version": 2, "eval": {"task": "fix", "task_id": "t", "model": "openai/gpt-4o"}, "samples": samples})
}

fn scored(id: u32, value: Value) -> Value {
    json!({"id": id, "epoch": 1, "input": "Fix the cart.", "scores": {"grade": {"value": value}}})
}

fn asked(id: u32, time: &str, usage: Value) -> Value {
    let event = json!({"event": "model", "timestamp": time, "output": {"usage": usage}});
    json!({"id": id, "epoch": 1, "input": "Fix the cart.", "events": [event]})
}

#[test]
fn a_sample_is_a_trial_under_its_own_id() {
    let rows = read(&[sample("inspect/before.json")]);
    assert_eq!(verdicts(&rows), [("cart-tax", "1", Some(true)), ("cart-total", "1", Some(false))]);
    let session = &rows.sessions[0];
    let place = [&session.run_id, &session.dataset, &session.commit_sha].map(|name| name.as_deref());
    assert_eq!(place, ["fix-gpt-4o-firsttas", "evalset", "abc1234"].map(Some));
    // The scorer's request is left out, and the cache is already in the input.
    assert_eq!(totals(&rows), (2, 2, 5, 5_000, 250));
    // `Edit` is a wrapped agent's, whose result is only in the next request.
    assert_eq!(calls(&rows), ["Edit ok", "bash ok", "text_editor edit_mismatch"]);
    assert_eq!((rows.file_edits.len(), &*rows.file_edits[0].path), (1, "/shop/cart.py"));
}

#[test]
fn spans_tell_the_agent_from_its_helper_and_its_scorer() {
    let rows = read(&[sample("inspect/after.eval")]);
    assert_eq!(
        verdicts(&rows),
        [("cart-tax", "1", Some(false)), ("cart-tax", "2", None), ("cart-total", "1", Some(true))]
    );
    assert_eq!(totals(&rows), (3 + 1, 2, 6, 6_000, 300));
    assert_eq!(
        calls(&rows),
        ["bash denied", "bash nonzero_exit", "bash timeout", "lint unknown_tool", "reviewer ok", "submit ok"]
    );
    assert_eq!(events(&rows), [("api_error", None), ("compaction", None)]);

    let helper = rows.sessions.iter().find(|session| session.role == SessionRole::Subagent).unwrap();
    let responses = rows.model_calls.iter().filter(|row| row.session_id == helper.session_id).collect_vec();
    assert!(matches!(responses[..], [only] if only.turn_id.is_some()));
}

fn passes(log: &Value) -> Vec<Option<bool>> {
    let rows = scratch::read(&[&log.to_string().replace("\"@\"", "NaN")]);
    verdicts(&rows).into_iter().map(|(.., passed)| passed).collect()
}

#[test]
fn only_one_score_on_a_scale_from_zero_to_one_is_a_verdict() {
    let values = [json!("N"), json!("yes"), json!(true), json!(0.9), json!({"a": 1, "b": 0}), json!("@")];
    let samples = (1..).zip(values).map(|(id, value)| scored(id, value)).collect_vec();
    assert_eq!(passes(&log(&samples)), [Some(false), Some(true), Some(true), Some(false), None, None]);
    assert_eq!(passes(&log(&[scored(1, json!(1)), scored(2, json!(7))])), [None, None]);
}

#[test]
fn the_tasks_first_scorer_decides_wherever_its_score_stands() {
    let mut graded = log(&[
        json!({"id": 1, "input": "Fix the cart.", "scores": {"style": {"value": "C"}, "tests": {"value": "I"}}}),
        json!({"id": 2, "input": "Add the tax.", "scores": {"style": {"value": "C"}}}),
    ]);
    graded["eval"]["scorers"] = json!([{"name": "tests"}, {"name": "style"}]);
    assert_eq!(passes(&graded), [Some(false), None]);
}

#[test]
fn a_retry_repeats_what_was_done_and_adds_what_it_ran_again() {
    // Google's older counts leave the reasoning out of the output.
    let usage = json!({"input_tokens": 100, "output_tokens": 5, "reasoning_tokens": 20, "total_tokens": 125});
    let done = asked(1, "2026-08-10T09:00:00Z", usage.clone());
    let first = log(&[done.clone(), asked(2, "2026-08-10T09:00:00Z", usage.clone())]);
    let retry = log(&[done, asked(2, "2026-08-10T10:00:00Z", usage)]);
    let rows = scratch::read(&[&first.to_string(), &retry.to_string()]);
    assert_eq!(totals(&rows), (3, 3, 3, 300, 75));
    assert!(rows.sessions.iter().map(|session| &session.run_id).all_equal());
}

#[test]
fn a_newer_log_is_refused_and_a_bad_sample_costs_only_itself() {
    let mut newer = log(&[scored(1, json!("C"))]);
    newer["version"] = json!(3);
    let damaged = log(&[json!({"id": 2, "events": 7}), scored(3, json!("C"))]);
    let (rows, skips) = scratch::read_with(&Rules::default(), &[&newer.to_string(), &damaged.to_string()]);
    assert_eq!(verdicts(&rows), [("3", "1", Some(true))]);
    assert_eq!(skips.iter().map(|skip| &*skip.reason).collect_vec(), ["newer_format", "bad_record"]);
    assert!(skips[1].detail.contains("samples[0]"), "{skips:?}");
}

#[test]
fn an_archive_that_is_still_running_gives_its_samples_so_far() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("running.eval");
    let mut archive = ZipWriter::new(File::create(&path).unwrap());
    for (name, text) in [
        ("_journal/start.json", log(&[]).to_string()),
        ("samples/1_epoch_1.json", "{\"id\": 1,".to_owned()),
        ("samples/2_epoch_1.json", scored(2, json!("I")).to_string()),
    ] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
    let (rows, skips) = read_with_skips(&[path]);
    assert_eq!(verdicts(&rows), [("2", "1", Some(false))]);
    assert!(matches!(&skips[..], [skip] if skip.detail.contains("samples/1_epoch_1.json")), "{skips:?}");
}

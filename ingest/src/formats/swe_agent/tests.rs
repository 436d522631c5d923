use std::fs;

use serde_json::{Value, json};
use tracewheel_store::Kind;

use super::commands::Editor;
use crate::Derived;
use crate::formats::scratch;
use crate::formats::tally::{self, read, read_with_skips, sample, totals};

const NEW: &str = "swe-agent/weekly/trajs/acme__shop-12";
const OLD: &str = "swe-agent/weekly/trajs/acme__shop-15.traj";

fn edits(rows: &Derived) -> Vec<(&str, Option<i64>, Option<i64>)> {
    rows.file_edits.iter().map(|edit| (&*edit.path, edit.lines_added, edit.lines_removed)).collect()
}

fn attempt(thoughts: &[&str], tokens_sent: i64) -> Value {
    let steps: Vec<Value> = thoughts.iter().map(|thought| json!({"thought": thought, "action": "ls"})).collect();
    json!({
        "trajectory": steps, "history": [{"role": "user", "content": "Fix the cart."}],
        "info": {"model_stats": {"tokens_sent": tokens_sent, "tokens_received": 10}},
    })
}

#[test]
fn failures_are_read_from_the_text_and_tokens_are_one_total() {
    let rows = read(&[sample(NEW)]);
    assert_eq!(totals(&rows), (1, 1, 7 + 1, 9_000, 300));
    assert_eq!(rows.model_calls.iter().filter(|row| row.is_in_total).count(), 7);
    assert_eq!(
        tally::calls(&rows),
        [
            "str_replace_editor ok",
            "str_replace_editor edit_mismatch",
            "bash bad_arguments",
            "str_replace_editor ok",
            "bash ok",
            "bash nonzero_exit",
            "submit ok"
        ]
    );
    assert_eq!(edits(&rows), [("/shop/cart.py", Some(2), Some(1))]);
    assert_eq!(rows.sessions[0].model.as_deref(), Some("claude-sonnet-4-5"));
}

#[test]
fn an_edit_of_lines_is_held_against_the_window_that_the_model_saw() {
    let rows = read(&[sample(OLD)]);
    // The step that gives up is the agent's, and no response.
    assert_eq!(totals(&rows), (1, 1, 5 + 1, 6_000, 200));
    assert_eq!(
        tally::calls(&rows),
        ["find_file not_found", "open ok", "edit bad_arguments", "edit ok", "scroll_down ok"]
    );
    assert_eq!(edits(&rows), [("/shop/tax.py", Some(1), Some(1))]);
    assert_eq!((rows.tool_calls[4].kind, &*rows.tool_calls[4].target), (Kind::Read, "/shop/tax.py"));
}

#[test]
fn lines_that_the_window_lacks_are_not_guessed() {
    let mut editor = Editor::default();
    editor.note_state(&json!({"open_file": "/a.py"}));
    editor.note_window("[File: /a.py (9 lines total)]\n(7 more lines above)\n8:x\n9:y");
    let arguments = |range: &str| editor.call(&format!("edit {range}\nz\nend_of_edit")).1.unwrap();
    assert_eq!(arguments("8:20"), json!({"lines": "8:20", "old_str": "x\ny\n", "new_str": "z", "path": "/a.py"}));
    assert_eq!(arguments("7:8"), json!({"lines": "7:8", "replacement_text": "z", "path": "/a.py"}));
}

#[test]
fn the_runs_list_gives_verdicts_and_makes_no_trials() {
    let rows = read(&[sample("swe-agent")]);
    let mut verdicts: Vec<_> = rows.outcomes.iter().map(|row| (&*row.session_id, row.passed)).collect();
    verdicts.sort_unstable();
    assert_eq!(
        verdicts,
        [("swe-bench:weekly/acme__shop-12", Some(true)), ("swe-bench:weekly/acme__shop-15", Some(false))]
    );
}

#[test]
fn an_instance_that_was_not_judged_or_whose_report_is_broken_has_no_verdict() {
    for (report, skipped) in [(r#"{"resolved_ids": [], "completed_ids": ["other"]}"#, 0), (r#"{"resolved": ["#, 1)] {
        let run = tempfile::tempdir().unwrap();
        fs::write(run.path().join("task.traj"), attempt(&["Look."], 100).to_string()).unwrap();
        fs::write(run.path().join("results.json"), report).unwrap();
        let (rows, skips) = read_with_skips(&[run.path().to_owned()]);
        assert_eq!((rows.tool_calls.len(), rows.outcomes[0].passed, &rows.sessions[0].dataset), (1, None, &None));
        assert_eq!(skips.iter().filter(|skip| skip.detail.contains("results.json")).count(), skipped);
    }
}

#[test]
fn each_attempt_counts_once_and_the_best_is_not_repeated() {
    let mut whole = attempt(&["Again."], 300);
    whole["attempts"] = json!([attempt(&["Look.", "Think."], 200), attempt(&["Again."], 100)]);
    let rows = scratch::read(&[&whole.to_string()]);
    assert_eq!((totals(&rows), rows.tool_calls.len()), ((2, 1, 3 + 2, 300, 20), 3));
}

#[test]
fn an_input_too_small_to_hold_the_models_own_words_is_unknown() {
    let long = "word ".repeat(400);
    let rows = scratch::read(&[&attempt(&[long.as_str(), "Done."], 100).to_string()]);
    let total = rows.model_calls.iter().find(|row| row.is_total).unwrap();
    assert_eq!((total.input_tokens, total.output_tokens), (None, Some(10)));
}

use serde_json::{Value, json};

use crate::Rules;
use crate::formats::scratch;
use crate::formats::tally::{self, read, sample, totals};

fn document(version: u64, messages: &[Value]) -> String {
    json!({"version": version, "agent": "lead", "sessionId": "s", "messages": messages}).to_string()
}

fn prompt(words: &str) -> Value {
    json!({"role": "user", "content": words})
}

fn answer(input: i64) -> Value {
    json!({"role": "assistant", "content": "Done.", "metrics": {"inputTokens": input, "outputTokens": 5}})
}

#[test]
fn a_fork_counts_once_and_a_sub_agent_is_in_its_parents_turn() {
    let rows = read(&[sample("cline/sessions")]);
    assert_eq!(totals(&rows), (3, 2, 4 + 2 + 2, 8_000, 400));
    assert_eq!(
        tally::calls(&rows),
        ["editor edit_mismatch", "run_commands nonzero_exit", "spawn_agent ok", "read_files ok", "run_commands denied"]
    );
    let (command, spawner, inner) = (&rows.tool_calls[1], &rows.tool_calls[2], &rows.tool_calls[3]);
    assert_eq!((command.exit_code, command.result_lines), (Some(2), Some(1)));
    assert_eq!((&inner.root_session_id, &inner.turn_id), (&spawner.session_id, &spawner.turn_id));
    assert_eq!((inner.first_line, inner.last_line), (Some(1), Some(2)));
}

#[test]
fn the_copy_of_a_resumed_task_does_not_count_again() {
    let warning = prompt("Warning: this is a legacy conversation, which means tool names may have changed.");
    let messages = [prompt("Fix the cart."), answer(90_000), warning, prompt("Now add a test."), answer(100)];
    assert_eq!(totals(&scratch::read(&[&document(1, &messages)])), (1, 1, 1, 100, 5));
}

#[test]
fn tokens_that_only_a_turns_last_response_has_are_its_total() {
    let first = json!({"role": "assistant", "content": "I will look."});
    let rows = scratch::read(&[&document(1, &[prompt("Fix the cart."), first, answer(300)])]);
    let found: Vec<_> = rows.model_calls.iter().map(|row| (row.is_total, row.is_in_total, row.input_tokens)).collect();
    assert_eq!(found, [(false, true, None), (false, true, None), (true, false, Some(300))]);
}

#[test]
fn a_newer_version_is_refused_and_a_bad_message_costs_only_itself() {
    let (newer, damaged) = (document(2, &[]), document(1, &[prompt("Fix the cart."), json!(7), answer(100)]));
    let (rows, skips) = scratch::read_with(&Rules::default(), &[&newer, &damaged]);
    assert_eq!(totals(&rows), (1, 1, 1, 100, 5));
    assert_eq!(skips.iter().map(|skip| &*skip.reason).collect::<Vec<_>>(), ["newer_format", "bad_record"]);
    assert!(skips[1].detail.starts_with("in `messages[1]`"), "{}", skips[1].detail);
}
